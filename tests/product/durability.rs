//! No confirmed edit goes missing, whatever happens to the process or the disk.
#![cfg(unix)]

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use rand::{RngExt, SeedableRng};

use crate::sandbox::{MISREAD, Sandbox};
use crate::terminal::App;

const LABELS: [&str; 3] = ["negative", "neutral", "positive"];

fn spawn(sandbox: &Sandbox, line: &str) -> Child {
    sandbox.command(line).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap()
}

fn edits(sandbox: &Sandbox) -> BTreeMap<String, String> {
    let rows = sandbox.rows("export demo-test --query edited");
    rows.iter()
        .map(|row| ["id", "label"].map(|field| row[field].as_str().unwrap().into()).into())
        .collect()
}

fn journal(sandbox: &Sandbox) -> PathBuf {
    let only = |folder: PathBuf| folder.read_dir().unwrap().next().unwrap().unwrap().path();
    only(only(sandbox.path().join(".misread/journals")))
}

#[test]
fn two_hundred_kills_lose_no_confirmed_edit_and_leave_no_half_written_model() {
    let (sandbox, mut random) =
        (Sandbox::with_demo(), rand::rngs::Xoshiro256PlusPlus::seed_from_u64(1));
    // Kills are spread over as long as each command takes here.
    let [labelling, training] =
        ["label demo-train d001 neutral", "train --name m --preset tiny.toml"].map(|line| {
            let started = Instant::now();
            sandbox.ok(line);
            started.elapsed()
        });
    let mut confirmed = BTreeMap::new();
    for kill in 0..200 {
        let (id, label) = (format!("d{}", 361 + kill), LABELS[kill % 3]);
        if kill % 10 == 0 {
            let mut app = App::start(&sandbox, &[]);
            let (filter, digit) = (format!("/id:{id}\r"), (kill % 3 + 1).to_string());
            app.press("", "F1-PN").press(&filter, "1 of 240").press(&digit, "Saved");
            confirmed.insert(id, label.to_owned());
            app.press(if kill % 20 == 0 { "t\r" } else { "\x1b" }, "");
            std::thread::sleep(Duration::from_millis(random.random_range(0..200)));
            continue;
        }
        let (line, longest) = match kill % 10 {
            5 => (format!("train --name m{kill} --preset tiny.toml"), training),
            _ => (format!("label demo-test {id} {label}"), labelling),
        };
        let mut child = spawn(&sandbox, &line);
        std::thread::sleep(longest.mul_f64(random.random_range(0.0..1.3)));
        child.kill().unwrap();
        if child.wait_with_output().unwrap().stdout.starts_with(b"Saved by") {
            confirmed.insert(id, label.to_owned());
        }
    }
    let found = edits(&sandbox);
    assert!(confirmed.iter().all(|(id, label)| found.get(id) == Some(label)));
    for model in sandbox.rows("model list") {
        sandbox.ok(&format!("eval demo-test --model {}", model["name"].as_str().unwrap()));
    }
    fs::remove_dir_all(sandbox.path().join(".misread/stores")).unwrap();
    assert_eq!(edits(&sandbox), found);
}

#[test]
fn forty_labels_at_once_all_succeed_and_export_sees_them_while_the_app_is_open() {
    let sandbox = Sandbox::with_demo();
    let at_once = |line: &dyn Fn(usize) -> String| {
        let children: Vec<Child> = (0..40).map(|n| spawn(&sandbox, &line(n))).collect();
        assert!(children.into_iter().all(|mut child| child.wait().unwrap().success()));
    };
    at_once(&|n| format!("label demo-test d{} neutral", 361 + n));
    let mut app = App::start(&sandbox, &[]);
    app.press("", "40 edits").press("G1", "Saved");
    at_once(&|n| format!("label demo-test d500 {}", LABELS[n % 3]));
    assert_eq!(edits(&sandbox).len(), 42);
    assert!(sandbox.rows("export demo-test --query is:disputed").is_empty());
    assert_eq!(sandbox.rows("history demo-test d500").len(), 40);
}

