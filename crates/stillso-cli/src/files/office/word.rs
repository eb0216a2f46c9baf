//! What would a reader of this Word document see, with every tracked change accepted?
//!
//! Its headings, lists, tables, text boxes and footnotes, as Markdown. What is deleted, struck through or hidden is
//! not text, and neither are comments, or the headers and footers of its pages.

use stillso::{Result, limits};

use super::numbering::{Numbering, Shape};
use super::xml::{self, Step, Tag};
use crate::files::markdown::{self, one_line};
use crate::files::oversized_text;

/// Tracked deletions, the formats that tracked changes replaced, a second copy of each text box for old programs, and
/// the positions of tab stops.
const UNSEEN: &[&str] = &[
    "del",
    "moveFrom",
    "pPrChange",
    "rPrChange",
    "tcPrChange",
    "trPrChange",
    "Fallback",
    "tabs",
];
/// The most columns that Word allows.
const COLUMNS: u32 = 63;
/// Paragraphs and tables within each other, as in a text box.
const DEPTH: usize = 64;

pub(super) struct Parts {
    pub body: String,
    pub notes: [String; 2],
    pub styles: String,
    pub numbering: String,
}

pub(super) fn text(parts: &Parts) -> Result<String> {
    let mut writer = Writer {
        numbering: Numbering::new(&parts.styles, &parts.numbering)?,
        text: String::new(),
        paragraphs: Vec::new(),
        tables: Vec::new(),
        carried: String::new(),
        run: Run::default(),
        in_row_format: false,
        copied: 0,
    };
    for part in [&parts.body].into_iter().chain(&parts.notes) {
        let mut is_too_deep = false;
        xml::walk(part, UNSEEN, |step| {
            is_too_deep |= writer.paragraphs.len() + writer.tables.len() > DEPTH;
            if !is_too_deep {
                writer.take(step);
            }
        })?;
        if is_too_deep {
            return Err(super::damaged(()));
        }
    }
    if writer.copied > limits::DOCUMENT {
        return Err(oversized_text());
    }
    Ok(format!("{}\n", (writer.text + &writer.carried).trim()))
}

#[derive(Default)]
struct Paragraph {
    shape: Shape,
    text: String,
    in_format: bool,
    /// Its end is deleted, so it runs on into the next.
    runs_on: bool,
}

#[derive(Default)]
struct Run {
    is_unseen: bool,
    is_raised: bool,
    in_text: bool,
}

#[derive(Default)]
struct Table {
    rows: Vec<Vec<String>>,
    row: Vec<String>,
    is_row_deleted: bool,
    cell: String,
    /// The empty places after the cell, if it spans columns.
    padding: usize,
}

struct Writer {
    numbering: Numbering,
    text: String,
    /// Those that are open, the innermost last.
    paragraphs: Vec<Paragraph>,
    tables: Vec<Table>,
    /// What the next paragraph starts with.
    carried: String,
    run: Run,
    in_row_format: bool,
    /// Bytes repeated down merged cells, which cost the file nothing.
    copied: usize,
}

impl Writer {
    fn take(&mut self, step: Step) {
        match step {
            Step::Open(tag) => {
                self.open_text(&tag);
                self.open_table(&tag);
            }
            Step::Text(text) if self.run.in_text => self.say(text),
            Step::Close("t") => self.run.in_text = false,
            Step::Close("pPr") => self
                .paragraphs
                .last_mut()
                .into_iter()
                .for_each(|it| it.in_format = false),
            Step::Close("p") => self.end_paragraph(),
            Step::Close(name) => self.close_table(name),
            Step::Text(_) => {}
        }
    }

