//! Which project is a command about, when it is given none?
//!
//! The repository that it runs in. Outside one, the hook takes its folder as the project, and so does any later command
//! in that folder. Small files beside the store remember which folders those are, and which renamings the memory has
//! been told of. Each is named by a hash and is empty.

use std::path::{Path, PathBuf};

use globset::Glob;
use serde_json::{Value, json};
use stillso::{Error, ErrorCode, Result};

use crate::app::App;
use crate::project::Place;
use crate::system::replace_file;

/// Sends a request to `settings`.
type Tell<'a> = &'a dyn Fn(&App, Value) -> Result<()>;

impl App {
    /// The place of `folder`, if it is in a repository or the hook has worked in it.
    pub fn place_of(&self, folder: &Path) -> Option<Place> {
        Place::of_repository(folder).or_else(|| {
            let (folder, home) = (folder.canonicalize().ok()?, dirs::home_dir());
            // Work in the home folder does not make one project of all that is under it.
            let is_near = |above: &&Path| {
                *above == folder || above.parent().is_some() && Some(*above) != home.as_deref()
            };
            folder
                .ancestors()
                .filter(is_near)
                .find(|above| self.is_marked(&json!(above.to_string_lossy())))
                .and_then(Place::of_folder)
        })
    }

    /// Takes the project from `folder`, unless the flags settle it.
    pub fn enter(&mut self, folder: &Path) -> Result<()> {
        let Some(place) = self.place_of(folder).filter(|_| self.finds_project()) else {
            return Ok(());
        };
        // A key that may only read cannot tell of a new name, and reads under that one.
        self.settle_in(place, &|app, request| match app.call("settings", request) {
            Err(error) if error.code == ErrorCode::Forbidden => Ok(()),
            outcome => outcome.map(drop),
        })
    }

    pub fn finds_project(&self) -> bool {
        self.scope.project.is_none() && !self.no_project && !self.scope.shared
    }

    /// Works in `place` from now on, and has its memory follow if it has a new name.
    pub fn settle_in(&mut self, place: Place, tell: Tell) -> Result<()> {
        self.scope.project = Some(place.project.clone());
        self.scope.branch = self.scope.branch.take().or(place.branch.clone());
        let (root, mut earlier) = (place.root.display().to_string(), place.earlier_names());
        if !place.is_repository() {
            self.mark(&json!(root))?;
        } else if root != place.project && self.is_marked(&json!(root)) && !earlier.contains(&root)
        {
            earlier.insert(0, root);
        }
        for name in earlier {
            let renaming = json!([
                self.config()?.store_name(),
                self.scope.tenant,
                self.scope.user,
                name,
                place.project
            ]);
            if !self.is_marked(&renaming) {
                tell(self, json!({"renamed_from": name}))?;
                self.mark(&renaming)?;
            }
        }
        place.note_name();
        self.place = Some(place);
        Ok(())
    }

    /// Refuses a file or a folder that is off the record.
    pub fn require_on_record(&self, path: &Path) -> Result<()> {
        if self.excludes(path)? {
            let message = format!("{}: `exclude` keeps it off the record", path.display());
            return Err(Error::invalid(
                message,
                "Take it out of `exclude` in config.toml, or copy it elsewhere.",
            ));
        }
        Ok(())
    }

    /// Whether the configuration keeps this path off the record, by its project's name or by a folder above it.
    pub fn excludes(&self, path: &Path) -> Result<bool> {
        let config = self.config()?;
        if config.file.exclude.is_empty() {
            return Ok(false);
        }
        let Some(own) = Place::of_folder(path) else {
            return Ok(false);
        };
        let place = self.place_of(path).unwrap_or(own.clone());
        for pattern in &config.file.exclude {
            let folder = config.expanded(pattern);
            let folder = folder.canonicalize().unwrap_or(folder);
            let glob = |text: &str| {
                let wrong = |_| {
                    Error::new(
                        ErrorCode::InvalidConfig,
                        "a pattern in `exclude` cannot be read",
                        "Use names, paths and `*`.",
                    )
                };
                Glob::new(text.trim_end_matches('/'))
                    .map(|glob| glob.compile_matcher())
                    .map_err(wrong)
            };
            let (names, folders) = (glob(pattern)?, glob(&folder.to_string_lossy())?);
            let known_as = [place.earlier_names(), vec![place.project.clone()]].concat();
            let is_under = own
                .root
                .ancestors()
                .chain(place.main_root().into_iter().flat_map(Path::ancestors))
                .any(|above| folders.is_match(above));
            if is_under || known_as.iter().any(|name| names.is_match(name)) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn marker(&self, what: &Value) -> Result<PathBuf> {
        let name = blake3::hash(what.to_string().as_bytes()).to_hex();
        Ok(self.config()?.data.join("places").join(&name[..32]))
    }

    fn is_marked(&self, what: &Value) -> bool {
        self.marker(what).is_ok_and(|path| path.exists())
    }

    fn mark(&self, what: &Value) -> Result<()> {
        let path = self.marker(what)?;
        if path.exists() {
            Ok(())
        } else {
            replace_file(&path, b"").map_err(|cause| Error::io(&path, &cause))
        }
    }
}
