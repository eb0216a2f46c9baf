//! What work keeps a store in order: retention, and a new embedding model?
//!
//! `maintain` moves what has expired into history, rolls up old notes and erases what the policy no
//! longer keeps. `reembed` replaces another model's vectors. Both commit as they go, so either can
//! be stopped and run again.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::engine::Call;
use crate::ledger::{Draft, Space};
use crate::lineage::remove;
use crate::model::{
    ChunkRecord, DAY, DocumentRecord, ErrorCode, FactRecord, Item, MessageRecord, NoteRecord,
    Number, Policy, Record, ReplyRecord, Result, Scope, SpaceName, State, Time, is_default,
};
use crate::ops::erase::actor_in;
use crate::ops::knowledge::Rollup;
use crate::ops::{Erase, operation};
use crate::reconcile::Held;
use crate::search::{Searchable, embedded_text};
use crate::store::{Scan, Spaces, States};
use crate::write::FactsWriter;
use crate::write::knowledge::{retire, retire_overtaken};

/// How long one process has maintenance to itself. If it dies, another may start after this.
const LEASE_SECONDS: i64 = 3600;
/// The writes that show no life in a user.
const UPKEEP: [&str; 3] = ["maintain", "reembed", "rotate"];
/// The most items that get new vectors in one commit, which is all that stopping can lose.
const REEMBED_STEP: u64 = 256;

/// Apply the tenant's retention policy to the spaces that are due. A space is due once a day.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Maintain {
    /// Every tenant. For the store's owner.
    pub all: bool,
    /// Also the spaces that are not due.
    pub force: bool,
}

/// What one round of maintenance did.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct Maintained {
    /// How many spaces it went through.
    pub spaces: u64,
    /// Facts and notes whose end the clock had already brought, now moved into history.
    pub expired: u64,
    /// Notes that were merged.
    pub rolled_up: u64,
    /// Items that were destroyed for their age.
    pub erased: u64,
    /// Users who were erased for being idle.
    #[serde(skip_serializing_if = "is_default")]
    pub idle_users: u64,
    /// What the caller should know, such as anything that was skipped or put off.
    #[serde(skip_serializing_if = "is_default")]
    pub notices: Vec<String>,
}

impl Maintain {
    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Maintained> {
        let (ledger, mut done) = (call.ledger(), Maintained::default());
        let which = Spaces {
            due: (!self.force).then(|| ledger.clock.now()),
            ..call.directory_or_all(self.all)?
        };
        let lease = format!(
            "maintain {}",
            which.tenant.map(hex::encode).unwrap_or_default()
        );
        let work = || {
            ledger.walk_spaces(which, |space| {
                match maintain(call, space.name(), &mut done) {
                    Err(error) if error.code == ErrorCode::Damaged => {
                        call.notices.add(format!("A space was skipped: {error}."))
                    }
                    result => result?,
                }
                ledger
                    .store
                    .set_due(space.head.space, space.now.plus_seconds(DAY))
                    .map(|()| true)
            })
        };
        if call.commits.leased(&lease, LEASE_SECONDS, work)?.is_none() {
            call.notices
                .add("Another process is running maintenance, so nothing was done.");
        }
        Ok(Maintained {
            notices: call.notices.all(),
            ..done
        })
    }
}

fn maintain(call: &Call, name: &SpaceName, done: &mut Maintained) -> Result<()> {
    let policy = call.ledger().policy(&name.tenant)?;
    let now = call.ledger().clock.now();
    let cutoff = |days: Option<u32>| days.map(|days| now.plus_seconds(-i64::from(days) * DAY));
    if let Some(erased) = erase_if_idle(call, name, cutoff(policy.retention.idle_days))? {
        (done.erased, done.idle_users) = (done.erased + erased, done.idle_users + 1);
        return Ok(());
    }
    done.expired += call
        .commits
        .write_to(name, |draft| expire(call, draft, &policy))?;
    if let before @ Some(_) = cutoff(policy.retention.rollup_days) {
        while let merged @ 2.. = (Rollup {
            before,
            filter: None,
        })
        .merge(call, name, None)?
        .merged
        .len()
        {
            done.rolled_up += merged as u64;
        }
    }
    let messages = cutoff(policy.retention.message_days);
    let history = cutoff(policy.retention.history_days);
    done.erased += call.commits.write_to(name, |draft| {
        remove(draft, &aged(draft.space, messages, history)?)
    })?;
    done.spaces += 1;
    Ok(())
}

