//! What do libpq's variables and files add to a PostgreSQL store's URL?
//!
//! Whatever the URL leaves out, as they would for `psql`. Somebody who has set `PGSSLMODE=require` has asked for
//! encryption, and must get it.

use std::path::{Path, PathBuf};

use stillso::{Conninfo, Result};

use super::{invalid, variable};

/// Each variable, and its keyword. One whose keyword the engine cannot honour is refused there, and never ignored.
const VARIABLES: [(&str, &str); 24] = [
    ("PGHOST", "host"),
    ("PGHOSTADDR", "hostaddr"),
    ("PGPORT", "port"),
    ("PGDATABASE", "dbname"),
    ("PGUSER", "user"),
    ("PGPASSWORD", "password"),
    ("PGPASSFILE", "passfile"),
    ("PGSERVICE", "service"),
    ("PGOPTIONS", "options"),
    ("PGAPPNAME", "application_name"),
    ("PGCONNECT_TIMEOUT", "connect_timeout"),
    ("PGTARGETSESSIONATTRS", "target_session_attrs"),
    ("PGLOADBALANCEHOSTS", "load_balance_hosts"),
    ("PGCHANNELBINDING", "channel_binding"),
    ("PGREQUIREAUTH", "require_auth"),
    ("PGREQUIREPEER", "requirepeer"),
    ("PGGSSENCMODE", "gssencmode"),
    ("PGSSLMODE", "sslmode"),
    ("PGSSLNEGOTIATION", "sslnegotiation"),
    ("PGSSLROOTCERT", "sslrootcert"),
    ("PGSSLCERT", "sslcert"),
    ("PGSSLKEY", "sslkey"),
    ("PGSSLCRL", "sslcrl"),
    ("PGSSLMINPROTOCOLVERSION", "ssl_min_protocol_version"),
];

/// The files in `~/.postgresql` that count when they are there.
const FILES: [(&str, &str); 3] = [
    ("root.crt", "sslrootcert"),
    ("postgresql.crt", "sslcert"),
    ("postgresql.key", "sslkey"),
];

pub(super) fn completed(url: &str) -> Result<String> {
    let (mut given, home) = (Conninfo::parse(url)?, dirs::home_dir().unwrap_or_default());
    for (name, keyword) in VARIABLES {
        variable(name)
            .into_iter()
            .for_each(|value| given.fill(keyword, value));
    }
    if variable("PGREQUIRESSL").is_some_and(|set| set == "1") {
        given.fill("sslmode", "require");
    }
    for (name, keyword) in FILES {
        let file = Some(home.join(".postgresql").join(name)).filter(|file| file.is_file());
        file.into_iter()
            .for_each(|file| given.fill(keyword, file.to_string_lossy()));
    }
    let passwords = given
        .take("passfile")
        .map_or_else(|| home.join(".pgpass"), PathBuf::from);
    if given.get("password").is_none()
        && let Some(password) = password_in(&passwords, &given)?
    {
        given.fill("password", password);
    }
    Ok(given.spelt_out())
}

/// The password of the first line, `host:port:database:user:password`, that fits the connection.
fn password_in(file: &Path, given: &Conninfo) -> Result<Option<String>> {
    let Ok(lines) = std::fs::read_to_string(file) else {
        return Ok(None);
    };
    let user = given
        .get("user")
        .map(String::from)
        .or_else(|| variable("USER"))
        .unwrap_or_default();
    let first = |keyword| {
        given
            .get(keyword)
            .and_then(|list| list.split(',').next())
            .filter(|it| !it.is_empty())
    };
    let host = first("host")
        .or(first("hostaddr"))
        .filter(|host| !host.starts_with('/'));
    let ours = [
        host.unwrap_or("localhost"),
        first("port").unwrap_or("5432"),
        given.get("dbname").unwrap_or(&user),
        &user,
    ];
    let fits = |fields: &Vec<String>| {
        fields.len() > ours.len()
            && ours
                .iter()
                .zip(fields)
                .all(|(ours, theirs)| theirs == "*" || theirs == ours)
    };
    let password = lines
        .lines()
        .filter(|line| !line.starts_with('#'))
        .map(fields)
        .find(fits)
        .map(|mut line| line.swap_remove(ours.len()));
    if password.is_some() && is_open_to_others(file) {
        return Err(invalid(
            format!("others can read {}", file.display()),
            "Run `chmod 600` on it.",
        ));
    }
    Ok(password)
}

fn fields(line: &str) -> Vec<String> {
    let (mut fields, mut field, mut letters) = (Vec::new(), String::new(), line.chars());
    while let Some(letter) = letters.next() {
        match letter {
            ':' => fields.push(std::mem::take(&mut field)),
            '\\' => field.extend(letters.next()),
            letter => field.push(letter),
        }
    }
    fields.push(field);
    fields
}

#[cfg(unix)]
fn is_open_to_others(file: &Path) -> bool {
    file.metadata()
        .is_ok_and(|file| std::os::unix::fs::MetadataExt::mode(&file) & 0o077 != 0)
}

#[cfg(not(unix))]
fn is_open_to_others(_: &Path) -> bool {
    false
}
