//! What one dialogue case types, and what must come of it.

use serde::Deserialize;

use super::board::{Board, Step};

/// The `[case.script]` table of a case.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Table")]
pub struct Script {
    /// The plain run, from which the program's habits are learnt.
    pub(super) plain: bool,
    pub(super) task: Task,
    pub(super) steps: Vec<Step>,
    pub(super) expect: Expect,
}

#[derive(Clone, Debug)]
pub(super) enum Task {
    Build {
        rows: u32,
        cols: u32,
    },
    Play {
        players: usize,
        /// Without a board, the file that the program is told to open is missing.
        board: Option<Board>,
        picture: bool,
    },
}

#[derive(Clone, Debug, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Expect {
    /// A board of the right size, with the legal steps and no others.
    Saved,
    /// As `Saved`, in a file of the name that was typed.
    SavedByName,
    /// No such board is saved, or no move is asked for.
    Refused,
    /// The players' scores, from the one who begins. Their winner will do instead.
    Scores(Vec<u32>),
    /// As `Scores`, and whoever is named as the winner must be the right one.
    Winner(Vec<u32>),
    /// The program exits when its input ends after the last step.
    Exit,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    size: Option<(u32, u32)>,
    players: Option<usize>,
    board: Option<String>,
    #[serde(default)]
    picture: bool,
    #[serde(default)]
    steps: String,
    expect: Expect,
}

/// The items of a list that commas or line ends divide.
fn items(list: &str) -> impl Iterator<Item = &str> {
    list.split([',', '\n'])
        .map(str::trim)
        .filter(|item| !item.is_empty())
}

impl TryFrom<Table> for Script {
    type Error = String;

    fn try_from(table: Table) -> Result<Self, String> {
        let board = table.board.map(|text| Board::from_lines(items(&text)));
        let task = match (table.size, table.players, board.transpose()?) {
            (Some((rows, cols)), None, None) if !table.picture => Task::Build { rows, cols },
            (None, Some(players), board) => Task::Play {
                players,
                board,
                picture: table.picture,
            },
            _ => {
                return Err(
                    "a script has either `size`, or `players` with `board` and `picture`".into(),
                );
            }
        };
        let parse = match task {
            Task::Build { .. } => Step::instruction,
            Task::Play { .. } => Step::square,
        };
        let steps = items(&table.steps).map(parse).collect::<Result<_, _>>()?;
        match (&task, &table.expect) {
            (Task::Play { .. }, Expect::Saved | Expect::SavedByName) => {
                Err("a script that expects a saved board needs `size`".into())
            }
            (Task::Build { .. }, Expect::Scores(_) | Expect::Winner(_)) => {
                Err("a script that expects scores needs `players`".into())
            }
            (Task::Play { players, .. }, Expect::Scores(scores) | Expect::Winner(scores))
                if scores.len() != *players =>
            {
                Err(format!("expected a score for each of {players} players"))
            }
            _ => Ok(Script {
                plain: false,
                task,
                steps,
                expect: table.expect,
            }),
        }
    }
}

impl Script {
    /// The same script, as the plain run or as any other.
    pub fn played_first(self, plain: bool) -> Script {
        Script { plain, ..self }
    }

    pub(super) fn builds(&self) -> bool {
        matches!(self.task, Task::Build { .. })
    }

    pub(super) fn players(&self) -> Option<usize> {
        match self.task {
            Task::Build { .. } => None,
            Task::Play { players, .. } => Some(players),
        }
    }

    pub(super) fn board(&self) -> Option<&Board> {
        match &self.task {
            Task::Build { .. } => None,
            Task::Play { board, .. } => board.as_ref(),
        }
    }

    pub(super) fn legal_steps(&self) -> impl Iterator<Item = &Step> {
        self.steps.iter().filter(|step| step.is_legal())
    }
}
