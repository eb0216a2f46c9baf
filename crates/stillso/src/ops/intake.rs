//! How does a stored message become facts?
//!
//! Reading happens before the write, as it may be slow. The write then reconciles each claim, and records
//! in the message which sentences stated or echoed which facts.

mod sentence;

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::sentence::reconcile;
use super::facts_writer::FactsWriter;
use super::{Call, lineage, recall};
use crate::Extractor;
use crate::extract::llm::{self, Surroundings};
use crate::extract::{Reading, Turn, reader};
use crate::ledger::{Draft, Space};
use crate::model::*;
use crate::reconcile::Statement;
use crate::search::Searchable;
use crate::store::Scan;
use crate::text::secrets::redact_secrets;
use crate::text::sentences::{passages, sentences};
use crate::text::wording::closing_question;

/// About the most bytes that the embedder can take in well.
pub(super) const PASSAGE: usize = 800;

/// What stands in a text for erased words.
pub(super) const MARK: &str = "[erased]";

/// How a write's text was read.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Extraction {
    /// Texts that the built-in reader read alone.
    pub local: usize,
    /// Texts that went to the LLM, and the calls that took.
    pub llm: usize,
    pub llm_calls: usize,
}

/// What messages' sentences claim, in step with the messages.
#[derive(Default)]
pub(super) struct Readings {
    pub each: Vec<Understood>,
    pub extraction: Extraction,
}

/// What was made of one message.
#[derive(Clone)]
pub(super) struct Understood {
    pub readings: Vec<Reading>,
    pub reader: Reader,
    /// The frame that holds after it.
    pub frame: Option<Frame>,
}

impl Understood {
    pub const UNREAD: Self = Self { readings: Vec::new(), reader: Reader::Nobody, frame: None };
}

/// The origin of a write, given what its request says. Only an admin can claim a more trusted one.
pub(super) fn origin(call: &Call, asked: Option<Origin>, usual: Origin) -> Result<Origin> {
    match asked {
        _ if call.caller.is_model => Ok(Origin::Agent),
        Some(Origin::Stated | Origin::Extracted) if asked != Some(usual) => {
            Err(Error::invalid("`origin` can only be `agent` or `imported`", "Leave it out."))
        }
        Some(asked) if call.caller.role < Role::Admin => {
            let (sources, actor) = (call.policy()?.sources, &call.caller.actor);
            let standing = |origin| (sources.only_proposes(origin, actor), sources.rank(origin, actor));
            if standing(asked) < standing(usual) {
                call.caller.require(Role::Admin, "claiming an origin that the policy trusts more")?;
            }
            Ok(asked)
        }
        asked => Ok(asked.unwrap_or(usual)),
    }
}

/// What models and imports write has not been looked over by a person.
fn is_unreviewed(origin: Origin) -> bool {
    matches!(origin, Origin::Agent | Origin::Imported)
}

/// Takes keys and tokens out of what nobody has looked over.
pub(super) fn without_secrets(origin: Origin, value: &mut serde_json::Value) {
    if is_unreviewed(origin) {
        lineage::each_string(value, &mut |text| {
            if let Cow::Owned(clean) = redact_secrets(text) {
                *text = clean;
            }
        });
    }
}

/// The same for a fact's value, which its attribute may show to be a secret.
pub(super) fn value_without_secrets(origin: Origin, attribute: &str, value: &mut serde_json::Value) {
    let named = format!("{attribute}: ");
    let mut whole = value.as_str().map(|text| format!("{named}{text}")).into();
    without_secrets(origin, &mut whole);
    match whole.as_str().and_then(|whole| whole.strip_prefix(&named)) {
        Some(text) => *value = text.into(),
        None => without_secrets(origin, value),
    }
}

pub(super) fn plain_labels(origin: Origin, mut labels: Labels) -> Labels {
    labels.metadata.values_mut().for_each(|value| without_secrets(origin, value));
    if is_unreviewed(origin) {
        labels.tags.iter_mut().for_each(|tag| *tag = redact_secrets(tag).into_owned());
    }
    labels
}

/// Whether an input with this key was taken in before. If not, it now has been.
pub(super) fn seen(
    draft: &mut Draft,
    fresh: &mut HashSet<String>,
    key: &Option<String>,
    batch: &Option<String>,
) -> Result<bool> {
    let Some(key) = key else { return Ok(false) };
    let marker = MarkerRecord::new(key, batch.clone());
    if fresh.contains(key) || draft.space.at::<MarkerRecord>(&marker.place())?.is_some() {
        return Ok(true);
    }
    fresh.insert(key.clone());
    draft.add(marker).map(|_| false)
}

