//! Checks the generator against the reference, which shares no code with it.

use std::collections::BTreeSet;

use rand::SeedableRng;

use super::draft::Draft;
use super::shrink::complexity;
use super::{GENERATOR, search};
use crate::hunt::generator::{Input, Random};
use crate::programs::crossword::{self, MAX_SIDE, MAX_WORDS};

const INVALID_RECIPES: [(&str, &str); 8] = [
    ("bad-top-border", "border.top"),
    ("bad-bottom-border", "border.bottom"),
    ("bad-row", "border.sides"),
    ("bad-cell", "grid.cells"),
    ("bad-letter", "words.letters"),
    ("too-large", "grid.size"),
    ("too-many-words", "words.limit"),
    ("lengths-differ", "words.match"),
];

fn made(name: &str, count: u64) -> impl Iterator<Item = Input> + use<> {
    let recipe = GENERATOR.recipes.iter().find(|recipe| recipe.name == name);
    let make = recipe.expect("the recipe exists").make;
    (0..count).map(move |seed| make(&mut Random::seed_from_u64(seed)))
}

fn typed(text: &str) -> Input {
    Input::new(Vec::new(), text.into())
}

fn text(input: &Input) -> &str {
    str::from_utf8(&input.stdin).expect("inputs are ASCII")
}

/// What the reference prints after its prompt.
fn answer(input: &Input) -> String {
    let mut stdout = Vec::new();
    crossword::run(&[], &mut &input.stdin[..], &mut stdout, &mut Vec::new());
    let stdout = String::from_utf8(stdout).expect("answers are ASCII");
    stdout.replace("Enter the crossword:\n", "")
}

/// Whether the input is invalid even to a program that skips spaces around lines.
fn is_invalid_to_all(input: &Input) -> bool {
    let trimmed: Vec<&str> = text(input).lines().map(str::trim).collect();
    [text(input), &trimmed.join("\n")]
        .iter()
        .all(|reading| crossword::parse(reading.as_bytes()).is_err())
}

fn shrunk(mut input: Input, fails: impl Fn(&Input) -> bool) -> Input {
    assert!(fails(&input));
    while let Some(simpler) = (GENERATOR.shrink)(&input).find(&fails) {
        input = simpler;
    }
    input
}

#[test]
fn valid_recipes_have_the_answer_that_they_are_named_for() {
    for (recipe, start, clause) in [
        ("one-solution", "There is one", "answer.one"),
        ("no-solution", "No solution.", "answer.none"),
        ("many-solutions", "Unique solutions", "answer.many"),
    ] {
        for input in made(recipe, 30) {
            assert!(answer(&input).starts_with(start), "{}", text(&input));
            assert!((GENERATOR.clauses)(&input).contains(&clause));
        }
    }
}

#[test]
fn the_acted_out_search_counts_as_the_reference_does() {
    for input in made("equal-words", 60).chain(made("many-solutions", 20)) {
        let draft = Draft::read(&input.stdin);
        let expected = match search::count_if_easy(&draft.grid(), &draft.words) {
            Some(1) => "There is one".to_owned(),
            count => format!("Unique solutions: {}\n", count.expect("it is easy")),
        };
        assert!(answer(&input).starts_with(&expected), "{}", text(&input));
    }
}

#[test]
fn a_puzzle_with_thousands_of_solutions_is_not_easy() {
    let words: String = ('a'..='h').map(|l| format!("{l}\n{l}\n")).collect();
    let input = typed(&format!(
        "+-------+\n| * * * |\n|*******|\n| * * * |\n+-------+\n{words}"
    ));
    assert_eq!((GENERATOR.clauses)(&input)[0], "speed.limit");
}

#[test]
fn valid_puzzles_reach_every_size_run_length_and_letter() {
    let (mut heights, mut widths) = (BTreeSet::new(), BTreeSet::new());
    let (mut lengths, mut letters) = (BTreeSet::new(), BTreeSet::new());
    for input in made("any-size", 120) {
        assert!(crossword::parse(&input.stdin).is_ok(), "{}", text(&input));
        let draft = Draft::read(&input.stdin);
        heights.insert(draft.grid().height());
        widths.insert(draft.grid().width());
        lengths.extend(draft.words.iter().map(Vec::len));
        letters.extend(draft.words.concat());
    }
    let sizes = BTreeSet::from_iter(1..=MAX_SIDE);
    assert_eq!([&heights, &widths, &lengths], [&sizes; 3]);
    assert_eq!(letters, BTreeSet::from_iter(b'a'..=b'z'));
}

#[test]
fn the_fullest_puzzles_are_valid_with_sixty_words() {
    for input in made("most-words", 5) {
        assert!(crossword::parse(&input.stdin).is_ok(), "{}", text(&input));
        assert_eq!(Draft::read(&input.stdin).words.len(), MAX_WORDS);
    }
}

