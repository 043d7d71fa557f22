//! The preview's server, over HTTP.

use std::{
    fs,
    io::{BufRead, BufReader},
    net::TcpListener,
    process::{Child, Stdio},
};

use dom_query::Document;
use reqwest::blocking::{Client, Response};

use super::{attributes, texts};
use crate::blog::{Blog, KNOTS, Style, article};

const PAGE: &str = "articles/knots.md.html";

struct Preview {
    process: Child,
    /// As it was printed.
    address: String,
    client: Client,
}

impl Preview {
    fn start(blog: &Blog, args: &str) -> Self {
        let mut command = blog.command(&format!("preview --no-open {args}"));
        let mut process =
            command.env_remove("DEVTO_API_KEY").stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let address = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { process, address, client: Client::builder().no_proxy().build().unwrap() }
    }

    fn origin(&self) -> String {
        self.address.split_inclusive('/').take(3).collect()
    }

    fn get(&self, path: &str) -> Response {
        self.client.get(self.origin() + path).send().unwrap()
    }

    fn page(&self, path: &str) -> Document {
        Document::from(self.get(path).text().unwrap())
    }

    /// Makes the `change`, and follows the page as its script does until it has `text`.
    fn follow(&self, path: &str, change: impl FnOnce(), text: &str) -> Document {
        let mut page = self.page(path);
        assert!(!page.select("body").html().contains(text));
        change();
        while !page.select("body").html().contains(text) {
            let version = page.select("html").attr("data-version").unwrap();
            assert_eq!(self.get(&format!("_saves?version={version}")).status(), 204);
            page = self.page(path);
        }
        page
    }
}

impl Drop for Preview {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).unwrap();
    }
}

#[test]
fn the_page_follows_every_kind_of_save() {
    for blog in [Blog::new(), Blog::without_git(Default::default())] {
        blog.write(KNOTS, article("title: Knots", "Tie it. ![A](../pictures/new/a.png)"));
        let preview = Preview::start(&blog, &format!("--port 0 {KNOTS}"));
        assert_eq!(preview.address, preview.origin() + PAGE);
        preview.follow(PAGE, || blog.replace(KNOTS, "Tie", "Coil"), "Coil it.");
        preview.follow(
            PAGE,
            || blog.replace(KNOTS, "Knots", "Knots\npublished: maybe"),
            "neither true nor false",
        );
        preview.follow(PAGE, || blog.replace(KNOTS, "maybe", "false"), "Coil it.");
        preview.follow(PAGE, || blog.write("pictures/new/a.png", "1"), "_images/pictures/new/a.png?v=");
        preview.follow(PAGE, || blog.write("pictures/new/a.png", "123"), "-3\"");
        preview.follow(PAGE, || blog.write("byline.toml", "footer = \"end/footer.md\"\n"), "does not exist");
        preview.follow(PAGE, || blog.write("end/footer.md", "Bye."), "Bye.");
        preview.follow(PAGE, || blog.write("end/footer.md", "Farewell."), "Farewell.");
        preview.follow(
            "",
            || blog.write("articles/more/sails.md", article("title: Sails", "Hoist.")),
            "Sails",
        );
        preview.follow(
            PAGE,
            || fs::remove_dir_all(blog.dir.join("articles")).unwrap(),
            "no article is at this path",
        );
        preview.follow(PAGE, || blog.write(KNOTS, article("title: Knots", "Back.")), "Back.");
        preview.follow(PAGE, || blog.replace(KNOTS, "Back", "Again"), "Again.");
    }
}

#[test]
fn an_apply_moves_the_base() {
    let blog = Blog::new();
    blog.write(KNOTS, article("title: Knots\npublished: true", "Tie it."));
    let preview = Preview::start(&blog, "--port 0");
    let page = preview.follow(PAGE, || drop(blog.apply()), "data-state=\"published\"");
    assert_eq!(texts(&page, ".bar .badge"), ["published"]);
}

#[test]
fn only_the_images_that_articles_name_are_served() {
    let blog = Blog::new();
    blog.managed(Style::Rich, "other", "Text.");
    ["articles/a.png", "articles/unnamed.png", ".env", "../outside.png"]
        .iter()
        .for_each(|path| blog.write(path, path));
    blog.write(
        KNOTS,
        article("title: Knots", "![](a.png) ![](../.env) ![](../.git/config) ![](../../outside.png)"),
    );
    let preview = Preview::start(&blog, "--port 0");
    let image = preview.get(&format!("articles/{}", attributes(&preview.page(PAGE), "img", "src")[0]));
    assert_eq!(image.headers()["content-type"], "image/png");
    assert_eq!(image.text().unwrap(), "articles/a.png");
    for path in ["articles/unnamed.png", ".env", ".git/config", "..%2Foutside.png", "README.md"] {
        for folder in ["", "_images/"] {
            assert_eq!(preview.get(&format!("{folder}{path}")).status(), 404, "{folder}{path}");
        }
    }
}

#[test]
fn another_host_is_refused() {
    let blog = Blog::new();
    let preview = Preview::start(&blog, "--port 0");
    assert!(preview.address.starts_with("http://127.0.0.1:"));
    for (host, status) in [("localhost:1", 200), ("blog.example", 403), ("127.0.0.1.blog.example", 403)] {
        assert_eq!(
            preview.client.get(&preview.address).header("host", host).send().unwrap().status(),
            status
        );
    }
    assert!(
        preview.get("").headers()["content-security-policy"]
            .to_str()
            .unwrap()
            .contains("script-src 'sha256-")
    );
}

#[test]
fn a_busy_port_is_an_error_only_if_it_was_asked_for() {
    let (blog, busy) = (Blog::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let port = busy.local_addr().unwrap().port();
    blog.byline(&format!("preview --no-open --port {port}"))
        .exits(1)
        .says(&format!("port {port}: it is in use"));
    let (first, second) = (Preview::start(&blog, ""), Preview::start(&blog, ""));
    assert_ne!(first.address, second.address);
}

#[test]
#[cfg(unix)]
fn a_save_shows_through_a_symbolic_link() {
    let blog = Blog::new();
    blog.write("notes/real.md", article("title: Knots", "Tie it."));
    blog.write("articles/other.md", article("title: Other", "Text."));
    std::os::unix::fs::symlink("../notes/real.md", blog.dir.join(KNOTS)).unwrap();
    Preview::start(&blog, "--port 0").follow(
        PAGE,
        || blog.replace("notes/real.md", "Tie", "Coil"),
        "Coil it.",
    );
}
