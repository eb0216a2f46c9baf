//! How is a request that was made in chat carried out?
//!
//! "Don't remember this" and "forget where I live" are addressed to the memory. Such a turn and the reply to it are off
//! the record: they stay in their session's history, give no fact, and are never recalled.

use super::FactsWriter;
use super::judging::judged;
use super::sessions::before;
use crate::model::{Change, Item, Labels, MessageRecord, Proposal, Result, Vectors, Wish};
use crate::providers::MiniLm;
use crate::reconcile::{Held, Passage, Testimony, has_rule, is_beyond_talk, meant};

/// "Forget what I just said" looks back so many turns for the user's last one.
const LOOK_BACK: u64 = 8;

/// Carries out the wish of `message`. `earlier` are the messages before it that this write is about to store.
pub(super) fn grant(
    minilm: &MiniLm,
    writer: &mut FactsWriter,
    wish: Wish,
    (message, base): (&MessageRecord, &Testimony),
    earlier: &mut [&mut Item<MessageRecord>],
) -> Result<Vec<Change>> {
    let mut facts = match wish {
        Wish::KeepOut => Vec::new(),
        Wish::Unsay => unsay(writer, message, earlier)?,
        Wish::Forget => {
            let passage = Passage {
                text: &message.speech(),
                base,
                claims: Vec::new(),
                shifts: true,
                is_earnest: true,
            };
            meant(passage.text, judged(minilm, writer, &passage)?)
        }
    };
    facts.retain(|fact| !has_rule(writer.policy, &[], &fact.slot, |rule| rule.application_only));
    let forget = |fact: Held| match base.proposes || is_beyond_talk(base, &fact) {
        true => writer.propose(&fact, Proposal::Forget, |_| {}),
        false => writer.request(fact, Proposal::Forget, Labels::default()),
    };
    let changes = facts.into_iter().map(forget).collect::<Result<Vec<_>>>()?;
    writer.writing.notices.add(match (wish, changes.is_empty()) {
        (Wish::KeepOut, _) => "The user asked that a turn not be remembered. It gives no fact, and is not recalled.",
        (Wish::Unsay, _) => "The user took a turn back. It is not recalled, and its facts are forgotten.",
        (Wish::Forget, false) => "The user asked that something be forgotten. `changes` says what, and `undo` reverses it.",
        (Wish::Forget, true) => "The user asked that something be forgotten, but no fact matches. Find it with `recall`.",
    });
    Ok(changes)
}

/// Takes the user's last turn, and what followed it, off the record. Gives the facts that it was the first to state.
fn unsay(
    writer: &mut FactsWriter,
    message: &MessageRecord,
    earlier: &mut [&mut Item<MessageRecord>],
) -> Result<Vec<Held>> {
    let mut unsaid = None;
    for turn in earlier
        .iter_mut()
        .rev()
        .filter(|turn| turn.session == message.session)
    {
        keep_out(turn);
        if turn.role() == "user" {
            unsaid = Some((*turn).clone());
            break;
        }
    }
    let is_stored = |turn: &Item<MessageRecord>| earlier.iter().all(|it| it.number != turn.number);
    for mut turn in before(writer.draft.space, message, LOOK_BACK)?
        .into_iter()
        .filter(is_stored)
    {
        if unsaid.is_none() {
            keep_out(&mut turn);
            unsaid = Some(turn.clone()).filter(|turn| turn.role() == "user");
            writer.draft.put(turn)?;
        }
    }
    let mut facts = Vec::new();
    for (source, number) in unsaid
        .iter()
        .flat_map(|turn| turn.stated().map(|fact| (turn.number, fact)))
    {
        let is_its_own = |fact: &Held| {
            fact.source == Some(source) && fact.state.is_live() && fact.flag.is_none()
        };
        facts.extend(writer.get(number)?.filter(is_its_own));
    }
    Ok(facts)
}

pub(super) fn keep_out(message: &mut Item<MessageRecord>) {
    message.vectors = Vectors::default();
    (message.record.off_record, message.record.passages) = (true, Vec::new());
}
