//! Which project, and which branch of it, does a label name?
//!
//! An item's label is its project's name, or "shop on branch fix-42" if it is tied to a branch. A project may have had
//! several names, as when its repository gained a remote. Its items keep the first, and any of them finds them.

use serde::{Deserialize, Serialize};

/// No branch's name has a space, so the last of these in a label is the one.
const ON_BRANCH: &str = " on branch ";

pub(crate) fn branch_label(project: &str, branch: &str) -> String {
    format!("{project}{ON_BRANCH}{branch}")
}

/// A label's project, and its branch if it has one.
pub(crate) fn label_parts(label: &str) -> (&str, Option<&str>) {
    match label.rsplit_once(ON_BRANCH) {
        Some((project, branch)) if !branch.contains(' ') => (project, Some(branch)),
        _ => (label, None),
    }
}

/// For each of a user's projects that was renamed, its names from the first to the latest.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct ProjectNames(Vec<Vec<String>>);

impl ProjectNames {
    /// Takes on the renamings that `other` knows.
    pub fn learn(&mut self, other: &Self) {
        other
            .0
            .iter()
            .flat_map(|names| names.windows(2))
            .for_each(|pair| self.rename(&pair[0], &pair[1]));
    }

    /// All of a project's names. There is at least the one that is given.
    pub fn of(&self, name: &str) -> Vec<String> {
        let known = self
            .0
            .iter()
            .find(|names| names.iter().any(|it| it == name));
        known.cloned().unwrap_or_else(|| vec![name.into()])
    }

    pub fn rename(&mut self, from: &str, to: &str) {
        let (mut names, later) = (self.of(from), self.of(to));
        if names != later {
            self.0.retain(|other| *other != names && *other != later);
            names.extend(later);
            self.0.push(names);
        }
    }
}
