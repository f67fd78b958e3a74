//! The order in which a mutant meets the cases. Most mutants should fail one of the first few.

use super::mutation::Mutation;
use crate::suite::Case;

/// Lines in different files count as this far apart.
const OTHER_FILE: usize = 1000;

pub struct KillOrder<'a> {
    /// Each case, with the file and line of every mutant that it has killed.
    cases: Vec<(&'a Case, Vec<(usize, usize)>)>,
}

impl<'a> KillOrder<'a> {
    /// Before anything is learnt the groups take turns, since one group's cases fail together.
    pub fn new(cases: &'a [Case]) -> Self {
        let groups = cases.chunk_by(|a, b| a.group == b.group);
        let mut numbered: Vec<_> = groups.flat_map(|group| group.iter().enumerate()).collect();
        numbered.sort_by_key(|(number, _)| *number);
        let cases = numbered.into_iter().map(|(_, case)| (case, Vec::new()));
        Self {
            cases: cases.collect(),
        }
    }

    pub fn record_kill(&mut self, case_name: &str, mutation: &Mutation) {
        if let Some((_, kills)) = self.cases.iter_mut().find(|(c, _)| c.name == case_name) {
            kills.push((mutation.file, mutation.line));
        }
    }

    /// A case comes earlier the more mutants it has killed, and the nearer they were to this one.
    /// Plain runs stay first, as the other dialogues rely on what is learnt in them.
    pub fn for_mutant(&self, mutation: &Mutation) -> Vec<&'a Case> {
        let nearness = |&(file, line): &(usize, usize)| {
            let is_same_file = file == mutation.file;
            let distance = if is_same_file {
                line.abs_diff(mutation.line)
            } else {
                OTHER_FILE
            };
            OTHER_FILE / (1 + distance) + 1
        };
        let mut cases: Vec<_> = self.cases.iter().collect();
        cases.sort_by_cached_key(|(case, kills)| {
            let promise: usize = kills.iter().map(nearness).sum();
            (!case.probe, std::cmp::Reverse(promise))
        });
        cases.into_iter().map(|(case, _)| *case).collect()
    }
}
