//! Puts a suite together from its files, and checks that the parts agree.

use std::collections::BTreeSet;

use toml::Spanned;

use super::manifest::{GroupEntry, Manifest};
use super::model::is_name;
use super::{
    Answer, Batch, Case, CaseKind, Compare, Flaw, Group, LimitChanges, Place, Recipe, Source,
    Suite, SuiteError, TomlFile, cases, pairs, spec,
};
use crate::sandbox::Limits;
use crate::text;

pub(super) const MANIFEST: &str = "suite.toml";
const MOST_POINTS: f64 = 1e6;

/// What the command line sets, in place of the suite's own defaults.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    pub limits: LimitChanges,
    pub compare: Option<Compare>,
}

impl Suite {
    /// Loads a suite that is fit to grade with.
    pub fn load(source: Source, overrides: &Overrides) -> Result<Self, SuiteError> {
        let suite = Self::load_with_flaws(source, overrides)?;
        match suite.flaws.first() {
            Some(flaw) => Err(flaw.error().clone()),
            None => Ok(suite),
        }
    }

    pub fn load_with_flaws(source: Source, overrides: &Overrides) -> Result<Self, SuiteError> {
        let has_manifest = source.is_file(MANIFEST);
        let bytes = has_manifest.then(|| source.read(MANIFEST)).transpose()?;
        let file = TomlFile::new(source.place(MANIFEST).file, &bytes.unwrap_or_default());
        let manifest = has_manifest.then(|| Manifest::parse(&file)).transpose()?;
        let manifest = manifest.unwrap_or_default();

        let name = manifest.name.unwrap_or_else(|| folder_name(&source));
        let mut suite = Suite {
            title: manifest.title.unwrap_or_else(|| name.clone()),
            name,
            source,
            recipe: Recipe::default(),
            clauses: Vec::new(),
            unchecked: Default::default(),
            wordings: Vec::new(),
            dialogue: Vec::new(),
            builtin: manifest.builtin,
            reference: manifest.reference,
            generator: manifest.generator,
            validator: manifest.validator,
            limits: (overrides.limits).apply(manifest.limits.apply(Limits::DEFAULT)),
            compare: overrides.compare.clone().unwrap_or(manifest.compare),
            groups: Vec::new(),
            cases: Vec::new(),
            flaws: Vec::new(),
            warnings: Vec::new(),
            private_judge_messages: false,
            borrowed: Vec::new(),
        };
        if let Some(recipe) = manifest.build {
            suite.set_recipe(&file.place(recipe.span()), recipe.into_inner())?;
        }
        if has_manifest {
            suite.add_specs(&file, &manifest.spec)?;
        }
        for (clause, reason) in manifest.unchecked {
            if suite.clause(&clause).is_none() {
                return Err(suite.unknown_clause(&file.place(reason.span()), &clause));
            }
            suite.unchecked.insert(clause, reason.into_inner());
        }
        for wording in manifest.wording {
            if (wording.get_ref().replace.iter()).any(|(old, _)| old.is_empty()) {
                let place = file.place(wording.span());
                return Err(place.error("a wording cannot replace an empty text"));
            }
            suite.wordings.push(wording.into_inner());
        }
        for path in &manifest.dialogue {
            let bytes = suite.read_named(&file.place(path.span()), path.get_ref())?;
            let name = suite.source.place(path.get_ref()).file;
            suite.dialogue.push(TomlFile::new(name, &bytes));
        }
        if manifest.group.is_empty() {
            suite.add_folders_of_pairs()?;
        }
        for entry in &manifest.group {
            suite.add_group(&file.place(entry.span()), entry.get_ref())?;
        }
        suite.check_cases()?;
        Ok(suite)
    }

    /// Reads a file that `suite.toml` names at `place`, which may lie outside the folder.
    fn read_named(&mut self, place: &Place, path: &str) -> Result<Vec<u8>, SuiteError> {
        if !self.source.is_file(path) {
            let error = place.error(format!("there is no file {path}"));
            return Err(error.fix("Paths start from the suite's folder."));
        }
        if path.starts_with("../") {
            let inside = path.trim_start_matches("../");
            self.borrowed.push((path.to_owned(), inside.to_owned()));
        }
        Ok(self.source.read(path)?.into_owned())
    }

