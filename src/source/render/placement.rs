//! Where the conversions of a layer stand in an edited version of its output.

use std::{collections::HashMap, ops::Range};

use super::{
    layer::{Conversion, ConversionKind, Inverse, Layer},
    pass::{Pass, Setting},
};
use crate::{
    content::references,
    text::{EditMap, line_end, line_start, lines_within, pattern, resembles},
};

/// How many new lines are tried as the new place of a construct, which keeps the search linear.
const MOST_TRIES: usize = 32;

/// The file's spelling for the bytes `span` of the edited text.
pub(crate) struct Placement {
    pub span: Range<usize>,
    pub text: String,
    /// What the file must not lose without a conflict, should `text` not render as the edited text.
    pub at_stake: Option<String>,
    pub needs_proof: bool,
}

impl Layer {
    /// Those that are to win an overlap come first.
    pub(crate) fn placements(&self, setting: &Setting, edited: &str) -> Vec<Placement> {
        let map = &EditMap::new(&self.output, edited);
        // An edit elsewhere can make an old line break one that would be joined.
        let is_new = |span: &Range<usize>| self.pass == Pass::Unwrap || map.is_edited(span);
        let escapes = self.pass.escapes(setting, edited).into_iter().filter(|(span, _)| is_new(span));
        let mut found: Vec<_> = escapes.map(|(span, text)| Placement::unproven(span, text)).collect();
        found.extend(self.place_html_lists(edited, map));
        found.extend(self.place_openings(edited, map));
        for conversion in &self.conversions {
            match conversion.kind.is_unsent() {
                true => found.extend(self.place_unsent(conversion, edited, map)),
                false => found.extend(self.place(conversion, edited, map)),
            }
        }
        found.extend(self.place_addresses(edited, map));
        found
    }

    /// Where the conversion's output stands untouched, moved or copied; or else where it was edited.
    fn place(&self, conversion: &Conversion, edited: &str, map: &EditMap) -> Vec<Placement> {
        let (typed, span) = (&self.input[conversion.input.clone()], &conversion.output);
        let output = &self.output[span.clone()];
        let copies = map
            .copies(span.start)
            .filter(|&at| edited.get(at..).is_some_and(|rest| rest.starts_with(output)));
        let mut found: Vec<_> = copies.map(|at| Placement::new(at..at + output.len(), typed)).collect();
        // What still stands in the old place of a line that has moved is there by chance.
        if found.is_empty() || !map.has_moved(span.start) {
            found.extend(map.untouched(span.clone()).map(|span| Placement::new(span, typed)));
        }
        match conversion.kind {
            ConversionKind::Construct(inverse) if found.is_empty() => {
                let in_place = self.place_edited(conversion, inverse, edited, map);
                Vec::from_iter(in_place.or_else(|| place_moved(typed, output, inverse?, edited, map)))
            }
            ConversionKind::Notation(inverse) if found.is_empty() => {
                let in_place = self.place_edited(conversion, Some(inverse), edited, map);
                let placed = in_place.or_else(|| place_moved(typed, output, inverse, edited, map));
                Vec::from_iter(placed.map(|placed| Placement { at_stake: None, ..placed }))
            }
            ConversionKind::Spelling if found.is_empty() && self.pass.is_mend() => Vec::from_iter(
                self.within_edited_word(span, edited, map).map(|span| Placement::new(span, typed)),
            ),
            _ => found,
        }
    }

    /// Where the markup at `span` stands after an edit of the word that it touches: the first from that word's start.
    fn within_edited_word(&self, span: &Range<usize>, edited: &str, map: &EditMap) -> Option<Range<usize>> {
        let markup = Some(&self.output[span.clone()]).filter(|markup| !markup.trim().is_empty())?;
        let kept = map.remaining_text(map.line(span.start).start..span.start).next_back();
        let (old, new) = kept
            .map_or((map.line(span.start).start, map.position(span.start)), |run| (run.old.end, run.new.end));
        let line_feeds = markup.matches('\n').count() + 2;
        let rest = edited[new..].split_inclusive('\n').take(line_feeds).map(str::len).sum::<usize>();
        let nth = self.output[old..span.start].matches(markup).count();
        edited[new..new + rest]
            .match_indices(markup)
            .nth(nth)
            .map(|(at, _)| new + at..new + at + markup.len())
    }

