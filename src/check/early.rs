//! Keys that say "not yet" to a site or to another tool, and that DEV would ignore.

use jiff::{Timestamp, tz::TimeZone};

use super::{Occasion, Subject, findings::Findings};
use crate::{
    Problem, Severity,
    content::{DATE_KEYS, Entry, Key, Node, Value, parse_date},
    text::pattern,
};

/// Names for the time of publication, without punctuation.
const TIME_KEYS: &str = "publishat publishon publishtime publisheddate publishedon publicationdate schedule scheduled \
    scheduleat scheduledat scheduledfor scheduledate releasedate";

pub(crate) fn check(&Subject { file, occasion, now, .. }: &Subject, findings: &mut Findings) {
    let content = &file.content;
    let severity = match occasion {
        _ if !content.is_published() => return,
        Occasion::Update(_, live) if live.meta.published_at.is_some_and(|time| time <= now) => return,
        Occasion::Update(write, live)
            if live.meta.published && !write.fields.contains_key(&Key::PublishedAt) =>
        {
            return;
        }
        // The article may have been out for years.
        Occasion::Offline => Severity::Warning,
        Occasion::Create(_) | Occasion::Update(..) => Severity::Error,
    };
    if let Some(cause) = file.source.withheld {
        let message = format!("the site may not serve this page, so it is held back from DEV: {cause}");
        let hint = "Bring it out on the site first, or write `published: false` under `devto`.";
        return findings
            .at_key(Key::Published.name(), Problem { severity, ..Problem::error("early", message, hint) });
    }
    let is_scheduled = content.get(Key::PublishedAt).and_then(Value::as_time).is_some();
    for Entry { key, value, .. } in
        file.source.document.entries().iter().filter(|entry| !entry.value.is_empty())
    {
        let is_early = !is_scheduled && is_time_to_come(key, value, file.source.is_page(), now);
        let (message, hint) = if key.eq_ignore_ascii_case("draft") && value.flag() == Some(true) {
            (
                format!("`{key}` says that it is a draft, and DEV would publish it"),
                "Remove that line, or write `published: false`.",
            )
        } else if is_early {
            let hint = "To schedule it, write `published_at: 2030-01-31 09:00 +0100`. To publish now, remove this line.";
            (format!("DEV does not read `{key}`, and would publish the article at once"), hint)
        } else {
            continue;
        };
        findings.at_key(key, Problem { severity, ..Problem::error("early", message, hint) });
    }
}

fn is_time_to_come(key: &str, value: &Node, is_page: bool, now: Timestamp) -> bool {
    let is_date = DATE_KEYS.iter().any(|known| known.eq_ignore_ascii_case(key));
    if value.flag() == Some(false) || !(is_date || means_the_time(key)) {
        return false;
    }
    let text = value.text().unwrap_or_default().trim();
    if let Some(time) = parse_date(text) {
        // A page is scheduled by the date that counts for its site.
        return time > now && !(is_date && is_page);
    }
    // Of a time that cannot be read, the year may still tell.
    match pattern!(r"(?-u)\b[12][0-9]{3}\b").find(text).and_then(|year| year.as_str().parse::<i16>().ok()) {
        Some(year) => year - now.to_zoned_datetime(TimeZone::UTC).year() >= i16::from(is_date),
        None => key.to_lowercase().ends_with("at"),
    }
}

fn means_the_time(key: &str) -> bool {
    let letters = key.to_lowercase().replace(['_', '-', ' '], "");
    let is_near =
        |name: &str| name.len().abs_diff(letters.len()) <= 1 && strsim::osa_distance(name, &letters) <= 1;
    !key.eq_ignore_ascii_case(Key::PublishedAt.name())
        && (is_near("publishedat")
            || is_near("publishdate")
            || TIME_KEYS.split(' ').any(|name| name == letters))
}
