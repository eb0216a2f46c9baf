//! The reconciler's rules, as tables. It is pure, so they need no model and no store.

use super::people::introduced;
use super::{
    Bearings, Held, Judged, Key, Known, Passage, Ruling, Situation, Target, Testimony, Unfolding,
    decide, member_key, resolve,
};
use crate::model::{
    Act, Action, AttributeRule, Cardinality, Category, Change, Claim, Clause, DAY, Doubt, ERASED,
    Fact, FactRecord, Id, Number, Origin, Policy, Proposal, Result, Slot, SpaceKind, SpaceName,
    State, Time, USER, Vectors, Verdict,
};
use crate::text::terms::name_key;
use crate::text::vocabulary::{attribute_key, common};

/// The day on which the held facts were stated, and the present.
const THEN: i64 = 10;
const TODAY: i64 = 100;

fn day(day: i64) -> Time {
    Time::default().plus_seconds(day * DAY)
}

fn held(number: Number, subject: &str, attribute: &str, value: &str) -> Held {
    let key = attribute_key(attribute);
    let usual = common(&key);
    let mut record = FactRecord {
        slot: Slot {
            subject: name_key(subject),
            attribute: key,
            ..Slot::default()
        },
        subject: subject.into(),
        attribute: attribute.into(),
        value: value.into(),
        member: member_key(&value.into(), None, false),
        personal: usual.is_some_and(|usual| usual.is_personal()),
        valid_from: day(THEN),
        confirmed_at: day(THEN),
        ..FactRecord::default()
    };
    record.now.cardinality = usual.map_or(Cardinality::One, |usual| usual.cardinality);
    Held {
        number,
        version: 1,
        state: State::Active,
        record,
        vectors: Vectors::default(),
    }
}

/// Facts by subject, attribute and value, numbered from 1.
struct Facts(Vec<Held>);

fn facts(rows: &[(&str, &str, &str)]) -> Facts {
    let fact = |(number, &(subject, attribute, value))| held(number, subject, attribute, value);
    Facts((1..).zip(rows).map(fact).collect())
}

impl Known for Facts {
    fn find(&self, key: Key, limit: usize) -> Result<Vec<Held>> {
        let is_filed = |fact: &&Held| {
            Key::all(fact).contains(&key) || Key::words(fact).any(|word| word == key)
        };
        Ok(self
            .0
            .iter()
            .rev()
            .filter(is_filed)
            .take(limit)
            .cloned()
            .collect())
    }

    fn latest(&self) -> Result<Option<Held>> {
        Ok(self.0.last().cloned())
    }

    fn now(&self) -> Time {
        day(TODAY)
    }
}

fn claim(act: Act, attribute: &str, value: &str) -> Claim {
    Claim {
        act,
        attribute: Some(attribute.into()),
        value: Some(value.into()),
        ..Claim::default()
    }
}

fn about(subject: &str, claim: Claim) -> Claim {
    Claim {
        subject: Some(subject.into()),
        ..claim
    }
}

fn given(claim: Claim) -> Testimony {
    Testimony {
        claim,
        at: day(TODAY),
        ..Testimony::default()
    }
}

fn read(sentence: &str, claim: Claim) -> Testimony {
    Testimony {
        sentence: Some(sentence.into()),
        source: Some(99),
        ..given(claim)
    }
}

fn place(known: &Facts, testimony: &Testimony) -> Target {
    let target = resolve(known, &Policy::default(), testimony, None);
    target.unwrap().expect("the claim has a slot")
}

fn named(target: &Target) -> Option<Number> {
    target.named.as_ref().map(|fact| fact.number)
}

/// A claim about where the user lives. Unless a row says otherwise, fact 1 says Porto.
struct Case {
    testimony: Testimony,
    target: Target,
    policy: Policy,
    gated: bool,
    cardinality: Cardinality,
    active: Vec<Held>,
}

fn says(act: Act, city: &str) -> Case {
    Case {
        testimony: given(claim(act, "lives in", city)),
        target: Target::default(),
        policy: Policy::default(),
        gated: false,
        cardinality: Cardinality::One,
        active: vec![held(1, USER, "lives in", "Porto")],
    }
}

