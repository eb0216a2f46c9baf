//! Which lines and tables do these placed letters make?
//!
//! A PDF has neither: it puts each letter at a point. Letters on one baseline are a line, and a wide gap cuts a line
//! into cells. Lines whose cells stand under each other in three columns or more are a table, which is written with
//! a place for each empty cell, so that no value moves under another heading.
//!
//! ```text
//! Name    Days    Sick          | Name | Days | Sick |
//! Ana             3       →     | Ana | | 3 |
//! ```

use std::ops::Range;

use pdf_extract::{MediaBox, OutputDev, OutputError, Transform};

use crate::files::markdown;

// Distances are in sizes of the font.
/// A gap before a word. Kerning leaves less.
const SPACE: f64 = 0.1;
/// A gap between cells. A space in justified text is less.
const GUTTER: f64 = 0.9;
/// A step to another line. A raised or lowered letter takes less.
const LINE: f64 = 0.5;
/// A step up to a power.
const RAISED: f64 = 0.2;
const PARAGRAPH: f64 = 1.5;
/// The longest step from one row of a table to the next.
const ROW: f64 = 4.0;
/// Two columns are as often a list with its numbers, and there a missing cell misleads nobody.
const COLUMNS: Range<usize> = 3..100;

struct Cell {
    across: Range<f64>,
    text: String,
}

struct Line {
    baseline: f64,
    /// How far it is from the line before.
    step: f64,
    cells: Vec<Cell>,
}

#[derive(Default)]
pub(super) struct Page {
    lines: Vec<Line>,
    starts_word: bool,
    after_space: bool,
}

impl OutputDev for Page {
    fn output_character(
        &mut self,
        place: &Transform,
        width: f64,
        _: f64,
        size: f64,
        letter: &str,
    ) -> Result<(), OutputError> {
        let letter = letter.replace(|c: char| c.is_control() && !c.is_whitespace(), "");
        if letter.trim().is_empty() {
            self.after_space |= !letter.is_empty();
            return Ok(());
        }
        // Measured along the text, which may be turned on the page.
        let stretch = place.m11.hypot(place.m12);
        let (cos, sin) = (place.m11 / stretch, place.m12 / stretch);
        let (start, baseline) = (
            place.m31 * cos + place.m32 * sin,
            place.m32 * cos - place.m31 * sin,
        );
        let cell = Cell {
            across: start..start + width * size.abs() * stretch,
            text: letter,
        };
        self.add(cell, baseline, size.abs() * place.m21.hypot(place.m22));
        Ok(())
    }

    fn begin_word(&mut self) -> Result<(), OutputError> {
        self.starts_word = true;
        Ok(())
    }

