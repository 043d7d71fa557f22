//! Redcarpet's blocks as HTML. Its line feeds matter, since Forem reads the result as markdown again.

use super::{
    super::{
        anchor::anchor_of_text,
        blocks::{Block, Leaf, blocks},
        definitions::Definitions,
        lines::{Line, Lines},
    },
    LINE, escaped,
    inline::Inline,
    sanitizer::text_of,
};

pub(super) fn to_html(text: &Lines, origin: &str) -> String {
    let (definitions, lines) = Definitions::take(text);
    let mut inline = Inline::new(&definitions, origin);
    let mut html = render(&lines, &mut inline);
    let mut notes = Vec::new();
    // A footnote may cite another.
    while let Some(label) = inline.cited.get(notes.len()) {
        let (number, note) = (notes.len() + 1, &definitions.footnotes[label]);
        let back = format!("&nbsp;<a href=\"#fnref{number}\">&#8617;</a></p>");
        notes.push(format!(
            "\n<li id=\"fn{number}\">\n{}</li>\n",
            render(note, &mut inline).replacen("</p>", &back, 1)
        ));
    }
    if !notes.is_empty() {
        html += &format!("\n<hr>\n<ol>\n{}\n</ol>\n", notes.concat());
    }
    html
}

fn render(lines: &[Line], inline: &mut Inline) -> String {
    let (mut html, mut open) = (String::new(), Vec::new());
    for block in blocks(lines) {
        let starts_container = html.is_empty() || html.ends_with("<li>") || html.ends_with("<blockquote>\n");
        let gap = if starts_container { "" } else { "\n" };
        let tag = match block {
            Block::Quote => "blockquote",
            Block::List { is_numbered: true } => "ol",
            Block::List { is_numbered: false } => "ul",
            Block::Item => {
                open.push("li");
                html += "<li>";
                continue;
            }
            Block::End => {
                let tag = open.pop().unwrap_or_default();
                if tag == "li" {
                    html.truncate(html.trim_end_matches('\n').len());
                }
                html += &format!("</{tag}>\n");
                continue;
            }
            Block::Leaf(kind, lines) => {
                html += &format!("{gap}{}\n", leaf(kind, &lines, inline));
                continue;
            }
            Block::Unsure => continue,
        };
        open.push(tag);
        html += &format!("{gap}<{tag}>\n");
    }
    html
}

fn leaf(kind: Leaf, lines: &[Line], inline: &mut Inline) -> String {
    let number = lines.iter().find_map(|line| line.number);
    let at = number.map(|number| format!(" {LINE}=\"{number}\"")).unwrap_or_default();
    match kind {
        Leaf::Html => joined(lines),
        Leaf::Rule => format!("<hr{at}>"),
        // The item's tag is written already, so an empty element holds its line.
        Leaf::TightText if number.is_some() => format!("<span{at}></span>{}", inline.render(&joined(lines))),
        Leaf::TightText => inline.render(&joined(lines)),
        Leaf::Text => {
            format!("<p{at}>{}</p>", inline.render(&joined(lines)).trim_ascii_start().replace('\n', "<br>\n"))
        }
        Leaf::Heading => heading(lines, &at, inline),
        Leaf::Code => code(lines, &at),
        Leaf::Table => table(lines, &at, inline),
    }
}

fn heading(lines: &[Line], at: &str, inline: &mut Inline) -> String {
    let text = lines[0].text;
    let (level, text) = match lines.get(1) {
        Some(underline) => (if underline.text.starts_with('=') { 1 } else { 2 }, text),
        None => {
            let level = text.bytes().take_while(|&byte| byte == b'#').count().min(6);
            (level, text[level..].trim_end_matches('#').trim_matches(' '))
        }
    };
    if text.is_empty() {
        return String::new();
    }
    let title = inline.render(text);
    let anchor = anchor_of_text(text_of(&title));
    format!("<h{level}{at}>\n  <a name=\"{anchor}\" href=\"#{anchor}\">\n  </a>\n  {title}\n</h{level}>")
}

fn code(lines: &[Line], at: &str) -> String {
    let (language, code) = match lines[0].opens_fence() {
        Some(fence) => {
            let is_closed = lines.len() > 1 && lines[lines.len() - 1].closes_fence(fence);
            let language = lines[0].text.trim()[fence.len()..].trim_matches([' ', '{', '}']);
            (language, joined(&lines[1..lines.len() - usize::from(is_closed)]))
        }
        None => {
            let unindented = Vec::from_iter(lines.iter().map(|line| line.after(line.indent().min(4))));
            ("", joined(&unindented).trim_end_matches('\n').to_owned())
        }
    };
    format!(
        "<pre{at} data-lang=\"{}\"><code>{}\n</code></pre>\n",
        escaped(&language.to_lowercase()),
        escaped(&code)
    )
}

fn table(lines: &[Line], at: &str, inline: &mut Inline) -> String {
    fn cells(row: &str) -> impl Iterator<Item = &str> {
        row.strip_prefix('|').unwrap_or(row).split('|').map(str::trim_ascii)
    }
    let head = lines[0].text.trim_end();
    let columns = cells(head.strip_suffix('|').unwrap_or(head)).count();
    let rule = lines[1].text.replace('+', "|");
    let sides =
        cells(&rule).take(columns).map(|dashes| match (dashes.starts_with(':'), dashes.ends_with(':')) {
            (true, true) => " data-align=\"center\"",
            (false, true) => " data-align=\"right\"",
            _ => "",
        });
    let sides = Vec::from_iter(sides);
    let mut row = |tag: &str, line: &Line| {
        let cells = sides.iter().zip(cells(line.text).chain(std::iter::repeat("")));
        let cells = cells.map(|(side, cell)| format!("<{tag}{side}>{}</{tag}>\n", inline.render(cell)));
        format!("<tr>\n{}</tr>\n", cells.collect::<String>())
    };
    let head = row("th", &lines[0]);
    let body: String = lines[2..].iter().map(|line| row("td", line)).collect();
    format!("<table{at}>\n<thead>\n{head}</thead>\n<tbody>\n{body}</tbody>\n</table>")
}

fn joined(lines: &[Line]) -> String {
    Vec::from_iter(lines.iter().map(|line| line.text)).join("\n")
}
