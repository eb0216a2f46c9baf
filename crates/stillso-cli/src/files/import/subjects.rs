//! Whom is this row about?
//!
//! A fact with no subject is about the user, so a subject that is missed makes Ana's allergy the user's. Two tables
//! leave it open, and neither is guessed at:
//!
//! ```text
//! Patient,Attribute,Value        Name,Attribute,Value
//! Ana,allergy,peanuts            Ana,allergy,peanuts
//!                                ,city,Porto
//! ```
//!
//! The first has an unknown column where a subject would stand. The second has a blank, as a merged cell leaves when
//! it is saved as CSV.

use stillso::Error;

use super::fields::{Fields, Outcome, Row, damaged, is_among};
use super::format::ATTRIBUTE;
use super::sink::{Sink, Syntax};
use super::{BlankSubject, SubjectColumn};

const SUBJECT: &[&str] = &["subject", "entity", "about", "who", "person", "name"];

#[derive(Default)]
pub(super) struct Subjects {
    above: Option<String>,
    /// A blank with no name above it shows that this table writes the user so.
    blank_is_user: bool,
}

/// The name of the column that holds the subject, if any does.
pub(super) fn column<'a>(row: &Row, chosen: &'a SubjectColumn) -> Option<&'a str> {
    match chosen {
        SubjectColumn::Usual => SUBJECT.iter().copied().find(|name| row.has(&[name])),
        SubjectColumn::Named(name) => Some(name),
        SubjectColumn::None => None,
    }
}

impl Subjects {
    /// `unknown` are the row's columns that have no meaning here.
    pub fn of(&mut self, row: &Row, unknown: &[&String], sink: &Sink) -> Outcome<Option<String>> {
        let is_table = sink.syntax != Syntax::Json;
        let Some(column) = column(row, &sink.options.subject_column) else {
            let mut leading = row.keys().take_while(|name| !is_among(name, ATTRIBUTE));
            let is_open = is_table && sink.options.subject_column == SubjectColumn::Usual;
            return match leading.find(|name| is_open && unknown.contains(name)) {
                None => Ok(None),
                Some(name) => Err(Error::invalid(
                    format!("no column is named `subject`, and the facts may be about those in {name:?}"),
                    format!("Pass --subject-column {name:?}, or --no-subject if they are about the user."),
                )
                .into()),
            };
        };
        if is_table && !row.has(&[column]) {
            let message = format!("the table has no column {column:?}");
            return Err(
                Error::invalid(message, "Give --subject-column a name from its header.").into(),
            );
        }
        if let Some(name) = row.name(&[column])? {
            self.above = Some(name.clone());
            return Ok(Some(name));
        }
        self.blank_is_user |= self.above.is_none();
        match sink.options.blank_subject {
            Some(BlankSubject::Above) => Ok(self.above.clone()),
            None if is_table && !self.blank_is_user => Err(damaged(
                "the subject is blank, as under a merged cell; pass --blank-subject above, or --blank-subject user",
            )),
            _ => Ok(None),
        }
    }
}
