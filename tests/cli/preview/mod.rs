//! `byline preview`. `tests/browser` has what only a browser can show.

mod pages;
mod server;

use dom_query::Document;

use crate::blog::{Blog, KNOTS, Output, Style, article};

impl Blog {
    /// Writes the static pages without a key, and returns the one at `file`.
    fn exported(&self, file: &str) -> Document {
        let mut command = self.command("preview --out pages");
        Output::of(command.env_remove("DEVTO_API_KEY")).exits(0);
        Document::from(self.read(&format!("pages/{file}.html")))
    }
}

fn texts(page: &Document, selector: &str) -> Vec<String> {
    page.select(selector)
        .iter()
        .map(|found| found.text().split_whitespace().collect::<Vec<_>>().join(" "))
        .collect()
}

fn attributes(page: &Document, selector: &str, name: &str) -> Vec<String> {
    page.select(selector).iter().map(|found| found.attr_or(name, "").into()).collect()
}

#[test]
fn the_page_shows_what_apply_would_send_with_or_without_git() {
    for blog in [Blog::new(), Blog::without_git(Default::default())] {
        blog.write("byline.toml", "footer = \"footer.md\"\n");
        blog.write("footer.md", "From {title}.\n");
        blog.write("articles/my shot.png", "picture");
        blog.write("articles/hitches.md", article("title: Hitches, part 10\nseries: Rope", "## Half-hitch"));
        let body = "1) One\n2) Two $x^2$ :tada:\n\n![A](my%20shot.png) [next](hitches.md#half-hitch)\n\n\
                    ```rust\nlet a = 1;\n```\n\n{% youtube abc %}\n\n<!-- private -->";
        let keys = "title: Knots → part 2\ntags: Rope, sail\nseries: Rope\ncover_image: my shot.png";
        blog.write(KNOTS, article(keys, body));
        let page = blog.exported(KNOTS);
        assert_eq!(
            texts(&page, "#article-head h1, .tags li, .facts"),
            ["Knots part 2", "rope", "sail", "1 min read"]
        );
        assert_eq!(texts(&page, ".series li"), ["Knots part 2", "Hitches, part 10"]);
        assert_eq!(texts(&page, "#article-body ol msup, pre .keyword, .embed"), ["x2", "let", "youtube abc"]);
        assert!(page.select("#article-body li").text().contains('🎉') && !page.html().contains("private"));
        assert!(texts(&page, "#article-body > p:last-child")[0].starts_with("From Knots"));
        assert_eq!(attributes(&page, "article img", "src"), ["../_images/articles/my%20shot.png"; 2]);
        assert_eq!(blog.read("pages/_images/articles/my shot.png"), "picture");
        assert_eq!(
            attributes(&page, "#article-body p > a + a", "href"),
            ["../articles/hitches.md.html#halfhitch"]
        );
        assert_eq!(attributes(&blog.exported("articles/hitches.md"), "h2 a", "name"), ["halfhitch"]);
        assert!(blog.site.requests().is_empty());
    }
}

#[test]
fn a_block_that_is_live_is_shown_as_dev_holds_it() {
    let blog = Blog::new();
    blog.managed(Style::FrontMatter, "knots", "1) One\n2) Two");
    assert_eq!(texts(&blog.exported(KNOTS), "#article-body > p"), ["1) One 2) Two"]);
}

#[test]
fn each_problem_links_to_its_block() {
    let blog = Blog::new();
    blog.write(
        KNOTS,
        article(
            "title: Knots\ntags: a, b, c, d, e",
            "<!--\nnote\n-->\n\nFine.\n\n- a\n- ![x](no.png)\n\nEnd.",
        ),
    );
    let page = blog.exported(KNOTS);
    assert_eq!(texts(&page, "#problems a"), ["line 3", "line 13"]);
    assert_eq!(attributes(&page, "#problems a", "href"), ["#article-head", "#line-13"]);
    assert_eq!(attributes(&page, "li#line-13 img", "alt"), ["x"]);
}

