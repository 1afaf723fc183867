//! The one change that mends several findings.

use std::path::PathBuf;

use smol_str::SmolStr;

use crate::source::{FileId, Span};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Remedy {
    /// Correct one slip, wherever it is repeated in the block at this address.
    Correct { address: String, slip: String },
    /// Declare the name that this message misses.
    Declare(String),
    /// Restore the file that declared many names in this folder.
    RestoreFile(PathBuf),
    /// Remove a file's copy of what this one declares.
    RemoveCopyOf(FileId),
    /// Take out the inline rules or routes that start here.
    MoveOutOfBlock(Span),
    /// Bring a file's calls in line with the modules that have changed under them.
    UpdateCalls,
    /// Hold the provider to a version that a file was written for, or bring the file up to date.
    MatchProvider,
    /// Write the lock files anew.
    UpgradeLocks,
    /// Apply the resource at this address before the rest.
    CreateFirst(SmolStr),
    /// Depend on the block with this header.
    WaitFor { block: Span, cause: String },
    /// Allow the role with this header what it lacks.
    Allow { role: Span, lack: String },
    /// Leave to scaling all that it changes in the block with this header.
    IgnoreScaling(Span),
    /// Let a service use the resource with this header and address.
    Admit {
        header: Span,
        receiver: String,
        service: String,
        cause: String,
    },
}

impl Remedy {
    /// Whether it is one change whichever checks ask for it, as when an argument has given way to a required one.
    pub fn spans_checks(&self) -> bool {
        *self == Remedy::MatchProvider
    }

    /// Whether it is one change whichever files the findings are in.
    pub fn spans_files(&self) -> bool {
        matches!(
            self,
            Remedy::RestoreFile(_)
                | Remedy::MoveOutOfBlock(_)
                | Remedy::UpgradeLocks
                | Remedy::Allow { .. }
                | Remedy::Admit { .. }
        )
    }
}
