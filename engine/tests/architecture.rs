//! Holds every crate's modules to the order in `docs/architecture.md`, and keeps all of them free of cycles.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

const CRATES: [&str; 5] = ["shaders", "engine", "demos", "benches", "tools"];

/// A module or an item, from the root of its crate.
type ItemPath = Vec<String>;

/// For a module, which of its children use which others.
type Uses = BTreeMap<ItemPath, BTreeSet<(String, String)>>;

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

/// The code of each module in `folder`, without its comments and its tests, which may name anything.
fn read_modules(folder: &Path, parent: &[String], modules: &mut BTreeMap<ItemPath, String>) {
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap();
        let module = match name {
            "tests" => continue,
            "lib" | "main" | "mod" => parent.to_vec(),
            _ => [parent, &[name.to_owned()]].concat(),
        };
        if path.is_dir() {
            read_modules(&path, &module, modules);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let text = fs::read_to_string(&path).unwrap();
            let before_tests = text.lines().take_while(|line| *line != "mod tests {");
            let from_tests = text.lines().skip_while(|line| *line != "mod tests {");
            let lines = before_tests.chain(from_tests.skip_while(|line| *line != "}").skip(1));
            let lines: Vec<_> = lines.map(|line| line.split("//").next().unwrap_or(line)).collect();
            modules.insert(module, lines.join("\n"));
        }
    }
}

/// Every path of two names or more in the code, with the lists of a `use` multiplied out.
fn paths_in(code: &str) -> Vec<ItemPath> {
    let mut paths = Vec::new();
    let mut path = ItemPath::new();
    // What precedes each brace that is open. It is empty for a block.
    let mut prefixes: Vec<ItemPath> = Vec::new();
    let mut continues = false;
    let code = code.replace("::", "§");
    for piece in
        code.split_inclusive(|letter: char| !letter.is_alphanumeric() && letter != '_' && letter != '$')
    {
        let word = piece.trim_end_matches(|letter: char| !letter.is_alphanumeric() && letter != '_');
        let mark = &piece[word.len()..];
        if !word.is_empty() && !continues {
            path = prefixes.last().cloned().unwrap_or_default();
        }
        path.extend((!word.is_empty()).then(|| word.to_owned()));
        match mark {
            "{" if continues && word.is_empty() => prefixes.push(path.clone()),
            "{" => prefixes.push(ItemPath::new()),
            "}" => drop(prefixes.pop()),
            _ => {}
        }
        continues = mark == "§";
        if !continues && path.len() > 1 {
            paths.push(std::mem::take(&mut path));
        }
    }
    paths
}

/// A path that is written in `module`, from the root. `None` if it starts at another crate or at a local name.
fn absolute(modules: &BTreeMap<ItemPath, String>, module: &[String], path: &[String]) -> Option<ItemPath> {
    let ups = path.iter().take_while(|name| *name == "super").count();
    let mut path = match path[0].as_str() {
        "crate" => path[1..].to_vec(),
        "self" => [module, &path[1..]].concat(),
        "super" => [&module[..module.len().checked_sub(ups)?], &path[ups..]].concat(),
        _ => modules.contains_key(&[module, &path[..1]].concat()).then(|| [module, path].concat())?,
    };
    path.pop_if(|last| last == "self");
    Some(path)
}

fn uses_in(modules: &BTreeMap<ItemPath, String>) -> Uses {
    let mut named = Vec::new();
    let mut imports = BTreeMap::new();
    for (module, code) in modules {
        let resolved = |code| paths_in(code).into_iter().filter_map(|path| absolute(modules, module, &path));
        named.extend(resolved(code).map(|path| (module, path)));
        for (_, statement) in code.split(';').filter_map(|statement| statement.rsplit_once("use ")) {
            imports
                .extend(resolved(statement).map(|path| ([module, &path[path.len() - 1..]].concat(), path)));
        }
    }
    let mut uses = Uses::new();
    for (module, mut path) in named {
        let mut followed = BTreeSet::new();
        // A name that a module imports or exports stands for the item where it is defined.
        while let Some(end) = (1..=path.len())
            .find(|end| !modules.contains_key(&path[..*end]))
            .filter(|end| imports.get(&path[..*end]).is_some_and(|import| *import != path[..*end]))
        {
            assert!(
                followed.insert(path.clone()),
                "{path:?} leads to itself; does an inline module name `super`?"
            );
            path = [&imports[&path[..end]], &path[end..]].concat();
        }
        let shared = module.iter().zip(&path).take_while(|(a, b)| a == b).count();
        if shared < module.len().min(path.len()) && modules.contains_key(&path[..=shared]) {
            uses.entry(path[..shared].to_vec())
                .or_default()
                .insert((module[shared].clone(), path[shared].clone()));
        }
    }
    uses
}

