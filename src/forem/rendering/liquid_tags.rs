//! The Liquid tags that Forem is known to have. An instance may have more.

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

impl TagKind {
    pub(crate) fn of(name: &str) -> Option<Self> {
        let known = [
            (EMBEDS, Self::Embed),
            (BLOCKS, Self::Block),
            (OTHER_INLINE, Self::Inline),
            (DISABLED, Self::Disabled),
        ];
        known
            .into_iter()
            .find_map(|(names, kind)| names.split(' ').any(|known| known == name).then_some(kind))
    }
}
