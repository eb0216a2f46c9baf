//! `stillso import`.

use serde_json::{Value, json};

use crate::fixtures::zip;
use crate::support::{Home, column};

/// A Claude export of conversations that each have a date and one turn of the user's.
fn export(conversations: &[(&str, &str)]) -> String {
    let conversation = |(date, text): &(&str, &str)| {
        let turn = |sender, text| json!({"uuid": format!("{date}-{sender}"), "sender": sender, "text": text, "created_at": format!("{date}T09:00:00Z")});
        json!({"uuid": date, "name": "Chat", "chat_messages": [turn("human", *text), turn("assistant", "Noted.")]})
    };
    conversations
        .iter()
        .map(conversation)
        .collect::<Value>()
        .to_string()
}

const MOVES: [(&str, &str); 2] = [
    ("2024-06-01", "I live in Tartu."),
    ("2022-01-10", "I live in Turku."),
];

fn active(home: &Home) -> Vec<String> {
    column(&home.json(&["facts"])["results"], "value")
}

#[test]
fn old_values_land_in_history_whatever_the_order_of_the_file() {
    let home = Home::new();
    home.write("chats.json", export(&MOVES));
    assert_eq!(
        home.ok(&["import", "chats.json", "--batch", "first"]),
        "format   claude\n\
         read     2 conversations, 4 turns\n\
         stored   4 new, 0 already imported\n\
         facts    1 added, 1 superseded\n\
         to undo  add --undo first\n"
    );
    assert_eq!(active(&home), ["Tartu"]);
    assert_eq!(
        column(&home.json(&["history"])["results"], "origin"),
        ["imported"; 2]
    );
    assert!(
        home.ok(&["recall", "Turku", "--kinds", "message"])
            .contains("outdated")
    );
}

#[test]
fn a_later_export_adds_only_what_is_new_and_revives_nothing() {
    let home = Home::new();
    home.write("chats.json", export(&MOVES));
    home.ok(&["import", "chats.json"]);
    home.ok(&[
        "forget",
        home.json(&["facts"])["results"][0]["id"].as_str().unwrap(),
    ]);
    home.write(
        "chats.json",
        export(&[
            MOVES[0],
            MOVES[1],
            ("2025-02-02", "I'm allergic to peanuts."),
        ]),
    );
    let again = home.json(&["import", "chats.json"]);
    assert_eq!([&again["stored"], &again["known"]], [2, 4]);
    assert_eq!(active(&home), ["peanuts"]);

    home.ok(&["import", "--undo", again["batch"].as_str().unwrap()]);
    assert_eq!(active(&home), [""; 0]);
    assert_eq!(home.ok(&["recall", "peanuts"]), "");
}

