//! The files that a page may show. An article can name any file, and only an image in the repository is given out.

use std::{fs, path::PathBuf, time::UNIX_EPOCH};

use base64::{Engine, engine::general_purpose::STANDARD};

use crate::source::{Project, image_type};

/// An SVG goes into the page itself, so one above this size is left out.
const LARGEST_SVG: u64 = 8 << 20;

pub(super) struct ImageFile {
    /// Where it really is, after any symbolic link.
    pub file: PathBuf,
    pub media_type: &'static str,
    metadata: fs::Metadata,
}

impl ImageFile {
    /// `path` starts at the repository's root.
    pub(super) fn find(project: &Project, path: &str) -> Option<Self> {
        let file = project.work_dir.join(path).canonicalize().ok()?;
        let inside = file.strip_prefix(&project.work_dir).ok()?;
        let is_gits = inside.iter().any(|name| name.eq_ignore_ascii_case(".git"));
        let media_type = image_type(inside.to_str()?).filter(|_| !is_gits)?;
        Some(Self { metadata: file.metadata().ok().filter(fs::Metadata::is_file)?, media_type, file })
    }

    /// An SVG that is opened as a file of its own can run script, so it is only ever shown through [`Self::inline`].
    pub(super) fn is_svg(&self) -> bool {
        self.media_type.contains("svg")
    }

    pub(super) fn inline(&self) -> Option<String> {
        let bytes = (self.metadata.len() <= LARGEST_SVG).then(|| fs::read(&self.file).ok())??;
        Some(format!("data:{};base64,{}", self.media_type, STANDARD.encode(bytes)))
    }

    /// Differs after each save, which makes the browser load it again.
    pub(super) fn version(&self) -> String {
        let modified = self.metadata.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        format!("{:x}-{:x}", modified.unwrap_or_default().as_nanos(), self.metadata.len())
    }
}
