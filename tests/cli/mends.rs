//! Pages come out as they were written, and a mend never causes a write by itself.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::blog::{Blog, KNOTS, Style, article};

const TYPED: &str =
    "1) Tie.\n2) Pull.\n\nThe load is $x^2$.\n\n<details>\n<summary>Why</summary>\n\nIt holds.\n\n</details>";

fn draft(body: &str) -> Blog {
    let blog = Blog::new();
    blog.write(KNOTS, article("title: Knots", body));
    blog
}

fn applied(body: &str) -> Blog {
    let blog = draft(body);
    blog.commit();
    blog.apply();
    blog
}

fn with_footer(footer: &str) -> Blog {
    let blog = draft("Tie it.");
    blog.write("byline.toml", "footer = \"footer.md\"\n");
    blog.write("footer.md", footer);
    blog
}

fn live_body(blog: &Blog, id: u64) -> String {
    let markdown = blog.stored(id).body_markdown;
    markdown.split_once("\n---\n").map_or(&*markdown, |(_, body)| body).trim().to_owned()
}

fn problems(blog: &Blog, command: &str) -> Vec<String> {
    let report = blog.byline(&format!("{command} --format json")).json();
    let named = |problem: &Value| format!("{} {}", problem["rule"].as_str().unwrap(), problem["line"]);
    report["problems"].as_array().unwrap().iter().map(named).collect()
}

#[test]
fn the_plan_shows_the_writers_change_and_counts_the_mends() {
    let blog = applied(TYPED);
    assert_snapshot!(live_body(&blog, 1), @r"
    1. Tie.
    2. Pull.

    The load is {% katex inline %}x^2{% endkatex %}.

    {% details Why %}

    It holds.

    {% enddetails %}
    ");
    blog.byline("check").exits(0).says("no problems");
    blog.replace(KNOTS, "x^2", "x^3");
    blog.byline("plan").says("The load is $x^").says("mended: 1 list, 1 formula, 1 details block");
    let report = blog.byline("plan --format json").json();
    assert_eq!(
        report["changes"][0]["mended"],
        json!({ "mend-details": 1, "mend-formula": 1, "mend-list": 1 })
    );
    blog.apply();
}

#[test]
fn what_is_live_stays_until_mend_asks() {
    for style in [Style::Rich, Style::FrontMatter] {
        let blog = Blog::new();
        let id = blog.live(style.fields("Knots", &format!("Old.\n\n{TYPED}")));
        blog.byline("import").exits(0);
        blog.commit();
        blog.assert_settled();
        let path =
            blog.byline("status --format json").json()["articles"][0]["path"].as_str().unwrap().to_owned();

        blog.replace(&path, "Old.", "New ~~~ and ~~~.");
        blog.apply();
        assert!(live_body(&blog, id).ends_with(TYPED));
        blog.byline("status").says("`byline plan --mend` would change 1 article");
        blog.byline("plan --mend").says("+ {% enddetails %}").says("Next: byline apply --mend");
        blog.commit();
        blog.byline("apply --yes --mend").exits(0);
        assert!(live_body(&blog, id).contains("1. Tie."));
        assert_eq!(blog.byline("status --format json").json()["unmended"], 0);
        blog.assert_settled();

        blog.byline(&format!("rollback {path} --yes")).exits(0);
        assert!(live_body(&blog, id).ends_with(TYPED));
        blog.assert_settled();
    }
}

#[test]
fn a_pull_keeps_the_files_spelling_and_what_was_typed_in_the_browser() {
    let blog = applied(&format!("# Knots\n\n<!-- Ask first. -->\n\n{TYPED}"));
    blog.replace_in_browser(1, "Pull.", "Pull.\n3. Rest.");
    blog.replace_in_browser(1, "x^2", "x^3");
    blog.replace_in_browser(1, "Why %}\n\nIt holds.", "How %}\n\nIt holds well.");
    blog.replace_in_browser(1, "{% enddetails %}", "{% enddetails %}\n\n- [ ] Typed there");
    blog.replace_in_browser(1, "title: Knots", "title: Bends");
    blog.byline("pull").exits(0);
    assert_snapshot!(blog.read(KNOTS).split_once("\n---\n\n").unwrap().1, @r"
    # Bends

    <!-- Ask first. -->

    1) Tie.
    2) Pull.
    3) Rest.

    The load is $x^3$.

    <details>
    <summary>How</summary>

    It holds well.

    </details>

    - [ ] Typed there
    ");
    blog.assert_settled();
}

