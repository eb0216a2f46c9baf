//! How do files and folders become documents?
//!
//! A file that cannot be read is named, and the rest go in. So is a folder's file that is empty or no document.
//! In a repository, documents belong to its project and are
//! named from its root, and what git ignores is left out. A folder that is ingested again loses the files that are gone.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use serde_json::{Value, json};
use stillso::ops::{Document, Documents, Forget, Ingested};
use stillso::{Error, ErrorCode, Result, limits};
use stillso_host::terminal;

use super::{input, operation};
use crate::app::App;
use crate::files::{self, Listing, Text};
use crate::render::counted;

/// The fields of the operation that this command fills itself.
const FILLED: [&str; 5] = ["name", "text", "source", "access", "idempotency_key"];
/// Names of files of other kinds that are printed. A repository has thousands, and the JSON reply lists them all.
const NAMED: usize = 10;

pub(super) fn command() -> Command {
    let names = |name, help| {
        Arg::new(name)
            .long(name)
            .value_name("NAME")
            .action(ArgAction::Append)
            .help(help)
    };
    let paths = Arg::new("paths")
        .value_name("PATH")
        .num_args(1..)
        .required(true)
        .value_parser(value_parser!(PathBuf));
    operation::describe(Command::new("ingest"), "ingest", &FILLED)
        .about("Store Markdown, text, HTML, PDF, Word and Excel files as searchable documents. Ingesting one again replaces its text.")
        .after_help("With --shared, they are the tenant's knowledge. The status is 1 if any file could not be read.")
        .args([
            paths.help("Files and folders. `-` reads standard input, and needs --name."),
            Arg::new("name")
                .long("name")
                .value_name("NAME")
                .help("The name of the one document. By default, its path from its repository's root or the current folder."),
            input::encoding(),
            names("allow-user", "Only these users, and those in an allowed group, may read it. Repeat it for more."),
            names("allow-group", "Only keys in these groups, and allowed users, may read it. Repeat it for more."),
        ])
}

pub(super) fn run(app: &App, flags: &ArgMatches) -> Result<u8> {
    let (Listing { documents, others }, request) = (named_documents(flags)?, request(flags)?);
    let paths: Vec<_> = flags
        .get_many::<PathBuf>("paths")
        .into_iter()
        .flatten()
        .filter_map(|path| path.canonicalize().ok())
        .collect();
    // The project is that of the files, wherever this is run from.
    let (mut app, here) = (app.clone(), std::env::current_dir().unwrap_or_default());
    let unplaced = app.clone();
    app.enter(paths.first().unwrap_or(&here))?;
    let (mut filed, is_named) = (Filed::in_space(&app)?, flags.contains_id("name"));
    // What was filed with no project stays where its readers know it.
    let filed_apart = app
        .place
        .as_ref()
        .map(|_| Filed::in_space(&unplaced))
        .transpose()?;
    let bar = terminal::bar("ingesting", documents.len() as u64, "{pos}/{len} files");
    let (mut stored, mut failed) = (Vec::new(), Vec::new());
    let (mut empty, mut emptied) = (Vec::new(), HashSet::new());
    for (name, path) in documents {
        bar.set_message(terminal::escape(&name));
        let file = |path: PathBuf| {
            app.require_on_record(&path)?;
            let source = path.canonicalize().ok().filter(|_| path != Path::new("-"));
            let source = source.and_then(|path| {
                path.to_str()
                    .filter(|it| it.len() <= limits::NAME)
                    .map(String::from)
            });
            let text = read(&path, flags)?;
            if text.text.trim().is_empty() {
                // Only a file that was asked for by name is expected to say something.
                if path.canonicalize().is_ok_and(|path| !paths.contains(&path))
                    && path != Path::new("-")
                {
                    emptied.extend(source);
                    return Ok(None);
                }
                let message = format!("{}: the file holds no text", path.display());
                return Err(Error::invalid(message, "Check that it was saved whole."));
            }
            let store = |app: &App, name: &str, request| store(app, name, text, request).map(Some);
            let mut request = request.clone();
            request["source"] = json!(source);
            let Some(source) = source.filter(|_| !is_named) else {
                return store(&app, &name, request);
            };
            if let Some(name) = filed_apart
                .as_ref()
                .and_then(|apart| apart.name_of(&source))
            {
                return store(&unplaced, name, request);
            }
            let within = app
                .place
                .as_ref()
                .and_then(|place| Path::new(&source).strip_prefix(&place.root).ok());
            match within.map(|path| path.to_string_lossy().replace('\\', "/")) {
                Some(name) => store(&app, &name, request),
                None => store(&app, &filed.name_for(&name, &source), request),
            }
        };
        match path.and_then(file) {
            Ok(Some(reply)) => stored.push(reply),
            Ok(None) => empty.push(name),
            Err(error) if !is_about_the_file(&error) => return Err(error),
            Err(error) => {
                bar.suspend(|| terminal::report(&error));
                failed.push((name, error));
            }
        }
        bar.inc(1);
    }
    // A file that could not be read is still there, and a folder that could not be may hide some.
    let is_whole = failed.iter().all(|(_, error)| error.code != ErrorCode::Io);
    let is_gone = |source: &String| {
        let is_under = paths
            .iter()
            .any(|folder| folder.is_dir() && Path::new(source).starts_with(folder));
        emptied.contains(source) || (is_whole && is_under && !Path::new(source).exists())
    };
    let mut dropped = drop_gone(&app, &is_gone)?;
    if filed_apart.is_some() {
        dropped.extend(drop_gone(&unplaced, &is_gone)?);
    }
    let failed: Vec<_> = failed
        .into_iter()
        .map(|(name, error)| json!({"name": name, "error": error}))
        .collect();
    bar.finish_and_clear();
    if app.json {
        let causes = [(&empty, "empty"), (&others, "not a document")];
        let skipped: Vec<_> = causes
            .iter()
            .flat_map(|(names, cause)| {
                names
                    .iter()
                    .map(move |name| json!({"name": name, "cause": cause}))
            })
            .collect();
        terminal::print(
            json!({"results": stored, "failed": failed, "dropped": dropped, "skipped": skipped}),
        )?;
    } else {
        summarise(&stored, failed.len())?;
        name_skipped(&empty, &others)?;
        for name in &dropped {
            terminal::print(format_args!(
                "{:<12}{}   its file is gone or empty",
                "dropped",
                terminal::escape(name)
            ))?;
        }
    }
    Ok((!failed.is_empty()).into())
}

