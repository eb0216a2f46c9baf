//! Where is the store, and which models does it use?
//!
//! A variable beats the file, and the file beats the default. A key that the file does not know is an error,
//! and only the file turns a provider on.

mod file;
mod libpq;
mod models;

use std::path::{Path, PathBuf};

use stillso::providers::ModelSource;
use stillso::{Engine, Error, ErrorCode, Location, Options, Result};

use crate::jq::JqProcess;
use crate::remote::Server;
pub use file::{File, LlmKind, Model, ProxyFile};

const KEY_FILE: &str = "access.key";

/// The variables that the command reads, for the reference.
pub const VARIABLES: &[(&str, &str)] = &[
    (
        "STILLSO_HOME",
        "One folder for the store, the keyring and `config.toml`. Models stay in their cache.",
    ),
    (
        "STILLSO_CONFIG",
        "The configuration file, which must then exist.",
    ),
    ("STILLSO_STORE", "Overrides `store`."),
    (
        "STILLSO_KEY",
        "The access key, when the store is a server's address.",
    ),
    ("STILLSO_KEYRING", "Overrides `keyring`."),
    (
        "STILLSO_ERASURES",
        "The list of erasures that is applied to an older backup. By default, it is beside the keyring.",
    ),
    ("STILLSO_MODEL_DIR", "Overrides `model_dir`."),
    ("STILLSO_TIME_ZONE", "Overrides `time_zone`."),
    ("STILLSO_ACTOR", "The default of `--actor`."),
    (
        "HF_HUB_CACHE",
        "The cache of downloaded models. By default, `$HUGGINGFACE_HUB_CACHE`, or else `$HF_HOME/hub`.",
    ),
    ("HF_HOME", "By default, `~/.cache/huggingface`."),
    ("HF_ENDPOINT", "A mirror to download models from."),
    (
        "HF_TOKEN",
        "Sent with downloads, to `HF_ENDPOINT` or the hub alone, unless `HF_HUB_DISABLE_IMPLICIT_TOKEN` is `1`.",
    ),
    (
        "HF_HUB_OFFLINE",
        "`1` downloads nothing. By default, `$TRANSFORMERS_OFFLINE`.",
    ),
    (
        "HTTPS_PROXY",
        "The HTTP proxy for `https://` addresses. `HTTP_PROXY`, `ALL_PROXY` and `NO_PROXY` count too.",
    ),
    (
        "PGSSLMODE",
        "With libpq's other variables and `~/.pgpass`, it fills in what a PostgreSQL URL leaves out.",
    ),
    ("NO_COLOR", "Any value turns colour off."),
    (
        "CLICOLOR_FORCE",
        "`1` keeps colour on when the output is no terminal.",
    ),
];

/// The configuration file and the environment, resolved. Change a field to override both.
#[derive(Clone)]
#[non_exhaustive]
pub struct Config {
    /// The configuration file, which need not exist.
    pub path: PathBuf,
    /// Not to be used if there is a `server`.
    pub store: Location,
    pub server: Option<Server>,
    /// The folder for keys, which is apart from the data.
    pub settings: PathBuf,
    /// `None` for a PostgreSQL store whose keyring has not been named.
    pub keyring: Option<PathBuf>,
    pub models: ModelSource,
    pub time_zone: String,
    /// The folder for whatever else the command keeps.
    pub data: PathBuf,
    /// What runs jq programs: this binary, unless it is changed. A program that embeds this crate must change it.
    pub jq: Option<JqProcess>,
    /// What the file itself says.
    pub file: File,
}

impl Config {
    /// Reads the environment and the configuration file. It writes nothing.
    pub fn load() -> Result<Self> {
        Self::resolve(path_variable("STILLSO_HOME"), true)
    }

    /// Like [`Self::load`], with the store, the keyring and the file under `home` whatever the environment says.
    pub fn at(home: impl Into<PathBuf>) -> Result<Self> {
        Self::resolve(Some(home.into()), false)
    }

