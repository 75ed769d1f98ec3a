//! The rows of the viewer's table of times, and the zones and passes that each one sums.

/// The stages in a frame's order, each with its zones and passes. Any that is not named here is [`OTHER`].
pub(crate) const STAGES: [(&str, &[&str]); 10] = [
    (
        "steer",
        &["gather intents", "neighbour grid", "steer", "scatter bodies", "link", "record steering", "report"],
    ),
    (
        "animate",
        &[
            "step",
            "curves",
            "control",
            "attach",
            "solve",
            "gather",
            "gather goals",
            "commands",
            "control residents",
            "earlier steps",
        ],
    ),
    ("cull", &["cull", "seat"]),
    ("pose", &["pose", "sample", "blend", "fk"]),
    ("skin", &["skin"]),
    ("particles", &["emitters", "particles", "record particles"]),
    ("upload", &["plan steps", "upload agents", "upload layers", "upload lists", "upload shapes"]),
    ("shadows", &["shadows", "particle shadows"]),
    ("draw", &["prepare", "advance", "update crowd", "record steps", "record crowd", "far agents", "draw"]),
    (
        "draw particles",
        &[
            "paint particles",
            "list meshes",
            "list sprites",
            "sort",
            "splat points",
            "draw particles",
            "depth for soft edges",
        ],
    ),
];
pub(crate) const OTHER: &str = "other";

/// The rest of a frame: the scene's own logic, the viewer's, and the host's calls that can block.
pub(crate) const SCRIPT: &str = "scene's script";
pub(crate) const PANEL: &str = "panel, views";
pub(crate) const WAITING: &str = "submit, wait";

pub(super) fn stage_of(name: &str) -> &'static str {
    match name {
        "script" => SCRIPT,
        "submit" | "wait for GPU" | "present" => WAITING,
        _ => STAGES.iter().find(|(_, names)| names.contains(&name)).map_or(OTHER, |(stage, _)| stage),
    }
}
