//! The shape of `suite.toml`.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::Spanned;

use super::{Compare, LimitChanges, Recipe, SuiteError, TomlFile, Wording};

/// The newest format that this version reads.
const FORMAT: u32 = 1;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Manifest {
    format: u32,
    pub name: Option<String>,
    pub title: Option<String>,
    pub spec: Vec<Spanned<String>>,
    pub builtin: Option<String>,
    pub reference: Option<String>,
    pub generator: Option<String>,
    pub validator: Option<String>,
    pub dialogue: Vec<Spanned<String>>,
    pub compare: Compare,
    pub build: Option<Spanned<Recipe>>,
    pub limits: LimitChanges,
    pub wording: Vec<Spanned<Wording>>,
    pub unchecked: BTreeMap<String, Spanned<String>>,
    pub group: Vec<Spanned<GroupEntry>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GroupEntry {
    pub name: String,
    /// A point a scored case, if not given.
    pub points: Option<f64>,
    #[serde(default)]
    pub required: bool,
    #[serde(default)]
    pub on_request: bool,
    #[serde(default)]
    pub hidden: bool,
    #[serde(default)]
    pub memcheck: bool,
    #[serde(default)]
    pub limits: LimitChanges,
}

impl Manifest {
    pub fn parse(file: &TomlFile) -> Result<Self, SuiteError> {
        // The format is read alone first, as a newer one may have keys that we would refuse.
        #[derive(Deserialize)]
        struct Versioned {
            format: Option<Spanned<u32>>,
        }
        match file.parse::<Versioned>()?.format {
            None => Err(file
                .place(0..0)
                .error("the suite does not give its format")
                .fix(format!("Put `format = {FORMAT}` on the first line."))),
            Some(format) if !(1..=FORMAT).contains(format.get_ref()) => Err(file
                .place(format.span())
                .error(format!(
                    "format {format} is not one that this gridmark reads"
                ))
                .fix(format!("Upgrade gridmark; this one reads format {FORMAT}."))),
            Some(_) => file.parse(),
        }
    }
}
