//! Ranking, with no model and no store: each row is given the cosine that it has with every question.

use jiff::tz::TimeZone;

use super::corpus::{Corpus, best_first};
use super::{
    FactIndex, Index, PassageIndex, Priority, Query, RankedFacts, RankedPassages, Sight,
    Surroundings, standard,
};
use crate::ledger::Raw;
use crate::model::{
    DAY, FactRecord, Item, MessageRecord, Number, Record, Slot, Status, Time, USER, Vector, Vectors,
};
use crate::text::keywords::Keywords;
use crate::text::terms::name_key;

const MODEL: &str = "by hand";
const DIMENSION: usize = 64;
const NONE: [Number; 0] = [];

fn day(day: i64) -> Time {
    Time::default().plus_seconds(day * DAY)
}

fn today() -> Sight<'static> {
    Sight::new(day(0), &None)
}

/// A vector of length one, at that cosine to every question's.
fn vector(cosine: f32) -> Vec<f32> {
    let mut vector = vec![0.0; DIMENSION];
    vector[0] = cosine;
    vector[1] = (1.0 - cosine * cosine).sqrt();
    vector
}

/// A question that likely asks for these common attributes.
fn question(text: &str, asks: &[&'static str]) -> Query {
    let asks = asks.iter().map(|&name| (name, 0.9)).collect();
    Query::new(text, &vector(1.0), &[], asks)
}

/// An index of these records, numbered from 1, each with its cosine.
fn index<I: Index, R: Record>(model: &str, rows: impl IntoIterator<Item = (R, f32)>) -> I {
    let mut index = I::new(MODEL);
    for (number, (record, cosine)) in (1..).zip(rows) {
        let vectors = Vectors {
            model: model.into(),
            rows: vec![Vector::quantize(&vector(cosine))],
            ..Vectors::default()
        };
        let item = Item {
            number,
            version: 0,
            state: record.state(),
            record,
            vectors,
        };
        index.insert(Raw::next(item).unwrap()).unwrap();
    }
    index
}

fn fact(subject: &str, attribute: &str, value: &str) -> FactRecord {
    FactRecord {
        slot: Slot {
            subject: name_key(subject),
            attribute: attribute.into(),
            ..Slot::default()
        },
        subject: subject.into(),
        attribute: attribute.into(),
        value: value.into(),
        ..FactRecord::default()
    }
}

/// Two facts about the user and two about Ines. Only her employer has any cosine.
fn two_people(employer: f32) -> FactIndex {
    let rows = [
        (fact(USER, "lives in", "Ghent"), 0.0),
        (fact("Ines", "lives in", "Porto"), 0.0),
        (fact("Ines", "works at", "Acme"), employer),
        (fact(USER, "likes", "jazz"), 0.0),
    ];
    index(MODEL, rows)
}

fn numbers(ranked: &RankedFacts) -> Vec<Number> {
    let number = |(_, row)| ranked.fact(row).unwrap().number;
    ranked.best().map(number).collect()
}

fn best_facts(index: &FactIndex, query: &Query) -> Vec<Number> {
    numbers(&RankedFacts::new(index, query, today(), true).unwrap())
}

#[test]
fn a_fact_that_is_not_asked_for_must_be_relevant() {
    let query = question("Any music?", &[]);
    for (cosine, expected) in [(0.4, vec![]), (0.5, vec![1])] {
        let facts = index(MODEL, [(fact(USER, "likes", "jazz"), cosine)]);
        assert_eq!(best_facts(&facts, &query), expected, "{cosine}");
    }
}

#[test]
fn with_no_gate_the_users_facts_lead_and_then_the_newest() {
    let facts = two_people(0.0);
    let query = question("What is the weather?", &[]);
    assert_eq!(best_facts(&facts, &query), NONE);
    let ungated = RankedFacts::new(&facts, &query, today(), false).unwrap();
    assert_eq!(numbers(&ungated), [4, 1, 3, 2]);
}

#[test]
fn a_question_gets_its_own_subjects_facts() {
    let facts = two_people(0.0);
    for (text, expected) in [
        ("Where do I live?", vec![1, 2]),
        ("Where does Ines live?", vec![2]),
        ("Where does Omar live?", vec![]),
    ] {
        let query = question(text, &["lives in"]);
        assert_eq!(best_facts(&facts, &query), expected, "{text}");
    }
}

#[test]
fn the_attribute_that_is_asked_for_beats_a_nearer_vector() {
    let facts = two_people(0.5);
    let query = question("Where does Ines live?", &["lives in"]);
    let ranked = RankedFacts::new(&facts, &query, today(), true).unwrap();
    assert_eq!(numbers(&ranked), [2, 3]);
    let resolved: Vec<_> = ranked.best().map(|(_, row)| ranked.resolves(row)).collect();
    assert_eq!(resolved, [true, false]);
    for (score, row) in ranked.best() {
        let explained: f32 = ranked.why(row).values().sum();
        assert!(
            (score - explained).abs() < 1e-5,
            "{score} is not {explained}"
        );
    }
}

#[test]
fn a_fact_with_another_models_vector_is_found_by_its_words() {
    let query = question("modern jazz concerts", &[]);
    for (model, expected) in [(MODEL, vec![]), ("another", vec![1])] {
        let facts = index(model, [(fact(USER, "likes", "modern jazz"), 0.0)]);
        let ranked = RankedFacts::new(&facts, &query, today(), true).unwrap();
        assert_eq!(numbers(&ranked), expected, "{model}");
        assert_eq!(ranked.unembedded(), expected.len());
    }
}

#[test]
fn a_removed_fact_is_not_found() {
    let mut facts = two_people(0.0);
    facts.remove(2);
    let query = question("Where does Ines live?", &["lives in"]);
    assert_eq!(best_facts(&facts, &query), NONE);
}

#[test]
fn sight_follows_the_clock_and_the_project() {
    let mut rows = [
        "plain", "of atlas", "planned", "expiring", "flagged", "disabled",
    ]
    .map(|value| fact(USER, "likes", value));
    rows[1].slot.project = Some("atlas".into());
    rows[2].now.status = Status::Scheduled;
    rows[2].valid_from = day(5);
    rows[3].now.labels.expires_at = Some(day(5));
    rows[4].now.status = Status::Flagged;
    rows[5].now.disabled = true;
    let facts: FactIndex = index(MODEL, rows.map(|fact| (fact, 0.0)));
    for (now, project, expected) in [
        (4, None, vec![4, 2, 1]),
        (5, None, vec![3, 2, 1]),
        (4, Some("atlas"), vec![4, 2, 1]),
        (4, Some("borealis"), vec![4, 1]),
    ] {
        let sight = Sight::new(day(now), &project.map(String::from));
        let seen: Vec<_> = facts.newest(sight).collect();
        assert_eq!(seen, expected, "day {now} in {project:?}");
    }
}

#[test]
fn a_prompt_wants_critical_facts_then_rules_then_the_users_own() {
    let mut marked = fact("Ines", "works at", "Acme");
    marked.now.labels.critical = true;
    let rows = [
        marked,
        fact(USER, "blood type", "O"),
        fact(USER, "allergy", "peanuts"),
        fact(USER, "lives in", "Ghent"),
        fact(USER, "likes", "jazz"),
        fact("Ines", "lives in", "Porto"),
    ];
    let facts: FactIndex = index(MODEL, rows.map(|fact| (fact, 0.0)));
    let expected = [
        (Priority::Critical, 2),
        (Priority::Critical, 1),
        (Priority::Standing, 3),
        (Priority::Own, 5),
        (Priority::Own, 4),
        (Priority::Other, 6),
    ];
    assert_eq!(
        facts.by_priority(today(), |attribute| attribute == "blood type"),
        expected
    );
}

fn message(speaker: Option<&str>, text: &str) -> MessageRecord {
    let mut record = MessageRecord::default();
    record.message.insert("content".into(), text.into());
    if let Some(name) = speaker {
        record.message.insert("name".into(), name.into());
    }
    record.passages.push(0..text.len());
    record
}

/// One session of these turns, in order.
fn session(turns: impl IntoIterator<Item = (MessageRecord, f32)>) -> PassageIndex<MessageRecord> {
    let placed = (0..).zip(turns).map(|(position, (turn, cosine))| {
        let session = Some("chat".into());
        (
            MessageRecord {
                session,
                position,
                ..turn
            },
            cosine,
        )
    });
    index(MODEL, placed)
}

fn best_passages(index: &PassageIndex<MessageRecord>, text: &str) -> Vec<Number> {
    let zone = TimeZone::UTC;
    let around = Surroundings {
        sight: today(),
        now: day(0),
        zone: &zone,
        admits: &|_| true,
        read: &|text| Ok(question(text, &[])),
        fetch: &|_| Ok(Vec::new()),
    };
    let ranked = RankedPassages::new(index, &question(text, &[]), &around).unwrap();
    ranked.best().map(|found| found.number).collect()
}

#[test]
fn a_weak_passage_is_given_only_beside_one_that_passes() {
    for (cosines, expected) in [([0.9, 0.29, 0.1], vec![1, 2]), ([0.1, 0.29, 0.1], vec![])] {
        let texts = index(
            MODEL,
            cosines.map(|cosine| (message(None, "Soup."), cosine)),
        );
        assert_eq!(best_passages(&texts, "What was cooked?"), expected);
    }
}

#[test]
fn a_passage_with_no_cosine_is_found_by_its_words() {
    let texts = index(
        MODEL,
        ["Soup.", "Bread."].map(|text| (message(None, text), 0.0)),
    );
    assert_eq!(best_passages(&texts, "Any soup?"), [1]);
}

#[test]
fn naming_a_speaker_lowers_the_gate_and_puts_their_turn_first() {
    let turns = session(["Ana", "Ben"].map(|name| (message(Some(name), "Soup."), 0.2)));
    assert_eq!(best_passages(&turns, "What was cooked?"), NONE);
    assert_eq!(best_passages(&turns, "What did Ana cook?"), [1, 2]);
    assert_eq!(best_passages(&turns, "What did Ben cook?"), [2, 1]);
}

#[test]
fn in_a_long_conversation_a_reply_is_found_by_its_question() {
    let turns = session((1..=120).map(|number| match number {
        50 => (message(None, "Where did you go on holiday?"), 0.8),
        51 => (message(None, "Madeira."), 0.0),
        _ => (message(None, "Fine."), 0.0),
    }));
    assert_eq!(
        best_passages(&turns, "Where was the holiday?")[..2],
        [50, 51]
    );
}

fn corpus(texts: &[&str]) -> Corpus {
    let mut corpus = Corpus::default();
    for text in texts {
        corpus.push(None, Keywords::of(text));
    }
    corpus
}

#[test]
fn coverage_is_the_share_of_the_words_by_their_rarity() {
    let texts = corpus(&["green tea", "green", "tea", "tea", "soup"]);
    let coverage = texts.coverage(&texts.sought(&question("green tea", &[])), &[true; 5]);
    let [both, rare, common, _, neither] = coverage[..] else {
        panic!("{coverage:?}")
    };
    assert!((both - 1.0).abs() < 1e-6);
    assert!((rare + common - 1.0).abs() < 1e-6);
    assert!(rare > common);
    assert_eq!(neither, 0.0);
}

#[test]
fn bm25_likes_short_texts_and_tires_of_repeats() {
    let texts = corpus(&["tea soup", "tea tea", "tea soup bread rice", "soup"]);
    let scores = texts.bm25(&texts.sought(&question("tea", &[])), &[true; 4]);
    let [once, twice, long, never] = scores[..] else {
        panic!("{scores:?}")
    };
    assert!(long < once && once < twice && twice < 2.0 * once);
    assert_eq!(never, 0.0);
}

#[test]
fn a_hidden_row_changes_no_score() {
    let alone = corpus(&["green tea", "tea"]);
    let beside = corpus(&["green tea", "tea", "green green soup"]);
    let words = question("green tea", &[]);
    for score in [Corpus::bm25, Corpus::coverage] {
        let hidden = score(&beside, &beside.sought(&words), &[true, true, false]);
        assert_eq!(
            hidden[..2],
            score(&alone, &alone.sought(&words), &[true, true])
        );
    }
}

#[test]
fn standard_scores_are_taken_over_the_rows_in_sight() {
    let scores = standard(&[1.0, 3.0, 100.0], &[true, true, false], 0.5);
    assert_eq!(scores[..2], [-0.5, 0.5]);
    assert_eq!(standard(&[2.0, 2.0], &[true, true], 1.0), [0.0, 0.0]);
}

#[test]
fn best_first_is_a_whole_sort_on_either_side_of_each_batch() {
    for count in [0_u32, 1, 31, 32, 33, 128, 129, 600] {
        // Few distinct scores, so that most rows tie.
        let scored: Vec<_> = (0..count).map(|row| ((row * 7 % 11) as f32, row)).collect();
        let mut expected: Vec<_> = scored
            .iter()
            .map(|&(score, row)| (score, row as usize))
            .collect();
        expected.sort_by(|a, b| b.0.total_cmp(&a.0).then(b.1.cmp(&a.1)));
        let found: Vec<_> = best_first(scored, i64::from).collect();
        assert_eq!(found, expected, "{count} rows");
    }
}
