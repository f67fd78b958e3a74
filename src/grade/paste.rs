//! The command that runs a case again at the student's own desk.

use crate::shell;
use crate::suite::{Batch, Case};

/// Past this, an input is better saved to a file than pasted.
const LONGEST: usize = 700;

/// `suite` is the suite as it was named on the command line.
pub fn command(
    suite: &str,
    seed: u64,
    case: &Case,
    batch: &Batch,
    stdin: &[u8],
    typed: &str,
) -> String {
    let run = shell::command(typed, &batch.args);
    if stdin.len() < LONGEST && case.files.is_empty() {
        let inline = shell::piped(stdin, &run);
        if inline.len() < LONGEST {
            return inline;
        }
    }
    let mut show = shell::command("gridmark show", &[suite.to_owned(), case.name.clone()]);
    if case.is_fresh() {
        show += &format!(" --seed {seed}");
    }
    if run.len() > LONGEST {
        return format!("{show} --save .   # prints the command, which is long");
    }
    format!(
        "{show} --save . && {}",
        saved_command(case, batch, typed, ".")
    )
}

/// The command for a case that `show --save` has written into `folder`.
pub fn saved_command(case: &Case, batch: &Batch, typed: &str, folder: &str) -> String {
    let stdin = std::path::Path::new(folder).join(format!("{}.in", case.short_name()));
    let stdin = stdin.strip_prefix(".").unwrap_or(&stdin).to_string_lossy();
    format!(
        "{} < {}",
        shell::command(typed, &batch.args),
        shell::quote(&stdin)
    )
}
