//! Which of the files that a hook runs are read. Each is read and analysed once, however many hooks run it.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::script::Analysis;
use crate::base::files::{canonicalize, open_regular};
use crate::base::model::Scope;
use crate::code::{CodeSearch, HookCode, HookMachine, Link, LinkTarget, ScriptCache, ScriptFile, SourceText};
use crate::contract::{Launch, LaunchContext};
use crate::shell::{CodeLanguage, has_script_ending};

/// A larger script is a bundle or a binary, and only its start is read.
const MOST_READ: usize = 256 << 10;

/// The scripts that have been read so far.
#[derive(Default)]
pub struct Scripts {
    files: ScriptCache,
    analyses: RefCell<HashMap<*const SourceText, Rc<Analysis>>>,
}

impl Scripts {
    /// `None` when there is no such file, or it cannot be read.
    pub fn file(&self, path: &Path) -> Option<Rc<ScriptFile>> {
        self.files.file(path, || {
            let mut bytes = Vec::new();
            open_regular(path).ok()?.0.take(MOST_READ as u64).read_to_end(&mut bytes).ok()?;
            Some(ScriptFile::new(path, &bytes, bytes.len() < MOST_READ))
        })
    }

    pub fn analysis(&self, source: &Rc<SourceText>) -> Rc<Analysis> {
        self.analyses.borrow_mut().entry(Rc::as_ptr(source)).or_insert_with(|| Analysis::new(source).into()).clone()
    }
}

/// The scripts that a hook starts, sources or imports, each once.
pub fn scripts_run(context: &LaunchContext, scripts: &Scripts) -> Vec<PathBuf> {
    let code = context.prepare().map(|launch| code_of(context, &launch, scripts)).unwrap_or_default();
    let mut seen = HashSet::new();
    code.files().map(ScriptFile::path).filter(|path| seen.insert(*path)).map(Path::to_owned).collect()
}

pub fn code_of(context: &LaunchContext, launch: &Launch, scripts: &Scripts) -> HookCode {
    // A project's relative paths are meant from its own folder, wherever `validate` is run.
    let folder = if context.hook.dialect().lint.follows_cd { context.folder() } else { &launch.cwd };
    let project_root = &context.project.root;
    let machine = HookMachine { environment: &launch.environment, folder, project_root, decides_tests: true };
    let open = |_: &HookCode, link: &Link| {
        if is_any_script(link) { None } else { scripts.file(link.path()?).filter(|file| may_quote(file, context)) }
    };
    CodeSearch { machine, hook_folder: context.folder(), open: &open }.run(&launch.program, &[])
}

/// A pattern in a folder that is not known, as in `"$1"/*`. The guess is every script beside the one that has it.
fn is_any_script(link: &Link) -> bool {
    link.is_guess && link.written.contains('*')
}

/// Findings quote lines, and a stranger's hook may name any file, such as `~/.aws/credentials` or a link to it. So a
/// file is read only if it belongs with the hook, and one that is hidden only if it plainly is a script.
fn may_quote(file: &ScriptFile, context: &LaunchContext) -> bool {
    let Ok(real) = canonicalize(file.path()) else { return false };
    let source = &context.hook.source;
    let is_a_script = file.shebang.is_some() || has_script_ending(&real.to_string_lossy());
    let holds_it = |folder: &Path| {
        let is_hidden = |inside: &Path| inside.iter().any(|name| name.to_string_lossy().starts_with('.'));
        let inside = canonicalize(folder).ok().and_then(|folder| real.strip_prefix(folder).ok());
        inside.is_some_and(|inside| is_a_script || !is_hidden(inside))
    };
    // An agent's folder in the project may itself be a link to anywhere.
    let beside_its_config = source.path.parent().filter(|folder| !folder.is_symlink());
    let is_users_own = matches!(source.scope, Scope::User | Scope::Managed);
    (is_a_script && is_users_own)
        || [Some(&*context.project.root), source.plugin_root(), beside_its_config].into_iter().flatten().any(holds_it)
}

pub fn note_unread(code: &HookCode, scripts: &Scripts, unread: &mut BTreeMap<PathBuf, &'static str>) {
    for link in code.links.iter().filter(|link| link.runs_code() && !is_any_script(link)) {
        let LinkTarget::File(path) = &link.target else { continue };
        let Some(file) = scripts.file(path).filter(|file| !file.is_binary) else { continue };
        let why = match link.unit.map(|unit| &code.units[unit].source) {
            None => "it is hidden, or does not belong with the hook",
            Some(_) if path.extension().is_some_and(|ending| ending == "json") => continue,
            Some(_) if !file.is_whole => "it is over 256 KiB",
            Some(source) if matches!(source.language, CodeLanguage::Other | CodeLanguage::PowerShell) => {
                "it is not shell, Python, JavaScript or TypeScript"
            }
            Some(source) if source.has_syntax_error() => "it does not parse",
            Some(_) => continue,
        };
        unread.insert(path.clone(), why);
    }
}
