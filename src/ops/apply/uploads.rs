//! Uploading the images that a plan's writes wait for. Each is recorded as soon as it has its address.

use std::collections::{HashMap, HashSet};

use super::{
    admit::Admitted,
    run::{Outcome, WriteReport},
};
use crate::{
    Result,
    content::local_time,
    forem::{Uploaded, Writer},
    ledger::{Image, Recorder, Upload},
    ops::gather::State,
    plan::{SavedPlan, Write},
    source::{Images, image_type},
};

const INSTEAD: &str = "push the images to a public repository, or serve them yourself and set `image_base`";

struct Uploader<'a, 'r> {
    state: &'a State<'a>,
    recorder: &'a mut Recorder<'r>,
    writer: Writer<'a>,
    images: Images<'a>,
    /// By stand-in.
    addresses: HashMap<String, String>,
    /// Why the server takes no more.
    closed: Option<String>,
}

/// Returns the plan with each new address filled in, and a report for each write that had to be left out of it.
pub(super) fn upload(
    state: &State,
    recorder: &mut Recorder,
    plan: &SavedPlan,
    admitted: &Admitted,
) -> Result<(SavedPlan, Vec<WriteReport>)> {
    let (writer, images) = (Writer::new(state.session.online()?), state.session.workspace.images());
    let mut uploader = Uploader { state, recorder, writer, images, addresses: HashMap::new(), closed: None };
    let mut dependents: HashMap<&String, Vec<&Write>> = HashMap::new();
    for write in admitted.pending.iter().map(|pending| pending.write) {
        for needed in write.after.iter().chain(write.links.iter().flat_map(|links| links.pending.values())) {
            dependents.entry(needed).or_default().push(write);
        }
    }
    let (mut reports, mut stopped) = (Vec::new(), HashSet::new());
    for write in admitted.pending.iter().map(|pending| pending.write) {
        if stopped.contains(&write.file.path) {
            continue;
        }
        let mut to_stop = Vec::from_iter(uploader.upload_all(write)?.map(|cause| (write, cause)));
        while let Some((write, cause)) = to_stop.pop() {
            let path = &write.file.path;
            if !stopped.insert(path) {
                continue;
            }
            let report = WriteReport::new(path, write.target.is_none(), Outcome::Stopped { cause });
            reports.push(WriteReport { id: write.target.as_ref().map(|target| target.id), ..report });
            to_stop.extend(dependents.remove(path).into_iter().flatten().map(
                |next| match next.after.as_ref() == Some(path) {
                    true => (next, format!("{path} comes before it in its series")),
                    false => (next, format!("it links to {path}, which has no address yet")),
                },
            ));
        }
    }
    let writes = plan.steps().writes.iter().filter(|(write, _)| !stopped.contains(&write.file.path));
    let writes =
        writes.map(|(write, source)| (write.clone().after_uploads(&uploader.addresses), source.clone()));
    Ok((plan.with_writes(writes.collect()), reports))
}

impl Uploader<'_, '_> {
    /// Returns why the write cannot go ahead.
    fn upload_all(&mut self, write: &Write) -> Result<Option<String>> {
        for (path, image) in write.uploads() {
            if !self.addresses.contains_key(&image.address) {
                match self.address_of(path, image)? {
                    Ok(address) => _ = self.addresses.insert(image.address.clone(), address),
                    Err(cause) => return Ok(Some(format!("{path} was not uploaded: {cause}"))),
                }
            }
        }
        Ok(None)
    }

    fn address_of(&mut self, path: &str, image: &Image) -> Result<Result<String, String>> {
        let session = self.state.session;
        // A saved plan may be older than the record.
        if let Some(address) = self.state.ledger().uploaded(&image.blob) {
            return Ok(Ok(address.to_owned()));
        }
        if let Some(cause) = &self.closed {
            return Ok(Err(cause.clone()));
        }
        let (Some(bytes), Some(media_type)) =
            (self.images.bytes(path, image.blob.parse()?)?, image_type(path))
        else {
            return Ok(Err("it has changed since the plan. Plan again".to_owned()));
        };
        let cause = match self.writer.upload(media_type, &bytes)? {
            Uploaded::Done(address) => {
                let image = Image { blob: image.blob.clone(), address: address.clone() };
                self.recorder.record_upload(&Upload::new(session.now(), session.host.clone(), image))?;
                return Ok(Ok(address));
            }
            Uploaded::Refused(cause) => return Ok(Err(cause)),
            Uploaded::Unavailable => format!("{} takes no uploads. Instead, {INSTEAD}", session.host),
            Uploaded::OutOfQuota(wait) => {
                let when = session.now().checked_add(wait).map_or("an hour".to_owned(), local_time);
                format!(
                    "DEV takes no more for now. Those so far are kept: run this again after {when}. Or {INSTEAD}"
                )
            }
        };
        Ok(Err(self.closed.insert(cause).clone()))
    }
}