    fn open_text(&mut self, tag: &Tag) {
        if let Some(paragraph) = self.paragraphs.last_mut().filter(|it| it.in_format) {
            paragraph.runs_on |= ["del", "moveFrom"].contains(&tag.name());
            return paragraph.shape.take(tag);
        }
        let note = |name: &str| {
            format!(
                "[^{}{}]",
                if name.starts_with("end") { "e" } else { "" },
                tag.get("id")
            )
        };
        match tag.name() {
            "p" => self.paragraphs.push(Paragraph {
                text: std::mem::take(&mut self.carried),
                ..Paragraph::default()
            }),
            "pPr" => self
                .paragraphs
                .last_mut()
                .into_iter()
                .for_each(|it| it.in_format = true),
            "r" => self.run = Run::default(),
            "vanish" | "strike" | "dstrike" => self.run.is_unseen |= tag.is_on(),
            "vertAlign" => self.run.is_raised = tag.get("val") == "superscript",
            "t" => self.run.in_text = true,
            "tab" => self.say("\t"),
            "br" | "cr" => self.say("\n"),
            "noBreakHyphen" => self.say("-"),
            name @ ("footnoteReference" | "endnoteReference") => self.say(&note(name)),
            // The notes that have a type are the rules above the others.
            name @ ("footnote" | "endnote")
                if ["", "normal"].contains(&tag.get("type").as_str()) =>
            {
                self.carried = note(name) + ":";
            }
            _ => {}
        }
    }

    fn say(&mut self, words: &str) {
        let Some(paragraph) = self.paragraphs.last_mut().filter(|_| !self.run.is_unseen) else {
            return;
        };
        // Run together, a 2 and a raised 7 would read as 27.
        let is_digit = |c: char| c.is_ascii_digit();
        if self.run.is_raised && paragraph.text.ends_with(is_digit) && words.starts_with(is_digit) {
            paragraph.text.push('^');
        }
        paragraph.text += &words.replace('\u{a0}', " ");
    }

    fn end_paragraph(&mut self) {
        let Some(paragraph) = self.paragraphs.pop() else {
            return;
        };
        if paragraph.runs_on {
            self.carried = paragraph.text;
            return;
        }
        let (prefix, text) = (
            self.numbering.prefix(&paragraph.shape),
            paragraph.text.trim(),
        );
        match self.tables.last_mut() {
            _ if text.is_empty() => {}
            Some(table) => table.cell += &format!(" {}{text}", prefix.trim_start_matches('#')),
            None if !prefix.is_empty() => self.text += &format!("{prefix}{}\n\n", one_line(text)),
            // A line of prose must not pass for a heading.
            None if text.starts_with('#') => self.text += &format!("\\{text}\n\n"),
            None => self.text += &format!("{text}\n\n"),
        }
    }

    fn open_table(&mut self, tag: &Tag) {
        if tag.name() == "tbl" {
            self.tables.push(Table::default());
        }
        let Some(table) = self.tables.last_mut() else {
            return;
        };
        let columns = || tag.number().unwrap_or_default().min(COLUMNS) as usize;
        match tag.name() {
            "trPr" => self.in_row_format = true,
            "del" if self.in_row_format => table.is_row_deleted = true,
            "gridBefore" => table.row = vec![String::new(); columns()],
            "gridSpan" => table.padding = columns().saturating_sub(1),
            // A cell that is merged downwards is said again in each row, as a row may be found alone.
            "vMerge" if tag.get("val") != "restart" && self.copied <= limits::DOCUMENT => {
                let above = table.rows.last().and_then(|row| row.get(table.row.len()));
                table.cell = above.cloned().unwrap_or_default();
                self.copied += table.cell.len();
            }
            _ => {}
        }
    }

    fn close_table(&mut self, name: &str) {
        let Some(table) = self.tables.last_mut() else {
            return;
        };
        match name {
            "trPr" => self.in_row_format = false,
            "tc" => {
                let cell = std::mem::take(&mut table.cell) + &std::mem::take(&mut self.carried);
                table.row.push(one_line(&cell));
                let width = table.row.len() + std::mem::take(&mut table.padding);
                table.row.resize(
                    width.min(COLUMNS as usize).max(table.row.len()),
                    String::new(),
                );
            }
            "tr" => {
                let row = std::mem::take(&mut table.row);
                if !std::mem::take(&mut table.is_row_deleted)
                    && row.iter().any(|cell| !cell.is_empty())
                {
                    table.rows.push(row);
                }
            }
            "tbl" => {
                let rows = self.tables.pop().unwrap_or_default().rows;
                match self.tables.last_mut() {
                    Some(outer) => rows
                        .iter()
                        .for_each(|row| outer.cell += &format!(" {};", row.join(", "))),
                    None => self.text += &(markdown::table(&rows) + "\n"),
                }
            }
            _ => {}
        }
    }
}
