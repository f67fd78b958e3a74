//! The built-in dialogues against screens of many wordings, and dialogue files with mistakes.

use std::sync::LazyLock;

use super::judge::results::{Output, Results};
use super::replay;
use super::rules::Dialogue;
use super::script::Script;
use crate::suite::TomlFile;

fn built_in(own: &str, extra: &str) -> Result<Dialogue, String> {
    let layers = [
        (
            "common",
            include_str!("../../../golden/_console/common.toml"),
        ),
        ("own", own),
        (
            "questions",
            include_str!("../../../golden/_console/questions.toml"),
        ),
        ("mine.toml", extra),
    ];
    let layers = layers.map(|(name, text)| TomlFile::new(name, text.as_bytes()));
    Dialogue::parse(&layers).map_err(|error| error.to_string())
}

const BUILDER_RULES: &str = include_str!("../../../golden/board-builder/dialogue.toml");
const GAME_RULES: &str = include_str!("../../../golden/scrabble-junior/dialogue.toml");
static BUILDER: LazyLock<Dialogue> = LazyLock::new(|| built_in(BUILDER_RULES, "").unwrap());
static GAME: LazyLock<Dialogue> = LazyLock::new(|| built_in(GAME_RULES, "").unwrap());

const BUILD: &str = "size = [10, 12]\nsteps = 'Bc H CAT, De V DOG'\nexpect = 'saved'";
const PLAY: &str = "players = 2\nboard = '9 x 9, Bc H AAA'\nsteps = 'Bc, Bd'\nexpect = 'exit'";

/// What the first run would type at each of these screens, with `|` for Enter.
fn first_answers(dialogue: &Dialogue, script: &str, screens: &[&str]) -> String {
    let script: Script = toml::from_str(script).unwrap();
    let screens: Vec<&[u8]> = screens.iter().map(|text| text.as_bytes()).collect();
    let typed = replay::first_answers(dialogue, &script, &screens).concat();
    String::from_utf8(typed).unwrap().replace('\n', "|")
}

fn assert_answers(dialogue: &Dialogue, script: &str, table: &[(&[&str], &str)]) {
    for (screens, want) in table {
        assert_eq!(
            first_answers(dialogue, script, screens),
            *want,
            "{screens:?}"
        );
    }
}

#[test]
fn a_builders_usual_prompts_are_answered_at_the_first_try() {
    let table: &[(&[&str], &str)] = &[
        (&["How big is the grid? "], "10 x 12|"),
        (&["Dimensions (columns x rows): "], "12 x 10|"),
        (&["Width: ", "Height: "], "12|10|"),
        (&["Número de linhas? ", "Número de colunas? "], "10|12|"),
        (&["Give the board a name\n> "], "trial|"),
        (&["Path to the dictionary: "], "WORDS.TXT|"),
        (
            &["Next instruction\n(Ctrl-Z ends)\n", ""],
            "Bc H CAT|De V DOG|",
        ),
        (&["Word, position and direction: "], "CAT Bc H|"),
        (&["Word? ", "Row? ", "Column? ", "h/v? "], "CAT|B|c|h|"),
        (&["Square: ", "1) Vertical\n2) Horizontal\n"], "Bc|2|"),
        (&["Direction (1 - vertical, 2 - horizontal): "], "2|"),
        (&["Is it vertical? (y/n) "; 2], "n|y|"),
        (&["Board size in X: ", "Board size in Y: "], "12|10|"),
        (&["Square, by column and then row: "], "cB|"),
        (&["Press Enter to add a word"], "|"),
        (&["Type a word and press Enter: "], "CAT|"),
        (&["Show the rules? (yes/no) "], "no|"),
        (&["1. Load\n2. New board\n3. Quit\nOption: "], "2|"),
        (
            &["Word: ", "More? [Y/N] ", "Word: ", "More? [Y/N] "],
            "CAT|Y|DOG|N|",
        ),
        (&["Word ('0' to stop): "; 3], "CAT|DOG|0|"),
        (
            &["Name of the file where the board will be saved: "],
            "trial|",
        ),
        (
            &["0) exit\n1) APE\n2) OWL\n3) choose your own word\nEnter the number of the word: "],
            "3|",
        ),
    ];
    assert_answers(&BUILDER, BUILD, table);
}

#[test]
fn a_games_usual_prompts_are_answered_at_the_first_try() {
    let table: &[(&[&str], &str)] = &[
        (&["Which file holds the board? "], "trial.txt|"),
        (&["Players (2-4): ", "How many are bots? "], "2|0|"),
        (
            &["Player 1, your name: ", "Player 2, your name: "],
            "Alice|Bruno|",
        ),
        (&["Colour for Alice: ", "Colour for Bruno: "], "1|2|"),
        (&["Pick a tile: ", "Coordinates: "], "A|Bc|"),
        (&["Letter and square: "], "A Bc|"),
        (&["Name the file where the board is kept: "], "trial.txt|"),
        (&["Where is the board file? "], "trial.txt|"),
        (&["Only two can play on this board. Proceed? "], "y|"),
        (&["Player to begin (1-2), or 0 for random: "], "1|"),
        (
            &["Who begins? Type the number of the player, or 0 for random: "],
            "1|",
        ),
        (&["Alice > ", "Not allowed.\n"], "Bc|Bd|"),
        (&["1 - Rules\n2 - Play\n3 - Exit\n"], "2|"),
        (&["Move: ", "Move: ", "Play again (y/n)? "], "Bc|Bd|n|"),
    ];
    assert_answers(&GAME, PLAY, table);
}