    fn begin_page(
        &mut self,
        _: u32,
        _: &MediaBox,
        _: Option<(f64, f64, f64, f64)>,
    ) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_page(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_word(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_line(&mut self) -> Result<(), OutputError> {
        Ok(())
    }
}

impl Page {
    fn add(&mut self, letter: Cell, baseline: f64, size: f64) {
        let (starts_word, after_space) = (
            std::mem::take(&mut self.starts_word),
            std::mem::take(&mut self.after_space),
        );
        let last = self
            .lines
            .last()
            .and_then(|line| Some((line.baseline, line.cells.last()?.across.end)));
        let (step, gap) = last.map_or((f64::INFINITY, 0.0), |(above, end)| {
            (
                (baseline - above).abs() / size,
                (letter.across.start - end) / size,
            )
        });
        let is_new_line = step > PARAGRAPH || (step > LINE && gap.abs() > GUTTER);
        let Some(line) = self.lines.last_mut().filter(|_| !is_new_line) else {
            return self.lines.push(Line {
                baseline,
                step,
                cells: vec![letter],
            });
        };
        match line.cells.last_mut().filter(|_| gap <= GUTTER) {
            None => line.cells.push(letter),
            Some(cell) => {
                if after_space || (starts_word && gap > SPACE) {
                    cell.text.push(' ');
                } else if baseline - line.baseline > RAISED * size
                    && is_digit(cell.text.chars().last())
                    && is_digit(letter.text.chars().next())
                    && starts_word
                {
                    // Run together, a 2 and a raised 7 would read as 27.
                    cell.text.push('^');
                }
                cell.text += &letter.text;
                cell.across.end = letter.across.end;
            }
        }
    }

    pub fn text(&self) -> String {
        let (mut text, mut rest) = (String::new(), &self.lines[..]);
        while !rest.is_empty() {
            let (length, columns) = aligned(rest);
            let lines;
            (lines, rest) = rest.split_at(length.max(1));
            if let Some(rows) = rows(lines, &columns) {
                text = format!("{}\n\n{}\n", text.trim_end(), markdown::table(&rows));
                continue;
            }
            for line in lines {
                if line.step > PARAGRAPH && !text.ends_with("\n\n") {
                    text.push('\n');
                }
                let cells: Vec<_> = line.cells.iter().map(|cell| cell.text.as_str()).collect();
                text += &(cells.join(" ") + "\n");
            }
        }
        text.trim().lines().flat_map(|line| [line, "\n"]).collect()
    }
}

fn is_digit(letter: Option<char>) -> bool {
    letter.is_some_and(|letter| letter.is_ascii_digit())
}

fn overlap(a: &Range<f64>, b: &Range<f64>) -> bool {
    a.start <= b.end && b.start <= a.end
}

/// How many lines from the first keep to columns, and those columns from left to right.
fn aligned(lines: &[Line]) -> (usize, Vec<Range<f64>>) {
    let (mut length, mut columns) = (0, Vec::<Range<f64>>::new());
    for (at, line) in lines.iter().enumerate() {
        let bridges = |cell: &Cell| {
            columns
                .iter()
                .filter(|it| overlap(it, &cell.across))
                .count()
                > 1
        };
        let joins = if at == 0 {
            line.cells.len() > 1
        } else {
            line.step <= ROW
        };
        if !joins
            || columns.len() + line.cells.len() >= 2 * COLUMNS.end
            || line.cells.iter().any(bridges)
        {
            break;
        }
        for Cell { across, .. } in &line.cells {
            match columns.iter_mut().find(|column| overlap(column, across)) {
                Some(column) => {
                    *column = column.start.min(across.start)..column.end.max(across.end)
                }
                None => columns.push(across.clone()),
            }
        }
        columns.sort_by(|a, b| a.start.total_cmp(&b.start));
        // A short line at the margin is a row only if more rows follow.
        if line.cells.len() > 1 || !overlap(&columns[0], &line.cells[0].across) {
            length = at + 1;
        }
    }
    (length, columns)
}

/// The lines as the rows of a table, if they are one.
fn rows(lines: &[Line], columns: &[Range<f64>]) -> Option<Vec<Vec<String>>> {
    if lines.len() < 2 || !lines.iter().any(|line| COLUMNS.contains(&line.cells.len())) {
        return None;
    }
    let column_of = |cell: &Cell| columns.iter().position(|it| overlap(it, &cell.across));
    let (mut cells, mut count) = (vec![Vec::<String>::new(); columns.len()], 0);
    for (at, line) in lines.iter().enumerate() {
        // Text that wraps in its cell, and the cells after it, are drawn before the next row is.
        let goes_on = lines[..at].last().is_some_and(|above| {
            let last = &above.cells[above.cells.len() - 1];
            let (from, to) = (column_of(last), column_of(&line.cells[0]));
            let wraps = to == from && to > Some(0) && last.text.contains(char::is_alphabetic);
            let is_beside = to > from && (line.baseline > above.baseline || line.step < 2.0 * LINE);
            is_beside || (wraps && line.step < PARAGRAPH)
        });
        count += usize::from(!goes_on);
        cells
            .iter_mut()
            .for_each(|column| column.resize(count, String::new()));
        for cell in &line.cells {
            cells[column_of(cell)?][count - 1] += &format!(" {}", cell.text);
        }
    }
    let mut table: Vec<Vec<String>> = Vec::new();
    for column in cells {
        // A heading at the left of its column, and numbers at the right, never share a row.
        let fits = |left: &&mut Vec<String>| {
            left.iter()
                .zip(&column)
                .all(|(a, b)| a.is_empty() || b.is_empty())
        };
        match table.last_mut().filter(fits) {
            Some(left) => left.iter_mut().zip(&column).for_each(|(a, b)| *a += b),
            None => table.push(column),
        }
    }
    let row = |at: usize| table.iter().map(|column| column[at].clone()).collect();
    Some((0..count).map(row).collect())
}
