// Where the documented examples find the built-in model: the Hugging Face cache, as in the tests.
// It is no module, but an expression that each example includes in a hidden line.
{
    use std::env::{home_dir, var, var_os};
    use std::path::PathBuf;

    let usual = || home_dir().unwrap().join(".cache/huggingface");
    let hub = var_os("HF_HOME").map_or_else(usual, PathBuf::from).join("hub");
    let cache = var_os("HF_HUB_CACHE").map_or(hub, PathBuf::from);
    let mut source = stillso::providers::ModelSource::new(cache);
    source.endpoint = var("HF_ENDPOINT").ok().or(source.endpoint);
    source
}
