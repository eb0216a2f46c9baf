//! What do the cells of this workbook show?
//!
//! `calamine` reads them. A cell holds a bare number where a reader sees a date, a percentage or a price, so its
//! format is applied, though never to round it. A cell that is merged downwards is said again in each of its rows.
//! Hidden sheets and cells that are struck through are left out, with a notice.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{Read, Seek};
use std::sync::LazyLock;

use calamine::{DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Style, Xlsx};
use regex::Regex;
use stillso::{Result, limits};

use super::damaged;
use crate::files::contained::contained;
use crate::files::{Text, markdown, oversized_text, too_large};

/// Bytes of text in a workbook, which is held whole. Any number of cells can share one long text in the file.
const TEXT_BYTES: usize = 128 << 20;
/// What a cell costs beside its text.
const CELL_BYTES: usize = 32;
/// The digits that a spreadsheet keeps. Those after them are the noise of binary fractions.
const DIGITS: usize = 15;

pub(in crate::files) struct Workbook {
    pub sheets: Vec<Sheet>,
    pub notices: Vec<String>,
}

pub(in crate::files) struct Sheet {
    pub name: String,
    /// The cells that show something, by row and column, from 0. One stray cell can be a million rows away.
    pub rows: BTreeMap<u32, BTreeMap<u32, String>>,
}

impl Workbook {
    pub(super) fn read(source: impl Read + Seek) -> Result<Self> {
        let read = || {
            let mut file = Xlsx::new(source).map_err(damaged)?;
            let (mut book, mut room) = (
                Self {
                    sheets: Vec::new(),
                    notices: Vec::new(),
                },
                TEXT_BYTES,
            );
            for sheet in file.sheets_metadata().to_vec() {
                if sheet.visible != SheetVisible::Visible {
                    book.notices
                        .push(format!("the hidden sheet {:?} is left out", sheet.name));
                } else if sheet.typ == SheetType::WorkSheet {
                    book.add(&mut file, sheet.name, &mut room)?;
                }
            }
            Ok(book)
        };
        contained(|| Some(read())).unwrap_or_else(|| Err(damaged(())))
    }

    fn add(
        &mut self,
        file: &mut Xlsx<impl Read + Seek>,
        name: String,
        room: &mut usize,
    ) -> Result<()> {
        let mut charge = |text: &str| -> Result<()> {
            let over = || {
                too_large(
                    format!("its cells are over the limit of {} MiB", TEXT_BYTES >> 20),
                    "Split it.",
                )
            };
            *room = room.checked_sub(text.len() + CELL_BYTES).ok_or_else(over)?;
            Ok(())
        };
        let merges = file.merge_cells_by_sheet_name(&name).map_err(damaged)?;
        let mut cells = file.worksheet_cells_reader(&name).map_err(damaged)?;
        let (mut rows, mut struck) = (BTreeMap::<u32, BTreeMap<u32, String>>::new(), false);
        while let Some((cell, style)) = cells.next_cell_with_style_id().map_err(damaged)? {
            let style = cells.styles().get(style);
            let (text, (row, column)) = (shown(cell.get_value(), style), cell.get_position());
            if text.is_empty() {
                continue;
            }
            charge(&text)?;
            if style
                .and_then(|it| it.font.as_ref())
                .is_some_and(|font| font.has_strikethrough())
            {
                struck = true;
            } else {
                rows.entry(row).or_default().insert(column, text);
            }
        }
        drop(cells);
        if lacks_results(file, &name)? {
            self.notices.push(format!(
                "formulas in {name:?} have no results yet; open the file in a spreadsheet, and save it"
            ));
        }
        for merge in merges.iter().filter(|merge| merge.start.0 < merge.end.0) {
            let (top, column) = merge.start;
            let Some(text) = rows.get(&top).and_then(|row| row.get(&column)).cloned() else {
                continue;
            };
            for (_, row) in rows.range_mut(top + 1..=merge.end.0) {
                charge(&text)?;
                row.insert(column, text.clone());
            }
        }
        self.notices.extend(
            struck.then(|| format!("cells that are struck through in {name:?} are left out")),
        );
        self.sheets
            .extend((!rows.is_empty()).then_some(Sheet { name, rows }));
        Ok(())
    }

