//! What happened, and can that be trusted?
//!
//! The log, its verification, and the record of what an action rested on.

mod check;
mod decide;
mod feed;
mod log;
mod verify;
mod why;

pub use check::{Check, Checked, Concern};
pub use decide::{Decide, Decision, Decisions};
pub use feed::{Changes, Feed, FeedEvent};
pub use log::{Audit, AuditEvent, AuditItem, AuditTenant, GetChain};
pub use verify::{Checkpoint, TakeCheckpoint, Verified, Verify};
pub use why::{Basis, Fate, Found, GetItem, Why};
