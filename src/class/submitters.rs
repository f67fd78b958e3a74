//! Reads who handed in what from Gradescope's `submission_metadata.yml`.
//!
//! The file also holds every result of every attempt, so it is read as a stream of events.

use std::collections::BTreeMap;
use std::io::BufRead;

use yaml_rust2::parser::{Event, Parser};

use crate::text;

pub const FILE: &str = "submission_metadata.yml";
const DEEPEST: usize = 64;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Submitter {
    pub name: String,
    pub sid: String,
    pub email: String,
}

/// Each submission's folder, and its submitters.
pub type Submitters = BTreeMap<String, Vec<Submitter>>;

/// A collection that is being read.
enum Open {
    List,
    /// With the key whose value comes next, if that has been read.
    Map(Option<String>),
}

pub fn read(yaml: impl BufRead) -> Result<Submitters, String> {
    let lines = yaml.split(b'\n').map_while(Result::ok);
    let letters = |line: Vec<u8>| {
        text::decode(&line)
            .chars()
            .chain(['\n'])
            .collect::<Vec<_>>()
    };
    let mut parser = Parser::new(lines.flat_map(letters));
    let (mut submitters, mut open) = (Submitters::new(), Vec::new());
    loop {
        let (event, _) = parser.next_token().map_err(|error| error.to_string())?;
        let scalar = match event {
            Event::StreamEnd => return Ok(submitters),
            Event::MappingStart(..) | Event::SequenceStart(..) if open.len() == DEEPEST => {
                return Err(format!("it is nested more than {DEEPEST} deep"));
            }
            Event::MappingStart(..) => {
                if let Some((folder, [])) = among_submitters(&open) {
                    let group = submitters.entry(folder.to_owned()).or_default();
                    group.push(Submitter::default());
                }
                open.push(Open::Map(None));
                continue;
            }
            Event::SequenceStart(..) => {
                open.push(Open::List);
                continue;
            }
            Event::MappingEnd | Event::SequenceEnd => {
                open.pop();
                String::new()
            }
            Event::Scalar(text, ..) => text,
            Event::Alias(_) => String::new(),
            _ => continue,
        };
        if let Some((folder, [Open::Map(Some(key))])) = among_submitters(&open)
            && let Some(submitter) = submitters.get_mut(folder).and_then(|all| all.last_mut())
        {
            submitter.set(key, &scalar);
        }
        if let Some(Open::Map(key)) = open.last_mut() {
            *key = key.is_none().then_some(scalar);
        }
    }
}

/// Inside a submission's list of submitters: its folder, and what is open within the list.
fn among_submitters(open: &[Open]) -> Option<(&str, &[Open])> {
    match open {
        [
            Open::Map(Some(folder)),
            Open::Map(Some(key)),
            Open::List,
            within @ ..,
        ] if key == ":submitters" => Some((folder, within)),
        _ => None,
    }
}

impl Submitter {
    fn set(&mut self, key: &str, value: &str) {
        let field = match key {
            ":name" => &mut self.name,
            ":sid" => &mut self.sid,
            ":email" => &mut self.email,
            _ => return,
        };
        if !matches!(value, "~" | "null") {
            value.trim().clone_into(field);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn earlier_attempts_and_results_add_no_submitters() {
        let yaml = "\u{feff}---\r\nsubmission_1:\r\n  :results: {tests: [{name: a}]}\n  :submitters:\n  \
                    - :name: \"\\u00c9l\\u00e8ve 01\"\n    :sid: 007\n    :email:\n  :history:\n  \
                    - :submitters:\n    - :name: Student 02\n";
        let only = Submitter {
            name: "Élève 01".to_owned(),
            sid: "007".to_owned(),
            email: String::new(),
        };
        let expected = Submitters::from([("submission_1".to_owned(), vec![only])]);
        assert_eq!(read(yaml.as_bytes()), Ok(expected));
    }
}
