//! The hosts that serve a repository's files to the web, and the shape of their addresses.

use percent_encoding::percent_decode_str;
use url::Url;

use super::paths::{encode_path, without_dots};
use crate::git::Repo;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Forge {
    /// What stands before the commit in a file's address.
    prefix: String,
    /// What stands before the path in the address of a file's page.
    pages: String,
    /// What may stand before the branch in a file's address.
    raw_folders: Vec<String>,
    /// Those whose files the work tree stands for.
    branches: Vec<String>,
}

impl Forge {
    /// `None` for a remote on any other host.
    pub(crate) fn of_remote(remote: &str) -> Option<Self> {
        let url = Url::parse(remote).ok().filter(Url::has_host);
        // The scp form, `git@host:owner/name`.
        let url = url.or_else(|| Url::parse(&format!("ssh://{}", remote.replacen(':', "/", 1))).ok())?;
        let name = url.path().trim_matches('/').trim_end_matches(".git");
        let host = url.host_str()?.to_ascii_lowercase();
        // People with several accounts give the host an SSH alias like `github.com-work`.
        let is_alias = |(_, account): &(&str, &str)| url.scheme() == "ssh" && !account.contains('.');
        let host = host.split_once(['-', '_']).filter(is_alias).map_or(&*host, |(host, _)| host);
        let host = host.trim_start_matches("www.").trim_start_matches("ssh.");
        let (prefix, pages) = match host {
            "github.com" => (
                format!("https://raw.githubusercontent.com/{name}"),
                format!("https://github.com/{name}/blob"),
            ),
            "gitlab.com" => {
                (format!("https://gitlab.com/{name}/-/raw"), format!("https://gitlab.com/{name}/-/blob"))
            }
            "codeberg.org" => (
                format!("https://codeberg.org/{name}/raw/commit"),
                format!("https://codeberg.org/{name}/src/branch"),
            ),
            _ => return None,
        };
        let on_site = ["raw/branch", "raw", "-/raw"].map(|folder| format!("https://{host}/{name}/{folder}/"));
        let raw_folders = on_site.into_iter().chain([format!("{prefix}/")]).collect();
        Some(Self {
            prefix,
            pages,
            raw_folders,
            branches: ["HEAD", "main", "master"].map(str::to_owned).into(),
        })
    }

    pub(crate) fn of_repo(repo: &Repo) -> Option<Self> {
        let mut forge = Self::of_remote(&repo.remote_url(&repo.default_remote()?)?)?;
        forge.branches.extend(repo.branch().into_iter().chain(repo.upstream()));
        Some(forge)
    }

    /// The page that shows a file or a folder of the default branch.
    pub(crate) fn page(&self, path: &str) -> String {
        format!("{}/HEAD/{}", self.pages, encode_path(path))
    }

    /// The file that `address` names on one of this repository's own branches. An address that names a commit stands
    /// for that commit's bytes instead.
    pub(crate) fn path_at(&self, address: &str) -> Option<String> {
        let address = address.split(['?', '#']).next()?;
        let below = |folder: &String| {
            address.split_at_checked(folder.len()).filter(|(start, _)| start.eq_ignore_ascii_case(folder))
        };
        let (_, on_branch) = self.raw_folders.iter().find_map(below)?;
        let on_branch = on_branch.strip_prefix("refs/heads/").unwrap_or(on_branch);
        let path = self
            .branches
            .iter()
            .find_map(|branch| on_branch.strip_prefix(branch.as_str())?.strip_prefix('/'))?;
        without_dots(&percent_decode_str(path).decode_utf8_lossy())
    }

    pub(crate) fn address(&self, commit: &str, path: &str) -> String {
        format!("{}/{commit}/{}", self.prefix, encode_path(path))
    }
}

/// The paths that a forge's address could stand for, in any repository and on any branch. There are several,
/// longest first, because a branch's name can hold slashes.
pub(crate) fn paths_in(url: &Url) -> Vec<String> {
    let path = percent_decode_str(url.path()).decode_utf8_lossy();
    let names: Vec<&str> = path.split('/').filter(|name| !name.is_empty()).collect();
    let after = |marker: &str| names.iter().skip(2).position(|name| *name == marker).map(|at| at + 3);
    let revision = match url.host_str() {
        Some("raw.githubusercontent.com") => Some(2),
        Some("github.com" | "gitlab.com") => after("raw"),
        Some("codeberg.org") => after("raw").map(|kind| kind + 1),
        _ => None,
    };
    revision
        .into_iter()
        .flat_map(|revision| revision + 1..names.len())
        .map(|start| names[start..].join("/"))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_remote_gives_one_address() {
        let address = |remote| Forge::of_remote(remote).map(|forge| forge.address("c0", "a b/(1).png"));
        for remote in [
            "git@github.com:o/r.git",
            "https://GitHub.com/o/r/",
            "ssh://git@ssh.github.com:443/o/r.git",
            "github.com:o/r",
            "git@github.com-work:o/r.git",
        ] {
            assert_eq!(
                address(remote).unwrap(),
                "https://raw.githubusercontent.com/o/r/c0/a%20b/%281%29.png"
            );
        }
        assert_eq!(
            address("git@gitlab.com:g/s/r.git").unwrap(),
            "https://gitlab.com/g/s/r/-/raw/c0/a%20b/%281%29.png"
        );
        assert_eq!(
            address("https://codeberg.org/o/r").unwrap(),
            "https://codeberg.org/o/r/raw/commit/c0/a%20b/%281%29.png"
        );
        assert_eq!(address("git@github.com-mirror.example:o/r"), None);
        assert_eq!(address("/srv/git/r.git"), None);
        assert_eq!(address("https://git.example/o/r"), None);
    }

    #[test]
    fn only_an_address_on_a_branch_of_this_repository_is_its_own() {
        let path = |address| Forge::of_remote("git@github.com:o/r.git").unwrap().path_at(address);
        for own in [
            "https://raw.githubusercontent.com/O/r/main/a%20b.png?v=2",
            "https://raw.githubusercontent.com/o/r/refs/heads/master/a%20b.png",
            "https://github.com/o/r/raw/HEAD/a%20b.png",
        ] {
            assert_eq!(path(own).as_deref(), Some("a b.png"));
        }
        for other in [
            "https://raw.githubusercontent.com/o/r2/main/a.png",
            "https://raw.githubusercontent.com/o/r/gh-pages/a.png",
            "https://raw.githubusercontent.com/o/r/1a2b3c4d/a.png",
            "https://raw.githubusercontent.com/o/r/main/../../a.png",
        ] {
            assert_eq!(path(other), None);
        }
    }

    #[test]
    fn a_stored_address_names_its_path_whatever_the_branch() {
        let paths = |address| paths_in(&Url::parse(address).unwrap());
        assert_eq!(
            paths("https://raw.githubusercontent.com/o/old/fix/it/x/../a%20b.png"),
            ["it/a b.png", "a b.png"]
        );
        assert_eq!(paths("https://gitlab.com/g/s/r/-/raw/main/a.png"), ["a.png"]);
        assert_eq!(paths("https://codeberg.org/o/r/raw/branch/main/a.png"), ["a.png"]);
        assert!(paths("https://img.example/o/r/main/a.png").is_empty());
    }
}