impl Case {
    fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }

    fn of_nothing(self) -> Self {
        self.with(|case| case.active.clear())
    }

    fn of_many(self) -> Self {
        self.with(|case| case.cardinality = Cardinality::Many)
    }

    fn naming_porto(self) -> Self {
        self.with(|case| case.target.named = case.active.first().cloned())
    }

    fn in_a_text(self) -> Self {
        self.with(|case| case.testimony.sentence = Some(String::new()))
    }

    fn negated(self) -> Self {
        self.with(|case| case.testimony.claim.negated = true)
    }

    fn late(self) -> Self {
        self.with(|case| case.testimony.at = day(THEN - 1))
    }

    fn starting_tomorrow(self) -> Self {
        self.with(|case| case.testimony.claim.valid_from = Some(day(TODAY + 1)))
    }

    fn gated(self) -> Self {
        self.with(|case| case.gated = true)
    }

    fn approved(self) -> Self {
        self.with(|case| case.testimony.approved = true)
    }

    fn ruling(&self) -> Ruling {
        let value = self.testimony.claim.value.as_ref();
        decide(&Situation {
            testimony: &self.testimony,
            target: &self.target,
            policy: &self.policy,
            gated: self.gated,
            cardinality: self.cardinality,
            active: &self.active,
            same: self.active.iter().find(|fact| Some(&fact.value) == value),
            is_overtaken: self.active.iter().any(|fact| self.testimony.precedes(fact)),
            is_agents_own: false,
            now: day(TODAY),
        })
    }
}

fn porto() -> Case {
    says(Act::Assert, "Porto")
}

fn ghent() -> Case {
    says(Act::Assert, "Ghent")
}

#[track_caller]
fn rules(case: Case, expected: Ruling) {
    assert_eq!(case.ruling(), expected);
}

fn flags_porto(proposal: Proposal, doubt: Doubt) -> Ruling {
    Ruling::Flag(proposal, doubt, Some(1))
}

#[test]
fn a_value_is_added_confirmed_or_put_in_anothers_place() {
    rules(ghent().of_nothing(), Ruling::Set(vec![]));
    rules(ghent(), Ruling::Set(vec![1]));
    rules(porto(), Ruling::Confirm(1, vec![]));
    rules(ghent().of_many(), Ruling::Set(vec![]));
    rules(ghent().of_many().naming_porto(), Ruling::Set(vec![1]));

    let also_oslo = |case: &mut Case| case.active.push(held(2, USER, "lives in", "Oslo"));
    rules(porto().with(also_oslo), Ruling::Confirm(1, vec![2]));
    rules(ghent().with(also_oslo), Ruling::Set(vec![1, 2]));
}

#[test]
fn only_a_held_value_is_ended() {
    rules(says(Act::Retract, "Porto"), Ruling::End(1));
    rules(says(Act::Void, "Porto"), Ruling::End(1));
    rules(says(Act::Retract, "Ghent"), Ruling::Backfill);
}

#[test]
fn the_past_goes_into_history() {
    let over = |case: &mut Case| case.testimony.claim.valid_to = Some(day(TODAY - 1));
    rules(ghent().with(over), Ruling::Backfill);
    rules(says(Act::Past, "Ghent"), Ruling::Backfill);
    rules(says(Act::Past, "Porto"), Ruling::Backfill);

    // "I used to live in Porto" may mean that it is over.
    let unclear = flags_porto(Proposal::Retract, Doubt::Unclear);
    rules(says(Act::Past, "Porto").in_a_text(), unclear);
}

#[test]
fn a_late_claim_retires_nothing() {
    rules(ghent().late(), Ruling::Backfill);
    rules(porto().late(), Ruling::Confirm(1, vec![]));
    rules(says(Act::Retract, "Porto").late(), Ruling::Backfill);
    rules(ghent().late().approved(), Ruling::Set(vec![1]));
}

#[test]
fn a_denial_ends_its_own_value_and_no_other() {
    rules(porto().negated(), Ruling::End(1));
    rules(ghent().negated(), Ruling::Backfill);
    rules(ghent().negated().of_many(), Ruling::Set(vec![]));

    let denied = |case: &mut Case| case.active[0].negated = true;
    rules(porto().negated().with(denied), Ruling::Confirm(1, vec![]));
    rules(porto().with(denied), Ruling::Set(vec![1]));
    let left = says(Act::Retract, "Porto").in_a_text();
    rules(left.with(denied), Ruling::Backfill);
}

