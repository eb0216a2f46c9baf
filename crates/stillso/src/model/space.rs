//! Whose memory is meant, and who is asking?
//!
//! A [`Scope`] is what a request asks for, and a [`Caller`] is what it may reach. Together they
//! give one [`SpaceName`]. A space has its own key and its own log.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Error, Result, is_default, label_parts, limits};

/// What a caller may do. Each role includes those before it.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Role {
    /// May recall, list and build prompts.
    #[default]
    Reader,
    /// May also remember, change, forget and erase.
    Writer,
    /// May also settle others' gated changes.
    Approver,
    /// May also run the tenant: its keys, policy and shared space.
    Admin,
}

impl std::fmt::Display for Role {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

/// The fields that any request may hold beside its own: they name the space.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Scope {
    /// The organisation or application. A key fixes it.
    pub tenant: Option<String>,
    /// Whose memory it is.
    pub user: Option<String>,
    /// Gives one agent a memory apart from the user's own.
    pub agent: Option<String>,
    /// Gives one run a memory apart from the user's own.
    pub run: Option<String>,
    /// Labels what is written, and hides other projects' items from what is read.
    pub project: Option<String>,
    /// The branch that is checked out. Facts that are tied to another are hidden.
    pub branch: Option<String>,
    /// Use this team's space. A key's `groups` are its teams.
    pub team: Option<String>,
    /// Use the tenant's shared space, which every user reads and only an admin writes.
    pub shared: bool,
    /// What is internal is for staff, and a key for one user never reads it. With true, a write is internal, and `context`
    /// and `answer` may use what is. With false, any read leaves it out.
    pub internal: Option<bool>,
    /// A write repeated with the same key within a day gets its first reply, and is not done again.
    pub idempotency_key: Option<String>,
    /// The projects that are switched off, once a read has been let in.
    #[serde(skip)]
    pub(crate) hidden: Vec<String>,
    /// Every name that `project` has had, once a call has been let in.
    #[serde(skip)]
    pub(crate) known_as: Vec<String>,
}

impl Scope {
    /// The tenant or the user of a request that names none.
    pub const DEFAULT_NAME: &str = "default";

    /// Whether an item with this project label is in sight.
    pub(crate) fn sees(&self, project: &Option<String>) -> bool {
        let Some((name, branch)) = project.as_deref().map(label_parts) else {
            return true;
        };
        let is_among = |names: &[String]| names.iter().any(|it| it == name);
        let is_in_project = self.project.as_ref().map_or(!is_among(&self.hidden), |it| {
            it == name || is_among(&self.known_as)
        });
        is_in_project
            && branch
                .zip(self.branch.as_deref())
                .is_none_or(|(its, ours)| its == ours)
    }

    pub(crate) const FIELDS: [&str; 10] = [
        "tenant",
        "user",
        "agent",
        "run",
        "project",
        "branch",
        "team",
        "shared",
        "internal",
        "idempotency_key",
    ];

    /// The memory of `user`.
    pub fn user(user: impl Into<String>) -> Self {
        Self {
            user: Some(user.into()),
            ..Self::default()
        }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let Self {
            tenant,
            user,
            agent,
            run,
            project,
            idempotency_key,
            ..
        } = self;
        limits::optional_name("`tenant`", tenant)?;
        limits::optional_name("`user`", user)?;
        limits::optional_name("`agent`", agent)?;
        limits::optional_name("`run`", run)?;
        limits::optional_name("`project`", project)?;
        limits::optional_name("`team`", &self.team)?;
        limits::optional_name("`branch`", &self.branch)?;
        if self
            .branch
            .as_ref()
            .is_some_and(|branch| branch.contains(' '))
        {
            return Err(Error::invalid(
                "`branch` has a space in it",
                "Give the name that git does.",
            ));
        }
        if self.team.is_some() && self.shared {
            return Err(Error::invalid(
                "both `team` and `shared` are given",
                "Give one of them.",
            ));
        }
        if self.team.is_some() && self.internal == Some(true) {
            return Err(Error::invalid(
                "a team has nothing internal",
                "Leave `team` or `internal` out.",
            ));
        }
        limits::optional_name("`idempotency_key`", idempotency_key)
    }
}

