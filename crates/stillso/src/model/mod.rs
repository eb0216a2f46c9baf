//! What does Stillso talk about? This module depends on no other.

mod claim;
mod control;
mod conversation;
mod error;
mod event;
mod fact;
mod id;
mod item;
mod knowledge;
pub mod limits;
mod policy;
mod space;
mod time;
mod view;

pub(crate) use claim::Claim;
pub use claim::{Act, Cardinality};
pub(crate) use control::*;
pub(crate) use conversation::*;
pub use error::{Error, ErrorCode, Result};
pub(crate) use event::*;
pub use fact::{Doubt, Ending, Origin, Proposal, Status};
pub(crate) use fact::{FactRecord, Flag, Labels, Slot, Standing, USER, as_text};
pub use id::Id;
pub(crate) use id::{Number, SpaceId};
pub(crate) use item::{Item, Place, Record, Vector, Vectors, is_default};
pub use item::{Kind, State};
pub use knowledge::Access;
pub(crate) use knowledge::{ChunkRecord, DocumentRecord, NoteRecord};
pub use policy::{AttributeRule, Policy, Retention, Sources};
pub use space::{Caller, Role, Scope, SpaceKind, SpaceName};
pub use time::{Clock, Time};
pub(crate) use time::{DAY, SystemClock, zone};
pub use view::{Action, Change, Fact};
