//! Any typing at the game, after an optional line of arguments. What follows a NUL byte replaces
//! the board in `zoo.txt`. A game that ends has covered each square once and paid a chip a word;
//! any other gets one message.

use std::collections::BTreeSet;
use std::ffi::OsString;

use gridmark::programs::scrabble::{Console, Memory, board_file, game};

const USUAL_BOARD: &[u8] = b"5 x 9\nAa H PLANETARY\nAa V PIANO\nAd V NIGHT\nAi V YOUTH\n";

pub fn check(data: &[u8]) {
    let (script, board) = split_at(data, 0).unwrap_or((data, USUAL_BOARD));
    let (line, mut typed) = split_at(script, b'\n')
        .filter(|(line, _)| line.contains(&b'-'))
        .unwrap_or((b"", script));
    let line = String::from_utf8_lossy(line);
    let mut args: Vec<OsString> = line.split_whitespace().map(OsString::from).collect();
    if !line.split_whitespace().any(|arg| arg == "--seed") {
        args.insert(0, "--seed=0".into());
    }

    let before = Memory([("zoo.txt".into(), board.into())].into());
    let mut files = before.clone();
    let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
    let mut console = Console::plain(&mut typed, &mut stdout, &mut stderr);
    let status = game::run(&args, &mut console, &mut files);

    let (stdout, stderr) = (
        String::from_utf8(stdout).unwrap(),
        String::from_utf8(stderr).unwrap(),
    );
    assert_eq!(files, before);
    assert!(status <= 2 && (status == 0) == stderr.is_empty());
    assert!(status != 1 || stderr.lines().count() == 1, "{stderr}");
    assert!(!stdout.contains(|c: char| c.is_control() && c != '\n'));
    let Some((play, result)) = stdout.split_once("\nLeaderboard\n") else {
        return assert!(status != 0 || !stdout.contains("Player 1"));
    };

    assert_eq!(status, 0);
    let board = board_file::parse(board).unwrap();
    let covered: Vec<&str> = (play.lines().filter(|line| line.starts_with("Player ")))
        .filter_map(|line| line.split_once(" covers ")?.1.split(' ').next())
        .collect();
    assert_eq!(covered.len(), board.tiles().len());
    assert_eq!(BTreeSet::from_iter(&covered).len(), covered.len());

    let (ranking, verdict) = result.trim_end().rsplit_once('\n').unwrap();
    let chips: Vec<usize> = (ranking.lines())
        .map(|line| line.split(' ').nth(3).unwrap().parse().unwrap())
        .collect();
    assert!(chips.is_sorted_by(|upper, lower| upper >= lower));
    assert_eq!(chips.iter().sum::<usize>(), board.words().len());
    let leaders = chips.iter().filter(|&&own| own == chips[0]).count();
    assert_eq!(verdict.matches("Player ").count(), leaders);
    assert!(verdict.starts_with(if leaders == 1 { "Winner: " } else { "Tie: " }));
}

fn split_at(bytes: &[u8], separator: u8) -> Option<(&[u8], &[u8])> {
    let index = bytes.iter().position(|&byte| byte == separator)?;
    Some((&bytes[..index], &bytes[index + 1..]))
}
