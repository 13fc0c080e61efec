//! An answer belongs to one question, and no label vanishes when a dataset or its labels change.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;
use crate::terminal::App;

const POSTS: &str =
    "id,text,irony,offence\n1,oh great,yes,no\n2,you clown,no,yes\n3,nice walk,no,no\n";
const MOODS: &str = "id,text,label\n1,we will win,optimism\n2,so happy,joy\n3,so cross,anger\n";

/// Each row's annotators and their labels.
pub fn answers(sandbox: &Sandbox, line: &str) -> Vec<Value> {
    sandbox.rows(line).iter().map(|row| row["annotators"].clone()).collect()
}

fn with_posts() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("posts.csv", POSTS);
    for name in ["irony", "offence"] {
        sandbox.ok(&format!("import posts.csv --name {name} --label-column {name}"));
    }
    sandbox
}

#[test]
fn two_datasets_of_the_same_tweets_keep_their_own_answers() {
    let sandbox = with_posts();
    for line in ["label irony 1 no", "label offence 1 yes", "label offence 2 no", "undo"] {
        sandbox.ok(&format!("--annotator ann {line}"));
    }
    assert_eq!(answers(&sandbox, "export irony"), [json!({"ann": "no"}), Value::Null, Value::Null]);
    assert_eq!(
        answers(&sandbox, "export offence"),
        [json!({"ann": "yes"}), Value::Null, Value::Null]
    );
    assert_eq!(sandbox.rows("history irony 1").len(), 1);

    // The answers follow a rename and a split, and not the name that the dataset had.
    sandbox.ok("dataset rename irony sarcasm");
    sandbox.ok("import posts.csv --name irony --label-column irony");
    assert!(sandbox.rows("export irony --query edited").is_empty());
    sandbox.ok("dataset split sarcasm --shares 50,50");
    let parts = ["train", "test"]
        .map(|part| sandbox.rows(&format!("export sarcasm-{part} --query edited")));
    assert_eq!(parts.concat().len(), 1);
}

#[test]
fn semevals_splits_share_a_question_and_a_stance_does_not() {
    let sandbox = Sandbox::new();
    sandbox.write("twitter-2013dev-A.tsv", "7\tpositive\tvote today\n");
    sandbox.write("twitter-2015train-A.tsv", "7\tpositive\tvote today\n8\tneutral\ta day\n");
    sandbox.write("stance.tsv", "7\tfavor\tvote today\n8\tneutral\ta day\n9\tagainst\tno\n");
    sandbox.ok("import twitter-2013dev-A.tsv twitter-2015train-A.tsv stance.tsv");
    sandbox.ok("label stance 7 against");
    sandbox.ok("label 2013dev 7 neutral");
    assert_eq!(sandbox.rows("export 2015train")[0]["label"], "neutral");
    assert_eq!(sandbox.rows("export stance")[0]["label"], "against");
}

#[test]
fn a_colleagues_other_question_is_kept_apart_until_it_is_linked() {
    let sandbox = with_posts();
    sandbox.ok("--workspace bob import posts.csv --name sarcasm --label-column irony");
    sandbox.ok("--workspace bob --annotator bob label sarcasm 3 yes");
    assert!(sandbox.messages("merge bob").contains("misread dataset link irony 'sarcasm (irony)'"));
    assert!(sandbox.rows("export irony --query edited").is_empty());
    sandbox.refuses("dataset link irony irony", "two different");
    sandbox.ok("dataset link irony 'sarcasm (irony)'");
    assert_eq!(answers(&sandbox, "export irony")[2], json!({"bob": "yes"}));
    assert!(sandbox.rows("export offence --query edited").is_empty());
    sandbox.ok("dataset link irony 'sarcasm (irony)' --undo");
    assert!(sandbox.rows("export irony --query edited").is_empty());
}

#[test]
fn a_work_package_brings_its_answers_back_to_its_own_question() {
    let sandbox = with_posts();
    sandbox.ok("assign irony --to ann -o one");
    sandbox.ok("assign offence --to ann -o two");
    sandbox.ok("dataset rename offence abuse");
    for line in
        ["import one/ann.work two/ann.work", "label irony 3 yes", "label offence 3 no", "send"]
    {
        sandbox.ok(&format!("--workspace laptop {line}"));
    }
    assert!(sandbox.json("dataset remove abuse")["restore_as"].is_string());
    sandbox.ok("merge ann-journal.jsonl");
    sandbox.ok("dataset restore abuse");
    assert_eq!(answers(&sandbox, "export irony")[2], json!({"ann": "yes"}));
    assert_eq!(answers(&sandbox, "export abuse")[2], json!({"ann": "no"}));
}

