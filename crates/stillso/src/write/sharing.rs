//! What does a member's fact do in their team's space?
//!
//! It is stated there in the member's name. What they said of themselves is about them by name, since "the user" would
//! be each reader. The judge finds the rule that it goes against, if any, and the reconciler rules as ever.

use super::{FactsWriter, judging};
use crate::model::{Category, Change, FactRecord, Id, Result, Slot, USER};
use crate::providers::MiniLm;
use crate::reconcile::{Bearings, Key, Known, Passage, Target, Testimony, opposes};
use crate::text::terms::name_key;

/// How many of the team's newest facts of the same slot are compared word for word.
const COMPARED: usize = 256;

/// `original` is the fact's id in its member's own space.
pub(crate) fn copy(
    minilm: &MiniLm,
    writer: &mut FactsWriter,
    original: Id,
    fact: &FactRecord,
) -> Result<Vec<Change>> {
    let member = writer.writing.caller.actor.clone();
    let mut target = Target::slot_of(fact);
    let is_of_work = matches!(
        fact.category(),
        Category::Instruction | Category::Project | Category::Todo
    );
    if fact.slot.subject == USER && !is_of_work {
        target.slot = Slot {
            subject: name_key(&member),
            ..target.slot
        };
        target.subject = member.clone();
    }
    let testimony = Testimony {
        claim: fact.claim(),
        at: writer.now(),
        project: target.slot.project.clone(),
        cardinality: Some(fact.now.cardinality),
        origin: fact.origin,
        actor: member,
        labels: fact.now.labels.clone(),
        copy_of: Some(original),
        // Sharing is the member's own word for it.
        vouched: true,
        ..Testimony::default()
    };
    if is_of_work {
        let text = fact.text();
        let held = writer.find(Key::slot(&target.slot), COMPARED)?;
        target.named = match held.into_iter().find(|other| opposes(&text, &other.text())) {
            None if fact.slot.statement || fact.category() == Category::Instruction => {
                judged_over(minilm, writer, &testimony, &text)?
            }
            opposed => opposed,
        };
    }
    Ok(vec![writer.state(&testimony, &target)?])
}

fn judged_over(
    minilm: &MiniLm,
    writer: &FactsWriter,
    testimony: &Testimony,
    text: &str,
) -> Result<Option<crate::reconcile::Held>> {
    let base = &Testimony {
        sentence: Some(text.into()),
        ..testimony.clone()
    };
    let passage = Passage {
        text,
        base,
        claims: vec![&testimony.claim],
        shifts: true,
        is_earnest: true,
    };
    let over = Bearings::new(&passage, judging::judged(minilm, writer, &passage)?).rest(writer)?;
    Ok(over.into_iter().find_map(|(_, target)| target.named))
}
