//! How is a client's JSON read without losing or changing anything?
//!
//! A parser refuses half a surrogate pair, which JavaScript writes when it cuts a string, and rounds an integer that
//! has more than 64 bits. So the first becomes U+FFFD and the second a string of its digits. Values are counted before
//! any is built, as each takes far more memory than the two bytes that can spell it.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;
use stillso::providers::mend_surrogates;
use stillso::{Error, ErrorCode, Result, limits};

/// A text may hold so many values, and one more for each `BYTES_A_VALUE`. The largest batch of facts is well within it.
const VALUES: usize = 600_000;
const BYTES_A_VALUE: usize = 12;

/// A string, which is passed over, or a number with so many digits that it may not fit.
static LONG_NUMBER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?s)"(?:[^"\\]|\\.)*"?|[-+.eE0-9]{19,}"#).expect("a pattern"));

/// The value that `bytes` spell. `what` names them in an error, which quotes none of them.
pub fn parse(what: &str, bytes: &[u8]) -> Result<Value> {
    serde_json::from_str(&mended(what, bytes)?).map_err(|cause| {
        if cause.to_string().starts_with("recursion limit") {
            let message = format!("{what} is nested more than {} deep", limits::DEPTH);
            return Error::new(ErrorCode::TooLarge, message, "Flatten it.");
        }
        Error::invalid(
            format!("{what} is not JSON: {cause}"),
            "Check its quotes and brackets.",
        )
    })
}

/// The text, as any parser can take it.
pub fn mended(what: &str, bytes: &[u8]) -> Result<String> {
    let text = str::from_utf8(bytes).map_err(|cause| {
        Error::invalid(
            format!("byte {} of {what} is not UTF-8", cause.valid_up_to() + 1),
            "Send UTF-8.",
        )
    })?;
    let most = VALUES + text.len() / BYTES_A_VALUE;
    if count_values(bytes) > most {
        return Err(Error::new(
            ErrorCode::TooLarge,
            format!("{what} holds more than {most} values"),
            "Split it, or send less.",
        ));
    }
    Ok(mend_surrogates(&quote_long_integers(
        text.trim_start_matches('\u{feff}').trim_end(),
    )))
}

fn count_values(bytes: &[u8]) -> usize {
    let (mut count, mut is_quoted, mut is_escaped) = (0, false, false);
    for &byte in bytes {
        count += usize::from(!is_quoted && matches!(byte, b',' | b':' | b'['));
        is_quoted ^= byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
    }
    count
}

/// Puts quotes around each integer that has more than 64 bits.
pub fn quote_long_integers(text: &str) -> Cow<'_, str> {
    let is_too_long = |token: &str| {
        let is_integer = token
            .strip_prefix('-')
            .unwrap_or(token)
            .bytes()
            .all(|byte| byte.is_ascii_digit());
        is_integer && token.parse::<i64>().is_err() && token.parse::<u64>().is_err()
    };
    let (mut quoted, mut from) = (String::new(), 0);
    for long in LONG_NUMBER
        .find_iter(text)
        .filter(|token| is_too_long(token.as_str()))
    {
        quoted.extend([&text[from..long.start()], "\"", long.as_str(), "\""]);
        from = long.end();
    }
    if from == 0 {
        text.into()
    } else {
        (quoted + &text[from..]).into()
    }
}
