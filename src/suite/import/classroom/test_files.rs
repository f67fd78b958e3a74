//! Tells the instructor's tests from the starter code in an assignment's repository.

use std::sync::LazyLock;

use regex::Regex;

use crate::suite::error::SuiteError;
use crate::suite::import::words::lower_case_words;
use crate::suite::names::split_path;
use crate::suite::source::Source;

/// Whether a path says that it is a test's, as `tests/a.txt`, `test_sum.py` and `SumTest.java` do.
pub fn is_test(path: &str) -> bool {
    let is_built = path.ends_with(".class") || path.ends_with(".o");
    let mut words = lower_case_words(path);
    !is_built && words.any(|word| ["test", "tests", "conftest"].contains(&&*word))
}

/// Whether the name is so plain that the file may be the student's own program.
pub fn may_be_a_program(path: &str) -> bool {
    let (folder, name) = split_path(path);
    let stem = name.split('.').next().unwrap_or_default();
    let stem = stem.trim_end_matches(|c: char| c.is_ascii_digit());
    folder.is_empty() && stem.eq_ignore_ascii_case("test") && !name.ends_with(".sh")
}

/// The names that pytest gives the tests of these files in its JUnit XML. There are none if only
/// running the files could tell.
pub fn pytest_names(source: &Source, files: &[&String]) -> Result<Vec<String>, SuiteError> {
    static DEFINITION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m)^([ \t]*)(?:async +)?(def|class) +(\w+)(.*)").expect("valid")
    });
    let mut names = Vec::new();
    for path in files {
        let (code, module) = (
            source.read_text(path)?,
            path.trim_end_matches(".py").replace('/', "."),
        );
        if ["parametrize", "params=", "skip", "xfail"]
            .iter()
            .any(|word| code.contains(word))
        {
            return Ok(Vec::new());
        }
        let mut class = None;
        for found in DEFINITION.captures_iter(&code) {
            let (_, [indent, keyword, name, rest]) = found.extract();
            match (indent.is_empty(), keyword, &class) {
                (true, "class", _) => {
                    let is_collected = name.starts_with("Test") || rest.contains("TestCase");
                    class = is_collected.then(|| name.to_owned());
                }
                (true, ..) => {
                    class = None;
                    names.extend(name.starts_with("test").then(|| format!("{module}.{name}")));
                }
                (false, "def", Some(class)) if name.starts_with("test") => {
                    names.push(format!("{module}.{class}.{name}"));
                }
                _ => {}
            }
        }
    }
    names.sort();
    names.dedup();
    Ok(names)
}
