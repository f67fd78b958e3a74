//! Recognises a build that failed for want of something that Windows has.

use std::sync::LazyLock;

use crate::submission::error::Unjudged;

/// A build that fails on what Windows has and the stand-ins lack may be sound on Windows.
pub fn check(log: &str) -> Result<(), Unjudged> {
    const DECLARE: &str =
        "Add it to a copy of the suite's headers (gridmark new DIR --from SUITE).";
    const REWRITE: &str = "Rewrite that line in a copy of the submission, or grade it on Windows.";
    static SIGNS: LazyLock<[(regex::Regex, &str, &str); 3]> = LazyLock::new(|| {
        let name = concat!(
            r"['‘]([A-Z][A-Z0-9_]{3,}|_\w+|\w+_s|(?:Get|Set|Read|Write|Fill|Flush|Peek|Create|Find",
            r"|Show|Send|Shell|Query|Alloc|Free|Enable|Delete|Copy|Move|Wait|Load)[A-Z]\w+)['’] ",
            r"(?:was not declared|does not name|has not been declared)"
        );
        let header = r"fatal error: ((?:win|shell|shl|comm|atl|afx|crt|corecrt|vcruntime|intrin|wtypes|x[a-z]+)\w*(?:\.h)?): No such";
        let extension = concat!(
            r"error: (cannot bind non-const lvalue reference|jump to (?:case )?label",
            r"|expected primary-expression before ['‘]unsigned['’]|expected ['‘]\(['’] before ['‘]each['’])"
        );
        [
            (name, "uses $1, which the stand-in headers lack", DECLARE),
            (
                header,
                "includes $1, for which there is no stand-in",
                DECLARE,
            ),
            (
                extension,
                "may rely on Visual C++, which allows this: $1",
                REWRITE,
            ),
        ]
        .map(|(sign, why, remedy)| {
            let sign = regex::Regex::new(sign).expect("the pattern is valid");
            (sign, why, remedy)
        })
    });
    for (sign, why, remedy) in SIGNS.iter() {
        if let Some(found) = sign.captures(log) {
            let mut reason = String::from("the program ");
            found.expand(why, &mut reason);
            return Err(Unjudged::new(reason, *remedy));
        }
    }
    Ok(())
}