#[test]
fn invalid_recipes_break_their_own_clause_under_every_reading() {
    for (recipe, clause) in INVALID_RECIPES {
        for input in made(recipe, 60) {
            assert!(is_invalid_to_all(&input), "{}", text(&input));
            assert_eq!((GENERATOR.clauses)(&input)[0], clause, "{}", text(&input));
        }
    }
}

#[test]
fn huge_inputs_are_invalid_for_their_one_long_line() {
    for (recipe, clause) in [("huge-row", "border.sides"), ("huge-word", "words.match")] {
        for input in made(recipe, 2) {
            let long_lines = text(&input).lines().filter(|line| line.len() > 200_000);
            assert_eq!(long_lines.count(), 1);
            assert!(is_invalid_to_all(&input));
            assert_eq!((GENERATOR.clauses)(&input)[0], clause);
        }
    }
}

#[test]
fn every_shrinking_step_is_simpler_and_stays_within_the_stated_clauses() {
    let fresh = GENERATOR
        .recipes
        .iter()
        .filter(|recipe| !recipe.name.starts_with("huge"));
    for recipe in fresh {
        for mut input in made(recipe.name, 4) {
            let is_valid = crossword::parse(&input.stdin).is_ok();
            for step in 0..8 {
                let mut candidates: Vec<Input> = (GENERATOR.shrink)(&input).take(4).collect();
                for candidate in &candidates {
                    assert!(complexity(candidate) < complexity(&input));
                    let is_fair = if is_valid {
                        crossword::parse(&candidate.stdin).is_ok() && text(candidate).contains(' ')
                    } else {
                        is_invalid_to_all(candidate)
                    };
                    assert!(is_fair, "{}", text(candidate));
                }
                if candidates.is_empty() {
                    break;
                }
                input = candidates.swap_remove(step % candidates.len());
            }
        }
    }
}

#[test]
fn a_fault_on_one_letter_shrinks_to_one_cell() {
    let fails = |input: &Input| answer(input).contains('z');
    for input in made("one-solution", 20).filter(fails) {
        assert_eq!(text(&shrunk(input, fails)), "+-+\n| |\n+-+\nz\nz\n");
    }
}

#[test]
fn a_fault_on_one_width_shrinks_to_one_open_cell_in_one_row() {
    let fails = |input: &Input| text(input).starts_with("+-------------+");
    let input = made("any-size", 120).find(fails).expect("13 is reached");
    let smallest = shrunk(input, fails);
    assert_eq!(text(&smallest).lines().count(), 5, "{}", text(&smallest));
}

#[test]
fn a_near_miss_shrinks_to_the_crossing_that_disagrees() {
    let fails = |input: &Input| answer(input) == "No solution.\n";
    for input in made("no-solution", 10) {
        let smallest = shrunk(input, fails);
        assert!(text(&smallest).lines().count() <= 8, "{}", text(&smallest));
    }
}

#[test]
fn an_invalid_input_shrinks_with_its_words_still_matching() {
    let input = typed("+---+\n|   |\n| * |\n+-=-+\ncat\no\no\nco\na\nto\n");
    let mended = |input: &Input| typed(&text(input).replace('=', "-"));
    let smallest = shrunk(input, |input| {
        answer(&mended(input)).starts_with("There is")
    });
    assert_eq!(text(&smallest), "+-+\n| |\n+=+\na\na\n");
}

#[test]
fn text_that_is_no_puzzle_at_all_is_classed_and_shrunk_without_a_panic() {
    for odd in [
        "",
        "\n",
        "word\n",
        "+\n",
        "|\n",
        "++\n++\n",
        "+-+\n",
        "+--+\n|\n+--+\nab\n",
    ] {
        let input = typed(odd);
        assert!(!(GENERATOR.clauses)(&input).is_empty());
        assert!((GENERATOR.shrink)(&input).all(|next| complexity(&next) < complexity(&input)));
    }
}

#[test]
fn only_what_every_fair_reading_agrees_on_has_a_stated_scope() {
    use crate::hunt::generator::Scope::{Invalid, Unstated, Valid};
    for (text, scope) in [
        ("+-+\n| |\n+-+\na\na\n", Valid),
        ("+-+\n| |\n+-+\na\nA\n", Invalid),
        ("+-+\n| |\n+--+\na\na\n", Invalid),
        ("+-+\n| |\n+-+\na\na", Unstated),
        ("+-+\n| |\n+-+\na a\n", Unstated),
        ("+-+\n| |\n+-+ \na\na\n", Unstated),
        ("+-+\r\n| |\r\n+-+\r\na\r\na\r\n", Unstated),
        ("+-+\n|*|\n+-+\n", Unstated),
        ("++\n++\n", Unstated),
        ("", Unstated),
    ] {
        assert_eq!((GENERATOR.scope)(&typed(text)), scope, "{text:?}");
    }
}
