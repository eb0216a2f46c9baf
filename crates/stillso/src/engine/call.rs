//! What may this call reach?
//!
//! A [`Call`] exists only once the caller's role, tenant and user have been checked against the request, and
//! operations reach spaces only through it. They hand on to the folders below only the parts that those need.

use std::collections::BTreeSet;

use jiff::tz::TimeZone;

use super::{Commits, Effect, Embeddings, Engine, OperationInfo, Reach, Switches};
use crate::ledger::{Ledger, Space, View};
use crate::model::{
    Caller, Error, Notices, Policy, Result, Role, Scope, SettingsRecord, SpaceKind, SpaceName,
    limits,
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
    /// The question that it last read. A prompt asks the same one of each kind of memory.
    pub last_query: parking_lot::Mutex<Option<crate::search::Query>>,
    pub notices: Notices,
    /// It serves memory, and the user has switched theirs off.
    pub is_blind: bool,
    /// It may read what is internal.
    pub sees_internal: bool,
}

const SWITCHED_OFF: &str =
    "This user's memory is disabled, so nothing was captured or recalled. `enable` turns it on.";

/// The writes that any member may make in a team's space. None of them takes in talk.
const OF_MEMBERS: [&str; 7] = [
    "share", "resolve", "edit", "forget", "undo", "note", "ingest",
];

/// The reads whose replies are meant for a prompt or for the user, and so hold nothing internal unless it is asked for.
const OUTWARD: [&str; 3] = ["context", "answer", "brief"];

