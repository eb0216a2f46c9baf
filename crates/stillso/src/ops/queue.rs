//! What happens to a text that is stored before it is read?
//!
//! It waits in its space as a queued message, which is already searchable. `drain` reads a space's queue
//! in the order in which things were said. A failure holds that queue back, and is tried again later.

use std::collections::{BTreeSet, HashMap};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Call, reread};
use super::facts_writer::FactsWriter;
use super::intake::{self, Readings, Understood};
use crate::Extractor;
use crate::ledger::{Raw, Space};
use crate::model::*;
use crate::search::Index;
use crate::store::Spaces;
use crate::vault::random;

/// After so many failures of the LLM, the built-in reader takes the message, so that the queue moves on.
const ATTEMPTS: u32 = 6;

/// Draw the facts of messages that were stored with `wait: false`, or whose extraction failed.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Drain {
    /// Stop after about this many messages.
    pub limit: Option<usize>,
    /// Every tenant's queues. For the store's owner.
    pub all: bool,
    /// Try failed messages now, and not after their pause.
    pub retry: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct Drained {
    /// Messages that were read, and those that still wait.
    pub processed: usize,
    pub remaining: u64,
    /// The first thousand changes.
    pub changes: Vec<Change>,
    /// How many changes there were of each action.
    pub actions: std::collections::BTreeMap<String, usize>,
    pub llm_calls: usize,
    #[serde(skip_serializing_if = "is_default")]
    pub notices: Vec<String>,
}

/// Reads messages now, or gives `None` if they are to be queued.
pub(super) fn read_now(
    call: &Call,
    space: &Space,
    messages: &[MessageRecord],
    wait: Option<bool>,
) -> Result<Option<Readings>> {
    if wait == Some(false) {
        return Ok(None);
    }
    match intake::read(call, space, messages, call.engine.options.extractor) {
        Err(error) if error.code == ErrorCode::ProviderFailed => {
            call.notice(format!(
                "The text is kept and searchable, but no facts were drawn yet: {error}. `drain` tries again."
            ));
            Ok(None)
        }
        readings => readings.map(Some),
    }
}

/// Takes in consecutive messages, each with its readings.
pub(super) fn absorb_all<'m>(
    writer: &mut FactsWriter,
    turns: impl Iterator<Item = (&'m mut Item<MessageRecord>, &'m Understood)>,
) -> Result<Vec<Change>> {
    let stated =
        |message: &MessageRecord| message.mentions.iter().filter(|m| m.stated).map(|m| m.fact).collect::<Vec<_>>();
    let (mut changes, mut recent) = (Vec::new(), HashMap::<Option<String>, Vec<Vec<Number>>>::new());
    for (message, readings) in turns {
        if !recent.contains_key(&message.session) {
            let before = intake::before(writer.draft.space, message, 2)?;
            recent.insert(message.session.clone(), before.iter().rev().map(stated).collect());
        }
        let said = recent.entry(message.session.clone()).or_default();
        let just_said = said[said.len().saturating_sub(2)..].concat();
        changes.extend(intake::absorb(writer, message, readings, &just_said)?.changes);
        said.push(stated(message));
    }
    Ok(changes)
}

/// Tells the caller of messages whose facts a read cannot show yet, and counts them.
pub(super) fn report(call: &Call, space: &Space) -> Result<u64> {
    let count = if space.exists() { call.ledger().store.count_queued(space.head.space)? } else { 0 };
    if count > 0 {
        call.notice(format!("{count} stored messages have not been read into facts yet."));
    }
    Ok(count)
}

/// The spaces of the call, or with `all` those of the whole store.
pub(super) fn spaces_or_all(call: &Call, all: bool) -> Result<Spaces> {
    match (all, &call.caller.tenant, &call.caller.user) {
        (false, ..) => Ok(call.directory()),
        (true, None, None) => Ok(Spaces::default()),
        _ => Err(Error::forbidden("`all` reaches the whole store", "Leave it out, or use the command line.")),
    }
}

/// Runs `work` unless another process holds the lease `name`.
pub(super) fn leased<T>(call: &Call, name: &str, seconds: i64, work: impl FnOnce() -> Result<T>) -> Result<Option<T>> {
    let (ledger, holder) = (call.ledger(), random::<16>()?);
    if !ledger.store.hold(name, &holder, ledger.clock.now(), ledger.clock.now().plus_seconds(seconds))? {
        return Ok(None);
    }
    let result = work();
    ledger.store.release(name, &holder).and(result).map(Some)
}

impl Drain {
    pub(super) fn run(&self, call: &Call) -> Result<Drained> {
        let (which, mut reply) =
            (Spaces { waiting: Some(State::Queued), ..spaces_or_all(call, self.all)? }, Drained::default());
        call.ledger().walk_spaces(which, |space| {
            match self.space(call, &space, &mut reply) {
                Err(error) if error.code == ErrorCode::Damaged => call.notice(format!("A space was skipped: {error}.")),
                drained => drained?,
            }
            reply.remaining += call.ledger().store.count_queued(space.head.space)?;
            Ok(true)
        })?;
        Ok(Drained { notices: call.notices(), ..reply })
    }

