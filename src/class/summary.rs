//! The class at a glance, as plain data. Serialised, it is `class.json`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::contest::Entry;
use super::gradebook::Matching;
use super::overrides::Ruling;
use super::record::FORMAT;
use super::roster::{Stray, Student, Submission};
use super::run::Outcome;
use super::{Record, Run, Status, Store};
use crate::grade::{GradeError, GroupWorth, failure_groups};
use crate::submission::Unjudged;
use crate::suite::Clause;
use crate::text;

#[derive(Serialize)]
pub struct Summary {
    pub format: u32,
    pub gridmark: String,
    pub suite: String,
    pub title: String,
    pub max_score: f64,
    pub groups: Vec<Group>,
    /// How many submissions this run graded, and for how many an earlier run's grading held.
    pub graded: usize,
    pub reused: usize,
    /// In the order of their names.
    pub students: Vec<Row>,
    /// The most often broken come first.
    pub broken: Vec<Broken>,
    /// Since the last run that finished.
    pub changes: Vec<Change>,
    pub gradebook: Option<Matching>,
    pub strays: Vec<Stray>,
    pub litter: usize,
    pub warnings: Vec<String>,
    /// The folder of overrides, as it was given.
    pub overrides: Option<String>,
}

#[derive(Serialize)]
pub struct Group {
    pub name: String,
    pub max_score: f64,
}

/// All that is kept in memory of a student's result.
#[derive(Serialize)]
pub struct Row {
    #[serde(flatten)]
    pub student: Student,
    /// Their files and folders in the export.
    pub entries: Vec<String>,
    pub score: Option<f64>,
    pub status: Status,
    /// What each of the summary's groups earned; empty for a submission that was not judged.
    pub groups: Vec<f64>,
    pub unjudged: Option<Unjudged>,
    pub zeroed: Option<String>,
    pub doubts: Vec<String>,
    pub ruling: Option<Ruling>,
    /// The clauses that cost points.
    pub broken: Vec<String>,
    pub contest: Option<Entry>,
    pub rank: Option<usize>,
}

#[derive(Serialize)]
pub struct Broken {
    pub clause: String,
    pub rule: String,
    pub students: usize,
}

#[derive(Serialize)]
pub struct Change {
    pub name: String,
    pub from: Option<f64>,
    pub to: Option<f64>,
}

/// What is read back of the last summary.
#[derive(Deserialize)]
struct Last {
    format: u32,
    students: Vec<LastRow>,
    overrides: Option<String>,
}

#[derive(Deserialize)]
struct LastRow {
    name: String,
    file: String,
    score: Option<f64>,
}

impl Row {
    pub(super) fn new(record: Record, submission: &Submission, doubts: &[String]) -> Self {
        let Record {
            student,
            class,
            report,
        } = record;
        let costly = failure_groups(&report)
            .into_iter()
            .filter(|l| l.example.scored);
        let broken = costly.filter_map(|group| Some(group.clause?.0.to_owned()));
        Self {
            student,
            entries: submission
                .pieces
                .iter()
                .map(|piece| text::escape(&piece.item.path))
                .collect(),
            score: report.outcome.score(),
            status: class.status,
            groups: report.groups.iter().map(|group| group.score).collect(),
            broken: broken.collect(),
            unjudged: report.outcome.unjudged().cloned(),
            zeroed: report.outcome.zeroed().map(Into::into),
            doubts: doubts.to_vec(),
            ruling: class.ruling,
            contest: class.contest,
            rank: None,
        }
    }

    /// Why a person should look at this submission, if one should.
    pub fn concerns(&self) -> Vec<String> {
        let main = match (self.status, &self.unjudged, &self.zeroed) {
            (Status::ByHand, ..) => None,
            (_, Some(why), _) => Some(format!("no score: {}", why.reason)),
            (_, _, Some(why)) => Some(format!("zero: {why}")),
            _ if self.score == Some(0.0) && !self.groups.is_empty() => {
                Some("zero: is this the right program?".to_owned())
            }
            _ => None,
        };
        main.into_iter().chain(self.doubts.clone()).collect()
    }
}

