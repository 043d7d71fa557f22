//! The HTML that Redcarpet passes on unread. It starts at the margin, and ends at a closing tag that ends a line.

use std::collections::HashMap;

use super::lines::Line;

const BLOCK_TAGS: &str = "abbr address article aside audio blockquote canvas center dd del details div dl fieldset \
    figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup iframe ins math nav noscript ol output p pre \
    script section style summary table tfoot ul video";

/// For one run of lines, which are asked about from the top down.
#[derive(Default)]
pub(super) struct HtmlBlocks {
    /// How many lines were left where each search last stopped. No line is then searched twice.
    stops: HashMap<(&'static str, bool), usize>,
}

impl HtmlBlocks {
    /// How many lines the block takes that starts on the first of `lines`.
    pub(super) fn length(&mut self, lines: &[Line]) -> Option<usize> {
        let first = lines.first()?.text.trim_end();
        let name = first.strip_prefix('<')?.split([' ', '>']).next()?;
        if name.starts_with("!--") {
            let last = self.search(("-->", false), lines, |line| line.contains("-->"))?;
            return lines[last].text.split_once("-->")?.1.trim().is_empty().then_some(last + 1);
        }
        if name.get(..2).is_some_and(|start| start.eq_ignore_ascii_case("hr")) {
            return first.split_once('>')?.1.is_empty().then_some(1);
        }
        let tag = BLOCK_TAGS.split(' ').find(|tag| tag.eq_ignore_ascii_case(name))?;
        let closing = format!("</{tag}>");
        let ends = |line: &str| {
            line.get(line.len().saturating_sub(closing.len())..)
                .is_some_and(|end| end.eq_ignore_ascii_case(&closing))
        };
        if ends(first) {
            return Some(1);
        }
        let at_margin = self.search((tag, true), lines, |line| line.eq_ignore_ascii_case(&closing));
        let anywhere = || self.search((tag, false), lines, ends).filter(|_| !matches!(tag, "ins" | "del"));
        at_margin.or_else(anywhere).map(|last| last + 1)
    }

    fn search(
        &mut self,
        key: (&'static str, bool),
        lines: &[Line],
        is_end: impl Fn(&str) -> bool,
    ) -> Option<usize> {
        let left = self.stops.entry(key).or_insert(lines.len());
        let from = lines.len().saturating_sub(*left);
        let found = (from..lines.len()).find(|&at| is_end(lines[at].text.trim_end()));
        *left = found.map_or(0, |at| lines.len() - at);
        found
    }
}
