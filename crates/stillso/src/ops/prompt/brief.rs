//! What should an agent be told as it starts work?
//!
//! The rules, the project's decisions and open tasks, and where the last session stopped. Little else: whatever more
//! bears on a prompt is recalled when that comes.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::engine::Call;
use crate::ledger::Space;
use crate::model::{
    Category, Fact, Item, MessageRecord, Result, SessionRecord, is_default, limits,
};
use crate::retrieve::slots::unasked;
use crate::retrieve::{Hit, Shown};
use crate::store::Scan;

/// The most of the project's facts, of open tasks, and of facts about the user.
const DECISIONS: usize = 7;
const TASKS: usize = 4;
const OF_THE_USER: usize = 3;
/// How many of the newest sessions may be the last one, and how many of its last turns are looked at.
const SESSIONS: usize = 64;
const TURNS: usize = 12;
/// The most turns that tell where it stopped: the last request, what was done and the reply.
const LAST_TURNS: usize = 3;

/// Give what an agent should know as it starts: the rules, the project's decisions and open tasks, and where the last
/// session stopped.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Brief {
    /// The session that is starting, which is not the last one.
    pub session: Option<String>,
}

/// What an agent should know as it starts.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct Briefed {
    /// Every standing rule: the user's, their teams' and the tenant's critical ones.
    pub rules: Vec<Fact>,
    /// Every critical fact, and the newest that are known of the project.
    pub decisions: Vec<Fact>,
    /// The newest open tasks.
    pub tasks: Vec<Fact>,
    /// A few facts about the user, constraints first.
    pub user: Vec<Fact>,
    /// The flags against any of those.
    pub flags: Vec<Fact>,
    /// The last turns of the project's last session, in order.
    pub last_session: Vec<Hit>,
    /// How many more facts there are.
    pub left_out: usize,
    /// What the caller should know, such as anything that was skipped or put off.
    #[serde(skip_serializing_if = "is_default")]
    pub notices: Vec<String>,
}

impl Brief {
    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Briefed> {
        limits::optional_name("`session`", &self.session)?;
        let view = call.view()?;
        let facts = unasked(
            &call.searcher(),
            &view,
            limits::USUAL_PAGE * 10,
            (false, &|_| true),
        )?;
        let mut reply = Briefed {
            left_out: facts.left_out,
            ..Briefed::default()
        };
        let mut others = facts.others;
        others.sort_by_key(|fact| {
            std::cmp::Reverse((fact.category == Category::Preference, fact.confirmed_at))
        });
        let critical = facts
            .critical
            .iter()
            .filter(|fact| fact.category != Category::Instruction)
            .count();
        for fact in facts
            .critical
            .into_iter()
            .chain(facts.standing)
            .chain(others)
        {
            let is_of_work =
                fact.category == Category::Project || fact.project.is_some() || fact.team.is_some();
            let (list, most) = match fact.category {
                Category::Instruction => (&mut reply.rules, usize::MAX),
                _ if fact.critical => (&mut reply.decisions, usize::MAX),
                Category::Todo => (&mut reply.tasks, TASKS),
                Category::Event => (&mut reply.user, 0),
                _ if is_of_work => (&mut reply.decisions, critical + DECISIONS),
                _ => (&mut reply.user, OF_THE_USER),
            };
            if list.len() < most {
                list.push(fact);
            } else {
                reply.left_out += 1;
            }
        }
        reply
            .rules
            .sort_by_key(|rule| (rule.team.is_some(), rule.valid_from));
        let given = || {
            reply
                .rules
                .iter()
                .chain(&reply.decisions)
                .chain(&reply.tasks)
                .chain(&reply.user)
        };
        let is_against_one = |flag: &Fact| given().any(|fact| flag.conflicts_with == Some(fact.id));
        let flags = facts.flags.into_iter().filter(is_against_one).collect();
        Ok(Briefed {
            flags,
            last_session: self.last_session(call, &view.own)?,
            notices: call.notices.all(),
            ..reply
        })
    }

    fn last_session(&self, call: &Call, space: &Space) -> Result<Vec<Hit>> {
        let newest = |group, limit| Scan {
            group,
            newest_first: true,
            limit: Some(limit),
            ..Scan::default()
        };
        let mut sessions = space.list::<SessionRecord>(newest(None, SESSIONS))?;
        sessions.retain(|session| {
            let is_here = session.project.is_some() == call.scope.project.is_some()
                && call.scope.sees(&session.project);
            is_here && session.messages > 0 && Some(&session.name) != self.session.as_ref()
        });
        let Some(last) = sessions.iter().max_by_key(|session| session.updated_at) else {
            return Ok(Vec::new());
        };
        let is_served = |turn: &&Item<MessageRecord>| {
            !turn.passages.is_empty() && call.searcher().serves(turn, space.now)
        };
        let turns =
            space.list::<MessageRecord>(newest(Some(MessageRecord::group(&last.name)), TURNS))?;
        let mut hits = Vec::new();
        for turn in turns
            .iter()
            .filter(is_served)
            .filter(|turn| ["user", "assistant"].contains(&turn.role()))
        {
            let mut hit = MessageRecord::hit(turn, space, Some(0))?;
            // The sentences that gave facts are told as those.
            hit.text = if hit.stated.is_empty() {
                hit.current_text()
            } else {
                &hit.unstated
            }
            .to_owned();
            let is_room = hits.len() + 1 < LAST_TURNS || turn.role() == "user";
            hits.extend(
                (is_room && !hit.text.is_empty() && hit.outdated.is_empty()).then_some(hit),
            );
            if turn.role() == "user" {
                break;
            }
        }
        hits.reverse();
        Ok(hits)
    }
}
