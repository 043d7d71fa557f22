//! `--format markdown`: a summary table, then the details, folded.

use super::groups::alike;
use super::{
    page::{Inline, Markdown, Section},
    terminal::Terminal,
};
use crate::{
    Error, Problem, Status,
    content::Metadata,
    ops::{PullResult, Pulled, PulledFile, Run, WriteReport},
    plan::{Abandoned, Action, Change, Difference, Note, Plan},
    text::printable,
};

const PLAIN: Terminal = Terminal { colour: false, width: 100 };

pub(crate) fn plan(plan: &Plan) -> Markdown {
    let offline = (!plan.is_live)
        .then(|| "Not live: this plan was made from the snapshots, without asking DEV.".to_owned());
    let bulk = plan.ensure_not_bulk().err().map(|error| format!("Needs allow-bulk: {}.", error.message));
    let row = |change: &Change| {
        let author = plan.author_of(change).unwrap_or_default();
        let cells = [author, change.verb(), &change.state(), &consequences(change)].map(Inline::text);
        // The title is the file's, since a draft's on DEV is private.
        let live = change.live.as_ref().map(|(live, _)| live);
        [article(&change.title, live, &change.path)].into_iter().chain(cells).collect()
    };
    let abandoned = |Abandoned { path, author, public }: &Abandoned| {
        let (article, state) = match public {
            Some(live) => (article(&live.title, Some(live), path), "stays public"),
            None => (Inline::code(path), "stays scheduled"),
        };
        [article]
            .into_iter()
            .chain([author, "file deleted", state, Abandoned::REMEDY].map(Inline::text))
            .collect()
    };
    let details = |group: Vec<&Change>| {
        let (change, others) =
            (group[0], Vec::from_iter(group[1..].iter().map(|other| printable(&other.path))));
        let same = (!others.is_empty()).then(|| format!("The same change is in {}.", others.join(", ")));
        let remedy = change.drift().map(|drift| drift.remedy(&change.path));
        diff(&change.path, &change.difference, change.live.is_none(), remedy.or(same))
    };
    Markdown {
        heading: Inline::text(&plan.summary()),
        warnings: offline.iter().chain(&bulk).map(|text| Inline::text(text)).collect(),
        columns: &["Article", "Author", "Action", "State", "Take note"],
        rows: plan.abandoned.iter().map(abandoned).chain(plan.changes.iter().map(row)).collect(),
        sections: remarks(&plan.problems, &plan.notes)
            .chain(alike(&plan.changes).into_iter().map(details))
            .collect(),
    }
}

fn article(title: &str, live: Option<&Metadata>, path: &str) -> Inline {
    Inline::link(title, &live.map(Metadata::link).unwrap_or_default()).above(&Inline::code(path))
}

/// `page`, with what concerns the keys ahead of the rest.
pub(crate) fn combined(mut page: Markdown, warnings: &[Problem], failures: &[Error]) -> Markdown {
    if !failures.is_empty() {
        page.heading = Inline::text("Incomplete. ").then(&page.heading);
    }
    let failures = verbatim("Failures", true, failures.iter().map(|error| PLAIN.error(error)).collect());
    let warnings = Vec::from_iter(warnings.iter().map(|warning| PLAIN.problem(warning)));
    page.sections.splice(..0, failures.into_iter().chain(verbatim("Skipped", true, warnings.join("\n"))));
    page
}

fn consequences(change: &Change) -> String {
    match &change.action {
        Action::Drift(drift) if drift.blocks() => format!("Blocked: it {}.", drift.cause()),
        Action::Drift(drift) => format!("It {}.", drift.cause()),
        Action::Write { cautions, overwrites_drift, .. } => {
            let warning = overwrites_drift.then(|| "Overwrites changes made on DEV.".to_owned());
            let cautions = cautions.iter().map(|caution| format!("Cannot be undone: {caution}."));
            let mended = change.mends().map(|mends| format!("Mended: {mends}."));
            warning.into_iter().chain(cautions).chain(mended).collect::<Vec<_>>().join(" ")
        }
    }
}

