//! How does a reply of any other shape read?
//!
//! Objects become aligned names and values, and lists of flat objects become tables. Only empty fields are left out.

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;
use stillso::Fact;
use stillso_host::terminal::{DIM, escape};

use super::renderer::{Renderer, block, list, plain};

/// A list longer than a classic terminal's line gets a line for each item.
const LONGEST_LIST: usize = 80;
/// A wider column would push the rest of a table off the screen, so its rows become outlines.
const WIDEST_COLUMN: usize = 72;

fn instant(time: &Value) -> Option<Timestamp> {
    time.as_str()
        .filter(|text| text.ends_with('Z'))?
        .parse()
        .ok()
}

/// The fact or the facts that a field holds, as in a decision or a check.
fn facts_in(value: &Value) -> Option<Vec<Fact>> {
    match value {
        Value::Object(_) => Fact::deserialize(value).ok().map(|fact| vec![fact]),
        Value::Array(_) => Vec::deserialize(value).ok(),
        _ => None,
    }
}

fn is_blank(value: &Value) -> bool {
    value.is_null()
        || value == ""
        || value.as_array().is_some_and(Vec::is_empty)
        || value.as_object().is_some_and(|map| map.is_empty())
}

fn is_scalar(value: &Value) -> bool {
    !value.is_array() && !value.is_object()
}

fn label(name: &str) -> String {
    escape(&name.replace('_', " "))
}

impl Renderer {
    /// The outline of some fields of a typed reply, each under its label.
    pub(super) fn labelled(&self, fields: &[(&str, Value)]) -> Vec<String> {
        self.outline(fields.iter().map(|(name, value)| (name, value)))
    }

    pub(super) fn outline<'a>(
        &self,
        fields: impl Iterator<Item = (impl AsRef<str>, &'a Value)>,
    ) -> Vec<String> {
        let fields: Vec<_> = fields
            .filter(|(_, value)| !is_blank(value))
            .map(|(name, value)| (label(name.as_ref()), value))
            .collect();
        let width = fields
            .iter()
            .map(|(name, _)| name.chars().count())
            .max()
            .unwrap_or_default();
        let mut lines = Vec::new();
        for (name, value) in fields {
            match self.below(value) {
                None => lines.push(format!(
                    "{}  {}",
                    self.ink.paint(DIM, format_args!("{name:<width$}")),
                    self.cell(value)
                )),
                Some(below) => {
                    lines.push(self.ink.paint(DIM, name));
                    lines.extend(
                        below
                            .into_iter()
                            .map(|line| format!("  {line}").trim_end().into()),
                    );
                }
            }
        }
        lines
    }

    /// The lines of a value that does not fit beside its name.
    fn below(&self, value: &Value) -> Option<Vec<String>> {
        if let Some(facts) = facts_in(value) {
            return Some(self.facts(&facts));
        }
        match value {
            Value::String(text) if text.contains('\n') => Some(block(value)),
            Value::Object(fields) => Some(self.outline(fields.iter())),
            Value::Array(items)
                if !items.iter().all(is_scalar) || self.cell(value).len() > LONGEST_LIST =>
            {
                Some(self.table(items))
            }
            _ => None,
        }
    }

    pub(super) fn table(&self, rows: &[Value]) -> Vec<String> {
        if !rows.iter().all(Value::is_object) {
            return rows.iter().map(|row| self.cell(row)).collect();
        }
        let mut columns = Vec::new();
        for (name, value) in rows.iter().filter_map(Value::as_object).flatten() {
            if !is_blank(value) && !columns.contains(&name) {
                columns.push(name);
            }
        }
        // Long text goes last, where it pushes no other column aside.
        columns.sort_by_key(|name| *name == "text");
        let cells = rows
            .iter()
            .map(|row| columns.iter().map(|name| self.cell(&row[name])).collect());
        let grid: Vec<Vec<_>> = [columns.iter().map(|name| label(name)).collect()]
            .into_iter()
            .chain(cells)
            .collect();
        let widest = |column: usize| {
            grid.iter()
                .map(|row| row[column].chars().count())
                .max()
                .unwrap_or_default()
        };
        let widths: Vec<_> = (0..columns.len()).map(widest).collect();
        if widths
            .iter()
            .rev()
            .skip(1)
            .any(|width| *width > WIDEST_COLUMN)
        {
            let records = rows
                .iter()
                .filter_map(Value::as_object)
                .map(|row| self.outline(row.iter()));
            return records.collect::<Vec<_>>().join(&String::new());
        }
        let line = |row: &Vec<String>| {
            let padded = row
                .iter()
                .zip(&widths)
                .map(|(cell, width)| cell.clone() + &" ".repeat(width - cell.chars().count()));
            padded.collect::<Vec<_>>().join("  ").trim_end().to_owned()
        };
        let lines = grid
            .iter()
            .map(line)
            .enumerate()
            .filter(|_| !rows.is_empty());
        lines
            .map(|(at, line)| {
                if at == 0 {
                    self.ink.paint(DIM, line)
                } else {
                    line
                }
            })
            .collect()
    }

    pub(super) fn cell(&self, value: &Value) -> String {
        match (value, instant(value)) {
            (_, Some(time)) => self
                .zone
                .to_datetime(time)
                .strftime("%Y-%m-%d %H:%M:%S")
                .to_string(),
            _ if is_blank(value) => String::new(),
            (Value::Bool(holds), _) => if *holds { "yes" } else { "no" }.into(),
            (Value::Number(number), _) if number.is_f64() => {
                format!("{:.3}", number.as_f64().unwrap_or_default())
            }
            (Value::Array(_), _) => list(value).iter().map(plain).collect::<Vec<_>>().join(", "),
            _ => plain(value),
        }
    }
}
