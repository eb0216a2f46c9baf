//! Who is writing, and with what?

use jiff::tz::TimeZone;

use crate::engine::Embeddings;
use crate::model::{Caller, Notices, Scope};
use crate::search::Indexes;

/// What any change to a space needs. It reaches no space by itself: it is always given a draft.
#[derive(Clone, Copy)]
pub(crate) struct Writing<'a> {
    pub caller: &'a Caller,
    pub scope: &'a Scope,
    /// For a user who has set none.
    pub zone: &'a TimeZone,
    pub indexes: &'a Indexes,
    pub embeddings: &'a Embeddings<'a>,
    pub notices: &'a Notices,
}
