//! Stillso is the memory of an AI agent. Tell it things; it gives back what is true now.
//!
//! Open an [`Engine`], and run the requests of [`ops`] on it. A [`Caller`] says who asks, and a [`Scope`] in
//! which space.
//!
//! ```
//! use stillso::ops::{Recall, Remember};
//! use stillso::providers::ModelSource;
//! use stillso::{Caller, Engine, Location, Options, Scope};
//!
//! let mut options = Options::new(Location::from("memory.db"), ModelSource::new("models"));
//! options.keyring = Some("keyring.json".into());
//! # options.store = Location::Memory;
//! # options.models = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/doctest_models.rs"));
//! let engine = Engine::open(options)?;
//!
//! let (caller, scope) = (Caller::owner("my app"), Scope::user("ana"));
//! engine.run(&caller, &scope, &Remember::text("I live in Berlin."))?;
//! engine.run(&caller, &scope, &Remember::text("I moved to Lisbon."))?;
//! let found = engine.run(&caller, &scope, &Recall::new("Where do I live?"))?;
//! assert_eq!(found.results[0].text, "lives in: Lisbon");
//! # Ok::<(), stillso::Error>(())
//! ```
//!
//! The engine is synchronous, reads no environment and prints nothing.
//!
//! # Making a request
//!
//! A request that needs something has a constructor that takes it, such as [`ops::Put::new`], or
//! one for each way to give it, such as [`ops::Forget::id`] and [`ops::Forget::query`]. Every other
//! request starts from `default()`. Then set the fields that you want: requests may gain fields, so
//! they cannot be written as struct literals. [`Engine::call`] takes the same requests as JSON.
//!
//! | To | See the example of |
//! |---|---|
//! | state facts field by field, and list them | [`ops::Remember::facts`] |
//! | keep a conversation, and build its next prompt | [`ops::Append::new`] |
//! | keep JSON under a key | [`ops::Put::new`] |
//! | destroy something, and prove it | [`ops::Erase::id`] |

#![deny(missing_docs)]

// Lets unit tests share the behaviour tests' scratch stores.
#[cfg(test)]
extern crate self as stillso;
#[cfg(test)]
#[allow(dead_code, reason = "the behaviour tests use the rest")]
#[path = "../tests/it/support.rs"]
mod support;

mod context;
mod engine;
mod extract;
mod ledger;
mod lineage;
mod model;
pub mod ops;
pub mod providers;
mod reconcile;
mod retrieve;
mod search;
mod shapes;
mod store;
mod text;
mod vault;
mod write;

pub use engine::{Engine, Extractor, Gauges, Options};
pub use ledger::chain::verify_chain;
pub use model::{
    Access, Act, Action, AttributeRule, Caller, Cardinality, Category, Change, Clock, Doubt,
    Ending, Error, ErrorCode, Fact, Id, Kind, Lesson, Origin, Outcome, Policy, Proposal, Result,
    Retention, Role, Scope, Sources, SpaceKind, SpaceName, State, Status, Time, Used, limits,
};
#[doc(hidden)]
pub use shapes::identity as message_identity;
#[doc(hidden)]
pub use store::Conninfo;
pub use store::Location;
pub use text::secrets::{redact_json, redact_secrets};
