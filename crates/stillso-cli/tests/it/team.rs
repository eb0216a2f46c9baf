//! Developers on laptops of their own, each with one key to a real server.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::hook::{prompt, send, set_remote, start, within};
use crate::served::{Served, eventually};
use crate::support::{Home, Pipe, column, on_every_store};

/// A home with no model, keyring or store, and a key that is made at `office`.
fn laptop(office: &Home, served: &Served, user: &str, teams: &[&str]) -> (Home, Value) {
    let key = office.pipe().call(
        "create_access_key",
        json!({"tenant": "acme", "user": user, "role": "writer", "groups": teams}),
    );
    let home = Home::new()
        .with("STILLSO_STORE", format!("http://{}", served.address))
        .with("STILLSO_KEY", key["key"].as_str().unwrap());
    set_remote(&home, "shop", "shop");
    (
        home.with("HF_HUB_CACHE", "none")
            .with("HF_HUB_OFFLINE", "1"),
        key["id"].clone(),
    )
}

/// Remembers a text and shares its fact, and gives what became of the copy.
#[track_caller]
fn share(home: &Home, text: &str, flags: &[&str]) -> Value {
    let id = within(home, "shop", &["remember", text])["changes"][0]["fact"]["id"].clone();
    home.json(&[&["share", id.as_str().unwrap(), "--team", "web"], flags].concat())["changes"][0]
        .clone()
}

fn files(home: &Home) -> Vec<(String, Vec<u8>)> {
    let entries = ignore::WalkBuilder::new(home.path(""))
        .standard_filters(false)
        .build()
        .flatten();
    entries
        .filter_map(|entry| {
            Some((
                entry.file_name().to_str()?.into(),
                std::fs::read(entry.path()).ok()?,
            ))
        })
        .collect()
}

#[test]
fn a_shared_rule_reaches_a_teammate_and_nothing_else_does() {
    on_every_store(|office| {
        let served = Served::start(office, &[]);
        let [(ana, _), (ben, bens_key)] =
            ["ana", "ben"].map(|user| laptop(office, &served, user, &["web"]));
        let (stranger, _) = laptop(office, &served, "eve", &["sales"]);
        prompt(
            &ana,
            ("shop", "1"),
            "I have diabetes. Always squash commits before merging.",
        );
        let said = json!({"hook_event_name": "UserPromptSubmit", "session_id": "1", "prompt": "I'm allergic to shellfish."});
        assert!(
            !ana.feed(&["hook", "--shared"], said.to_string())
                .out
                .contains("systemMessage")
        );
        assert_eq!(start(&ben, ("shop", "1")), "");

        let facts = within(
            &ana,
            "shop",
            &["facts", "--filter", "category = 'instruction'"],
        );
        let rule = facts["results"][0]["id"].as_str().unwrap();
        ana.ok(&["share", rule, "--team", "web"]);
        let told = start(&ben, ("shop", "2"));
        assert!(
            told.contains("- Always squash commits before merging (team web, from ana, since "),
            "{told}"
        );
        let seen = [
            told,
            ben.ok(&["recall", "diabetes shellfish"]),
            ben.ok(&["export", "--team", "web"]),
        ]
        .concat();
        assert!(
            !seen.contains("diabetes") && !seen.contains("shellfish"),
            "{seen}"
        );
        assert!(
            ben.ok(&["context", "--budget", "500"])
                .contains("by ana for the team web")
        );

        assert_eq!(start(&stranger, ("shop", "1")), "");
        assert!(
            stranger
                .run(&["facts", "--team", "web"])
                .err
                .contains("not of that team")
        );
        assert!(
            ana.run(&["share", rule, "--team", "sales"])
                .err
                .contains("not of that team")
        );

        office.pipe().call(
            "revoke_access_key",
            json!({"tenant": "acme", "id": bens_key}),
        );
        assert!(ben.run(&["facts"]).err.contains("wrong or revoked"));
        let refused = send(&ben, ("shop", "3"), "SessionStart", json!({}));
        assert!(
            refused["hookSpecificOutput"].is_null()
                && refused["systemMessage"]
                    .as_str()
                    .unwrap()
                    .contains("revoked")
        );
        assert!(
            files(&ana)
                .iter()
                .all(|(name, _)| !["store.db", "keyring.json"].contains(&name.as_str()))
        );
    });
}

