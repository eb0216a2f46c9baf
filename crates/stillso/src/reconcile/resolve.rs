//! Which slot is a claim about, and which fact does it name?
//!
//! A caller's fields are taken as given. A claim read from text is placed by, in order: the old value that
//! it names, its slot's names, and for a change the one slot that fits. Where several fit, it is unclear.

use serde_json::Value;

use super::keys::{Key, rule_for, scope_key, signature};
use super::matching::{fits, may_end, names_value};
use super::{Held, Known, Statement};
use crate::model::*;
use crate::text::terms::{Term, is_within, name_key, node, occurrences, term_set};
use crate::text::vocabulary::{attribute_key, common, core_name, tool};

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
}

impl Target {
    pub fn slot_of(fact: &FactRecord) -> Self {
        let FactRecord { slot, subject, attribute, scope, personal, .. } = fact.clone();
        Self { slot, subject, attribute, scope, personal, ..Self::default() }
    }

    pub fn naming(fact: Held) -> Self {
        Self { named: Some(fact.clone()), ..Self::slot_of(&fact) }
    }

    fn guessing(fact: Held) -> Self {
        Self { unclear: true, ..Self::naming(fact) }
    }

    /// The one best of some ranked facts. A tie is a guess.
    fn best<R: Ord + Copy>(ranked: impl IntoIterator<Item = (R, Held)>) -> Option<Self> {
        let mut ranked: Vec<_> = ranked.into_iter().collect();
        ranked.sort_by_key(|(rank, fact)| (*rank, fact.number));
        let (rank, fact) = ranked.pop()?;
        let tied = ranked.iter().any(|(other, rival)| *other == rank && rival.number != fact.number);
        Some(if tied { Self::guessing(fact) } else { Self::naming(fact) })
    }
}

/// `None` when the claim cannot be placed at all. `sibling` is the slot of the claim before it in its sentence.
pub(crate) fn resolve(
    known: &dyn Known,
    policy: &Policy,
    statement: &Statement,
    sibling: Option<&Target>,
) -> Result<Option<Target>> {
    let Some((subject, key)) = subject(known, statement)? else { return Ok(None) };
    let attribute = statement.claim.attribute.as_deref().map(attribute_key);
    let resolver = Resolver { known, policy, statement, claim: &statement.claim, subject, key, attribute };
    match (&statement.sentence, &statement.claim.attribute) {
        (Some(sentence), _) => resolver.read(sentence, sibling),
        (None, Some(attribute)) => resolver.given(attribute).map(Some),
        (None, None) => Ok(None),
    }
}

/// The subject's name and key. `None` for a pronoun with nothing to stand for.
fn subject(known: &dyn Known, statement: &Statement) -> Result<Option<(String, String)>> {
    let named = |name: &str| Some((name.to_owned(), name_key(name)));
    let speaker = named(statement.speaker.as_deref().unwrap_or(USER));
    let Some(name) = &statement.claim.subject else { return Ok(speaker) };
    let key = name_key(name);
    if statement.sentence.is_none() {
        return Ok(if key == "i" || key == "me" { speaker } else { named(name) });
    }
    let recent =
        || Ok::<_, Error>(known.latest()?.filter(|fact| statement.at.seconds_since(fact.confirmed_at) < RECENT));
    let is_name = |fact: &Held| fact.value.as_str().is_some_and(|value| value.split(' ').count() <= 4);
    Ok(match key.strip_prefix("this ").unwrap_or(&key) {
        "i" | "me" | "we" | "us" | "you" | "user" | "project" | "repo" | "repository" | "codebase" | "team" => speaker,
        "it" | "its" | "that" | "this" if statement.claim.attribute.is_none() => speaker,
        "it" | "its" | "that" | "this" => recent()?.and_then(|fact| match &fact.slot.subject {
            subject if subject != USER => named(&fact.subject),
            _ => named(if common(&fact.slot.attribute).is_some() { fact.value.as_str()? } else { &fact.attribute }),
        }),
        "he" | "she" | "him" | "her" | "his" | "they" | "their" | "them" => {
            recent()?.and_then(|fact| match is_name(&fact) {
                _ if fact.slot.subject != USER && fact.personal => named(&fact.subject),
                true if fact.value.as_str()?.starts_with(char::is_uppercase) => named(fact.value.as_str()?),
                _ => named(&fact.subject).filter(|_| fact.slot.subject != USER),
            })
        }
        _ => entity(known, &key)?.or_else(|| named(name)),
    })
}

