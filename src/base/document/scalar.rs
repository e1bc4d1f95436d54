//! Single values that outlive the tree of their file.

use derive_more::Display;
use serde::{Serialize, Serializer};

/// The value of a setting, or of a hook's field.
///
/// Approvals hash its text, so the way that it is displayed is part of the trust store's format.
#[derive(Clone, Debug, Display, PartialEq)]
pub enum Scalar {
    Flag(bool),
    Number(f64),
    Text(String),
    /// A limit that is switched off.
    #[display("{}", u64::MAX)]
    Unlimited,
}

impl Scalar {
    pub fn is_true(&self) -> bool {
        *self == Self::Flag(true)
    }

    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }
}

impl Serialize for Scalar {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
