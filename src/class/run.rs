//! Grades the submissions, several at once, and stores each student's result as it comes.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use super::gather::{Gathered, gather};
use super::record::Graded;
use super::{ClassError, Export, Fingerprint, Overrides, Record, Roster, Row, Store, contest};
use crate::grade::{GradeError, Grader};
use crate::report;
use crate::sandbox::Scratch;
use crate::submission::{Choices, Unjudged};

pub struct Run<'a> {
    pub grader: &'a Grader<'a>,
    pub export: &'a Export,
    pub roster: &'a Roster,
    pub overrides: &'a Overrides,
    pub store: &'a Store,
    /// Of what the whole class shares.
    pub settings: Fingerprint,
}

/// What became of one submission.
pub struct Outcome {
    pub rows: Vec<Row>,
    /// Whether an earlier run's grading still held.
    pub is_reused: bool,
    is_built: bool,
}

/// A submission that is out of the export and ready to grade.
struct Ready {
    gathered: Gathered,
    choices: Choices,
    fingerprint: Option<String>,
    _scratch: [Scratch; 2],
}

impl Run<'_> {
    /// Gives an outcome for each submission, in the roster's order, and calls `done` after each.
    pub fn grade_all(
        &self,
        jobs: usize,
        done: &(dyn Fn() + Sync),
    ) -> Result<Vec<Outcome>, ClassError> {
        let (count, next) = (self.roster.submissions.len(), AtomicUsize::new(0));
        let take_turns = || {
            let mut outcomes = Vec::new();
            let places = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            for place in places.take_while(|&place| place < count) {
                let stop_everyone = |_: &ClassError| next.store(count, Ordering::Relaxed);
                outcomes.push((place, self.settle(place, None).inspect_err(stop_everyone)?));
                done();
            }
            Ok(outcomes)
        };
        let workers = jobs.min(count);
        let mut outcomes = thread::scope(|scope| {
            let start = |_| scope.spawn(|| in_threads(jobs / workers, take_turns));
            let workers: Vec<_> = (0..workers).map(start).collect();
            workers.into_iter().try_fold(Vec::new(), |mut all, worker| {
                let joined = worker.join();
                all.extend(joined.unwrap_or_else(|panic| std::panic::resume_unwind(panic))?);
                Ok::<_, ClassError>(all)
            })
        })?;
        outcomes.sort_by_key(|(place, _)| *place);
        Ok(outcomes.into_iter().map(|(_, outcome)| outcome).collect())
    }

    /// Times everyone whose program was built, one case at a time.
    pub fn hold_contest(
        &self,
        contest: &Grader,
        outcomes: &mut [Outcome],
        done: &(dyn Fn() + Sync),
    ) -> Result<(), ClassError> {
        in_threads(1, || {
            for (place, outcome) in outcomes.iter_mut().enumerate() {
                if outcome.is_built {
                    outcome.rows = self.settle(place, Some(contest))?.rows;
                }
                done();
            }
            Ok(())
        })
    }

    /// Grades one submission, unless that has been done, and writes its students' files.
    fn settle(&self, place: usize, contest: Option<&Grader>) -> Result<Outcome, ClassError> {
        let (graded, is_reused, gathered) = match self.prepare(place) {
            Ok(mut ready) => {
                let stored = self.stored(place, &ready);
                let is_reused = stored.is_some();
                let mut graded = stored.map_or_else(|| self.grade(&ready), Ok)?;
                if let Some(grader) = contest.filter(|_| graded.contest.is_none()) {
                    match contest::enter(grader, &ready.gathered.folder, &ready.choices) {
                        Ok(entry) => graded.contest = Some(entry),
                        Err(error) => {
                            let doubt = format!("not ranked: {}", excuse(error)?.reason);
                            ready.gathered.doubts.push(doubt);
                        }
                    }
                }
                (graded, is_reused, ready.gathered)
            }
            Err(error) => (self.unjudged(error)?, false, Gathered::default()),
        };
        let mut rows = Vec::new();
        let submission = &self.roster.submissions[place];
        for student in &submission.students {
            let ruling = self.overrides.ruling(&student.file);
            let record = Record::new(student, graded.clone(), ruling, &gathered.changes);
            let file = |extension| Store::student_file(&student.file, extension);
            (self.store).write(&file("json"), report::json::render(&record))?;
            (self.store).write(&file("html"), report::class_page::student(&record)?)?;
            rows.push(Row::new(record, submission, &gathered.doubts));
        }
        Ok(Outcome {
            rows,
            is_reused,
            is_built: graded.report.build.ok && graded.report.outcome.unjudged().is_none(),
        })
    }

    fn prepare(&self, place: usize) -> Result<Ready, GradeError> {
        let (spare, mends) = (
            self.grader.sandbox.scratch()?,
            self.grader.sandbox.scratch()?,
        );
        let mut gathered = gather(self.export, &self.roster.submissions[place], spare.path())?;
        let mut choices = Choices::default();
        if let Some(mend) = self.overrides.mend(place) {
            choices = mend.choices(mends.path())?;
            gathered.changes.extend(mend.changes());
        }
        let print = self.settings.clone().with(format!("{:?}", choices.source));
        let print = print.with_folder(&gathered.folder);
        let print = print.and_then(|print| print.with_folder(mends.path()));
        Ok(Ready {
            gathered,
            choices,
            // Grading will say what is wrong with files that cannot be read.
            fingerprint: print.ok().map(Fingerprint::finish),
            _scratch: [spare, mends],
        })
    }

    fn stored(&self, place: usize, ready: &Ready) -> Option<Graded> {
        let fingerprint = ready.fingerprint.as_deref()?;
        let mut students = self.roster.submissions[place].students.iter();
        students.find_map(|student| {
            let file = Store::student_file(&student.file, "json");
            self.store.read::<Record>(&file)?.reuse(fingerprint)
        })
    }

    fn grade(&self, ready: &Ready) -> Result<Graded, ClassError> {
        match self.grader.grade(&ready.gathered.folder, &ready.choices) {
            Ok(report) => Ok(Graded {
                report,
                contest: None,
                fingerprint: ready.fingerprint.clone(),
            }),
            Err(error) => self.unjudged(error),
        }
    }

    fn unjudged(&self, error: GradeError) -> Result<Graded, ClassError> {
        Ok(Graded {
            report: self.grader.unjudged("", excuse(error)?),
            contest: None,
            fingerprint: None,
        })
    }
}

/// A broken suite stops the class. The machine's fault leaves one student for the next run.
fn excuse(error: GradeError) -> Result<Unjudged, ClassError> {
    match error {
        GradeError::Unjudged(why) => Ok(why),
        GradeError::Suite(error) => Err(error.into()),
        error => Ok(Unjudged::new(
            format!("the machine that grades failed: {error}"),
            "Run the same command again.",
        )),
    }
}

/// Gives `work` a pool of its own for its cases. In a shared pool, a thread that waits for a case
/// would start on another student, and neither the number of jobs nor memory would be bounded.
fn in_threads<T: Send>(
    threads: usize,
    work: impl FnOnce() -> Result<T, ClassError> + Send,
) -> Result<T, ClassError> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads);
    pool.build()?.install(work)
}
