//! The last large answer, kept so that a benchmark times the client rather than this server.

use std::sync::Arc;

use super::{Article, Reply};

#[derive(Default)]
pub(super) struct Memo {
    /// Stored articles never change in place, so the same pointers give the same page.
    page: Option<(Vec<Arc<Article>>, Reply)>,
    compressed: Option<(Vec<u8>, Vec<u8>)>,
}

impl Memo {
    pub(crate) fn page(
        &mut self,
        articles: Vec<Arc<Article>>,
        render: impl FnOnce(&[Arc<Article>]) -> Reply,
    ) -> Reply {
        let is_same =
            |(known, _): &(Vec<_>, _)| known.iter().map(Arc::as_ptr).eq(articles.iter().map(Arc::as_ptr));
        let page = self.page.take().filter(is_same).map_or_else(|| render(&articles), |(_, reply)| reply);
        self.page.insert((articles, page)).1.clone()
    }

    pub(crate) fn compressed(
        &mut self,
        plain: &[u8],
        compress: impl FnOnce(&[u8]) -> Option<Vec<u8>>,
    ) -> Option<Vec<u8>> {
        if self.compressed.as_ref().is_none_or(|(known, _)| known != plain) {
            self.compressed = Some((plain.to_vec(), compress(plain)?));
        }
        self.compressed.as_ref().map(|(_, compressed)| compressed.clone())
    }
}
