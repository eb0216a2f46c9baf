//! What does a command read beside its arguments?
//!
//! Standard input, JSON files and a person's consent. No error here quotes what was read.

use std::fs::File;
use std::io::{self, BufRead, IsTerminal, Read, Write};
use std::path::Path;

use clap::{Arg, ArgAction, ArgMatches};
use encoding_rs::Encoding;
use serde_json::Value;
use stillso::{Error, ErrorCode, Result, limits};

use crate::files;

/// Bytes in a request: room for the largest document, with its escapes.
const MOST: u64 = 4 * limits::DOCUMENT as u64;

fn bounded(name: &Path, source: impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if source
        .take(MOST + 1)
        .read_to_end(&mut bytes)
        .map_err(|cause| Error::io(name, &cause))? as u64
        > MOST
    {
        let message = format!("{} holds more than {} MiB", name.display(), MOST >> 20);
        return Err(Error::new(
            ErrorCode::TooLarge,
            message,
            "Split it, or send less.",
        ));
    }
    Ok(bytes)
}

/// All of standard input, without the line break that ends it.
pub(super) fn standard_input() -> Result<String> {
    let text = String::from_utf8(bounded(Path::new("standard input"), io::stdin().lock())?)
        .map_err(|cause| {
            let message = format!(
                "byte {} of standard input is not UTF-8",
                cause.utf8_error().valid_up_to() + 1
            );
            Error::invalid(
                message,
                "Convert it to UTF-8, or give the file to `stillso ingest`.",
            )
        })?;
    let text = text.trim_start_matches('\u{feff}');
    Ok(text
        .strip_suffix("\r\n")
        .or(text.strip_suffix('\n'))
        .unwrap_or(text)
        .into())
}

pub(super) fn json_file(path: &Path) -> Result<Value> {
    let bytes = bounded(
        path,
        File::open(path).map_err(|cause| Error::io(path, &cause))?,
    )?;
    json(&path.display().to_string(), &files::decode(&bytes)?)
}

pub(super) fn json(what: &str, text: &str) -> Result<Value> {
    stillso_host::json::parse(what, text.as_bytes())
}

/// The next line that is not blank, or an error in its place if it is too long.
pub(crate) fn next_line(input: &mut impl BufRead) -> io::Result<Option<Result<Vec<u8>>>> {
    let mut line = Vec::new();
    while line.trim_ascii().is_empty() {
        line.clear();
        let length = input.take(MOST + 1).read_until(b'\n', &mut line)? as u64;
        if length == 0 {
            return Ok(None);
        }
        if length > MOST && !line.ends_with(b"\n") {
            input.skip_until(b'\n')?;
            let message = format!("the line is longer than {} MiB", MOST >> 20);
            return Ok(Some(Err(Error::new(
                ErrorCode::TooLarge,
                message,
                "Split the request.",
            ))));
        }
    }
    Ok(Some(Ok(line)))
}

/// A flag that takes no value.
pub(crate) fn switch(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name)
        .long(name)
        .action(ArgAction::SetTrue)
        .help(help)
}

pub(super) fn encoding() -> Arg {
    let named = |name: &str| {
        Encoding::for_label_no_replacement(name.as_bytes())
            .ok_or("try a name such as windows-1250 or shift_jis")
    };
    Arg::new("encoding")
        .long("encoding")
        .value_name("NAME")
        .value_parser(named)
        .help("The encoding of files that are not UTF-8, such as windows-1250. By default, it is told from the text.")
}

pub(super) fn yes() -> Arg {
    switch("yes", "Do not ask first.").short('y')
}

/// Goes on only with `--yes`, or if the person at the terminal agrees to `deed`.
pub(super) fn confirm(flags: &ArgMatches, deed: &str) -> Result<()> {
    if flags.get_flag("yes") {
        return Ok(());
    }
    if !io::stdin().is_terminal() {
        return Err(Error::invalid(
            format!("this would {deed}, and cannot be undone"),
            "Add --yes to go on.",
        ));
    }
    drop(write!(
        io::stderr(),
        "This will {}. It cannot be undone. Go on? [y/N] ",
        stillso_host::terminal::escape(deed)
    ));
    let mut answer = String::new();
    if io::stdin().read_line(&mut answer).is_ok()
        && ["y", "yes"].contains(&answer.trim().to_lowercase().as_str())
    {
        return Ok(());
    }
    Err(Error::invalid(
        "nothing was changed",
        "Answer y, or add --yes, to go on.",
    ))
}
