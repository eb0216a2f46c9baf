//! How is the inspector opened on this machine?
//!
//! It listens on the loopback address alone, and answers only to that address's names.

use std::io::{IsTerminal, Write};
use std::path::Path;
use std::process::Stdio;
use std::sync::Arc;

use clap::{Arg, ArgMatches, Command, value_parser};
use serde_json::json;
use stillso::{Engine, Error, Options, Result, Scope};
use stillso_host::terminal;
use tempfile::NamedTempFile;

use super::link::Link;
use super::story;
use crate::app::App;
use crate::commands::input::switch;
use crate::http::{self, Settings};

pub(crate) fn command() -> Command {
    Command::new("ui")
        .about("Look at the memory, and correct it, in a browser")
        .args(flags())
}

pub(crate) fn flags() -> [Arg; 2] {
    let port = Arg::new("port")
        .long("port")
        .value_name("PORT")
        .value_parser(value_parser!(u16));
    [
        port.help("The port on 127.0.0.1 [default: a free one]"),
        switch("no-open", "Print the link, and start no browser"),
    ]
}

pub(crate) fn run(app: &App, flags: &ArgMatches) -> Result<u8> {
    app.config()?.require_store()?;
    inspect(app, flags, app.engine()?, app.scope.clone())
}

/// Inspects the story, on the scratch store that `options` describe.
pub(crate) fn demo(app: &App, flags: &ArgMatches, options: Options) -> Result<u8> {
    inspect(
        app,
        flags,
        Arc::new(story::tell(options)?),
        Scope::user(story::USER),
    )
}

fn inspect(app: &App, flags: &ArgMatches, engine: Arc<Engine>, start: Scope) -> Result<u8> {
    let asked = format!("127.0.0.1:{}", flags.get_one::<u16>("port").unwrap_or(&0));
    let listener = http::bind(&asked).map_err(|mut error| {
        error.hint = "Give another --port, or none.".into();
        error
    })?;
    let address = listener
        .local_addr()
        .map_err(|cause| Error::io(asked.as_ref(), &cause))?;
    let link = Link::new(start)?;
    let url = format!("http://{address}/ui/#link={}", link.secret);
    let local_key = Some((blake3::hash(link.key.as_bytes()), app.caller.clone()));
    let settings = Settings {
        local_key,
        loopback_only: true,
        quiet: true,
        ..Settings::default()
    };

    terminal::tell("The inspector is at this link, which works once. Ctrl-C stops it.");
    terminal::print(if app.json {
        json!({"url": url}).to_string()
    } else {
        url.clone()
    })?;
    let opens = std::io::stdout().is_terminal() && !flags.get_flag("no-open");
    let page = opens
        .then(|| forwarding_page(&app.config().ok()?.data, &url))
        .flatten();
    page.iter().for_each(|page| open_browser(page.path()));
    http::serve(
        engine,
        listener,
        settings,
        super::routes().merge(link.routes()),
    )
    .map(|()| 0)
}

/// A page that only its owner can read, and that leads to the link. Any account can read a process's arguments.
fn forwarding_page(folder: &Path, url: &str) -> Option<NamedTempFile> {
    std::fs::create_dir_all(folder).ok()?;
    let mut page = NamedTempFile::with_suffix_in(".html", folder).ok()?;
    write!(page, r#"<!doctype html><meta http-equiv="refresh" content="0;url={url}"><a href="{url}">Open the inspector</a>"#).ok()?;
    Some(page)
}

/// The link has been printed, so it is no failure if nothing opens.
fn open_browser(page: &Path) {
    let (program, before): (_, &[&str]) = match std::env::consts::OS {
        "macos" => ("open", &[]),
        "windows" => ("cmd", &["/c", "start", ""]),
        // With no display, the link would be spent on a text browser.
        _ if ["DISPLAY", "WAYLAND_DISPLAY"]
            .into_iter()
            .find_map(stillso_host::config::variable)
            .is_none() =>
        {
            return;
        }
        _ => ("xdg-open", &[]),
    };
    let mut opener = std::process::Command::new(program);
    opener
        .args(before)
        .arg(page)
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    std::thread::spawn(move || opener.status());
}
