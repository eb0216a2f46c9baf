//! Is 1,250 in this table a thousand and more, or one and a quarter?
//!
//! The engine reads a point as the decimal mark, so a table that writes a comma has its amounts rewritten. The user
//! says which it writes, or its other cells show it: `1.250,50` does, and so does `12,5` between semicolons. Between
//! commas, `38,40` may be two sizes, so it only casts doubt, and a number that reads both ways is then not guessed at.

use std::sync::LazyLock;

use regex::Regex;

use super::fields::{Outcome, Row, damaged};

/// A whole cell that is one number, perhaps with a sign, a currency or a unit.
static AMOUNT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"^(?:[-+−\s\p{Sc}]|[A-Z]{3}\s)*([0-9][0-9.,\s']*[0-9])(?:\s*[\pL\p{Sc}%°][^0-9]*)?$",
    )
    .expect("a valid pattern")
});

#[derive(Clone, Copy, PartialEq)]
enum Writing {
    /// `1,250` or `1.250`
    Either,
    /// `1.250,50`
    GroupedComma,
    /// `12,5`
    Comma,
    /// `1,250.50`
    GroupedPoint,
}

/// Reads the amounts of one table, and learns their decimal mark.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Numbers {
    told: Option<bool>,
    seen_comma: bool,
    seen_point: bool,
    doubted: bool,
}

impl Numbers {
    pub fn new(decimal_comma: Option<bool>) -> Self {
        Self {
            told: decimal_comma,
            ..Self::default()
        }
    }

    /// Whether `text` may hold a number that tells how to read an earlier one.
    pub fn need_survey(&self, text: &[u8]) -> bool {
        let has_comma =
            |it: &[u8]| it[0].is_ascii_digit() && it[1] == b',' && it[2].is_ascii_digit();
        self.told.is_none() && text.windows(3).any(has_comma)
    }

    /// Spreadsheets part cells with semicolons just where the comma is taken for decimals.
    pub fn learn(&mut self, row: &Row, has_semicolons: bool) {
        for (_, writing) in row.values().filter_map(|cell| number_in(cell.as_str()?)) {
            match writing {
                Writing::Comma if !has_semicolons => self.doubted = true,
                Writing::Comma | Writing::GroupedComma => self.seen_comma = true,
                Writing::GroupedPoint => self.seen_point = true,
                Writing::Either => {}
            }
        }
    }

    /// A cell with a point for its decimal mark.
    pub fn with_point(&self, cell: &str) -> Outcome<String> {
        let Some((number, writing)) = number_in(cell) else {
            return Ok(cell.into());
        };
        let has_comma = self.told.or(match (self.seen_comma, self.seen_point) {
            (true, true) => None,
            (false, false) if self.doubted => None,
            (seen_comma, _) => Some(seen_comma),
        });
        match (writing, has_comma) {
            (Writing::Either, None) => Err(damaged(
                "the comma or point in `value` could mark decimals or thousands; pass --decimal-comma or --decimal-point",
            )),
            (Writing::Either | Writing::Comma | Writing::GroupedComma, Some(true)) => {
                let digits = number.replace(|c: char| !c.is_ascii_digit() && c != ',', "");
                // The engine takes no side on three decimals that end in a zero.
                let is_unclear = writing == Writing::Either && digits.contains(',');
                let digits = if is_unclear {
                    digits.trim_end_matches('0').trim_end_matches(',')
                } else {
                    &digits
                };
                Ok(cell.replacen(number, &digits.replace(',', "."), 1))
            }
            _ => Ok(cell.into()),
        }
    }
}

fn number_in(cell: &str) -> Option<(&str, Writing)> {
    static WRITINGS: LazyLock<[(Regex, Writing); 4]> = LazyLock::new(|| {
        [
            (r"[1-9][0-9]{0,2}[.,][0-9]{3}", Writing::Either),
            (
                r"[1-9][0-9]{0,2}([.\s'][0-9]{3})+,[0-9]+",
                Writing::GroupedComma,
            ),
            (r"[0-9]+,[0-9]+", Writing::Comma),
            (
                r"[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]+)?",
                Writing::GroupedPoint,
            ),
        ]
        .map(|(pattern, writing)| {
            (
                Regex::new(&format!("^{pattern}$")).expect("a valid pattern"),
                writing,
            )
        })
    });
    if !cell.contains(['.', ',']) {
        return None;
    }
    let number = AMOUNT.captures(cell)?.get(1)?.as_str();
    let (_, writing) = WRITINGS
        .iter()
        .find(|(pattern, _)| pattern.is_match(number))?;
    Some((number, *writing))
}
