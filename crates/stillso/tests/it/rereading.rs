//! A memory that format 1's reader filled with junk is mended, and nothing that anybody meant is touched.

use serde_json::{Value, json};

use crate::doubles::NONE;
use crate::furnished::assert_sound;
use crate::support::{World, column, on_every_store};

/// `Madrid` was in a text to translate and `farmer` in a word problem. `Colette` is junk that its owner has tagged,
/// and `Trabant` was told.
fn misread(story: impl Fn(&World)) {
    on_every_store(|world| {
        let page: Value =
            serde_json::from_str(include_str!("../fixtures/format-1/misread.json")).unwrap();
        world.call("restore", json!({"page": page}));
        assert!(
            ["Madrid", "farmer"]
                .iter()
                .all(|junk| world.active().contains(&junk.to_string()))
        );
        story(world);
        assert_sound(world);
    });
}

const MENDED: [&str; 6] = [
    "Tartu",
    "surveyor",
    "Redux",
    "penicillin",
    "Colette",
    "Trabant",
];

#[test]
fn junk_becomes_void_what_it_displaced_comes_back_and_one_undo_reverses_that() {
    misread(|world| {
        let before = world.past();
        let planned = world.act("reread", json!({"dry_run": true}));
        assert_eq!(world.past(), before);
        assert_eq!(world.act("reread", json!({})), planned);
        assert_eq!(world.active(), MENDED);
        assert_eq!(
            world.list("history", json!({"filter": "value = 'Atlantis'"}), "ending"),
            ["void"]
        );
        assert_eq!(world.act("reread", json!({})), NONE);
        let turn = &world.call(
            "recall",
            json!({"query": "Translate into German", "kinds": ["message"]}),
        )["results"][0];
        assert_eq!(
            [&turn["text"], &turn["outdated"]],
            [
                &json!("Translate into German. I live in Madrid."),
                &Value::Null
            ]
        );
        world.call("undo", json!({}));
        assert_eq!(world.past(), before);
    });
}

#[test]
fn the_first_write_mends_the_space_once_and_says_how_to_undo_that() {
    misread(|world| {
        let reply = world.chat("new", &[("user", "Hello again.")]);
        let notice = reply["notices"][0].as_str().unwrap();
        assert_eq!(world.active(), MENDED);
        let event: i64 = notice
            .split("`event` ")
            .nth(1)
            .unwrap()
            .split(' ')
            .next()
            .unwrap()
            .parse()
            .unwrap();
        assert!(
            column(
                &world.call("undo", json!({"event": event}))["changes"],
                "action"
            )
            .contains(&"restored".into())
        );
        assert_eq!(
            world.chat("new", &[("user", "Still there?")])["notices"],
            Value::Null
        );
        assert!(world.active().contains(&"Madrid".into()));
    });
}

#[test]
fn a_space_that_is_mended_by_the_queue_tells_its_next_writer() {
    misread(|world| {
        world.call("remember", json!({"text": "Hello again.", "wait": false}));
        world.call("drain", json!({}));
        assert_eq!(world.active(), MENDED);
        assert!(
            world.chat("new", &[("user", "Hello.")])["notices"][0]
                .as_str()
                .unwrap()
                .contains("`undo`")
        );
    });
}

#[test]
fn a_long_history_is_surveyed_in_steps_that_outlast_the_process() {
    misread(|world| {
        let quiet = vec![json!({"role": "assistant"}); 5000];
        world.call(
            "append",
            json!({"session": "long", "messages": quiet, "wait": false}),
        );
        world.set("editor", "Helix");
        assert!(world.active().contains(&"Madrid".into()));
        let request = json!({"facts": [{"attribute": "shell", "value": "fish"}]});
        let reply = world
            .reopen()
            .call(&stillso::Caller::owner("owner"), "remember", request)
            .unwrap();
        assert!(reply["notices"][0].as_str().unwrap().contains("`undo`"));
        assert_eq!(world.active()[..6], MENDED);
    });
}
