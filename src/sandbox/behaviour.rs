//! What a site can be made not to do, to stand in for a server that differs from Forem's source.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Behaviour {
    /// Without it, the JSON fields win.
    FrontMatterWins,
    /// Without it, they are removed from the stored body.
    UnknownKeysStay,
    /// Without it, the description outlives front matter that has none.
    TitleResets,
    /// Without it, line ends become LF.
    BodyStays,
    TitleLosesSymbols,
    /// Without it, the proxy's address is only a number.
    ProxyNamesCover,
    /// Without it, a write without a canonical URL clears that.
    OmittedFieldsStay,
    NullClears,
    Validation,
    /// Without it, the body is shown as if it had no error.
    LiquidErrorPage,
    /// Without it, the body is shown as plain text.
    Markdown,
    /// Without it, the job that labels fences also rewrites code.
    OnlyLabelsChange,
    AiDisclosure,
}
