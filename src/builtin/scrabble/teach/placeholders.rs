//! Turns what a person typed back into a reply with placeholders.

use crate::builtin::scrabble::board::{Field, Placing};
use crate::builtin::scrabble::rules::{Dialogue, Filter, NAME, Value};
use crate::builtin::scrabble::script::{Script, Task};
use crate::builtin::scrabble::talk::Log;
use crate::run::dialogue::transcript::Typed;

/// Words for `H` and for `V` that need not be seen in use to be paired.
const DIRECTIONS: [(&str, &str); 4] = [
    ("horizontal", "vertical"),
    ("across", "down"),
    ("right", "down"),
    ("HORIZONTAL", "VERTICAL"),
];

/// A text that may have been typed, the value that it is, and the placeholder that gives it.
pub struct Spelling {
    text: String,
    value: Value,
    placeholder: String,
}

fn spelling(text: impl ToString, value: Value, placeholder: &str) -> Spelling {
    let (text, placeholder) = (text.to_string(), format!("{{{placeholder}}}"));
    Spelling {
        text,
        value,
        placeholder,
    }
}

/// The settings as they could be typed at this wait of a run.
pub fn settings(dialogue: &Dialogue, script: &Script, log: &Log, wait: usize) -> Vec<Spelling> {
    let earlier = (0..wait).filter_map(|screen| match &log.transcript.get(screen)?.1 {
        Typed::Line(text) => Some(text.as_str()),
        _ => None,
    });
    let earlier: Vec<&str> = earlier.collect();
    let mut all = vec![
        spelling(format!("{NAME}.txt"), Value::File, "file"),
        spelling(NAME, Value::Name, "name"),
    ];
    let names = dialogue.dictionary_names.iter().take(1);
    all.extend(names.map(|name| spelling(name, Value::Dictionary, "dictionary")));
    match script.task {
        Task::Build { rows, cols } => {
            let mut sides = [
                spelling(rows, Value::Rows, "rows"),
                spelling(cols, Value::Cols, "cols"),
            ];
            // The sides may be equal. Rows come first, unless the prompt starts with the columns.
            let starts_with_columns = |line: &str| {
                let place = |words: &[&str]| {
                    words
                        .iter()
                        .filter_map(|w| line.to_lowercase().find(w))
                        .min()
                };
                let (cols, rows) = (
                    place(&["col", "wid", "larg"]),
                    place(&["row", "lin", "heig", "altu"]),
                );
                cols.is_some() && (rows.is_none() || cols < rows)
            };
            let first = earlier.iter().position(|text| *text == rows.to_string());
            if starts_with_columns(&log.waits[first.unwrap_or(wait)].line) != first.is_some() {
                sides.reverse();
            }
            all.extend(sides);
            all.push(spelling(
                script.legal_steps().count(),
                Value::Count,
                "count",
            ));
        }
        Task::Play { players, .. } => {
            all.push(spelling(players, Value::Players, "players"));
            let name = Value::Defined("player_name".into());
            let names = dialogue.player_names().iter();
            all.extend(names.map(|text| spelling(text, name.clone(), "player_name")));
        }
    }
    all
}

/// The parts of a step as they could be typed.
pub fn parts(script: &Script, step: &Placing) -> Vec<Spelling> {
    let mut all = Vec::new();
    let tile = if script.builds() { "word" } else { "letter" };
    for (field, name) in [
        (Field::Word, tile),
        (Field::Row, "row"),
        (Field::Col, "col"),
        (Field::Dir, "dir"),
    ] {
        let (text, value) = (step.get(field), Value::Step(field));
        let mut filters = vec![(Filter::Lower, "lower"), (Filter::Upper, "upper")];
        if matches!(field, Field::Row | Field::Col) {
            filters.extend([(Filter::Number, "number"), (Filter::Index, "index")]);
        }
        all.push(spelling(text, value.clone(), name));
        for (filter, suffix) in filters {
            all.push(spelling(
                filter.apply(text),
                value.clone(),
                &format!("{name}:{suffix}"),
            ));
        }
    }
    all.extend(DIRECTIONS.map(|(across, down)| {
        let text = Filter::Either(across.into(), down.into()).apply(step.get(Field::Dir));
        spelling(
            text,
            Value::Step(Field::Dir),
            &format!("dir:{across}|{down}"),
        )
    }));
    all.retain(|spelling| !spelling.text.is_empty() && spelling.text != "?");
    all
}

