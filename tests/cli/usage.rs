//! The command line itself: help, completions, man pages, pipes.

use std::process::Stdio;

use insta::assert_snapshot;

use crate::blog::{Blog, article};

#[test]
fn help_lists_the_commands() {
    assert_snapshot!(Blog::new().byline("--help"), @"
    exit 0
    Plan, apply and undo changes to your DEV articles, from markdown files in git

    Usage: byline [OPTIONS] <COMMAND>

    Commands:
      init         Set up this folder, and record the articles that are already live
      demo         Watch the whole workflow against a built-in stand-in server; needs no account
      new          Start a draft in a new file; needs no key and no network
      check        Find what DEV would reject or show wrongly; needs no key and no network
      preview      See the articles in a browser as DEV would show them; needs no key and no network
      plan         Compare the files with the live articles, and show what would change
      apply        Snapshot, write and verify the changes
      publish      Publish finished files: commit them and their images, apply, and push
      status       List the articles with their state, date, address, views, reactions and comments
      import       Save live articles as new files
      pull         Merge edits made on DEV into the files
      history      List what byline has written; needs no key and no network
      rollback     Put an article back as it was before its last write, or as a revision left it
      undo         Take back one write or one whole run, and keep later edits
      forget       Untie an article from a path, such as a file that you deleted
      doctor       Check the key, the server and the repository; writes nothing unless asked to
      mcp          Serve AI agents over MCP, on stdin and stdout
      completions  Print a script that completes byline's commands in a shell
      man          Print the main man page, or write all of them into a folder
      help         Print this message or the help of the given subcommand(s)

    Options:
      -h, --help     Print help
      -V, --version  Print version

    Global options:
          --format <FORMAT>  How to report; markdown and github are for plan, check, apply and pull
                             [default: text] [possible values: text, json, markdown, github]
      -C <DIR>               Run as if started in DIR

    Environment:
      DEVTO_API_KEY  Your API key; also read from .env
      BYLINE_URL     The Forem server [default: https://dev.to]

    Exit codes:
      0  Done
      1  An error
      2  Changes to write (--detailed-exitcode)
      3  Drift, a stale plan or a conflict
      4  A write that could not be verified

    New here? `byline demo` shows the whole workflow, and needs no account.
    ");
}

#[test]
fn completions_and_man_pages_know_the_flags() {
    let blog = Blog::new();
    for shell in ["bash", "zsh", "fish", "powershell"] {
        blog.byline(&format!("completions {shell}")).exits(0).says("detailed-exitcode");
    }
    blog.byline("man").exits(0).says(".TH byline 1");
    blog.byline("man pages").exits(0);
    assert!(blog.read("pages/byline-rollback.1").contains("Go back to what this revision left live"));
}

#[test]
fn a_closed_pipe_does_not_stop_an_apply() {
    let blog = Blog::new();
    blog.write("articles/a.md", article("title: A", "Text."));
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let status = blog.command("apply --yes").stdout(writer).stderr(Stdio::null()).status().unwrap();
    assert_eq!((status.code(), blog.site.articles().len()), (Some(0), 1));
    blog.assert_settled();
}
