//! Markdown that DEV shows wrongly as it is typed, and what the page must hold once that is mended.

use std::sync::Arc;

use dom_query::Document;

use crate::source::{Mend, Project};

struct Sample {
    mend: Mend,
    typed: &'static str,
    /// An element that the page must have.
    selector: &'static str,
    /// Text that this element must hold.
    text: &'static str,
}

const fn sample(mend: Mend, typed: &'static str, selector: &'static str, text: &'static str) -> Sample {
    Sample { mend, typed, selector, text }
}

const SAMPLES: [Sample; 13] = [
    sample(Mend::List, "1) bowline\n2) hitch", "ol > li", "bowline"),
    sample(Mend::List, "- rope\n  - strand\n    - yarn", "li li li", "yarn"),
    sample(Mend::List, "4. splice\n5. whip", "ol[start='4']", "splice"),
    sample(Mend::Quote, "> ebb\n\n> flood", "blockquote + blockquote", "flood"),
    sample(Mend::Table, "Depths\n| sound |\n|---|\n| fathom |", "td", "fathom"),
    sample(Mend::Fence, "```js title=\"a.js\"\nmoor()\n```", "pre", "moor()"),
    sample(Mend::Code, "A \\` tick and `cleat`.", "code", "cleat"),
    sample(Mend::Heading, "## Knots in C#", "h2", "Knots in C#"),
    sample(Mend::Emphasis, "un**rav**elled", "strong", "rav"),
    sample(Mend::Html, "Use List<Shackle> here.", "p", "List<Shackle>"),
    sample(Mend::Character, "It is 5\\% of a cable.", "p", "5% of a cable"),
    sample(Mend::Formula, "So $x^2$.", ".katex-element", ""),
    sample(
        Mend::Details,
        "<details>\n<summary>Sheet</summary>\n\nA **bend**.\n\n</details>",
        "details strong",
        "bend",
    ),
];

fn typed_samples() -> String {
    SAMPLES.map(|sample| sample.typed).join("\n\nNext.\n\n") + "\n"
}

/// As `apply` would send them.
pub(super) fn mended_samples(project: &Project) -> String {
    let source = project.parse("doctor.md", &format!("---\ntitle: Samples\n---\n{}", typed_samples()));
    let source = source.ok().flatten().expect("the samples are an article");
    project.render_offline(&Arc::new(source)).content.body.to_string()
}

/// For each sample, its mend's name and whether the page shows it rightly.
pub(super) fn judge(html: &str) -> [(&'static str, bool); SAMPLES.len()] {
    let page = Document::from(html);
    SAMPLES.map(|Sample { mend, selector, text, .. }| {
        (mend.rule(), page.select(selector).iter().any(|element| element.text().contains(text)))
    })
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::forem::{PageBody, TagKind};

    #[test]
    fn forems_parser_shows_each_sample_rightly_only_once_it_is_mended() {
        let nowhere = Path::new(env!("CARGO_MANIFEST_DIR")).join("no-such-folder");
        let shown = |body: &str| {
            let page = PageBody::new(body, "https://dev.to", &|_| Some(TagKind::Block)).unwrap();
            // The preview has its own name for a formula.
            judge(&page.html.html().replace("formula", "katex-element")).map(|(_, is_right)| is_right)
        };
        assert_eq!(
            shown(&mended_samples(&Project::open(&nowhere, &nowhere).unwrap())),
            [true; SAMPLES.len()]
        );
        assert_eq!(SAMPLES.map(|sample| shown(sample.typed).contains(&true)), [false; SAMPLES.len()]);
    }
}
