//! Shrunk histories that once broke a promise.

use crate::{
    history::{At, Command, Command::*, History, Mishap, Moment, Setup, Shape, Step, Step::*},
    post::Slot::*,
    world::play,
};

const PLAIN: Shape = Shape {
    bare: false,
    has_id: false,
    fence: false,
    published: false,
    tagged: true,
    described: false,
    image: false,
    link: false,
};

fn one_article(shape: Shape) -> Setup {
    Setup { articles: vec![shape], has_bases: true, ..Setup::default() }
}

fn run(at: At, command: Command) -> Step {
    Byline(at, command, Vec::new())
}

#[track_caller]
fn keeps_every_promise(setup: Setup, steps: &[Step]) {
    let verdict = play(&History { setup, steps: steps.into() });
    assert!(!verdict.is_over(), "{:?}\n{}", verdict.violation, verdict.trace.join("\n"));
}

#[test]
fn a_retitled_file_is_not_created_again_after_a_rename_elsewhere() {
    let steps = [Edit(0, 0, Title), Rename(1, 0), run(1, SavePlan), run(0, ApplySaved)];
    keeps_every_promise(one_article(PLAIN), &steps);
}

#[test]
fn pull_clears_drift_that_the_file_already_reflects() {
    let steps = [Edit(1, 0, Cover), run(1, SavePlan), run(2, ApplySaved), Edit(1, 0, Opening), run(1, Apply)];
    keeps_every_promise(Setup { settles_by_pull: true, ..one_article(PLAIN) }, &steps);
}

#[test]
fn a_commit_without_tags_does_not_vouch_for_the_live_ones() {
    let setup = Setup { has_bases: false, ..one_article(Shape { bare: true, tagged: false, ..PLAIN }) };
    keeps_every_promise(setup, &[Edit(0, 0, Tag), Browser(0, Tag)]);
}

#[test]
fn applying_a_plan_from_elsewhere_is_no_sight_of_its_uncommitted_text() {
    keeps_every_promise(one_article(PLAIN), &[Edit(0, 0, Middle), run(0, SavePlan), run(1, ApplySaved)]);
}

#[test]
fn a_lost_create_is_found_after_it_was_retitled_in_the_browser() {
    let killed = Byline(0, Apply, vec![(Moment::Write(0), Mishap::DieAfter)]);
    keeps_every_promise(Setup::default(), &[NewFile(0, PLAIN), killed, Browser(0, Title)]);
}

#[test]
fn tags_from_the_browser_are_not_taken_for_an_unanswered_write() {
    let dropped = Byline(0, Apply, vec![(Moment::Write(0), Mishap::DropBefore)]);
    let setup = one_article(Shape { bare: true, ..PLAIN });
    keeps_every_promise(setup, &[Edit(0, 0, Tag), dropped, Browser(0, Tag)]);
}

#[test]
fn a_file_edited_after_its_plan_was_saved_is_not_drift() {
    let steps = vec![Edit(0, 0, Middle), run(0, SavePlan), Edit(0, 0, Ending), run(0, ApplySaved)];
    let verdict = play(&History { setup: one_article(PLAIN), steps });
    assert!(!verdict.is_over(), "{:?}", verdict.violation);
    assert_eq!((verdict.tally.get("drifts shown"), verdict.tally["updates"]), (None, 2));
}

#[test]
fn a_create_that_lands_while_its_retitled_file_waits_is_not_repeated() {
    let articles = vec![Shape { bare: true, published: true, ..PLAIN }];
    let steps = [
        // The first runs only set the rate limiter up, so that the last one meets a 429.
        run(2, Apply),
        NewFile(2, Shape { has_id: true, ..PLAIN }),
        run(2, Apply),
        run(2, Rollback(1)),
        NewFile(2, Shape { has_id: true, published: true, tagged: false, ..PLAIN }),
        Byline(2, Apply, vec![(Moment::Write(0), Mishap::LandsLate { requests: 5 })]),
        Edit(2, 2, Title),
        run(2, Apply),
    ];
    keeps_every_promise(Setup { articles, rate_limits: true, ..Setup::default() }, &steps);
}

#[test]
fn an_uncommitted_file_renamed_and_retitled_is_not_created_again_on_another_branch() {
    let setup = Setup { articles: vec![Shape { published: true, ..PLAIN }], ..Setup::default() };
    let steps = [
        NewFile(0, Shape { bare: true, ..PLAIN }),
        run(0, Apply),
        Edit(0, 1, Title),
        Rename(0, 1),
        Switch(0),
    ];
    keeps_every_promise(setup, &steps);
}

#[test]
fn a_file_that_a_reset_renamed_back_is_not_created_again() {
    let setup = Setup {
        articles: vec![
            Shape { tagged: false, ..PLAIN },
            Shape { published: true, ..PLAIN },
            Shape { bare: true, published: true, ..PLAIN },
        ],
        ..Setup::default()
    };
    let steps = [Rename(0, 2), Commit(0), run(0, ApplyOnly(2)), Reset(0, 2), Edit(0, 2, Title)];
    keeps_every_promise(setup, &steps);
}

