//! What do several interfaces need of the system: a thread that may block, and a name that nothing else has?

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

/// `prefix`, and then `BYTES` random bytes in hexadecimal.
pub(crate) fn fresh_name<const BYTES: usize>(prefix: &str) -> Result<String> {
    let mut bytes = [0; BYTES];
    let failed = |cause| {
        Error::new(
            ErrorCode::Io,
            format!("the system gave no random bytes: {cause}"),
            "Try again.",
        )
    };
    getrandom::fill(&mut bytes).map_err(failed)?;
    Ok(format!("{prefix}{}", hex::encode(bytes)))
}
