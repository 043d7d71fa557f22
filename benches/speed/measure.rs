//! Wall time, processor time and memory.

use std::{
    fs,
    process::Command,
    time::{Duration, Instant},
};

use tempfile::NamedTempFile;

use crate::blog::run;

pub fn time(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

pub fn median(runs: usize, run: impl FnMut(usize) -> Duration) -> Duration {
    let mut times: Vec<_> = (0..runs).map(run).collect();
    times.sort();
    times[runs / 2]
}

pub fn wall(command: &mut Command) -> Duration {
    time(|| drop(run(command)))
}

pub struct Usage {
    /// User and system time, for one run.
    pub processor: Duration,
    pub peak_mib: f64,
}

/// Through GNU time, since a child of this process would report this process's memory as its own peak.
/// It counts in hundredths of a second, so short commands need several `runs`.
pub fn usage(command: &Command, runs: u32) -> Usage {
    usage_if_it_exits(0, command, runs)
}

pub fn usage_if_it_exits(code: i32, command: &Command, runs: u32) -> Usage {
    let report = NamedTempFile::new().unwrap();
    let mut timed = Command::new("time");
    timed.args(["-f", "%U %S %M", "-o"]).arg(report.path());
    timed.args([
        "sh",
        "-c",
        &format!("for _ in $(seq {runs}); do \"$@\"; [ $? = {code} ] || exit; done"),
        "sh",
    ]);
    timed.arg(command.get_program()).args(command.get_args()).current_dir(command.get_current_dir().unwrap());
    run(timed.env_clear().envs(command.get_envs().filter_map(|(name, value)| Some((name, value?)))));
    let numbers: Vec<f64> =
        fs::read_to_string(report.path()).unwrap().split_whitespace().map(|n| n.parse().unwrap()).collect();
    Usage {
        processor: Duration::from_secs_f64(numbers[0] + numbers[1]) / runs,
        peak_mib: numbers[2] / 1024.0,
    }
}

pub fn show(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds if seconds < 0.01 => format!("{:.1} ms", seconds * 1000.0),
        seconds if seconds < 1.0 => format!("{:.0} ms", seconds * 1000.0),
        seconds => format!("{seconds:.1} s"),
    }
}

pub fn heading(cells: &[&str]) {
    println!("| {} |\n|{}", cells.join(" | "), "---|".repeat(cells.len()));
}
