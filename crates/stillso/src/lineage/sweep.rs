//! In which order is an erasure drafted?
//!
//! What was derived from the items goes whole, and then the texts that merely hold an erased value are redacted.
//!
//! 1. Follow the targets to their versions, parts, rollups and facts.
//! 2. Take the facts off their timelines. One that the caller may not erase gets a flag, and stays.
//! 3. Find the values to look for, and the facts that hold them in their own right.
//! 4. Destroy the items, and rewrite the messages, notes and records that stay.
//! 5. Withhold the replies, the paraphrases and whatever still holds one of the values.
//!
//! All of it is one draft, so it is committed whole or not at all.

use std::collections::HashSet;

use super::follow::{self, Doomed, doom, each};
use super::redact::Redactor;
use super::sought::Sought;
use super::swept::Swept;
use super::{rewrite, withhold};
use crate::engine::Embeddings;
use crate::ledger::Draft;
use crate::model::{Change, FactRecord, Kind, MessageRecord, Number, Policy, Proposal, Result};
use crate::reconcile::Held;
use crate::search::embedded_text;
use crate::write::sessions::leave_session;
use crate::write::{FactsWriter, Writing};

/// Each search for paraphrases costs an embedding, so only so many facts get one.
const SEARCHED: usize = 64;
/// The most paraphrases that are withheld for each.
const PARAPHRASES: usize = 5;

pub(crate) fn is_content(kind: Kind) -> bool {
    !matches!(
        kind,
        Kind::Actor | Kind::Marker | Kind::Reply | Kind::Summary | Kind::Settings | Kind::Chunk
    )
}

/// Erases items with their parts and nothing else, as when they have aged out. Returns how many held content.
pub(crate) fn remove(draft: &mut Draft, numbers: &[Number]) -> Result<u64> {
    let mut doomed = follow::standing(draft.space, numbers)?;
    if !doomed.is_empty() {
        follow::parts(draft.space, &mut doomed)?;
    }
    destroy(draft, &doomed)
}

/// Erases items with their parts, and takes them out of decisions, stored replies and caches. Texts are left as they are.
pub(crate) fn remove_with_records(draft: &mut Draft, numbers: &[Number]) -> Result<u64> {
    let mut doomed = follow::standing(draft.space, numbers)?;
    follow::parts(draft.space, &mut doomed)?;
    let erased = destroy(draft, &doomed)?;
    rewrite::records(draft, &doomed, &Redactor::default(), &mut Swept::default()).map(|()| erased)
}

fn destroy(draft: &mut Draft, doomed: &Doomed) -> Result<u64> {
    for (&number, &(version, kind)) in doomed {
        if kind == Kind::Message
            && let Ok(Some(message)) = draft.space.get::<MessageRecord>(number)
        {
            leave_session(draft, &message)?;
        }
        draft.erase(number, version, kind);
    }
    Ok(doomed
        .values()
        .filter(|(_, kind)| is_content(*kind))
        .count() as u64)
}

