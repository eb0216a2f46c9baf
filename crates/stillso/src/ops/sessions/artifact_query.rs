//! How is part of an artifact read, without putting all of it into a prompt?
//!
//! Every reply is bounded, and says when there is more.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::artifact::Artifact;
use super::artifact::find;
use crate::engine::Call;
use crate::model::{ArtifactRecord, Error, ErrorCode, Id, Item, Result, limits};
use crate::ops::page::Page;
use crate::ops::page::Pager;
use crate::store::Scan;
use crate::text::pattern::Pattern;

/// The bytes that a read gives unless it asks otherwise.
const READ: usize = 12_000;
/// The bytes of a line that `grep` shows on each side of a match.
const AROUND: usize = 150;
/// The lines that `grep` gives unless it asks otherwise. The rest are only counted.
const GREP_LINES: usize = 30;

/// List a session's artifacts.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ListArtifacts {
    /// The conversation that holds them.
    pub session: String,
    /// The most results. The default is 100.
    pub limit: Option<usize>,
    /// The `cursor` of the previous page.
    pub cursor: Option<Id>,
}

/// Read an artifact, or a range of its lines.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ReadArtifact {
    /// The conversation that holds it.
    pub session: String,
    /// Which artifact.
    pub name: String,
    /// The first line, counted from 1.
    pub from_line: Option<usize>,
    /// The last line.
    pub to_line: Option<usize>,
    /// Bytes of those lines to skip: the `next_offset` of a read that was cut.
    pub offset: Option<usize>,
    /// The most bytes to give. The default is 12,000.
    pub max_bytes: Option<usize>,
}

/// Find the lines of artifacts that match a regular expression.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct GrepArtifacts {
    /// The conversation that holds them.
    pub session: String,
    /// A regular expression, without look-around or backreferences. `(?i)` ignores case.
    pub pattern: String,
    /// Search only this artifact.
    pub name: Option<String>,
    /// The most lines. The default is 30.
    pub limit: Option<usize>,
}

/// Run a jq program on an artifact that holds JSON or JSON Lines.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct JqArtifact {
    /// The conversation that holds it.
    pub session: String,
    /// Which artifact.
    pub name: String,
    /// Such as `.orders[] | select(.late) | .id`.
    pub program: String,
}

/// The part of an artifact that was read.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ArtifactText {
    /// The lines that were asked for, up to `max_bytes`.
    pub text: String,
    /// How many lines the whole artifact has.
    pub lines: usize,
    /// Present when the text was cut: ask again with this as `offset`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub next_offset: Option<usize>,
}

/// A line that matches a pattern.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ArtifactLine {
    /// The artifact that it is in.
    pub name: String,
    /// Its number, from 1.
    pub line: usize,
    /// The line, or of a long one the part around the match, between ellipses.
    pub text: String,
}

/// What a search of artifacts found.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ArtifactLines {
    /// The first matches, up to `limit`.
    pub results: Vec<ArtifactLine>,
    /// How many more lines match.
    pub left_out: usize,
}

/// What a jq program gave.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct JqOutputs {
    /// Each value that it put out, in order.
    pub results: Vec<Value>,
}

pub(super) fn of_session(session: &str) -> Result<Scan> {
    limits::name("`session`", session)?;
    Ok(Scan {
        group: Some(ArtifactRecord::group(session)),
        ..Scan::default()
    })
}

impl ListArtifacts {
    /// The first page of the artifacts of `session`.
    pub fn new(session: impl Into<String>) -> Self {
        Self {
            session: session.into(),
            ..Self::default()
        }
    }

    pub(in crate::ops) fn run(&self, call: &Call) -> Result<Page<Artifact>> {
        let space = call.space()?;
        let mut pager = Pager::new(self.limit, self.cursor)?;
        pager.fill(
            &space,
            of_session(&self.session)?,
            |item: Item<ArtifactRecord>| {
                Ok(call
                    .scope
                    .sees(&item.project)
                    .then(|| Artifact::of(&space, &item)))
            },
        )?;
        Ok(pager.finish(call.notices.all()))
    }
}