pub(super) fn is_disabled(call: &Call, space: &Space) -> Result<bool> {
    let disabled = space.single::<SettingsRecord>()?.disabled;
    if disabled {
        call.notice("This user's memory is disabled, so nothing was captured or recalled. `enable` turns it on.");
    }
    Ok(disabled)
}

/// Reads the messages that have a job. `extractor` stands in for the engine's own.
pub(super) fn read(call: &Call, space: &Space, messages: &[MessageRecord], extractor: Extractor) -> Result<Readings> {
    let (zone, texts) = (call.zone(&space.single()?)?, messages.iter().map(MessageRecord::text).collect::<Vec<_>>());
    let (mut readings, mut hard, mut questions) = (Readings::default(), Vec::new(), Vec::new());
    for (n, message) in messages.iter().enumerate() {
        let previous = previous(space, &messages[..=n], &readings.each)?;
        questions.push(question(previous.as_ref(), message));
        let is_fresh = |previous: &MessageRecord| message.at.seconds_since(previous.at) < Frame::SILENCE;
        let frame = previous.filter(is_fresh).and_then(|previous| previous.frame);
        let turn = Turn { text: &texts[n], speaker: message.field("name"), question: &questions[n], at: message.at };
        let understood = match extractor {
            _ if message.job.as_ref().is_none_or(|job| job.echoes_only) => Understood { frame, ..Understood::UNREAD },
            Extractor::Llm => Understood { reader: Reader::Llm, ..Understood::UNREAD },
            _ => within(frame, reader::read(&call.engine.minilm, &turn, message.voice(), &zone)?),
        };
        match (understood.reader, extractor) {
            (Reader::Nobody, _) => {}
            (_, Extractor::Auto) if understood.readings.iter().any(|reading| reading.unsure) => hard.push(n),
            (_, Extractor::Llm) if sentences(&texts[n]).iter().any(|sentence| sentence.spoken) => hard.push(n),
            _ => readings.extraction.local += 1,
        }
        readings.each.push(understood);
    }
    let (Some(model), Some(&first)) = (&call.engine.options.llm, hard.first()) else { return Ok(readings) };
    let turn = |&n: &usize| Turn {
        text: &texts[n],
        speaker: messages[n].field("name"),
        question: &questions[n],
        at: messages[n].at,
    };
    let turns: Vec<_> = hard.iter().map(turn).collect();
    let around =
        Surroundings { recent: recent(space, &messages[..=first])?, slots: nearest(call, space, &turns)?, zone };
    let extracted = llm::extract(&**model, &turns, &around)?;
    extracted.notices.into_iter().for_each(|notice| call.notice(notice));
    (readings.extraction.llm, readings.extraction.llm_calls) = (hard.len(), extracted.calls);
    for (n, claims) in hard.into_iter().zip(extracted.claims) {
        (readings.each[n].readings, readings.each[n].reader) = (by_sentence(&texts[n], claims), Reader::Llm);
    }
    Ok(readings)
}

/// A turn that falls within an earlier turn's frame states nothing, unless it ends that frame.
fn within(frame: Option<Frame>, read: reader::Read) -> Understood {
    let frame = frame.filter(|_| !read.closes);
    Understood {
        readings: if frame.is_some() { Vec::new() } else { read.readings },
        reader: Reader::BuiltIn,
        frame: read.opens.or(frame.and_then(Frame::after_a_turn)),
    }
}

/// The turn before the last of `messages` in its session. `understood` is in step with the others.
fn previous(space: &Space, messages: &[MessageRecord], understood: &[Understood]) -> Result<Option<MessageRecord>> {
    let Some((last, earlier)) = messages.split_last().filter(|(last, _)| last.session.is_some()) else {
        return Ok(None);
    };
    Ok(match earlier.iter().zip(understood).rfind(|(message, _)| message.session == last.session) {
        Some((message, understood)) => Some(MessageRecord { frame: understood.frame, ..message.clone() }),
        None => before(space, last, 1)?.pop(),
    })
}

/// What the other party asked in the turn before, or nothing.
pub(super) fn question(previous: Option<&MessageRecord>, message: &MessageRecord) -> String {
    let is_theirs = |previous: &&MessageRecord| match previous.role() {
        "user" => previous.field("name") != message.field("name"),
        role => role == "assistant",
    };
    previous.filter(is_theirs).map(|previous| closing_question(&previous.text()).to_owned()).unwrap_or_default()
}

/// Files each claim under the sentence that its quote starts in. One that quotes pasted text is dropped.
fn by_sentence(text: &str, claims: Vec<Claim>) -> Vec<Reading> {
    let reading = |sentence: Range<usize>| {
        let claims = claims.iter().filter(|claim| sentence.contains(&claim.quote.start)).cloned().collect();
        Reading { sentence, claims, ..Reading::default() }
    };
    sentences(text).into_iter().filter(|sentence| sentence.spoken).map(|sentence| reading(sentence.range)).collect()
}