/// Erases items, and all that holds their content. A gated fact is only flagged unless `approved`. `like` gives the
/// texts that are close to some words, the closest first.
pub(crate) fn sweep(
    writing: Writing,
    draft: &mut Draft,
    policy: &Policy,
    targets: &[Number],
    approved: bool,
    like: &dyn Fn(&str) -> Vec<Number>,
) -> Result<Swept> {
    let (space, mut swept) = (draft.space, Swept::default());
    let mut doomed = follow::standing(space, targets)?;
    if doomed.is_empty() {
        return Ok(swept);
    }
    follow::versions(space, &mut doomed)?;
    follow::parts(space, &mut doomed)?;
    let rolled_up = follow::notes(space, &mut doomed)?;
    let named = doomed.clone();
    let (mut facts, orphans) = follow::facts(space, &doomed)?;
    // Nobody asked to erase what an erased message merely said, or the rival value of a flag that goes with its fact.
    let is_asked = |fact: &&Held| {
        named.contains_key(&fact.number) || !orphans.contains(&fact.number) && fact.flag.is_none()
    };
    let numbers: HashSet<_> = facts.iter().map(|fact| fact.number).collect();
    // Each of these is doomed again below, unless the caller may not erase it.
    doomed.retain(|number, _| !numbers.contains(number));
    swept.changes = take_off(writing, draft, policy, &mut facts, &named, approved)?;
    let asked: Vec<_> = facts.iter().filter(is_asked).cloned().collect();
    let mut sought = Sought::of(asked.iter());
    let mut restating = follow::restating(space, &sought, &numbers)?;
    swept.changes.extend(take_off(
        writing,
        draft,
        policy,
        &mut restating,
        &named,
        approved,
    )?);
    facts.extend(restating);

    facts.iter().for_each(|fact| doom(&mut doomed, fact));
    spare_the_rest(writing.embeddings, draft, &doomed, &mut sought)?;
    rolled_up
        .iter()
        .for_each(|sentence| sought.add_sentence(sentence));
    let values = facts
        .iter()
        .map(|fact| (fact.number, fact.gist().into_owned()));
    let redactor = Redactor {
        facts: values.collect(),
        sought,
    };

    swept.erased = destroy(draft, &doomed)?;
    rewrite::messages(writing.embeddings, draft, &doomed, &redactor, &mut swept)?;
    rewrite::notes(
        writing.embeddings,
        draft,
        &doomed,
        &rolled_up,
        &redactor,
        &mut swept,
    )?;
    rewrite::records(draft, &doomed, &redactor, &mut swept)?;

    swept.review.extend(withhold::replies(
        space,
        &asked.iter().map(|fact| fact.number).collect(),
    )?);
    swept
        .review
        .extend(withhold::still_holding(draft, &redactor)?);
    if asked.len() > SEARCHED {
        writing.notices.add(format!(
            "Paraphrases were looked for only of the first {SEARCHED} erased facts."
        ));
    }
    for fact in asked.iter().take(SEARCHED) {
        let is_untouched = |number: &Number| draft.raw(*number).is_none();
        for number in like(&fact.text())
            .into_iter()
            .filter(is_untouched)
            .take(PARAPHRASES)
        {
            swept
                .review
                .extend((!withhold::is_apart(draft, number, fact)?).then_some(number));
        }
    }
    swept.review.retain(|number| !doomed.contains_key(number));
    swept
        .review
        .iter()
        .try_for_each(|&number| withhold::withhold(draft, number))?;
    Ok(swept)
}

/// Takes facts off their timelines. Those that the caller may not erase leave the list, and get flags.
fn take_off(
    writing: Writing,
    draft: &mut Draft,
    policy: &Policy,
    facts: &mut Vec<Held>,
    named: &Doomed,
    approved: bool,
) -> Result<Vec<Change>> {
    FactsWriter::within(writing, draft, policy, |writer| {
        let guarded: Vec<_> = facts
            .extract_if(.., |fact| !approved && writer.objection(fact).is_some())
            .collect();
        facts
            .iter()
            .try_for_each(|fact| writer.withdraw(fact.number))?;
        propose_erasure(writer, &guarded, named)
    })
}

/// Raises a flag for each fact that the caller may not erase. One value's own flags go with it, and need none.
fn propose_erasure(
    writer: &mut FactsWriter,
    guarded: &[Held],
    named: &Doomed,
) -> Result<Vec<Change>> {
    let facts = guarded.iter().filter(|fact| fact.flag.is_none());
    let values: HashSet<_> = facts.map(|fact| (&fact.slot, &fact.member)).collect();
    let covered =
        |flag: &Held| flag.value.is_null() || values.contains(&(&flag.slot, &flag.member));
    let asked = |fact: &Held| {
        named.contains_key(&fact.number) || fact.source.is_some_and(|n| named.contains_key(&n))
    };
    let needed = guarded
        .iter()
        .filter(|fact| fact.flag.is_none() || asked(fact) && !covered(fact));
    needed
        .map(|fact| writer.propose(fact, Proposal::Erase, |_| {}))
        .collect()
}

/// Takes note of the facts that stay. Each loses the cues and the wording that would tell of an erased one.
fn spare_the_rest(
    embeddings: &Embeddings,
    draft: &mut Draft,
    doomed: &Doomed,
    sought: &mut Sought,
) -> Result<()> {
    each(draft.space, |mut fact: Held| {
        if doomed.contains_key(&fact.number) || sought.is_empty() {
            return Ok(());
        }
        let tells = |cue: &String| sought.has_word(cue);
        let restates = fact
            .wording
            .as_ref()
            .is_some_and(|clause| sought.is_restated(&fact, clause));
        if restates || fact.cues.iter().any(tells) {
            fact = draft.get::<FactRecord>(fact.number)?.unwrap_or(fact);
            fact.cues.retain(|cue| !tells(cue));
            if fact.wording.take_if(|_| restates).is_some() {
                fact.vectors = embeddings
                    .of(Kind::Fact, &[embedded_text(&fact)])
                    .unwrap_or_default();
            }
            draft.put(fact.clone())?;
        }
        sought.spare(&fact);
        Ok(())
    })
}
