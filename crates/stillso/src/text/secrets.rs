//! Does this text hold a credential that should never be stored?
//!
//! A secret is known by its issuer's rule or prefix, by the name that it is assigned to, by the flag that it follows or
//! by its checksum. What merely looks random is left alone, because that is what ids and commit hashes look like.

mod accounts;
mod issued;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;
use serde_json::Value;

use crate::model::REDACTED;

/// The fewest bytes of a key that an issuer's rule may know. A text with no such word needs no rules loaded.
const SHORTEST_KEY: usize = 16;
/// How many bytes before a value may say what it is.
const LABEL: usize = 40;
/// A part of any name that a credential goes by.
const CREDENTIALS: [&str; 5] = ["pass", "pwd", "secret", "token", "key"];
/// What a token is called if it only marks a place in a list.
const BOOKMARKS: [&str; 5] = ["page", "next", "cursor", "continuation", "sync"];

/// Prefixes of keys that turn up in an agent's work. They are known even when cut short, which no issuer's rule allows.
const PREFIXES: &str = "sso_ sk- sk_live_ sk_test_ rk_live_ rk_test_ whsec_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- \
    xoxb- xoxp- xoxa- xoxs- xapp- AKIA ASIA AIza ya29. hf_ npm_ pypi- gsk_ xai- SG. shpat_ dop_v1_ eyJ";

/// Each pattern's first group is the secret. They are compiled only for a text that holds their cue.
static PRIVATE_KEY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?s)(-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----(?:.*?-----END [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----|.*))",
    )
});
static URL_PASSWORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"://[^\s:/@]*:([^\s/]+)@"));
static AUTHORIZATION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?i)(?:\bbearer|authorization["']?: *["']?(?:basic|token)) +([\w.~+/=-]{8,})"#)
});
/// A password among a command's arguments.
static ARGUMENT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r#"(?:\b(?:mysql\w*|mariadb[\w-]*)(?:\s[^\n|;&]*?)?\s-p|\b(?:sshpass|(?:docker|podman) login[^\n|;&]*?) -p ?"#,
        r#"|\bredis-cli[^\n|;&]*? -a |\bcurl\b[^|;&]*?\s(?:-u ?|--user[ =])["']?[^\s:"']*:|\s--pass(?:word)? )"#,
        r#"["']?([^\s"'-][^\s"']*)"#,
    ))
});
static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i)(?<name>pass(?:word|wd|phrase|code)|[_-]pass|pwd|secret|token|(?:api|access|secret|private|account)[ _-]?key)",
        r#"(?<link>["']?[ \t]*(?::=|=>|[:=])[ \t]*| (?:for \S+ )?(?:is now|is|was|to):? +)"#,
        r#"(?<value>"[^"\n]+"|'[^'\n]+'|`[^`\n]+`|[^\s"'`]+)"#,
    ))
});

fn pattern(source: &str) -> Regex {
    Regex::new(&format!("(?-u){source}"))
        .expect("the patterns are constants, and the tests compile each")
}

/// Replaces whatever looks like a key, a token, a password, a card number or an IBAN by `[redacted]`.
pub fn redact_secrets(text: &str) -> Cow<'_, str> {
    let mut secrets = find(text);
    if secrets.is_empty() {
        return Cow::Borrowed(text);
    }
    secrets.sort_by_key(|secret| secret.start);
    let mut clean = String::with_capacity(text.len());
    let mut at = 0;
    for secret in secrets {
        if secret.start >= at {
            clean.push_str(&text[at..secret.start]);
            clean.push_str(REDACTED);
        }
        at = at.max(secret.end);
    }
    clean.push_str(&text[at..]);
    Cow::Owned(clean)
}

/// Does what [`redact_secrets`] does to every text in some JSON, and says whether it found any. A field's name may
/// show its value to be a secret. Ids and encoded data stay as they are.
pub fn redact_json(json: &mut Value) -> bool {
    redact_field("", json)
}

fn redact_field(name: &str, value: &mut Value) -> bool {
    let clean = match value {
        Value::Array(items) => {
            return items
                .iter_mut()
                .fold(false, |found, it| redact_field(name, it) | found);
        }
        Value::Object(fields) => {
            // A fact's value goes by its attribute.
            let attribute = fields
                .get("attribute")
                .and_then(Value::as_str)
                .map(String::from);
            return fields.iter_mut().fold(false, |found, (name, value)| {
                let name = attribute
                    .as_ref()
                    .filter(|_| name == "value")
                    .unwrap_or(name);
                redact_field(name, value) | found
            });
        }
        Value::String(text) if is_opaque(name, text) => None,
        Value::String(text) => {
            match serde_json::from_str::<Value>(if name == "arguments" { text } else { "" }) {
                // A tool's arguments must stay JSON.
                Ok(mut inner) => redact_json(&mut inner).then(|| inner.to_string()),
                Err(_) => redacted_under(name, text),
            }
        }
        Value::Number(number) if !is_opaque(name, "") => redacted_under(name, &number.to_string()),
        _ => None,
    };
    clean.map(|clean| *value = clean.into()).is_some()
}

