//! Questions and answers, through a pipe or at a terminal.

use std::error::Error;
use std::ffi::OsString;
use std::fmt::Display;
use std::io::{self, BufRead, IsTerminal, Read, Write};
use std::process::ExitCode;
use std::time::Duration;
use std::{env, iter, thread};

use anstream::{AutoStream, ColorChoice};

use super::files::{Disk, Files};
use super::text::{BYTE_ORDER_MARK, END_OF_TEXT};
use super::view::{STRONG, WARNING, styled};

/// The most bytes in an answer.
const LONGEST_LINE: usize = 1000;
/// The lines of a standard terminal, which a board, its messages and the question must share.
const SCREEN_LINES: usize = 24;
/// The most messages that a redrawn screen repeats under the board.
const MESSAGE_LINES: usize = 8;
/// How long a move that nobody typed stays on the screen.
const PAUSE: Duration = Duration::from_millis(500);
const CLEAR_SCREEN: &str = "\x1b[H\x1b[J";

/// What ends a program with exit status 1.
pub(super) type Failure = Box<dyn Error>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Screen {
    Pipe,
    /// A terminal that wants no escape codes, as `NO_COLOR` or `TERM=dumb` say.
    PlainTerminal,
    ColourTerminal,
}

/// A program's three streams.
///
/// Printing never fails, so that a closed stdout cannot cost the builder its board. The first
/// error is kept for the exit status.
pub struct Console<'a> {
    input: &'a mut dyn BufRead,
    output: &'a mut dyn Write,
    errors: &'a mut dyn Write,
    screen: Screen,
    /// The board on a colour screen.
    picture: Vec<String>,
    /// What was said since the last answer, and so must outlive a redraw.
    messages: Vec<String>,
    output_error: Option<io::Error>,
}

/// Runs a program on this process's arguments, streams and working folder.
pub fn run_on_stdio(program: fn(&[OsString], &mut Console, &mut dyn Files) -> u8) -> ExitCode {
    let args: Vec<OsString> = env::args_os().skip(1).collect();
    let (mut stdin, mut stderr) = (io::stdin().lock(), io::stderr());
    let screen = if !(stdin.is_terminal() && io::stdout().is_terminal()) {
        Screen::Pipe
    } else if AutoStream::choice(&io::stdout()) == ColorChoice::Never {
        Screen::PlainTerminal
    } else {
        Screen::ColourTerminal
    };
    // On Windows, this stream turns the console's escape codes on.
    let mut stdout = anstream::stdout();
    let mut console = Console::plain(&mut stdin, &mut stdout, &mut stderr);
    console.screen = screen;
    program(&args, &mut console, &mut Disk).into()
}

impl<'a> Console<'a> {
    pub fn plain(
        input: &'a mut dyn BufRead,
        output: &'a mut dyn Write,
        errors: &'a mut dyn Write,
    ) -> Self {
        Self {
            input,
            output,
            errors,
            screen: Screen::Pipe,
            picture: Vec::new(),
            messages: Vec::new(),
            output_error: None,
        }
    }

    /// Parses the arguments, runs `body`, reports its failure, and gives the exit status.
    pub(super) fn run<Options: clap::Parser>(
        &mut self,
        name: &str,
        args: &[OsString],
        body: impl FnOnce(Options, &mut Self) -> Result<(), Failure>,
    ) -> u8 {
        let outcome = match Options::try_parse_from(iter::once(&name.into()).chain(args)) {
            Ok(options) => body(options, self),
            Err(error) => Err(error.into()),
        };
        let (status, message) = match outcome.map_err(|error| error.downcast::<clap::Error>()) {
            Ok(()) => (0, String::new()),
            Err(Ok(usage)) if usage.use_stderr() => (2, usage.to_string()),
            Err(Ok(help)) => {
                self.print(&help.to_string());
                (0, String::new())
            }
            Err(Err(failure)) => (1, format!("{name}: {failure}\n")),
        };
        let (status, message) = match &self.output_error {
            Some(error) if status == 0 => (1, format!("{name}: cannot print: {error}\n")),
            _ => (status, message),
        };
        // If stderr is closed too, only the status is left to tell.
        let _ = self.errors.write_all(message.as_bytes());
        status
    }

    pub(super) fn is_terminal(&self) -> bool {
        self.screen != Screen::Pipe
    }

