//! What do some words do to a fact that is already held?
//!
//! The reader's network sees the fact and the words together, and gives the chances that they replace it, end it or
//! say it again. It only advises: `reconcile/bearing.rs` decides.
//!
//! ```text
//! [CLS] I need to renew my passport [SEP] Passport's renewed, finally. [SEP]
//! ```

use super::network::Seen;
use super::window::Excerpt;
use crate::model::{Result, Verdict};
use crate::providers::MiniLm;

/// The most bytes of a held fact, and of the words beside it, that the judge reads.
const FACT: usize = 200;
pub(crate) const JUDGED: usize = 320;

pub(crate) fn judge(model: &MiniLm, held: &str, words: &str) -> Result<Verdict> {
    let held = &held[..held.floor_char_boundary(FACT)];
    let words = &words[..words.floor_char_boundary(JUDGED)];
    let window = Excerpt::beside(model, held, words)?;
    let (fact, said) = (0..window.asked, window.asked..window.words.len());
    if fact.is_empty() || said.is_empty() {
        return Ok(Verdict::default());
    }
    let seen = Seen::new(model, &window)?;
    let [replaces, ends, repeats] = seen.bearing(fact, said.clone());
    let ending = said
        .filter(|&at| window.is_shared(at))
        .map(|at| seen.ending(at));
    Ok(Verdict {
        replaces,
        ends,
        repeats,
        names_it_as_over: ending.fold(0.0, f32::max),
    })
}
