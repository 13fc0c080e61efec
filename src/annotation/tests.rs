use std::fs;
use std::path::{Path, PathBuf};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const LABELS: [&str; 3] = ["negative", "neutral", "positive"];

fn tweet(number: usize) -> TweetKey {
    format!("k{number:x}").parse().unwrap()
}

fn label(annotations: &mut Annotations, number: usize, label: &str) -> Event {
    annotations.label("set", tweet(number), label, Seen::default()).unwrap()
}

fn labels_of(annotations: &Annotations, number: usize) -> Vec<String> {
    annotations.consensus.labels.get(&tweet(number)).cloned().unwrap_or_default()
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

#[derive(Clone, Debug)]
enum Step {
    Label(usize, usize),
    Undo,
    Redo,
    Reopen,
    LoseStore,
    /// A label from a second process, which finds sled locked.
    LabelElsewhere(usize, usize),
}

fn step() -> impl Strategy<Value = Step> {
    prop_oneof![
        4 => (0..4usize, 0..3usize).prop_map(|(tweet, label)| Step::Label(tweet, label)),
        1 => (0..4usize, 0..3usize).prop_map(|(tweet, label)| Step::LabelElsewhere(tweet, label)),
        3 => Just(Step::Undo),
        2 => Just(Step::Redo),
        1 => Just(Step::Reopen),
        1 => Just(Step::LoseStore),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_run_of_edits_matches_a_stack_of_states(steps in prop::collection::vec(step(), 1..25)) {
        let folder = tempfile::tempdir().unwrap();
        let open = || Annotations::open(folder.path(), "ann").unwrap();
        let mut annotations = open();
        let (mut states, mut now) = (vec![[None; 4]], 0);
        for step in steps {
            match step {
                Step::Label(number, given) | Step::LabelElsewhere(number, given) => {
                    if matches!(step, Step::Label(..)) {
                        label(&mut annotations, number, LABELS[given]);
                    } else {
                        let mut other = Annotator::open(folder.path(), "ann", Some(tweet(number)));
                        other.label("set", tweet(number), LABELS[given], Seen::default()).unwrap();
                        annotations.refresh().unwrap();
                    }
                    states.truncate(now + 1);
                    states.push(states[now]);
                    now += 1;
                    states[now][number] = Some(LABELS[given]);
                }
                Step::Undo => {
                    prop_assert_eq!(annotations.retrace(Action::Undo).unwrap().is_some(), now > 0);
                    now = now.saturating_sub(1);
                }
                Step::Redo => {
                    let can = now + 1 < states.len();
                    prop_assert_eq!(annotations.retrace(Action::Redo).unwrap().is_some(), can);
                    now += usize::from(can);
                }
                Step::Reopen | Step::LoseStore => {
                    drop(annotations);
                    if matches!(step, Step::LoseStore) {
                        fs::remove_dir_all(folder.path().join("stores")).unwrap();
                    }
                    annotations = open();
                }
            }
            for (number, expected) in states[now].iter().enumerate() {
                prop_assert_eq!(labels_of(&annotations, number), Vec::from_iter(*expected));
            }
        }
    }
}

#[test]
fn a_damaged_store_is_rebuilt_from_the_journal() {
    let damages: [fn(Vec<u8>) -> Vec<u8>; 3] = [
        |bytes| bytes[..bytes.len() / 2].to_vec(),
        |bytes| vec![0xAB; bytes.len()],
        |_| Vec::new(),
    ];
    for damage in damages {
        let folder = tempfile::tempdir().unwrap();
        let mut annotations = Annotations::open(folder.path(), "ann").unwrap();
        (0..30).for_each(|number| drop(label(&mut annotations, number, "positive")));
        drop(annotations);
        for file in files_under(&folder.path().join("stores")) {
            fs::write(&file, damage(fs::read(&file).unwrap())).unwrap();
        }
        let annotations = Annotations::open(folder.path(), "ann").unwrap();
        assert!((0..30).all(|number| labels_of(&annotations, number) == ["positive"]));
    }
}

#[test]
fn a_torn_last_line_costs_no_other_edit() {
    let folder = tempfile::tempdir().unwrap();
    label(&mut Annotations::open(folder.path(), "ann").unwrap(), 1, "positive");
    let journal = &files_under(&folder.path().join("journals"))[0];
    let whole = fs::read(journal).unwrap();
    fs::write(journal, [&whole[..], &whole[..40]].concat()).unwrap();

    label(&mut Annotations::open(folder.path(), "ann").unwrap(), 2, "negative");
    fs::remove_dir_all(folder.path().join("stores")).unwrap();
    let annotations = Annotations::open(folder.path(), "ann").unwrap();
    assert_eq!([1, 2].map(|number| labels_of(&annotations, number)), [["positive"], ["negative"]]);
}

#[test]
fn an_event_names_what_it_replaces_and_colleagues_keep_their_own_labels() {
    let folder = tempfile::tempdir().unwrap();
    let [mut first, mut second] =
        ["first", "second"].map(|name| Annotations::open(folder.path(), name).unwrap());
    let old = label(&mut first, 1, "neutral");
    assert_eq!(label(&mut first, 1, "positive").replaces, [old.id]);
    assert!(label(&mut second, 1, "negative").replaces.is_empty());
    assert_eq!(labels_of(&second, 1), ["negative", "positive"]);
    second.retrace(Action::Undo).unwrap();
    assert_eq!(labels_of(&second, 1), ["positive"]);
}

#[test]
fn an_edit_that_cannot_be_written_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let mut annotations = Annotations::open(folder.path(), "ann").unwrap();
    fs::create_dir_all(&annotations.own.journal).unwrap();
    assert!(annotations.label("set", tweet(1), "positive", Seen::default()).is_err());
    assert!(labels_of(&annotations, 1).is_empty());
}