#[test]
fn a_rollback_keeps_comments_and_takes_the_heading_along_with_the_title() {
    let blog = applied("# Knots\n\n1) Old.");
    blog.write(KNOTS, article("title: Bends", "# Bends\n\n%% Ask first. %%\n\n1) New."));
    blog.commit();
    blog.apply();
    blog.byline(&format!("rollback {KNOTS} --yes")).exits(0);
    assert_eq!(blog.read(KNOTS), article("title: Knots", "# Knots\n\n%% Ask first. %%\n\n1) Old."));
    assert_eq!(live_body(&blog, 1), "1. Old.");
    blog.assert_settled();
}

#[test]
fn a_mend_is_switched_off_by_its_name() {
    let blog = Blog::new();
    blog.write("byline.toml", "[check]\nallow = [\"mend-details\"]\n");
    blog.write(KNOTS, article("title: Knots\nbyline_allow: mend-list, mend-formula, html", TYPED));
    blog.byline("check").says("no problems");
    blog.apply();
    assert_eq!(live_body(&blog, 1), TYPED);
}

#[test]
fn links_and_wikilinks_lead_to_articles_headings_images_and_the_forge() {
    let blog =
        draft("[[Other note#Set-up|See]], [b](Other%20note.md#q--a), [c](../src/tie.rs#L2)\n\n![[Shot.png]]");
    blog.git("remote add origin git@github.com:o/r.git");
    blog.write("byline.toml", "image_base = \"https://img.example\"\n");
    blog.write("articles/Other note.md", article("title: Other", "## Set-up\n\n## Q & A"));
    blog.write("src/tie.rs", "");
    blog.write("attachments/shot.png", "png");
    blog.apply();
    let body = live_body(&blog, 2).replace(&blog.stored(1).url, "OTHER");
    assert_snapshot!(body.split("?v=").next().unwrap(), @r"
    [See](OTHER#setup), [b](OTHER#q-amp-a), [c](https://github.com/o/r/blob/HEAD/src/tie.rs#L2)

    ![Shot](https://img.example/attachments/shot.png
    ");
}

#[test]
fn a_cover_and_a_canonical_url_are_encoded() {
    let blog = Blog::new();
    let fields =
        "title: Knots\ncover_image: https://a.example/é[1].png\ncanonical_url: https://a.example/nœud";
    blog.write(KNOTS, article(fields, "Tie it."));
    blog.apply().says("mended: 2 URLs");
    let stored = blog.only_article();
    assert_eq!(stored.main_image.as_deref(), Some("https://a.example/%C3%A9%5B1%5D.png"));
    assert_eq!(stored.canonical_url.as_deref(), Some("https://a.example/n%C5%93ud"));
}

#[test]
fn the_footer_goes_below_each_article_once() {
    let blog = with_footer("That was *{title}*.\nFirst on {canonical_url}\n");
    blog.write("articles/l.md", article("title: L\ncanonical_url: https://a.example/l", "Loop."));
    blog.write("articles/m.md", article("title: M\nfooter: false", "Moor."));
    blog.write("articles/n.md", article("title: N", "Net.\n\nThat was\n*N*."));
    blog.write("articles/o.md", article("title: O", "```sh\nls"));
    blog.apply();
    assert_eq!(live_body(&blog, 5), "```sh\nls\n```\n\nThat was *O*.");
    assert_eq!(
        [1, 2, 3, 4].map(|id| live_body(&blog, id)),
        [
            "Tie it.\n\nThat was *Knots*.",
            "Loop.\n\nThat was *L*.\nFirst on https://a.example/l",
            "Moor.",
            "Net.\n\nThat was\n*N*."
        ]
    );
    blog.remove("footer.md");
    blog.byline("plan").exits(1).says("the footer footer.md does not exist");
}

#[test]
fn the_footer_stays_out_of_the_file_unless_it_was_edited() {
    let blog = with_footer("Thanks for reading.\n");
    blog.commit();
    blog.apply();
    blog.replace_in_browser(1, "Tie it.", "Tie it well.");
    blog.byline("pull").exits(0);
    assert!(blog.read(KNOTS).ends_with("\n\nTie it well.\n"));
    blog.commit();
    blog.apply();

    blog.replace_in_browser(1, "reading", "looking");
    blog.byline("pull").exits(0);
    let text = blog.read(KNOTS);
    assert!(text.contains("footer: false") && text.ends_with("well.\n\nThanks for looking.\n"), "{text}");
    blog.assert_settled();
}

#[test]
fn a_write_of_the_footer_can_be_rolled_back_and_forth() {
    let blog = with_footer("Old thanks.\n");
    blog.commit();
    blog.apply();
    blog.write("footer.md", "Follow me.\n");
    blog.commit();
    blog.apply();
    for expected in ["Tie it.\n\nOld thanks.", "Tie it.\n\nFollow me."] {
        blog.byline(&format!("rollback {KNOTS} --yes")).exits(0);
        assert_eq!(live_body(&blog, 1), expected);
        blog.assert_settled();
    }
}

#[test]
fn check_says_what_dev_will_show_where_no_mend_applies() {
    for (body, rule) in [
        ("#Knots", "heading"),
        ("[Go](#nowhere)", "anchor"),
        ("[Next](TODO)", "placeholder"),
        ("[The demo](http://localhost:3000/demo)", "placeholder"),
        ("[A]([B](https://a.example))", "link"),
        ("[Notes](./notes.txt)", "link"),
        ("So {% katex %}x{% endkatex %} it is.", "formula"),
        ("So $speed = distance$ it is.", "formula"),
        ("See [[Missing note]].", "wikilink"),
        ("Use %% in printf, and also %% in cron.", "comment"),
        ("It is un*believ*able.", "layout"),
        ("<style>p {}</style>", "html"),
        ("- - - - - [a](https://a.example)", "layout"),
        ("![a](a.svg)", "image-format"),
        ("![a](large.gif)", "image-format"),
        ("```{%endraw%}```", "liquid-syntax"),
    ] {
        let blog = Blog::new();
        blog.write(KNOTS, article("title: Knots\npublished: true", body));
        blog.write("articles/a.svg", "<svg/>");
        blog.write("articles/large.gif", gif(10_000, 3));
        assert_eq!(problems(&blog, "check"), [format!("{rule} 6")], "{body}");
    }
}

#[test]
fn check_is_quiet_about_what_is_meant() {
    let lettered = "a. this line is as long as one that an editor has wrapped\n".repeat(3);
    let blog = draft(&format!("[Next](TODO) ![a](small.gif)\n\n{lettered}"));
    blog.write("articles/small.gif", gif(10_000, 2));
    blog.write(
        "articles/b.md",
        article("title: B\npublished: true", "[localhost:3000](http://localhost:3000)"),
    );
    blog.write("articles/plain.md", "# Plain\n");
    blog.byline("check").says("no problems");
    blog.byline("check articles/plain.md").exits(0).says("the file has no front matter");
}

/// A square GIF of tiny frames.
fn gif(side: u16, frames: usize) -> Vec<u8> {
    let screen =
        [&b"GIF89a"[..], &side.to_le_bytes(), &side.to_le_bytes(), b"\x80\0\0\0\0\0\xff\xff\xff"].concat();
    [screen, b",\0\0\0\0\x01\0\x01\0\0\x02\x02\x44\x01\0".repeat(frames), b";".to_vec()].concat()
}

#[test]
fn a_plan_finds_a_mistyped_address_of_ones_own_article() {
    let blog = Blog::new();
    blog.live(json!({ "title": "First post", "published": true, "body_markdown": "Text." }));
    let url = blog.byline("status --format json").json()["articles"][0]["url"].as_str().unwrap().to_owned();
    blog.write(KNOTS, article("title: Knots", &format!("[Right]({url}#a)\n\n[Wrong]({url}x)")));
    assert_eq!(problems(&blog, "plan"), ["link 7"]);
}

#[test]
fn check_agrees_with_forem_about_liquid() {
    let rows = include_str!("../rendering/liquid.jsonl").lines();
    let cases: Vec<Value> = rows.map(|row| serde_json::from_str(row).unwrap()).collect();
    let blog = Blog::new();
    for (nth, case) in cases.iter().enumerate() {
        blog.write(
            &format!("articles/{nth}.md"),
            article(&format!("title: T{nth}"), case["markdown"].as_str().unwrap()),
        );
    }
    let report = blog.byline("check --format json").json();
    for (nth, case) in cases.iter().enumerate() {
        let path = format!("articles/{nth}.md");
        let mut found =
            report["problems"].as_array().unwrap().iter().filter(|problem| problem["path"] == path);
        // In these places a mend makes code of what Forem took for Liquid, or leaves it out.
        let is_mended = ["comment", "esc_tick", "nested", "tickinfence", "unclosed"]
            .iter()
            .any(|place| case["place"] == *place);
        if case["breaks"] == true {
            let is_reported = found.any(|problem| {
                problem["severity"] == "error" || problem["rule"].as_str().unwrap().starts_with("liquid")
            });
            assert!(is_reported || is_mended, "{case}");
        } else {
            assert!(found.all(|problem| problem["severity"] == "warning"), "{case}");
        }
    }
}
