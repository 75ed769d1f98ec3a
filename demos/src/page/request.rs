//! What a page can ask of its viewer.

use serde::Deserialize;
use throng::glam::Vec2;
use throng::{Error, Result};

use crate::scenes;
use crate::system::counts;
use crate::viewer::{Gesture, LoadRequest, Severity, Viewer};

/// Counts are as they were typed, and drags are in heights of the picture.
#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
#[expect(missing_docs, reason = "each is named as its control")]
pub enum Request {
    Scene {
        name: String,
    },
    File {
        name: String,
    },
    BuiltInModel,
    Agents {
        count: String,
    },
    Particles {
        count: String,
    },
    Path {
        name: String,
    },
    Parameter {
        name: String,
        value: f32,
    },
    Turn {
        x: f32,
        y: f32,
    },
    Zoom {
        notches: f32,
    },
    Resize {
        size: [u32; 2],
    },
    /// The page was not drawn for a while.
    Resume,
}

impl Request {
    /// A mistake of the user's becomes a notice.
    pub(super) fn apply(self, viewer: &mut Viewer) -> Result<()> {
        if let Self::Resize { size } = self {
            return viewer.resize(size, 1.0).map(drop);
        }
        if let Err(error) = self.change(viewer) {
            viewer.notices.add(Severity::Error, error);
        }
        Ok(())
    }

    fn change(self, viewer: &mut Viewer) -> Result<()> {
        match self {
            Self::Scene { name } => viewer.loader.request(LoadRequest::Scene(scenes::find(&name)?)),
            Self::File { name } => viewer.loader.request(LoadRequest::File(name.into())),
            Self::BuiltInModel => viewer.loader.request(LoadRequest::BuiltInModel),
            Self::Agents { count } => viewer.controls.agents = parse_count(&count)?,
            Self::Particles { count } => viewer.controls.particles = parse_count(&count)?,
            Self::Path { name } => {
                viewer.controls.crowd_path = name.parse()?;
                viewer.controls.particle_path = viewer.controls.crowd_path;
            }
            Self::Parameter { name, value } => viewer.scene.set_parameter(&name, value)?,
            Self::Turn { x, y } => viewer.camera.follow(Gesture::Turn(Vec2::new(x, y)), &mut viewer.scene),
            Self::Zoom { notches } => viewer.camera.follow(Gesture::Wheel(notches), &mut viewer.scene),
            Self::Resize { .. } | Self::Resume => {}
        }
        Ok(())
    }
}

fn parse_count(text: &str) -> Result<usize> {
    let refuse = |cause: &str| Error::Invalid(format!("{text:?}: {cause}"));
    let count = counts::parse(text).map_err(|cause| refuse(&cause))?;
    usize::try_from(count).map_err(|_| refuse("the count is too large"))
}
