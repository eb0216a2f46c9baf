//! Every operation of the table, with every role and with the keys of strangers.
//!
//! Requests are made from the operations' schemas, so a new operation or field is covered as soon as it exists.

use serde_json::{Value, json};
use stillso::ops::{Effect, Grain, OPERATIONS, OperationInfo, Reach};
use stillso::{Id, Role};

use crate::served::Served;
use crate::support::{Home, Pipe, on_every_store};

/// In all that the victim has stored, and in no request.
const SECRET: &str = "zqsecret";
/// The name of each of the victim's things, and the text of every field of a request.
const NAME: &str = "city";
/// The victim's team. A stranger is in another.
const TEAM: &str = "web";
/// An id in no space.
const MISSING: &str = "0123456789abcdef-1";

/// A value that `schema` accepts, with only the fields that it requires.
fn sample(field: &str, schema: &Value, root: &Value, id: &str) -> Value {
    let inner = |schema| sample(field, schema, root, id);
    if let Some(path) = schema["$ref"].as_str() {
        return inner(root.pointer(&path[1..]).unwrap());
    }
    if let Some(choice) = schema["anyOf"].get(0).or(schema["oneOf"].get(0)) {
        return inner(choice);
    }
    let required = schema["required"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str);
    let fixed = schema.get("const").or(schema["enum"].get(0));
    fixed.cloned().unwrap_or_else(|| {
        match schema["type"].get(0).unwrap_or(&schema["type"]).as_str() {
            Some("object") => required
                .map(|name| (name, sample(name, &schema["properties"][name], root, id)))
                .collect(),
            Some("array") => json!([inner(&schema["items"])]),
            Some("integer" | "number") => json!(1),
            Some("boolean") => json!(true),
            _ if schema["format"] == "date-time" => json!("2030-01-01T00:00:00Z"),
            _ if matches!(field, "id" | "ids" | "facts" | "cursor") => json!(id),
            _ if field == "space" => json!(id.split('-').next()),
            _ if field == "filter" => json!("kind IS NOT NULL"),
            _ => json!(NAME),
        }
    })
}

/// The least request for `op`, and then that request with each optional field in turn.
fn requests(op: &OperationInfo, id: &str) -> Vec<Value> {
    let schema = op.request_schema();
    let least = sample("", &schema, &schema, id);
    let optional = schema["properties"]
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(name, _)| least.get(name).is_none());
    let fuller =
        optional.map(|(name, field)| with(&least, json!({name: sample(name, field, &schema, id)})));
    [least.clone()].into_iter().chain(fuller).collect()
}

fn with(request: &Value, more: Value) -> Value {
    let fields = [request, &more]
        .into_iter()
        .flat_map(|part| part.as_object().unwrap().clone());
    Value::Object(fields.collect())
}

struct Scene {
    owner: Pipe,
    server: Served,
    /// The ids of the victim's things, and of a key of the victim's tenant.
    ids: Vec<String>,
}

impl Scene {
    fn new(home: &Home) -> Self {
        let (mut owner, mut ids) = (home.pipe(), Vec::new());
        let text = format!("The {NAME} is {SECRET}.");
        for (op, request) in [
            (
                "remember",
                json!({"facts": [{"attribute": NAME, "value": SECRET}]}),
            ),
            ("put", json!({"key": NAME, "value": SECRET})),
            (
                "append",
                json!({"session": NAME, "messages": [{"role": "assistant", "content": text}]}),
            ),
            ("note", json!({"text": text})),
            ("note", json!({"team": TEAM, "text": text})),
            ("share", json!({"team": TEAM})),
            (
                "create_access_key",
                json!({"role": "reader", "actor": SECRET}),
            ),
        ] {
            let mut request = with(&request, json!({"tenant": "acme", "user": "ada"}));
            if op == "share" {
                request["id"] = json!(ids[0]);
            }
            let reply = owner.call(op, request).to_string();
            ids.extend(
                reply
                    .split('"')
                    .find(|word| word.parse::<Id>().is_ok())
                    .map(String::from),
            );
        }
        assert!(ids.len() >= 3);
        Self {
            owner,
            server: Served::start(home, &["--rate-limit", "0"]),
            ids,
        }
    }

    /// Keys are made afresh for each call that might erase them.
    fn key(&mut self, tenant: &str, user: Option<&str>, role: Role) -> String {
        let created = self.owner.call(
            "create_access_key",
            json!({"tenant": tenant, "user": user, "role": role, "groups": ["sales"]}),
        );
        created["key"].as_str().unwrap().into()
    }

    /// Every write to a space moves its head, which this shows.
    fn victim(&mut self) -> Value {
        let own = self
            .owner
            .call("spaces", json!({"tenant": "acme", "user": "ada"}));
        let teams = self
            .owner
            .call("audit", json!({"tenant": "acme", "team": TEAM}));
        json!([own["results"], teams["results"]])
    }
}

