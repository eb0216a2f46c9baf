//! A month at a shop whose support bot runs on a real server.

use serde_json::{Value, json};

use crate::served::{Served, key};
use crate::support::{Home, column, on_every_store};

/// In all that is internal.
const PLANTED: &str = "chargeback";

struct Shop {
    served: Served,
    admin: String,
    bot: String,
    customer: String,
}

impl Shop {
    fn open(home: &Home) -> Self {
        let [admin, bot] = ["admin", "writer"].map(|role| key(home, "shop", None, role));
        Self {
            served: Served::start(home, &[]),
            admin,
            bot,
            customer: key(home, "shop", Some("mia"), "writer"),
        }
    }

    #[track_caller]
    fn post(&self, key: &str, op: &str, request: Value) -> Value {
        let answer = self.served.post(key, op, &request);
        assert_eq!(answer.status, 200, "{op}: {answer:?}");
        assert!(
            key != self.customer || !answer.text.contains(PLANTED),
            "{op}: {answer:?}"
        );
        answer.json()
    }

    /// The bot's call about Mia.
    #[track_caller]
    fn call(&self, op: &str, mut request: Value) -> Value {
        request["user"] = "mia".into();
        self.post(&self.bot, op, request)
    }

    #[track_caller]
    fn prompt(&self, mut request: Value) -> (String, Value) {
        request["budget"] = 3000.into();
        let built = self.call("context", request);
        (built["messages"].to_string(), built["used"].clone())
    }

    fn publish(&self, days: u32, more: Value) -> Value {
        let text = format!(
            "# Returns\n\nShoes can be returned within {days} days.\n\n# Delivery\n\nParcels arrive by bicycle courier.\n"
        );
        let mut request = json!({"shared": true, "name": "terms.md", "text": text});
        request
            .as_object_mut()
            .unwrap()
            .extend(more.as_object().unwrap().clone());
        self.post(&self.admin, "ingest", request)["document"].clone()
    }

    /// Mia asks, and the bot replies from its prompt. Gives the reply's id.
    fn exchange(&self, session: &str, asked: &str, reply: &str) -> Value {
        let asked = json!({"role": "user", "content": asked});
        let (_, used) =
            self.prompt(json!({"session": session, "messages": [asked], "recalled": 1}));
        let messages = json!([asked, {"role": "assistant", "content": reply, "used": used}]);
        self.call("append", json!({"session": session, "messages": messages}))["ids"][1].clone()
    }
}

#[test]
fn a_month_at_a_shop() {
    on_every_store(|home| {
        let shop = Shop::open(home);
        let cursor = shop.post(&shop.admin, "changes", json!({"from_now": true}))["cursor"].clone();
        staff_keep_their_own_counsel(&shop);
        the_policy_holds(&shop);
        the_terms_change(&shop);
        a_person_takes_over(&shop, cursor);
        the_desk_looks(&shop);
        she_asks_for_her_data_and_leaves(&shop, home);
    });
}

