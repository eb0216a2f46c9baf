//! How do exports, backups and logs travel as files? `export`, `restore`, `restore-backup` and `verify-chain`.
//!
//! An export is one page a line. Every page but the last has a cursor, so a file that was cut short shows it.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use clap::{Arg, ArgMatches, Command, value_parser};
use serde_json::{Value, json};
use stillso::ops::{Chain, Export, Operation, Restore};
use stillso::{Engine, Error, ErrorCode, Result};
use stillso_host::terminal;

use super::input;
use crate::app::{App, reply_of};
use crate::render;

fn file(help: &'static str) -> Arg {
    Arg::new("file")
        .value_name("FILE")
        .value_parser(value_parser!(PathBuf))
        .help(help)
}

/// The file that was named, or `None` for the standard stream.
fn named(flags: &ArgMatches) -> Option<&Path> {
    flags
        .get_one::<PathBuf>("file")
        .map(PathBuf::as_path)
        .filter(|path| *path != "-")
}

pub(super) fn export_command() -> Command {
    Command::new("export")
        .about("Export the tenant's spaces, or those of --user, as JSON lines. They are in the clear, with history and logs.")
        .arg(file("A new file to write. By default, standard output."))
}

pub(super) fn export(app: &App, flags: &ArgMatches) -> Result<u8> {
    app.config()?.require_store()?;
    let Some(path) = named(flags) else {
        return pages(app, |page| {
            terminal::written(writeln!(io::stdout().lock(), "{page}"))
        })
        .map(|_| 0);
    };
    if path.symlink_metadata().is_ok() {
        let message = format!("{} already exists", path.display());
        return Err(Error::new(
            ErrorCode::Conflict,
            message,
            "Choose a new path. An export replaces nothing.",
        ));
    }
    let failed = |cause| Error::io(path, &cause);
    // Only its owner can read the draft, and it gets its name once it is whole.
    let mut draft =
        tempfile::NamedTempFile::new_in(path.parent().unwrap_or(Path::new(""))).map_err(failed)?;
    let spaces = pages(app, |page| {
        draft
            .write_all(format!("{page}\n").as_bytes())
            .map(|()| true)
            .map_err(failed)
    })?;
    draft.as_file().sync_all().map_err(failed)?;
    draft
        .persist_noclobber(path)
        .map_err(|refused| failed(refused.error))?;
    render::show(
        app,
        "export",
        &json!({"file": path.to_string_lossy(), "spaces": spaces}),
    )
    .map(|()| 0)
}

/// Gives each page to `write` while it wants more, and counts the spaces.
fn pages(app: &App, mut write: impl FnMut(&Value) -> Result<bool>) -> Result<usize> {
    let (mut request, mut spaces) = (Export::default(), 0);
    loop {
        let page = app.run(&request)?;
        page.notices.iter().for_each(|text| terminal::notice(text));
        (request.cursor, spaces) = (page.cursor, spaces + page.spaces.len());
        if !write(&json!(page))? || page.cursor.is_none() {
            return Ok(spaces);
        }
    }
}

pub(super) fn restore_command() -> Command {
    Command::new("restore")
        .about("Restore an export into spaces that are empty, with the same ids, history and logs. Running it again finishes it.")
        .arg(file("What `stillso export` wrote. `-` reads standard input.").required(true))
        .arg(input::switch("keys", "Let its access keys work again. By default they arrive revoked."))
}

pub(super) fn restore(app: &App, flags: &ArgMatches) -> Result<u8> {
    let name = named(flags).unwrap_or(Path::new("standard input"));
    let failed = |cause| Error::io(name, &cause);
    let source: Box<dyn BufRead> = match named(flags) {
        Some(path) => Box::new(BufReader::new(File::open(path).map_err(failed)?)),
        None => Box::new(io::stdin().lock()),
    };
    let (mut restored, mut already, mut whole) = (0, 0, false);
    for (line, number) in source.lines().zip(1..) {
        let line = line.map_err(failed)?;
        if line.trim().is_empty() {
            continue;
        }
        let place = format!("{}, line {number}", name.display());
        let page = input::json(&place, &line)?;
        whole = page["cursor"].is_null();
        // By name, so that the engine says what is wrong with a page that is none.
        let reply = app
            .call(
                Restore::NAME,
                json!({"page": page, "keys": flags.get_flag("keys")}),
            )
            .and_then(reply_of::<Restore>)
            .map_err(|error| {
                Error::new(
                    error.code,
                    format!("{place}: {error} (spaces restored before it: {restored})"),
                    error.hint,
                )
            })?;
        reply.notices.iter().for_each(|text| terminal::notice(text));
        restored += reply.restored;
        already += reply.already_restored;
    }
    if !whole {
        let message = format!(
            "{} ends before the export does (spaces restored: {restored})",
            name.display()
        );
        return Err(Error::invalid(
            message,
            "Copy the file again, and restore it again to finish.",
        ));
    }
    render::show(
        app,
        "restore",
        &json!({"restored": restored, "already_restored": already}),
    )
    .map(|()| 0)
}

pub(super) fn restore_backup_command() -> Command {
    Command::new("restore-backup")
        .about("Replace the SQLite store by a backup, once that has verified. The store may be in use, damaged or gone.")
        .args([file("What `stillso backup` wrote.").required(true), input::yes()])
}

pub(super) fn restore_backup(app: &App, flags: &ArgMatches) -> Result<u8> {
    let (config, backup) = (app.config()?, named(flags).unwrap_or(Path::new("-")));
    input::confirm(flags, &format!("replace all that is in {}", config.store))?;
    let found = Engine::restore_backup(&config.options()?, backup)?;
    terminal::notice(
        "Whatever was erased or revoked since that backup is back. Erase or revoke it again.",
    );
    render::show(
        app,
        "restore-backup",
        &json!({"spaces": found.spaces, "events": found.events}),
    )
    .map(|()| 0)
}

pub(super) fn verify_chain_command() -> Command {
    let key = Arg::new("public-key")
        .long("public-key")
        .value_name("HEX")
        .required(true);
    Command::new("verify-chain")
        .about("Check an exported log with the public key alone. It needs no store and no keyring.")
        .arg(file("What `stillso chain` printed.").required(true))
        .arg(key.help("The store's public key, from `stillso init`. Use your own copy, not the one in the file."))
}

pub(super) fn verify_chain(app: &App, flags: &ArgMatches) -> Result<u8> {
    let key = flags
        .get_one::<String>("public-key")
        .map_or("", |key| key.trim());
    if !hex::decode(key).is_ok_and(|key| key.len() == 32) {
        return Err(Error::invalid(
            "the public key is not 64 hex digits",
            "`stillso init` prints it.",
        ));
    }
    let json = named(flags).map_or_else(
        || input::json("standard input", &input::standard_input()?),
        input::json_file,
    )?;
    let chain: Chain = serde_json::from_value(json).map_err(|_| {
        Error::invalid(
            "the file is not an exported log",
            "Give it what `stillso chain` printed.",
        )
    })?;
    stillso::verify_chain(&chain, key)?;
    let head = &chain.head;
    let reply = json!({"ok": true, "space": head.space, "events": head.seq, "hash": head.hash, "signed_at": head.at});
    render::show(app, "verify-chain", &reply).map(|()| 0)
}
