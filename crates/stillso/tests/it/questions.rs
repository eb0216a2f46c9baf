//! A question is read for whom, which and when it is about, and finds its text in whatever form that was written.

use serde_json::{Value, json};
use stillso::Caller;

use crate::doubles::NONE;
use crate::support::{World, column, on_every_store};

fn said(world: &World, at: &str, turns: &[(&str, &str)]) {
    let turn = |(who, text): &(&str, &str)| match *who {
        "user" | "assistant" => json!({"role": who, "content": text, "at": at}),
        name => json!({"role": "user", "name": name, "content": text, "at": at}),
    };
    let messages: Vec<_> = turns.iter().map(turn).collect();
    world.call("append", json!({"session": at, "messages": messages}));
}

#[track_caller]
fn answer(world: &World, query: &str) -> Option<String> {
    let reply = world.call("answer", json!({"query": query}));
    (reply["known"] == true).then(|| reply["answer"].as_str().unwrap().into())
}

#[track_caller]
fn assert_answers(world: &World, cases: &[(&str, Option<&str>)]) {
    for (query, wanted) in cases {
        let given = answer(world, query);
        let is_right = match (&given, wanted) {
            (Some(given), Some(wanted)) => given.contains(wanted),
            (given, wanted) => given.is_none() && wanted.is_none(),
        };
        assert!(is_right, "{query} gave {given:?}");
    }
}

#[test]
fn what_is_about_another_person_number_or_day_is_no_answer() {
    on_every_store(|world| {
        said(
            world,
            "2026-02-03T10:00:00Z",
            &[
                ("user", "I'm 34 and I work at Halden."),
                (
                    "user",
                    "Ticket 7731 was closed by support, can you word a thank-you?",
                ),
            ],
        );
        said(
            world,
            "2026-02-10T10:00:00Z",
            &[("user", "The boiler was serviced this morning, finally.")],
        );
        assert_answers(
            world,
            &[
                ("How old am I?", Some("34")),
                ("How old is my landlord?", None),
                ("Where does Ravi work?", None),
                ("Where does my niece work?", None),
                ("Was ticket 7731 closed?", Some("closed by support")),
                ("Was ticket 7732 closed?", None),
                ("Was the boiler serviced on 10 February?", Some("serviced")),
                ("Was the boiler serviced on 24 February?", None),
                ("", None),
            ],
        );
        assert_eq!(world.recalls(" "), NONE);
    });
}

#[test]
fn one_speakers_news_is_not_anothers() {
    on_every_store(|world| {
        said(
            world,
            "2026-02-03T10:00:00Z",
            &[
                ("Ben", "What did you call the puppy?"),
                ("Ana", "Biscuit, after a long debate."),
                (
                    "Ben",
                    "Ha. I spent the weekend repainting my kitchen in green.",
                ),
            ],
        );
        assert_answers(
            world,
            &[
                (
                    "What did Ana call her puppy?",
                    Some("Biscuit, after a long debate. (Ana, 2026-02-03)"),
                ),
                ("What colour did Ben paint his kitchen?", Some("green")),
                ("What colour did Ana paint her kitchen?", None),
            ],
        );
    });
}

#[test]
fn a_question_is_never_its_own_answer_but_its_reply_may_be() {
    on_every_store(|world| {
        said(
            world,
            "2026-02-03T10:00:00Z",
            &[("user", "What is the wifi password at the cabin?")],
        );
        assert_eq!(
            answer(world, "What is the wifi password at the cabin?"),
            None
        );
        said(
            world,
            "2026-02-04T10:00:00Z",
            &[
                ("user", "How long should I boil an egg?"),
                ("assistant", "Seven minutes gives a soft centre."),
            ],
        );
        assert_answers(
            world,
            &[("How long do I boil an egg?", Some("Seven minutes"))],
        );
    });
}

#[test]
fn an_earlier_value_is_given_when_it_is_asked_for() {
    on_every_store(|world| {
        for (city, at) in [
            ("Porto", "2019-05-01"),
            ("Ghent", "2022-05-01"),
            ("Oslo", "2025-05-01"),
        ] {
            world.state(json!({"attribute": "lives in", "value": city, "at": at}));
        }
        assert_eq!(
            answer(world, "Where did I live before Ghent?").unwrap(),
            "earlier, until 2022-05-01: lives in: Porto"
        );
        assert_eq!(
            answer(world, "Where did I live in 2023?").unwrap(),
            "earlier, until 2025-05-01: lives in: Ghent"
        );
        assert_eq!(answer(world, "Where do I live?").unwrap(), "lives in: Oslo");
    });
}

