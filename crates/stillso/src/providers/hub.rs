//! Where do a local model's files come from?
//!
//! From the user's folder, else the hub's cache, else one download into that cache. A download is checked
//! against its pinned SHA-256 before it is given its name, so a file that is there is whole.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use sha2::{Digest, Sha256};
use ureq::Body;
use ureq::http::{Response, StatusCode, Uri};

use crate::model::{Error, ErrorCode, Result};

/// The time for one whole file. The largest is some 470 MB.
const DOWNLOAD: Duration = Duration::from_secs(3600);
/// A part that has not grown for so long is taken to have lost its process.
const ABANDONED: Duration = Duration::from_secs(600);
/// The hub takes one step to its cache, and another to the store of large files. Mirrors add their own.
const REDIRECTS: usize = 10;
/// The most that is read between two reports of progress.
const BUFFER_BYTES: usize = 1 << 16;

/// Told a file's name, the bytes downloaded so far, and its size.
pub type Progress = Arc<dyn Fn(&str, u64, u64) + Send + Sync>;

/// Where local models are found.
#[derive(Clone)]
#[non_exhaustive]
pub struct ModelSource {
    /// A cache with the Hugging Face hub's layout.
    pub cache: PathBuf,
    /// The hub's address, or `None` to download nothing.
    pub endpoint: Option<String>,
    /// An access token, which is sent to `endpoint` and nowhere else.
    pub token: Option<String>,
    /// A folder that is searched first. It holds each model under its name, such as `all-MiniLM-L6-v2/`.
    pub folder: Option<PathBuf>,
    /// Called again and again during a download.
    pub progress: Option<Progress>,
}

/// One file of a model, at a fixed revision.
pub(crate) struct Pinned {
    pub repository: &'static str,
    pub revision: &'static str,
    pub path: &'static str,
    pub sha256: &'static str,
    pub size: u64,
}

impl ModelSource {
    /// Uses `cache`, and downloads what it lacks from huggingface.co.
    pub fn new(cache: impl Into<PathBuf>) -> Self {
        Self {
            cache: cache.into(),
            endpoint: Some("https://huggingface.co".into()),
            token: None,
            folder: None,
            progress: None,
        }
    }

    /// The file's bytes, checked against its pin.
    pub(crate) fn read(&self, file: &Pinned) -> Result<Vec<u8>> {
        let path = self.locate(file)?;
        let bytes = fs::read(&path).map_err(|cause| Error::io(&path, &cause))?;
        if hex::encode(Sha256::digest(&bytes)) != file.sha256 {
            let message = format!("{} is not the file that Stillso expects", path.display());
            return Err(Error::new(
                ErrorCode::ModelUnavailable,
                message,
                "Delete it, and it is downloaded again.",
            ));
        }
        Ok(bytes)
    }

    fn locate(&self, file: &Pinned) -> Result<PathBuf> {
        let name = file.repository.rsplit('/').next().unwrap_or_default();
        let own = self
            .folder
            .iter()
            .flat_map(|folder| [folder.join(name).join(file.path), folder.join(file.path)]);
        let sized = |path: &PathBuf| fs::metadata(path).is_ok_and(|found| found.len() == file.size);
        if let Some(path) = own.into_iter().find(sized) {
            return Ok(path);
        }
        let path = self
            .folder_of(file)
            .join("snapshots")
            .join(file.revision)
            .join(file.path);
        if !path.exists() {
            replace(&path, |part| self.download(file, part))?;
        }
        Ok(path)
    }

    /// Where the cache keeps all of a file's model.
    pub(super) fn folder_of(&self, file: &Pinned) -> PathBuf {
        self.cache
            .join(format!("models--{}", file.repository.replace('/', "--")))
    }

