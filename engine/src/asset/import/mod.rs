//! What the importers share: limits, the files beside a model, images, and errors and warnings.

pub mod files;
pub mod formats;
pub mod images;
mod ktx2;
pub mod limits;
pub mod report;
