//! How is a server started, and its interface printed?

use std::time::Duration;

use clap::{Arg, ArgMatches, Command, value_parser};
use jiff::{Span, SpanRelativeTo};
use stillso::{Error, Result, Scope};

use super::Settings;
use crate::app::App;
use crate::commands::input::switch;

pub(crate) fn serve_command() -> Command {
    let usual = Settings::default();
    let flag = |name, value, help| Arg::new(name).long(name).value_name(value).help(help);
    Command::new("serve")
        .about("Serve every operation over HTTP, and MCP at /mcp, to holders of access keys")
        .args([
            flag(
                "listen",
                "ADDRESS",
                "Where to listen. Port 0 picks a free one",
            )
            .default_value("127.0.0.1:8080"),
            flag("max-body", "BYTES", "The largest request body")
                .value_parser(value_parser!(usize))
                .default_value(usual.max_body.to_string()),
            flag(
                "max-concurrent",
                "N",
                "The most requests worked on at once, of which one tenant gets at most half. Others wait",
            )
            .value_parser(value_parser!(u16).range(1..))
            .default_value(usual.max_concurrent.to_string()),
            flag(
                "rate-limit",
                "N",
                "The most requests a minute for each key. 0 is no limit",
            )
            .value_parser(value_parser!(u32))
            .default_value(usual.rate_limit.to_string()),
            flag(
                "maintain-every",
                "DURATION",
                "Run `maintain` on every space this often, such as 1h",
            )
            .value_parser(period),
            flag(
                "grace",
                "DURATION",
                "How long requests may take to finish after SIGTERM",
            )
            .value_parser(period)
            .default_value(format!("{}s", usual.grace.as_secs())),
            flag("header-timeout", "DURATION", "How long a connection may be idle, or take over a request's headers")
                .value_parser(period)
                .default_value(format!("{}s", usual.header_timeout.as_secs())),
            switch(
                "all-tools",
                "Offer every operation on a user's memory at /mcp",
            ),
            switch("quiet", "Log only the server's own failures"),
        ])
}

fn period(text: &str) -> Result<Duration, &'static str> {
    let signed = text
        .parse()
        .and_then(|span: Span| span.to_duration(SpanRelativeTo::days_are_24_hours()));
    let period = signed
        .and_then(Duration::try_from)
        .ok()
        .filter(|period| !period.is_zero());
    period.ok_or("write a duration such as 30s, 10m, 1h or 1d")
}

pub(crate) fn serve(app: &App, flags: &ArgMatches) -> Result<u8> {
    if app.scope != Scope::default() {
        let hint = "Leave out --tenant, --user and the like. `stillso key create` binds a key to a tenant or a user.";
        return Err(Error::invalid("a server serves the whole store", hint));
    }
    let usual = Settings::default();
    let settings = Settings {
        max_body: flags.get_one("max-body").copied().unwrap_or(usual.max_body),
        max_concurrent: flags
            .get_one("max-concurrent")
            .copied()
            .unwrap_or(usual.max_concurrent),
        rate_limit: flags
            .get_one("rate-limit")
            .copied()
            .unwrap_or(usual.rate_limit),
        maintain_every: flags.get_one("maintain-every").copied(),
        grace: flags.get_one("grace").copied().unwrap_or(usual.grace),
        header_timeout: flags
            .get_one("header-timeout")
            .copied()
            .unwrap_or(usual.header_timeout),
        all_tools: flags.get_flag("all-tools"),
        quiet: flags.get_flag("quiet"),
        ..usual
    };
    let listener = super::bind(flags.get_one::<String>("listen").map_or("", String::as_str))?;
    let proxy = crate::proxy::routes(crate::proxy::Upstream::of(app.config()?));
    super::serve(
        app.engine()?,
        listener,
        settings,
        proxy.merge(crate::inspector::routes()),
    )
    .map(|()| 0)
}

pub(crate) fn openapi_command() -> Command {
    Command::new("openapi").about("Print the OpenAPI document of `stillso serve`")
}

pub(crate) fn openapi(_: &App, _: &ArgMatches) -> Result<u8> {
    stillso_host::terminal::print(format_args!("{:#}", *super::openapi::DOCUMENT)).map(|()| 0)
}
