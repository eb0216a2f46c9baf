//! How is Stillso added to a coding agent, and taken out again?
//!
//! Every file is read and changed in memory before any is written, and each is replaced whole.

mod clients;
mod program;
mod settings;

use std::path::{Path, PathBuf};

use clap::{Arg, ArgMatches, Command};
use serde_json::json;
use stillso::ops::Brief;
use stillso::providers::{Embedder, MiniLm};
use stillso::{Error, ErrorCode, Options, Result};
use stillso_host::config::{Config, variable};
use stillso_host::remote::Server;
use stillso_host::terminal;

use self::clients::Client;
use super::hook::{CLIENTS, rule_words};
use super::input;
use crate::app::App;
use crate::files::rules_file::with_rules;
use crate::system::replace_file;
use crate::{files, render};

const AGENTS_MD: &str = "agents-md";

pub(super) fn command() -> Command {
    let scope = Arg::new("scope")
        .long("scope")
        .value_name("SCOPE")
        .value_parser(["user", "project"])
        .default_value("user");
    let client = Arg::new("client")
        .value_name("CLIENT")
        .required(true)
        .value_parser([&CLIENTS[..], &[AGENTS_MD]].concat());
    Command::new("setup")
        .about("Install the hook and the MCP server in a coding agent, keeping its other settings")
        .args([
            client.help("The coding agent. `agents-md` writes the standing rules to the project's AGENTS.md instead."),
            scope.help("Your own settings, or those of the current folder, which a team can commit."),
            input::switch("remove", "Take them out again. What has been remembered stays."),
        ])
}