    fn download(&self, file: &Pinned, to: &Path) -> Result<()> {
        let failed = |cause: &dyn Display| {
            Error::new(
                ErrorCode::ModelUnavailable,
                format!(
                    "could not download {} of {}: {cause}",
                    file.path, file.repository
                ),
                "Connect to the network once, set HF_ENDPOINT to a mirror, or set STILLSO_MODEL_DIR to a copy.",
            )
        };
        let io = |cause| Error::io(to, &cause);
        let endpoint = self
            .endpoint
            .as_deref()
            .ok_or_else(|| failed(&"downloads are turned off"))?;
        let url = format!(
            "{}/{}/resolve/{}/{}",
            endpoint.trim_end_matches('/'),
            file.repository,
            file.revision,
            file.path
        );
        let reply = self.fetch(&url, &failed)?;
        if self.token.is_some() && reply.status() == StatusCode::UNAUTHORIZED {
            let mut refused = failed(&"the hub refused the token");
            refused.hint = "Renew HF_TOKEN, or unset it: the models are public.".into();
            return Err(refused);
        }
        if !reply.status().is_success() {
            return Err(failed(&reply.status()));
        }
        fs::create_dir_all(to.parent().unwrap_or(to)).map_err(io)?;
        let mut body = reply.into_body().into_reader().take(file.size);
        let mut out = File::create(to).map_err(io)?;
        let (mut hash, mut done, mut buffer) = (Sha256::new(), 0, vec![0; BUFFER_BYTES]);
        while let count @ 1.. = body.read(&mut buffer).map_err(|cause| failed(&cause))? {
            out.write_all(&buffer[..count]).map_err(io)?;
            hash.update(&buffer[..count]);
            done += count as u64;
            if let Some(progress) = &self.progress {
                progress(file.path, done, file.size);
            }
        }
        if hex::encode(hash.finalize()) != file.sha256 {
            return Err(failed(&"its checksum is wrong"));
        }
        out.sync_all().map_err(io)
    }

    /// The reply at the end of the redirects. The client's own rules would either drop the token within the hub, or
    /// hand it to another port of its host.
    fn fetch(&self, url: &str, failed: &dyn Fn(&dyn Display) -> Error) -> Result<Response<Body>> {
        let origin = |address: &Uri| {
            let host = address.authority().map_or("", |host| host.as_str());
            format!("{}://{host}", address.scheme_str().unwrap_or_default())
        };
        let mut address: Uri = url.parse().map_err(|cause| failed(&cause))?;
        let (hub, agent) = (origin(&address), super::http::agent(DOWNLOAD));
        for _ in 0..=REDIRECTS {
            let mut request = agent.get(&address);
            if let Some(token) = self.token.as_ref().filter(|_| origin(&address) == hub) {
                request = request.header("authorization", format!("Bearer {token}"));
            }
            let proxy = super::http::proxy_for(&address)?;
            let request = request.config().proxy(proxy).max_redirects(0).build();
            let reply = request.call().map_err(|cause| failed(&cause))?;
            let location = reply
                .headers()
                .get("location")
                .and_then(|it| it.to_str().ok());
            let next = match location.filter(|_| reply.status().is_redirection()) {
                None => return Ok(reply),
                Some(path) if path.starts_with('/') => origin(&address) + path,
                Some(whole) => whole.into(),
            };
            address = next.parse().map_err(|cause| failed(&cause))?;
        }
        Err(failed(&"the hub redirects without end"))
    }
}

/// Has `write` make a file under another name, and then gives it this one.
pub(super) fn replace(path: &Path, write: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    remove_abandoned(path.parent().unwrap_or(path));
    let part = path.with_extension(format!(
        "{}.part",
        getrandom::u64().map_err(Error::internal)?
    ));
    let done = write(&part)
        .and_then(|()| fs::rename(&part, path).map_err(|cause| Error::io(path, &cause)));
    done.inspect_err(|_| drop(fs::remove_file(&part)))
}

/// Removes what is left of downloads whose process was stopped.
fn remove_abandoned(folder: &Path) {
    for path in fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
    {
        let idle = fs::metadata(&path)
            .and_then(|file| file.modified())
            .ok()
            .and_then(|time| time.elapsed().ok());
        if path.extension().is_some_and(|end| end == "part") && idle > Some(ABANDONED) {
            drop(fs::remove_file(path));
        }
    }
}
