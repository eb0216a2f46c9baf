//! How is a caller's regular expression run, when it may be slow on purpose?
//!
//! A search costs up to the pattern's size times the text's. So a long line is searched only by an automaton that gives
//! up when it stops gaining, and the whole search has a deadline.

use std::time::{Duration, Instant};

use regex::{Regex, RegexBuilder};
use regex_automata::Input;
use regex_automata::hybrid::{dfa, regex as lazy};

use crate::model::{Error, ErrorCode, Result, limits};

/// A short pattern can compile to a huge program.
const COMPILED_BYTES: usize = 1 << 20;
/// Up to this product of states and bytes, a line takes a fraction of a second whatever the pattern.
const SAFE_WORK: usize = 20_000_000;
/// How long one search may take.
const PATIENCE: Duration = Duration::from_secs(2);
/// The automaton gives up if it has filled its cache so often, and reads fewer bytes than this for each new state.
const CACHE_FILLS: usize = 2;
const BYTES_A_STATE: usize = 1000;

pub(crate) struct Pattern {
    thorough: Regex,
    wary: lazy::Regex,
    cache: lazy::Cache,
    started: Instant,
}

impl Pattern {
    pub fn new(source: &str) -> Result<Self> {
        limits::within("`pattern`", source.len(), limits::NAME)?;
        let thorough = RegexBuilder::new(source)
            .size_limit(COMPILED_BYTES)
            .build()
            .map_err(|error| {
                // The lines before the last quote the pattern.
                let text = error.to_string();
                let cause = text
                    .lines()
                    .last()
                    .unwrap_or_default()
                    .replace("error: ", "");
                Error::invalid(
                    format!("`pattern` is no regular expression: {cause}"),
                    "Put \\ before ( [ { * + ? and |.",
                )
            })?;
        let config = dfa::Config::new()
            .unicode_word_boundary(true)
            .minimum_cache_clear_count(Some(CACHE_FILLS))
            .minimum_bytes_per_state(Some(BYTES_A_STATE));
        let wary = lazy::Builder::new()
            .dfa(config)
            .build(source)
            .map_err(|_| too_slow())?;
        Ok(Self {
            thorough,
            cache: wary.create_cache(),
            wary,
            started: Instant::now(),
        })
    }

    /// Where the first match in a line starts.
    pub fn find(&mut self, line: &str) -> Result<Option<usize>> {
        if self.started.elapsed() > PATIENCE {
            return Err(too_slow());
        }
        if self.wary.forward().get_nfa().states().len() * line.len() <= SAFE_WORK {
            return Ok(self.thorough.find(line).map(|found| found.start()));
        }
        let found = self
            .wary
            .try_search(&mut self.cache, &Input::new(line))
            .map_err(|_| too_slow())?;
        Ok(found.map(|found| found.start()))
    }
}

fn too_slow() -> Error {
    Error::new(
        ErrorCode::TooLarge,
        "`pattern` would take too long on this text",
        "Use a simpler pattern, with smaller counts in { }, or name one artifact.",
    )
}
