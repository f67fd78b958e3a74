//! Shrinks an input of unknown form, by its arguments, files, lines and tokens.

use std::iter::successors;
use std::ops::Range;
use std::rc::Rc;

use super::generator::Input;
use super::spans::{lines, number, pieces, splice, tokens};

/// How many numbers at the top of an input are tried as the count of what is cut.
const LIKELY_COUNTS: usize = 3;
/// How many cuts of each length are tried in one word.
const CUTS_IN_A_WORD: usize = 16;

/// Smaller inputs, the boldest cuts first. Most will be invalid, and the caller checks.
pub fn simpler(input: &Input) -> Box<dyn Iterator<Item = Input>> {
    let names_file = |arg: &String| input.files.iter().any(|(name, _)| name == arg);
    let edited = |edit: &dyn Fn(&mut Input)| {
        let mut smaller = input.clone();
        edit(&mut smaller);
        smaller
    };
    let mut fewer = Vec::new();
    for at in (0..input.args.len()).rev() {
        fewer.push(edited(&|smaller| drop(smaller.args.remove(at))));
        // An option goes with its value.
        if at > 0 && input.args[at - 1].starts_with('-') {
            fewer.push(edited(&|smaller| drop(smaller.args.drain(at - 1..=at))));
        }
    }
    for (at, (name, _)) in input.files.iter().enumerate() {
        if !input.args.contains(name) {
            fewer.push(edited(&|smaller| drop(smaller.files.remove(at))));
        }
    }
    let mut shorter_args = Vec::new();
    for (at, arg) in input
        .args
        .iter()
        .enumerate()
        .filter(|(_, arg)| !names_file(arg))
    {
        let words = simpler_tokens(arg.as_bytes())
            .into_iter()
            .flat_map(String::from_utf8);
        shorter_args.extend(words.map(|word| (at, word)));
    }

    let with = |edit: fn(&mut Input, usize, Vec<u8>)| {
        let input = input.clone();
        move |(at, text)| {
            let mut smaller = input.clone();
            edit(&mut smaller, at, text);
            smaller
        }
    };
    let stdin = simpler_texts(&input.stdin).map(|text| (0, text));
    let files = input.files.clone().into_iter().enumerate();
    let files =
        files.flat_map(|(at, (_, contents))| simpler_texts(&contents).map(move |text| (at, text)));
    let original = input.clone();
    let shorter_args = shorter_args.into_iter().map(move |(at, word)| {
        let mut smaller = original.clone();
        smaller.args[at] = word;
        smaller
    });
    Box::new(
        (fewer.into_iter())
            .chain(stdin.map(with(|input, _, text| input.stdin = text)))
            .chain(files.map(with(|input, at, text| input.files[at].1 = text)))
            .chain(shorter_args),
    )
}

fn simpler_texts(text: &[u8]) -> impl Iterator<Item = Vec<u8>> + use<> {
    let text: Rc<[u8]> = text.into();
    let lines = lines(&text);
    let tokens = tokens(&text);
    let counts: Rc<[Range<usize>]> = tokens.iter().take(LIKELY_COUNTS).cloned().collect();

    let line_cuts = runs(lines.into(), usize::MAX);
    let on_one_line = {
        let text = text.clone();
        move |(span, _): &(Range<usize>, usize)| !text[span.clone()].contains(&b'\n')
    };
    let with_gap = {
        let text = text.clone();
        move |(span, length)| (with_one_gap(&text, span), length)
    };
    let token_cuts = runs(tokens.clone().into(), usize::MAX)
        .filter(on_one_line)
        .map(with_gap);
    let cuts = line_cuts.chain(token_cuts).flat_map({
        let text = text.clone();
        move |(span, length)| {
            // Inputs often say how many items follow, so a cut is first tried with that lowered.
            let shorter = splice(&text, span.clone(), b"");
            let before = counts.iter().filter(|count| count.end <= span.start);
            let lowered = before.filter_map(|count| {
                let left = number(&text[count.clone()])?.checked_sub(length as i128)?;
                (left >= 0).then(|| splice(&shorter, count.clone(), left.to_string().as_bytes()))
            });
            lowered.chain([shorter.clone()]).collect::<Vec<_>>()
        }
    });
    let simplified = tokens.into_iter().flat_map(move |span| {
        let simpler = simpler_tokens(&text[span.clone()]).into_iter();
        simpler
            .map(|token| splice(&text, span.clone(), &token))
            .collect::<Vec<_>>()
    });
    cuts.chain(simplified)
}

