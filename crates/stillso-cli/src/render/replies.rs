//! What is shown of each type of reply?
//!
//! A [`Drawing`]: the lines of its result, a sentence for when there are none, and its asides. So an empty result
//! says why it is empty, and is never taken for a failure.

use serde::Serialize;
use serde_json::{Value, json};
use stillso::ops::{
    Answered, Appended, Basis, BuiltContext, Changed, CreatedAccessKey, DeskHit, Drained, Erased,
    Forgotten, Got, ImportUndone, Links, Message, Page, PendingFlag, Recalled, Remembered,
};
use stillso::{Change, Fact, Result};
use stillso_host::terminal::{self, DIM, escape};

use super::renderer::{Renderer, block, list, raw};

const NO_RESULTS: &str = "Nothing to list.";
const NO_CHANGES: &str = "No fact changed.";

/// A reply that has a renderer of its own.
pub(crate) trait Drawn: Serialize {
    fn drawn(&self, renderer: &Renderer) -> Drawing;
}

/// All that is shown of one reply.
#[derive(Default)]
pub(crate) struct Drawing {
    pub lines: Vec<String>,
    if_empty: Option<&'static str>,
    asides: Asides,
}

/// What qualifies a result.
#[derive(Default)]
pub(super) struct Asides {
    unread: Vec<String>,
    notices: Vec<String>,
    truncated: bool,
    cursor: Option<String>,
}

impl Drawing {
    fn new(lines: Vec<String>, notices: &[String]) -> Self {
        let mut drawing = Self {
            lines,
            ..Self::default()
        };
        drawing.asides.notices = notices.to_vec();
        drawing
    }

    fn or_say(self, sentence: &'static str) -> Self {
        Self {
            if_empty: Some(sentence),
            ..self
        }
    }

    fn of_page<T>(page: &Page<T>, lines: Vec<String>) -> Self {
        let mut drawing = Self::new(lines, &page.notices).or_say(NO_RESULTS);
        drawing.asides.cursor = page.cursor.map(|cursor| cursor.to_string());
        drawing
    }

    /// Changes, and then the reply's other fields by their labels.
    fn of_changes(
        renderer: &Renderer,
        changes: &[Change],
        rest: &[(&str, Value)],
        notices: &[String],
    ) -> Self {
        let lines = [renderer.changes(changes), renderer.labelled(rest)].concat();
        Self::new(lines, notices).or_say(NO_CHANGES)
    }

    pub(super) fn print(&self) -> Result<()> {
        if !self.lines.is_empty() {
            terminal::print(self.lines.join("\n"))?;
        } else if let Some(sentence) = self.if_empty {
            terminal::tell(sentence);
        }
        self.asides.tell();
        Ok(())
    }
}

impl Asides {
    /// Those of a reply of any type, by the names that all operations give them.
    pub fn of_any(reply: &Value) -> Self {
        Self {
            notices: list(&reply["notices"]).iter().map(raw).collect(),
            truncated: reply["truncated"] == true,
            cursor: reply["cursor"].as_str().map(Into::into),
            ..Self::default()
        }
    }

    pub fn tell(&self) {
        for sentence in &self.unread {
            terminal::notice(&format!(
                "no fact was read from this, and it is kept as text: {sentence}"
            ));
        }
        self.notices.iter().for_each(|text| terminal::notice(text));
        if self.truncated {
            terminal::notice("there is more: raise --limit");
        }
        if let Some(cursor) = &self.cursor {
            terminal::notice(&format!("there is more: add --cursor {cursor}"));
        }
    }
}

/// A reply with no renderer of its own: its results as a table, and the rest as an outline.
pub(super) fn any(renderer: &Renderer, reply: &Value) -> Drawing {
    let results = reply["results"].as_array();
    let fields = reply.as_object().into_iter().flatten();
    let rest = fields.filter(|(name, _)| match name.as_str() {
        "notices" | "cursor" => false,
        "results" => results.is_none(),
        _ => true,
    });
    let mut lines = results.map_or_else(Vec::new, |rows| renderer.table(rows));
    lines.extend(renderer.outline(rest));
    Drawing {
        lines,
        if_empty: results.map(|_| NO_RESULTS),
        asides: Asides::of_any(reply),
    }
}

/// A reply that is for keeping, and is read back as it is.
pub(super) fn verbatim(reply: &Value) -> Drawing {
    Drawing {
        lines: vec![reply.to_string()],
        if_empty: None,
        asides: Asides::of_any(reply),
    }
}

/// A reply that is a document for a person: its Markdown, or else its JSON laid out.
pub(super) fn document(reply: &Value) -> Drawing {
    let text = reply["markdown"]
        .as_str()
        .map_or_else(|| format!("{reply:#}"), Into::into);
    Drawing::new(text.lines().map(escape).collect(), &[])
}

impl Drawn for Basis {
    fn drawn(&self, renderer: &Renderer) -> Drawing {
        let lines = self.results.iter().map(|found| {
            let text = found
                .item
                .as_ref()
                .map_or(raw(&json!(found.kind)), |hit| renderer.hit(hit).join("\n"));
            format!("{:<9} {text}", raw(&json!(found.fate)))
        });
        Drawing::new(lines.collect(), &self.notices).or_say(NO_RESULTS)
    }
}

impl Drawn for Page<DeskHit> {
    fn drawn(&self, renderer: &Renderer) -> Drawing {
        let lines = self.results.iter().map(|DeskHit { space, item, .. }| {
            let whose = space
                .user
                .as_deref()
                .or(space.team.as_deref())
                .unwrap_or("shared");
            format!(
                "{}  {}  {}",
                escape(whose),
                item.id,
                renderer.hit(item).join("\n")
            )
        });
        Drawing::of_page(self, lines.collect())
    }
}