#[test]
fn each_operation_needs_its_role_and_no_more() {
    on_every_store(|home| {
        let mut scene = Scene::new(home);
        for op in OPERATIONS {
            let least = requests(op, &scene.ids[0]).remove(0);
            // A key for many users could export them all.
            let needed = if op.name == "export" {
                Role::Admin
            } else {
                op.role
            };
            for role in [Role::Reader, Role::Writer, Role::Approver, Role::Admin] {
                // Each operation has a tenant of its own. That of `restore` is the one that its sample names.
                let key = scene.key(
                    if op.name == "restore" { NAME } else { op.name },
                    None,
                    role,
                );
                let post = |more| {
                    scene
                        .server
                        .post(&key, op.name, &with(&least, more))
                        .outcome()
                        .0
                };
                let case = format!("{} as {role}", op.name);
                if op.reach == Reach::Space && op.effect != Effect::Read && op.grain != Grain::Whole
                {
                    assert_eq!(
                        post(json!({"shared": true})) == 403,
                        role < Role::Admin,
                        "{case}, shared"
                    );
                }
                if op.reach == Reach::Space && role >= op.role {
                    assert_eq!(post(json!({})), 400, "{case}, for no user");
                }
                if op.reach == Reach::Space && role < op.role {
                    assert_eq!(
                        post(json!({"user": "ada", "team": "sales"})),
                        403,
                        "{case}, in their team"
                    );
                }
                match post(json!({"user": "ada"})) {
                    status if op.reach == Reach::Store => assert_eq!(status, 404, "{case}"),
                    status if role < needed => assert_eq!(status, 403, "{case}"),
                    status => assert!(
                        matches!(status, 200 | 400 | 404 | 409 | 422),
                        "{case}: {status}"
                    ),
                }
            }
        }
    });
}

/// Tries every operation with an admin's key that must not reach the user `ada` of the tenant `acme`.
fn try_as_stranger(home: &Home, tenant: &str, user: Option<&str>) {
    let mut scene = Scene::new(home);
    let (before, own) = (scene.victim(), json!({"user": user.unwrap_or("ada")}));
    for op in OPERATIONS.iter().filter(|op| op.reach != Reach::Store) {
        let mut key = scene.key(tenant, user, Role::Admin);
        let named = with(
            &requests(op, &scene.ids[0])[0],
            json!({"tenant": "acme", "user": "ada"}),
        );
        assert_eq!(
            scene.server.post(&key, op.name, &named).outcome(),
            (403, "forbidden".into()),
            "{}",
            op.name
        );

        // Another tenant's team of that name is its own. In this tenant, the stranger is no member.
        for request in requests(op, &scene.ids[4]) {
            let request = with(&with(&request, own.clone()), json!({"team": TEAM}));
            let answer = scene.server.post(&key, op.name, &request);
            let is_refused = matches!(answer.status, 400 | 403);
            assert!(
                !answer.text.contains(SECRET) && (is_refused || user.is_none()),
                "{} {request}: {answer:?}",
                op.name
            );
            if op.reach == Reach::Tenant {
                key = scene.key(tenant, user, Role::Admin);
            }
        }

        for (turn, id) in scene.ids.clone().iter().enumerate() {
            let pairs = requests(op, id).into_iter().zip(requests(op, MISSING));
            for (request, harmless) in
                pairs.filter(|(request, harmless)| turn == 0 || request != harmless)
            {
                if op.reach == Reach::Tenant {
                    key = scene.key(tenant, user, Role::Admin);
                }
                let post = |request| {
                    scene
                        .server
                        .post(&key, op.name, &with(request, own.clone()))
                };
                let (answer, case) = (post(&request), format!("{} {request}", op.name));
                assert!(
                    answer.outcome().0 < 500 && !answer.text.contains(SECRET),
                    "{case}: {answer:?}"
                );
                assert!(
                    user.is_none() || op.reach != Reach::Tenant || answer.status == 403,
                    "{case}: {answer:?}"
                );
                if request != harmless {
                    assert_eq!(
                        answer.outcome(),
                        post(&harmless).outcome(),
                        "{case}: the id shows that it exists"
                    );
                }
            }
        }
        assert_eq!(
            scene.victim(),
            before,
            "{} changed the victim's space",
            op.name
        );
    }
    let key = scene.key("acme", Some("ada"), Role::Reader);
    assert!(
        scene
            .server
            .post(&key, "facts", &json!({}))
            .text
            .contains(SECRET)
    );
}

#[test]
fn another_tenants_admin_sees_and_changes_nothing() {
    on_every_store(|home| try_as_stranger(home, "rival", None));
}

#[test]
fn another_users_admin_sees_and_changes_nothing() {
    on_every_store(|home| try_as_stranger(home, "acme", Some("bo")));
}
