//! The key and the server, from the environment and `.env`.

use std::collections::HashMap;

use super::project::Project;
use crate::{Error, Result, content::Host, forem::ApiKey};

/// byline's own name for the key, then those of other tools.
const KEY_VARIABLES: [&str; 10] = [
    "DEVTO_API_KEY",
    "DEVTO_TOKEN",
    "DEV_TO_GIT_TOKEN",
    "DEVPUB_API_KEY",
    "FOREM_API_KEY",
    "DEVTO_APIKEY",
    "DEVTO_API_TOKEN",
    "DEV_TO_TOKEN",
    "CRIER_DEVTO_API_KEY",
    "PUBKIT_DEVTO_TOKEN",
];
/// Variables that mean the key belongs to a server other than the default.
const SERVER_VARIABLES: [&str; 2] = [Host::VARIABLE, "DEVPUB_API_URL"];
const DOTENV_FILES: [&str; 2] = [".env", ".devpub/.env"];

#[derive(Clone, Debug)]
pub struct Credentials {
    pub host: Host,
    pub key: ApiKey,
}

impl Credentials {
    /// `environment` looks up a variable of the process.
    pub fn find(project: &Project, environment: impl Fn(&str) -> Option<String>) -> Result<Self> {
        let given = |value: &String| !value.trim().is_empty();
        let environment = |name: &str| environment(name).filter(given);
        let dotenv = read_dotenv(project)?;
        let dotenv = |name: &str| dotenv.get(name).cloned().filter(given);

        let host = Self::host(environment)?;
        // A file in the repository may not choose the server, but ignoring it would send its key to another.
        let elsewhere = |name: &&str| {
            environment(name)
                .or_else(|| dotenv(name))
                .is_some_and(|url| url.parse::<Host>().ok().as_ref() != Some(&host))
        };
        if let Some(name) =
            SERVER_VARIABLES.into_iter().find(elsewhere).filter(|_| environment(Host::VARIABLE).is_none())
        {
            return Err(Error::new(format!("{name} names a server, but only BYLINE_URL in the environment may do that"))
                .hint("Export BYLINE_URL in your shell. A file that others can edit must not decide where the key goes."));
        }

        let find = |lookup: &dyn Fn(&str) -> Option<String>| {
            KEY_VARIABLES.iter().find_map(|name| Some((name, lookup(name)?)))
        };
        let (name, key) = find(&environment).or_else(|| find(&dotenv)).ok_or_else(|| {
            Error::new("no API key was found")
                .hint(format!("Make one at {host}/settings/extensions and set DEVTO_API_KEY, in the environment or in `.env`."))
        })?;
        let key = ApiKey::new(&key).ok_or_else(|| {
            Error::new(format!("{name} holds spaces or other characters that no API key has"))
                .hint("Copy the key again.")
        })?;
        Ok(Self { host, key })
    }

    /// The server alone, for commands that need no key.
    pub fn host(environment: impl Fn(&str) -> Option<String>) -> Result<Host> {
        let url = environment(Host::VARIABLE).filter(|url| !url.trim().is_empty());
        url.map_or_else(|| Ok(Host::default()), |url| url.parse())
    }
}

fn read_dotenv(project: &Project) -> Result<HashMap<String, String>> {
    let mut variables = HashMap::new();
    for file in DOTENV_FILES.into_iter().rev() {
        let text = project.read_settings(file)?.unwrap_or_default();
        let lines = text.lines().filter_map(assignment);
        variables.extend(lines.map(|(name, value)| (name.to_ascii_uppercase(), value)));
    }
    Ok(variables)
}

/// A line that cannot be parsed is taken as typed. An error would quote its secret, and most such lines
/// belong to other programs; if this one holds the key, it is the key that gets the blame.
fn assignment(line: &str) -> Option<(String, String)> {
    dotenvy::from_read_iter(line.as_bytes()).next()?.ok().or_else(|| {
        let (name, value) = line.split_once('=')?;
        Some((name.split_whitespace().last()?.to_owned(), value.trim().to_owned()))
    })
}
