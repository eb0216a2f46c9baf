//! What happens to a text that is stored before it is read?
//!
//! It waits in its space as a queued message, which is already searchable. `drain` reads a space's queue
//! in the order in which things were said. A failure holds that queue back, and is tried again later.

use std::collections::{BTreeSet, HashMap};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::understand::{Readings, Understood};
use super::{Intake, reread};
use crate::engine::{Extractor, Switches};
use crate::ledger::{Raw, Space};
use crate::model::{
    Change, Error, ErrorCode, Item, Kind, MessageRecord, Number, Result, SpaceName, State, Time,
    as_text, is_default, limits,
};
use crate::search::Index;

/// After so many failures of the LLM, the built-in reader takes the message, so that the queue moves on.
const ATTEMPTS: u32 = 6;
/// For so many seconds, one process has a queue to itself: longer than any call to an LLM.
const LEASE: i64 = 120;
/// The most messages that the built-in reader takes for one commit. It has no prompt to fit them into.
const LOCAL_STEP: usize = 4 * limits::QUEUE_STEP;
/// The most changes in a reply. The rest are only counted.
const CHANGES_LISTED: usize = 1000;

/// How far the queues have been read.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct Drained {
    /// Messages that were read, and those that still wait.
    pub processed: usize,
    /// Messages that still wait.
    pub remaining: u64,
    /// The first thousand changes.
    pub changes: Vec<Change>,
    /// How many changes there were of each action.
    pub actions: std::collections::BTreeMap<String, usize>,
    /// How many calls to the LLM it took.
    pub llm_calls: usize,
    /// What the caller should know, such as anything that was skipped or put off.
    #[serde(skip_serializing_if = "is_default")]
    pub notices: Vec<String>,
}

/// One run through the queues of some spaces.
pub(crate) struct Draining<'a> {
    pub intake: Intake<'a>,
    /// Stop after about this many messages.
    pub limit: Option<usize>,
    /// Try failed messages now, and not after their pause.
    pub retry: bool,
}

impl Draining<'_> {
    /// Reads a space's queue until it is empty, held back by a failure, or the limit is reached.
    pub fn space(&self, space: &Space, reply: &mut Drained) -> Result<()> {
        reread::finish(&self.intake, space.name())?;
        while self.limit.is_none_or(|limit| reply.processed < limit) {
            let left = self
                .limit
                .map_or(usize::MAX, |limit| limit - reply.processed);
            let most = match self.intake.readers.extractor {
                Extractor::Local => left.clamp(limits::QUEUE_STEP, LOCAL_STEP),
                _ => limits::QUEUE_STEP,
            };
            let mut step = || self.step(space.name(), most, reply);
            let went_on = match self.intake.readers.extractor {
                Extractor::Local => step()?,
                // The write is safe without the lease, which only keeps two servers from paying for one call.
                _ => {
                    self.intake.commits.leased(
                        &format!("drain {}", space.head.space),
                        LEASE,
                        step,
                    )? == Some(true)
                }
            };
            if !went_on {
                break;
            }
        }
        Ok(())
    }

    /// Reads up to `most` messages from the head of a space's queue. False if there is nothing more to do for now.
    fn step(&self, name: &SpaceName, most: usize, reply: &mut Drained) -> Result<bool> {
        let (intake, notices) = (&self.intake, self.intake.writing.notices);
        let space = intake.commits.ledger.space(name)?;
        let next: Vec<_> = intake
            .writing
            .indexes
            .of::<Queue>(&space, notices)?
            .read()
            .order
            .iter()
            .take(most)
            .map(|(_, n)| *n)
            .collect();
        let mut messages = space.many::<MessageRecord>(&next)?;
        messages.sort_by_key(|message| (message.at, message.number));
        let Some(job) = messages.first().and_then(|message| message.job.clone()) else {
            return Ok(false);
        };
        if (!self.retry && job.retry_at.is_some_and(|at| at > space.now))
            || Switches::of(space.ledger, name)?.all_off
        {
            return Ok(false);
        }
        let extractor = if job.attempts < ATTEMPTS {
            intake.readers.extractor
        } else {
            Extractor::Local
        };
        if extractor != intake.readers.extractor {
            notices.add("The LLM kept failing, so the built-in reader read some messages.");
        }
        let records: Vec<_> = messages
            .iter()
            .map(|message| message.record.clone())
            .collect();
        let taken = intake
            .readers
            .read(&space, &records, extractor)
            .and_then(|readings| {
                reply.llm_calls += readings.extraction.llm_calls;
                take_in(intake, &space, &messages, &readings, reply)
            });
        match taken {
            Err(error) if error.code == ErrorCode::TooLarge && messages.len() > 1 => {
                self.step(name, 1, reply)
            }
            Err(error) if error.code == ErrorCode::TooLarge && job.attempts >= ATTEMPTS => {
                notices.add(format!(
                    "A message is kept and searchable, but gave no facts: {error}. {}",
                    error.hint
                ));
                take_in(
                    intake,
                    &space,
                    &messages,
                    &Readings {
                        each: vec![Understood::UNREAD],
                        ..Readings::default()
                    },
                    reply,
                )
                .map(|()| true)
            }
            Err(error) if matches!(error.code, ErrorCode::ProviderFailed | ErrorCode::TooLarge) => {
                postpone(intake, name, &messages[0], &error).map(|()| false)
            }
            taken => taken.map(|()| true),
        }
    }
}

/// Commits the claims of messages that were read from `space`.
fn take_in(
    intake: &Intake,
    space: &Space,
    messages: &[Item<MessageRecord>],
    readings: &Readings,
    reply: &mut Drained,
) -> Result<()> {
    let (policy, numbers) = (
        intake.commits.ledger.policy(&space.name().tenant)?,
        messages.iter().map(|m| m.number).collect::<Vec<_>>(),
    );
    let (count, changes) = intake.commits.write_to(space.name(), |draft| {
        // One that was erased, redacted or read by another process meanwhile ends this step.
        let stored = draft.space.many::<MessageRecord>(&numbers)?;
        let unchanged = |message: &&Item<MessageRecord>| {
            draft.space.head.space == space.head.space && stored.contains(message)
        };
        let turns: Vec<_> = messages
            .iter()
            .take_while(unchanged)
            .cloned()
            .enumerate()
            .collect();
        Ok((
            turns.len(),
            intake
                .absorb(draft, &policy, turns, Some(readings), &[])?
                .changes,
        ))
    })?;
    reply.processed += count;
    for change in &changes {
        *reply
            .actions
            .entry(as_text(&serde_json::json!(change.action)).into())
            .or_default() += 1;
    }
    reply.changes.extend(
        changes
            .into_iter()
            .take(CHANGES_LISTED - reply.changes.len()),
    );
    Ok(())
}

/// Seconds before another try: 20 at first, then four times longer each time, up to about 85 minutes.
fn pause(failures: u32) -> i64 {
    5 * 4_i64.pow(failures.min(5))
}

fn postpone(
    intake: &Intake,
    name: &SpaceName,
    message: &Item<MessageRecord>,
    error: &Error,
) -> Result<()> {
    intake.writing.notices.add(format!(
        "Extraction failed, and will be tried again: {error}. {}",
        error.hint
    ));
    intake.commits.write_to(name, |draft| {
        let Some(mut message) = draft.get::<MessageRecord>(message.number)? else {
            return Ok(());
        };
        let Some(job) = &mut message.job else {
            return Ok(());
        };
        job.attempts += 1;
        job.retry_at = Some(draft.at.plus_seconds(pause(job.attempts)));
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
