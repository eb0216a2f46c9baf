//! Answers that lie several facts away.

use serde_json::{Value, json};

use crate::doubles::{NONE, quickly};
use crate::support::{World, column, on_every_store};

fn link(subject: &str, attribute: &str, value: &str) -> Value {
    json!({"subject": subject, "attribute": attribute, "value": value, "cardinality": "one"})
}

fn cut(mut link: Value) -> Value {
    link["act"] = "retract".into();
    link
}

#[test]
fn the_end_of_a_chain_leads_with_its_path_and_a_broken_one_gives_no_answer() {
    on_every_store(|world| {
        world.state(link("checkout", "depends on", "ledger"));
        world.state(link("ledger", "owner", "Ines"));
        world.state(link("ledger", "owner", "Ravi"));
        let question = json!({"query": "Who owns the service that checkout depends on?"});
        assert_eq!(
            column(
                &world.call("recall", question.clone())["results"][0]["path"],
                "value"
            ),
            ["ledger", "Ravi"]
        );
        world.state(cut(link("ledger", "owner", "Ravi")));
        assert_eq!(world.call("recall", question.clone())["broken_chain"], true);
        assert_eq!(world.call("answer", question)["known"], false);
    });
}

#[test]
fn related_follows_current_facts_through_a_cycle_and_says_when_it_stops() {
    quickly(|world| {
        for (from, to) in [
            ("web", "api"),
            ("api", "auth"),
            ("batch", "auth"),
            ("auth", "web"),
            ("old", "auth"),
        ] {
            world.state(link(from, "depends on", to));
        }
        world.state(cut(link("old", "depends on", "auth")));
        world.state(link("auth", "owner", "Ines"));
        let request = |depth, limit| json!({"entity": "Auth", "attribute": "depends on", "direction": "in", "depth": depth, "limit": limit});
        assert_eq!(
            world.list("related", request(1, 9), "entity"),
            ["batch", "api"]
        );
        assert_eq!(
            world.list("related", request(16, 9), "entity"),
            ["batch", "api", "web", "auth"]
        );
        assert_eq!(world.call("related", request(16, 3))["truncated"], true);
        assert_eq!(
            world.list(
                "related",
                json!({"entity": "auth", "direction": "out"}),
                "entity"
            ),
            ["Ines", "web"]
        );
        assert_eq!(
            world.list("related", json!({"entity": "old"}), "entity"),
            NONE
        );
    });
}

const SERVICES: [&str; 16] = [
    "checkout",
    "ledger",
    "billing",
    "gateway",
    "search",
    "catalog",
    "mailer",
    "payroll",
    "inventory",
    "scheduler",
    "reporting",
    "identity",
    "uploads",
    "pricing",
    "shipping",
    "analytics",
];
const TEAMS: [&str; 6] = [
    "Falcon", "Juniper", "Obsidian", "Marlin", "Saffron", "Tundra",
];
const PEOPLE: [&str; 8] = [
    "Ines", "Ravi", "Tamsin", "Yusuf", "Noor", "Mateo", "Sigrid", "Kenji",
];
const CITIES: [&str; 6] = ["Porto", "Pune", "Ghent", "Turku", "Quito", "Osaka"];

/// Each attribute, with its subjects and its values.
const RELATIONS: [(&str, &[&str], &[&str]); 4] = [
    ("depends on", &SERVICES, &SERVICES),
    ("owner", &SERVICES, &TEAMS),
    ("lead", &TEAMS, &PEOPLE),
    ("lives in", &PEOPLE, &CITIES),
];

const QUESTIONS: [(&str, &[&str]); 5] = [
    (
        "Who owns the service that {} depends on?",
        &["depends on", "owner"],
    ),
    ("Who leads the team that owns {}?", &["owner", "lead"]),
    ("Who is the lead of the owner of {}?", &["owner", "lead"]),
    (
        "Who leads the team that owns the service that {} depends on?",
        &["depends on", "owner", "lead"],
    ),
    (
        "Where does the lead of the team that owns {} live?",
        &["owner", "lead", "lives in"],
    ),
];

type Truth = std::collections::HashMap<(&'static str, &'static str), &'static str>;

