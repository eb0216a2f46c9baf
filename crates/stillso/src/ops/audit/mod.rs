//! What happened, and can that be trusted?
//!
//! The log, its verification, and the record of what an action rested on.

mod check;
mod decide;
mod log;
mod verify;

pub use check::{Check, Checked, Concern};
pub use decide::{Decide, Decision, Decisions};
pub use log::{Audit, AuditEvent, AuditItem, AuditTenant, GetChain};
pub use verify::{Checkpoint, TakeCheckpoint, Verified, Verify};