/// Erases the user whose space this is, if nobody has written to any of theirs since `cutoff`, nor they to a team's.
/// Gives how many items went.
fn erase_if_idle(call: &Call, name: &SpaceName, cutoff: Option<Time>) -> Result<Option<u64>> {
    let Some((cutoff, user)) = cutoff.zip(name.user.clone()) else {
        return Ok(None);
    };
    let scope = Scope {
        tenant: Some(name.tenant.clone()),
        ..Scope::user(&user)
    };
    let theirs = Call::new(call.engine, call.caller, &scope, operation("erase")?)?;
    let (names, mut is_active) = (theirs.covered_names(true)?, false);
    for name in &names {
        call.ledger().space(name)?.walk_back(None, |event| {
            is_active |= event.at >= cutoff && !UPKEEP.contains(&&*event.op);
            Ok(!is_active && event.at >= cutoff)
        })?;
    }
    let ledger = call.ledger();
    if !is_active {
        ledger.walk_spaces(ledger.teams_of(&name.tenant), |team| {
            if let Some(actor) = actor_in(&team, &user)? {
                team.walk_back(None, |event| {
                    is_active |= event.at >= cutoff && event.actor == actor.number;
                    Ok(!is_active && event.at >= cutoff)
                })?;
            }
            Ok(!is_active)
        })?;
    }
    if is_active || names.is_empty() {
        return Ok(None);
    }
    let erased = Erase {
        scrub: Some(false),
        ..Erase::all()
    }
    .everything(&theirs)?;
    erased
        .notices
        .into_iter()
        .for_each(|notice| call.notices.add(notice));
    Ok(Some(erased.erased))
}

fn expire(call: &Call, draft: &mut Draft, policy: &Policy) -> Result<u64> {
    let (space, mut count, mut moved) = (draft.space, 0, Vec::new());
    space.each(Scan::default(), |note: Item<NoteRecord>| {
        match note.labels.expires_at.filter(|&end| end <= space.now) {
            Some(end) => draft
                .put_as(State::Expired, NoteRecord::ended(note, end))
                .map(|()| count += 1),
            None => Ok(()),
        }
    })?;
    for version in space.list::<DocumentRecord>(Scan::default())? {
        if version.valid_from.or(version.expires_at).is_none() {
            continue;
        }
        let live = space.versions(&version.project, &version.name, States::Live)?;
        if DocumentRecord::leading(&live, space.now).is_some_and(|it| it.number == version.number) {
            count += u64::from(version.has_expired(space.now));
            match version.has_expired(space.now) {
                true => retire(draft, version, State::Expired)?,
                false => retire_overtaken(draft, &version)?,
            }
        }
    }
    space.each(Scan::default(), |fact: Held| {
        moved.extend((fact.status_at(space.now) != fact.now.status).then_some(fact));
        Ok(())
    })?;
    if !moved.is_empty() {
        FactsWriter::within(call.writing(), draft, policy, |writer| {
            moved.iter().try_for_each(|fact| {
                writer
                    .settle(fact.clone())
                    .map(|fact| count += u64::from(!fact.state.is_live()))
            })
        })?;
    }
    Ok(count)
}

