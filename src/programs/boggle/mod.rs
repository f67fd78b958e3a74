//! The Boggle word counter: `boggle [-c] [-t] nRows nCols board`.
//!
//! [`naive`] reads like the spec, and `--naive` runs it. [`solve`] gives the same answers from a
//! trie, by dynamic programming.

mod args;
mod board;
mod count;
mod cubes;
mod dictionary;
pub mod naive;
mod trie;
mod with_reuse;
mod without_reuse;

use std::ffi::OsString;
use std::io::{self, BufRead, BufWriter, Write};

pub use args::{Command, Query, UsageError};
pub use board::{Board, InvalidBoard, Tile};
use count::Count;
use dictionary::Dictionary;
use num_bigint::BigUint;
use trie::Trie;

/// Why the program stopped short. Each message is one line.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Usage(#[from] UsageError),
    #[error(transparent)]
    Dictionary(#[from] dictionary::ReadError),
    #[error(transparent)]
    TooManyPaths(#[from] without_reuse::TooManyPaths),
    #[error("cannot write the output: {0}")]
    Write(#[from] io::Error),
}

/// The whole program, as a [`super::Main`].
pub fn run(
    args: &[OsString],
    stdin: &mut dyn BufRead,
    stdout: &mut dyn Write,
    stderr: &mut dyn Write,
) -> u8 {
    match execute(args, stdin, stdout) {
        Ok(()) => 0,
        Err(Error::Write(error)) if error.kind() == io::ErrorKind::BrokenPipe => 0,
        Err(error) => {
            // If stderr is closed too, the status is all that can be said.
            let _ = writeln!(stderr, "boggle: {error}");
            1
        }
    }
}

fn execute(
    args: &[OsString],
    stdin: &mut dyn BufRead,
    stdout: &mut dyn Write,
) -> Result<(), Error> {
    let mut out = BufWriter::with_capacity(1 << 16, stdout);
    match Command::parse(args)? {
        Command::Help => out.write_all(args::HELP.as_bytes())?,
        Command::Version => writeln!(out, "boggle {}", env!("CARGO_PKG_VERSION"))?,
        Command::Roll { seed } => writeln!(out, "{}", cubes::roll(seed))?,
        Command::Solve(query) => solve(&query, stdin, &mut out)?,
        Command::SolveNaively(query) => {
            let dictionary = Dictionary::read(stdin, |_| true)?;
            out.write_all(naive::answer(&query, dictionary.words()).as_bytes())?;
        }
    }
    Ok(out.flush()?)
}

/// Reads a dictionary and writes the answer to `query`.
pub fn solve(query: &Query, input: &mut dyn BufRead, out: &mut impl Write) -> Result<(), Error> {
    // Only -c prints a word that the board cannot spell, so only -c has to store one.
    let board = &query.board;
    let dictionary = Dictionary::read(input, |line| {
        query.complement || board.might_spell(line) && (query.reuse || board.has_squares_for(line))
    })?;
    let counts: Vec<u64> = count_paths(query, dictionary.words())?;
    let counted = || dictionary.words().zip(counts.iter().copied());

    if query.complement {
        for (word, _) in counted().filter(|&(_, count)| count == 0) {
            out.write_all(word)?;
            out.write_all(b"\n")?;
        }
        return Ok(());
    }

    // A machine word sticks at its maximum. The rare words that get there are counted again.
    let overflowed = counted().filter_map(|(word, count)| (count == u64::MAX).then_some(word));
    let mut exact = count_paths::<BigUint>(query, overflowed)?.into_iter();
    for (word, count) in counted().filter(|&(_, count)| count > 0) {
        out.write_all(word)?;
        match (count == u64::MAX).then(|| exact.next()).flatten() {
            Some(count) => writeln!(out, ": {count}")?,
            None => writeln!(out, ": {count}")?,
        }
    }
    Ok(())
}

/// How many paths spell each of `words`, which are sorted and distinct.
fn count_paths<'a, N: Count>(
    query: &Query,
    words: impl Iterator<Item = &'a [u8]> + Clone,
) -> Result<Vec<N>, Error> {
    let trie = Trie::new(words).map_err(dictionary::ReadError::from)?;
    if query.reuse {
        Ok(with_reuse::count(&query.board, &trie))
    } else {
        Ok(without_reuse::count(&query.board, &trie)?)
    }
}
