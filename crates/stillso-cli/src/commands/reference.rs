//! Do the pages under `docs/reference` say what the code does?
//!
//! They are made from the command, the table of operations and the configuration's schema.
//! `STILLSO_REWRITE_DOCS=1 cargo test --lib reference` writes them anew.

use std::collections::BTreeMap;
use std::path::Path;

use clap::{Arg, Command};
use serde_json::{Value, json};
use stillso::ops::OPERATIONS;
use stillso_host::config::{File, VARIABLES, variable};

use super::fields::{Shape, described, fields};
use super::topics;

fn keep_true(name: &str, title: &str, body: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../docs/reference")
        .join(name);
    let made =
        "<!-- Generated. To rewrite it: STILLSO_REWRITE_DOCS=1 cargo test --lib reference -->";
    let page = format!("# {title}\n\n{made}\n\n{}\n", body.trim_end());
    if variable("STILLSO_REWRITE_DOCS").is_some() {
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, &page).unwrap();
    }
    let kept = std::fs::read_to_string(&path)
        .unwrap_or_default()
        .replace("\r\n", "\n");
    assert!(kept == page, "docs/reference/{name} is out of date. {made}");
}

fn table<const N: usize>(header: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let line = |row: [String; N]| {
        format!(
            "| {} |\n",
            row.map(|cell| cell.replace('|', "\\|").replace('\n', " "))
                .join(" | ")
        )
    };
    let rows: String = rows.into_iter().map(line).collect();
    if rows.is_empty() {
        rows
    } else {
        format!(
            "{}|{}\n{rows}\n",
            line(header.map(Into::into)),
            "---|".repeat(N)
        )
    }
}

fn arguments(command: &Command, global: bool) -> String {
    let row = |arg: &Arg| {
        let choices: Vec<_> = arg
            .get_possible_values()
            .iter()
            .map(|value| format!("`{}`", value.get_name()))
            .collect();
        let mut meaning = arg.get_help().map(ToString::to_string).unwrap_or_default();
        meaning.extend((!meaning.is_empty() && !meaning.ends_with(['.', ']'])).then_some('.'));
        if arg.get_action().takes_values() && !arg.is_hide_possible_values_set() {
            meaning
                .extend((!choices.is_empty()).then(|| format!(" One of {}.", choices.join(", "))));
            meaning.extend(
                arg.get_default_values()
                    .first()
                    .map(|value| format!(" By default, `{}`.", value.display())),
            );
        }
        [format!("`{arg}`"), meaning.trim().into()]
    };
    let shown =
        |arg: &&Arg| arg.is_global_set() == global && !arg.is_hide_set() && arg.get_id() != "help";
    table(
        ["Argument", "Meaning"],
        command.get_arguments().filter(shown).map(row),
    )
}

fn section(command: &Command) -> String {
    if command.has_subcommands() {
        return command
            .get_subcommands()
            .filter(|inner| inner.get_name() != "help")
            .map(section)
            .collect();
    }
    let texts = [command.get_about(), command.get_after_help()]
        .into_iter()
        .flatten();
    let texts: String = texts
        .map(|text| format!("{}.\n\n", text.to_string().trim_end_matches('.')))
        .collect();
    let (name, usage) = (
        command.get_bin_name().unwrap(),
        command.clone().render_usage().to_string(),
    );
    format!(
        "### {name}\n\n```text\n{}\n```\n\n{texts}{}",
        usage.trim_start_matches("Usage: "),
        arguments(command, false)
    )
}

#[test]
fn the_command_reference_is_true() {
    let mut root = super::command(|_| true);
    root.build();
    let mut body = String::from(
        "Results go to standard output, and notes and errors to standard error. With `--json`, the reply or the error\n\
         is one line of JSON on standard output.\n\n\
         The status is 0 on success, 2 for a misspelt command line, and 1 for any other failure or for an answer of no:\n\
         `get` found nothing, `check` is not safe, or `verify` found problems.\n\n\
         A `VALUE` is JSON if it parses as JSON, and else text. A number that JSON would rewrite, such as `1.10`, stays\n\
         text. A `JSON|FILE` is JSON, a file's path (with or without `@`), or `-` for standard input. A `TIME` is\n\
         RFC 3339, or a date, which means its first instant in UTC.\n\n## Global options\n\n",
    );
    body += &arguments(&root, true);
    for (topic, commands) in topics::grouped(&root) {
        body += &format!(
            "## {topic}\n\n{}",
            commands.into_iter().map(section).collect::<String>()
        );
    }
    keep_true("cli.md", "Command reference", &body);
}

