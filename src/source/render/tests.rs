use std::{path::Path, sync::Arc};

use proptest::{prelude::*, sample::Index, test_runner::RngSeed};

use super::{PublicUrl, Rendered, Resolution, Unrendered};
use crate::{
    content::body_meaning,
    source::{Config, Project},
};

/// A site whose local images and links are all served from one host.
struct Site(Project, &'static str);

impl Site {
    fn new(generator: &str, path: &'static str) -> Self {
        let config = format!("unwrap = true\n[site]\ngenerator = '{generator}'\nurl = 'https://s.example'");
        let nowhere = Path::new(env!("CARGO_MANIFEST_DIR")).join("no-such-folder");
        Self(
            Project { config: Config::parse(&config).unwrap(), ..Project::open(&nowhere, &nowhere).unwrap() },
            path,
        )
    }

    fn hugo() -> Self {
        Self::new("hugo", "content/a.md")
    }

    fn jekyll() -> Self {
        Self::new("jekyll", "_posts/2020-01-01-a.md")
    }

    fn mdx() -> Self {
        Self::new("astro", "src/content/a.mdx")
    }

    fn render(&self, body: &str) -> Rendered {
        let source =
            self.0.parse(self.1, &format!("---\ntitle: A\ndevto: true\n---\n{body}")).unwrap().unwrap();
        let url = |address| Some(PublicUrl::Known(format!("https://cdn.example/{address}")));
        let resolve = |found: &crate::content::Reference| {
            Ok(Resolution { url: url(found.address.to_owned()), ..Resolution::default() })
        };
        self.0.render(&Arc::new(source), None, resolve).unwrap()
    }

    /// The file's body after `from` became `to` on DEV.
    #[track_caller]
    fn after(&self, body: &str, from: &str, to: &str) -> Unrendered {
        let file = self.render(body);
        assert!(file.content.body.contains(from), "{}", file.content.body);
        self.0.unrender(&file, &file.content.body.replacen(from, to, 1))
    }

    #[track_caller]
    fn assert_pulls(&self, body: &str, (from, to): (&str, &str), expected: &str) {
        assert_eq!(self.after(body, from, to), Unrendered::Clean(expected.to_owned()));
    }
}

const FIGURE: &str = "{{< figure src=\"a.png\" alt=\"Rope\" caption=\"A knot\" class=\"wide\" >}}\n";

#[test]
fn an_edit_inside_a_construct_goes_through_its_inverse() {
    let hugo = Site::hugo();
    hugo.assert_pulls(
        FIGURE,
        ("A knot", "The \"best\" knot"),
        &FIGURE.replace("A knot", r#"The \"best\" knot"#),
    );
    hugo.assert_pulls(FIGURE, ("Rope", "Cord"), &FIGURE.replace("Rope", "Cord"));
    hugo.assert_pulls(
        FIGURE,
        ("cdn.example/a", "x.example/b"),
        &FIGURE.replace("a.png", "https://x.example/b.png"),
    );
    hugo.assert_pulls(FIGURE, ("\n<figcaption>A knot</figcaption>", ""), &FIGURE.replace("A knot", ""));
    hugo.assert_pulls(
        "{{< figure src=\"a.png\" title=\"Old\" >}}",
        (">Old", ">New"),
        "{{< figure src=\"a.png\" title=\"New\" alt=\"Old\" >}}",
    );
    hugo.assert_pulls("{{<youtube abc>}}", ("abc", "xyz"), "{{<youtube xyz>}}");
    hugo.assert_pulls("{{< x user=\"u\" id=\"1\" >}}", ("1", "2"), "{{< x user=\"u\" id=\"2\" >}}");
    let code = "{{< highlight go \"linenos=table\" >}}\na()\n{{< /highlight >}}\n";
    hugo.assert_pulls(code, ("a()", "a()\n\nb()"), &code.replace("a()", "a()\n\nb()"));
    let code = "{% highlight js linenos %}\n{% raw %}\na({{ b }})\n{% endraw %}\n{% endhighlight %}\n";
    Site::jekyll().assert_pulls(code, ("js\na", "ts\nc"), &code.replace("js", "ts").replace("a(", "c("));
}

#[test]
fn braces_that_are_only_shown_hide_no_later_tag() {
    for (shown, sent) in [("{% raw %}`{{`{% endraw %}", "`{{`"), ("`{%`", "`{%`")] {
        let file = Site::jekyll()
            .render(&format!("{shown} {{% comment %}}Secret{{% endcomment %}}{{{{ site.url }}}}/a"));
        assert_eq!(*file.content.body, format!("{sent} https://s.example/a"));
    }
}

#[test]
fn an_attribute_goes_with_the_liquid_inside_it() {
    assert_eq!(&*Site::jekyll().render("*Knot*{: title=\"{{ page.title }}\"}.").content.body, "*Knot*.");
}

#[test]
fn an_argument_may_have_spaces_around_its_equals_sign() {
    let mut zola = Site::new("zola", "content/a.md");
    let config = "[site]\ngenerator = 'zola'\nurl = 'https://s.example'\nconvert.knot = '{name}, {ends}'";
    zola.0.config = Config::parse(config).unwrap();
    assert_eq!(&*zola.render("{{ knot(name = \"Reef\", ends = 2) }}").content.body, "Reef, 2");
    let figure = "{{< figure src = \"a.png\" alt = Rope >}}";
    Site::hugo().assert_pulls(figure, ("Rope", "Cord"), &figure.replace("Rope", "Cord"));
}

#[test]
fn an_edit_that_has_no_inverse_is_a_conflict() {
    let hugo = Site::hugo();
    for (body, from, to) in [
        ("{{< gist ann 123 >}}\n", "123", "456"),
        (FIGURE, "<figcaption>", "<figcaption class=\"x\">"),
        (FIGURE, "\n<figcaption>", "\n\nNew.\n\n<figcaption>"),
    ] {
        let Unrendered::Conflict { ours, theirs } = hugo.after(body, from, to) else { panic!("{to} merged") };
        assert!(ours.contains(body.trim()) && theirs.contains(to), "{ours} | {theirs}");
    }
}

#[test]
fn an_example_of_a_conversion_stays_an_example() {
    let (hugo, embed, example) = (Site::hugo(), "{% youtube X %}", "```\n{% youtube X %}\n```");
    let page = "{{< youtube X >}}\n";
    hugo.assert_pulls(page, (embed, &format!("{example}\n\n{embed}")), &format!("{example}\n\n{page}"));
    hugo.assert_pulls(page, (embed, &format!("{embed}\n\n{example}")), &format!("{page}\n{example}\n"));
    hugo.assert_pulls(page, (embed, example), &format!("{example}\n"));
    hugo.assert_pulls("Use it.\n", ("it", "`{{< ref a >}}`"), "Use `{{</* ref a */>}}`.\n");
}

#[test]
fn wrapped_lines_keep_their_breaks_and_a_new_break_stays_one() {
    let hugo = Site::hugo();
    hugo.assert_pulls("> One two\n> three four\n> five.\n", ("four", "4"), "> One two\n> three 4\n> five.\n");
    hugo.assert_pulls("One two\nthree four\n", ("three", "- three"), "One two - three four\n");
    hugo.assert_pulls("One two\nthree four\n", (" four", "\nfour"), "One two\nthree  \nfour\n");
}

#[test]
fn attributes_follow_their_heading_or_fence() {
    let (hugo, page) = (Site::hugo(), "## Knots {#k}\n\n```go {linenos=true}\na()\n```\n");
    hugo.assert_pulls(page, ("Knots", "Bends and more"), &page.replace("Knots", "Bends and more"));
    hugo.assert_pulls(
        page,
        ("```go", "```go\nb()\n```\n\n```go"),
        &page.replace("```go", "```go\nb()\n```\n\n```go"),
    );
    hugo.assert_pulls(page, ("## Knots\n\n", ""), "```go {linenos=true}\na()\n```\n");
}

#[test]
fn an_earlier_text_keeps_what_was_never_sent() {
    let revert =
        |site: Site, now: &str, then: &str| site.0.revert(&site.render(now), &site.render(then)).unwrap();
    assert_eq!(
        revert(Site::hugo(), "## A {#new}\n\nNew.\n", "## A {#old}\n\nOld.\n"),
        "## A {#new}\n\nOld.\n"
    );
    assert_eq!(
        revert(Site::hugo(), "New.\n", &format!("Old\ntext.\n\n{FIGURE}")),
        format!("Old\ntext.\n\n{FIGURE}")
    );
    let plain = FIGURE.replace(" class=\"wide\"", "");
    assert_eq!(revert(Site::hugo(), &FIGURE.replace("A knot", "New"), &plain), FIGURE);
    assert_eq!(revert(Site::hugo(), "{{< gist ann 2 >}}\n", "{{< gist ann 1 >}}\n"), "{{< gist ann 1 >}}\n");
    let note = "{% comment %}Check.{% endcomment %}\n";
    assert_eq!(
        revert(Site::jekyll(), &format!("One.\n\n{note}New.\n"), "One.\n\nOld.\n"),
        format!("One.\n\n{note}Old.\n")
    );
    assert_eq!(
        revert(Site::mdx(), "import X from './y'\n\nNew.\n", "import X from './x'\n\nOld.\n"),
        "import X from './y'\n\nOld.\n"
    );
    let code = "{% raw %}\n```\n{{ a }}\n```\n{% endraw %}\n";
    assert_eq!(revert(Site::jekyll(), &format!("Top.\n\n{code}"), "Top.\n\nOld.\n"), "Top.\n\nOld.\n");
}

#[test]
fn a_figure_that_is_moved_and_edited_stays_a_figure() {
    let (hugo, prose) = (Site::hugo(), "One.\n\nTwo.\n\nThree.\n\nFour.\n");
    let moved = format!("{prose}\n{}", FIGURE.replace("A knot", "A bend"));
    let edited = hugo.render(&moved).content.body;
    assert_eq!(
        hugo.0.unrender(&hugo.render(&format!("{FIGURE}\n{prose}")), &edited),
        Unrendered::Clean(moved)
    );
}

#[test]
fn new_text_is_never_taken_for_the_sites_syntax() {
    Site::hugo().assert_pulls("A.\n", ("A.", "A.\n\n## B {#b}"), "A.\n\n## B &#123;#b}\n");
    Site::mdx().assert_pulls(
        "A.\n",
        ("A.", "A {/* b */}.\n\nimport c from d"),
        "A &#123;/* b */}.\n\n&#105;mport c from d\n",
    );
    let jekyll = Site::jekyll();
    jekyll.assert_pulls("A.\n", ("A", "`{{ b }}` {{ c }}"), "`{% raw %}{{ b }}{% endraw %}` &#123;{ c }}.\n");
    jekyll.assert_pulls(
        "{% raw %}\n```\n{{ a }}\n```\n{% endraw %}\n\nB.\n\nC.\n\nD.\n",
        ("```\n{{ a }}\n```\n\nB.\n\nC.\n\nD.", "B.\n\nC.\n\nD.\n\n```\n{{ a }}\n```"),
        "B.\n\nC.\n\nD.\n\n```\n{% raw %}{{ a }}{% endraw %}\n```\n",
    );
}

#[test]
fn unsent_lines_stay_with_what_they_describe() {
    Site::jekyll().assert_pulls("A.\n\nGone.\n{: .note}\n\nC!\n", ("Gone.\n\n", ""), "A.\n\nC!\n");
    Site::jekyll().assert_pulls(
        "A b.\n{: .note}\n\nC.\n",
        ("b.", "b. More."),
        "A b. More.\n{: .note}\n\nC.\n",
    );
    Site::mdx().assert_pulls(
        "A.\n\nexport const a = 1\n",
        ("A.", "A.\n\nB."),
        "A.\n\nB.\n\nexport const a = 1\n",
    );
}

#[test]
fn a_problem_is_placed_on_the_line_that_the_writer_typed() {
    let file = Site::hugo().render(&format!("{FIGURE}\nOne\ntwo {{{{< oops >}}}}\n"));
    let location = file.problems[0].location.as_ref().unwrap();
    assert_eq!((location.line, &location.excerpt[location.marked.clone()]), (8, "{{< oops >}}"));
}

/// Blocks of a page. Each `N` becomes the block's number, so that no two are alike.
const HUGO: &[&str] = &[
    "Plain words N stand here.",
    "Wrapped words N go\non and\n  on N.",
    "> Quoted words N go\n> on.",
    "## Heading N {#hN}",
    "```go {linenos=true}\ncall(N)\n```",
    "```\n{% youtube vN %}\n```",
    "{{< youtube vN >}}",
    "{{< figure src=\"iN.png\" alt=\"Alt N\" caption=\"Caption N\" >}}",
    "{{< highlight go >}}\nfirst(N)\nsecond(N)\n{{< /highlight >}}",
    "See [page N](/pN/) and ![image N](iN.png) now.",
    "Shown `{{</* ref N */>}}` here.",
];
const JEKYLL: &[&str] = &[
    "Plain words N stand here.",
    "Wrapped words N go\non and on.",
    "Before N {% comment %}secretN{% endcomment %} after N.",
    "{% comment %}secretN{% endcomment %}\nBelow N it.",
    "![image N]({{ site.baseurl }}/iN.png){: .wide} beside.",
    "{% highlight js %}\ncall(N)\n{% endhighlight %}",
];

fn pages() -> impl Strategy<Value = (bool, Vec<String>)> {
    (any::<bool>(), prop::collection::vec(any::<Index>(), 1..8)).prop_map(|(is_hugo, picks)| {
        let block = |(n, pick): (usize, &Index)| {
            pick.get(if is_hugo { HUGO } else { JEKYLL }).replace('N', &n.to_string())
        };
        (is_hugo, picks.iter().enumerate().map(block).collect())
    })
}

fn site(is_hugo: bool) -> Site {
    if is_hugo { Site::hugo() } else { Site::jekyll() }
}

fn joined(blocks: &[String]) -> String {
    blocks.join("\n\n") + "\n"
}

pub(super) fn seeded() -> ProptestConfig {
    ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_edit_gives_the_source((is_hugo, blocks) in pages()) {
        let (site, body) = (site(is_hugo), joined(&blocks));
        let file = site.render(&body);
        prop_assert_eq!(site.0.unrender(&file, &body_meaning(&file.content.body)), Unrendered::Clean(body));
    }

    #[test]
    fn an_edit_of_whole_blocks_leaves_the_others_as_typed(
        (is_hugo, mut blocks) in pages(), from: Index, to: Index, step in 0..3,
    ) {
        let site = site(is_hugo);
        let file = site.render(&joined(&blocks));
        let (from, to) = (from.index(blocks.len()), to.index(blocks.len()));
        prop_assume!(step == 0 || (blocks.len() > 1 && !joined(&blocks).contains("secret")));
        match step {
            0 => blocks.insert(to, "Typed in the browser.".to_owned()),
            1 => _ = blocks.remove(from),
            _ => blocks.swap(from, to),
        }
        let edited = site.render(&joined(&blocks)).content.body;
        prop_assert_eq!(site.0.unrender(&file, &edited), Unrendered::Clean(joined(&blocks)));
    }

    #[test]
    fn any_edit_renders_back_and_leaves_comments_in_place(
        (is_hugo, blocks) in pages(),
        edits in prop::collection::vec((any::<Index>(), 0..30_usize, "(new|[ .é]|\n\n|`|- |\n\n```\n){0,3}"), 1..3),
    ) {
        let (site, body) = (site(is_hugo), joined(&blocks));
        let file = site.render(&body);
        let mut edited = file.content.body.to_string();
        for (at, length, text) in edits {
            let start = edited.floor_char_boundary(at.index(edited.len() + 1));
            edited.replace_range(start..edited.floor_char_boundary(start + length), &text);
        }
        // Text that the site itself would convert, such as a new relative link, has no spelling that keeps it.
        let words = |text: &str| Vec::from_iter(text.lines().map(|line| line.trim_end().to_owned()));
        let as_sent = |text: &str| words(&body_meaning(&site.render(text).content.body));
        prop_assume!(!edited.contains("{{") && as_sent(&edited.replace('\n', "  \n")) == words(&body_meaning(&edited)));

        let (ours, theirs) = match site.0.unrender(&file, &edited) {
            Unrendered::Clean(body) => (body.clone(), body),
            Unrendered::Conflict { ours, theirs } => (ours, theirs),
        };
        prop_assert_eq!(as_sent(&theirs), words(&body_meaning(&edited)), "{}", theirs);
        prop_assert_eq!(ours.matches("secret").count(), body.matches("secret").count(), "{}", ours);
    }
}