fn modules_of(folder: &str) -> BTreeMap<ItemPath, String> {
    let mut modules = BTreeMap::new();
    read_modules(&root().join(folder).join("src"), &[], &mut modules);
    modules
}

/// The uses that lie on a cycle, or between two.
fn cycles(uses: Uses) -> Vec<String> {
    let mut found = Vec::new();
    for (parent, mut uses) in uses {
        loop {
            let before = uses.clone();
            uses.retain(|(from, to)| {
                before.iter().any(|(_, used)| used == from) && before.iter().any(|(user, _)| user == to)
            });
            if uses == before {
                break;
            }
        }
        let parent: String = parent.iter().map(|name| format!("{name}::")).collect();
        found.extend(uses.iter().map(|(from, to)| format!("{parent}{from} uses {parent}{to}")));
    }
    found
}

/// The modules in the first column of a crate's table, from the top.
fn documented_order(folder: &str) -> Vec<String> {
    let page = fs::read_to_string(root().join("docs/architecture.md")).unwrap();
    let rows = page.lines().skip_while(|line| !line.starts_with(&format!("| In `{folder}/src` |")));
    let cells = rows.skip(1).map_while(|row| row.split('|').nth(1));
    cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).map(String::from).collect()
}

#[test]
fn no_modules_of_any_crate_use_one_another_in_a_circle() {
    for folder in CRATES {
        assert_eq!(cycles(uses_in(&modules_of(folder))), [""; 0], "in {folder}");
    }
}

#[test]
fn each_module_uses_only_those_above_it_in_the_docs() {
    for folder in ["engine", "demos", "benches"] {
        let modules = modules_of(folder);
        let order = documented_order(folder);
        let present: BTreeSet<_> = modules.keys().filter_map(|module| module.first()).collect();
        assert_eq!(present, order.iter().collect(), "the table of {folder}");

        let uses = &uses_in(&modules)[&Vec::new()];
        assert!(uses.len() >= order.len(), "only {} uses were found in {folder}", uses.len());
        let rank = |module| order.iter().position(|known| known == module);
        for (from, to) in uses {
            assert!(rank(to) < rank(from), "in {folder}, {from} uses {to}, which is below it");
        }
    }
}

#[test]
fn a_cycle_is_found_at_any_depth_and_through_an_export() {
    let files = [
        ("", "mod low; mod high; pub use high::{Top, inner::Deep};"),
        ("low", "fn back() -> crate::Top {}"),
        ("high", "pub mod inner; mod other; use crate::{low::{self}};"),
        ("high/inner", "use super::other::{A, B};"),
        ("high/other", "use crate::Deep;"),
    ];
    let module = |name: &str| name.split_terminator('/').map(String::from).collect();
    let modules = files.map(|(name, code)| (module(name), code.to_owned())).into();
    let expected =
        ["high uses low", "low uses high", "high::inner uses high::other", "high::other uses high::inner"];
    assert_eq!(cycles(uses_in(&modules)), expected);
}

#[test]
fn only_the_modules_of_the_device_name_wgpu() {
    for (module, code) in modules_of("engine").iter().filter(|(module, _)| !module.is_empty()) {
        let allowed = ["gpu", "draw", "renderer", "test_support"].contains(&module[0].as_str());
        assert!(allowed || !code.contains("wgpu::"), "{module:?}");
    }
}
