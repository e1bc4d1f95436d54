use serde::{Deserialize, Serialize};

/// An operating system whose conventions hookrun follows: its shells, its variables and its folders.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
#[value(rename_all = "lowercase")]
pub enum Platform {
    Linux,
    MacOs,
    Windows,
}

impl Platform {
    /// The system that this program was built for. Every other Unix counts as Linux.
    pub const CURRENT: Self = if cfg!(windows) {
        Self::Windows
    } else if cfg!(target_os = "macos") {
        Self::MacOs
    } else {
        Self::Linux
    };

    pub const fn is_windows(self) -> bool {
        matches!(self, Self::Windows)
    }
}
