use std::{path::Path, sync::Arc};

use proptest::{prelude::*, sample::Index, sample::select};

use super::Held;
use crate::{
    content::body_meaning,
    source::{Project, Rendered, Resolution, Unrendered},
};

fn project() -> Project {
    let nowhere = Path::new(env!("CARGO_MANIFEST_DIR")).join("no-such-folder");
    Project::open(&nowhere, &nowhere).unwrap()
}

/// `body` as it is rendered while DEV holds `live`.
fn render(body: &str, live: &str) -> Rendered {
    let project = project();
    let source = project.parse("a.md", &format!("---\ntitle: Five knots\n---\n{body}\n")).unwrap().unwrap();
    project.render(&Arc::new(source), Some(&Held::new([live])), |_| Ok(Resolution::default())).unwrap()
}

fn sent(body: &str, live: &str) -> String {
    body_meaning(&render(body, live).content.body).into_owned()
}

/// The file's body once DEV has `edited` in place of what was sent for `body`.
fn pulled(body: &str, edited: &str) -> Option<String> {
    match project().unrender(&render(body, ""), edited) {
        Unrendered::Clean(body) => Some(body_meaning(&body).into_owned()),
        Unrendered::Conflict { .. } => None,
    }
}

/// What is typed, and what is sent.
const MENDED: &[(&str, &str)] = &[
    ("~~~sh\nls\n~~~", "```sh\nls\n```"),
    ("````\n```\nls\n```\n````", "~~~\n```\nls\n```\n~~~"),
    ("```js title=\"a.js\"\nf()\n```", "```js\nf()\n```"),
    ("```yaml\ntags: #a\n```", "```yaml\n tags: #a\n```"),
    ("Run ```ls -l``` now.", "Run `ls -l` now."),
    ("One of {`a_b`, `c`} or &#123;`d`}.", "One of {<code>a&#95;b</code>, `c`} or &#123;<code>d</code>}."),
    ("| a |\n|---|\n| `b \\| c` |", "| a |\n|---|\n| <code>b &#124; c</code> |"),
    ("Text\n| a |\n|---|\n| b |", "Text\n\n| a |\n|---|\n| b |"),
    ("A \\` tick and `code`.", "A &#96; tick and `code`."),
    ("4. Four\n5. Five", " <ol start=\"4\"><li>Four</li><li>Five</li></ol>"),
    ("1) One\n2) Two", "1. One\n2. Two"),
    ("- a\n  - b\n    - c", "- a\n    - b\n        - c"),
    ("1. One\n\n   More.\n2. Two", "1. One\n\n    More.\n2. Two"),
    ("1. One\n\n   - a\n2. Two", "1. One\n    - a\n2. Two"),
    ("- Item\n---", "- Item\n\n---"),
    ("> One\n\n> Two", "> One\n\n<!-- -->\n\n> Two"),
    ("One  \nTwo\\\nThree<br>\nFour", "One\nTwo\nThree\nFour"),
    ("- One  \n  more\n- Two", "- One\n    more\n\n- Two"),
    ("> [!NOTE]\n> Mind it.", "> **Note**\n> Mind it."),
    (":::tip[Wet rope]\nMind it.\n:::", "> **Wet rope**\n> Mind it.\n>"),
    ("- [ ] Tie\n- [x] Pull", "- ☐ Tie\n- ☑ Pull"),
    ("So $x^2 < y$.", "So {% katex inline %}x^2 \\< y{% endkatex %}."),
    ("$$\na \\\\ \\{b\\}\n$$", "{% katex %}\na \\\\\\\\ \\\\{b\\\\}\n{% endkatex %}"),
    ("```math\nx_1\n```", "{% katex %}\nx_1\n{% endkatex %}"),
    (
        "<details>\n<summary>Use `tie`</summary>\n\nText.\n\n</details>",
        "{% details Use <code>tie</code> %}\n\nText.\n\n{% enddetails %}",
    ),
    (
        "<iframe src=\"https://www.youtube.com/embed/abcdefghijk\"></iframe>",
        "{% embed https://www.youtube.com/watch?v=abcdefghijk %}",
    ),
    ("<p align=\"center\">Mid</p>", "<center>Mid</center>"),
    ("<div align=\"center\">\n\n**Mid**\n\n</div>", " <center>\n\n**Mid**\n\n </center>"),
    ("<i>a</i> <s>b</s> <ins>c</ins>", "<em>a</em> <del>b</del> <u>c</u>"),
    ("Use List<Knot> here.", "Use List&lt;Knot&gt; here."),
    ("One <!-- secret --> two.", "One two."),
    ("One %% secret %% two%%secret%% three.", "One two three."),
    ("One.\n\n[//]: # (secret)\n\nTwo.", "One.\n\nTwo."),
    (
        "Use FC<P>, the <title> tag and <Knot />.",
        "Use FC&lt;P&gt;, the &lt;title&gt; tag and &lt;Knot /&gt;.",
    ),
    ("One.\n\n%% secret\n\nmore %%\n\nTwo.", "One.\n\nTwo."),
    ("![A \"knot\"](https://a.example/k.png)", "![A &quot;knot&quot;](https://a.example/k.png)"),
    ("![a](https://a.example/100%.png)", "![a](https://a.example/100%25.png)"),
    ("## In C#", "## In C&#35;"),
    ("un**believ**able, ~gone~", "un<strong>believ</strong>able, ~~gone~~"),
    ("It is 5\\% of \\$9.", "It is 5% of $9."),
    ("See (https://a.example/x):", "See (<https://a.example/x>):"),
    (
        "[![a](https://a.example/a.png) Text](https://a.example)",
        "[![a](https://a.example/a.png)](https://a.example) [Text](https://a.example)",
    ),
    ("[Go](#set-up)\n\n## Set-up", "[Go](#setup)\n\n## Set-up"),
    ("[Go](#care)\n\n## Wet rope {#care}", "[Go](#wet-rope)\n\n## Wet rope"),
    ("[Go](#a-1)\n\n## A\n\n## A", "[Go](#a-1)\n\n## A\n\n## A <a name=\"a-1\"></a>"),
];

