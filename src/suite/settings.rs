//! The values that a suite's author sets: limits, comparisons, wordings and the build recipe.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Deserializer, de};

use crate::sandbox::Limits;

/// Limits to set, leaving the others as they are.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LimitChanges {
    pub cpu_seconds: Option<Amount>,
    pub wall_seconds: Option<Amount>,
    pub memory_mib: Option<Amount>,
    pub output_mib: Option<Amount>,
}

impl LimitChanges {
    pub fn apply(&self, mut limits: Limits) -> Limits {
        if let Some(Amount(seconds)) = self.cpu_seconds {
            limits.cpu = Duration::from_secs_f64(seconds);
            limits.wall = (limits.cpu * 2).max(limits.cpu + Duration::from_secs(1));
        }
        if let Some(Amount(seconds)) = self.wall_seconds {
            limits.wall = Duration::from_secs_f64(seconds);
        }
        if let Some(Amount(mib)) = self.memory_mib {
            limits.memory_kib = (mib * 1024.0).ceil() as u64;
        }
        if let Some(Amount(mib)) = self.output_mib {
            limits.output_bytes = (mib * 1024.0 * 1024.0).ceil() as u64;
        }
        limits
    }
}

/// A number of seconds or MiB that a machine could give.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "f64")]
pub struct Amount(pub f64);

impl TryFrom<f64> for Amount {
    type Error = String;

    fn try_from(amount: f64) -> Result<Self, String> {
        if (0.001..=100_000.0).contains(&amount) {
            Ok(Self(amount))
        } else {
            Err(format!("a limit is from 0.001 to 100000, not {amount}"))
        }
    }
}

impl FromStr for Amount {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let amount: f64 = text.parse().map_err(|_| "expected a number")?;
        amount.try_into()
    }
}

/// When an output counts as the expected one.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Compare {
    #[default]
    Exact,
    TrailingBlanks,
    Tokens,
    Tolerance(f64),
    AnyOrder,
    /// The command of a program that exits 42 or 43.
    Checker(String),
}

const COMPARISONS: &str = "\"exact\", \"trailing-blanks\", \"tokens\", \"any-order\", \
                           { tolerance = 1e-6 } or { checker = \"FILE\" }";

impl Compare {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Exact => "exact",
            Self::TrailingBlanks => "trailing-blanks",
            Self::Tokens => "tokens",
            Self::Tolerance(_) => "tolerance",
            Self::AnyOrder => "any-order",
            Self::Checker(_) => "checker",
        }
    }

    fn named(name: &str) -> Option<Self> {
        let plain = [
            Self::Exact,
            Self::TrailingBlanks,
            Self::Tokens,
            Self::AnyOrder,
        ];
        plain.into_iter().find(|how| how.name() == name)
    }

    fn tolerance(distance: f64) -> Option<Self> {
        (distance.is_finite() && distance >= 0.0).then_some(Self::Tolerance(distance))
    }
}

impl FromStr for Compare {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.split_once('=') {
            None => Self::named(text),
            Some(("tolerance", distance)) => distance.parse().ok().and_then(Self::tolerance),
            Some(("checker", command)) => Some(Self::Checker(command.to_owned())),
            Some(_) => None,
        }
        .ok_or("expected exact, trailing-blanks, tokens, any-order, tolerance=N or checker=FILE")
    }
}

impl<'de> Deserialize<'de> for Compare {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        use toml::Value;
        let value = Value::deserialize(deserializer)?;
        let only_entry = value.as_table().filter(|table| table.len() == 1);
        let only_entry = only_entry.and_then(|table| table.iter().next());
        match only_entry.map(|(key, value)| (key.as_str(), value)) {
            Some(("tolerance", Value::Float(distance))) => Self::tolerance(*distance),
            Some(("tolerance", Value::Integer(distance))) => Self::tolerance(*distance as f64),
            Some(("checker", Value::String(command))) => Some(Self::Checker(command.clone())),
            _ => value.as_str().and_then(Self::named),
        }
        .ok_or_else(|| de::Error::custom(format!("`compare` is one of {COMPARISONS}")))
    }
}

impl fmt::Display for Compare {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exact => f.write_str("byte for byte"),
            Self::TrailingBlanks => f.write_str("ignoring trailing blanks"),
            Self::Tokens => f.write_str("by tokens"),
            Self::Tolerance(distance) => write!(f, "by tokens, numbers within {distance}"),
            Self::AnyOrder => f.write_str("by lines, in any order"),
            Self::Checker(command) => write!(f, "by the checker {command}"),
        }
    }
}

/// Another set of messages, which a program may use if it does so throughout.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Wording {
    pub name: String,
    pub replace: Vec<(String, String)>,
}

impl Wording {
    pub fn apply(&self, expected: &[u8]) -> Vec<u8> {
        let pairs = self.replace.iter();
        pairs.fold(expected.to_vec(), |text, (old, new)| {
            crate::text::replace(&text, old.as_bytes(), new.as_bytes()).into_owned()
        })
    }
}

/// How a submission is found, built and started: the `[build]` table.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Recipe {
    /// The make target, and the name in commands to paste.
    pub program: Option<String>,
    pub c_as_cpp: bool,
    /// More flags for the C or C++ compiler.
    pub flags: Vec<String>,
    /// Words in a path, best first, that choose among several programs.
    pub main: Vec<String>,
    pub not_main: Vec<String>,
    /// The suite's folder of stand-in headers.
    pub headers: Option<String>,
    /// The stand-in that is forced into every C++ source.
    pub prelude: Option<String>,
    /// A shell command that builds, in place of what would be recognised.
    pub command: Option<String>,
    pub run: Option<String>,
    /// Commands that those two use, beyond their first words.
    pub tools: Vec<String>,
    /// The CPU time that the whole build may take.
    pub cpu_seconds: Option<Amount>,
    /// The files in `headers`, by name.
    #[serde(skip)]
    pub stand_ins: Vec<(String, Vec<u8>)>,
    /// The instructor's files, which are laid over the submission's before the build.
    #[serde(skip)]
    pub added: Vec<SuiteFile>,
    /// Whether the cases' shell lines do everything, so that no main is chosen and nothing built.
    #[serde(skip)]
    pub builds_nothing: bool,
}

#[derive(Clone, Debug)]
pub struct SuiteFile {
    /// Its path in the folder that it is placed in.
    pub name: String,
    pub bytes: Vec<u8>,
    pub executable: bool,
}
