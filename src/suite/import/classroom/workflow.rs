//! Reads the graders of `classroom-resources` from a workflow.

use super::test::{Kind, Test, comparison};
use crate::suite::error::SuiteError;
use crate::suite::import::yaml::Yaml;
use crate::suite::source::Source;

const FOLDER: &str = ".github/workflows";
const GRADERS: &str = "classroom-resources/autograding-";
const INPUTS: &[&str] = &[
    "test-name",
    "setup-command",
    "command",
    "input",
    "expected-output",
    "comparison-method",
    "timeout",
    "max-score",
];
/// Actions that fetch the code, install a language or publish a result.
const HARMLESS: &[&str] = &[
    "actions/checkout",
    "actions/setup-",
    "actions/cache",
    "actions/upload-artifact",
];
const MINUTES: f64 = 10.0;

/// The workflows that use such a grader.
pub fn files(source: &Source) -> Vec<String> {
    let names = source.files(FOLDER).unwrap_or_default().into_iter();
    let yaml = names.filter(|name| name.ends_with(".yml") || name.ends_with(".yaml"));
    let is_step = |line: &str| line.contains(GRADERS) && !line.trim_start().starts_with('#');
    let grades = |path: &String| {
        source
            .read_text(path)
            .is_ok_and(|text| text.lines().any(is_step))
    };
    yaml.map(|name| format!("{FOLDER}/{name}"))
        .filter(grades)
        .collect()
}

pub fn read(source: &Source, path: &str) -> Result<Vec<Test>, SuiteError> {
    let workflow = Yaml::read(source, path)?;
    let mut tests = Vec::new();
    for (_, job) in workflow.get("jobs").entries()? {
        let steps = job.get("steps").items();
        if steps.iter().any(|step| action(step).starts_with(GRADERS)) {
            for key in ["defaults", "container", "services", "strategy"] {
                if let Some(set) = [job.get(key), workflow.get(key)]
                    .iter()
                    .find(|v| v.is_set())
                {
                    return Err(set.unsupported("another place to run the tests in"));
                }
            }
            tests.extend(read_job(&steps)?);
        }
    }
    Ok(tests)
}

fn action(step: &Yaml) -> String {
    let uses = step.get("uses").text().ok().flatten().unwrap_or_default();
    uses.split('@').next().unwrap_or_default().to_owned()
}

/// An action gets each input with the blanks round it removed.
fn input(value: &Yaml) -> Result<String, SuiteError> {
    let text = value.text()?.unwrap_or_default();
    if text.contains("${{") {
        return Err(value.unsupported("the value of an expression"));
    }
    Ok(text.replace("\r\n", "\n").trim().to_owned())
}

/// The graders give a command none of the workflow's variables, so `env` changes nothing.
fn read_job(steps: &[Yaml]) -> Result<Vec<Test>, SuiteError> {
    let reporter = steps
        .iter()
        .find(|step| action(step).ends_with("grading-reporter"));
    let is_grader =
        |step: &Yaml| action(step).starts_with(GRADERS) && action(step).ends_with("-grader");
    let last = steps.iter().rposition(is_grader).map_or(0, |last| last + 1);
    let (mut tests, mut prepared) = (Vec::new(), Vec::new());
    for step in &steps[..last] {
        match action(step) {
            uses if HARMLESS.iter().any(|known| uses.starts_with(known)) => {}
            uses if uses.is_empty() => {
                step.allow_only(&[
                    "name",
                    "id",
                    "run",
                    "shell",
                    "continue-on-error",
                    "timeout-minutes",
                ])?;
                prepared.push(input(&step.get("run"))?);
            }
            uses if is_grader(step) => {
                let mut test = test(step, &uses)?;
                let own = [std::mem::take(&mut test.setup)];
                test.setup = [&prepared[..], &own].concat().join("\n");
                if let Some(reporter) = reporter
                    && !is_reported(step, reporter)?
                {
                    test.points = Some(0.0);
                }
                tests.push(test);
            }
            uses => return Err(step.get("uses").unsupported(&format!("the action {uses}"))),
        }
    }
    Ok(tests)
}

/// The reporter adds up the results that its `runners` name, each through a variable of its own.
fn is_reported(step: &Yaml, reporter: &Yaml) -> Result<bool, SuiteError> {
    let id = input(&step.get("id"))?;
    let runners = input(&reporter.get("with").get("runners"))?;
    Ok(runners.split(',').map(str::trim).any(|runner| {
        let result = reporter
            .get("env")
            .get(&format!("{}_RESULTS", runner.to_uppercase()));
        let result = result.text().ok().flatten().unwrap_or_default();
        runner.eq_ignore_ascii_case(&id) || result.contains(&format!(".{id}."))
    }))
}

fn test(step: &Yaml, uses: &str) -> Result<Test, SuiteError> {
    let with = step.get("with");
    with.allow_only(INPUTS)?;
    let text = |key| input(&with.get(key));
    let number = |key| {
        if text(key)?.is_empty() {
            Ok(None)
        } else {
            with.get(key).number()
        }
    };
    let command = |output| {
        Ok::<_, SuiteError>(Kind::Command {
            run: text("command")?,
            input: text("input")?,
            output,
        })
    };
    let kind = match uses.strip_prefix(GRADERS) {
        Some("command-grader") => command(None)?,
        Some("python-grader") => Kind::Pytest,
        Some("io-grader") => {
            let how = comparison(&text("comparison-method")?).ok_or_else(|| {
                with.get("comparison-method")
                    .error("must be exact, contains or regex")
            })?;
            command(Some((how, text("expected-output")?)))?
        }
        _ => return Err(step.get("uses").unsupported(&format!("the grader {uses}"))),
    };
    let names = [
        text("test-name")?,
        input(&step.get("name"))?,
        input(&step.get("id"))?,
    ];
    Ok(Test {
        name: names
            .into_iter()
            .find(|name| !name.is_empty())
            .unwrap_or_default(),
        place: step.place.clone(),
        setup: text("setup-command")?,
        minutes: number("timeout")?
            .filter(|&minutes| minutes > 0.0)
            .unwrap_or(MINUTES),
        // The graders read it with `parseInt`.
        points: number("max-score")?.map(f64::trunc),
        kind,
    })
}
