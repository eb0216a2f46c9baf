//! jq programs run in a child process, which may die while the engine lives.

use serde_json::{Value, json};

use crate::support::{Home, Pipe};

fn with_orders(home: &Home) -> Pipe {
    let mut pipe = home.pipe();
    let text = "{\"id\": 9007199254740993, \"late\": true, \"who\": \"Tamsin\"}\n{\"id\": 2, \"late\": false}\n";
    pipe.call(
        "create_artifact",
        json!({"session": "s", "name": "orders.jsonl", "text": text}),
    );
    pipe
}

fn jq(pipe: &mut Pipe, program: &str) -> Value {
    pipe.send(
        json!({"op": "jq_artifact", "session": "s", "name": "orders.jsonl", "program": program})
            .to_string(),
    )
    .unwrap()
}

#[test]
fn a_runaway_program_gets_an_error_and_the_process_lives() {
    let home = Home::new();
    let mut pipe = with_orders(&home);
    for program in [
        "last(repeat(1))",
        "def f: 1 + f; f",
        "\"x\" * 2000000000 | length",
        "range(1e9)",
    ] {
        assert_eq!(
            jq(&mut pipe, program)["error"]["code"],
            "too_large",
            "{program}"
        );
    }
    assert_eq!(
        jq(&mut pipe, "select(.late) | .id")["results"],
        json!([9_007_199_254_740_993_u64])
    );
}

#[test]
fn a_program_sees_no_environment_and_no_file_and_its_errors_quote_no_data() {
    let home = Home::new().with("PRIVATE", "Tamsin");
    home.write("module.jq", "def who: \"Tamsin\";");
    home.write("data.json", "\"Tamsin\"");
    let mut pipe = with_orders(&home);
    let outside = [
        "env.PRIVATE",
        "$ENV.PRIVATE",
        "include \"module\"; who",
        "import \"data\" as $d; $d",
    ];
    for program in outside
        .into_iter()
        .chain([".who.x", "error(.who)", "halt_error", ".["])
    {
        let reply = jq(&mut pipe, program);
        assert!(
            reply["error"]["code"] == "invalid_request" && !reply.to_string().contains("Tamsin"),
            "{program}: {reply}"
        );
    }
}