fn staff_keep_their_own_counsel(shop: &Shop) {
    let note = shop.call("note", json!({"text": format!("Mia's refund is on hold: a {PLANTED} in March."), "internal": true}));
    shop.call(
        "remember",
        json!({"facts": [{"attribute": "refund risk", "value": PLANTED}], "internal": true}),
    );
    shop.call(
        "put",
        json!({"key": "refund score", "value": "quartile-four"}),
    );
    shop.call("remember", json!({"facts": [{"attribute": "shoe size", "value": "39", "tags": ["bot"]}, {"attribute": "segment", "value": "bargain"}]}));
    let handbook = json!({"shared": true, "name": "staff.md", "text": format!("A refund after a {PLANTED} needs a manager.")});
    let mut first = handbook.clone();
    first["internal"] = true.into();
    shop.post(&shop.admin, "ingest", first);
    assert_eq!(
        shop.post(&shop.admin, "ingest", handbook)["document"]["internal"],
        true
    );
    let call = json!({"id": "c", "type": "function", "function": {"name": "refund_status", "arguments": "{}"}});
    let messages = json!([
        {"role": "user", "content": "Where is my refund?"},
        {"role": "system", "content": format!("Go slowly: {PLANTED}."), "internal": true},
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c", "content": "The refund is waiting in ledger-row-77."},
    ]);
    assert_eq!(
        shop.call("append", json!({"session": "first", "messages": messages}))["ids"]
            .as_array()
            .unwrap()
            .len(),
        4
    );
    let roles = |page: Value| column(&page["results"], "role");
    assert_eq!(
        roles(shop.call("messages", json!({"session": "first"}))),
        ["user", "system", "assistant", "tool"]
    );
    assert_eq!(
        roles(shop.post(&shop.customer, "messages", json!({"session": "first"}))),
        ["user", "assistant", "tool"]
    );

    let asked = "Where is my refund waiting?";
    let (usual, _) = shop.prompt(json!({"query": asked}));
    assert!(
        usual.contains("shoe size")
            && [PLANTED, "quartile", "ledger-row"]
                .iter()
                .all(|word| !usual.contains(word)),
        "{usual}"
    );
    let (wide, _) = shop.prompt(json!({"query": asked, "kinds": ["key", "tool_result"]}));
    assert!(
        wide.contains("quartile") && wide.contains("ledger-row") && !wide.contains("shoe size"),
        "{wide}"
    );
    let (narrow, _) = shop.prompt(json!({"query": asked, "filter": "'bot' IN tags"}));
    assert!(
        narrow.contains("shoe size") && !narrow.contains("bargain"),
        "{narrow}"
    );
    let (staffs, _) = shop.prompt(json!({"session": "first", "internal": true}));
    assert!(
        ["refund risk", "on hold", "Go slowly", "needs a manager"]
            .iter()
            .all(|words| staffs.contains(words)),
        "{staffs}"
    );
    let asked = |more: bool| {
        shop.call(
            "answer",
            json!({"query": "What is my refund risk?", "internal": more.then_some(true)}),
        )
        .to_string()
    };
    assert!(!asked(false).contains(PLANTED) && asked(true).contains(PLANTED));

    let newer = shop.call(
        "note",
        json!({"text": format!("The {PLANTED} was our mistake."), "replaces": note["note"]["id"]}),
    );
    assert_eq!(
        column(&shop.call("notes", json!({}))["results"], "id"),
        [newer["note"]["id"].as_str().unwrap()]
    );
    assert_eq!(
        shop.post(&shop.customer, "notes", json!({}))["results"],
        json!([])
    );
}

fn the_policy_holds(shop: &Shop) {
    let attributes = json!([{"name": "subscription", "application_only": true}, {"name": "address", "gated": true}]);
    shop.post(
        &shop.admin,
        "set_policy",
        json!({"policy": {"never_keep": ["constraint"], "attributes": attributes}}),
    );
    let tier = |value| json!({"facts": [{"attribute": "subscription", "value": value}]});
    let id = shop.call("remember", tier("basic"))["changes"][0]["fact"]["id"].clone();
    for (op, request) in [
        ("remember", tier("gold")),
        ("forget", json!({"id": id})),
        ("edit", json!({"id": id, "value": "gold"})),
    ] {
        assert_eq!(
            shop.served.post(&shop.customer, op, &request).status,
            403,
            "{op}"
        );
    }
    let turns = ["I upgraded my subscription to gold.", "I have diabetes."]
        .map(|text| json!({"role": "user", "content": text}));
    let said = shop.call("append", json!({"session": "second", "messages": turns}));
    assert!(
        said["changes"] == json!([]) && said["notices"].to_string().contains("constraint"),
        "{said}"
    );
    assert!(
        shop.prompt(json!({"session": "second"}))
            .0
            .contains("diabetes")
    );
    assert!(
        !shop
            .prompt(json!({"query": "Do I have diabetes?"}))
            .0
            .contains("have diabetes")
    );
    shop.call(
        "remember",
        json!({"text": "I live in Ghent. I'm allergic to latex."}),
    );
    let held = shop.post(&shop.customer, "export", json!({})).to_string();
    assert!(held.contains("Ghent") && !held.contains("latex"));
}