    fn resolve(home: Option<PathBuf>, movable: bool) -> Result<Self> {
        let (settings, data) = home
            .clone()
            .map_or_else(standard_folders, |home| Ok((home.clone(), home)))?;
        let moved = |name| path_variable(name).filter(|_| movable);
        let path = moved("STILLSO_CONFIG").unwrap_or_else(|| settings.join("config.toml"));
        let file = File::read(&path, moved("STILLSO_CONFIG").is_some())?;
        let beside = |named: &Path| from_folder(path.parent().unwrap_or(&settings), named);
        let address = |named: &PathBuf| {
            let text = named.to_string_lossy().trim().to_owned();
            ["http://", "https://"]
                .iter()
                .any(|scheme| text.to_lowercase().starts_with(scheme))
                .then_some(text)
        };
        let (named, filed) = (
            moved("STILLSO_STORE"),
            file.store.as_ref().and_then(address),
        );
        let server = named
            .as_ref()
            .map_or(filed.clone(), address)
            .map(|address| {
                // The saved key is for the file's server, and is shown to no other.
                let saved = || {
                    std::fs::read_to_string(path.with_file_name(KEY_FILE))
                        .ok()
                        .filter(|_| filed.as_ref() == Some(&address))
                };
                Server::new(&address, variable("STILLSO_KEY").or_else(saved))
            });
        let server = server.transpose()?;
        let store = match (named, &file.store) {
            _ if server.is_some() => Location::Memory,
            (Some(named), _) => location(&named, Path::to_path_buf)?,
            (None, Some(named)) => location(named, beside)?,
            (None, None) => Location::File(data.join("store.db")),
        };
        // Servers that share a database must share its keyring, so none of them may fall back on a personal one.
        let usual = (home.is_some() || !matches!(store, Location::Postgres(_)))
            .then(|| settings.join("keyring.json"));
        let keyring = moved("STILLSO_KEYRING")
            .or_else(|| file.keyring.as_deref().map(beside))
            .or(usual);
        let folder =
            path_variable("STILLSO_MODEL_DIR").or_else(|| file.model_dir.as_deref().map(beside));
        let time_zone = variable("STILLSO_TIME_ZONE")
            .or_else(|| file.time_zone.clone())
            .unwrap_or_else(system_zone);
        Ok(Self {
            models: models::source(folder, &data),
            path,
            store,
            server,
            settings,
            keyring,
            time_zone,
            data,
            jq: JqProcess::own(),
            file,
        })
    }

    /// Uses another store: a path, `:memory:` or a `postgres://` URL. PostgreSQL does not inherit a file's keyring.
    pub fn use_store(&mut self, named: &Path) -> Result<()> {
        let store = location(named, |named| from_folder(Path::new(""), named))?;
        if matches!(store, Location::Postgres(_)) && store != self.store {
            self.keyring = path_variable("STILLSO_KEYRING");
        }
        (self.store, self.server) = (store, None);
        Ok(())
    }

    /// The store's path or address, with no password.
    pub fn store_name(&self) -> String {
        self.server
            .as_ref()
            .map_or_else(|| self.store.to_string(), |server| server.address().into())
    }

    /// Where the access key for the file's server is saved.
    pub fn key_file(&self) -> PathBuf {
        self.path.with_file_name(KEY_FILE)
    }

    /// A path that the file names, with `~` expanded.
    pub fn expanded(&self, named: &str) -> PathBuf {
        from_folder(
            self.path.parent().unwrap_or(&self.settings),
            Path::new(named),
        )
    }

