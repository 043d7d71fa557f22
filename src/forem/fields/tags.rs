//! The tags that Forem adds, renames and drops by itself.

use crate::content::{Content, Key, Live, Value};

pub(crate) fn was_tagged(earlier: &Content, later: &Live) -> bool {
    earlier.get(Key::Tags) == Some(&Value::Empty)
        && later.meta.published
        && !later.meta.tags.is_empty()
        && !later.declares(Key::Tags)
}