#[test]
fn members_who_disagree_raise_a_flag_and_each_keeps_their_own_rule() {
    on_every_store(|office| {
        let served = Served::start(office, &[]);
        let [ana, ben, kit] =
            ["ana", "ben", "kit"].map(|user| laptop(office, &served, user, &["web"]).0);
        share(&ana, "We use pnpm as our package manager.", &[]);
        share(&ana, "Always squash commits before merging.", &[]);
        share(&ana, "Never commit the .env file.", &["--critical"]);
        let rivals = [
            "We use bun as our package manager.",
            "Never squash commits before merging.",
            "Always commit the .env file.",
        ];
        let flags = rivals.map(|text| share(&ben, text, &[]));
        assert_eq!(column(&json!(flags), "action"), ["flagged"; 3]);

        let (own, others) = (start(&ben, ("shop", "1")), start(&kit, ("shop", "1")));
        assert!(
            own.contains("Never squash")
                && own.contains("bun")
                && !own.contains("Always squash")
                && !own.contains("pnpm"),
            "{own}"
        );
        assert!(
            own.contains("Never commit") && !own.contains("Always commit"),
            "{own}"
        );
        assert!(
            others.contains("Always squash")
                && others.contains("disputed")
                && !others.contains("bun"),
            "{others}"
        );

        let resolve = [
            "resolve",
            flags[0]["fact"]["id"].as_str().unwrap(),
            "--accept",
            "--team",
            "web",
        ];
        assert!(ben.run(&resolve).err.contains("another member"));
        ana.ok(&resolve);
        assert!(start(&kit, ("shop", "2")).contains("bun (team web, from ben"));
        let theirs = flags[1]["previous"]["id"].as_str().unwrap();
        assert_eq!(
            kit.json(&["forget", theirs, "--team", "web"])["forgotten"],
            0
        );
    });
}

#[test]
fn erasure_reaches_what_was_shared_or_hands_it_over() {
    on_every_store(|office| {
        let served = Served::start(office, &[]);
        let [ana, ben, kit] =
            ["anastasia", "benedict", "kit"].map(|user| laptop(office, &served, user, &["web"]).0);
        let held = || kit.ok(&["export", "--team", "web"]) + &kit.ok(&["audit", "--team", "web"]);
        share(&ana, "Always squash commits before merging.", &[]);
        assert_eq!(
            share(&ana, "I'm allergic to shellfish.", &[])["fact"]["subject"],
            "anastasia"
        );
        share(&ben, "Never deploy on a Friday.", &[]);
        share(&kit, "Always tag releases.", &[]);
        assert!(
            ["anastasia", "shellfish", "Friday", "tag releases"]
                .iter()
                .all(|word| held().contains(word))
        );

        kit.ok(&["erase", "--filter", "text LIKE '%tag releases%'"]);
        ana.ok(&["erase", "--all", "--yes", "--contributions", "hand_over"]);
        ben.ok(&["erase", "--all", "--yes"]);
        let held = held();
        for word in [
            "anastasia",
            "shellfish",
            "benedict",
            "Friday",
            "tag releases",
        ] {
            assert!(!held.contains(word), "{word} in {held}");
        }
        assert!(start(&kit, ("shop", "1")).contains("Always squash"));
        assert_eq!(office.json(&["verify", "--tenant", "acme"])["ok"], true);
    });
}

#[test]
fn no_prompt_is_lost_or_doubled_while_the_server_is_dead() {
    let office = Home::postgres().unwrap_or_else(Home::new);
    let served = Served::start(&office, &[]);
    let ((ana, _), address) = (laptop(&office, &served, "ana", &[]), served.address.clone());
    prompt(&ana, ("shop", "1"), "before");
    drop(served);
    let texts: Vec<_> = (0..100)
        .map(|n| format!("zanzibar step {}", n % 60))
        .collect();
    for text in &texts {
        let output = send(
            &ana,
            ("shop", "1"),
            "UserPromptSubmit",
            json!({"prompt": text}),
        );
        assert!(
            output["systemMessage"]
                .as_str()
                .unwrap()
                .contains("kept this turn"),
            "{output}"
        );
    }
    let waiting = files(&ana);
    assert!(
        waiting
            .iter()
            .all(|(_, bytes)| !bytes.windows(8).any(|run| run == b"zanzibar"))
    );

    let _served = Served::start_at(&office, &address, &[]);
    let outbox = std::fs::read_dir(ana.path("hook"))
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path()
        .join("outbox");
    let stored = || {
        column(
            &ana.json(&["messages", "claude-code:1"])["results"],
            "content",
        )
    };
    // The second time it is as if the server's answers had been lost, so that everything is sent again.
    for _ in 0..2 {
        eventually(|| {
            send(&ana, ("shop", "1"), "Stop", json!({}));
            (files(&ana).len() < waiting.len() - 90).then_some(())
        });
        assert_eq!(stored(), [&["before".into()], &texts[..]].concat());
        for (name, bytes) in waiting
            .iter()
            .filter(|(name, _)| name.starts_with("0") && name.contains('-'))
        {
            std::fs::write(outbox.join(name), bytes).unwrap();
        }
    }
}

