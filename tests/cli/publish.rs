//! `byline publish`.

use std::sync::mpsc;

use byline::testing::sandbox::{Fault, Uploads};
use insta::assert_snapshot;

use crate::{
    blog::{Blog, KNOTS, Output, Style, article},
    early::next_month,
    trouble::{at_request, origin_of, run_while},
    web::Web,
};

const PUBLISH: &str = "publish knots --yes";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Hosting {
    Public,
    Private,
    OnGitHub,
    NoRemote,
}

const HOSTINGS: [Hosting; 4] = [Hosting::Public, Hosting::Private, Hosting::OnGitHub, Hosting::NoRemote];

/// A blog whose writer has just finished a post with a cover and a screenshot, and its remote.
fn written(hosting: Hosting) -> (Blog, Option<Blog>) {
    let blog = Blog::new();
    let origin = (hosting != Hosting::NoRemote).then(|| origin_of(&blog));
    if let Some(origin) = &origin {
        let served = blog.beside("origin.git");
        let is_pushed = move |path: &str| {
            Output::of(served.program("git").args(["cat-file", "-e", &format!("main:{path}")])).code
                == Some(0)
        };
        let web = Web::start(move |path| {
            if hosting == Hosting::Public && is_pushed(path) { "200 OK" } else { "404 No" }.to_owned()
        });
        if hosting == Hosting::OnGitHub {
            blog.git("remote set-url origin https://github.com/owner/blog");
            blog.git(&format!(
                "config url.file://{}.insteadOf https://github.com/owner/blog",
                origin.dir.display()
            ));
        } else {
            blog.write("byline.toml", format!("image_base = \"{}\"\n", web.url));
            blog.commit();
        }
        blog.git("push -q origin main");
    }
    blog.byline("new Knots").exits(0);
    blog.write("articles/cover.png", "cover");
    blog.write("articles/shot.png", "shot");
    blog.replace(KNOTS, "tags:", "tags: rope\ncover_image: cover.png");
    blog.write(KNOTS, blog.read(KNOTS) + "Tie it.\n\n![A](shot.png)\n");
    (blog, origin)
}

/// Checks the post, its file, the repository and the remote.
#[track_caller]
fn assert_published(blog: &Blog, origin: Option<&Blog>, hosting: Hosting) {
    let live = blog.only_article();
    let start = match hosting {
        Hosting::Public => blog.read("byline.toml").split('"').nth(1).unwrap().to_owned(),
        Hosting::OnGitHub => "https://raw.githubusercontent.com/owner/blog/".to_owned(),
        Hosting::Private | Hosting::NoRemote => format!("{}/uploads/", blog.url()),
    };
    assert!(live.published && live.main_image.unwrap().starts_with(&start), "{hosting:?}");
    assert!(live.body_markdown.contains(&format!("![A]({start}")));
    assert!(blog.read(KNOTS).contains("\npublished: true\n") && blog.read(KNOTS).contains("\nid: 1\n"));
    assert_eq!(blog.git("status --porcelain"), "");
    origin.iter().for_each(|origin| assert_eq!(origin.git("rev-parse main"), blog.git("rev-parse HEAD")));
    blog.assert_settled();
}

