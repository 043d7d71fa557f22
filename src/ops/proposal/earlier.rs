//! An earlier live state in a file's terms: what the file would have to say for the article to be like that.

use crate::{
    Result,
    content::{Content, Live, Part, is_local},
    forem::same,
    ledger::{BaseRecord, Mismatch},
    ops::gather::State,
    source::{Project, Rendered, Source, Unrendered},
};

pub struct Earlier {
    pub live: Live,
    /// A field that neither the server nor a record shows is absent.
    pub content: Content,
    /// Some of the site's syntax cannot say what DEV had, and has given way to DEV's.
    pub loses_syntax: bool,
    /// Whether the article ended in the project's footer; `None` if its file was given none.
    pub has_footer: Option<bool>,
}

impl State<'_> {
    /// The body, and each field that `record` still describes, are spelt as its file spelt them. That also recovers
    /// fields that the server hides. `file` is the article's file as it is now. `restored` is the project with the
    /// footer that `record` was sent with, if it is to get that back.
    pub fn earlier(
        &self,
        file: &Rendered,
        live: Live,
        record: Option<&BaseRecord>,
        restored: Option<&Project>,
    ) -> Result<Earlier> {
        let (project, actual) = (restored.unwrap_or(&self.session.workspace.project), live.content());
        let mut loses_syntax = false;
        let mut unrender = |file: &Rendered, body: &str| match project.unrender(file, body) {
            Unrendered::Clean(body) => body.into(),
            Unrendered::Conflict { theirs, .. } => {
                loses_syntax = true;
                theirs.into()
            }
        };
        let mut content =
            Content { fields: self.fields_in_file_terms(file, actual.fields.clone()), ..Content::default() };
        let version =
            record.map(|record| self.recorded_version(project, file, record, &live)).transpose()?.flatten();
        let has_footer =
            project.keeps_footer(version.as_ref().map_or(file, |(_, version)| version), &actual.body);
        if let (Some(record), Some((mut typed, version))) = (record, version) {
            let (recorded, Mismatch { unmet, disputed }) =
                (self.ledger().live_at(record)?.content(), &record.agreement.mismatch);
            let is_described = |part: &Part| {
                same(*part, &recorded, &actual) && !unmet.contains(part) && !disputed.contains(part)
            };
            if !is_described(&Part::Body) || has_footer == Some(false) {
                typed.body = unrender(&version, &actual.body);
            }
            let parts: Vec<_> =
                Part::all().filter(|part| *part == Part::Body || is_described(part)).collect();
            content.apply(self.with_earlier_images(&file.source, &typed, record).pick(&parts));
        } else {
            content.body = unrender(file, &self.body_as_rendered(file, &actual.body));
        }
        Ok(Earlier { live, content, loses_syntax, has_footer })
    }

    /// The text that `record` was made from: what it would say at the path of `file`, and how it was rendered then.
    fn recorded_version(
        &self,
        project: &Project,
        file: &Rendered,
        record: &BaseRecord,
        live: &Live,
    ) -> Result<Option<(Content, Rendered)>> {
        let text = self.ledger().file_at(record)?;
        let here = self.session.workspace.project.parse(file.path(), &text).ok().flatten();
        let mut renderer = self.renderer();
        renderer.project = project;
        let then = renderer.render_text(&record.origin.path, &text, live, &record.agreement.file.images)?;
        Ok(here.map(|source| source.typed).zip(then))
    }

    /// `content`, as `base`'s file had it, with the address in place of the path for each image that has been
    /// replaced or removed since. The path would no longer bring back what was live.
    fn with_earlier_images(&self, file: &Source, content: &Content, base: &BaseRecord) -> Content {
        let workspace = &self.session.workspace;
        let mut images = workspace.images();
        content.readdressed(content.references(|found| is_local(found.address)), |found| {
            let path = workspace.project.target_of(&base.origin.path, found.address)?;
            let image = base.agreement.file.images.get(&path)?;
            if !images.blob(&path).is_ok_and(|blob| blob.to_string() == image.blob) {
                return Some(image.address.clone());
            }
            let has_moved = workspace.project.target_of(&file.path, found.address).as_ref() != Some(&path);
            has_moved.then(|| workspace.project.relative_address(&file.path, &path))
        })
    }
}
