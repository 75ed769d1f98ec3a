//! Results for people and for other programs.
//!
//! Names come from model files and result files, so each format has one place that makes text inert.

mod answers;
mod chrome_trace;
mod csv;
mod html;
mod labels;
mod summary;

pub use chrome_trace::chrome_trace;
pub use csv::csv;
pub use html::{Source, page};
pub(crate) use labels::{KEY_HEADINGS, Labels};
pub use summary::{Summary, markdown, text};
