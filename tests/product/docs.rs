//! The manual: its links lead somewhere, and the commands in its `sh` blocks work, in order, on
//! stand-ins for the files that they name.
#![cfg(unix)]

use std::fs;
use std::path::PathBuf;

use rayon::prelude::*;
use regex::Regex;

use crate::layers::files_under;
use crate::sandbox::{MISREAD, Sandbox, in_project};
use crate::terminal::App;

fn pages() -> Vec<(PathBuf, String)> {
    let mut paths = files_under(&in_project("docs"), "md");
    paths.extend(["README.md", "CHANGELOG.md", "data/README.md"].map(in_project));
    paths.into_iter().map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let link = Regex::new(r"\]\(([^)#:]*)(?:#([^)]+))?\)").unwrap();
    let mut count = 0;
    for (path, text) in pages() {
        for found in link.captures_iter(&text) {
            let target =
                if found[1].is_empty() { path.clone() } else { path.with_file_name(&found[1]) };
            assert!(target.exists(), "{}: {}", path.display(), &found[0]);
            if let Some(anchor) = found.get(2) {
                let slug = |line: &str| {
                    let title =
                        line.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
                    title.replace(|c: char| !c.is_alphanumeric() && c != '-', "")
                };
                let page = fs::read_to_string(&target).unwrap();
                let mut headings = page.lines().filter(|line| line.starts_with('#')).map(slug);
                assert!(
                    headings.any(|own| own == anchor.as_str()),
                    "{}: {}",
                    path.display(),
                    &found[0]
                );
            }
            count += 1;
        }
    }
    assert!(count > 50);
}

/// A folder with every file that the manual names, made of the demo's tweets.
fn stand_ins() -> Sandbox {
    let sandbox = Sandbox::new();
    let [train, test] = ["demo-train.tsv", "demo-test.tsv"]
        .map(|name| String::from_utf8(sandbox.read(name)).unwrap());
    let rows = |each: &dyn Fn(&str, &str, &str) -> String| -> String {
        let row = |line: &str| {
            let [id, label, text] = line.split('\t').collect::<Vec<_>>()[..] else {
                panic!("{line}")
            };
            each(id, label, &text.replace('"', "")) + "\n"
        };
        train.lines().filter(|line| line.starts_with('d')).map(row).collect()
    };
    let test = test + "6199\tnegative\tgr9, it got called off\n";
    let code = |label: &str, codes: [u8; 3]| {
        codes[["negative", "neutral", "positive"].iter().position(|own| *own == label).unwrap()]
    };
    let distant = rows(&|_, label, text| {
        format!(
            "\"{}\",\"1\",\"Mon Apr 06 22:19:45 PDT 2009\",\"NO_QUERY\",\"u\",\"{text}!\"",
            code(label, [0, 0, 4])
        )
    });
    for folder in ["", "DATA/"] {
        sandbox.write(&format!("{folder}semeval/twitter-2013train-A.tsv"), &train);
        sandbox.write(&format!("{folder}semeval/twitter-2016test-A.tsv"), &test);
        sandbox.write(&format!("{folder}lexicons/scores.txt"), "good\t3\nbad\t-3\nlovely\t2\n");
    }
    for (name, contents) in [
        ("corpus.tsv", train.clone()),
        ("training.1600000.processed.noemoticon.csv", distant.clone()),
        ("DATA/sentiment140/train.csv", distant),
        (
            "bert.csv",
            test.lines()
                .map(|line| line.split('\t').take(2).collect::<Vec<_>>().join(",") + "\n")
                .collect(),
        ),
        (
            "survey.csv",
            "text,label\n".to_owned()
                + &rows(&|_, label, text| format!("\"{text}\",{}", code(label, [0, 9, 1]))),
        ),
        (
            "ratings.csv",
            "text,label\n".to_owned()
                + &rows(&|_, label, text| format!("\"{text}\",{}", code(label, [1, 3, 5]))),
        ),
        ("idioms.txt", "kick the bucket\nover the moon\n".into()),
        ("DATA/mwe/slide.tsv", "kick the bucket\nspill the beans\n".into()),
        ("GoogleNews-slice.txt", "2 3\ngood 0.1 0.2 0.3\nbad 0.3 0.2 0.1\n".into()),
    ] {
        sandbox.write(name, contents);
    }
    let vectors = [
        &b"2 2\ngood "[..],
        &1f32.to_le_bytes(),
        &2f32.to_le_bytes(),
        b"\nbad ",
        &2f32.to_le_bytes(),
        &1f32.to_le_bytes(),
        b"\n",
    ];
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    std::io::Write::write_all(&mut packed, &vectors.concat()).unwrap();
    sandbox.write("GoogleNews-vectors-negative300.bin.gz", packed.finish().unwrap());
    for id in [
        "cardiffnlp/twitter-roberta-base-sentiment-latest",
        "sentence-transformers/all-MiniLM-L6-v2",
    ] {
        for file in fs::read_dir(in_project("tests/fixtures/transformers/roberta"))
            .unwrap()
            .map(Result::unwrap)
        {
            sandbox.write(
                &format!("{id}/{}", file.file_name().display()),
                fs::read(file.path()).unwrap(),
            );
        }
    }
    sandbox.ok("import semeval corpus.tsv");
    sandbox.ok("export corpus --format xlsx -o survey.xlsx");
    sandbox.ok("label corpus d001 neutral --annotator a1");
    sandbox.ok("send --annotator a1");
    sandbox.write("tweets.xlsx", sandbox.read("survey.xlsx"));
    sandbox
}

#[test]
fn the_manuals_commands_work() {
    let block = Regex::new(r"(?s)```sh\n(.*?)```").unwrap();
    let run_page = |(path, text): &(PathBuf, String)| {
        let lines =
            block.captures_iter(text).flat_map(|found| found.get(1).unwrap().as_str().lines());
        let lines: Vec<&str> =
            lines.filter_map(|line| line.trim().strip_prefix("misread")).collect();
        if lines.is_empty() {
            return 0;
        }
        let sandbox = stand_ins();
        let commands = sandbox.ok("--help");
        for line in &lines {
            let line = line
                .split(" #")
                .next()
                .unwrap()
                .split(" >")
                .next()
                .unwrap()
                .trim()
                .replace('"', "'");
            let first = line.split(' ').next().unwrap();
            println!("{}: misread {line}", path.display());
            match first {
                // It takes minutes even on these, and has tests of its own.
                "reproduce" => drop(sandbox.ok(&format!("{line} --help"))),
                _ if !["", "demo"].contains(&first)
                    && commands.contains(&format!("\n  {first} ")) =>
                {
                    drop(sandbox.ok(&line))
                }
                _ => App::run(&sandbox, MISREAD, &line.split_whitespace().collect::<Vec<_>>())
                    .press("", " misread ")
                    .quits(),
            }
        }
        lines.len()
    };
    assert!(pages().par_iter().map(run_page).sum::<usize>() > 40);
}
