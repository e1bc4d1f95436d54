//! Where approvals are kept.
//!
//! A repository has an index, `ID.json`, where `ID` is the hash of its root's path. The index names the approved state
//! of each branch. A state is the file `ID/STATE.json`, where `STATE` is the hash of its contents, so a call reads two
//! small files however many branches there are. The approved texts, which only `trust` reads, are in
//! `ID/STATE.texts.json`.

pub mod format_1;
mod unrunnable;
mod write;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use derive_more::{Display, Error};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
pub use unrunnable::SkippedUnrunnable;
pub use write::Update;

use super::{Approval, ApprovedState, Checkout, dotenv};
use crate::base::files::read_regular;
use crate::base::git::GitCheckout;
use crate::base::model::Environment;

/// Format 3 has the files of format 2. An earlier release would take its skipped hooks for approved ones.
const VERSION: u64 = 3;
const RETRIES: usize = 3;
const LARGEST_FILE: u64 = 256 << 20;

/// The approved text of each hook and setting by its digest, and of each covered file by its hash.
pub type Texts = BTreeMap<String, String>;

#[derive(Serialize, Deserialize)]
struct StoreIndex {
    version: u64,
    project: String,
    /// The latest approved first.
    #[serde(default)]
    branches: Vec<BranchState>,
    /// Only in format 1.
    #[serde(default, skip_serializing)]
    approvals: Option<Vec<Approval>>,
}

#[derive(Serialize, Deserialize)]
struct BranchState {
    name: String,
    state: String,
}

#[derive(Serialize, Deserialize)]
struct StateFile {
    approvals: Vec<Approval>,
}

/// One checkout's view of its repository's approvals.
pub struct TrustStore {
    /// The folder with the stores of all projects.
    folder: PathBuf,
    pub checkout: Checkout,
    shared_root: PathBuf,
    index_path: PathBuf,
}

/// The states that a checkout may be in.
#[derive(Default)]
pub struct Choice {
    /// The state that it is held to.
    pub state: ApprovedState,
    /// That state's name in the store. One of format 1 has none.
    pub id: Option<String>,
    /// The other kept states that it may be in: the latest or, on a new branch or a detached `HEAD`, any.
    pub others: Vec<String>,
    /// Approvals that count too, and whose loss does not. A worktree's store of format 1 knows nothing of the files
    /// that it shares with the main checkout.
    pub shared: ApprovedState,
    /// The state that the index gave this branch when it was read.
    own: Option<String>,
}

impl Choice {
    pub fn is_empty(&self) -> bool {
        self.state.is_empty() && self.shared.is_empty() && self.others.is_empty()
    }
}

/// Why a store that exists gives no approvals.
#[derive(Debug, Display, Error)]
#[display("the trust store {} {fault}", path.display())]
pub struct Unusable {
    pub path: PathBuf,
    fault: StoreFault,
}

#[derive(Debug, Display)]
enum StoreFault {
    #[display("is damaged ({_0}). Run `hookrun trust` to approve the hooks again")]
    Damaged(String),
    #[display("has format {_0}, from a later hookrun. Upgrade hookrun")]
    Newer(u64),
}

impl Unusable {
    fn damaged(path: &Path, why: impl ToString) -> Self {
        Self { path: path.to_owned(), fault: StoreFault::Damaged(why.to_string()) }
    }

    pub fn is_newer(&self) -> bool {
        matches!(self.fault, StoreFault::Newer(_))
    }
}

impl TrustStore {
    /// `None` when there is no home to keep it in.
    pub fn folder(environment: &Environment) -> Option<PathBuf> {
        Some(environment.state_folder()?.join("trust"))
    }

    pub fn new(folder: &Path, checkout: Checkout) -> Self {
        let shared_root = checkout.shared_root();
        Self { index_path: index_path(folder, &shared_root), folder: folder.to_owned(), checkout, shared_root }
    }

    pub fn read(&self) -> Result<Choice, Unusable> {
        // Readers take no lock. A writer may replace the index, and remove a state, between the two reads.
        for _ in 0..RETRIES {
            if let Ok(choice) = self.read_once() {
                return Ok(choice);
            }
        }
        self.read_once()
    }

