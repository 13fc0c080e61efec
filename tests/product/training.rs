//! Training, and the models that come of it.

use crate::sandbox::Sandbox;

#[test]
fn a_seed_gives_the_same_model_on_any_number_of_threads() {
    let predictions = |seed: u32, threads: &str| {
        let sandbox = Sandbox::with_demo();
        let mut train =
            sandbox.command(&format!("train --name m --preset tiny.toml --seed {seed}"));
        assert!(train.env("RAYON_NUM_THREADS", threads).output().unwrap().status.success());
        sandbox.ok("predict demo-test.tsv --model m")
    };
    assert_eq!(predictions(1, "1"), predictions(1, "3"));
    assert_ne!(predictions(1, "1"), predictions(2, "1"));
}

#[test]
fn test_tweets_are_learned_only_on_request_and_then_counted() {
    let sandbox = Sandbox::with_demo();
    sandbox.write("more.tsv", "1\tpositive\tOh great, my flight got called off again #blessed\n");
    sandbox.ok("import more.tsv");
    sandbox.ok("label demo-test d362 neutral");
    let trained = sandbox.json("train --name plain --preset tiny.toml");
    assert_eq!([&trained["repeated_in_test"], &trained["corrections"]], [1, 0]);
    assert_eq!(sandbox.number("eval demo-test --model plain", "learned_from"), 0.0);

    sandbox.ok("train --name keen --from plain --preset tiny.toml --learn-from-test");
    assert_eq!(sandbox.number("eval demo-test --model keen", "learned_from"), 1.0);
    sandbox.refuses("train --name m --dev demo-test", "is a test set");
    sandbox.refuses("train --name m --train demo-test", "--learn-from-test");
}

#[test]
fn an_exported_model_predicts_the_same_elsewhere_and_a_cut_one_is_refused() {
    let (here, there) = (Sandbox::with_demo(), Sandbox::new());
    here.ok("train --name m --preset tiny.toml");
    here.refuses("train --name m --preset tiny.toml", "already a model");
    here.ok("model export m m.model");
    let file = here.read("m.model");
    there.write("gift.model", &file);
    there.ok("model add gift.model --name m");
    let predict = "predict demo-test.tsv --model m";
    assert_eq!(there.ok(predict), here.ok(predict));
    there.write("cut.model", &file[..file.len() / 2]);
    there.refuses("model add cut.model", "damaged or cut short");
}

#[test]
fn continuing_from_the_starter_learns_corrections_that_contradict_it() {
    let sandbox = Sandbox::with_demo();
    let wrong = sandbox.rows("export demo-train --query wrong");
    for row in &wrong[..20] {
        let (id, label) = (row["id"].as_str().unwrap(), row["label"].as_str().unwrap());
        sandbox.ok(&format!("label demo-train {id} {label}"));
    }
    sandbox.ok("train --name next --from starter");
    assert!(sandbox.number("eval demo-train --query edited --model next", "accuracy") >= 0.8);
}

#[test]
fn a_users_own_labels_are_learned_on_the_starters_filters() {
    let sandbox = Sandbox::new();
    for split in ["train", "test"] {
        let rows = String::from_utf8(sandbox.read(&format!("demo-{split}.tsv"))).unwrap();
        let renamed = rows.replace("\tpositive", "\tglad").replace("\tnegative", "\tsad");
        sandbox.write(&format!("{split}.tsv"), renamed.replace("\tneutral", "\tflat"));
    }
    sandbox.ok("import train.tsv test.tsv");
    sandbox.ok("train --name moods --from starter");
    assert!(sandbox.number("eval test --model moods", "macro_f1") > 0.6);
}

#[test]
fn a_preset_with_a_slip_in_it_is_refused_by_name() {
    let sandbox = Sandbox::with_demo();
    for (toml, cause) in [("[network]\nfilters = 0", "network.filters"), ("epoks = 1", "epoks")] {
        sandbox.write("mine.toml", toml);
        sandbox.refuses("train --name m --preset mine.toml", cause);
    }
}

/// Invented tweets that are long enough to be truncated, and that all begin alike.
fn long_tweets(numbers: std::ops::Range<usize>) -> Vec<String> {
    let tweet = |n| {
        format!(
            "The night train to the coast was late again, by {n} minutes & {n} seconds, so we had tea"
        )
    };
    numbers.map(tweet).collect()
}

fn truncated_retweet(tweet: &str) -> String {
    format!("RT @ann: {}… http://t.co/a", &tweet.replace('&', "&amp;")[..78])
}

fn write_tweets(sandbox: &Sandbox, file: &str, tweets: &[String]) {
    let mut rows = String::from("label,text\n");
    for (tweet, label) in tweets.iter().zip(["negative", "neutral", "positive"].iter().cycle()) {
        rows += &format!("{label},\"{tweet}\"\n");
    }
    sandbox.write(file, rows);
}

#[test]
fn a_truncated_retweet_is_a_copy_whichever_set_has_it() {
    let whole = long_tweets(10..22);
    let cut: Vec<String> = whole.iter().map(|tweet| truncated_retweet(tweet)).collect();
    for (train, test) in [(&whole, &cut), (&cut, &whole)] {
        let sandbox = Sandbox::new();
        write_tweets(&sandbox, "a-train.csv", &[&train[..], &long_tweets(30..60)].concat());
        write_tweets(&sandbox, "a-dev.csv", &long_tweets(60..66));
        write_tweets(&sandbox, "holdout.csv", &[&test[..], &long_tweets(70..76)].concat());
        sandbox.ok("import a-train.csv a-dev.csv");
        sandbox.ok("train --name before --preset tiny.toml");
        sandbox.ok("import holdout.csv");
        assert_eq!(sandbox.number("eval holdout --model before", "learned_from"), 12.0);
        assert_eq!(sandbox.rows("export holdout --query in:a-train").len(), 12);
        assert!(sandbox.ok("health holdout").contains("12 of 18"));

        let trained = sandbox.json("train --name after --preset tiny.toml");
        assert_eq!([&trained["repeated_in_test"], &trained["examples"]], [12, 30]);
        assert_eq!(sandbox.number("eval holdout --model after", "learned_from"), 0.0);
    }
}

#[test]
fn a_split_keeps_a_tweet_with_its_retweets() {
    let sandbox = Sandbox::new();
    let mut tweets = long_tweets(10..50);
    tweets.extend(long_tweets(10..40).iter().map(|tweet| truncated_retweet(tweet)));
    write_tweets(&sandbox, "all.csv", &tweets);
    sandbox.ok("import all.csv");
    assert_eq!(sandbox.rows("export all --query is:duplicate").len(), 60);
    sandbox.ok("dataset split all");
    let duplicates = |part| sandbox.rows(&format!("export all-{part} --query is:duplicate")).len();
    assert_eq!(["train", "dev", "test"].map(duplicates).iter().sum::<usize>(), 60);
}
