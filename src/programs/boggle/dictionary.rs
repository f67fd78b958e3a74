//! Reads the words on standard input into one sorted list.

use std::io::{self, BufRead, Read};
use std::ops::Range;

/// The most bytes in a line, not counting its line feed.
const MAX_LINE: usize = 1_000_000;
/// The most letters in all the words that are stored. It keeps every index within a `u32`.
const MAX_LETTERS: usize = 100_000_000;
/// How much is read at a time. Splitting a block is much faster than asking for each line.
const BLOCK: u64 = 1 << 16;
const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("cannot read the dictionary: {0}")]
    Io(#[from] io::Error),
    #[error("line {0} of the dictionary is longer than the limit of {MAX_LINE} bytes")]
    LongLine(usize),
    #[error("at line {0} the dictionary passes the limit of {MAX_LETTERS} letters")]
    TooLarge(usize),
}

/// Distinct words of lower-case letters, in alphabetical order.
pub struct Dictionary {
    letters: Vec<u8>,
    words: Vec<Range<u32>>,
}

impl Dictionary {
    /// Keeps the lines that are words and that are `wanted`.
    pub fn read(
        input: &mut dyn BufRead,
        wanted: impl Fn(&[u8]) -> bool,
    ) -> Result<Self, ReadError> {
        let (mut letters, mut words) = (Vec::new(), Vec::new());
        for_each_line(input, |number, line| {
            if wanted(line) && !line.is_empty() && line.iter().all(u8::is_ascii_alphabetic) {
                let start = letters.len();
                if start + line.len() > MAX_LETTERS {
                    return Err(ReadError::TooLarge(number));
                }
                letters.extend_from_slice(line);
                words.push(start as u32..letters.len() as u32);
            }
            Ok(())
        })?;
        letters.make_ascii_lowercase();
        words.sort_unstable_by_key(|word| text(&letters, word));
        words.dedup_by_key(|word| text(&letters, word));
        Ok(Self { letters, words })
    }

    pub fn words(&self) -> impl Iterator<Item = &[u8]> + Clone {
        self.words.iter().map(|word| text(&self.letters, word))
    }
}

fn text<'a>(letters: &'a [u8], word: &Range<u32>) -> &'a [u8] {
    &letters[word.start as usize..word.end as usize]
}

/// Visits each line with its number, less its LF or CRLF and the input's byte order mark.
fn for_each_line(
    input: &mut dyn BufRead,
    mut visit: impl FnMut(usize, &[u8]) -> Result<(), ReadError>,
) -> Result<(), ReadError> {
    let mut block = Vec::new();
    let mut number = 0;
    loop {
        block.clear();
        // Reading on after the end would make someone at a terminal press Ctrl-D again.
        let at_end = (input.take(BLOCK).read_to_end(&mut block)? as u64) < BLOCK;
        if !at_end {
            let mut rest_of_line = input.take(MAX_LINE as u64 + 1);
            rest_of_line.read_until(b'\n', &mut block)?;
        }
        if !block.ends_with(b"\n") {
            block.push(b'\n');
        }

        let mut start = 0;
        if number == 0 && block.starts_with(BYTE_ORDER_MARK) {
            start = BYTE_ORDER_MARK.len();
        }
        for end in memchr::memchr_iter(b'\n', &block) {
            let line = &block[start..end];
            (start, number) = (end + 1, number + 1);
            if line.len() > MAX_LINE {
                return Err(ReadError::LongLine(number));
            }
            visit(number, line.strip_suffix(b"\r").unwrap_or(line))?;
        }
        if at_end {
            return Ok(());
        }
    }
}