const LEFT_ALONE: &[&str] = &[
    "It costs $5 or $10, or $5-$10, or US$5 and US$6.",
    "Look in $HOME/$USER, $PATH:$HOME and ${A}${B}.",
    "Take a[[0]] and [[1, 2], [3]].",
    "In R, 5 %% 2 and a %% b.",
    "`$x^2$` and `<!-- a -->` and `[[a]]` and `%% a %%`.",
    "```md\n1) a\n- [ ] b\n<!-- c -->\n:::note\n$x^2$  \n:::\n```",
    "{% katex %}\na_1 \\\\\\\\ *b* $c^2$\n{% endkatex %}",
    "{% details A %}\n\nB\n\n{% enddetails %}",
    "- a\n  - b\n- c",
    "Text\n1. a\n2. b",
    "One\ntwo.",
    "snake_case_name, 2*3*4, <kbd>K</kbd> and a < b.",
    "#Word",
    "In R, the operator %% gives the remainder. So total %% size is what is left.",
    "To print a percent sign, use %% in printf. In a crontab %% does not work.",
    "- %% is the modulo\n- %in% is not\n- %% also works on vectors",
    "Run $(CC)$(FLAGS), add $(Dir)\\include;$(Path), and pay $5+$.99.",
    "Time is O(n*m) and space is O(n*k), or x**2+y**2.",
    "<code>printf(\"%d %% done, %d %% left\")</code> <code>echo $x$</code> <code>a**b**c</code>",
    "Visit https://a.example/a**b**c now.",
    "A note.[^1]\n\n[^1]: It is here.",
    "# Other title",
];

#[test]
fn each_construct_is_sent_in_the_form_that_dev_reads() {
    for (typed, expected) in MENDED.iter().chain([&("# Five knots\n\nText.", "Text.")]) {
        assert_eq!(sent(typed, ""), *expected, "{typed}");
    }
}

#[test]
fn what_is_right_or_unclear_is_sent_as_it_is_typed() {
    for typed in LEFT_ALONE {
        assert_eq!(sent(typed, ""), *typed);
    }
}

#[test]
fn a_block_that_dev_holds_stays_while_its_neighbours_change() {
    for (typed, _) in MENDED {
        let body = format!("New $y^2$.\n\n***\n\n{typed}");
        let expected = format!("New {{% katex inline %}}y^2{{% endkatex %}}.\n\n***\n\n{typed}");
        assert_eq!(sent(&body, &format!("Old.\n\n***\n\n{typed}")), expected);
    }
}

#[test]
fn an_example_of_a_block_does_not_hold_that_block() {
    let body = "```md\n- [ ] Tie\n```\n\n- [ ] Tie";
    assert_eq!(sent(body, "```md\n- [ ] Tie\n```"), "```md\n- [ ] Tie\n```\n\n- ☐ Tie");
}