/// The documents of the space and the project that were read from files.
fn from_files(app: &App) -> Result<Vec<(Document, String)>> {
    let (mut documents, mut request) = (Vec::new(), Documents::default());
    request.limit = Some(limits::BATCH);
    loop {
        let page = app.run(&request)?;
        let is_ours = |it: &Document| {
            (it.shared, &it.team, it.project.is_some())
                == (
                    app.scope.shared,
                    &app.scope.team,
                    app.scope.project.is_some(),
                )
        };
        documents.extend(
            page.results
                .into_iter()
                .filter(is_ours)
                .filter_map(|it| Some((it.clone(), it.source?))),
        );
        request.cursor = page.cursor;
        if request.cursor.is_none() {
            return Ok(documents);
        }
    }
}

/// Takes out of recall each document whose file `is_gone`, and gives their names.
fn drop_gone(app: &App, is_gone: &dyn Fn(&String) -> bool) -> Result<Vec<String>> {
    let gone = from_files(app)?
        .into_iter()
        .filter(|(_, source)| is_gone(source));
    gone.map(|(document, _)| app.run(&Forget::id(document.id)).map(|_| document.name))
        .collect()
}

/// The file that each document was read from, by the document's name.
struct Filed(HashMap<String, String>);

impl Filed {
    fn in_space(app: &App) -> Result<Self> {
        Ok(Self(
            from_files(app)?
                .into_iter()
                .map(|(document, source)| (document.name, source))
                .collect(),
        ))
    }

    fn name_of(&self, source: &str) -> Option<&String> {
        self.0
            .iter()
            .find(|(_, file)| *file == source)
            .map(|(name, _)| name)
    }

