//! What does a PostgreSQL connection string say?
//!
//! libpq takes a URL or a list of `keyword=value`, and so does this. The driver's own parser knows few of the keywords
//! about TLS, so both forms are read here, and it is handed only those that it knows.
//!
//! ```text
//! postgres://ana:p%40ss@db:5433/memory?sslmode=require
//! host=db port=5433 user=ana password='p@ss' dbname=memory sslmode=require
//! ```

use std::collections::BTreeMap;
use std::fmt;
use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex::Regex;

use crate::model::{Error, ErrorCode, Result};

/// One `keyword=value`, whose value is quoted or bare. In both, a backslash escapes.
static PAIR: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s)^\s*(\w+)\s*=\s*(?:'((?:[^'\\]|\\.)*)'|((?:[^\s'\\]|\\.)(?:[^\s\\]|\\.)*|$))")
        .expect("a pattern")
});
static ESCAPE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?s)\\(.)").expect("a pattern"));

/// A text that starts with one of these and `=` is a connection string, and no file's name.
const OPENERS: [&str; 11] = [
    "host", "hostaddr", "port", "dbname", "user", "password", "passfile", "sslmode", "service",
    "server", "options",
];

/// The parameters of a connection, by libpq's keywords. It is shown without its password.
#[doc(hidden)]
#[derive(Clone, Default, PartialEq)]
pub struct Conninfo(BTreeMap<String, String>);

impl Conninfo {
    pub(super) fn is_one(text: &str) -> bool {
        let opener = text
            .split_once('=')
            .map(|(keyword, _)| keyword.trim().to_lowercase());
        after_scheme(text).is_some()
            || opener.is_some_and(|it| {
                OPENERS.contains(&&*it) || it.starts_with("ssl") || text.contains(" password=")
            })
    }

    pub fn parse(text: &str) -> Result<Self> {
        let pairs = after_scheme(text).map_or_else(|| keywords(text), url).ok_or_else(|| {
            let hint = "Write it like postgres://user:password@host/database?sslmode=verify-full, with % escapes in the password.";
            Error::new(ErrorCode::InvalidConfig, "the store's URL is not valid", hint)
        })?;
        Ok(Self(
            pairs
                .into_iter()
                .filter(|(_, value)| !value.is_empty())
                .collect(),
        ))
    }

    pub fn get(&self, keyword: &str) -> Option<&str> {
        self.0.get(keyword).map(String::as_str)
    }

    pub fn take(&mut self, keyword: &str) -> Option<String> {
        self.0.remove(keyword)
    }

    /// Sets a parameter that is not set yet.
    pub fn fill(&mut self, keyword: &str, value: impl Into<String>) {
        self.0.entry(keyword.into()).or_insert_with(|| value.into());
    }

    /// All of it, the password too, as a list of keywords.
    pub fn spelt_out(&self) -> String {
        let pair = |(keyword, value): (&String, &String)| {
            format!(
                "{keyword}='{}' ",
                value.replace('\\', r"\\").replace('\'', r"\'")
            )
        };
        self.0.iter().map(pair).collect()
    }
}

impl fmt::Display for Conninfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let part = |before: &str, keyword| {
            self.get(keyword)
                .map(|value| format!("{before}{value}"))
                .unwrap_or_default()
        };
        write!(
            f,
            "postgres://{}{}{}",
            part("", "host"),
            part(":", "port"),
            part("/", "dbname")
        )
    }
}

fn after_scheme(text: &str) -> Option<&str> {
    text.strip_prefix("postgres://")
        .or(text.strip_prefix("postgresql://"))
}

fn keywords(mut text: &str) -> Option<Vec<(String, String)>> {
    let mut pairs = Vec::new();
    while !text.trim().is_empty() {
        let (whole, [keyword, value]) = PAIR.captures(text)?.extract();
        // In "Host=db;Password=x", which is another driver's form, the password would be shown as the host.
        if keyword.contains(char::is_uppercase) || keyword != "password" && value.contains(';') {
            return None;
        }
        pairs.push((keyword.into(), ESCAPE.replace_all(value, "$1").into()));
        text = &text[whole.len()..];
    }
    Some(pairs)
}

fn url(rest: &str) -> Option<Vec<(String, String)>> {
    let (address, query) = rest.split_once('?').unwrap_or((rest, ""));
    let (person, place) = address.rsplit_once('@').unwrap_or(("", address));
    let (user, password) = person.split_once(':').unwrap_or((person, ""));
    let (servers, database) = place.split_once('/').unwrap_or((place, ""));
    let (hosts, ports): (Vec<_>, Vec<_>) = servers
        .split(',')
        .map(|server| {
            server
                .rsplit_once(':')
                .filter(|_| !server.ends_with(']'))
                .unwrap_or((server, ""))
        })
        .map(|(host, port)| (host.trim_matches(['[', ']']), port))
        .unzip();
    // A password with a bare `?` has been cut there, and its start has been taken for a port.
    if ports
        .iter()
        .any(|port| !port.is_empty() && port.parse::<u16>().is_err())
    {
        return None;
    }
    let (hosts, ports) = (
        hosts.join(","),
        if ports.concat().is_empty() {
            String::new()
        } else {
            ports.join(",")
        },
    );
    let given = [
        ("user", user),
        ("password", password),
        ("host", &hosts),
        ("port", &ports),
        ("dbname", database),
    ];
    let options = query
        .split('&')
        .filter(|option| !option.is_empty())
        .map(|option| option.split_once('='));
    let decoded = |text| Some(percent_decode_str(text).decode_utf8().ok()?.into_owned());
    let pair = |(keyword, value)| match (keyword, value) {
        ("ssl", "true") => Some(("sslmode".into(), "require".into())),
        _ if !keyword
            .bytes()
            .all(|byte| byte.is_ascii_lowercase() || byte == b'_') =>
        {
            None
        }
        _ => Some((keyword.into(), decoded(value)?)),
    };
    given
        .into_iter()
        .map(Some)
        .chain(options)
        .map(|it| pair(it?))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_forms_say_the_same_and_neither_shows_its_password() {
        let url = Conninfo::parse(
            "postgresql://ana:p%40s's@%2Frun%2Fmy%20pg:5433/memory?sslmode=require",
        )
        .unwrap();
        let list = r"host='/run/my pg' port = 5433 user=ana password='p@s\'s' dbname=memory sslmode=require";
        assert!(
            url == Conninfo::parse(list).unwrap()
                && url == Conninfo::parse(&url.spelt_out()).unwrap()
        );
        assert_eq!(url.to_string(), "postgres:///run/my pg:5433/memory");
        let several = Conninfo::parse("postgres://[::1],db:6/x").unwrap();
        assert_eq!(
            (several.get("host"), several.get("port")),
            (Some("::1,db"), Some(",6"))
        );
    }

    #[test]
    fn a_string_that_would_show_its_password_is_refused() {
        for text in [
            "Host=db;Password=hunter2",
            "host=db;password=hunter2",
            "postgres://ana:hunter2?x@db/y",
            "host='db password=hunter2",
        ] {
            assert!(Conninfo::is_one(text));
            assert!(
                Conninfo::parse(text).is_err_and(|error| !error.message.contains("hunter2")),
                "{text}"
            );
        }
        assert!(!Conninfo::is_one("data/a=b.db"));
    }
}