    fn set_recipe(&mut self, place: &Place, mut recipe: Recipe) -> Result<(), SuiteError> {
        if recipe.program.as_ref().is_some_and(|name| !is_name(name)) {
            return Err(place.error("`program` is a plain file name, such as \"sum\""));
        }
        if recipe.command.is_some() && recipe.run.is_none() && recipe.program.is_none() {
            let error = place.error("the build has a `command`, but nothing to run after it");
            return Err(error.fix("Name what it makes in `program`, or add `run`."));
        }
        if let Some(folder) = &recipe.headers {
            for name in self.source.files(folder)? {
                let bytes = self.read_named(place, &format!("{folder}/{name}"))?;
                recipe.stand_ins.push((name, bytes));
            }
        }
        self.recipe = recipe;
        Ok(())
    }

    fn add_specs(&mut self, file: &TomlFile, named: &[Spanned<String>]) -> Result<(), SuiteError> {
        let usual = [Spanned::new(0..0, "spec.md".to_owned())];
        let use_usual = named.is_empty() && self.source.is_file("spec.md");
        for name in if use_usual { &usual } else { named } {
            let (place, name) = (file.place(name.span()), name.get_ref());
            // The layout of a repository of suites: golden/NAME/ beside spec/.
            let mut path = format!("../../spec/{name}");
            if !self.source.is_file(name) && self.source.is_file(&path) {
                self.borrowed.push((path.clone(), name.clone()));
            } else {
                self.read_named(&place, name)?;
                path.clone_from(name);
            }
            let markdown = text::decode(&self.source.read(&path)?);
            for clause in spec::parse(&markdown, &self.source.place(&path))? {
                if let Some(first) = self.clause(&clause.name) {
                    let message = format!("clause `{}` is also at {}", first.name, first.place);
                    return Err(clause.place.error(message).fix("Rename one of them."));
                }
                self.clauses.push(clause);
            }
        }
        Ok(())
    }

    fn add_group(&mut self, place: &Place, entry: &GroupEntry) -> Result<(), SuiteError> {
        let name = &entry.name;
        let error = |problem: &str| place.error(format!("group `{name}` {problem}"));
        if !name.split('/').all(is_name) || !self.source.is_folder(name) {
            let files = self.source.files("")?;
            let folders = files.iter().filter_map(|f| f.strip_suffix("/cases.toml"));
            let error = error("has no folder").fix("Its cases go in a folder of that name.");
            return Err(error.suggest(name, folders));
        }
        if self.groups.iter().any(|group| group.name == *name) {
            return Err(error("is listed twice").fix("Remove one of them."));
        }
        if !(0.0..=MOST_POINTS).contains(&entry.points.unwrap_or(0.0)) {
            return Err(error("has points out of range").fix("Give from 0 to 1000000."));
        }
        if entry.memcheck && (entry.points != Some(0.0) || entry.required) {
            return Err(
                error("runs under valgrind, which a score must not depend on")
                    .fix("Give it `points = 0`, and do not require it."),
            );
        }
        let template = Case {
            group: self.groups.len(),
            hidden: entry.hidden,
            memcheck: entry.memcheck,
            limits: entry.limits.apply(self.limits),
            ..Case::plain(self, name.clone(), Batch::default())
        };
        let cases = if self.source.is_file(&format!("{name}/cases.toml")) {
            let cases = cases::read(&self.source, &template)?;
            cases.iter().for_each(|case| self.check_citations(case));
            self.flaws
                .extend(cases::unlisted(&self.source, name, &cases)?);
            cases
        } else {
            let pairs = pairs::find(&self.source, &format!("{name}/"))?.into_iter();
            let case = |pair| self.pair_case(&format!("{name}/"), pair, &template);
            pairs.map(case).collect()
        };
        if cases.is_empty() {
            return Err(error("has no cases").fix(format!(
                "List them in {name}/cases.toml, or add x.in and x.out."
            )));
        }
        let stated = cases.iter().filter(|case| self.is_stated(case)).count();
        let points = entry.points.unwrap_or(stated as f64);
        if points > 0.0 && stated == 0 {
            return Err(error("has points, but no scored case to earn them")
                .fix("Add a case whose clauses are all stated, or set `points = 0`."));
        }
        self.cases.extend(cases);
        self.groups.push(Group {
            name: name.clone(),
            points,
            required: entry.required,
            on_request: entry.on_request,
            ..Group::default()
        });
        Ok(())
    }

