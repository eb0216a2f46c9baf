//! What does a `CLAUDE.md` or an `AGENTS.md` hold?
//!
//! Each paragraph and list item is a statement about the file's project. A file in an agent's own folder in the user's
//! home is about every project.

use std::path::Path;

use serde_json::Map;
use stillso::Result;

use super::sink::hashed_key;
use super::{Format, Record};
use crate::files::read_text;
use crate::files::rules_file::statements;
use crate::project::Place;

pub(super) fn read(
    name: &str,
    path: &Path,
    each: &mut dyn FnMut(Record) -> Result<()>,
) -> Result<()> {
    let whole = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let folder = whole.parent().unwrap_or(&whole);
    let is_agents = [".claude", ".codex", ".gemini"]
        .iter()
        .any(|own| folder.ends_with(own));
    let folder = folder.parent().filter(|_| is_agents).unwrap_or(folder);
    let is_global = is_agents && dirs::home_dir().is_some_and(|home| home == folder);
    let place = Place::of_repository(folder).or_else(|| Place::of_folder(folder));
    let project = place.filter(|_| !is_global).map(|place| place.project);
    for (line, text) in statements(&read_text(path)?) {
        each(Record::Statement {
            place: format!("{name}, line {line}"),
            key: hashed_key(
                Format::Rules,
                &[project.as_deref().unwrap_or_default(), &text],
            ),
            text,
            subject: None,
            at: None,
            expires_at: None,
            metadata: Map::from_iter(
                project
                    .clone()
                    .map(|project| ("project".into(), project.into())),
            ),
        })?;
    }
    Ok(())
}