    /// What [`Self::open`] gives the engine.
    pub fn options(&self) -> Result<Options> {
        if let Some(server) = &self.server {
            let message = format!(
                "this needs the store itself, and {} is a server",
                server.address()
            );
            return Err(invalid(message, "Run it where the store is."));
        }
        let store = match &self.store {
            Location::Postgres(url) => Location::Postgres(libpq::completed(url)?),
            other => other.clone(),
        };
        let mut options = Options::new(store, self.models.clone());
        options.keyring = self
            .keyring
            .clone()
            .filter(|_| self.store != Location::Memory);
        options.erasures = path_variable("STILLSO_ERASURES");
        options.time_zone = self.time_zone.clone();
        options.index_bytes = self
            .file
            .index_megabytes
            .map_or(options.index_bytes, |size| size.saturating_mul(1 << 20));
        options.connections = self
            .file
            .connections
            .map_or(options.connections, Into::into);
        options.model_limits = self.file.model_limits.clone();
        options.jq = self.jq.clone().map(|jq| std::sync::Arc::new(jq) as _);
        models::connect(&self.file, &mut options)?;
        Ok(options)
    }

    /// Refuses a store that was named by a path at which there is none. A read would take a slip for an empty memory.
    pub fn require_store(&self) -> Result<()> {
        match &self.store {
            Location::File(path) if *path != self.data.join("store.db") && !path.exists() => {
                Err(Error::new(
                    ErrorCode::NotAStore,
                    format!("there is no store at {}", path.display()),
                    "Check STILLSO_STORE and `store` in the configuration, or make one there with `stillso init`.",
                ))
            }
            _ => Ok(()),
        }
    }

    /// Opens the store, and makes it if it is new.
    pub fn open(&self) -> Result<Engine> {
        Engine::open(self.options()?)
    }
}

/// An environment variable, unless it is empty.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// An environment variable as a path, with `~` expanded, unless it is empty.
pub fn path_variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name)
        .filter(|value| !value.is_empty())
        .map(|value| from_folder(Path::new(""), value.as_ref()))
}

fn invalid(message: impl Into<String>, hint: impl Into<String>) -> Error {
    Error::new(ErrorCode::InvalidConfig, message, hint)
}

/// The folders for settings and for data. They differ, so that a copy of the data does not take its keys along.
fn standard_folders() -> Result<(PathBuf, PathBuf)> {
    let settings = if cfg!(target_os = "macos") {
        dirs::home_dir().map(|home| home.join(".config"))
    } else {
        dirs::config_dir()
    };
    match (settings, dirs::data_local_dir()) {
        (Some(settings), Some(data)) => Ok((settings.join("stillso"), data.join("stillso"))),
        _ => Err(invalid(
            "this account has no home folder",
            "Set STILLSO_HOME to a folder for the store.",
        )),
    }
}

fn from_folder(folder: &Path, named: &Path) -> PathBuf {
    match (named.strip_prefix("~"), dirs::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => folder.join(named),
    }
}

fn location(named: &Path, place: impl Fn(&Path) -> PathBuf) -> Result<Location> {
    let text = named.to_string_lossy();
    match Location::from(&*text) {
        Location::File(_) if text.contains("://") || is_an_address(&text) => Err(invalid(
            "the store's URL is of an unknown kind",
            "Give a path, or a URL that starts with postgres://, http:// or https://.",
        )),
        Location::File(_) => Ok(Location::File(place(named))),
        other => Ok(other),
    }
}

/// Whether a store's name is a server's address with a slip in it, which must not become a file of that name.
fn is_an_address(name: &str) -> bool {
    let host = name.split('/').next().unwrap_or_default();
    let has_port = host
        .rsplit_once(':')
        .is_some_and(|(_, port)| port.parse::<u16>().is_ok());
    let is_a_host = variable("STILLSO_KEY").is_some()
        && !name.contains(['/', '\\'])
        && !Path::new(name).exists()
        && !name.ends_with(".db");
    has_port || is_a_host || ["http:", "https:"].contains(&&*host.to_lowercase())
}

fn system_zone() -> String {
    jiff::tz::TimeZone::system()
        .iana_name()
        .filter(|name| *name != "Etc/Unknown")
        .unwrap_or("UTC")
        .into()
}
