//! Which project does a folder belong to?
//!
//! Every clone and worktree of a repository gets the same name, and a name never holds a credential.

use std::fs;
use std::path::{Path, PathBuf};

/// The repository's remote, such as `example.com/acme/shop`, else its root folder. `None` outside a repository.
pub(crate) fn project(folder: &Path) -> Option<String> {
    let folder = folder.canonicalize().ok()?;
    let (root, git) = folder
        .ancestors()
        .find_map(|root| Some((root, git_folder(root)?)))?;
    let remote = fs::read_to_string(git.join("config"))
        .ok()
        .and_then(|config| remote(&config));
    let main_root = git
        .parent()
        .filter(|_| git.ends_with(".git"))
        .unwrap_or(root);
    Some(remote.unwrap_or_else(|| main_root.display().to_string()))
}

/// The folder that holds the repository's configuration. In a worktree or a submodule, `.git` only points at it.
fn git_folder(root: &Path) -> Option<PathBuf> {
    let git = root.join(".git");
    if git.is_dir() {
        return Some(git);
    }
    let own = root.join(
        fs::read_to_string(git)
            .ok()?
            .strip_prefix("gitdir:")?
            .trim(),
    );
    let common = fs::read_to_string(own.join("commondir")).unwrap_or_default();
    own.join(common.trim()).canonicalize().ok()
}

/// The address of `origin`, else of the first remote.
fn remote(config: &str) -> Option<String> {
    let (mut section, mut remotes) = ("", Vec::new());
    for line in config.lines().map(str::trim) {
        match line.split_once('=') {
            _ if line.starts_with('[') => section = line,
            Some((key, url)) if key.trim() == "url" && section.starts_with("[remote ") => {
                remotes.push((section, url))
            }
            _ => {}
        }
    }
    let (_, url) = remotes
        .iter()
        .find(|(section, _)| section.contains("\"origin\""))
        .or(remotes.first())?;
    Some(address(url.trim().trim_matches('"'))).filter(|name| !name.is_empty())
}

fn address(url: &str) -> String {
    let (has_scheme, rest) = url
        .split_once("://")
        .map_or((false, url), |(_, rest)| (true, rest));
    let rest = rest
        .split(['?', '#'])
        .next()
        .unwrap_or_default()
        .rsplit('@')
        .next()
        .unwrap_or_default();
    let (host, path) = rest
        .split_once(if has_scheme { '/' } else { ':' })
        .unwrap_or(("", rest));
    let host = host.split(':').next().unwrap_or_default().to_lowercase();
    format!("{host}/{}", path.trim_matches('/').trim_end_matches(".git"))
        .trim_end_matches('/')
        .into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_remote_gives_one_name() {
        for url in [
            "git@example.com:acme/shop.git",
            "https://Example.com/acme/shop/",
            "https://kit:s3cr@t@example.com/acme/shop.git",
            "ssh://git@example.com:2222/acme/shop.git",
        ] {
            let config =
                format!("[remote \"fork\"]\n\turl = x:y\n[remote \"origin\"]\n\turl = {url}\n");
            assert_eq!(
                remote(&config).as_deref(),
                Some("example.com/acme/shop"),
                "{url}"
            );
        }
    }

    #[test]
    fn a_worktree_belongs_to_its_repository() {
        let scratch = tempfile::tempdir().unwrap();
        let (main, tree) = (scratch.path().join("main"), scratch.path().join("tree"));
        fs::create_dir_all(main.join(".git/worktrees/tree")).unwrap();
        fs::create_dir_all(tree.join("src")).unwrap();
        fs::write(main.join(".git/worktrees/tree/commondir"), "../..\n").unwrap();
        fs::write(tree.join(".git"), "gitdir: ../main/.git/worktrees/tree\n").unwrap();
        assert_eq!(
            project(&tree.join("src")),
            Some(main.canonicalize().unwrap().display().to_string())
        );
    }
}
