//! `preview --out`: the pages as files, which need no server.

use std::{collections::BTreeSet, fs, io, path::Path};

use super::{
    html::GENERATOR,
    images::ImageFile,
    pages::{Medium, Pages},
    route::Route,
};
use crate::{Error, Result, content::Host, ops::Articles};

/// Writes a page for each article, an index and the images below `dir`. Returns how many articles there are.
pub(crate) fn export(articles: &Articles, host: &Host, dir: &Path) -> Result<usize> {
    let pages = Pages { articles, origin: &host.to_string(), medium: Medium::File };
    let (loaded, mut images) = (articles.loaded(), BTreeSet::new());
    let unreadable = loaded.problems.iter().map(|problem| &problem.path);
    let paths = BTreeSet::from_iter(loaded.articles.iter().map(|file| &file.path).chain(unreadable));
    let mut routes = Vec::from_iter(paths.iter().map(|&path| Route::Article(path.clone())));
    routes.push(Route::Index);
    ensure_index_is_ours(dir)?;
    while let Some(route) = routes.pop() {
        let page = pages.page(&route);
        write(dir, &route, |file| fs::write(file, page.html.into_string()))?;
        images.extend(page.images);
        if let (Route::Article(path), true) = (route, page.has_changes) {
            routes.push(Route::Changes(path));
        }
    }
    for path in images {
        if let Some(image) = ImageFile::find(articles.project(), &path).filter(|image| !image.is_svg()) {
            write(dir, &Route::Image(path), |file| fs::write(file, fs::read(&image.file)?))?;
        }
    }
    Ok(paths.len())
}

/// A site has an `index.html` of its own, which `--out .` would replace.
fn ensure_index_is_ours(dir: &Path) -> Result<()> {
    let index = dir.join(Route::Index.file());
    match fs::read(&index) {
        Ok(bytes) if memchr::memmem::find(&bytes, GENERATOR.as_bytes()).is_none() => {
            Err(Error::new(format!("{} is not from an earlier preview", index.display()))
                .hint("Choose another folder."))
        }
        _ => Ok(()),
    }
}

fn write(dir: &Path, route: &Route, fill: impl FnOnce(&Path) -> io::Result<()>) -> Result<()> {
    let file = dir.join(route.file());
    if let Some(link) = file.ancestors().take_while(|path| *path != dir).find(|path| path.is_symlink()) {
        return Err(
            Error::new(format!("{} is a symbolic link", link.display())).hint("Choose an empty folder.")
        );
    }
    fs::create_dir_all(file.parent().unwrap_or(dir))
        .and_then(|()| fill(&file))
        .map_err(|cause| Error::io("write", &file, &cause))
}
