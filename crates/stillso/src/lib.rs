//! Stillso is the memory of an AI agent. Tell it things; it gives back what is true now.

// Lets unit tests share the behaviour tests' scratch stores.
#[cfg(test)]
extern crate self as stillso;

mod context;
mod extract;
mod ledger;
mod model;
pub mod ops;
pub mod providers;
mod reconcile;
mod search;
mod store;
mod text;
mod vault;

pub use ledger::chain::{Chain, verify_chain};
pub use model::{
    Access, Act, Action, AttributeRule, Caller, Cardinality, Change, Clock, Doubt, Ending, Error, ErrorCode, Fact, Id,
    Kind, Origin, Policy, Proposal, Result, Retention, Role, Scope, Sources, SpaceKind, SpaceName, State, Status, Time,
    limits,
};
pub use ops::engine::{Engine, Extractor, Options};
pub use store::Location;
