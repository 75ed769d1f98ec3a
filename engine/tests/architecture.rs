//! Holds the engine's modules to the order of the table in `docs/architecture.md`.

use std::fs;
use std::path::{Path, PathBuf};

const ENGINE: &str = env!("CARGO_MANIFEST_DIR");

/// The modules of the table, from the top.
fn documented_order() -> Vec<String> {
    let page = fs::read_to_string(Path::new(ENGINE).join("../docs/architecture.md")).unwrap();
    let rows = page.lines().skip_while(|line| !line.starts_with("| Module |"));
    let cells = rows.map_while(|row| row.split('|').nth(1));
    cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).map(String::from).collect()
}

/// A file without its comments and its tests, which may name anything.
fn code(file: &Path) -> String {
    let text = fs::read_to_string(file).unwrap();
    let lines = text.lines().take_while(|line| *line != "mod tests {");
    lines.map(|line| line.split("//").next().unwrap_or(line)).collect()
}

fn sources(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        _ if path.file_stem().is_some_and(|stem| stem == "tests") => Vec::new(),
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.to_owned()],
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| !word.is_empty())
}

/// The first name of each path that follows `root`. A macro's `$crate` is its caller's business.
fn named_after<'a>(code: &'a str, root: &str) -> Vec<&'a str> {
    let starts = code.match_indices(root).filter(|(at, _)| !code[..*at].ends_with('$'));
    let paths = starts.flat_map(|(at, _)| match code[at + root.len()..].strip_prefix('{') {
        Some(list) => list.split(';').next().unwrap_or(list).split(',').collect(),
        None => vec![&code[at + root.len()..]],
    });
    paths.filter_map(|path| words(path).next()).collect()
}

#[test]
fn each_module_uses_only_those_above_it() {
    let (order, source) = (documented_order(), Path::new(ENGINE).join("src"));
    let lib = code(&source.join("lib.rs"));
    let exports: Vec<Vec<&str>> =
        lib.split(';').filter_map(|item| Some(words(item.strip_prefix("pub use ")?).collect())).collect();
    let rank = |name: &str| {
        let export = exports.iter().find(|names| names.contains(&name));
        let module = export.map_or(name, |names| names[0]);
        order.iter().position(|known| known == module).unwrap_or_else(|| panic!("the table lacks {module}"))
    };

    let mut uses = 0;
    for file in sources(&source).iter().filter(|file| !file.ends_with("lib.rs")) {
        let inside = file.strip_prefix(&source).unwrap();
        let (module, code) = (words(inside.to_str().unwrap()).next().unwrap(), code(file));
        let depth = inside.iter().count() - usize::from(inside.ends_with("mod.rs"));
        for name in
            ["crate::", &"super::".repeat(depth)].into_iter().flat_map(|root| named_after(&code, root))
        {
            assert!(rank(name) <= rank(module), "{} uses {name}, which is below {module}", inside.display());
            uses += 1;
        }
    }
    assert!(uses > order.len(), "only {uses} uses were found");
}
