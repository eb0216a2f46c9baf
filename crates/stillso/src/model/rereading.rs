//! How far has the mending of an older reader's facts come?
//!
//! It is kept in the space's settings, so that it goes on in whichever process comes next.

use serde::{Deserialize, Serialize};

use super::{Number, Time};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Rereading {
    Queued(Survey),
    /// With the notice of what it changed, until a write has passed that on.
    Done(Option<String>),
}

/// What today's reader makes of the turns that an older one drew facts from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Survey {
    /// The last message that was looked at.
    pub after: Option<Number>,
    /// Each fact that a sentence gave which states nothing of the kind, and when that was said.
    pub stated: Vec<(Number, Time)>,
    /// Each fact that such a sentence ended, and when.
    pub ended: Vec<(Number, Time)>,
    /// The facts that some other sentence may well have stated.
    pub spared: Vec<Number>,
}
