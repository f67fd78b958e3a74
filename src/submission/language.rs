//! The languages that are recognised, and the kinds of file that a build reads.

use std::fmt;
use std::path::Path;

use super::paths;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Language {
    C,
    Cpp,
    Rust,
    Java,
    Python,
}

impl Language {
    pub const ALL: [Self; 5] = [Self::C, Self::Cpp, Self::Rust, Self::Java, Self::Python];

    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_lowercase().as_str() {
            "c" => Some(Self::C),
            "cpp" | "cc" | "cxx" | "c++" => Some(Self::Cpp),
            "rs" => Some(Self::Rust),
            "java" => Some(Self::Java),
            "py" => Some(Self::Python),
            _ => None,
        }
    }

    /// Whether it builds to an executable, which is what a Makefile is asked for.
    pub fn is_native(self) -> bool {
        matches!(self, Self::C | Self::Cpp | Self::Rust)
    }

    pub fn is_c_family(self) -> bool {
        matches!(self, Self::C | Self::Cpp)
    }

    /// Whether sources in the two languages can be parts of one program.
    pub(super) fn links_with(self, other: Self) -> bool {
        self == other || (self.is_c_family() && other.is_c_family())
    }

    /// The names that its compiler goes by, the most usual first.
    pub const fn tools(self) -> &'static [&'static str] {
        match self {
            Self::C => &["cc", "gcc", "clang"],
            Self::Cpp => &["c++", "g++", "clang++"],
            Self::Rust => &["rustc"],
            Self::Java => &["javac"],
            Self::Python => &["python3", "python"],
        }
    }
}

impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::C => "C",
            Self::Cpp => "C++",
            Self::Rust => "Rust",
            Self::Java => "Java",
            Self::Python => "Python",
        })
    }
}

pub fn is_header(path: &Path) -> bool {
    paths::has_extension(path, &["h", "hpp", "hh", "hxx", "tpp", "inl"])
}

/// Whether a file is a C or C++ source or header.
pub fn is_c_code(path: &Path) -> bool {
    is_header(path) || Language::of(path).is_some_and(Language::is_c_family)
}

pub fn is_makefile(path: &Path) -> bool {
    ["makefile", "gnumakefile", "makefile.txt"].contains(&paths::lower_name(path).as_str())
}

/// Whether a file is a source, a header or a Makefile.
pub fn is_code(path: &Path) -> bool {
    Language::of(path).is_some() || is_header(path) || is_makefile(path)
}
