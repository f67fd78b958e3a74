//! Groups a report's failures by what there is to learn from them.

use super::report::{CaseResult, Report, Rule};

/// The cases that failed on one clause. With no clause, those of one group and one verdict.
pub struct FailureGroup<'a> {
    pub clause: Option<(&'a str, &'a Rule)>,
    /// The failure with the smallest input that may be shown.
    pub example: &'a CaseResult,
    pub others: Vec<&'a CaseResult>,
}

/// Up to this many failures that cite no clause are each shown in full.
const MOST_UNGROUPED: usize = 5;

/// Scored lessons come first, each kind in the suite's order.
pub fn failure_groups<'a>(report: &'a Report) -> Vec<FailureGroup<'a>> {
    let failed = || report.cases.iter().filter(|case| case.verdict.is_failure());
    let are_many = failed().count() > MOST_UNGROUPED;
    // A random input tries many rules at once. Where a pointed case has failed too, that one
    // knows better what is to blame.
    let has_pointed = failed().any(|case| case.scored && !case.fresh);
    let is_vague = |case: &CaseResult| case.fresh && has_pointed;
    let blamed = |case: &'a CaseResult| case.blamed().filter(|_| !is_vague(case));
    let alike = |a: &'a CaseResult, b: &'a CaseResult| {
        let same_kind = are_many && (&a.group, a.verdict) == (&b.group, b.verdict);
        (a.scored, blamed(a)) == (b.scored, blamed(b))
            && (blamed(a).is_some() || same_kind || (is_vague(a) && is_vague(b)))
    };
    let mut groups: Vec<Vec<&CaseResult>> = Vec::new();
    for case in failed() {
        match groups.iter_mut().find(|group| alike(group[0], case)) {
            Some(group) => group.push(case),
            None => groups.push(vec![case]),
        }
    }
    groups.sort_by_key(|group| (!group[0].scored, is_vague(group[0])));
    let lesson = |mut others: Vec<_>| {
        let size = |case: &CaseResult| (case.hidden, case.failure.as_ref().map(|f| f.input_bytes));
        let smallest = (0..others.len()).min_by_key(|&index| size(others[index]));
        let example: &CaseResult = others.remove(smallest.unwrap_or(0));
        let rule = blamed(example).and_then(|name| report.rules.get_key_value(name));
        let clause = rule.map(|(name, rule)| (name.as_str(), rule));
        FailureGroup {
            clause,
            example,
            others,
        }
    };
    groups.into_iter().map(lesson).collect()
}
