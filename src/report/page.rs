//! Markdown that fits in a GitHub comment, and in which no text from an article is markup.

use url::Url;

use super::words::count;
use crate::text::{pattern, printable, printable_lines};

/// In bytes. GitHub allows 65,536 characters; the rest is for closing words.
const LIMIT: usize = 62_000;
const TABLE_LIMIT: usize = 24_000;
/// A section is not cut shorter than this to make room for others.
const SMALLEST_SHARE: usize = 1_500;

/// One line that is safe anywhere on a page. Only escaping makes one.
#[derive(Clone, Debug, Default)]
pub(crate) struct Inline(String);

#[derive(Clone, Debug, Default)]
pub(crate) struct Markdown {
    pub heading: Inline,
    pub warnings: Vec<Inline>,
    pub columns: &'static [&'static str],
    pub rows: Vec<Vec<Inline>>,
    /// The most important first: the last are dropped when space runs out.
    pub sections: Vec<Section>,
}

/// A code block that can be folded away.
#[derive(Clone, Debug)]
pub(crate) struct Section {
    pub title: Inline,
    pub is_open: bool,
    pub language: &'static str,
    pub text: String,
}

impl Inline {
    /// GitHub looks for mentions and issue numbers after it decodes entities, so a zero-width space parts them.
    pub(crate) fn text(text: &str) -> Self {
        let parted = entities(text).replace("&#64;", "&#64;&#8203;").replace("&#35;", "&#35;&#8203;");
        // It also links a host's name and `GH-1`.
        Self(pattern!(r"(?i-u)(www|gh)([.-])").replace_all(&parted, "$1&#8203;$2").into_owned())
    }

    /// Only the text, unless `address` is on the web.
    pub(crate) fn link(text: &str, address: &str) -> Self {
        match Url::parse(address).ok().filter(|url| ["http", "https"].contains(&url.scheme())) {
            Some(url) => Self(format!("<a href=\"{}\">{}</a>", escape(url.as_str()), Self::text(text).0)),
            None => Self::text(text),
        }
    }

    pub(crate) fn then(self, other: &Self) -> Self {
        Self(self.0 + &other.0)
    }

    pub(crate) fn above(self, other: &Self) -> Self {
        Self(format!("{}<br>{}", self.0, other.0))
    }

    pub(crate) fn code(text: &str) -> Self {
        Self(format!("<code>{}</code>", entities(text)))
    }
}

fn entities(text: &str) -> String {
    escape(&printable(text).replace("://", ":\u{200b}//"))
}

fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        if c.is_ascii_punctuation() && !"/.,-:;()'".contains(c) {
            escaped += &format!("&#{};", u32::from(c));
        } else {
            escaped.push(c);
        }
    }
    escaped
}

impl Markdown {
    pub(crate) fn render(&self) -> String {
        let mut page = format!("### {}\n", self.heading.0);
        page.extend(self.warnings.iter().map(|warning| format!("\n> **{}**\n", warning.0)));
        page += &self.table();
        let mut left_out = 0;
        for (index, section) in self.sections.iter().enumerate() {
            let room = LIMIT.saturating_sub(page.len());
            let share = (room / (self.sections.len() - index)).max(SMALLEST_SHARE);
            match section.render(share) {
                block if block.len() <= room => page += &block,
                _ => left_out += 1,
            }
        }
        page.extend((left_out > 0).then(|| format!("\nNo room for {}.\n", count(left_out, "more section"))));
        page
    }

    fn table(&self) -> String {
        if self.rows.is_empty() {
            return String::new();
        }
        let mut table =
            format!("\n| {} |\n|{}\n", self.columns.join(" | "), "---|".repeat(self.columns.len()));
        for (index, row) in self.rows.iter().enumerate() {
            let line: String =
                row.iter().map(|cell| format!("| {} ", cell.0)).chain(["|\n".into()]).collect();
            if table.len() + line.len() > TABLE_LIMIT {
                return table + &format!("\nNo room for {}.\n", count(self.rows.len() - index, "more row"));
            }
            table += &line;
        }
        table
    }
}

impl Section {
    /// In about `size` bytes.
    fn render(&self, size: usize) -> String {
        const MARKUP: usize = 200;
        let text = printable_lines(&self.text);
        // The fence must be longer than any run of backticks inside it, and parsers cap its length.
        let text = pattern!("(`{20})`+").replace_all(text.trim_end(), "${1}…");
        let shown = &text[..text.floor_char_boundary(size.saturating_sub(MARKUP + self.title.0.len()))];
        let rest = if shown.len() < text.len() { "\nCut short. The job's log has the rest.\n" } else { "" };
        let longest_run = shown.split(|c| c != '`').map(str::len).max().unwrap_or(0);
        let fence = "`".repeat(longest_run.max(2) + 1);
        let (open, title, language) = (if self.is_open { " open" } else { "" }, &self.title.0, self.language);
        format!(
            "\n<details{open}><summary>{title}</summary>\n\n{fence}{language}\n{shown}\n{fence}\n{rest}\n</details>\n"
        )
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};
    use pulldown_cmark::{Event, Options, Parser, Tag};

    use super::*;

    fn page(text: &str, copies: usize) -> String {
        let section =
            Section { title: Inline::code(text), is_open: false, language: "diff", text: text.into() };
        let page = Markdown {
            heading: Inline::text("Plan"),
            columns: &["A", "B"],
            rows: vec![vec![Inline::code(text), Inline::text(text)]; copies],
            sections: vec![section; copies],
            ..Markdown::default()
        };
        page.render()
    }

    /// The page's tags and HTML, without its text.
    fn structure(page: &str) -> Vec<String> {
        let events = Parser::new_ext(page, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH);
        let describe = |event| match event {
            Event::Text(_) => None,
            Event::Html(html) => Some(html.matches('<').count().to_string()),
            Event::Start(Tag::CodeBlock(_)) => Some("code".to_owned()),
            other => Some(format!("{other:?}")),
        };
        events.filter_map(describe).collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn no_text_changes_the_structure(
            text in r"(`{1,5}|`{300}|~~~|\n|\r|\||\\| |</details>|<img>|<!--|\[a\]\(b\)|\*a\*|_a_|&lt;|# ){1,12}"
        ) {
            prop_assert_eq!(structure(&page(&text, 2)), structure(&page("plain", 2)));
            let linked = |text| {
                let rows = vec![vec![Inline::link(text, "https://dev.to/a")]];
                structure(&Markdown { columns: &["A"], rows, ..Markdown::default() }.render())
            };
            prop_assert_eq!(linked(&text), linked("plain"));
        }
    }

    #[test]
    fn only_a_web_address_becomes_a_link_and_stays_in_its_attribute() {
        assert_eq!(Inline::link("A", "javascript:alert(1)").0, "A");
        let link = Inline::link("www.a.example", "https://dev.to/a|b?c=\"><i>").0;
        assert_eq!(
            link,
            "<a href=\"https://dev.to/a&#124;b&#63;c&#61;&#37;22&#37;3E&#37;3Ci&#37;3E\">www&#8203;.a.example</a>"
        );
    }

    #[test]
    fn a_page_fits_in_a_comment_and_says_what_it_left_out() {
        for (text, copies) in [("é".repeat(400_000), 1), ("<".repeat(900), 300), ("word ".into(), 5_000)] {
            let page = page(&text, copies);
            assert!(page.len() < 63_000 && page.contains("No room for"), "{} bytes", page.len());
        }
    }
}
