//! `byline demo`: the real commands, in a temporary repository, against the sandbox.

use std::{fs, path::Path};

use clap::Parser;
use tempfile::TempDir;

use crate::sandbox::{KEY, Options, Server, Site};

use super::{
    Exit,
    args::{Cli, Format},
    console::Console,
    context::{Context, Environment},
    sandbox,
};
use crate::{
    Error, Result,
    git::Repo,
    ledger::{self, Rev},
    ops,
    source::Workspace,
};

macro_rules! example {
    ($path:literal) => {
        ($path, include_str!(concat!("../../", $path)))
    };
}

const EXAMPLES: [(&str, &str); 3] = [
    example!("articles/plan-before-you-publish.md"),
    example!("articles/when-the-browser-wins.md"),
    example!("articles/every-write-leaves-a-snapshot.md"),
];

/// The article that the scenes edit.
const PATH: &str = EXAMPLES[0].0;
const TITLE: &str = "Plan before you publish";
const BROWSER_EDIT: (&str, &str) = ("it is gone", "it is gone for good");

const POST: &str = "A bowline makes a loop that holds.\n\n![A bowline](bowline.gif)\n";
/// One white pixel.
const PICTURE: &[u8] = b"GIF89a\x01\0\x01\0\x80\0\0\xff\xff\xff\0\0\0,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;";

struct Scene {
    title: &'static str,
    narration: &'static str,
    play: fn(&Stage) -> Result<()>,
}

const SCENES: &[Scene] = &[
    Scene {
        title: "Plan",
        narration: "Three markdown files are in git, and the account is empty. Planning changes nothing.",
        play: |stage| stage.byline("plan --out first.plan", Exit::Done),
    },
    Scene {
        title: "Apply",
        narration: "Each write is recorded in git, sent, and checked against what the server stored.",
        play: |stage| stage.byline("apply first.plan", Exit::Done),
    },
    Scene {
        title: "Edit a file and save the plan",
        narration: "A saved plan holds the exact text to send, bound to the live article as it is now.",
        play: |stage| {
            stage.edit_file("published: false", "published: true")?;
            stage.edit_file("quickly", "carefully")?;
            stage.commit("Publish the first article")?;
            stage.byline("plan --out next.plan", Exit::Done)
        },
    },
    Scene {
        title: "Meanwhile, in the browser",
        narration: "You touch up the same article on the website, and forget about it.",
        play: |stage| stage.edit_in_browser(BROWSER_EDIT),
    },
    Scene {
        title: "The saved plan is refused",
        narration: "Applying it would erase that edit. A new plan shows what happened.",
        play: |stage| {
            stage.byline("apply next.plan", Exit::Drift)?;
            stage.byline("plan", Exit::Drift)
        },
    },
    Scene {
        title: "Let the file win",
        narration: "Replacing a browser edit takes a flag that names the article.",
        play: |stage| {
            stage.byline(&format!("apply --yes --overwrite {PATH}"), Exit::Done)?;
            stage.byline("plan --detailed-exitcode", Exit::Done)
        },
    },
    Scene {
        title: "Nothing was lost",
        narration: "The live article was committed before the write, browser edit included.",
        play: |stage| stage.show_snapshot(BROWSER_EDIT.1),
    },
    Scene {
        title: "Keep both instead",
        narration: "The next browser edit is merged into the file, beside an edit of your own.",
        play: |stage| {
            stage.edit_in_browser(("in two", "in two steps"))?;
            stage.edit_file("writes it", "does the rest")?;
            stage.byline("pull", Exit::Done)?;
            stage.commit("Take in the browser edit")?;
            stage.byline("apply --yes", Exit::Done)
        },
    },
    Scene {
        title: "Roll back a mistake",
        narration: "A rollback restores what was live before the last write, on DEV and in the file.",
        play: |stage| {
            stage.edit_file("keeps no history", "keeps a history")?;
            stage.commit("Reword the opening")?;
            stage.byline("apply --yes", Exit::Done)?;
            stage.byline(&format!("rollback {PATH} --yes"), Exit::Done)
        },
    },
    Scene {
        title: "Undo an older write",
        narration: "Without step 6 the post is a draft again, with its browser edit. The later edits stay.",
        play: |stage| {
            stage.byline(&format!("history {PATH}"), Exit::Done)?;
            stage.byline(&format!("undo {} --yes", stage.first_update()?), Exit::Done)?;
            stage.byline("plan --detailed-exitcode", Exit::Done)
        },
    },
    Scene {
        title: "Preview and publish a new post",
        narration: "`byline preview` opens the page in your browser; here it goes into a folder. One command does the rest.",
        play: |stage| {
            stage.byline("new Knots", Exit::Done)?;
            stage.write_post("articles/knots.md")?;
            stage.byline("preview knots --out pages", Exit::Done)?;
            stage.byline("publish knots --yes", Exit::Done)?;
            stage.byline("plan --detailed-exitcode", Exit::Done)
        },
    },
];

