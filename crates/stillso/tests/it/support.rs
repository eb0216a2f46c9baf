//! Scratch stores with the real embedder and a clock that moves only when told.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::PathBuf;
use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{Arc, LazyLock, Mutex};

use serde_json::{Value, json};
use stillso::providers::{MiniLm, ModelSource};
use stillso::{Caller, Clock, Engine, Error, Location, Options, Time};
use tempfile::TempDir;

pub const START: &str = "2026-03-10T12:00:00Z";

static MINILM: LazyLock<MiniLm> = LazyLock::new(|| MiniLm::new(models()));

pub fn models() -> ModelSource {
    let home = || std::env::home_dir().unwrap().join(".cache/huggingface");
    let cache = std::env::var_os("HF_HOME")
        .map_or_else(home, PathBuf::from)
        .join("hub");
    let mut source =
        ModelSource::new(std::env::var_os("HF_HUB_CACHE").map_or(cache, PathBuf::from));
    source.endpoint = std::env::var("HF_ENDPOINT").ok().or(source.endpoint);
    source
}

/// The address that `variable` holds. If it is not set, says once what is skipped.
pub fn service(variable: &'static str) -> Option<String> {
    static MISSED: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
    let address = std::env::var(variable).ok();
    if address.is_none() && MISSED.lock().unwrap().insert(variable) {
        // The test harness would swallow `eprintln!`.
        let notice = format!("skipped: whatever needs {variable}, which `.ci/run` provides\n");
        std::io::stderr().write_all(notice.as_bytes()).unwrap();
    }
    address
}

pub struct TestClock(AtomicI64);

impl Clock for TestClock {
    /// Each reading is a millisecond after the last.
    fn now(&self) -> Time {
        Time::from_micros(self.0.fetch_add(1000, Ordering::SeqCst))
    }
}

pub struct World {
    pub engine: Engine,
    pub options: Options,
    pub folder: TempDir,
    clock: Arc<TestClock>,
}

/// Runs a story on SQLite, and on PostgreSQL if STILLSO_TEST_POSTGRES holds a server's URL.
pub fn on_every_store(story: impl Fn(&World)) {
    on_every_store_with(|_| {}, story);
}

pub fn on_every_store_with(configure: impl Fn(&mut Options), story: impl Fn(&World)) {
    story(&World::sqlite(&configure));
    if let Some(world) = World::postgres(&configure) {
        println!("on PostgreSQL");
        story(&world);
    }
}

impl World {
    pub fn sqlite(configure: impl Fn(&mut Options)) -> Self {
        let folder = TempDir::new().unwrap();
        Self::at(
            Location::File(folder.path().join("store.db")),
            folder,
            configure,
        )
    }

    /// A store in a schema of its own.
    pub fn postgres(configure: impl Fn(&mut Options)) -> Option<Self> {
        let (url, folder) = (service("STILLSO_TEST_POSTGRES")?, TempDir::new().unwrap());
        let schema = format!("test_{}", getrandom::u64().unwrap());
        let mut client = postgres::Client::connect(&url, postgres::NoTls).unwrap();
        client
            .batch_execute(&format!("CREATE SCHEMA {schema}"))
            .unwrap();
        Engine::create_keyring(&folder.path().join("keyring.json")).unwrap();
        let url = format!(
            "{url}{}options=-csearch_path%3D{schema}",
            if url.contains('?') { '&' } else { '?' }
        );
        Some(Self::at(Location::Postgres(url), folder, configure))
    }

    pub fn at(location: Location, folder: TempDir, configure: impl Fn(&mut Options)) -> Self {
        let clock = Arc::new(TestClock(START.parse::<Time>().unwrap().micros().into()));
        let mut options = Options::new(location, models());
        options.keyring = Some(folder.path().join("keyring.json"));
        options.reader = Some(MINILM.clone());
        options.clock = clock.clone();
        configure(&mut options);
        Self {
            engine: Engine::open(options.clone()).unwrap(),
            options,
            folder,
            clock,
        }
    }

    /// Another engine on the same store, as a second process would have: its indexes are cold.
    pub fn reopen(&self) -> Engine {
        Engine::open(self.options.clone()).unwrap()
    }

    pub fn now(&self) -> Time {
        self.clock.now()
    }

    pub fn pass_days(&self, days: i64) {
        self.clock
            .0
            .fetch_add(days * 86_400_000_000, Ordering::SeqCst);
    }

    /// Calls as the store's owner, and expects success.
    #[track_caller]
    pub fn call(&self, op: &str, request: Value) -> Value {
        self.call_as(&Caller::owner("owner"), op, request).unwrap()
    }

    pub fn call_as(&self, caller: &Caller, op: &str, request: Value) -> Result<Value, Error> {
        self.engine.call(caller, op, request)
    }

    /// The code of the error that the call must give.
    #[track_caller]
    pub fn refusal(&self, op: &str, request: Value) -> String {
        let error = self
            .call_as(&Caller::owner("owner"), op, request)
            .unwrap_err();
        assert!(!error.hint.is_empty());
        error.code.to_string()
    }

    /// Remembers a text, and gives the actions taken.
    #[track_caller]
    pub fn say(&self, text: &str) -> Vec<String> {
        column(
            &self.call("remember", json!({"text": text}))["changes"],
            "action",
        )
    }

    /// Remembers one structured fact, and gives its change.
    #[track_caller]
    pub fn set(&self, attribute: &str, value: &str) -> Value {
        self.call(
            "remember",
            json!({"facts": [{"attribute": attribute, "value": value}]}),
        )["changes"][0]
            .clone()
    }

    /// The values of the active facts, oldest first.
    #[track_caller]
    pub fn active(&self) -> Vec<String> {
        let facts = self.call(
            "facts",
            json!({"limit": 1000, "filter": "status = 'active'"}),
        );
        column(&facts["results"], "value")
    }

    /// Runs SQL behind the engine's back.
    pub fn tamper(&self, sql: &str) {
        match &self.options.store {
            Location::File(path) => rusqlite::Connection::open(path)
                .unwrap()
                .execute_batch(sql)
                .unwrap(),
            Location::Postgres(url) => postgres::Client::connect(url, postgres::NoTls)
                .unwrap()
                .batch_execute(sql)
                .unwrap(),
            _ => unreachable!("a store in memory has no back"),
        }
    }
}

/// One field of each object in a list, as text.
#[track_caller]
pub fn column(list: &Value, field: &str) -> Vec<String> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), Into::into);
    list.as_array()
        .unwrap()
        .iter()
        .map(|item| text(&item[field]))
        .collect()
}

/// Whether `words` stand whole in `text`, in any letter case.
pub fn has_words(text: &str, words: &str) -> bool {
    regex::Regex::new(&format!(r"(?i)(^|\W){}($|\W)", regex::escape(words)))
        .unwrap()
        .is_match(text)
}
