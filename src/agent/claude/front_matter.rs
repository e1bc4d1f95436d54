//! Hooks in the front matter of subagents, skills and commands.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::base::document::{Document, Impact, Node};
use crate::base::json::Type;
use crate::base::model::text::non_blank;
use crate::base::model::{Code, Scope};
use crate::contract::{Files, Loss, Owner, Plugin, Reader, Source, has_ending};

/// Subagents and commands may be in subfolders at any depth.
const DEEPEST_FOLDER: usize = usize::MAX;

pub fn discover(files: &mut dyn Files, config: Option<&Path>) {
    let active = files.active();
    if !files.is_thorough() && active.subagent.is_none() && active.skills.is_empty() {
        return;
    }
    if let Some(config) = config {
        let base = files.source(config.to_owned(), Scope::User);
        add_below(files, &base);
    }
    for folder in files.project().folders.clone() {
        let base = files.source(folder.join(".claude"), Scope::Project).in_folder(&folder);
        add_below(files, &base);
    }
}

/// Adds the files below `base.path`, which is a `.claude` folder or a plugin's root. Each is a source like `base`.
pub fn add_below(files: &mut dyn Files, base: &Source) {
    if files.is_thorough() || files.active().subagent.is_some() {
        for path in files.files_below(&base.path.join("agents"), "md", DEEPEST_FOLDER) {
            add_subagent(files, base, path);
        }
    }
    add_skills(files, base, &base.path.join("skills"));
    add_commands(files, base, &base.path.join("commands"));
}

fn wants_skills(files: &dyn Files) -> bool {
    files.is_thorough() || !files.active().skills.is_empty()
}

/// `place` is a folder of skills, or the folder of one.
pub fn add_skills(files: &mut dyn Files, base: &Source, place: &Path) {
    if !wants_skills(files) {
        return;
    }
    let mut folders = files.children(place);
    if base.plugin.is_some() {
        folders.push(place.to_owned());
    }
    let by_folder = |folder: &Path| skill_named(base, &folder.file_name().unwrap_or_default().to_string_lossy());
    // A skill also answers to the `name` in its file. The files are opened for that only if a folder's name won't do.
    let owners: HashSet<Owner> = folders.iter().map(|folder| by_folder(folder)).collect();
    let active: HashSet<Owner> = files.active().skills.iter().cloned().map(Owner::Skill).collect();
    let opens_all = files.is_thorough() || !active.is_subset(&owners);
    for folder in &folders {
        let owner = by_folder(folder);
        let is_active = active.contains(&owner);
        if !opens_all && !is_active {
            continue;
        }
        let mut source = Source { path: folder.join("SKILL.md"), owner: Some(owner), ..base.clone() };
        let may_be_active = match Opened::at(files, &source.path) {
            // This reports a folder that is out of reach. A stale link to a skill that is not in use is no fault.
            Opened::Absent if is_active => true,
            Opened::Absent | Opened::NoHooks => continue,
            Opened::Hooks { name } => {
                let declared = name.map(|name| skill_named(base, &name));
                source.owner_alias = declared.filter(|name| Some(name) != source.owner.as_ref());
                source.owner_alias.as_ref().is_some_and(|alias| active.contains(alias))
            }
            Opened::Broken { text } => files.active().skills.iter().any(|name| may_declare(&text, name)),
        };
        if is_active || may_be_active || files.is_thorough() {
            files.load(source);
        }
    }
}

/// `place` is a folder of commands, or the file of one.
pub fn add_commands(files: &mut dyn Files, base: &Source, place: &Path) {
    if !wants_skills(files) {
        return;
    }
    if has_ending(place, "md") {
        return add_command(files, base, place.to_owned(), &place.file_stem().unwrap_or_default().to_string_lossy());
    }
    for path in files.files_below(place, "md", DEEPEST_FOLDER) {
        // `commands/git/push.md` is invoked as `git:push`.
        let inside = path.strip_prefix(place).unwrap_or(&path).with_extension("");
        let name = inside.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join(":");
        add_command(files, base, path, &name);
    }
}

