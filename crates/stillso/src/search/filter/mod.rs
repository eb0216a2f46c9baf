//! Does this item meet the caller's condition?
//!
//! A filter is a SQL `WHERE` expression over an item's public JSON. Whatever is wrong with it is refused
//! when it is parsed. Matching cannot fail: a missing field or a mismatch of types is unknown, and only
//! what is true matches, so `NOT` never turns a typo into "everything".

mod eval;
mod parse;
#[cfg(test)]
mod tests;
mod tokens;

use jiff::tz::TimeZone;
use regex::Regex;
use serde_json::Value;

use crate::model::Result;

#[derive(Clone, Debug)]
pub(crate) struct Filter {
    condition: Expr,
    zone: TimeZone,
}

impl Filter {
    pub fn parse(source: &str) -> Result<Self> {
        Ok(Self {
            condition: parse::filter(source)?,
            zone: TimeZone::UTC,
        })
    }

    /// Beside a time, a bare date is that whole day in `zone`.
    pub fn in_zone(self, zone: TimeZone) -> Self {
        Self { zone, ..self }
    }

    pub fn matches(&self, fields: &Value) -> bool {
        self.condition.truth(Subject {
            fields,
            zone: &self.zone,
        }) == Some(true)
    }
}

/// An item's fields, and the zone in which their times fall on days.
#[derive(Clone, Copy)]
struct Subject<'a> {
    fields: &'a Value,
    zone: &'a TimeZone,
}

/// Chains are flat, so the tree is only as deep as its brackets, which the parser limits.
#[derive(Clone, Debug)]
enum Expr {
    Literal(Value),
    Integer(i128),
    Field {
        path: Vec<String>,
        metadata_first: bool,
    },
    Arithmetic(Box<Expr>, Vec<(Operator, Expr)>),
    Compare(Box<Expr>, Comparison, Box<Expr>),
    IsNull(Box<Expr>),
    /// `x IN (1, 2)`
    OneOf(Box<Expr>, Vec<Expr>),
    /// `'a' IN tags`
    Within(Box<Expr>, Box<Expr>),
    Between(Box<[Expr; 3]>),
    Like(Box<Expr>, Regex),
    Not(Box<Expr>),
    All(Vec<Expr>),
    Any(Vec<Expr>),
}

#[derive(Clone, Copy, Debug)]
enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

/// Whether an ordering satisfies the operator.
type Comparison = fn(std::cmp::Ordering) -> bool;