pub(crate) fn run(context: &Context) -> Result<Exit> {
    let console = &context.console;
    if console.format != Format::Text {
        return Err(Error::new("the demo has only text output").hint("Leave out --format."));
    }
    // The handlers that a scene's apply installs outlive it, so the demo must heed Ctrl-C itself.
    context.catch_interrupts();
    let stage = Stage::new(console)?;
    console.print(
        "This demo runs byline in a temporary repository, against a stand-in for DEV on this machine.\n",
    );
    for (number, scene) in (1..).zip(SCENES) {
        let heading = console.out.heading(&format!("== {number}. {} ==", scene.title));
        console.print(&format!("\n{heading}{}\n", scene.narration));
        let played = (scene.play)(&stage);
        if context.was_interrupted() {
            return Err(Error::new("the demo was interrupted"));
        }
        played.map_err(|error| error.context(&format!("the demo failed in step {number}")))?;
    }
    console.print("\nThat is the workflow. To start on your own articles, set DEVTO_API_KEY.\n");
    console.next("byline init");
    Ok(Exit::Done)
}

/// A repository and a server that last as long as the demo.
struct Stage<'c> {
    console: &'c Console,
    site: Site,
    server: Server,
    dir: TempDir,
}

impl<'c> Stage<'c> {
    fn new(console: &'c Console) -> Result<Self> {
        let dir =
            TempDir::new().map_err(|cause| Error::io("create a folder in", &std::env::temp_dir(), &cause))?;
        Repo::scratch(dir.path(), "Writer")?;
        let site = Site::new(Options { rate_limits: false, ..Options::default() });
        let stage = Self { console, server: sandbox::start(site.clone(), 0)?, site, dir };
        let repo = stage.repo()?;
        let files = EXAMPLES.iter().map(|(path, text)| repo.write_blob((*path).to_owned(), text.as_bytes()));
        repo.commit_on_head(&files.collect::<Result<Vec<_>, _>>()?, "Add three articles", None)?;
        Ok(stage)
    }

    /// Runs byline with the words of `args`, and fails unless it exits with `expected`.
    fn byline(&self, args: &str, expected: Exit) -> Result<()> {
        let command = format!("byline {args}");
        self.echo(&command);
        let cli = Cli::try_parse_from(command.split(' ')).map_err(|usage| Error::new(usage.to_string()))?;
        let exit = super::execute(cli, self.environment());
        if exit != expected {
            let (exit, expected) = (exit as u8, expected as u8);
            return Err(Error::new(format!("`{command}` exited with {exit}, not {expected}")));
        }
        if exit != Exit::Done {
            self.console.print(&format!("(exit code {})\n", exit as u8));
        }
        Ok(())
    }

    /// None of the user's variables are in it, so neither their key nor their server can be reached.
    fn environment(&self) -> Environment {
        let variables = [
            ("BYLINE_URL", self.server.url()),
            ("DEVTO_API_KEY", KEY.to_owned()),
            ("BYLINE_SKIP_WAITS", "1".to_owned()),
            ("COLUMNS", self.console.out.width.to_string()),
        ];
        let variables = variables.map(|(name, value)| (name.to_owned(), value)).into();
        Environment { dir: self.dir.path().to_owned(), variables }
    }

    fn edit_file(&self, from: &str, to: &str) -> Result<()> {
        let text = self.replace(PATH, &self.read_file()?, (from, to))?;
        fs::write(self.dir.path().join(PATH), text)
            .map_err(|cause| Error::io("write", Path::new(PATH), &cause))
    }