#[test]
fn a_create_that_lands_during_the_prompt_is_not_repeated() {
    let setup = Setup {
        articles: vec![
            Shape { has_id: true, ..PLAIN },
            Shape { bare: true, published: true, ..PLAIN },
            Shape { published: true, ..PLAIN },
        ],
        has_bases: true,
        ..Setup::default()
    };
    let steps = [
        NewFile(0, Shape { bare: true, has_id: true, published: true, ..PLAIN }),
        Byline(0, Apply, vec![(Moment::Write(0), Mishap::LandsLate { requests: 5 })]),
        Edit(0, 3, Title),
        Byline(0, Apply, vec![(Moment::Prompt, Mishap::Meanwhile(Wait { seconds: 4 }.into()))]),
    ];
    keeps_every_promise(setup, &steps);
}

#[test]
fn a_late_create_is_found_on_a_later_page() {
    let setup = Setup {
        articles: vec![Shape { bare: true, ..PLAIN }, Shape { bare: true, has_id: true, ..PLAIN }],
        has_bases: true,
        small_pages: true,
        ..Setup::default()
    };
    let steps = [
        NewFile(1, Shape { bare: true, has_id: true, fence: true, published: true, ..PLAIN }),
        Byline(1, Apply, vec![(Moment::Write(0), Mishap::LandsLate { requests: 5 })]),
        Edit(1, 2, Title),
    ];
    keeps_every_promise(setup, &steps);
}

#[test]
fn a_refused_create_does_not_overwrite_an_edit_to_the_one_that_arrived_late() {
    let setup = Setup {
        articles: vec![
            Shape { has_id: true, ..PLAIN },
            Shape { has_id: true, ..PLAIN },
            Shape { has_id: true, published: true, ..PLAIN },
        ],
        ..Setup::default()
    };
    let steps = [
        NewFile(1, Shape { bare: true, has_id: true, ..PLAIN }),
        Byline(1, Apply, vec![(Moment::Write(0), Mishap::LandsLate { requests: 5 })]),
        Byline(1, Apply, vec![(Moment::Prompt, Mishap::Meanwhile(Browser(3, Opening).into()))]),
    ];
    keeps_every_promise(setup, &steps);
}

#[test]
fn tags_from_the_browser_are_not_absorbed_by_a_write_that_failed() {
    let setup = Setup { articles: vec![Shape { bare: true, ..PLAIN }], ..Setup::default() };
    let steps = [
        TogglePublished(1, 0),
        Byline(
            1,
            Apply,
            vec![
                (Moment::Write(0), Mishap::Ignored),
                (Moment::Write(0), Mishap::Meanwhile(Browser(0, Tag).into())),
            ],
        ),
    ];
    keeps_every_promise(setup, &steps);
}

#[test]
fn a_change_of_tags_alone_that_is_ignored_is_not_called_verified() {
    let setup = Setup {
        articles: vec![
            Shape { bare: true, has_id: true, published: true, ..PLAIN },
            Shape { has_id: true, ..PLAIN },
            Shape { bare: true, has_id: true, ..PLAIN },
        ],
        ..Setup::default()
    };
    let steps = [Edit(0, 2, Tag), Byline(0, Apply, vec![(Moment::Write(0), Mishap::Ignored)])];
    keeps_every_promise(setup, &steps);
}

#[test]
fn a_rename_that_was_applied_uncommitted_leaves_the_base_seen() {
    let setup = Setup {
        articles: vec![Shape { bare: true, published: true, ..PLAIN }],
        has_bases: true,
        ..Setup::default()
    };
    let steps = [
        NewFile(1, PLAIN),
        NewFile(1, Shape { fence: true, tagged: false, ..PLAIN }),
        Switch(1),
        Rename(1, 2),
        Byline(1, Apply, vec![(Moment::Write(0), Mishap::DropBefore)]),
        Switch(1),
        TogglePublished(1, 2),
    ];
    keeps_every_promise(setup, &steps);
}

#[test]
fn a_rename_that_was_applied_on_another_branch_leaves_the_base_seen() {
    let setup = Setup {
        articles: vec![Shape { bare: true, published: true, ..PLAIN }],
        has_bases: true,
        ..Setup::default()
    };
    let steps = [
        NewFile(1, PLAIN),
        NewFile(1, Shape { fence: true, tagged: false, ..PLAIN }),
        Switch(1),
        Rename(1, 2),
        Commit(1),
        Byline(1, Apply, vec![(Moment::Write(0), Mishap::DropBefore)]),
        Switch(1),
        TogglePublished(1, 2),
    ];
    keeps_every_promise(setup, &steps);
}

#[test]
fn pulling_an_unseen_base_does_not_clear_the_fields_that_it_added() {
    let untagged = Shape { has_id: true, published: true, tagged: false, ..PLAIN };
    let articles = vec![Shape { has_id: true, ..PLAIN }, Shape { published: true, ..PLAIN }, untagged];
    let setup = Setup { articles, manual_jobs: true, settles_by_pull: true, ..Setup::default() };
    keeps_every_promise(setup, &[Edit(0, 2, Tag), run(0, SavePlan), run(1, ApplySaved)]);
}

