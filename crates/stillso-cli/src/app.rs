//! What is every command given?
//!
//! The global flags, and the configuration and the engine, each of which opens when it is first needed.

use std::sync::{Arc, OnceLock};

use clap::{Arg, ArgAction, ArgMatches};
use serde_json::Value;
use stillso::{Caller, Engine, Result, Scope};

use crate::config::{Config, variable};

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
    pub fn flags() -> impl Iterator<Item = Arg> {
        let text = |name, help| Arg::new(name).long(name).value_name("NAME").help(help);
        let switch = |name, help| {
            Arg::new(name)
                .long(name)
                .action(ArgAction::SetTrue)
                .help(help)
        };
        let flags = [
            text(
                "tenant",
                "The organisation or application [default: default]",
            ),
            text("user", "Whose memory it is [default: default]"),
            text("agent", "Use one agent's memory, apart from the user's own"),
            text("run", "Use one run's memory, apart from the user's own"),
            text(
                "project",
                "Label what is written, and hide other projects' items from what is read",
            ),
            switch(
                "shared",
                "Use the tenant's shared space, which every user reads",
            ),
            text(
                "actor",
                "The name that the log records [default: your login name]",
            ),
            switch("json", "Print the reply, or the error, as JSON"),
        ];
        flags
            .into_iter()
            .map(|flag| flag.global(true).help_heading("Global options"))
    }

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

    /// Runs an operation in the space that the global flags name.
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
