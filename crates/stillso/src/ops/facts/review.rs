//! Which flags wait for a person, and who may settle them?
//!
//! `pending` lists them, and `resolve` settles one. A writer may settle an ordinary doubt. A flag
//! that a gate or the ranking of sources raised needs an approver, who is neither its proposer nor
//! a model.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::edit::Changed;
use super::edit::change_facts;
use crate::engine::Call;
use crate::lineage::quote;
use crate::model::{
    Action, Change, Doubt, Error, Fact, FactRecord, Flag, Id, Kind, Origin, Policy, Proposal,
    Result, Role, Sources, SpaceName, State, Status, Time,
};
use crate::ops::erase::approved;
use crate::ops::given::check_value;
use crate::ops::page::Page;
use crate::ops::page::Pager;
use crate::reconcile::{Held, Known, has_rule};
use crate::store::{Scan, Spaces, States};
use crate::write::Refusal;

/// List the flags that wait to be accepted or rejected: the user's, or with no user the tenant's.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Pending {
    /// The most results. By default, 100.
    pub limit: Option<usize>,
    /// From the page before.
    pub cursor: Option<Id>,
}

/// A flag that waits, with what is needed to judge it.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct PendingFlag {
    /// What is proposed. Its id is what `resolve` takes.
    #[serde(flatten)]
    pub flag: Fact,
    /// The fact that it challenges.
    pub current: Option<Fact>,
    /// Where it is. `resolve` must name the same space.
    pub space: SpaceName,
}

impl Pending {
    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Page<PendingFlag>> {
        let from = self.cursor.map_or(0, |cursor| cursor.space);
        // The cursor's own space may have no flag left, and the walk then starts past it.
        let mut pager = Pager::new(self.limit, None)?;
        call.ledger().walk_spaces(
            Spaces {
                waiting: Some(State::Flagged),
                from,
                ..call.directory()
            },
            |space| {
                let past = self
                    .cursor
                    .filter(|cursor| cursor.space == space.head.space)
                    .map(|cursor| cursor.number);
                let mut room = true;
                space.walk(
                    Scan {
                        states: States::Waiting(State::Flagged),
                        past,
                        ..Scan::default()
                    },
                    |flag: Held| {
                        if flag.status_at(space.now) == Status::Flagged
                            && call.scope.sees(&flag.slot.project)
                        {
                            let current = flag
                                .conflicts_with()
                                .map(|number| space.get::<FactRecord>(number))
                                .transpose()?
                                .flatten();
                            let mut flag = space.view(flag.number, &flag);
                            let mut current = current.map(|fact| space.view(fact.number, &fact));
                            quote(&space, [&mut flag].into_iter().chain(&mut current))?;
                            room = pager.push(
                                flag.id,
                                PendingFlag {
                                    flag,
                                    current,
                                    space: space.name().clone(),
                                },
                            );
                        }
                        Ok(room)
                    },
                )?;
                Ok(room)
            },
        )?;
        Ok(pager.finish(call.notices.all()))
    }
}

/// Accept or reject a flag. A gated one needs an approver who did not propose it.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Resolve {
    /// The flag.
    pub id: Id,
    /// True to do what it proposes, and false to reject it.
    pub accept: bool,
    /// The new value, for a flag whose value could not be read.
    pub value: Option<Value>,
}

impl Resolve {
    /// Accepts the flag `id` as it stands, or rejects it.
    pub fn new(id: Id, accept: bool) -> Self {
        Self {
            id,
            accept,
            value: None,
        }
    }

    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Changed> {
        self.value.iter().try_for_each(check_value)?;
        let space = call.space()?;
        let policy = call.policy()?;
        let asked = space
            .raw(self.id)?
            .filter(|raw| raw.kind == Kind::Fact)
            .map(|raw| raw.typed::<FactRecord>())
            .transpose()?;
        if let Some(flag) = asked.filter(|flag| {
            self.accept
                && flag
                    .flag
                    .as_ref()
                    .is_some_and(|f| f.proposal == Proposal::Erase)
        }) {
            let raised = self.permit(call, &flag, &policy, space.now)?;
            let receipt = approved(
                call,
                raised
                    .conflicts_with
                    .into_iter()
                    .chain([flag.number])
                    .collect(),
            )?;
            let change = Change {
                action: Action::Erased,
                fact: space.view(flag.number, &flag),
                previous: None,
            };
            return Ok(Changed {
                changes: vec![change],
                receipt: Some(receipt),
                notices: call.notices.all(),
            });
        }
        change_facts(call, |writer| {
            let flag = writer.named(self.id)?;
            let raised = self.permit(call, &flag, &policy, writer.now())?;
            if self.accept {
                writer.accept(&flag, &raised, self.value.clone())
            } else {
                Ok(vec![writer.reject(&flag)?])
            }
        })
    }

    /// The flag's request, if it is open and this caller may settle it.
    fn permit(&self, call: &Call, flag: &Held, policy: &Policy, now: Time) -> Result<Flag> {
        let open = flag.flag.as_deref().filter(|_| {
            flag.status_at(now) == Status::Flagged && call.scope.sees(&flag.slot.project)
        });
        let raised = open.ok_or_else(|| Error::not_found("open flag"))?;
        if !call.caller.is_staff()
            && has_rule(policy, &[], &flag.slot, |rule| rule.application_only)
        {
            return Err(Refusal::TheApplications.into());
        }
        let mut policy = policy.clone();
        // Between members, the proposer may withdraw a flag, and anybody else may settle it.
        if std::mem::take(&mut policy.sources.among_equals)
            && self.accept
            && flag.actor == call.caller.actor
        {
            return Err(Error::forbidden(
                "a member cannot overrule another alone",
                "Ask another member to resolve it.",
            ));
        }
        let policy = &policy;
        let gated = raised.doubt == Doubt::Gated
            || crate::reconcile::rule_for(policy, &flag.slot).is_some_and(|rule| rule.gated);
        // With no policy on sources, such a flag came from `propose`, and whoever may write may settle it.
        let ranked = raised.doubt == Doubt::Source && policy.sources != Sources::default();
        // Accepting makes the flag's words count, so a caller must have as much say as their source.
        let origin = if call.caller.is_model {
            Origin::Agent
        } else {
            Origin::Stated
        };
        let outranked = !policy
            .sources
            .may_change((origin, &call.caller.actor), (flag.origin, &flag.actor));
        let unfit = || {
            Error::forbidden(
                "a change cannot be approved by its proposer or by a model",
                "Ask another approver.",
            )
        };
        if self.accept && raised.doubt == Doubt::Source && call.caller.is_model {
            return Err(unfit());
        }
        if gated || ranked || outranked {
            call.caller.require(Role::Approver, "settling this flag")?;
            if flag.actor == call.caller.actor || call.caller.is_model {
                return Err(unfit());
            }
            if self.value.is_some() {
                return Err(Error::invalid(
                    "an approver cannot change the proposed value",
                    "Reject it, and propose the other.",
                ));
            }
        }
        Ok(raised.clone())
    }
}
