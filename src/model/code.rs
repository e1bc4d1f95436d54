use schemars::JsonSchema;
use serde::Serialize;

/// The stable name of a kind of finding. `lint::reference` explains each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Code {
    Unreadable,
    TooLarge,
    TooDeep,
    Syntax,
    Encoding,
    LooseJson,
    RepeatedKey,
    Shape,
    MisplacedHooks,
    ForeignFormat,
    ProjectHooks,
    BadSetting,
    HooksOff,
    BadPlugin,
    BadTool,
    UnknownEvent,
    UnknownField,
    IgnoredField,
    BadField,
    MissingCommand,
    MissingType,
    Unsupported,
    BadTimeout,
    TimeoutUnit,
    BadMatcher,
    DeadMatcher,
    UnknownTool,
    IgnoredMatcher,
    DeadCondition,
    MissingScript,
    NotExecutable,
    CrlfScript,
    MissingProgram,
    RelativePath,
    ShellSyntax,
    BashSyntax,
    UnquotedRoot,
    UnknownVariable,
    CannotStart,
    NoBlock,
    AsyncGuard,
    EndlessStop,
    Duplicate,
    RunsDownload,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    /// A hook cannot do its job.
    Error,
    /// A hook is fragile, or depends on the machine.
    Warning,
}