    /// `None` if the construct is gone from its place.
    fn place_edited(
        &self,
        conversion: &Conversion,
        inverse: Option<Inverse>,
        edited: &str,
        map: &EditMap,
    ) -> Option<Placement> {
        let (typed, span) = (&self.input[conversion.input.clone()], &conversion.output);
        let remains: Vec<_> = map.remaining_text(span.clone()).collect();
        let (first, end) = (remains.first()?, edited[..remains.last()?.new.end].trim_end().len());
        let start = if first.old.start == span.start { first.new.start } else { map.position(span.start) };
        let is_mostly_kept = 2 * remains.iter().map(|run| run.old.len()).sum::<usize>() > span.len();

        let inverted = inverse.and_then(|inverse| inverse(typed, &edited[start..]));
        let (span, text) = match inverted.filter(|(length, _)| start + length >= end) {
            Some((length, text)) => (start..start + length, text),
            None if is_mostly_kept => (start..end, typed.to_owned()),
            None => return None,
        };
        Some(Placement { span, text, at_stake: Some(typed.to_owned()), needs_proof: true })
    }

    /// `None` for an attribute of text that the edit has deleted.
    fn place_unsent(&self, conversion: &Conversion, edited: &str, map: &EditMap) -> Option<Placement> {
        let (typed, at) = (&self.input[conversion.input.clone()], conversion.output.start);
        if matches!(conversion.kind, ConversionKind::Title) {
            let has_heading = |text: &str| text.trim_start().starts_with("# ");
            let top = if edited.starts_with(&self.output[..at]) { at } else { 0 };
            let is_back = has_heading(edited) && !has_heading(&self.output);
            return (!is_back).then(|| Placement::unproven(top..top, typed.to_owned()));
        }
        let line = map.line(at);
        let moved = map.copies(at).next().filter(|_| map.has_moved(at) && !typed.ends_with('\n'));
        let position = match (moved, conversion.kind) {
            (Some(moved), _) => moved,
            (None, ConversionKind::Attribute) => {
                let owner = map.remaining_text(line.start..at).next_back()?;
                match at == line.end {
                    true => line_end(edited, owner.new.end),
                    false => (owner.old.end == at).then_some(owner.new.end)?,
                }
            }
            _ if at == self.output.len() => edited.len(),
            _ if typed.ends_with('\n') => {
                // A line that opens a paragraph stays with it. Any other stays with what is above.
                let opens = !typed.ends_with("\n\n") && (at == 0 || self.output[..at].ends_with("\n\n"));
                let below = map.remaining_text(line).next().filter(|_| opens);
                let position = below.map_or(map.position(at), |run| run.new.start);
                line_start(edited, position)
            }
            _ if self.pass.is_mend() && map.remaining_text(line).next().is_none() && !map.has_moved(at) => {
                return Some(on_its_own_line(typed.trim(), edited, map.position(at)));
            }
            // After a word that was changed, it stays in front of what follows.
            _ => {
                let (before, after) = (
                    self.output.floor_char_boundary(at.saturating_sub(1)),
                    self.output.ceil_char_boundary(at + 1),
                );
                let following =
                    map.untouched(at..after).filter(|_| at > 0 && map.untouched(before..at).is_none());
                following.map_or(map.position(at), |following| following.start)
            }
        };
        // A passage that is now alone on its line would take that line along.
        let (before, after) = edited.split_at(position);
        let is_alone = (before.is_empty() || before.ends_with('\n')) && after.starts_with('\n');
        let text = if is_alone && !typed.ends_with('\n') { format!("{typed}\n") } else { typed.to_owned() };
        let at_stake = matches!(conversion.kind, ConversionKind::Unsent).then(|| text.clone());
        Some(Placement { at_stake, ..Placement::new(position..position, &text) })
    }

