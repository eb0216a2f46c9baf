//! The real binary, on scratch stores.

use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

/// A STILLSO_HOME of its own. Commands run in it, and share only the model cache.
pub struct Home {
    pub folder: TempDir,
    variables: Vec<(String, String)>,
}

#[derive(Debug)]
pub struct Ran {
    pub status: i32,
    pub out: String,
    pub err: String,
}

/// Runs a story on SQLite, and on PostgreSQL if STILLSO_TEST_POSTGRES holds a server's URL.
pub fn on_every_store(story: impl Fn(&Home)) {
    story(&Home::new());
    if let Some(home) = Home::postgres() {
        println!("on PostgreSQL");
        story(&home);
    }
}

impl Home {
    pub fn new() -> Self {
        Self {
            folder: TempDir::new().unwrap(),
            variables: Vec::new(),
        }
    }

    /// A store in a schema of its own.
    pub fn postgres() -> Option<Self> {
        let url = std::env::var("STILLSO_TEST_POSTGRES").ok()?;
        let schema = format!("test_{}", getrandom::u64().unwrap());
        let mut client = postgres::Client::connect(&url, postgres::NoTls).unwrap();
        client
            .batch_execute(&format!("CREATE SCHEMA {schema}"))
            .unwrap();
        let url = format!(
            "{url}{}options=-csearch_path%3D{schema}",
            if url.contains('?') { '&' } else { '?' }
        );
        let home = Self::new().with("STILLSO_STORE", url);
        stillso::Engine::create_keyring(&home.path("keyring.json")).unwrap();
        Some(home)
    }

    /// Sets a variable for every command.
    pub fn with(mut self, name: &str, value: impl Into<String>) -> Self {
        self.variables.push((name.into(), value.into()));
        self
    }

    /// The same store, by a URL that leaves the password to be found elsewhere.
    pub fn without_password(mut self) -> Self {
        self.variables
            .iter_mut()
            .for_each(|(_, value)| *value = value.replace(":stillso@", "@"));
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }

    /// STILLSO_BIN names another build to test.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(
            std::env::var_os("STILLSO_BIN").unwrap_or(env!("CARGO_BIN_EXE_stillso").into()),
        );
        for name in [
            "STILLSO_STORE",
            "STILLSO_KEY",
            "STILLSO_KEYRING",
            "STILLSO_CONFIG",
            "CLICOLOR_FORCE",
            "CLAUDE_PROJECT_DIR",
        ] {
            command.env_remove(name);
        }
        command
            .args(args)
            .current_dir(self.folder.path())
            .env("STILLSO_HOME", self.folder.path());
        command
            .env("STILLSO_ACTOR", "ada")
            .env("STILLSO_TIME_ZONE", "UTC")
            .envs(self.variables.iter().cloned());
        command
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        self.feed(args, "")
    }

    /// Runs a command with `input` as its standard input.
    pub fn feed(&self, args: &[&str], input: impl AsRef<[u8]>) -> Ran {
        let mut command = self.command(args);
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref());
        let output = std::thread::scope(|threads| {
            threads.spawn(move || drop(stdin.write_all(input)));
            child.wait_with_output().unwrap()
        });
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran {
            status: output.status.code().unwrap_or(-1),
            out: text(output.stdout),
            err: text(output.stderr),
        }
    }

    /// The standard output of a command that must succeed.
    #[track_caller]
    pub fn ok(&self, args: &[&str]) -> String {
        let ran = self.run(args);
        assert_eq!(ran.status, 0, "{args:?}: {ran:?}");
        ran.out
    }

    /// The reply of a command that must succeed.
    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Value {
        serde_json::from_str(&self.ok(&[&["--json"], args].concat())).unwrap()
    }

    pub fn pipe(&self) -> Pipe {
        Pipe::start(&mut self.command(&["pipe"]))
    }
}

/// A running `stillso pipe`, which is killed when it is dropped.
pub struct Pipe {
    pub child: Child,
    replies: BufReader<ChildStdout>,
}

impl Pipe {
    pub fn start(command: &mut Command) -> Self {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        Self {
            replies: BufReader::new(child.stdout.take().unwrap()),
            child,
        }
    }

    /// The reply to one line, or `None` if the process has ended.
    pub fn send(&mut self, line: impl AsRef<[u8]>) -> Option<Value> {
        self.child
            .stdin
            .as_mut()?
            .write_all(&[line.as_ref(), b"\n"].concat())
            .ok()?;
        let mut reply = String::new();
        self.replies.read_line(&mut reply).ok()?;
        serde_json::from_str(&reply).ok()
    }

    /// The reply to a request that must succeed.
    #[track_caller]
    pub fn call(&mut self, op: &str, mut request: Value) -> Value {
        request["op"] = op.into();
        let reply = self.send(request.to_string()).expect("the process ended");
        assert!(reply.get("error").is_none(), "{op}: {reply}");
        reply
    }
}

impl Drop for Pipe {
    fn drop(&mut self) {
        drop(self.child.kill());
        drop(self.child.wait());
    }
}

/// One field of each object in a list, as text.
#[track_caller]
pub fn column(list: &Value, field: &str) -> Vec<String> {
    let cells = list.as_array().unwrap().iter().map(|item| &item[field]);
    cells
        .map(|cell| cell.as_str().map_or_else(|| cell.to_string(), Into::into))
        .collect()
}
