//! `byline demo`.

use std::fs;

use byline::testing::sandbox::Options;
use insta::assert_snapshot;

use crate::blog::{Blog, Output};

#[test]
fn the_demo_tells_the_whole_story_without_a_key() {
    let blog = Blog::without_git(Options::default());
    let output = Output::of(blog.command("demo").env_remove("DEVTO_API_KEY"));
    assert_snapshot!(output, @r#"
    exit 0
    This demo runs byline in a temporary repository, against a stand-in for DEV on this machine.

    == 1. Plan ==
    Three markdown files are in git, and the account is empty. Planning changes nothing.

    $ byline plan --out first.plan
    + create articles/every-write-leaves-a-snapshot.md (draft)
        title: "Every write leaves a snapshot"
        published: false
        description: "The text that byline replaces is in git before it is replaced."
        tags: writing, git
        body: 60 words

    + create articles/plan-before-you-publish.md (draft)
        title: "Plan before you publish"
        published: false
        description: "See what will change on DEV before anything does."
        tags: writing, git
        body: 45 words

    + create articles/when-the-browser-wins.md (draft)
        title: "When the browser wins"
        published: false
        description: "What happens to the typo that you fixed on the website."
        tags: writing, git
        body: 82 words

    Cannot be undone, for 3 new articles: the API cannot delete an article; only the website can.

    Plan: 3 to create.
    Next: byline apply first.plan

    == 2. Apply ==
    Each write is recorded in git, sent, and checked against what the server stored.

    $ byline apply first.plan
    created    articles/every-write-leaves-a-snapshot.md (rev [rev])
               [server]/writer/every-write-leaves-a-snapshot-79b9-temp-slug-3904242/edit
    created    articles/plan-before-you-publish.md (rev [rev])
               [server]/writer/plan-before-you-publish-6d2c-temp-slug-7808485/edit
    created    articles/when-the-browser-wins.md (rev [rev])
               [server]/writer/when-the-browser-wins-609f-temp-slug-1712728/edit
    Applied [run]: 3 created.

    == 3. Edit a file and save the plan ==
    A saved plan holds the exact text to send, bound to the live article as it is now.
      In articles/plan-before-you-publish.md: "published: false" becomes "published: true".
      In articles/plan-before-you-publish.md: "quickly" becomes "carefully".

    $ git commit -qam 'Publish the first article'

    $ byline plan --out next.plan
    ~ update articles/plan-before-you-publish.md (id 2, to be published)
        published: false -> true
        body: +1 -1 words
          12 ~ Read the plan [-quickly-]{+carefully+}, then apply it.
        Cannot be undone: publishing notifies followers and fixes the address and the date.

    Plan: 1 to publish, 2 unchanged.
    Next: byline apply next.plan

    == 4. Meanwhile, in the browser ==
    You touch up the same article on the website, and forget about it.
      In DEV's editor: "it is gone" becomes "it is gone for good".

    == 5. The saved plan is refused ==
    Applying it would erase that edit. A new plan shows what happened.

    $ byline apply next.plan
    (exit code 3)

    $ byline plan
    ! drift articles/plan-before-you-publish.md (id 2, draft)
        "Plan before you publish" changed on DEV, and the file changed too:
        body: +2 -0 words
          8 ~ … Save over a paragraph, and it is gone{+ for good+}.
        `byline pull articles/plan-before-you-publish.md` merges the two; `byline apply --overwrite articles/plan-before-you-publish.md` lets the file win.

    Plan: 1 blocked by drift, 2 unchanged.
    (exit code 3)

    == 6. Let the file win ==
    Replacing a browser edit takes a flag that names the article.

    $ byline apply --yes --overwrite articles/plan-before-you-publish.md
    ~ update articles/plan-before-you-publish.md (id 2, to be published)
        published: false -> true
        body: +1 -3 words
           8 ~ … Save over a paragraph, and it is gone[- for good-].
          12 ~ Read the plan [-quickly-]{+carefully+}, then apply it.
        Overwrites changes made on DEV. The snapshot keeps them.
        Any further edit there alters its fingerprint [digest] and stops the write.
        Cannot be undone: publishing notifies followers and fixes the address and the date.

    Plan: 1 to publish, 2 unchanged.

    updated    articles/plan-before-you-publish.md (rev [rev])
               [server]/writer/plan-before-you-publish-5412
    Applied [run]: 1 updated.

    $ byline plan --detailed-exitcode
    No changes: 3 articles up to date.

    == 7. Nothing was lost ==
    The live article was committed before the write, browser edit included.

    $ git show HEAD:snapshots/2/0002-[rev].before.txt
    ---
    title: Plan before you publish
    published: false
    description: See what will change on DEV before anything does.
    tags: writing, git
    byline_token: 06812d2f3ad0-1-4439b2
    ---

    DEV keeps no history of an article. Save over a paragraph, and it is gone for good.

    So byline splits publishing in two. `byline plan` compares your files with the live articles and shows the difference. `byline apply` writes it.

    Read the plan quickly, then apply it.

    == 8. Keep both instead ==
    The next browser edit is merged into the file, beside an edit of your own.
      In DEV's editor: "in two" becomes "in two steps".
      In articles/plan-before-you-publish.md: "writes it" becomes "does the rest".

    $ byline pull
    merged articles/plan-before-you-publish.md
        body: +1 -0 words
          11 ~ So byline splits publishing in two{+ steps+}. `byline plan` compares your files …

    Pulled 1 article: 1 merged.
    Next: git diff

    $ git commit -qam 'Take in the browser edit'

    $ byline apply --yes
    ~ update articles/plan-before-you-publish.md (id 2, published)
        body: +3 -2 words
          11 ~ … shows the difference. `byline apply` [-writes it-]{+does the rest+}.

    Plan: 1 to update, 2 unchanged.

    updated    articles/plan-before-you-publish.md (rev [rev])
               [server]/writer/plan-before-you-publish-5412
    Applied [run]: 1 updated.

    == 9. Roll back a mistake ==
    A rollback restores what was live before the last write, on DEV and in the file.
      In articles/plan-before-you-publish.md: "keeps no history" becomes "keeps a history".

    $ git commit -qam 'Reword the opening'

    $ byline apply --yes
    ~ update articles/plan-before-you-publish.md (id 2, published)
        body: +1 -1 words
          9 ~ DEV keeps [-no-]{+a+} history of an article. Save over a …

    Plan: 1 to update, 2 unchanged.

    updated    articles/plan-before-you-publish.md (rev [rev])
               [server]/writer/plan-before-you-publish-5412
    Applied [run]: 1 updated.

    $ byline rollback articles/plan-before-you-publish.md --yes
    ~ update articles/plan-before-you-publish.md (id 2, published)
        body: +1 -1 words
          9 ~ DEV keeps [-a-]{+no+} history of an article. Save over a …

    Plan: 1 to update.

    updated    articles/plan-before-you-publish.md (rev [rev])
               [server]/writer/plan-before-you-publish-5412
    Applied [run]: 1 updated.
    note: committed articles/plan-before-you-publish.md

    == 10. Undo an older write ==
    Without step 6 the post is a draft again, with its browser edit. The later edits stay.

    $ byline history articles/plan-before-you-publish.md
    [run]  [time]  roll back [rev] by Writer, at commit [id]
      [rev]  articles/plan-before-you-publish.md  body  verified

    [run]  [time]  apply by Writer, at commit [id]
      [rev]  articles/plan-before-you-publish.md  body  verified

    [run]  [time]  apply by Writer, at commit [id]
      [rev]  articles/plan-before-you-publish.md  body  verified

    [run]  [time]  apply by Writer, at commit [id]
      [rev]  articles/plan-before-you-publish.md  published, body  verified

    [run]  [time]  apply by Writer, at commit [id]
      [rev]  articles/plan-before-you-publish.md  created  verified

    $ byline undo [rev] --yes
    ~ update articles/plan-before-you-publish.md (id 2, to be unpublished)
        published: true -> false
        body: +3 -1 words
           9 ~ … Save over a paragraph, and it is gone{+ for good+}.
          13 ~ Read the plan [-carefully-]{+quickly+}, then apply it.
        Cannot be undone: unpublishing deletes the notifications about the post.

    Plan: 1 to unpublish.

    updated    articles/plan-before-you-publish.md (rev [rev])
               [server]/writer/plan-before-you-publish-5412/edit
    Applied [run]: 1 updated.
    note: committed articles/plan-before-you-publish.md

    $ byline plan --detailed-exitcode
    No changes: 3 articles up to date.

    == 11. Preview and publish a new post ==
    `byline preview` opens the page in your browser; here it goes into a folder. One command does the rest.

    $ byline new Knots
    new draft articles/knots.md
    Next: byline preview articles/knots.md
      In articles/knots.md: you write the post, and add a picture.

    $ byline preview knots --out pages
    [scratch]/pages/articles/knots.md.html
    Wrote the pages of 4 articles.

    $ byline publish knots --yes
    + create articles/knots.md (to be published)
        title: "Knots"
        published: true
        body: 12 words
        Cannot be undone: the API cannot delete an article; only the website can.
        Cannot be undone: publishing notifies followers and fixes the address and the date.
        Cannot be undone: DEV keeps an upload for good, at a public address: articles/bowline.gif.

    Plan: 1 to publish, 1 image to upload.
    To commit: articles/bowline.gif, articles/knots.md.

    created    articles/knots.md (rev [rev])
               [server]/writer/knots-cdcb
    Applied [run]: 1 created.

    $ byline plan --detailed-exitcode
    note: articles/knots.md: DEV added the tags beginners; they are kept

    No changes: 4 articles up to date.

    That is the workflow. To start on your own articles, set DEVTO_API_KEY.
    Next: byline init
    --- stderr
    error: the plan is stale, so nothing was written:
        articles/plan-before-you-publish.md has changed on DEV
    hint: Run `byline plan` to see what changed.
    "#);
}

#[test]
fn the_demo_leaves_the_users_server_repository_and_signing_key_alone() {
    let blog = Blog::new();
    let temporary = blog.beside("temporary").dir;
    blog.git("config --global commit.gpgsign true");
    blog.git("config --global gpg.program false");
    let head = blog.git("rev-parse HEAD");

    Output::of(blog.command("demo").env("TMPDIR", &temporary)).exits(0);

    assert_eq!(blog.site.requests().len(), 0);
    assert_eq!((blog.git("rev-parse HEAD"), blog.git("status --porcelain")), (head, String::new()));
    assert_eq!(fs::read_dir(temporary).unwrap().count(), 0);
}