    /// Each edited list that was sent as one line of HTML, as markdown again.
    fn place_html_lists(&self, edited: &str, map: &EditMap) -> Vec<Placement> {
        let sent =
            self.conversions.iter().find(|found| self.output[found.output.clone()].starts_with("<ol start"));
        let Some(sent) = sent.filter(|_| self.pass.is_mend()) else { return Vec::new() };
        let mark = if self.input[sent.input.clone()].contains(')') { ')' } else { '.' };
        let lists =
            pattern!(r#"(?m)^([ >]*) <ol start="([0-9]{1,9})"><li>(.*)</li></ol>$"#).captures_iter(edited);
        let respelt = lists.filter(|list| map.is_edited(&list.get_match().range())).filter_map(|list| {
            let items = list[3].split("</li><li>").zip(list[2].parse::<u64>().ok()?..);
            let lines =
                Vec::from_iter(items.map(|(item, number)| format!("{}{number}{mark} {item}", &list[1])));
            Some(Placement::new(list.get_match().range(), &lines.join("\n")))
        });
        respelt.collect()
    }

    /// The indents, markers and task boxes of the lines that the edit has added or changed, as the file spells those
    /// of the nearest line above that was mended to the same.
    fn place_openings(&self, edited: &str, map: &EditMap) -> Vec<Placement> {
        let mut spellings: HashMap<String, Vec<(usize, Opening)>> = HashMap::new();
        for Conversion { input, output, .. } in self.conversions.iter().filter(|_| self.pass.is_mend()) {
            let start = line_start(&self.output, output.end);
            let (sent, typed) = (
                Opening::at(&self.output, start),
                Opening::at(&self.input, line_start(&self.input, input.end)),
            );
            if output.start >= start && output.end <= start + sent.length() {
                spellings.entry(sent.shape()).or_default().push((map.position(start), typed));
            }
        }
        let lines =
            lines_within(edited, 0..edited.len()).filter(|line| !spellings.is_empty() && map.is_edited(line));
        let respelt = lines.filter_map(|line| {
            let sent = Opening::at(edited, line.start);
            let known = spellings.get(&sent.shape())?;
            let (_, typed) = &known[known.partition_point(|(at, _)| *at <= line.start).saturating_sub(1)];
            Some(Placement::new(line.start..line.start + sent.length(), &sent.spelt_like(typed)))
        });
        respelt.collect()
    }

    /// The links and images that the edit has added or moved, where the file has a spelling for the address.
    fn place_addresses(&self, edited: &str, map: &EditMap) -> Vec<Placement> {
        let spellings: HashMap<&str, &str> = (self.conversions.iter().rev())
            .map(|found| (&self.output[found.output.clone()], &self.input[found.input.clone()]))
            .collect();
        let found =
            references(edited, |found| spellings.contains_key(found.address) && map.is_edited(&found.span));
        found.into_iter().map(|found| Placement::new(found.span, spellings[found.address])).collect()
    }
}

/// A comment whose line the edit has deleted or written anew, as a block of its own at or below `at`.
fn on_its_own_line(comment: &str, edited: &str, at: usize) -> Placement {
    let opens_block = at == 0 || edited[..at].ends_with("\n\n");
    let start = if opens_block { Some(at) } else { edited[at..].find("\n\n").map(|gap| at + gap + 2) };
    match start {
        Some(start) => {
            let text = format!("{comment}\n\n");
            Placement { at_stake: Some(text.clone()), ..Placement::new(start..start, &text) }
        }
        None => Placement::unproven(edited.len()..edited.len(), format!("\n{comment}\n")),
    }
}

/// What stands before the content of a line.
struct Opening<'t> {
    indent: &'t str,
    number: &'t str,
    marker: &'t str,
    task: &'t str,
}

impl<'t> Opening<'t> {
    fn at(text: &'t str, start: usize) -> Self {
        let opening =
            pattern!(r"^([ \t>]*)(?:([0-9]*)([-*+.)] +)(\[[ xX]\] |[☐☑] )?)?").captures(&text[start..]);
        let part = |nth| opening.as_ref().and_then(|found| found.get(nth)).map_or("", |part| part.as_str());
        Self { indent: part(1), number: part(2), marker: part(3), task: part(4) }
    }

    fn length(&self) -> usize {
        self.indent.len() + self.number.len() + self.marker.len() + self.task.len()
    }

    /// The same for each line at its level of one list.
    fn shape(&self) -> String {
        [self.indent, self.marker, if self.task.is_empty() { "" } else { "task" }].concat()
    }

    fn spelt_like(&self, typed: &Self) -> String {
        let task = match self.task {
            "☐ " if typed.task.starts_with('[') => "[ ] ",
            "☑ " if typed.task.starts_with('[') => "[x] ",
            other => other,
        };
        [
            typed.indent,
            self.number,
            if self.marker.is_empty() || typed.marker.is_empty() { self.marker } else { typed.marker },
            task,
        ]
        .concat()
    }
}

/// A construct that the edit has both moved and changed.
fn place_moved(
    typed: &str,
    output: &str,
    inverse: Inverse,
    edited: &str,
    map: &EditMap,
) -> Option<Placement> {
    let opening = &output[..output.floor_char_boundary(2)];
    let starts = map.new_lines().filter(|&start| edited[start..].starts_with(opening));
    starts.take(MOST_TRIES).find_map(|start| {
        let (length, text) = inverse(typed, &edited[start..])?;
        resembles(output, &edited[start..start + length])
            .then(|| Placement::new(start..start + length, &text))
    })
}

impl Placement {
    fn new(span: Range<usize>, text: &str) -> Self {
        Self { span, text: text.to_owned(), at_stake: None, needs_proof: true }
    }

    pub(crate) fn unproven(span: Range<usize>, text: String) -> Self {
        Self { span, text, at_stake: None, needs_proof: false }
    }
}
