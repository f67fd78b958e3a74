//! Boggle on raw bytes: a line of arguments, then the dictionary.

use std::ffi::OsString;

use gridmark::programs::boggle::{self, Query, naive};
use num_bigint::BigUint;

pub fn check(data: &[u8]) {
    let mut parts = data.splitn(2, |&byte| byte == b'\n');
    let line = String::from_utf8_lossy(parts.next().unwrap_or_default());
    let mut stdin = parts.next().unwrap_or_default();
    let args: Vec<&str> = line.split(' ').collect();
    let query = Query::parse(&args);
    let words = naive::words(stdin);
    if let Ok(query) = &query {
        // Without reuse the work is exponential in the shorter of the board and the word.
        let squares = query.board.tiles().len();
        let longest = words.iter().map(String::len).max().unwrap_or(0);
        if squares * stdin.len() > 100_000 || !query.reuse && squares > 12 && longest > 4 {
            return;
        }
    }

    let os_args: Vec<OsString> = args.iter().map(Into::into).collect();
    let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
    let status = boggle::run(&os_args, &mut stdin, &mut stdout, &mut stderr);
    let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());

    if status != 0 {
        assert!(query.is_err(), "valid arguments were refused: {stderr}");
        assert_eq!((status, &*stdout, stderr.lines().count()), (1, "", 1));
        assert!(!stderr.trim_end().contains(char::is_control));
        return;
    }
    assert_eq!(stderr, "");
    let Ok(query) = query else {
        assert!(["-h", "--help", "-V", "--version", "--roll"].contains(&args[0]));
        return;
    };

    let mut previous = "";
    for mut word in stdout.lines() {
        if !query.complement {
            let count;
            (word, count) = word.split_once(": ").expect("each word has a count");
            assert!(count.parse::<BigUint>().unwrap() > BigUint::ZERO);
        }
        assert!(words.contains(word), "{word:?} is not in the dictionary");
        assert!(previous < word, "{word:?} is out of order");
        previous = word;
    }
    if words.iter().all(|word| word.len() <= 4) && query.board.tiles().len() <= 16 {
        let clean = Vec::from_iter(words).join("\n");
        assert_eq!(stdout, naive::solve(&query, clean.as_bytes()));
    }
}
