//! Reads what Python, Java and Rust print when a program dies, or is asked where it is.

use super::fault::{Effect, Fault, Frame, pattern};
use super::place::FaultKind as Kind;

/// The last fault that the lines report.
pub fn fault(lines: &[&str]) -> Option<Fault> {
    (0..lines.len()).rev().find_map(|at| {
        let (line, rest) = (lines[at], &lines[at + 1..]);
        // On a terminal the first line may follow a prompt.
        if line.ends_with("Traceback (most recent call last):") {
            Some(python_exception(rest))
        } else if line.contains("Fatal Python error: ") {
            Some(python_dump(rest))
        } else if let Some((_, thread)) = line.split_once("Exception in thread \"") {
            Some(java_exception(thread.split_once("\" ")?.1, rest))
        } else if line.starts_with("\"main\" #") {
            let stack = rest.iter().take_while(|line| !line.is_empty());
            Some(Fault::abort().with_stack(stack.filter_map(|line| java_frame(line))))
        } else if line.contains(" panicked at ") {
            rust_panic(line, rest)
        } else {
            None
        }
    })
}

fn python_frame(line: &str) -> Option<Frame> {
    let found = pattern!(r#"^  File "(.+)", line ([0-9]+)(?:,? in (.+))?$"#).captures(line)?;
    // `<module>` and `<listcomp>` are not functions that the student wrote.
    let function = found.get(3).map(|name| name.as_str());
    Frame::source(
        &found[1],
        &found[2],
        function.filter(|name| !name.starts_with('<')),
    )
}

fn python_exception(lines: &[&str]) -> Fault {
    let indented = lines
        .iter()
        .take_while(|line| line.starts_with(' '))
        .count();
    let said = lines.get(indented).copied().unwrap_or("an exception");
    let kind = match said.split(':').next().unwrap_or_default() {
        "RecursionError" => Kind::StackOverflow,
        "ZeroDivisionError" => Kind::DivisionByZero,
        "IndexError" => Kind::OutOfBounds,
        "AssertionError" => Kind::Assertion,
        "MemoryError" => Kind::OutOfMemory,
        _ if said.contains("'NoneType'") => Kind::NullPointer,
        _ => Kind::Exception,
    };
    let stack = lines[..indented]
        .iter()
        .rev()
        .filter_map(|line| python_frame(line));
    uncaught(kind, "raises", said).with_stack(stack)
}

/// `faulthandler` lists the threads, each with its innermost call first.
fn python_dump(lines: &[&str]) -> Fault {
    let current = lines
        .iter()
        .skip_while(|line| !line.starts_with("Current thread"));
    let stack = current.take_while(|line| !line.is_empty());
    Fault::abort().with_stack(stack.filter_map(|line| python_frame(line)))
}

fn java_frame(line: &str) -> Option<Frame> {
    let frame = pattern!(r"^\s+at ((?:[^./(]+\.)*)([^./(]+)\.([^./(]+)\((.+):([0-9]+)\)$");
    // A frame of the JDK starts with its module and a slash, or before Java 9 with its package.
    let (_, [package, class, method, file, line]) = frame.captures(line)?.extract();
    if ["java.", "javax.", "jdk.", "sun."]
        .iter()
        .any(|jdk| package.starts_with(jdk))
    {
        return None;
    }
    let file = package.replace('.', "/") + file;
    Frame::source(&file, line, Some(&format!("{class}.{method}")))
}

/// A wrapped exception is told by its deepest cause, whose stack goes on in those around it.
fn java_exception<'a>(mut said: &'a str, lines: &[&'a str]) -> Fault {
    let mut stacks = vec![Vec::new()];
    for line in lines {
        if let Some(cause) = line.strip_prefix("Caused by: ") {
            said = cause;
            stacks.push(Vec::new());
        } else if let Some(stack) = stacks.last_mut() {
            stack.extend(java_frame(line));
        }
    }
    let said = said.trim_start_matches("java.lang.");
    let kind = match said.split(':').next().unwrap_or_default() {
        "StackOverflowError" => Kind::StackOverflow,
        "NullPointerException" => Kind::NullPointer,
        "AssertionError" => Kind::Assertion,
        "OutOfMemoryError" => Kind::OutOfMemory,
        name if name.ends_with("IndexOutOfBoundsException") => Kind::OutOfBounds,
        _ if said.ends_with("by zero") => Kind::DivisionByZero,
        _ => Kind::Exception,
    };
    uncaught(kind, "throws", said).with_stack(stacks.into_iter().rev().flatten())
}

fn rust_panic(first: &str, lines: &[&str]) -> Option<Fault> {
    let (_, [file, line]) = pattern!(r" panicked at (.+):([0-9]+):[0-9]+:$")
        .captures(first)?
        .extract();
    let said = lines.first().copied().unwrap_or_default();
    let kind = match said {
        _ if said.contains("out of bounds") || said.contains("out of range") => Kind::OutOfBounds,
        _ if said.ends_with("by zero") || said.ends_with("of zero") => Kind::DivisionByZero,
        _ if said.starts_with("assertion") => Kind::Assertion,
        _ => Kind::Exception,
    };
    // In a backtrace, a frame is its function on one line and its place on the next.
    let backtrace = lines.windows(2).filter_map(|pair| {
        let (_, [function]) = pattern!(r"^ +[0-9]+: (.+)$").captures(pair[0])?.extract();
        let (_, [file, line]) = pattern!(r"^ +at (.+):([0-9]+):[0-9]+$")
            .captures(pair[1])?
            .extract();
        Frame::source(file, line, Some(function))
    });
    let stack = backtrace.chain(Frame::source(file, line, None));
    Some(uncaught(kind, "panics:", said).with_stack(stack))
}

fn uncaught(kind: Kind, verb: &str, said: &str) -> Fault {
    let what = match kind {
        Kind::StackOverflow => format!("overflows the stack with calls that go too deep ({said})"),
        _ => format!("{verb} {said}"),
    };
    Fault::new(kind, Effect::Fatal, what)
}
