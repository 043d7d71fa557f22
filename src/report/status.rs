//! Every article in the terminal: as a table where one fits, else as a few lines each.
//!
//! A path or an address is never cut short, since it is there to be copied.

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::{
    redact::Redact,
    terminal::{BOLD, DIM, GREEN, PLAIN, RED, Terminal, YELLOW},
    words::{count, tally},
};
use crate::content::local_time;
use crate::{
    forem::Stats,
    ops::{Drafted, Listed, Overview, Standing, Visibility},
    text::printable,
};

const HEADINGS: [&str; 9] =
    ["ID", "STATE", "DATE", "SYNC", "VIEWS", "REACTIONS", "COMMENTS", "ARTICLE", "ADDRESS"];
const VIEWS: usize = 4;
const ARTICLE: usize = 7;
const ADDRESS: usize = 8;
const GAP: &str = "  ";

type Row = [(Style, String); HEADINGS.len()];

impl Terminal {
    pub(crate) fn overview(self, overview: &Overview) -> String {
        let articles = &overview.articles;
        let cards = || articles.iter().map(|article| self.card(article) + "\n").collect();
        let list =
            if articles.is_empty() { String::new() } else { self.table(articles).unwrap_or_else(cards) };
        let unmended = (overview.unmended > 0).then(|| {
            self.note(&format!("`byline plan --mend` would change {}", count(overview.unmended, "article")))
        });
        list + &self.notes(&overview.notes)
            + &unmended.unwrap_or_default()
            + &self.heading(&overview.summary())
    }

    pub(crate) fn drafted(self, draft: &Drafted) -> String {
        format!("{} {}\n", self.paint(GREEN, "new draft"), self.paint(PLAIN, &draft.path))
    }

    /// Where the terminal has no room for the last columns, those go on lines of their own.
    fn table(self, articles: &[Listed]) -> Option<String> {
        let headings = HEADINGS.map(|heading| (DIM, heading.to_owned()));
        let rows: Vec<Row> = [headings].into_iter().chain(articles.iter().map(row)).collect();
        let widths: [usize; HEADINGS.len()] =
            std::array::from_fn(|column| rows.iter().map(|row| row[column].1.width()).max().unwrap_or(0));
        let fits = |&columns: &usize| {
            widths[..columns].iter().sum::<usize>() + GAP.len() * (columns - 1) <= self.width
        };
        let columns = [HEADINGS.len(), ADDRESS, ARTICLE].into_iter().find(fits)?;

        let mut table = String::new();
        for (index, row) in rows.iter().enumerate() {
            let cells =
                row[..columns].iter().zip(widths).enumerate().map(|(column, ((style, text), width))| {
                    let (painted, padding) = (self.paint(*style, text), " ".repeat(width - text.width()));
                    if (VIEWS..ARTICLE).contains(&column) { padding + &painted } else { painted + &padding }
                });
            table.extend([cells.collect::<Vec<_>>().join(GAP).trim_end(), "\n"]);
            for (style, text) in row[columns..].iter().filter(|(_, text)| index > 0 && !text.is_empty()) {
                table.extend([GAP, &self.paint(*style, text), "\n"]);
            }
        }
        Some(table + "\n")
    }

    fn card(self, article: &Listed) -> String {
        let [(_, id), (_, state), (_, date), (style, sync), .., (_, name), (_, address)] = row(article);
        let mut card = format!("{}\n  {state}, {}", self.paint(BOLD, name), self.paint(style, sync));
        if article.id.is_some() {
            let Stats { views, reactions, comments } = article.stats;
            let counts = [(views, "view"), (reactions, "reaction"), (comments, "comment")];
            let counts = counts.map(|(number, noun)| count(number.try_into().unwrap_or_default(), noun));
            card += &format!(", id {id}\n  {}", counts.join(", "));
        }
        if article.published_at.is_some() {
            card += &format!("\n  {date}");
        }
        if !address.is_empty() {
            card += &format!("\n  {}", self.paint(DIM, address));
        }
        card + "\n"
    }
}

fn row(article: &Listed) -> Row {
    let Stats { views, reactions, comments } = article.stats;
    let number = |number: i64| (PLAIN, article.id.map_or("-".to_owned(), |_| number.to_string()));
    let (style, sync) = match article.sync {
        Standing::Unchanged => (PLAIN, "unchanged"),
        Standing::Create => (GREEN, "create"),
        Standing::Update => (YELLOW, "update"),
        Standing::Drift => (RED, "drift"),
        Standing::Error => (RED, "error"),
        Standing::Unmanaged => (DIM, "unmanaged"),
    };
    let date_width =
        if article.state == Visibility::Scheduled { "2030-01-31 09:00" } else { "2030-01-31" }.len();
    let name = article.path.clone().or_else(|| Some(format!("\"{}\"", article.title.as_ref()?)));
    [
        (PLAIN, article.id.map_or("-".to_owned(), |id| id.to_string())),
        (PLAIN, article.state.name().to_owned()),
        (
            PLAIN,
            article
                .published_at
                .map_or("-".to_owned(), |time| local_time(time).chars().take(date_width).collect()),
        ),
        (style, sync.to_owned()),
        number(views),
        number(reactions),
        number(comments),
        (BOLD, printable(name.as_deref().unwrap_or("(hidden)")).into_owned()),
        (PLAIN, printable(article.url.as_deref().unwrap_or_default()).into_owned()),
    ]
}

impl Visibility {
    fn name(self) -> &'static str {
        match self {
            Self::Published => "published",
            Self::Scheduled => "scheduled",
            Self::Draft => "draft",
            Self::Local => "local",
        }
    }
}

impl Overview {
    pub fn summary(&self) -> String {
        if self.articles.is_empty() {
            return format!("{} has no articles yet.", self.account);
        }
        let states = [Visibility::Published, Visibility::Scheduled, Visibility::Draft, Visibility::Local]
            .map(|state| {
                let number = self.articles.iter().filter(|article| article.state == state).count();
                (number, if state == Visibility::Draft && number > 1 { "drafts" } else { state.name() })
            });
        format!("{}: {}.", self.account, tally(states))
    }
}

impl Redact for Overview {
    fn redact(&mut self) {
        for article in self.articles.iter_mut().filter(|article| article.state != Visibility::Published) {
            let came_from_file = matches!(article.sync, Standing::Unchanged | Standing::Update);
            article.title.take_if(|_| !came_from_file);
            article.url.take_if(|_| !(came_from_file && article.has_address_from_title));
        }
    }
}
