//! What a site's reader finds in its gradebook.

use crate::class::layout::Site;

pub struct Columns {
    pub site: Site,
    pub title: String,
    pub grade: usize,
    /// The assignment's maximum as it is written, and as a number if it is one.
    pub maximum: (String, Option<f64>),
    pub feedback: Option<usize>,
    /// Whether a heading says that each line's `group` is one.
    pub has_groups: bool,
    pub lines: Vec<Line>,
}

/// A student in the gradebook.
#[derive(Default)]
pub struct Line {
    pub row: usize,
    pub id: String,
    pub name: String,
    /// What else they go by, such as a login.
    pub aliases: Vec<String>,
    /// The cell where Moodle puts the group's name, if the assignment has groups.
    pub group: String,
    pub is_late: Option<bool>,
    pub is_draft: bool,
    pub is_locked: bool,
}

impl Line {
    pub fn label(&self) -> String {
        crate::text::escape(format!("{} ({})", self.name, self.id))
    }
}
