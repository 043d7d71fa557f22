//! A seeded simulation of the real engine on its worst day. `docs/simulation.md` says what it checks.

#![allow(clippy::unwrap_used)]

mod command;
mod files;
mod generate;
mod git;
mod history;
mod oracle;
mod pinned;
mod post;
mod settle;
mod shrink;
mod wire;
mod world;

use std::{env, ops::Range, time::Instant};

use history::History;
use oracle::{CEILINGS, Tally, Violation};

/// One seed, or a range such as `0..20000`.
const SEEDS: &str = "BYLINE_SEEDS";
const DEFAULT_SEEDS: Range<u64> = 0..300;
const MOST_FAILURES: usize = 10;

fn seeds() -> Range<u64> {
    let Ok(text) = env::var(SEEDS) else { return DEFAULT_SEEDS };
    let number = |text: &str| text.parse::<u64>().unwrap_or_else(|_| panic!("{SEEDS} is like 7 or 0..500"));
    text.split_once("..")
        .map_or_else(|| number(&text)..number(&text) + 1, |(from, to)| number(from)..number(to))
}

#[test]
fn no_history_breaks_a_promise() {
    let (seeds, started, mut tally) = (seeds(), Instant::now(), Tally::new());
    let mut failed = Vec::new();
    for seed in seeds.clone() {
        let history = generate::history(seed);
        let verdict = world::play(&history);
        if let Some(violation) = verdict.violation {
            println!("{SEEDS}={seed} {}", report(history, &violation));
            failed.push(seed);
        }
        verdict.tally.into_iter().for_each(|(what, count)| *tally.entry(what).or_default() += count);
        // A long batch is worth finishing, but not when everything fails.
        if failed.len() == MOST_FAILURES {
            break;
        }
    }
    println!("seeds {seeds:?} took {:.1?}: {tally:#?}", started.elapsed());
    assert_eq!(failed, [0; 0], "these seeds break a promise");
    for (what, ceiling) in CEILINGS {
        // A few may happen in however short a batch.
        let (count, ceiling) =
            (tally.get(what).copied().unwrap_or(0), 3 + ceiling * seeds.clone().count() / 10_000);
        assert!(count <= ceiling, "{count} {what}, and the ceiling is {ceiling}");
    }
}

#[test]
fn a_seed_plays_out_the_same_every_time() {
    for history in (0..5).map(generate::history) {
        assert_eq!(world::play(&history).trace, world::play(&history).trace);
    }
}

fn report(history: History, violation: &Violation) -> String {
    let length = history.steps.len();
    let breaks_the_same_rule =
        |history: &History| world::play(history).violation.is_some_and(|found| found.rule == violation.rule);
    let shrunk = shrink::shrink(history, breaks_the_same_rule);
    let verdict = world::play(&shrunk);
    let Violation { rule, detail } = verdict.violation.as_ref().unwrap_or(violation);
    format!(
        "breaks {rule:?}: {detail}\nShrunk from {length} steps to {}:\n{:?}\n{:?}\nWhat happened:\n{}\n",
        shrunk.steps.len(),
        shrunk.setup,
        shrunk.steps,
        verdict.trace.join("\n"),
    )
}