#[test]
fn a_torn_line_and_a_damaged_store_cost_no_edit() {
    let sandbox = Sandbox::with_demo();
    sandbox.ok("label demo-test d361 positive");
    let whole = fs::read(journal(&sandbox)).unwrap();
    fs::write(journal(&sandbox), [&whole[..], &whole[..70]].concat()).unwrap();
    sandbox.ok("label demo-test d362 neutral");
    for store in sandbox.path().join(".misread/stores").read_dir().unwrap() {
        fs::write(store.unwrap().path().join("db"), "rubbish").ok();
    }
    assert_eq!(edits(&sandbox).into_values().collect::<Vec<_>>(), ["positive", "neutral"]);
    sandbox.ok("undo");
    sandbox.ok("undo");
    assert!(edits(&sandbox).is_empty());
}

#[test]
fn a_full_disk_refuses_the_edit_visibly_and_harms_nothing() {
    let sandbox = Sandbox::with_demo();
    sandbox.ok("label demo-test d361 positive");
    // No file may grow past 512 bytes, so the journal fills up in the middle of its second line.
    let on_full_disk = |line: &str| format!("trap '' XFSZ; ulimit -f 1; exec '{MISREAD}' {line}");
    let before = fs::read(journal(&sandbox)).unwrap();
    for line in ["label demo-test d362 neutral", "train --name m --preset tiny.toml"] {
        let output = Command::new("sh")
            .args(["-c", &on_full_disk(line)])
            .current_dir(sandbox.path())
            .output()
            .unwrap();
        assert!(
            output.status.code() == Some(1)
                && String::from_utf8_lossy(&output.stderr).contains("cannot write")
        );
    }
    let mut app = App::run(&sandbox, "sh", &["-c", &on_full_disk("")]);
    app.press("", "1 edit")
        .press("rG\r", "2 of 240")
        .press("1", "the edit was not saved")
        .press("\r", "2 of 240");
    drop(app);
    assert_eq!(fs::read(journal(&sandbox)).unwrap(), before);
    sandbox.ok("label demo-test d363 neutral");
    assert_eq!((edits(&sandbox).len(), sandbox.rows("model list").len()), (2, 1));
}

#[test]
fn a_read_only_workspace_refuses_edits_and_can_still_be_read() {
    let sandbox = Sandbox::with_demo();
    sandbox.ok("--annotator ann label demo-test d361 positive");
    let chmod = |mode: &str| {
        assert!(
            Command::new("chmod")
                .args(["-R", mode])
                .arg(sandbox.path())
                .status()
                .unwrap()
                .success()
        )
    };
    let program = sandbox.path().join("misread");
    fs::hard_link(MISREAD, &program).or_else(|_| fs::copy(MISREAD, &program).map(drop)).unwrap();
    let run = |arguments: &[&str]| {
        let mut command = Command::new(&program);
        // Permissions do not bind root.
        if sandbox.path().metadata().unwrap().uid() == 0 {
            command.uid(65534);
        }
        command
            .args(["--annotator", "ann"])
            .args(arguments)
            .current_dir(sandbox.path())
            .output()
            .unwrap()
    };
    chmod("a+rX");
    let workspace = sandbox.path().join(".misread");
    assert!(Command::new("chmod").args(["-R", "a-w"]).arg(&workspace).status().unwrap().success());
    let (refused, read) = (
        run(&["label", "demo-test", "d362", "neutral"]),
        run(&["export", "demo-test", "--query", "edited"]),
    );
    chmod("u+w");
    assert!(
        !refused.status.success() && String::from_utf8_lossy(&refused.stderr).contains("not saved")
    );
    assert_eq!(
        (String::from_utf8_lossy(&read.stdout).lines().count(), edits(&sandbox).len()),
        (1, 1)
    );
}

