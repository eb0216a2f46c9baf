//! What is known of an operation, apart from what it does?
//!
//! Its name, the role that it needs, how far it reaches and its schemas. That is enough to let a call in, and to
//! derive every interface.

use serde::Serialize;
use serde_json::Value;

use crate::model::{Role, Scope};

/// What an operation can do to the store.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Effect {
    /// Nothing, but for caches.
    Read,
    /// It can add to memory, or change it.
    Write,
    /// It can take things out of memory.
    Remove,
}

/// How far an operation reaches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reach {
    /// The space that the request names.
    Space,
    /// A user's spaces if there is a user, and else the tenant's.
    Spaces,
    /// The tenant. A caller who is bound to one user is refused.
    Tenant,
    /// The whole store. Only its owner may call it, so no key can.
    Store,
}

/// The narrowest thing that an operation can keep to. It refuses a request that names something narrower, and so
/// ignores none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Grain {
    /// A `project`, and so an `agent` or a `run` too.
    Project,
    /// An `agent`, a `run` or the `shared` space, with all of its projects.
    Space,
    /// Nothing less than its reach.
    Whole,
}

/// One row of the table.
#[non_exhaustive]
pub struct OperationInfo {
    /// What [`Engine::call`](crate::Engine::call) and every interface know it by, such as
    /// `remember`.
    pub name: &'static str,
    /// The least role that may call it.
    pub role: Role,
    /// Whether it reads, writes or removes.
    pub effect: Effect,
    /// Whether it covers one space, or more.
    pub reach: Reach,
    /// Which of `project`, `agent`, `run` and `shared` it takes.
    pub grain: Grain,
    /// It is a read that serves memory, and so gives nothing that is switched off. Other reads show the record.
    pub serves: bool,
    pub(crate) request: fn() -> Value,
    pub(crate) reply: fn() -> Value,
}

impl OperationInfo {
    /// A field of `scope` that would narrow the operation further than it can be, if there is one.
    pub fn cannot_take(&self, scope: &Scope) -> Option<&'static str> {
        let given = [
            ("project", scope.project.is_some(), Grain::Project),
            ("agent", scope.agent.is_some(), Grain::Space),
            ("run", scope.run.is_some(), Grain::Space),
            ("team", scope.team.is_some(), Grain::Space),
            ("shared", scope.shared, Grain::Space),
            ("internal", scope.internal == Some(true), Grain::Space),
        ];
        let refused = given
            .into_iter()
            .find(|&(_, is_given, grain)| is_given && grain < self.grain);
        refused.map(|(name, ..)| name)
    }

    /// The JSON Schema of the request's own fields. Its `description` describes the operation.
    pub fn request_schema(&self) -> Value {
        (self.request)()
    }

    /// The JSON Schema of what a successful call gives back.
    pub fn reply_schema(&self) -> Value {
        (self.reply)()
    }
}
