//! Rules that hold for every row of the table of operations. Requests are made from each one's schema, so a new
//! operation or field is covered unasked.

use serde_json::{Map, Value, json};
use stillso::ops::{Effect, OPERATIONS, OperationInfo, Reach};
use stillso::{Caller, ErrorCode, Location, Scope};
use tempfile::TempDir;

use crate::support::{World, on_every_store};

const SECRET: &str = "ghp_a1B2a1B2a1B2a1B2a1B2a1B2a1B2a1B2a1B2";

/// The operations that need what no schema can give: a whole export, a file, a model, a program for jq, a team or a lesson.
const NEED_MORE: [&str; 11] = [
    "why",
    "alias",
    "share",
    "feedback",
    "restore",
    "backup",
    "rollup",
    "jq_artifact",
    "call_tool",
    "resolve",
    "destroy_old_keys",
];

fn with(mut request: Value, more: &Value) -> Value {
    request
        .as_object_mut()
        .unwrap()
        .extend(more.as_object().unwrap().clone());
    request
}

/// Stores `word` in an item of each kind, and gives a value for each field that can point at them.
fn plant(world: &World, scope: &Value, word: &str) -> Value {
    let call = |op, request| world.call(op, with(request, scope));
    let (text, name) = (
        format!("The codename is {word}."),
        format!("n{}", word.len()),
    );
    let fact = json!({"attribute": "codename", "value": word});
    let id = call("remember", json!({"facts": [fact]}))["changes"][0]["fact"]["id"].clone();
    let turns = json!([{"role": "user", "content": text}, {"role": "assistant", "content": format!("So the codename is {word}.")}]);
    call(
        "append",
        json!({"session": name, "messages": turns, "extract": false, "batch": name}),
    );
    call("put", json!({"key": name, "value": word}));
    call("note", json!({"text": text}));
    call("ingest", json!({"name": name, "text": text}));
    call(
        "create_artifact",
        json!({"session": name, "name": name, "text": text}),
    );
    call(
        "set_state",
        json!({"session": name, "patch": {"codename": word}}),
    );
    call("decide", json!({"action": text, "facts": [id]}));
    json!({"id": id, "ids": [id], "session": name, "key": name, "name": name, "batch": name})
}

/// The operation's least request, and that with each other field in turn. `said` is the text to write.
fn requests(op: &OperationInfo, aim: &Value, said: &str) -> Vec<Value> {
    let usual = json!({
        "query": "What is the codename?", "pattern": "codename", "entity": "user", "attribute": "codename", "old": "codename",
        "filter": "text LIKE '%'", "budget": 2000, "role": "reader", "policy": {}, "time_zone": "UTC", "to": "other",
        "same_as": "other", "from": "other", "task": "Deploy", "outcome": "worked",
        "text": said, "value": said, "action": said, "tags": [said], "metadata": {"note": said}, "patch": {"note": said},
        "state": {"note": said}, "messages": [{"role": "user", "content": said}],
        "facts": if op.name == "decide" { json!([aim["id"]]) } else { json!([{"attribute": "motto", "value": "none", "tags": [said]}]) },
    });
    let (schema, known) = (op.request_schema(), with(usual, aim));
    let is_required = |name: &str| {
        schema["required"]
            .as_array()
            .is_some_and(|names| names.contains(&name.into()))
    };
    let value = |(name, field): (&String, &Value)| {
        // `all_projects` is how one asks to look past the project.
        let is_switch = field["type"].to_string().contains("boolean") && name != "all_projects";
        Some((
            name.clone(),
            known
                .get(name)
                .cloned()
                .or(is_switch.then_some(true.into()))?,
        ))
    };
    let fields = schema["properties"]
        .as_object()
        .into_iter()
        .flatten()
        .filter_map(value);
    let (least, others): (Map<_, _>, Map<_, _>) = fields.partition(|(name, _)| is_required(name));
    let mut all = vec![Value::Object(least.clone())];
    for (name, value) in &others {
        let request = with(least.clone().into(), &json!({name: value}));
        // Some operations need one of their optional fields: a text to go with the tags, or a fact to go with a value.
        let needed = ["text", "id", "budget"]
            .into_iter()
            .filter(|needed| needed != name);
        all.extend(needed.filter_map(|needed| {
            Some(with(request.clone(), &json!({needed: others.get(needed)?})))
        }));
        all.push(request);
    }
    all
}

fn in_memory() -> World {
    World::at(Location::Memory, TempDir::new().unwrap(), |_| {})
}