#[test]
fn another_label_column_is_asked_about_once_there_are_answers() {
    let sandbox = Sandbox::new();
    sandbox.write("posts.csv", POSTS);
    sandbox.ok("import posts.csv --label-column irony");
    sandbox.ok("label posts 3 yes");
    sandbox.refuses("import posts.csv --label-column offence", "asks something else");
    sandbox.ok("import posts.csv --label-column offence --update");
    assert_eq!(sandbox.rows("export posts --query edited").len(), 1);
}

#[test]
fn a_mapped_label_takes_its_answers_with_it_and_a_dropped_one_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("moods.csv", MOODS);
    sandbox.ok("import moods.csv");
    sandbox.ok("--annotator ann label moods 3 optimism");
    sandbox.ok("--annotator bob label moods 3 joy");
    sandbox.refuses("import moods.csv --map optimism=", "would no longer be a label");
    assert!(
        sandbox.messages("import moods.csv --map optimism=joy").contains("now counts as “joy”")
    );
    let row = &sandbox.rows("export moods")[2];
    assert_eq!(
        [&row["label"], &row["annotators"]],
        [&json!("joy"), &json!({"ann": "joy", "bob": "joy"})]
    );
}

#[test]
fn a_merged_label_that_the_dataset_lacks_stays_in_sight() {
    let sandbox = Sandbox::new();
    sandbox.write("moods.csv", MOODS);
    sandbox.ok("import moods.csv");
    sandbox.ok("--workspace bob import moods.csv --labels anger,joy,optimism,fear");
    sandbox.ok("--workspace bob --annotator bob label moods 3 fear");
    assert!(sandbox.messages("merge bob").contains("no label 'fear'"));
    let row = sandbox.json("export moods --query is:disputed");
    assert_eq!([&row["label"], &row["annotators"]], [&json!("anger"), &json!({"bob": "fear"})]);
    sandbox.ok("--annotator ann label moods 3 anger");
    assert_eq!(sandbox.json("agreement moods")["rows"][0]["split"], 1);
    sandbox.ok("dataset labels moods anger,joy,optimism,fear");
    sandbox.ok("--annotator ann undo");
    assert_eq!(sandbox.rows("export moods")[2]["label"], "fear");
}

#[test]
fn a_label_that_is_dropped_while_the_app_is_open_is_kept_and_the_app_says_so() {
    let sandbox = Sandbox::new();
    sandbox.write("moods.csv", MOODS);
    sandbox.ok("import moods.csv --labels fear,anger,joy,optimism");
    let mut app = App::start(&sandbox, &["--annotator", "ann"]);
    app.press("", "we will win").press("g", "predicts");
    sandbox.ok("dataset labels moods anger,joy,optimism");
    app.press("1", "moods has changed").press("\r", "ann: fear");
    assert_eq!(answers(&sandbox, "export moods")[0], json!({"ann": "fear"}));
}

#[test]
fn a_bulk_label_is_an_answer_even_where_it_agrees() {
    let [bulk, single] = [true, false].map(|is_bulk| {
        let sandbox = with_posts();
        for (name, labels) in [("a", "yes no no"), ("b", "yes yes no"), ("c", "yes no no")] {
            for (id, label) in (1..).zip(labels.split(' ')) {
                sandbox.ok(&match is_bulk {
                    true => {
                        format!("--annotator {name} relabel irony {label} --query id:{id} --yes")
                    }
                    false => format!("--annotator {name} label irony {id} {label}"),
                });
            }
        }
        sandbox.number("agreement irony", "krippendorff_alpha")
    });
    assert!((bulk - 0.6).abs() < 1e-9 && bulk == single, "{bulk}");
}

