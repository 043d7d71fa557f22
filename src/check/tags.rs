//! How many tags Forem takes, and what they may be made of.

use super::{Subject, findings::Findings};
use crate::{
    Problem,
    content::{Key, Value},
    text::pattern,
};

const MOST: usize = 4;
const LONGEST: usize = 30;

pub(crate) fn check(Subject { file, occasion, .. }: &Subject, findings: &mut Findings) {
    let mut report = |problem| findings.in_field(Key::Tags, problem);
    let mut stored = Vec::new();
    for typed in file.content.get(Key::Tags).map_or(&[][..], Value::as_list) {
        // Forem deletes `#` from a `tags:` line, and refuses it anywhere else.
        let loses_hash = typed.contains('#') && !occasion.bypasses_front_matter(Key::Tags);
        let tag = if loses_hash { typed.replace('#', "") } else { typed.clone() };
        if !tag.chars().all(is_letter_or_digit) {
            let message = format!("the tag `{typed}` holds more than letters and digits");
            report(Problem::error("tags", message, respelling(&tag)));
        } else if tag.chars().count() > LONGEST {
            let message = format!("the tag `{typed}` is longer than {LONGEST} characters");
            report(Problem::error("tags", message, "Shorten it."));
        } else if loses_hash {
            let message = format!("DEV reads the tag `{typed}` as `{tag}`");
            report(Problem::warning("tags", message, "Spell it out, as in `csharp`."));
        }
        stored.push(tag);
    }
    stored.sort_unstable();
    stored.dedup();
    if stored.len() > MOST {
        let message = format!("there are {} tags, and DEV takes {MOST}", stored.len());
        report(Problem::error("tags", message, format!("Remove {}.", stored.len() - MOST)));
    }
}

fn respelling(tag: &str) -> String {
    let joined: String = tag.chars().filter(|&c| is_letter_or_digit(c)).collect();
    match joined.is_empty() {
        true => "Remove it.".to_owned(),
        false if tag.contains(' ') => format!("Write `{joined}`, or put commas between tags."),
        false => format!("Write it like `{joined}`."),
    }
}

fn is_letter_or_digit(c: char) -> bool {
    // `char::is_numeric` also takes `²` and `½`. Hardly any tag gets as far as compiling this.
    c.is_alphabetic()
        || c.is_ascii_digit()
        || (c.is_numeric() && pattern!(r"\d").is_match(c.encode_utf8(&mut [0; 4])))
}
