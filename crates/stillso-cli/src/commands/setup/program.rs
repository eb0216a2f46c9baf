//! By what does a coding agent start this command, today and after an upgrade?
//!
//! By a full path, as its `PATH` may be shorter than the user's. A package manager keeps each version in a folder of
//! its own, and links to it from one that lasts, so the link is preferred. Where there is none, the folder is only
//! searched first.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

/// The words that start Stillso, before its own arguments.
pub(super) fn words(is_personal: bool) -> Vec<String> {
    let name = format!("stillso{}", std::env::consts::EXE_SUFFIX);
    // A team's settings are used on other machines.
    let Some(path) = is_personal.then(|| path(&name)).flatten() else {
        return vec![name];
    };
    match path
        .parent()
        .filter(|folder| cfg!(unix) && is_versioned(folder))
    {
        Some(folder) => ["sh", "-c", SEARCH, &folder.to_string_lossy()]
            .map(String::from)
            .into(),
        None => vec![path.to_string_lossy().into()],
    }
}

/// Runs the command from the folder `$0` if that is still there, and else from `PATH`.
const SEARCH: &str = r#"PATH="$0:$PATH" exec stillso "$@""#;

fn is_versioned(folder: &Path) -> bool {
    static VERSION: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(^|[-_@v/])\d+\.\d+").expect("a valid pattern"));
    VERSION.is_match(&folder.to_string_lossy())
}

/// Under the wheel the process itself is Python, and the command is beside it.
fn path(name: &str) -> Option<PathBuf> {
    let own = std::env::current_exe()
        .ok()
        .map(|running| running.with_file_name(name))
        .filter(|own| own.is_file());
    let called = std::env::args_os()
        .next()
        .map(PathBuf::from)
        .filter(|it| it.components().count() > 1);
    let folders = std::env::var_os("PATH").unwrap_or_default();
    let on_path = std::env::split_paths(&folders).map(|folder| folder.join(name));
    let is_this = |file: &PathBuf| {
        file.is_absolute()
            && file.is_file()
            && own
                .as_ref()
                .is_none_or(|own| own.canonicalize().ok() == file.canonicalize().ok())
    };
    let called = called
        .and_then(|path| std::path::absolute(path).ok())
        .filter(|path| path.ends_with(name));
    let found: Vec<_> = on_path
        .chain(called)
        .filter(is_this)
        .chain(own.clone())
        .collect();
    found
        .iter()
        .find(|file| !is_versioned(file))
        .or(found.first())
        .cloned()
}

/// `words` as a shell's command line.
pub(super) fn line(words: &[String]) -> String {
    let quoted = |word: &String| {
        let is_plain = word
            .chars()
            .all(|letter| letter.is_ascii_alphanumeric() || "/._-=:@".contains(letter));
        if is_plain {
            word.clone()
        } else {
            format!("'{}'", word.replace('\'', r"'\''"))
        }
    };
    words.iter().map(quoted).collect::<Vec<_>>().join(" ")
}

/// Whether a command line runs only `stillso hook`, from any folder. One that the user has wrapped in more is theirs.
pub(super) fn is_our_hook(line: &str) -> bool {
    static OURS: LazyLock<Regex> = LazyLock::new(|| {
        let searched = format!(r"sh -c '{}' (\S+|'.*')", regex::escape(SEARCH));
        let direct = r#"(['"].*[/\\]|['"]|\S*[/\\])?stillso(\.exe)?['"]?"#;
        Regex::new(&format!(
            r"^({searched}|{direct}) hook( --[\w/.:@=-]+| '--([^']|'\\'')*')*$"
        ))
        .expect("a valid pattern")
    });
    OURS.is_match(line)
}
