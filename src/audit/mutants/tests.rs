use proptest::prelude::*;

use super::lexer::Syntax::{self, C, Java, Python, Rust};
use super::operators::{Edit, edits};

fn mutants(source: &str, syntax: Syntax) -> Vec<String> {
    let apply =
        |Edit { span, new, .. }| [&source[..span.start], &new, &source[span.end..]].concat();
    edits(source.as_bytes(), syntax)
        .into_iter()
        .map(apply)
        .collect()
}

#[test]
fn each_kind_of_change_is_made() {
    let expected = [
        (C, "x = a < b;", "x = a <= b;"),
        (C, "x = a == b;", "x = a != b;"),
        (C, "x = c >= 'a';", "x = c >= ('a' + 1);"),
        (C, "#define MOST 0x10u\n", "#define MOST 15u\n"),
        (C, "x = a*b;", "x = a+b;"),
        (C, "if (a && f(b || c) && d) g();", "if (a &&  d) g();"),
        (C, "if (a) g(1, 2);", "if (a) ;"),
        (C, "if (a) g();", "if (0) g();"),
        (Java, "{ total += 1_000L; }", "{ total += 1001L; }"),
        (Java, "{ if (a) return; }", "{ if (false) return; }"),
        (Python, "if a:\n    f(1,\n 2)\n", "if a:\n    pass\n"),
        (Python, "x = a or not b", "x = a or  b"),
        (Python, "x = a // 2", "x = a * 2"),
        (Rust, "for i in 0..n {}", "for i in 0..=n {}"),
        (
            Rust,
            "fn f<'a>(x: &'a u8) { if a < b { g(); } }",
            "fn f<'a>(x: &'a u8) { if a <= b { g(); } }",
        ),
    ];
    for (syntax, source, mutant) in expected {
        let made = mutants(source, syntax);
        assert!(made.iter().any(|m| m == mutant), "{source}: {made:#?}");
    }
}

#[test]
fn comments_strings_and_types_are_left_alone() {
    let sources = [
        (C, "#include <a-1.h>\n// a < 1 \\\n b + 2\n/* 3 > 2 */"),
        (
            C,
            r#"char *a = "\" 1 < 2", b = '"', *c = R"x()" 1 + 2 )x";"#,
        ),
        (C, "std::map<int, std::vector<Node *>> &all(const T& a);"),
        (Java, "import java.util.*; Map<A, List<? extends B>> m;"),
        (Java, "String s = \"\"\"\n \" 1 + 2\n\"\"\";"),
        (Python, "'''a\n' 1 < 2'''\n# 1 + 2\nfrom a import *"),
        (Python, r#"f"{a["k"] + 1} {{ 2 < 3"; rb'\' 1'"#),
        (
            Rust,
            r###"/* /* 1 */ 2 + 3 */ const A: &str = r#"" 1 < 2"#;"###,
        ),
        (Rust, "const A: (char, &str) = ('\"', \"a\n1 + 2\");"),
        (Rust, "#[cfg(test)]\nmod tests { fn f() { g(1 + 2); } }"),
    ];
    for (syntax, source) in sources {
        assert_eq!(mutants(source, syntax), [""; 0], "{source}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(0),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_gives_edits_that_lie_within_it_and_change_it(
        source in r#"(if |return |while |[-+*/<>=!&|(){};:#"'\\.\n ]|\[|\]|[0-9a-cRfré]){0,40}"#,
    ) {
        for syntax in [C, Java, Python, Rust] {
            prop_assert!(mutants(&source, syntax).iter().all(|mutant| *mutant != source));
        }
    }
}
