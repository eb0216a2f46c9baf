//! Which slot is a claim about, and which fact does it name?
//!
//! A caller's fields are taken as given. A claim read from text is placed by, in order: the old value that
//! it names, its slot's names, and for a change that names neither, what was just said. Where several fit, it is
//! unclear. What its words do not tell is left to the judge.

mod ending;
mod nearby;
mod nearness;
mod subject;
mod wording;

use serde_json::Value;

use super::keys::{Key, rule_for, scope_key};
use super::matching::{Likeness, fits, names_value};
use super::{Held, Known, SAME_AS, Testimony, alias_of};
use crate::model::{
    Act, AttributeRule, Category, Claim, FactRecord, Policy, Result, Slot, Status, USER,
};
use crate::text::terms::{Term, name_key};
use crate::text::vocabulary::{Common, apart_key, attribute_key, common, common_of, tool};

/// How many facts are looked at under any one key, which keeps a write's cost flat.
const FEW: usize = 32;
/// For so long after a statement, "make it 10" can mean it.
const RECENT: i64 = 6 * 3600;

/// A slot, with the names that its facts carry.
#[derive(Clone, Debug, Default)]
pub(crate) struct Target {
    pub slot: Slot,
    pub subject: String,
    pub attribute: String,
    pub scope: Option<String>,
    pub personal: bool,
    /// The fact whose value the claim replaces or removes.
    pub named: Option<Held>,
    /// The claim may be about this slot, but it is a guess.
    pub unclear: bool,
    /// The words give no reason to think that the value is the only one.
    pub widens: bool,
    /// The fact `named` already says what the claim does, in other words.
    pub repeats: bool,
}

impl Target {
    pub fn slot_of(fact: &FactRecord) -> Self {
        let FactRecord {
            slot,
            subject,
            attribute,
            scope,
            personal,
            ..
        } = fact.clone();
        Self {
            slot,
            subject,
            attribute,
            scope,
            personal,
            ..Self::default()
        }
    }

    pub fn naming(fact: Held) -> Self {
        Self {
            named: Some(fact.clone()),
            ..Self::slot_of(&fact)
        }
    }

    /// The same slot of another subject.
    pub fn about(self, subject: &str) -> Self {
        Self {
            slot: Slot {
                subject: name_key(subject),
                ..self.slot
            },
            subject: subject.into(),
            ..self
        }
    }

    fn guessing(fact: Held) -> Self {
        Self {
            unclear: true,
            ..Self::naming(fact)
        }
    }

    /// The one best of some ranked facts. A tie is a guess.
    fn best<R: Ord + Copy>(ranked: impl IntoIterator<Item = (R, Held)>) -> Option<Self> {
        let mut ranked: Vec<_> = ranked.into_iter().collect();
        ranked.sort_by_key(|(rank, fact)| (*rank, fact.number));
        let (rank, fact) = ranked.pop()?;
        let tied = ranked
            .iter()
            .any(|(other, rival)| *other == rank && rival.number != fact.number);
        Some(if tied {
            Self::guessing(fact)
        } else {
            Self::naming(fact)
        })
    }
}

/// `None` when the claim cannot be placed at all. `sibling` is the slot of the claim before it in its sentence.
pub(crate) fn resolve(
    known: &dyn Known,
    policy: &Policy,
    testimony: &Testimony,
    sibling: Option<&Target>,
) -> Result<Option<Target>> {
    let Some((subject, key)) = subject::subject(known, testimony)? else {
        return Ok(None);
    };
    let attribute = testimony.claim.attribute.as_deref().map(attribute_key);
    let other = alias_of(&subject, |key| known.find(key, 1))?
        .filter(|_| attribute.as_deref() != Some(SAME_AS));
    let (key, subject) = other.map_or((key, subject), |other| (name_key(&other), other));
    let resolver = Resolver {
        known,
        policy,
        testimony,
        claim: &testimony.claim,
        subject,
        key,
        attribute,
    };
    match (&testimony.sentence, &testimony.claim.attribute) {
        (Some(sentence), _) => resolver.read(sentence, sibling),
        (None, Some(attribute)) => resolver.given(attribute).map(Some),
        (None, None) => Ok(None),
    }
}

struct Resolver<'a> {
    known: &'a dyn Known,
    policy: &'a Policy,
    testimony: &'a Testimony,
    claim: &'a Claim,
    subject: String,
    /// The subject's key, and the attribute's.
    key: String,
    attribute: Option<String>,
}

