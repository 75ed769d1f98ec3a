//! Curves and paths, against values worked out by hand.

mod keyframes;
mod outlines;
mod paths;
mod rotations;

fn message<T: std::fmt::Debug>(outcome: throng::Result<T>) -> String {
    outcome.unwrap_err().to_string()
}
