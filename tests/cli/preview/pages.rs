//! The preview's bodies against the HTML that Forem's own code made of the same markdown.

use dom_query::{Document, NodeRef};
use serde_json::Value;

use crate::blog::{Blog, Output, article};

/// Every mend is off, so that both are given the same text.
const MENDS: &str = "list quote table fence code formula heading title break task callout details html \
    comment emphasis character link anchor wikilink image address";
const BLOCKS: &str =
    "blockquote ul ol li table tr td th h1 h2 h3 h4 h5 h6 p pre hr details summary figure center";

/// The blocks, words, links and anchors below `node`, in order.
fn outline(node: &NodeRef) -> Vec<String> {
    let (name, attribute) = (node.node_name().unwrap_or_default(), |name| node.attr_or(name, ""));
    let inside = || node.children().iter().flat_map(outline).collect::<Vec<_>>();
    let opening = match &*name {
        _ if node.is_text() => return node.text().split_whitespace().map(str::to_owned).collect(),
        _ if node.is(".stub-embed, .embed") => return vec!["<embed>".to_owned()],
        _ if node.is(".katex-element, .formula") => return vec!["<formula>".to_owned()],
        "pre" => return vec![format!("<pre>{}", node.text().trim_end())],
        "p" if inside().is_empty() => return Vec::new(),
        "br" if node.is("p > br:not(:last-child)") => "<br>".to_owned(),
        "a" => format!("<a {} {}>", attribute("href"), attribute("name")),
        "img" => format!("<img {} {}>", attribute("src"), attribute("alt")),
        "em" | "strong" | "del" | "code" => format!("<{name}>"),
        _ if BLOCKS.split(' ').any(|block| block == &*name) => {
            return [vec![format!("<{name}{}>", attribute("start"))], inside(), vec![format!("</{name}>")]]
                .concat();
        }
        _ => return inside(),
    };
    [vec![opening], inside()].concat()
}

#[test]
fn bodies_are_those_that_forem_makes() {
    let cases =
        include_str!("../../rendering/cases.jsonl").lines().map(|line| serde_json::from_str(line).unwrap());
    let cases: Vec<Value> = cases.filter(|case: &Value| case["html"].is_string()).collect();
    let blog = Blog::new();
    let rules = Vec::from_iter(MENDS.split(' ').map(|name| format!("mend-{name}")));
    blog.write("byline.toml", format!("[check]\nallow = {rules:?}\n"));
    for (nth, case) in cases.iter().enumerate() {
        let markdown = case["markdown"].as_str().unwrap();
        blog.write(&format!("articles/{nth}.md"), article(&format!("title: Case {nth}"), markdown));
    }
    // The server's name goes into relative links.
    Output::of(blog.command("preview --out pages").env_remove("BYLINE_URL").env_remove("DEVTO_API_KEY"))
        .exits(0);
    let differs = |(nth, case): &(usize, &Value)| {
        let page = Document::from(blog.read(&format!("pages/articles/{nth}.md.html")));
        let on_dev = Document::fragment(case["html"].as_str().unwrap());
        outline(&page.select("#article-body").nodes()[0]) != outline(&on_dev.root())
    };
    let others = cases.iter().enumerate().filter(differs).map(|(_, case)| case["name"].as_str().unwrap());
    // docs/preview.md says why each of these differs.
    insta::assert_snapshot!(format!("Of {}:\n{}", cases.len(), Vec::from_iter(others).join("\n")), @"
    Of 350:
    lists/fence-tildes-4-spaces
    code/fence-holds-triple
    mentions/existing
    mentions/underscored
    liquid/raw-inside-js-fence
    code/fence-tildes-python-then-text
    ");
}
