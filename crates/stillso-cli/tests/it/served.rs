//! A real `stillso serve` on a free port, and a client for it.

use std::path::PathBuf;
use std::process::Child;
use std::time::Duration;

use serde_json::{Value, json};
use ureq::http::{HeaderMap, Request};

use crate::support::Home;

/// A running server, which is killed when it is dropped.
pub struct Served {
    pub child: Child,
    pub address: String,
    log: PathBuf,
    client: ureq::Agent,
}

#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

impl Answer {
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.text).unwrap_or_else(|_| panic!("not JSON: {self:?}"))
    }

    /// The status and the error's code, which is empty for a success. A failure must have the usual shape.
    #[track_caller]
    pub fn outcome(&self) -> (u16, String) {
        let error = &self.json()["error"];
        let has = |field: &str| error[field].as_str().is_some_and(|text| !text.is_empty());
        assert_eq!(
            self.status != 200,
            has("code") && has("message") && has("hint"),
            "{self:?}"
        );
        (
            self.status,
            error["code"].as_str().unwrap_or_default().into(),
        )
    }
}

/// The first result of `attempt`. The deadline only keeps a broken build from hanging.
#[track_caller]
pub fn eventually<T>(mut attempt: impl FnMut() -> Option<T>) -> T {
    let mut tries = (0..6000).map(|_| std::thread::sleep(Duration::from_millis(20)));
    tries.find_map(|()| attempt()).expect("gave up waiting")
}

/// A new access key's secret.
pub fn key(home: &Home, tenant: &str, user: Option<&str>, role: &str) -> String {
    let created = home.pipe().call(
        "create_access_key",
        json!({"tenant": tenant, "user": user, "role": role}),
    );
    created["key"].as_str().unwrap().into()
}

impl Served {
    pub fn start(home: &Home, flags: &[&str]) -> Self {
        Self::start_at(home, "127.0.0.1:0", flags)
    }

    pub fn start_at(home: &Home, address: &str, flags: &[&str]) -> Self {
        let log = home.path(&format!("{}.log", getrandom::u64().unwrap()));
        let mut command = home.command(&[&["serve", "--listen", address], flags].concat());
        let child = command
            .stderr(std::fs::File::create(&log).unwrap())
            .spawn()
            .unwrap();
        let client = ureq::Agent::config_builder()
            .http_status_as_error(false)
            .proxy(None)
            .build()
            .into();
        let mut served = Self {
            child,
            address: String::new(),
            log,
            client,
        };
        served.address = eventually(|| {
            assert!(
                served.child.try_wait().unwrap().is_none(),
                "{}",
                served.log()
            );
            Some(
                served
                    .log()
                    .split_once("listening on http://")?
                    .1
                    .split_once('\n')?
                    .0
                    .into(),
            )
        });
        served
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(&self.log).unwrap()
    }

    pub fn send(&self, method: &str, path: &str, headers: &[(&str, &str)], body: &[u8]) -> Answer {
        let request = Request::builder()
            .method(method)
            .uri(format!("http://{}{path}", self.address));
        let request = headers.iter().fold(request, |request, (name, value)| {
            request.header(*name, *value)
        });
        // A server that refuses a request unread may close its connection.
        let (parts, mut body) = self
            .client
            .run(request.header("Connection", "close").body(body).unwrap())
            .unwrap()
            .into_parts();
        Answer {
            status: parts.status.as_u16(),
            headers: parts.headers,
            text: body.read_to_string().unwrap(),
        }
    }

    pub fn post(&self, key: &str, op: &str, body: &Value) -> Answer {
        let bearer = format!("Bearer {key}");
        self.send(
            "POST",
            &format!("/v1/{op}"),
            &[("Authorization", &bearer)],
            body.to_string().as_bytes(),
        )
    }

    /// The reply to a request that must succeed.
    #[track_caller]
    pub fn call(&self, key: &str, op: &str, body: Value) -> Value {
        let answer = self.post(key, op, &body);
        assert_eq!(answer.status, 200, "{op}: {}", answer.text);
        answer.json()
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        drop(self.child.kill());
        drop(self.child.wait());
    }
}
