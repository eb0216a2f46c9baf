//! Is what was overheard worth keeping?
//!
//! A sentence must be likelier than not to matter next week. Then each of its claims is judged by itself, so "Fix the
//! build, and never push to main" keeps the rule alone. `docs/reader.md` says how the thresholds fare.

use super::network::{LIKELY, Moods, WordTag, best};
use super::sketch::Sketch;
use crate::model::Category;
use crate::text::vocabulary::Common;

/// The head on words must find a claim's own clause worth keeping too, and more surely within a question.
const OF_ITS_WORDS: f32 = 0.85;
const IN_A_QUESTION: f32 = 0.97;
/// The least chance that a claim lasts and is rightly marked.
const OF_A_PERSON: f32 = 0.65;
/// A claim about work needs more: a remark on the task in hand looks much like a decision.
const OF_WORK: f32 = 0.93;
/// So does an order for the task in hand look much like a rule. The head for rules must be as sure as the gate.
const OF_A_RULE: f32 = 0.95;
/// A sentence that this surely reports a change needs no more. Without it, only the old state would be known.
const SURELY_SHIFTS: f32 = 0.995;

/// Whether a sentence's claims are worth a look.
pub(super) fn admits(moods: &Moods) -> bool {
    moods.lasts > LIKELY
}

/// Whether to keep a claim of a sentence that was admitted. With `asks`, that is a question.
pub(super) fn keeps(moods: &Moods, sketch: &Sketch, tags: &[WordTag], asks: bool) -> bool {
    let anchor = &tags[sketch.anchor.clone()];
    let kept = best(anchor, |tag| tag.kept);
    let lasts = moods.lasts.max(kept);
    let marked = best(anchor, |tag| tag.inside);
    let is_likely = match sketch.marks.category {
        // A rule is kept verbatim, so it matters little which of its words is the key.
        Category::Instruction => lasts.min(moods.rules) > OF_A_RULE,
        Category::Project => moods.lasts * marked > OF_WORK,
        // To be sure of a home or a job is as good as to be sure of the words that name it.
        _ if sketch.naming.may_retire
            && sketch.naming.common.is_some_and(Common::is_one_of_a_person) =>
        {
            lasts > OF_A_PERSON
        }
        _ => lasts * marked > OF_A_PERSON,
    };
    (is_likely || moods.shifts > SURELY_SHIFTS)
        && kept > if asks { IN_A_QUESTION } else { OF_ITS_WORDS }
}