/// Who makes a call, and what they may reach.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Caller {
    /// The name that the log records.
    pub actor: String,
    /// An operation that needs a higher one is `forbidden`.
    pub role: Role,
    /// The one tenant that the caller may reach. `None` is the store's owner, who may name any.
    pub tenant: Option<String>,
    /// The one user that the caller may reach.
    pub user: Option<String>,
    /// Their teams, and the groups that documents' access lists may name.
    pub groups: Vec<String>,
    /// A model makes the calls, so what it writes has the origin `agent`, and secrets in it are redacted.
    pub is_model: bool,
}

impl Caller {
    /// The store's owner: an admin of every tenant, for whom `tenant` and `user` default to `default`.
    pub fn owner(actor: impl Into<String>) -> Self {
        Self {
            actor: actor.into(),
            role: Role::Admin,
            tenant: None,
            user: None,
            groups: Vec::new(),
            is_model: false,
        }
    }

    /// Whether it is the application or one of its people, and neither one user nor a model.
    pub(crate) fn is_staff(&self) -> bool {
        self.user.is_none() && !self.is_model
    }

    pub(crate) fn require(&self, role: Role, action: &str) -> Result<()> {
        if self.role >= role {
            return Ok(());
        }
        Err(Error::forbidden(
            format!("{action} needs the role {role}"),
            "Use a key that has that role.",
        ))
    }
}

/// The exact names of a space.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct SpaceName {
    /// The organisation or application that it belongs to.
    pub tenant: String,
    /// Whether it is a user's or the tenant's own.
    pub kind: SpaceKind,
    /// Whose it is. The tenant's own spaces have none.
    pub user: Option<String>,
    /// The agent, if it is one agent's memory apart from the user's.
    pub agent: Option<String>,
    /// The run, if it is one run's memory apart from the user's.
    pub run: Option<String>,
    /// The team, if it is a team's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub team: Option<String>,
    /// It holds what staff keep beside the space of the same names.
    #[serde(default, skip_serializing_if = "is_default")]
    pub internal: bool,
}

/// Whom a space serves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum SpaceKind {
    /// The memory of one user, or of one of their agents or runs.
    User,
    /// What every user of the tenant reads.
    Shared,
    /// What the members of one team read.
    Team,
    /// The tenant's policy, instructions and access keys.
    Control,
}

impl SpaceName {
    /// Whether `other` is this space, or that of one of its agents or runs, internal or not.
    pub(crate) fn covers(&self, other: &Self) -> bool {
        (other.internal || !self.internal)
            && other
                .and_those_around()
                .contains(&self.with_internal(false))
    }

    pub(crate) fn with_internal(&self, internal: bool) -> Self {
        Self {
            internal,
            ..self.clone()
        }
    }

    /// The scope of a request about this space.
    pub(crate) fn scope(&self) -> Scope {
        let Self {
            tenant,
            kind,
            user,
            agent,
            run,
            team,
            internal,
        } = self.clone();
        let (tenant, shared, internal) = (
            Some(tenant),
            kind == SpaceKind::Shared,
            internal.then_some(true),
        );
        Scope {
            tenant,
            user,
            agent,
            run,
            team,
            shared,
            internal,
            ..Scope::default()
        }
    }

    /// This name, and each that leaves out its agent or its run. None is internal.
    pub(crate) fn and_those_around(&self) -> Vec<Self> {
        let mut names = Vec::new();
        for agent in [&self.agent, &None] {
            for run in [&self.run, &None] {
                let name = Self {
                    agent: agent.clone(),
                    run: run.clone(),
                    ..self.with_internal(false)
                };
                names.extend((!names.contains(&name)).then_some(name));
            }
        }
        names
    }

    pub(crate) fn of_tenant(tenant: &str, kind: SpaceKind) -> Self {
        Self {
            tenant: tenant.into(),
            kind,
            user: None,
            agent: None,
            run: None,
            team: None,
            internal: false,
        }
    }

    pub(crate) fn of_team(tenant: &str, team: &str) -> Self {
        Self {
            team: Some(team.into()),
            ..Self::of_tenant(tenant, SpaceKind::Team)
        }
    }
}
