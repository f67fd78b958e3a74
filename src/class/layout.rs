//! Reads whose work a file or a folder is from the name that a course site gave it.

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

/// Where a student's id comes from. One site's ids mean nothing to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Site {
    /// No site: the file or the folder is named for its student.
    Plain,
    Canvas,
    Moodle,
    Gradescope,
    /// GitHub Classroom, where the id is a login.
    Classroom,
}

/// What a name in an export says.
#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    pub site: Site,
    pub student: String,
    /// Empty for Moodle's default group.
    pub id: String,
    /// The id under another reading of the name, where both fit the gradebook.
    pub other_id: Option<String>,
    pub late: bool,
    /// What the student called the file.
    pub file: String,
    /// Canvas numbers its uploads in order.
    pub upload: u64,
    /// Text typed on the site, or a link, as opposed to an upload.
    pub is_typed: bool,
}

/// Starts the name of a student whom Canvas keeps anonymous. Their id is not their user id.
pub const ANONYMOUS: &str = "anon_";

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

static MOODLE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?s)^(?<student>.*?)(?:_(?<id>[0-9]+))?_assignsubmission_(?<kind>[a-z]+)(?:_(?<file>.*))?$",
    )
});
static CANVAS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?sx)^ (?: (?<late>LATE_)? anon_(?<anonymous>[A-Za-z0-9]+)
             | (?<student>.*?)_ (?<tardy>(?i:late)_)? (?<id>[1-9][0-9]*) ) _
          (?: (?<upload>[1-9][0-9]*)_(?<file>.+) | (?<typed>(?:text|link)\.html) ) $",
    )
});
static GRADESCOPE: LazyLock<Regex> = LazyLock::new(|| pattern("^submission_(?<id>[0-9]+)$"));
static GRADESCOPE_TOP: LazyLock<Regex> = LazyLock::new(|| pattern("^assignment_[0-9]+_export$"));
/// Canvas adds a count, or after several a UUID, before the last extension or before them all.
static RESUBMITTED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(.+)-(?:[1-9][0-9]?|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})((?:\.\w+)*)$")
});

impl Label {
    /// The name, taken as its student's own.
    pub fn plain(name: &str, is_folder: bool) -> Self {
        let stem = if is_folder { name } else { stem(name) };
        Self {
            site: Site::Plain,
            student: stem.to_owned(),
            id: stem.to_owned(),
            other_id: None,
            late: false,
            file: name.to_owned(),
            upload: 0,
            is_typed: false,
        }
    }

    pub fn read(name: &str, is_folder: bool) -> Self {
        let sites = [
            (Site::Moodle, &MOODLE),
            (Site::Canvas, &CANVAS),
            (Site::Gradescope, &GRADESCOPE),
        ];
        let mut matches = sites.iter();
        let Some((site, found)) =
            matches.find_map(|(site, form)| Some((*site, form.captures(name)?)))
        else {
            return Self::plain(name, is_folder);
        };
        let part = |part| Some(found.name(part)?.as_str()).filter(|text| !text.is_empty());
        let id = part("id").or(part("anonymous")).unwrap_or_default();
        let unnamed = match site {
            Site::Gradescope => name.to_owned(),
            _ if part("anonymous").is_some() => format!("{ANONYMOUS}{id}"),
            _ => id.to_owned(),
        };
        Self {
            site,
            student: part("student").map_or(unnamed, str::to_owned),
            id: id.to_owned(),
            other_id: None,
            late: part("late").or(part("tardy")).is_some(),
            file: part("file").or(part("typed")).unwrap_or(name).to_owned(),
            upload: part("upload").and_then(|n| n.parse().ok()).unwrap_or(0),
            is_typed: part("typed").is_some() || part("kind").is_some_and(|kind| kind != "file"),
        }
    }

    /// The other reading of a Canvas name, in which its first number ends a group's name.
    pub fn as_numbered_group(&self) -> Option<Self> {
        let is_named = self.student != format!("{ANONYMOUS}{}", self.id);
        if self.site != Site::Canvas || self.late || self.is_typed || !is_named {
            return None;
        }
        let rest = Self::read(&format!("_{}_{}", self.upload, self.file), false);
        (rest.site == Site::Canvas && rest.id == self.upload.to_string()).then(|| Self {
            student: format!("{}_{}", self.student, self.id),
            ..rest
        })
    }
}

/// Whether this is the folder that Gradescope puts a whole assignment in.
pub fn is_gradescope_top(name: &str) -> bool {
    GRADESCOPE_TOP.is_match(name)
}

/// The name that a file had, if Canvas renamed it for being handed in again.
pub fn before_resubmission(name: &str) -> Option<String> {
    let found = RESUBMITTED.captures(name)?;
    Some(format!("{}{}", &found[1], &found[2]))
}

/// A file's name without its extension, of which `.tar.gz` is one.
pub fn stem(name: &str) -> &str {
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    match stem.rsplit_once('.') {
        Some((start, end)) if end.eq_ignore_ascii_case("tar") => start,
        _ => stem,
    }
}

pub fn has_extension(name: &str, among: &[&str]) -> bool {
    let extension = name.rsplit_once('.').map(|(_, end)| end.to_lowercase());
    extension.is_some_and(|extension| among.contains(&&*extension))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_site_s_names_give_the_student_the_id_and_the_file() {
        use Site::*;
        #[rustfmt::skip]
        let names = [
            ("student01_101_5001_a.c", Canvas, "student01", "101", false, "a.c"),
            ("student01_LATE_101_5001_2_3_a.c", Canvas, "student01", "101", true, "2_3_a.c"),
            ("01student_101_5001_a.c", Canvas, "01student", "101", false, "a.c"),
            ("007_101_5001_a.c", Canvas, "007", "101", false, "a.c"),
            ("_101_5001_a.c", Canvas, "101", "101", false, "a.c"),
            ("anon_x7Kq2_5001_a.c", Canvas, "anon_x7Kq2", "x7Kq2", false, "a.c"),
            ("LATE_anon_x7Kq2_5001_a.c", Canvas, "anon_x7Kq2", "x7Kq2", true, "a.c"),
            ("student01_101_text.html", Canvas, "student01", "101", false, "text.html"),
            ("Élève 01_7_assignsubmission_file_1_2_a.c", Moodle, "Élève 01", "7", false, "1_2_a.c"),
            ("Default group_assignsubmission_file_a.c", Moodle, "Default group", "", false, "a.c"),
            ("team_7_LATE_101_5001_a.c", Canvas, "team_7", "101", true, "a.c"),
            ("student.01.tar.gz", Plain, "student.01", "student.01", false, "student.01.tar.gz"),
        ];
        for (name, site, student, id, late, file) in names {
            let got = Label::read(name, false);
            let got = (got.site, &*got.student, &*got.id, got.late, &*got.file);
            assert_eq!(got, (site, student, id, late, file));
        }
    }

    #[test]
    fn a_resubmitted_file_gets_its_name_back() {
        for (name, before) in [
            ("x-1.c", Some("x.c")),
            ("Makefile-2", Some("Makefile")),
            ("x.tar-1.gz", Some("x.tar.gz")),
            ("x-1.tar.gz", Some("x.tar.gz")),
            ("part-1-3.c", Some("part-1.c")),
            ("x-0a1b2c3d-0000-4000-8000-0123456789ab.c", Some("x.c")),
            ("x-2024.c", None),
            ("x.c", None),
        ] {
            assert_eq!(before_resubmission(name).as_deref(), before, "{name}");
        }
    }
}