/// The new text of some files.
#[derive(Default)]
struct Plan(Vec<(&'static str, PathBuf, String, String)>);

impl Plan {
    fn change(
        &mut self,
        part: &'static str,
        path: &Path,
        change: impl FnOnce(&str) -> Result<String>,
    ) -> Result<()> {
        let planned = self.0.iter().rfind(|(_, other, ..)| other == path);
        let before = match planned {
            Some((.., text)) => text.clone(),
            None if path.exists() => files::read_text(path)?,
            None => String::new(),
        };
        let after = change(&before)?;
        self.0.push((part, path.into(), before, after));
        Ok(())
    }

    fn carry_out(self, app: &App, verb: &str) -> Result<()> {
        let mut results = Vec::new();
        for (part, path, before, after) in self.0 {
            if after != before {
                replace_file(&path, after.as_bytes()).map_err(|cause| Error::io(&path, &cause))?;
            }
            let action = if after == before { "unchanged" } else { verb };
            results.push(json!({"part": part, "action": action, "file": path.to_string_lossy()}));
        }
        render::show(app, "setup", &json!({"results": results}))
    }
}

pub(super) fn run(app: &App, flags: &ArgMatches) -> Result<u8> {
    let text = |name| flags.get_one::<String>(name).map_or("", String::as_str);
    let (is_personal, installs, mut plan) = (
        text("scope") == "user",
        !flags.get_flag("remove"),
        Plan::default(),
    );
    if text("client") == AGENTS_MD {
        write_rules(app, installs, &mut plan)?;
        return plan
            .carry_out(app, if installs { "written" } else { "removed" })
            .map(|()| 0);
    }
    if app.scope.shared || app.scope.team.is_some() {
        let hint =
            "Leave out --shared and --team. `stillso share` gives a team one fact at a time.";
        return Err(Error::invalid(
            "a hook overhears, and what it hears is its user's alone",
            hint,
        ));
    }
    let (client, program) = (
        Client::new(text("client"), is_personal)?,
        program::words(is_personal),
    );
    let mut hook = [program.clone(), arguments(app, "hook")].concat();
    hook.extend((client.name != CLIENTS[0]).then(|| format!("--client={}", client.name)));
    let (hook, server) = (
        program::line(&hook),
        [program, arguments(app, "mcp")].concat(),
    );
    plan.change("hooks", &client.hooks, |text| {
        settings::with_hook(&client, text, installs.then_some(&hook))
    })?;
    plan.change("mcp server", &client.servers, |text| {
        settings::with_server(&client, text, installs.then_some(&server))
    })?;
    if let Some((config, server)) = app
        .config()
        .ok()
        .and_then(|config| Some((config, config.server.as_ref().filter(|_| installs)?)))
    {
        app.run(&Brief::default())?;
        keep_server(config, server, &mut plan)?;
    }
    plan.carry_out(app, if installs { "installed" } else { "removed" })?;
    if installs {
        prepare(app, client.name);
    }
    Ok(0)
}

fn write_rules(app: &App, installs: bool, plan: &mut Plan) -> Result<()> {
    let (mut app, here) = (app.clone(), std::env::current_dir().unwrap_or_default());
    app.enter(&here)?;
    let root = app.place.as_ref().map_or(here, |place| place.root.clone());
    // With no project, every project's rules would be in sight.
    app.scope
        .project
        .get_or_insert_with(|| root.display().to_string());
    let rules = if installs {
        app.run(&Brief::default())?.rules
    } else {
        Vec::new()
    };
    let is_lasting = |rule: &&stillso::Fact| {
        rule.project
            .as_ref()
            .is_none_or(|label| !label.contains(" on branch "))
    };
    let rules: Vec<_> = rules.iter().filter(is_lasting).map(rule_words).collect();
    plan.change("rules", &root.join("AGENTS.md"), |text| {
        Ok(with_rules(text, &rules))
    })
}

/// Saves the server's address and the key beside it. An agent that was started without the variables would otherwise
/// make a local store.
fn keep_server(config: &Config, server: &Server, plan: &mut Plan) -> Result<()> {
    let taken = |what: &str| {
        let hint = "Change `store` in it, or set STILLSO_CONFIG to another file here and where the agent starts.";
        Error::new(
            ErrorCode::InvalidConfig,
            format!("{} {what}", config.path.display()),
            hint,
        )
    };
    plan.change("server's address", &config.path, |text| {
        let mut file: toml_edit::DocumentMut = text.parse().map_err(|_| taken("cannot be read"))?;
        match file.get("store").and_then(|store| store.as_str()) {
            Some(store) if store.trim_end_matches('/') != server.address() => {
                return Err(taken("names another store"));
            }
            Some(_) => {}
            None => file["store"] = toml_edit::value(server.address()),
        }
        Ok(file.to_string())
    })?;
    plan.change("access key", &config.key_file(), |_| {
        Ok(format!("{}\n", server.key().unwrap_or_default()))
    })
}

fn arguments(app: &App, command: &str) -> Vec<String> {
    let scope = &app.scope;
    let names = [
        ("tenant", &scope.tenant),
        ("user", &scope.user),
        ("agent", &scope.agent),
        ("run", &scope.run),
        ("project", &scope.project),
    ];
    let flags = names
        .into_iter()
        .filter_map(|(flag, name)| Some(format!("--{flag}={}", name.as_ref()?)));
    [command.into()]
        .into_iter()
        .chain(flags)
        .chain(app.no_project.then(|| "--no-project".into()))
        .collect()
}

fn warm(options: &Options) -> Result<()> {
    MiniLm::new(options.models.clone()).embed(&["ready"])?;
    options
        .embedder
        .iter()
        .try_for_each(|embedder| embedder.embed(&["ready"]).map(drop))?;
    options
        .reranker
        .iter()
        .try_for_each(|reranker| reranker.score("ready", &["ready"]).map(drop))
}

/// Fetches the models now, as a hook has no time to, and says what is left to do.
fn prepare(app: &App, client: &str) {
    let warmed = app.config().and_then(|config| {
        if app.is_remote() {
            Ok(())
        } else {
            warm(&config.options()?)
        }
    });
    if let Err(error) = warmed {
        terminal::notice(&format!(
            "the hook cannot work yet: {error}. {}",
            error.hint
        ));
    }
    let places = [
        "STILLSO_HOME",
        "STILLSO_CONFIG",
        "STILLSO_STORE",
        "STILLSO_KEYRING",
    ];
    for name in places[..if app.is_remote() { 2 } else { 4 }]
        .iter()
        .filter(|name| variable(name).is_some())
    {
        terminal::notice(&format!(
            "{name} is set here, so set it where the agent starts too."
        ));
    }
    if client == "codex" {
        terminal::notice("Codex runs a new hook only once you have trusted it, under /hooks.");
    }
}
