//! `import --images`: an article's images into the repository.

use std::{
    collections::{BTreeMap, BTreeSet},
    thread,
};

use crate::source::Project;
use crate::{
    Result,
    content::{Content, Reference, split_path},
    forem::{Download, Web},
    ledger::Image,
    ops::join,
    plan::Note,
    source::{Workspace, slug},
};

const AT_ONCE: usize = 6;
const EXTENSIONS: [&str; 9] = ["png", "jpg", "jpeg", "gif", "webp", "svg", "avif", "bmp", "ico"];

#[derive(Default)]
pub(crate) struct Backup {
    /// With paths in place of addresses.
    pub content: Content,
    /// The ledger remembers each one's address, so the article on DEV need not change.
    pub images: BTreeMap<String, Image>,
    /// The images that keep their address, and why.
    pub notes: Vec<Note>,
}

pub(crate) fn is_on_web(project: &Project, found: &Reference) -> bool {
    let is_here = project.own_image(found.address).is_some_and(|path| project.work_dir.join(path).is_file());
    found.is_image && ["http://", "https://"].iter().any(|web| found.address.starts_with(web)) && !is_here
}

/// Saves the images of `content`, which is to be the article at `path`.
pub(crate) fn back_up(workspace: &Workspace, web: &Web, path: &str, content: &Content) -> Result<Backup> {
    let Workspace { repo, project } = workspace;
    let found = content.references(|found| is_on_web(project, found));
    let addresses = Vec::from_iter(found.iter().map(|found| found.address).collect::<BTreeSet<_>>());
    let (mut images, mut paths, mut notes) = (BTreeMap::new(), BTreeMap::new(), Vec::new());
    for batch in addresses.chunks(AT_ONCE) {
        let downloads: Vec<_> = thread::scope(|scope| {
            let started: Vec<_> = batch
                .iter()
                .map(|address| scope.spawn(|| web.image(&address.replace("&amp;", "&"))))
                .collect();
            started.into_iter().map(join).collect()
        });
        for (&address, download) in batch.iter().zip(downloads) {
            match download {
                Err(cause) => notes.push(Note::new(path, format!("{address} was not saved: {cause}"))),
                Ok(download) => {
                    let file = free_path(workspace, path, address, &download);
                    project.create(&file, &download.bytes)?;
                    let (file, blob) = (project.repo_path(&file), repo.blob_id(&download.bytes)?.to_string());
                    paths.insert(address, project.relative_address(path, &file));
                    images.insert(file, Image { blob, address: address.to_owned() });
                }
            }
        }
    }
    Ok(Backup {
        content: content.readdressed(found, |found| paths.get(found.address).cloned()),
        images,
        notes,
    })
}

/// `images/ARTICLE/NAME.EXT` beside the article. The address only suggests a name; it cannot choose a folder,
/// or an extension that would make the file an article.
fn free_path(workspace: &Workspace, article: &str, address: &str, download: &Download) -> String {
    let (folder, article) = article
        .rsplit_once('/')
        .map_or((String::new(), article), |(folder, name)| (format!("{folder}/"), name));
    let path = split_path(address).0.to_lowercase();
    let name = path.rsplit('/').next().unwrap_or_default();
    let (stem, typed_extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let extension = [&download.extension, typed_extension]
        .into_iter()
        .find(|extension| EXTENSIONS.contains(extension))
        .unwrap_or("img");
    let start = format!("{folder}images/{}/{}", article.split('.').next().unwrap_or(article), slug(stem));
    let numbered = (1..).map(|number| {
        if number == 1 { format!("{start}.{extension}") } else { format!("{start}-{number}.{extension}") }
    });
    numbered.into_iter().find(|path| !workspace.project.exists(path)).unwrap_or_default()
}
