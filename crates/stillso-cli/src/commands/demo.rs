//! What does Stillso do, in a few lines?
//!
//! The story holds only requests. Every line of output is computed, on a store that ends with the process.

use clap::{ArgMatches, Command};
use jiff::{SignedDuration, Timestamp};
use serde_json::json;
use stillso::ops::{Operation, Recall, Remember};
use stillso::{Caller, Engine, Extractor, Location, Options, Result, Scope};
use stillso_host::terminal::{self, BOLD, DIM};

use super::input;
use crate::app::App;
use crate::inspector;
use crate::render::{Drawn, Renderer};

#[derive(Clone, Copy)]
enum Step {
    Tell,
    Ask,
}

/// Each step has its point if it starts a new one, what it does, its words, and how many days ago it happens or
/// asks about.
const STORY: &[(&str, Step, &str, i64)] = &[
    (
        "Tell it things, in plain words.",
        Step::Tell,
        "We use Redux for state management.",
        90,
    ),
    (
        "",
        Step::Tell,
        "I live in Berlin and I'm allergic to peanuts.",
        60,
    ),
    (
        "A change retires the old value. An addition does not.",
        Step::Tell,
        "We switched from Redux to Zustand.",
        0,
    ),
    ("", Step::Tell, "I moved to Lisbon.", 0),
    ("", Step::Tell, "I'm also allergic to penicillin.", 0),
    (
        "It gives back what is true now,",
        Step::Ask,
        "what do we use for state?",
        0,
    ),
    ("", Step::Ask, "where do I live?", 0),
    ("or what was true then,", Step::Ask, "where do I live?", 30),
    (
        "and nothing when it knows nothing.",
        Step::Ask,
        "what is the capital of Mongolia?",
        0,
    ),
];

pub(super) fn command() -> Command {
    let ui = input::switch("ui", "Explore a longer story in the inspector");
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

pub(super) fn run(app: &App, flags: &ArgMatches) -> Result<u8> {
    if flags.get_flag("ui") {
        return inspector::command::demo(app, flags, scratch(app)?);
    }
    let mut stage = Stage {
        renderer: Renderer::new(app.zone()),
        engine: Engine::open(scratch(app)?)?,
        json: app.json,
        gap: "",
    };
    for &(point, step, words, days) in STORY {
        let then = Timestamp::now() - SignedDuration::from_hours(24 * days);
        let date = (days > 0).then(|| then.strftime("%Y-%m-%d").to_string());
        let time = date.as_deref().map(str::parse).transpose()?;
        let arguments = |flag| match &date {
            Some(date) => format!("\"{words}\" --{flag} {date}"),
            None => format!("\"{words}\""),
        };
        match step {
            Step::Tell => {
                let mut request = Remember::text(words);
                request.at = time;
                stage.play(point, &arguments("at"), &request)?;
            }
            Step::Ask => {
                let mut request = Recall::new(words);
                request.as_of = time;
                stage.play(point, &arguments("as-of"), &request)?;
            }
        }
    }
    Ok(0)
}

/// Where the story is played: the default user's space of a scratch store.
struct Stage {
    renderer: Renderer,
    engine: Engine,
    json: bool,
    /// What goes before the next point.
    gap: &'static str,
}

impl Stage {
    /// Runs `request`, and prints it as a person would type it, with what came of it.
    fn play<O>(&mut self, point: &str, arguments: &str, request: &O) -> Result<()>
    where
        O: Operation<Reply: Drawn>,
    {
        let reply = self
            .engine
            .run(&Caller::owner("demo"), &Scope::default(), request)?;
        let (typed, ink) = (
            format!("stillso {} {arguments}", O::NAME),
            self.renderer.ink,
        );
        if self.json {
            return terminal::print(json!({"command": typed, "reply": reply}));
        }
        if !point.is_empty() {
            let gap = std::mem::replace(&mut self.gap, "\n");
            terminal::print(ink.paint(DIM, format_args!("{gap}# {point}")))?;
        }
        terminal::print(ink.paint(BOLD, format_args!("$ {typed}")))?;
        let lines = reply.drawn(&self.renderer).lines;
        terminal::print(if lines.is_empty() {
            ink.paint(DIM, "(nothing)")
        } else {
            lines.join("\n")
        })
    }
}
