//! What does Stillso do, in a few lines?
//!
//! The story holds only requests. Every line of output is computed, on a store that ends with the process.

use clap::{Arg, ArgAction, ArgMatches, Command};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use stillso::{Caller, Engine, Extractor, Location, Options, Result};

use crate::app::App;
use crate::inspector;
use crate::render::Page;
use crate::terminal::{self, BOLD, DIM};

/// One command of the story, and what came of it.
pub(crate) struct Scene {
    /// What the scene shows, if it starts a new point.
    pub point: &'static str,
    pub op: &'static str,
    /// The command as a person would type it.
    pub typed: String,
    pub reply: Value,
}

/// Each step has a point, an operation, its words, and how many days ago it happens or asks about.
const STORY: &[(&str, &str, &str, i64)] = &[
    (
        "Tell it things, in plain words.",
        "remember",
        "We use Redux for state management.",
        90,
    ),
    (
        "",
        "remember",
        "I live in Berlin and I'm allergic to peanuts.",
        60,
    ),
    (
        "A change retires the old value. An addition does not.",
        "remember",
        "We switched from Redux to Zustand.",
        0,
    ),
    ("", "remember", "I moved to Lisbon.", 0),
    ("", "remember", "I'm also allergic to penicillin.", 0),
    (
        "It gives back what is true now,",
        "recall",
        "what do we use for state?",
        0,
    ),
    ("", "recall", "where do I live?", 0),
    ("or what was true then,", "recall", "where do I live?", 30),
    (
        "and nothing when it knows nothing.",
        "recall",
        "what is the capital of Mongolia?",
        0,
    ),
];

pub(super) fn command() -> Command {
    let ui = Arg::new("ui")
        .long("ui")
        .action(ArgAction::SetTrue)
        .help("Explore a longer story in the inspector");
    let serving = inspector::command::flags().map(|flag| flag.requires("ui"));
    Command::new("demo")
        .about("Show what Stillso does, on a scratch store")
        .arg(ui)
        .args(serving)
}

/// For an engine whose store is in memory, and which calls no provider.
fn scratch(app: &App) -> Result<Options> {
    let config = app.config()?;
    let mut options = Options::new(Location::Memory, config.models.clone());
    (options.time_zone, options.extractor) = (config.time_zone.clone(), Extractor::Local);
    Ok(options)
}

/// Plays the story in the default user's space of `engine`.
pub(crate) fn play(engine: &Engine, mut each: impl FnMut(Scene) -> Result<()>) -> Result<()> {
    for &(point, op, words, days) in STORY {
        let (field, dated) = if op == "remember" {
            ("text", "at")
        } else {
            ("query", "as_of")
        };
        let (mut request, mut typed) = (json!({field: words}), format!("stillso {op} \"{words}\""));
        if days > 0 {
            let date = (Timestamp::now() - SignedDuration::from_hours(24 * days))
                .strftime("%Y-%m-%d")
                .to_string();
            typed += &format!(" --{} {date}", dated.replace('_', "-"));
            request[dated] = date.into();
        }
        each(Scene {
            point,
            op,
            typed,
            reply: engine.call(&Caller::owner("demo"), op, request)?,
        })?;
    }
    Ok(())
}

pub(super) fn run(app: &App, flags: &ArgMatches) -> Result<u8> {
    if flags.get_flag("ui") {
        return inspector::command::demo(app, flags, scratch(app)?);
    }
    let (page, mut gap) = (Page::new(&app.config()?.time_zone), "");
    play(&Engine::open(scratch(app)?)?, |scene| {
        if app.json {
            return terminal::print(json!({"command": scene.typed, "reply": scene.reply}));
        }
        if !scene.point.is_empty() {
            terminal::print(page.ink.paint(
                DIM,
                format_args!("{}# {}", std::mem::replace(&mut gap, "\n"), scene.point),
            ))?;
        }
        terminal::print(page.ink.paint(BOLD, format_args!("$ {}", scene.typed)))?;
        let lines = page.lines(scene.op, &scene.reply);
        terminal::print(if lines.is_empty() {
            page.ink.paint(DIM, "(nothing)")
        } else {
            lines.join("\n")
        })
    })?;
    Ok(0)
}
