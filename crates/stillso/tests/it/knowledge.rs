//! Notes and documents: filing, rolling up, forgetting, and who may read them.

use serde_json::{Value, json};
use stillso::providers::Completion;
use stillso::{Caller, Extractor, Role};

use crate::doubles::{NONE, keyed, quickly, scripted};
use crate::furnished::assert_sound;
use crate::support::{World, column, on_every_store};

const HANDBOOK: &str = "# Handbook\n\n## Leave\n\nEveryone has 27 days of paid holiday.\n\n## Travel\n\nBook trains, not flights.\n";

#[test]
fn a_note_is_stamped_and_found_by_meaning() {
    on_every_store(|world| {
        let request = json!({"text": "The client wants the logo in teal.", "session": "call", "tags": ["design"]});
        world.call("note", request);
        let hit = &world.call(
            "recall",
            json!({"query": "What colour should the logo be?"}),
        )["results"][0];
        assert_eq!(
            [&hit["kind"], &hit["user"], &hit["session"], &hit["tags"][0]],
            ["note", "default", "call", "design"]
        );
        assert_eq!(
            world.list(
                "notes",
                json!({"filter": "created_at = '2026-03-10'"}),
                "session"
            ),
            ["call"]
        );
    });
}

#[test]
fn a_rollup_keeps_each_sentence_once_and_the_earliest_expiry() {
    quickly(|world| {
        world.call("note", json!({"text": "Buy rope. Oil the winch.", "tags": ["boat"], "expires_at": "2026-04-01"}));
        world.call("note", json!({"text": "buy rope. Call the yard.", "tags": ["boat"], "expires_at": "2026-05-01"}));
        world.call(
            "note",
            json!({"text": "For staff.", "tags": ["staff"], "expires_at": "2026-05-01"}),
        );
        world.call("note", json!({"text": "For good."}));
        world.call(
            "note",
            json!({"text": "Renew the domain.", "project": "web"}),
        );
        world.pass_days(2);
        world.call("note", json!({"text": "Too new."}));
        let note = &world.call("rollup", json!({"before": "2026-03-11"}))["note"];
        assert_eq!(
            [&note["tags"], &note["expires_at"]],
            [&json!(["boat"]), &json!("2026-04-01T00:00:00Z")]
        );
        let left = [
            "Buy rope.\nOil the winch.\nCall the yard.",
            "Too new.",
            "Renew the domain.",
            "For good.",
            "For staff.",
        ];
        assert_eq!(world.list("notes", json!({}), "text"), left);
        assert_eq!(
            world.call("rollup", json!({"before": "2026-03-11"}))["note"],
            Value::Null
        );
        assert_sound(world);
    });
}

#[test]
fn an_llm_writes_the_rollup_and_nothing_is_lost_when_it_is_cut_short() {
    scripted(Extractor::Local, |world, llm| {
        let roll_up = |text| {
            world.call("note", json!({"text": text}));
            world.call("rollup", json!({"filter": "kind = 'note'"}))
        };
        roll_up("Buy rope.");
        llm.says("Rope and oil.");
        assert_eq!(roll_up("Buy oil.")["note"]["text"], "Rope and oil.");
        llm.then(|| Ok(Completion::new("Rope", true)));
        let cut = roll_up("Call the yard.");
        assert!(
            cut["note"]["text"] == "Rope and oil.\nCall the yard." && cut["notices"][0].is_string()
        );
    });
}

#[test]
fn forgetting_by_filter_has_a_dry_run() {
    quickly(|world| {
        world.call("note", json!({"text": "Scratch.", "tags": ["temp"]}));
        world.state(json!({"attribute": "branch", "value": "spike", "tags": ["temp"]}));
        world.set("city", "Porto");
        let dry = world.call(
            "forget",
            json!({"filter": "'temp' IN tags", "dry_run": true}),
        );
        assert_eq!(
            column(&dry["results"], "text"),
            ["branch: spike", "Scratch."]
        );
        assert_eq!(
            world.call("forget", json!({"filter": "'temp' IN tags"}))["forgotten"],
            2
        );
        assert_eq!(
            (world.active(), world.list("notes", json!({}), "id")),
            (vec!["Porto".into()], vec![])
        );
    });
}

#[test]
fn a_hit_cites_its_place_and_ingesting_again_replaces_the_document() {
    on_every_store(|world| {
        let ingest = |text: &str| {
            world.call(
                "ingest",
                json!({"shared": true, "name": "handbook.md", "text": text}),
            )
        };
        let holiday = json!({"query": "How many vacation days do I get?"});
        ingest(HANDBOOK);
        let hit = &world.call("recall", holiday.clone())["results"][0];
        assert!(hit["document"] == "handbook.md" && hit["shared"] == true);
        assert!(
            hit["place"]
                .as_str()
                .unwrap()
                .starts_with("Handbook › Leave, line ")
        );
        assert_eq!(ingest(HANDBOOK)["unchanged"], true);
        let revised = HANDBOOK.replace("27", "30");
        let replaced = ingest(&revised);
        let recalled = world.list("recall", holiday.clone(), "text").concat();
        assert!(
            replaced["replaced"] == true
                && recalled.contains("30 days")
                && !recalled.contains("27")
        );
        assert_eq!(
            world.call("document", json!({"name": "handbook.md"}))["text"],
            revised
        );
        world.call(
            "forget",
            json!({"shared": true, "id": replaced["document"]["id"]}),
        );
        assert_eq!(world.list("recall", holiday, "text"), NONE);
    });
}

/// The operations through which a caller can tell that the document is there.
fn reveals(world: &World, caller: &Caller, shared: bool) -> Vec<&'static str> {
    let question = "How many days of paid holiday are there?";
    let reads = [
        ("recall", json!({"query": question})),
        ("answer", json!({"query": question})),
        ("documents", json!({})),
        ("document", json!({"name": "board-only"})),
        ("context", json!({"query": question, "budget": 2000})),
    ];
    let shows = |(op, mut request): (&'static str, Value)| {
        request["shared"] = shared.into();
        let reply = world
            .call_as(caller, op, request)
            .unwrap_or_default()
            .to_string();
        (reply.contains("board-only") || reply.contains("27 days")).then_some(op)
    };
    reads.into_iter().filter_map(shows).collect()
}

#[test]
fn an_access_list_holds_on_every_path_that_reads() {
    on_every_store(|world| {
        let ingest = |access| {
            world.call(
                "ingest",
                json!({"shared": true, "name": "board-only", "text": HANDBOOK, "access": access}),
            )
        };
        ingest(json!({"users": ["ines"], "groups": ["board"]}));
        let [outsider, mut listed, mut member] = [(); 3].map(|()| keyed("reader", Role::Reader));
        (listed.user, member.groups) = (Some("ines".into()), vec!["board".into()]);
        for insider in [&listed, &member] {
            assert_eq!(
                reveals(world, insider, false),
                ["recall", "answer", "documents", "document", "context"]
            );
        }
        assert_eq!(
            [
                reveals(world, &outsider, false),
                reveals(world, &outsider, true)
            ]
            .concat(),
            NONE
        );
        ingest(json!({"groups": ["board"]}));
        assert_eq!(reveals(world, &listed, false), NONE);
    });
}