    fn read_once(&self) -> Result<Choice, Unusable> {
        let mut index = read_index(&self.index_path, &self.shared_root)?;
        let format_1 = index.as_mut().and_then(StoreIndex::take_format_1);
        let branches = index.map(|index| index.branches).unwrap_or_default();
        let latest = branches.first().map(|branch| branch.state.clone());
        let head = if branches.is_empty() { None } else { Some(self.head()) };
        let own = head.as_ref().and_then(|head| state_of(&branches, &head.name));

        if own.is_none()
            && let Some(state) = self.worktrees_format_1()?
        {
            let shared = match &latest {
                Some(id) => self.read_state(id)?,
                None => format_1.unwrap_or_default(),
            };
            return Ok(Choice { state, shared, ..Choice::default() });
        }
        let Some(id) = own.clone().or(latest) else {
            return Ok(Choice { state: format_1.unwrap_or_default(), ..Choice::default() });
        };

        let is_known_branch = own.is_some() && head.is_some_and(|head| head.is_branch);
        let mut others = Vec::new();
        for branch in branches.into_iter().take(if is_known_branch { 1 } else { usize::MAX }) {
            if branch.state != id && !others.contains(&branch.state) {
                others.push(branch.state);
            }
        }
        Ok(Choice { state: self.read_state(&id)?, id: Some(id), others, shared: ApprovedState::default(), own })
    }

    pub fn read_state(&self, id: &str) -> Result<ApprovedState, Unusable> {
        let path = self.state_path(id);
        let file: StateFile = read_json(&path)?.ok_or_else(|| Unusable::damaged(&path, "it is missing"))?;
        Ok(file.approvals.into_iter().collect())
    }

    /// The texts only explain a change, so their loss costs nothing but the diff.
    pub fn read_texts(&self, id: &str) -> Texts {
        let mut texts: Texts = read_json(&self.texts_path(id)).ok().flatten().unwrap_or_default();
        // Format 2 kept dotenv files whole.
        for (name, hash) in self.read_state(id).unwrap_or_default().iter().flat_map(|approval| &approval.files) {
            if let Some(text) = texts.get_mut(hash) {
                *text = dotenv::without_secrets(name, text);
            }
        }
        texts
    }

    fn head(&self) -> Head {
        Head::of(self.checkout.git.as_ref(), &self.checkout.root)
    }

    fn states_folder(&self) -> PathBuf {
        self.index_path.with_extension("")
    }

    fn state_path(&self, id: &str) -> PathBuf {
        self.states_folder().join(format!("{id}.json"))
    }

    fn texts_path(&self, id: &str) -> PathBuf {
        self.states_folder().join(format!("{id}.texts.json"))
    }
}

/// What is checked out, by the name that the index has for it.
struct Head {
    name: String,
    is_branch: bool,
}

impl Head {
    fn of(git: Option<&GitCheckout>, root: &Path) -> Self {
        match git.and_then(GitCheckout::branch) {
            Some(name) => Self { name, is_branch: true },
            // Each worktree gets a name of its own, so that two detached ones do not replace each other's state.
            None => Self { name: format!("HEAD in {}", root.display()), is_branch: false },
        }
    }
}

fn state_of(branches: &[BranchState], name: &str) -> Option<String> {
    branches.iter().find(|branch| branch.name == name).map(|branch| branch.state.clone())
}

fn index_path(folder: &Path, root: &Path) -> PathBuf {
    folder.join(hex::encode(Sha256::digest(root.as_os_str().as_encoded_bytes())) + ".json")
}

fn read_index(path: &Path, root: &Path) -> Result<Option<StoreIndex>, Unusable> {
    #[derive(Deserialize)]
    struct AnyFormat {
        version: u64,
    }
    let read = read_json::<StoreIndex>(path);
    let version = match &read {
        Ok(index) => index.as_ref().map(|index| index.version),
        Err(_) => read_json::<AnyFormat>(path).ok().flatten().map(|index| index.version),
    };
    if let Some(version) = version.filter(|version| *version > VERSION) {
        return Err(Unusable { path: path.to_owned(), fault: StoreFault::Newer(version) });
    }
    let Some(index) = read? else { return Ok(None) };
    if index.project != root.to_string_lossy() {
        return Err(Unusable::damaged(path, "it is not this project's"));
    }
    let is_whole = match index.version {
        1 => index.approvals.is_some(),
        2 | 3 => index.approvals.is_none() && !index.branches.is_empty(),
        _ => false,
    };
    if is_whole { Ok(Some(index)) } else { Err(Unusable::damaged(path, "its contents do not fit its version")) }
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Result<Option<T>, Unusable> {
    let read = read_regular(path, LARGEST_FILE).map_err(|error| Unusable::damaged(path, error))?;
    read.map(|(bytes, _)| serde_json::from_slice(&bytes)).transpose().map_err(|error| Unusable::damaged(path, error))
}
