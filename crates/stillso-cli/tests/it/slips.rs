//! Damage and slips are named, and what comes in is kept as it was given.

use std::fs;

use serde_json::{Value, json};

use crate::served::{Served, key};
use crate::support::{Home, Pipe, column};

#[track_caller]
fn refusal(home: &Home, args: &[&str]) -> String {
    let ran = home.run(args);
    assert_eq!(ran.status, 1, "{ran:?}");
    ran.err
}

#[test]
fn a_changed_lookup_key_or_an_emptied_file_is_refused() {
    let home = Home::new();
    home.ok(&["put", "city", "Porto"]);
    let whole = fs::read(home.path("keyring.json")).unwrap();
    let mut keyring: Value = serde_json::from_slice(&whole).unwrap();
    let (first, rest) = keyring["lookup"].as_str().unwrap().split_at(1);
    keyring["lookup"] = format!("{}{rest}", if first == "0" { 1 } else { 0 }).into();
    home.write("keyring.json", keyring.to_string());
    assert!(refusal(&home, &["facts"]).contains("`lookup` key"));
    home.write("keyring.json", whole);
    home.write("store.db", "");
    assert!(refusal(&home, &["facts"]).contains("no bytes"));
}

#[test]
fn a_read_makes_no_store_at_a_mistyped_path() {
    let home = Home::new().with("STILLSO_STORE", "mystore.db");
    for args in [
        &["facts"][..],
        &["recall", "home"],
        &["export"],
        &["backup", "copy.db"],
    ] {
        assert!(refusal(&home, args).contains("there is no store at mystore.db"));
    }
    assert!(!home.path("mystore.db").exists());
    home.ok(&["init"]);
    home.ok(&["facts"]);
}

#[test]
fn a_backup_goes_back_safely_and_a_mixture_is_refused() {
    let home = Home::new();
    let city = || home.json(&["get", "city"])["value"].clone();
    home.ok(&["put", "city", "Porto"]);
    home.ok(&["backup", "copy.db"]);
    let mut open = home.pipe();
    open.call("put", json!({"key": "city", "value": "Ghent"}));
    home.ok(&["restore-backup", "copy.db", "--yes"]);
    assert_eq!(open.call("get", json!({"key": "city"}))["value"], "Porto");

    open.call("put", json!({"key": "city", "value": "Tartu"}));
    drop(open);
    fs::copy(home.path("copy.db"), home.path("store.db")).unwrap();
    assert!(refusal(&home, &["facts"]).contains("restore-backup"));
    home.ok(&["restore-backup", "copy.db", "--yes"]);
    assert_eq!(city(), "Porto");

    home.write("junk.db", "not a database");
    refusal(&home, &["restore-backup", "junk.db", "--yes"]);
    assert_eq!(city(), "Porto");
}

#[test]
fn a_connection_string_is_no_file_and_its_password_is_never_shown() {
    let home = Home::new().with(
        "STILLSO_STORE",
        "host=127.0.0.1 port=1 password=hunter2 dbname=x",
    );
    let shown = format!(
        "{:?}",
        [
            home.run(&["facts"]),
            home.run(&["paths"]),
            home.run(&["doctor"])
        ]
    );
    assert!(
        shown.contains("PostgreSQL") && !shown.contains("hunter2"),
        "{shown}"
    );
    assert!(
        fs::read_dir(home.folder.path())
            .unwrap()
            .all(|file| !format!("{file:?}").contains("hunter2"))
    );
}

#[test]
fn the_variables_and_the_password_file_of_libpq_count() {
    let Ok(url) = std::env::var("STILLSO_TEST_PGBOUNCER") else {
        return;
    };
    let bare = || Home::postgres().unwrap().without_password();
    let gets_in = |home: Home| home.run(&["spaces"]).status == 0;
    assert!(!gets_in(bare()));
    assert!(gets_in(bare().with("PGPASSWORD", "stillso")));
    // The pooler offers no TLS.
    let pooled = Home::new()
        .with("STILLSO_STORE", url)
        .with("PGSSLMODE", "require");
    assert!(refusal(&pooled, &["spaces"]).contains("TLS"));
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(
        &file,
        "# mine\nelsewhere:*:*:*:no\n127.0.0.1:*:stillso:stillso:still\\so\n",
    )
    .unwrap();
    assert!(gets_in(
        bare().with("PGPASSFILE", file.path().to_str().unwrap())
    ));
}

