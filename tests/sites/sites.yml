# Each page is its path and its front matter. NEXT stands for a year to come.
- generator: hugo
  files:
    hugo.toml: |
      baseURL = "https://site.example/"
      timeZone = "Pacific/Auckland"
      [permalinks]
      news = "/:year/:month/:day/:slug/"
      [frontmatter]
      publishDate = ["release", ":default"]
      [[cascade]]
      draft = true
      [cascade.target]
      path = "/posts/secret**"
    content/named/_index.en.md: "---\ncascade:\n  draft: true\n---\n"
    content/json/_index.md: "{\n  \"cascade\": {\"draft\": true}\n}\n"
    content/drafts/_index.md: "---\ncascade:\n  draft: true\n---\n"
    content/moved/_index.md: "---\ncascade:\n  url: /m/:slugorcontentbasename/\n---\n"
    content/moved/inner/_index.md: "---\ncascade:\n  - url: /i/:contentbasename/\n    target: {kind: page}\n---\n"
  pages:
    content/posts/plain.md: "date: 2020-01-02"
    content/posts/My Bundle/index.md: ""
    content/posts/C++ notes.md: ""
    content/posts/café.md: ""
    content/posts/slug.md: "slug: Modern C++ (2nd)"
    content/posts/own.md: "url: /elsewhere/page.html"
    content/posts/draft.md: "draft: true"
    content/posts/future.md: "draft: false\ndate: NEXT-01-02"
    content/posts/embargo.md: "date: 2020-01-02\npublishDate: NEXT-01-02T09:00:00+01:00"
    content/posts/dated-ahead.md: "date: NEXT-01-02\npublishDate: 2020-01-02"
    content/posts/expired.md: "expiryDate: 2021-01-02"
    content/posts/expiring.md: "expiryDate: NEXT-01-02"
    content/posts/headless/index.md: "headless: true"
    content/posts/unrendered.md: "build:\n  render: never"
    content/posts/secret-plan.md: ""
    content/posts/secret/deep/plan.md: ""
    content/posts/secret.v1.2/index.md: ""
    content/posts/My Bundle/part.md: ""
    content/posts/released.md: "release: NEXT-01-02"
    content/named/a.md: ""
    content/json/a.md: ""
    content/news/late.md: "date: 2020-01-31T23:30:00-05:00\nslug: late"
    content/news/local.md: "date: 2020-01-31T23:30:00\nslug: local"
    content/drafts/inherits.md: ""
    content/drafts/deep/inherits.md: ""
    content/drafts/refuses.md: "draft: false"
    content/moved/a.md: "slug: b"
    content/moved/own.md: "url: /own/"
    content/moved/inner/c.md: ""
- generator: hugo
  files:
    hugo.toml: |
      baseURL = "https://site.example/"
      [permalinks]
      posts = "/p/:contentbasename/"
      [languages.en]
      contentDir = "content/en"
      [languages.fr]
      contentDir = "content/fr"
  pages:
    content/en/posts/a.md: ""
    content/en/notes/b.md: ""
    content/fr/posts/a.md: ""
    content/fr/notes/b.md: ""
    content/fr/notes/relative.md: "url: ailleurs"
    content/fr/notes/rooted.md: "url: /racine"
- generator: jekyll
  files:
    _config.yml: |
      url: https://site.example
      timezone: America/Los_Angeles
      permalink: pretty
      exclude: [_posts/old]
      defaults:
        - {scope: {path: _posts/notes}, values: {permalink: "/n/:slug/"}}
        - {scope: {path: _posts/notes/long, type: posts}, values: {permalink: "/l/:year/:title.html"}}
        - {scope: {path: _posts/tech}, values: {category: Tech}}
        - {scope: {path: "_posts/*/hidden"}, values: {published: false}}
        - {scope: {path: "", type: pages}, values: {permalink: "/page/:basename/"}}
  pages:
    _posts/2020-01-02-plain.md: ""
    _posts/2020-01-02-zoned.md: "date: 2020-01-02 01:00:00 +0000"
    _posts/2020-01-02-seconds.md: "date: 2020-01-02 01:00:00"
    _posts/2020-01-02-minutes.md: "date: 2020-01-02 01:00"
    _posts/2020-01-02-quoted.md: "date: '2020-01-02 01:00:00'"
    _posts/2020-01-02-day.md: "date: 2020-03-04"
    _posts/2020-01-02-Modern-C++.md: ""
    _posts/2020-01-02-slug.md: "slug: C++ & Café, 2nd ed."
    _posts/2020-01-02-categories.md: "categories: [C++, Web Dev]"
    _posts/2020-01-02-words.md: "categories: a b\ncategory: c"
    _posts/2020-01-02-own.md: "permalink: /own/:slug/"
    _posts/2020-01-02-unpublished.md: "published: false"
    _posts/2020-01-02-future.md: "date: NEXT-01-02"
    _posts/2999-01-02-far.md: ""
    _posts/notes/2020-01-02-C++ tips.md: ""
    _posts/notes/long/2020-01-02-b.md: ""
    _posts/tech/2020-01-02-c.md: ""
    _posts/tech/2020-01-02-d.md: "category: Own"
    _posts/tech/2020-01-02-e.md: "categories: [More]"
    _posts/tech/hidden/2020-01-02-f.md: ""
    _posts/old/2020-01-02-h.md: ""
    _posts/undated.md: "date: 2020-01-02"
    go/_posts/2020-01-02-g.md: ""
- generator: jekyll
  files:
    _config.yml: "url: https://site.example\n"
  pages:
    _posts/2020-01-02-zoned.md: "date: 2020-01-02 00:30:00 +0100"
    _posts/2020-01-02-plain.md: ""
