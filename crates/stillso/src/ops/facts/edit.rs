//! How is a wrong fact put right, set aside, or a change taken back?
//!
//! `edit` states the right value, and files the wrong one as never true. `disable` keeps a fact but
//! stops serving it. `undo` gives facts the standing that they had before an event. Each is a new
//! write, and none rewrites the log.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::engine::{Call, Switches};
use crate::model::{
    Act, Category, Change, Claim, Error, FactRecord, Id, Kind, Labels, Origin, Proposal, Result,
    Role, SettingsRecord, Single, SpaceName, Status, Time, is_default, limits, zone,
};
use crate::ops::erase::Receipt;
use crate::ops::given::check_value;
use crate::ops::given::labels;
use crate::ops::given::origin;
use crate::reconcile::{Known, Target, Testimony};
use crate::write::FactsWriter;

/// How far back a bare `undo` looks. An older change must be named by its fact or its event.
const RECENT_EVENTS: usize = 256;

/// What a request did to facts.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Changed {
    /// One for each fact that was touched.
    pub changes: Vec<Change>,
    /// For an erasure that was approved.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub receipt: Option<Receipt>,
    /// What the caller should know, such as anything that was skipped or put off.
    #[serde(default, skip_serializing_if = "is_default")]
    pub notices: Vec<String>,
}

/// Answers with the changes that `work` makes to facts.
pub(super) fn change_facts(
    call: &Call,
    work: impl Fn(&mut FactsWriter) -> Result<Vec<Change>>,
) -> Result<Changed> {
    let policy = call.policy()?;
    call.commits.answer(|draft| {
        Ok(Changed {
            changes: FactsWriter::within(call.writing(), draft, &policy, &work)?,
            receipt: None,
            notices: call.notices.all(),
        })
    })
}

/// Correct what a fact says or whom it is about, or change its tags, metadata or expiry. What it said stays in history as
/// never true, and `undo` takes the edit back.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Edit {
    /// The fact.
    pub id: Id,
    /// The right value.
    pub value: Option<Value>,
    /// Whom or what it is really about. `user` is the user.
    pub subject: Option<String>,
    /// The right attribute. A statement that is given one becomes a value of that slot.
    pub attribute: Option<String>,
    /// The right qualifier, or with an empty text none.
    pub scope: Option<String>,
    /// The right category, unless its attribute settles that.
    pub category: Option<Category>,
    /// Whether the fact is that the value does not hold.
    pub negated: Option<bool>,
    /// These replace the fact's own.
    pub tags: Option<Vec<String>>,
    /// This replaces the fact's own.
    pub metadata: Option<Map<String, Value>>,
    /// Whether it is in every context.
    pub critical: Option<bool>,
    /// When it stops being served.
    pub expires_at: Option<Time>,
    /// Seconds from now until it expires. With 0, it never does.
    pub ttl: Option<u32>,
}

