//! Which project does a folder belong to, and which branch is checked out?
//!
//! A repository is named by its remote, so every clone and worktree gets the same name, and else by its root folder. A
//! name never holds a credential. The names that a repository has had are listed in a file of its `.git`, so that its
//! memory can follow when it gains a remote, changes one or is moved.

use std::fs;
use std::path::{Path, PathBuf};

/// In a repository's `.git`: its root, and then each name that it has had, a line each.
const NAMES: &str = "stillso-project";

/// Where some work is done.
#[derive(Clone)]
pub(crate) struct Place {
    /// Such as `example.com/acme/shop`.
    pub project: String,
    pub branch: Option<String>,
    /// The folder that its files are named from.
    pub root: PathBuf,
    /// The repository's own `.git`, and the folder that holds that.
    git: Option<(PathBuf, PathBuf)>,
}

impl Place {
    pub fn of_repository(folder: &Path) -> Option<Self> {
        let folder = folder.canonicalize().ok()?;
        let (root, own) = folder
            .ancestors()
            .find_map(|root| Some((root, git_folder(root)?)))?;
        let common = fs::read_to_string(own.join("commondir")).unwrap_or_default();
        let git = own.join(common.trim()).canonicalize().ok()?;
        let remote = fs::read_to_string(git.join("config"))
            .ok()
            .and_then(|config| remote(&config));
        let main_root = git
            .parent()
            .filter(|_| git.ends_with(".git"))
            .unwrap_or(root)
            .to_owned();
        let head = fs::read_to_string(own.join("HEAD")).unwrap_or_default();
        let branch = head
            .trim()
            .strip_prefix("ref: refs/heads/")
            .filter(|name| !name.contains(' '));
        Some(Self {
            project: remote.unwrap_or_else(|| main_root.display().to_string()),
            // With no branch checked out, no fact that is tied to one holds.
            branch: Some(branch.unwrap_or("HEAD").into()),
            root: root.into(),
            git: Some((git, main_root)),
        })
    }

    /// A folder outside any repository, as a project of its own.
    pub fn of_folder(folder: &Path) -> Option<Self> {
        let root = folder
            .canonicalize()
            .or_else(|_| std::path::absolute(folder))
            .ok()?;
        Some(Self {
            project: root.display().to_string(),
            branch: None,
            root,
            git: None,
        })
    }

    pub fn is_repository(&self) -> bool {
        self.git.is_some()
    }

    /// Of a worktree, the folder of the repository that it belongs to.
    pub fn main_root(&self) -> Option<&Path> {
        self.git.as_ref().map(|(_, root)| &**root)
    }

    /// The other names that the repository has had. A copy of one that is still there has had none.
    pub fn earlier_names(&self) -> Vec<String> {
        let Some((git, root)) = &self.git else {
            return Vec::new();
        };
        let listed = fs::read_to_string(git.join(NAMES)).unwrap_or_default();
        let mut lines = listed.lines();
        let is_copy = lines
            .next()
            .map(Path::new)
            .is_some_and(|was| was != root && was.join(".git").exists());
        lines
            .filter(|name| !is_copy && *name != self.project)
            .map(Into::into)
            .collect()
    }

    /// Lists the present name. A repository that cannot be written to only loses its memory if it is renamed.
    pub fn note_name(&self) {
        if let Some((git, root)) = &self.git {
            let lines = [
                vec![root.display().to_string()],
                self.earlier_names(),
                vec![self.project.clone()],
            ];
            let (path, text) = (git.join(NAMES), lines.concat().join("\n") + "\n");
            if fs::read_to_string(&path).ok().as_ref() != Some(&text) {
                drop(crate::system::replace_file(&path, text.as_bytes()));
            }
        }
    }
}

/// In a worktree or a submodule, `.git` only points at it.
fn git_folder(root: &Path) -> Option<PathBuf> {
    let git = root.join(".git");
    if git.is_dir() {
        return Some(git);
    }
    Some(
        root.join(
            fs::read_to_string(git)
                .ok()?
                .strip_prefix("gitdir:")?
                .trim(),
        ),
    )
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
            Place::of_repository(&tree.join("src")).unwrap().project,
            main.canonicalize().unwrap().display().to_string()
        );
    }
}
