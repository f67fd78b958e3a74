//! What must hold of each reader here on any input. Each function panics where it does not.

use super::gradebook::{Grade, Gradebook, Grades};
use super::layout::{self, Label, Site};
use super::roster::{Roster, Submission};
use super::student::Student;
use super::submitters;

/// The name of an entry in an export gives a page's name that stays in its folder.
///
/// Returns the student, the id and the file that it names, and whether it is late.
pub fn export_name(name: &str) -> ([String; 3], bool) {
    let first = Label::read(name, false);
    let labels = [
        first.as_numbered_group(),
        Some(first.clone()),
        Some(Label::read(name, true)),
    ];
    for label in labels.into_iter().flatten() {
        assert!(name.ends_with(&label.file));
        let student = Student::new(label.site, &label.student, &label.id);
        assert!(!student.file.is_empty() && !student.file.contains(['/', '.', '\0']));
        assert!(!student.label().contains(char::is_control));
        let original = layout::before_resubmission(&label.file);
        assert!(original.is_none_or(|original| original.len() < label.file.len()));
    }
    ([first.student, first.id, first.file], first.late)
}

/// Gradescope's metadata is refused, or gives each submitter's folder, name, id and email.
pub fn gradescope_metadata(yaml: &[u8]) -> Option<Vec<[String; 4]>> {
    let mut all = Vec::new();
    for (folder, group) in submitters::read(yaml).ok()? {
        assert!(!group.is_empty());
        all.extend(
            group
                .into_iter()
                .map(|one| [folder.clone(), one.name, one.sid, one.email]),
        );
    }
    Some(all)
}

/// A gradebook with no grade to write comes back as it was, unless it is in broken UTF-16.
///
/// Returns it with half marks for the id 1.
pub fn gradebook(bytes: &[u8]) -> Option<Vec<u8>> {
    let fill = |grades: &Grades| {
        let submission = |site| Submission {
            site,
            name: "1".to_owned(),
            students: vec![Student::new(site, "1", "1")],
            uploads: Vec::new(),
        };
        let mut roster = Roster {
            submissions: [Site::Canvas, Site::Moodle].map(submission).into(),
            ..Roster::default()
        };
        Some(
            Gradebook::parse(bytes, None)
                .ok()?
                .match_with(&mut roster)
                .fill(grades, 10.0),
        )
    };
    let (unchanged, _) = fill(&Grades::new())?;
    let is_utf16 = bytes.starts_with(b"\xFF\xFE") || bytes.starts_with(b"\xFE\xFF");
    assert!(unchanged == bytes || is_utf16);
    let grade = Grade {
        score: 5.0,
        feedback: "\"é\", <b>;".to_owned(),
    };
    let (filled, matching) = fill(&[("1", grade)].into()).expect("it was read before");
    assert!(matching.written > 0 || filled == unchanged);
    Some(filled)
}
