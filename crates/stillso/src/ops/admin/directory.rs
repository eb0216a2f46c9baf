//! Which spaces are there, and how much do they hold?
//!
//! The database counts rows by kind and state, so no item is unsealed and no index is loaded. A fact that has
//! passed its expiry is counted as it is stored, until `maintain` has run.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::engine::Call;
use crate::ledger::Space;
use crate::ledger::chain::space_text;
use crate::model::{ErrorCode, Head, Id, Kind, Result, SpaceKind, SpaceName, State, Time};
use crate::ops::page::Page;
use crate::ops::page::Pager;
use crate::store::Spaces;
use crate::text::terms::fold;

/// List the user's, the tenant's or all spaces, with what each holds.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ListSpaces {
    /// Only those whose tenant, user, agent, run or team has this in its name, in any letter case.
    pub named: Option<String>,
    /// The most results to give.
    pub limit: Option<usize>,
    /// The `cursor` of the page before.
    pub cursor: Option<Id>,
}

/// Count what the user's, the tenant's or all spaces hold.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct GetStats {}

/// How many items of each sort are stored. Erased ones are not counted.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Counts {
    /// Active and scheduled facts.
    pub facts: u64,
    /// Proposals that wait for `resolve`.
    pub flags: u64,
    /// Facts that are no longer current.
    pub history: u64,
    /// Conversations, however many messages each has.
    pub sessions: u64,
    /// Turns and remembered texts that can be recalled.
    pub messages: u64,
    /// Messages whose facts have not been drawn yet.
    pub queued: u64,
    /// Notes that have not been forgotten, rolled up or moved into history.
    pub notes: u64,
    /// Documents, without their earlier versions.
    pub documents: u64,
    /// Actions that `decide` recorded.
    pub decisions: u64,
}

/// One space, and how much it holds.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct SpaceInfo {
    /// What `chain` takes, and what checkpoints and receipts call it.
    pub id: String,
    /// Whose it is.
    #[serde(flatten)]
    pub name: SpaceName,
    /// What it holds.
    #[serde(flatten)]
    pub counts: Counts,
    /// How many writes its log records.
    pub events: i64,
    /// When it was last written.
    pub updated_at: Time,
}

/// Totals over the spaces that the call covers.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Stats {
    /// The spaces that `spaces` lists.
    pub spaces: u64,
    /// What they hold together.
    #[serde(flatten)]
    pub counts: Counts,
    /// How many writes their logs record. With no user, that includes the tenant's control log.
    pub events: u64,
}

/// The spaces that a wide read covers. The store's owner, naming no tenant and no user, covers them all.
pub(in crate::ops) fn covered(call: &Call) -> Spaces {
    if call.scope.tenant.is_none() && call.scope.user.is_none() {
        call.narrowed()
    } else {
        call.directory()
    }
}

/// The same spaces, from the one after the cursor's.
pub(in crate::ops) fn after(which: Spaces, cursor: Option<Id>) -> Spaces {
    Spaces {
        from: cursor.map_or(0, |cursor| cursor.space.saturating_add(1)),
        ..which
    }
}

impl Counts {
    fn of(rows: Vec<(Kind, State, u64)>) -> Self {
        let mut counts = Self::default();
        for (kind, state, rows) in rows {
            counts.queued += if state == State::Queued { rows } else { 0 };
            *match kind {
                Kind::Fact if state == State::Flagged => &mut counts.flags,
                Kind::Fact if state.is_live() => &mut counts.facts,
                Kind::Fact => &mut counts.history,
                _ if !state.is_live() => continue,
                Kind::Session => &mut counts.sessions,
                Kind::Message => &mut counts.messages,
                Kind::Note => &mut counts.notes,
                Kind::Document => &mut counts.documents,
                Kind::Decision => &mut counts.decisions,
                _ => continue,
            } += rows;
        }
        counts
    }
}

/// Visits the spaces that hold memories. One that cannot be opened is left out with a notice.
pub(in crate::ops) fn walk_memories(
    call: &Call,
    which: Spaces,
    mut visit: impl FnMut(Space) -> Result<bool>,
) -> Result<()> {
    call.ledger()
        .walk(which, |row| match Space::open(call.ledger(), row) {
            Ok(Some(space)) if space.name().kind != SpaceKind::Control => visit(space),
            Err(error) if error.code == ErrorCode::Damaged => {
                call.notices
                    .add(format!("A space is left out: {error}. {}", error.hint));
                Ok(true)
            }
            skipped => skipped.map(|_| true),
        })
}

impl ListSpaces {
    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Page<SpaceInfo>> {
        let named = self.named.as_deref().map(fold);
        let mut pager = Pager::new(self.limit, None)?;
        walk_memories(call, after(covered(call), self.cursor), |space| {
            let SpaceName {
                tenant,
                user,
                agent,
                run,
                team,
                ..
            } = space.name();
            let mut names = [user, agent, run, team]
                .into_iter()
                .flatten()
                .chain(call.scope.tenant.is_none().then_some(tenant));
            if named
                .as_ref()
                .is_some_and(|part| !names.any(|name| fold(name).contains(part)))
            {
                return Ok(true);
            }
            let Head {
                space: id,
                seq: events,
                at: updated_at,
                ..
            } = space.head;
            let counts = Counts::of(call.ledger().store.counts(Some(id), Spaces::default())?);
            let info = SpaceInfo {
                id: space_text(id),
                name: space.name().clone(),
                counts,
                events,
                updated_at,
            };
            Ok(pager.push(space.id(0), info))
        })?;
        Ok(pager.finish(call.notices.all()))
    }
}

impl GetStats {
    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Stats> {
        let which = covered(call);
        let (store, mut stats, mut rows) = (&call.ledger().store, Stats::default(), Vec::new());
        let is_by_space = which.is_narrowed() || which.without_internal;
        if !is_by_space {
            rows = store.counts(None, which)?;
        }
        call.ledger().walk(which, |row| {
            if is_by_space {
                rows.extend(store.counts(Some(row.head.space), which)?);
            }
            // Only a space with no user needs opening, to tell a shared space from a control space.
            let listed = row.person.is_some()
                || Space::open(call.ledger(), row.clone())?.is_some_and(|s| s.is_shared());
            stats.spaces += u64::from(listed);
            stats.events = stats
                .events
                .saturating_add(row.head.seq.try_into().unwrap_or(0));
            Ok(true)
        })?;
        Ok(Stats {
            counts: Counts::of(rows),
            ..stats
        })
    }
}
