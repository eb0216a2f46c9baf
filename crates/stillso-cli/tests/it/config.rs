//! The configuration, first runs, and `doctor`.

use std::net::TcpListener;

use crate::support::{Home, column};

#[track_caller]
fn refused(home: &Home, args: &[&str], code: &str) -> String {
    let ran = home.run(args);
    assert!(
        ran.status == 1
            && ran.err.contains(&format!("error[{code}]: "))
            && ran.err.contains("\nhint: "),
        "{ran:?}"
    );
    ran.err
}

#[test]
fn a_variable_beats_the_file_and_the_file_beats_the_default() {
    let home = Home::new();
    let store = |home: &Home| home.json(&["paths"])["store"].as_str().unwrap().to_owned();
    assert_eq!(store(&home), home.path("store.db").to_str().unwrap());
    home.write("config.toml", "\u{feff}store = 'data/mine.db'\r\n");
    assert_eq!(store(&home), home.path("data/mine.db").to_str().unwrap());
    assert_eq!(
        store(&home.with("STILLSO_STORE", "postgres://kit:hunter2@db.example/m")),
        "postgres://db.example/m"
    );
}

#[test]
#[cfg(target_os = "linux")]
fn by_default_the_keyring_is_away_from_the_data() {
    let home = Home::new()
        .with("STILLSO_HOME", "")
        .with("XDG_CONFIG_HOME", "")
        .with("XDG_DATA_HOME", "");
    let folder = home.path("kit");
    let home = home.with("HOME", folder.to_str().unwrap());
    home.ok(&["init"]);
    assert!(folder.join(".config/stillso/keyring.json").exists());
    assert!(folder.join(".local/share/stillso/store.db").exists());
}

#[test]
fn a_wrong_configuration_is_named_and_its_secrets_are_not() {
    let home = Home::new();
    for (config, cause) in [
        ("\nstroe = 'a.db'", "line 2: unknown field `stroe`"),
        (
            "[llm]\nprovider = 'openai'\napi_key = 'hunter2'",
            "line 3: unknown field `api_key`",
        ),
        ("connections = 'hunter2'", "line 1"),
        (
            "[llm]\nprovider = 'openai'\nmodel = 'm'\napi_key_env = 'sk-hunter2'",
            "names no variable",
        ),
        (
            "[llm]\nprovider = 'openai'\nmodel = 'm'\napi_key_env = 'UNSET_KEY'",
            "UNSET_KEY, which is not set",
        ),
        ("[llm]\nprovider = 'anthropic'", "names no model"),
        ("extractor = 'llm'", "needs an LLM"),
        ("store = 'mysql://kit:hunter2@db.example/m'", "unknown kind"),
    ] {
        home.write("config.toml", config);
        let error = refused(&home, &["facts"], "invalid_config");
        assert!(
            error.contains(cause) && !error.contains("hunter2"),
            "{error}"
        );
    }
}

#[test]
fn a_key_in_the_environment_turns_nothing_on() {
    let provider = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", provider.local_addr().unwrap());
    let home = Home::new()
        .with("OPENAI_API_KEY", "sk-test")
        .with("OPENAI_BASE_URL", &url);
    let home = home
        .with("ANTHROPIC_API_KEY", "sk-test")
        .with("ANTHROPIC_BASE_URL", &url);
    home.ok(&["remember", "I live in Tartu."]);
    assert!(home.ok(&["doctor"]).contains("none is configured"));
    provider.set_nonblocking(true).unwrap();
    assert!(provider.accept().is_err());
}

#[test]
fn a_first_run_with_no_network_says_so_and_writes_nothing() {
    // A hub that hangs up on everybody.
    let hub = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", hub.local_addr().unwrap());
    std::thread::spawn(move || hub.incoming().for_each(drop));
    for offline in ["0", "1"] {
        let home = Home::new()
            .with("HF_HUB_CACHE", "cache")
            .with("STILLSO_MODEL_DIR", "");
        let home = home
            .with("HF_ENDPOINT", &url)
            .with("HF_HUB_OFFLINE", offline);
        let error = refused(
            &home,
            &["remember", "I live in Tartu."],
            "model_unavailable",
        );
        assert!(
            error.contains("STILLSO_MODEL_DIR") && error.contains("turned off") == (offline == "1"),
            "{error}"
        );
        assert_eq!(home.ok(&["facts"]), "");
        assert!(home.run(&["doctor"]).out.contains("failed   reader"));
    }
}

#[test]
fn a_store_that_has_lost_its_keyring_is_not_given_another() {
    let home = Home::new();
    let public_key = home.json(&["init"])["public_key"].clone();
    assert_eq!(home.json(&["init"])["public_key"], public_key);
    std::fs::remove_file(home.path("keyring.json")).unwrap();
    refused(&home, &["init"], "wrong_key");
    refused(&home, &["facts"], "wrong_key");
    assert!(home.run(&["doctor"]).out.contains("failed   keyring"));
    assert!(!home.path("keyring.json").exists());
}

#[test]
fn postgres_gets_its_keyring_from_init() {
    let Some(home) = Home::postgres() else { return };
    std::fs::remove_file(home.path("keyring.json")).unwrap();
    assert!(refused(&home, &["facts"], "invalid_config").contains("stillso init"));
    home.ok(&["init"]);
    home.ok(&["facts"]);
}

#[test]
fn a_file_that_is_no_store_is_left_as_it_is() {
    let home = Home::new();
    let path = home.write("store.db", "Dear diary, ".repeat(100));
    refused(&home, &["facts"], "not_a_store");
    assert_eq!(
        home.pipe().send(r#"{"op": "facts"}"#).unwrap()["error"]["code"],
        "not_a_store"
    );
    assert_eq!(
        std::fs::read_to_string(path).unwrap(),
        "Dear diary, ".repeat(100)
    );
}

#[test]
fn doctor_tries_each_part() {
    let home = Home::new();
    home.ok(&["doctor"]);
    assert!(!home.path("store.db").exists());
    home.ok(&["put", "a", "1"]);
    let checks = &home.json(&["doctor"])["checks"];
    assert_eq!(
        column(checks, "part"),
        ["config", "store", "keyring", "logs", "reader", "llm"]
    );
    assert_eq!(column(checks, "status"), ["ok"; 6]);

    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", silent.local_addr().unwrap());
    home.write(
        "config.toml",
        format!("[llm]\nprovider='openai'\nmodel='m'\nbase_url='{url}'\ntimeout_seconds=1\ncontext_size=4096"),
    );
    let ran = home.run(&["doctor"]);
    assert!(
        ran.status == 1 && ran.out.contains("failed   llm") && ran.out.contains("ok       logs"),
        "{ran:?}"
    );
}