/// What is stored, in the spaces and the project that `scope` names, that holds the word.
fn holding(world: &World, scope: &Value, word: &str) -> Vec<String> {
    let exported = world.call("export", scope.clone());
    let items = exported["spaces"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|space| space["items"].as_array().unwrap());
    // Any project may add turns to a session, which moves its counts.
    let held = |item: &Value| match item["kind"] == "session" {
        true => json!([item["record"]["state"], item["record"]["window"]]),
        false => item["record"].clone(),
    };
    items
        .map(|item| json!([item["kind"], item["state"], held(item)]).to_string())
        .filter(|item| item.contains(word))
        .collect()
}

#[test]
fn every_operation_honours_or_refuses_each_field_that_narrows_it() {
    let owner = Caller::owner("owner");
    for field in ["project", "agent", "run", "filter"] {
        let label = if field == "filter" { "project" } else { field };
        let [inside, outside] = ["in", "out"].map(|name| json!({"user": "ana", label: name}));
        let narrowed = if field == "filter" {
            json!({"user": "ana", "filter": "project = 'in'"})
        } else {
            inside.clone()
        };
        let furnished = || {
            let world = in_memory();
            let aims = [
                plant(&world, &outside, "zanzibar"),
                plant(&world, &inside, "kilimanjaro"),
            ];
            (world, aims)
        };
        let (mut world, mut aims) = furnished();
        let applies = |op: &&OperationInfo| {
            field != "filter" || op.request_schema()["properties"].get("filter").is_some()
        };
        for op in OPERATIONS.iter().filter(applies) {
            let (before, mut is_taken) = (holding(&world, &outside, "zanzibar"), false);
            assert!(before.len() >= 8, "{before:?}");
            let scope: Scope = serde_json::from_value(inside.clone()).unwrap();
            let is_refused = field != "filter" && op.cannot_take(&scope).is_some();
            for request in aims.iter().flat_map(|aim| requests(op, aim, "More words.")) {
                let request = with(request, &narrowed);
                let reply = world.call_as(&owner, op.name, request.clone());
                // A prompt's filter is on what is remembered, and not on the session that it is asked to continue.
                let is_history = field == "filter"
                    && op.name == "context"
                    && request["session"] == aims[0]["session"];
                assert!(
                    is_history || !json!(reply).to_string().contains("zanzibar"),
                    "{} gave it for {request}",
                    op.name
                );
                assert!(
                    !is_refused
                        || reply
                            .as_ref()
                            .is_err_and(|error| error.code == ErrorCode::InvalidRequest),
                    "{}",
                    op.name
                );
                is_taken |= reply.is_ok();
            }
            assert!(
                is_taken || is_refused || NEED_MORE.contains(&op.name),
                "{} took no request with {field}",
                op.name
            );
            assert_eq!(
                holding(&world, &outside, "zanzibar"),
                before,
                "{} reached past its {field}",
                op.name
            );
            let served = world.call("get", with(json!({"key": aims[0]["key"]}), &outside));
            assert_eq!(
                served["value"], "zanzibar",
                "after {} with {field}",
                op.name
            );
            if op.effect != Effect::Read && !is_refused {
                (world, aims) = furnished();
            }
        }
    }
}

#[test]
fn nothing_internal_reaches_a_customers_key_a_model_or_a_default_prompt() {
    on_every_store(|world| {
        let mut customer = Caller::owner("ana");
        (customer.tenant, customer.user) = (Some("default".into()), Some("ana".into()));
        let mut model = Caller::owner("bot");
        model.is_model = true;
        let (staff, ana) = (Caller::owner("staff"), json!({"user": "ana"}));
        let secret = [
            json!({"user": "ana", "internal": true}),
            json!({"shared": true, "internal": true}),
        ];
        let mut aims = secret
            .each_ref()
            .map(|scope| plant(world, scope, "zanzibar"))
            .to_vec();
        let before = holding(world, &json!({}), "zanzibar");
        assert!(
            world
                .call("recall", with(json!({"query": "codename"}), &ana))
                .to_string()
                .contains("zanzibar")
        );
        aims.push(plant(world, &ana, "madagascar"));
        // Those that would leave the others nothing to find go last.
        let mut ops: Vec<_> = OPERATIONS
            .iter()
            .filter(|op| op.reach != Reach::Store && op.name != "erase_tenant")
            .collect();
        ops.sort_by_key(|op| op.effect != Effect::Read);
        for op in ops {
            let is_prompt = ["context", "answer", "brief"].contains(&op.name);
            for request in aims
                .iter()
                .flat_map(|aim| requests(op, aim, "The codename is Pemba."))
            {
                if op.name == "erase" && request["all"] == true {
                    continue;
                }
                for caller in [&customer, &model]
                    .into_iter()
                    .chain(is_prompt.then_some(&staff))
                {
                    let reply = json!(world.call_as(caller, op.name, with(request.clone(), &ana)));
                    assert!(
                        !reply.to_string().contains("zanzibar"),
                        "{} gave it to {} for {request}",
                        op.name,
                        caller.actor
                    );
                }
                let asked = with(request, &secret[0]);
                assert!(
                    world.call_as(&customer, op.name, asked).is_err(),
                    "{}",
                    op.name
                );
            }
        }
        assert_eq!(holding(world, &json!({}), "zanzibar"), before);
        world
            .call_as(&customer, "erase", json!({"all": true}))
            .unwrap();
        assert_eq!(holding(world, &ana, "zanzibar"), [""; 0]);
    });
}