/// A chat server that finds no claims in anything. Gives its address.
fn scripted_llm() -> String {
    let (server, runtime) = (
        std::net::TcpListener::bind("127.0.0.1:0").unwrap(),
        tokio::runtime::Runtime::new().unwrap(),
    );
    let url = format!("http://{}", server.local_addr().unwrap());
    server.set_nonblocking(true).unwrap();
    let choice = json!({"message": {"role": "assistant", "content": r#"{"claims": []}"#}, "finish_reason": "stop"});
    let routes = axum::Router::new().route(
        "/v1/chat/completions",
        axum::routing::post(axum::Json(json!({"choices": [choice]}))),
    );
    std::thread::spawn(move || {
        runtime.block_on(async {
            axum::serve(tokio::net::TcpListener::from_std(server)?, routes).await
        })
    });
    url
}

#[test]
fn a_dry_run_stores_nothing_and_counts_the_llm_calls_that_the_import_then_makes() {
    let home = Home::new();
    let dates: Vec<_> = (1990..2020).map(|year| format!("{year}-01-01")).collect();
    home.write(
        "chats.json",
        export(
            &dates
                .iter()
                .map(|date| (&**date, "I live in Tartu."))
                .collect::<Vec<_>>(),
        ),
    );
    assert_eq!(
        home.json(&["import", "--dry-run", "chats.json"])["llm_calls"],
        0
    );
    let llm = format!(
        "provider='openai'\nmodel='m'\ncontext_size=32000\nbase_url='{}'",
        scripted_llm()
    );
    home.write("config.toml", format!("extractor='llm'\n[llm]\n{llm}"));
    assert_eq!(
        home.json(&["import", "--dry-run", "chats.json"])["llm_calls"],
        3
    );
    assert!(!home.path("store.db").exists());
    assert_eq!(home.json(&["import", "chats.json"])["llm_calls"], 3);
}

#[test]
fn a_damaged_record_is_skipped_with_its_line_and_the_status_says_so() {
    let home = Home::new();
    home.write(
        "facts.csv",
        "subject;attribute;value\r\nbilling;owner;Ada\r\nbilling;region;\r\nsearch;owner;Kit\r\n",
    );
    for stored in ["2 new, 0 already", "0 new, 2 already"] {
        let ran = home.run(&["import", "facts.csv"]);
        assert!(
            ran.status == 1 && ran.err.contains("facts.csv, line 3") && ran.out.contains(stored),
            "{ran:?}"
        );
        assert_eq!(active(&home), ["Ada", "Kit"]);
    }
    home.write("other.json", r#"[{"shape": "unknown"}]"#);
    assert!(
        home.run(&["import", "other.json"])
            .err
            .contains("ChatGPT and Claude exports")
    );
}

#[test]
fn remembered_sentences_are_read_and_their_secrets_redacted() {
    let home = Home::new();
    let token = format!("ghp_{}", "a1B2c3D4e5F6".repeat(3));
    let row =
        |id, text: &str| json!({"id": id, "memory": text, "created_at": "2025-03-01T09:00:00Z"});
    let rows = json!({"results": [row(1, "I live in Tartu."), row(2, &format!("The deploy token is {token}"))]});
    assert_eq!(home.feed(&["import", "-"], rows.to_string()).status, 0);
    assert!(active(&home).contains(&"Tartu".into()));
    let export = home.ok(&["export"]);
    assert!(export.contains("deploy token") && !export.contains(&token));
}

#[test]
fn a_denial_an_end_and_a_project_are_honoured() {
    let home = Home::new();
    let rows = "attribute,value,negated,valid_to,project\nallergy,nuts,yes,,\ncity,Turku,,2021-01-01,\n\
                package manager,npm,,,a\npackage manager,pnpm,,,b\n";
    home.write("facts.csv", rows);
    home.ok(&["import", "facts.csv"]);
    let texts = column(&home.json(&["facts"])["results"], "text");
    assert_eq!(
        texts,
        [
            "allergy: not nuts",
            "package manager: npm",
            "package manager: pnpm"
        ]
    );
}

#[test]
fn several_users_are_never_merged() {
    let home = Home::new();
    home.write(
        "users.csv",
        "user,attribute,value\nana,city,Oslo\nbob,city,Rome\n",
    );
    let refused = home.command(&["import", "users.csv"]).output().unwrap();
    assert!(
        !refused.status.success()
            && String::from_utf8_lossy(&refused.stderr).contains("--only-user")
    );
    home.ok(&["import", "users.csv", "--only-user", "bob"]);
    assert_eq!(
        column(&home.json(&["history"])["results"], "value"),
        ["Rome"]
    );
}

#[test]
fn a_prompt_that_the_hook_took_is_not_imported_again() {
    let (home, id, text) = (
        Home::new(),
        "0c0ffee0-1111-4222-8333-444455556666",
        "I live in Tartu.",
    );
    let event = json!({"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt_id": id, "prompt": text});
    home.feed(&["hook"], event.to_string());
    let message = json!({"role": "user", "content": text});
    home.write(
        "s.jsonl",
        json!({"type": "user", "uuid": "u", "sessionId": "s", "promptId": id, "message": message})
            .to_string(),
    );
    assert_eq!(home.json(&["import", "s.jsonl"])["known"], 1);
}

#[test]
fn a_claude_manifest_says_what_to_download_and_reads_what_is_there() {
    let home = Home::new();
    let part = |category, number| json!({"category": category, "filename": format!("{category}-00{number}.zip"), "export_url": "https://example.invalid/once"});
    let parts = [
        part("projects", 0),
        part("conversations", 0),
        part("conversations", 1),
    ];
    home.write(
        "down/manifest-1.json",
        json!({"total_files": 3, "data_files": parts}).to_string(),
    );
    let asks_for = |names: &str| {
        for path in ["down/manifest-1.json", "down"] {
            let ran = home.run(&["import", path]);
            let is_told = ran.err.contains(&format!("in {names} are not"))
                && ran.err.contains("`export_url`");
            assert!(
                ran.status != 0 && is_told && !ran.err.contains("example.invalid"),
                "{ran:?}"
            );
        }
    };
    asks_for("conversations-000.zip, conversations-001.zip");
    home.write(
        "down/conversations-000.zip",
        zip(&[("conversations.json", export(&MOVES[1..]))]),
    );
    asks_for("conversations-001.zip");
    home.write(
        "down/conversations-001/conversations.json",
        export(&MOVES[..1]),
    );
    home.ok(&["import", "down/manifest-1.json"]);
    assert_eq!(active(&home), ["Tartu"]);
    assert_eq!(home.json(&["import", "down"])["known"], 4);
}

#[test]
fn an_accent_that_is_saved_apart_from_its_letter_is_kept() {
    let home = Home::new();
    home.write(
        "chats.json",
        export(&[("2024-06-01", "I live in Malmo\u{308}.")]),
    );
    home.ok(&["import", "chats.json"]);
    assert_eq!(active(&home), ["Malmö"]);
}