#[test]
fn a_later_file_wins_even_with_a_line_further_from_the_cursor() {
    let rule = "[[rule]]\nprompt = 'Größe'\nreply = '{cols};{rows}'\nkey = true";
    let dialogue = built_in(BUILDER_RULES, rule).unwrap();
    assert_eq!(first_answers(&dialogue, BUILD, &["GRÖßE\nWord: "]), "12;10");
}

fn results(ending: &str) -> Results {
    let output = Output {
        opening: String::new(),
        game: format!("Player 1: 0\nPlayer 2: 0\n{ending}"),
        ending: ending.into(),
    };
    Results::read(&GAME, &output, 2)
}

#[test]
fn the_last_scores_are_read_in_each_usual_layout() {
    for ending in [
        "Player 1: 0 chips\nPlayer 2: 2 chips\n1. Player 2: 3 chips\n2. Player 1: 1 chip\n",
        "P1 (1 points)    P2 (3 points)\nWinner: P2\n",
        "| Alice\n| 01 |\n| Bruno\n| 03 |\n",
        "3 chips for Bruno\n1 chip for Alice\n",
        "Red team, score: 1\nBlue team, score: 3\n",
    ] {
        let scores = results(ending).scores;
        let is_read = scores.iter().any(|s| s.fresh && s.sorted == [3, 1]);
        assert!(is_read, "{ending}: {scores:?}");
    }
}

#[test]
fn a_winner_is_told_from_a_tie_and_from_the_winning_of_a_chip() {
    for (ending, want) in [
        ("And the winner is... BRUNO", Some(true)),
        ("Player 2 has won the game", Some(true)),
        ("Well played, Bruno, you're the champion", Some(true)),
        ("Player 1 wins!", Some(false)),
        ("It's a tie! Congratulations, Bruno", Some(false)),
        ("Player 1 won a chip\nNo tiles left to draw", None),
    ] {
        assert_eq!(results(ending).names_the_winner(&[1, 3]), want, "{ending}");
    }
}

#[test]
fn naming_both_players_as_the_winner_is_a_tie() {
    let is_tie = |ending| results(ending).names_the_winner(&[2, 2]);
    assert_eq!(is_tie("The winner is: Alice Bruno"), Some(true));
    assert_eq!(is_tie("The winner is: Player 1 (Alice)"), Some(false));
}

#[test]
fn a_mistake_in_a_dialogue_is_named_with_its_file_and_line() {
    for (text, want) in [
        ("[[rule]]\npromt = 'a'", "mine.toml:2: unknown key `promt`"),
        ("\n[[rule]]\nprompt = 'a'", "mine.toml:2: a rule has either"),
        (
            "[[rule]]\nreply = ''\nprompt = '(a'",
            "mine.toml:3: this is not a regular",
        ),
        (
            "[[rule]]\nprompt = 'a'\nreply = '{rwo}'",
            "mine.toml:3: there is no placeholder",
        ),
        (
            "[[rule]]\nprompt = 'a'\nreply = 1",
            "mine.toml:3: invalid type",
        ),
        (
            "\u{feff}\r\nfinish = []\r\n",
            "mine.toml:2: invalid length 0",
        ),
        (
            "scores = 'got \\d+'",
            "mine.toml:1: the pattern `got \\d+` needs a `{score}`",
        ),
    ] {
        let layers = [TomlFile::new("mine.toml", text.as_bytes())];
        let error = Dialogue::parse(&layers).unwrap_err().to_string();
        assert!(error.starts_with(want), "{error}");
    }
}

#[test]
fn a_script_that_makes_no_sense_is_refused() {
    for (text, want) in [
        (
            "size = [5, 5]\nplayers = 2\nexpect = 'exit'",
            "either `size`",
        ),
        (
            "size = [5, 5]\nsteps = 'Aa CAT'\nexpect = 'saved'",
            "`Aa CAT`",
        ),
        ("players = 2\nexpect = 'saved'", "needs `size`"),
        (
            "size = [5, 5]\nexpect = 'saved'\njudge = 'turns'",
            "needs a `board`",
        ),
        ("players = 2\nexpect = 'nothing'", "needs `judge`"),
        ("players = 3\nexpect = { scores = [1, 2] }", "each of 3"),
    ] {
        let error = toml::from_str::<Script>(text).unwrap_err().to_string();
        assert!(error.contains(want), "{error}");
    }
}
