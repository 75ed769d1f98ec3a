//! The engine's one error type.

use std::path::PathBuf;

/// A result whose error is the engine's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why the engine refused or failed. Every message is one line that names the cause.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read, or does not hold what it should.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    File {
        /// The file as the caller named it.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// Data or a setting breaks a rule of the engine.
    #[error("{0}")]
    Invalid(String),
    /// More was asked for than memory or the device holds.
    #[error("{requested} {what} do not fit in {place}; the most that fit is {fits}")]
    #[non_exhaustive]
    TooMany {
        /// What was counted, in the plural.
        what: &'static str,
        /// What they would have to fit in.
        place: &'static str,
        /// The count asked for.
        requested: u64,
        /// The largest count that fits.
        fits: u64,
    },
    /// No graphics adapter matches the request.
    #[error("{0}")]
    NoAdapter(String),
    /// The graphics device failed or was lost.
    #[error("the GPU failed: {0}")]
    Device(String),
}

impl Error {
    /// The same error in the file `path`, unless it already names one or is not about data.
    #[must_use]
    pub fn in_file(self, path: impl Into<PathBuf>) -> Self {
        match self {
            Self::Invalid(cause) => Self::File { path: path.into(), cause },
            other => other,
        }
    }

    /// Refuses `requested` items when only `fits` of them fit in `place`.
    pub(crate) fn check_fit(
        what: &'static str,
        place: &'static str,
        requested: u64,
        fits: u64,
    ) -> Result<()> {
        if requested > fits {
            return Err(Self::TooMany { what, place, requested, fits });
        }
        Ok(())
    }
}

/// Returns [`Error::Invalid`] with a formatted message unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::Invalid(format!($($message)+)));
        }
    };
}
pub(crate) use ensure;
