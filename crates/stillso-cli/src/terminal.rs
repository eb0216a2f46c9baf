//! How does text reach a person?
//!
//! Remembered text cannot move the cursor or forge a line, and a closed pipe is never a panic.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::path::Path;

use clap::builder::styling::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressStyle};
use stillso::{Error, Result};

pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const DIM: Style = Style::new().dimmed();
pub(crate) const GREEN: Style = AnsiColor::Green.on_default();
pub(crate) const CYAN: Style = AnsiColor::Cyan.on_default();
pub(crate) const YELLOW: Style = AnsiColor::Yellow.on_default();
pub(crate) const RED: Style = AnsiColor::Red.on_default();

/// Colours text, if its stream is a terminal that wants colour.
#[derive(Clone, Copy, Default)]
pub(crate) struct Ink(bool);

impl Ink {
    pub fn of(stream: &impl IsTerminal) -> Self {
        let set = |name| std::env::var_os(name).filter(|value| !value.is_empty());
        let capable = stream.is_terminal() && set("TERM").is_none_or(|term| term != "dumb");
        Self(
            set("NO_COLOR").is_none()
                && (capable || set("CLICOLOR_FORCE").is_some_and(|force| force != "0")),
        )
    }

    pub fn paint(self, style: Style, text: impl Display) -> String {
        if self.0 {
            format!("{style}{text}{style:#}")
        } else {
            text.to_string()
        }
    }
}

/// `text` on one line, with control characters and direction overrides written as escapes.
pub(crate) fn escape(text: &str) -> String {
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
pub(crate) fn print(line: impl Display) -> Result<()> {
    written(writeln!(io::stdout().lock(), "{line}")).map(drop)
}

/// Whether standard output took a write. It is false once its reader has gone.
pub(crate) fn written(outcome: io::Result<()>) -> Result<bool> {
    match outcome {
        Ok(()) => Ok(true),
        Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        Err(cause) => Err(Error::io(Path::new("standard output"), &cause)),
    }
}

/// Prints a line on standard error, where a failure has nowhere left to be reported.
pub(crate) fn tell(line: impl Display) {
    drop(writeln!(io::stderr().lock(), "{line}"));
}

pub(crate) fn notice(text: &str) {
    tell(format_args!(
        "{} {}",
        Ink::of(&io::stderr()).paint(YELLOW, "note:"),
        escape(text)
    ));
}

pub(crate) fn report(error: &Error) {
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

/// A bar on standard error, drawn only on a terminal. `counts` is an `indicatif` template.
pub(crate) fn bar(label: &str, length: u64, counts: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(&format!(
        "{{prefix}} {{bar:24}} {counts}, {{eta}} left {{wide_msg}}"
    ));
    let style = style.unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(length)
        .with_style(style)
        .with_prefix(escape(label))
}
