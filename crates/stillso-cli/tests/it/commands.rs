//! What a person sees.

use std::process::Stdio;

use regex::Regex;
use serde_json::json;

use crate::support::{Home, column, on_every_store};

/// Runs each `$ ` line of a transcript, and expects the lines below it: standard output, standard error, and the
/// status unless it is 0. Words are parted by spaces outside double quotes, and every id reads `ID`.
#[track_caller]
fn expect(home: &Home, transcript: &str) {
    let (word, id) = (
        Regex::new(r#""([^"]*)"|(\S+)"#).unwrap(),
        Regex::new(r"[0-9a-f]{16}-\d+ *").unwrap(),
    );
    let expected: String = transcript
        .trim()
        .lines()
        .map(|line| format!("{}\n", line.trim_start()))
        .collect();
    let mut seen = String::new();
    for line in expected.lines().filter(|line| line.starts_with("$ ")) {
        let words = word
            .captures_iter(line)
            .skip(2)
            .map(|found| found.get(1).or(found.get(2)).unwrap().as_str());
        let ran = home.run(&words.collect::<Vec<_>>());
        let printed = id.replace_all(&(ran.out + &ran.err), "ID ").into_owned();
        seen.extend(
            [line]
                .into_iter()
                .chain(printed.lines())
                .map(|line| format!("{}\n", line.trim())),
        );
        seen.extend((ran.status != 0).then(|| format!("[{}]\n", ran.status)));
    }
    assert!(seen == expected, "the transcript is now:\n{seen}");
}

#[test]
fn the_first_three_commands() {
    expect(
        &Home::new(),
        r#"
        $ stillso remember "We use Redux for state management."
        added       state management: Redux
        $ stillso remember "We switched from Redux to Zustand."
        superseded  state management: Redux → Zustand
        $ stillso recall "what do we use for state?"
        state management: Zustand   since today
        $ stillso recall what is the capital of Mongolia
        Nothing relevant is remembered.
        "#,
    );
}

#[test]
fn facts_show_their_ids_and_their_past() {
    let home = Home::new();
    home.write("one.json", r#"{"attribute": "city", "value": "Porto"}"#);
    home.write("two.json", r#"[{"attribute": "city", "value": "Ghent"}]"#);
    home.write(
        "maybe.json",
        r#"{"attribute": "city", "value": "Oslo", "act": "hedged"}"#,
    );
    expect(
        &home,
        "
        $ stillso remember --facts @one.json --at 2024-01-05 --tags home,old
        added       city: Porto
        $ stillso remember --facts two.json --at 2024-06-01
        superseded  city: Porto → Ghent
        $ stillso remember --facts maybe.json
        flagged     city: Oslo   hedged, keeping Ghent, stillso resolve ID
        $ stillso history city
        ID city: Porto   superseded, 2024-01-05 to 2024-06-01, #home, #old
        ID city: Ghent   since 2024-06-01
        ID ? city: Oslo   flagged, hedged
        $ stillso forget the city Ghent --dry-run
        matches     ID city: Ghent   since 2024-06-01
        note: This was a dry run.
        $ stillso pending
        ID ? city: Oslo   flagged, hedged
        against city: Ghent   since 2024-06-01
        $ stillso facts --user other
        Nothing to list.
        ",
    );
}

#[test]
fn a_flag_is_resolved_only_by_saying_how() {
    let home = Home::new();
    let facts = r#"[{"attribute": "city", "value": "Ghent"}, {"attribute": "city", "value": "Oslo", "act": "hedged"}]"#;
    let flag = home.json(&["remember", "--facts", facts])["changes"][1]["fact"]["id"]
        .as_str()
        .unwrap()
        .to_owned();
    assert_eq!(home.run(&["resolve", &flag]).status, 2);
    assert_eq!(
        home.ok(&["resolve", &flag, "--reject"]),
        "rejected    city: Oslo\n"
    );
}

#[test]
fn errors_have_a_code_and_a_hint() {
    let home = Home::new();
    for (args, input) in [
        (&["remember", ""][..], &b""[..]),
        (&["remember"], b"\xff\xfe"),
        (&["remember", "--facts", "[{"], b""),
        (&["remember", "a", "--at", "last week"], b""),
        (&["facts", "--user", ""], b""),
    ] {
        let ran = home.feed(args, input);
        assert!(
            ran.status == 1
                && ran.err.starts_with("error[invalid_request]: ")
                && ran.err.contains("\nhint: "),
            "{ran:?}"
        );
        assert!(
            home.feed(&[args, &["--json"]].concat(), input)
                .out
                .starts_with(r#"{"error":{"code":"invalid_request""#)
        );
    }
    let misspelt = home.run(&["--json", "facts", "--limit", "many"]);
    assert!(
        misspelt.status == 2 && misspelt.out.contains("invalid_request"),
        "{misspelt:?}"
    );
}

#[test]
fn a_value_is_json_unless_that_would_change_it() {
    let home = Home::new();
    for (typed, value) in [
        ("-3", json!(-3)),
        ("1.10", json!("1.10")),
        ("{\"a\": [1]}", json!({"a": [1]})),
        ("@kit", json!("@kit")),
        ("null", json!(null)),
    ] {
        home.ok(&["put", "k", typed]);
        assert_eq!(home.json(&["get", "k"])["value"], value);
    }
    assert_eq!(home.feed(&["put", "k"], "two\nlines\n").status, 0);
    assert_eq!(home.ok(&["get", "k"]), "two\nlines\n");
    assert_eq!(home.run(&["get", "absent"]).status, 1);
}

#[test]
fn remembered_text_cannot_drive_the_terminal() {
    let home = Home::new();
    let fact = json!({"attribute": "motto", "value": "a\u{1b}[2Jb\nadded\u{202e}"}).to_string();
    assert_eq!(
        home.ok(&["remember", "--facts", &fact]),
        "added       motto: a\\u{1b}[2Jb\\nadded\\u{202e}\n"
    );
    let coloured = home
        .with("CLICOLOR_FORCE", "1")
        .with("NO_COLOR", "")
        .ok(&["facts"]);
    assert!(
        coloured.contains("\u{1b}[1m") && !coloured.contains("\u{1b}[2J"),
        "{coloured:?}"
    );
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let home = Home::new();
    home.ok(&["put", "a", "1"]);
    for args in [
        &["facts"][..],
        &["export"],
        &["completions", "bash"],
        &["--help"],
        &["doctor"],
    ] {
        let (_, writer) = std::io::pipe().unwrap();
        let output = home
            .command(args)
            .stdout(writer)
            .stderr(Stdio::piped())
            .output()
            .unwrap();
        assert!(
            output.status.success() && output.stderr.is_empty(),
            "{args:?}: {output:?}"
        );
    }
}

#[test]
fn every_operation_is_a_command() {
    let home = Home::new();
    let (help, script) = (home.ok(&["--help"]), home.ok(&["completions", "fish"]));
    for op in stillso::ops::OPERATIONS
        .iter()
        .filter(|op| !["create_access_key", "access_keys", "revoke_access_key"].contains(&op.name))
    {
        let name = op.name.replace('_', "-");
        assert!(
            help.contains(&format!("\n  {name} ")) && script.contains(&format!("\"{name}\"")),
            "{name}"
        );
    }
}

#[test]
fn a_new_key_is_printed_alone() {
    let home = Home::new();
    let key = home.ok(&[
        "key", "create", "--tenant", "acme", "--role", "writer", "--user", "kit", "--actor", "bot",
    ]);
    assert!(
        key.starts_with("sso_") && key.split_whitespace().count() == 1,
        "{key}"
    );
    let listed = &home.json(&["key", "list", "--tenant", "acme"])["results"][0];
    assert_eq!([&listed["user"], &listed["actor"]], ["kit", "bot"]);
    assert_eq!(
        home.json(&[
            "key",
            "revoke",
            listed["id"].as_str().unwrap(),
            "--tenant",
            "acme"
        ])["revoked"],
        true
    );
}

#[test]
fn what_cannot_be_undone_needs_consent() {
    let home = Home::new();
    home.ok(&["put", "a", "1"]);
    home.ok(&["rotate"]);
    for args in [
        &["destroy-old-keys"][..],
        &["erase", "--all"],
        &["erase-tenant", "--tenant", "default"],
    ] {
        let ran = home.feed(args, "y\n");
        assert!(ran.status == 1 && ran.err.contains("--yes"), "{ran:?}");
    }
    assert_eq!(home.json(&["destroy-old-keys", "--yes"])["destroyed"], 1);
    home.ok(&["get", "a"]);
    home.ok(&["erase", "--all", "--yes"]);
    assert_eq!(home.run(&["get", "a"]).status, 1);
}

#[test]
fn an_export_restores_and_a_cut_one_says_so() {
    on_every_store(|home| {
        let mut pipe = home.pipe();
        for user in 0..101 {
            pipe.call(
                "put",
                json!({"user": user.to_string(), "key": "n", "value": user}),
            );
        }
        home.ok(&["export", "all.jsonl"]);
        assert!(
            home.run(&["export", "all.jsonl"])
                .err
                .contains("already exists")
        );
        let (export, other) = (
            std::fs::read_to_string(home.path("all.jsonl")).unwrap(),
            Home::new(),
        );
        let cut = other.feed(&["restore", "-"], export.lines().next().unwrap());
        assert!(
            cut.status == 1 && cut.err.contains("ends before the export does"),
            "{cut:?}"
        );
        let finished = other.json(&["restore", home.path("all.jsonl").to_str().unwrap()]);
        assert_eq!(finished, json!({"restored": 1, "already_restored": 100}));
        assert_eq!(other.ok(&["get", "n", "--user", "100"]), "100\n");
    });
}

#[test]
fn an_auditor_needs_no_store() {
    let (home, auditor) = (Home::new(), Home::new());
    let key = home.json(&["init"])["public_key"]
        .as_str()
        .unwrap()
        .to_owned();
    home.ok(&["put", "a", "1"]);
    home.write("checkpoint.json", home.ok(&["checkpoint"]));
    assert_eq!(
        home.json(&["verify", "--checkpoint", "checkpoint.json"])["anchored"],
        true
    );
    let chain = home.ok(&["chain"]);
    auditor.write("log.json", &chain);
    auditor.ok(&["verify-chain", "log.json", "--public-key", &key]);
    auditor.write("log.json", chain.replace("put", "get"));
    assert!(
        auditor
            .run(&["verify-chain", "log.json", "--public-key", &key])
            .err
            .starts_with("error[damaged]")
    );
    assert!(!auditor.path("store.db").exists() && !auditor.path("keyring.json").exists());
}

#[test]
fn ingest_names_what_it_cannot_read_and_takes_the_rest() {
    let home = Home::new();
    home.write(
        "book/leave.md",
        "# Leave\n\nEveryone has 28 days of holiday a year.\n",
    );
    home.write("book/torn.pdf", "%PDF-1.4 and no more");
    home.write("pay.txt", "Directors are paid a bonus of twelve percent.");
    let ran = home.run(&["ingest", "book", "--shared"]);
    assert!(
        ran.status == 1 && ran.out.contains("book/leave.md") && ran.err.contains("torn.pdf"),
        "{ran:?}"
    );
    home.ok(&["ingest", "pay.txt", "--shared", "--allow-user", "ada"]);
    let holiday = home.ok(&["recall", "how many days of holiday?", "--user", "kit"]);
    assert!(
        holiday.contains("28 days") && holiday.contains("book/leave.md"),
        "{holiday}"
    );
    let bonus = |user| {
        column(
            &home.json(&["recall", "what bonus are directors paid?", "--user", user])["results"],
            "text",
        )
        .concat()
    };
    assert!(bonus("ada").contains("twelve") && !bonus("kit").contains("twelve"));
}

#[test]
fn the_demo_is_right_and_leaves_nothing_behind() {
    let home = Home::new();
    let shown = home.ok(&["demo"]);
    for line in [
        "state management: Redux → Zustand",
        "Berlin → Lisbon",
        "Berlin   ",
        "Mongolia?\"\n(nothing)",
    ] {
        assert!(shown.contains(line), "{line}: {shown}");
    }
    assert!(!shown.contains("peanuts →"), "{shown}");
    assert_eq!(std::fs::read_dir(home.folder.path()).unwrap().count(), 0);
}
