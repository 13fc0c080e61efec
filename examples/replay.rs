//! Replays a dataset's gold labels through the uncertain queue and through random order, retraining as
//! the Review screen does, and prints the mean score after each step.
//!
//!     cargo run --release --example replay -- FILE LABELS STEP SEEDS
//!
//! A seeded third of FILE is never offered, and is what the models are scored on.

use std::path::PathBuf;

use anyhow::{Context, Result};
use misread::internal::{
    AnnotationKind, Confusion, Device, Gold, ImportOptions, LabelSet, Progress, QueryContext,
    Queue, Random, STARTER, Selection, Workspace, eval_context, import,
};
use rand::SeedableRng;
use rand::seq::SliceRandom;

/// The headline score after each step.
fn replay(
    tweets: &[(String, String)],
    labels: &LabelSet,
    queue: Queue,
    [most, step]: [usize; 2],
) -> Result<Vec<f64>> {
    let (folder, progress) = (tempfile::tempdir()?, Progress::default());
    let (workspace, file) =
        (Workspace::at(folder.path().into(), Some("replay"))?, folder.path().join("pool.jsonl"));
    let lines =
        tweets.iter().map(|(text, _)| serde_json::json!({ "text": text }).to_string() + "\n");
    std::fs::write(&file, lines.collect::<String>())?;
    import(
        &workspace,
        &[file],
        &ImportOptions { labels: Some(labels.clone()), ..Default::default() },
        &progress,
    )?;
    let eval = eval_context(
        &workspace,
        workspace.dataset("pool")?.into(),
        workspace.model(STARTER)?.into(),
        None,
        &Device::Cpu,
    );
    let (mut annotations, mut scores, held_out) =
        (workspace.annotations()?, Vec::new(), tweets.len() / 3);
    let mut waiting: Vec<usize> = (held_out..tweets.len()).collect();
    for _ in 0..=most / step {
        let selection = Selection::new(eval.clone(), annotations.ledger(), Gold::Corrected)?;
        let ranking = selection.rank(queue, waiting, true, &progress)?;
        if let Some(predictions) = ranking.predictions {
            let pairs =
                (0..held_out).map(|row| (labels.find(&tweets[row].1), predictions.labels()[row]));
            scores.push(Confusion::new(labels, pairs).headline());
        }
        waiting = ranking.rows;
        let mut answers = eval.dataset.step();
        for row in waiting.drain(..step.min(waiting.len())) {
            answers = answers.with(
                selection.dataset().key(row),
                AnnotationKind::Label,
                Some(&tweets[row].1),
            );
        }
        annotations.record(answers)?;
    }
    Ok(scores)
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [file, most, step, seeds] = &arguments[..] else {
        anyhow::bail!("give FILE LABELS STEP SEEDS")
    };
    let (sizes, seeds) = ([most.parse()?, step.parse()?], seeds.parse::<u32>()?);
    let folder = tempfile::tempdir()?;
    let workspace = Workspace::at(folder.path().into(), Some("replay"))?;
    let imports = import(
        &workspace,
        &[PathBuf::from(file)],
        &ImportOptions::default(),
        &Progress::default(),
    )?;
    let data = workspace.dataset(&imports.first().context("no dataset")?.info.name)?.data;
    let tweet =
        |row: usize| Some((data.text(row).into(), data.labels().name(data.gold()[row]?).into()));
    let mut tweets: Vec<(String, String)> = data.rows().filter_map(tweet).collect();
    for queue in [Queue::Random, Queue::Uncertain] {
        let mut means = vec![0.0; sizes[0] / sizes[1]];
        for seed in 0..seeds {
            tweets.sort();
            tweets.shuffle(&mut Random::seed_from_u64(seed.into()));
            let scores = replay(&tweets, data.labels(), queue, sizes)?;
            means
                .iter_mut()
                .zip(scores)
                .for_each(|(mean, score)| *mean += 100.0 * score / f64::from(seeds));
        }
        println!(
            "{:<10}{}",
            queue.name(),
            means.iter().map(|mean| format!("{mean:6.1}")).collect::<String>()
        );
    }
    Ok(())
}
