//! Hunts whose inputs are arguments and files.

use predicates::str::contains;
use serde_json::json;

use crate::support::Rig;

/// Prints the size of each file that it is given.
const SIZES: &str = r#"#include <stdio.h>
#include <stdlib.h>
int main(int argc, char **argv) {
    char *volatile block = malloc(8);
    for (int i = 1; i < argc; i++) {
        FILE *file = fopen(argv[i], "r");
        if (!file) return 1;
        int size = 0, c;
        while ((c = getc(file)) != EOF) size++;
        printf("%d\n", size);
    }
    free(block);
}
"#;

const TWO_FILES: &str = "[[case]]\nclauses = [\"echo.same\"]\nname = \"two\"\nargs = [\"a\", \"b\"]\n\
    files = { a = \"one\", b = \"three\" }\nstdout = \"3\\n5\\n\"\n";

fn rig(generator: &str) -> Rig {
    let rig = Rig::echoing(
        "reference = \"sizes.c\"\ngenerator = \"generate\"",
        TWO_FILES,
    );
    rig.script("suite/generate", generator);
    rig.write("suite/sizes.c", SIZES).write("wrong.c", SIZES);
    rig
}

#[test]
fn a_generators_arguments_and_files_shrink_and_are_saved() {
    let rig = rig("printf 'p\\nq\\nr\\n' > case.args; cd case.files
                   echo a b > p; printf 'c d\\ne x f\\ng\\n' > q; echo h > r");
    rig.edit("wrong.c", "size++", "size += c != 'x'");
    let found = &rig.json("hunt suite wrong.c --save suite/g", 1)["found"];
    assert_eq!(found["args"], json!(["q"]));
    assert_eq!(found["files"], json!({ "q": "x\n" }));
    let command = found["command"].as_str().unwrap();
    assert_eq!(rig.shell(&command.replace("./wrong", "cat")), "x\n");

    rig.run("grade suite wrong.c --only hunt-").code(1);
    rig.run("grade suite suite/sizes.c --only hunt-").success();
}

#[test]
fn the_suites_own_cases_are_tried_where_the_generator_gives_only_stdin() {
    let rig = rig("echo $1");
    rig.edit(
        "wrong.c",
        "    free(block);",
        "    if (argc > 2) free(block);\n    free(block);",
    );
    rig.run("hunt suite wrong.c --seconds 60")
        .code(1)
        .stdout(contains("wrong.c:13, in main: frees a block a second time"))
        .stdout(contains("The case g/two has this fault too."));
}

#[test]
fn a_memory_error_is_found_though_every_answer_is_right() {
    let rig = rig("echo p > case.args; echo 0123456789abcdef > case.files/p");
    rig.edit("wrong.c", "size++", "block[size++] = c");
    let found = &rig.json("hunt suite wrong.c", 1)["found"];
    assert_eq!(found["verdict"], "memory_error");
    assert_eq!(found["place"]["line"], 9);
    assert_eq!(found["files"]["p"].as_str().unwrap().len(), 9);
}