/// The items that retention, or their own expiry, says should go.
fn aged(space: &Space, messages: Option<Time>, history: Option<Time>) -> Result<Vec<Number>> {
    let mut numbers = Vec::new();
    let mut take = |number: Number, time: Option<Time>, cutoff: Option<Time>| {
        numbers.extend(
            time.zip(cutoff)
                .filter(|(time, cutoff)| time < cutoff)
                .map(|_| number),
        );
        Ok(())
    };
    space.each(Scan::default(), |reply: Item<ReplyRecord>| {
        take(reply.number, Some(reply.expires_at), Some(space.now))
    })?;
    if messages.is_some() {
        space.each(Scan::kept(), |message: Item<MessageRecord>| {
            take(
                message.number,
                message.job.is_none().then_some(message.at),
                messages,
            )
        })?;
    }
    if history.is_some() {
        space.each(Scan::kept(), |fact: Held| {
            take(
                fact.number,
                (!fact.state.is_live()).then_some(fact.now.since),
                history,
            )
        })?;
        space.each(Scan::kept(), |note: Item<NoteRecord>| {
            take(note.number, note.ended_at, history)
        })?;
        space.each(Scan::kept(), |document: Item<DocumentRecord>| {
            take(document.number, document.ended_at, history)
        })?;
    }
    Ok(numbers)
}

/// Give new vectors to whatever another embedding model embedded, and to an older release's messages. It can be stopped, and run again.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Reembed {
    /// Every tenant. For the store's owner.
    pub all: bool,
    /// Stop after about this many items.
    pub limit: Option<u64>,
}

/// How far the change of embedding model has come.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Reembedded {
    /// The embedder that is now in use.
    pub model: String,
    /// How many items this call gave new vectors.
    pub reembedded: u64,
    /// False if it stopped at `limit`.
    pub finished: bool,
}

impl Reembed {
    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Reembedded> {
        let mut reply = Reembedded {
            model: call.engine.embedder.id().into(),
            ..Reembedded::default()
        };
        call.ledger()
            .walk_spaces(call.directory_or_all(self.all)?, |space| {
                let fact = |fact: &FactRecord| {
                    if fact.flag.is_none() {
                        vec![embedded_text(fact)]
                    } else {
                        Vec::new()
                    }
                };
                self.kind(call, &space, Scan::kept(), fact, &mut reply)?;
                self.kind(
                    call,
                    &space,
                    Scan::default(),
                    MessageRecord::passages,
                    &mut reply,
                )?;
                self.kind(
                    call,
                    &space,
                    Scan::default(),
                    NoteRecord::passages,
                    &mut reply,
                )?;
                self.kind(
                    call,
                    &space,
                    Scan::default(),
                    ChunkRecord::passages,
                    &mut reply,
                )?;
                Ok(self.has_room(&reply))
            })?;
        Ok(Reembedded {
            finished: self.has_room(&reply),
            ..reply
        })
    }

    fn has_room(&self, reply: &Reembedded) -> bool {
        self.limit.is_none_or(|limit| reply.reembedded < limit)
    }

    fn kind<T: Record>(
        &self,
        call: &Call,
        space: &Space,
        scan: Scan,
        texts: impl Fn(&T) -> Vec<String>,
        reply: &mut Reembedded,
    ) -> Result<()> {
        let mut numbers = Vec::new();
        space.each(scan, |item: Item<T>| {
            numbers.extend(
                (call.embeddings.outdate(T::KIND, &item.vectors) && !texts(&item).is_empty())
                    .then_some(item.number),
            );
            Ok(())
        })?;
        for numbers in
            numbers.chunks(self.limit.unwrap_or(REEMBED_STEP).clamp(1, REEMBED_STEP) as usize)
        {
            if !self.has_room(reply) {
                break;
            }
            reply.reembedded += call.commits.write_to(space.name(), |draft| {
                let items = draft.space.many::<T>(numbers)?;
                call.embeddings.of(
                    T::KIND,
                    &items
                        .iter()
                        .flat_map(|item| texts(item))
                        .collect::<Vec<_>>(),
                )?;
                items.into_iter().try_fold(0, |count, item| {
                    draft
                        .update(Item {
                            vectors: call.embeddings.of(T::KIND, &texts(&item))?,
                            ..item
                        })
                        .map(|()| count + 1)
                })
            })?;
        }
        Ok(())
    }
}