/// A known entity that goes by this name: itself, "checkout" for "checkout service", or "Ivo" for "my brother".
fn entity(known: &dyn Known, key: &str) -> Result<Option<(String, String)>> {
    let only = |facts: Vec<Held>| {
        let first = facts.first().filter(|first| facts.iter().all(|fact| fact.slot.subject == first.slot.subject));
        first.map(|fact| (fact.subject.clone(), fact.slot.subject.clone()))
    };
    for found in [Key::subject(node(key)), Key::subject(node(core_name(key))), Key::core(node(key))] {
        if let Some(entity) = only(known.find(found, 4)?) {
            return Ok(Some(entity));
        }
    }
    let role = Slot { subject: USER.into(), attribute: attribute_key(key), ..Slot::default() };
    let holders = known.find(Key::slot(&role), 2)?;
    let name = holders.first().filter(|fact| holders.len() == 1 && fact.personal).and_then(|fact| fact.value.as_str());
    let is_person = |name: &&str| name.starts_with(char::is_uppercase) && crate::text::vocabulary::is_relation(key);
    Ok(name.filter(is_person).map(|name| (name.into(), name_key(name))))
}

struct Resolver<'a> {
    known: &'a dyn Known,
    policy: &'a Policy,
    statement: &'a Statement,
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
        let personal =
            claim.personal.filter(|_| claim.attribute.is_some()).unwrap_or(usual) || (usual && self.key != USER);
        let project = self.statement.project.clone().filter(|_| !(personal && self.key == USER));
        let scope = claim.scope.as_deref().map(scope_key).unwrap_or_default();
        let mut slot = Slot { project, subject: self.key.clone(), attribute: key, scope, keyed: false };
        let mut attribute = attribute.to_owned();
        let named = |rule: &&AttributeRule| rule.aliases.iter().any(|alias| attribute_key(alias) == slot.attribute);
        let rule =
            rule_for(self.policy, &slot).filter(|rule| named(rule) || attribute_key(&rule.name) == slot.attribute);
        // A slot that was filled before the policy came is still under one of its aliases.
        for name in rule.iter().flat_map(|rule| rule.aliases.iter().chain([&rule.name])) {
            (slot.attribute, attribute) = (attribute_key(name), name.clone());
            if !self.known.find(Key::slot(&slot), 1)?.is_empty() {
                break;
            }
        }
        let (subject, scope) = (self.subject.clone(), claim.scope.clone());
        let fresh = Target { slot, subject, attribute, scope, personal, ..Target::default() };
        Ok(self.known.find(Key::slot(&fresh.slot), 1)?.first().map_or(fresh, |fact| Target::slot_of(fact)))
    }

    fn given(&self, attribute: &str) -> Result<Target> {
        let target = self.slot(attribute)?;
        let Some(old) = self.old_value() else { return Ok(target) };
        let member = Key::member(&target.slot, &super::member_key(old, None, false));
        let named =
            self.current([member, Key::slot(&target.slot)])?.into_iter().find(|fact| names_value(old, fact) == 3);
        Ok(Target { named, ..target })
    }

    fn old_value(&self) -> Option<&Value> {
        let claim = self.claim;
        if claim.act.removes() { claim.value.as_ref().or(claim.old.as_ref()) } else { claim.old.as_ref() }
    }

    /// The active or scheduled facts under these keys that this statement may change.
    fn current(&self, keys: impl IntoIterator<Item = Key>) -> Result<Vec<Held>> {
        let mut facts = Vec::new();
        for key in keys {
            facts.extend(self.known.find(key, FEW)?);
        }
        facts.sort_by_key(|fact| fact.number);
        facts.dedup_by_key(|fact| fact.number);
        facts.retain(|fact| matches!(fact.status_at(self.known.now()), Status::Active | Status::Scheduled));
        Ok(facts)
    }

    /// Like [`Self::current`], within this project, and outside the keys of `put`.
    fn reachable(&self, keys: impl IntoIterator<Item = Key>) -> Result<Vec<Held>> {
        let ours =
            |fact: &Held| fact.slot.project == self.statement.project || fact.slot.project.is_none() && fact.personal;
        Ok(self.current(keys)?.into_iter().filter(|fact| ours(fact) && !fact.slot.keyed).collect())
    }

    fn words(terms: &[Term]) -> impl Iterator<Item = Key> {
        terms.iter().take(6).copied().map(Key::Word)
    }

    fn read(&self, sentence: &str, sibling: Option<&Target>) -> Result<Option<Target>> {
        let claim = self.claim;
        let tool = claim.value.as_ref().and_then(Value::as_str).and_then(tool);
        let vague = matches!(self.attribute.as_deref(), None | Some("uses"));
        let attribute = tool.filter(|_| vague).map(|tool| tool.kind).or(claim.attribute.as_deref());
        let mut own = self.slot(attribute.unwrap_or("uses"))?;
        own.widens = vague && claim.act == Act::Assert && tool.is_none_or(|tool| !tool.is_exclusive());

        if let Some(old) = self.old_value().or(claim.value.as_ref().filter(|_| claim.negated))
            && let Some(target) = self.by_value(old, &own)?
        {
            return Ok(Some(target));
        }
        if claim.act.removes() {
            let bare = claim.value.is_none() && self.attribute.is_none() && self.key == USER;
            let target = if bare { self.taken_back(sentence)? } else { self.removed(&own)? };
            return Ok(target.or(attribute.and(claim.value.as_ref()).map(|_| own)));
        }
        let Some(value) = &claim.value else { return Ok(None) };
        let filled = !self.current([Key::slot(&own.slot)])?.is_empty();
        if attribute.is_none()
            && let Some(sibling) = sibling
        {
            return Ok(Some(Target { named: None, unclear: false, ..sibling.clone() }));
        }
        if claim.act.replaces()
            && claim.old.is_none()
            && let Some(target) = self.by_mention(sentence, value, &own)?
        {
            return Ok(Some(target));
        }
        if filled && attribute.is_some() {
            return self.within(sentence, own).map(Some);
        }
        if let Some(target) = self.by_words(value, &own, vague)? {
            return Ok(Some(target));
        }
        if let Some(target) = self.by_alternative(value)? {
            return self.within(sentence, target).map(Some);
        }
        if let Some(target) = self.by_subject(value, &own)? {
            return Ok(Some(target));
        }
        if self.attribute.is_none()
            && claim.old.is_none()
            && let Some(target) = self.by_recency(value, tool.is_some())?
        {
            return Ok(Some(target));
        }
        // "Make it 10" says nothing that could stand alone.
        let alone = attribute.is_some() || (claim.act == Act::Change && fits(value, &"a name".into()).is_none());
        Ok(alone.then_some(Target { widens: own.widens || attribute.is_none(), ..own }))
    }

    /// In a many-valued slot, the value that a change means without naming it.
    fn within(&self, sentence: &str, target: Target) -> Result<Target> {
        let held = self.current([Key::slot(&target.slot)])?;
        let Some(last) = held.last().filter(|last| last.now.cardinality == Cardinality::Many && !self.claim.also)
        else {
            return Ok(target);
        };
        let swaps = || {
            term_set("changed switched swapped replaced instead").iter().any(|word| term_set(sentence).contains(word))
        };
        let is_new = self.claim.old.is_none()
            && self.claim.value.as_ref().is_some_and(|value| held.iter().all(|fact| names_value(value, fact) < 3));
        Ok(match self.claim.act {
            Act::Correct if is_new && self.recent()?.is_some_and(|said| said.number == last.number) => {
                Target::naming(last.clone())
            }
            Act::Change if is_new && swaps() => Target::guessing(last.clone()),
            _ => target,
        })
    }

    /// A filled slot under an attribute that the extractor thought less likely.
    fn by_alternative(&self, value: &Value) -> Result<Option<Target>> {
        for attribute in &self.claim.alternatives {
            let target = self.slot(attribute)?;
            let held = self.current([Key::slot(&target.slot)])?;
            let firm =
                common(&target.slot.attribute).is_some_and(|common| common.is_kept()) && !self.claim.act.replaces();
            if !firm && held.iter().any(|fact| fits(value, &fact.value) != Some(false)) {
                let same = held.iter().any(|fact| names_value(value, fact) == 3);
                let single = held.iter().all(|fact| fact.now.cardinality == Cardinality::One);
                // A plain statement under another attribute may well be a second fact.
                if same || !single || self.claim.act.replaces() || self.claim.act == Act::Hedged {
                    return Ok(Some(target));
                }
            }
        }
        Ok(None)
    }

    /// The fact that a change most likely replaces, when its attribute matches no slot: the one value of
    /// that shape which its subject has.
    fn by_subject(&self, value: &Value, own: &Target) -> Result<Option<Target>> {
        if !self.claim.act.replaces() || self.claim.old.is_some() || self.claim.also {
            return Ok(None);
        }
        let definite = |slot: &Slot| common(&slot.attribute).is_some_and(|common| !common.is_generic());
        let candidates = if self.key == USER {
            Vec::from_iter(self.recent()?)
        } else {
            self.reachable([Key::subject(node(&self.key))])?
        };
        let rank = |fact: Held| {
            let (fit, vague) = (fits(value, &fact.value), !definite(&own.slot) || !definite(&fact.slot));
            let open =
                fact.slot.subject == self.key && fact.slot.scope == own.slot.scope && may_end(None, false, &fact);
            let likely = fit == Some(true) && vague || self.key != USER && fit.is_none() && !definite(&own.slot);
            (open && likely && fact.now.cardinality == Cardinality::One).then_some((fit, fact))
        };
        let best = Target::best(candidates.into_iter().filter_map(rank));
        let loose = |target: &Target| {
            [&own.slot, &target.slot].iter().any(|slot| common(&slot.attribute).is_some_and(|c| c.is_generic()))
        };
        Ok(best.map(|target| Target {
            unclear: target.unclear || (self.attribute.is_some() && !loose(&target)),
            ..target
        }))
    }

    /// How well a fact's subject and scope agree with the claim's: 2 exactly, 1 loosely, else 0.
    fn agrees(&self, fact: &FactRecord, own: &Slot) -> u8 {
        let (held, personal) = (&fact.slot, |slot: &Slot| common(&slot.attribute).is_some_and(|c| c.is_personal()));
        if !own.scope.is_empty() && !held.scope.is_empty() && own.scope != held.scope {
            return 0;
        }
        match (held.subject == self.key, self.claim.subject.is_some() && self.key != USER) {
            (true, _) => 2,
            (false, true) => {
                let (name, slot) = (term_set(core_name(&self.key)), signature(held));
                // In "we renamed billing to ledger", the old value can be read as the subject.
                (held.subject == USER && is_within(&name, &slot) || name == term_set(&as_text(&fact.value))).into()
            }
            (false, false) => {
                let same = held.attribute == own.attribute && held.attribute == "name";
                ((same || !personal(held) && !personal(own)) && self.statement.speaker.is_none()).into()
            }
        }
    }

    /// The fact that holds the value which the claim ends.
    fn by_value(&self, old: &Value, own: &Target) -> Result<Option<Target>> {
        let (words, corrects) = (term_set(&as_text(old)), matches!(self.claim.act, Act::Correct | Act::Void));
        let member = super::member_key(old, None, false);
        let keys = [Key::slot(&own.slot), Key::member(&own.slot, &member), Key::subject(node(&self.key))];
        let rank = |fact: Held| {
            let (same, named, agrees) = (fact.slot == own.slot, names_value(old, &fact), self.agrees(&fact, &own.slot));
            let shared = signature(&fact.slot).iter().filter(|word| signature(&own.slot).contains(word)).count();
            // "I don't like tea" ends only a liking, and "not a good swimmer" is not "not a swimmer".
            let denial = self.claim.negated && self.claim.old.is_none();
            let meant = |name: &String| attribute_key(name) == fact.slot.attribute;
            let allowed = if denial {
                (same || self.claim.alternatives.iter().any(meant)) && named >= 2
            } else {
                may_end(self.attribute.as_deref(), corrects, &fact)
            };
            let counts = named > 0 && agrees > 0 && allowed && !fact.negated;
            counts.then_some(((same, agrees, named, shared), fact))
        };
        let facts =
            self.reachable(keys.into_iter().chain([Key::value(node(&as_text(old)))]).chain(Self::words(&words)))?;
        Ok(Target::best(facts.into_iter().filter_map(rank)))
    }

    /// What a retraction ends when it names no held value: a slot, or a thing.
    fn removed(&self, own: &Target) -> Result<Option<Target>> {
        let named = self.claim.value.as_ref().map(as_text);
        let words = named.as_deref().map_or_else(|| signature(&own.slot), term_set);
        let keys = [Key::slot(&own.slot)].into_iter().chain(Self::words(&words));
        let rank = |fact: Held| {
            let (slot, kept) =
                (signature(&fact.slot), !may_end(self.attribute.as_deref(), self.claim.act == Act::Void, &fact));
            let rank = match named.as_deref() {
                _ if kept || self.agrees(&fact, &own.slot) == 0 => return None,
                None if fact.slot == own.slot && self.attribute.is_some() => 3,
                Some(name) if attribute_key(name) == fact.slot.attribute && fact.slot.subject == self.key => 3,
                _ if slot == words => 2,
                Some(name) if core_name(&name_key(name)) == core_name(&fact.slot.subject) => 1,
                None if self.attribute.is_none() && fact.slot.subject == self.key => 1,
                _ => return None,
            };
            Some((rank, fact))
        };
        let of_name = named.as_deref().map(|name| Slot { attribute: attribute_key(name), ..own.slot.clone() });
        let facts =
            self.reachable(keys.chain(of_name.as_ref().map(Key::slot)).chain([Key::subject(node(&self.key))]))?;
        Ok(Target::best(facts.into_iter().filter_map(rank)))
    }

    /// What was just said, for "that was never true". A sentence with a subject of its own means something else.
    fn taken_back(&self, sentence: &str) -> Result<Option<Target>> {
        let points = ["that", "this", "it"].iter().any(|word| !occurrences(sentence, word).is_empty());
        let earlier = |fact: &Held| points && fact.source != self.statement.source;
        let brief = term_set(sentence).len() <= 4;
        Ok(self.recent()?.filter(earlier).map(if brief { Target::naming } else { Target::guessing }))
    }

    /// A value that a change's sentence mentions, though the extractor did not mark it as the old one.
    fn by_mention(&self, sentence: &str, value: &Value, own: &Target) -> Result<Option<Target>> {
        let said = term_set(sentence);
        let own_words = [term_set(&as_text(value)), signature(&own.slot)].concat();
        let rank = |fact: Held| {
            let words = term_set(&as_text(&fact.value));
            let mentioned = is_within(&words, &said) && !is_within(&words, &own_words) && !fact.negated;
            let related = fact.slot == own.slot || self.attribute.is_none() || fits(value, &fact.value) == Some(true);
            let allowed = may_end(self.attribute.as_deref(), false, &fact) && fits(value, &fact.value) != Some(false);
            (mentioned && related && allowed && self.agrees(&fact, &own.slot) == 2)
                .then_some((fact.slot == own.slot, fact))
        };
        let facts = self.reachable([Key::slot(&own.slot), Key::subject(node(&self.key))])?;
        Ok(Target::best(facts.into_iter().filter_map(rank)))
    }

    /// A filled slot that the claim names in other words.
    fn by_words(&self, value: &Value, own: &Target, vague: bool) -> Result<Option<Target>> {
        let words = signature(&own.slot);
        let keys = [Key::signature(&words), Key::subject(node(&self.key))].into_iter().chain(Self::words(&words));
        let ranked =
            self.reachable(keys)?.into_iter().filter_map(|fact| Some((self.nearness(value, own, vague, &fact)?, fact)));
        let mut ranked: Vec<_> = ranked.collect();
        // Several values of one slot are one candidate.
        ranked.sort_by_key(|(rank, fact)| (std::cmp::Reverse(*rank), fact.slot.group()));
        ranked.dedup_by(|a, b| a.1.slot == b.1.slot);
        let (rank, latest) = (ranked.first().map(|(rank, _)| *rank), self.recent()?.map(|fact| fact.number));
        let ranked = ranked
            .into_iter()
            .map(|(rank, fact)| ((rank, self.attribute.is_none() && Some(fact.number) == latest), fact));
        Ok(Target::best(ranked).map(|target| match rank {
            Some(Nearness::Possible) => Target { unclear: true, ..target },
            _ if target.unclear => target,
            _ => Target { named: None, widens: own.widens, ..target },
        }))
    }

    fn nearness(&self, value: &Value, own: &Target, vague: bool, fact: &FactRecord) -> Option<Nearness> {
        let (ours, theirs) = (signature(&own.slot), signature(&fact.slot));
        let (fit, changes) = (fits(value, &fact.value), self.claim.act.replaces() || self.claim.act == Act::Hedged);
        let (our_common, their_common) = (common(&own.slot.attribute), common(&fact.slot.attribute));
        let generic =
            |common: Option<&crate::text::vocabulary::Common>| common.is_none_or(|common| common.is_generic());
        let same_subject = fact.slot.subject == self.key;
        let scopes_agree = own.slot.scope == fact.slot.scope || (own.slot.scope.is_empty() && changes);
        let both_common = our_common.is_some() && their_common.is_some() && self.attribute.is_some();
        let same_attribute = own.slot.attribute == fact.slot.attribute;
        let strangers = !same_subject && self.key != USER && fact.slot.subject != USER;
        let about_user = own.personal && our_common.is_some() || fact.personal && their_common.is_some();
        if strangers || (about_user && !same_subject) || (fit == Some(false) && ours != theirs) {
            return None;
        }
        if same_subject
            && names_value(value, fact) == 3
            && (vague || (scopes_agree && !both_common && is_within(&ours, &theirs)))
        {
            return Some(Nearness::Same).filter(|_| may_end(Some("uses"), false, fact) && scopes_agree);
        }
        if !ours.is_empty() && ours == theirs {
            let apart = fit == Some(false) && (our_common.is_some() || their_common.is_some());
            return (!apart && (!both_common || same_attribute || fit == Some(true))).then_some(Nearness::Same);
        }
        if !scopes_agree || (both_common && !same_attribute && !(generic(our_common) && generic(their_common))) {
            return None;
        }
        let single = fact.now.cardinality == Cardinality::One;
        let coded = |slot: &Slot| {
            [&slot.subject, &slot.attribute].iter().any(|name| name.contains(|c: char| c.is_ascii_digit()))
        };
        let same_tool = fit == Some(true) && value.as_str().and_then(tool).is_some();
        if !changes {
            let shorter = is_within(&ours, &theirs) && our_common.is_none() && fit == Some(true);
            return (shorter && single && !coded(&fact.slot)).then_some(Nearness::Possible);
        }
        if is_within(&ours, &theirs) && (self.attribute.is_some() || fit == Some(true) || same_subject) {
            Some(if same_subject || fit == Some(true) || our_common.is_none() {
                Nearness::Part
            } else {
                Nearness::Possible
            })
        } else if is_within(&theirs, &ours) && single && coded(&own.slot) == coded(&fact.slot) && generic(their_common)
        {
            Some(if fit == Some(true) { Nearness::Part } else { Nearness::Possible })
        } else if same_tool
            && (same_subject || self.key == USER && self.claim.subject.is_none())
            && (vague || !generic(our_common) || own.slot.attribute == "hosted on")
        {
            Some(if same_subject { Nearness::Kind } else { Nearness::Elsewhere })
        } else if same_tool
            && same_subject
            && value.as_str().and_then(tool).is_some_and(|tool| tool.kind.to_lowercase() == fact.slot.attribute)
        {
            Some(Nearness::Kind)
        } else {
            let overlap = ours.iter().any(|word| theirs.contains(word));
            (overlap && single && fit == Some(true) && coded(&own.slot) == coded(&fact.slot) && !coded(&own.slot))
                .then_some(Nearness::Possible)
        }
    }

    fn recent(&self) -> Result<Option<Held>> {
        let fresh = |fact: &Held| (0..RECENT).contains(&self.statement.at.seconds_since(fact.confirmed_at));
        let ours = |fact: &Held| fact.slot.project.is_none() || fact.slot.project == self.statement.project;
        Ok(self.known.latest()?.filter(|fact| fresh(fact) && ours(fact) && !fact.slot.keyed))
    }

    /// What was just said, for a change that does not say what it changes.
    fn by_recency(&self, value: &Value, is_tool: bool) -> Result<Option<Target>> {
        let about = |fact: &Held| self.key == USER || fact.slot.subject == self.key;
        let Some(fact) = self.recent()?.filter(about) else { return Ok(None) };
        Ok(match (fits(value, &fact.value), self.claim.act) {
            (Some(false), _) | (None, Act::Assert | Act::Past) => None,
            (Some(true), _) | (None, Act::Correct) => Some(Target::naming(fact)),
            (None, _) if is_tool && fact.personal => None,
            (None, _) => may_end(None, false, &fact).then(|| Target::guessing(fact)),
        })
    }
}

/// How surely a filled slot is the one that a claim means, least first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Nearness {
    Possible,
    /// Another subject's slot holds a tool of the same kind.
    Elsewhere,
    Kind,
    /// One's words are a part of the other's.
    Part,
    Same,
}
