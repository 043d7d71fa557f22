//! The Liquid tags of the user's Forem.

use crate::source::CheckConfig;

/// A part of a disabled tag, or a known tag in other letter case.
pub(crate) fn is_misplaced(name: &str, config: &CheckConfig) -> bool {
    ["else", "elsif", "when", "liquid"].contains(&name) || config.tag_kind(&name.to_lowercase()).is_some()
}
