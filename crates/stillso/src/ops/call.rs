//! What may this call reach, and how does it write?
//!
//! A [`Call`] exists only once the caller's role, tenant and user have been checked against the request,
//! and operations reach spaces only through it.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::tz::TimeZone;
use parking_lot::Mutex;
use serde::Serialize;
use serde_json::Value;

use super::Engine;
use super::table::{Effect, OperationInfo, Reach};
use crate::ledger::{Draft, Ledger, Space};
use crate::model::*;
use crate::search::{Handle, Index};
use crate::store::{Scan, Spaces};
use crate::vault::random;

/// How long a write keeps trying while others move the head.
const PATIENCE: Duration = Duration::from_secs(120);

pub(crate) struct Call<'a> {
    pub engine: &'a Engine,
    pub caller: &'a Caller,
    pub op: &'static str,
    /// As asked, but with the tenant and the user that the caller is bound to.
    pub scope: Scope,
    /// The space that the call is about. For an operation that reaches further, the tenant's control space.
    pub name: SpaceName,
    /// The idempotency key and the request's hash, until a reply has been stored under them.
    pub(super) unanswered: Mutex<Option<(String, String)>>,
    notices: Mutex<Vec<String>>,
    /// Kept so that a write which must start again embeds nothing twice.
    embedded: Mutex<HashMap<String, Vector>>,
}

/// What a read sees.
pub(crate) struct View<'a> {
    pub own: Space<'a>,
    /// The tenant's shared space, unless it is empty or is `own`.
    pub shared: Option<Space<'a>>,
    pub control: Space<'a>,
}

impl<'a> View<'a> {
    pub fn spaces(&self) -> impl Iterator<Item = &Space<'a>> {
        [&self.own].into_iter().chain(&self.shared)
    }

    /// The space that `id` is in, if this read sees it.
    pub fn holding(&self, id: Id) -> Option<&Space<'a>> {
        self.spaces().find(|space| space.head.space == id.space)
    }
}

impl<'a> Call<'a> {
    pub(super) fn new(engine: &'a Engine, caller: &'a Caller, scope: &Scope, op: &OperationInfo) -> Result<Self> {
        scope.validate()?;
        limits::name("the actor", &caller.actor)?;
        caller.require(op.role, &format!("`{}`", op.name))?;
        let bound = |what: &str, fixed: &Option<String>, asked: &Option<String>| match (fixed, asked) {
            (Some(fixed), Some(asked)) if fixed != asked => {
                Err(Error::forbidden(format!("this caller is bound to another {what}"), format!("Leave `{what}` out.")))
            }
            _ => Ok(fixed.clone().or(asked.clone())),
        };
        let tenant = bound("tenant", &caller.tenant, &scope.tenant)?;
        let scope = Scope { tenant, user: bound("user", &caller.user, &scope.user)?, ..scope.clone() };
        let name = Self::space_for(caller, &scope, op)?;
        let (unanswered, notices, embedded) = Default::default();
        Ok(Self { engine, caller, op: op.name, scope, name, unanswered, notices, embedded })
    }

    fn space_for(caller: &Caller, scope: &Scope, op: &OperationInfo) -> Result<SpaceName> {
        let of_tenant = |kind| SpaceName::of_tenant(scope.tenant.as_deref().unwrap_or("default"), kind);
        let beyond = |reach| Error::forbidden(format!("`{}` reaches a whole {reach}", op.name), "Use a wider key.");
        match op.reach {
            Reach::Store if caller.tenant.is_some() || caller.user.is_some() => {
                Err(Error::forbidden(format!("`{}` reaches the whole store", op.name), "Run it on the command line."))
            }
            Reach::Tenant if caller.user.is_some() => Err(beyond("tenant")),
            Reach::Spaces | Reach::Tenant | Reach::Store => Ok(of_tenant(SpaceKind::Control)),
            Reach::Space if scope.shared && op.effect != Effect::Read && caller.user.is_some() => Err(beyond("tenant")),
            Reach::Space if scope.shared => {
                if op.effect != Effect::Read {
                    caller.require(Role::Admin, "writing the shared space")?;
                }
                Ok(of_tenant(SpaceKind::Shared))
            }
            Reach::Space if scope.user.is_none() && caller.tenant.is_some() => {
                Err(Error::invalid("this key serves many users, and the request names none", "Add `user`."))
            }
            Reach::Space => Ok(SpaceName {
                user: Some(scope.user.clone().unwrap_or_else(|| "default".into())),
                agent: scope.agent.clone(),
                run: scope.run.clone(),
                ..of_tenant(SpaceKind::User)
            }),
        }
    }

