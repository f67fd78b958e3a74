//! Reads a package's `problem.yaml`: its type, its limits and its included files.

use std::collections::BTreeSet;

use super::validator::Validator;
use crate::suite::error::SuiteError;
use crate::suite::import::yaml::Yaml;
use crate::suite::model::Suite;
use crate::suite::names::join;
use crate::suite::settings::{Amount, LimitChanges};

pub const FILE: &str = "problem.yaml";

const VERSIONS: [&str; 5] = [
    "2023-07-draft",
    "2023-07",
    "2025-09-draft",
    "2025-09",
    "draft",
];
const KEYS: &[&str] = &[
    "problem_format_version",
    "type",
    "name",
    "uuid",
    "version",
    "author",
    "credits",
    "source",
    "source_url",
    "license",
    "rights_owner",
    "embargo_until",
    "keywords",
    "limits",
    "validation",
    "validator_flags",
    "grading",
    "scoring",
    "languages",
    "allow_file_writing",
    "constants",
];
const LIMIT_KEYS: &[&str] = &[
    "time_limit",
    "time_multiplier",
    "time_multipliers",
    "time_safety_margin",
    "time_resolution",
    "memory",
    "output",
    "code",
    "compilation_time",
    "compilation_memory",
    "validation_time",
    "validation_memory",
    "validation_output",
    "validation_passes",
];
/// The format's "typical system default".
const MEMORY_MIB: f64 = 2048.0;
/// A judge derives a missing time limit from the speed of its own machine. Ours errs on the long
/// side, so that no correct program fails by it.
const SECONDS: f64 = 10.0;

pub struct Problem {
    pub is_legacy: bool,
    pub is_scoring: bool,
    pub has_time_limit: bool,
    pub validator: Validator,
    /// The names that a judge would replace wherever they stand in `{{ }}`.
    constants: Vec<String>,
}

impl Problem {
    /// Also sets the suite's title, limits and added files.
    pub fn read(suite: &mut Suite, user_has_time_limit: bool) -> Result<Self, SuiteError> {
        let yaml = Yaml::read(&suite.source, FILE)?;
        yaml.allow_only(KEYS)?;
        suite.named_paths.mark_read(FILE);
        let version = yaml.get("problem_format_version");
        let is_legacy = match version.text()?.as_deref() {
            None | Some("legacy" | "legacy-icpc") => true,
            Some(known) if VERSIONS.contains(&known) => false,
            Some(other) => return Err(version.unsupported(&format!("version {other}"))),
        };
        let mut traits = BTreeSet::new();
        for key in [yaml.get("type"), yaml.get("validation")] {
            for word in key.words()? {
                match &*word {
                    "pass-fail" | "scoring" | "interactive" | "default" | "custom" => {}
                    "score" => return Err(key.unsupported("a score from the validator")),
                    _ => return Err(key.unsupported(&format!("a {word} problem"))),
                }
                traits.insert(word);
            }
        }
        let objective = yaml.get("grading").or(yaml.get("scoring")).get("objective");
        if objective
            .text()?
            .is_some_and(|objective| objective != "max")
        {
            return Err(objective.unsupported("the lowest score to win"));
        }
        let is_interactive = traits.contains("interactive");
        let is_custom = (is_interactive || traits.contains("custom"))
            || (!is_legacy && Validator::is_given(&suite.source));
        let flags = yaml.get("validator_flags");
        let constants = yaml.get("constants").entries()?.into_iter();
        let problem = Self {
            is_legacy,
            is_scoring: traits.contains("scoring"),
            has_time_limit: set_limits(suite, &yaml.get("limits"), user_has_time_limit)?,
            validator: Validator::new(&suite.source, is_custom, is_interactive, flags)?,
            constants: constants.map(|(name, _)| name).collect(),
        };
        let name = yaml.get("name");
        if let Ok(Some(title)) = name.get("en").or(name).text()
            && suite.title == suite.name
        {
            suite.title = title;
        }
        if yaml
            .get("languages")
            .words()?
            .iter()
            .any(|word| word != "all")
        {
            suite
                .warnings
                .push(format!("{FILE}: `languages` is not enforced"));
        }
        add_included_files(suite)?;
        for folder in problem.validator.program().into_iter().chain(["include"]) {
            problem.refuse_constants(suite, folder)?;
        }
        Ok(problem)
    }

