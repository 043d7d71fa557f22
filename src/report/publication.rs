//! What `publish` will do in git, and what it did.

use super::terminal::{PLAIN, Terminal, YELLOW};
use crate::{
    content::local_time,
    ops::{Publication, Published},
};

impl Terminal {
    pub(crate) fn publication(self, publication: &Publication) -> String {
        let Publication { commits, unpushed_images, image_hold, push, .. } = publication;
        let line = |style, text: String| self.paint(style, text) + "\n";
        let mut text = String::new();
        if !commits.is_empty() {
            text += &line(PLAIN, format!("To commit: {}.", commits.join(", ")));
        }
        text += &match push {
            Some(Ok(branch)) => line(PLAIN, format!("To push: those commits alone, to {branch}.")),
            Some(Err(hold)) => line(PLAIN, format!("The text will not be pushed, since {hold}.")),
            None => String::new(),
        };
        if !unpushed_images.is_empty() {
            let images = Vec::from_iter(unpushed_images.iter().map(String::as_str)).join(", ");
            text += &line(PLAIN, format!("These images need a push first: {images}."));
            let warning = match image_hold {
                Some(_) => {
                    "That push is left to you. Unless they are public already, byline commits them and stops."
                }
                None => "Any that is then not public is uploaded to DEV, which cannot be undone.",
            };
            text += &line(YELLOW, warning.to_owned());
        }
        text
    }

    pub(crate) fn pushed(self, published: &Published) -> String {
        let scheduled = published.still_scheduled.iter().map(|(path, time)| {
            let time = local_time(*time);
            self.note(&format!("{path} is scheduled for {time}. To publish it now, remove its `published_at` and run this again"))
        });
        String::from_iter(scheduled)
            + &match &published.push {
                Some(Ok(branch)) => self.note(&format!("pushed to {branch}")),
                Some(Err(hold)) => self.note(&format!("the commits are left for `git push`, since {hold}")),
                None => String::new(),
            }
    }
}
