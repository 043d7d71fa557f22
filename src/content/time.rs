//! Times as people type them.

use jiff::tz::TimeZone;
use jiff::{
    Timestamp,
    civil::{Date, Time},
};

use crate::text::pattern;

/// Where sites and other tools keep the date of an article.
pub(crate) const DATE_KEYS: [&str; 4] = ["date", "publishDate", "pubDate", "pubDatetime"];

/// A time in any of the usual spellings that name a time zone, to the second.
pub fn parse_time(text: &str) -> Option<Timestamp> {
    let text = text.trim().to_ascii_uppercase().replace("UTC", "Z").replace("GMT", "Z");
    let (date, rest) = text.split_once(['T', ' '])?;
    let rest: String = rest.split_whitespace().collect::<String>().replace("Z+", "+").replace("Z-", "-");
    let (clock, zone) = rest.split_at(rest.find(['Z', '+', '-'])?);
    let (sign, offset) = zone.split_at(1);
    let padded =
        |time: &str| format!("{}{time}", if time.find(':').unwrap_or(time.len()) == 1 { "0" } else { "" });
    let on_the_dial =
        ["%I%p", "%I:%M%p", "%I:%M:%S%p"].iter().find_map(|form| Time::strptime(form, clock).ok());
    let clock = on_the_dial.map_or_else(|| padded(clock), |clock| clock.to_string());
    let time: Timestamp =
        format!("{}T{clock}{sign}{}", date.replace('/', "-"), padded(offset)).parse().ok()?;
    Timestamp::from_second(time.as_second()).ok()
}

/// Like [`parse_time`], where a time without a zone is one on this machine's clock.
pub(crate) fn parse_local_time(text: &str) -> Option<Timestamp> {
    parse_time_in(text, &TimeZone::system())
}

fn parse_time_in(text: &str, zone: &TimeZone) -> Option<Timestamp> {
    parse_time(text).or_else(|| {
        let on_the_clock = parse_time(&format!("{text}Z"))?.to_zoned_datetime(TimeZone::UTC).datetime();
        Some(on_the_clock.to_zoned_datetime(zone.clone()).ok()?.timestamp())
    })
}

/// Also as mail and Go write a time.
pub(crate) fn parse_site_time(text: &str, zone: &TimeZone) -> Option<Timestamp> {
    let as_in_mail = || Some(jiff::fmt::rfc2822::parse(text).ok()?.timestamp());
    parse_time_in(&pattern!(r"([+-][0-9]{4}) [A-Z]+$").replace(text, "$1"), zone).or_else(as_in_mail)
}

/// Like [`parse_local_time`], where a day alone stands for its start.
pub(crate) fn parse_date(text: &str) -> Option<Timestamp> {
    parse_date_in(text, &TimeZone::system())
}

pub(crate) fn parse_date_in(text: &str, zone: &TimeZone) -> Option<Timestamp> {
    parse_site_time(text, zone)
        .or_else(|| Some(day_of(text)?.to_zoned_datetime(zone.clone()).ok()?.timestamp()))
}

/// As in `2030-01-31 09:00 +0100`, in this machine's zone.
pub(crate) fn local_time(time: Timestamp) -> String {
    let form = if time.as_second() % 60 == 0 { "%Y-%m-%d %H:%M %z" } else { "%Y-%m-%d %H:%M:%S %z" };
    time.to_zoned_datetime(TimeZone::system()).strftime(form).to_string()
}

/// The day that `text` starts with, as `2030-01-31`, `January 31, 2030` or `31 Jan 2030`.
pub(crate) fn day_of(text: &str) -> Option<Date> {
    let in_numbers = || {
        let mut numbers = text.split(|c: char| !c.is_ascii_digit());
        let year = numbers.next().filter(|year| year.len() == 4)?.parse().ok()?;
        Date::new(year, numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?).ok()
    };
    in_numbers().or_else(|| {
        let words = pattern!(r"(?i-u)^(?:[a-z]+,? )?(?:([0-9]{1,2})[a-z]{0,2} ([a-z]{3})[a-z]*|([a-z]{3})[a-z]*\.? ([0-9]{1,2})[a-z]{0,2}),? ([0-9]{4})");
        let mut spelt = String::new();
        words.captures(text)?.expand("$1$4 $2$3 $5", &mut spelt);
        Date::strptime("%d %b %Y", spelt).ok()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_day_may_be_in_words() {
        for text in
            ["2030/7/8 9:00", "Jul 08 2030", "July 8th, 2030", "8 JULY 2030", "Mon, 08 Jul 2030 09:00:00 GMT"]
        {
            assert_eq!(day_of(text), Some(jiff::civil::date(2030, 7, 8)), "{text}");
        }
        assert_eq!(["07/08/2030", "Spring 2030", "top 10 2030"].map(day_of), [None; 3]);
    }

    #[test]
    fn a_time_needs_its_zone() {
        for text in [
            "2030-01-02T08:00:00Z",
            "2030-01-02 8:00 UTC",
            "2030-01-02 03:00 -0500",
            "2030/01/02 09:00:00 +01:00",
            "2030-01-02 1:30 pm GMT+5:30",
            "2030-01-02 12 AM UTC-8",
            "2030-01-02t08:00:00.250z",
        ] {
            assert_eq!(
                parse_time(text).map(|time| time.to_string()).as_deref(),
                Some("2030-01-02T08:00:00Z"),
                "{text}"
            );
        }
        assert_eq!(parse_time("2030-01-02 08:00"), None);
        assert_eq!(parse_time("2030-01-02"), None);
    }
}
