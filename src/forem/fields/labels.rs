//! Fenced code, and the language labels that DEV writes onto bare fences by itself.

use std::{
    cmp::Reverse,
    collections::{HashMap, HashSet, VecDeque},
    ops::Range,
};

use crate::content::body_meaning;

#[derive(Debug)]
struct Fence<'a> {
    /// What follows the fence on its opening line.
    info: Range<usize>,
    label: &'a str,
    code: &'a str,
}

/// The closed fences of `body`, found by lines as the server's labelling job finds them.
fn fences(body: &str) -> Vec<Fence<'_>> {
    let mut found = Vec::new();
    let mut open: Option<(&str, Range<usize>, usize)> = None;
    let mut offset = 0;
    for line in body.split_inclusive('\n') {
        let start = offset;
        offset += line.len();
        let text = line.trim_start_matches(' ');
        let Some(mark @ ('`' | '~')) = text.chars().next() else { continue };
        let info = text.trim_start_matches(mark).trim_end_matches(['\n', '\r']);
        let marker = &text[..text.len() - text.trim_start_matches(mark).len()];
        match &open {
            None if marker.len() >= 3 && !info.contains('`') => {
                let info_start = offset - text.len() + marker.len();
                open = Some((marker, info_start..info_start + info.len(), offset));
            }
            Some((opener, span, code_start)) if marker.starts_with(opener) && info.trim().is_empty() => {
                found.push(Fence {
                    info: span.clone(),
                    label: body[span.clone()].trim(),
                    code: &body[*code_start..start],
                });
                open = None;
            }
            _ => {}
        }
    }
    found
}

/// `body` with the labels that `live` has on the fences that `body` leaves bare.
///
/// A label that `previous`, the file's last known body, had too is the writer's own, and stays removed.
pub fn carry_labels(body: &str, live: &str, previous: &str) -> String {
    let ours = fences(body);
    if ours.iter().all(|fence| !fence.label.is_empty()) {
        return body.to_owned();
    }
    let theirs = fences(live);
    let previous = fences(previous);
    let was_bare: HashSet<_> = previous.iter().filter(|f| f.label.is_empty()).map(|f| f.code).collect();
    let was_labelled: HashSet<_> =
        previous.iter().map(|f| f.code).filter(|code| !was_bare.contains(code)).collect();

    let mut carried = String::with_capacity(body.len());
    let mut copied = 0;
    for (fence, partner) in ours.iter().zip(pair_up(&ours, &theirs)) {
        let Some(partner) = partner.map(|index| &theirs[index]) else { continue };
        if fence.label.is_empty() && !partner.label.is_empty() && !was_labelled.contains(partner.code) {
            carried += &body[copied..fence.info.start];
            carried += &live[partner.info.clone()];
            copied = fence.info.end;
        }
    }
    carried + &body[copied..]
}

/// `live` without the labels on the fences that `file` leaves bare.
pub fn drop_labels(live: &str, file: &str) -> String {
    let (theirs, ours) = (fences(live), fences(file));
    let mut dropped = String::with_capacity(live.len());
    let mut copied = 0;
    for (fence, partner) in theirs.iter().zip(pair_up(&theirs, &ours)) {
        if let Some(bare) = partner.map(|index| &ours[index]).filter(|partner| partner.label.is_empty()) {
            dropped.extend([&live[copied..fence.info.start], &file[bare.info.clone()]]);
            copied = fence.info.end;
        }
    }
    dropped + &live[copied..]
}

/// For each of `ours`, its partner in `theirs`: the fence with the same code, else the one most like it, else
/// the one in its place.
fn pair_up(ours: &[Fence], theirs: &[Fence]) -> Vec<Option<usize>> {
    let mut by_code: HashMap<&str, VecDeque<usize>> = HashMap::new();
    for (index, fence) in theirs.iter().enumerate() {
        by_code.entry(fence.code).or_default().push_back(index);
    }
    let mut partners: Vec<_> = ours.iter().map(|fence| by_code.get_mut(fence.code)?.pop_front()).collect();
    let mut unpaired: HashSet<usize> = by_code.into_values().flatten().collect();
    for (fence, like) in lookalikes(ours, theirs, &partners, &unpaired) {
        partners[fence] = partners[fence].or_else(|| unpaired.take(&like));
    }
    let mut next = 0;
    for partner in &mut partners {
        *partner = partner.or_else(|| unpaired.take(&next));
        next = partner.map_or(next, |index| index + 1);
    }
    partners
}

