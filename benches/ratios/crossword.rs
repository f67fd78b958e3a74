//! The crossword's contest: the reference against `naive`, puzzle by puzzle.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use gridmark::programs::crossword::{Puzzle, naive, parse, solve};
use serde::Deserialize;

use crate::measure::{best_of_each, in_checkout};

/// What the course allows a run.
const LIMIT: Duration = Duration::from_secs(2);
const RUNS: usize = 3;
/// The contest lacks the puzzles that have no known count. They are misses for both solvers.
const LADDER: usize = 51;

#[derive(Deserialize)]
struct Cases {
    case: Vec<Case>,
}

#[derive(Deserialize)]
struct Case {
    name: String,
    stdout: String,
}

pub fn run(_folder: &Path) {
    let contest = in_checkout("golden/crossword/contest");
    let cases = fs::read_to_string(contest.join("cases.toml")).expect("the cases");
    let cases = toml::from_str::<Cases>(&cases).expect("valid cases").case;
    let (mut ours_in_time, mut naive_in_time) = (0, 0);
    for Case { name, stdout } in &cases {
        let input = contest.join(format!("{name}.in"));
        let printed = Command::new(env!("CARGO_BIN_EXE_crossword"))
            .stdin(File::open(&input).expect("the puzzle"))
            .output();
        assert_eq!(
            printed.expect("it starts").stdout,
            stdout.as_bytes(),
            "{name}"
        );

        // Both are timed in this process, as starting one takes longer than most of the puzzles.
        let puzzle = parse(&fs::read(&input).expect("the puzzle")).expect("a valid puzzle");
        let time_ours = || {
            let started = Instant::now();
            std::hint::black_box(solve(&puzzle));
            started.elapsed()
        };
        let [ours] = best_of_each(RUNS, [&time_ours]);
        let naive = time_naive(&puzzle, stdout);
        ours_in_time += usize::from(ours <= LIMIT);
        naive_in_time += usize::from(naive.is_some());
        let over = if naive.is_some() { "" } else { "over " };
        let [ours, naive] = [ours, naive.unwrap_or(LIMIT)].map(|time| time.as_secs_f64() * 1000.0);
        let (baseline, ratio) = (
            format!("{over}{naive:.3}"),
            format!("{over}{:.1}x", naive / ours),
        );
        println!("crossword, {name:30} {ours:9.3} against {baseline:>13} ms {ratio:>15}");
    }
    println!(
        "crossword, within {LIMIT:?}: {ours_in_time} of {LADDER} against {naive_in_time} (must 47, goal {LADDER})"
    );
}

/// How long `naive` takes to give the expected answer, unless it is cut off at the limit.
fn time_naive(puzzle: &Puzzle, stdout: &str) -> Option<Duration> {
    let started = Instant::now();
    // Reading the clock at every step would slow the baseline down.
    let mut steps = 0u64;
    let answer = naive::solve_while(puzzle, || {
        steps += 1;
        !steps.is_multiple_of(1024) || started.elapsed() < LIMIT
    })?;
    let elapsed = started.elapsed();
    assert_eq!(format!("Enter the crossword:\n{answer}"), stdout);
    Some(elapsed)
}
