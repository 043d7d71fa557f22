//! Cutting a failing history down to the steps that matter.

use crate::history::{History, Setup, Step};

/// Takes things away for as long as `still_fails`.
pub fn shrink(mut history: History, still_fails: impl Fn(&History) -> bool) -> History {
    let (mut next, mut tried) = (0, 0);
    loop {
        let mut candidates = simpler(&history);
        if tried >= candidates.len() {
            return history;
        }
        let candidate = candidates.swap_remove(next % candidates.len());
        if still_fails(&candidate) {
            (history, tried) = (candidate, 0);
        } else {
            (next, tried) = (next + 1, tried + 1);
        }
    }
}

/// Every history with one step, one mishap or one complication less.
fn simpler(history: &History) -> Vec<History> {
    let mut found = Vec::new();
    let mut add = |change: &dyn Fn(&mut History)| {
        found.push(history.clone());
        change(found.last_mut().unwrap());
    };
    for (index, step) in history.steps.iter().enumerate().rev() {
        add(&|history| _ = history.steps.remove(index));
        if let Step::Byline(at, command, mishaps) = step {
            for dropped in 0..mishaps.len() {
                let fewer = [&mishaps[..dropped], &mishaps[dropped + 1..]].concat();
                add(&|history| history.steps[index] = Step::Byline(*at, *command, fewer.clone()));
            }
        }
    }
    let plainer: [fn(&mut Setup); 10] = [
        |setup| setup.push = false,
        |setup| setup.rate_limits = false,
        |setup| setup.manual_jobs = false,
        |setup| setup.small_pages = false,
        |setup| setup.settles_by_pull = false,
        |setup| setup.articles.iter_mut().for_each(|shape| shape.fence = false),
        |setup| setup.articles.iter_mut().for_each(|shape| shape.described = false),
        |setup| setup.articles.iter_mut().for_each(|shape| shape.image = false),
        |setup| setup.articles.iter_mut().for_each(|shape| shape.link = false),
        |setup| _ = setup.articles.pop(),
    ];
    for change in plainer {
        let mut setup = history.setup.clone();
        change(&mut setup);
        if setup != history.setup {
            add(&|history| history.setup = setup.clone());
        }
    }
    found
}
