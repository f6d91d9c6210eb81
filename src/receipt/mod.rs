//! A landing's receipt: its attestation as an in-toto statement, which travels with git.
//!
//! A [`Statement`] lies in an [`Envelope`], which may be signed, and that in a commit under a ref
//! of the plan's own. spec/receipt.schema.json says what each key means.

mod envelope;
mod local_paths;
mod signature;
mod statement;
mod storage;
#[cfg(test)]
mod tests;
mod writing;

pub use envelope::Envelope;
pub use signature::{Signer, Signers, SigningKey};
pub use statement::{Remarks, Statement};
pub use storage::{ReceiptRef, StoredReceipt};
pub use writing::Landing;

use crate::source::text::clip;

/// Why a receipt cannot be believed. Each continues a sentence that starts with "the receipt".
#[derive(Debug, thiserror::Error)]
pub enum ReceiptError {
    #[error("has no file {}", storage::FILE)]
    NoFile,
    #[error("has {0} bytes, and the limit is {mebibytes} MiB", mebibytes = storage::MOST_BYTES >> 20)]
    TooLarge(u64),
    #[error("is cut short")]
    Cut,
    #[error("is damaged: {0}")]
    Damaged(String),
    #[error("is in version {0} of the format, which is newer than this program")]
    Newer(u64),
    #[error("is not signed")]
    Unsigned,
    #[error("does not match its signature, so one of them was changed: {0}")]
    BadSignature(String),
    #[error("is signed by the key {key}, which the signers do not allow{}", in_brackets(.why))]
    KeyNotAllowed { key: String, why: String },
    #[error("cannot be checked: {0}")]
    Unchecked(String),
}

impl ReceiptError {
    /// The next step, where fetching the receipt again would not help.
    pub fn remedy(&self) -> Option<&'static str> {
        match self {
            Self::Unsigned => Some(
                "set `\"sign\": true` where the plan was run, run it again, and push the receipt",
            ),
            Self::KeyNotAllowed { .. } => Some(
                "add the key to the signers if you trust it, or have the run signed with one of theirs",
            ),
            _ => None,
        }
    }

    /// A parser's message may quote the whole input.
    fn damaged(why: impl ToString) -> Self {
        Self::Damaged(clip(&why.to_string(), 200).into_owned())
    }
}

impl From<serde_json::Error> for ReceiptError {
    fn from(error: serde_json::Error) -> Self {
        if error.is_eof() { Self::Cut } else { Self::damaged(error) }
    }
}

fn in_brackets(text: &str) -> String {
    if text.is_empty() { String::new() } else { format!(" ({text})") }
}
