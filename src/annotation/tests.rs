use std::fs;
use std::path::{Path, PathBuf};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::corpus::{LabelSet, Record};

const LABELS: [&str; 3] = ["negative", "neutral", "positive"];

fn dataset_of(labels: &[&str]) -> Dataset {
    let rows: Vec<_> = (1..=30).map(|key| (TweetKey(key), Record::default())).collect();
    let mut data = Dataset::of_keyed(LabelSet::new(labels).unwrap(), &rows).unwrap();
    data.question = labels.concat();
    data
}

fn location(folder: &Path, annotator: &str) -> Location {
    let user = User { name: annotator.into(), is_login: false };
    Location { root: folder.into(), user, unsaved: Aliases::default() }
}

fn open(folder: &Path, annotator: &str) -> Annotations {
    Annotations::open(&location(folder, annotator), None).unwrap()
}

fn label(annotations: &mut Annotations, rows: &[usize], label: &str) -> Event {
    let data = dataset_of(&LABELS);
    let add =
        |step: Step, row: &usize| step.with(data.key(*row), AnnotationKind::Label, Some(label));
    annotations.record(rows.iter().fold(Step::new("set", &data), add)).unwrap()
}

fn rule(annotations: &mut Annotations, row: usize, label: &str) {
    let data = dataset_of(&LABELS);
    let mut step =
        Step::new("set", &data).with(data.key(row), AnnotationKind::Adjudication, Some(label));
    step.provenance.weighed = annotations
        .refresh()
        .unwrap()
        .labels_of(&data, row)
        .map(|annotation| annotation.event)
        .collect();
    annotations.record(step).unwrap();
}

