//! Which models does the configuration name, and where do their files come from?

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use indicatif::ProgressBar;
use stillso::providers::{ModelSource, Progress};
use stillso::{Options, Result};

use super::{File, path_variable, variable};
use crate::terminal;

/// Follows the hub's own clients, so that a model which they have cached is not fetched again.
pub(super) fn source(folder: Option<PathBuf>, data: &Path) -> ModelSource {
    let caches = path_variable("XDG_CACHE_HOME").or_else(|| Some(dirs::home_dir()?.join(".cache")));
    let hub = path_variable("HF_HOME").or(caches.map(|caches| caches.join("huggingface"))).map(|home| home.join("hub"));
    let mut source = ModelSource::new(path_variable("HF_HUB_CACHE").or(hub).unwrap_or_else(|| data.join("models")));
    let offline =
        variable("HF_HUB_OFFLINE").is_some_and(|set| ["1", "on", "yes", "true"].contains(&&*set.to_lowercase()));
    source.endpoint = variable("HF_ENDPOINT").or(source.endpoint).filter(|_| !offline);
    (source.folder, source.progress) = (folder, Some(progress()));
    source
}

fn progress() -> Progress {
    let shown = Mutex::new(None::<ProgressBar>);
    Arc::new(move |file, done, size| {
        let Ok(mut shown) = shown.lock() else { return };
        let bar = shown.get_or_insert_with(|| {
            if !std::io::stderr().is_terminal() {
                terminal::notice(&format!("downloading {file} ({:.1} MB), once", size as f64 / 1e6));
            }
            terminal::bar(&format!("downloading {file}"), size, "{decimal_bytes}/{decimal_total_bytes}")
        });
        bar.set_position(done);
        if let Some(bar) = shown.take_if(|_| done >= size) {
            bar.finish_and_clear();
        }
    })
}

pub(super) fn connect(_: &File, _: &mut Options) -> Result<()> {
    Ok(())
}
