//! What do several interfaces need of the system?
//!
//! A thread that may block, random bytes, and a way to replace a file whole.

use std::io::Write;
use std::path::Path;

use stillso::{Error, ErrorCode, Result};

/// Runs work that blocks, as all of the engine's does, on a thread that may block.
pub(crate) async fn off_runtime<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work).await.unwrap_or_else(|_| {
        Err(Error::new(
            ErrorCode::Internal,
            "the call broke off",
            "This is a fault in Stillso. Please report it.",
        ))
    })
}

pub(crate) fn random<const BYTES: usize>() -> Result<[u8; BYTES]> {
    let mut bytes = [0; BYTES];
    let failed = |cause| {
        Error::new(
            ErrorCode::Io,
            format!("the system gave no random bytes: {cause}"),
            "Try again.",
        )
    };
    getrandom::fill(&mut bytes).map_err(failed)?;
    Ok(bytes)
}

/// `prefix`, and then `BYTES` random bytes in hexadecimal.
pub(crate) fn fresh_name<const BYTES: usize>(prefix: &str) -> Result<String> {
    Ok(format!("{prefix}{}", hex::encode(random::<BYTES>()?)))
}

/// Gives a file this content, or leaves it as it was. A new one is its owner's alone.
pub(crate) fn replace_file(path: &Path, content: &[u8]) -> std::io::Result<()> {
    // Settings are often a link into a repository of dotfiles, which must stay a link.
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    std::fs::create_dir_all(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(content)?;
    if let Ok(before) = path.metadata() {
        draft.as_file().set_permissions(before.permissions())?;
    }
    draft.as_file().sync_all()?;
    draft
        .persist(&path)
        .map(drop)
        .map_err(|refused| refused.error)
}