#[test]
fn a_file_is_no_revision_of_a_draft_whose_starting_point_is_unknown() {
    let setup = Setup { has_bases: false, ..one_article(PLAIN) };
    keeps_every_promise(setup, &[Edit(0, 0, Cover), Commit(0), run(0, SavePlan), run(1, ApplySaved)]);
}

#[test]
fn an_id_that_was_copied_does_not_turn_the_original_into_a_new_article() {
    let setup = Setup { has_bases: false, ..one_article(PLAIN) };
    keeps_every_promise(setup, &[Edit(0, 0, Title), StartFrom(0, 0, PLAIN)]);
}

#[test]
fn a_stand_in_that_a_failed_run_left_is_filled_in_by_the_next() {
    let mishaps = vec![(Moment::Write(0), Mishap::Error(500)), (Moment::AfterWrite(0), Mishap::CommitFails)];
    let steps = [NewFile(0, Shape { link: true, ..PLAIN }), TogglePublished(0, 0), Byline(0, Apply, mishaps)];
    keeps_every_promise(one_article(PLAIN), &steps);
}

#[test]
fn another_post_that_was_swapped_in_and_out_vouches_for_nothing() {
    let setup = Setup { articles: vec![PLAIN; 2], has_bases: true, ..Setup::default() };
    let steps =
        [Switch(0), Swap(0, 0, 1), Edit(0, 0, Ending), Commit(0), run(0, Apply), Switch(0), run(0, Apply)];
    keeps_every_promise(setup, &steps);
}

#[test]
fn a_rollback_does_not_take_the_word_of_a_copied_id() {
    let steps = [NewFile(0, PLAIN), run(0, Apply), StartFrom(0, 0, PLAIN), Commit(0), run(0, Rollback(1))];
    keeps_every_promise(Setup::default(), &steps);
}

#[test]
fn an_ignored_change_of_tags_is_noticed_beside_a_change_on_dev() {
    let setup = Setup {
        manual_jobs: true,
        ..one_article(Shape { bare: true, fence: true, published: true, ..PLAIN })
    };
    let mishaps =
        vec![(Moment::Prompt, Mishap::Meanwhile(RunJobs.into())), (Moment::Write(0), Mishap::Ignored)];
    keeps_every_promise(setup, &[Edit(0, 0, Tag), Byline(0, Apply, mishaps)]);
}

#[test]
fn an_apply_that_finds_drift_does_not_make_it_go_away() {
    let setup = one_article(Shape { bare: true, has_id: true, published: true, ..PLAIN });
    let steps = [Edit(0, 0, Description), run(0, Overwrite(0)), Switch(0), Switch(0), Reset(0, 3)];
    keeps_every_promise(setup, &steps);
}

#[test]
fn a_record_that_a_reset_dropped_is_seen_alike_before_and_after_an_apply() {
    let setup = Setup {
        manual_jobs: true,
        ..one_article(Shape { has_id: true, fence: true, published: true, ..PLAIN })
    };
    let written = [Edit(1, 0, Cover), Commit(1), run(1, Apply), run(1, Rollback(0))];
    keeps_every_promise(
        setup,
        &[&written[..], &[Reset(1, 1), Edit(1, 0, Tag), run(1, Pull { keep_file: false })]].concat(),
    );
}

#[test]
fn a_pull_without_a_base_brings_the_fields_that_the_file_lacks() {
    let shape = Shape { bare: true, published: true, tagged: false, described: true, ..PLAIN };
    let setup = Setup { has_bases: false, ..one_article(shape) };
    keeps_every_promise(setup, &[Browser(0, Tag), run(0, Pull { keep_file: false }), Edit(0, 0, Tag)]);
}

#[test]
fn another_post_at_the_files_path_is_not_the_common_text() {
    let setup = Setup { articles: vec![Shape { bare: true, ..PLAIN }; 2], ..Setup::default() };
    let applied = [Edit(0, 0, Description), Switch(0), run(0, SavePlan), Reset(0, 1), run(0, ApplySaved)];
    let swapped = [&applied[..], &[Edit(0, 0, Ending), Swap(0, 1, 0)]].concat();
    keeps_every_promise(setup.clone(), &swapped);
    keeps_every_promise(setup, &[&swapped[..], &[Commit(0)]].concat());
}

#[test]
fn a_rollback_in_an_old_checkout_is_no_revision_of_a_draft() {
    let first = [Edit(0, 0, Middle), Edit(0, 0, Cover), Edit(0, 0, Description), Commit(0), run(0, Apply)];
    let job = [run(0, Rollback(0)), Job { at: 1, from: 0 }, Edit(1, 0, Opening), Commit(1), run(1, Apply)];
    let steps = [&first[..], &job, &[Reset(1, 3), run(1, Rollback(0))]].concat();
    keeps_every_promise(one_article(Shape { bare: true, has_id: true, ..PLAIN }), &steps);
}