impl Drawn for Remembered {
    fn drawn(&self, renderer: &Renderer) -> Drawing {
        let lines = [
            renderer.changes(&self.changes),
            renderer.intake(0, self.queued, self.skipped),
            renderer.labelled(&[("near", json!(self.near))]),
        ];
        let mut drawing = Drawing::new(lines.concat(), &self.notices);
        drawing.if_empty = self.unread.is_empty().then_some(NO_CHANGES);
        drawing.asides.unread = self.unread.clone();
        drawing
    }
}

impl Drawn for Appended {
    fn drawn(&self, renderer: &Renderer) -> Drawing {
        let lines = [
            renderer.changes(&self.changes),
            renderer.intake(self.ids.len(), self.queued, self.skipped),
        ];
        Drawing::new(lines.concat(), &self.notices).or_say(NO_CHANGES)
    }
}

impl Drawn for Changed {
    fn drawn(&self, renderer: &Renderer) -> Drawing {
        let rest = [("receipt", json!(self.receipt))];
        Drawing::of_changes(renderer, &self.changes, &rest, &self.notices)
    }
}

impl Drawn for Drained {
    fn drawn(&self, renderer: &Renderer) -> Drawing {
        let rest = [
            ("processed", json!(self.processed)),
            ("remaining", json!(self.remaining)),
            ("llm calls", json!(self.llm_calls)),
        ];
        Drawing::of_changes(renderer, &self.changes, &rest, &self.notices)
    }
}

impl Drawn for Erased {
    fn drawn(&self, renderer: &Renderer) -> Drawing {
        if self.receipt.signature.is_empty() {
            let counts = [
                ("would erase", json!(self.erased)),
                ("would redact", json!(self.receipt.redacted)),
            ];
            let lines = self
                .results
                .iter()
                .flat_map(|hit| renderer.hit(hit))
                .chain(renderer.labelled(&counts));
            return Drawing::new(lines.collect(), &self.notices);
        }
        let rest = [
            ("erased", json!(self.erased)),
            ("receipt", json!(self.receipt)),
        ];
        Drawing::of_changes(renderer, &self.changes, &rest, &self.notices)
    }
}

impl Drawn for ImportUndone {
    fn drawn(&self, renderer: &Renderer) -> Drawing {
        let rest = [("erased", json!(self.erased))];
        Drawing::of_changes(renderer, &self.changes, &rest, &[])
    }
}

impl Drawn for Forgotten {
    fn drawn(&self, renderer: &Renderer) -> Drawing {
        Drawing::new(renderer.forgotten(self), &self.notices).or_say("Nothing was forgotten.")
    }
}

impl Drawn for Recalled {
    fn drawn(&self, renderer: &Renderer) -> Drawing {
        let lines = self.results.iter().flat_map(|hit| renderer.hit(hit));
        Drawing::new(lines.collect(), &self.notices).or_say(if self.broken_chain {
            "A link of the chain that this question follows is not known."
        } else {
            "Nothing relevant is remembered."
        })
    }
}

impl Drawn for Answered {
    fn drawn(&self, renderer: &Renderer) -> Drawing {
        let rest = [
            ("citations", json!(self.citations)),
            ("disputed", json!(self.disputed)),
        ];
        let lines = [block(&json!(self.answer)), renderer.labelled(&rest)];
        Drawing::new(lines.concat(), &self.notices)
    }
}

impl Drawn for Links {
    fn drawn(&self, renderer: &Renderer) -> Drawing {
        let lines = self.results.iter().map(|link| renderer.link(link));
        let mut drawing = Drawing::new(lines.collect(), &self.notices).or_say(NO_RESULTS);
        drawing.asides.truncated = self.truncated;
        drawing
    }
}

impl Drawn for Got {
    fn drawn(&self, _: &Renderer) -> Drawing {
        let lines = if self.found {
            block(&self.value)
        } else {
            Vec::new()
        };
        Drawing::new(lines, &self.notices).or_say("No such key.")
    }
}

impl Drawn for BuiltContext {
    fn drawn(&self, renderer: &Renderer) -> Drawing {
        let size = renderer
            .ink
            .paint(DIM, format_args!("{} tokens", self.tokens));
        let messages = self
            .messages
            .iter()
            .flat_map(|message| renderer.message(message, &message["at"], &message["item"]));
        Drawing::new(messages.chain([size]).collect(), &self.notices)
    }
}

impl Drawn for CreatedAccessKey {
    fn drawn(&self, _: &Renderer) -> Drawing {
        Drawing::new(vec![escape(&self.key)], &[])
    }
}

impl Drawn for Page<Fact> {
    fn drawn(&self, renderer: &Renderer) -> Drawing {
        Drawing::of_page(self, renderer.facts(&self.results))
    }
}

impl Drawn for Page<PendingFlag> {
    fn drawn(&self, renderer: &Renderer) -> Drawing {
        let lines = self.results.iter().flat_map(|flag| renderer.pending(flag));
        Drawing::of_page(self, lines.collect())
    }
}

impl Drawn for Page<Message> {
    fn drawn(&self, renderer: &Renderer) -> Drawing {
        let lines = self.results.iter().flat_map(|stored| {
            renderer.message(
                &json!(stored.message),
                &json!(stored.at),
                &json!(stored.item),
            )
        });
        Drawing::of_page(self, lines.collect())
    }
}
