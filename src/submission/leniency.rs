//! The flags that make this machine's compiler take what a Makefile's author's compiler took.

use regex::regex;

use super::build_dir::FlagEdit;
use super::language::Language;
use super::languages::c::{C23_BOOL, IMPLIED_HEADERS, LENIENT_C};

#[derive(PartialEq)]
pub struct Leniency {
    /// An instructor's `-Werror` is the course's rule.
    keeps_errors: bool,
    adds_bool: bool,
    adds_headers: bool,
}

impl Leniency {
    /// `None` if any compiler would give the errors in `log`.
    pub fn called_for(log: &str, rules: &str, is_instructors: bool) -> Option<Self> {
        let of_old_compilers_or_macos = regex!(
            r"multiple definition of|undefined reference to|\[-W(?:implicit-|int-conversion|incompatible-pointer-types)|option [‘']-stdlib="
        );
        let lacks_bool =
            regex!(r"(?:type name|identifier) [‘']bool|[‘'](?:true|false)[’'] undeclared");
        let lacks_header = regex!(
            r"was not declared in|is not a member of [‘']std|does not name a|has incomplete type|undeclared identifier|no (?:member|template) named '\w+' in namespace 'std"
        );
        // A Makefile that names a standard before C23 refuses a bare `bool` on every machine.
        let has_old_standard = regex!(r"-ansi|-std=(?:c|gnu)(?:[89]9|90|1[178x])").is_match(rules);
        let leniency = Self {
            keeps_errors: is_instructors,
            adds_bool: !has_old_standard && lacks_bool.is_match(log),
            adds_headers: lacks_header.is_match(log),
        };
        let may_help = leniency.adds_bool
            || leniency.adds_headers
            || of_old_compilers_or_macos.is_match(log)
            || (log.contains("[-Werror") && !is_instructors);
        may_help.then_some(leniency)
    }

    pub fn flag_edit(&self, language: Language) -> FlagEdit {
        let mut added = vec!["-Wno-unused-command-line-argument -pthread -lm"];
        if language == Language::C {
            added.extend(LENIENT_C);
            added.extend(self.adds_bool.then_some(C23_BOOL));
        } else {
            added.extend(self.adds_headers.then_some(IMPLIED_HEADERS));
        }
        FlagEdit {
            dropped: match self.keeps_errors {
                true => "-stdlib=*",
                false => "-stdlib=*|-Werror*",
            },
            added: added.join(" "),
        }
    }

    pub fn warning(&self) -> String {
        let how = match self.adds_bool || self.adds_headers {
            true => "the standard headers that other compilers include unasked",
            false => "-lm, -fcommon, this machine's C++ library and no warnings as errors",
        };
        format!(
            "the Makefile fails with this machine's compiler as it stands, so it was run with {how}"
        )
    }
}
