//! The crowd, through the engine's public interface, against values worked out independently.

mod baking;
#[cfg(feature = "import")]
mod cache;
mod chains;
#[cfg(feature = "gpu")]
mod clusters;
mod controllers;
mod deforming;
#[cfg(feature = "gpu")]
mod drawing;
#[cfg(feature = "gpu")]
mod embedding;
#[cfg(feature = "gpu")]
mod far;
mod fitting;
mod graph;
#[cfg(feature = "gpu")]
mod host;
mod layering;
#[cfg(feature = "gpu")]
mod lights;
mod limbs;
mod limits;
#[cfg(feature = "gpu")]
mod occlusion;
mod paths;
mod residents;
mod rigs;
#[cfg(feature = "gpu")]
mod shading;
#[cfg(feature = "gpu")]
mod shadows;
mod simulation;
mod springs;
mod steering;
#[cfg(feature = "gpu")]
mod surfaces;
#[cfg(feature = "gpu")]
mod terrain;
mod tolerance;
mod travel;
mod variety;