#[test]
fn one_command_takes_a_post_with_images_live() {
    for hosting in HOSTINGS {
        let (blog, origin) = written(hosting);
        let output = blog.byline(PUBLISH).exits(0);
        assert_published(&blog, origin.as_ref(), hosting);
        assert_eq!(
            blog.site.images().len(),
            if matches!(hosting, Hosting::Private | Hosting::NoRemote) { 2 } else { 0 }
        );
        let (head, writes) = (blog.git("rev-parse HEAD"), blog.writes().len());
        blog.byline("publish knots").exits(0).says(&blog.only_article().url);
        assert_eq!((blog.git("rev-parse HEAD"), blog.writes().len()), (head, writes));
        if hosting == Hosting::Private {
            assert_snapshot!(output.to_string() + &blog.git("log --format=%s -3"), @r#"
            exit 0
            + create articles/knots.md (to be published)
                title: "Knots"
                published: true
                tags: rope
                cover_image: "[server]/articles/cover.png?v=5669cce8c46a"
                body: 14 words
                Cannot be undone: the API cannot delete an article; only the website can.
                Cannot be undone: publishing notifies followers and fixes the address and the date.

            Plan: 1 to publish.
            To commit: articles/cover.png, articles/shot.png, articles/knots.md.
            To push: those commits alone, to origin/main.
            These images need a push first: articles/cover.png, articles/shot.png.
            Any that is then not public is uploaded to DEV, which cannot be undone.

            created    articles/knots.md (rev [rev])
                       [server]/writer/knots-79b9
            Applied [run]: 1 created.
            note: pushed to origin/main
            byline: Add the article's id
            byline: Publish "Knots"
            byline: Add 2 images
            "#);
        }
        // Any clone can go on from there.
        let clone = origin.as_ref().unwrap_or(&blog).clone_to("clone", "");
        clone.replace(KNOTS, "Tie it.", "Tie it well.");
        clone.apply();
    }
}

#[test]
#[cfg(unix)]
fn the_same_command_finishes_after_a_kill_at_any_request() {
    for (hosting, index) in HOSTINGS.into_iter().flat_map(|hosting| (0..9).map(move |index| (hosting, index)))
    {
        let ((blog, origin), (tell, told)) = (written(hosting), mpsc::channel::<u32>());
        let told = std::sync::Mutex::new(told);
        at_request(
            &blog,
            index,
            |_| true,
            move |request| {
                let id = told.lock().unwrap().recv().unwrap().to_string();
                std::process::Command::new("sh").args(["-c", "kill -9 $0", &id]).status().unwrap();
                // An upload whose answer is lost cannot be found again, and the test counts uploads.
                (request.path() == "/api/images").then_some(Fault::DropBefore)
            },
        );
        run_while(&mut blog.command(PUBLISH), |id| tell.send(id).unwrap());
        blog.site.intercept(|_| None);
        blog.byline(PUBLISH).exits(0);
        assert_published(&blog, origin.as_ref(), hosting);
        assert!(blog.site.images().len() <= 2);
    }
}

#[test]
#[cfg(unix)]
fn the_same_command_finishes_after_a_kill_at_any_step_in_git() {
    for hosting in [Hosting::Public, Hosting::Private, Hosting::NoRemote] {
        for step in 1.. {
            let (blog, origin) = written(hosting);
            let (tools, path) = (blog.beside("tools"), std::env::var("PATH").unwrap());
            let changes = "*update-ref*|*update-index*|*checkout-index*|*' push '*";
            let count = format!(
                "echo >>'{0}/steps'; [ $(wc -l <'{0}/steps') -eq {step} ] && kill -9 $PPID",
                tools.dir.display()
            );
            crate::trouble::script(
                &tools,
                "git",
                &format!(
                    "PATH='{path}' git \"$@\"; code=$?\ncase \"$*\" in {changes}) {count};; esac\nexit $code"
                ),
            );
            let first =
                Output::of(blog.command(PUBLISH).env("PATH", format!("{}:{path}", tools.dir.display())));
            if first.code.is_some() {
                assert!(step > 8, "{first}");
                break;
            }
            blog.byline(PUBLISH).exits(0);
            assert_published(&blog, origin.as_ref(), hosting);
            assert!(blog.site.images().len() <= 2);
        }
    }
}

#[test]
fn declining_or_an_error_changes_nothing() {
    let (blog, origin) = written(Hosting::Private);
    let state = || {
        [
            blog.read(KNOTS),
            blog.git("status --porcelain"),
            blog.git("for-each-ref"),
            origin.as_ref().unwrap().git("for-each-ref"),
        ]
    };
    let before = state();
    blog.byline("publish knots").exits(1).says("no terminal to ask on");
    blog.byline("publish knots --yes --at 2020-01-01T09:00").exits(1).says("has passed");
    blog.byline("publish knots --yes --at tomorrow").exits(1).says("is not a date with a time");
    blog.remove("articles/shot.png");
    blog.byline(PUBLISH).exits(1).says("does not exist").says("no file was changed");
    blog.write("articles/shot.png", "shot");
    assert_eq!(state(), before);
    assert!(blog.writes().is_empty());
}

#[test]
fn nothing_else_is_committed_or_pushed() {
    let (blog, origin) = written(Hosting::Public);
    blog.write("articles/secret.md", article("title: Secret", "Not yet."));
    blog.byline("apply secret --yes").exits(0);
    blog.git("push -q origin main");
    blog.git("add articles/secret.md");
    blog.write("README.md", "Edited.\n");
    blog.byline(PUBLISH).exits(0).says("pushed to origin/main");
    assert_eq!(blog.git("status --porcelain"), " M README.md\nA  articles/secret.md\n");
    assert!(!origin.unwrap().git("log -p main").contains("Not yet"));
    blog.assert_settled();
}

#[test]
fn another_commit_or_no_push_leaves_the_push_to_the_writer() {
    for (flag, reason) in [("", "1 other commit would go along"), ("--no-push", "you said --no-push")] {
        let (blog, origin) = written(Hosting::OnGitHub);
        let (origin, command) = (origin.unwrap(), format!("{PUBLISH} {flag}"));
        let other = || blog.git("commit -q --allow-empty -m Other");
        other();
        let before = origin.git("rev-parse main");
        blog.byline(&command)
            .exits(1)
            .says(&format!("The images are committed, and not pushed, since {reason}"));
        assert!(blog.writes().is_empty() && blog.read(KNOTS).contains("published: false"));
        assert_eq!(origin.git("rev-parse main"), before);

        blog.git("push -q origin main");
        other();
        let before = origin.git("rev-parse main");
        blog.byline(&command).exits(0).says(&format!("left for `git push`, since {reason}"));
        assert_eq!(origin.git("rev-parse main"), before);
        blog.assert_settled();
    }
}

#[test]
fn a_scheduled_post_gets_the_local_offset_and_only_its_images_are_pushed() {
    let (blog, origin) = written(Hosting::Public);
    let year = jiff::Timestamp::now().strftime("%Y").to_string().parse::<u32>().unwrap() + 1;
    let publish = |args: &[&str]| Output::of(blog.command(PUBLISH).args(args).env("TZ", "IST-5:30")).exits(0);
    publish(&["--at", &format!("{year}-01-31 09:00")])
        .says(&format!("(scheduled for {year}-01-31 09:00 +0530)"))
        .says("1 to schedule")
        .says("a push could show a scheduled post before its time");
    assert!(blog.read(KNOTS).contains(&format!("{year}-01-31 09:00 +0530")));
    assert_eq!(blog.only_article().published_at.unwrap().to_string(), format!("{year}-01-31T03:30:00Z"));

    // Neither a new image nor another post takes its text along.
    blog.write("articles/shot.png", "better");
    publish(&[]).says("To publish it now, remove its `published_at`");
    blog.write("articles/sails.md", article("title: Sails", "Hoist them."));
    blog.byline("publish sails --yes").exits(0).says("a push could show a scheduled post");
    let pushed = origin.unwrap().git("log -p main");
    assert!(pushed.contains("articles/shot.png") && !pushed.contains("Tie it") && !pushed.contains("Knots"));
    blog.assert_settled();
}

#[test]
fn a_failure_leaves_a_draft_in_the_file_and_pushes_no_text() {
    let (blog, origin) = written(Hosting::Private);
    blog.site.set_uploads(Uploads::AnHour(1));
    blog.byline(PUBLISH).exits(1).says("run this again after");
    assert!(blog.read(KNOTS).contains("published: false"));
    assert!(!origin.as_ref().unwrap().git("log -p main").contains("Tie it"));
    blog.site.set_uploads(Uploads::Unlimited);
    blog.byline(PUBLISH).exits(0);
    assert_published(&blog, origin.as_ref(), Hosting::Private);
}

#[test]
fn an_image_that_git_ignores_is_uploaded_and_not_committed() {
    let (blog, _) = written(Hosting::OnGitHub);
    blog.write(".git/info/exclude", "*.png\n");
    blog.byline("plan").exits(1).says("git does not track it");
    blog.byline(PUBLISH).exits(0).says("2 images to upload");
    assert_eq!(blog.git("ls-files *.png"), "");
    blog.assert_settled();
}

#[test]
fn a_draft_that_was_edited_in_the_browser_is_not_published_over() {
    let blog = Blog::new();
    blog.write(KNOTS, article("title: Knots", "Tie it."));
    blog.apply();
    blog.replace_in_browser(1, "Tie it.", "Tie it well.");
    blog.byline(PUBLISH).exits(3).says("byline pull");
    blog.byline("pull").exits(0);
    blog.byline(PUBLISH).exits(0);
    assert!(blog.only_article().published && blog.only_article().body_markdown.contains("Tie it well."));
    blog.assert_settled();
}

#[test]
fn a_post_that_is_out_cannot_be_scheduled() {
    let blog = Blog::new();
    blog.managed(Style::Rich, "knots", "Tie it.");
    blog.byline("publish knots --yes --at 2999-01-01T09:00").exits(1).says("DEV keeps that time");
}

#[test]
fn a_sites_page_gets_the_keys_of_its_site() {
    let blog = Blog::new();
    blog.write("hugo.toml", "baseURL = \"https://blog.example/\"\n");
    blog.write(
        "content/posts/knots.md",
        "+++\ntitle = \"Knots\"\ndraft = true\ndevto = true\n[params]\na = 1\n+++\nTie it.\n",
    );
    blog.byline("init").exits(0);
    blog.byline(PUBLISH).exits(0);
    assert!(
        blog.read("content/posts/knots.md")
            .starts_with("+++\ndevto_id = 1\ntitle = \"Knots\"\ndraft = false\n")
    );
    blog.assert_settled();
}

#[test]
fn while_a_scheduled_post_waits_for_its_push_images_are_uploaded() {
    let (blog, origin) = written(Hosting::OnGitHub);
    blog.write("articles/sails.md", article("title: Sails", "Hoist them."));
    blog.byline("publish sails --yes --at 2999-01-01T09:00").exits(1).says("five years");
    blog.byline(&format!("publish sails --yes --at {}", next_month())).exits(0);
    blog.byline(PUBLISH).exits(0).says("2 images to upload").says("a push could show a scheduled post");
    assert!(!origin.unwrap().git("log -p main").contains("Hoist"));
    blog.assert_settled();
}

#[test]
fn what_the_writer_took_out_after_a_first_try_is_not_pushed() {
    let (blog, origin) = written(Hosting::OnGitHub);
    blog.write("articles/shot.png", "SECRET");
    blog.byline("publish knots --yes --no-push").exits(1).says("byline commits them and stops");
    blog.write("articles/shot.png", "shot");
    blog.byline(PUBLISH).exits(1).says("an earlier `publish` committed other text or images");
    assert!(!origin.unwrap().git("log -p main").contains("SECRET"));

    let (blog, origin) = written(Hosting::Private);
    blog.replace(KNOTS, "Tie it.", "Tie it. SECRET");
    blog.site.set_uploads(Uploads::AnHour(1));
    blog.byline(PUBLISH).exits(1);
    blog.replace(KNOTS, " SECRET", "");
    blog.site.set_uploads(Uploads::Unlimited);
    blog.byline(PUBLISH).exits(0).says("an earlier `publish` committed other text or images");
    assert!(!origin.unwrap().git("log -p main").contains("SECRET"));
    blog.assert_settled();
}

#[test]
fn a_file_that_was_amended_into_its_commit_is_not_pushed() {
    let (blog, origin) = written(Hosting::Private);
    blog.write("articles/plain.md", article("title: Plain", "No image."));
    blog.byline("publish plain --yes --no-push").exits(0);
    blog.write("notes.txt", "SECRET");
    blog.git("add notes.txt");
    blog.git("commit -q --amend --no-edit");
    blog.byline("publish plain --yes").exits(0);
    assert!(!origin.unwrap().git("log -p main").contains("SECRET"));
    blog.byline("plan plain --detailed-exitcode").exits(0);
}

#[test]
fn an_image_is_not_uploaded_for_want_of_a_push() {
    let (blog, _origin) = written(Hosting::Public);
    blog.byline("publish knots --yes --no-push").exits(1).says("not pushed, since you said --no-push");
    assert!(blog.site.images().is_empty() && blog.writes().is_empty());
}

#[test]
fn the_push_goes_where_git_would_send_it() {
    let (blog, origin) = written(Hosting::NoRemote);
    blog.git("init -q --bare ../mine.git");
    blog.git("commit -q --allow-empty -m First");
    for remote in ["origin", "mine"] {
        blog.git(&format!("remote add {remote} ../mine.git"));
    }
    blog.git("push -q mine main");
    blog.git("config remote.pushDefault mine");
    blog.byline(PUBLISH).exits(0).says("pushed to mine/main");
    assert_published(&blog, origin.as_ref(), Hosting::NoRemote);
}

#[test]
fn a_scheduled_post_that_the_remote_has_holds_nothing_back() {
    let blog = Blog::new();
    let origin = origin_of(&blog);
    blog.write("articles/sails.md", article("title: Sails", "Hoist them."));
    blog.byline(&format!("publish sails --yes --at {}", next_month())).exits(0);
    blog.git("push -q origin main");

    let clone = origin.clone_to("clone", "");
    clone.write(KNOTS, article("title: Knots", "Tie it."));
    clone.byline("publish knots --yes --no-push").exits(0).says("since you said --no-push");
    clone.byline(PUBLISH).exits(0).says("pushed to origin/main");
    clone.git("commit -q --allow-empty -m Other");
    clone.byline(PUBLISH).exits(0).says("1 other commit would go along");

    // Only a snapshot holds this text.
    clone.replace("articles/sails.md", "Hoist", "Lower");
    clone.apply();
    clone.byline(PUBLISH).exits(0).says("a scheduled post before its time (articles/sails.md)");
}