    /// Each sheet as a table under its name, with any title above it.
    pub fn text(self) -> Result<Text> {
        let mut text = String::new();
        for Sheet { name, rows } in &self.sheets {
            text += &format!("# {name}\n\n");
            let titles = rows.values().take_while(|row| row.len() == 1).count();
            for title in rows.values().take(titles).flat_map(BTreeMap::values) {
                text += &format!("{title}\n\n");
            }
            let body = || rows.values().skip(titles);
            let columns: BTreeSet<_> = body().flat_map(BTreeMap::keys).collect();
            // Even an empty cell takes two bytes.
            if text.len() + 2 * columns.len().saturating_mul(rows.len()) > limits::DOCUMENT {
                return Err(oversized_text());
            }
            let cells = |row: &BTreeMap<u32, String>| {
                columns
                    .iter()
                    .map(|column| row.get(column).cloned().unwrap_or_default())
                    .collect()
            };
            text += &(markdown::table(&body().map(cells).collect::<Vec<_>>()) + "\n");
        }
        Ok(Text {
            text: format!("{}\n", text.trim_end()),
            notices: self.notices,
        })
    }
}

/// A program that writes a workbook leaves its formulas to be worked out by whatever opens it.
fn lacks_results(file: &mut Xlsx<impl Read + Seek>, sheet: &str) -> Result<bool> {
    let mut cells = file.worksheet_cells_reader(sheet).map_err(damaged)?;
    while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(damaged)? {
        if cell.formula.is_some() && cell.value == DataRef::Empty {
            return Ok(true);
        }
    }
    Ok(false)
}

fn shown(value: &DataRef, style: Option<&Style>) -> String {
    let format = style
        .and_then(|it| it.number_format.as_ref())
        .map_or("", |it| &it.format_code);
    let text = |text: &str| text.trim().replace("\r\n", "\n");
    match value {
        DataRef::Empty => String::new(),
        DataRef::Int(number) => amount(*number as f64, format),
        DataRef::Float(number) => amount(*number, format),
        DataRef::Bool(switch) => switch.to_string(),
        DataRef::DateTime(time) => moment(time),
        DataRef::Error(error) => error.to_string(),
        DataRef::SharedString(words) => text(words),
        DataRef::String(words) | DataRef::DateTimeIso(words) | DataRef::DurationIso(words) => {
            text(words)
        }
    }
}

/// A number with what its format adds to its meaning: leading zeros, a percentage, a currency or a unit.
fn amount(number: f64, format: &str) -> String {
    // Text in quotes, a currency in brackets or bare, and then what only lays the number out.
    static UNIT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r#""([^"]*)"|\[\$([^-\]]*)[^\]]*\]|\\([\pL\p{Sc}%])|(\p{Sc})|\[[^\]]*\]|[_*\\]."#,
        )
        .expect("a valid pattern")
    });
    let format = format.split(';').next().unwrap_or_default();
    let parts = UNIT
        .captures_iter(format)
        .filter_map(|groups| groups.iter().skip(1).flatten().next());
    let unit: String = parts.map(|part| part.as_str()).collect();
    let digits = UNIT.replace_all(format, "");
    let exact = |number: f64| {
        format!("{number:.*e}", DIGITS - 1)
            .parse()
            .unwrap_or(number)
    };
    if digits.contains('%') {
        return format!("{}%", exact(number * 100.0));
    }
    let width = if digits.bytes().all(|digit| digit == b'0') {
        digits.len().min(2 * DIGITS)
    } else {
        0
    };
    let (number, unit) = (format!("{:0width$}", exact(number)), unit.trim());
    let leads = format.find(unit) < format.find(['0', '#']) && format.contains(unit);
    match (unit, leads) {
        ("", _) => number,
        // A last comma shows the number in thousands, and the unit is then theirs.
        _ if digits.trim_end().ends_with(',') => number,
        (_, true) if unit.ends_with(char::is_alphabetic) => format!("{unit} {number}"),
        (_, true) => format!("{unit}{number}"),
        (_, false) => format!("{number} {unit}"),
    }
}

/// A date as 2024-03-31, with its time if it has one. A time alone, or a length of time, is 9:30.
fn moment(time: &ExcelDateTime) -> String {
    let clock = |seconds: i64| match (seconds / 3600, seconds / 60 % 60, seconds % 60) {
        (hours, minutes, 0) => format!("{hours:02}:{minutes:02}"),
        (hours, minutes, seconds) => format!("{hours:02}:{minutes:02}:{seconds:02}"),
    };
    if time.is_duration() || time.as_f64() < 1.0 {
        let sign = if time.as_f64() < 0.0 { "-" } else { "" };
        return format!(
            "{sign}{}",
            clock((time.as_f64().abs() * 86_400.0).round() as i64)
        );
    }
    let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
    match i64::from(hour) * 3600 + i64::from(minute) * 60 + i64::from(second) {
        0 => format!("{year:04}-{month:02}-{day:02}"),
        seconds => format!("{year:04}-{month:02}-{day:02} {}", clock(seconds)),
    }
}
