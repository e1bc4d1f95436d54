//! How a tool is described: by a dialect, by a host, by the standard names and by a profile alike.

/// What a tool does, whatever it is called.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Shell,
    Read,
    Write,
    Edit,
    Patch,
    Glob,
    Grep,
    Agent,
    WebFetch,
    WebSearch,
    Todo,
    /// A job that only the tool's name tells, such as that of an MCP server's tool.
    Other,
}

impl Kind {
    /// The key that names the file or the folder that such a tool works on.
    pub fn path_key(self) -> Option<Key> {
        match self {
            Self::Read | Self::Write | Self::Edit => Some(Key::Path),
            Self::Glob | Self::Grep => Some(Key::Folder),
            _ => None,
        }
    }
}

/// The input keys that agents spell differently. Keys whose unit or meaning differs, such as timeouts, pass through.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    Path,
    Content,
    Old,
    New,
    ReplaceAll,
    Folder,
    Background,
    Patch,
    /// A key that nearly all agents spell this way. A tool lists it only if it spells it otherwise.
    Named(&'static str),
}

impl Key {
    pub const COMMAND: Self = Self::Named("command");
    pub const URL: Self = Self::Named("url");
    pub const PROMPT: Self = Self::Named("prompt");
    pub const EDITS: Self = Self::Named("edits");
    pub const PATTERN: Self = Self::Named("pattern");
    /// A file or a list of files that the tool reads beside its job, as a language server does.
    pub const ALSO_READS: Self = Self::Named("also_reads");

    /// Its name in a list of keys.
    pub fn name_in(self, keys: &[(Key, &'static str)]) -> Option<&'static str> {
        match (keys.iter().find(|(key, _)| *key == self), self) {
            (Some((_, name)), _) => Some(name),
            (None, Self::Named(name)) => Some(name),
            (None, _) => None,
        }
    }
}

/// How a tool's input is built, beyond the names of its keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Plain,
    /// A shell tool that takes `argv`.
    Argv,
    /// An edit tool that takes a list of `edits` to one file.
    EditList,
    OneEditOrList,
    /// A list of `edits`, each with its own file. No other tool is translated to it.
    Batch,
    /// A patch tool whose input is the patch itself.
    BareText,
    /// An edit of one cell of a notebook, which has new text and no old text.
    Notebook,
    /// A fetch tool whose addresses are inside its `prompt`.
    AddressesInPrompt,
    /// A shell tool that the model reads files through, for want of another. Or a read of folders and patterns.
    ReadsFiles,
    /// A write tool through which the model edits files too, by giving their whole new text.
    EditsFiles,
    /// An edit tool that takes a path that is not there as the end of some other file's path.
    FindsFile,
    /// A tool that reads only images. No other tool is translated to it.
    Image,
    /// A search that has no pattern, and lists a folder.
    Listing,
    /// A write whose content is not known, or a delete.
    NoContent,
    /// It starts an agent for each of its `items`, which fill the prompt's `{{item}}`, and resumes others.
    Swarm,
    /// It moves the file to its `destination`.
    Move,
}

#[derive(Clone, Copy, Debug)]
pub struct Tool {
    pub kind: Kind,
    /// In a profile, one `*` stands for any text.
    pub name: &'static str,
    /// Other names that a matcher may use.
    pub aliases: &'static [&'static str],
    pub keys: &'static [(Key, &'static str)],
    pub form: Form,
    /// The standard tool whose calls this one's become. Each of `keys` is then that tool's `Key::Named`, and this
    /// tool's name for it may lead into an object, as `operation.path` does.
    pub same_as: Option<&'static str>,
    /// For a tool with several jobs: the values that the input has for this one. `*` stands for any value.
    pub when: &'static [(&'static str, &'static str)],
    /// The key of a list, for each item of which the tool does its job.
    pub each: Option<&'static str>,
    /// Whether every path starts at the project's root, so that `/src/a` is inside the project.
    pub paths_from_project: bool,
}

