//! Splits source code into tokens, so that no mutation lands in a comment or a string.

use std::ops::Range;
use std::path::Path;
use std::sync::LazyLock;

use regex::bytes::Regex;

/// The languages that can be mutated. C++ is read as C.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    C,
    Java,
    Python,
    Rust,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Number,
    Character,
    Text,
    Symbol,
    /// A `<` or `>` around the arguments of a generic type.
    TypeBracket,
    /// The end of a Python statement or of a `#define`.
    LineEnd,
}

#[derive(Clone, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    /// Empty where the source is not UTF-8.
    pub text: &'a str,
    pub span: Range<usize>,
}

impl Syntax {
    pub fn of(path: &Path) -> Option<Self> {
        let extension = path.extension()?.to_str()?.to_ascii_lowercase();
        match extension.as_str() {
            "c" | "cc" | "cpp" | "cxx" | "c++" | "h" | "hh" | "hpp" | "hxx" => Some(Self::C),
            "java" => Some(Self::Java),
            "py" => Some(Self::Python),
            "rs" => Some(Self::Rust),
            _ => None,
        }
    }

    /// One token at the start of a text. Each named group is a kind, or something to pass over.
    fn pattern(self) -> &'static Regex {
        const QUOTED: &str = r#""(?:\\.|[^"\\\n])*"?"#;
        const SINGLE_QUOTED: &str = r"'(?:\\.|[^'\\\n])*'?";
        const TRIPLE_QUOTED: &str = r#""""(?:\\.|.)*?(?:"""|\z)"#;
        const COMMENT: &str = r"//[^\n]*|/\*.*?(?:\*/|\z)";
        const NUMBER: &str = r"\.?\d(?:[eEpP][-+]|'\w|[\w.])*";
        const SYMBOL: &str = r"<=>|>>>=?|<<=?|>>=?|\.\.[.=]?|\*\*=|->|=>|::|&&|\|\||\+\+|--";
        fn compile(skip: &str, raw: &str, text: &str, character: &str, number: &str) -> Regex {
            let pattern = format!(
                r"(?s-u)\A(?:(?<skip>{skip}|\\\n|[^\S\n]+)|(?<raw>{raw})|(?<text>{text})|(?<character>{character})|(?<number>{number})|(?<word>[\w$\x80-\xff]+)|{SYMBOL}|//=?|[-+*/%&|^<>=!:]=|.)"
            );
            Regex::new(&pattern).expect("the pattern is fixed")
        }
        /// Matches nothing.
        const NONE: &str = r"\z.";
        static C: LazyLock<Regex> = LazyLock::new(|| {
            let directive = r"#[ \t]*(?:include|pragma|if|elif|else|endif|undef|error|warning|line)(?:\\\n|/\*.*?\*/|[^\n])*";
            let skip = format!(r"//(?:\\\n|[^\n])*|{COMMENT}|{directive}");
            let raw = r#"(?:u8|[uUL])?R"[^\s()\\]*\("#;
            compile(&skip, raw, QUOTED, SINGLE_QUOTED, NUMBER)
        });
        static JAVA: LazyLock<Regex> = LazyLock::new(|| {
            let text = format!("{TRIPLE_QUOTED}|{QUOTED}");
            compile(COMMENT, NONE, &text, SINGLE_QUOTED, NUMBER)
        });
        static PYTHON: LazyLock<Regex> = LazyLock::new(|| {
            let triple = TRIPLE_QUOTED.replace('"', "'");
            let text =
                format!("[rRbBuU]{{0,2}}(?:{TRIPLE_QUOTED}|{triple}|{QUOTED}|{SINGLE_QUOTED})");
            let formatted = r#"[rR]?[fFtT][rR]?(?:"""|'''|"|')"#;
            let number = r"\.?\d(?:[eE][-+]|[\w.])*";
            compile(r"#[^\n]*", formatted, &text, NONE, number)
        });
        static RUST: LazyLock<Regex> = LazyLock::new(|| {
            let character = r"b?'(?:\\.[^'\n]*|[^'\\\x80-\xff]|[\x80-\xff]+)'";
            let number = r"\d\w*(?:\.\d(?:[eE][-+]|\w)*)?";
            let text = r#"[bc]?"(?:\\.|[^"\\])*"?"#;
            compile(r"//[^\n]*", r#"[bc]?r#*"|/\*"#, text, character, number)
        });
        match self {
            Self::C => &C,
            Self::Java => &JAVA,
            Self::Python => &PYTHON,
            Self::Rust => &RUST,
        }
    }
}