fn is_opaque(name: &str, text: &str) -> bool {
    let is_id = ["id", "signature", "file_data", "encrypted_content"].contains(&name)
        || name.ends_with("_id")
        || name.ends_with("Id");
    let is_encoded = || text.starts_with("data:") || name == "data" && text.len() > 256;
    (is_id || is_encoded()) && !text.contains(' ')
}

fn redacted_under(name: &str, text: &str) -> Option<String> {
    if let Cow::Owned(clean) = redact_secrets(text) {
        return Some(clean);
    }
    let lower = name.to_ascii_lowercase();
    let may_tell = CREDENTIALS.iter().any(|cue| lower.contains(cue));
    let labelled = may_tell.then(|| format!("{name}: {text}"))?;
    let clean = redact_secrets(&labelled);
    Some(clean.strip_prefix(name)?.strip_prefix(": ")?.to_owned()).filter(|clean| clean != text)
}

/// Every range begins and ends beside an ASCII character or an end of the text, so on a character boundary.
fn find(text: &str) -> Vec<Range<usize>> {
    let lower = text.to_ascii_lowercase();
    let mentions = |cues: &[&str]| cues.iter().any(|cue| lower.contains(cue));
    let groups = |regex: &Regex| -> Vec<Range<usize>> {
        regex
            .captures_iter(text.as_bytes())
            .filter_map(|found| Some(found.get(1)?.range()))
            .collect()
    };
    let mut secrets = keys(text);
    secrets.extend(accounts::find(text));
    let may_be_key = |word: &str| word.len() >= SHORTEST_KEY && is_mixed(word);
    if text
        .split(|c: char| !c.is_ascii_alphanumeric() && !"_-".contains(c))
        .any(may_be_key)
    {
        secrets.extend(issued::find(text));
    }
    if mentions(&[" -p", " -a ", " -u", " --user", " --pass"]) {
        let given = groups(&ARGUMENT).into_iter();
        secrets.extend(given.filter(|range| is_argument(text, range)));
    }
    if mentions(&["private key"]) && mentions(&["-----begin"]) {
        secrets.extend(groups(&PRIVATE_KEY));
    }
    if mentions(&["://"]) && mentions(&["@"]) {
        secrets.extend(
            groups(&URL_PASSWORD)
                .into_iter()
                .filter(|range| !is_placeholder(&text[range.clone()])),
        );
    }
    if mentions(&["bearer ", "authorization"]) {
        secrets.extend(
            groups(&AUTHORIZATION)
                .into_iter()
                .filter(|range| is_mixed(&text[range.clone()])),
        );
    }
    if mentions(&CREDENTIALS) {
        secrets.extend(
            ASSIGNMENT
                .captures_iter(text.as_bytes())
                .filter_map(|found| {
                    let part = |name| found.name(name).map(|part| part.range());
                    assigned(
                        text,
                        (label(&lower, part("name")?.start), &lower[part("name")?]),
                        &text[part("link")?],
                        part("value")?,
                    )
                }),
        );
    }
    secrets
}

/// The few words before `at`.
fn label(text: &str, at: usize) -> &str {
    &text[text.ceil_char_boundary(at.saturating_sub(LABEL))..at]
}

/// "Use --password to log in" speaks of the flag, and gives it nothing.
fn is_argument(text: &str, range: &Range<usize>) -> bool {
    let value = &text[range.clone()];
    let is_prose = text[..range.start].ends_with("--password ")
        && value.bytes().all(|b| b.is_ascii_lowercase());
    !is_placeholder(value) && !is_prose
}

