//! An article's body for the preview: DEV's HTML, with colours, formulas, and addresses that lead to the project's files.

use std::collections::{BTreeMap, HashMap};

use dom_query::{Document, NodeRef};
use percent_encoding::percent_decode_str;
use rayon::prelude::*;

use super::{formulas::to_mathml, highlight::highlight, images::ImageFile, pages::Medium, route::Route};
use crate::{
    Problem, Result,
    content::split_path,
    forem::{LINE, PageBody, link_on_dev},
    ops::{Article, Target},
    source::Project,
};

/// Makes the bodies for one article's page.
pub(super) struct Bodies<'a> {
    project: &'a Project,
    origin: &'a str,
    /// By [`comparable`] address.
    local: HashMap<String, String>,
}

impl<'a> Bodies<'a> {
    pub(super) fn new(
        project: &'a Project,
        origin: &'a str,
        article: &Article,
        page: &Route,
        medium: Medium,
    ) -> Self {
        let address_of = |target: &Target| match target {
            Target::Article { path, anchor } => Some(page.link_to(&Route::Article(path.clone())) + anchor),
            Target::Image(path) => match (ImageFile::find(project, path)?, medium) {
                (image, _) if image.is_svg() => image.inline(),
                (_, Medium::File) => Some(page.link_to(&Route::Image(path.clone()))),
                (image, Medium::Server { .. }) => {
                    Some(format!("{}?v={}", page.link_to(&Route::Image(path.clone())), image.version()))
                }
            },
        };
        let mut local = HashMap::new();
        for (address, own) in
            article.targets.iter().filter_map(|(address, target)| Some((address, address_of(target)?)))
        {
            local.insert(comparable(&link_on_dev(address, origin)), own.clone());
            local.insert(comparable(address), own);
        }
        Self { project, origin, local }
    }

    /// Where the page finds what DEV would load from `address`.
    pub(super) fn address(&self, address: &str) -> Option<&str> {
        self.local.get(&comparable(address)).map(String::as_str)
    }

    pub(super) fn render(&self, markdown: &str) -> Result<PageBody> {
        let body = PageBody::new(markdown, self.origin, &|name| self.project.config.check.tag_kind(name))?;
        for (selector, attribute) in [("img[src]", "src"), ("a[href]", "href")] {
            for node in body.html.select(selector).nodes() {
                match self.address(&node.attr_or(attribute, "")) {
                    Some(own) if own.starts_with("data:") && attribute == "href" => {
                        node.remove_attr(attribute)
                    }
                    Some(own) => node.set_attr(attribute, own),
                    None => {}
                }
            }
        }
        for formula in body.html.select(".formula[data-tex]").nodes() {
            let tex = percent_decode_str(&formula.attr_or("data-tex", "")).decode_utf8_lossy().into_owned();
            formula.set_html(to_mathml(&tex, formula.has_name("span")));
            formula.remove_attr("data-tex");
        }
        colour_code(&body.html);
        Ok(body)
    }
}

/// Gives an id to the block that each of `problems` lies in, and returns those. `lines` are the body's in the file.
pub(super) fn mark_problems(html: &Document, problems: &[Problem], lines: &[usize]) -> Vec<Option<String>> {
    let line_of = |block: &NodeRef| lines.get(block.attr(LINE)?.parse::<usize>().ok()?).copied();
    let marked = html.select(&format!("[{LINE}]"));
    let blocks: BTreeMap<_, _> =
        marked.nodes().iter().filter_map(|block| Some((line_of(block)?, block))).collect();
    let mark = |problem: &Problem| {
        let line = problem
            .location
            .as_ref()
            .map(|at| at.line)
            .filter(|line| lines.first().is_some_and(|first| first <= line))?;
        let (line, block) = blocks.range(..=line).next_back().or(blocks.first_key_value())?;
        let id = block.id_attr().map_or_else(|| format!("line-{line}"), String::from);
        block.set_attr("id", &id);
        block.add_class("at-fault");
        Some(id)
    };
    let ids = problems.iter().map(mark).collect();
    // They would make every block below an edit look changed.
    marked.remove_attr(LINE);
    ids
}

fn colour_code(html: &Document) {
    let blocks = html.select("pre[data-lang] > code");
    let language =
        |code: &NodeRef| code.parent().and_then(|pre| pre.attr("data-lang")).unwrap_or_default().into();
    let texts: Vec<(String, String)> =
        blocks.nodes().iter().map(|code| (code.text().into(), language(code))).collect();
    let coloured: Vec<_> = texts.par_iter().map(|(code, language)| highlight(code, language)).collect();
    for (code, coloured) in blocks.nodes().iter().zip(coloured) {
        coloured.into_iter().for_each(|html| code.set_html(html));
    }
}

/// The same for an address in markdown and for the attribute that it becomes.
fn comparable(address: &str) -> String {
    let (path, rest) = split_path(address);
    path + &percent_decode_str(&rest.replace("&amp;", "&")).decode_utf8_lossy()
}
