//! Does this text hold a credential that should never be stored?
//!
//! A secret is known by its issuer's prefix, by the name that it is assigned to, or by looking random.
//! Bare hexadecimal is left alone, because that is what commit hashes and UUIDs look like.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

const REDACTED: &str = "[redacted]";

/// Prefixes that issuers put on their keys.
const PREFIXES: &[&str] = &[
    "sso_",
    "sk-",
    "sk_live_",
    "sk_test_",
    "rk_live_",
    "rk_test_",
    "whsec_",
    "ghp_",
    "gho_",
    "ghu_",
    "ghs_",
    "ghr_",
    "github_pat_",
    "glpat-",
    "xoxb-",
    "xoxp-",
    "xoxa-",
    "xoxs-",
    "xapp-",
    "AKIA",
    "ASIA",
    "AIza",
    "ya29.",
    "hf_",
    "npm_",
    "pypi-",
    "gsk_",
    "xai-",
    "SG.",
    "shpat_",
    "dop_v1_",
    "eyJ",
];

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

/// Replaces whatever looks like a key, a token, a private key or a password by `[redacted]`.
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
    if mentions(&["pass", "pwd", "secret", "token", "key"]) {
        secrets.extend(
            ASSIGNMENT
                .captures_iter(text.as_bytes())
                .filter_map(|found| {
                    let part = |name| found.name(name).map(|part| part.range());
                    assigned(
                        text,
                        &lower[part("name")?],
                        &text[part("link")?],
                        part("value")?,
                    )
                }),
        );
    }
    secrets
}

/// Words that are secrets wherever they stand.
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
            .iter()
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
        if is_issued || (is_apart && word.len() >= 32 && !word.contains('.') && is_random(word)) {
            found.push(start..start + word.len());
        }
    }
    found
}

/// The secret in `name`, `link`, `value`, unless that reads as prose or as code that fetches one.
fn assigned(text: &str, name: &str, link: &str, value: Range<usize>) -> Option<Range<usize>> {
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
        is_quoted
            || link.contains('=')
            || (link.contains(':') && ends_line)
            || (!is_word && secret.len() >= 4)
    } else {
        secret.len() >= 8
            && !secret.contains(' ')
            && (is_mixed(secret) || (is_quoted && secret.len() >= 16))
    };
    is_secret.then_some(start..start + secret.len())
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
            format!("{body}{body}"),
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
            "https://example.org:8080/a?to=kit@example.org",
        ] {
            assert!(matches!(redact_secrets(text), Cow::Borrowed(_)), "{text}");
        }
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