/// Pairs of leftover fences that share a third of their words or more, the most alike first.
fn lookalikes<'a>(
    ours: &[Fence<'a>],
    theirs: &[Fence<'a>],
    partners: &[Option<usize>],
    unpaired: &HashSet<usize>,
) -> impl Iterator<Item = (usize, usize)> + use<> {
    /// A word in more fences than this tells none apart. Ignoring it keeps the search linear.
    const MOST_HOLDERS: usize = 8;

    let words = |fence: &Fence<'a>| -> HashSet<&'a str> {
        fence.code.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect()
    };
    let mut holders: HashMap<&str, Vec<(usize, usize)>> = HashMap::new();
    for &index in unpaired {
        let words = words(&theirs[index]);
        words.iter().for_each(|word| holders.entry(word).or_default().push((index, words.len())));
    }
    holders.retain(|_, holders| holders.len() <= MOST_HOLDERS);

    let mut pairs = Vec::new();
    for fence in (0..ours.len()).filter(|&index| partners[index].is_none()) {
        let (words, mut shared) = (words(&ours[fence]), HashMap::new());
        for &holder in words.iter().filter_map(|word| holders.get(word)).flatten() {
            *shared.entry(holder).or_insert(0) += 1;
        }
        for ((like, its_words), shared) in shared {
            let percent = 200 * shared / (words.len() + its_words);
            pairs.extend((percent >= 33).then_some((Reverse(percent), fence.abs_diff(like), fence, like)));
        }
    }
    pairs.sort_unstable();
    pairs.into_iter().map(|(.., fence, like)| (fence, like))
}

/// Whether `later` is `earlier`, but for labels on fences that were bare.
pub fn same_but_for_labels(earlier: &str, later: &str) -> bool {
    let (earlier, later) = (body_meaning(earlier), body_meaning(later));
    earlier == later || carry_labels(&earlier, &later, "") == later
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_on_a_bare_fence_is_no_change() {
        assert!(same_but_for_labels("A\n```  \nls\n```\n", "A\n```shell\nls\n```"));
        assert!(!same_but_for_labels("```sh\nls\n```", "```shell\nls\n```"));
        assert!(!same_but_for_labels("```sh\nls\n```", "```\nls\n```"));
        assert!(!same_but_for_labels("```\nls\n```", "```shell\nls -l\n```"));
    }

    #[test]
    fn labels_follow_their_code_when_it_moves_or_is_edited() {
        let live = "```sh\nls\n```\n~~~rust\nlet a;\n~~~\n";
        assert_eq!(
            carry_labels("~~~\nlet a;\n~~~\n```\nls\n```\n", live, ""),
            "~~~rust\nlet a;\n~~~\n```sh\nls\n```\n"
        );
        assert_eq!(
            carry_labels("```\nls\n```\n~~~\nlet b;\n~~~\n", live, ""),
            "```sh\nls\n```\n~~~rust\nlet b;\n~~~\n"
        );
        assert_eq!(
            carry_labels("```\nnew\n```\n```\nls\n```\n", live, ""),
            "```\nnew\n```\n```sh\nls\n```\n"
        );
    }

    #[test]
    fn a_new_fence_does_not_take_the_label_of_the_edited_one_after_it() {
        let file = "```\ncargo run main\n```\n```\nfn main() { go(2) }\n```\n";
        assert_eq!(
            carry_labels(file, "```rust\nfn main() { go(1) }\n```\n", ""),
            file.replace("\nfn", "rust\nfn")
        );
    }

    #[test]
    fn a_fence_that_was_rewritten_in_place_keeps_its_label() {
        assert_eq!(carry_labels("```\npwd\n```\n", "```sh\nls\n```\n", ""), "```sh\npwd\n```\n");
    }

    #[test]
    fn the_writer_can_remove_their_own_label() {
        let labelled = "```sh\nls\n```\n";
        assert_eq!(carry_labels("```\nls\n```\n", labelled, labelled), "```\nls\n```\n");
    }
}
