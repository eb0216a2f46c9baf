//! What is every command given?
//!
//! The global flags, and the configuration and the memory, each of which opens when it is first needed.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use clap::ArgMatches;
use jiff::tz::TimeZone;
use serde_json::{Value, json};
use stillso::ops::{Drained, Operation};
use stillso::{Caller, Engine, Error, ErrorCode, Result, Scope};
use stillso_host::config::{Config, variable};
use stillso_host::worker::{self, Failed};

use crate::memory::Memory;
use crate::project::Place;

#[derive(Clone)]
pub(crate) struct App {
    /// The space that the global flags name.
    pub scope: Scope,
    /// The store's owner, under the name that `--actor` gives.
    pub caller: Caller,
    pub json: bool,
    /// No project is to be taken from the current folder.
    pub no_project: bool,
    /// Where the project was found, if it was.
    pub place: Option<Place>,
    config: OnceLock<Result<Config>>,
    memory: OnceLock<Result<Memory>>,
    /// How long a call to a server may take, if not as long as usual.
    patience: Option<Duration>,
}

impl App {
    pub fn new(flags: &ArgMatches) -> Self {
        let text = |name| flags.get_one::<String>(name).cloned();
        let mut scope = Scope::default();
        (scope.tenant, scope.user, scope.agent, scope.run) =
            (text("tenant"), text("user"), text("agent"), text("run"));
        (scope.project, scope.shared) = (text("project"), flags.get_flag("shared"));
        (scope.branch, scope.team) = (text("branch"), text("team"));
        scope.internal = flags
            .get_flag("internal")
            .then_some(true)
            .or(flags.get_flag("no-internal").then_some(false));
        let actor = text("actor").or_else(|| {
            ["STILLSO_ACTOR", "USER", "USERNAME"]
                .into_iter()
                .find_map(variable)
        });
        let caller = Caller::owner(actor.unwrap_or_else(|| "owner".into()));
        Self {
            scope,
            caller,
            json: flags.get_flag("json"),
            config: OnceLock::new(),
            memory: OnceLock::new(),
            no_project: flags.get_flag("no-project"),
            place: None,
            patience: None,
        }
    }

    pub fn config(&self) -> Result<&Config> {
        self.config
            .get_or_init(Config::load)
            .as_ref()
            .map_err(Clone::clone)
    }

    pub fn is_remote(&self) -> bool {
        self.config().is_ok_and(|config| config.server.is_some())
    }

    /// Gives up on any call to a server after so long. It must come before the first.
    pub fn be_patient_for(&mut self, patience: Duration) {
        self.patience = Some(patience);
    }

    pub fn memory(&self) -> Result<Memory> {
        let open = || match (Memory::open(self.config()?)?, self.patience) {
            (Memory::Remote(server), Some(patience)) => Ok(Memory::Remote(server.within(patience))),
            (memory, _) => Ok(memory),
        };
        self.memory.get_or_init(open).clone()
    }

    /// For the few commands that need the store itself.
    pub fn engine(&self) -> Result<Arc<Engine>> {
        match self.memory()? {
            Memory::Local(engine) => Ok(engine),
            Memory::Remote(_) => self.config()?.open().map(Arc::new),
        }
    }

    /// The user's time zone. Until a local store is open, or if it fails, the machine's.
    pub fn zone(&self) -> TimeZone {
        let own = match self.memory.get() {
            Some(Ok(Memory::Local(engine))) => engine.time_zone(&self.caller, &self.scope).ok(),
            _ => None,
        };
        own.or_else(|| TimeZone::get(&self.config().ok()?.time_zone).ok())
            .unwrap_or(TimeZone::UTC)
    }

    /// Runs a request in the space that the global flags name.
    pub fn run<O: Operation>(&self, request: &O) -> Result<O::Reply> {
        self.run_in(&self.scope, request)
    }

    pub fn run_in<O: Operation>(&self, scope: &Scope, request: &O) -> Result<O::Reply> {
        match self.memory()? {
            Memory::Local(engine) => engine.run(&self.caller, scope, request),
            remote => {
                reply_of::<O>(remote.call(&self.caller, O::NAME, scoped(scope, json!(request)))?)
            }
        }
    }

    /// Runs an operation by its name, for a request that came as JSON or from the table's own flags.
    pub fn call(&self, op: &str, request: Value) -> Result<Value> {
        self.memory()?.call(&self.caller, op, self.scoped(request))
    }

    /// Has the user's queue read, and gives `each` each reply.
    pub fn drain(&self, failed: Failed, each: impl FnMut(Drained)) -> Result<()> {
        match self.memory()? {
            Memory::Local(engine) => {
                worker::drain(&engine, &self.caller, &self.scope, failed, each)
            }
            Memory::Remote(_) => worker::drain_by(|request| self.run(request), failed, each),
        }
    }

    /// `request`, with the global flags for the fields of the space that it leaves out.
    pub fn scoped(&self, request: Value) -> Value {
        scoped(&self.scope, request)
    }
}

/// `request`, with `scope` for the fields of the space that it leaves out.
pub(crate) fn scoped(scope: &Scope, mut request: Value) -> Value {
    if let (Some(fields), Ok(Value::Object(scope))) =
        (request.as_object_mut(), serde_json::to_value(scope))
    {
        for (name, value) in scope
            .into_iter()
            .filter(|(name, value)| !value.is_null() && (value != false || name == "internal"))
        {
            if fields.get(&name).is_none_or(Value::is_null) {
                fields.insert(name, value);
            }
        }
    }
    request
}

/// The reply of `O`, from the JSON that calling it by name gave.
pub(crate) fn reply_of<O: Operation>(reply: Value) -> Result<O::Reply> {
    // serde's message may quote the reply.
    serde_json::from_value(reply).map_err(|_| {
        Error::new(
            ErrorCode::Internal,
            format!("the reply of `{}` cannot be read", O::NAME),
            "This is a fault in Stillso. Please report it.",
        )
    })
}