/// The turns before the last of `messages`.
fn recent(space: &Space, messages: &[MessageRecord]) -> Result<Vec<String>> {
    let Some((last, given)) = messages.split_last() else { return Ok(Vec::new()) };
    let stored = before(space, &messages[0], 4)?;
    let turns = stored.iter().rev().chain(given).filter(|turn| turn.session == last.session && turn.role() != "tool");
    let lines: Vec<_> = turns.map(|turn| format!("{}: {}", turn.role(), turn.text())).collect();
    Ok(lines[lines.len().saturating_sub(4)..].into())
}

/// Up to `count` stored messages before this one in its session, the nearest first.
pub(super) fn before(space: &Space, message: &MessageRecord, count: u64) -> Result<Vec<MessageRecord>> {
    let Some(session) = &message.session else { return Ok(Vec::new()) };
    let group = MessageRecord::group(session);
    if message.position == u64::MAX {
        let scan = Scan { group: Some(group), newest_first: true, limit: Some(count as usize), ..Scan::default() };
        return Ok(space.list::<MessageRecord>(scan)?.into_iter().map(|item| item.record).collect());
    }
    let at = |position: u64| space.at::<MessageRecord>(&Place::member(&group, position.to_string())).transpose();
    (message.position.saturating_sub(count)..message.position)
        .rev()
        .filter_map(at)
        .map(|item| Ok(item?.record))
        .collect()
}

fn nearest(call: &Call, space: &Space, turns: &[Turn]) -> Result<Vec<String>> {
    let text = turns.iter().map(|turn| turn.text).collect::<Vec<_>>().join(" ");
    let line = |fact: Fact| {
        format!("{} | {} | {} | {}", fact.subject, fact.attribute, fact.scope.unwrap_or_default(), as_text(&fact.value))
    };
    Ok(recall::nearest(call, space, &text, 12)?.into_iter().map(line).collect())
}

/// What came of one message.
#[derive(Default)]
pub(super) struct Absorbed {
    pub changes: Vec<Change>,
    pub unread: Vec<String>,
}

/// Reconciles a message's claims, and finishes its job. `just_said` are the facts of the turns before it.
pub(super) fn absorb(
    writer: &mut FactsWriter,
    message: &mut Item<MessageRecord>,
    understood: &Understood,
    just_said: &[Number],
) -> Result<Absorbed> {
    let (job, text) = (message.job.take().unwrap_or_default(), message.text());
    (message.reader, message.frame) = (Some(understood.reader), understood.frame);
    let base = Statement {
        reader: message.reader,
        at: message.at,
        speaker: job.subject.or(message.field("name").map(Into::into)),
        project: message.project.clone(),
        cardinality: job.cardinality,
        origin: job.origin,
        actor: message.actor.clone(),
        proposes: job.proposes,
        labels: job.labels,
        source: Some(message.number),
        batch: message.batch.clone(),
        ..Statement::default()
    };
    let mut absorbed = Absorbed::default();
    for reading in &understood.readings {
        let sentence = text.get(reading.sentence.clone()).unwrap_or_default();
        for (change, past) in
            reconcile(writer, &Statement { sentence: Some(sentence.into()), ..base.clone() }, reading)?
        {
            let (fact, sentence) = (change.fact.id.number, reading.sentence.clone());
            message.mentions.push(Mention { fact, sentence, stated: true, past });
            absorbed.changes.push(change);
        }
    }
    let read = |range: &Range<usize>| {
        let gave = |(mention, change): (&Mention, &Change)| mention.sentence == *range && !change.fact.value.is_null();
        message.mentions.iter().zip(&absorbed.changes).any(gave)
    };
    let unread: Vec<_> =
        sentences(&text).into_iter().map(|sentence| sentence.range).filter(|range| !read(range)).collect();
    message.mentions.extend(lineage::echoes(writer, &text, &unread, just_said)?);
    if message.voice() == Voice::Told {
        absorbed.unread = unread.iter().map(|range| text[range.clone()].to_owned()).collect();
        // A scheduled fact is not recalled until its date, so its sentence is.
        let planned =
            message.mentions.iter().zip(&absorbed.changes).filter(|(_, change)| change.action == Action::Scheduled);
        let mut kept: Vec<_> = planned.map(|(mention, _)| mention.sentence.clone()).chain(unread).collect();
        kept.sort_by_key(|sentence| sentence.start);
        kept.dedup();
        message.passages = kept;
        message.vectors = writer.call.embed(&message.record.passages())?;
    }
    Ok(absorbed)
}

/// Makes all of a message's text searchable.
pub(super) fn index_whole(message: &mut MessageRecord) {
    message.passages = passages(&message.text(), PASSAGE);
}