#[test]
fn what_is_made_in_a_groups_workspace_can_be_written_by_the_group() {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.path().join(".misread")).unwrap();
    fs::set_permissions(sandbox.path().join(".misread"), fs::Permissions::from_mode(0o2770))
        .unwrap();
    let lines = format!(
        "umask 077; '{MISREAD}' import demo-test.tsv && '{MISREAD}' label demo-test d361 neutral"
    );
    assert!(
        Command::new("sh")
            .args(["-c", &lines])
            .current_dir(sandbox.path())
            .output()
            .unwrap()
            .status
            .success()
    );
    let shared = ["journals", "stores", "datasets/demo-test.json"]
        .map(|name| sandbox.path().join(".misread").join(name));
    assert!(
        shared
            .iter()
            .chain([&journal(&sandbox)])
            .all(|path| path.metadata().unwrap().mode() & 0o067 == 0o060)
    );
}

#[test]
fn a_backup_restores_everything_and_replaces_nothing() {
    let sandbox = Sandbox::with_demo();
    for line in [
        "label demo-test d361 positive",
        "train --name m --preset tiny.toml",
        "backup all.zip",
        "label demo-test d362 neutral",
    ] {
        sandbox.ok(line);
    }
    sandbox.ok("--workspace copy restore all.zip");
    assert_eq!(
        sandbox.ok("--workspace copy predict demo-test.tsv --model m"),
        sandbox.ok("predict demo-test.tsv --model m")
    );
    assert_eq!(sandbox.rows("--workspace copy export demo-test --query edited").len(), 1);
    for line in ["undo", "label demo-test d363 neutral", "backup other.zip"] {
        sandbox.ok(&format!("--workspace copy {line}"));
    }
    assert_eq!(sandbox.json("restore other.zip")["merged_events"], 2);
    assert_eq!(edits(&sandbox).into_keys().collect::<Vec<_>>(), ["d362", "d363"]);

    let whole = sandbox.read("all.zip");
    let mut zip = zip::ZipArchive::new(std::io::Cursor::new(&whole)).unwrap();
    let mut places = Vec::new();
    for entry in 1..zip.len() - 1 {
        let entry = zip.by_index(entry).unwrap();
        let name = entry.central_header_start() + 46;
        places.extend([name, name + 10, entry.data_start().unwrap()]);
    }
    assert!(places.len() > 12);
    for place in places {
        let mut damaged = whole.clone();
        damaged[place as usize] ^= 6;
        sandbox.write("damaged.zip", damaged);
        sandbox.refuses("--workspace empty restore damaged.zip", "not a whole misread backup");
    }
    assert_eq!(sandbox.path().join("empty").read_dir().unwrap().count(), 0);
}

#[test]
fn send_and_backup_hold_every_edit_whatever_has_happened_to_the_journal() {
    let damages: [fn(&mut Vec<u8>); 5] = [
        |bytes| bytes[700] = 0,
        |bytes| bytes[512..1024].fill(0),
        |bytes| bytes[..512].fill(0),
        |bytes| bytes.truncate(900),
        Vec::clear,
    ];
    for (damage, command) in
        damages.iter().flat_map(|damage| [(damage, "send -o"), (damage, "backup")])
    {
        let sandbox = Sandbox::with_demo();
        for (id, label) in
            [361, 362, 361, 363, 361, 364, 365, 366].into_iter().zip(LABELS.iter().cycle())
        {
            sandbox.ok(&format!("--annotator ann label demo-test d{id} {label}"));
            if id == 362 {
                sandbox.ok("--annotator ann send -o early.jsonl");
            }
        }
        let (before, path) = (edits(&sandbox), journal(&sandbox));
        let (mut bytes, time) =
            (fs::read(&path).unwrap(), path.metadata().unwrap().modified().unwrap());
        damage(&mut bytes);
        fs::write(&path, &bytes).unwrap();
        // A failing disk leaves a file's time as it was.
        fs::File::options().write(true).open(&path).unwrap().set_modified(time).unwrap();
        if bytes.is_empty() {
            fs::remove_dir_all(path.parent().unwrap()).unwrap();
        }
        let is_backup = command == "backup";
        sandbox
            .ok(&format!("--annotator {} {command} out", if is_backup { "lead" } else { "ann" }));
        fs::remove_dir_all(sandbox.path().join(".misread")).unwrap();
        sandbox.ok("import demo-test.tsv");
        sandbox.ok("merge early.jsonl");
        sandbox.ok(if is_backup { "restore out" } else { "merge out" });
        assert_eq!(edits(&sandbox), before);
        assert!(sandbox.rows("export demo-test --query is:disputed").is_empty());
    }
}

