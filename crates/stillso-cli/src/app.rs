//! What is every command given?
//!
//! The global flags, and the configuration and the engine, each of which opens when it is first needed.

use std::sync::{Arc, OnceLock};

use clap::ArgMatches;
use jiff::tz::TimeZone;
use serde_json::Value;
use stillso::ops::Operation;
use stillso::{Caller, Engine, Error, ErrorCode, Result, Scope};
use stillso_host::config::{Config, variable};

#[derive(Clone)]
pub(crate) struct App {
    /// The space that the global flags name.
    pub scope: Scope,
    /// The store's owner, under the name that `--actor` gives.
    pub caller: Caller,
    pub json: bool,
    config: OnceLock<Result<Config>>,
    engine: OnceLock<Result<Arc<Engine>>>,
}

impl App {
    pub fn new(flags: &ArgMatches) -> Self {
        let text = |name| flags.get_one::<String>(name).cloned();
        let mut scope = Scope::default();
        (scope.tenant, scope.user, scope.agent, scope.run) =
            (text("tenant"), text("user"), text("agent"), text("run"));
        (scope.project, scope.shared) = (text("project"), flags.get_flag("shared"));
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
            engine: OnceLock::new(),
        }
    }

    pub fn config(&self) -> Result<&Config> {
        self.config
            .get_or_init(Config::load)
            .as_ref()
            .map_err(Clone::clone)
    }

    pub fn engine(&self) -> Result<Arc<Engine>> {
        self.engine
            .get_or_init(|| self.config()?.open().map(Arc::new))
            .clone()
    }

    /// The user's time zone. Until the store is open, or if it fails, the machine's.
    pub fn zone(&self) -> TimeZone {
        let own = self.engine.get().and_then(|engine| {
            engine
                .as_ref()
                .ok()?
                .time_zone(&self.caller, &self.scope)
                .ok()
        });
        own.or_else(|| TimeZone::get(&self.config().ok()?.time_zone).ok())
            .unwrap_or(TimeZone::UTC)
    }

    /// Runs a request in the space that the global flags name.
    pub fn run<O: Operation>(&self, request: &O) -> Result<O::Reply> {
        self.engine()?.run(&self.caller, &self.scope, request)
    }

    /// Runs an operation by its name, for a request that came as JSON or from the table's own flags.
    pub fn call(&self, op: &str, request: Value) -> Result<Value> {
        self.engine()?.call(&self.caller, op, self.scoped(request))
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
            .filter(|(_, value)| value.is_string() || value == true)
        {
            if fields.get(&name).is_none_or(Value::is_null) {
                fields.insert(name, value);
            }
        }
    }
    request
}

/// The reply of `O`, from the JSON that calling it by name gave. A reply that holds a `Hit` cannot be read so.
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
