//! Where is a prompt kept for the rest of its tool loop?
//!
//! Sealed, among the store's caches, so that any server can go on with it. Each conversation has one place, apart for each
//! way of asking that could see other memories. Any erasure in the tenant blanks it.

use serde_json::json;

use super::history::Transcript;
use super::material::Material;
use crate::context::Fixed;
use crate::ledger::Space;
use crate::model::Result;
use crate::shapes::text_of;

pub(super) struct Kept<'a> {
    space: &'a Space<'a>,
    name: String,
}

impl<'a> Kept<'a> {
    pub fn of(material: &Material<'a>, history: &Transcript) -> Self {
        let (request, caller) = (material.request, material.searcher.caller);
        let conversation = request
            .session
            .clone()
            .or_else(|| history.window.request().map(text_of));
        let scope = material.searcher.scope;
        let sight = json!([
            scope.project,
            scope.branch,
            scope.internal,
            scope.hidden,
            caller.user,
            caller.groups,
            caller.role
        ]);
        let name = json!([
            conversation,
            sight,
            request.filter,
            request.kinds,
            request.format,
            request.memory_in
        ])
        .to_string();
        Self {
            space: &material.view.own,
            name,
        }
    }

    /// `None` if no prompt was ever kept here, and `Some(None)` if one was and is gone.
    pub fn read(&self) -> Result<Option<Option<Fixed>>> {
        let kept = self.space.held_prompt(&self.name)?;
        Ok(kept.map(|bytes| serde_json::from_slice(&bytes).ok()))
    }

    /// If the store cannot be written, the next prompt is made afresh.
    pub fn write(&self, fixed: &Fixed) {
        drop(
            self.space
                .hold_prompt(&self.name, json!(fixed).to_string().as_bytes()),
        );
    }
}