fn person(name: &SpaceName, scope: &Scope) -> SpaceName {
    SpaceName {
        user: Some(scope.user.as_deref().unwrap_or(Scope::DEFAULT_NAME).into()),
        ..SpaceName::of_tenant(&name.tenant, SpaceKind::User)
    }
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
        if let Some(field) = op.cannot_take(scope) {
            return Err(Error::invalid(
                format!("`{}` cannot be narrowed by `{field}`", op.name),
                format!("Leave `{field}` out, to run it on the whole."),
            ));
        }
        let bound =
            |what: &str, fixed: &Option<String>, asked: &Option<String>| match (fixed, asked) {
                (Some(fixed), Some(asked)) if fixed != asked => Err(Error::forbidden(
                    format!("this caller is bound to another {what}"),
                    format!("Leave `{what}` out."),
                )),
                _ => Ok(fixed.clone().or(asked.clone())),
            };
        let tenant = bound("tenant", &caller.tenant, &scope.tenant)?;
        let mut scope = Scope {
            tenant,
            user: bound("user", &caller.user, &scope.user)?,
            ..scope.clone()
        };
        if scope.internal == Some(true) && caller.user.is_some() {
            return Err(Error::forbidden(
                "a key for one user cannot reach what is internal",
                "Leave `internal` out, or use a key for staff.",
            ));
        }
        let sees_internal = scope
            .internal
            .unwrap_or(caller.is_staff() && !OUTWARD.contains(&op.name));
        let mut name = Self::space_for(caller, &scope, op)?;
        // What serves memory reads the internal space beside the user's own. All else works on one of the two.
        name.internal = scope.internal == Some(true) && op.reach == Reach::Space && !op.serves;
        if let Some(project) = &scope.project {
            let settings = engine
                .ledger
                .space(&person(&name, &scope))?
                .single::<SettingsRecord>()?;
            scope.known_as = settings.project_names.of(project);
            // The user's own items keep the project's first name. Others do not know that one.
            if !scope.shared && name.kind != SpaceKind::Team {
                scope.project = scope.known_as.first().cloned();
            }
        }
        let mut is_blind = false;
        if op.serves && name.kind == SpaceKind::User {
            let switches = Switches::of(&engine.ledger, &name)?;
            is_blind = switches.stop(&scope.project);
            scope.hidden = switches.projects_off.into_iter().collect();
        }
        Ok(Self {
            sees_internal,
            is_blind,
            engine,
            caller,
            commits: Commits::new(
                &engine.ledger,
                &engine.locks,
                op.name,
                &caller.actor,
                name.clone(),
            ),
            embeddings: Embeddings::new(
                &*engine.embedder,
                engine.options.embedder.is_none().then_some(&engine.minilm),
            ),
            last_query: None.into(),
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
        if let Some(team) = &scope.team {
            Self::admit_to_team(caller, team, op)?;
            if op.reach == Reach::Space && op.name != "share" {
                return Ok(SpaceName::of_team(&of_tenant(SpaceKind::Team).tenant, team));
            }
        }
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

    fn admit_to_team(caller: &Caller, team: &String, op: &OperationInfo) -> Result<()> {
        let runs_the_tenant = caller.role == Role::Admin && caller.user.is_none();
        if !runs_the_tenant && !caller.groups.contains(team) {
            return Err(Error::forbidden(
                "this key is not of that team",
                "A key's `groups` are its teams. Ask an admin for one.",
            ));
        }
        let is_allowed = op.effect == Effect::Read
            || OF_MEMBERS.contains(&op.name)
            || runs_the_tenant && (op.effect == Effect::Remove || op.reach != Reach::Space);
        if !is_allowed {
            return Err(Error::forbidden(
                format!("`{}` cannot write a team's space", op.name),
                "Leave `team` out, and then `share` a fact.",
            ));
        }
        Ok(())
    }

    /// The space of the team that the call names.
    pub fn team(&self) -> Option<SpaceName> {
        Some(SpaceName::of_team(
            &self.name.tenant,
            self.scope.team.as_ref()?,
        ))
    }

    /// The space that holds the settings of the call's user, whichever of their agents or runs it is about.
    pub fn person(&self) -> Result<Space<'a>> {
        self.ledger().space(&person(&self.name, &self.scope))
    }

    pub fn ledger(&self) -> &'a Ledger {
        &self.engine.ledger
    }

    pub fn space(&self) -> Result<Space<'a>> {
        self.served(self.ledger().space(&self.name)?)
    }

    /// The call's own space, or an empty one if that is switched off. Every read comes by here.
    fn served(&self, space: Space<'a>) -> Result<Space<'a>> {
        if !self.is_blind {
            return Ok(space);
        }
        self.notices.add(SWITCHED_OFF);
        space.emptied()
    }

    /// Whether capture is off for this call. If so, the caller is told.
    pub fn is_off(&self) -> Result<bool> {
        let is_off = Switches::of(self.ledger(), &self.name)?.stop(&self.scope.project);
        if is_off {
            self.notices.add(SWITCHED_OFF);
        }
        Ok(is_off)
    }

    /// The user's time zone, or else the engine's.
    pub fn zone(&self) -> Result<TimeZone> {
        self.ledger().space(&self.name)?.zone(&self.engine.zone)
    }

    pub fn control(&self) -> Result<Space<'a>> {
        self.ledger()
            .space(&SpaceName::of_tenant(&self.name.tenant, SpaceKind::Control))
    }

    pub fn view(&self) -> Result<View<'a>> {
        let mut view = self.view_of(&self.name)?;
        view.others
            .retain(|space| !self.is_blind || space.name().user.is_none());
        Ok(View {
            own: self.served(view.own)?,
            ..view
        })
    }

    /// What a space sees, whether or not it is switched off.
    pub fn view_of(&self, name: &SpaceName) -> Result<View<'a>> {
        let [shared, control] = [SpaceKind::Shared, SpaceKind::Control]
            .map(|k| SpaceName::of_tenant(&self.name.tenant, k));
        let mut more = Vec::new();
        if self.sees_internal && name.kind != SpaceKind::Team {
            more.extend([name, &shared].map(|name| name.with_internal(true)));
        }
        if name.kind == SpaceKind::User {
            let teams = BTreeSet::from_iter(&self.caller.groups);
            more.extend(
                teams
                    .into_iter()
                    .map(|team| SpaceName::of_team(&name.tenant, team)),
            );
        }
        more.dedup();
        more.retain(|other| other != name);
        let ([own, shared, control], others) =
            self.ledger().spaces_and([name, &shared, &control], &more)?;
        Ok(View {
            others,
            shared: Some(shared).filter(|shared| shared.exists() && shared.name() != name),
            own,
            control,
        })
    }

    /// The spaces that a wider operation covers: the tenant's, or its user's if it has one, as far as it
    /// is narrowed.
    pub fn directory(&self) -> Spaces {
        let (ledger, tenant) = (self.ledger(), &self.name.tenant);
        let teams = ledger.teams_of(tenant);
        if let Some(team) = &self.scope.team {
            return Spaces {
                team: Some(ledger.part_hash(team)),
                ..teams
            };
        }
        let person = self
            .scope
            .user
            .as_ref()
            .filter(|_| !self.scope.shared || self.caller.user.is_some())
            .map(|user| ledger.person_hash(tenant, user));
        Spaces {
            tenant: Some(ledger.tenant_hash(tenant)),
            person,
            but: teams.person.filter(|_| self.caller.role < Role::Admin),
            ..self.narrowed()
        }
    }

    /// The whole store's spaces, but for those that the call's `agent`, `run` or `shared` leaves out.
    pub fn narrowed(&self) -> Spaces {
        let hash = |name: &Option<String>| Some(self.ledger().part_hash(name.as_ref()?));
        Spaces {
            agent: hash(&self.scope.agent),
            run: hash(&self.scope.run),
            team: hash(&self.scope.team),
            shared: self.scope.shared,
            without_internal: !self.sees_internal,
            ..Spaces::default()
        }
    }

    /// The call's space and those of its agents and runs, with or without their internal ones.
    pub fn covered_names(&self, with_internal: bool) -> Result<Vec<SpaceName>> {
        let (ledger, name, mut names) = (self.ledger(), &self.name, Vec::new());
        let person = name
            .user
            .as_ref()
            .map(|user| ledger.person_hash(&name.tenant, user));
        ledger.walk_spaces(
            Spaces {
                person,
                without_internal: !with_internal,
                ..self.directory()
            },
            |space| {
                names.extend(name.covers(space.name()).then(|| space.name().clone()));
                Ok(true)
            },
        )?;
        Ok(names)
    }

    /// The spaces of the call, or with `all` those of the whole store.
    pub fn directory_or_all(&self, all: bool) -> Result<Spaces> {
        match (all, &self.caller.tenant, &self.caller.user) {
            (false, ..) => Ok(self.directory()),
            (true, None, None) => Ok(self.narrowed()),
            _ => Err(Error::forbidden(
                "`all` reaches the whole store",
                "Leave it out, or use the command line.",
            )),
        }
    }

    pub fn policy(&self) -> Result<Policy> {
        let mut policy = self.ledger().policy(&self.name.tenant)?;
        let is_member = self.caller.role < Role::Admin || self.caller.user.is_some();
        policy.sources.among_equals =
            self.scope.team.is_some() && (is_member || self.name.kind == SpaceKind::User);
        Ok(policy)
    }
}