#[test]
fn a_dated_plan_waits_for_its_date() {
    let plan = || says(Act::Future, "Ghent").starting_tomorrow();
    rules(plan(), Ruling::Schedule(Some(1)));
    rules(plan().of_nothing(), Ruling::Schedule(None));
    rules(plan().gated(), flags_porto(Proposal::Set, Doubt::Gated));
    rules(porto().starting_tomorrow(), Ruling::Confirm(1, vec![]));
}

#[test]
fn a_guess_may_add_but_not_retire() {
    let hedged = || says(Act::Hedged, "Ghent");
    rules(hedged(), flags_porto(Proposal::Set, Doubt::Hedged));
    rules(hedged().of_nothing(), Ruling::Set(vec![]));

    let unsure = |case: &mut Case| case.testimony.claim.unsure = true;
    let unclear = |case: &mut Case| case.target.unclear = true;
    let flag = || flags_porto(Proposal::Set, Doubt::Unclear);
    rules(ghent().with(unsure), flag());
    rules(ghent().with(unclear), flag());
    rules(ghent().with(unsure).of_nothing(), Ruling::Set(vec![]));
}

#[test]
fn a_lesser_source_only_proposes() {
    let flag = || flags_porto(Proposal::Set, Doubt::Source);
    let outranked = |case: &mut Case| {
        case.policy.sources.rank = vec!["stated".into()];
        case.testimony.origin = Origin::Extracted;
    };
    rules(ghent().with(outranked), flag());
    rules(ghent().with(outranked).of_nothing(), Ruling::Set(vec![]));

    let from_a_tool = |case: &mut Case| case.testimony.proposes = true;
    rules(ghent().with(from_a_tool), flag());
    let unopposed = Ruling::Flag(Proposal::Set, Doubt::Source, None);
    rules(ghent().with(from_a_tool).of_nothing(), unopposed);
}

#[test]
fn every_change_to_a_gated_slot_waits_for_an_approver() {
    for (case, proposal, against) in [
        (ghent(), Proposal::Set, Some(1)),
        (ghent().of_nothing(), Proposal::Set, None),
        (ghent().late(), Proposal::Backfill, None),
        (says(Act::Hedged, "Ghent"), Proposal::Set, Some(1)),
        (says(Act::Retract, "Porto"), Proposal::Retract, Some(1)),
        (says(Act::Void, "Porto"), Proposal::Void, Some(1)),
    ] {
        rules(case.gated(), Ruling::Flag(proposal, Doubt::Gated, against));
    }
    rules(porto().gated(), Ruling::Confirm(1, vec![]));
    rules(ghent().gated().approved(), Ruling::Set(vec![1]));
}

#[test]
fn aliases_reach_one_slot() {
    let known = facts(&[(USER, "lives in", "Porto")]);
    for alias in ["lives in", "Home_City", "residence"] {
        let target = place(&known, &given(claim(Act::Assert, alias, "Ghent")));
        assert_eq!(target.slot, known.0[0].slot, "{alias}");
    }
}

#[test]
fn a_policys_alias_takes_the_rules_name_unless_it_was_filled_before() {
    let rule = AttributeRule {
        name: "seat class".into(),
        aliases: vec!["cabin".into()],
        ..AttributeRule::default()
    };
    let policy = Policy {
        attributes: vec![rule],
        ..Policy::default()
    };
    for (known, said, expected) in [
        (facts(&[]), "cabin", "seat class"),
        (facts(&[(USER, "cabin", "economy")]), "seat class", "cabin"),
    ] {
        let testimony = given(claim(Act::Assert, said, "business"));
        let target = resolve(&known, &policy, &testimony, None).unwrap().unwrap();
        assert_eq!(target.slot.attribute, expected);
    }
}

#[test]
fn an_old_value_names_the_fact_that_holds_it() {
    let known = facts(&[(USER, "likes", "tea"), (USER, "likes", "jazz")]);
    let change = Claim {
        old: Some("tea".into()),
        ..claim(Act::Change, "likes", "coffee")
    };
    for testimony in [
        given(change.clone()),
        read("I like coffee now, not tea.", change),
    ] {
        let target = place(&known, &testimony);
        assert_eq!((named(&target), target.unclear), (Some(1), false));
    }
}