/// Words that are secrets by their prefix, or that look random and are called a key.
fn keys(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut end = 0;
    for run in text
        .as_bytes()
        .split(|&byte| !(byte.is_ascii_alphanumeric() || b"_-.".contains(&byte)))
    {
        let start = end;
        end += run.len() + 1;
        if run.len() < 20 {
            continue;
        }
        let word = text[start..start + run.len()].trim_end_matches('.');
        let is_issued = PREFIXES
            .split_whitespace()
            .filter_map(|prefix| word.strip_prefix(prefix))
            .any(|body| {
                // A long unbroken run tells a key from a name such as "sk-learn-tutorial-part-2".
                body.split(['-', '_', '.']).any(|part| {
                    part.len() >= 16 && (is_mixed(part) || !part.contains(char::is_lowercase))
                }) || is_random(body)
            });
        // In a path, a random word is the id of a page; beside "+" or "/", it is a piece of encoded data.
        let is_apart = !text[..start].ends_with(['/', '+'])
            && !text[start + run.len()..].starts_with(['/', '+']);
        let is_called_one = || {
            let label = label(text, start).to_ascii_lowercase();
            CREDENTIALS.iter().any(|cue| label.contains(cue))
                && !BOOKMARKS.iter().any(|cue| label.contains(cue))
        };
        let looks_like_one = is_apart && word.len() >= 32 && !word.contains('.') && is_random(word);
        if is_issued || looks_like_one && is_called_one() {
            found.push(start..start + word.len());
        }
    }
    found
}

/// The secret in `name`, `link`, `value`, unless that reads as prose or as code that fetches one.
fn assigned(
    text: &str,
    (before, name): (&str, &str),
    link: &str,
    value: Range<usize>,
) -> Option<Range<usize>> {
    let raw = &text[value.clone()];
    let is_quoted = raw.starts_with(['"', '\'', '`']);
    let (start, secret) = match is_quoted {
        true => (value.start + 1, &raw[1..raw.len() - 1]),
        false => (
            value.start,
            raw.trim_end_matches(['.', ',', ';', ')', '}', '?']),
        ),
    };
    let is_lookup = !is_quoted
        && (secret.contains(['(', '['])
            || secret.contains("env.")
            || secret.starts_with(['/', '~', '=']));
    if is_placeholder(secret) || (is_lookup && !secret.contains(['!', '@', '#', '%', '^', '*'])) {
        return None;
    }
    let is_secret = if name.contains("pass") || name == "pwd" {
        let ends_line = text[value.end..]
            .chars()
            .next()
            .is_none_or(|next| matches!(next, '\n' | '\r'));
        let is_word = secret.chars().all(|c| c.is_alphabetic() || c == '-') && !is_mixed(secret);
        // "My password is swordfish." gives one away. "My password is expired." does not.
        let is_stated = (before.ends_with("my ") || before.ends_with("our "))
            && link.contains(" is")
            && (ends_line || secret.len() < raw.len())
            && !describes_one(secret);
        is_quoted
            || is_stated
            || link.contains('=')
            || (link.contains(':') && ends_line)
            || (!is_word && secret.len() >= 4)
    } else {
        let called = before.trim_end_matches(['_', '-', ' ']);
        !BOOKMARKS.iter().any(|cue| called.ends_with(cue))
            && secret.len() >= 8
            && !secret.contains(' ')
            && (is_mixed(secret) || (is_quoted && secret.len() >= 16))
    };
    is_secret.then_some(start..start + secret.len())
}

/// Whether a word says how a password is, and not what it is.
fn describes_one(word: &str) -> bool {
    const STATES: &str = "blank broken correct empty fine gone incorrect insecure invalid long lost new okay right safe \
        secure short strong weak wrong";
    word.len() < 4
        || word.ends_with("ed")
        || word.ends_with("ing")
        || STATES
            .split_whitespace()
            .any(|state| word.eq_ignore_ascii_case(state))
}

fn is_placeholder(value: &str) -> bool {
    const WORDS: [&str; 10] = [
        "", "str", "string", "none", "null", "true", "false", "required", "optional", "password",
    ];
    let is_variable = value
        .strip_prefix('$')
        .is_some_and(|name| !name.contains(char::is_lowercase) || name.starts_with(['{', '(']));
    is_variable
        || value.starts_with(['<', '{'])
        || value.starts_with(REDACTED)
        || value.bytes().all(|byte| b"*.x".contains(&byte))
        || WORDS.iter().any(|word| value.eq_ignore_ascii_case(word))
}

/// Letters with digits, or capitals scattered as in no word.
fn is_mixed(word: &str) -> bool {
    let count = |test: fn(&u8) -> bool| word.bytes().filter(test).count();
    let (upper, lower) = (count(u8::is_ascii_uppercase), count(u8::is_ascii_lowercase));
    (count(u8::is_ascii_digit) > 0 && upper + lower > 0)
        || (upper.min(lower) > 2 && upper.min(lower) * 4 > word.len())
}

