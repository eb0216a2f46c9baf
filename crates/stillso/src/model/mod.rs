//! What does Stillso talk about? This module depends on no other.

mod claim;
mod error;
mod id;
pub mod limits;
mod time;

pub(crate) use claim::Claim;
pub use claim::{Act, Cardinality};
pub use error::{Error, ErrorCode, Result};
pub use id::Id;
pub(crate) use id::{Number, SpaceId};
pub use time::{Clock, Time};
pub(crate) use time::{DAY, SystemClock, zone};