fn verdict(annotations: &mut Annotations, row: usize) -> String {
    format!("{:?}", annotations.refresh().unwrap().verdict(&dataset_of(&LABELS), row))
        .replace('"', "")
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

#[derive(Clone, Debug)]
enum UserAction {
    Label(Vec<usize>, usize),
    Undo,
    Redo,
    Reopen,
    LoseStore,
    /// A label from a second process, which finds sled locked.
    LabelElsewhere(usize, usize),
}

fn action() -> impl Strategy<Value = UserAction> {
    prop_oneof![
        4 => (prop::sample::subsequence(vec![0, 1, 2, 3], 1..4), 0..3usize).prop_map(|(rows, label)| UserAction::Label(rows, label)),
        1 => (0..4usize, 0..3usize).prop_map(|(row, label)| UserAction::LabelElsewhere(row, label)),
        4 => Just(UserAction::Undo),
        3 => Just(UserAction::Redo),
        1 => Just(UserAction::Reopen),
        1 => Just(UserAction::LoseStore),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_run_of_edits_matches_a_stack_of_states(actions in prop::collection::vec(action(), 1..30)) {
        let folder = tempfile::tempdir().unwrap();
        let mut annotations = open(folder.path(), "ann");
        let (mut states, mut now) = (vec![[None; 4]], 0);
        for action in actions {
            let mut push = |rows: &[usize], given: usize| {
                states.truncate(now + 1);
                states.push(states[now]);
                now += 1;
                rows.iter().for_each(|&row| states[now][row] = Some(LABELS[given]));
            };
            match action {
                UserAction::Label(rows, given) => {
                    label(&mut annotations, &rows, LABELS[given]);
                    push(&rows, given);
                }
                UserAction::LabelElsewhere(row, given) => {
                    let only = Some(TweetKey(row as u64 + 1));
                    label(&mut Annotations::open(&location(folder.path(), "ann"), only).unwrap(), &[row], LABELS[given]);
                    push(&[row], given);
                }
                UserAction::Undo => {
                    prop_assert_eq!(annotations.retrace(Action::Undo).unwrap().is_some(), now > 0);
                    now = now.saturating_sub(1);
                }
                UserAction::Redo => {
                    let can = now + 1 < states.len();
                    prop_assert_eq!(annotations.retrace(Action::Redo).unwrap().is_some(), can);
                    now += usize::from(can);
                }
                UserAction::Reopen | UserAction::LoseStore => {
                    drop(annotations);
                    if matches!(action, UserAction::LoseStore) {
                        fs::remove_dir_all(folder.path().join("stores")).unwrap();
                    }
                    annotations = open(folder.path(), "ann");
                }
            }
            for (row, expected) in states[now].iter().enumerate() {
                prop_assert_eq!(verdict(&mut annotations, row), expected.map_or("Unlabelled".into(), |label| format!("Agreed({label})")));
            }
        }
    }

    #[test]
    fn events_give_one_result_in_any_order_and_however_often_they_come(
        actions in prop::collection::vec((0..3usize, 0..3usize, 0..5usize), 4..25),
        order in prop::collection::vec(any::<prop::sample::Index>(), 30),
    ) {
        let [shared, merged] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let mut team = ["ann", "bob", "cy"].map(|name| open(shared.path(), name));
        for (who, row, what) in actions {
            match what {
                3 => drop(team[who].retrace(Action::Undo).unwrap()),
                4 => rule(&mut team[who], row, LABELS[who]),
                given => drop(label(&mut team[who], &[row], LABELS[given])),
            }
        }
        let mut all = Vec::new();
        Journals(shared.path().join("journals")).export(None, &mut all).unwrap();
        let lines: Vec<&str> = str::from_utf8(&all).unwrap().lines().collect();
        prop_assume!(!lines.is_empty());
        let (journals, mut lead) = (Journals(merged.path().join("journals")), open(merged.path(), "lead"));
        let some: Vec<&str> = order.iter().map(|index| *index.get(&lines)).collect();
        let reversed: Vec<&str> = lines.iter().rev().copied().collect();
        for part in some.chunks(10).chain([&reversed[..], &lines]) {
            let file = merged.path().join("part.jsonl");
            fs::write(&file, part.join("\r\n")).unwrap();
            journals.merge(&[file]).unwrap();
            lead.refresh().unwrap();
        }
        for row in 0..3 {
            prop_assert_eq!(verdict(&mut lead, row), verdict(&mut team[0], row));
            let remarks = |annotations: &Annotations| {
                let mut all: Vec<_> = annotations.ledger().about(TweetKey(row as u64 + 1)).map(|annotation| annotation.event).collect();
                all.sort();
                all
            };
            prop_assert_eq!(remarks(&lead), remarks(&team[0]));
        }
    }
}

#[test]
fn a_ruling_holds_until_someone_says_something_that_it_has_not_weighed() {
    let folder = tempfile::tempdir().unwrap();
    let [mut ann, mut bob, mut lead] = ["ann", "bob", "lead"].map(|name| open(folder.path(), name));
    let old = label(&mut ann, &[0], "neutral");
    assert_eq!(label(&mut ann, &[0], "positive").change.replaces, [old.id]);
    assert!(label(&mut bob, &[0], "negative").change.replaces.is_empty());
    assert_eq!(verdict(&mut lead, 0), "Disputed");
    rule(&mut lead, 0, "positive");
    assert_eq!(verdict(&mut ann, 0), "Settled(positive)");
    label(&mut bob, &[0], "neutral");
    assert_eq!(verdict(&mut ann, 0), "Disputed");
    rule(&mut ann, 0, "neutral");
    assert_eq!(verdict(&mut bob, 0), "Settled(neutral)");
    ann.retrace(Action::Undo).unwrap();
    label(&mut bob, &[0], "positive");
    assert_eq!(verdict(&mut bob, 0), "Settled(positive)");
}

#[test]
fn one_annotator_on_two_machines_disagrees_with_themself_until_they_label_again() {
    let [desk, laptop] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let mut at_desk = open(desk.path(), "ann");
    label(&mut at_desk, &[0], "positive");
    label(&mut open(laptop.path(), "ann"), &[0], "negative");
    Journals(desk.path().join("journals"))
        .merge(&files_under(&laptop.path().join("journals")))
        .unwrap();
    assert_eq!(verdict(&mut at_desk, 0), "Disputed");
    label(&mut at_desk, &[0], "neutral");
    assert_eq!(verdict(&mut at_desk, 0), "Agreed(neutral)");
}

#[test]
fn a_label_for_another_task_on_the_same_tweet_replaces_nothing() {
    let (folder, moods) = (tempfile::tempdir().unwrap(), dataset_of(&["joy", "anger"]));
    let mut ann = open(folder.path(), "ann");
    label(&mut ann, &[0], "positive");
    ann.record(Step::new("moods", &moods).with(moods.key(0), AnnotationKind::Label, Some("joy")))
        .unwrap();
    assert_eq!(ann.ledger().verdict(&moods, 0), Verdict::Agreed("joy"));
    ann.retrace(Action::Undo).unwrap();
    assert_eq!(verdict(&mut ann, 0), "Agreed(positive)");
}

#[test]
fn a_damaged_store_is_rebuilt_from_the_journal_and_a_lost_journal_from_the_store() {
    let damages: [fn(Vec<u8>) -> Vec<u8>; 3] = [
        |bytes| bytes[..bytes.len() / 2].to_vec(),
        |bytes| vec![0xAB; bytes.len()],
        |_| Vec::new(),
    ];
    for (damage, damaged) in
        damages.into_iter().flat_map(|damage| [(damage, "stores"), (damage, "journals")])
    {
        let folder = tempfile::tempdir().unwrap();
        let mut annotations = open(folder.path(), "ann");
        for given in ["negative", "positive"] {
            (0..30).for_each(|row| drop(label(&mut annotations, &[row], given)));
        }
        drop(annotations);
        for file in files_under(&folder.path().join(damaged)) {
            fs::write(&file, damage(fs::read(&file).unwrap())).unwrap();
        }
        for annotator in ["ann", "bob"] {
            let mut annotations = open(folder.path(), annotator);
            assert!(
                (0..30).all(|row| verdict(&mut annotations, row) == "Agreed(positive)"),
                "{damaged}"
            );
        }
    }
}

#[test]
fn a_store_that_sled_still_holds_is_waited_for_and_not_taken_for_damaged() {
    let folder = tempfile::tempdir().unwrap();
    label(&mut open(folder.path(), "ann"), &[0], "positive");
    fs::remove_dir_all(folder.path().join("journals")).unwrap();
    let file =
        fs::File::open(folder.path().join("stores").join(folder_name("ann")).join("db")).unwrap();
    file.lock().unwrap();
    std::thread::scope(|scope| {
        scope.spawn(|| {
            std::thread::sleep(std::time::Duration::from_millis(100));
            file.unlock().unwrap();
        });
        assert_eq!(verdict(&mut open(folder.path(), "ann"), 0), "Agreed(positive)");
    });
}

#[test]
fn a_history_keeps_its_order_when_clocks_run_backwards_and_journals_interleave() {
    let folder = tempfile::tempdir().unwrap();
    let mut annotations = open(folder.path(), "a");
    let made = LABELS.map(|name| label(&mut annotations, &[0], name));
    let mut events = [2, 0, 1].map(|at| {
        let time = jiff::Timestamp::from_second(100 - at as i64).unwrap();
        (Event { time, ..made[at].clone() }, 1)
    });
    exchange::sort_causes_first(&mut events);
    assert_eq!(events.map(|(event, _)| event.id), made.map(|event| event.id));
}