impl ReadArtifact {
    /// Reads from the first line, as far as the default `max_bytes` allows.
    pub fn new(session: impl Into<String>, name: impl Into<String>) -> Self {
        Self {
            session: session.into(),
            name: name.into(),
            ..Self::default()
        }
    }

    pub(in crate::ops) fn run(&self, call: &Call) -> Result<ArtifactText> {
        let item = find(&call.scope, &call.space()?, &self.session, &self.name)?;
        let lines = item.text.lines().count();
        let first = self.from_line.unwrap_or(1);
        let last = self.to_line.unwrap_or(usize::MAX);
        if first == 0 || first > last || first > lines.max(1) {
            let message = format!("that is no range of the artifact's {lines} lines");
            return Err(Error::invalid(
                message,
                "Count lines from 1, and put `from_line` before `to_line`.",
            ));
        }
        let range: String = item
            .text
            .split_inclusive('\n')
            .take(last)
            .skip(first - 1)
            .collect();
        let offset = self.offset.unwrap_or(0);
        let misplaced = || {
            Error::invalid(
                "no character starts at `offset`",
                "Use the `next_offset` of the last read.",
            )
        };
        let rest = range.get(offset..).ok_or_else(misplaced)?;
        let end =
            rest.floor_char_boundary(self.max_bytes.unwrap_or(READ).max(char::MAX.len_utf8()));
        Ok(ArtifactText {
            text: rest[..end].into(),
            lines,
            next_offset: (end < rest.len()).then_some(offset + end),
        })
    }
}

impl GrepArtifacts {
    /// Searches every artifact of `session`.
    pub fn new(session: impl Into<String>, pattern: impl Into<String>) -> Self {
        Self {
            session: session.into(),
            pattern: pattern.into(),
            ..Self::default()
        }
    }

    pub(in crate::ops) fn run(&self, call: &Call) -> Result<ArtifactLines> {
        let mut pattern = Pattern::new(&self.pattern)?;
        let space = call.space()?;
        let limit = limits::page(self.limit, GREP_LINES)?;
        let mut found = ArtifactLines::default();
        let mut search = |item: Item<ArtifactRecord>| {
            let is_seen = call.scope.sees(&item.project);
            for (line, text) in (1..).zip(item.text.lines()).filter(|_| is_seen) {
                match pattern.find(text)? {
                    Some(_) if found.results.len() == limit => found.left_out += 1,
                    Some(hit) => found.results.push(ArtifactLine {
                        name: item.name.clone(),
                        line,
                        text: near(text, hit),
                    }),
                    None => {}
                }
            }
            Ok(true)
        };
        match &self.name {
            Some(name) => search(find(&call.scope, &space, &self.session, name)?).map(drop)?,
            None => space.walk(of_session(&self.session)?, search)?,
        }
        Ok(found)
    }
}

fn near(line: &str, at: usize) -> String {
    let start = line.floor_char_boundary(at.saturating_sub(AROUND));
    let end = line.floor_char_boundary(start + 2 * AROUND);
    let mark = |cut: bool| if cut { "…" } else { "" };
    [mark(start > 0), &line[start..end], mark(end < line.len())].concat()
}

impl JqArtifact {
    /// Runs `program` on the artifact. The engine needs [`Options::jq`](crate::Options::jq).
    pub fn new(
        session: impl Into<String>,
        name: impl Into<String>,
        program: impl Into<String>,
    ) -> Self {
        Self {
            session: session.into(),
            name: name.into(),
            program: program.into(),
        }
    }

    pub(in crate::ops) fn run(&self, call: &Call) -> Result<JqOutputs> {
        limits::text("`program`", &self.program, limits::QUERY)?;
        let missing = || {
            Error::new(
                ErrorCode::InvalidConfig,
                "this engine has no jq runner",
                "Set `Options::jq`.",
            )
        };
        let runner = call.engine.options.jq.as_ref().ok_or_else(missing)?;
        let item = find(&call.scope, &call.space()?, &self.session, &self.name)?;
        Ok(JqOutputs {
            results: runner.run(&self.program, &item.text)?,
        })
    }
}
