//! Changing a user's file, only while it still holds the text that the change was worked out from.

use std::{fs, path::Path};

use super::{
    files::read_bytes,
    project::{Project, write_atomically},
    spelling::spelt_like,
};
use crate::{Error, Problem, Result};

impl Project {
    pub fn rewrite(&self, path: &str, old: &str, new: &str) -> Result<(), Problem> {
        let failed = |cause: String| {
            Problem::error("file", format!("cannot write the file: {cause}"), "Check its permissions.")
                .in_file(path)
        };
        self.ensure_unchanged(path, old)?;
        let file = self.contained(path).map_err(|error| failed(error.message))?;
        let written =
            read_bytes(&file).and_then(|original| write_atomically(&file, &spelt_like(&original, new)));
        written.map_err(|cause| failed(cause.to_string()))
    }

    /// Like [`Self::rewrite`], where `None` stands for no file.
    pub fn replace(&self, path: &str, old: Option<&str>, new: Option<&str>) -> Result<()> {
        match (old, new) {
            _ if old == new => Ok(()),
            (Some(old), Some(new)) => Ok(self.rewrite(path, old, new)?),
            (None, new) => self.create(path, new.unwrap_or_default().as_bytes()),
            (Some(old), None) => {
                self.ensure_unchanged(path, old)?;
                fs::remove_file(self.contained(path)?)
                    .map_err(|cause| Error::io("remove", Path::new(path), &cause))
            }
        }
    }

    pub fn ensure_unchanged(&self, path: &str, old: &str) -> Result<(), Problem> {
        let now = if self.exists(path) { self.read(path)? } else { String::new() };
        if now == old {
            return Ok(());
        }
        Err(Problem::error(
            "file",
            "the file was edited while byline was working on it",
            "Run the command again.",
        )
        .in_file(path))
    }
}
