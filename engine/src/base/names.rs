//! Names as people write them: looking one up, and cutting one into words.

use crate::{Error, Result};

/// More names than this would not read as one line, so only the nearest are offered.
const MOST_LISTED: usize = 8;

/// Finds `text` among `choices` in any letter case. The error lists them, or the nearest few.
pub fn choose<'a, T>(what: &str, text: &str, choices: impl IntoIterator<Item = (&'a str, T)>) -> Result<T> {
    let wanted = text.trim().to_lowercase();
    let mut choices: Vec<_> = choices.into_iter().collect();
    let exact = choices.iter().position(|(name, _)| *name == text);
    if let Some(index) = exact.or_else(|| choices.iter().position(|(name, _)| name.to_lowercase() == wanted))
    {
        return Ok(choices.swap_remove(index).1);
    }
    let mut names: Vec<&str> = choices.iter().map(|(name, _)| *name).collect();
    let hint = if names.is_empty() {
        "there are none".to_owned()
    } else if names.len() <= MOST_LISTED {
        format!("choose from {}", names.join(", "))
    } else {
        let likeness = |name: &str| {
            let name = name.to_lowercase();
            strsim::jaro_winkler(&name, &wanted) + f64::from(name.contains(&wanted))
        };
        names.sort_by(|a, b| likeness(b).total_cmp(&likeness(a)));
        format!("the nearest are {}", names[..3].join(", "))
    };
    Err(Error::Invalid(format!("no {what} is named {text:?}; {}", hint.replace(char::is_control, " "))))
}

/// A name's runs of letters in lower case, also cut where a capital starts a word: `DEF-upperArm.L2`
/// gives `def`, `upper`, `arm` and `l`.
pub fn words(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.chars().collect();
    let mut words: Vec<String> = Vec::new();
    for (index, letter) in letters.iter().enumerate().filter(|(_, letter)| letter.is_alphabetic()) {
        let before = index.checked_sub(1).map(|index| letters[index]).filter(|before| before.is_alphabetic());
        let after_is_small = letters.get(index + 1).is_some_and(|after| after.is_lowercase());
        let goes_on = before
            .is_some_and(|before| !(letter.is_uppercase() && (before.is_lowercase() || after_is_small)));
        match words.last_mut().filter(|_| goes_on) {
            Some(word) => word.extend(letter.to_lowercase()),
            None => words.push(letter.to_lowercase().collect()),
        }
    }
    words
}

#[cfg(test)]
mod tests {
    use super::choose;

    #[test]
    fn an_exact_name_wins_over_another_letter_case() {
        assert_eq!(choose("clip", "walk", [("Walk", 0), ("walk", 1)]), Ok(1));
        assert_eq!(choose("clip", " WALK", [("Run", 0), ("Walk", 1)]), Ok(1));
    }

    #[test]
    fn a_misspelt_name_gets_the_nearest_of_many() {
        let names = ["Death", "Idle", "Jump", "Kick", "Punch", "Roll", "Run", "Walk", "Wave"];
        let error = choose("clip", "wlak", names.map(|name| (name, ()))).unwrap_err().to_string();
        assert!(error.starts_with("no clip is named \"wlak\"; the nearest are Walk, "), "{error}");
    }
}
