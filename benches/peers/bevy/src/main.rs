//! Foxes by Bevy, and particles by bevy_hanabi.

mod foxes;
mod host;
mod particles;

use peer_task::{Result, Work};

fn main() -> Result<()> {
    peer_task::serve(|task| match task.work {
        Work::Update | Work::Draw => foxes::run(task),
        Work::Simulate | Work::Spray => particles::run(task),
        work => Err(format!("{work:?} is not Bevy's work").into()),
    })
}