/// Links everything at random, then changes a quarter of the links and retracts an eighth.
fn organisation(world: &World, user: &str, mut seed: u64) -> Truth {
    let mut below = |count: usize| {
        seed = seed
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        (seed >> 33) as usize % count
    };
    let (mut truth, mut first, mut later) = (Truth::new(), Vec::new(), Vec::new());
    for (attribute, subjects, values) in RELATIONS {
        for &subject in subjects {
            let others: Vec<_> = values
                .iter()
                .copied()
                .filter(|value| *value != subject)
                .collect();
            let [old, new] = [(); 2].map(|()| others[below(others.len())]);
            first.push(link(subject, attribute, old));
            let (now, change) = match below(8) {
                0 => (None, Some(cut(link(subject, attribute, old)))),
                1 | 2 => (Some(new), Some(link(subject, attribute, new))),
                _ => (Some(old), None),
            };
            truth.extend(now.map(|value| ((subject, attribute), value)));
            later.extend(change);
        }
    }
    for facts in [first, later] {
        world.call("remember", json!({"user": user, "facts": facts}));
    }
    truth
}

#[test]
fn generated_chains_of_ownership_and_dependency_are_seldom_answered_wrongly() {
    let world = &World::sqlite(|_| {});
    let (mut right, mut wrong, mut abstained, mut broken) = (0, 0, 0, 0);
    for seed in 1..=3 {
        let user = format!("organisation {seed}");
        let truth = organisation(world, &user, seed);
        for (service, (question, hops)) in SERVICES
            .iter()
            .flat_map(|service| QUESTIONS.map(|asked| (*service, asked)))
        {
            let expected = hops
                .iter()
                .try_fold(service, |at, hop| truth.get(&(at, *hop)).copied());
            let query = question.replace("{}", service);
            let reply = world.call("answer", json!({"user": user, "query": query}));
            let answer = reply["answer"].as_str().unwrap();
            match (expected, reply["known"] == true) {
                (None, false) => broken += 1,
                (Some(_), false) => abstained += 1,
                (Some(value), true) if answer.ends_with(&format!(": {value}")) => right += 1,
                (_, true) => {
                    println!("wrong: {query} {answer} (expected {expected:?})");
                    wrong += 1;
                }
            }
        }
    }
    let asked = right + wrong + abstained + broken;
    println!(
        "{asked} questions: {right} right, {wrong} wrong, {abstained} abstained, {broken} broken and left unanswered"
    );
    assert!(wrong * 50 <= asked, "more than 2% are wrong");
    assert!(
        abstained * 4 <= right,
        "too many whole chains go unanswered"
    );
}

#[test]
fn a_question_takes_no_hop_that_it_does_not_ask_for() {
    let world = World::sqlite(|_| {});
    world.say("The headquarters of Norda are located in the town of Graz.");
    for (subject, attribute, value) in [
        ("Graz", "location", "Austria"),
        ("Lumo", "creator", "Halden"),
        ("Lumo", "publisher", "Halden"),
        ("Vela", "origianl broadcaster", "Halden"),
        ("Halden", "headquarters", "Bergen"),
        ("Halden", "founder", "Ines Vidal"),
        ("Halden", "founded in", "Tartu"),
        ("user", "partner", "Omar"),
        ("Omar", "lives in", "Oslo"),
        ("Edward I", "lives in", "Bath"),
    ] {
        world.state(link(subject, attribute, value));
    }
    for (query, value) in [
        (
            "Which town are the headquarters of Norda located in?",
            "Graz",
        ),
        ("Which company is Lumo made by?", "Halden"),
        ("Who is the original publisher of Lumo?", "Halden"),
        ("Who is the original broadcaster of Vela?", "Halden"),
        ("Where was Halden founded?", "Tartu"),
        ("Who founded Halden?", "Ines Vidal"),
        ("Where does Edward I live?", "Bath"),
        ("Where was the publisher of Lumo founded?", "Tartu"),
    ] {
        let found = world.call("recall", json!({"query": query}));
        assert_eq!(found["results"][0]["value"], value, "{query}");
    }
}
