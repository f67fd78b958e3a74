//! Reads the words on standard input into one sorted list.

use std::collections::TryReserveError;
use std::io::{self, BufRead, Read};
use std::ops::Range;

/// The most bytes in a line, not counting its line feed.
const MAX_LINE: usize = 1_000_000;
/// The most letters in all the different words. Twice this must fit a `u32`.
const MAX_LETTERS: usize = 100_000_000;
/// The same, counting every repeat. Repeats cost only time, and this ends an endless input.
const MAX_LETTERS_WITH_REPEATS: usize = 1_000_000_000;
/// Repeats are first dropped when this many letters are stored, and again whenever that doubles.
const FIRST_COMPACTION: usize = 1 << 21;
/// How much is read at a time. Splitting a block is much faster than asking for each line.
const BLOCK: u64 = 1 << 16;
const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("cannot read the dictionary: {0}")]
    Io(#[from] io::Error),
    #[error("line {0} of the dictionary is longer than the limit of {MAX_LINE} bytes")]
    LongLine(usize),
    #[error("by line {line} the dictionary passes the limit of {limit} letters")]
    TooLarge { line: usize, limit: usize },
    #[error("there is not enough memory for the dictionary's words")]
    Memory(#[from] TryReserveError),
}

/// Distinct words of lower-case letters, in alphabetical order.
#[derive(Default)]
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
        let mut dictionary = Self::default();
        let (mut with_repeats, mut compact_at) = (0, FIRST_COMPACTION);
        let lines = for_each_line(input, |number, line| {
            if wanted(line) && !line.is_empty() && line.iter().all(u8::is_ascii_alphabetic) {
                with_repeats += line.len();
                check_size(with_repeats, MAX_LETTERS_WITH_REPEATS, number)?;
                dictionary.push(line)?;
                if dictionary.letters.len() >= compact_at {
                    dictionary.sort(number)?;
                    dictionary.compact();
                    compact_at = FIRST_COMPACTION.max(2 * dictionary.letters.len());
                }
            }
            Ok(())
        })?;
        dictionary.sort(lines)?;
        Ok(dictionary)
    }

    fn push(&mut self, word: &[u8]) -> Result<(), TryReserveError> {
        self.letters.try_reserve(word.len())?;
        self.words.try_reserve(1)?;
        let start = self.letters.len() as u32;
        self.letters.extend_from_slice(word);
        self.words.push(start..self.letters.len() as u32);
        Ok(())
    }

    /// Sorts the words read up to `line`, and keeps one of each.
    fn sort(&mut self, line: usize) -> Result<(), ReadError> {
        let Self { letters, words } = self;
        letters.make_ascii_lowercase();
        words.sort_unstable_by_key(|word| text(letters, word));
        words.dedup_by_key(|word| text(letters, word));
        check_size(words.iter().map(Range::len).sum(), MAX_LETTERS, line)
    }

    /// Frees the letters of the repeats that were dropped, in place.
    fn compact(&mut self) {
        self.words.sort_unstable_by_key(|word| word.start);
        let mut end = 0;
        for word in &mut self.words {
            let letters = word.start as usize..word.end as usize;
            self.letters.copy_within(letters, end as usize);
            *word = end..end + (word.end - word.start);
            end = word.end;
        }
        self.letters.truncate(end as usize);
    }

    pub fn words(&self) -> impl Iterator<Item = &[u8]> + Clone {
        self.words.iter().map(|word| text(&self.letters, word))
    }
}

fn check_size(letters: usize, limit: usize, line: usize) -> Result<(), ReadError> {
    if letters > limit {
        return Err(ReadError::TooLarge { line, limit });
    }
    Ok(())
}

fn text<'a>(letters: &'a [u8], word: &Range<u32>) -> &'a [u8] {
    &letters[word.start as usize..word.end as usize]
}

/// Visits each line with its number, less its LF or CRLF and the input's byte order mark. Returns
/// the number of lines.
fn for_each_line(
    input: &mut dyn BufRead,
    mut visit: impl FnMut(usize, &[u8]) -> Result<(), ReadError>,
) -> Result<usize, ReadError> {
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
            return Ok(number);
        }
    }
}
