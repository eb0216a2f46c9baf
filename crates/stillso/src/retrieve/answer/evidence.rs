//! How is a hit put as evidence?
//!
//! A fact is its own words, and a chain all of its links. A text comes with its document, or with who said it and when.

use jiff::tz::TimeZone;

use crate::ledger::View;
use crate::model::{Ending, FactRecord, Id, Item, Result, Status};
use crate::retrieve::Hit;
use crate::store::{Scan, States};
use crate::text::dates::with_dates;

/// The most bytes of one piece.
const LONGEST: usize = 1200;
/// How many of a slot's newest rows are searched for earlier values.
const EARLIER: usize = 8;

/// Some words, and the items that support them.
#[derive(Clone)]
pub(crate) struct Evidence {
    pub ids: Vec<Id>,
    pub text: String,
}

impl Evidence {
    pub(super) fn of(hit: &Hit, zone: &TimeZone) -> Self {
        Self::quoting(hit, hit.current_text().trim(), zone)
    }

    /// `words` are the part of a text's hit that is wanted.
    pub(super) fn quoting(hit: &Hit, words: &str, zone: &TimeZone) -> Self {
        let (kept, rest) = words.split_at(words.floor_char_boundary(LONGEST));
        let words = format!("{kept}{}", if rest.is_empty() { "" } else { "…" });
        let text = match (&hit.path[..], &hit.document, hit.at) {
            ([_, ..], ..) => {
                let links: Vec<_> = hit.path.iter().map(|fact| &*fact.text).collect();
                return Self {
                    ids: hit.path.iter().map(|fact| fact.id).collect(),
                    text: links.join(" → "),
                };
            }
            (_, Some(document), _) => format!("{words} ({document})"),
            (_, _, Some(at)) => {
                let who = hit
                    .name
                    .as_deref()
                    .or(hit.role.as_deref())
                    .unwrap_or("note");
                let dated = with_dates(&words, at, zone).unwrap_or(words);
                format!("{dated} ({who}, {})", at.date(zone))
            }
            _ => words,
        };
        Self {
            ids: vec![hit.id],
            text,
        }
    }

    /// A value that was true once.
    pub(super) fn earlier(id: Id, old: &FactRecord, zone: &TimeZone) -> Self {
        let until = old.now.valid_to.unwrap_or(old.now.since);
        Self {
            ids: vec![id],
            text: format!("earlier, until {}: {}", until.date(zone), old.text()),
        }
    }

    /// All of the pieces as one, if there are any.
    pub(super) fn joined(pieces: impl IntoIterator<Item = Self>) -> Option<Self> {
        pieces.into_iter().reduce(|mut all, piece| {
            if !piece.ids.iter().all(|id| all.ids.contains(id)) {
                all.text += &format!("; {}", piece.text);
                all.ids.extend(piece.ids);
            }
            all
        })
    }
}

/// What the slot of the fact `id` held before, the newest first.
pub(super) fn earlier_values(view: &View, id: Id) -> Result<Vec<(Id, FactRecord)>> {
    let Some(space) = view.holding(id) else {
        return Ok(Vec::new());
    };
    let Some(fact) = space
        .get::<FactRecord>(id.number)?
        .filter(|it| !it.slot.statement)
    else {
        return Ok(Vec::new());
    };
    let scan = Scan {
        group: Some(fact.slot.group()),
        states: States::Kept,
        newest_first: true,
        limit: Some(EARLIER),
        ..Scan::default()
    };
    let was_true = |old: &Item<FactRecord>| {
        let has_ended = matches!(
            old.status_at(space.now),
            Status::Superseded | Status::Retracted
        );
        let is_served = !old.now.forgotten && !old.now.disabled && old.flag.is_none();
        has_ended && is_served && old.now.ending != Some(Ending::Void)
    };
    let earlier = space.list(scan)?.into_iter().filter(was_true);
    let mut earlier: Vec<_> = earlier
        .map(|old| (space.id(old.number), old.record))
        .collect();
    earlier.sort_by_key(|(_, old)| std::cmp::Reverse(old.now.valid_to));
    Ok(earlier)
}
