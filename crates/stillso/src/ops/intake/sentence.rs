//! What does one sentence change?
//!
//! Its claims are placed and ruled on in order. If it seems to change something and none of them did, a flag says so.

use super::MARK;
use crate::extract::Reading;
use crate::model::*;
use crate::ops::facts_writer::FactsWriter;
use crate::reconcile::{Held, Key, Known, Statement, Target, introduced, resolve, seems_changed};
use crate::text::terms::term_set;
use crate::text::wording::mentions_speaker;
use crate::text::vocabulary::{attribute_key, common, common_of, is_component};

/// The changes that one sentence makes, each with whether the sentence says that its fact is over.
pub(super) fn reconcile(writer: &mut FactsWriter, base: &Statement, reading: &Reading) -> Result<Vec<(Change, bool)>> {
    let (mut changes, mut sibling) = (Vec::new(), None::<Target>);
    let sentence = base.sentence.as_deref().unwrap_or_default();
    // A queued text can be redacted before it is read, and the mark that this leaves is no value.
    let redacted = sentence.contains(MARK);
    let is_mark = |claim: &&Claim| redacted && claim.value.as_ref().is_none_or(|v| as_text(v).contains(&MARK[1..7]));
    let mut claims = Vec::new();
    for claim in reading.claims.iter().filter(|claim| !is_mark(claim)) {
        for claim in introduced(writer, &Statement { claim: claim.clone(), ..base.clone() })? {
            claims.extend((!claims.contains(&claim)).then_some(claim));
        }
    }
    for claim in &claims {
        let statement = Statement { claim: claim.clone(), ..base.clone() };
        if let Some(mut target) = place(writer, &statement, sibling.as_ref())? {
            // Two plain statements in one breath do not mean that the first is over.
            let after_one = claim.act == Act::Assert && !claim.also && !claim.negated && base.cardinality.is_none();
            let single =
                |(last, _): &(Change, bool)| last.action == Action::Added && last.fact.cardinality == Cardinality::One;
            let same = sibling.as_ref().is_some_and(|sibling| sibling.slot == target.slot)
                && changes.last().is_some_and(single);
            target.unclear |= after_one && same && !target.widens && claim.cardinality == Cardinality::One;
            let change = writer.state(&statement, &target)?;
            let past = claim.act == Act::Past || claim.act.removes() || change.action == Action::Retracted;
            changes.push((change, past));
            sibling = Some(target);
        }
    }
    // A sentence that changes something has not done so by repeating a value.
    let plain = reading.claims.iter().all(|claim| claim.act == Act::Assert && !claim.negated);
    let landed = |(change, _): &(Change, bool)| match change.action {
        Action::Duplicate => !plain,
        action => !matches!(action, Action::Added | Action::Backfilled),
    };
    // A change that was read as somebody else's is not a missed one.
    let involved = mentions_speaker(sentence);
    let outsider = |claim: &Claim| claim.subject.as_deref().is_some_and(|name| !is_component(name) && !involved);
    let theirs =
        |claim: &Claim| claim.subject.is_some() && claim.act.removes() || claim.old.is_some() && outsider(claim);
    let theirs = reading.claims.iter().any(theirs) && !changes.is_empty();
    if reading.shifts
        && !theirs
        && !redacted
        && !changes.iter().any(landed)
        && let Some(fact) = likely_changed(writer, base, changes.is_empty())?
    {
        let fill = |flag: &mut FactRecord| {
            (flag.source, flag.reader) = (base.source, base.reader);
            (flag.origin, flag.actor) = (base.origin, base.actor.clone());
        };
        changes.push((writer.propose(&fact, Proposal::Retract, fill)?, true));
    }
    Ok(changes)
}

/// A claim's slot. One that has a filled slot of its own cannot reach a home or an employer by naming it as old.
fn place(writer: &FactsWriter, statement: &Statement, sibling: Option<&Target>) -> Result<Option<Target>> {
    let (claim, target) = (&statement.claim, resolve(writer, writer.policy, statement, sibling)?);
    let attribute = claim.attribute.as_deref().map(attribute_key).filter(|key| common(key).is_none());
    let firm = |target: &Target| common_of(&target.slot).is_some_and(|held| held.is_firm());
    if attribute.is_none() || claim.old.is_none() || claim.act.removes() || !target.as_ref().is_some_and(firm) {
        return Ok(target);
    }
    let alone = Statement { claim: Claim { old: None, ..claim.clone() }, sentence: None, ..statement.clone() };
    Ok(match resolve(writer, writer.policy, &alone, None)? {
        Some(own) if !writer.find(Key::slot(&own.slot), 1)?.is_empty() => Some(own),
        _ => target,
    })
}

/// The safety net: the fact that a sentence seems to change, though no claim said how.
fn likely_changed(writer: &FactsWriter, statement: &Statement, unread: bool) -> Result<Option<Held>> {
    let sentence = statement.sentence.as_deref().unwrap_or_default();
    let mut best = None;
    for word in term_set(sentence) {
        for fact in writer.find(Key::Word(word), 8)? {
            let ours = fact.slot.project.is_none() || fact.slot.project == statement.project;
            let spoken_by = statement.speaker.as_ref().is_none_or(|speaker| *speaker == fact.subject);
            let earlier = fact.source != statement.source && fact.confirmed_at <= statement.at;
            let strength = seems_changed(sentence, &fact);
            let open = ours && spoken_by && earlier && fact.status_at(writer.now()) == Status::Active;
            if open
                && strength > u8::from(!unread)
                && best.as_ref().is_none_or(|(most, _)| (strength, fact.number) > *most)
            {
                best = Some(((strength, fact.number), fact));
            }
        }
    }
    Ok(best.map(|(_, fact)| fact))
}