    pub fn ledger(&self) -> &'a Ledger {
        &self.engine.ledger
    }

    pub fn space(&self) -> Result<Space<'a>> {
        self.ledger().space(&self.name)
    }

    pub fn control(&self) -> Result<Space<'a>> {
        self.ledger().space(&SpaceName::of_tenant(&self.name.tenant, SpaceKind::Control))
    }

    pub fn view(&self) -> Result<View<'a>> {
        let [shared, control] =
            [SpaceKind::Shared, SpaceKind::Control].map(|k| SpaceName::of_tenant(&self.name.tenant, k));
        let [own, shared, control] = self.ledger().spaces([&self.name, &shared, &control])?;
        Ok(View { shared: Some(shared).filter(|shared| shared.exists() && !own.is_shared()), own, control })
    }

    /// The spaces that a wider operation covers: the tenant's, or its user's if it has one.
    pub fn directory(&self) -> Spaces {
        let (ledger, tenant) = (self.ledger(), &self.name.tenant);
        let person = self.scope.user.as_ref().map(|user| ledger.person_hash(tenant, user));
        Spaces { tenant: Some(ledger.tenant_hash(tenant)), person, ..Spaces::default() }
    }

    pub fn policy(&self) -> Result<Policy> {
        self.policy_of(&self.name.tenant)
    }

    /// For work that goes through several tenants' spaces.
    pub fn policy_of(&self, tenant: &str) -> Result<Policy> {
        Ok(self.ledger().space(&SpaceName::of_tenant(tenant, SpaceKind::Control))?.single::<PolicyRecord>()?.policy)
    }

    /// A space's index. The caller is told if it lacks damaged items.
    pub fn index<I: Index>(&self, space: &Space) -> Result<Handle<I>> {
        let index = self.engine.indexes.of::<I>(space)?;
        if index.damaged() > 0 {
            self.notice(format!("{} damaged items were left out. Run `stillso verify`.", index.damaged()));
        }
        Ok(index)
    }

    /// Whether an item with this project label is in sight.
    pub fn sees(&self, project: &Option<String>) -> bool {
        project.is_none() || self.scope.project.is_none() || *project == self.scope.project
    }

    pub fn zone(&self, settings: &SettingsRecord) -> Result<TimeZone> {
        settings.time_zone.as_deref().map_or_else(|| Ok(self.engine.zone.clone()), zone)
    }

    /// One vector for each text.
    pub fn embed(&self, texts: &[String]) -> Result<Vectors> {
        let (embedder, mut known) = (&self.engine.embedder, self.embedded.lock());
        if known.len() > 2 * limits::BATCH {
            known.clear();
        }
        let mut missing: Vec<_> = texts.iter().filter(|text| !known.contains_key(*text)).map(String::as_str).collect();
        missing.sort_unstable();
        missing.dedup();
        let vectors = if missing.is_empty() { Vec::new() } else { embedder.embed(&missing)? };
        if vectors.len() != missing.len() || vectors.iter().any(|vector| vector.len() != vectors[0].len()) {
            return Err(Error::new(
                ErrorCode::ProviderFailed,
                "the embedder gave the wrong vectors",
                "Run `stillso doctor`.",
            ));
        }
        known.extend(missing.into_iter().map(String::from).zip(vectors.iter().map(|vector| Vector::quantize(vector))));
        Ok(Vectors { model: embedder.id().into(), rows: texts.iter().map(|text| known[text].clone()).collect() })
    }

    /// Records something that the caller should know, though the call goes on.
    pub fn notice(&self, notice: impl Into<String>) {
        let (mut notices, notice) = (self.notices.lock(), notice.into());
        if !notices.contains(&notice) {
            notices.push(notice);
        }
    }

    pub fn notices(&self) -> Vec<String> {
        self.notices.lock().clone()
    }

    /// Commits what `change` drafts as one event. If another write comes first, `change` runs again.
    pub fn write<T>(&self, change: impl FnMut(&mut Draft) -> Result<T>) -> Result<T> {
        self.write_to(&self.name, change)
    }

    pub fn write_to<T>(&self, name: &SpaceName, change: impl FnMut(&mut Draft) -> Result<T>) -> Result<T> {
        self.write_as(self.op, name, change)
    }

    /// For work that a call does on the way to its own, and that the log should show under another name.
    pub fn write_as<T>(&self, op: &str, name: &SpaceName, mut change: impl FnMut(&mut Draft) -> Result<T>) -> Result<T> {
        self.contend(name, |space| {
            let mut draft = Draft::new(space);
            let result = change(&mut draft)?;
            Ok((draft.is_empty() || draft.commit(op, &self.caller.actor)?).then_some(result))
        })
    }

    /// Runs `attempt` on fresh views of a space, in turn with this process's other writers, until it gives a result.
    pub fn contend<T>(&self, name: &SpaceName, mut attempt: impl FnMut(&Space) -> Result<Option<T>>) -> Result<T> {
        self.engine.turns.take(name, || {
            let start = Instant::now();
            for tries in 1..u64::MAX {
                match attempt(&self.ledger().space(name)?) {
                    Ok(Some(result)) => return Ok(result),
                    Err(error) if !error.is_stale() => return Err(error),
                    _ if start.elapsed() > PATIENCE => break,
                    _ => std::thread::sleep(Duration::from_micros(u64::from(random::<1>()?[0]) * 8 * tries.min(10))),
                }
            }
            Err(Error::new(ErrorCode::Unavailable, "other writers kept the space busy", "Try again."))
        })
    }

    /// Like [`Self::write`], for a write whose result is the operation's reply. The reply is stored under
    /// the idempotency key in the same commit, so no crash can part them.
    pub fn answer<T: Serialize>(&self, mut change: impl FnMut(&mut Draft) -> Result<T>) -> Result<T> {
        let Some((key, request)) = self.unanswered.lock().clone() else { return self.write(change) };
        let reply = self.write(|draft| {
            if let Some(earlier) = draft.space.at::<ReplyRecord>(&ReplyRecord::keyed(&key))? {
                if earlier.expires_at > draft.space.now {
                    return Err(Error::conflict("the idempotency key is in use", "Try again."));
                }
                draft.erase_item(&earlier);
            }
            for old in draft.space.list::<ReplyRecord>(Scan { limit: Some(2), ..Scan::default() })? {
                if old.expires_at <= draft.space.now {
                    draft.erase_item(&old);
                }
            }
            let result = change(draft)?;
            let (reply, expires_at) =
                (serde_json::to_value(&result).map_err(Error::internal)?, draft.at.plus_seconds(DAY));
            // Erasing a shared item does not reach into users' spaces, so they keep no copy of one.
            let reply = if !draft.space.is_shared() && holds_shared_item(&reply) { Value::Null } else { reply };
            draft.add(ReplyRecord { key: key.clone(), request: request.clone(), reply, expires_at })?;
            Ok(result)
        })?;
        *self.unanswered.lock() = None;
        Ok(reply)
    }
}

fn holds_shared_item(reply: &Value) -> bool {
    match reply {
        Value::Array(items) => items.iter().any(holds_shared_item),
        Value::Object(fields) => {
            reply["shared"] == true && reply["id"].is_string() || fields.values().any(holds_shared_item)
        }
        _ => false,
    }
}

/// Lets this process's writers to one space go one at a time, so that they do not undo each other's work.
#[derive(Default)]
pub(super) struct Turns(Mutex<HashMap<SpaceName, Arc<Mutex<()>>>>);

impl Turns {
    fn take<T>(&self, name: &SpaceName, work: impl FnOnce() -> T) -> T {
        let turn = self.0.lock().entry(name.clone()).or_default().clone();
        let result = {
            let _ours = turn.lock();
            work()
        };
        let mut turns = self.0.lock();
        drop(turn);
        if turns.get(name).is_some_and(|turn| Arc::strong_count(turn) == 1) {
            turns.remove(name);
        }
        result
    }
}
