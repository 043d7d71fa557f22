//! The hosts that serve a repository's files to the web, and the shape of their addresses.

use percent_encoding::percent_decode_str;
use url::Url;

use super::paths::encode_path;
use crate::{git::Repo, text::pattern};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Forge {
    /// What stands before the commit in a file's address.
    prefix: String,
    /// What stands before the path in the address of a file's page.
    pages: String,
    /// The address of the repository's own page, with a final slash.
    home: String,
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
        Some(Self { prefix, pages, home: format!("https://{host}/{name}/") })
    }

    pub(crate) fn of_repo(repo: &Repo) -> Option<Self> {
        Self::of_remote(&repo.remote_url(&repo.default_remote()?)?)
    }

    /// The page that shows a file or a folder of the default branch.
    pub(crate) fn page(&self, path: &str) -> String {
        format!("{}/HEAD/{}", self.pages, encode_path(path))
    }

    /// The paths that `url` could stand for, if it names a file on a branch of this repository. One that names a commit
    /// stands for the bytes of that commit instead.
    pub(crate) fn paths_on_branch(&self, url: &Url) -> Vec<String> {
        let on_site =
            url.as_str().replacen("//raw.githubusercontent.com/", "//github.com/", 1).to_lowercase();
        let is_ours = on_site.starts_with(&self.home.to_lowercase());
        let is_pinned =
            || pattern!("^(?:-/)?(?:raw/)?(?:commit/)?[0-9a-f]{7,64}/").is_match(&on_site[self.home.len()..]);
        if is_ours && !is_pinned() { paths_in(url) } else { Vec::new() }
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
