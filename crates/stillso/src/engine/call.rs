//! What may this call reach?
//!
//! A [`Call`] exists only once the caller's role, tenant and user have been checked against the request, and
//! operations reach spaces only through it. They hand on to the folders below only the parts that those need.

use super::{Commits, Effect, Embeddings, Engine, OperationInfo, Reach};
use crate::ledger::{Ledger, Space, View};
use crate::model::{
    Caller, Error, Notices, Policy, Result, Role, Scope, SpaceKind, SpaceName, limits,
};
use crate::store::Spaces;

pub(crate) struct Call<'a> {
    pub engine: &'a Engine,
    pub caller: &'a Caller,
    /// As asked, but with the tenant and the user that the caller is bound to.
    pub scope: Scope,
    /// The space that the call is about. For an operation that reaches further, the tenant's control space.
    pub name: SpaceName,
    pub commits: Commits<'a>,
    pub embeddings: Embeddings<'a>,
    pub notices: Notices,
}

impl<'a> Call<'a> {
    pub fn new(
        engine: &'a Engine,
        caller: &'a Caller,
        scope: &Scope,
        op: &OperationInfo,
    ) -> Result<Self> {
        scope.validate()?;
        limits::name("the actor", &caller.actor)?;
        caller.require(op.role, &format!("`{}`", op.name))?;
        let bound =
            |what: &str, fixed: &Option<String>, asked: &Option<String>| match (fixed, asked) {
                (Some(fixed), Some(asked)) if fixed != asked => Err(Error::forbidden(
                    format!("this caller is bound to another {what}"),
                    format!("Leave `{what}` out."),
                )),
                _ => Ok(fixed.clone().or(asked.clone())),
            };
        let tenant = bound("tenant", &caller.tenant, &scope.tenant)?;
        let scope = Scope {
            tenant,
            user: bound("user", &caller.user, &scope.user)?,
            ..scope.clone()
        };
        let name = Self::space_for(caller, &scope, op)?;
        Ok(Self {
            engine,
            caller,
            commits: Commits::new(
                &engine.ledger,
                &engine.locks,
                op.name,
                &caller.actor,
                name.clone(),
            ),
            embeddings: Embeddings::new(&*engine.embedder),
            notices: Notices::default(),
            scope,
            name,
        })
    }

    fn space_for(caller: &Caller, scope: &Scope, op: &OperationInfo) -> Result<SpaceName> {
        let of_tenant = |kind| {
            SpaceName::of_tenant(scope.tenant.as_deref().unwrap_or(Scope::DEFAULT_NAME), kind)
        };
        let beyond = |reach| {
            Error::forbidden(
                format!("`{}` reaches a whole {reach}", op.name),
                "Use a wider key.",
            )
        };
        match op.reach {
            Reach::Store if caller.tenant.is_some() || caller.user.is_some() => {
                Err(Error::forbidden(
                    format!("`{}` reaches the whole store", op.name),
                    "Run it on the command line.",
                ))
            }
            Reach::Tenant if caller.user.is_some() => Err(beyond("tenant")),
            Reach::Spaces | Reach::Tenant | Reach::Store => Ok(of_tenant(SpaceKind::Control)),
            Reach::Space if scope.shared && op.effect != Effect::Read && caller.user.is_some() => {
                Err(beyond("tenant"))
            }
            Reach::Space if scope.shared => {
                if op.effect != Effect::Read {
                    caller.require(Role::Admin, "writing the shared space")?;
                }
                Ok(of_tenant(SpaceKind::Shared))
            }
            Reach::Space if scope.user.is_none() && caller.tenant.is_some() => Err(Error::invalid(
                "this key serves many users, and the request names none",
                "Add `user`.",
            )),
            Reach::Space => Ok(SpaceName {
                user: Some(
                    scope
                        .user
                        .clone()
                        .unwrap_or_else(|| Scope::DEFAULT_NAME.into()),
                ),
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
        self.ledger()
            .space(&SpaceName::of_tenant(&self.name.tenant, SpaceKind::Control))
    }

    pub fn view(&self) -> Result<View<'a>> {
        let [shared, control] = [SpaceKind::Shared, SpaceKind::Control]
            .map(|k| SpaceName::of_tenant(&self.name.tenant, k));
        let [own, shared, control] = self.ledger().spaces([&self.name, &shared, &control])?;
        Ok(View {
            shared: Some(shared).filter(|shared| shared.exists() && !own.is_shared()),
            own,
            control,
        })
    }

    /// The spaces that a wider operation covers: the tenant's, or its user's if it has one.
    pub fn directory(&self) -> Spaces {
        let (ledger, tenant) = (self.ledger(), &self.name.tenant);
        let person = self
            .scope
            .user
            .as_ref()
            .map(|user| ledger.person_hash(tenant, user));
        Spaces {
            tenant: Some(ledger.tenant_hash(tenant)),
            person,
            ..Spaces::default()
        }
    }

    /// The spaces of the call, or with `all` those of the whole store.
    pub fn directory_or_all(&self, all: bool) -> Result<Spaces> {
        match (all, &self.caller.tenant, &self.caller.user) {
            (false, ..) => Ok(self.directory()),
            (true, None, None) => Ok(Spaces::default()),
            _ => Err(Error::forbidden(
                "`all` reaches the whole store",
                "Leave it out, or use the command line.",
            )),
        }
    }

    pub fn policy(&self) -> Result<Policy> {
        self.ledger().policy(&self.name.tenant)
    }
}