pub const fn tool(kind: Kind, name: &'static str, keys: &'static [(Key, &'static str)]) -> Tool {
    let form = Form::Plain;
    Tool { kind, name, aliases: &[], keys, form, same_as: None, when: &[], each: None, paths_from_project: false }
}

/// A tool whose calls other agents' hooks get as calls of `standard`.
pub const fn same_as(standard: &'static str, name: &'static str, keys: &'static [(Key, &'static str)]) -> Tool {
    Tool { same_as: Some(standard), ..tool(Kind::Other, name, keys) }
}

impl Tool {
    pub const fn aliases(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }

    pub const fn form(self, form: Form) -> Self {
        Self { form, ..self }
    }

    pub const fn when(self, when: &'static [(&'static str, &'static str)]) -> Self {
        Self { when, ..self }
    }

    pub const fn each(self, list: &'static str) -> Self {
        Self { each: Some(list), ..self }
    }

    pub fn name_and_aliases(&self) -> impl Iterator<Item = &'static str> {
        [self.name].into_iter().chain(self.aliases.iter().copied())
    }

    pub fn key(&self, key: Key) -> Option<&'static str> {
        key.name_in(self.keys)
    }
}

/// The spellings that most agents share.
pub mod keys {
    use super::Key;

    pub const READ: &[(Key, &str)] = &[(Key::Path, "file_path")];
    pub const PATH: (Key, &str) = (Key::Path, "path");
    pub const WRITE_AT_PATH: &[(Key, &str)] = &[PATH, (Key::Content, "content")];
    pub const EDIT_AT_PATH: &[(Key, &str)] =
        &[PATH, (Key::Old, "old_string"), (Key::New, "new_string"), (Key::ReplaceAll, "replace_all")];
    pub const WRITE: &[(Key, &str)] = &[(Key::Path, "file_path"), (Key::Content, "content")];
    pub const EDIT: &[(Key, &str)] = &[
        (Key::Path, "file_path"),
        (Key::Old, "old_string"),
        (Key::New, "new_string"),
        (Key::ReplaceAll, "replace_all"),
    ];
    pub const NOTEBOOK: &[(Key, &str)] = &[(Key::Path, "notebook_path"), (Key::New, "new_source")];
    pub const SEARCH: &[(Key, &str)] = &[(Key::Folder, "path")];
}

/// The tools of one agent.
pub struct Vocabulary {
    /// The first of a kind is the one that other agents' calls become. A tool with several jobs is listed for each.
    pub tools: &'static [Tool],
    /// The agent's other tools. `validate` knows them; they have no translation.
    pub others: &'static [&'static str],
    pub mcp: Mcp,
    /// Whether a file's path is always absolute.
    pub absolute_paths: bool,
}

/// How the tools of MCP servers are named.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mcp {
    /// Not known, so the caller's name is kept.
    AsGiven,
    /// `mcp__server__tool`, with `_` for every character but letters, digits and `-`.
    DoubleUnderscore,
    /// `mcp_server_tool`
    SingleUnderscore,
    /// `MCP:tool`
    ToolOnly,
    /// `mcp__server__tool`, with `_` for every character but letters and digits.
    OnlyUnderscores,
    /// `server-tool`
    Hyphen,
    /// The agent has one tool, of this name, through which it calls them all.
    Through(&'static str),
}

impl Vocabulary {
    pub const fn of(mcp: Mcp, tools: &'static [Tool]) -> Self {
        Self { tools, others: &[], mcp, absolute_paths: false }
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.tools.iter().map(|tool| tool.name).chain(self.others.iter().copied())
    }

    pub fn aliases(&self) -> impl Iterator<Item = &'static str> {
        self.tools.iter().flat_map(|tool| tool.aliases).copied()
    }

    pub fn by_name_or_alias(&self, name: &str) -> Option<&'static Tool> {
        self.tools.iter().find(|tool| tool.name_and_aliases().any(|own| own == name))
    }

    pub fn of_kind(&self, kind: Kind) -> Option<&'static Tool> {
        self.tools.iter().find(|tool| tool.kind == kind && kind != Kind::Other && tool.form != Form::Image)
    }
}
