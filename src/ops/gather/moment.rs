//! A live state in a file's terms: what a file would have to say for the article to be like that.

use super::State;
use crate::{
    Result,
    content::{Content, Key, Live, Part, Value},
    ledger::BaseRecord,
    plan::same,
    source::ArticleFile,
};

pub struct Moment {
    pub live: Live,
    /// A field that neither the server nor a record shows is absent.
    pub content: Content,
}

impl State<'_> {
    /// Each part that `base` still describes is spelt as its file spelt it, which also recovers fields that
    /// the server hides. `file` is the article's file as it is now.
    pub fn moment(&self, file: &ArticleFile, live: Live, base: Option<&BaseRecord>) -> Result<Moment> {
        let actual = live.content();
        let mut content = self.in_file_terms(file, actual.clone());
        if let Some(base) = base {
            let recorded = self.ledger().live_at(base)?.content();
            let text = self.ledger().file_at(base)?;
            let mismatch = &base.agreement.mismatch;
            let is_described = |part: &Part| {
                same(*part, &recorded, &actual)
                    && !mismatch.unmet.contains(part)
                    && !mismatch.disputed.contains(part)
            };
            if let Ok(Some(version)) = self.session.workspace.project.parse(&file.path, &text) {
                let typed = self.with_earlier_images(file, &version.typed(), base);
                content.apply(typed.pick(&Part::all().filter(is_described).collect::<Vec<_>>()));
            }
        }
        Ok(Moment { live, content })
    }

    /// Live content as `file` would hold it.
    pub fn in_file_terms(&self, file: &ArticleFile, content: Content) -> Content {
        let mut content = self.with_paths(file, &content);
        content.body = file.unconverted(content.body.to_string()).into();
        let now = self.session.now();
        for (&key, value) in &mut content.fields {
            // A time that has passed is a fact about the post, no longer a wish.
            let is_past = key == Key::PublishedAt && value.as_time().is_some_and(|time| time <= now);
            if value.is_unset() || is_past {
                *value = Value::Empty;
            }
        }
        content
    }
}
