//! The table of tools.

use std::sync::Arc;

use rmcp::model::{self, JsonObject, ToolAnnotations};
use schemars::JsonSchema;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value as Json;

use super::{
    Access, Engine, Limits,
    arguments::{
        ApplyPlan, CreateArticle, Cursor, EditArticles, OneArticle, Paths, RollbackArticle, Search, Undo,
        UpdateArticle,
    },
    gate::Person,
    listing::{self, ArticleList},
    outcome::WriteResult,
    overflow::{Fitted, Tail},
    reading::{self, Article, PlanResult},
    schema::{input, output},
    writing,
};
use crate::{
    Error, Result,
    content::Live,
    ops::{CheckReport, History, Session},
    source::Workspace,
};

pub(crate) struct Tool {
    pub name: &'static str,
    description: &'static str,
    effect: Effect,
    input: fn() -> JsonObject,
    output: fn() -> JsonObject,
    pub run: fn(&Call) -> Result<Reply>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Effect {
    ReadsFiles,
    ReadsServer,
    Adds,
    Replaces,
}

pub(crate) struct Call<'a> {
    pub engine: &'a Engine,
    pub tool: &'static str,
    pub arguments: JsonObject,
    pub client: String,
    pub person: Person,
    pub is_cancelled: &'a dyn Fn() -> bool,
}

pub(crate) enum Reply {
    Answer {
        json: Json,
        is_error: bool,
        /// The article that `json` shows in full.
        article: Option<Box<Live>>,
    },
    /// The next part of an answer that was cut short.
    Rest(Fitted),
    /// The person is to approve the change that `fingerprint` stands for.
    Question { message: String, fingerprint: String },
}

static TOOLS: [Tool; 12] = [
    Tool {
        name: "list_articles",
        description: "List the user's articles, drafts first and then the newest, without their bodies. A \
                      search also returns the passages that match.",
        effect: Effect::ReadsServer,
        input: input::<Search>,
        output: output::<ArticleList>,
        run: listing::list_articles,
    },
    Tool {
        name: "get_article",
        description: "Read one article as it is on DEV now: its fields, and its markdown without front matter.",
        effect: Effect::ReadsServer,
        input: input::<OneArticle>,
        output: output::<Article>,
        run: reading::get_article,
    },
    Tool {
        name: "article_history",
        description: "List the writes that byline has made to an article, newest first. Pass a `rev` to undo.",
        effect: Effect::ReadsFiles,
        input: input::<OneArticle>,
        output: output::<History>,
        run: reading::article_history,
    },
    Tool {
        name: "check",
        description: "Find what DEV would reject or garble in the article files, each with its line and a fix.",
        effect: Effect::ReadsFiles,
        input: input::<Paths>,
        output: output::<CheckReport>,
        run: reading::check,
    },
    Tool {
        name: "plan",
        description: "Compare the article files with DEV, and show what apply_plan would write.",
        effect: Effect::ReadsServer,
        input: input::<Paths>,
        output: output::<PlanResult>,
        run: reading::plan,
    },
    Tool {
        name: "read_more",
        description: "Read the next part of an answer that was cut short, and so has `more`.",
        effect: Effect::ReadsFiles,
        input: input::<Cursor>,
        output: output::<Tail>,
        run: reading::read_more,
    },
    Tool {
        name: "update_article",
        description: "Change an article. An omitted, null or empty field is kept; only `clear` removes one. Prefer `edits` to \
                      `body_markdown` for small changes. A draft changes at once, but read it \
                      before you replace its body. A published article, publishing, or a move into an \
                      organization returns a preview first.",
        effect: Effect::Replaces,
        input: input::<UpdateArticle>,
        output: output::<WriteResult>,
        run: writing::update_article,
    },
    Tool {
        name: "edit_articles",
        description: "Make the same replacements in the bodies of many articles. Always returns a preview first. \
                      One confirmation writes them all, and undo takes back the `run`.",
        effect: Effect::Replaces,
        input: input::<EditArticles>,
        output: output::<WriteResult>,
        run: writing::edit_articles,
    },
    Tool {
        name: "create_article",
        description: "Create a draft at once or, with `published: true`, preview a publication. DEV's API cannot \
                      delete articles. Repeating the call makes no duplicate.",
        effect: Effect::Adds,
        input: input::<CreateArticle>,
        output: output::<WriteResult>,
        run: writing::create_article,
    },
    Tool {
        name: "undo",
        description: "Take back one write, or one whole run, and keep later edits. Returns a preview first if a \
                      published article is affected.",
        effect: Effect::Replaces,
        input: input::<Undo>,
        output: output::<WriteResult>,
        run: writing::undo,
    },
    Tool {
        name: "rollback_article",
        description: "Put an article back as it was before its last write, or as the revision `to` left it. Returns \
                      a preview first if it is or was published.",
        effect: Effect::Replaces,
        input: input::<RollbackArticle>,
        output: output::<WriteResult>,
        run: writing::rollback_article,
    },
    Tool {
        name: "apply_plan",
        description: "Write changes made to the article files to DEV. Name the files that you edited in `paths`: \
                      without it, the user's own pending edits go out too. Returns a preview first if a published \
                      article is affected.",
        effect: Effect::Replaces,
        input: input::<ApplyPlan>,
        output: output::<WriteResult>,
        run: writing::apply_plan,
    },
];