#[test]
fn a_page_that_liquid_breaks_shows_devs_error_above_the_text() {
    let blog = Blog::new();
    blog.write(KNOTS, article("title: Knots", "Fine.\n\n{% details Open %}"));
    let page = blog.exported(KNOTS);
    assert_eq!(texts(&page, "#article-body"), ["Liquid syntax error: 'details' tag was never closed"]);
    assert_eq!(texts(&page, ".stale p")[0], "Fine.");
}

#[test]
fn changes_are_marked_in_place() {
    let blog = Blog::new();
    let body = "Tie it **very** well.\n\nThis goes away.\n\n- one\n- two\n\nSee [the chart](https://a.example).\n\n\
                | a | b |\n|---|---|\n| 1 | 2 |\n\n```sh\nls -l\n```";
    blog.managed(Style::FrontMatter, "knots", body);
    let edits = [
        ("title: knots", "title: good knots"),
        ("tags: rust", "tags: rust, rope"),
        ("very", "rather"),
        ("This goes away.\n\n", ""),
        ("- two", "- two\n- three"),
        ("a.example", "b.example"),
        ("| 2 |", "| 3 |"),
        ("ls -l", "ls -a"),
    ];
    edits.into_iter().for_each(|(from, to)| blog.replace(KNOTS, from, to));
    let page = blog.exported("articles/knots.md.changes");
    assert_eq!(texts(&page, "h1 ins, .fields ins"), [", rope", "good"]);
    insta::assert_snapshot!(page.select("#article-body").inner_html(), @r#"
    <p>Tie it <strong><del class="removed">very</del><ins class="added">rather</ins></strong> well.</p><p class="removed"><del class="removed">This goes away.</del></p><ul><li>one</li><li>two</li><li class="added"><ins class="added">three</ins></li></ul><p>See <a href="https://a.example"><del class="removed">the chart <small>(https://a.example)</small></del></a><a href="https://b.example"><ins class="added">the chart <small>(https://b.example)</small></ins></a>.</p><div class="table"><table><thead>
    <tr>
    <th>a</th>
    <th>b</th>
    </tr>
    </thead><tbody><tr><td>1</td><td><del class="removed">2</del><ins class="added">3</ins></td></tr></tbody></table></div><pre data-lang="sh"><code><span class="name">ls</span> -<del class="removed">l</del><ins class="added">a</ins>
    </code></pre>
    "#);
    assert!(!blog.exported(KNOTS).select("ins, del").exists());
}

#[test]
fn the_index_gives_each_article_its_state() {
    let blog = Blog::new();
    blog.managed(Style::Rich, "live", "Tie it.");
    blog.managed(Style::Rich, "edited", "Coil it.");
    blog.replace("articles/edited.md", "Coil", "Stow");
    blog.write("articles/new.md", article("title: <b>New</b>\npublished: true", "Text."));
    blog.write(
        "articles/later.md",
        article("title: Later\npublished: true\npublished_at: 2999-01-01 09:00 +0000", "Soon."),
    );
    blog.write("articles/broken.md", article("title: B\npublished: maybe", "Text."));
    let index = blog.exported("index");
    let rows = index.select(".index li");
    let row = |row: dom_query::Selection| {
        Vec::from_iter(row.select("b, .badge").iter().map(|part| part.text().to_string())).join(" | ")
    };
    insta::assert_snapshot!(Vec::from_iter(rows.iter().map(row)).join("\n"), @"
    articles/broken.md | 1 error
    edited | changed | published
    Later | 1 error | new | scheduled
    <b>New</b> | new | to be published
    live | published
    ");
    assert_eq!(
        texts(&blog.exported("articles/broken.md"), "#problems a, #problems pre"),
        ["line 3", "published: maybe"]
    );
}

#[test]
fn nothing_in_an_article_can_run_script_or_copy_a_file_that_is_no_image() {
    let blog = Blog::new();
    blog.write(".env", "SECRET");
    blog.write(".git/secret.png", "SECRET");
    blog.write("../outside.png", "SECRET");
    blog.write("articles/drawing.svg", "<svg><script>alert(1)</script></svg>");
    #[cfg(unix)]
    for (name, target) in [("a.png", "../.env"), ("b.png", "../../outside.png")] {
        std::os::unix::fs::symlink(target, blog.dir.join("articles").join(name)).unwrap();
    }
    let body = "![](../.env) ![](../.git/secret.png) ![](../../outside.png) ![](a.png) ![](b.png) ![](drawing.svg)\n\n\
                <script>alert(1)</script>\n\n<img src=x onerror=alert(1)> [a](javascript:alert(1))\n\n\
                <div>\n[b](javascript:alert(1)) ![\" onerror=\"alert(1)](x)\n</div>\n\n\
                {% cta javascript:alert(1) %}c{% endcta %} {% katex %}\\text{&lt;script&gt;}{% endkatex %}\n\n\
                ```js\n</code></pre><script>alert(1)</script>\n```";
    blog.write(KNOTS, article("title: </title><script>alert(1)</script>\ncover_image: ../.env", body));
    let page = blog.exported(KNOTS);
    assert!(
        !page.select("script, [onerror], [href^='javascript'], a[href^='data']").exists(),
        "{}",
        page.html()
    );
    assert!(page.select("img[src^='data:image/svg+xml']").exists());
    assert!(attributes(&page, "meta[http-equiv]", "content")[0].starts_with("default-src 'none'"));
    assert!(!blog.dir.join("pages/_images").exists());
}

#[test]
fn the_pages_never_replace_an_index_that_is_not_theirs() {
    let blog = Blog::new();
    blog.write("index.html", "Mine");
    blog.byline("preview --out .").exits(1).says("is not from an earlier preview");
    assert_eq!(blog.read("index.html"), "Mine");
    blog.byline("preview articles/none.md --out pages").exits(1).says("no article matches articles/none.md");
}

#[test]
fn a_shallow_clone_asks_its_remote_for_nothing() {
    let (blog, _) = Blog::with_pending_edit(Style::Rich);
    blog.commit();
    let clone = blog.clone_to("clone", "--depth 1");
    assert_eq!(texts(&clone.exported("articles/knots.md.changes"), "ins"), ["well"]);
    assert_eq!(clone.git("rev-parse --is-shallow-repository"), "true\n");
}

#[test]
fn html_that_is_nested_without_end_is_refused() {
    let blog = Blog::new();
    blog.write(KNOTS, article("title: Knots", &"<b>".repeat(2000)));
    assert!(blog.exported(KNOTS).select("#problems").text().contains("more than 1000 HTML tags open"));
    blog.write(KNOTS, article("title: Knots", &format!("<svg>{}</svg>", "<path d=\"M0 0\"/>".repeat(2000))));
    assert_eq!(blog.exported(KNOTS).select("#article-body path").length(), 2000);
}

#[test]
fn a_change_that_leaves_the_words_alone_is_marked_too() {
    let blog = Blog::new();
    let body = "```python\nif a:\n    b()\n    c()\n```\n\nSee [docs](https://a.example).\n\nOne\ntwo.";
    blog.managed(Style::FrontMatter, "knots", body);
    for (from, to) in [("    c()", "c()"), ("python", "ruby"), ("a.example", "b.example"), ("One\n", "One ")]
    {
        blog.replace(KNOTS, from, to);
    }
    let page = blog.exported("articles/knots.md.changes");
    let marked = |tag| Vec::from_iter(page.select(tag).iter().map(|found| found.text().to_string()));
    assert_eq!(marked("del"), ["python", "    ", "docs (https://a.example)", "↵\n"]);
    assert_eq!(marked("ins"), ["ruby", "docs (https://b.example)"]);
}

#[test]
fn the_footer_cannot_be_a_file_of_secrets() {
    let blog = Blog::new();
    blog.write(".env", "SECRET=1");
    blog.write("byline.toml", "footer = \".env\"\n");
    blog.byline("preview --out pages").exits(1).says("the footer .env is not a markdown file");
}

#[test]
#[cfg(unix)]
fn no_page_is_written_through_a_symbolic_link() {
    let blog = Blog::new();
    blog.write(KNOTS, article("title: Knots", "Tie it."));
    blog.write("pages/articles/kept", "");
    std::os::unix::fs::symlink("../../README.md", blog.dir.join("pages/articles/knots.md.html")).unwrap();
    blog.byline("preview --out pages").exits(1).says("is a symbolic link");
    assert_eq!(blog.read("README.md"), "A blog.\n");
}
