//! A progress bar with the time left, and a word about long waits.

use std::{
    io::Write,
    sync::{Mutex, PoisonError},
    time::Duration,
};

use indicatif::{ProgressBar, ProgressStyle};

use crate::{forem::Progress, report::Terminal, text::printable};

/// Shorter runs are over before a bar could be read.
const FEWEST_WRITES: usize = 3;
const SHORTEST_WAIT: Duration = Duration::from_secs(3);

pub(crate) struct Meter {
    terminal: Terminal,
    bar: Mutex<Option<ProgressBar>>,
}

impl Meter {
    pub(crate) fn new(terminal: Terminal) -> Self {
        Self { terminal, bar: Mutex::default() }
    }

    pub(crate) fn show(&self, event: Progress) {
        let mut bar = self.bar.lock().unwrap_or_else(PoisonError::into_inner);
        match event {
            Progress::Writing { index, total, path } if total >= FEWEST_WRITES => {
                let bar = bar.get_or_insert_with(|| new_bar(total));
                bar.set_position(index as u64);
                bar.set_message(printable(path).into_owned());
            }
            Progress::Verifying => bar.take().iter().for_each(ProgressBar::finish_and_clear),
            Progress::Waiting { duration, reason } if duration >= SHORTEST_WAIT => {
                let note =
                    self.terminal.note(&format!("waiting {} s for {reason}", duration.as_secs_f32().ceil()));
                let say = || _ = anstream::stderr().write_all(note.as_bytes());
                bar.as_ref().map_or_else(say, |bar| bar.suspend(say));
            }
            _ => {}
        }
    }
}

/// Hidden where stderr is not a terminal.
fn new_bar(total: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("[{bar:20}] {pos}/{len}, {eta} left  {wide_msg}");
    let bar = ProgressBar::new(total as u64)
        .with_style(style.expect("the template is valid").progress_chars("=> "));
    bar.enable_steady_tick(Duration::from_millis(250));
    bar
}
