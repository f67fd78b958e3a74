//! Any bytes as `suite.toml`, `spec.md` and `g/cases.toml`, with a NUL between them. A refusal
//! names a real place, a suite that loads is fit to grade with, and Windows changes neither.

use std::fs;
use std::path::Path;

use gridmark::suite::{Overrides, Source, Suite, SuiteError};

const FILES: [&str; 3] = ["suite.toml", "spec.md", "g/cases.toml"];

pub fn check(data: &[u8]) {
    // A suite may name any path, and this test is to read only its own folder.
    let text = String::from_utf8_lossy(data).replace(['\r', '\u{feff}'], "");
    if ["..", "\"/", "'/", "\\u", "\\U", "\\x", "\n/"]
        .iter()
        .any(|way_out| text.contains(way_out))
    {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("g")).unwrap();
    let parts = || text.split('\0').chain(std::iter::repeat(""));
    let loaded = load(folder.path(), parts().map(str::to_owned));
    match &loaded {
        Ok(suite) => is_fit_to_grade_with(suite),
        Err(error) => names_a_real_place(error, folder.path()),
    }
    let on_windows = parts().map(|part| format!("\u{feff}{}", part.replace('\n', "\r\n")));
    assert_eq!(
        format!("{loaded:?}"),
        format!("{:?}", load(folder.path(), on_windows))
    );
}

fn load(folder: &Path, parts: impl Iterator<Item = String>) -> Result<Suite, SuiteError> {
    for (name, part) in FILES.iter().zip(parts) {
        fs::write(folder.join(name), part).unwrap();
    }
    Suite::load(Source::Folder(folder.to_owned()), &Overrides::default())
}

fn names_a_real_place(error: &SuiteError, folder: &Path) {
    assert!(Path::new(&error.place.file).starts_with(folder), "{error}");
    if let Some(line) = error.place.line {
        let lines = fs::read_to_string(&error.place.file)
            .unwrap()
            .split('\n')
            .count();
        assert!((1..=lines).contains(&line), "{error}");
    }
}

fn is_fit_to_grade_with(suite: &Suite) {
    assert!(!suite.cases.is_empty());
    for (index, group) in suite.groups.iter().enumerate() {
        let mut cases = suite.cases.iter().filter(|case| case.group == index);
        assert!(group.points == 0.0 || cases.any(|case| suite.is_scored(case, false)));
    }
    for case in &suite.cases {
        assert!(case.clauses.iter().all(|name| suite.clause(name).is_some()));
        assert!(!case.limits.cpu.is_zero() && case.limits.memory_kib > 0);
        let Some(batch) = case.batch() else { continue };
        let expected = &batch.expected;
        let checks_a_stream = batch.answer.text().is_some() || expected.stderr.is_some();
        let checks_the_end = expected.exit.is_some() || expected.stderr_lines.is_some();
        let checks_a_file = !expected.saves.is_empty() || !expected.absent.is_empty();
        assert!(checks_a_stream || checks_the_end || checks_a_file || case.generated().is_some());
    }
}
