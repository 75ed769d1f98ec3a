//! What the scenes show: the built-in character, a user's models, props and effects.

pub mod character;
pub mod effect_watch;
pub mod effects;
pub mod model;
pub mod props;
pub(crate) mod shapes;
