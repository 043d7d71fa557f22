//! Images that have no public address, and so go up to DEV.

use byline::testing::sandbox::{Fault, KEY, Uploads};
use insta::assert_snapshot;

use crate::{
    blog::{Blog, KNOTS, STYLES, article},
    trouble::{job, origin_of},
    web::Web,
};

/// A committed draft with a cover and one more image, and no remote.
fn illustrated() -> Blog {
    let blog = Blog::new();
    blog.write("articles/cover.png", "cover");
    blog.write("articles/shot.png", "shot");
    blog.write(
        KNOTS,
        article("title: Knots\ncover_image: cover.png", "Tie it. ![A](shot.png) ![B](./shot.png)"),
    );
    blog.commit();
    blog
}

fn uploaded(blog: &Blog) -> Vec<String> {
    blog.site.images().into_iter().map(|image| String::from_utf8(image.bytes).unwrap()).collect()
}

#[test]
fn an_upload_is_shown_in_the_plan_and_made_before_the_write() {
    let blog = illustrated();
    assert_snapshot!(blog.byline("plan"), @r#"
    exit 0
    + create articles/knots.md (draft)
        title: "Knots"
        cover_image: "<known after apply>"
        body: 10 words
        Cannot be undone: the API cannot delete an article; only the website can.
        Cannot be undone: DEV keeps an upload for good, at a public address: articles/cover.png, articles/shot.png.

    Plan: 1 to create, 2 images to upload.
    Next: byline apply
    "#);
    assert!(blog.writes().is_empty());
    let commits = blog.git("rev-list --count HEAD").trim().parse::<u32>().unwrap();
    blog.apply();
    let (images, live) = (blog.site.images(), blog.only_article());
    assert_eq!(uploaded(&blog), ["cover", "shot"]);
    assert_eq!(live.main_image.as_ref(), Some(&images[0].url));
    assert!(live.body_markdown.ends_with(&format!("![A]({0}) ![B]({0})\n", images[1].url)));
    assert_eq!(blog.git("rev-list --count HEAD").trim(), (commits + 1).to_string());
    assert_eq!(blog.git("status --porcelain"), "");
}

#[test]
fn recorded_bytes_never_go_up_again() {
    let blog = illustrated();
    let origin = origin_of(&blog);
    job(&origin, "first", "main").byline("apply --yes --push").exits(0);
    blog.write("other/copy.png", "shot");
    blog.write("articles/sails.md", article("title: Sails", "Hoist them. ![C](../other/copy.png)"));
    blog.commit();
    blog.git("push -q origin main");
    let second = job(&origin, "second", "main");
    second.byline("apply --yes --push").exits(0);
    second.assert_settled();
    assert_eq!(uploaded(&blog), ["cover", "shot"]);
    assert!(blog.stored(2).body_markdown.contains(&blog.site.images()[1].url));
}

#[test]
fn an_upload_that_a_reset_took_off_the_branch_is_put_back() {
    let blog = illustrated();
    blog.site.set_uploads(Uploads::AnHour(1));
    blog.byline("apply --yes").exits(1);
    blog.git("reset -q --hard HEAD~");
    blog.site.set_uploads(Uploads::Unlimited);
    blog.apply();
    assert_eq!((uploaded(&blog).len(), blog.git("ls-files snapshots/uploads").lines().count()), (2, 2));
}

#[test]
fn a_saved_plan_uploads_the_bytes_that_it_was_made_for() {
    let blog = illustrated();
    blog.byline("plan --out ../a.plan").exits(0);
    blog.write("articles/shot.png", "secret");
    blog.byline("apply ../a.plan").exits(0);
    blog.byline("apply ../a.plan").exits(0).says("1 already done");
    assert_eq!(uploaded(&blog), ["cover", "shot"]);

    blog.byline("plan --out ../b.plan").exits(0);
    blog.write("articles/shot.png", "another");
    blog.byline("apply ../b.plan").exits(1).says("it has changed since the plan");
    blog.apply();
    assert_eq!(uploaded(&blog), ["cover", "shot", "another"]);
}

#[test]
fn a_spent_quota_stops_that_article_and_keeps_what_was_done() {
    let blog = illustrated();
    blog.write("articles/plain.md", article("title: Plain", "No pictures."));
    blog.site.set_uploads(Uploads::AnHour(1));
    let output = blog.byline("apply --yes").exits(1).to_string();
    assert_snapshot!(output[output.find("stopped ").unwrap()..], @"
    stopped    articles/knots.md
               articles/shot.png was not uploaded: DEV takes no more for now. Those so far are kept: run this again after [time] +0000. Or push the images to a public repository, or serve them yourself and set `image_base`
    created    articles/plain.md (rev [rev])
               [server]/writer/plain-79b9-temp-slug-3904242/edit
    Applied [run]: 1 created, 1 stopped.
    note: commit and push articles/plain.md, since other clones lack the text that was sent
    ");
    assert_eq!(blog.only_article().title, "Plain");
    blog.site.set_uploads(Uploads::AnHour(2));
    blog.apply();
    assert_eq!(uploaded(&blog), ["cover", "shot"]);
}

#[test]
fn a_post_that_links_to_a_stopped_one_waits_for_it() {
    let blog = illustrated();
    blog.replace(KNOTS, "title: Knots", "title: Knots\npublished: true");
    blog.write("articles/first.md", article("title: First\npublished: true", "See [knots](knots.md)."));
    blog.site.set_uploads(Uploads::AnHour(1));
    blog.byline("apply --yes").exits(1).says("it links to articles/knots.md");
    assert!(blog.site.articles().is_empty());
    blog.site.set_uploads(Uploads::Unlimited);
    blog.apply();
}

#[test]
fn a_server_without_uploads_is_asked_once_and_a_throttle_is_waited_out() {
    let blog = illustrated();
    blog.write("articles/sails.md", article("title: Sails", "Hoist them. ![C](shot.png)"));
    blog.site.set_uploads(Uploads::Absent);
    blog.byline("apply --yes").exits(1).says("takes no uploads. Instead, push the images").says("2 stopped");
    assert_eq!(blog.writes().len(), 1);
    blog.site.set_uploads(Uploads::Unlimited);
    blog.site.queue_fault("POST", Fault::too_many_requests(1));
    blog.apply();
}

#[test]
fn an_address_from_the_server_that_is_more_than_an_address_is_not_used() {
    let blog = illustrated();
    blog.site.queue_fault("POST", Fault::respond(201, &[], r#"{"url": "https://a.example/a.png)(b"}"#));
    blog.byline("apply --yes").exits(1).says("DEV answered without an address");
    assert!(blog.site.articles().is_empty());
}

#[test]
fn one_message_names_every_image_that_cannot_go_up() {
    let blog = illustrated();
    blog.write("articles/logo.svg", "<svg/>");
    blog.write("articles/wide.gif", b"GIF89a\x01\x10\x01\0\0\0\0\0\0\0");
    blog.commit();
    ["a", "b"].iter().for_each(|name| blog.write(&format!("articles/{name}.png"), name));
    blog.replace(KNOTS, "Tie it.", "![](a.png) ![](b.png) ![](logo.svg) ![](wide.gif)");
    assert_snapshot!(blog.byline("apply --yes"), @"
    exit 1
    error[image-address]: the image articles/logo.svg cannot be uploaded, since DEV takes PNG, JPEG, GIF and WebP; each of the images articles/a.png, articles/b.png has no public address, and git does not track it; the image articles/wide.gif is too large to upload, at over 4,096 pixels
     --> articles/knots.md:6:5
      |
    6 | ![](a.png) ![](b.png) ![](logo.svg) ![](wide.gif) ![A](shot.png) ![B](./shot.png)
      |     ^^^^^
      |
      = help: Convert what DEV does not take, or serve it yourself and set `image_base` in byline.toml. Run `git add` on what git does not track, and byline uploads it. `byline publish` does both.

    Plan: 1 blocked by errors.

    blocked    articles/knots.md (error)
    Nothing was written: 1 blocked.
    ");
    assert!(blog.writes().is_empty());
}

#[test]
fn an_address_is_asked_before_it_is_first_used() {
    let elsewhere = "302 Found\r\nlocation: https://img.invalid/a.png";
    for (status, uploads, warns) in [
        ("200 OK", 0, false),
        ("401 No", 2, false),
        ("403 No", 2, false),
        ("404 No", 2, false),
        ("503 Later", 0, true),
        (elsewhere, 0, false),
    ] {
        let (blog, web) = (illustrated(), Web::answering(status));
        blog.write("byline.toml", format!("image_base = \"{}\"\n", web.url));
        let output = blog.apply();
        assert_eq!(
            (uploaded(&blog).len(), output.stdout.contains("could not check")),
            (uploads, warns),
            "{status}"
        );
        assert_eq!(blog.only_article().body_markdown.contains(&web.url), uploads == 0);
        blog.replace(KNOTS, "Tie it.", "Tie it well.");
        blog.apply();
        assert_eq!(web.requests().len(), 2);
        assert!(!web.requests().concat().contains(KEY));
    }
}

#[test]
fn an_upload_comes_back_as_its_path_and_can_be_rolled_back() {
    for style in STYLES {
        let blog = Blog::new();
        let id = blog.managed(style, "knots", "Tie it.");
        blog.write("articles/shot.png", "shot");
        blog.replace(KNOTS, "Tie it.", "Tie it.\n\n![A](shot.png)");
        blog.commit();
        blog.apply();
        blog.replace_in_browser(id, "![A]", "![A knot]");
        blog.byline("pull").exits(0);
        assert!(blog.read(KNOTS).ends_with("![A knot](shot.png)\n"));
        blog.replace(KNOTS, "\n\n![A knot](shot.png)", "");
        blog.commit();
        blog.apply();
        blog.byline("rollback knots --yes").exits(0);
        blog.assert_settled();
        assert!(blog.stored(id).body_markdown.contains(&blog.site.images()[0].url));
        assert_eq!(uploaded(&blog), ["shot"]);
    }
}
