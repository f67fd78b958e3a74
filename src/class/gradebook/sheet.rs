//! A CSV file that can be changed in single cells, and is otherwise written back byte for byte.
//!
//! A CSV library would choose its own quotes and line ends, so the cells are kept as they were.

use std::borrow::Cow;

use crate::text;

pub const DELIMITERS: [u8; 3] = *b",;\t";

pub struct Sheet {
    bom: &'static [u8],
    pub delimiter: u8,
    pub is_unicode: bool,
    pub rows: Vec<Row>,
}

#[derive(Default)]
pub struct Row {
    /// With their quotes.
    cells: Vec<Vec<u8>>,
    ending: Vec<u8>,
}

const UTF8: &[u8] = b"\xEF\xBB\xBF";
const UTF16_LE: &[u8] = b"\xFF\xFE";
const UTF16_BE: &[u8] = b"\xFE\xFF";

impl Sheet {
    pub fn parse(bytes: &[u8], delimiter: u8) -> Result<Self, String> {
        let boms = [UTF8, UTF16_LE, UTF16_BE].into_iter();
        let bom = { boms }
            .find(|bom| bytes.starts_with(bom))
            .unwrap_or_default();
        let from_utf16 = |unit: fn([u8; 2]) -> u16| {
            let units: Vec<_> = bytes[2..].as_chunks().0.iter().copied().map(unit).collect();
            Cow::Owned(String::from_utf16_lossy(&units).into_bytes())
        };
        let bytes = match bom {
            UTF16_LE => from_utf16(u16::from_le_bytes),
            UTF16_BE => from_utf16(u16::from_be_bytes),
            _ => Cow::Borrowed(&bytes[bom.len()..]),
        };
        let (mut rows, mut row, mut at) = (Vec::new(), Row::default(), 0);
        loop {
            let length = cell_length(&bytes[at..], delimiter).ok_or_else(|| {
                format!(
                    "line {}: a quote is never closed",
                    text::line_at(&bytes, at)
                )
            })?;
            row.cells.push(bytes[at..at + length].to_vec());
            at += length;
            if bytes.get(at) == Some(&delimiter) {
                at += 1;
                continue;
            }
            let ending = bytes[at..].iter().take_while(|byte| b"\r\n".contains(byte));
            row.ending = ending.copied().collect();
            at += row.ending.len();
            rows.push(std::mem::take(&mut row));
            if at == bytes.len() {
                let is_unicode = str::from_utf8(&bytes).is_ok();
                return Ok(Self {
                    bom,
                    delimiter,
                    is_unicode,
                    rows,
                });
            }
        }
    }

    /// Replaces a cell. It is quoted if it was, or if it must be.
    pub fn set(&mut self, row: usize, column: usize, value: &[u8]) {
        let cells = &mut self.rows[row].cells;
        cells.resize(cells.len().max(column + 1), Vec::new());
        let is_special = |byte: &u8| [self.delimiter, b'"', b'\r', b'\n'].contains(byte);
        cells[column] = match cells[column].starts_with(b"\"") || value.iter().any(is_special) {
            true => [b"\"", &*text::replace(value, b"\"", b"\"\""), b"\""].concat(),
            false => value.to_vec(),
        };
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let line = |row: &Row| [row.cells.join(&self.delimiter), row.ending.clone()].concat();
        let bytes: Vec<_> = self.rows.iter().flat_map(line).collect();
        let to_utf16 = |unit: fn(u16) -> [u8; 2]| {
            let text = String::from_utf8_lossy(&bytes);
            text.encode_utf16().flat_map(unit).collect()
        };
        let body = match self.bom {
            UTF16_LE => to_utf16(u16::to_le_bytes),
            UTF16_BE => to_utf16(u16::to_be_bytes),
            _ => bytes,
        };
        [self.bom, &body].concat()
    }
}

/// The length of the cell that `bytes` starts with, or `None` if its quote is never closed.
fn cell_length(bytes: &[u8], delimiter: u8) -> Option<usize> {
    let mut at = bytes.iter().take_while(|&&byte| byte == b' ').count();
    // A doubled quote reads as one quoted stretch after another.
    while bytes.get(at) == Some(&b'"') {
        at += memchr::memchr(b'"', &bytes[at + 1..])? + 2;
    }
    let end = memchr::memchr3(delimiter, b'\r', b'\n', &bytes[at..]);
    Some(end.map_or(bytes.len(), |end| at + end))
}

impl Row {
    pub fn width(&self) -> usize {
        self.cells.len()
    }

    /// A cell without its quotes, in the file's own encoding. Past the row's end it is empty.
    pub fn bytes(&self, column: usize) -> Cow<'_, [u8]> {
        match self.cells.get(column).map_or(&[][..], |c| c.trim_ascii()) {
            [b'"', inside @ .., b'"'] => text::replace(inside, b"\"\"", b"\""),
            bare => Cow::Borrowed(bare),
        }
    }

    /// A cell as text, without the blanks around it.
    pub fn text(&self, column: usize) -> String {
        let bytes = self.bytes(column);
        String::from_utf8_lossy(&bytes).trim().to_owned()
    }

    pub fn texts(&self) -> impl Iterator<Item = String> {
        (0..self.width()).map(|column| self.text(column))
    }

    /// The first column that holds this text, in any letter case and spacing.
    pub fn find(&self, wanted: &str) -> Option<usize> {
        let wanted = crate::class::fold(wanted);
        self.texts()
            .position(|text| crate::class::fold(&text) == wanted)
    }
}

/// A number as a site writes it in any language: `40`, `40.00`, `40,00`, `1.000,00` or `1 000.00`.
///
/// `1,000` is not one, since it could be either.
pub fn number(text: &str) -> Option<f64> {
    let (whole, fraction) = text.rsplit_once(['.', ',']).unwrap_or((text, ""));
    let is_ambiguous = fraction.len() == 3 && !whole.contains(['.', ',']);
    let is_grouping = |c: char| c.is_whitespace() || ".,'’".contains(c);
    let digits = format!("{}.{fraction}", whole.replace(is_grouping, ""));
    let is_plain = digits
        .chars()
        .all(|c| c.is_ascii_digit() || ".-".contains(c));
    digits.parse().ok().filter(|_| is_plain && !is_ambiguous)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn a_sheet_comes_back_as_it_went_in(text in "\u{feff}?[a ,;\"\r\né]{0,30}") {
            if let Ok(sheet) = Sheet::parse(text.as_bytes(), b',') {
                prop_assert_eq!(sheet.to_bytes(), text.as_bytes());
            }
        }

        #[test]
        fn a_csv_reader_sees_the_one_changed_cell(value in "[a ,;\"\r\n]{0,9}") {
            let mut sheet = Sheet::parse(b"\"a,\"\"\",b,c\r\n", b',').unwrap();
            sheet.set(0, 1, value.as_bytes());
            let bytes = sheet.to_bytes();
            let mut reader = csv::Reader::from_reader(&bytes[..]);
            prop_assert_eq!(reader.headers().unwrap(), vec!["a,\"", &value, "c"]);
        }
    }

    #[test]
    fn numbers_are_read_in_any_language_but_never_guessed() {
        for text in [
            "1000",
            "1000.00",
            "1000,0",
            "1.000,00",
            "1,000.00",
            "1\u{a0}000,00",
        ] {
            assert_eq!(number(text), Some(1000.0), "{text}");
        }
        for text in ["1,000", "1.000", "", "-", "EX", "inf", "(read only)"] {
            assert_eq!(number(text), None, "{text}");
        }
    }
}
