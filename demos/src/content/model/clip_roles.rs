//! Which clip is for what, told from the clips' names.

use std::cmp::Reverse;

use throng::names::words;

/// The raw clips that a scene gives its agents. A model may lack any of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Roles {
    /// Standing still.
    pub idle: Option<usize>,
    /// The slower gait.
    pub walk: Option<usize>,
    /// The faster gait.
    pub run: Option<usize>,
    /// A greeting or a cheer.
    pub wave: Option<usize>,
}

/// For each role, in the order of the fields, the words that name it. The first is the best.
const WORDS: [&[&str]; 4] = [
    &["idle", "idling", "stand", "standing", "survey", "breathing"],
    &["walk", "walking", "walkcycle", "stroll"],
    &["run", "running", "runcycle", "jog", "jogging", "sprint", "sprinting", "trot", "gallop"],
    &["wave", "waving", "cheer", "cheering", "greet", "hello"],
];

/// Words that leave a clip the plain one of its kind, as single letters and numbers do.
const NEUTRAL: [&str; 14] = [
    "loop",
    "cycle",
    "fwd",
    "forward",
    "forwards",
    "in",
    "place",
    "inplace",
    "anim",
    "animation",
    "action",
    "armature",
    "neutral",
    "normal",
];

/// Words that make it a clip for something else.
const OTHER: [&str; 24] = [
    "back",
    "backward",
    "backwards",
    "bwd",
    "left",
    "right",
    "strafe",
    "turn",
    "start",
    "stop",
    "to",
    "up",
    "jump",
    "fall",
    "crouch",
    "crouching",
    "sit",
    "sitting",
    "lie",
    "swim",
    "climb",
    "death",
    "attack",
    "hit",
];

impl Roles {
    /// For each role, the most plainly named of `clips`, which are indices and names.
    pub(super) fn by_name<'a>(clips: impl IntoIterator<Item = (usize, &'a str)>) -> Self {
        let (indices, names): (Vec<usize>, Vec<&str>) = clips.into_iter().unzip();
        let [idle, walk, run, wave] =
            WORDS.map(|role| Some(indices[best_named(names.iter().copied(), role)?]));
        Self { idle, walk, run, wave }
    }

    /// Gives each of `chosen` that has no role the first that is free: of three or more clips, in the
    /// order idle, walk, run, wave; of fewer, walk and run.
    pub(super) fn filled_from(self, chosen: &[usize]) -> Self {
        let mut roles = [self.idle, self.walk, self.run, self.wave];
        let taken = roles;
        let free = roles.iter_mut().skip(usize::from(chosen.len() < 3)).filter(|role| role.is_none());
        for (role, clip) in free.zip(chosen.iter().filter(|clip| !taken.contains(&Some(**clip)))) {
            *role = Some(*clip);
        }
        let [idle, walk, run, wave] = roles;
        Self { idle, walk, run, wave }
    }

    /// Each role's name and clip.
    pub fn named(self) -> [(&'static str, Option<usize>); 4] {
        [("idle", self.idle), ("walk", self.walk), ("run", self.run), ("wave", self.wave)]
    }
}

/// Among `clips`, the most plainly named of those whose name has one of the words in `role`. The first word is the best.
pub(crate) fn best_named<'a>(clips: impl IntoIterator<Item = &'a str>, role: &[&str]) -> Option<usize> {
    // The name of the armature or the file comes before a bar, and a layer's after another. Of equal parts the later wins.
    let ranked = clips.into_iter().zip(0..).flat_map(|(name, clip)| {
        let parts = name.split('|').enumerate();
        parts.filter_map(move |(nth, part)| Some((oddness(&words(part), role)?, Reverse(nth), clip)))
    });
    ranked.min().map(|(.., clip)| clip)
}

/// How far a name is from the role's plain one, or `None` if it is not of that role.
fn oddness(words: &[String], role: &[&str]) -> Option<(usize, usize, usize)> {
    let among = |list: &[&str], word: &String| list.contains(&word.as_str());
    let rank = role.iter().position(|name| words.iter().any(|word| word == name))?;
    let extra = words.iter().filter(|word| word.len() > 1 && !among(role, word) && !among(&NEUTRAL, word));
    (!words.iter().any(|word| among(&OTHER, word) && !among(role, word)))
        .then(|| (extra.count(), rank, words.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found<'a>(names: &[&'a str]) -> [&'a str; 4] {
        let roles = Roles::by_name(names.iter().copied().enumerate());
        roles.named().map(|(_, clip)| clip.map_or("", |clip| names[clip]))
    }

    #[test]
    fn a_clips_own_name_counts_before_that_of_its_file() {
        assert_eq!(found(&["Walk|Idle", "Walk|Walk"]), ["Walk|Idle", "Walk|Walk", "", ""]);
    }

    #[test]
    fn the_plainest_name_wins() {
        let names = ["Jump_Idle", "Idle_Gun", "Idle_Loop", "Walking_Backwards", "Walking_A", "Walking_B"];
        assert_eq!(found(&names), ["Idle_Loop", "Walking_A", "", ""]);
        let names = ["Armature|walk", "Rig|Rig|FastRun|Base Layer", "Sprint_Loop", "Jog_Fwd_Loop", "CHEER"];
        assert_eq!(found(&names), ["", "Armature|walk", "Jog_Fwd_Loop", "CHEER"]);
        let names = ["Wolf_Idle01", "A_Wolf_WalkCycle", "Rig|Rig|FastRun|Base Layer"];
        assert_eq!(found(&names)[..3], names);
    }

    #[test]
    fn a_word_inside_another_or_a_clip_for_something_else_is_no_match() {
        assert_eq!(
            found(&["Drunk", "Rune", "WalkJump", "Run_Back", "Lie_StandUp", "Shockwave", ""]),
            [""; 4]
        );
    }
}