    /// The usual name, with as many of its folders as keep it apart from another file's. A file that is gone has moved.
    fn name_for(&mut self, usual: &str, source: &str) -> String {
        let folders = source
            .rmatch_indices(['/', '\\'])
            .map(|(at, _)| source[at + 1..].replace('\\', "/"));
        let mut names = [usual.to_owned()]
            .into_iter()
            .chain(folders.filter(|name| name.len() > usual.len()));
        let own = names
            .clone()
            .find(|name| self.0.get(name).is_some_and(|file| file == source));
        let is_free = |name: &String| {
            self.0
                .get(name)
                .is_none_or(|file| !Path::new(file).exists())
        };
        let name = own
            .or_else(|| names.find(is_free))
            .unwrap_or_else(|| source.into());
        self.0.insert(name.clone(), source.into());
        name
    }
}

fn named_documents(flags: &ArgMatches) -> Result<Listing> {
    let paths: Vec<PathBuf> = flags
        .get_many("paths")
        .into_iter()
        .flatten()
        .cloned()
        .collect();
    match (flags.get_one::<String>("name"), &paths[..]) {
        (Some(name), [path]) if !path.is_dir() => Ok(Listing {
            documents: vec![(name.clone(), Ok(path.clone()))],
            others: Vec::new(),
        }),
        (Some(_), _) => Err(Error::invalid(
            "--name names one document",
            "Give one file, or leave --name out.",
        )),
        _ if paths.iter().any(|path| path == "-") => {
            Err(Error::invalid("standard input has no name", "Add --name."))
        }
        _ => Ok(files::documents(&paths)),
    }
}

fn request(flags: &ArgMatches) -> Result<Value> {
    let mut request = operation::request("ingest", flags, &FILLED)?;
    let [users, groups] = ["allow-user", "allow-group"].map(|name| {
        flags
            .get_many::<String>(name)
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
    });
    if !users.is_empty() || !groups.is_empty() {
        request["access"] = json!({"users": users, "groups": groups});
    }
    Ok(request)
}

fn read(path: &Path, flags: &ArgMatches) -> Result<Text> {
    if path == "-" {
        input::standard_input().map(Text::from)
    } else {
        files::read_document(path, flags.get_one("encoding").copied())
    }
}

fn store(app: &App, name: &str, text: Text, mut request: Value) -> Result<Ingested> {
    request["text"] = text.text.into();
    request["name"] = name.into();
    let reply = app
        .call("ingest", request)
        .map_err(|error| Error::new(error.code, format!("{name}: {error}"), error.hint))?;
    let mut reply: Ingested = serde_json::from_value(reply).map_err(|cause| {
        Error::new(
            ErrorCode::Internal,
            cause.to_string(),
            "Report this as a fault in Stillso.",
        )
    })?;
    reply.notices.extend(
        text.notices
            .iter()
            .map(|notice| format!("{name}: {notice}")),
    );
    Ok(reply)
}

/// Any other failure would meet every file alike.
fn is_about_the_file(error: &Error) -> bool {
    matches!(
        error.code,
        ErrorCode::InvalidRequest | ErrorCode::TooLarge | ErrorCode::Io
    )
}

fn name_skipped(empty: &[String], others: &[String]) -> Result<()> {
    let skipped = |name: &str, cause| {
        terminal::print(format_args!(
            "{:<12}{}   {cause}",
            "skipped",
            terminal::escape(name)
        ))
    };
    empty
        .iter()
        .try_for_each(|name| skipped(name, "it is empty"))?;
    for name in others.iter().take(NAMED) {
        skipped(
            name,
            "not a document; give its own path to store it as text",
        )?;
    }
    match others.len().saturating_sub(NAMED) {
        0 => Ok(()),
        more => skipped(&counted(more as u64, "more file"), "--json names them all"),
    }
}

fn summarise(stored: &[Ingested], failed: usize) -> Result<()> {
    for reply in stored {
        let action = match (reply.unchanged, reply.replaced) {
            (true, _) => "unchanged",
            (_, true) => "replaced",
            _ => "added",
        };
        reply
            .notices
            .iter()
            .for_each(|notice| terminal::notice(notice));
        if let Some(document) = &reply.document {
            let (name, chunks) = (
                terminal::escape(&document.name),
                counted(document.chunks as u64, "chunk"),
            );
            terminal::print(format_args!("{action:<12}{name}   {chunks}"))?;
        }
    }
    if failed > 0 {
        terminal::tell(format_args!(
            "{} could not be read.",
            counted(failed as u64, "file")
        ));
    }
    Ok(())
}