    fn write_post(&self, path: &str) -> Result<()> {
        self.console.print(&format!("  In {path}: you write the post, and add a picture.\n"));
        let file = self.dir.path().join(path);
        let written = fs::read_to_string(&file).and_then(|text| fs::write(&file, text + POST));
        written
            .and_then(|()| fs::write(file.with_file_name("bowline.gif"), PICTURE))
            .map_err(|cause| Error::io("write", Path::new(path), &cause))
    }

    fn commit(&self, message: &str) -> Result<()> {
        self.echo(&format!("git commit -qam '{message}'"));
        let repo = self.repo()?;
        repo.commit_on_head(&repo.stage(&[PATH.to_owned()])?, message, None)?;
        Ok(())
    }

    fn edit_in_browser(&self, edit: (&str, &str)) -> Result<()> {
        let article = self.live_article()?;
        let body = self.replace("DEV's editor", &article.body_markdown, edit)?;
        self.site.edit_in_browser(article.id, |editor| editor.body = body).map_err(Error::new)
    }

    /// Reads what the last write replaced out of HEAD, and fails unless it holds `expected`.
    fn show_snapshot(&self, expected: &str) -> Result<()> {
        let (repo, folder) = (self.repo()?, format!("{}/{}", ledger::DIR, self.live_article()?.id));
        let missing = || Error::new(format!("HEAD has no snapshot in {folder} that says \"{expected}\""));
        let tree = repo.entry_at(repo.head()?.ok_or_else(missing)?, &folder)?.ok_or_else(missing)?;
        let newest = repo.entries(tree)?.into_iter().rfind(|entry| entry.name.ends_with(".before.txt"));
        let newest = newest.ok_or_else(missing)?;
        let text = String::from_utf8_lossy(&repo.blob(newest.id)?).into_owned();
        self.echo(&format!("git show HEAD:{folder}/{}", newest.name));
        self.console.print(&format!("{}\n", text.trim_end()));
        if text.contains(expected) { Ok(()) } else { Err(missing()) }
    }

    fn first_update(&self) -> Result<Rev> {
        let (workspace, host) = (Workspace::discover(self.dir.path())?, self.server.url().parse()?);
        let history = ops::history(&workspace, &host, None, None)?;
        let update = history.revisions.into_iter().rfind(|revision| revision.action == "update");
        update.map(|revision| revision.rev).ok_or_else(|| Error::new("the history has no update"))
    }

    /// Narrates an edit to `text`, which lies in `place`, and returns the result.
    fn replace(&self, place: &str, text: &str, (from, to): (&str, &str)) -> Result<String> {
        if !text.contains(from) {
            return Err(Error::new(format!("{place} lacks \"{from}\"")));
        }
        self.console.print(&format!("  In {place}: \"{from}\" becomes \"{to}\".\n"));
        Ok(text.replacen(from, to, 1))
    }

    fn echo(&self, command: &str) {
        self.console.print(&format!("\n{}", self.console.out.heading(&format!("$ {command}"))));
    }

    fn read_file(&self) -> Result<String> {
        fs::read_to_string(self.dir.path().join(PATH))
            .map_err(|cause| Error::io("read", Path::new(PATH), &cause))
    }

    fn live_article(&self) -> Result<crate::sandbox::Article> {
        let article = self.site.articles().into_iter().find(|article| article.title == TITLE);
        article.ok_or_else(|| Error::new(format!("the sandbox has no article \"{TITLE}\"")))
    }

    /// Opened anew each time, since the commands commit through handles of their own.
    fn repo(&self) -> Result<Repo> {
        Ok(Repo::discover(self.dir.path())?)
    }
}

#[cfg(test)]
mod tests {

    use super::*;
    use crate::{Status, cli::console::Audience};

    #[test]
    fn an_unexpected_exit_code_fails_the_demo() {
        let console = Console::new(Format::Text, Audience::Owner, None);
        let error = Stage::new(&console).unwrap().byline("plan", Exit::Drift).unwrap_err();
        assert_eq!((error.status, &*error.message), (Status::Failed, "`byline plan` exited with 0, not 3"));
    }
}