impl Summary {
    pub fn new(
        run: &Run,
        outcomes: Vec<Outcome>,
        overrides: Option<String>,
    ) -> Result<Self, GradeError> {
        let (suite, rubric) = (run.grader.suite, &run.grader.rubric);
        let group = |group: &GroupWorth| Group {
            name: group.name.clone(),
            max_score: group.max_score,
        };
        let reused = outcomes.iter().filter(|outcome| outcome.is_reused).count();
        let graded = outcomes.len() - reused;
        let mut students: Vec<_> = outcomes.into_iter().flat_map(|one| one.rows).collect();
        students
            .sort_by_cached_key(|row| (row.student.name.to_lowercase(), row.student.id.clone()));
        let mut summary = Self {
            format: FORMAT,
            gridmark: env!("CARGO_PKG_VERSION").to_owned(),
            suite: text::escape(&suite.name),
            title: text::escape(&suite.title),
            max_score: rubric.max_score,
            groups: rubric.groups.iter().map(group).collect(),
            graded,
            reused,
            broken: broken(run, &students),
            students,
            changes: Vec::new(),
            gradebook: None,
            strays: run.roster.strays.clone(),
            litter: run.roster.litter,
            warnings: [&run.roster.warnings[..], &run.overrides.warnings].concat(),
            overrides,
        };
        let last = run.store.read::<Last>(Store::SUMMARY);
        if let Some(last) = last.filter(|last| last.format == FORMAT) {
            summary.compare_with(last);
        }
        Ok(summary)
    }

    fn compare_with(&mut self, last: Last) {
        let by_file = |row: LastRow| (row.file, (row.name, row.score));
        let mut before: BTreeMap<_, _> = last.students.into_iter().map(by_file).collect();
        for row in &self.students {
            let from = before
                .remove(&row.student.file)
                .and_then(|(_, score)| score);
            if from != row.score {
                let (name, to) = (row.student.name.clone(), row.score);
                self.changes.push(Change { name, from, to });
            }
        }
        for (name, _) in before.into_values() {
            let warning = format!("{name} is no longer in the export; their old page remains");
            self.warnings.push(text::escape(warning));
        }
        if let (Some(folder), None) = (last.overrides, &self.overrides) {
            let warning = format!("the last run had --overrides {folder}, and this one has none");
            self.warnings.push(text::escape(warning));
        }
    }

    /// Gives each contestant a rank. Equal entries share one.
    pub fn rank(&mut self) {
        let mut entries: Vec<_> = self.students.iter().filter_map(|row| row.contest).collect();
        entries.sort_by(Entry::order);
        for row in &mut self.students {
            let ahead = |own| entries.partition_point(|other| other.order(&own).is_lt());
            row.rank = row.contest.map(|own| 1 + ahead(own));
        }
    }

    /// The ranked students, from the winner down.
    pub fn ranking(&self) -> Vec<(usize, &Row, Entry)> {
        let rows = self.students.iter();
        let mut ranking: Vec<_> = (rows.filter_map(|r| Some((r.rank?, r, r.contest?)))).collect();
        ranking.sort_by_key(|(rank, ..)| *rank);
        ranking
    }

    /// Every grade, from the lowest.
    pub fn scores(&self) -> Vec<f64> {
        let mut scores: Vec<_> = self.students.iter().filter_map(|row| row.score).collect();
        scores.sort_by(f64::total_cmp);
        scores
    }

    pub fn median(&self) -> Option<f64> {
        let scores = self.scores();
        let middle = scores.get(scores.len() / 2)? + scores[(scores.len() - 1) / 2];
        Some((middle * 50.0).round() / 100.0)
    }
}

fn broken(run: &Run, students: &[Row]) -> Vec<Broken> {
    let count = |clause: &Clause| Broken {
        clause: clause.name.clone(),
        rule: clause.rule.clone(),
        students: (students
            .iter()
            .filter(|row| row.broken.contains(&clause.name)))
        .count(),
    };
    let mut broken: Vec<_> = run.grader.suite.clauses.iter().map(count).collect();
    broken.retain(|clause| clause.students > 0);
    broken.sort_by_key(|clause| std::cmp::Reverse(clause.students));
    broken
}