fn add_subagent(files: &mut dyn Files, base: &Source, path: PathBuf) {
    let (declared, may_be_active) = match Opened::at(files, &path) {
        Opened::Absent | Opened::NoHooks => return,
        Opened::Hooks { name } => (name, false),
        Opened::Broken { text } => {
            (None, files.active().subagent.as_ref().is_some_and(|name| may_declare(&text, name)))
        }
    };
    let owner =
        Owner::Subagent(declared.unwrap_or_else(|| path.file_stem().unwrap_or_default().to_string_lossy().into()));
    if may_be_active || files.is_thorough() || files.active().has(&owner) {
        files.load(Source { path, owner: Some(owner), ..base.clone() });
    }
}

/// What a file holds. Most have no hooks, and are then no source.
enum Opened {
    Absent,
    NoHooks,
    Hooks {
        name: Option<String>,
    },
    /// It is loaded to report that. It has no text if it cannot be read.
    Broken {
        text: Option<String>,
    },
}

impl Opened {
    fn at(files: &dyn Files, path: &Path) -> Self {
        let Some(text) = files.text_of(path) else {
            return if files.exists(path) { Self::Broken { text: None } } else { Self::Absent };
        };
        match Document::new(path, text.as_bytes()).parse() {
            Ok(None) => Self::NoHooks,
            Ok(Some(root)) => Self::Hooks { name: root.get("name").and_then(Node::scalar_text).and_then(non_blank) },
            Err(_) => Self::Broken { text: Some(text) },
        }
    }
}

/// A broken file's `name` is not known, so the file may be that of anyone whom it mentions.
fn may_declare(text: &Option<String>, name: &str) -> bool {
    text.as_ref().is_none_or(|text| text.contains(name.rsplit(':').next().unwrap_or(name)))
}

/// A plugin's skills and commands are invoked with its name before theirs.
fn skill_named(base: &Source, name: &str) -> Owner {
    Owner::Skill(match &base.plugin {
        Some(plugin) => format!("{}:{name}", short_name(plugin)),
        None => name.to_owned(),
    })
}

fn add_command(files: &mut dyn Files, base: &Source, path: PathBuf, name: &str) {
    let owner = skill_named(base, name);
    let is_wanted = files.is_thorough() || files.active().has(&owner);
    if is_wanted && !matches!(Opened::at(files, &path), Opened::Absent | Opened::NoHooks) {
        files.load(Source { path, owner: Some(owner), ..base.clone() });
    }
}

pub fn read(reader: &mut Reader, root: &Node) {
    // An empty `hooks:` is harmless, unless its events were left without their indent.
    let has_stray_event = root.entries().iter().any(|entry| reader.dialect().event_named(&entry.key).is_some());
    if has_stray_event || root.get("hooks").is_none() || root.all("hooks").any(|hooks| hooks.node.kind() != Type::Null)
    {
        reader.hooks_key(root);
    }
    let Some(hooks) = root.entry("hooks").filter(|_| !reader.file.hooks.is_empty()) else { return };
    if !reader.document.text.contains('\n') {
        let (message, help) = ("the lines of this file end in CR alone", "Save it with LF or CRLF line endings");
        reader.report_loss(Impact::Quiet, Loss::File, Code::Encoding, &(0..0), message, help);
    }
    let source = &reader.file.source;
    let (why, help) = if source.plugin.is_some() && matches!(source.owner, Some(Owner::Subagent(_))) {
        ("Claude Code never runs the hooks of a plugin's subagent", "Move them to the plugin's hooks/hooks.json")
    } else if root.text("context") == Some("fork") {
        ("Claude Code never runs the hooks of a skill with `context: fork`", "Move them to a subagent's front matter")
    } else {
        return;
    };
    reader.report(Impact::Notice, Code::MisplacedHooks, &hooks.key_span, why, help).costs("Its hooks never run");
    for hook in &mut reader.file.hooks {
        hook.switch_off(why);
    }
}

/// A plugin's name without its `@marketplace`.
pub fn short_name(plugin: &Plugin) -> &str {
    plugin.name.rsplit_once('@').map_or(&plugin.name, |(name, _)| name)
}
