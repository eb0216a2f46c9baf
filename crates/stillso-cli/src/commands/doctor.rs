//! Does this installation work, and if not, what mends it?
//!
//! Each part is tried for real. A store that does not exist yet is not made.

use std::path::Path;

use clap::{ArgMatches, Command};
use serde::Serialize;
use serde_json::json;
use stillso::ops::{GetStats, Verify};
use stillso::providers::{Embedder, Llm, MiniLm, Prompt};
use stillso::{Error, ErrorCode, Location, Options, Result};
use stillso_host::config::Config;
use stillso_host::terminal::{self, DIM, GREEN, Ink, RED, YELLOW, escape};

use crate::app::App;
use crate::proxy::Upstream;
use crate::render::counted;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Health {
    Ok,
    Warning,
    Failed,
}

#[derive(Serialize)]
struct Finding {
    part: &'static str,
    status: Health,
    detail: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<String>,
}

impl Finding {
    fn of(part: &'static str, outcome: Result<String>) -> Self {
        match outcome {
            Ok(detail) => Self {
                part,
                status: Health::Ok,
                detail,
                hint: None,
            },
            Err(error) => Self {
                part,
                status: Health::Failed,
                detail: error.message,
                hint: Some(error.hint),
            },
        }
    }

    fn warning(part: &'static str, detail: String, hint: impl Into<String>) -> Self {
        Self {
            part,
            status: Health::Warning,
            detail,
            hint: Some(hint.into()),
        }
    }

    fn print(&self, ink: Ink) -> Result<()> {
        let (word, colour) = match self.status {
            Health::Ok => ("ok", GREEN),
            Health::Warning => ("warning", YELLOW),
            Health::Failed => ("failed", RED),
        };
        terminal::print(format_args!(
            "{}{:<11}{}",
            ink.paint(colour, format_args!("{word:<9}")),
            self.part,
            escape(&self.detail)
        ))?;
        self.hint.iter().try_for_each(|hint| {
            terminal::print(format_args!("{:20}{}", "", ink.paint(DIM, escape(hint))))
        })
    }
}

pub(super) fn command() -> Command {
    Command::new("doctor")
        .about("Check the store, the keys, the models and the providers, and say how to mend each")
        .after_help("It sends each configured provider one short request. The status is 1 if any part failed.")
}

pub(super) fn run(app: &App, _: &ArgMatches) -> Result<u8> {
    let findings = match app.config().and_then(|config| {
        Ok((
            config,
            (!app.is_remote()).then(|| config.options()).transpose()?,
        ))
    }) {
        Ok((config, None)) => {
            let answers = app.run(&stillso::ops::GetPolicy::default());
            vec![Finding::of(
                "server",
                answers.map(|_| format!("{} takes the access key", config.store_name())),
            )]
        }
        Ok((config, Some(options))) => {
            let file = if config.path.exists() {
                ""
            } else {
                " is absent, so the defaults apply"
            };
            let read = Finding::of("config", Ok(format!("{}{file}", config.path.display())));
            [read]
                .into_iter()
                .chain(store(app, config))
                .chain(models(&options))
                .chain(proxy(config))
                .collect()
        }
        Err(error) => vec![Finding::of("config", Err(error))],
    };
    let ok = findings
        .iter()
        .all(|finding| finding.status != Health::Failed);
    if app.json {
        terminal::print(json!({"ok": ok, "checks": findings}))?;
    } else {
        findings
            .iter()
            .try_for_each(|finding| finding.print(Ink::of(&std::io::stdout())))?;
    }
    Ok((!ok).into())
}

fn store(app: &App, config: &Config) -> Vec<Finding> {
    if matches!(&config.store, Location::File(path) if !path.exists()) {
        return vec![Finding::of(
            "store",
            Ok(format!(
                "{} will be made when it is first used",
                config.store
            )),
        )];
    }
    if let Err(error) = app.engine() {
        return vec![Finding::of(
            if error.code == ErrorCode::WrongKey {
                "keyring"
            } else {
                "store"
            },
            Err(error),
        )];
    }
    let mut findings = vec![Finding::of("store", Ok(config.store.to_string()))];
    findings.extend(
        config
            .keyring
            .iter()
            .filter(|_| config.store != Location::Memory)
            .map(|path| keyring(path)),
    );
    findings.push(Finding::of("logs", logs(app)));
    let queued = app
        .run(&GetStats::default())
        .ok()
        .map(|stats| stats.counts.queued);
    findings.extend(queued.filter(|count| *count > 0).map(|count| {
        Finding::warning(
            "queue",
            format!("facts have yet to be read from {}", counted(count, "text")),
            "Run `stillso drain --all`.",
        )
    }));
    findings
}

fn keyring(path: &Path) -> Finding {
    #[cfg(unix)]
    if path
        .metadata()
        .is_ok_and(|file| std::os::unix::fs::MetadataExt::mode(&file) & 0o077 != 0)
    {
        let detail = format!("other accounts can reach {}", path.display());
        return Finding::warning(
            "keyring",
            detail,
            format!("Run `chmod 600 {}`.", path.display()),
        );
    }
    Finding::of("keyring", Ok(path.display().to_string()))
}

fn logs(app: &App) -> Result<String> {
    let verified = app.run(&Verify::default())?;
    match verified.problems.len() as u64 {
        0 => Ok(format!(
            "verified {} in {}",
            counted(verified.events, "event"),
            counted(verified.spaces, "space")
        )),
        problems => {
            let hint =
                "Run `stillso verify` to list them, then erase the items or restore a backup.";
            Err(Error::new(
                ErrorCode::Damaged,
                format!("found {}", counted(problems, "problem")),
                hint,
            ))
        }
    }
}

fn models(options: &Options) -> Vec<Finding> {
    let mut findings = vec![Finding::of(
        "reader",
        embeds(&MiniLm::new(options.models.clone())),
    )];
    findings.extend(
        options
            .embedder
            .iter()
            .map(|embedder| Finding::of("embedder", embeds(&**embedder))),
    );
    findings.extend(options.reranker.iter().map(|reranker| {
        Finding::of(
            "reranker",
            reranker
                .score("ready", &["ready"])
                .map(|_| "it scores passages".into()),
        )
    }));
    findings.push(Finding::of(
        "llm",
        options
            .llm
            .as_deref()
            .map_or(Ok("none is configured, and none is needed".into()), answers),
    ));
    findings
}

fn proxy(config: &Config) -> Option<Finding> {
    let answers = || {
        Upstream::of(config)
            .probe()
            .map(|()| "its provider answers".into())
    };
    config
        .file
        .proxy
        .as_ref()
        .map(|_| Finding::of("proxy", answers()))
}

fn embeds(embedder: &dyn Embedder) -> Result<String> {
    let vectors = embedder.embed(&["ready"])?;
    Ok(format!(
        "{}, {} dimensions",
        embedder.id(),
        vectors.first().map_or(0, Vec::len)
    ))
}

fn answers(llm: &dyn Llm) -> Result<String> {
    let mut prompt = Prompt::default();
    (prompt.system, prompt.user, prompt.max_tokens) =
        ("Reply with one word.".into(), "Say: ready".into(), 512);
    llm.complete(&prompt.with_room_to_think(llm.context_size()))
        .map(|_| format!("it answers, and holds {} tokens", llm.context_size()))
}
