//! Shrinks an input of unknown form, by lines and by tokens.

use std::iter::successors;
use std::ops::Range;
use std::rc::Rc;

use super::generator::Input;

/// How many numbers at the top of an input are tried as the count of what is cut.
const LIKELY_COUNTS: usize = 3;

/// Smaller inputs, the boldest cuts first. Most will be invalid, and the caller checks.
pub fn by_lines_and_tokens(input: &Input) -> Box<dyn Iterator<Item = Input>> {
    let text: Rc<[u8]> = input.stdin.as_slice().into();
    let lines = pieces(&text, |byte| byte == b'\n');
    let tokens = tokens(&text);
    let counts: Rc<[Range<usize>]> = tokens.iter().take(LIKELY_COUNTS).cloned().collect();

    let line_cuts = runs(lines.into());
    let on_one_line = {
        let text = text.clone();
        move |(span, _): &(Range<usize>, usize)| !text[span.clone()].contains(&b'\n')
    };
    let with_gap = {
        let text = text.clone();
        move |(span, length)| (with_one_gap(&text, span), length)
    };
    let token_cuts = runs(tokens.clone().into())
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
    let args = input.args.clone();
    Box::new(cuts.chain(simplified).map(move |stdin| Input {
        args: args.clone(),
        stdin,
    }))
}

/// The spans into which `text` falls when it is cut after each byte that `ends` one.
fn pieces(text: &[u8], ends: fn(u8) -> bool) -> Vec<Range<usize>> {
    let mut next = 0;
    let span = |piece: &[u8]| {
        next += piece.len();
        next - piece.len()..next
    };
    text.split_inclusive(|&byte| ends(byte)).map(span).collect()
}

fn tokens(text: &[u8]) -> Vec<Range<usize>> {
    let trimmed = |span: Range<usize>| span.start..span.start + text[span].trim_ascii_end().len();
    let spans = pieces(text, |byte| byte.is_ascii_whitespace()).into_iter();
    spans.map(trimmed).filter(|span| !span.is_empty()).collect()
}

/// Runs of neighbouring pieces with their lengths, from half of them down to one.
fn runs(pieces: Rc<[Range<usize>]>) -> impl Iterator<Item = (Range<usize>, usize)> {
    let longest = Some(pieces.len().div_ceil(2)).filter(|&length| length > 0);
    let lengths = successors(longest, |&length| (length > 1).then(|| length.div_ceil(2)));
    lengths.flat_map(move |length| {
        let span = |run: &[Range<usize>]| (run[0].start..run[run.len() - 1].end, run.len());
        pieces.rchunks(length).map(span).collect::<Vec<_>>()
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

fn splice(text: &[u8], span: Range<usize>, new: &[u8]) -> Vec<u8> {
    [&text[..span.start], new, &text[span.end..]].concat()
}

fn number(token: &[u8]) -> Option<i128> {
    str::from_utf8(token).ok()?.parse().ok()
}

/// A number moves toward zero by ever smaller steps; a word loses a part.
fn simpler_tokens(token: &[u8]) -> Vec<Vec<u8>> {
    if let Some(number) = number(token) {
        let steps = successors(Some(number), |step| Some(step / 2)).take_while(|&step| step != 0);
        return steps
            .map(|step| (number - step).to_string().into_bytes())
            .collect();
    }
    let Ok(word) = str::from_utf8(token) else {
        return Vec::new();
    };
    let letters = word
        .char_indices()
        .map(|(at, letter)| at..at + letter.len_utf8());
    let shorter = runs(letters.collect()).map(|(span, _)| splice(token, span, b""));
    shorter.filter(|word| !word.is_empty()).take(64).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Shrinks greedily for as long as `keep` holds.
    fn smallest(stdin: &str, keep: impl Fn(&str) -> bool) -> String {
        let start = Input {
            args: Vec::new(),
            stdin: stdin.into(),
        };
        let text = |input: &Input| String::from_utf8(input.stdin.clone()).unwrap();
        let step = |input: &Input| by_lines_and_tokens(input).find(|next| keep(&text(next)));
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
}