/// Runs of neighbouring pieces with their lengths, from half of them down to one, and at most
/// `most` of each length.
fn runs(pieces: Rc<[Range<usize>]>, most: usize) -> impl Iterator<Item = (Range<usize>, usize)> {
    let longest = Some(pieces.len().div_ceil(2)).filter(|&length| length > 0);
    let lengths = successors(longest, |&length| (length > 1).then(|| length.div_ceil(2)));
    lengths.flat_map(move |length| {
        let span = |run: &[Range<usize>]| (run[0].start..run[run.len() - 1].end, run.len());
        pieces
            .rchunks(length)
            .take(most)
            .map(span)
            .collect::<Vec<_>>()
    })
}

/// A span of tokens with the space that parts it from its neighbour.
fn with_one_gap(text: &[u8], span: Range<usize>) -> Range<usize> {
    if text.get(span.end) == Some(&b' ') {
        span.start..span.end + 1
    } else {
        span.start - usize::from(text[..span.start].ends_with(b" "))..span.end
    }
}

/// A number moves toward zero by ever smaller steps; a word loses a part.
fn simpler_tokens(token: &[u8]) -> Vec<Vec<u8>> {
    if let Some(number) = number(token) {
        let steps = successors(Some(number), |step| Some(step / 2)).take_while(|&step| step != 0);
        return steps
            .map(|step| (number - step).to_string().into_bytes())
            .collect();
    }
    let letters = match str::from_utf8(token) {
        Ok(word) => word
            .char_indices()
            .map(|(at, letter)| at..at + letter.len_utf8())
            .collect(),
        Err(_) => pieces(token, |_| true),
    };
    let shorter = runs(letters.into(), CUTS_IN_A_WORD).map(|(span, _)| splice(token, span, b""));
    shorter.filter(|word| !word.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Shrinks greedily for as long as `keep` holds.
    fn smallest(stdin: &str, keep: impl Fn(&str) -> bool) -> String {
        let start = Input::new(Vec::new(), stdin.into());
        let text = |input: &Input| String::from_utf8(input.stdin.clone()).unwrap();
        let step = |input: &Input| simpler(input).find(|next| keep(&text(next)));
        text(&successors(Some(start), step).last().unwrap())
    }

    #[test]
    fn a_count_at_the_top_is_lowered_with_the_items_that_it_counts() {
        let valid_with_a_big_item = |text: &str| {
            let numbers: Vec<usize> = text.split_whitespace().flat_map(str::parse).collect();
            let items = numbers.get(1..).unwrap_or_default();
            text.lines().count() == 2 && items.iter().any(|&n| n > 99) && numbers[0] == items.len()
        };
        assert_eq!(
            smallest("5\n3 1 4159 2 6\n", valid_with_a_big_item),
            "1\n100\n"
        );
    }

    #[test]
    fn words_lose_lines_tokens_and_letters() {
        assert_eq!(
            smallest("one two\nthree fïve six\n", |text| text.contains('ï')),
            "ï\n"
        );
    }

    #[test]
    fn a_long_word_shrinks_to_the_exact_length_that_matters() {
        let word = smallest(&"x".repeat(5000), |text| text.len() > 1023);
        assert_eq!(word.len(), 1024);
    }
}
