//! Groups a report's failures by their cause.

use sha2::{Digest, Sha256};

use super::cause::{Cause, Signature, Symptom};
use super::report::{CaseResult, Verdict};
use super::rubric::round;
use super::score::Judged;
use crate::explain::SourcePlace;

/// Up to this many failures that cite no clause, and show no cause, are each shown in full.
const MOST_UNGROUPED: usize = 5;

#[derive(Clone, Copy)]
struct Failed<'a> {
    case: &'a CaseResult,
    judged: &'a Judged,
    loss: f64,
}

/// What was observed to be behind a failure.
#[derive(Clone, Copy)]
enum Sign<'a> {
    Place(&'a SourcePlace),
    Symptom(Symptom),
    TimeLimit,
}

/// `losses` are the points that each case's failure loses. The costliest cause comes first.
pub fn causes(cases: &[CaseResult], results: &[Judged], losses: &[f64]) -> Vec<Cause> {
    let all = cases
        .iter()
        .zip(results)
        .zip(losses)
        .map(|((case, judged), &loss)| Failed { case, judged, loss });
    let mut failures: Vec<_> = all
        .filter(|failed| failed.case.verdict.is_failure())
        .collect();
    failures.sort_by_key(Failed::rank);
    let (signed, unsigned): (Vec<_>, Vec<_>) =
        failures.iter().partition(|failed| failed.sign().is_some());
    let are_many = unsigned.len() > MOST_UNGROUPED;

    let mut groups: Vec<Vec<Failed>> = Vec::new();
    for failed in signed {
        let group = groups
            .iter()
            .position(|group| group[0].has_sign_of(&failed));
        join(&mut groups, group, failed);
    }
    for failed in unsigned {
        let shares_rule = groups
            .iter()
            .position(|group| failed.shares_rule_with(group));
        // A random input tries many rules at once, so the pointed cases know better what is wrong.
        let likeliest = || {
            let alike = (0..groups.len())
                .filter(|&index| groups[index].iter().any(|other| other.is_like(&failed)));
            alike.max_by_key(|&index| (groups[index][0].sign().is_none(), groups[index].len()))
        };
        let group = match failed.case.blamed() {
            _ if failed.case.fresh => likeliest(),
            Some(_) => shares_rule,
            None => groups
                .iter()
                .position(|group| group[0].is_unexplained_like(&failed, are_many)),
        };
        join(&mut groups, group, failed);
    }
    let mut causes: Vec<_> = groups.into_iter().map(cause).collect();
    causes.sort_by(|a, b| b.scored.cmp(&a.scored).then(b.cost.total_cmp(&a.cost)));
    causes
}

fn join<'a>(groups: &mut Vec<Vec<Failed<'a>>>, group: Option<usize>, failed: Failed<'a>) {
    match group {
        Some(index) => groups[index].push(failed),
        None => groups.push(vec![failed]),
    }
}

impl<'a> Failed<'a> {
    /// Orders failures by how good an example they make.
    fn rank(&self) -> impl Ord + use<> {
        let (case, bytes) = (self.case, self.judged.finding.failure.input_bytes);
        (!case.scored, case.hidden, case.cut_short, case.fresh, bytes)
    }

