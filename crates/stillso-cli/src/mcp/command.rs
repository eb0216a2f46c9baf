//! How does an MCP client start Stillso?
//!
//! Standard output carries the protocol and nothing else. The process ends when its input does.

use std::fmt::Display;

use clap::{Arg, ArgMatches, Command};
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use stillso::{Error, ErrorCode, Result, Role, Scope};
use stillso_host::config::path_variable;

use super::lines::Lines;
use super::{Connection, default_session};
use crate::app::App;
use crate::commands::input::switch;
use crate::project::Place;

pub(crate) fn command() -> Command {
    Command::new("mcp")
        .about("Serve one user's memory to an MCP client, on standard input and output")
        .args([
            switch(
                "all-tools",
                "Offer every operation on the user's memory, erasure among them",
            ),
            switch("read-only", "Offer only the tools that read"),
            Arg::new("session")
                .long("session")
                .value_name("NAME")
                .help("The default session [default: the project's own]"),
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
    // A server's key says whose memory it is.
    if !app.is_remote() {
        caller.tenant = Some(
            scope
                .tenant
                .get_or_insert_with(|| Scope::DEFAULT_NAME.into())
                .clone(),
        );
        scope.user.get_or_insert_with(|| Scope::DEFAULT_NAME.into());
        caller.groups.extend(scope.team.clone());
    }
    // Claude Code may start this before its hook has first run in a folder that is no repository.
    let began = path_variable("CLAUDE_PROJECT_DIR").filter(|_| app.finds_project());
    scope.project = scope.project.or_else(|| {
        Some(
            Place::of_repository(began.as_ref()?)
                .or(Place::of_folder(&began?))?
                .project,
        )
    });
    let session = flags
        .get_one("session")
        .cloned()
        .unwrap_or_else(|| default_session(&scope));
    // `app` keeps the engine too, so it is dropped after the runtime.
    let (memory, place) = (app.memory()?, app.place.clone());
    let is_excluded = place
        .as_ref()
        .map_or(Ok(false), |place| app.excludes(&place.root))?;
    caller.role = if is_excluded {
        Role::Reader
    } else {
        caller.role
    };
    let call = move |caller: &_, op: &str, mut request: serde_json::Value| {
        // The agent may check out another branch while this runs.
        if let Some(now) = place
            .as_ref()
            .and_then(|place| Place::of_repository(&place.root))
        {
            request["branch"] = now.branch.into();
        }
        memory.call(caller, op, request)
    };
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
