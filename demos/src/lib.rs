//! Throng's built-in character, scenes and viewer.
