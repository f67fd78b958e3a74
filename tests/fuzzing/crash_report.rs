//! Any bytes as what a sanitizer or a runtime printed, with `@` for the submission's folder. A
//! place is a real line of a real file, quoted truly, in words that are safe to print.

use std::fs;

use gridmark::fuzzing::place_in;

const FILES: [&str; 5] = ["a.c", "lib/a.c", "main.py", "hw/Main.java", "src/main.rs"];
const LINES: usize = 12;

pub fn check(data: &[u8]) {
    let root = tempfile::tempdir().unwrap();
    let root = root.path();
    for file in FILES {
        let source: String = (1..=LINES)
            .map(|number| format!("{file}_{number}();\n"))
            .collect();
        fs::create_dir_all(root.join(file).parent().unwrap()).unwrap();
        fs::write(root.join(file), source).unwrap();
    }
    let pieces: Vec<_> = data.split(|&byte| byte == b'@').collect();
    let Some(place) = place_in(&pieces.join(root.as_os_str().as_encoded_bytes()), root) else {
        return;
    };

    assert!(
        FILES.contains(&&*place.file) && (1..=LINES).contains(&place.line),
        "{place:?}"
    );
    assert!(place.source.iter().any(|line| line.number == place.line));
    for line in &place.source {
        assert_eq!(line.text, format!("{}_{}();", place.file, line.number));
    }
    assert!(!place.what.is_empty());
    let said = [&place.what]
        .into_iter()
        .chain(&place.function)
        .chain(&place.notes)
        .chain(&place.warning);
    for text in said {
        assert!(!text.contains(char::is_control), "{text:?}");
    }
}