#[test]
fn vitamin_a_is_not_vitamin_d() {
    let a = (USER, "medication", "vitamin A");
    let d = (USER, "medication", "vitamin D");
    for (known, stopped, expected) in [
        (facts(&[a, d]), "vitamin A", (Some(1), false)),
        (facts(&[a, d]), "vitamin D", (Some(2), false)),
        (facts(&[a]), "vitamin D", (None, false)),
        // Either may be meant, so the newer is only a guess.
        (facts(&[a, d]), "vitamin", (Some(2), true)),
    ] {
        let sentence = format!("I stopped taking {stopped}.");
        let testimony = read(&sentence, claim(Act::Retract, "medication", stopped));
        let target = place(&known, &testimony);
        assert_eq!((named(&target), target.unclear), expected, "{sentence}");
    }
}

#[test]
fn a_statements_category_is_no_alias() {
    let known = facts(&[(USER, "works on", "Atlas")]);
    let statement = Claim {
        value: Some("ship Fridays".into()),
        clause: Some(Clause {
            text: "We ship on Fridays".into(),
            says_more: true,
        }),
        category: Some(Category::Project),
        ..Claim::default()
    };
    let target = place(&known, &read("We ship on Fridays.", statement));
    assert!(target.slot.statement);
    assert_eq!(target.slot.attribute, "project");
    assert_eq!(named(&target), None);

    // As an attribute, the same word is one.
    let attribute = given(claim(Act::Assert, "project", "Atlas"));
    assert_eq!(place(&facts(&[]), &attribute).slot, known.0[0].slot);
}

#[test]
fn a_first_name_finds_the_one_person_who_has_it() {
    let nair = ("Priya Nair", "lives in", "Porto");
    let shah = ("Priya Shah", "lives in", "Oslo");
    let priya = ("Priya", "lives in", "Porto");
    for (known, act, name, expected) in [
        (facts(&[nair]), Act::Assert, "Priya", "priya nair"),
        (facts(&[nair, shah]), Act::Assert, "Priya", "priya"),
        // A fuller name may be another person's, unless it changes what is held.
        (facts(&[priya]), Act::Assert, "Priya Nair", "priya nair"),
        (facts(&[priya]), Act::Change, "Priya Nair", "priya"),
    ] {
        let claim = about(name, claim(act, "lives in", "Ghent"));
        let target = place(&known, &read(&format!("{name} lives in Ghent."), claim));
        assert_eq!(target.slot.subject, expected, "{act:?} of {name}");
    }

    // A caller's names are taken as given.
    let exact = given(about("Priya", claim(Act::Assert, "lives in", "Ghent")));
    assert_eq!(place(&facts(&[nair]), &exact).slot.subject, "priya");
}

#[test]
fn a_second_sam_is_told_apart_by_his_relation() {
    let brother = (USER, "brother", "Sam");
    for (known, relation, name) in [
        (facts(&[]), "colleague", "Sam"),
        (facts(&[brother]), "brother", "Sam"),
        (facts(&[brother]), "colleague", "Sam (colleague)"),
    ] {
        let said = about(
            &format!("{relation} Sam"),
            claim(Act::Assert, "likes", "jazz"),
        );
        let claims = introduced(&known, &given(said)).unwrap();
        let [who, what] = &claims[..] else {
            panic!("{claims:?}")
        };
        assert_eq!(who.attribute.as_deref(), Some(relation));
        assert_eq!(who.value, Some(name.into()));
        assert_eq!(what.subject.as_deref(), Some(name));
    }

    let firm = about("Acme Labs", claim(Act::Assert, "likes", "jazz"));
    let claims = introduced(&facts(&[]), &given(firm.clone())).unwrap();
    assert_eq!(claims, [firm]);
}

fn change(action: Action, fact: &Held) -> Change {
    Change {
        action,
        fact: Fact::new(
            Id::default(),
            &SpaceName::of_tenant("", SpaceKind::User),
            fact,
            &fact.now,
            day(TODAY),
        ),
        previous: None,
    }
}