impl Edit {
    /// An edit that changes nothing yet.
    pub fn new(id: Id) -> Self {
        Self {
            id,
            ..Self::default()
        }
    }

    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Changed> {
        self.value.iter().try_for_each(check_value)?;
        change_facts(call, |writer| {
            let fact = writer.named(self.id)?;
            let old = &fact.now.labels;
            let attached = (
                &self.tags.as_ref().unwrap_or(&old.tags)[..],
                self.metadata.as_ref().unwrap_or(&old.metadata),
            );
            let new = labels(call, attached, self.expires_at, self.ttl)?;
            let expires_at = new
                .expires_at
                .or(old.expires_at)
                .filter(|_| self.ttl != Some(0));
            let labels = Labels {
                critical: self.critical.unwrap_or(old.critical),
                expires_at,
                file: old.file.clone(),
                ..new
            };
            if self.moves(&fact) {
                return self.refile(call, writer, fact, labels);
            }
            let Some(value) = self.value.clone().filter(|value| *value != fact.value) else {
                if labels == *old && self.value.is_none() {
                    return Err(Error::invalid(
                        "the edit changes nothing",
                        "Give a field that differs from the fact's.",
                    ));
                }
                return Ok(vec![writer.request(fact, Proposal::Amend, labels)?]);
            };
            if !matches!(
                fact.status_at(writer.now()),
                Status::Active | Status::Scheduled
            ) {
                return Err(Error::conflict(
                    "the fact is not current",
                    "Edit the current one, or `resolve` a flag.",
                ));
            }
            let origin = origin(call, None, Origin::Stated)?;
            let claim = Claim {
                value: Some(value),
                act: Act::Correct,
                negated: fact.negated,
                ..Claim::default()
            };
            let claim = Claim {
                old: Some(fact.value.clone()),
                valid_from: Some(fact.valid_from),
                ..claim
            };
            let claim = Claim {
                valid_to: fact
                    .now
                    .valid_to
                    .filter(|_| fact.now.superseded_by.is_none()),
                ..claim
            };
            let (at, actor) = (writer.now(), call.caller.actor.clone());
            let testimony = Testimony {
                claim,
                at,
                actor,
                origin,
                labels,
                respells: true,
                ..Testimony::default()
            };
            Ok(vec![writer.state(&testimony, &Target::naming(fact))?])
        })
    }
}

macro_rules! switch {
    ($(#[$doc:meta])* $name:ident, $proposal:ident, $disabled:literal) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
        #[serde(default, deny_unknown_fields)]
        #[non_exhaustive]
        pub struct $name {
            /// One fact.
            pub id: Option<Id>,
            /// The user's whole memory, or with `project` that project's part.
            pub all: bool,
        }

        impl $name {
            /// For one fact.
            pub fn id(id: Id) -> Self {
                Self { id: Some(id), all: false }
            }

            /// For the whole memory of the scope's user.
            pub fn all() -> Self {
                Self { id: None, all: true }
            }

            pub(in crate::ops) fn run(&self, call: &Call) -> Result<Changed> {
                switch(call, self.id, self.all, Proposal::$proposal, $disabled)
            }
        }
    };
}

switch! {
    /// Stop serving a fact, or stop all capture and recall for a user, their agents and their runs. The data stays.
    Disable, Disable, true
}

switch! {
    /// Reverse `disable`.
    Enable, Enable, false
}

fn switch(
    call: &Call,
    id: Option<Id>,
    all: bool,
    proposal: Proposal,
    disabled: bool,
) -> Result<Changed> {
    match (id, all) {
        (Some(id), false) => change_facts(call, |writer| {
            Ok(vec![writer.request(
                writer.named(id)?,
                proposal,
                Labels::default(),
            )?])
        }),
        (None, true) if !call.scope.shared => {
            if disabled && call.policy()?.attributes.iter().any(|rule| rule.gated) {
                call.caller
                    .require(Role::Admin, "disabling a memory that may hold gated facts")?;
            }
            let project = &call.scope.project;
            change_settings(call, &call.name, |settings| match project {
                Some(_) if disabled => settings
                    .disabled_projects
                    .extend(call.scope.known_as.clone()),
                Some(_) => settings
                    .disabled_projects
                    .retain(|it| !call.scope.known_as.contains(it)),
                None if disabled => settings.disabled = true,
                None => (settings.disabled, settings.disabled_projects) = Default::default(),
            })?;
            let state = match (
                disabled,
                Switches::of(call.ledger(), &call.name)?.stop(project),
            ) {
                (true, _) => "disabled: capture and recall have stopped, and the data stays",
                (false, true) => "still disabled, as the user's whole memory is",
                (false, false) => "enabled",
            };
            let part = if project.is_some() {
                " of this project"
            } else {
                ""
            };
            Ok(Changed {
                notices: vec![format!("This user's memory{part} is {state}.")],
                ..Changed::default()
            })
        }
        _ => Err(Error::invalid(
            "give either `id` or `all`",
            "`all` is for a user's whole memory, and not the shared space.",
        )),
    }
}

fn change_settings(
    call: &Call,
    name: &SpaceName,
    change: impl Fn(&mut SettingsRecord),
) -> Result<SettingsRecord> {
    call.commits.write_to(name, |draft| {
        let stored = draft.space.at::<SettingsRecord>(&SettingsRecord::only())?;
        let mut settings = stored.unwrap_or_else(|| draft.item(SettingsRecord::default()));
        let before = settings.record.clone();
        change(&mut settings);
        let after = settings.record.clone();
        if after == before {
            Ok(after)
        } else {
            draft.put(settings).map(|()| after)
        }
    })
}

/// Show the user's settings, set their time zone, or say that a project was renamed.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Settings {
    /// An IANA name. "Yesterday" and "next Monday" are read in this zone.
    pub time_zone: Option<String>,
    /// What `project` was called before. Its memory follows it, and either name finds that.
    pub renamed_from: Option<String>,
}

