//! Where a config file is, whose it is, and when its hooks apply.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Dialect, EventSpec, Hook, ProjectFiles, Read};
use crate::base::json::{Json, Object};
use crate::base::model::{Event, Project, Scope};

#[derive(Clone, Debug)]
pub struct Source {
    pub dialect: &'static Dialect,
    pub path: PathBuf,
    pub scope: Scope,
    /// The project directory of its hooks.
    pub folder: PathBuf,
    pub plugin: Option<Plugin>,
    /// The subagent or skill whose front matter this is.
    pub owner: Option<Owner>,
    /// A second name by which that skill is invoked.
    pub owner_alias: Option<Owner>,
    /// The caller's profile named it, so other callers never read it.
    pub from_profile: bool,
    pub trust: Trust,
    /// Why all its hooks are off, where that is known before it is read.
    pub off: Option<&'static str>,
    pub read: Read,
}

#[derive(Clone, Debug)]
pub struct Plugin {
    pub name: String,
    pub root: PathBuf,
    /// The values that the user gave for its settings.
    pub options: Vec<(String, String)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Owner {
    Subagent(String),
    Skill(String),
}

/// The subagent and the skills that are at work in a call.
#[derive(Clone, Debug, Default)]
pub struct Active {
    pub subagent: Option<String>,
    pub skills: Vec<String>,
}

/// The hook files of an agent that hookrun knows only by its profile.
#[derive(Clone, Debug)]
pub struct ProfileFiles {
    pub dialect: &'static Dialect,
    /// Below the home folder.
    pub user: Option<PathBuf>,
    /// Below each project folder.
    pub project: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trust {
    Given,
    /// Each hook and each setting needs an approval.
    Needed,
    /// A plugin that only an unapproved setting switches on.
    Withheld,
    /// The agent never runs hooks from here.
    Refused,
}

impl Source {
    pub fn new(dialect: &'static Dialect, path: PathBuf, scope: Scope, folder: &Path) -> Self {
        Self {
            dialect,
            path,
            scope,
            folder: folder.to_owned(),
            plugin: None,
            owner: None,
            owner_alias: None,
            from_profile: false,
            trust: if scope == Scope::Project { Trust::Needed } else { Trust::Given },
            off: None,
            read: dialect.read,
        }
    }

    /// A source like this one, for another file.
    pub fn at(&self, path: PathBuf) -> Self {
        Self { path, ..self.clone() }
    }

    pub fn in_folder(self, folder: &Path) -> Self {
        Self { folder: folder.to_owned(), ..self }
    }

    pub fn of_plugin(self, plugin: &Plugin) -> Self {
        Self { plugin: Some(plugin.clone()), ..self }
    }

    pub fn with_trust(self, trust: Trust) -> Self {
        Self { trust, ..self }
    }

    pub fn read_by(self, read: Read) -> Self {
        Self { read, ..self }
    }

    pub fn plugin_root(&self) -> Option<&Path> {
        Some(&self.plugin.as_ref()?.root)
    }

    /// The event that hooks under `written` run as. A subagent's own `Stop` hooks run as `SubagentStop` when it ends.
    pub fn event_on(&self, written: &'static EventSpec, fired: Event) -> &'static EventSpec {
        let is_a_subagents = matches!(self.owner, Some(Owner::Subagent(_)));
        if is_a_subagents && written.event == Event::STOP && fired == Event::SUBAGENT_STOP {
            return self.dialect.spec_for(fired).unwrap_or(written);
        }
        written
    }

    /// Whether it is one person's file in a project, which is not committed.
    pub fn is_personal(&self) -> bool {
        self.path.to_string_lossy().ends_with(".local.json")
    }

    /// Whether the file's own agent loads it when it is started in `start`.
    pub fn is_read_by_its_agent(&self, start: &Path, project: &Project) -> bool {
        if self.from_profile || self.trust == Trust::Refused {
            return false;
        }
        if self.scope != Scope::Project {
            return true;
        }
        match self.dialect.project_files {
            ProjectFiles::StartFolder => self.folder == start,
            ProjectFiles::StartFolderAndLocalAtRoot => {
                self.folder == start || (self.is_personal() && self.folder == project.root)
            }
            ProjectFiles::Root => self.folder == project.root,
            ProjectFiles::RootToStart => start.starts_with(&self.folder),
        }
    }
}

impl Plugin {
    pub fn new(name: impl Into<String>, root: PathBuf) -> Self {
        Self { name: name.into(), root, options: Vec::new() }
    }

    /// A plugin that goes by the name of its folder.
    pub fn at(root: &Path) -> Self {
        Self::new(root.file_name().unwrap_or_default().to_string_lossy(), root.to_owned())
    }
}

impl Active {
    /// What a payload says is at work, with the skills that were invoked earlier in the session.
    pub fn of(event: Event, payload: &Object, invoked_skills: &[String]) -> Self {
        let mut active = Self::default();
        if let Some(listed) = payload.get("active_skills") {
            let names = listed.as_array().unwrap_or_else(|| vec![listed.clone()]);
            for name in names.iter().filter_map(Json::as_str) {
                // A user invokes it as `/name`.
                active.skills.push(name.trim().trim_start_matches('/').to_owned());
            }
        }
        // `SubagentStart` names the subagent, yet happens in the main thread.
        let is_in_main_thread = event == Event::SUBAGENT_START || payload.given("agent_id").is_none();
        if is_in_main_thread {
            active.skills.extend_from_slice(invoked_skills);
        }
        if event != Event::SUBAGENT_START {
            active.subagent = payload.text("agent_type");
        }
        active
    }

    pub fn has(&self, owner: &Owner) -> bool {
        match owner {
            Owner::Subagent(name) => self.subagent.as_ref() == Some(name),
            Owner::Skill(name) => self.skills.contains(name),
        }
    }

    /// A skill answers to its folder's name, and to the one that its file declares.
    pub fn has_either(&self, owner: &Owner, alias: Option<&Owner>) -> bool {
        self.has(owner) || alias.is_some_and(|alias| self.has(alias))
    }

    /// Whether a hook applies. One that is in no front matter always does.
    pub fn includes(&self, hook: &Hook) -> bool {
        let Some(owner) = &hook.source.owner else { return true };
        self.has_either(owner, hook.source.owner_alias.as_ref())
    }
}
