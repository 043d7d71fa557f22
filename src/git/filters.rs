//! Clean and smudge filters, such as git-crypt's.

use std::{cell::RefMut, collections::HashMap, io::Read, path::Path};

use gix::{
    filter::plumbing::{
        Driver,
        driver::{self, Operation, apply::Context},
    },
    worktree::stack::state::attributes::Source,
};

use super::{
    error::{Cause, Error, GixResult, IoResult, Result, describe},
    oid::Oid,
    repo::Repo,
};

pub struct Filters {
    drivers: Vec<Driver>,
    /// Read only once a file's filter is asked for.
    attributes: Option<gix::worktree::Stack>,
    processes: driver::State,
    /// Each takes a process to make.
    smudged: HashMap<Oid, Vec<u8>>,
}

impl Repo {
    /// The name of the configured filter that `.gitattributes` gives to `path`.
    pub fn filter_of(&self, path: &str) -> Result<Option<String>> {
        let Filters { drivers, attributes, .. } = &mut *self.filters()?;
        if drivers.is_empty() {
            return Ok(None);
        }
        let read = || {
            Ok::<_, Error>(
                self.gix.attributes_only(&self.index()?.file, Source::WorktreeThenIdMapping).git()?.detach(),
            )
        };
        let stack = attributes.take().map_or_else(read, Ok)?;
        let stack = attributes.insert(stack);
        let mut matches = stack.selected_attribute_matches(["filter"]);
        stack
            .at_path(Path::new(path), None, &self.gix.objects)
            .at(Path::new(path))?
            .matching_attributes(&mut matches);
        let name =
            matches.iter_selected().find_map(|found| Some(found.assignment.state.as_bstr()?.to_string()));
        Ok(name.filter(|name| drivers.iter().any(|driver| driver.name == *name)))
    }

    /// What a checkout of `blob` puts at `path`, but for line ends.
    pub fn file_content(&self, blob: Oid, path: &str) -> Result<Vec<u8>> {
        self.smudged_blob(blob, self.filter_of(path)?.as_deref(), path)
    }

    pub fn smudged_blob(&self, blob: Oid, filter: Option<&str>, path: &str) -> Result<Vec<u8>> {
        let Some(filter) = filter else { return self.blob(blob) };
        if let Some(bytes) = self.filters()?.smudged.get(&blob) {
            return Ok(bytes.clone());
        }
        let bytes = self.run_filter(filter, Operation::Smudge, path, &self.blob(blob)?)?;
        self.filters()?.smudged.insert(blob, bytes.clone());
        Ok(bytes)
    }

    /// What `filter` would store for `bytes`; `None` if they could not be had back from that.
    pub fn clean(&self, filter: &str, path: &str, bytes: &[u8]) -> Result<Option<Vec<u8>>> {
        let cleaned = self.run_filter(filter, Operation::Clean, path, bytes)?;
        Ok((self.run_filter(filter, Operation::Smudge, path, &cleaned)? == bytes).then_some(cleaned))
    }

    fn run_filter(&self, name: &str, operation: Operation, path: &str, bytes: &[u8]) -> Result<Vec<u8>> {
        let failed = |cause: String| Cause::Filter { name: name.to_owned(), cause };
        let Filters { drivers, processes, .. } = &mut *self.filters()?;
        let driver = drivers
            .iter()
            .find(|driver| driver.name == name)
            .ok_or_else(|| failed("it is not set up".into()))?;
        // A filter that is not required passes the plain text on when it fails.
        let driver = Driver { required: true, ..driver.clone() };
        let context = Context { rela_path: path.into(), ref_name: None, treeish: None, blob: None };
        let output = processes.apply(&driver, &mut &*bytes, operation, context);
        let Some(mut output) = output.map_err(|error| failed(describe(&error)))? else {
            return Ok(bytes.into());
        };
        let mut filtered = Vec::new();
        output.read_to_end(&mut filtered).map_err(|error| failed(error.to_string()))?;
        Ok(filtered)
    }

    fn filters(&self) -> Result<RefMut<'_, Filters>> {
        let mut filters = self.filters.borrow_mut();
        if filters.is_none() {
            *filters = Some(Filters {
                drivers: gix::filter::Pipeline::options(&self.gix).git()?.drivers,
                attributes: None,
                processes: driver::State::new(self.gix.command_context().git()?),
                smudged: HashMap::new(),
            });
        }
        Ok(RefMut::map(filters, |filters| filters.as_mut().expect("it was just set")))
    }
}
