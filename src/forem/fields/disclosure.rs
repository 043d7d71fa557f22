//! The AI disclosure level. Forem stores each of many synonyms as its level, and refuses a word that is none.

pub(crate) const AI_LEVELS: [&str; 4] = [UNDISCLOSED, "no_ai", "some_ai", "fully_autonomous"];
/// Also what an instance without the feature answers to every level.
const UNDISCLOSED: &str = "not_disclosed";
const SYNONYMS_OF_UNDISCLOSED: [&str; 12] = [
    "0",
    "default",
    "false",
    "n/a",
    "na",
    "nil",
    "not_specified",
    "null",
    "undisclosed",
    "unknown",
    "unspecified",
    "unstated",
];

/// Whether the server has taken the level that was `sent`, given that it answers with `stored`.
pub(crate) fn is_level_stored(sent: &str, stored: &str) -> bool {
    match AI_LEVELS.contains(&sent) {
        true => sent == stored,
        false => (stored == UNDISCLOSED) == SYNONYMS_OF_UNDISCLOSED.contains(&sent),
    }
}