#[test]
fn an_edit_inside_a_mend_comes_back_in_the_files_spelling() {
    for (body, from, to, expected) in [
        ("1) One\n2) Two", "Two", "Two and\n3. Three", "1) One\n2) Two and\n3) Three"),
        ("- a\n  - b\n    - c", "- b", "- b\n    - new", "- a\n  - b\n  - new\n    - c"),
        ("- a\n  - b\n    - c\n  - d", "\n    - d", "", "- a\n  - b\n    - c"),
        ("4. Four\n5. Five", "Five", "Fifth", "4. Four\n5. Fifth"),
        ("4. Four\n5. Five", "Five", "Five</li><li>Six", "4. Four\n5. Five\n6. Six"),
        ("Say helo <!-- secret -->\n\nEnd.", "helo", "hello", "Say hello <!-- secret -->\n\nEnd."),
        ("It is good %% secret %% and so on.", "good", "great", "It is great %% secret %% and so on."),
        ("Top.\n\nGone <!-- secret -->\n\n1) One", "Gone\n\n", "", "Top.\n\n<!-- secret -->\n\n1) One"),
        ("- [ ] Tie\n- [ ] Pull", "☐ Tie", "☑ Tie", "- [x] Tie\n- [ ] Pull"),
        ("So $x^2 + y$ it is.", "+ y", "\\< z", "So $x^2 < z$ it is."),
        ("$$\na = b\n$$", "b", "c\\_{1}", "$$\na = c_{1}\n$$"),
        (":::note\nOne.\n:::", "One.", "One.\n> Two.", ":::note\nOne.\nTwo.\n:::"),
        ("~~~sh\nls\n~~~", "ls", "ls -l", "~~~sh\nls -l\n~~~"),
        ("One <!-- secret --> two.", "two", "three", "One <!-- secret --> three."),
        ("# Five knots\n\nText.", "Text.", "First.\n\nText.", "# Five knots\n\nFirst.\n\nText."),
        (
            "<details>\n<summary>More</summary>\n\nText.\n\n</details>",
            "More %}\n\nText.",
            "Less %}\n\nText.\n\nNew.",
            "<details>\n<summary>Less</summary>\n\nText.\n\nNew.\n\n</details>",
        ),
    ] {
        let edited = sent(body, "").replacen(from, to, 1);
        assert_eq!(pulled(body, &edited).as_deref(), Some(expected), "{edited}");
        assert_eq!(sent(expected, &edited), edited);
    }
}

/// Blocks of both tables, with text between them.
fn bodies() -> impl Strategy<Value = String> {
    let blocks: Vec<_> = MENDED.iter().map(|(typed, _)| *typed).chain(LEFT_ALONE.iter().copied()).collect();
    prop::sample::subsequence(blocks, 1..5).prop_shuffle().prop_map(|blocks| {
        let parts = blocks.iter().enumerate().map(|(nth, block)| format!("Part {nth}.\n\n{block}"));
        Vec::from_iter(parts).join("\n\n")
    })
}

const MARKS: &[&str] = &[
    "\n",
    "\n",
    "\n\n",
    " ",
    "  ",
    "    ",
    "\t",
    "a",
    "é",
    "- ",
    "1. ",
    "3) ",
    "> ",
    "```",
    "~~~",
    "`",
    "$",
    "$$",
    "^",
    "|",
    "|-|",
    "<!--",
    "-->",
    "%%",
    ":::note",
    ":::",
    "<details>",
    "<summary>",
    "</summary>",
    "</details>",
    "<br>",
    "\\",
    "*",
    "~",
    "# ",
    "[",
    "](#a)",
    "![",
    "](",
    ")",
    "[ ] ",
    "{#a}",
    "<i>",
    "</i>",
    "<div>",
    "</div>",
    "[a]: b",
    "[^1]: ",
    "https://a.b",
    "{% katex %}",
    "[[",
    "]]",
    "[!NOTE]",
    "---",
    "\"",
];

proptest! {
    #![proptest_config(crate::source::render::tests::seeded())]

    #[test]
    fn mending_twice_is_mending_once(body in bodies()) {
        let once = sent(&body, "");
        prop_assert_eq!(sent(&once, ""), once);
    }

    #[test]
    fn what_was_sent_is_sent_again_and_pulls_nothing(
        body in prop_oneof![bodies(), prop::collection::vec(select(MARKS), 1..24).prop_map(|marks| marks.concat())],
    ) {
        let once = sent(&body, "");
        prop_assert_eq!(&sent(&body, &once), &once);
        prop_assert_eq!(pulled(&body, &once), Some(body_meaning(&body).into_owned()));
    }

    #[test]
    fn any_edit_is_sent_back_as_it_was_made(
        body in bodies(), at: Index, length in 0..12_usize, text in "(new|[ .é]|\n|\n\n|- ){0,3}",
    ) {
        let mut edited = sent(&body, "");
        let start = edited.floor_char_boundary(at.index(edited.len() + 1));
        edited.replace_range(start..edited.floor_char_boundary(start + length), &text);
        if let Some(pulled) = pulled(&body, &edited) {
            prop_assert_eq!(pulled.matches("secret").count(), body.matches("secret").count());
            // A comment that the edit leaves alone on its line takes the white space beside it along.
            let shown = |text: &str| match body.contains("secret") {
                true => Vec::from_iter(text.split_whitespace()).join(" "),
                false => text.to_owned(),
            };
            prop_assert_eq!(shown(&sent(&pulled, &edited)), shown(&body_meaning(&edited)), "{}", pulled);
        }
    }
}