#[test]
fn half_an_emoji_and_a_long_integer_are_kept_at_every_door() {
    let home = Home::new();
    let fields =
        |key: &str| format!(r#""key": "{key}", "value": ["cut \ud83d", 89014103211118510720]"#);
    home.pipe()
        .send(format!(r#"{{"op": "put", {}}}"#, fields("pipe")))
        .unwrap();
    home.ok(&["put", "command", r#"["cut \ud83d", 89014103211118510720]"#]);
    let bearer = format!(
        "Bearer {}",
        key(&home, "default", Some("default"), "writer")
    );
    Served::start(&home, &[]).send(
        "POST",
        "/v1/put",
        &[("Authorization", &bearer)],
        format!("{{{}}}", fields("http")).as_bytes(),
    );
    home.write(
        "rows.jsonl",
        r#"{"attribute": "sim", "value": ["cut \ud83d", 89014103211118510720]}"#,
    );
    home.ok(&["import", "rows.jsonl"]);

    let mut mcp = Pipe::start(&mut home.command(&["mcp", "--all-tools", "--no-project"]));
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
    mcp.send(
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}).to_string(),
    )
    .unwrap();
    assert_eq!(mcp.send("{oops").unwrap()["error"]["code"], -32700);
    assert_eq!(mcp.send(r#"{"id": 2, "method": 5}"#).unwrap()["id"], 2);
    let call = format!(
        r#"{{"jsonrpc": "2.0", "id": 3, "method": "tools/call", "params": {{"name": "put", "arguments": {{{}}}}}}}"#,
        fields("mcp")
    );
    assert_eq!(mcp.send(call).unwrap()["result"]["isError"], false);

    let kept = json!(["cut \u{fffd}", "89014103211118510720"]).to_string();
    assert_eq!(
        column(&home.json(&["history"])["results"], "value"),
        [&*kept; 5]
    );
    home.feed(
        &["hook"],
        r#"{"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "so cute \ud83d"}"#,
    );
    assert_eq!(
        column(
            &home.json(&["messages", "claude-code:s"])["results"],
            "content"
        ),
        ["so cute \u{fffd}"]
    );
}

#[test]
fn a_date_with_no_time_is_the_users_day() {
    let home = Home::new();
    home.ok(&["settings", "--time-zone", "America/Los_Angeles"]);
    home.write("rows.csv", "attribute,value,date\nlocker,12,2025-06-30\n");
    home.ok(&["import", "rows.csv"]);
    home.ok(&[
        "remember",
        "--at",
        "2025-06-30",
        "--facts",
        r#"{"attribute": "desk", "value": "4"}"#,
    ]);
    for args in [&["facts"][..], &["context", "--budget", "900"]] {
        assert_eq!(home.ok(args).matches("2025-06-30").count(), 2, "{args:?}");
    }
    let later = |filter: &str| {
        home.json(&["facts", "--filter", filter])["results"]
            .as_array()
            .unwrap()
            .len()
    };
    assert_eq!(
        [
            "valid_from > '2025-06-30'",
            "valid_from = '2025-06-30'",
            "valid_from <= '2025-06-30'"
        ]
        .map(later),
        [0, 2, 2]
    );
}

#[test]
fn an_import_keeps_projects_and_says_where_a_record_was_refused() {
    let home = Home::new();
    home.write(
        "rows.csv",
        "attribute,value,project,date\nlinter,ruff,api,\nlocker,12,,2099-01-01\n",
    );
    assert!(
        refusal(&home, &["import", "rows.csv"]).contains("rows.csv, line 3: `at` is in the future")
    );
    let copy = Home::new();
    copy.write("facts.json", home.ok(&["--json", "facts"]));
    copy.ok(&["import", "facts.json"]);
    assert_eq!(
        column(&copy.json(&["facts"])["results"], "project"),
        ["api"]
    );
}

#[test]
fn files_of_one_name_are_both_kept_and_a_second_ingest_keeps_the_access_list() {
    let home = Home::new();
    let ingest = |folder: &str, flags: &[&str]| {
        let mut command = home.command(&[&["ingest", "--shared", "README.md"], flags].concat());
        assert!(
            command
                .current_dir(home.path(folder))
                .output()
                .unwrap()
                .status
                .success()
        );
    };
    for folder in ["api", "web"] {
        home.write(
            &format!("{folder}/README.md"),
            format!("The {folder} starts with make."),
        );
        ingest(folder, &["--allow-user", "hr"]);
    }
    home.write("web/README.md", "It starts with just.");
    ingest("web", &[]);
    let names = |user| {
        column(
            &home.json(&["documents", "--user", user])["results"],
            "name",
        )
    };
    assert_eq!(
        (names("hr"), names("ana")),
        (vec!["README.md".into(), "web/README.md".into()], vec![])
    );
    ingest("web", &["--reset"]);
    assert_eq!(names("ana"), ["web/README.md"]);
    assert_eq!(
        home.json(&["erase", "--shared", "--filter", "name = 'README.md'"])["erased"],
        1
    );
}
