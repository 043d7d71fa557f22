//! Cuts text into tokens. The tokens of a text always concatenate to that text.

use std::ops::Range;

use unicode_width::UnicodeWidthChar;

const ABBREVIATIONS: [&str; 9] = ["e.g", "i.e", "vs", "cf", "Dr", "Mr", "Mrs", "Ms", "Prof"];

/// Lines, each with its line feed.
pub(crate) fn lines(text: &str) -> Vec<&str> {
    text.split_inclusive('\n').collect()
}

/// Where the line that holds the byte `at` starts.
pub(crate) fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |newline| newline + 1)
}

/// Where that line ends, before its line feed.
pub(crate) fn line_end(text: &str, at: usize) -> usize {
    text[at..].find('\n').map_or(text.len(), |newline| at + newline)
}

/// The part of each line that lies in `span`, without line feeds.
pub(crate) fn lines_within(text: &str, span: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    text[span.clone()].split_inclusive('\n').scan(span.start, |start, line| {
        let found = *start..*start + line.trim_end_matches('\n').len();
        *start += line.len();
        Some(found)
    })
}

/// Sentences, and the gaps between them. A line end also ends a sentence.
pub(crate) fn sentences(text: &str) -> Vec<&str> {
    tokens(text, |rest, _| sentence_len(rest)).collect()
}

/// Words, gaps and single other characters. Scripts written without spaces go by the character.
pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    tokens(text, |rest, first| {
        if is_letter(first) {
            run_len(rest, |c| is_letter(c) || matches!(c, '\'' | '’'))
        } else {
            first.len_utf8()
        }
    })
}

pub(crate) fn is_word(token: &str) -> bool {
    token.starts_with(char::is_alphanumeric)
}

pub(crate) fn is_blank(token: &str) -> bool {
    token.trim_start().is_empty()
}

/// Line feeds and runs of spaces are tokens; `token_len` measures the others.
fn tokens(mut text: &str, token_len: impl Fn(&str, char) -> usize) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let len = match text.chars().next()? {
            '\n' => 1,
            first if first.is_whitespace() => run_len(text, |c| c.is_whitespace() && c != '\n'),
            first => token_len(text, first),
        };
        let (token, rest) = text.split_at(len);
        text = rest;
        Some(token)
    })
}

fn run_len(text: &str, belongs: impl Fn(char) -> bool) -> usize {
    text.find(|c| !belongs(c)).unwrap_or(text.len())
}

/// Part of a word in a script that uses spaces. Combining marks have no width.
fn is_letter(c: char) -> bool {
    match c.width() {
        Some(0) => !c.is_whitespace(),
        Some(1) => c.is_alphanumeric(),
        _ => false,
    }
}

fn sentence_len(text: &str) -> usize {
    for (at, c) in text.char_indices() {
        let end = || at + c.len_utf8() + run_len(&text[at + c.len_utf8()..], is_closer);
        match c {
            '\n' => return at,
            '。' | '！' | '？' | '｡' => return end(),
            '.' | '!' | '?' | '…' | '।' | '؟' => {
                let end = end();
                if text[end..].starts_with(char::is_whitespace) && can_end_sentence(&text[..at]) {
                    return end;
                }
            }
            _ => {}
        }
    }
    text.len()
}

fn is_closer(c: char) -> bool {
    matches!(c, '"' | '\'' | '”' | '’' | '»' | ')' | ']' | '*' | '_' | '」' | '』' | '）')
}

/// Rules out list numbers, abbreviations and operators such as the one in `a ? b : c`.
fn can_end_sentence(before_stop: &str) -> bool {
    let last_word = before_stop.rsplit([' ', '(']).next().unwrap_or_default();
    let is_list_number = before_stop.len() <= 9 && before_stop.bytes().all(|b| b.is_ascii_digit());
    !(last_word.is_empty() || is_list_number || ABBREVIATIONS.contains(&last_word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sentences_end_at_stops_but_not_at_lookalikes() {
        assert_eq!(
            sentences("1. Use v1.2, e.g. now. **Why?** a ? b\n「はい。」次。"),
            ["1. Use v1.2, e.g. now.", " ", "**Why?**", " ", "a ? b", "\n", "「はい。」", "次。"]
        );
    }

    #[test]
    fn words_keep_apostrophes_and_accents() {
        let tokens: Vec<_> = words("don't  cafe\u{301}, 日本\n").collect();
        assert_eq!(tokens, ["don't", "  ", "cafe\u{301}", ",", " ", "日", "本", "\n"]);
    }
}
