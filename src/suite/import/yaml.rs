//! Reads a YAML file of a course's. Each mistake names the file and the key.

use yaml_rust2::parser::Parser;
use yaml_rust2::{Event, ScanError, Yaml as Node, YamlLoader};

use crate::suite::error::{Place, SuiteError};
use crate::suite::source::Source;

const DEEPEST: usize = 32;
/// Each alias is copied out, so a few that refer to each other could fill the memory.
const MOST_ALIASES: usize = 16;

/// A value in a YAML file. A key that is not there gives one that is not set.
#[derive(Clone, Debug)]
pub struct Yaml {
    node: Node,
    /// The keys that lead to it, such as `limits.memory`.
    key: String,
    pub place: Place,
}

impl Yaml {
    /// A file that is not there reads as an empty one.
    pub fn read(source: &Source, path: &str) -> Result<Self, SuiteError> {
        let place = source.place(path);
        let text = source
            .is_file(path)
            .then(|| source.read_text(path))
            .transpose()?;
        let text = text.unwrap_or_default();
        let at_its_line = |error: ScanError| {
            // The parser puts the end of the text on a line of its own.
            let line = Some(error.marker().line().min(text.lines().count()));
            Place {
                line,
                ..place.clone()
            }
            .error(format!("this is not YAML: {}", error.info()))
        };
        if !is_modest(&text).map_err(at_its_line)? {
            return Err(place.error(format!(
                "a YAML file may nest {DEEPEST} deep and use {MOST_ALIASES} aliases; this has more"
            )));
        }
        let documents = YamlLoader::load_from_str(&text).map_err(at_its_line)?;
        Ok(Self {
            node: documents.into_iter().next().unwrap_or(Node::Null),
            key: String::new(),
            place,
        })
    }

    fn child(&self, key: &str, node: &Node) -> Self {
        Self {
            node: node.clone(),
            key: format!("{}.{key}", self.key)
                .trim_start_matches('.')
                .to_owned(),
            place: self.place.clone(),
        }
    }

    pub fn get(&self, key: &str) -> Self {
        self.child(key, &self.node[key])
    }

    pub fn is_set(&self) -> bool {
        !matches!(self.node, Node::Null | Node::BadValue)
    }

    /// This value, or `other` if it is not set.
    pub fn or(self, other: Self) -> Self {
        if self.is_set() { self } else { other }
    }

    pub fn error(&self, problem: &str) -> SuiteError {
        match &*self.key {
            "" => self.place.error(format!("this file {problem}")),
            key => self.place.error(format!("`{key}` {problem}")),
        }
    }

    /// The error for something that the format allows and gridmark cannot do.
    pub fn unsupported(&self, what: &str) -> SuiteError {
        self.error(&format!("asks for {what}, which gridmark cannot honour"))
    }

    pub fn entries(&self) -> Result<Vec<(String, Self)>, SuiteError> {
        let entry = |(key, node): (&Node, &Node)| {
            let key = scalar(key).unwrap_or_default();
            let value = self.child(&key, node);
            (key, value)
        };
        match &self.node {
            Node::Hash(entries) => Ok(entries.iter().map(entry).collect()),
            _ if !self.is_set() => Ok(Vec::new()),
            _ => Err(self.error("must be a map of keys and values")),
        }
    }

    /// Refuses any other key, as it could change a verdict.
    pub fn allow_only(&self, known: &[&str]) -> Result<(), SuiteError> {
        match self
            .entries()?
            .iter()
            .find(|(key, _)| !known.contains(&&**key))
        {
            None => Ok(()),
            Some((key, value)) => Err(value
                .error("is a key that gridmark cannot honour")
                .fix("Remove it, if it has no bearing on the verdicts.")
                .suggest(key, known.iter().copied())),
        }
    }

    pub fn items(&self) -> Vec<Self> {
        let items = self.node.as_vec().into_iter().flatten().zip(1..);
        items
            .map(|(node, number)| self.child(&number.to_string(), node))
            .collect()
    }

    pub fn text(&self) -> Result<Option<String>, SuiteError> {
        let text = || scalar(&self.node).ok_or_else(|| self.error("must be a single value"));
        self.is_set().then(text).transpose()
    }

    /// A list's items, or a text's words.
    pub fn words(&self) -> Result<Vec<String>, SuiteError> {
        if self.node.is_array() {
            return self
                .items()
                .iter()
                .filter_map(|item| item.text().transpose())
                .collect();
        }
        let text = self.text()?.unwrap_or_default();
        Ok(text.split_whitespace().map(str::to_owned).collect())
    }

    /// A number of 0 or more.
    pub fn number(&self) -> Result<Option<f64>, SuiteError> {
        let parse = |text: String| {
            let number = text.trim().parse().ok().filter(|n| (0.0..=1e6).contains(n));
            number.ok_or_else(|| self.error(&format!("must be from 0 to 1000000, not {text}")))
        };
        self.text()?.map(parse).transpose()
    }
}

fn scalar(node: &Node) -> Option<String> {
    match node {
        Node::String(text) | Node::Real(text) => Some(text.clone()),
        Node::Integer(number) => Some(number.to_string()),
        Node::Boolean(truth) => Some(truth.to_string()),
        _ => None,
    }
}

fn is_modest(text: &str) -> Result<bool, ScanError> {
    let (mut parser, mut depth, mut aliases) = (Parser::new_from_str(text), 0, 0);
    while depth <= DEEPEST && aliases <= MOST_ALIASES {
        match parser.next_token()?.0 {
            Event::StreamEnd => return Ok(true),
            Event::Alias(_) => aliases += 1,
            Event::MappingStart(..) | Event::SequenceStart(..) => depth += 1,
            Event::MappingEnd | Event::SequenceEnd => depth -= 1,
            _ => {}
        }
    }
    Ok(false)
}