#[test]
fn every_door_that_takes_text_redacts_a_secret() {
    let (owner, scope) = (Caller::owner("owner"), json!({"user": "ana"}));
    let mut doors = Vec::new();
    for op in OPERATIONS
        .iter()
        .filter(|op| op.effect == Effect::Write && !NEED_MORE.contains(&op.name))
    {
        let world = in_memory();
        let aim = with(
            plant(&world, &scope, "zanzibar"),
            &json!({"value": "zanzibar", "overwrite": true, "negated": false}),
        );
        for request in requests(op, &aim, &format!("Deploy with {SECRET} please.")) {
            if let Ok(reply) = world.call_as(&owner, op.name, with(request.clone(), &scope)) {
                let is_told = reply["notices"].to_string().contains("[redacted]");
                assert!(
                    is_told || !request.to_string().contains(SECRET),
                    "{} said nothing of {request}",
                    op.name
                );
                doors.extend(is_told.then_some(op.name));
            }
        }
        assert_eq!(holding(&world, &json!({}), "a1B2"), [""; 0], "{}", op.name);
    }
    for door in [
        "remember",
        "append",
        "note",
        "ingest",
        "create_artifact",
        "edit_artifact",
        "set_state",
        "decide",
        "edit",
        "set_instructions",
    ] {
        assert!(doors.contains(&door), "{door} was never reached");
    }
}

#[test]
fn no_read_gives_a_word_that_was_disabled_forgotten_or_erased() {
    let everything = json!({"filter": "text LIKE '%zanzibar%'", "kinds": ["fact", "message", "note", "document"]});
    let removals = [
        ("disable", json!({"all": true})),
        ("disable", json!({"all": true, "project": "p"})),
        ("forget", everything),
        (
            "erase",
            json!({"filter": "value = 'zanzibar'", "kinds": ["fact"]}),
        ),
        ("erase", json!({"all": true})),
    ];
    on_every_store(|world| {
        for (number, (removal, how)) in removals.iter().enumerate() {
            let user = json!({"user": format!("u{number}")});
            let mut scopes = vec![with(user.clone(), &json!({"project": "p"}))];
            // `forget` keeps to one space.
            scopes.extend(
                (*removal != "forget")
                    .then(|| with(scopes[0].clone(), &json!({"agent": "helper"}))),
            );
            let aims: Vec<_> = scopes
                .iter()
                .map(|scope| plant(world, scope, "zanzibar"))
                .collect();
            let giving = |ops: &mut dyn Iterator<Item = &'static OperationInfo>| -> Vec<_> {
                let gives = |op: &&OperationInfo| {
                    let asked = scopes.iter().zip(&aims).flat_map(|(scope, aim)| {
                        requests(op, aim, "More words.")
                            .into_iter()
                            .map(|it| with(it, scope))
                    });
                    // `facts` with `all` is how one sees what is disabled.
                    let mut replies = asked
                        .filter(|request| *removal != "disable" || request["all"] != true)
                        .map(|request| world.call_as(&Caller::owner("owner"), op.name, request));
                    replies.any(|reply| json!(reply).to_string().contains("zanzibar"))
                };
                ops.filter(gives).map(|op| op.name).collect()
            };
            // What is disabled or forgotten stays on record, and a session's state is not a memory to forget.
            let is_read = |op: &&OperationInfo| match *removal {
                "erase" => {
                    op.effect == Effect::Read && !["withheld", "export"].contains(&op.name)
                        || op.name == "export" && how["all"] == true
                }
                "forget" => op.serves && op.name != "context",
                _ => op.serves,
            };
            assert!(giving(&mut OPERATIONS.iter().filter(is_read)).len() >= 8);
            world.call(removal, with(how.clone(), &user));
            assert_eq!(
                giving(&mut OPERATIONS.iter().filter(is_read)),
                [""; 0],
                "after {removal} {how}"
            );
            let prompt = world.call(
                "context",
                with(
                    json!({"query": "What is the codename?", "budget": 2000}),
                    &scopes[0],
                ),
            );
            assert!(!prompt.to_string().contains("zanzibar"));
        }
    });
}
