//! Takes a program through a case's `talk` steps, on a terminal.

use super::dialogue::screen::plain_text;
use super::dialogue::transcript::{Transcript, Typed};
use super::error::GradeError;
use super::setup::{Run, Setup};
use crate::suite::TalkStep;

/// How a conversation went.
pub struct Talk<'s> {
    pub transcript: String,
    /// The first step that did not come about.
    pub unmet: Option<&'s TalkStep>,
    /// Whether we stopped the program while it waited for input.
    pub stopped: bool,
}

struct Talker<'s> {
    steps: &'s [TalkStep],
    printed: String,
    /// Where in `printed` the next `expect` starts to look.
    unread: usize,
    transcript: Transcript,
    stopped: bool,
}

/// The run's stdout is all that the program printed, on either stream.
pub fn talk<'a, 's>(
    setup: Setup<'a>,
    steps: &'s [TalkStep],
) -> Result<(Run<'a>, Talk<'s>), GradeError> {
    let mut talker = Talker {
        steps,
        printed: String::new(),
        unread: 0,
        transcript: Transcript::default(),
        stopped: false,
    };
    let mut bytes_read = 0;
    let mut seen = setup.workspace.converse(setup.job(), &mut |printed| {
        bytes_read += printed.len();
        let screen = talker.read(printed);
        let typed = talker.next_reply();
        let reply = typed.reply();
        talker.transcript.push(screen, typed);
        reply
    })?;
    let screen = talker.read(seen.stdout.get(bytes_read..).unwrap_or_default());
    talker.transcript.push(screen, Typed::Nothing);
    // A program need not wait for the end of its input, if it has all that it wants.
    if let [TalkStep::EndInput, rest @ ..] = talker.steps {
        talker.steps = rest;
        talker.read(&[]);
    }
    seen.stdout = talker.printed.into_bytes();
    let talk = Talk {
        transcript: talker.transcript.render(),
        unmet: talker.steps.first(),
        stopped: talker.stopped,
    };
    Ok((setup.finish(seen), talk))
}

impl Talker<'_> {
    /// Takes in what was printed, and passes each `expect` that it meets.
    fn read(&mut self, printed: &[u8]) -> String {
        let screen = plain_text(printed);
        self.printed += &screen;
        while let [TalkStep::Expect(pattern), rest @ ..] = self.steps
            && let Some(found) = pattern.find(&self.printed[self.unread..])
        {
            self.unread += found.end();
            self.steps = rest;
        }
        screen
    }

    fn next_reply(&mut self) -> Typed {
        let typed = match self.steps.first() {
            Some(TalkStep::Send(line)) => Typed::Line(line.clone()),
            Some(TalkStep::EndInput) => Typed::EndOfInput,
            Some(TalkStep::Expect(_)) | None => {
                self.stopped = true;
                return Typed::Nothing;
            }
        };
        (self.steps, self.unread) = (&self.steps[1..], self.printed.len());
        typed
    }
}
