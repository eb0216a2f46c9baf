//! Which facts do a subject and an attribute mean, and which belong in every prompt?
//!
//! Neither needs a question or a model. A slot is read from the store under each name that its attribute
//! goes by. A prompt's facts come from the index by priority; of the shared space, only critical ones.

use super::Searcher;
use crate::ledger::View;
use crate::model::{
    Cardinality, Category, Fact, FactRecord, Id, Policy, Result, Slot, Status, USER, limits,
};
use crate::reconcile::{Key, opposes, rule_for};
use crate::search::{FactIndex, Priority};
use crate::store::Scan;
use crate::text::terms::name_key;
use crate::text::vocabulary::{apart_key, attribute_key};

/// How many of a slot's newest flags are looked at for each fact of a prompt.
const FLAGS_A_SLOT: usize = 16;

/// The keys that an attribute goes by: its own, and those of the policy's rule for it.
pub(crate) fn attribute_keys(policy: &Policy, attribute: &str) -> Vec<String> {
    let slot = Slot {
        subject: USER.into(),
        attribute: attribute_key(attribute),
        ..Slot::default()
    };
    let aliases = rule_for(policy, &slot)
        .into_iter()
        .flat_map(|rule| rule.aliases.iter().chain([&rule.name]));
    let mut keys: Vec<_> = aliases
        .map(|name| attribute_key(name))
        .chain([slot.attribute.clone(), apart_key(attribute)])
        .collect();
    keys.sort();
    keys.dedup();
    keys
}

/// The active facts and the flags of a slot, in every space and project that the call sees. It loads no index.
pub(crate) fn current(
    project: &Option<String>,
    view: &View,
    subject: Option<&str>,
    attribute: &str,
    scope: Option<&str>,
) -> Result<Vec<Fact>> {
    let policy = view.policy()?;
    let subject = name_key(subject.unwrap_or(USER));
    let scope = scope.map(crate::reconcile::scope_key).unwrap_or_default();
    let mut projects = vec![project.clone(), None];
    projects.dedup();
    let mut facts = Vec::new();
    for (space, project) in view
        .spaces()
        .flat_map(|space| projects.iter().map(move |project| (space, project)))
    {
        for attribute in attribute_keys(&policy, attribute) {
            let slot = Slot {
                project: project.clone(),
                subject: subject.clone(),
                attribute,
                scope: scope.clone(),
                ..Slot::default()
            };
            let live = space.list::<FactRecord>(Scan {
                group: Some(slot.group()),
                ..Scan::default()
            })?;
            facts.extend(live.iter().map(|fact| space.view(fact.number, fact)));
        }
    }
    facts.retain(|fact| matches!(fact.status, Status::Active | Status::Flagged));
    Ok(facts)
}

/// The facts that a prompt carries whatever is asked.
#[derive(Default)]
pub(crate) struct Unasked {
    pub critical: Vec<Fact>,
    /// The user's and their teams' instructions and constraints, whatever the limit.
    pub standing: Vec<Fact>,
    /// Its other facts: the user's first, and then the newest.
    pub others: Vec<Fact>,
    /// The flags against any of those.
    pub flags: Vec<Fact>,
    /// Those that are left out because a member's and their team's disagree.
    pub overruled: Vec<Id>,
    /// How many of the user's facts were beyond the limit.
    pub left_out: usize,
}

/// `admits` has the last word on each fact. Keys are not looked at unless `with_keys`.
pub(crate) fn unasked(
    searcher: &Searcher,
    view: &View,
    limit: usize,
    (with_keys, admits): (bool, &dyn Fn(&Fact) -> bool),
) -> Result<Unasked> {
    let policy = view.policy()?;
    let declared = |attribute: &str| {
        let slot = Slot {
            subject: USER.into(),
            attribute: attribute.into(),
            ..Slot::default()
        };
        rule_for(&policy, &slot).is_some_and(|rule| rule.critical)
    };
    let mut unasked = Unasked::default();
    for space in view.spaces() {
        let index = searcher.index::<FactIndex>(space)?;
        let own = space.head.space == view.own.head.space;
        let index = index.read();
        for (priority, number) in index.by_priority(searcher.sight(space.now), declared) {
            let (list, most) = match priority {
                Priority::Critical => (&mut unasked.critical, usize::MAX),
                _ if !own && space.is_shared() => continue,
                Priority::Standing => (&mut unasked.standing, limits::BATCH),
                Priority::Key if !with_keys => continue,
                Priority::Own | Priority::Other | Priority::Key => (&mut unasked.others, limit),
            };
            if list.len() >= most {
                unasked.left_out += 1;
                continue;
            }
            let Some(fact) = index.get(number)? else {
                continue;
            };
            if priority != Priority::Critical
                && index.is_overridden(&fact, searcher.sight(space.now))?
            {
                continue;
            }
            let shown = Fact {
                critical: priority == Priority::Critical,
                ..space.view(number, &fact)
            };
            if !admits(&shown) {
                continue;
            }
            let flags = index.find(Key::flags(&fact.slot), FLAGS_A_SLOT, |_| false)?;
            let against = flags
                .iter()
                .filter(|flag| flag.conflicts_with() == Some(number));
            unasked.flags.extend(
                against
                    .map(|flag| space.view(flag.number, flag))
                    .filter(|flag| flag.status == Status::Flagged),
            );
            list.push(shown);
        }
    }
    let all: Vec<_> = unasked
        .critical
        .iter()
        .chain(&unasked.standing)
        .chain(&unasked.others)
        .collect();
    let overruled = overruled(&all);
    for list in [
        &mut unasked.critical,
        &mut unasked.standing,
        &mut unasked.others,
    ] {
        list.retain(|fact| !overruled.contains(&fact.id));
    }
    Ok(Unasked {
        overruled,
        ..unasked
    })
}

/// Where a member's own fact meets their team's, the one that gives way: the team's, unless it is critical.
pub(super) fn overruled(facts: &[&Fact]) -> Vec<Id> {
    let slot = |fact: &Fact| {
        (
            name_key(&fact.subject),
            attribute_key(&fact.attribute),
            fact.scope.clone(),
        )
    };
    let mut overruled = Vec::new();
    for teams in facts.iter().filter(|fact| fact.team.is_some()) {
        for own in facts
            .iter()
            .filter(|fact| fact.team.is_none() && !fact.shared)
        {
            let is_single = [own, teams]
                .iter()
                .all(|fact| fact.cardinality == Cardinality::One);
            let are_rules = [own, teams]
                .iter()
                .all(|fact| fact.category == Category::Instruction);
            if is_single && slot(own) == slot(teams)
                || own.text == teams.text
                || are_rules && opposes(&own.text, &teams.text)
            {
                overruled.push(if teams.critical { own.id } else { teams.id });
            }
        }
    }
    overruled
}
