//! Asks a checker program whether an output is right, by Kattis's calling convention:
//! `checker INPUT ANSWER FEEDBACK_DIR/ < OUTPUT`, which exits 42 to accept and 43 to reject.

use std::fs;

use super::diff::{LINES, lines_from};
use super::finding::Finding;
use super::report::{Diff, Verdict};
use crate::run::{GradeError, Trusted};
use crate::sandbox::Status;
use crate::submission::Unjudged;
use crate::text::{self, Keep};

const ACCEPTED: Status = Status::Exited(42);
const REJECTED: Status = Status::Exited(43);

pub fn ask(
    checker: &Trusted,
    case: &str,
    input: &[u8],
    answer: &[u8],
    output: &[u8],
) -> Result<Finding, GradeError> {
    let folder = checker.workspace()?;
    folder.write("input", input)?;
    folder.write("answer", answer)?;
    fs::create_dir(folder.folder().join("feedback"))?;
    let seen = checker.observe(
        &folder,
        &["input", "answer", "feedback/"].map(Into::into),
        output,
    )?;
    match seen.status {
        ACCEPTED => Ok(Finding::pass()),
        REJECTED => {
            let read = |name| folder.read(name, 4096).ok();
            let reason =
                read("feedback/teammessage.txt").or_else(|| read("feedback/judgemessage.txt"));
            let reason =
                text::excerpt(&reason.unwrap_or_default(), 3, Keep::Start).replace('\n', " ");
            let colon = if reason.is_empty() { "" } else { ": " };
            let message = format!("the checker rejects the output{colon}{reason}");
            let mut finding = Finding::new(Verdict::WrongOutput, message);
            finding.failure.diff = Some(Diff {
                want: lines_from(answer, 0, LINES),
                got: lines_from(output, 0, LINES),
            });
            Ok(finding)
        }
        // An output that the checker did not foresee must not stop a whole class.
        _ => {
            let error = checker.failed(&seen, &format!("to exit 42 or 43 on {case}"));
            let reason = [Some(error.message), error.fix]
                .into_iter()
                .flatten()
                .collect::<Vec<_>>();
            let remedy = "Mend the checker, so that it rejects what it cannot read.";
            Err(Unjudged::new(reason.join("\n"), remedy).into())
        }
    }
}