/// The name of the object type that a property holds, or holds a list of.
fn named<'a>(property: &'a Value, root: &Value) -> Option<&'a str> {
    let places = [property, &property["items"], &property["anyOf"][0]];
    let name = places
        .into_iter()
        .find_map(|place| place["$ref"].as_str()?.strip_prefix("#/$defs/"))?;
    root["$defs"][name].get("properties").map(|_| name)
}

/// The properties of `object`, whose references lead into `root`.
fn properties(heading: &str, object: &Value, root: &Value) -> String {
    let mut schema = object.clone();
    schema["$defs"] = root["$defs"].clone();
    let rows = fields(&schema).into_iter().map(|field| {
        let link = named(&object["properties"][&field.name], root)
            .map(|name| format!("[{name}](#{})", name.to_lowercase()));
        let shape = match (link, &field.shape) {
            (Some(link), Shape::List(_)) => format!("list of {link}"),
            (link, shape) => link.unwrap_or_else(|| shape.to_string()),
        };
        [
            format!("`{}{}`", field.name, if field.required { "" } else { "?" }),
            shape,
            field.help,
        ]
    });
    table([heading, "Type", "Meaning"], rows)
}

fn types(heading: &str, roots: &[Value]) -> String {
    let mut sections = BTreeMap::new();
    for root in roots {
        for (name, object) in root["$defs"]
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(_, of)| of["properties"].is_object())
        {
            let about = format!("### {name}\n\n{}", described(object));
            sections.insert(
                name,
                format!(
                    "{}\n\n{}",
                    about.trim_end(),
                    properties(heading, object, root)
                ),
            );
        }
    }
    sections.into_values().collect()
}

#[test]
fn the_operation_reference_is_true() {
    let scope: Value = schemars::schema_for!(stillso::Scope).into();
    let mut body = format!(
        "`stillso pipe` takes `{{\"op\": NAME, ...fields}}` on each line, and HTTP takes the fields at `POST /v1/NAME`.\n\
         A field marked `?` may be left out or null. An unknown field is an error. A failure is\n\
         `{{\"error\": {{\"code\", \"message\", \"hint\"}}}}`.\n\n## Fields of every request\n\n{}## Operations\n\n",
        properties("Field", &scope, &scope)
    );
    let mut schemas = Vec::new();
    for op in OPERATIONS {
        let (request, reply) = (op.request_schema(), op.reply_schema());
        let (effect, reach) = (json!(op.effect), json!(op.reach));
        let traits =
            format!("Role: \"{}\". Effect: {effect}. Reach: {reach}.", op.role).replace('"', "`");
        let tables =
            properties("Request", &request, &request) + &properties("Reply", &reply, &reply);
        body += &format!(
            "### `{}`\n\n{}\n\n{traits}\n\n{tables}",
            op.name,
            described(&request)
        );
        schemas.extend([request, reply]);
    }
    let codes: Value = schemars::schema_for!(stillso::ErrorCode).into();
    let code = |code: &Value| [code["const"].to_string().replace('"', "`"), described(code)];
    let codes = table(
        ["Code", "Meaning"],
        codes["oneOf"].as_array().unwrap().iter().map(code),
    );
    keep_true(
        "operations.md",
        "Operation reference",
        &format!(
            "{body}## Types\n\n{}## Errors\n\n{codes}",
            types("Field", &schemas)
        ),
    );
}

#[test]
fn the_configuration_reference_is_true() {
    let schema: Value = schemars::schema_for!(File).into();
    let variables = VARIABLES
        .iter()
        .map(|(name, meaning)| [format!("`{name}`"), meaning.to_string()]);
    let body = format!(
        "A key marked `?` may be left out. [Configuration](../configuration.md) has examples.\n\n\
         ## Keys\n\n{}{}## Environment variables\n\n{}",
        properties("Key", &schema, &schema),
        types("Key", std::slice::from_ref(&schema)),
        table(["Variable", "Meaning"], variables),
    );
    keep_true("configuration.md", "Configuration reference", &body);
}