fn the_terms_change(shop: &Shop) {
    let old = shop.publish(30, json!({}));
    let returns = shop.exchange(
        "third",
        "How long can shoes be returned?",
        "Shoes can be returned for 30 days.",
    );
    shop.exchange(
        "fourth",
        "How do parcels arrive?",
        "Your parcels arrive by bicycle.",
    );
    assert_eq!(
        shop.publish(7, json!({"valid_from": "2200-01-01"}))["status"],
        "scheduled"
    );
    shop.publish(14, json!({}));

    let (prompt, _) = shop.prompt(json!({"query": "For how many days can shoes be returned?"}));
    assert!(
        prompt.contains("14 days") && !prompt.contains("30 days") && !prompt.contains("7 days"),
        "{prompt}"
    );
    let reply = |query| {
        shop.call(
            "recall",
            json!({"query": query, "filter": "role = 'assistant'"}),
        )["results"][0]
            .clone()
    };
    assert!(
        reply("shoes returned")["outdated"].is_array()
            && reply("parcels by bicycle")["outdated"].is_null()
    );

    let told = |key: &str| {
        shop.post(key, "why", json!({"user": "mia", "id": returns}))["results"]
            .as_array()
            .unwrap()
            .clone()
    };
    let passage = told(&shop.customer)
        .into_iter()
        .find(|found| found["kind"] == "document")
        .unwrap();
    assert!(
        passage["fate"] == "outdated"
            && passage["version"] == old["id"]
            && passage["item"]["text"]
                .as_str()
                .unwrap()
                .contains("30 days")
    );
    assert!(
        shop.call(
            "document",
            json!({"name": "terms.md", "version": old["id"]})
        )["text"]
            .as_str()
            .unwrap()
            .contains("30 days")
    );
    let versions = |key: &str| {
        shop.post(
            key,
            "documents",
            json!({"user": "mia", "all": true, "filter": "name = 'terms.md'"}),
        )["results"]
            .as_array()
            .unwrap()
            .len()
    };
    assert_eq!((versions(&shop.bot), versions(&shop.customer)), (3, 2));

    let size = told(&shop.bot)
        .into_iter()
        .find(|found| found["item"]["attribute"] == "shoe size")
        .unwrap();
    let rehearsed = shop.call("erase", json!({"id": size["id"], "dry_run": true}));
    assert!(rehearsed["results"][0]["id"] == size["id"] && told(&shop.bot).contains(&size));
    assert_eq!(
        shop.call("erase", json!({"id": size["id"]}))["erased"],
        rehearsed["erased"]
    );
    assert!(told(&shop.bot).contains(&json!({"id": size["id"], "kind": "fact", "fate": "erased"})));
}