#[test]
fn annotations_follow_a_tweet_into_another_format_and_to_other_ids() {
    let sandbox = Sandbox::new();
    sandbox.write("set.csv", "id,label,text\n1,positive,tea &amp; cake\n2,neutral,a day\n");
    sandbox.write("set.tsv", "11\tpositive\ttea & cake\n12\tneutral\ta day\n");
    sandbox.ok("import set.csv");
    sandbox.ok("label set 1 neutral");
    sandbox.ok("import set.tsv --name set --update");
    assert_eq!(sandbox.json("export set --query edited")["id"], "11");
}

#[test]
fn a_model_never_learns_two_questions_about_the_same_tweets_unasked() {
    let sandbox = with_posts();
    sandbox.refuses("train --name m --preset tiny.toml", "ask different questions");
    sandbox.ok("train --name m --from starter --train irony");
    let mut app = App::start(&sandbox, &[]);
    app.press("", "predicts").press("t", "and 3 training tweets");
}

#[test]
fn colleagues_who_take_different_columns_of_one_file_answer_different_questions() {
    let sandbox = Sandbox::new();
    sandbox.write("posts.csv", POSTS);
    sandbox.write("bare/posts.csv", "id,text\n1,oh great\n2,you clown\n3,nice walk\n");
    sandbox.ok("import posts.csv --label-column offence");
    sandbox.ok("import posts.csv --label-column irony");
    for (name, how) in [
        ("ann", "posts.csv --label-column irony"),
        ("bob", "posts.csv --label-column offence"),
        ("eve", "bare/posts.csv --labels yes,no"),
    ] {
        sandbox.ok(&format!("--workspace {name} import {how}"));
        sandbox.ok(&format!("--workspace {name} --annotator {name} label posts 3 yes"));
        sandbox.ok(&format!("merge {name}"));
    }
    assert_eq!(answers(&sandbox, "export posts")[2], json!({"ann": "yes", "eve": "yes"}));
}

#[test]
fn another_label_column_is_asked_about_while_work_is_out() {
    let sandbox = Sandbox::new();
    sandbox.write("posts.csv", POSTS);
    sandbox.ok("import posts.csv --label-column irony");
    sandbox.ok("assign posts --to ann");
    sandbox.refuses("import posts.csv --label-column offence", "asks something else");
    sandbox.refuses("--annotator ann settle posts 1 yes", "blind work");
}

#[test]
fn a_polarity_that_is_mapped_away_takes_its_answers_with_it() {
    let sandbox = Sandbox::new();
    sandbox.write("s.csv", "id,text,label\n1,good,positive\n2,so so,neutral\n3,bad,negative\n");
    sandbox.ok("import s.csv");
    sandbox.ok("--annotator ann label s 1 neutral");
    sandbox.ok("--annotator ann label s 2 positive");
    let said = sandbox.messages("import s.csv --map neutral=negative");
    assert!(!said.contains("new label"), "{said}");
    assert_eq!(sandbox.rows("export s")[0]["label"], "negative");
}

#[test]
fn a_merge_and_an_import_speak_of_labels_that_count_nowhere() {
    let sandbox = Sandbox::new();
    sandbox.write("moods.csv", MOODS);
    sandbox.ok("--workspace bob import moods.csv");
    sandbox.ok("--workspace bob --annotator bob label moods 2 anger");
    sandbox.ok("--workspace late merge bob");
    let said = sandbox.messages("--workspace late import moods.csv --name feelings");
    assert!(said.contains("dataset link feelings 'moods'"), "{said}");
    sandbox.write("moods.csv", MOODS.replace("so happy", "so very happy"));
    sandbox.ok("import moods.csv");
    assert!(sandbox.messages("merge bob").contains("1 label for tweets that are not here"));
}

#[test]
fn neither_a_concordance_nor_a_near_tweet_shows_the_labels_of_blind_work() {
    let sandbox = Sandbox::new();
    sandbox.write("s.csv", "id,text,label\n1,lovely marmalade,positive\n2,bad tea,negative\n");
    sandbox.ok("import s.csv");
    sandbox.ok("assign s --to ann");
    let nearest = |name: &str| {
        sandbox.ok(&format!("--annotator {name} explain marmalade --why")).contains("lovely")
    };
    assert!(nearest("lead") && !nearest("ann"));
    sandbox.refuses("--annotator ann word marmalade --dataset s", "blind work");
}
