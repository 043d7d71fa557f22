//! Updates that make the same change, such as a new footer, and so are shown once.

use std::collections::HashMap;

use crate::plan::{Action, Change};

/// Fewer are easier to read one by one.
const FEWEST: usize = 3;

/// In order of each group's first change.
pub(super) fn alike(changes: &[Change]) -> Vec<Vec<&Change>> {
    let mut groups = HashMap::<_, Vec<_>>::new();
    for change in changes {
        groups.entry(substance(change).ok_or(&change.path)).or_default().push(change);
    }
    let (mut groups, few): (Vec<_>, Vec<_>) = groups.into_values().partition(|group| group.len() >= FEWEST);
    groups.extend(few.into_iter().flatten().map(|change| vec![change]));
    groups.sort_by_key(|group| &group[0].path);
    groups
}

/// All that is shown of an update, but for the unchanged lines around its edits and their numbers.
fn substance(change: &Change) -> Option<String> {
    let Action::Write { cautions, overwrites_drift: false, .. } = &change.action else { return None };
    let (difference, diff) = (&change.difference, change.difference.body.as_ref().map(|body| body.unified()));
    let lines =
        Vec::from_iter(diff.iter().flat_map(|diff| diff.lines()).filter(|line| line.starts_with(['+', '-'])));
    (change.live.is_some() && difference.withheld.is_empty())
        .then(|| format!("{:?}", (&difference.fields, lines, cautions, &change.mended)))
}