/// Whether capitals, small letters and digits alternate more often than in any identifier.
fn is_random(word: &str) -> bool {
    let classes: Vec<_> = word
        .bytes()
        .map(|byte| (byte.is_ascii_uppercase(), byte.is_ascii_digit()))
        .collect();
    let changes = classes.windows(2).filter(|pair| pair[0] != pair[1]).count();
    let has = |test: fn(&u8) -> bool| word.bytes().filter(test).count() * 5 >= word.len();
    has(u8::is_ascii_uppercase)
        && has(u8::is_ascii_lowercase)
        && word.contains(|c: char| c.is_ascii_digit())
        && changes * 2 >= word.len()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn redacts_keys_by_their_look() {
        // Put together here, so that no scanner takes this file for a leak.
        let body = "a1B2c3D4e5F6g7H8i9J0";
        for key in [
            format!("sso_{}_{}", "0a".repeat(8), "1b".repeat(32)),
            format!("sk-ant-api03-{body}_{body}"),
            format!("ghp_{body}"),
            format!("AKIA{}", "QWERTYUI".repeat(2)),
            format!("eyJ{body}.eyJ{body}.{body}"),
            format!("lin_api_{body}{body}"),
            format!(
                "-----BEGIN RSA {0}-----\n{body}\n-----END RSA {0}-----",
                "PRIVATE KEY"
            ),
        ] {
            assert_eq!(
                redact_secrets(&format!("é use {key}. Thanks")),
                "é use [redacted]. Thanks",
                "{key}"
            );
        }
    }

    #[test]
    fn redacts_what_is_between_the_bars() {
        for case in [
            "DB_PASSWORD=|swordfish| make run",
            "password: |swordfish|\nuser: kit",
            "{\"password\": \"|two words|\", \"user\": \"kit\"}",
            "my password is |hunter2|.",
            "the password for staging is |pä55!|",
            "export API_KEY='|0123456789abcdef|'",
            "aws_secret_access_key = |abc/DEF+123456|",
            "postgres://kit:|p@ss|@localhost/db",
            "Authorization: Bearer |abc123def456|",
            "my password is |swordfish|. Why can't I log in?",
            "mysql -u root -p|swordfish| shop",
            "curl -s -u kit:|swordfish| localhost",
            "deploy --password |Tr0ub4dor| --yes",
            "here is the key you need, |a1B2c3D4e5F6g7H8i9J0a1B2c3D4e5F6g7H8|",
            "Charge |4111 1111 1111 1111|, please",
            "my card for the order is |378282246310005|.",
            "Send it to |DE89 3704 0044 0532 0130 00| when you can",
            "iban |gb82west12345698765432|",
        ] {
            let parts: Vec<_> = case.split('|').collect();
            let clean = [parts[0], REDACTED, parts[2]].concat();
            assert_eq!(redact_secrets(&parts.concat()), clean);
            assert_eq!(redact_secrets(&clean), clean);
        }
    }

    #[test]
    fn leaves_the_rest_alone() {
        for text in [
            "fixed in 751bff37182d3f1213fa05d7196b954e230abad9",
            "id 6f1c0c1e-0000-4000-8000-000000000001",
            "The password is required, and the secret is patience.",
            "I forgot my password: can you help?",
            "max_tokens = 4096, token: expired, the bearer certificate",
            "password = os.environ[\"DB\"] or PASSWORD=$DB_PASSWORD",
            "see sk-learn-tutorial-part-2 and AbstractSingletonProxyFactoryBean2Test",
            "My password is wrong. Use --password to set it, or mysql -u root -p shop",
            "order 4111111111111111, parcel 4111 1111 1111 1112, 0.4111111111111111",
            "the sheet a1B2c3D4e5F6g7H8i9J0a1B2c3D4e5F6g7H8, and \"nextPageToken\": \"CiAKGjBpNDd2Nmp2\"",
            "https://example.org:8080/a?to=kit@example.org",
        ] {
            assert!(matches!(redact_secrets(text), Cow::Borrowed(_)), "{text}");
        }
    }

    #[test]
    fn json_loses_its_secrets_and_keeps_its_shape() {
        let with = |card: Value, password: &str| {
            let arguments = serde_json::json!({"card": card, "order_id": 4111111111111111_u64});
            serde_json::json!({"arguments": arguments.to_string(), "login": [{"password": password}], "tokens": 7})
        };
        let mut json = with(4111111111111111_u64.into(), "swordfish");
        assert!(redact_json(&mut json));
        assert_eq!(json, with(REDACTED.into(), REDACTED));
        assert!(!redact_json(&mut json));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_key_goes_whatever_surrounds_it(around in "([é青\u{a0}…:='\"@ 1a]|password| is |://|token){0,12}") {
            let key = format!("ghp_{}", "a1B2".repeat(9));
            let text = format!("{around} {key} {around}");
            prop_assert!(!redact_secrets(&text).contains("a1B2"));
        }
    }
}