/// A user's settings, as they now stand.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct SpaceSettings {
    /// The user's IANA zone, or else the engine's.
    pub time_zone: String,
    /// Capture and recall are off.
    pub disabled: bool,
}

impl Settings {
    pub(in crate::ops) fn run(&self, call: &Call) -> Result<SpaceSettings> {
        self.time_zone.as_deref().map(zone).transpose()?;
        if self.time_zone.is_some() && call.scope.project.is_some() {
            return Err(Error::invalid(
                "a time zone holds in every project",
                "Leave `project` out.",
            ));
        }
        if let Some(from) = &self.renamed_from {
            limits::name("`renamed_from`", from)?;
            let unnamed = || {
                Error::invalid(
                    "the request names no project",
                    "Add `project`, which is its new name.",
                )
            };
            let to = call
                .scope
                .project
                .as_ref()
                .filter(|_| !call.scope.shared)
                .ok_or_else(unnamed)?;
            change_settings(call, call.person()?.name(), |settings| {
                settings.project_names.rename(from, to);
                // A project that was switched off under any name stays so.
                let names = settings.project_names.of(to);
                if names
                    .iter()
                    .any(|name| settings.disabled_projects.contains(name))
                {
                    settings.disabled_projects.extend(names);
                }
            })?;
        }
        let set = change_settings(call, &call.name, |settings| {
            settings.time_zone = self.time_zone.clone().or(settings.time_zone.take())
        })?;
        Ok(SpaceSettings {
            time_zone: set
                .time_zone
                .unwrap_or_else(|| call.engine.options.time_zone.clone()),
            disabled: call.is_off()?,
        })
    }
}

/// Take back a change to facts, unless their slot has changed since. By default, the latest.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Undo {
    /// The latest change to this fact.
    pub id: Option<Id>,
    /// The change that this event of the log made.
    pub event: Option<i64>,
}

impl Undo {
    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Changed> {
        change_facts(call, |writer| {
            let seq = match (self.id, self.event) {
                (Some(id), None) => writer.named(id)?.now.seq,
                (None, Some(seq)) => seq,
                (None, None) => latest_change(writer)?,
                _ => {
                    return Err(Error::invalid(
                        "both `id` and `event` are given",
                        "Give one of them.",
                    ));
                }
            };
            writer.undo(seq, false)
        })
    }
}

/// The last of the recent events that did more to a fact than confirm it.
fn latest_change(writer: &FactsWriter) -> Result<i64> {
    let space = writer.draft.space;
    for (event, _) in space
        .events_before(i64::MAX, RECENT_EVENTS)?
        .into_iter()
        .filter(|(event, _)| event.op != "maintain")
    {
        let facts: Vec<_> = event
            .items
            .iter()
            .filter(|entry| entry.2 == Kind::Fact)
            .map(|entry| entry.0)
            .collect();
        let kept = space.many::<FactRecord>(&facts)?;
        if kept.len() < facts.len()
            || kept.iter().any(|fact| {
                fact.now.seq == event.seq && writer.writing.scope.sees(&fact.slot.project)
            })
        {
            return Ok(event.seq);
        }
    }
    Err(Error::not_found("recent change to undo"))
}
