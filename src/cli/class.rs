//! `gridmark class`.

use std::path::{Path, PathBuf};

use anyhow::ensure;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::setup::{CaseArgs, MachineArgs, Setup, spinner};
use super::suite_args::SuiteArgs;
use super::{Exit, print};
use crate::class::{
    CONTEST_GROUP, Export, Fingerprint, Gradebook, Overrides, Roster, Run, Store, Summary,
};
use crate::grade::{Grader, Options};
use crate::report;

/// Grade everyone in a course site's download
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridmark class boggle submissions.zip --out results
  gridmark class boggle submissions.zip --out results --gradebook Grades.csv --overrides overrides

Exit status:
  0  everyone has a grade, whatever it is
  2  someone is unjudged (all files are written), or the class could not be graded")]
pub struct Args {
    #[command(flatten)]
    suite: SuiteArgs,
    /// A zip from Canvas, Moodle or Gradescope, or a folder with an entry for each student
    export: PathBuf,
    /// The folder for the results; a rerun grades only what has changed
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Canvas's gradebook or Moodle's grading worksheet, of which a copy is filled in
    #[arg(long, value_name = "FILE")]
    gradebook: Option<PathBuf>,
    /// The gradebook's assignment, where it has several
    #[arg(long, value_name = "NAME", requires = "gradebook")]
    column: Option<String>,
    /// A folder for each student who has replacement files, a dialogue.toml or an override.toml
    #[arg(long, value_name = "DIR")]
    overrides: Option<PathBuf>,
    /// Also rank the class on the suite's contest group
    #[arg(long)]
    contest: bool,
    #[command(flatten)]
    cases: CaseArgs,
    #[command(flatten)]
    machine: MachineArgs,
}

impl Args {
    pub fn run(self) -> anyhow::Result<Exit> {
        // Whatever is wrong with the arguments shows before any grading.
        let (suite, export) = (self.suite.load()?, Export::open(&self.export)?);
        ensure!(
            !self.contest || suite.groups.iter().any(|group| group.name == CONTEST_GROUP),
            "--contest needs a group named `{CONTEST_GROUP}`, and this suite has none"
        );
        let read = |path| Gradebook::read(path, self.column.as_deref());
        let gradebook = self.gradebook.as_deref().map(read).transpose()?;
        self.check_paths()?;
        let store = Store::open(&self.out)?;

        let given = [&self.export, &self.out].into_iter();
        let given = given.chain(&self.overrides).chain(&self.gradebook);
        let secrets: Vec<_> = given.filter_map(|path| path.canonicalize().ok()).collect();
        let hidden: Vec<_> = secrets.iter().map(PathBuf::as_path).collect();
        let mut setup = Setup::new(
            suite,
            &self.suite.suite,
            &self.machine,
            &self.cases,
            &hidden,
        )?;
        let provided = self.machine.provide.iter().map(|one| &*one.folder);
        let ours = hidden
            .iter()
            .copied()
            .chain(provided)
            .chain(setup.suite.source.folder());
        let ours: Vec<_> = ours.filter_map(|path| path.canonicalize().ok()).collect();

        let preparing = spinner("Preparing");
        let roster = Roster::read(&export, &ours, setup.sandbox.scratch()?.path())?;
        let read = |folder| Overrides::read(folder, &roster);
        let overrides = self.overrides.as_deref().map(read).transpose()?;
        let contest = vec![CONTEST_GROUP.to_owned()];
        setup.generate_cases(&self.cases.only)?;
        if self.contest {
            setup.generate_cases(&contest)?;
        }
        let grader = setup.grader()?;
        ensure!(
            gradebook.is_none()
                || grader.cases().any(|case| {
                    grader.is_scored(case) && setup.suite.groups[case.group].points > 0.0
                }),
            "these cases are worth no points, so there are none to put in a gradebook"
        );
        let run = Run {
            settings: Fingerprint::of_settings(&grader, &self.suite.overrides(), &secrets)?,
            grader: &grader,
            export: &export,
            roster: &roster,
            overrides: &overrides.unwrap_or_default(),
            store: &store,
        };
        drop(preparing);

        let bar = progress("Grading", roster.submissions.len())?;
        let mut outcomes = run.grade_all(rayon::current_num_threads(), &|| bar.inc(1))?;
        drop(bar);
        if self.contest {
            let options = Options {
                only: contest,
                ..setup.options.clone()
            };
            let grader = Grader::new(&setup.suite, &setup.sandbox, options)?;
            let bar = progress("Contest", outcomes.len())?;
            run.hold_contest(&grader, &mut outcomes, &|| bar.inc(1))?;
        }
        let overrides = self
            .overrides
            .as_ref()
            .map(|path| path.display().to_string());
        self.publish(Summary::new(&run, outcomes, overrides)?, gradebook, &store)
    }

    /// Refuses to write over what was given to read.
    fn check_paths(&self) -> anyhow::Result<()> {
        let real = |path: &Path| path.canonicalize().ok();
        let is_at =
            |given: &PathBuf, place: &Path| real(given).is_some() && real(given) == real(place);
        let mut folders = [&self.export].into_iter().chain(&self.overrides);
        ensure!(
            !folders
                .any(|given| is_at(given, &self.out) || is_at(given, &self.out.join("students"))),
            "the results need a folder of their own; give another --out"
        );
        let copies = [Store::GRADEBOOK, Store::GRADES].map(|name| self.out.join(name));
        ensure!(
            !(self.gradebook.iter()).any(|given| copies.iter().any(|copy| is_at(given, copy))),
            "the results would replace the gradebook; keep the site's own export outside --out"
        );
        if let Some(folder) = &self.overrides {
            ensure!(
                folder.is_dir(),
                "{}: there is no such folder",
                folder.display()
            );
        }
        Ok(())
    }

    fn publish(
        &self,
        mut summary: Summary,
        gradebook: Option<Gradebook>,
        store: &Store,
    ) -> anyhow::Result<Exit> {
        let mut written = vec![Store::INDEX, Store::GRADES];
        store.write(Store::GRADES, report::class::grades(&summary)?)?;
        if let Some(gradebook) = gradebook {
            let (filled, matching) = gradebook.fill(&summary);
            store.write(Store::GRADEBOOK, filled)?;
            summary.gradebook = Some(matching);
            written.push(Store::GRADEBOOK);
        }
        if self.contest {
            summary.rank();
            store.write(Store::CONTEST, report::class::contest(&summary)?)?;
            written.push(Store::CONTEST);
        }
        for name in [Store::GRADEBOOK, Store::CONTEST] {
            if !written.contains(&name) && store.path(name).exists() {
                let warning = format!("{name} is from an earlier run, and may be out of date");
                summary.warnings.push(warning);
            }
        }
        store.write(Store::INDEX, report::class_page::index(&summary)?)?;
        // Last, so that a run that is killed does not hide its changes from the next.
        store.write(Store::SUMMARY, report::json::render(&summary))?;
        print(&report::class::text(&summary, &self.out, &written))?;
        Ok(
            match summary.students.iter().all(|row| row.score.is_some()) {
                true => Exit::Success,
                false => Exit::NotJudged,
            },
        )
    }
}

/// Shows, on a terminal only, how far the work has come until the value is dropped.
fn progress(doing: &'static str, steps: usize) -> anyhow::Result<ProgressBar> {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}, {eta} left")?;
    let bar = ProgressBar::new(steps as u64).with_style(style);
    let bar = bar
        .with_message(doing)
        .with_finish(ProgressFinish::AndClear);
    bar.tick();
    Ok(bar)
}
