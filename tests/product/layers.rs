//! The code map of `docs/architecture.md`, held against the source.

use std::fs;
use std::path::{Path, PathBuf};

use crate::sandbox::in_project;

/// Lowest first.
const LAYERS: [&[&str]; 11] = [
    &["base", "error"],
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
