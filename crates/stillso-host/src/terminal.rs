//! How does text reach a person?
//!
//! Remembered text cannot move the cursor or forge a line, and a closed pipe is never a panic.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::path::Path;

use anstyle::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressStyle};
use stillso::ops::Drained;
use stillso::{Error, Result};

/// What matters most in a line.
pub const BOLD: Style = Style::new().bold();
/// Labels and remarks.
pub const DIM: Style = Style::new().dimmed();
/// What was added, or works.
pub const GREEN: Style = AnsiColor::Green.on_default();
/// What changed, and hints.
pub const CYAN: Style = AnsiColor::Cyan.on_default();
/// What is in doubt.
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
/// What was removed, or failed.
pub const RED: Style = AnsiColor::Red.on_default();

/// Colours text, if its stream is a terminal that wants colour.
#[derive(Clone, Copy, Default)]
pub struct Ink(bool);

impl Ink {
    /// The ink for `stream`, which obeys `NO_COLOR` and `CLICOLOR_FORCE`.
    pub fn of(stream: &impl IsTerminal) -> Self {
        let set = |name| std::env::var_os(name).filter(|value| !value.is_empty());
        let capable = stream.is_terminal() && set("TERM").is_none_or(|term| term != "dumb");
        Self(
            set("NO_COLOR").is_none()
                && (capable || set("CLICOLOR_FORCE").is_some_and(|force| force != "0")),
        )
    }

    /// `text` in `style`, or as it is if colour is off.
    pub fn paint(self, style: Style, text: impl Display) -> String {
        if self.0 {
            format!("{style}{text}{style:#}")
        } else {
            text.to_string()
        }
    }
}

/// `text` on one line, with control characters and direction overrides written as escapes.
pub fn escape(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for letter in text.chars() {
        match letter {
            '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
                shown.extend(letter.escape_unicode())
            }
            _ if letter.is_control() => shown.extend(letter.escape_default()),
            _ => shown.push(letter),
        }
    }
    shown
}

/// Prints a line on standard output. A reader that has gone away, as `head` does, is no failure.
pub fn print(line: impl Display) -> Result<()> {
    written(writeln!(io::stdout().lock(), "{line}")).map(drop)
}

/// Whether standard output took a write. It is false once its reader has gone.
pub fn written(outcome: io::Result<()>) -> Result<bool> {
    match outcome {
        Ok(()) => Ok(true),
        Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        Err(cause) => Err(Error::io(Path::new("standard output"), &cause)),
    }
}

/// Prints a line on standard error, where a failure has nowhere left to be reported.
pub fn tell(line: impl Display) {
    drop(writeln!(io::stderr().lock(), "{line}"));
}

/// Tells of something that qualifies a result, on standard error.
pub fn notice(text: &str) {
    tell(format_args!(
        "{} {}",
        Ink::of(&io::stderr()).paint(YELLOW, "note:"),
        escape(text)
    ));
}

/// Tells of a failure and its hint, on standard error.
pub fn report(error: &Error) {
    let ink = Ink::of(&io::stderr());
    tell(format_args!(
        "{} {}",
        ink.paint(RED.bold(), format_args!("error[{}]:", error.code)),
        escape(&error.message)
    ));
    tell(format_args!(
        "{} {}",
        ink.paint(CYAN, "hint:"),
        escape(&error.hint)
    ));
}

/// Tells of one step of a worker's reading, if there is anything to tell.
pub fn report_reading(outcome: Result<Drained>) {
    match outcome {
        Ok(drained) => drained.notices.iter().for_each(|text| notice(text)),
        Err(error) => notice(&format!("queued text is kept, and not yet read: {error}")),
    }
}

/// A bar on standard error, drawn only on a terminal. `counts` is an `indicatif` template.
pub fn bar(label: &str, length: u64, counts: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(&format!(
        "{{prefix}} {{bar:24}} {counts}, {{eta}} left {{wide_msg}}"
    ));
    let style = style.unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(length)
        .with_style(style)
        .with_prefix(escape(label))
}
