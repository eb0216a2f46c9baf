//! Is what was overheard worth keeping?
//!
//! A sentence must be likelier than not to matter next week. Then each of its claims is judged by itself, so "Fix the
//! build, and never push to main" keeps the rule alone. The thresholds were chosen on the validation split.

use super::network::{Moods, WordTag};
use crate::model::Category;

/// The least chance that a claim lasts and is rightly marked. It leaves junk in under 2% of the turns that state nothing.
const OF_A_PERSON: f32 = 0.75;
/// A claim about work needs more: an order or a remark on the task in hand looks much like a rule or a decision.
const OF_WORK: f32 = 0.89;
/// A sentence that this surely reports a change needs no more. Without it, only the old state would be known.
const SURELY_SHIFTS: f32 = 0.95;
const LIKELY: f32 = 0.5;

/// Whether a sentence's claims are worth a look.
pub(super) fn admits(moods: &Moods) -> bool {
    moods.lasts > LIKELY
}

/// Whether to keep the claim whose anchor has these words, in a sentence that was admitted.
pub(super) fn keeps(moods: &Moods, anchor: &[WordTag], category: Category) -> bool {
    let best = |chance: fn(&WordTag) -> f32| anchor.iter().map(chance).fold(0.0, f32::max);
    let chance = moods.lasts.max(best(|tag| tag.kept)) * best(|tag| tag.inside);
    let least = if is_of_work(category) {
        OF_WORK
    } else {
        OF_A_PERSON
    };
    chance > least || moods.shifts > SURELY_SHIFTS
}

pub(super) fn is_of_work(category: Category) -> bool {
    matches!(
        category,
        Category::Instruction | Category::Project | Category::Todo
    )
}