fn a_person_takes_over(shop: &Shop, cursor: Value) {
    shop.exchange(
        "first",
        "The left shoe is torn.",
        "I'm sorry about that. We'll send a new pair by Friday. Will that do?",
    );
    shop.call("append", json!({"session": "first", "messages": [{"role": "user", "content": "Can I talk to a person?"}]}));
    shop.call(
        "remember",
        json!({"facts": [{"attribute": "address", "value": "Veldstraat 12"}]}),
    );
    let handed = shop.call("handover", json!({"session": "first"}));
    assert_eq!(
        column(&handed["promises"], "text"),
        ["We'll send a new pair by Friday."]
    );
    assert_eq!(
        column(&handed["unanswered"], "text"),
        ["Can I talk to a person?"]
    );
    assert!(
        handed["open"].to_string().contains("Veldstraat")
            && handed["internal"].to_string().contains(PLANTED)
    );
    assert!(
        shop.post(&shop.customer, "handover", json!({"session": "first"}))["summary"]
            .as_str()
            .unwrap()
            .contains("torn")
    );

    let flagged = shop.post(
        &shop.admin,
        "changes",
        json!({"cursor": cursor, "flags": true}),
    );
    assert_eq!(flagged["results"].as_array().unwrap().len(), 1);
    assert_eq!(
        [
            &flagged["results"][0]["space"]["user"],
            &flagged["results"][0]["facts"][0]["value"]
        ],
        ["mia", "Veldstraat 12"]
    );
    assert_eq!(
        shop.post(&shop.admin, "changes", json!({"cursor": flagged["cursor"]}))["results"],
        json!([])
    );
    let (mut paged, mut page) = (Vec::new(), json!({"more": true}));
    while page["more"] == true {
        page = shop.post(
            &shop.customer,
            "changes",
            json!({"cursor": page["cursor"], "limit": 2}),
        );
        paged.extend(column(&page["results"], "seq"));
    }
    let mut logged = column(&shop.call("audit", json!({}))["results"], "seq");
    logged.reverse();
    assert_eq!(paged, logged);

    let metrics = shop.served.send("GET", "/metrics", &[], b"").text;
    assert!(
        metrics.contains("\nstillso_open_flags 1\n")
            && metrics.contains("\nstillso_queued_messages 0\n"),
        "{metrics}"
    );
    assert!(
        !metrics.contains("\nstillso_store_bytes 0\n")
            && metrics.contains("stillso_failed_extractions_total 0")
    );
    let refused = shop
        .served
        .post(&shop.customer, "desk_sessions", &json!({}));
    let id = refused.json()["error"]["request_id"]
        .as_str()
        .unwrap()
        .to_owned();
    assert!(refused.headers["x-request-id"] == id && shop.served.log().contains(&id));
}

fn the_desk_looks(shop: &Shop) {
    let gift =
        json!([{"role": "user", "content": "Send the torn pair back to Mia Peeters, please."}]);
    shop.post(
        &shop.bot,
        "append",
        json!({"user": "lou", "session": "gift", "messages": gift, "extract": false}),
    );
    let whose = |op, request| {
        let page = shop.post(&shop.admin, op, request);
        let mut users: Vec<_> = page["results"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["space"]["user"].to_string())
            .collect();
        users.sort();
        users.dedup();
        users.concat()
    };
    assert_eq!(whose("desk_sessions", json!({})), r#""lou""mia""#);
    assert_eq!(
        whose("desk_search", json!({"query": "torn"})),
        r#""lou""mia""#
    );
    assert_eq!(
        whose(
            "desk_search",
            json!({"query": "mia", "exact": true, "except": "mia"})
        ),
        r#""lou""#
    );
    assert_eq!(
        shop.served
            .post(&shop.bot, "desk_search", &json!({"query": "torn"}))
            .status,
        403
    );
    assert_eq!(
        column(
            &shop.post(&shop.admin, "audit_tenant", json!({"limit": 3}))["results"],
            "op"
        ),
        ["desk_search", "desk_search", "desk_sessions"]
    );
}

fn she_asks_for_her_data_and_leaves(shop: &Shop, home: &Home) {
    shop.call(
        "note",
        json!({"text": "# Likes <b>red</b> [laces](http://example.com)"}),
    );
    let page = shop.call("takeout", json!({"markdown": true}))["markdown"]
        .as_str()
        .unwrap()
        .to_owned();
    assert!(
        page.contains("lives in: Ghent")
            && page.contains("user: The left shoe is torn.")
            && !page.contains(PLANTED),
        "{page}"
    );
    assert!(
        page.contains(r"\# Likes \<b\>red\</b\> \[laces\]"),
        "{page}"
    );
    let plain = shop.post(&shop.customer, "takeout", json!({}));
    assert!(plain["conversations"]["first"].is_array() && !plain.to_string().contains("salt"));

    shop.post(&shop.admin, "erase", json!({"user": "mia", "all": true}));
    assert!(
        !shop
            .post(&shop.admin, "export", json!({"user": "mia"}))
            .to_string()
            .contains(PLANTED)
    );
    assert_eq!(home.json(&["verify"])["ok"], true);
}
