//! Reads a game's scores and its winner from what it printed. The last match counts.

use std::collections::{BTreeMap, BTreeSet};

use crate::builtin::scrabble::rules::Dialogue;
use crate::builtin::scrabble::talk::{Log, Role, Wait};
use crate::run::dialogue::pattern::{Pattern, any_match};

/// A game's output, cut where the results need it.
pub struct Output {
    /// From the last setting to the first move.
    pub opening: String,
    /// From the first move on.
    pub game: String,
    /// From the last move on.
    pub ending: String,
}

impl Output {
    pub fn of(log: &Log) -> Output {
        let set_up = log.after(|wait| wait.role == Role::Setting).unwrap_or(0);
        let begun = log
            .waits
            .iter()
            .position(Wait::is_step)
            .map_or(0, |wait| wait + 1);
        Output {
            opening: log.transcript.printed(set_up..begun),
            game: log.printed_from(begun),
            ending: log.printed_from(log.after(Wait::is_step).unwrap_or(0)),
        }
    }
}

/// What one pattern read as the scores.
#[derive(Debug)]
pub struct Scores {
    pub pattern: usize,
    /// Highest first.
    pub sorted: Vec<u32>,
    /// Whether all were printed after the last move.
    pub fresh: bool,
    leader: Option<usize>,
}

/// A player as the output calls them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mention {
    /// The number in `Player 2`, or the seat of a name that we gave, from 1.
    pub number: usize,
    /// A game may number its players in another order than we named them in.
    is_name: bool,
}

#[derive(Debug)]
pub struct Results {
    pub scores: Vec<Scores>,
    pub tie: bool,
    /// Whether the line that names a winner names another player too.
    shared: bool,
    /// Each player whom a pattern names as the winner.
    pub winners: Vec<Mention>,
    /// The number of the first player: 1, or 0 where they are counted from there.
    first: usize,
    /// The number of the player who was asked to begin.
    starter: Option<usize>,
}

pub fn sorted(scores: &[u32]) -> Vec<u32> {
    let mut scores = scores.to_vec();
    scores.sort_by(|a, b| b.cmp(a));
    scores
}

impl Results {
    pub fn read(dialogue: &Dialogue, output: &Output, players: usize) -> Results {
        let named = |pattern, text| last_player(dialogue, pattern, text);
        let scores = dialogue
            .scores
            .iter()
            .enumerate()
            .filter_map(|(index, pattern)| {
                let read = |text| read_scores(dialogue, pattern, text, players);
                let fresh = read(&output.ending);
                let is_fresh = fresh.is_some();
                let (scores, leader) = fresh.or_else(|| read(&output.game))?;
                Some(Scores {
                    pattern: index,
                    sorted: sorted(&scores),
                    fresh: is_fresh,
                    leader,
                })
            });
        let (winners, mut turns) = (dialogue.winner.iter(), dialogue.turn.iter());
        Results {
            scores: scores.collect(),
            shared: output.ending.lines().any(|line| {
                any_match(&dialogue.winner, line) && players_in(dialogue, line).len() > 1
            }),
            tie: any_match(&dialogue.tie, &output.ending),
            winners: winners.filter_map(|p| named(p, &output.ending)).collect(),
            first: usize::from(!players_in(dialogue, &output.game).contains(&0)),
            starter: turns.find_map(|p| Some(named(p, &output.opening)?.number)),
        }
    }

    /// Whether the announcement fits scores that the program showed itself, be they right or not.
    pub fn agrees_with(&self, scores: &Scores) -> bool {
        match scores.sorted[..] {
            [first, second, ..] if first == second => self.tie || self.shared,
            _ => !self.tie && scores.leader.is_some_and(|leader| self.has_winner(leader)),
        }
    }

    pub fn has_winner(&self, number: usize) -> bool {
        self.winners.iter().any(|winner| winner.number == number)
    }

    /// Whether the announcement is right, if there is one. `want` runs from the player who begins.
    pub fn names_the_winner(&self, want: &[u32]) -> Option<bool> {
        let best = want.iter().max()?;
        let tied = want.iter().filter(|&score| score == best).count() > 1;
        if self.tie || self.winners.is_empty() {
            return self.tie.then_some(tied);
        }
        let turns_later = want.iter().position(|score| score == best)?;
        let mut right: Vec<usize> = [Some(self.first), self.starter]
            .into_iter()
            .flatten()
            .map(|starter| starter + turns_later)
            .collect();
        // The course leaves open who begins. If we could not see who did, the scores tell.
        if self.starter.is_none() {
            let agreeing = self.scores.iter().filter(|s| s.sorted == sorted(want));
            right.extend(agreeing.filter_map(|scores| scores.leader));
        }
        let same = |a: usize, b: usize| a % want.len() == b % want.len();
        let is_right = |winner: &Mention| right.iter().any(|&right| same(winner.number, right));
        Some(if tied {
            self.shared
        } else {
            self.winners.iter().any(is_right)
        })
    }
}

/// The player in a pattern's last match.
pub fn last_player(dialogue: &Dialogue, pattern: &Pattern, text: &str) -> Option<Mention> {
    let found = pattern.find_all(text).last()?;
    mention(dialogue, found.group("player")?)
}

/// The number of each player that a text mentions.
pub fn players_in(dialogue: &Dialogue, text: &str) -> BTreeSet<usize> {
    let mentions = dialogue.player.iter().flat_map(|p| p.find_all(text));
    mentions
        .filter_map(|found| Some(mention(dialogue, found.group("player")?)?.number))
        .collect()
}

fn mention(dialogue: &Dialogue, text: &str) -> Option<Mention> {
    let mut names = dialogue.player_names().iter();
    let seat = names.position(|name| name.eq_ignore_ascii_case(text));
    let digit = || Some(text.chars().last()?.to_digit(10)? as usize);
    Some(Mention {
        number: seat.map(|seat| seat + 1).or_else(digit)?,
        is_name: seat.is_some(),
    })
}

/// One score for each player, and who leads if the pattern says whose they are.
fn read_scores(
    dialogue: &Dialogue,
    pattern: &Pattern,
    text: &str,
    players: usize,
) -> Option<(Vec<u32>, Option<usize>)> {
    let (mut owned, mut unowned) = (BTreeMap::new(), Vec::new());
    for found in pattern.find_all(text) {
        let Some(score) = found.group("score").and_then(|s| s.parse::<u32>().ok()) else {
            continue;
        };
        match found.group("player").and_then(|p| mention(dialogue, p)) {
            Some(player) => _ = owned.insert(player.number, score),
            None => unowned.push(score),
        }
    }
    if owned.is_empty() {
        let start = unowned.len().checked_sub(players)?;
        return Some((unowned.split_off(start), None));
    }
    // Some programs list all four seats, however many play.
    let playing = owned.into_iter().take(players);
    let (seats, scores): (Vec<usize>, Vec<u32>) = playing.unzip();
    let leader = scores.iter().zip(seats).max().map(|(_, seat)| seat);
    (scores.len() == players).then_some((scores, leader))
}
