//! Cross-posting from Hugo, Jekyll and Astro.

use insta::assert_snapshot;
use serde_json::json;

use crate::blog::{Blog, article};

pub const KNOTS: &str = "content/posts/knots/index.md";
const OWN_KEYS: &str = "title: Knots\ndate: 2020-01-02\ndraft: false\nsummary: Five knots.\ntags: [Rope Work, C#, a, b, c]\ndevto: true";

pub fn site(files: &[(&str, &str)]) -> Blog {
    let blog = Blog::new();
    files.iter().for_each(|(path, text)| blog.write(path, text));
    blog.byline("init").exits(0);
    blog.commit();
    blog
}

pub fn hugo(knots: &str) -> Blog {
    site(&[
        ("hugo.toml", "baseURL = 'https://s.example/blog/'\n[permalinks]\nposts = '/:year/:slug/'\n"),
        ("content/posts/rope.md", "+++\ntitle = 'On Rope'\ndate = 2019-05-06T10:00:00Z\nid = 7\n+++\n"),
        ("content/posts/broken.md", "---\ntitle: [\n{{< oops >}}"),
        (KNOTS, knots),
    ])
}

#[test]
fn init_proposes_a_config_and_sends_nothing_without_the_address() {
    let blog = Blog::new();
    blog.write(KNOTS, article(OWN_KEYS, "Tie it."));
    blog.write("content/latin1.md", b"---\ntitle: Caf\xe9\n---\n");
    assert_snapshot!(blog.byline("init"), @r#"
    exit 0
    set up byline.toml
    set up .gitignore
    Found 2 pages of Hugo; 1 will go to DEV.
    To cross-post a page, add `devto: true` to its front matter.
    note: The site's address is not known, and nothing is sent until it is: run `byline init --site-url URL`.
    note: There is no Hugo config, so `canonical` in byline.toml is Hugo's default. If the site sets permalinks, copy its pattern there, such as "/:slug/".
    note: commit byline.toml and .gitignore, so that every clone plans the same
    content/posts/knots/index.md is blocked: the site's address is not known, so neither is this page's canonical URL.
    Plan: 1 blocked by errors.
    Next: byline plan
    "#);
    blog.byline("apply --yes").exits(1).says("--site-url");
    assert!(blog.writes().is_empty());

    blog.byline("init --site-url https://s.example/blog").exits(0);
    assert_snapshot!(blog.read("byline.toml"), @r#"
    # The site's pages. One goes to DEV only if it has `devto: true` or a DEV id.
    articles = ["content/posts/**/*.md", "content/**/*.md"]

    # DEV shows every line break. This joins the lines of a paragraph that is wrapped by hand.
    unwrap = true

    [site]
    generator = "hugo"
    # Where the site is served.
    url = "https://s.example/blog/"
    # A page's address below that, which DEV is given as the canonical URL.
    canonical = "/:folders/:slugorfilename/"

    # Which front matter gives DEV's fields. A page's `devto` table overrides any of them.
    [site.keys]
    draft = "draft"
    description = "summary"
    tags = "tags"
    "#);
    blog.apply();
    assert!(
        blog.only_article().body_markdown.contains("canonical_url: https://s.example/blog/posts/knots/\n")
    );
}

#[test]
fn a_hugo_page_is_converted() {
    let body = r#"[a]({{< relref "rope#care" >}}) [b](../rope.md) [c](/about/) [d](/blog/about/) ![e](/img/e.png)

{{< figure src="bowline.png" caption="A bowline" >}}

{{< youtube id="abcdefghijk" >}}

{{< gist someone 0123abcd >}}

{{< highlight go >}}
    tie("[x](/y)")
{{< /highlight >}}

```
{{< kept >}} {{</* shown */>}}
```"#;
    let blog =
        hugo(&article(&format!("{OWN_KEYS}\nseries: [Sailing, Other]\ncover:\n  image: /c.png"), body));
    blog.write("content/posts/knots/bowline.png", "bowline");
    blog.apply();
    assert_snapshot!(blog.only_article().body_markdown, @r#"
    ---
    title: Knots
    published: true
    description: Five knots.
    tags: ropework, csharp, a, b
    series: Sailing
    cover_image: https://s.example/blog/c.png
    canonical_url: https://s.example/blog/2020/knots/
    byline_token: d83eaf090a66-1-e7dfd2
    ---

    [a](https://s.example/blog/2019/on-rope/#care) [b](https://s.example/blog/2019/on-rope/) [c](https://s.example/blog/about/) [d](https://s.example/blog/about/) ![e](https://s.example/blog/img/e.png)

    ![A bowline](https://s.example/blog/2020/knots/bowline.png?v=d2c1ccd46ee3)
    <figcaption>A bowline</figcaption>

    {% youtube abcdefghijk %}

    {% gist https://gist.github.com/someone/0123abcd %}

    ```go
        tie("[x](/y)")
    ```

    ```javascript
    {{< kept >}} {{< shown >}}
    ```
    "#);
}

#[test]
fn what_dev_cannot_show_blocks_the_page() {
    let blog = hugo(&article(OWN_KEYS, "{{< quiz >}}Mind.{{< /quiz >}}\n\n[a]({{< ref \"gone\" >}})"));
    assert_snapshot!(blog.byline("check"), @r#"
    exit 1
    error[site]: DEV cannot show the site's shortcode `quiz`
      --> content/posts/knots/index.md:10:1
       |
    10 | {{< quiz >}}Mind.{{< /quiz >}}
       | ^^^^^^^^^^^^
       |
       = help: Add a rule under [site.convert] in byline.toml, such as: quiz = "unwrap"

    error[link]: `gone` names no page of the site
      --> content/posts/knots/index.md:12:5
       |
    12 | [a]({{< ref "gone" >}})
       |     ^^^^^^^^^^^^^^^^^^
       |
       = help: Correct it, or link to the page's address.

    Checked 1 article: 2 errors.
    "#);
    blog.byline("apply --yes").exits(1);
    assert!(blog.writes().is_empty());
}

#[test]
fn a_jekyll_post_is_converted() {
    let body = "[a]({{ site.baseurl }}{% post_url 2019-05-06-rope %}) [b]({% link about.md %})\n\n\
                ![c]({{ '/c.png' | relative_url }}){: .wide} ![d]({{ site.url }}{{ site.baseurl }}/d.png) ![e]({{ site.url }}/blog/e.png)\n\n\
                {% raw %}\n```\n{{ kept }}\n```\n{% endraw %}\n{% comment %}Later.{% endcomment %}";
    let blog = site(&[
        ("_config.yml", "url: https://s.example\nbaseurl: /blog\npermalink: pretty\n"),
        ("about.md", "---\ntitle: About\n---\n"),
        ("_posts/2019-05-06-rope.markdown", "---\ntitle: Rope\ncategories: gear\n---\n{% include a.html %}"),
        ("_posts/2020-01-02-knots.md", &article("title: Knots\ndevto:\n  tags: rust", body)),
    ]);
    blog.apply();
    assert_snapshot!(blog.only_article().body_markdown, @"
    ---
    title: Knots
    published: false
    tags: rust
    canonical_url: https://s.example/blog/2020/01/02/knots/
    byline_token: ff39f88106eb-1-c84ef8
    ---

    [a](https://s.example/blog/gear/2019/05/06/rope/) [b](https://s.example/blog/about/)

    ![c](https://s.example/blog/c.png) ![d](https://s.example/blog/d.png) ![e](https://s.example/blog/e.png)

    ```plaintext
    {{ kept }}
    ```
    ");
}

#[test]
fn an_astro_page_loses_its_imports_and_may_not_use_components() {
    let (path, keys) = ("src/content/blog/Knots.mdx", "title: Knots\nheroImage: /hero.png\ndevto: true");
    let body = "import {\n  Note\n} from './Note.astro'\n\nTie it.{/* well */}\n\n```js\nimport a from 'a'\n<A />\n```";
    let blog = site(&[
        ("astro.config.mjs", "export default defineConfig({ site: SITE.website, trailingSlash: 'never' })"),
        ("src/config.ts", "export const SITE = { website: 'https://s.example' }"),
        ("src/pages/notes/[...slug].astro", "const posts = await getCollection('blog')"),
        (path, &article(keys, body)),
    ]);
    blog.apply();
    assert_snapshot!(blog.only_article().body_markdown, @"
    ---
    title: Knots
    published: false
    cover_image: https://s.example/hero.png
    canonical_url: https://s.example/notes/knots
    byline_token: 26057567f8ca-1-18cd1e
    ---

    Tie it.

    ```js
    import a from 'a'
    <A />
    ```
    ");

    blog.replace(path, "Tie it.", "<Note>Tie it.</Note>");
    blog.byline("check").exits(1).says("the site's component `Note`");
}

#[test]
fn pull_keeps_the_sites_own_keys_shortcodes_and_wrapping() {
    let body = "One line\nand another.\n\nSee [rope]({{< ref \"rope\" >}}) and [this](/about/).\n\n{{< youtube abcdefghijk >}}";
    let blog = hugo(&article(OWN_KEYS, body));
    blog.apply();
    for (from, to) in [
        (") and [this", ") or [this"),
        ("title: Knots", "title: Best knots"),
        ("Five knots", "Six knots"),
        ("ropework", "sailing"),
        ("published: true", "published: false"),
    ] {
        blog.replace_in_browser(1, from, to);
    }
    blog.byline("pull").exits(0);
    let pulled = blog.read(KNOTS);
    assert_snapshot!(pulled.lines().filter(|line| !line.starts_with("byline_seen")).collect::<Vec<_>>().join("\n"), @r#"
    ---
    title: Knots
    date: 2020-01-02
    draft: false
    summary: Six knots.
    tags: [Rope Work, C#, a, b, c]
    devto:
      title: Best knots
      published: false
      tags: sailing, csharp, a, b
    ---

    One line
    and another.

    See [rope]({{< ref "rope" >}}) or [this](/about/).

    {{< youtube abcdefghijk >}}
    "#);
    blog.assert_settled();
}

#[test]
fn pull_edits_toml_and_keeps_its_comments() {
    let blog = hugo(
        "+++\ntitle = 'Knots' # short\ndate = 2020-01-02\ndraft = true # for now\ntags = ['a']\ndevto = true\n\n[extra]\nx = 1\n+++\nTie it.\n",
    );
    blog.apply();
    blog.replace_in_browser(1, "published: false", "published: true");
    blog.replace_in_browser(1, "title: Knots", "title: Best knots");
    blog.byline("pull").exits(0);
    let expected = "title = 'Knots' # short\ndate = 2020-01-02\ndraft = false # for now\ntags = ['a']\ndevto = { title = \"Best knots\" }\n";
    assert!(blog.read(KNOTS).contains(expected), "{}", blog.read(KNOTS));
    blog.assert_settled();
}

#[test]
fn rollback_takes_back_an_override_and_leaves_the_site_as_it_was() {
    let original = article(OWN_KEYS, "See [rope]({{< ref \"rope\" >}}).");
    let blog = hugo(&original);
    blog.apply();
    let live = blog.only_article().body_markdown;
    blog.replace(KNOTS, "devto: true", "devto:\n  title: Other\n  tags: rust\n  series: S");
    blog.replace(KNOTS, "Five", "Six");
    blog.replace(KNOTS, "See", "Read");
    blog.commit();
    blog.apply();

    blog.byline(&format!("rollback {KNOTS} --yes")).exits(0);
    assert_eq!(blog.read(KNOTS), original);
    assert_eq!(blog.only_article().body_markdown.replace("series:\n", ""), live);
    blog.assert_settled();
}

#[test]
fn import_makes_a_page_that_asks_for_what_is_live() {
    let blog = hugo("");
    blog.byline("plan").exits(0).says("add `devto: true`");
    let fields = "title: From DEV\npublished: true\ndescription: Short.\ntags: rust, cli\nseries: S";
    blog.live(json!({ "body_markdown": article(fields, "`{{< ref \"x\" >}}`") }));
    blog.byline("import").exits(0);
    let page = blog.read("content/posts/from-dev.md");
    assert_snapshot!(page.lines().filter(|line| !line.starts_with("date: ")).collect::<Vec<_>>().join("\n"), @r#"
    ---
    title: "From DEV"
    draft: false
    description: "Short."
    tags: ["rust","cli"]
    devto_id: 1
    devto:
      series: S
      canonical_url:
    ---

    `{{</* ref "x" */>}}`
    "#);
    blog.assert_settled();
}

#[test]
fn what_hudevto_put_live_needs_no_change() {
    let blog = Blog::new();
    let sent = "title: \"Knots\"\ndescription: \"Five knots.\"\npublished: true\ntags: \"rope, sailing\"\n\
                date: 20200102T00:00Z\nseries: \"\"\ncanonical_url: \"https://s.example/knots/\"\n\
                cover_image: \"https://s.example/knots/cover.png\"";
    let body = "![a](https://s.example/knots/a.png)\n\n{% youtube abcdefghijk %}";
    let id = blog.live(json!({ "body_markdown": article(sent, body) }));
    let keys = format!(
        "title: Knots\ndescription: Five knots.\ndraft: false\ntags: [own]\nkeywords: [rope, sailing]\n\
         images: [knots/cover.png]\ndevtoId: {id}\ndevtoPublished: true"
    );
    blog.write("config.yaml", "baseURL: https://s.example/\n");
    blog.write("content/knots/index.md", article(&keys, "![a](a.png)\n\n{{< youtube abcdefghijk >}}"));
    blog.write("content/knots/a.png", "a");
    blog.write("content/knots/cover.png", "cover");
    blog.write("content/skipped.md", article("title: Skipped\ndevtoId: 99\ndevtoSkip: true", ""));
    blog.git("remote add origin https://github.com/writer/blog.git");
    blog.commit();
    blog.byline("init").exits(0).says("Took a snapshot of 1 ");
    blog.assert_settled();
}

/// A content folder without its Hugo config, whose first page holds `body`.
fn bare_content(body: &str) -> Blog {
    let blog = Blog::new();
    blog.write(KNOTS, article("title: Knots\ndraft: false\ndevto: true", body));
    for name in ["rope", "tides"] {
        blog.write(
            &format!("content/posts/sea/{name}.md"),
            article(&format!("title: On {name}\ndate: 2020-01-02"), "Text."),
        );
    }
    blog
}

#[test]
fn init_corrects_a_guessed_template_by_the_live_articles_but_not_the_users_own() {
    let blog = bare_content("Tie it.");
    blog.live(json!({
        "title": "Knots", "body_markdown": "Tie it.", "published": true, "canonical_url": "https://s.example/blog/knots/"
    }));
    blog.byline("init").exits(0);
    blog.byline("init --site-url https://s.example/blog").exits(0).says("Going by the canonical URLs on DEV");
    blog.assert_settled();

    blog.replace("byline.toml", "\"/:slugorfilename/\"", "\"/new/:slug/\"");
    blog.byline("init").exits(0).says("Already set up");
    assert!(blog.read("byline.toml").contains("/new/:slug/"));
}

#[test]
fn init_corrects_a_guessed_template_by_links_to_two_pages() {
    for (body, template) in [
        (
            "[a](/blog/p/2020/rope#care) [b](https://s.example/blog/p/2020/tides/)",
            "/p/:year/:slugorfilename/",
        ),
        ("[a tag](/tags/rope/)", "/:folders/:slugorfilename/"),
    ] {
        let blog = bare_content(body);
        blog.byline("init --site-url https://s.example/blog").exits(0);
        assert!(blog.read("byline.toml").contains(&format!("canonical = \"{template}\"")), "{body}");
    }
}

#[test]
fn articles_for_dev_under_content_are_not_taken_for_hugo() {
    let blog = site(&[("content/blog/a.md", &article("title: A\npublished: false\ndraft: true", "Text."))]);
    blog.byline("plan").exits(0).says("+ create content/blog/a.md");
}

#[test]
fn a_jekyll_site_may_lie_in_docs_and_name_a_folder_for_a_pages_images() {
    let page = article("title: A\ndevto: true\nmedia_subpath: /img/a/\nimage: c.png", "![x](x.png)");
    let blog =
        site(&[("docs/_config.yml", "url: https://s.example\n"), ("docs/_posts/2020-01-02-a.md", &page)]);
    blog.apply();
    let stored = blog.only_article();
    assert_eq!(stored.canonical_url.as_deref(), Some("https://s.example/2020/01/02/a.html"));
    assert_eq!(stored.main_image.as_deref(), Some("https://s.example/img/a/c.png"));
    assert!(stored.body_markdown.contains("![x](https://s.example/img/a/x.png)"));
}

#[test]
fn hugos_attributes_are_removed_outside_code() {
    let code = "~~~md\n## Shown {#shown}\n```go {linenos=true}\n```\n~~~";
    let blog = hugo(&article(
        OWN_KEYS,
        &format!("## Care {{#care}}\n\n```go {{hl_lines=[1]}}\ntie()\n```\n\n{code}"),
    ));
    blog.apply();
    let stored = blog.only_article().body_markdown;
    assert!(stored.ends_with(&format!("## Care\n\n```go\ntie()\n```\n\n{code}\n")), "{stored}");
}

#[test]
fn a_new_address_keeps_the_comments_around_the_old_one() {
    let blog = site(&[(KNOTS, &article(OWN_KEYS, "Tie it."))]);
    let example = "# url = \"https://example.com/\"\n";
    blog.replace("byline.toml", example, &format!("{example}url = \"https://old.example/\" # Until May.\n"));
    let expected = blog.read("byline.toml").replace("old.example", "s.example");
    blog.byline("init --site-url https://s.example").exits(0);
    assert_eq!(blog.read("byline.toml"), expected);
}
