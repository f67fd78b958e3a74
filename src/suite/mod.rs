//! Turns spec and golden files, or a plain folder of inputs and answers, into a [`Suite`].

mod cases;
mod compare;
mod error;
mod load;
mod manifest;
mod model;
mod pairs;
mod settings;
mod source;
mod spec;
mod store;
mod toml_file;

pub use compare::{Mismatch, first_mismatch};
pub use error::{Flaw, Place, SuiteError};
pub use load::Overrides;
pub use model::{
    Answer, Batch, Case, CaseKind, Expected, Feed, Generated, Group, Script, Suite, TalkStep, Text,
    UnitTests,
};
pub use settings::{Amount, Compare, LimitChanges, Recipe, SuiteFile, Wording};
pub use source::{Embedded, Source};
pub use spec::{Clause, Standing};
pub use toml_file::TomlFile;