    fn space(&self, call: &Call, space: &Space, reply: &mut Drained) -> Result<()> {
        reread::finish(call, space.name())?;
        while self.limit.is_none_or(|limit| reply.processed < limit) {
            let mut step = || self.step(call, space.name(), limits::QUEUE_STEP, reply);
            let went_on = match call.engine.options.extractor {
                Extractor::Local => step()?,
                // The write is safe without the lease, which only keeps two servers from paying for one call.
                _ => leased(call, &format!("drain {}", space.head.space), 120, step)? == Some(true),
            };
            if !went_on {
                break;
            }
        }
        Ok(())
    }

    /// Reads up to `most` messages from the head of a space's queue. False if there is nothing more to do for now.
    fn step(&self, call: &Call, name: &SpaceName, most: usize, reply: &mut Drained) -> Result<bool> {
        let space = call.ledger().space(name)?;
        let next: Vec<_> = call.index::<Queue>(&space)?.read().order.iter().take(most).map(|(_, n)| *n).collect();
        let mut messages = space.many::<MessageRecord>(&next)?;
        messages.sort_by_key(|message| (message.at, message.number));
        let Some(job) = messages.first().and_then(|message| message.job.clone()) else { return Ok(false) };
        if (!self.retry && job.retry_at.is_some_and(|at| at > space.now)) || intake::is_disabled(call, &space)? {
            return Ok(false);
        }
        let extractor = if job.attempts < ATTEMPTS { call.engine.options.extractor } else { Extractor::Local };
        if extractor != call.engine.options.extractor {
            call.notice("The LLM kept failing, so the built-in reader read some messages.");
        }
        let records: Vec<_> = messages.iter().map(|message| message.record.clone()).collect();
        let taken = intake::read(call, &space, &records, extractor).and_then(|readings| {
            reply.llm_calls += readings.extraction.llm_calls;
            take_in(call, &space, &messages, &readings.each, reply)
        });
        match taken {
            Err(error) if error.code == ErrorCode::TooLarge && messages.len() > 1 => self.step(call, name, 1, reply),
            Err(error) if error.code == ErrorCode::TooLarge && job.attempts >= ATTEMPTS => {
                call.notice(format!("A message is kept and searchable, but gave no facts: {error}. {}", error.hint));
                take_in(call, &space, &messages, &[Understood::UNREAD], reply).map(|()| true)
            }
            Err(error) if matches!(error.code, ErrorCode::ProviderFailed | ErrorCode::TooLarge) => {
                postpone(call, name, &messages[0], &error).map(|()| false)
            }
            taken => taken.map(|()| true),
        }
    }
}

/// Commits the claims of messages that were read from `space`.
fn take_in(
    call: &Call,
    space: &Space,
    messages: &[Item<MessageRecord>],
    readings: &[Understood],
    reply: &mut Drained,
) -> Result<()> {
    let (policy, numbers) =
        (call.policy_of(&space.name().tenant)?, messages.iter().map(|m| m.number).collect::<Vec<_>>());
    let (count, changes) = call.write_to(space.name(), |draft| {
        // One that was erased, redacted or read by another process meanwhile ends this step.
        let stored = draft.space.many::<MessageRecord>(&numbers)?;
        let unchanged =
            |message: &&Item<MessageRecord>| draft.space.head.space == space.head.space && stored.contains(message);
        let mut turns: Vec<_> = messages.iter().take_while(unchanged).cloned().collect();
        let pairs = turns.iter_mut().zip(readings);
        let changes = FactsWriter::within(call, draft, &policy, |writer| absorb_all(writer, pairs))?;
        let count = turns.len();
        turns.into_iter().try_for_each(|message| draft.put(message)).map(|()| (count, changes))
    })?;
    reply.processed += count;
    for change in &changes {
        *reply.actions.entry(as_text(&serde_json::json!(change.action)).into()).or_default() += 1;
    }
    reply.changes.extend(changes.into_iter().take(1000 - reply.changes.len()));
    Ok(())
}

fn postpone(call: &Call, name: &SpaceName, message: &Item<MessageRecord>, error: &Error) -> Result<()> {
    call.notice(format!("Extraction failed, and will be tried again: {error}. {}", error.hint));
    call.write_to(name, |draft| {
        let Some(mut message) = draft.get::<MessageRecord>(message.number)? else { return Ok(()) };
        let Some(job) = &mut message.job else { return Ok(()) };
        job.attempts += 1;
        job.retry_at = Some(draft.at.plus_seconds(5 << (2 * job.attempts.min(5))));
        draft.update(message)
    })
}

/// A space's queued messages, by when they were said.
#[derive(Default)]
struct Queue {
    order: BTreeSet<(Time, Number)>,
    times: HashMap<Number, Time>,
}

impl Index for Queue {
    const KINDS: &[Kind] = &[Kind::Message];

    fn new(_: &str) -> Self {
        Self::default()
    }

    fn insert(&mut self, raw: Raw) -> Result<()> {
        if raw.state == State::Queued {
            let at = raw.record::<MessageRecord>()?.at;
            self.order.insert((at, raw.number));
            self.times.insert(raw.number, at);
        }
        Ok(())
    }

    fn remove(&mut self, number: Number) {
        if let Some(at) = self.times.remove(&number) {
            self.order.remove(&(at, number));
        }
    }

    fn bytes(&self) -> usize {
        64 * self.times.len()
    }

    fn is_wasteful(&self) -> bool {
        false
    }
}