    fn place(&self) -> Option<&'a SourcePlace> {
        self.case
            .failure
            .as_ref()?
            .place
            .as_ref()
            .filter(|place| !place.incidental)
    }

    fn sign(&self) -> Option<Sign<'a>> {
        let symptom = self.judged.finding.symptom.filter(|_| !self.case.hidden);
        match self.case.verdict {
            Verdict::TimeLimit => Some(Sign::TimeLimit),
            _ => self.place().map(Sign::Place).or(symptom.map(Sign::Symptom)),
        }
    }

    fn has_sign_of(&self, other: &Self) -> bool {
        match (self.sign(), other.sign()) {
            (Some(Sign::Place(a)), Some(Sign::Place(b))) => a.same_cause(b),
            (Some(Sign::Symptom(a)), Some(Sign::Symptom(b))) => a == b,
            (Some(Sign::TimeLimit), Some(Sign::TimeLimit)) => true,
            _ => false,
        }
    }

    fn is_like(&self, other: &Self) -> bool {
        (self.case.scored, self.case.verdict) == (other.case.scored, other.case.verdict)
    }

    /// Whether this case also tries a rule that the group is blamed on, or the other way round.
    fn shares_rule_with(&self, group: &[Self]) -> bool {
        let cites = |case: &CaseResult, other: &CaseResult| {
            case.clauses
                .iter()
                .any(|clause| Some(&**clause) == other.blamed())
        };
        // A symptom is all that is wrong with its cases, so another failure is something else.
        let is_open = !matches!(group[0].sign(), Some(Sign::Symptom(_))) || self.case.hidden;
        let mut alike = group.iter().filter(|other| other.is_like(self));
        is_open
            && alike.any(|other| {
                other.case.blamed() == self.case.blamed()
                    || cites(self.case, other.case) && std::ptr::eq(other, &group[0])
            })
    }

    /// Whether two failures that cite no clause are to be shown as one.
    fn is_unexplained_like(&self, other: &Self, are_many: bool) -> bool {
        let (a, b) = (self.case.failure.as_ref(), other.case.failure.as_ref());
        // As when unit tests cannot be loaded, or two cases are hidden.
        let says_the_same = a.zip(b).is_some_and(|(a, b)| {
            (&a.message, &a.command, &a.log) == (&b.message, &b.command, &b.log)
        });
        let is_unit_test = self.judged.finding.failure.input_bytes == 0
            && a.is_some_and(|failure| failure.diff.is_none());
        self.sign().is_none()
            && self.case.blamed().is_none()
            && self.is_like(other)
            && self.case.group == other.case.group
            && (says_the_same || are_many && !is_unit_test)
    }

    /// The same for two programs that fail this case in the same way.
    fn add_to(&self, digest: Sha256) -> Sha256 {
        let digest = digest
            .chain_update(&self.case.name)
            .chain_update(self.case.verdict.words());
        // What a run has printed when it is stopped depends on the machine.
        match self.case.verdict {
            Verdict::WrongOutput | Verdict::WrongExit if !self.case.hidden => {
                digest.chain_update(self.judged.run.digest)
            }
            _ => digest,
        }
    }
}

fn cause(mut group: Vec<Failed>) -> Cause {
    let sign = group[0].sign();
    // The example is one that shows the place.
    group.sort_by_key(|failed| (!failed.case.scored, failed.place().is_none(), failed.rank()));
    let example = group[0];
    let place = group.iter().find_map(Failed::place).cloned();
    let clause = example.case.blamed().map(str::to_owned);
    let mut other_clauses = Vec::new();
    for blamed in group
        .iter()
        .filter(|failed| !failed.case.fresh)
        .filter_map(|failed| failed.case.blamed())
    {
        if Some(blamed) != clause.as_deref() && !other_clauses.contains(&blamed.to_owned()) {
            other_clauses.push(blamed.to_owned());
        }
    }
    let (signature, title) = match sign {
        Some(Sign::Place(place)) => (
            Signature::Fault {
                fault: place.kind,
                clause: clause.clone(),
            },
            None,
        ),
        Some(Sign::Symptom(symptom)) => (Signature::Symptom { symptom }, Some(symptom.describe())),
        Some(Sign::TimeLimit) => (
            Signature::TimeLimit,
            Some("the program runs out of time".to_owned()),
        ),
        None => {
            let (case, output) = (example.case.name.clone(), digest([&example]));
            (
                Signature::Behaviour {
                    clause: clause.clone(),
                    case,
                    output,
                },
                None,
            )
        }
    };
    Cause {
        signature,
        digest: digest(group.iter().filter(|failed| !failed.case.fresh)),
        title: place
            .as_ref()
            .map(SourcePlace::headline)
            .or(title)
            .unwrap_or_else(|| example.case.name.clone()),
        place,
        scored: example.case.scored,
        cost: round(group.iter().fold(0.0, |sum, failed| sum + failed.loss)),
        clause,
        other_clauses,
        cases: group
            .iter()
            .map(|failed| failed.case.name.clone())
            .collect(),
    }
}

fn digest<'a>(failures: impl IntoIterator<Item = &'a Failed<'a>>) -> String {
    let mut failures: Vec<_> = failures.into_iter().collect();
    failures.sort_by_key(|failed| &failed.case.name);
    let digest = failures
        .iter()
        .fold(Sha256::new(), |digest, failed| failed.add_to(digest));
    digest.finalize()[..6]
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}