#[test]
fn a_sentence_introduces_a_person_once() {
    let base = read("My brother Sam likes jazz and tea.", Claim::default());
    let likes = |value| about("brother Sam", claim(Act::Assert, "likes", value));
    let said = [likes("jazz"), likes("tea")];
    let claims = Unfolding::new(&base, &said, &mut Bearings::default())
        .claims(&facts(&[]))
        .unwrap();
    let values: Vec<_> = claims.into_iter().filter_map(|claim| claim.value).collect();
    assert_eq!(values, ["Sam", "jazz", "tea"]);
}

#[test]
fn the_mark_of_an_erasure_is_no_value() {
    let base = read(&format!("I like jazz and {ERASED}."), Claim::default());
    let said = ["jazz", ERASED].map(|value| claim(Act::Assert, "likes", value));
    let claims = Unfolding::new(&base, &said, &mut Bearings::default())
        .claims(&facts(&[]))
        .unwrap();
    assert_eq!(claims, said[..1]);
}

#[test]
fn a_second_value_in_one_breath_does_not_surely_end_the_first() {
    let sentence = "I live in Oslo and in Bergen.";
    let base = read(sentence, Claim::default());
    let said = ["Oslo", "Bergen"].map(|city| claim(Act::Assert, "lives in", city));
    let known = facts(&[(USER, "lives in", "Oslo")]);
    let bergen = read(sentence, said[1].clone());
    let is_unclear = |unfolding: &Unfolding| {
        let target = unfolding.place(&known, &Policy::default(), &mut bergen.clone());
        target.unwrap().unwrap().unclear
    };

    let mut bearings = Bearings::default();
    let mut unfolding = Unfolding::new(&base, &said, &mut bearings);
    assert!(!is_unclear(&unfolding));
    let oslo = &known.0[0];
    unfolding.note(Target::slot_of(oslo), &change(Action::Added, oslo));
    assert!(is_unclear(&unfolding));
}

/// What becomes of the first of `known` when the judge gives words with no claim this chance of ending it.
fn judged_alone(known: &Facts, words: &str, shifts: bool, ends: f32) -> &'static str {
    let base = read(words, Claim::default());
    let passage = Passage {
        text: words,
        base: &base,
        claims: Vec::new(),
        shifts,
        is_earnest: true,
    };
    let candidates = passage.candidates(known, &Policy::default(), known.0.clone());
    let judge = |fact| Judged {
        fact,
        verdict: Verdict {
            ends,
            ..Verdict::default()
        },
    };
    let judged = candidates.unwrap().into_iter().map(judge).collect();
    match &Bearings::new(&passage, judged).rest(known).unwrap()[..] {
        [] => "stays",
        [(claim, _), ..] if claim.unsure => "flagged",
        _ => "retired",
    }
}

#[test]
fn a_verdict_retires_only_what_the_words_name_unless_it_is_all_but_certain() {
    let home = facts(&[(USER, "lives in", "Porto")]);
    for (words, shifts, ends, expected) in [
        ("Porto is behind me.", true, 0.96, "retired"),
        ("Porto is behind me.", true, 0.6, "flagged"),
        ("Porto is behind me.", false, 0.6, "stays"),
        ("Porto is lovely.", false, 0.01, "stays"),
        ("That town is behind me.", true, 0.96, "stays"),
        ("That town is behind me.", true, 0.999, "retired"),
        ("That town is behind me.", false, 0.999, "stays"),
    ] {
        assert_eq!(
            judged_alone(&home, words, shifts, ends),
            expected,
            "{words} {ends}"
        );
    }
}

#[test]
fn no_verdict_overrules_a_subject_a_project_or_a_number_in_a_name() {
    let ended = |known: &Facts, words| judged_alone(known, words, true, 1.0);
    let dock = facts(&[("dock 41", "status", "open")]);
    assert_eq!(ended(&dock, "Dock 41 is not open any more."), "retired");
    assert_eq!(ended(&dock, "Dock 42 is not open any more."), "stays");
    let sister = facts(&[("Ana", "lives in", "Porto")]);
    assert_eq!(ended(&sister, "I left Porto."), "stays");
    let mut tool = facts(&[(USER, "package manager", "pnpm")]);
    tool.0[0].slot.project = Some("shop".into());
    assert_eq!(ended(&tool, "We dropped pnpm."), "stays");
}
