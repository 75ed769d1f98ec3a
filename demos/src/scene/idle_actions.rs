//! What steered people do now and then: pause, wave and look about.
//!
//! A state machine decides it by chance, so it costs the scene's script nothing.

use std::f32::consts::TAU;

use throng::animation::{Condition, Fade, Motion, Region, State, StateMachine, Transition};
use throng::asset::{RawCharacter, RawClip, RawTrack, RawValues};
use throng::glam::{Quat, Vec3};
use throng::{Character, LayerMode, Mask, Result};

/// In seconds: between one agent's idle actions, the length of one, and the fade at each end.
const PERIOD: f32 = 26.0;
const LENGTH: f32 = 4.0;
const FADE: f32 = 0.6;

/// How far a head turns to each side, in radians, and the keys of that.
const GLANCE: f32 = 1.1;
const KEYS: u8 = 24;

/// The name of the clip that [`looking_about`] makes.
const LOOKING_ABOUT: &str = "looking about";

/// An additive clip that turns the head to one side and then the other, if the names tell which joint that is.
pub(crate) fn looking_about(raw: &RawCharacter) -> Option<RawClip> {
    let head = raw.joints.iter().position(|joint| joint.name.to_lowercase().ends_with("head"))?;
    let lineage = std::iter::successors(raw.joints.get(head), |joint| raw.joints.get(joint.parent?));
    let rest = lineage.take(raw.joints.len()).fold(Quat::IDENTITY, |below, joint| joint.rotation * below);
    let up = (rest.normalize().inverse() * Vec3::Y).try_normalize()?;
    let shares = (0..=KEYS).map(|key| f32::from(key) / f32::from(KEYS));
    let turns = shares.clone().map(|share| Quat::from_axis_angle(up, GLANCE * (TAU * share).sin()));
    let mut clip = RawClip::default();
    clip.name = LOOKING_ABOUT.into();
    clip.additive = true;
    let times = shares.map(|share| share * LENGTH).collect();
    clip.tracks.push(RawTrack::new(head, times, RawValues::Rotation(turns.collect())));
    Some(clip)
}

/// A machine that plays over an agent's gaits. `arm` is what plays the clip `wave`.
pub(crate) fn machine(character: &Character, wave: u16, arm: Mask) -> Result<StateMachine> {
    let fade = Fade::new(FADE);
    let starts =
        |from, to, share: f32| Transition::new(from, to, fade).when(Condition::Chance(share / PERIOD));
    let lasts = |clip: u16| {
        Condition::Played((LENGTH - FADE) / character.clips()[usize::from(clip)].duration.max(FADE))
    };
    let body = Region::new(
        [
            State::new("go", Motion::NOTHING),
            State::new("wave", Motion::clip(wave)),
            State::new("greet", Motion::clip(wave)).halting(),
            State::new("pause", Motion::NOTHING).halting(),
        ],
        [
            starts("go", "wave", 0.2),
            starts("go", "greet", 0.15),
            starts("go", "pause", 0.15),
            Transition::new("wave", "go", fade).when(lasts(wave)),
            Transition::new("greet", "go", fade).when(lasts(wave)),
            Transition::new("pause", "go", Fade::CUT).when(Condition::Chance(1.0 / LENGTH)),
        ],
    );
    let head = character.clip(LOOKING_ABOUT).ok().map(|clip| {
        let states = [State::new("ahead", Motion::NOTHING), State::new("look", Motion::clip(clip))];
        let transitions =
            [starts("ahead", "look", 0.65), Transition::new("look", "ahead", fade).when(lasts(clip))];
        Region::new(states, transitions).layered(LayerMode::Add, Mask::ALL)
    });
    StateMachine::new(&[], Vec::from_iter([body.layered(LayerMode::Cover, arm)].into_iter().chain(head)))
}