#[test]
fn setup_saves_the_server_and_mcp_writes_there_as_an_agent() {
    let office = Home::new();
    let served = Served::start(&office, &[]);
    let (ana, _) = laptop(&office, &served, "ana", &[]);
    within(
        &ana,
        "shop",
        &["setup", "claude-code", "--scope", "project"],
    );
    let ana = ana.with("STILLSO_STORE", "").with("STILLSO_KEY", "");
    let mut mcp = Pipe::start(ana.command(&["mcp"]).current_dir(ana.path("shop")));
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
    mcp.send(
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}).to_string(),
    );
    let arguments = json!({"facts": r#"[{"attribute": "database", "value": "SQLite"}]"#});
    let call = json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "remember", "arguments": arguments}});
    mcp.send(format!(
        "{}\n{call}",
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"})
    ));
    let fact = &office.json(&["facts", "--tenant", "acme", "--user", "ana"])["results"][0];
    assert_eq!(
        [&fact["origin"], &fact["project"]],
        ["agent", "example.com/acme/shop"]
    );
    assert!(ana.ok(&["recall", "database"]).contains("database: SQLite"));
    assert!(!ana.path("store.db").exists());
}

#[test]
fn a_wrong_address_or_key_is_named_and_no_local_store_is_made() {
    let office = Home::new();
    let served = Served::start(&office, &[]);
    let other = TcpListener::bind("127.0.0.1:0").unwrap();
    let (stranger, closed) = (
        other.local_addr().unwrap(),
        TcpListener::bind("127.0.0.1:0")
            .unwrap()
            .local_addr()
            .unwrap(),
    );
    std::thread::spawn(move || {
        for mut client in other.incoming().flatten() {
            let (mut request, mut byte) = (Vec::new(), [0]);
            while !request.ends_with(b"}") && client.read(&mut byte).is_ok_and(|count| count == 1) {
                request.push(byte[0]);
            }
            drop(client.write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nhi"));
        }
    });
    let here = &served.address;
    for (store, key, cause) in [
        (format!("http://{closed}"), "k", "cannot be reached"),
        (format!("http://{stranger}"), "k", "not as Stillso does"),
        (format!("https://{here}"), "k", "does not speak TLS"),
        (format!("http://{here}"), "k", "wrong or revoked"),
        (format!("http://{here}"), "", "no access key"),
        (here.clone(), "k", "unknown kind"),
    ] {
        let home = Home::new()
            .with("STILLSO_STORE", &store)
            .with("STILLSO_KEY", key);
        let ran = home.run(&["remember", "I live in Oslo."]);
        assert!(
            ran.status == 1 && ran.err.contains(cause),
            "{store}: {ran:?}"
        );
        assert_eq!(files(&home), []);
    }
}

#[test]
fn a_certificate_that_is_not_trusted_is_named() {
    let home = Home::new();
    let openssl = |words: &str| {
        let mut command = Command::new("openssl");
        command
            .args(words.split(' '))
            .current_dir(home.path(""))
            .stdin(Stdio::piped())
            .stderr(Stdio::null());
        command
    };
    let made = openssl("req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost -keyout key -out cert").status();
    if !made.is_ok_and(|status| status.success()) {
        return println!("skipped: openssl is not installed");
    }
    let mut server = openssl("s_server -accept 127.0.0.1:0 -cert cert -key key -www")
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(server.stdout.take().unwrap())
        .lines()
        .map(Result::unwrap);
    let address = lines
        .find_map(|line| line.strip_prefix("ACCEPT ").map(String::from))
        .unwrap();
    let laptop = Home::new()
        .with("STILLSO_STORE", format!("https://{address}"))
        .with("STILLSO_KEY", "k");
    let ran = laptop.run(&["facts"]);
    server.kill().and_then(|()| server.wait()).unwrap();
    assert!(
        ran.status == 1 && ran.err.contains("certificate"),
        "{ran:?}"
    );
    assert_eq!(files(&laptop), []);
}