/// Replaces each word that is made up wholly of values, as `Ce` and `15x15` are. Each value is used
/// once. Also says how many were.
pub fn generalise(typed: &str, spellings: &[&Spelling]) -> (String, usize) {
    let (mut reply, mut used, mut rest) = (String::new(), Vec::new(), typed);
    while let Some(first) = rest.chars().next() {
        if let Some((placeholders, after)) = cover(rest, spellings, &mut used) {
            reply += &placeholders;
            rest = after;
            continue;
        }
        let word = rest
            .find(|c: char| !c.is_alphanumeric())
            .unwrap_or(rest.len());
        let (literal, after) = rest.split_at(word.max(first.len_utf8()));
        reply += literal;
        rest = after;
    }
    (reply, used.len())
}

/// The placeholders for the word that `text` starts with, and what follows that word.
fn cover<'t>(
    text: &'t str,
    spellings: &[&Spelling],
    used: &mut Vec<Value>,
) -> Option<(String, &'t str)> {
    for spelling in spellings {
        let Some(rest) = text
            .strip_prefix(&spelling.text)
            .filter(|_| !used.contains(&spelling.value))
        else {
            continue;
        };
        used.push(spelling.value.clone());
        if !rest.starts_with(char::is_alphanumeric) {
            return Some((spelling.placeholder.clone(), rest));
        }
        let is_side = matches!(spelling.value, Value::Rows | Value::Cols);
        let (by, rest) = rest.split_at(usize::from(is_side && rest.starts_with(['x', 'X'])));
        if let Some((more, rest)) = cover(rest, spellings, used) {
            return Some((format!("{}{by}{more}", spelling.placeholder), rest));
        }
        used.pop();
    }
    None
}

/// One reply for both directions, from the replies for an `H` word and for a `V` word, if they
/// differ in one place.
pub fn with_direction(across: &str, down: &str) -> Option<String> {
    let (across, down): (Vec<&str>, Vec<&str>) =
        (across.split(' ').collect(), down.split(' ').collect());
    let differing: Vec<usize> = (0..across.len())
        .filter(|&i| across.get(i) != down.get(i))
        .collect();
    let &[place] = &differing[..] else {
        return None;
    };
    let (h, v) = (across[place], *down.get(place)?);
    let either = format!("{{dir:{h}|{v}}}");
    let is_plain = !h.contains(['{', '|']) && !v.contains('{') && across.len() == down.len();
    is_plain.then(|| {
        [&across[..place], &[&either], &across[place + 1..]]
            .concat()
            .join(" ")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_found_inside_words_only_where_they_fill_them() {
        let script = "size = [15, 15]\nsteps = 'Ce H PLANET'\nexpect = 'saved'";
        let script: Script = toml::from_str(script).unwrap();
        let mut all = parts(&script, script.steps[0].placing().unwrap());
        all.extend([
            spelling(15, Value::Rows, "rows"),
            spelling(15, Value::Cols, "cols"),
        ]);
        for (typed, want) in [
            ("+Ce H PLANET", "+{row}{col} {dir} {word}"),
            (
                "check planet;3,5 across",
                "check {word:lower};{row:number},{col:number} {dir:across|down}",
            ),
            ("new 15x15 150", "new {rows}x{cols} 150"),
            ("Eché ECh", "Eché {col:upper}{row}{dir:lower}"),
        ] {
            assert_eq!(generalise(typed, &all.iter().collect::<Vec<_>>()).0, want);
        }
    }

    #[test]
    fn two_replies_that_differ_in_one_word_give_the_directions() {
        assert_eq!(
            with_direction("{word} -", "{word} /").unwrap(),
            "{word} {dir:-|/}"
        );
        assert_eq!(with_direction("a b", "c d"), None);
    }
}