pub(crate) fn check(summary: &str, problems: &[Problem]) -> Markdown {
    let row = |problem: &Problem| {
        let line = problem.location.as_ref().map(|at| format!(":{}", at.line)).unwrap_or_default();
        let severity = if problem.is_error() { "error" } else { "warning" };
        vec![
            Inline::code(&format!("{}{line}", problem.path)),
            Inline::text(severity),
            Inline::code(problem.rule),
        ]
    };
    Markdown {
        heading: Inline::text(summary),
        columns: &["Where", "Severity", "Rule"],
        rows: problems.iter().map(row).collect(),
        sections: remarks(problems, &[]).collect(),
        ..Markdown::default()
    }
}

pub(crate) fn run(run: &Run) -> Markdown {
    let row = |write: &WriteReport| {
        let action = if write.is_create { "create" } else { "update" };
        let rev = write.rev.as_ref().map(|rev| Inline::code(rev.as_str())).unwrap_or_default();
        let address = write.live.as_ref().map(Metadata::link).unwrap_or_default();
        let address = Inline::link(address.split_once("://").map_or("", |(_, rest)| rest), &address);
        vec![
            Inline::code(&write.path),
            Inline::text(action),
            Inline::text(&write.outcome.to_string()),
            address,
            rev,
        ]
    };
    let stopped = run.stopped.as_ref().map(|error| PLAIN.error(error)).unwrap_or_default();
    let is_trouble = run.status() != Status::Done;
    Markdown {
        heading: Inline::text(&run.summary()),
        columns: &["Article", "Action", "Outcome", "Address", "Revision"],
        rows: run.writes.iter().map(row).collect(),
        sections: Vec::from_iter(verbatim("Details", is_trouble, PLAIN.run(run) + &stopped)),
        ..Markdown::default()
    }
}

pub(crate) fn pulled(pulled: &Pulled) -> Markdown {
    let row = |file: &PulledFile| {
        let result = match file.result {
            PullResult::Merged => "merged",
            PullResult::Kept => "kept",
            PullResult::Conflict => "conflict: settle the marked lines before you merge",
        };
        vec![Inline::code(&file.path), Inline::text(result)]
    };
    let diffs = pulled.files.iter().map(|file| diff(&file.path, &file.difference, false, None));
    Markdown {
        heading: Inline::text(&pulled.summary()),
        columns: &["Article", "Result"],
        rows: pulled.files.iter().map(row).collect(),
        sections: remarks(&pulled.problems, &pulled.notes).chain(diffs).collect(),
        ..Markdown::default()
    }
}

fn remarks(problems: &[Problem], notes: &[Note]) -> impl Iterator<Item = Section> + use<> {
    let problems: Vec<_> = problems.iter().map(|problem| PLAIN.problem(problem)).collect();
    verbatim("Problems", true, problems.join("\n")).into_iter().chain(verbatim(
        "Notes",
        true,
        PLAIN.notes(notes),
    ))
}

fn verbatim(title: &str, is_open: bool, text: String) -> Option<Section> {
    (!text.is_empty()).then(|| Section { title: Inline::text(title), is_open, language: "text", text })
}

fn diff(path: &str, difference: &Difference, is_new: bool, advice: Option<String>) -> Section {
    let mut lines: Vec<_> = advice.into_iter().chain(difference.withheld_notice()).collect();
    for change in &difference.fields {
        let line = |sign, value| printable(&format!("{sign} {}: {value}", change.field)).into_owned();
        lines.extend(change.from.as_ref().filter(|_| !is_new).map(|from| line('-', from)));
        lines.push(line('+', &change.to));
    }
    lines.extend(difference.body.as_ref().map(|body| body.for_code_block(PLAIN.width)));
    Section { title: Inline::code(path), is_open: false, language: "diff", text: lines.join("\n") }
}
