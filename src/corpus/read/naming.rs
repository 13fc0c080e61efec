//! What a file's name says about it: the dataset's name and role, and whether it holds tweets.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::corpus::formats::tweeteval;

const EXTENSIONS: [&str; 8] = ["tsv", "csv", "txt", "jsonl", "ndjson", "tab", "json", "xlsx"];
/// The shared tasks whose names end in "Eval", as in `SemEval`.
const EVAL_TASKS: [&str; 6] = ["sem", "tweet", "hat", "offens", "germ", "abus"];

/// What a dataset is for.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Test,
    Dev,
    Train,
    /// Noisily labelled or unlabelled text, to learn embeddings from.
    Distant,
}

impl Role {
    pub fn of(path: &Path) -> Self {
        let words = name_words(&stem(path));
        let has = |names: &[&str]| words.iter().any(|word| names.contains(&word.as_str()));
        let folder = path.parent().and_then(Path::file_name);
        let in_sentiment140 = folder.is_some_and(|name| name.eq_ignore_ascii_case("sentiment140"));
        if has(&["dev", "devtest", "devset", "development", "val", "valid", "validation"]) {
            Self::Dev
        } else if has(&["test", "tests", "testset", "testdata", "testing"])
            || stem(path).contains("2014sarcasm")
            || is_held_out(&words)
        {
            Self::Test
        } else if has(&["distant", "noemoticon"]) || in_sentiment140 {
            Self::Distant
        } else {
            Self::Train
        }
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

/// Whether a name that does not say "test" still says that its tweets are kept for scoring.
fn is_held_out(words: &[String]) -> bool {
    let mut says_held_out = false;
    let mut says_scoring = false;
    let mut says_training = false;
    let mut previous = "";
    for word in words {
        let ends = ["dataset", "set", "data", "s"];
        let stem = ends.iter().find_map(|end| word.strip_suffix(end)).unwrap_or(word);
        match (previous, stem) {
            ("hold" | "held", "out" | "back") => says_held_out = true,
            (_, "holdout" | "heldout" | "holdback" | "heldback" | "tst") => says_held_out = true,
            (task, "eval") if EVAL_TASKS.contains(&task) => {}
            (_, "eval" | "evaluation" | "evaluate" | "benchmark" | "unseen") => says_scoring = true,
            (_, "gold" | "golden" | "goldstandard" | "goldlabel") => says_scoring = true,
            (_, "train" | "training" | "distant" | "noemoticon") => says_training = true,
            _ => {}
        }
        previous = word;
    }
    // A training set has gold labels too, as in `train_gold.csv`.
    says_held_out || says_scoring && !says_training
}

/// Whole words only, so that `protests.csv` is no test set and `myTest.csv` is one.
fn name_words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for c in name.chars() {
        if c.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(if c.is_alphabetic() { c } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

fn uncompressed(path: &Path) -> PathBuf {
    match path.extension() {
        Some(extension) if extension.eq_ignore_ascii_case("gz") => path.with_extension(""),
        _ => path.into(),
    }
}

/// The lower-case extension, under any `.gz`.
pub fn extension(path: &Path) -> String {
    let path = uncompressed(path);
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn stem(path: &Path) -> String {
    let path = uncompressed(path);
    path.file_stem().unwrap_or_default().to_string_lossy().into()
}

/// The file's name without its extensions; `twitter-2016test-A.tsv` is just `2016test`.
pub fn dataset_name(path: &Path) -> String {
    let stem = stem(path);
    let split = stem.strip_prefix("twitter-").and_then(|rest| rest.strip_suffix("-A"));
    let split =
        split.or((stem == "SemEval2017-task4-test.subtask-A.english").then_some("2017test"));
    let safe = |c: char| if c.is_alphanumeric() || "._".contains(c) { c } else { '-' };
    let name: String = split.unwrap_or(&stem).chars().map(safe).take(48).collect();
    match name.trim_matches(['.', '-', '_']) {
        "" => "tweets".into(),
        name => name.into(),
    }
}

/// Whether a folder's entry is hidden, or is about the data rather than part of it.
pub fn is_aside(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let notes = ["README", "LICENSE", "LICENCE"];
    notes.iter().any(|note| name.contains(note) || name.to_uppercase().starts_with(note))
        || [".", "~$", "__MACOSX"].iter().any(|start| name.starts_with(start))
}

pub fn is_data_file(path: &Path) -> bool {
    !is_aside(path) && EXTENSIONS.contains(&extension(path).as_str())
}

/// `path` itself, or the tweet files in it if it is a folder.
pub fn data_files(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let unreadable = || format!("cannot read the folder {}", path.display());
    let mut files = Vec::new();
    for entry in path.read_dir().with_context(unreadable)? {
        let file = entry.with_context(unreadable)?.path();
        if file.is_file() && is_data_file(&file) && !tweeteval::is_companion(&file) {
            files.push(file);
        }
    }
    ensure!(
        !files.is_empty(),
        "{} holds no tweet files (.{}); name a file, or a folder inside it",
        path.display(),
        EXTENSIONS.join(", .")
    );
    files.sort();
    Ok(files)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_roles_come_from_whole_words() {
        for (path, name, role) in [
            ("twitter-2016test-A.tsv", "2016test", Role::Test),
            ("twitter-2016devtest-A.tsv", "2016devtest", Role::Dev),
            ("twitter-2014sarcasm-A.tsv", "2014sarcasm", Role::Test),
            ("twitter-2013train-A.tsv", "2013train", Role::Train),
            ("sentiment140/train-6col-00.csv.gz", "train-6col-00", Role::Distant),
            ("sentiment140/testdata.manual.csv", "testdata.manual", Role::Test),
            ("test/protests and devices.csv", "protests-and-devices", Role::Train),
            ("myTest.CSV", "myTest", Role::Test),
            ("-", "tweets", Role::Train),
        ] {
            assert_eq!(dataset_name(Path::new(path)), name);
            assert_eq!(Role::of(Path::new(path)), role, "{path}");
        }
    }

    #[test]
    fn a_file_that_is_kept_for_scoring_is_no_training_set() {
        let held_out = "holdout heldout held-out hold_out HeldOut2 holdoutset train_holdout eval \
            myEval evalset evaluation_data gold gold-standard goldlabels SemEval2017-gold";
        let training = "train_gold GoldTraining SemEval2017 TweetEval FooEval-train medieval \
            marigold household-outings";
        let roles = [(held_out, Role::Test), (training, Role::Train), ("dev_gold", Role::Dev)];
        for (names, role) in roles {
            for name in names.split(' ') {
                assert_eq!(Role::of(Path::new(&format!("{name}.csv"))), role, "{name}");
            }
        }
    }
}
