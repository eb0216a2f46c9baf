//! What do words mean, apart from any store or model?

mod amounts;
pub(crate) mod chunks;
pub(crate) mod dates;
pub(crate) mod normalize;
mod numbers;
mod scan;
pub(crate) mod secrets;
pub(crate) mod sentences;
pub(crate) mod terms;
pub(crate) mod vocabulary;
pub(crate) mod wording;
