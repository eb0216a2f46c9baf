//! Does a question ask for a whole conversation, and not for anything in it?
//!
//! "What did we talk about yesterday?" shares no word with its answer. It is known by naming a time, and nothing else
//! but talking.

use std::ops::Range;

use jiff::tz::TimeZone;

use super::Query;
use crate::model::Time;
use crate::text::dates::{Lean, periods};
use crate::text::terms::{is_within, term_set};

/// The words for talking, and for the last time that there was any.
const TALKING: &str = "talk discuss chat say said speak ask tell told cover work go going over up happen mention remind recap \
    summarise summarize conversation session topic thing stuff please again earlier";
const LATEST: &str =
    "last latest previous previously time leave left off stop before recent recently";

/// Which talk is wanted.
pub(crate) enum Talk {
    During(Range<Time>),
    Last,
}

pub(crate) fn talk_wanted(query: &Query, now: Time, zone: &TimeZone) -> Option<Talk> {
    if !query.has(&["we", "us", "our"])
        && !query.has(&["talk", "discuss", "say", "ask", "conversation"])
    {
        return None;
    }
    let mut rest = query.text.clone();
    let period = periods(&query.text, now, zone, Lean::Past).pop();
    if let Some(period) = &period {
        rest.replace_range(period.range.clone(), "");
    }
    let (rest, latest) = (term_set(&rest), term_set(LATEST));
    if !rest.is_empty() && !is_within(&rest, &[term_set(TALKING), latest.clone()].concat()) {
        return None;
    }
    match period {
        Some(period) => Some(Talk::During(period.start..period.end)),
        None => rest
            .iter()
            .any(|word| latest.contains(word))
            .then_some(Talk::Last),
    }
}
