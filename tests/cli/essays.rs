//! Articles that are long enough to be told apart by their text.

use crate::blog::{Blog, article};

/// About 600 bytes that share their words with every other essay, and their sentences with none.
pub fn essay(name: &str) -> String {
    const WORDS: &str = "the a of and to in is it that for rope knot tide sail wind boat line loop hold pull turn \
                         slack taut deck mast cleat hitch bend load slip tie cast";
    let words: Vec<_> = WORDS.split_whitespace().collect();
    let mut state = name.bytes().fold(7u64, |state, byte| state.wrapping_mul(131).wrapping_add(byte.into()));
    let mut word = |_| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        words[(state >> 33) as usize % words.len()]
    };
    let paragraphs = (0..5).map(|_| format!("So {}.\n\n", Vec::from_iter((0..24).map(&mut word)).join(" ")));
    format!("{}The end of {name}.", paragraphs.collect::<String>())
}

/// A file without an `id`, whose body is the essay `name`.
pub fn post(title: &str, published: bool, name: &str) -> String {
    article(&format!("title: {title}\npublished: {published}\ntags: rust"), &essay(name))
}

/// A blog that has committed and created `articles/NAME.md` for each name, and an empty log of requests.
pub fn essays(names: &[&str], published: bool) -> Blog {
    let blog = Blog::new();
    names.iter().for_each(|name| blog.write(&format!("articles/{name}.md"), post(name, published, name)));
    blog.commit();
    blog.apply();
    blog.site.clear_requests();
    blog
}

/// In order of id.
pub fn titles(blog: &Blog) -> Vec<String> {
    blog.site.articles().into_iter().map(|live| live.title).collect()
}

/// The account holds just these articles, in order of id, each given by its title and its essay.
#[track_caller]
pub fn assert_live(blog: &Blog, expected: &[(&str, &str)]) {
    assert_eq!(titles(blog), Vec::from_iter(expected.iter().map(|(title, _)| *title)));
    for (live, (_, name)) in blog.site.articles().iter().zip(expected) {
        assert!(live.body_markdown.contains(&essay(name)[..100]), "article {} is not {name}", live.id);
    }
}
