//! What a package requires of its submissions: by their folder, and in `submissions.yaml`.

use std::ops::RangeInclusive;

use regex::Regex;
use serde::Serialize;
use yaml_rust2::{Yaml, YamlLoader};

use crate::grade::Verdict;
use crate::suite::{KattisPackage, Place, Source, SuiteError};
use crate::text;

const FILE: &str = "submissions/submissions.yaml";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(into = "&str")]
pub enum KattisVerdict {
    Accepted,
    WrongAnswer,
    TimeLimit,
    RunTimeError,
}

use KattisVerdict::{Accepted as AC, RunTimeError as RTE, TimeLimit as TLE, WrongAnswer as WA};

const ANY: &[KattisVerdict] = &[AC, WA, TLE, RTE];

/// A folder, the verdicts that its cases may have, and those of which some case must have one.
type Folder = (
    &'static str,
    &'static [KattisVerdict],
    &'static [KattisVerdict],
);

const LEGACY_FOLDERS: &[Folder] = &[
    ("accepted", &[AC], ANY),
    ("partially_accepted", ANY, &[AC]),
    ("wrong_answer", &[AC, WA], &[WA]),
    ("time_limit_exceeded", &[AC, WA, TLE], &[TLE]),
    ("run_time_error", ANY, &[RTE]),
];

const FOLDERS: &[Folder] = &[
    ("accepted", &[AC], ANY),
    ("rejected", ANY, &[WA, TLE, RTE]),
    ("wrong_answer", &[AC, WA], &[WA]),
    ("time_limit_exceeded", &[AC, TLE], &[TLE]),
    ("run_time_error", &[AC, RTE], &[RTE]),
    ("brute_force", &[AC, TLE, RTE], &[TLE, RTE]),
];

pub struct Requirement {
    pub submissions: Glob,
    /// `None` for all of them.
    pub cases: Option<Glob>,
    pub permitted: Vec<KattisVerdict>,
    pub required: Vec<KattisVerdict>,
    pub score: Option<RangeInclusive<f64>>,
    pub entrypoint: Option<String>,
    /// Whether it asks for a text in the judge's messages, which reports do not keep.
    pub has_message: bool,
}

/// Matches a path if it matches the whole of it, or a folder above it.
#[derive(Clone)]
pub struct Glob {
    pub text: String,
    regex: Regex,
}

impl From<KattisVerdict> for &str {
    fn from(verdict: KattisVerdict) -> Self {
        verdict.code()
    }
}

impl KattisVerdict {
    /// Kattis has no verdict of its own for too much memory or output.
    pub fn of(verdict: Verdict) -> Option<Self> {
        match verdict {
            Verdict::Pass => Some(AC),
            Verdict::WrongOutput | Verdict::OutputLimit => Some(WA),
            Verdict::TimeLimit => Some(TLE),
            Verdict::WrongExit | Verdict::Crash | Verdict::MemoryLimit | Verdict::MemoryError => {
                Some(RTE)
            }
            Verdict::NotBuilt | Verdict::Skipped => None,
        }
    }

    pub fn code(self) -> &'static str {
        match self {
            AC => "AC",
            WA => "WA",
            TLE => "TLE",
            RTE => "RTE",
        }
    }
}

impl Glob {
    /// `*` stays within a name, and `{a,b}` is either. `None` if the braces do not pair up.
    fn new(text: &str) -> Option<Self> {
        let (mut pattern, mut depth) = (String::new(), 0);
        for character in text.trim_end_matches('/').chars() {
            depth += i32::from(character == '{') - i32::from(character == '}');
            pattern += &match character {
                '*' => "[^/]*".to_owned(),
                '{' => "(?:".to_owned(),
                '}' => ")".to_owned(),
                ',' if depth > 0 => "|".to_owned(),
                other => regex::escape(&other.to_string()),
            };
        }
        let regex = Regex::new(&format!("^{pattern}(/|$)")).ok()?;
        Some(Self {
            text: text.to_owned(),
            regex,
        })
    }

    pub fn matches(&self, path: &str) -> bool {
        self.regex.is_match(path)
    }
}

impl Requirement {
    fn none(submissions: Glob, cases: Option<Glob>) -> Self {
        Self {
            submissions,
            cases,
            permitted: ANY.to_vec(),
            required: ANY.to_vec(),
            score: None,
            entrypoint: None,
            has_message: false,
        }
    }

