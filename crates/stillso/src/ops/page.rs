//! How is a long list given a part at a time?
//!
//! Each page ends with a cursor, which is the id of its last result, and the next page starts after
//! that item. The engine keeps nothing between pages.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::ledger::Space;
use crate::model::{Id, Item, Record, Result, limits};
use crate::store::Scan;

/// One part of a list.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "{T}Page")]
#[non_exhaustive]
pub struct Page<T> {
    /// In the order that the operation states.
    pub results: Vec<T>,
    /// Present when there is more: pass it back for the next page.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cursor: Option<Id>,
    /// What the caller should know, such as anything that was skipped or put off.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<String>,
}

/// Gathers a page. Its cursor is the id of its last result.
pub(crate) struct Pager<T> {
    limit: usize,
    /// The cursor that was given, until its space has been reached.
    resume: Option<Id>,
    last: Option<Id>,
    page: Page<T>,
}

impl<T> Pager<T> {
    pub fn new(limit: Option<usize>, cursor: Option<Id>) -> Result<Self> {
        let page = Page {
            results: Vec::new(),
            cursor: None,
            notices: Vec::new(),
        };
        Ok(Self {
            limit: limits::page(limit, limits::USUAL_PAGE)?,
            resume: cursor,
            last: None,
            page,
        })
    }

    /// False once the page is full.
    pub fn push(&mut self, id: Id, result: T) -> bool {
        if self.page.results.len() == self.limit {
            self.page.cursor = self.last;
            return false;
        }
        self.page.results.push(result);
        self.last = Some(id);
        true
    }

    /// Adds what `show` makes of each item that `scan` picks. Spaces must come in the same order for every
    /// page. False once the page is full.
    pub fn fill<R: Record>(
        &mut self,
        space: &Space,
        scan: Scan,
        mut show: impl FnMut(Item<R>) -> Result<Option<T>>,
    ) -> Result<bool> {
        if self.page.cursor.is_none()
            && self
                .resume
                .is_none_or(|cursor| cursor.space == space.head.space)
        {
            let past = self.resume.take().map(|cursor| cursor.number);
            space.walk(Scan { past, ..scan }, |item: Item<R>| {
                let id = space.id(item.number);
                Ok(show(item)?.is_none_or(|result| self.push(id, result)))
            })?;
        }
        Ok(self.page.cursor.is_none())
    }

    pub fn finish(self, notices: Vec<String>) -> Page<T> {
        Page {
            notices,
            ..self.page
        }
    }
}
