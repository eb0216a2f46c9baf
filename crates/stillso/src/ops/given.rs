//! What may a caller say of what it writes?
//!
//! Its origin, labels and values are checked here, for every operation that takes them.

use serde_json::{Map, Value};

use crate::engine::Call;
use crate::model::{DAY, Error, Labels, Origin, Result, Role, Time, limits};
use crate::retrieve::HitKind;
use crate::search::filter::Filter;

/// The most tags that one request may put on an item.
const MOST_TAGS: usize = 256;

/// A time up to so many seconds ahead comes from a wrong clock or zone, and counts as now.
const CLOCK_ERROR: i64 = 2 * DAY;

/// The origin of a write, given what its request says. Only an admin can claim a more trusted one.
pub(super) fn origin(call: &Call, asked: Option<Origin>, usual: Origin) -> Result<Origin> {
    match asked {
        _ if call.caller.is_model => Ok(Origin::Agent),
        Some(Origin::Stated | Origin::Extracted) if asked != Some(usual) => Err(Error::invalid(
            "`origin` can only be `agent` or `imported`",
            "Leave it out.",
        )),
        Some(asked) if call.caller.role < Role::Admin => {
            let sources = call.policy()?.sources;
            let actor = &call.caller.actor;
            let standing = |origin| {
                (
                    sources.only_proposes(origin, actor),
                    sources.rank(origin, actor),
                )
            };
            if standing(asked) < standing(usual) {
                call.caller.require(
                    Role::Admin,
                    "claiming an origin that the policy trusts more",
                )?;
            }
            Ok(asked)
        }
        asked => Ok(asked.unwrap_or(usual)),
    }
}

/// Checks what a caller attaches to an item.
pub(super) fn labels(
    call: &Call,
    (tags, metadata): (&[String], &Map<String, Value>),
    expires_at: Option<Time>,
    ttl: Option<u32>,
) -> Result<Labels> {
    limits::within("`tags`", tags.len(), MOST_TAGS)?;
    tags.iter().try_for_each(|tag| limits::name("a tag", tag))?;
    limits::json("`metadata`", &metadata.clone().into())?;
    if expires_at.is_some() && ttl.is_some() {
        return Err(Error::invalid(
            "both `expires_at` and `ttl` are given",
            "Give one of them.",
        ));
    }
    let expires_at =
        expires_at.or(ttl.map(|ttl| call.ledger().clock.now().plus_seconds(ttl.into())));
    Ok(Labels {
        tags: tags.into(),
        metadata: metadata.clone(),
        expires_at,
        ..Labels::default()
    })
}

/// When something was said, by its caller's word. It is never after `now`.
pub(super) fn said_at(at: Option<Time>, now: Time) -> Result<Time> {
    match at {
        Some(at) if at.seconds_since(now) > CLOCK_ERROR => Err(Error::invalid(
            "`at` is in the future",
            "`at` is when it was said. For a fact that starts later, give `valid_from`.",
        )),
        at => Ok(at.map_or(now, |at| at.min(now))),
    }
}

/// A request's filter, whose bare dates are the user's days.
pub(super) fn filter(call: &Call, text: &Option<String>) -> Result<Option<Filter>> {
    let parse = |text| Ok(Filter::parse(text)?.in_zone(call.zone()?));
    text.as_deref().map(parse).transpose()
}

pub(super) fn check_value(value: &Value) -> Result<()> {
    match value {
        Value::Null => Err(Error::invalid(
            "a fact's `value` is null",
            "Give a value, or end one with `forget`.",
        )),
        Value::String(text) => limits::text("a fact's `value`", text, limits::TEXT),
        value => limits::json("a fact's `value`", value),
    }
}

/// Refuses `kinds` where it would narrow nothing.
pub(super) fn check_kinds(kinds: &Option<Vec<HitKind>>, filter: &Option<Filter>) -> Result<()> {
    if kinds.is_some() && filter.is_none() {
        return Err(Error::invalid(
            "`kinds` goes only with `filter`",
            "Leave it out, or give a filter.",
        ));
    }
    Ok(())
}
