//! Is this line the writer's own, or code, a log, a quotation or an email that they pasted?
//!
//! Only clear signs count: a line of prose that mentions code is still prose.

use super::listed;

/// How many lines after what may be an email's header are looked at for more of the email.
const HEADER_LINES: usize = 5;
/// A log line's level or time is among so many of its first fields.
const LOG_FIELDS: usize = 5;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Authorship {
    Own,
    /// This line is pasted, and so are the indented lines under it.
    Foreign,
    /// Everything from here on is pasted.
    Pasted,
}

impl Authorship {
    /// The voice of `line`, given that of the line before and the text that comes after.
    pub fn next(self, line: &str, after: &str) -> Self {
        let is_indented = line.starts_with("  ") || line.starts_with('\t');
        let line = line.trim_matches(super::is_blank);
        if self == Self::Pasted || opens_email(line, after) {
            Self::Pasted
        } else if (self == Self::Foreign && is_indented)
            || is_quoted(line)
            || is_json(line)
            || is_code(line)
            || is_log(line)
        {
            Self::Foreign
        } else {
            Self::Own
        }
    }
}

fn opens_email(line: &str, after: &str) -> bool {
    let banner = line.trim_matches(['-', ' ', ':']);
    if [
        "original message",
        "forwarded message",
        "begin forwarded message",
    ]
    .iter()
    .any(|it| banner.eq_ignore_ascii_case(it))
        || (line.starts_with("On ")
            && line.ends_with(" wrote:")
            && !after.trim_start().starts_with('>'))
    {
        return true;
    }
    // "From: Berlin" over "To: Lisbon" is a journey, so an address, a subject or a greeting must go with it.
    let Some(name) = header(line) else {
        return false;
    };
    if name.eq_ignore_ascii_case("from") && line.contains('@') {
        return true;
    }
    let mut following = after
        .split(super::is_line_end)
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .take(HEADER_LINES);
    if name.eq_ignore_ascii_case("subject") {
        let greets = |line: &str| {
            line.split([' ', ','])
                .next()
                .is_some_and(|word| listed("hi hello dear hey", word))
        };
        return following
            .next()
            .is_some_and(|next| header(next).is_some() || greets(next));
    }
    following
        .map_while(header)
        .any(|name| name.eq_ignore_ascii_case("subject"))
}

fn header(line: &str) -> Option<&str> {
    line.split_once(':')
        .map(|(name, _)| name)
        .filter(|name| listed("from to cc bcc date sent subject reply-to", name))
}

fn is_quoted(line: &str) -> bool {
    line.strip_prefix('>')
        .is_some_and(|rest| !rest.starts_with(|c: char| c.is_ascii_digit() || c == '='))
}

fn is_json(line: &str) -> bool {
    let opens = |bracket: char, next: &[char]| {
        line.strip_prefix(bracket)
            .map(str::trim_start)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with(next))
    };
    let is_member = line
        .strip_prefix('"')
        .and_then(|rest| rest.split_once('"'))
        .is_some_and(|(_, rest)| rest.starts_with(':'));
    opens('{', &['"', '\'', '}'])
        || opens('[', &['{', '"', '\''])
        || (line.starts_with('{') && line.ends_with('}'))
        || line.starts_with(['}', ']'])
        || is_member
}

fn is_code(line: &str) -> bool {
    const STARTS: [&str; 9] = [
        "#include",
        "#define",
        "#!/",
        "#[",
        "// ",
        "/*",
        "@@ ",
        "diff --git",
        "<?",
    ];
    let (first, rest) = line.split_once(' ').unwrap_or((line, ""));
    let second = rest.split(' ').next().unwrap_or_default();
    let third = rest.split(' ').nth(1).unwrap_or_default();
    let by_keyword = match first {
        "$" => second.starts_with(|c: char| c.is_ascii_lowercase() || c == '.'),
        "def" | "fn" | "func" | "function" => second.contains('('),
        "const" | "let" | "var" | "export" => third == "=" || second.contains('='),
        "import" => {
            third.is_empty()
                || third == "as"
                || rest.contains(" from '")
                || rest.contains(" from \"")
        }
        "from" => third == "import",
        "class" => third.is_empty() && line.ends_with(':'),
        "if" | "elif" | "for" | "while" | "with" => {
            line.ends_with(':') && line.contains(['(', '=', '['])
        }
        "SELECT" | "DELETE" => rest.contains("FROM "),
        "INSERT" | "CREATE" | "ALTER" | "DROP" => matches!(second, "INTO" | "TABLE" | "INDEX"),
        "UPDATE" => third == "SET",
        _ => false,
    };
    let assigns = is_identifier(first)
        && matches!(second, "=" | ":=" | "+=")
        && (third.starts_with(['"', '\'', '[', '{']) || third.contains('('));
    let calls = line.ends_with(')')
        && first
            .split_once('(')
            .is_some_and(|(name, _)| is_identifier(name));
    let is_statement = line.ends_with(';')
        && (line.ends_with(");") || line.contains(" = ") || line.contains("::"));
    by_keyword
        || assigns
        || calls
        || is_statement
        || line.ends_with('{')
        || STARTS.iter().any(|it| line.starts_with(it))
}

fn is_identifier(word: &str) -> bool {
    !word.is_empty()
        && word
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"_.:!$".contains(&byte))
}

fn is_log(line: &str) -> bool {
    const STARTS: [&str; 10] = [
        "Traceback (most",
        "File \"",
        "Caused by: ",
        "Exception in ",
        "thread '",
        "panic: ",
        "fatal: ",
        "error[",
        "error: ",
        "npm ERR",
    ];
    let first = line.split(' ').next().unwrap_or_default();
    let is_exception = ["Error:", "Exception:"]
        .iter()
        .any(|end| first.ends_with(end));
    let is_frame = line.strip_prefix("at ").is_some_and(|place| {
        let file = place
            .rsplit([' ', '('])
            .next()
            .unwrap_or_default()
            .trim_end_matches(')');
        file.contains('.') && file.contains(':') && file.ends_with(|c: char| c.is_ascii_digit())
    });
    is_exception
        || is_frame
        || has_log_prefix(line)
        || STARTS.iter().any(|start| line.starts_with(start))
}

/// Whether a level or a time to the second comes before the first word of prose.
fn has_log_prefix(line: &str) -> bool {
    for (index, field) in line
        .split([' ', '\t', '[', ']', '|'])
        .filter(|field| !field.is_empty())
        .take(LOG_FIELDS)
        .enumerate()
    {
        let level = field.split(':').next().unwrap_or_default();
        let has_seconds = field
            .as_bytes()
            .windows("0:00:00".len())
            .any(|it| it[1] == b':' && it[4] == b':' && it[5].is_ascii_digit());
        if has_seconds
            || matches!(
                level,
                "TRACE" | "DEBUG" | "INFO" | "WARN" | "WARNING" | "ERROR" | "FATAL"
            )
        {
            return true;
        }
        let is_month =
            index == 0 && listed("jan feb mar apr may jun jul aug sep oct nov dec", field);
        if field.starts_with(char::is_alphabetic) && !is_month {
            return false;
        }
    }
    false
}
