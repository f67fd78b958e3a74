//! Finds the cases in a folder of inputs and answers, as courses already keep them.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use sha2::{Digest, Sha256};

use super::error::SuiteError;
use super::model::{Answer, Batch, Text};
use super::names::natural_order;
use super::source::Source;
use crate::text;

/// How an input's name ends, and how its answer's may.
const FORMS: [(&str, &[&str]); 2] = [(".in", &[".out", ".ans"]), ("_in.txt", &["_out.txt"])];

pub struct Pair {
    /// The input's path below the folder searched, without its ending.
    pub name: String,
    pub input: String,
    pub batch: Batch,
}

impl Pair {
    pub fn folder(&self) -> &str {
        self.name.rsplit_once('/').map_or("", |(folder, _)| folder)
    }
}

/// The pairs below `top`, which is empty or ends with a `/`, in the order that a person expects.
pub fn find(source: &Source, top: &str) -> Result<Vec<Pair>, SuiteError> {
    let mut files = source.files(top)?;
    files.sort_by_cached_key(|path| natural_order(path));
    let by_lower_case: BTreeMap<_, _> = (files.iter())
        .map(|path| (path.to_ascii_lowercase(), format!("{top}{path}")))
        .collect();
    let mut answered = Answered::default();
    let mut pairs = Vec::new();
    for path in &files {
        let lower_case = path.to_ascii_lowercase();
        let form = |(ending, answers)| Some((lower_case.strip_suffix(ending)?, answers));
        let Some((stem, endings)) = FORMS.into_iter().find_map(form) else {
            continue;
        };
        let (name, input) = (&path[..stem.len()], format!("{top}{path}"));
        let answer_for = |ending| {
            let exact = format!("{top}{name}{ending}");
            let any_case = || by_lower_case.get(&format!("{stem}{ending}")).cloned();
            source.is_file(&exact).then_some(exact).or_else(any_case)
        };
        let answers: Vec<String> = endings.iter().filter_map(answer_for).collect();
        for answer in &answers {
            answered.add(source, &input, answer)?;
        }
        let file = |path: &String| Text::File {
            path: path.clone(),
            raw: false,
        };
        let batch = Batch {
            stdin: file(&input),
            answer: match answers.first() {
                Some(answer) => Answer::Given(file(answer)),
                None => Answer::Missing(format!("{top}{name}{}", endings[0])),
            },
            ..Batch::default()
        };
        let name = name.to_owned();
        pairs.push(Pair { name, input, batch });
    }
    Ok(pairs)
}

/// The first answer seen for each input, by the input's digest.
#[derive(Default)]
struct Answered(BTreeMap<Vec<u8>, String>);

impl Answered {
    /// No program could pass two cases with one input and different answers.
    fn add(&mut self, source: &Source, input: &str, answer: &str) -> Result<(), SuiteError> {
        let read = |path| source.read(path).map(|b| text::clean(&b).into_owned());
        let first = match self.0.entry(Sha256::digest(read(input)?).to_vec()) {
            Entry::Vacant(entry) => {
                entry.insert(answer.to_owned());
                return Ok(());
            }
            Entry::Occupied(entry) => entry.into_mut(),
        };
        if read(first)? == read(answer)? {
            return Ok(());
        }
        let folder = |path: &str| source.place(path.rsplit_once('/').unwrap_or_default().0);
        let (one, other) = (folder(first), folder(answer));
        let fix = if one == other {
            "Remove the one that is wrong.".to_owned()
        } else {
            format!("Choose one folder as the suite: {one} or {other}.")
        };
        let message = format!("this input has two different answers, {first} and {answer}");
        Err(source.place(input).error(message).fix(fix))
    }
}
