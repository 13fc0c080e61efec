//! Runs the behaviour tests, from the workspace's own file or else the built-in one.

use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::analysis::behaviour::{BUILT_IN, Suite, Test};
use crate::analysis::query::QueryContext;
use crate::analysis::statistics::Errors;
use crate::base::display::counted;
use crate::base::io::{lines, storage};
use crate::base::math::kernel::argmax;
use crate::base::progress::Progress;
use crate::corpus::Label;
use crate::model::{Device, Model};
use crate::ops::evaluate::Selection;
use crate::report::{Cell, Chart, Drill, ReportTable, Row};
use crate::workspace::Workspace;

fn behaviour_path(workspace: &Workspace) -> PathBuf {
    workspace.root().join("behaviour.toml")
}

/// The workspace's own file of tests, which starts as a copy of the built-in one.
pub fn own_behaviour_tests(workspace: &Workspace) -> Result<PathBuf> {
    let path = behaviour_path(workspace);
    if !path.exists() {
        storage::write(&path, BUILT_IN.as_bytes())?;
    }
    Ok(std::path::absolute(path)?)
}

/// Tests that change real tweets draw on `tweets`.
pub fn behaviour(
    workspace: &Workspace,
    file: Option<&Path>,
    model: &Model,
    tweets: &[&str],
    device: &Device,
    progress: &Progress,
) -> Result<ReportTable> {
    let own = behaviour_path(workspace);
    let suite = match file.or(Some(own.as_path()).filter(|own| own.exists())) {
        Some(path) => {
            let (mut toml, mut input) = (String::new(), lines::decoded(lines::open(path)?, None));
            let parsed = input
                .read_to_string(&mut toml)
                .context("save it as UTF-8")
                .and_then(|_| Suite::parse(&toml));
            parsed.with_context(|| path.display().to_string())?
        }
        None => Suite::parse(BUILT_IN)?,
    };
    let columns = [
        ("test", "test"),
        ("cases", "cases"),
        ("failed", "failed"),
        ("failure_rate", "rate"),
        ("interval", "95%"),
    ];
    let mut table = ReportTable {
        chart: Some(Chart::Intervals),
        ..ReportTable::new("behaviour", "Behaviour tests", &columns)
    };
    for test in &suite.tests {
        progress.check()?;
        table.rows.push(run(test, &suite.cases(test, tweets.iter().copied())?, model, device)?);
    }
    Ok(table.noting(
        "How often the model breaks a rule that any reader keeps, on made-up or altered tweets.",
    ))
}

impl Selection {
    pub fn behaviour(&self, progress: &Progress) -> Result<ReportTable> {
        let tweets: Vec<&str> = self.scope.iter().map(|row| self.dataset().text(row)).collect();
        behaviour(
            &self.eval.workspace,
            None,
            &self.eval.model.model,
            &tweets,
            &self.eval.device,
            progress,
        )
    }
}

fn run(test: &Test, cases: &[[String; 2]], model: &Model, device: &Device) -> Result<Row> {
    let (labels, texts) =
        (model.labels(), cases.iter().flatten().map(String::as_str).collect::<Vec<_>>());
    let answers = model.classifier().predict(&texts, device)?;
    let columns = [("before", "before"), ("after", "after"), ("text", "text")];
    let mut failures =
        ReportTable::new("failures", format!("Failures of “{}”", test.name), &columns);
    let (expectation, mut errors) = (test.expectation(labels), Errors::default());
    // The built-in tests name polarities, which a model may lack. Any other name is a slip.
    if let (Err(error), false) =
        (&expectation, matches!(&*test.expect, "negative" | "neutral" | "positive"))
    {
        anyhow::bail!("the test '{}': {error}", test.name);
    }
    for ([before, after], both) in cases.iter().zip(answers.chunks(2 * labels.count())) {
        let both: [&[f32]; 2] = both.split_at(labels.count()).into();
        let Some(is_met) = expectation.as_ref().ok().and_then(|wanted| wanted.is_met(both, labels))
        else {
            continue;
        };
        errors.count(!is_met);
        if !is_met {
            let [old, new] = both.map(|probs| {
                Cell::text(format!(
                    "{} {:.2}",
                    labels.name(argmax(probs) as Label),
                    probs[argmax(probs)]
                ))
            });
            let text = Cell::Marked(
                after.clone(),
                Vec::from_iter(changed(before, after).map(|bytes| (bytes, 1.0))),
            );
            failures.rows.push(Row {
                drill: Some(Drill::Text(after.clone())),
                remark: format!("It was: {before}"),
                ..Row::new([old, new, text])
            });
        }
    }
    let remark = match (&expectation, cases.len() - errors.tweets) {
        (Err(error), _) => format!("Not run: {error}."),
        _ if cases.is_empty() => {
            "Not run: it needs a dataset with tweets that its pattern matches.".into()
        }
        (_, 0) => format!("Expected: {}.", test.expect),
        (_, neutral) => format!(
            "Expected: {}. Left out {} that began as neutral.",
            test.expect,
            counted(neutral, "case")
        ),
    };
    failures.note =
        format!("{} of {} failed. {remark}", errors.wrong, counted(errors.tweets, "case"));
    let drill = Some(Drill::ReportTable(failures.into()));
    Ok(Row { drill, remark, ..super::rates(&test.name, errors, 0.0) })
}

/// The bytes of `after` from its first new word to its last.
fn changed(before: &str, after: &str) -> Option<Range<usize>> {
    let [old, new] = [before, after].map(|text| text.split_inclusive(' ').collect::<Vec<_>>());
    let is_same = |(a, b): &(&&str, &&str)| a.trim() == b.trim();
    let start = old.iter().zip(&new).take_while(is_same).count();
    let end = new.len()
        - old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(is_same).count();
    let bytes = |words: usize| new[..words].iter().map(|word| word.len()).sum::<usize>();
    Some(bytes(start)..after[..bytes(end)].trim_end().len()).filter(|bytes| !bytes.is_empty())
}