    /// Takes the keys that it knows. Any other names cases, and is returned with its value.
    fn update<'y>(
        &mut self,
        keys: &'y Yaml,
        place: &Place,
    ) -> Result<Vec<(Glob, &'y Yaml)>, SuiteError> {
        let (name, mut of_cases) = (self.submissions.text.clone(), Vec::new());
        for (key, value) in entries(keys, &format!("`{name}`"), place)? {
            let bad = |what: &str| place.error(format!("under `{name}`, `{key}` must be {what}"));
            let verdicts = || verdicts(value).ok_or_else(|| bad("a list of AC, WA, TLE and RTE"));
            match key.as_str() {
                "permitted" => self.permitted = verdicts()?,
                "required" => self.required = verdicts()?,
                "score" => {
                    self.score =
                        Some(range(value).ok_or_else(|| bad("a number, or a list of two"))?)
                }
                "entrypoint" => self.entrypoint = value.as_str().map(Into::into),
                "message" => self.has_message = true,
                "language" | "authors" | "model_solution" | "use_for_time_limit" => {}
                _ if self.cases.is_none() && value.is_hash() => {
                    of_cases.push((glob(&key, place)?, value))
                }
                _ => {
                    let error = place.error(format!("under `{name}`, the key `{key}` is unknown"));
                    return Err(error.suggest(&key, ["permitted", "required", "score", "message"]));
                }
            }
        }
        Ok(of_cases)
    }
}

pub fn read(source: &Source, package: KattisPackage) -> Result<Vec<Requirement>, SuiteError> {
    let (place, mut all) = (source.place(FILE), Vec::new());
    let folders = if package.legacy {
        LEGACY_FOLDERS
    } else {
        FOLDERS
    };
    for (folder, permitted, required) in folders {
        all.push(Requirement {
            permitted: permitted.to_vec(),
            required: required.to_vec(),
            ..Requirement::none(glob(folder, &place)?, None)
        });
    }
    if package.legacy || !source.is_file(FILE) {
        return Ok(all);
    }
    let file = read_yaml(source, FILE)?;
    for (pattern, keys) in entries(&file, "the file", &place)? {
        let submissions = glob(&pattern, &place)?;
        // A folder's own name replaces its defaults, while any other pattern adds to them.
        let index = folders.iter().position(|(folder, ..)| *folder == pattern);
        let index = index.unwrap_or_else(|| {
            all.push(Requirement::none(submissions.clone(), None));
            all.len() - 1
        });
        for (cases, keys) in all[index].update(keys, &place)? {
            let mut requirement = Requirement::none(submissions.clone(), Some(cases));
            requirement.update(keys, &place)?;
            all.push(requirement);
        }
    }
    Ok(all)
}

/// The time limit that Kattis derives from the slowest accepted run, in seconds.
pub fn derived_time_limit(
    source: &Source,
    package: KattisPackage,
    slowest: f64,
) -> Result<f64, SuiteError> {
    let limits = &read_yaml(source, "problem.yaml")?["limits"];
    let factor = match package.legacy {
        true => number(&limits["time_multiplier"]).unwrap_or(5.0),
        false => number(&limits["time_multipliers"]["ac_to_time_limit"]).unwrap_or(2.0),
    };
    let step = number(&limits["time_resolution"])
        .filter(|step| *step > 0.0)
        .unwrap_or(1.0);
    Ok((slowest * factor / step).ceil().max(1.0) * step)
}

fn read_yaml(source: &Source, path: &str) -> Result<Yaml, SuiteError> {
    if !source.is_file(path) {
        return Ok(Yaml::Null);
    }
    let documents = YamlLoader::load_from_str(&text::decode(&source.read(path)?));
    let documents = documents.map_err(|error| source.place(path).error(error.to_string()))?;
    Ok(documents.into_iter().next().unwrap_or(Yaml::Null))
}

fn entries<'y>(
    map: &'y Yaml,
    what: &str,
    place: &Place,
) -> Result<Vec<(String, &'y Yaml)>, SuiteError> {
    let entry = |(key, value): (&Yaml, &'y Yaml)| Some((key.as_str()?.to_owned(), value));
    let entries = match map {
        Yaml::Null | Yaml::BadValue => Some(Vec::new()),
        map => map
            .as_hash()
            .and_then(|map| map.iter().map(entry).collect()),
    };
    entries.ok_or_else(|| place.error(format!("{what} must map names to values")))
}

fn glob(text: &str, place: &Place) -> Result<Glob, SuiteError> {
    Glob::new(text).ok_or_else(|| place.error(format!("the braces in `{text}` do not pair up")))
}

fn verdicts(list: &Yaml) -> Option<Vec<KattisVerdict>> {
    let verdict = |code: &Yaml| {
        ANY.iter()
            .copied()
            .find(|known| Some(known.code()) == code.as_str())
    };
    list.as_vec()?.iter().map(verdict).collect()
}

fn range(value: &Yaml) -> Option<RangeInclusive<f64>> {
    match value.as_vec().map(Vec::as_slice) {
        Some([least, most]) => Some(number(least)?..=number(most)?),
        _ => number(value).map(|score| score..=score),
    }
}

fn number(value: &Yaml) -> Option<f64> {
    value.as_f64().or(value.as_i64().map(|whole| whole as f64))
}
