//! Two servers give out the same ids, and so share folders of the ledger. Neither's records speak for the other.

use byline::testing::sandbox::Fault;

use crate::{blog::Blog, trouble::*};

/// One file that is article 1 on both servers, and now says "Second.".
fn on_both() -> [Blog; 2] {
    let one = blog_of(&["a"]);
    let two = one.on_another_server();
    two.apply().says("1 created");
    commit_text(&one, &["a"], "Second.");
    [one, two]
}

#[test]
fn a_rollback_takes_back_its_own_servers_write() {
    let [one, two] = on_both();
    one.apply();
    two.apply();
    one.byline("rollback articles/a.md --yes").exits(0);
    one.assert_settled();
    assert_eq!([live_texts(&one), live_texts(&two)], [["First."], ["Second."]]);
    let writes =
        |blog: &Blog| blog.byline("history --format json").json()["revisions"].as_array().unwrap().len();
    assert_eq!([writes(&one), writes(&two)], [3, 2]);
}

#[test]
fn a_plan_stays_good_while_the_other_server_is_written() {
    let [one, two] = on_both();
    one.byline("plan --out .git/one.plan").exits(0);
    two.apply();
    one.byline("apply .git/one.plan").exits(0).says("1 updated");
    one.assert_settled();
}

#[test]
fn a_write_that_was_cut_off_is_found_after_the_other_server_was_written() {
    let [one, two] = on_both();
    let site = one.site.clone();
    one.site.intercept(move |_| {
        site.requests().iter().any(|sent| sent.after.is_some()).then(Fault::server_error)
    });
    one.byline("apply --yes").exits(4);
    one.site.intercept(|_| None);
    two.apply();
    one.apply().says("a write that was cut off did reach DEV");
    assert_eq!(one.byline("history --format json").json()["revisions"][0]["outcome"], "verified");
}