    /// Makes a group of each folder of pairs, at a point a case.
    fn add_folders_of_pairs(&mut self) -> Result<(), SuiteError> {
        let files = self.source.files("")?;
        if let Some(list) = files
            .iter()
            .find(|file| file.rsplit('/').next() == Some("cases.toml"))
        {
            let error = self.source.place(list).error("these cases are in no group");
            return Err(error.fix(
                "Name the folder that holds suite.toml, and list this one there as a [[group]].",
            ));
        }
        let is_kattis = ["data/sample", "data/secret"].map(|path| self.source.is_folder(path));
        let top = if is_kattis.contains(&true) {
            "data/"
        } else {
            ""
        };
        for pair in pairs::find(&self.source, top)? {
            let folder = pair.folder();
            if !top.is_empty() && !matches!(folder.split('/').next(), Some("sample" | "secret")) {
                continue;
            }
            let name = if folder.is_empty() { "cases" } else { folder };
            let known = self.groups.iter().position(|group| group.name == name);
            let group = known.unwrap_or_else(|| {
                let name = name.to_owned();
                self.groups.push(Group {
                    name,
                    ..Group::default()
                });
                self.groups.len() - 1
            });
            self.groups[group].points += 1.0;
            let template = Case {
                group,
                ..Case::plain(self, String::new(), Batch::default())
            };
            self.cases.push(self.pair_case("", pair, &template));
        }
        self.cases.sort_by_key(|case| case.group);
        if self.cases.is_empty() {
            return Err(self.source.place("").error("there are no cases here").fix(
                "A suite has x.in with x.out or x.ans, 0000_in.txt with 0000_out.txt, \
                 or a suite.toml that lists each [[group]].",
            ));
        }
        Ok(())
    }

    fn pair_case(&self, prefix: &str, pair: pairs::Pair, template: &Case) -> Case {
        Case {
            name: format!("{prefix}{}", pair.name),
            place: self.source.place(&pair.input),
            kind: CaseKind::Batch(Box::new(pair.batch)),
            ..template.clone()
        }
    }

    fn check_citations(&mut self, case: &Case) {
        if case.clauses.is_empty() && !self.clauses.is_empty() {
            let error = (case.place).error(format!("case `{}` cites no clause", case.name));
            let fix = "Add `clauses = [...]`, with the one that it checks first.";
            self.flaws.push(Flaw::Other(error.fix(fix)));
        }
        for name in &case.clauses {
            if self.clause(name).is_none() {
                let error = self.unknown_clause(&case.place, name);
                self.flaws.push(Flaw::Other(error));
            }
        }
    }

    pub fn unknown_clause(&self, place: &Place, name: &str) -> SuiteError {
        place
            .error(format!("the spec has no clause `{name}`"))
            .fix(format!("Add it there, as: ### `{name}` (stated)"))
            .suggest(name, self.clauses.iter().map(|clause| &*clause.name))
    }

    fn check_cases(&mut self) -> Result<(), SuiteError> {
        let mut names = BTreeSet::new();
        if let Some(case) = self.cases.iter().find(|case| !names.insert(&*case.name)) {
            let error = (case.place).error(format!("two cases are named `{}`", case.name));
            return Err(error.fix("Rename one of them."));
        }
        for case in &self.cases {
            if let Some(need) = case.needs.iter().find(|need| !names.contains(&need[..])) {
                let error = case.place.error(format!("there is no case `{need}`"));
                let error = error.fix("Name it as \"group/case\".");
                return Err(error.suggest(need, names));
            }
            if let Some(Answer::Missing(path)) = case.batch().map(|batch| &batch.answer) {
                let message = format!("case `{}` has no expected output", case.name);
                let fix = format!("Put it in {path}, or let `gridmark record` do so.");
                let error = case.place.error(message).fix(fix);
                self.flaws.push(Flaw::NoAnswer(error));
            }
        }
        Ok(())
    }
}

fn folder_name(source: &Source) -> String {
    let folder = source.folder().and_then(|path| path.canonicalize().ok());
    let name = folder.as_ref().and_then(|folder| folder.file_name());
    name.map_or("suite".into(), |name| name.to_string_lossy().into_owned())
}
