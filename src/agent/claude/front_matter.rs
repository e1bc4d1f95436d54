//! Hooks in the front matter of subagents, skills and commands.

use std::path::{Path, PathBuf};

use crate::base::document::{Document, Impact, Node};
use crate::base::json::Type;
use crate::base::model::{Code, Scope};
use crate::contract::{Files, Owner, Reader, Source, has_ending};

/// Subagents and commands may be in subfolders. The bound ends a circle of links.
const DEEPEST_FOLDER: usize = 4;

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
    let is_a_folders = |name: &String| folders.iter().any(|folder| by_folder(folder) == Owner::Skill(name.clone()));
    let opens_all = files.is_thorough() || !files.active().skills.iter().all(is_a_folders);
    for folder in &folders {
        let owner = by_folder(folder);
        if !opens_all && !files.active().has(&owner) {
            continue;
        }
        let path = folder.join("SKILL.md");
        let text = files.text_of(&path);
        let declared = text.as_deref().and_then(declared_name).map(|name| skill_named(base, name));
        let alias = declared.filter(|name| *name != owner);
        let is_active = files.active().has_either(&owner, alias.as_ref());
        if !is_active && !files.is_thorough() {
            continue;
        }
        let source = Source { path, owner: Some(owner), owner_alias: alias, ..base.clone() };
        if is_active && text.is_none() {
            // This reports a folder that is out of reach. A stale link to a skill that is not in use is no fault.
            files.load(source);
        } else {
            add(files, source, text);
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
    let text = files.text_of(&path);
    let file_name = path.file_stem().unwrap_or_default().to_string_lossy();
    let owner = Owner::Subagent(text.as_deref().and_then(declared_name).unwrap_or(&file_name).to_owned());
    if files.is_thorough() || files.active().has(&owner) {
        add(files, Source { path, owner: Some(owner), ..base.clone() }, text);
    }
}

/// Found without parsing, so that a file whose hooks are not valid YAML is still picked, and reported.
fn declared_name(text: &str) -> Option<&str> {
    let mut lines = text.lines().skip(1).take_while(|line| line.trim_end() != "---");
    let value = lines.find_map(|line| line.strip_prefix("name:"))?;
    Some(value.split(" #").next()?.trim().trim_matches(['"', '\'']))
}

/// A plugin's skills and commands are invoked with its name before theirs.
fn skill_named(base: &Source, name: &str) -> Owner {
    Owner::Skill(match &base.plugin {
        Some(plugin) => format!("{}:{name}", super::plugins::short_name(plugin)),
        None => name.to_owned(),
    })
}

fn add_command(files: &mut dyn Files, base: &Source, path: PathBuf, name: &str) {
    let owner = skill_named(base, name);
    if files.is_thorough() || files.active().has(&owner) {
        let text = files.text_of(&path);
        add(files, Source { path, owner: Some(owner), ..base.clone() }, text);
    }
}

/// Most such files have no hooks, and are then no source. One that cannot be read is loaded, to report that.
fn add(files: &mut dyn Files, source: Source, text: Option<String>) {
    let may_have_hooks = match text {
        Some(text) => Document::new(&source.path, text.as_bytes()).has_content(),
        None => files.exists(&source.path),
    };
    if may_have_hooks {
        files.load(source);
    }
}

pub fn read(reader: &mut Reader, root: &Node) {
    let mut written = root.all("hooks").filter(|hooks| hooks.node.kind() != Type::Null).peekable();
    let Some(&hooks) = written.peek() else {
        if root.get("hooks").is_none() {
            // This reports the slip in the key.
            reader.hooks_key(root);
        }
        return;
    };
    for hooks in written {
        reader.hooks_value(&hooks.node);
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