#[test]
fn a_damaged_file_is_neither_backed_up_nor_restored_and_blocks_nothing_else() {
    let sandbox = Sandbox::with_demo();
    sandbox.ok("backup good.zip");
    let part =
        format!(".misread/parts/{}", sandbox.rows("datasets")[0]["content"].as_str().unwrap());
    let (good, rows) = (sandbox.read("good.zip"), sandbox.read(&part));
    sandbox.write(&part, &rows[..100]);
    sandbox.write(".misread/datasets/demo-train.json", "");
    assert!(sandbox.messages("datasets").contains("demo-train is left out"));
    sandbox.refuses("backup good.zip", "is kept as it is");
    sandbox.refuses("backup partial.zip", "lacks 2 files");
    assert_eq!(sandbox.read("good.zip"), good);
    assert_eq!(sandbox.json("restore good.zip")["files"], 2);

    // An earlier release packed damaged parts.
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, bytes) in [
        ("misread-backup.json", &b"{\"format\":1}"[..]),
        (&part[".misread/".len()..], &rows[..100]),
    ] {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        std::io::Write::write_all(&mut zip, bytes).unwrap();
    }
    sandbox.write("old.zip", zip.finish().unwrap().into_inner());
    assert!(sandbox.ok("restore old.zip").contains("which the backup has damaged"));
    for name in ["demo-test", "demo-train"] {
        sandbox.ok(&format!("export {name}"));
    }
}

#[test]
fn a_rename_that_was_cut_short_is_finished_by_the_next_command() {
    for has_moved in [false, true] {
        let sandbox = Sandbox::with_demo();
        sandbox.write("rules.md", "Be fair.");
        for line in [
            "guidelines rules.md --dataset demo-test",
            "assign demo-test --to ann",
            "label demo-test d361 neutral",
        ] {
            sandbox.ok(line);
        }
        sandbox.write(
            ".misread/rename.json",
            r#"{"format":1,"kind":"dataset","old":"demo-test","new":"gold"}"#,
        );
        let datasets = sandbox.path().join(".misread/datasets");
        if has_moved {
            fs::rename(datasets.join("demo-test.json"), datasets.join("gold.json")).unwrap();
        }
        assert_eq!(sandbox.ok("guidelines --dataset gold").trim(), "Be fair.");
        assert_eq!(sandbox.rows("export gold --query edited").len(), 1);
        assert_eq!(sandbox.json("team gold")["rows"][0]["assigned"], 240);
    }
}

#[test]
fn a_colleague_sees_the_edits_of_a_journal_that_was_emptied_or_deleted() {
    let losses: [fn(&std::path::Path); 2] =
        [|path| fs::write(path, "").unwrap(), |path| fs::remove_file(path).unwrap()];
    for (lose, has_looked) in losses.iter().flat_map(|lose| [(lose, false), (lose, true)]) {
        let sandbox = Sandbox::with_demo();
        let edited = || sandbox.rows("--annotator lead export demo-test --query edited").len();
        sandbox.ok("--annotator ann note demo-test d361 first");
        if has_looked {
            edited();
        }
        for label in ["negative", "neutral"] {
            sandbox.ok(&format!("--annotator ann label demo-test d362 {label}"));
        }
        lose(&journal(&sandbox));
        assert!(!sandbox.rows("--annotator lead history demo-test d362").is_empty());
    }
}