/// The tokens of `source`, without comments and the preprocessor's directives other than `#define`.
pub fn tokens(source: &[u8], syntax: Syntax) -> Vec<Token<'_>> {
    let kinds = [
        ("raw", Kind::Text),
        ("text", Kind::Text),
        ("character", Kind::Character),
        ("number", Kind::Number),
        ("word", Kind::Word),
    ];
    let (mut tokens, mut at) = (Vec::new(), 0);
    let (mut open_brackets, mut in_define) = (0_usize, false);
    while let Some(found) = syntax.pattern().captures(&source[at..]) {
        let (start, first) = (at, &found[0]);
        at += first.len();
        if found.name("raw").is_some() {
            at += length_after(first, &source[at..], syntax);
        }
        let named = kinds.iter().find(|(name, _)| found.name(name).is_some());
        let mut kind = named.map_or(Kind::Symbol, |(_, kind)| *kind);
        match first {
            _ if found.name("skip").is_some() => continue,
            b"/*" => continue,
            b"(" | b"[" | b"{" => open_brackets += 1,
            b")" | b"]" | b"}" => open_brackets = open_brackets.saturating_sub(1),
            b"#" => in_define = syntax == Syntax::C,
            b"\n" if in_define || (syntax == Syntax::Python && open_brackets == 0) => {
                (kind, in_define) = (Kind::LineEnd, false);
            }
            b"\n" => continue,
            _ => {}
        }
        let text = str::from_utf8(&source[start..at]).unwrap_or_default();
        let span = start..at;
        tokens.push(Token { kind, text, span });
    }
    if syntax != Syntax::Python {
        mark_type_brackets(&mut tokens);
    }
    tokens
}

/// How much of `rest` belongs to what `opening` began, for the forms that no regular expression
/// can match: raw strings, Rust's nested comments, and Python's f-strings.
fn length_after(opening: &[u8], rest: &[u8], syntax: Syntax) -> usize {
    let quote = opening.iter().position(|byte| b"\"'".contains(byte));
    let Some(quote) = quote else {
        return nested_comment_length(rest);
    };
    let closing = match syntax {
        Syntax::Python => return f_string_length(&opening[quote..], rest),
        Syntax::Rust => {
            let hashes = opening.iter().filter(|&&byte| byte == b'#');
            b"\"".iter().chain(hashes).copied().collect()
        }
        _ => [b")", &opening[quote + 1..opening.len() - 1], b"\""].concat(),
    };
    memchr::memmem::find(rest, &closing).map_or(rest.len(), |at| at + closing.len())
}

fn nested_comment_length(rest: &[u8]) -> usize {
    let (mut depth, mut at) = (1, 0);
    while depth > 0 && at < rest.len() {
        (depth, at) = match &rest[at..] {
            [b'/', b'*', ..] => (depth + 1, at + 2),
            [b'*', b'/', ..] => (depth - 1, at + 2),
            _ => (depth, at + 1),
        };
    }
    at
}

/// Between braces, an f-string may hold its own kind of quote.
fn f_string_length(quote: &[u8], rest: &[u8]) -> usize {
    let (mut depth, mut at) = (0_usize, 0);
    while at < rest.len() {
        (depth, at) = match &rest[at..] {
            here if depth == 0 && here.starts_with(quote) => return at + quote.len(),
            [b'{', b'{', ..] if depth == 0 => (0, at + 2),
            [b'\\', b'\\' | b'"' | b'\'', ..] => (depth, at + 2),
            [b'{', ..] => (depth + 1, at + 1),
            [b'}', ..] => (depth.saturating_sub(1), at + 1),
            _ => (depth, at + 1),
        };
    }
    rest.len()
}

/// Takes `<` for a bracket when only the parts of a type stand between it and a `>`. A wrong guess
/// costs a mutant that is never made, or one that does not build.
fn mark_type_brackets(tokens: &mut [Token]) {
    let (mut open, mut parentheses) = (Vec::new(), 0_isize);
    for at in 0..tokens.len() {
        match (tokens[at].kind, tokens[at].text) {
            (_, "<") => open.push((at, parentheses)),
            (_, closing @ (">" | ">>" | ">>>")) => {
                for _ in 0..closing.len() {
                    if let Some((start, _)) = open.pop_if(|(_, depth)| *depth == parentheses) {
                        tokens[start].kind = Kind::TypeBracket;
                        tokens[at].kind = Kind::TypeBracket;
                    }
                }
            }
            (_, "(" | "[") => parentheses += 1,
            (_, ")" | "]") => {
                parentheses -= 1;
                open.retain(|(_, depth)| *depth <= parentheses);
            }
            (_, "and" | "or") => open.clear(),
            (Kind::Word | Kind::Number, _) | (_, "::" | "," | "*" | "&" | "'" | "." | "=") => {}
            (_, "?") if open.last().is_some_and(|(start, _)| start + 1 == at) => {}
            _ => open.clear(),
        }
    }
}
