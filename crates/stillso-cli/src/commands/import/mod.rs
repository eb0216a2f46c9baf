//! How does another tool's export become memory?
//!
//! First every turn is stored and searchable. Then the engine's queue reads facts from them in time order, so old
//! values land in history. Every record has a key, so an import that is run again adds only what is new.

mod tally;
mod writer;

use std::path::{Path, PathBuf};

use clap::{Arg, ArgMatches, Command, value_parser};
use stillso::ops::UndoImport;
use stillso::{Extractor, Result};
use stillso_host::terminal;
use stillso_host::worker::Failed;

use super::input;
use crate::app::App;
use crate::files::import::{self, BlankSubject, Format, Options, SubjectColumn};
use crate::render;
use crate::system::fresh_name;
use tally::Tally;
use writer::Writer;

pub(super) fn command() -> Command {
    let paths = Arg::new("paths")
        .value_name("PATH")
        .num_args(1..)
        .value_parser(value_parser!(PathBuf));
    let format = Arg::new("format")
        .long("format")
        .value_name("FORMAT")
        .value_parser(value_parser!(Format));
    let batch = |name, help| Arg::new(name).long(name).value_name("BATCH").help(help);
    Command::new("import")
        .about("Import chats and memories from ChatGPT, Claude, Claude Code, Mem0 and others. Only what is new is added.")
        .after_help("The status is 1 if a record was damaged and skipped, or if facts are still to be read.")
        .args([
            paths.required_unless_present("undo").help("Files, folders or zip archives. `-` reads standard input."),
            format.hide_possible_values(true).help(
                "Read only this format: chatgpt, claude, claude-code, mcp, mem0, vayl, messages, facts or rules. By default, it is detected.",
            ),
            input::switch("day-first", "Read 03/04/2024 as the 3rd of April.").conflicts_with("month-first"),
            input::switch("month-first", "Read 03/04/2024 as March 4th."),
            input::switch("decimal-comma", "Read 1,250 in a CSV file as one and a quarter.").conflicts_with("decimal-point"),
            input::switch("decimal-point", "Read 1,250 as over a thousand."),
            input::encoding(),
            Arg::new("subject-column").long("subject-column").value_name("NAME").help("The column that says whom each fact is about."),
            input::switch("no-subject", "No column does: every fact is about the user.").conflicts_with("subject-column"),
            Arg::new("blank-subject").long("blank-subject").value_name("WHO").value_parser(["above", "user"]).help(
                "Whom a row with a blank subject is about: the one above it, as under a merged cell, or the user.",
            ),
            input::switch("dry-run", "Count what would be read, and the LLM calls that it would take. Store nothing."),
            Arg::new("only-user").long("only-user").value_name("NAME").help("Of a file with several users, take this one's records."),
            batch("batch", "The name under which it can be undone. By default, one is made."),
            batch("undo", "Remove what that import added.").conflicts_with_all(["paths", "batch", "dry-run"]),
        ])
}

pub(super) fn run(app: &App, flags: &ArgMatches) -> Result<u8> {
    if let Some(batch) = flags.get_one::<String>("undo") {
        return render::draw(app, &app.run(&UndoImport::new(batch))?).map(|()| 0);
    }
    let options = options(flags);
    let dated = || {
        fresh_name::<2>(
            &jiff::Timestamp::now()
                .strftime("%Y%m%d-%H%M%S-")
                .to_string(),
        )
    };
    let batch = (!flags.get_flag("dry-run"))
        .then(|| flags.get_one("batch").cloned().map_or_else(dated, Ok));
    let mut writer = Writer::new(app, batch.transpose()?, flags.get_one("only-user").cloned());
    let mut paths = flags.get_many::<PathBuf>("paths").into_iter().flatten();
    let read = paths.try_for_each(|path| {
        app.require_on_record(path)?;
        read(path, &options, &mut writer)
    });
    let mut tally = writer.tally;
    let outcome = read.and_then(|()| {
        if tally.batch.is_some() {
            extract(app, &mut tally)
        } else {
            estimate(app, &mut tally)
        }
    });
    match outcome {
        Ok(()) => tally
            .show(app)
            .map(|()| (tally.damaged > 0 || tally.pending > 0).into()),
        Err(mut error) => {
            if let Some(batch) = tally.batch.as_ref().filter(|_| tally.stored > 0) {
                error.hint += &format!(
                    " What came before is stored: import again to finish, or remove it with --undo {batch}."
                );
            }
            Err(error)
        }
    }
}

fn options(flags: &ArgMatches) -> Options {
    let either = |yes, no| (flags.get_flag(yes) || flags.get_flag(no)).then(|| flags.get_flag(yes));
    let blank = |who: &String| {
        if who == "above" {
            BlankSubject::Above
        } else {
            BlankSubject::User
        }
    };
    Options {
        format: flags.get_one("format").copied(),
        day_first: either("day-first", "month-first"),
        decimal_comma: either("decimal-comma", "decimal-point"),
        encoding: flags.get_one("encoding").copied(),
        subject_column: match flags.get_one::<String>("subject-column") {
            Some(name) => SubjectColumn::Named(name.clone()),
            None if flags.get_flag("no-subject") => SubjectColumn::None,
            None => SubjectColumn::Usual,
        },
        blank_subject: flags.get_one("blank-subject").map(blank),
    }
}

fn read(path: &Path, options: &Options, writer: &mut Writer) -> Result<()> {
    let bar = terminal::bar("reading", 0, "{decimal_bytes}/{decimal_total_bytes}");
    writer.tally.bar = Some(bar.clone());
    let formats = import::read(path, options, &mut |record| writer.write(record), &bar);
    let flushed = writer.flush();
    bar.finish_and_clear();
    writer
        .tally
        .formats
        .extend(formats?.iter().map(ToString::to_string));
    flushed
}

fn extract(app: &App, tally: &mut Tally) -> Result<()> {
    let bar = terminal::bar("finding facts", 0, "{pos}/{len} texts");
    let mut calls = 0;
    let drained = app.drain(Failed::Retry, |reply| {
        let actions = reply.actions.into_iter();
        actions
            .for_each(|(action, count)| *tally.changes.entry(action).or_default() += count as u64);
        tally.absorb(&[], &reply.notices);
        tally.pending = reply.remaining;
        calls += reply.llm_calls as u64;
        bar.set_length(bar.position() + reply.processed as u64 + reply.remaining);
        bar.inc(reply.processed as u64);
    });
    bar.finish_and_clear();
    tally.llm_calls = calls;
    drained
}

/// The calls that the queue would take: one for each step of it, or more if a step's text outgrows the model.
fn estimate(app: &App, tally: &mut Tally) -> Result<()> {
    let file = &app.config()?.file;
    if let Some(llm) = file
        .llm
        .as_ref()
        .filter(|_| file.extractor() != Extractor::Local && tally.user_bytes > 0)
    {
        // Half of the model's tokens are for the input, at about four bytes each.
        let by_size = llm.context_size.map_or(0, |tokens| {
            tally
                .user_bytes
                .div_ceil((tokens.get() as u64).saturating_mul(2))
        });
        tally.llm_calls = (tally.turns + tally.statements)
            .div_ceil(stillso::limits::QUEUE_STEP as u64)
            .max(by_size);
    }
    Ok(())
}
