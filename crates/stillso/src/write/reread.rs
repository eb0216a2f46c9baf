//! How is a memory mended that an older reader filled with junk?
//!
//! The turns that it overheard are read again. A fact goes only if today's reader is sure that no sentence behind it
//! says any such thing, and nobody has told, given, edited or accepted it. Then what it displaced comes back. The
//! survey takes many steps in a large space, but the mending is one event, so one `undo` reverses it.

use std::collections::{BTreeMap, BTreeSet};

use super::sessions::before;
use super::understand::question;
use super::{FactsWriter, Intake, Readers};
use crate::extract::{Reading, Turn, reader};
use crate::ledger::{Draft, Space};
use crate::model::{
    Action, Change, Claim, FactRecord, Item, Labels, MessageRecord, Number, Rereading, Result,
    SettingsRecord, Single, SpaceName, Survey, Time, Vectors, Voice, as_text,
};
use crate::reconcile::Held;
use crate::search::FactIndex;
use crate::store::Scan;
use crate::text::terms::term_set;

/// One step reads at most so many turns, which takes about a second, and passes over at most so many others.
const TURNS_A_STEP: usize = 64;
const MESSAGES_A_STEP: usize = 4096;

/// What a write does first. In a space with an older reader's facts it queues their rereading, once, and takes it a
/// step on, so that it ends even if nothing drains the queue. Then it passes on what came of it.
pub(crate) fn before_writing(intake: &Intake, space: &Space) -> Result<()> {
    let progress = match space.single::<SettingsRecord>()?.rereading {
        None if !has_older_readings(intake, space)? => return Ok(()),
        None | Some(Rereading::Queued(_)) => advance(intake, space.name())?,
        Some(done) => done,
    };
    if let Rereading::Done(Some(notice)) = progress {
        intake.commits.write_to(space.name(), |draft| {
            set_progress(draft, Rereading::Done(None))
        })?;
        intake.writing.notices.add(notice);
    }
    Ok(())
}

/// What `drain` does: all that is left of a space's rereading, if it needs one.
pub(super) fn finish(intake: &Intake, name: &SpaceName) -> Result<()> {
    let space = intake.commits.ledger.space(name)?;
    let settings = space.single::<SettingsRecord>()?;
    let is_due = match settings.rereading {
        None => has_older_readings(intake, &space)?,
        Some(progress) => matches!(progress, Rereading::Queued(_)),
    };
    if !is_due || settings.disabled {
        return Ok(());
    }
    loop {
        if let Rereading::Done(notice) = advance(intake, name)? {
            notice
                .into_iter()
                .for_each(|notice| intake.writing.notices.add(notice));
            return Ok(());
        }
    }
}

fn has_older_readings(intake: &Intake, space: &Space) -> Result<bool> {
    let index = intake
        .writing
        .indexes
        .of::<FactIndex>(space, intake.writing.notices)?;
    Ok(index.read().has_older_readings())
}

/// Takes one step and records it. The last one mends the space.
fn advance(intake: &Intake, name: &SpaceName) -> Result<Rereading> {
    let (space, policy) = (
        intake.commits.ledger.space(name)?,
        intake.commits.ledger.policy(&name.tenant)?,
    );
    let before = space.single::<SettingsRecord>()?.rereading;
    let mut survey = match &before {
        Some(Rereading::Queued(survey)) => survey.clone(),
        Some(done) => return Ok(done.clone()),
        None => Survey::default(),
    };
    let is_whole = survey_step(&intake.readers, &space, &mut survey)?;
    intake.commits.write_as("reread", name, |draft| {
        let stored = draft.space.single::<SettingsRecord>()?.rereading;
        // Another process took this step first, or the space has been erased.
        if stored != before || draft.space.head.space != space.head.space {
            return Ok(stored.unwrap_or(Rereading::Done(None)));
        }
        let progress = if is_whole {
            let changes = FactsWriter::within(intake.writing, draft, &policy, |writer| {
                mend(writer, &survey, &|_| true)
            })?;
            Rereading::Done(notice(&changes, draft.seq))
        } else {
            Rereading::Queued(survey.clone())
        };
        set_progress(draft, progress.clone()).map(|()| progress)
    })
}

pub(crate) fn set_progress(draft: &mut Draft, progress: Rereading) -> Result<()> {
    let stored = draft.space.at::<SettingsRecord>(&SettingsRecord::only())?;
    let mut settings = stored.unwrap_or_else(|| draft.item(SettingsRecord::default()));
    settings.rereading = Some(progress);
    draft.put(settings)
}

pub(crate) fn notice(changes: &[Change], event: i64) -> Option<String> {
    let restored = changes
        .iter()
        .filter(|change| change.action == Action::Restored)
        .count();
    let voided = changes.len() - restored;
    (!changes.is_empty()).then(|| {
        format!(
            "Turns that an older release misread were read again: {voided} facts were marked as never true, and \
             {restored} that they had displaced came back. `undo` with `event` {event} reverses this."
        )
    })
}

