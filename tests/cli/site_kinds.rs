//! Sites of generators other than Hugo and Astro.

use crate::{blog::article, site::site};

#[test]
fn init_knows_each_by_its_files_and_sends_only_what_opts_in() {
    let eleventy = [
        ("eleventy.config.js", "export default { dir: { input: 'src' } }"),
        ("src/_data/site.json", r#"{"url": "https://s.example"}"#),
    ];
    let docusaurus = [(
        "docusaurus.config.ts",
        "  url: 'https://s.example',\n  baseUrl: '/b/',\n  blog: { routeBasePath: 'news' }",
    )];
    let next =
        [("next.config.js", ""), ("app/(all)/posts/[slug]/page.tsx", ""), ("public/CNAME", "s.example")];
    let (zola, jekyll) =
        ([("config.toml", "base_url = 'https://s.example'")], [("_config.yml", "url: https://s.example")]);
    for (files, folder, keys, body, address, sent) in [
        (
            &eleventy[..],
            "src/posts",
            "tags: [a, b]",
            "## Up { #up }\n\nOne\ntwo",
            "posts/2020-01-02-a/",
            "## Up\n\nOne two",
        ),
        (
            &docusaurus,
            "blog",
            "tags: [a, b]",
            "<!-- truncate -->\n\n<img src=\"/a.png\" width={9} style={{ top: 0 }} />",
            "b/news/2020/01/02/a",
            "<img src=\"https://s.example/b/a.png\" width=\"9\" />",
        ),
        (&next, "_posts", "tags: [a, b]", "import A from 'a'\n\nOne", "posts/2020-01-02-a", "One"),
        (
            &zola,
            "content/blog",
            "taxonomies:\n  tags: [a, b]",
            "[B](@/blog/2020-01-02-b.md#c) `{{/* a() */}}`",
            "blog/a/",
            "[B](https://s.example/blog/b/#c) `{{ a() }}`",
        ),
        (&jekyll, "_posts", "tags: a b", "One", "2020/01/02/a.html", "One"),
        (
            &[],
            "articles",
            "emoji: x\ntopics: [a, b]",
            "One\ntwo\n\n@[card](https://a.example)",
            "articles/2020-01-02-a",
            "One\ntwo\n\n{% embed https://a.example %}",
        ),
    ] {
        let (a, b) = (format!("{folder}/2020-01-02-a.md"), format!("{folder}/2020-01-02-b.md"));
        let (other, page) = (
            article(&format!("title: B\npublished: true\n{keys}"), "No."),
            article(&format!("title: A\n{keys}"), body),
        );
        let blog = site(&[files, &[(&a, &page), (&b, &other)]].concat());
        blog.apply();
        assert!(blog.writes().is_empty(), "{folder}");
        if files.is_empty() {
            blog.byline("init --site-url https://s.example").exits(0);
        }
        blog.replace(&a, "title: A", "title: A\ndevto: true");
        blog.apply();
        let live = blog.only_article();
        assert_eq!(live.canonical_url.unwrap(), format!("https://s.example/{address}"));
        assert!(live.body_markdown.trim_end().ends_with(&format!("\n{sent}")), "{}", live.body_markdown);
        assert_eq!(live.tags, ["a", "b"]);
    }
}