    /// `path` is a file or a folder, and need not exist.
    pub fn refuse_constants(&self, suite: &Suite, path: &str) -> Result<(), SuiteError> {
        let source = &suite.source;
        if self.constants.is_empty() || !source.exists(path) {
            return Ok(());
        }
        if source.is_folder(path) {
            let mut files = source.files(path)?.into_iter();
            return files.try_for_each(|name| self.refuse_constants(suite, &join(path, &name)));
        }
        let text = source.read_text(path)?;
        match self
            .constants
            .iter()
            .find(|name| text.contains(&format!("{{{{{name}")))
        {
            None => Ok(()),
            Some(name) => Err(source
                .place(path)
                .error(format!(
                    "this uses `{name}` of `constants`, which gridmark does not fill in"
                ))
                .fix("Write its value in the file.")),
        }
    }
}

/// Says whether the package has a time limit.
fn set_limits(
    suite: &mut Suite,
    limits: &Yaml,
    user_has_time_limit: bool,
) -> Result<bool, SuiteError> {
    limits.allow_only(LIMIT_KEYS)?;
    let amount = |key: &str| {
        let (value, number) = (limits.get(key), limits.get(key).number()?);
        let amount = number.map(Amount::try_from).transpose();
        amount.map_err(|why| value.error(&format!("is out of range: {why}")))
    };
    let seconds = match amount("time_limit")? {
        None => time_limit_beside(suite)?,
        stated => stated,
    };
    if seconds.is_none() && !user_has_time_limit {
        suite.warnings.push(format!(
            "the package has no time limit, so a case gets {SECONDS} s; \
             set one with --time-limit, or in a file named .timelimit"
        ));
    }
    if amount("code")?.is_some() {
        suite
            .warnings
            .push(format!("{FILE}: `limits.code` is not enforced"));
    }
    let memory = amount("memory")?.or(Some(Amount(MEMORY_MIB)));
    let changes = LimitChanges {
        cpu_seconds: seconds.or(Some(Amount(SECONDS))),
        wall_seconds: None,
        memory_mib: memory,
        output_mib: amount("output")?,
        stack_mib: memory,
    };
    suite.limits = changes.apply(suite.limits);
    suite.recipe.cpu_seconds = suite.recipe.cpu_seconds.or(amount("compilation_time")?);
    Ok(seconds.is_some())
}

/// The time limit that problemtools and DOMjudge keep in files of their own.
fn time_limit_beside(suite: &mut Suite) -> Result<Option<Amount>, SuiteError> {
    for (path, prefix) in [(".timelimit", ""), ("domjudge-problem.ini", "timelimit")] {
        if !suite.source.is_file(path) {
            continue;
        }
        suite.named_paths.mark_read(path);
        let text = suite.source.read_text(path)?;
        if let Some(value) = text
            .trim()
            .lines()
            .find_map(|line| line.trim().strip_prefix(prefix))
        {
            let seconds = value.trim_matches([' ', '\t', '=', '\'', '"']).parse();
            let error = |why| {
                suite
                    .source
                    .place(path)
                    .error(format!("bad time limit: {why}"))
            };
            return seconds.map(Some).map_err(error);
        }
    }
    Ok(None)
}

/// A judge chooses a folder of `include/` by the submission's language. We lay one over all.
fn add_included_files(suite: &mut Suite) -> Result<(), SuiteError> {
    if suite.recipe.add.is_some() || !suite.source.is_folder("include") {
        return Ok(());
    }
    let (files, place) = (
        suite.source.files("include")?,
        suite.source.place("include"),
    );
    let languages: BTreeSet<_> = files
        .iter()
        .filter_map(|path| path.split_once('/'))
        .map(|(language, _)| language)
        .collect();
    match Vec::from_iter(languages)[..] {
        [] => Ok(()),
        [language] => {
            let folder = format!("include/{language}");
            if language != "default" {
                suite.warnings.push(format!(
                    "{folder} is added to submissions in every language"
                ));
            }
            suite.recipe.added = suite.read_folder(&place, &folder)?;
            suite.recipe.add = Some(folder);
            Ok(())
        }
        [first, ..] => Err(place
            .error(
                "the package includes other files for each language, which gridmark cannot honour",
            )
            .fix(format!(
                "Grade one language at a time, with: --add {place}/{first}"
            ))),
    }
}
