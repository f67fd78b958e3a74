//! The generator's promises: its inputs are fair, and shrinking keeps them so.

use std::collections::BTreeSet;

use rand::SeedableRng;

use super::game::{Game, MAX_WORD};
use super::{GENERATOR, large};
use crate::hunt::generator::{Input, Random};

/// Some inputs of each recipe that `hunt` draws on, with whether they should be valid.
fn samples(seeds: u64) -> impl Iterator<Item = (Input, bool)> {
    let small = (GENERATOR.recipes.iter()).filter(|recipe| !recipe.name.starts_with("large"));
    small.flat_map(move |recipe| {
        let make = |seed| (recipe.make)(&mut Random::seed_from_u64(seed));
        (0..seeds).map(move |seed| (make(seed), recipe.name != "invalid"))
    })
}

fn assert_fair(input: &Input, valid: bool) {
    let game = Game::from_input(input);
    assert_eq!(game.is_some(), valid, "{:?}", input.args);
    let Some(mut game) = game else { return };
    let plain = |byte: &u8| matches!(byte, b' '..=b'~' | b'\t');
    for line in input.stdin.split_inclusive(|&byte| byte == b'\n') {
        let line = line.strip_suffix(b"\n").expect("every line is ended");
        assert!((1..=MAX_WORD).contains(&line.len()) && line.iter().all(plain));
    }
    if game.complement {
        assert!(game.lines.is_sorted_by(|a, b| a < b));
        assert!(!input.stdin.iter().any(u8::is_ascii_uppercase));
    }
    assert!(game.keep_easy_words());
}

#[test]
fn inputs_stay_inside_the_stated_clauses() {
    let spec = include_str!("../../../spec/boggle.md");
    for (input, valid) in samples(60) {
        assert_fair(&input, valid);
        for clause in (GENERATOR.clauses)(&input) {
            assert!(
                spec.contains(&format!("### `{clause}` (stated)")),
                "{clause}"
            );
        }
    }
}

#[test]
fn every_cut_is_fair_and_strictly_simpler() {
    let weight = |input: &Input| {
        let text = [input.args.concat().as_bytes(), &input.stdin].concat();
        let fancy = |byte: &&u8| byte.is_ascii_uppercase() || **byte == b'_';
        (text.len(), text.iter().filter(fancy).count())
    };
    for (input, valid) in samples(3) {
        for smaller in (GENERATOR.shrink)(&input).step_by(7).take(40) {
            assert_fair(&smaller, valid);
            assert!(weight(&smaller) < weight(&input));
        }
    }
}

#[test]
fn shrinking_keeps_only_what_a_fault_needs() {
    let mut input = Input {
        args: ["-t", "3", "3", "EPI_ROUST"].map(String::from).into(),
        stdin: b"joust\npepper\nproust\n".into(),
        files: Vec::new(),
    };
    let shows_fault =
        |input: &Input| input.args.concat().contains('_') && input.stdin.contains(&b'j');
    while let Some(smaller) = (GENERATOR.shrink)(&input).find(shows_fault) {
        input = smaller;
    }
    assert_eq!(input.args, ["1", "1", "_"]);
    assert_eq!(input.stdin, b"j\n");
    assert_eq!((GENERATOR.clauses)(&input)[0], "board.blank");
}

#[test]
fn the_sparse_trie_case_allows_160_bytes_a_node() {
    let cases = include_str!("../../../golden/boggle/trie/cases.toml");
    let case = &cases.parse::<toml::Table>().unwrap()["case"][0];
    let limit = case["limits"]["memory_mib"].as_integer().unwrap() << 20;
    let seed = case["seed"].as_integer().unwrap();

    let game = Game::from_input(&large::trie(&mut Random::seed_from_u64(seed as u64))).unwrap();
    let prefixes: BTreeSet<&[u8]> = (game.lines.iter())
        .flat_map(|word| (0..=word.len()).map(|length| &word[..length]))
        .collect();
    assert_eq!((limit as f64 / prefixes.len() as f64).round(), 160.0);
}

#[test]
fn a_word_with_too_many_paths_is_dropped() {
    // The prefixes of n letters have 2 * (3^n - 1) paths here: 118,096 for 10, 354,292 for 11.
    let mut game = Game {
        columns: 2,
        squares: b"aaaa".into(),
        lines: vec![vec![b'a'; 11], vec![b'a'; 10]],
        ..Game::default()
    };
    assert!(!game.keep_easy_words());
    assert_eq!(game.lines, [vec![b'a'; 10]]);
}

#[test]
fn only_what_every_fair_reading_agrees_on_has_a_stated_scope() {
    use crate::hunt::generator::Scope::{Excused, Invalid, TooHard, Unstated, Valid};
    let many_paths = "a".repeat(40) + "\n";
    for (args, stdin, scope) in [
        ("1 2 ab", "Ab\nb a\n", Valid),
        ("1 2 abc", "", Invalid),
        ("-x 1 2 ab", "", Invalid),
        ("1 2 a1", "", Unstated),
        ("1x 2 ab", "", Unstated),
        ("65536 2 a", "", Unstated),
        ("65536 65536 a", "", Excused),
        ("-t 0 -4294967295x a", "", Excused),
        ("1 2 ab -c", "", Unstated),
        ("-t -c 1 2 ab", "", Unstated),
        ("1 2 ab", "ab", Unstated),
        ("1 2 ab", "ab\r\n", Unstated),
        ("-c 1 2 ab", "c\nd\n", Unstated),
        ("2 2 ____", &many_paths, TooHard),
    ] {
        let input = Input::new(args.split(' ').map(Into::into).collect(), stdin.into());
        assert_eq!((GENERATOR.scope)(&input), scope, "{args} {stdin:?}");
    }
}
