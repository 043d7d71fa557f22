//! Keeping what DEV was never sent, such as a comment, when a file goes back to an earlier text.

use std::{collections::HashMap, ops::Range, sync::Arc};

use super::{
    Rendered,
    layer::{Conversion, ConversionKind, Layer, source_span},
    rewriter::Replacement,
    unrender::without_overlaps,
};
use crate::{
    content::body_meaning,
    source::{file::Source, project::Project},
    text::{EditMap, spliced},
};

impl Project {
    /// `earlier`, which is another body for `file`, with the unsent passages that only `file` has.
    /// `None` if they have no place in it where they would stay unsent.
    pub fn keeping_unsent(&self, file: &Rendered, earlier: &str) -> Option<String> {
        let (body, mut ours) = (&file.source.typed.body, file.unsent());
        if ours.is_empty() {
            return Some(earlier.to_owned());
        }
        let render = |body: &str| {
            let mut source = Source::clone(&file.source);
            source.document = source.document.with_body(body).ok()?;
            source.typed.body = body.into();
            Some(self.render_offline(&Arc::new(source)))
        };
        let target = render(earlier)?;
        let theirs = target.unsent();
        let mut surplus: HashMap<&str, isize> = HashMap::new();
        for (text, passages, step) in [(&**body, &ours, 1), (earlier, &theirs, -1)] {
            for passage in passages {
                *surplus.entry(text[passage.span.clone()].trim()).or_default() += step;
            }
        }
        ours.retain(|passage| surplus[body[passage.span.clone()].trim()] > 0);

        let layer = Layer::new(file.layers.first()?.pass, body.clone(), ours);
        let map = EditMap::new(&layer.output, earlier);
        let attributes = theirs.iter().filter(|passage| matches!(passage.kind, ConversionKind::Attribute));
        let attributes: HashMap<usize, &Range<usize>> =
            attributes.map(|passage| (passage.span.end, &passage.span)).collect();
        let placements = layer.conversions.iter().filter_map(|conversion| {
            let mut placed = layer.place_unsent(conversion, earlier, &map)?;
            let (before, after) = earlier.split_at(placed.span.start);
            // A heading has room for one set of attributes, and the file's are the newer.
            if let (ConversionKind::Attribute, Some(&older)) =
                (conversion.kind, attributes.get(&before.len()))
            {
                placed.span = older.clone();
            }
            (!before.ends_with(&placed.text) && !after.starts_with(&placed.text)).then_some(placed)
        });
        let placements = without_overlaps(placements.collect());
        let kept = spliced(earlier, placements.into_iter().map(|placed| (placed.span, placed.text)));
        (body_meaning(&render(&kept)?.content.body) == body_meaning(&target.content.body)).then_some(kept)
    }
}

impl Rendered {
    /// The passages of the file's body that rendering has removed, in order.
    fn unsent(&self) -> Vec<Replacement> {
        let mut found = Vec::new();
        for (depth, layer) in self.layers.iter().enumerate() {
            for Conversion { input, kind, .. } in
                layer.conversions.iter().filter(|found| found.kind.is_unsent())
            {
                let span = source_span(&self.layers[..depth], input.clone());
                found.push(Replacement { span, text: String::new(), kind: *kind });
            }
        }
        found.sort_by_key(|passage| passage.span.start);
        found.dedup_by(|next, previous| next.span.start < previous.span.end);
        found
    }
}
