//! GitHub's REST API, for one repository.

use std::time::Duration;

use reqwest::{
    Method, StatusCode,
    blocking::{Client, RequestBuilder, Response},
    header::ACCEPT,
    redirect::Policy,
};
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;

use super::job::required;
use crate::{Error, Result};

const TIMEOUT: Duration = Duration::from_secs(30);
/// The most that GitHub gives.
const PAGE: usize = 100;

pub(crate) struct Api {
    client: Client,
    root: String,
    /// `OWNER/NAME`.
    pub repository: String,
    token: SecretString,
}

#[derive(Debug, Deserialize)]
pub(crate) struct User {
    pub login: String,
}

impl Api {
    pub(crate) fn new(environment: impl Fn(&str) -> Option<String>) -> Result<Self> {
        let client = Client::builder()
            .user_agent(concat!("byline/", env!("CARGO_PKG_VERSION")))
            .redirect(Policy::none())
            .timeout(TIMEOUT);
        Ok(Self {
            root: required(&environment, "GITHUB_API_URL")?.trim_end_matches('/').to_owned(),
            repository: required(&environment, "GITHUB_REPOSITORY")?,
            token: required(&environment, "GITHUB_TOKEN")?.into(),
            client: client.build().map_err(unanswered)?,
        })
    }

    /// Whose token this is. GitHub tells only for a person's, and not for a workflow's or an app's.
    pub(crate) fn person(&self) -> Result<Option<User>> {
        match self.request(Method::GET, "user").send().map_err(unanswered)? {
            response if response.status() == StatusCode::FORBIDDEN => Ok(None),
            response => read(response).map(Some),
        }
    }

    /// The first item of a list that `is_wanted`. `path` starts at the repository.
    pub(crate) fn find<T: DeserializeOwned>(
        &self,
        path: &str,
        query: &[(&str, &str)],
        is_wanted: impl Fn(&T) -> bool,
    ) -> Result<Option<T>> {
        let path = format!("repos/{}/{path}", self.repository);
        for page in 1.. {
            let request =
                self.request(Method::GET, &path).query(&[("per_page", PAGE), ("page", page)]).query(query);
            let items: Vec<T> = read(request.send().map_err(unanswered)?)?;
            let is_last = items.len() < PAGE;
            match items.into_iter().find(&is_wanted) {
                None if is_last => break,
                None => {}
                found => return Ok(found),
            }
        }
        Ok(None)
    }

    pub(crate) fn write<T: DeserializeOwned>(&self, method: Method, path: &str, body: &Value) -> Result<T> {
        let request = self.request(method, &format!("repos/{}/{path}", self.repository));
        read(request.json(body).send().map_err(unanswered)?)
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let request = self.client.request(method, format!("{}/{path}", self.root));
        request.bearer_auth(self.token.expose_secret()).header(ACCEPT, "application/vnd.github+json")
    }
}

fn read<T: DeserializeOwned>(response: Response) -> Result<T> {
    let status = response.status();
    if status.is_success() {
        return response.json().map_err(unanswered);
    }
    let body: Value = response.json().unwrap_or_default();
    let error =
        Error::new(format!("GitHub answered {status}: {}", body["message"].as_str().unwrap_or("no reason")));
    Err(error.hint(match status {
        StatusCode::FORBIDDEN | StatusCode::NOT_FOUND => {
            "Give the job `pull-requests: write`. To open pull requests, also allow that under Settings, Actions, General."
        }
        StatusCode::UNAUTHORIZED => "Check the `github-token` input.",
        _ => "Run the job again.",
    }))
}

fn unanswered(cause: reqwest::Error) -> Error {
    Error::new(format!("no usable answer from GitHub: {cause}")).hint("Run the job again.")
}