#[test]
fn a_fact_and_its_source_are_one_hit_and_repeats_crowd_nothing_out() {
    on_every_store(|world| {
        world.chat("a", &[("user", "I live in Tartu.")]);
        assert_eq!(world.recalls("Where do I live?"), ["lives in: Tartu"]);
        world.say("I work at Halden, the firm behind the orange ferries.");
        assert!(world.recalls("orange ferries")[0].contains("orange ferries"));

        world.chat(
            "b",
            &[("user", "The tests of the parser are flaky on Windows")],
        );
        world.chat("c", &[("user", "run the tests"); 30]);
        let found = world.list(
            "recall",
            json!({"query": "run the tests", "kinds": ["message"], "limit": 3}),
            "text",
        );
        assert_eq!(
            found,
            [
                "run the tests",
                "The tests of the parser are flaky on Windows"
            ]
        );
    });
}

#[test]
fn words_are_found_by_their_stems_in_other_languages_and_identifiers_by_their_parts() {
    let world = World::sqlite(|_| {});
    let cases = [
        (
            "Мы вчера долго гуляли с собаками по старому парку",
            "собака",
        ),
        (
            "Wir haben gestern die alten Häuser am Hafen besichtigt",
            "Haus",
        ),
        (
            "Mañana compraremos los regalos para las niñas del barrio",
            "comprar",
        ),
        (
            "Nous avons visité plusieurs châteaux pendant les vacances",
            "visiter",
        ),
        ("The bug is in parseRetryHeader again", "retry header"),
        ("We call HTTPServerPool on start", "HTTPServerPool"),
        ("Move max_batch_size to the settings", "maxBatchSize"),
    ];
    for (text, _) in cases {
        world.call("note", json!({"text": text}));
    }
    for (text, query) in cases {
        assert_eq!(
            world.recalls(query).first().map(String::as_str),
            Some(text),
            "{query}"
        );
    }
}

#[test]
fn every_chunk_of_a_table_has_its_header_and_code_stays_whole() {
    on_every_store(|world| {
        let rows: String = (1..200)
            .map(|n| format!("| Bay{n} | {} |\n", n * 3))
            .collect();
        let code: String = (1..90)
            .map(|n| format!("step_{n}(). Then wait.\n\n"))
            .collect();
        let text = format!(
            "# Depot\n\n| Bay | Pallets |\n|---|---|\n{rows}\nTo drain it:\n\n```\n{code}```\n\nThat is all.\n"
        );
        world.call("ingest", json!({"name": "depot.md", "text": text}));
        assert_eq!(
            world.call("document", json!({"name": "depot.md"}))["text"],
            text
        );
        let row = &world.recalls("Bay150")[0];
        assert!(
            row.starts_with("| Bay | Pallets |") && row.contains("| Bay150 | 450 |"),
            "{row}"
        );
        assert!(world.recalls("drain step_89")[0].contains(&format!("```\n{code}```")));
        assert_eq!(
            answer(world, "How many pallets has Bay150?").unwrap(),
            "| Bay | Pallets | | Bay150 | 450 | (depot.md)"
        );
    });
}

#[test]
fn a_day_is_the_users_and_is_when_a_thing_was_said() {
    on_every_store(|world| {
        world.call("settings", json!({"time_zone": "Pacific/Auckland"}));
        // The clock says 01:00 on the 11th there.
        said(
            world,
            "2026-03-09T10:00:00Z",
            &[("user", "Help me price the fence.")],
        );
        said(
            world,
            "2026-03-09T12:00:00Z",
            &[("user", "Draft a letter to the school.")],
        );
        assert_eq!(
            answer(world, "What did we talk about yesterday?").unwrap(),
            "Draft a letter to the school. (user, 2026-03-10)"
        );
    });
}

#[test]
fn with_no_second_model_the_best_match_is_given_and_the_caller_is_told() {
    let cache = tempfile::tempdir().unwrap();
    let world = World::sqlite(|options| {
        (options.models.cache, options.models.endpoint) = (cache.path().into(), None)
    });
    world.call(
        "note",
        json!({"text": "The spare key is under the blue pot."}),
    );
    let reply = world.call("answer", json!({"query": "Where is the spare key?"}));
    assert!(reply["answer"].as_str().unwrap().contains("blue pot"));
    assert!(
        reply["notices"][0]
            .as_str()
            .unwrap()
            .contains("not weighed")
    );
}