/// Reads on from where the survey stopped. True once it has reached the last message.
pub(crate) fn survey_step(readers: &Readers, space: &Space, survey: &mut Survey) -> Result<bool> {
    let (mut turns, mut passed, mut is_whole) = (Vec::new(), 0, true);
    space.walk(
        Scan {
            past: survey.after,
            ..Scan::kept()
        },
        |message: Item<MessageRecord>| {
            (survey.after, passed) = (Some(message.number), passed + 1);
            let stated = || message.mentions.iter().filter(|mention| mention.stated);
            if message.reader.is_some() || message.voice() == Voice::Told {
                survey.spared.extend(
                    stated()
                        .filter(|mention| !mention.past)
                        .map(|mention| mention.fact),
                );
            } else if stated().next().is_some() {
                turns.push(message.record);
            }
            is_whole = turns.len() < TURNS_A_STEP && passed < MESSAGES_A_STEP;
            Ok(is_whole)
        },
    )?;
    let zone = space.zone(readers.zone)?;
    for message in turns {
        let (text, question) = (
            message.text(),
            question(
                before(space, &message, 1)?.first().map(|it| &it.record),
                &message,
            ),
        );
        let turn = Turn::of(&message, &text, &question);
        let readings = reader::read(readers.minilm, &turn, Voice::Overheard, &zone)?.readings;
        for mention in message.mentions.iter().filter(|mention| mention.stated) {
            let Some(fact) = space.get::<FactRecord>(mention.fact)? else {
                continue;
            };
            let reading = readings
                .iter()
                .find(|reading| reading.sentence.contains(&mention.sentence.start));
            let ends_it =
                mention.past && fact.source.is_none_or(|_| fact.confirmed_at < message.at);
            match (
                reading.is_none_or(|reading| is_misread(reading, &fact, ends_it)),
                ends_it,
            ) {
                (true, false) => survey.stated.push((fact.number, message.at)),
                (true, true) => survey.ended.push((fact.number, message.at)),
                (false, false) => survey.spared.push(fact.number),
                (false, true) => {}
            }
        }
    }
    Ok(is_whole)
}

/// Whether a sentence surely states nothing that lasts, or only things that have nothing to do with the fact.
fn is_misread(reading: &Reading, fact: &FactRecord, ends_it: bool) -> bool {
    let words = term_set(&as_text(&fact.value));
    let is_apart = |claim: &Claim| {
        let clause = claim
            .clause
            .as_ref()
            .map(|clause| term_set(&clause.text))
            .unwrap_or_default();
        !words.iter().any(|word| clause.contains(word))
    };
    let has_other_claims =
        !reading.unsure && !reading.claims.is_empty() && reading.claims.iter().all(is_apart);
    reading.idle || (has_other_claims && !ends_it && !fact.value.is_null())
}

pub(crate) fn mend(
    writer: &mut FactsWriter,
    survey: &Survey,
    in_sight: &dyn Fn(&Held) -> bool,
) -> Result<Vec<Change>> {
    let mut facts = BTreeMap::new();
    writer.draft.space.each(Scan::kept(), |fact: Held| {
        facts.insert(
            fact.number,
            Item {
                vectors: Vectors::default(),
                ..fact
            },
        );
        Ok(())
    })?;
    let is_open = |fact: &&Held| in_sight(fact) && !writer.is_gated(&fact.slot);
    let junk: BTreeSet<_> = misread(survey, &facts)
        .filter(is_open)
        .map(|fact| fact.number)
        .collect();
    let ended: BTreeSet<_> = survey.ended.iter().copied().collect();
    let was_displaced = |fact: &&Held| {
        let follow = |fact: &&Held| facts.get(&fact.now.superseded_by?);
        let mut successors = std::iter::successors(follow(fact), follow)
            .take(facts.len())
            .peekable();
        let by_junk =
            successors.peek().is_some() && successors.all(|next| junk.contains(&next.number));
        let by_idle_words = fact
            .now
            .ended_at
            .is_some_and(|at| ended.contains(&(fact.number, at)));
        (by_junk || by_idle_words)
            && !junk.contains(&fact.number)
            && !fact.now.forgotten
            && fact.flag.is_none()
    };
    let displaced: Vec<_> = facts
        .values()
        .rev()
        .filter(is_open)
        .filter(was_displaced)
        .collect();
    let mut changes = Vec::new();
    for &number in &junk {
        changes.push(writer.disown(number)?);
    }
    for fact in displaced {
        changes.extend(writer.bring_back(fact)?);
    }
    Ok(changes)
}

/// The facts that only misread sentences stand behind.
fn misread<'f>(
    survey: &Survey,
    facts: &'f BTreeMap<Number, Held>,
) -> impl Iterator<Item = &'f Held> {
    let mut last_stated = BTreeMap::new();
    for &(number, at) in &survey.stated {
        last_stated
            .entry(number)
            .and_modify(|last: &mut Time| *last = at.max(*last))
            .or_insert(at);
    }
    let accepted = facts
        .values()
        .filter(|flag| flag.flag.is_some())
        .filter_map(|flag| flag.now.superseded_by);
    let spared: BTreeSet<_> = survey.spared.iter().copied().chain(accepted).collect();
    facts.values().filter(move |fact| {
        // A caller who gives a fact again leaves no sentence, but does move its `confirmed_at`.
        let is_only_read = last_stated
            .get(&fact.number)
            .is_some_and(|&at| fact.flag.is_some() || fact.confirmed_at <= at);
        let mut standings = fact.earlier.iter().chain([&fact.now]);
        let is_edited =
            standings.any(|standing| standing.labels != Labels::default() || standing.disabled);
        let is_settled = fact.now.forgotten
            || fact.now.misread
            || (fact.flag.is_some() && !fact.state.is_live());
        let is_older = fact.reader.is_none() && fact.source.is_some();
        is_older && is_only_read && !is_edited && !is_settled && !spared.contains(&fact.number)
    })
}
