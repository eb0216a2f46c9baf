//! How does Python reach the engine?
//!
//! Only JSON crosses, and no work is done while the GIL is held. A failure is raised as `Failure`, whose one
//! argument is the error's JSON; the package turns that into a typed exception.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use pyo3::exceptions::PyException;
use pyo3::prelude::*;
use serde_json::json;
use stillso::{Caller, Error, Result};
use stillso_host::config::Config;
use stillso_host::jq::JqProcess;
use stillso_host::terminal::report_reading;
use stillso_host::worker::{Worker, queued_in};

pyo3::create_exception!(_native, Failure, PyException);

fn raised(error: Error) -> PyErr {
    Failure::new_err(json!(error).to_string())
}

#[pyclass(frozen, module = "stillso._native")]
struct Engine {
    engine: Arc<stillso::Engine>,
    caller: Caller,
    worker: OnceLock<Worker>,
}

#[pymethods]
impl Engine {
    #[new]
    fn new(
        py: Python<'_>,
        actor: String,
        home: Option<PathBuf>,
        store: Option<PathBuf>,
        keyring: Option<PathBuf>,
    ) -> PyResult<Self> {
        let engine = py
            .detach(|| open(home, store.as_deref(), keyring))
            .map_err(raised)?;
        Ok(Self {
            engine: Arc::new(engine),
            caller: Caller::owner(actor),
            worker: OnceLock::new(),
        })
    }

    fn call(&self, py: Python<'_>, op: &str, request: &[u8]) -> PyResult<String> {
        py.detach(|| self.answer(op, request)).map_err(raised)
    }
}

impl Engine {
    fn answer(&self, op: &str, request: &[u8]) -> Result<String> {
        let request = stillso_host::json::parse("the request", request)?;
        let queued = queued_in(&request);
        let reply = self.engine.call(&self.caller, op, request)?;
        if let Some(space) = queued {
            self.worker
                .get_or_init(|| {
                    Worker::on_demand(self.engine.clone(), self.caller.clone(), report_reading)
                })
                .wake(&space);
        }
        Ok(reply.to_string())
    }
}

impl Drop for Engine {
    /// Waiting for queued work can take long, so other Python threads go on meanwhile.
    fn drop(&mut self) {
        if let Some(worker) = self.worker.take() {
            Python::try_attach(|py| py.detach(|| drop(worker)));
        }
    }
}

fn open(
    home: Option<PathBuf>,
    store: Option<&Path>,
    keyring: Option<PathBuf>,
) -> Result<stillso::Engine> {
    let mut config = home.map_or_else(Config::load, Config::at)?;
    if let Some(store) = store {
        config.use_store(store)?;
    }
    config.keyring = keyring.or(config.keyring);
    config.open()
}

/// Names the command line that runs [`run`], as this process's own program is the interpreter.
#[pyfunction]
fn set_command(program: PathBuf, leading: Vec<OsString>) {
    JqProcess::new(program, leading).make_own();
}

/// Runs the `stillso` command, and gives its exit status.
#[pyfunction]
fn run(py: Python<'_>, args: Vec<OsString>) -> u8 {
    py.detach(|| stillso_cli::main(args))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{Engine, Failure, run, set_command};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
