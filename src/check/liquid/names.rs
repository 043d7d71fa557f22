//! The Liquid tags that Forem is known to have. An instance may have more.

use crate::source::CheckConfig;

const DISABLED: &str = "assign break capture case cycle decrement echo for if ifchanged include increment \
    render tablerow unless";
const BLOCKS: &str = "card col collapsible cta details feature features katex offer org_lead_gate quote quotes \
    raw row runkit slides spoiler";
/// Each shows something that lives elsewhere, and so means nothing without its address or name.
const EMBEDS: &str = "asciinema bandcamp blogcast bluesky codepen codesandbox devcomment dotnetfiddle embed \
    gist github gitpitch glitch instagram jsfiddle jsitor kotlin link medium nexttech org organization parler \
    podcast poll post reddit replit slideshare soundcloud speakerdeck spotify stackblitz stackery \
    stackexchange stackoverflow tag tweet twitch twitter twitter_timeline user vimeo wikipedia youtube";
const OTHER_INLINE: &str = "# agent_session cloudrun comment continue event feed livecodes neon netlify org_lead_form \
    org_posts org_team slide state user_subscription";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TagKind {
    Disabled,
    /// Needs its `end` tag.
    Block,
    Embed,
    Inline,
}

/// The config comes first, since it describes the user's own instance.
pub(crate) fn kind_of(name: &str, config: &CheckConfig) -> Option<TagKind> {
    let configured = [(&config.liquid_blocks, TagKind::Block), (&config.liquid_tags, TagKind::Inline)];
    let known = [
        (EMBEDS, TagKind::Embed),
        (BLOCKS, TagKind::Block),
        (OTHER_INLINE, TagKind::Inline),
        (DISABLED, TagKind::Disabled),
    ];
    let configured =
        configured.into_iter().find_map(|(names, kind)| names.iter().any(|n| n == name).then_some(kind));
    configured.or_else(|| {
        known.into_iter().find_map(|(names, kind)| names.split(' ').any(|n| n == name).then_some(kind))
    })
}

/// A part of a disabled tag, or a known tag in other letter case.
pub(crate) fn is_misplaced(name: &str, config: &CheckConfig) -> bool {
    ["else", "elsif", "when", "liquid"].contains(&name) || kind_of(&name.to_lowercase(), config).is_some()
}