pub(crate) fn offered(limits: Limits) -> impl Iterator<Item = &'static Tool> {
    TOOLS.iter().filter(move |tool| limits.access != Access::ReadOnly || !tool.writes())
}

impl Tool {
    fn writes(&self) -> bool {
        matches!(self.effect, Effect::Adds | Effect::Replaces)
    }

    pub(crate) fn describe(&self, limits: Limits) -> model::Tool {
        let limit = match limits.access {
            Access::DraftsOnly if self.writes() => " This server changes drafts only, and cannot publish.",
            Access::Full if self.writes() && limits.allow_force => {
                " If the user asks to overwrite without a preview, `confirm: true` alone does it."
            }
            _ => "",
        };
        let annotations = ToolAnnotations::new()
            .read_only(!self.writes())
            .destructive(self.effect == Effect::Replaces)
            .idempotent(true)
            .open_world(self.effect != Effect::ReadsFiles);
        model::Tool::new(self.name, format!("{}{limit}", self.description), (self.input)())
            .with_raw_output_schema(Arc::new((self.output)()))
            .with_annotations(annotations)
    }
}

impl Call<'_> {
    /// An unknown argument is refused, since a misspelt field would otherwise be "kept" in silence.
    pub(crate) fn arguments<T: DeserializeOwned + JsonSchema>(&self) -> Result<T> {
        let schema = input::<T>();
        let known: Vec<&str> = schema
            .get("properties")
            .and_then(Json::as_object)
            .into_iter()
            .flatten()
            .map(|(name, _)| &**name)
            .collect();
        let invalid =
            |cause: String| Error::new(cause).hint(format!("{} takes: {}.", self.tool, known.join(", ")));
        if let Some(unknown) = self.arguments.keys().find(|name| !known.contains(&name.as_str())) {
            return Err(invalid(format!("there is no argument `{unknown}`")));
        }
        // Some hosts send null or an empty text for each argument that is not used.
        let required = schema.get("required").and_then(Json::as_array).map_or(&[][..], Vec::as_slice);
        let is_unused = |name: &str, value: &Json| {
            let is_blank = value.as_str().is_some_and(|text| text.trim().is_empty());
            value.is_null() || (is_blank && !required.iter().any(|required| required == name))
        };
        let given = self.arguments.iter().filter(|(name, value)| !is_unused(name, value));
        T::deserialize(&JsonObject::from_iter(given.map(|(name, value)| (name.clone(), value.clone()))))
            .map_err(|cause| invalid(format!("the arguments do not fit: {cause}")))
    }

    pub(crate) fn ensure_not_cancelled(&self) -> Result<()> {
        match (self.is_cancelled)() {
            true => Err(Error::new("the call was cancelled; nothing was written")),
            false => Ok(()),
        }
    }

    pub(crate) fn workspace(&self) -> Result<Workspace> {
        self.engine.open().map(|(workspace, _)| workspace)
    }

    pub(crate) fn session(&self) -> Result<Session> {
        self.engine.session(&self.client)
    }
}

impl Reply {
    pub(crate) fn of(value: &impl Serialize) -> Self {
        Self::Answer { json: serde_json::json!(value), is_error: false, article: None }
    }
}
