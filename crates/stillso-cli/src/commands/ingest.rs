//! How do files and folders become documents?
//!
//! A file that cannot be read is named, and the rest go in.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use serde_json::{Value, json};
use stillso::ops::{Documents, Ingested};
use stillso::{Error, ErrorCode, Result, limits};
use stillso_host::terminal;

use super::{input, operation};
use crate::app::App;
use crate::files;
use crate::render::counted;

/// The fields of the operation that this command fills itself.
const FILLED: [&str; 5] = ["name", "text", "source", "access", "idempotency_key"];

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
        .about("Store Markdown, text, HTML and PDF files as searchable documents. Ingesting one again replaces its text.")
        .after_help("With --shared, they are the tenant's knowledge. The status is 1 if any file could not be read.")
        .args([
            paths.help("Files and folders. `-` reads standard input, and needs --name."),
            Arg::new("name")
                .long("name")
                .value_name("NAME")
                .help("The name of the one document. By default, its path from the current folder."),
            names("allow-user", "Only these users, and those in an allowed group, may read it. Repeat it for more."),
            names("allow-group", "Only keys in these groups, and allowed users, may read it. Repeat it for more."),
        ])
}

pub(super) fn run(app: &App, flags: &ArgMatches) -> Result<u8> {
    let (documents, request) = (named_documents(flags)?, request(flags)?);
    let (mut filed, is_named) = (Filed::in_space(app)?, flags.contains_id("name"));
    let bar = terminal::bar("ingesting", documents.len() as u64, "{pos}/{len} files");
    let (mut stored, mut failed) = (Vec::new(), Vec::new());
    for (name, path) in documents {
        bar.set_message(terminal::escape(&name));
        let file = |path: PathBuf| {
            let (mut request, source) = (
                request.clone(),
                path.canonicalize().ok().filter(|_| path != Path::new("-")),
            );
            let source = source.and_then(|path| {
                path.to_str()
                    .filter(|it| it.len() <= limits::NAME)
                    .map(String::from)
            });
            let name = source
                .as_ref()
                .filter(|_| !is_named)
                .map_or(name.clone(), |source| filed.name_for(&name, source));
            request["source"] = json!(source);
            store(app, &name, &path, request)
        };
        match path.and_then(file) {
            Ok(reply) => stored.push(reply),
            Err(error) if !is_about_the_file(&error) => return Err(error),
            Err(error) => {
                bar.suspend(|| terminal::report(&error));
                failed.push(json!({"name": name, "error": error}));
            }
        }
        bar.inc(1);
    }
    bar.finish_and_clear();
    if app.json {
        terminal::print(json!({"results": stored, "failed": failed}))?;
    } else {
        summarise(&stored, failed.len())?;
    }
    Ok((!failed.is_empty()).into())
}

/// The file that each document was read from, by the document's name.
struct Filed(HashMap<String, String>);

impl Filed {
    fn in_space(app: &App) -> Result<Self> {
        let (mut sources, mut request) = (HashMap::new(), Documents::default());
        request.limit = Some(limits::BATCH);
        loop {
            let page = app.run(&request)?;
            let ours = page
                .results
                .into_iter()
                .filter(|it| it.shared == app.scope.shared && it.project == app.scope.project);
            sources.extend(ours.filter_map(|document| Some((document.name, document.source?))));
            request.cursor = page.cursor;
            if request.cursor.is_none() {
                return Ok(Self(sources));
            }
        }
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

fn named_documents(flags: &ArgMatches) -> Result<Vec<(String, Result<PathBuf>)>> {
    let paths: Vec<PathBuf> = flags
        .get_many("paths")
        .into_iter()
        .flatten()
        .cloned()
        .collect();
    match (flags.get_one::<String>("name"), &paths[..]) {
        (Some(name), [path]) if !path.is_dir() => Ok(vec![(name.clone(), Ok(path.clone()))]),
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

fn store(app: &App, name: &str, path: &Path, mut request: Value) -> Result<Ingested> {
    request["text"] = if path == "-" {
        input::standard_input()?
    } else {
        files::read_document(path)?
    }
    .into();
    request["name"] = name.into();
    let reply = app
        .call("ingest", request)
        .map_err(|error| Error::new(error.code, format!("{name}: {error}"), error.hint))?;
    serde_json::from_value(reply).map_err(|cause| {
        Error::new(
            ErrorCode::Internal,
            cause.to_string(),
            "Report this as a fault in Stillso.",
        )
    })
}

/// Any other failure would meet every file alike.
fn is_about_the_file(error: &Error) -> bool {
    matches!(
        error.code,
        ErrorCode::InvalidRequest | ErrorCode::TooLarge | ErrorCode::Io
    )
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
