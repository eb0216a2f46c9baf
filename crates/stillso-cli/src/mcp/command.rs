//! How does an MCP client start Stillso?
//!
//! Standard output carries the protocol and nothing else. The process ends when its input does.

use std::fmt::Display;

use clap::{Arg, ArgMatches, Command};
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use stillso::{Error, ErrorCode, Result, Role, Scope};

use super::lines::Lines;
use super::{Connection, new_session};
use crate::app::App;
use crate::commands::input::switch;
use crate::project::project;

pub(crate) fn command() -> Command {
    Command::new("mcp")
        .about("Serve one user's memory to an MCP client, on standard input and output")
        .args([
            switch(
                "all-tools",
                "Offer every operation on the user's memory, erasure among them",
            ),
            switch("read-only", "Offer only the tools that read"),
            switch(
                "no-project",
                "Take no project from the current git repository",
            )
            .conflicts_with("project"),
            Arg::new("session")
                .long("session")
                .value_name("NAME")
                .help("The default session [default: a new one]"),
        ])
}

pub(crate) fn run(app: &App, flags: &ArgMatches) -> Result<u8> {
    let (mut caller, mut scope, all_tools) = (
        app.caller.clone(),
        app.scope.clone(),
        flags.get_flag("all-tools"),
    );
    caller.role = match flags.get_flag("read-only") {
        true => Role::Reader,
        false if all_tools || scope.shared => Role::Admin,
        false => Role::Writer,
    };
    caller.tenant = Some(
        scope
            .tenant
            .get_or_insert_with(|| Scope::DEFAULT_NAME.into())
            .clone(),
    );
    scope.user.get_or_insert_with(|| Scope::DEFAULT_NAME.into());
    if !flags.get_flag("no-project") {
        scope.project = scope
            .project
            .or_else(|| project(&std::env::current_dir().ok()?));
    }
    let session = flags
        .get_one("session")
        .cloned()
        .map_or_else(new_session, Ok)?;
    // `app` keeps the engine too, so it is dropped after the runtime.
    let engine = app.engine()?;
    let call = move |caller: &_, op: &str, request| engine.call(caller, op, request);
    let connection = Connection::new(call, caller, scope, session, all_tools);

    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .map_err(|cause| failed(&cause))?;
    let result = runtime.block_on(converse(connection));
    runtime.shutdown_background();
    result.map(|()| 0)
}

async fn converse(connection: Connection) -> Result<()> {
    match connection.serve(Lines::open()).await {
        Ok(running) => running
            .waiting()
            .await
            .map(drop)
            .map_err(|cause| failed(&cause)),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        // The cause would quote the client's message.
        Err(_) => Err(failed(
            &"the client did not open the connection as the protocol asks",
        )),
    }
}

fn failed(cause: &dyn Display) -> Error {
    Error::new(
        ErrorCode::Io,
        format!("MCP: {cause}"),
        "Let an MCP client start this command.",
    )
}