impl Resolver<'_> {
    /// The slot that has exactly these names, under the policy's name for the attribute.
    fn slot(&self, attribute: &str) -> Result<Target> {
        let (claim, key) = (self.claim, attribute_key(attribute));
        let usual = common(&key).is_some_and(|common| common.is_personal());
        let personal = claim
            .personal
            .filter(|_| claim.attribute.is_some())
            .unwrap_or(usual)
            || (usual && self.key != USER);
        let project = self
            .testimony
            .project
            .clone()
            .filter(|_| !(personal && self.key == USER));
        let scope = claim.scope.as_deref().map(scope_key).unwrap_or_default();
        let mut slot = Slot {
            project,
            subject: self.key.clone(),
            attribute: key,
            scope,
            ..Slot::default()
        };
        let mut attribute = attribute.to_owned();
        let named = |rule: &&AttributeRule| {
            rule.aliases
                .iter()
                .any(|alias| attribute_key(alias) == slot.attribute)
        };
        let rule = rule_for(self.policy, &slot)
            .filter(|rule| named(rule) || attribute_key(&rule.name) == slot.attribute);
        // A slot that was filled before the policy came is still under one of its aliases.
        for name in rule
            .iter()
            .flat_map(|rule| rule.aliases.iter().chain([&rule.name]))
        {
            (slot.attribute, attribute) = (attribute_key(name), name.clone());
            if !self.known.find(Key::slot(&slot), 1)?.is_empty() {
                break;
            }
        }
        let (subject, scope) = (self.subject.clone(), claim.scope.clone());
        let fresh = Target {
            slot,
            subject,
            attribute,
            scope,
            personal,
            ..Target::default()
        };
        Ok(self
            .known
            .find(Key::slot(&fresh.slot), 1)?
            .first()
            .map_or(fresh, |fact| Target::slot_of(fact)))
    }

    fn given(&self, attribute: &str) -> Result<Target> {
        let target = self.apart(attribute, self.slot(attribute)?)?;
        let Some(old) = self.old_value() else {
            return Ok(target);
        };
        let member = Key::member(&target.slot, &super::member_key(old, None, false));
        let named = self
            .current([member, Key::slot(&target.slot)])?
            .into_iter()
            .find(|fact| names_value(old, fact) == Likeness::Exact);
        Ok(Target { named, ..target })
    }

    /// An order's `state` may be its status, or Ohio. A caller who has used both names means two things by them.
    fn apart(&self, attribute: &str, usual: Target) -> Result<Target> {
        let Some(common) =
            common_of(&usual.slot).filter(|_| rule_for(self.policy, &usual.slot).is_none())
        else {
            return Ok(usual);
        };
        let slot = Slot {
            attribute: apart_key(attribute),
            ..usual.slot.clone()
        };
        let (ours, theirs) = (name_key(attribute), name_key(&usual.attribute));
        let is_given = |fact: &Held| fact.source.is_none();
        let clashes = ours != theirs
            && (common.is_loosely(&ours) || common.is_loosely(&theirs))
            && self.current([Key::slot(&usual.slot)])?.iter().any(is_given);
        let is_apart = clashes || !self.current([Key::slot(&slot)])?.is_empty();
        Ok(if is_apart {
            Target {
                slot,
                attribute: attribute.into(),
                ..usual
            }
        } else {
            usual
        })
    }

    fn old_value(&self) -> Option<&Value> {
        let claim = self.claim;
        if claim.act.removes() {
            claim.value.as_ref().or(claim.old.as_ref())
        } else {
            claim.old.as_ref()
        }
    }

    /// The active or scheduled facts under these keys that this statement may change.
    fn current(&self, keys: impl IntoIterator<Item = Key>) -> Result<Vec<Held>> {
        let mut facts = Vec::new();
        for key in keys {
            facts.extend(self.known.find(key, FEW)?);
        }
        facts.sort_by_key(|fact| fact.number);
        facts.dedup_by_key(|fact| fact.number);
        facts.retain(|fact| {
            matches!(
                fact.status_at(self.known.now()),
                Status::Active | Status::Scheduled
            )
        });
        Ok(facts)
    }

    /// Like [`Self::current`], within this project, and outside the keys of `put`.
    fn reachable(&self, keys: impl IntoIterator<Item = Key>) -> Result<Vec<Held>> {
        Ok(self
            .current(keys)?
            .into_iter()
            .filter(|fact| self.testimony.reaches(fact))
            .collect())
    }

    fn words(terms: &[Term]) -> impl Iterator<Item = Key> {
        terms.iter().take(6).copied().map(Key::Word)
    }

    fn read(&self, sentence: &str, sibling: Option<&Target>) -> Result<Option<Target>> {
        let claim = self.claim;
        let is_faint = claim.is_statement() || claim.in_passing && claim.act == Act::Assert;
        if let Some(clause) = claim.clause.as_ref().filter(|_| is_faint)
            && let Some(target) = self.spelt_out(&clause.text)?
        {
            return Ok(Some(target));
        }
        if let Some(clause) = claim.clause.as_ref().filter(|_| claim.is_statement()) {
            let repeated = self.repeated(&clause.text)?;
            return Ok(Some(repeated.map_or(self.statement(), |fact| Target {
                repeats: true,
                ..Target::naming(fact)
            })));
        }
        let target = self.placed(sentence, sibling)?;
        if claim.in_passing
            && target
                .as_ref()
                .map_or(Ok(false), |target| self.contests(target))?
        {
            return Ok((!claim.act.removes()).then(|| self.statement()));
        }
        // What replaces a statement keeps its own slot, or its own words.
        Ok(match (target, &claim.attribute) {
            (Some(target), attribute)
                if target.slot.statement && target.named.is_some() && !claim.act.removes() =>
            {
                let own = attribute
                    .as_deref()
                    .map_or_else(|| Ok(self.statement()), |name| self.slot(name))?;
                Some(Target {
                    named: target.named,
                    unclear: target.unclear,
                    ..own
                })
            }
            (target, _) => target,
        })
    }

    fn placed(&self, sentence: &str, sibling: Option<&Target>) -> Result<Option<Target>> {
        let claim = self.claim;
        let tool = claim.value.as_ref().and_then(Value::as_str).and_then(tool);
        let vague = matches!(self.attribute.as_deref(), None | Some("uses"));
        let attribute = tool
            .filter(|_| vague)
            .map(|tool| tool.kind)
            .or(claim.attribute.as_deref());
        let mut own = self.slot(attribute.unwrap_or("uses"))?;
        own.widens =
            vague && claim.act == Act::Assert && tool.is_none_or(|tool| !tool.is_exclusive());

        if let Some(old) = self
            .old_value()
            .or(claim.value.as_ref().filter(|_| claim.negated))
            && let Some(target) = self.by_value(old, &own)?
        {
            return Ok(Some(target));
        }
        if claim.act.removes() {
            let bare = claim.value.is_none() && self.attribute.is_none() && self.key == USER;
            let target = if bare {
                self.taken_back(sentence)?
            } else {
                self.removed(&own)?
            };
            return Ok(target.or(attribute.and(claim.value.as_ref()).map(|_| own)));
        }
        let Some(value) = &claim.value else {
            return Ok(None);
        };
        // What is said of a project does not rename or rehouse its user.
        if claim.category == Some(Category::Project)
            && claim.clause.is_some()
            && self.key == USER
            && common_of(&own.slot).is_some_and(Common::is_one_of_a_person)
        {
            return Ok(Some(self.statement()));
        }
        let filled = !self.current([Key::slot(&own.slot)])?.is_empty();
        if attribute.is_none()
            && let Some(sibling) = sibling.filter(|sibling| !sibling.slot.statement)
        {
            return Ok(Some(Target {
                named: None,
                unclear: false,
                ..sibling.clone()
            }));
        }
        if filled && attribute.is_some() {
            return self.within(sentence, own).map(Some);
        }
        if let Some(target) = self.by_words(value, &own, vague)? {
            return Ok(Some(target));
        }
        if self.attribute.is_none()
            && claim.old.is_none()
            && !claim.replies
            && let Some(target) = self.by_recency(value, tool.is_some())?
        {
            return Ok(Some(target));
        }
        // "Make it 10" says nothing that could stand alone.
        let stands_alone = claim.act == Act::Change && fits(value, &"a name".into()).is_none();
        Ok(match attribute {
            Some(_) => Some(own),
            None if claim.old.is_some() && stands_alone => Some(Target {
                widens: true,
                ..own
            }),
            None => (stands_alone && claim.clause.is_some()).then(|| self.statement()),
        })
    }

    fn recent(&self) -> Result<Option<Held>> {
        let fresh =
            |fact: &Held| (0..RECENT).contains(&self.testimony.at.seconds_since(fact.confirmed_at));
        let ours = |fact: &Held| {
            fact.slot.project.is_none() || fact.slot.project == self.testimony.project
        };
        Ok(self
            .known
            .latest()?
            .filter(|fact| fresh(fact) && ours(fact) && !fact.slot.keyed))
    }
}
