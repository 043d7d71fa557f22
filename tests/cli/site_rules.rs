//! `[site.convert]`: rules for a site's own shortcodes, includes and components.

use insta::assert_snapshot;

use crate::{
    blog::{Blog, article},
    site::site,
};

const PAGE: &str = "content/a.md";

fn with_rules(generator: &str, path: &str, rules: &str, body: &str) -> Blog {
    let config = format!(
        "articles = 'content/*'\n[site]\n{generator}\nurl = 'https://s.example'\ncanonical = '/:filename'\n[site.convert]\n{rules}\n"
    );
    site(&[("byline.toml", &config), (path, &article("title: A\ndevto: true", body))])
}

/// The body that DEV holds after an apply.
fn sent(blog: &Blog) -> String {
    blog.apply();
    blog.only_article().body_markdown.splitn(3, "---\n").nth(2).unwrap().trim().to_owned()
}

#[test]
fn hugos_shortcodes_are_dropped_unwrapped_and_filled_in() {
    let rules = r#"
        Newsletter = "drop"
        wide = "unwrap"
        img = "![{alt|}]({src})\n<figcaption>{caption|}</figcaption>"
        notice = "> **{0}** {inner}"
        clip = "{{< youtube {0} >}}""#;
    let body = r#"{{< Newsletter >}}Sign {{< img >}} up{{< /Newsletter >}}
{{% wide %}}
{{< notice "Take care" >}}
One.

{{<img src="/a.png" alt="A \"knot\"" caption="Two"/>}}
{{< /notice >}}
After.
{{% /wide %}}

- An item

  {{< img src=/b.png >}}

{{< clip abcdefghijk >}}

`{{< img >}}` and {{</* img */>}}"#;
    assert_snapshot!(sent(&with_rules("generator = 'hugo'", PAGE, rules, body)), @"
    > **Take care** One.
    >
    > ![A &quot;knot&quot;](https://s.example/a.png)
    > <figcaption>Two</figcaption>

    After.

    - An item

        ![](https://s.example/b.png)

    {% youtube abcdefghijk %}

    `{{< img >}}` and {{< img >}}
    ");
}

#[test]
fn each_generators_calls_take_the_same_rules() {
    let rules = "Pic = '![{alt}]({src})'\nBox = '> {inner}'";
    for (generator, path, body) in [
        ("jekyll", PAGE, "{% Box %}{% include Pic.html src='/a.png' alt=\"A\" %}{% endBox %}"),
        ("eleventy", PAGE, ":::Box\n{%- Pic src: \"/a.png\", alt: \"A\" -%}\n:::"),
        ("zola", PAGE, "{% Box() %}\n{{ Pic(src=\"/a.png\",alt='A') }}\n{% end %}"),
        (
            "next",
            PAGE,
            "<Box a={1 > 0}>\n    <Pic\n      src={'/a.png'} alt=\"A\" style={{ a: 1 }} />\n</Box>",
        ),
        ("astro", "content/a.mdx", "import a from '/a.png';\n\n<Box><Pic src={a} alt=\"A\"/></Box>"),
        ("", PAGE, "{{< Box >}}{{ Pic(src='/a.png', alt='A') }}{{< /Box >}}"),
    ] {
        let generator =
            if generator.is_empty() { String::new() } else { format!("generator = '{generator}'") };
        assert_eq!(
            sent(&with_rules(&generator, path, rules, body)),
            "> ![A](https://s.example/a.png)",
            "{body}"
        );
    }
}

#[test]
fn what_a_rule_cannot_do_is_a_clear_error() {
    let rules = "img = '![{alt}]({src})'\nagain = '{{< again >}}'\nPic = '![]({src})'";
    let body = "{{< img src=a.png >}}\n\n<Pic src={photos[0]} />\n\n{{< note title=Hi >}}So.{{< /note >}}";
    let blog = with_rules("generator = 'hugo'", PAGE, rules, body);
    assert_snapshot!(blog.byline("check"), @r#"
    exit 1
    error[site]: the rule for `img` needs `{alt}`, and this one has {src}
     --> content/a.md:6:1
      |
    6 | {{< img src=a.png >}}
      | ^^^^^^^^^^^^^^^^^^^^^
      |
      = help: Correct the rule in byline.toml, or write `{alt|}` if it may be missing.

    error[site]: the rule for `Pic` needs `src`, which only the site can work out
     --> content/a.md:8:1
      |
    8 | <Pic src={photos[0]} />
      | ^^^^^^^^^^^^^^^^^^^^^^^
      |
      = help: Write it as text in quotes, or change the rule.

    error[site]: DEV cannot show the site's shortcode `note`
      --> content/a.md:10:1
       |
    10 | {{< note title=Hi >}}So.{{< /note >}}
       | ^^^^^^^^^^^^^^^^^^^^^
       |
       = help: Add a rule under [site.convert] in byline.toml, such as: note = "> **{title|}**\n>\n> {inner}"

    Checked 1 article: 3 errors.
    "#);
    for body in
        ["{{< again >}}".to_owned(), "{{< img alt=a src=b >}}".repeat(99) + &"{{< /img >}}".repeat(99)]
    {
        blog.write(PAGE, article("title: A\ndevto: true", &body));
        blog.byline("apply --yes").exits(1).says("the rules do not come to an end");
    }
    blog.replace("byline.toml", "'![]({src})'", "'unwarp'");
    blog.byline("check").exits(1).says("Did you mean");
    assert!(blog.writes().is_empty());
}

#[test]
fn an_edit_on_dev_comes_back_around_and_within_what_a_rule_unwraps() {
    let body = "{{< ad >}}\n\n{{< wide >}}\nOne word.\n{{< /wide >}}\n\n{{< note >}}Careful with that rope of yours.{{< /note >}}\n\nThe end.";
    let blog =
        with_rules("generator = 'hugo'", PAGE, "ad = 'drop'\nwide = 'unwrap'\nnote = '> {inner}'", body);
    blog.apply();
    blog.replace_in_browser(1, "One word", "Two words");
    blog.replace_in_browser(1, "The end", "No end");
    blog.byline("pull").exits(0);
    assert!(
        blog.read(PAGE)
            .trim_end()
            .ends_with(&body.replace("One word", "Two words").replace("The end", "No end"))
    );
    blog.assert_settled();
    blog.replace_in_browser(1, "Careful", "Careless");
    blog.byline("pull").exits(3);
    assert!(blog.read(PAGE).contains("{{< note >}}Careful") && blog.read(PAGE).contains("> Careless"));
}

#[test]
fn init_counts_the_calls_and_proposes_rules_for_the_plain_ones() {
    let blog = Blog::new();
    blog.write("hugo.toml", "baseURL = 'https://s.example'");
    let body = "{{< img src=/a.png alt=A >}}\n\n{{< img src=/b.png caption=B >}}\n\n{{< notice warning >}}\nWet.\n{{< /notice >}}\n\n\
        {{< mermaid >}}\ngraph TD\n    a --> b\n{{< /mermaid >}}\n\n[One][1]\n\n[1]:\n  /about/";
    blog.write(PAGE, article("title: A\ndevto: true", body));
    blog.write("content/b.md", article("title: B", "{{< chart 1 >}}"));
    assert_snapshot!(blog.byline("init"), @r#"
    exit 0
    set up byline.toml
    set up .gitignore
    Found 2 pages of Hugo; 1 will go to DEV.
    To cross-post a page, add `devto: true` to its front matter.
    Check that your site serves content/a.md at https://s.example/a/
    The site's own shortcodes and components each need a rule under [site.convert] in byline.toml:
         2 × img has one
         1 × chart has none; for example, chart = "drop"
         1 × mermaid has one
         1 × notice has one
    note: commit byline.toml and .gitignore, so that every clone plans the same
    content/a.md is not on DEV yet, so an apply would create it.
    Plan: 1 to create.
    Next: byline plan
    "#);
    assert_snapshot!(sent(&blog), @"
    ![A](https://s.example/a.png)

    ![](https://s.example/b.png)
    <figcaption>B</figcaption>

    > **warning**
    >
    > Wet.

    ```mermaid
    graph TD
        a --> b
    ```

    [One][1]

    [1]:
      https://s.example/about/
    ");
}

#[test]
fn a_result_stays_where_its_call_stands() {
    let rules = "note = '> {inner}'\nimg = '![{alt}]({src})'\nWide = 'unwrap'\nAd = 'drop'";
    for (generator, body, wanted) in [
        ("hugo", "- {{< note >}}One\n\nTwo{{< /note >}}", "- > One\n  >\n  > Two"),
        ("hugo", "> {{< note >}}\n> One\n>\n> Two\n> {{< /note >}}", "> > One\n> >\n> > Two"),
        ("hugo", "| A |\n|---|\n| {{< note >}}One{{< /note >}} |", "| A |\n|---|\n| One |"),
        (
            "jekyll",
            r"{% include img.html src='https://a.example/a b.png' alt='it\'s [x' %}",
            "![it's x](https://a.example/a%20b.png)",
        ),
        ("next", "<Wide>\n    <Ad>\n        One\n\n        Two\n    </Ad>\n\n    Three\n</Wide>", "Three"),
    ] {
        let blog = with_rules(&format!("generator = '{generator}'"), PAGE, rules, body);
        blog.write("byline.toml", blog.read("byline.toml") + "[check]\nallow = 'mend-list'\n");
        assert_eq!(sent(&blog), wanted);
    }
    for call in ["{% img src: photo, alt: 'A' %}", "{% img alt: 'A', src: 'a' + b %}"] {
        with_rules("generator = 'eleventy'", PAGE, rules, call)
            .byline("check")
            .exits(1)
            .says("only the site can");
    }
}
