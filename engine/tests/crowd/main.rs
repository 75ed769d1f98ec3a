//! The crowd, through the engine's public interface, against values worked out independently.

mod baking;
mod deforming;
#[cfg(feature = "gpu")]
mod drawing;
#[cfg(feature = "gpu")]
mod embedding;
#[cfg(feature = "gpu")]
mod host;
mod paths;
mod rigs;
mod simulation;
