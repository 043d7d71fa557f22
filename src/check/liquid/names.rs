//! The Liquid tags of the user's Forem.

use crate::{forem::TagKind, source::CheckConfig};

/// The config comes first, since it describes the user's own instance.
pub(crate) fn kind_of(name: &str, config: &CheckConfig) -> Option<TagKind> {
    let configured = [(&config.liquid_blocks, TagKind::Block), (&config.liquid_tags, TagKind::Inline)];
    let configured =
        configured.into_iter().find_map(|(names, kind)| names.iter().any(|n| n == name).then_some(kind));
    configured.or_else(|| TagKind::of(name))
}

/// A part of a disabled tag, or a known tag in other letter case.
pub(crate) fn is_misplaced(name: &str, config: &CheckConfig) -> bool {
    ["else", "elsif", "when", "liquid"].contains(&name) || kind_of(&name.to_lowercase(), config).is_some()
}
