//! The order of a series' parts. DEV shows them in the order in which they were published, and cannot be told another.

use crate::{
    content::{DATE_KEYS, Key, Value, parse_date},
    source::Rendered,
    text::pattern,
};

const ORDER_KEY: &str = "series_order";

type Clue = fn(&Rendered) -> Option<Vec<i64>>;

/// What may place a part among the others, most telling first.
const CLUES: [Clue; 7] = [
    |file| Some(vec![(typed(file, ORDER_KEY)?.parse::<f64>().ok()? * 1e6) as i64]),
    |file| Some(vec![time_of(file)?]),
    |file| part_number(file.content.title()),
    |file| part_number(file.path()),
    |file| numbers(pattern!(r"(?:^|/)[0-9][^/]*(?:/(?i-u:index|readme)[^/]*)?$").find(file.path())?.as_str()),
    |file| numbers(file.content.title()),
    |file| numbers(file.path()),
];

/// Sorts `parts` by the clues that all of them have. Returns whether those tell every part from the next.
pub(crate) fn sort_parts(parts: &mut [&Rendered]) -> bool {
    let shared =
        Vec::from_iter(CLUES.into_iter().filter(|clue| parts.iter().all(|part| clue(part).is_some())));
    let place = |part: &&Rendered| Vec::from_iter(shared.iter().map(|clue| clue(part)));
    parts.sort_by_cached_key(place);
    parts.windows(2).all(|pair| place(&pair[0]) != place(&pair[1]))
}

/// Whether anything but a date or a stray number places the part.
pub(super) fn is_numbered(file: &Rendered) -> bool {
    typed(file, ORDER_KEY).is_some()
        || part_number(file.content.title()).or_else(|| part_number(file.path())).is_some()
}

fn typed<'f>(file: &'f Rendered, key: &str) -> Option<&'f str> {
    file.source.document.get(key).filter(|node| !node.is_empty())?.text().map(str::trim)
}

fn time_of(file: &Rendered) -> Option<i64> {
    let date = || parse_date(DATE_KEYS.into_iter().find_map(|key| typed(file, key))?);
    Some(file.content.get(Key::PublishedAt).and_then(Value::as_time).or_else(date)?.as_second())
}

/// A number that is called one, as in "Part 2", "part-2", "#2" or "Part II".
fn part_number(text: &str) -> Option<Vec<i64>> {
    const ROMAN: [&str; 12] = ["I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII"];
    let named = pattern!(
        r"(?-u)(?:\b(?i:part|pt|chapter|episode|ep|lesson|day|week|step)[ ._-]*|\B#)([0-9]+(?:\.[0-9]+)*|[IVX]+\b)"
    );
    let number = named.captures(text)?.get(1)?.as_str();
    numbers(number).or_else(|| Some(vec![ROMAN.into_iter().zip(1..).find(|(roman, _)| *roman == number)?.1]))
}

fn numbers(text: &str) -> Option<Vec<i64>> {
    let numbers =
        Vec::from_iter(text.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok()));
    (!numbers.is_empty()).then_some(numbers)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Source;

    /// Each part is a path and its front matter. Returns their positions in `parts`, if they have an order.
    fn order(parts: &[(&str, &str)]) -> Option<Vec<usize>> {
        let file = |(path, keys): &(&str, &str)| {
            Source::parse(path, &format!("---\n{keys}\n---\n")).unwrap().unwrap()
        };
        let files = Vec::from_iter(parts.iter().map(|part| Rendered::verbatim(&file(part).into())));
        let mut sorted = Vec::from_iter(&files);
        let position = |part: &&Rendered| parts.iter().position(|(path, _)| *path == part.path()).unwrap();
        sort_parts(&mut sorted).then(|| sorted.iter().map(position).collect())
    }

    #[test]
    fn the_most_telling_clue_that_all_parts_have_decides() {
        for parts in [
            [("a.md", "title: Part 1\nseries_order: 10"), ("b.md", "title: Part 2\nseries_order: 9")],
            [("a.md", "title: Part 1\nseries_order: 3"), ("b.md", "title: Part 2\nseries_order: 1.5")],
            [("a.md", "title: Part 1\ndate: 2020-02-01"), ("b.md", "title: Part 2\ndate: 2020-01-31 23:00")],
            [
                ("a.md", "title: A\ndate: 2020-02-01"),
                ("b.md", "title: B\npublished_at: 2020-01-01 09:00 +0100"),
            ],
            [("a.md", "title: Part 10\ndate: 2020-01-01"), ("b.md", "title: Part 2\ndate: 2020-01-01")],
            [("a.md", "title: Part 10\nseries_order: 1"), ("b.md", "title: Part 2")],
            [("a.md", "title: 5 tips (part 2)"), ("b.md", "title: 10 tricks (part 1)")],
            [("a.md", "title: Knots, Part IV"), ("b.md", "title: Knots, Part III")],
            [("10-a/index.md", "title: 5 tips"), ("2-b/index.md", "title: 10 tricks")],
            [("knots-10.md", "title: A"), ("knots-2.md", "title: B")],
        ] {
            assert_eq!(order(&parts), Some(vec![1, 0]), "{parts:?}");
        }
    }

    #[test]
    fn the_alphabet_is_no_order() {
        assert_eq!(order(&[("a.md", "title: A"), ("b.md", "title: B")]), None);
        assert_eq!(order(&[("2020/a.md", "title: Part 1"), ("2020/b.md", "title: B")]), None);
    }
}
