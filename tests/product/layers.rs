//! The code map of `docs/architecture.md`, held against the source.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use crate::sandbox::in_project;

/// Lowest first.
const LAYERS: [&[&str]; 12] = [
    &["base"],
    &["error"],
    &["report"],
    &["corpus", "lexicon"],
    &["text"],
    &["embedding"],
    &["annotation", "model"],
    &["analysis"],
    &["workspace"],
    &["ops"],
    &["launch"],
    &["api", "cli", "tui"],
];

pub fn files_under(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let all = entries
        .flat_map(|path| if path.is_dir() { files_under(&path, extension) } else { vec![path] });
    all.filter(|path| path.extension().is_some_and(|own| own == extension)).collect()
}

fn level(module: &str) -> usize {
    let level = LAYERS.iter().position(|layer| layer.contains(&module));
    level.unwrap_or_else(|| panic!("'{module}' is no module of the code map"))
}

#[test]
fn modules_depend_only_downwards_and_one_file_knows_the_system() {
    let (source, mut uses) = (in_project("src"), 0);
    let paths = regex::Regex::new(r"crate::(\w*)|((?:super::)+)").unwrap();
    let system = regex::Regex::new(r"cfg.*(unix|windows|target_os)|std::os::").unwrap();
    for file in files_under(&source, "rs") {
        let (text, inside) = (
            fs::read_to_string(&file).unwrap(),
            file.strip_prefix(&source).unwrap().with_extension(""),
        );
        let parts: Vec<&str> = inside
            .iter()
            .map(|part| part.to_str().unwrap())
            .filter(|part| *part != "mod")
            .collect();
        let knows_the_system = system.is_match(&text);
        assert_eq!(knows_the_system, parts == ["base", "platform"], "{}", file.display());
        // A test may build its example with a module from above.
        if ["lib", "main"].contains(&parts[0]) || parts.ends_with(&["tests"]) {
            continue;
        }
        let (code, _) = text.split_once("\nmod tests {").unwrap_or((&text, ""));
        for found in paths.captures_iter(&text).filter_map(|found| found.get(1)) {
            let used = found.as_str();
            assert!(
                used == parts[0] || level(used) < level(parts[0]),
                "{} uses {used}",
                file.display()
            );
            uses += 1;
        }
        for climb in paths.captures_iter(code).filter_map(|found| found.get(2)) {
            assert!(
                climb.len() / "super::".len() < parts.len(),
                "{} climbs out of its module",
                file.display()
            );
        }
    }
    assert!(uses > 500);
}

/// For each file and folder directly in `src/text`, the others that it names.
fn imports_within_text() -> BTreeMap<String, BTreeSet<String>> {
    let text = in_project("src/text");
    let paths = regex::Regex::new(r"(crate::text::|(?:super::)+)(\w*)").unwrap();
    let mut imports: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for file in files_under(&text, "rs") {
        let inside = file.strip_prefix(&text).unwrap().with_extension("");
        let parts: Vec<&str> = inside
            .iter()
            .map(|part| part.to_str().unwrap())
            .filter(|part| *part != "mod")
            .collect();
        if parts.is_empty() || parts == ["tests"] {
            continue;
        }
        let source = fs::read_to_string(&file).unwrap();
        let (code, _) = source.split_once("\nmod tests {").unwrap_or((&source, ""));
        let own = imports.entry(parts[0].into()).or_default();
        for found in paths.captures_iter(code) {
            let (start, name) = (&found[1], &found[2]);
            let reaches_text = start == "crate::text::" || start == "super::".repeat(parts.len());
            if reaches_text && name != parts[0] {
                own.insert(name.into());
            }
        }
    }
    imports
}

#[test]
fn the_parts_of_text_import_each_other_without_a_cycle() {
    let mut imports = imports_within_text();
    assert!(imports["pipeline"].contains("taggers") && imports["taggers"].contains("doc"));
    for (part, used) in &imports {
        for name in used {
            // A name that `text` re-exports would hide which part it comes from.
            assert!(imports.contains_key(name), "{part} must import '{name}' from its own module");
        }
    }
    while !imports.is_empty() {
        let left: BTreeSet<String> = imports.keys().cloned().collect();
        imports.retain(|_, used| !used.is_disjoint(&left));
        assert!(imports.len() < left.len(), "there is a cycle among these: {imports:#?}");
    }
}

#[test]
fn nothing_below_the_front_ends_names_a_flag_or_a_command() {
    let source = in_project("src");
    let flag = regex::Regex::new(r"(?m)^[^/\n]*( --[a-z]+|`misread [a-z{])").unwrap();
    // The device is opened before the app is, so only the command line shows its errors.
    let exempt = ["cli", "tui", "model/device.rs"].map(|path| source.join(path));
    for file in files_under(&source, "rs") {
        if !exempt.iter().any(|path| file.starts_with(path)) && !file.ends_with("tests.rs") {
            let text = fs::read_to_string(&file).unwrap();
            let code = text.split("\nmod tests {").next().unwrap();
            assert!(!flag.is_match(code), "{}: {:?}", file.display(), flag.find(code));
        }
    }
}