    pub(super) fn has_colour(&self) -> bool {
        self.screen == Screen::ColourTerminal
    }

    /// Fails once nobody can see what is printed.
    pub(super) fn check_output(&self) -> Result<(), Failure> {
        match &self.output_error {
            Some(error) => Err(format!("cannot print: {error}").into()),
            None => Ok(()),
        }
    }

    fn print(&mut self, text: &str) {
        let printed = self.output.write_all(text.as_bytes());
        if let Err(error) = printed.and_then(|()| self.output.flush()) {
            self.output_error.get_or_insert(error);
        }
    }

    pub(super) fn say(&mut self, message: impl Display) {
        let text = format!("{message}\n");
        self.print(&text);
        self.messages
            .extend(text.split_inclusive('\n').map(str::to_owned));
        self.keep_messages(MESSAGE_LINES);
    }

    /// Lets the next redraw repeat only this many of the latest messages.
    pub(super) fn keep_messages(&mut self, lines: usize) {
        self.messages
            .drain(..self.messages.len().saturating_sub(lines));
    }

    pub(super) fn say_in(&mut self, style: anstyle::Style, message: impl Display) {
        if self.has_colour() {
            self.say(styled(style, message));
        } else {
            self.say(message);
        }
    }

    pub(super) fn refuse(&mut self, reason: impl Display) {
        self.say_in(WARNING, format_args!("Refused: {reason}."));
    }

    /// Shows a board: on a cleared screen where there is colour, or else after what came before.
    pub(super) fn draw(&mut self, picture: Vec<String>) {
        if self.has_colour() {
            self.picture = picture;
            self.repaint();
        } else {
            self.print(&format!("\n{}\n", picture.join("\n")));
        }
    }

    /// Paints the board and as many of the latest messages as will not scroll it away.
    fn repaint(&mut self) {
        let room = SCREEN_LINES.saturating_sub(self.picture.len() + 1);
        let messages = &self.messages[self.messages.len().saturating_sub(room)..];
        let gap = if messages.len() < room { "\n" } else { "" };
        let (picture, messages) = (self.picture.join("\n"), messages.concat());
        self.print(&format!("{CLEAR_SCREEN}{picture}\n{gap}{messages}"));
    }

    pub(super) fn pause(&self) {
        thread::sleep(PAUSE);
    }

    /// The next answer that is not blank, or `None` at the end of input.
    pub(super) fn ask(&mut self, question: &str) -> Option<String> {
        loop {
            if !self.picture.is_empty() {
                self.repaint();
            }
            if self.has_colour() {
                self.print(&format!("{}: ", styled(STRONG, question)));
            } else {
                self.print(&format!("{question}: "));
            }
            let line = self.read_line();
            self.messages.clear();
            // A terminal has echoed the Enter key, if there was one.
            if !self.is_terminal() || line.is_none() {
                self.print("\n");
            }
            let line = line?;
            if line.len() > LONGEST_LINE {
                self.refuse(format_args!("that line is over {LONGEST_LINE} bytes long"));
                continue;
            }
            let text = String::from_utf8_lossy(&line);
            match text.trim_start_matches(BYTE_ORDER_MARK).trim() {
                "" => {}
                answer if answer.starts_with(END_OF_TEXT) => return None,
                answer => return Some(answer.to_owned()),
            }
        }
    }

    /// Asks until `accept` takes an answer, explaining each that it does not.
    pub(super) fn ask_until<T, Reason: Display>(
        &mut self,
        question: &str,
        mut accept: impl FnMut(&str) -> Result<T, Reason>,
    ) -> Option<T> {
        loop {
            match accept(&self.ask(question)?) {
                Ok(value) => return Some(value),
                Err(reason) => self.refuse(reason),
            }
        }
    }

    /// A line without its end, cut just past the limit. A failed read, such as a terminal that
    /// hangs up, is the end of input.
    fn read_line(&mut self) -> Option<Vec<u8>> {
        let mut line = Vec::new();
        let mut start = (&mut *self.input).take(LONGEST_LINE as u64 + 1);
        if start.read_until(b'\n', &mut line).ok()? == 0 {
            return None;
        }
        line.pop_if(|last| *last == b'\n');
        if line.len() > LONGEST_LINE {
            self.input.skip_until(b'\n').ok()?;
        }
        Some(line)
    }
}
