//! How is an installation set up and found again? `init`, `paths` and `completions`.

use clap::{Arg, ArgMatches, Command, value_parser};
use clap_complete::Shell;
use serde_json::json;
use stillso::{Engine, Error, ErrorCode, Result};
use stillso_host::terminal;

use crate::app::App;
use crate::render;

pub(super) fn init_command() -> Command {
    Command::new("init").about("Make the keyring and the store, unless they exist").after_help(
        "SQLite needs no init: its first use makes both. For PostgreSQL, set STILLSO_STORE and STILLSO_KEYRING, run \
         init once, and give every server the same keyring.",
    )
}

pub(super) fn init(app: &App, _: &ArgMatches) -> Result<u8> {
    let config = app.config()?;
    config.options()?;
    let Some(keyring) = &config.keyring else {
        let hint = "Set STILLSO_KEYRING to the file that init should make.";
        return Err(Error::new(
            ErrorCode::InvalidConfig,
            "a PostgreSQL store needs a named keyring",
            hint,
        ));
    };
    let new = !keyring.exists();
    // A store that has lost its keyring must not be given another, so only an empty store's refusal is passed over.
    match config.open() {
        Err(error) if new && error.code == ErrorCode::InvalidConfig => {}
        opened => drop(opened?),
    }
    let public_key = Engine::create_keyring(keyring)?;
    app.engine()?;
    let reply = json!({"store": config.store.to_string(), "keyring": keyring.to_string_lossy(), "public_key": public_key});
    render::show(app, "init", &reply)?;
    if new {
        terminal::notice(
            "Keep a copy of the keyring, away from the store's backups. Nothing else can open the store.",
        );
    }
    Ok(0)
}

pub(super) fn paths_command() -> Command {
    Command::new("paths")
        .about("Print where the store, the keyring, the configuration and the models are")
}

pub(super) fn paths(app: &App, _: &ArgMatches) -> Result<u8> {
    let config = app.config()?;
    let reply = json!({
        "store": config.store_name(),
        "keyring": config.keyring.as_ref().filter(|_| config.server.is_none()).map(|path| path.to_string_lossy()),
        "config": config.path.to_string_lossy(),
        "models": config.models.cache.to_string_lossy(),
        "model_dir": config.models.folder.as_ref().map(|path| path.to_string_lossy()),
    });
    render::show(app, "paths", &reply).map(|()| 0)
}

pub(super) fn completions_command() -> Command {
    Command::new("completions")
        .about("Print a shell's completion script")
        .arg(
            Arg::new("shell")
                .value_name("SHELL")
                .required(true)
                .value_parser(value_parser!(Shell)),
        )
        .after_help("For bash, add `source <(stillso completions bash)` to ~/.bashrc.")
}

pub(super) fn completions(_: &App, flags: &ArgMatches) -> Result<u8> {
    let mut script = Vec::new();
    if let Some(shell) = flags.get_one::<Shell>("shell") {
        clap_complete::generate(
            *shell,
            &mut super::command(|_| true),
            "stillso",
            &mut script,
        );
    }
    terminal::print(String::from_utf8_lossy(&script).trim_end()).map(|()| 0)
}
