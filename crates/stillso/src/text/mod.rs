//! What do words mean, apart from any store or model?
//!
//! These are pure functions of text: where its sentences and chunks end, which of its words count, what
//! date or amount it names, and whether it holds a secret. Reads and writes use the same ones, so a
//! word is looked up as it was filed.

mod amounts;
pub(crate) mod chunks;
pub(crate) mod dates;
pub(crate) mod keywords;
pub(crate) mod markup;
pub(crate) mod normalize;
mod numbers;
pub(crate) mod pattern;
#[cfg(test)]
mod properties;
mod scan;
pub(crate) mod secrets;
pub(crate) mod sentences;
pub(crate) mod terms;
pub(crate) mod vocabulary;
pub(crate) mod wording;

pub(crate) use numbers::has_number;