#[test]
fn a_speakers_many_facts_do_not_crowd_out_the_turn_that_answers() {
    on_every_store(|world| {
        let likes =
            "olives jazz chess tennis sushi opera camping poetry pottery skiing sailing baking";
        let likes: Vec<_> = likes.split(' ').map(|it| format!("I love {it}.")).collect();
        let mut turns: Vec<_> = likes.iter().map(|it| ("Ana Silva", it.as_str())).collect();
        turns.extend([
            ("Ana Silva", "I live in Porto."),
            ("Ben", "How was the concert?"),
            ("Ana Silva", "The drummer was the best part of the concert."),
        ]);
        said(world, "2026-02-03T10:00:00Z", &turns);
        let question = "What did Ana like most about the concert?";
        assert!(
            world.recalls(question)[0].contains("drummer"),
            "{:?}",
            world.recalls(question)
        );
        assert_answers(world, &[(question, Some("drummer"))]);
        assert_eq!(
            world.recalls("Where does Ana Silva live?")[0],
            "Ana Silva · lives in: Porto"
        );
        let liked = world.list(
            "recall",
            json!({"query": "What does Ana Silva like?"}),
            "kind",
        );
        assert_eq!(liked, ["fact"; 10]);
    });
}

#[test]
fn one_word_of_a_long_turn_finds_it_in_any_process() {
    on_every_store(|world| {
        let long = "The move went well, the boxes are nearly unpacked and the neighbours brought us a cake, though my \
            kickboxing gloves are lost and the internet is not connected until Friday.";
        let others = (0..110)
            .map(|day| format!("Day {day} was a quiet one at the office, with little to report."));
        let others: Vec<_> = others.collect();
        let mut turns: Vec<_> = others.iter().map(|it| ("user", it.as_str())).collect();
        turns.insert(50, ("user", long));
        said(world, "2026-02-03T10:00:00Z", &turns);
        let question = json!({"query": "Which martial art are the lost gloves for?", "kinds": ["message"], "explain": true});
        let found = &world.call("recall", question.clone())["results"];
        let matched = |at: usize| found[at]["explain"]["exchange"].as_f64().unwrap();
        assert!(
            found[0]["text"] == long && matched(0) > 2.0 * matched(9),
            "{found}"
        );
        let again = world
            .reopen()
            .call(&Caller::owner("owner"), "recall", question)
            .unwrap();
        assert_eq!(&again["results"], found);
    });
}

/// `fixtures/conversations` holds five model-written conversations. `#` starts a session, `?` gives a question with the
/// turns that answer it, and `!` one that nothing answers. Most questions avoid their answer's words.
#[test]
fn most_evidence_in_long_conversations_is_among_the_first_ten() {
    let (world, mut shares) = (World::sqlite(|_| {}), Vec::new());
    for file in std::fs::read_dir("tests/fixtures/conversations").unwrap() {
        let path = file.unwrap().path();
        let (text, user) = (
            std::fs::read_to_string(&path).unwrap(),
            path.file_name().unwrap().to_str(),
        );
        for (session, lines) in (1..).zip(format!("\n{text}").split("\n# ").skip(1)) {
            let (at, turns) = lines.split_once('\n').unwrap();
            let turns = turns
                .lines()
                .filter(|line| !line.starts_with(['?', '!']))
                .filter_map(|line| line.split_once(": "));
            let message = |(turn, (who, text)): (u32, (&str, &str))| {
                let name = Some(who).filter(|who| who.starts_with(char::is_uppercase));
                json!({
                    "role": if name.is_some() { "user" } else { who }, "name": name, "content": text,
                    "at": format!("{}:00Z", at.trim()), "metadata": {"turn": format!("{session}:{turn}")},
                })
            };
            let messages: Value = (1..).zip(turns).map(message).collect();
            world.call("append", json!({"user": user, "session": session.to_string(), "messages": messages, "extract": false}));
        }
        for line in text.lines().filter_map(|line| line.strip_prefix("? ")) {
            let [query, evidence, _] = line.split('|').collect::<Vec<_>>()[..] else {
                panic!("{line}")
            };
            let hits = world.call(
                "recall",
                json!({"user": user, "query": query, "kinds": ["message"]}),
            );
            let metadata: Value = hits["results"]
                .as_array()
                .unwrap()
                .iter()
                .map(|hit| hit["metadata"].clone())
                .collect();
            let (found, wanted) = (column(&metadata, "turn"), evidence.split_whitespace());
            shares.push(
                wanted
                    .clone()
                    .filter(|turn| found.iter().any(|it| it == turn))
                    .count() as f64
                    / wanted.count() as f64,
            );
        }
    }
    let share = 100.0 * shares.iter().sum::<f64>() / shares.len() as f64;
    println!(
        "{} questions: {share:.1}% of the evidence is among the first ten",
        shares.len()
    );
    assert!(share >= 77.5, "{share}");
}
