//! `POST /api/images`, and the files that it stores.

use jiff::{SignedDuration, Timestamp};

use super::{Reply, Request, pattern};

const LARGEST: usize = 25 * 1024 * 1024;
const HOUR: SignedDuration = SignedDuration::from_hours(1);
pub(super) const FOLDER: &str = "/uploads/articles/";

/// How a site takes uploads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Uploads {
    /// The route is missing, as it was until the autumn of 2026.
    Absent,
    /// So many for each account. An instance that has turned them off takes none.
    AnHour(usize),
    #[default]
    Unlimited,
}

/// An image that was uploaded.
#[derive(Clone, Debug)]
pub struct Image {
    pub url: String,
    pub bytes: Vec<u8>,
    account: u64,
    time: Timestamp,
}

#[derive(Default)]
pub(super) struct Gallery {
    pub uploads: Uploads,
    pub images: Vec<Image>,
}

impl Gallery {
    pub(super) fn add(
        &mut self,
        request: &Request,
        account: u64,
        origin: &str,
        now: Timestamp,
    ) -> Result<Reply, Reply> {
        let recent = self
            .images
            .iter()
            .filter(|image| image.account == account && now.duration_since(image.time) < HOUR);
        match self.uploads {
            Uploads::Absent => return Err(Reply::error_page(404)),
            Uploads::AnHour(most) if recent.count() >= most => {
                return Err(Reply::error(429, "Rate limit reached").with_header("retry-after", "3600"));
            }
            _ => {}
        }
        let (extension, bytes) = file_in(request).ok_or_else(|| Reply::error(422, "image is missing"))?;
        if !["jpg", "jpeg", "png", "gif", "webp", "ico", "bmp"].contains(&extension.as_str())
            || bytes.len() > LARGEST
        {
            return Err(Reply::error(422, "image is not allowed"));
        }
        let url = format!("{origin}{FOLDER}{}.{extension}", self.images.len() + 1);
        self.images.push(Image { url: url.clone(), bytes: bytes.to_vec(), account, time: now });
        Ok(Reply::json(201, &serde_json::json!({ "url": url })))
    }

    pub(super) fn get(&self, path: &str) -> Result<Reply, Reply> {
        let image = self
            .images
            .iter()
            .find(|image| image.url.ends_with(path))
            .ok_or_else(|| Reply::error_page(404))?;
        Ok(Reply::Response { status: 200, headers: Vec::new(), body: image.bytes.clone() })
    }
}

/// The extension and the bytes of the form's field `image`.
fn file_in(request: &Request) -> Option<(String, &[u8])> {
    pattern!(HEAD = r#"(?i)name="image"; filename="[^"]*\.(\w+)""#);
    let boundary = request.header("content-type")?.strip_prefix("multipart/form-data; boundary=")?;
    let part = request.body.strip_prefix(format!("--{boundary}\r\n").as_bytes())?;
    let part = part.strip_suffix(format!("\r\n--{boundary}--\r\n").as_bytes())?;
    let (head, rest) = part.split_at(memchr::memmem::find(part, b"\r\n\r\n")?);
    Some((HEAD.captures(str::from_utf8(head).ok()?)?[1].to_lowercase(), &rest[4..]))
}
