//! How does an operation of the engine's table run as a command?
//!
//! Its schema gives the flags, the flags give a request in JSON, and the engine checks that as it does any other.

use std::io::IsTerminal;

use clap::{Arg, ArgGroup, ArgMatches, Command};
use serde_json::{Map, Value};
use stillso::ops::{Check, Effect, Get, Operation, Reach, Verify, operation};
use stillso::{Error, Id, Result, Scope};

use super::fields::{described, fields};
use super::{input, topics};
use crate::app::{App, reply_of};
use crate::render;

/// Fields that hold a person's words, and so may come from standard input.
const PROSE: [&str; 6] = ["text", "query", "value", "content", "messages", "policy"];
/// Operations on more than one item that cannot be undone.
const GRAVE: [&str; 4] = ["merge", "erase", "erase_tenant", "destroy_old_keys"];

/// Gives `command` the description and the fields of the operation `op`, apart from those in `except`.
pub(super) fn describe(mut command: Command, op: &str, except: &[&str]) -> Command {
    let Ok(info) = operation(op) else {
        return command;
    };
    let (schema, bare) = (info.request_schema(), topics::positionals(op));
    let mut own = fields(&schema);
    own.retain(|field| {
        !except.contains(&field.name.as_str())
            && !["actor", "confirm"].contains(&field.name.as_str())
    });
    own.sort_by_key(|field| {
        bare.iter()
            .position(|name| *name == field.name)
            .unwrap_or(bare.len())
    });
    for field in own {
        command = match bare.contains(&field.name.as_str()) {
            true => command.arg(field.positional(PROSE.contains(&field.name.as_str()))),
            false => command.args(field.flags()),
        };
    }
    if info.effect != Effect::Read
        && info.reach != Reach::Store
        && !except.contains(&"idempotency_key")
    {
        let help = "A write repeated with the same key within a day is not done again.";
        command = command.arg(
            Arg::new("idempotency_key")
                .long("idempotency-key")
                .value_name("KEY")
                .help(help),
        );
    }
    let fate = (op == "resolve").then(|| {
        ArgGroup::new("fate")
            .args(["accept", "no-accept"])
            .required(true)
    });
    command
        .groups(fate)
        .about(described(&schema))
        .args(GRAVE.contains(&op).then(input::yes))
}

/// The request that the command line spells out.
pub(super) fn request(op: &str, flags: &ArgMatches, except: &[&str]) -> Result<Value> {
    let mut request = Map::new();
    let mut own = fields(&operation(op)?.request_schema());
    own.retain(|field| !except.contains(&field.name.as_str()) && field.name != "confirm");
    for field in own {
        let name = field.name.as_str();
        let prose = PROSE.contains(&name) && topics::positionals(op).contains(&name);
        let needed = field.required || (op == "remember" && !flags.contains_id("facts"));
        let piped = match flags
            .get_raw(name)
            .filter(|_| prose)
            .map(Iterator::collect::<Vec<_>>)
        {
            Some(words) => words == ["-"],
            None if prose && needed && std::io::stdin().is_terminal() => {
                let message = format!("{} is missing", name.to_uppercase());
                return Err(Error::invalid(
                    message,
                    "Give it as an argument, or on standard input.",
                ));
            }
            None => prose && needed,
        };
        let value = if piped {
            Some(field.parse(input::standard_input()?, false)?)
        } else {
            field.value(flags)?
        };
        request.extend(value.map(|value| (field.name, value)));
    }

    // `forget` takes a fact's id where it takes words.
    if op == "forget"
        && request
            .get("query")
            .and_then(Value::as_str)
            .is_some_and(|words| words.parse::<Id>().is_ok())
    {
        let id = request.shift_remove("query");
        request.extend(id.map(|id| ("id".into(), id)));
    }
    if let Ok(Some(key)) = flags.try_get_one::<String>("idempotency_key") {
        request.insert("idempotency_key".into(), key.as_str().into());
    }
    Ok(request.into())
}

/// Runs the operation, and shows its reply. The status is 1 if the reply's answer is no.
pub(super) fn run(app: &App, op: &str, flags: &ArgMatches) -> Result<u8> {
    let mut request = request(op, flags, &[])?;
    // There is nothing to read, remove or copy in a store that is not there.
    let info = operation(op)?;
    if info.effect != Effect::Write || info.reach == Reach::Store {
        app.config()?.require_store()?;
    }
    if let Some(deed) = grave_deed(app, op, &request) {
        input::confirm(flags, &deed)?;
    }
    if matches!(op, "erase_tenant" | "destroy_old_keys") {
        request["confirm"] = true.into();
    }
    let reply = app.call(op, request)?;
    render::show(app, op, &reply)?;
    let yes = match op {
        Verify::NAME => reply_of::<Verify>(reply)?.ok,
        Get::NAME => reply_of::<Get>(reply)?.found,
        Check::NAME => reply_of::<Check>(reply)?.safe,
        _ => true,
    };
    Ok((!yes).into())
}

fn grave_deed(app: &App, op: &str, request: &Value) -> Option<String> {
    let named = |name: &Option<String>| name.clone().unwrap_or_else(|| Scope::DEFAULT_NAME.into());
    match op {
        _ if request["dry_run"] == true => None,
        "erase" if request["filter"].is_string() && std::io::stdin().is_terminal() => {
            Some("erase all that the filter matches".into())
        }
        "erase" if request["all"] != true => None,
        "erase" if app.scope.team.is_some() => Some(format!(
            "erase the space of the team `{}`",
            named(&app.scope.team)
        )),
        "erase" if app.is_remote() && app.scope.user.is_none() && !app.scope.shared => {
            Some("erase the memory of this key's user".into())
        }
        "erase" if app.scope.shared => Some(format!(
            "erase the shared space of the tenant `{}`",
            named(&app.scope.tenant)
        )),
        "erase" => Some(format!(
            "erase the memory of the user `{}`",
            named(&app.scope.user)
        )),
        "merge" => Some(format!(
            "move another user's memory into that of `{}` for good",
            named(&app.scope.user)
        )),
        "erase_tenant" => Some(format!(
            "erase the tenant `{}`, with all its users and keys",
            named(&app.scope.tenant)
        )),
        "destroy_old_keys" => {
            Some("destroy the old root keys, so that no earlier backup can be read".into())
        }
        _ => None,
    }
}
