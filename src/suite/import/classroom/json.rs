//! Reads `autograding.json`, as the action `education/autograding` does.

use serde::Deserialize;
use serde_json::Value;

use super::test::{Kind, Test, comparison};
use crate::suite::error::{Place, SuiteError};
use crate::suite::source::Source;

pub const FILE: &str = ".github/classroom/autograding.json";

#[derive(Deserialize)]
struct File {
    tests: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    name: String,
    setup: Option<String>,
    run: String,
    input: Option<String>,
    output: Option<String>,
    comparison: Option<String>,
    #[serde(default)]
    timeout: Value,
    #[serde(default)]
    points: Value,
}

pub fn read(source: &Source) -> Result<Vec<Test>, SuiteError> {
    let place = source.place(FILE);
    let file: File = serde_json::from_str(&source.read_text(FILE)?).map_err(|error| {
        let line = Some(error.line());
        Place {
            line,
            ..place.clone()
        }
        .error(error.to_string().replace(" field `", " key `"))
    })?;
    file.tests
        .into_iter()
        .map(|entry| test(entry, &place))
        .collect()
}

fn test(entry: Entry, place: &Place) -> Result<Test, SuiteError> {
    let error = |problem: String| place.error(format!("test `{}` has {problem}", entry.name));
    let number = |key: &str, value: &Value| match value {
        Value::Null => Ok(None),
        Value::String(text) if text.is_empty() => Ok(None),
        _ => (value
            .as_f64()
            .or_else(|| value.as_str()?.trim().parse().ok()))
        .filter(|number| (0.0..=1e6).contains(number))
        .map(Some)
        .ok_or_else(|| error(format!("{value} as its `{key}`, which is no such number"))),
    };
    let minutes = number("timeout", &entry.timeout)?.filter(|&minutes| minutes > 0.0);
    let points = number("points", &entry.points)?;
    let how = entry.comparison.as_deref().filter(|name| !name.is_empty());
    let how = how.unwrap_or("included");
    let how = comparison(how).ok_or_else(|| error(format!("the unknown comparison `{how}`")))?;
    // The site's form saves each line end as CRLF.
    let text = |text: Option<String>| text.unwrap_or_default().replace("\r\n", "\n");
    let (input, output) = (text(entry.input), text(entry.output));
    Ok(Test {
        name: entry.name,
        place: place.clone(),
        setup: text(entry.setup),
        minutes: minutes.unwrap_or(1.0),
        points,
        kind: Kind::Command {
            run: text(Some(entry.run)),
            output: (!input.is_empty() || !output.is_empty()).then_some((how, output)),
            input,
        },
    })
}
