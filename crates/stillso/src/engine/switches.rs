//! What has the user switched off?
//!
//! `disable` is kept in the settings of the space that it named. It holds there and in every space within that one, so
//! switching a user off covers their agents and runs, even those that come later.

use std::collections::BTreeSet;

use crate::ledger::Ledger;
use crate::model::{Result, SettingsRecord, SpaceName};

/// The switches that bear on one space.
#[derive(Default)]
pub(crate) struct Switches {
    pub all_off: bool,
    pub projects_off: BTreeSet<String>,
}

impl Switches {
    pub fn of(ledger: &Ledger, name: &SpaceName) -> Result<Self> {
        let mut switches = Self::default();
        for around in name.and_those_around() {
            let settings = ledger.space(&around)?.single::<SettingsRecord>()?;
            switches.all_off |= settings.disabled;
            switches.projects_off.extend(settings.disabled_projects);
        }
        Ok(switches)
    }

    /// Whether capture and recall are off for a call that names `project`.
    pub fn stop(&self, project: &Option<String>) -> bool {
        self.all_off || project.iter().any(|it| self.projects_off.contains(it))
    }
}
