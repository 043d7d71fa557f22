//! Writing values into `byline.toml`. An edit keeps the user's comments.

use toml_edit::{Array, DocumentMut, Value};

use crate::{
    Error, Result,
    source::{BaseUrl, Config, Project},
};

/// Holds the place of the site's address until that is known.
pub(super) const URL_TO_FILL_IN: &str = "# url = \"https://example.com/\"\n";

pub(super) fn quoted(text: &str) -> String {
    Value::from(text).to_string()
}

pub(super) fn list(items: &[impl AsRef<str>]) -> String {
    items.iter().map(AsRef::as_ref).collect::<Array>().to_string()
}

/// Makes `url` the address of the project's site. Returns whether that changed the config.
pub(super) fn save_url(project: &Project, url: &BaseUrl) -> Result<bool> {
    let site = project.config.site.as_ref().ok_or_else(|| {
        Error::new(format!("{} has no [site] table to put the address in", Config::FILE))
            .hint("Leave out --site-url, or remove that file and run `byline init` in the site's folder.")
    })?;
    let old = project.read_settings(Config::FILE)?.unwrap_or_default();
    let text = if site.url.is_none() { old.replacen(URL_TO_FILL_IN, "url = ''\n", 1) } else { old.clone() };
    let new = with_site_value(&text, &["url"], &url.to_string())?;
    if new != old {
        project.rewrite(Config::FILE, &old, &new)?;
    }
    Ok(new != old)
}

/// `config` with `value` at the path `keys` below `[site]`.
pub(super) fn with_site_value(config: &str, keys: &[&str], value: &str) -> Result<String> {
    let mut config: DocumentMut =
        config.parse().map_err(|cause| Error::new(format!("cannot read {}: {cause}", Config::FILE)))?;
    let item = keys.iter().fold(&mut config["site"], |table, key| &mut table[key]);
    let mut value = Value::from(value);
    if let Some(old) = item.as_value() {
        value.decor_mut().clone_from(old.decor());
    }
    *item = value.into();
    Ok(config.to_string())
}
