//! Where do a command's operations run?
//!
//! On an engine in this process, or on a server. Both are called by an operation's name and JSON, so no command knows
//! which it has.

use std::sync::Arc;

use serde_json::Value;
use stillso::{Caller, Engine, Result};
use stillso_host::config::Config;
use stillso_host::remote::Server;

#[derive(Clone)]
pub(crate) enum Memory {
    Local(Arc<Engine>),
    Remote(Server),
}

impl Memory {
    pub fn open(config: &Config) -> Result<Self> {
        match &config.server {
            Some(server) => Ok(Self::Remote(server.clone())),
            None => config.open().map(|engine| Self::Local(Arc::new(engine))),
        }
    }

    pub fn call(&self, caller: &Caller, op: &str, request: Value) -> Result<Value> {
        match self {
            Self::Local(engine) => engine.call(caller, op, request),
            Self::Remote(server) => server.call(caller, op, &request),
        }
    }
}
