//! Results to standard output; messages and progress to standard error.

use std::io::{self, BufWriter, IsTerminal, Stdout, Write};
use std::path::Path;
use std::sync::LazyLock;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use anyhow::Result;
use indicatif::{MultiProgress, ProgressBar, ProgressStyle};
use serde::Serialize;

use super::shared_arguments::Layout;
use crate::base::display::{clock, inert, inert_json};
use crate::base::progress::Progress;
use crate::report::{ReportTable, aligned};

/// Messages go through this, so that they never land in the middle of a progress bar.
static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// Standard output, which takes either text or JSON.
pub struct Output {
    pub stdout: BufWriter<Stdout>,
    pub wants_json: bool,
}

pub fn json_line<T: Serialize>(value: &T) -> Result<String> {
    Ok(inert_json(&serde_json::to_string(value)?).into_owned() + "\n")
}

/// A message for the person, which is no reason to fail if they have closed the stream.
pub fn tell(message: &str) {
    BARS.suspend(|| writeln!(io::stderr(), "{}", inert(message)).ok());
}

impl Output {
    pub fn new(wants_json: bool) -> Self {
        Self { stdout: BufWriter::with_capacity(1 << 16, io::stdout()), wants_json }
    }

    pub fn json<T: Serialize>(&mut self, value: &T) -> Result<()> {
        Ok(self.stdout.write_all(json_line(value)?.as_bytes())?)
    }

    pub fn line(&mut self, text: &str) -> Result<()> {
        Ok(writeln!(self.stdout, "{}", inert(text))?)
    }

    /// One result, as JSON or as a line of text.
    pub fn either<T: Serialize>(&mut self, value: &T, text: &str) -> Result<()> {
        if self.wants_json { self.json(value) } else { self.line(text) }
    }

    pub fn wrote(&mut self, name: &str, file: &Path) -> Result<()> {
        let file = file.display().to_string();
        self.either(
            &serde_json::json!({ "name": name, "file": file }),
            &format!("Wrote {name} to {file}"),
        )
    }

    /// A line of JSON for each item, or a table with a row for each.
    pub fn list<T: Serialize>(
        &mut self,
        items: &[T],
        sides: &str,
        row: impl Fn(&T) -> Vec<String>,
    ) -> Result<()> {
        if self.wants_json {
            return items.iter().try_for_each(|item| self.json(item));
        }
        self.columns(sides, &items.iter().map(row).collect::<Vec<_>>())
    }

    /// Aligned columns. `sides` has `<` or `>` for each.
    pub fn columns(&mut self, sides: &str, rows: &[Vec<String>]) -> Result<()> {
        let rows = aligned(rows, |column| sides.as_bytes().get(column) == Some(&b'>'));
        rows.iter().try_for_each(|row| self.line(row.join("  ").trim_end()))
    }

    /// In JSON it is an object for each row, or one object if it has facts about the whole.
    pub fn table(&mut self, table: &ReportTable, layout: Layout) -> Result<()> {
        if self.wants_json && table.facts.is_empty() {
            return table.records().iter().try_for_each(|record| self.json(record));
        }
        if self.wants_json {
            let mut whole = table.facts.clone();
            whole.insert("rows".into(), table.records().into());
            return self.json(&whole);
        }
        let lines = match layout {
            Layout::Text => table.plain_text(),
            Layout::Markdown => table.markdown(2),
            Layout::Csv => table.csv(),
            Layout::Latex => table.latex(),
        };
        lines.iter().try_for_each(|line| self.line(line))
    }

    pub fn flush(&mut self) -> Result<()> {
        Ok(self.stdout.flush()?)
    }
}

/// Runs a job with a progress bar, which shows only on a terminal and only if the job takes a while.
/// A log gets a line for each stage that does.
pub fn watched<T>(job: impl FnOnce(&Progress) -> Result<T>) -> Result<T> {
    let progress = &Progress::default();
    let (running, ended) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let style = ProgressStyle::with_template("{prefix} {wide_bar} {percent:>3}% {msg}");
            let bar = BARS
                .add(ProgressBar::new(1000))
                .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
            let mut logged = 0;
            while ended.recv_timeout(Duration::from_millis(200)) == Err(RecvTimeoutError::Timeout) {
                let status = progress.status();
                let Some(started) = status.started else { continue };
                if !io::stderr().is_terminal()
                    && logged < status.step.0
                    && started.elapsed().as_secs() >= 2
                {
                    tell(&status.stage);
                    logged = status.step.0;
                }
                let loss = status.losses.last().map(|(_, loss)| format!("loss {loss:.3}, "));
                let left = status.time_left().map(|left| format!("{} left", clock(left)));
                bar.set_position((status.fraction() * 1000.0) as u64);
                bar.set_message(loss.unwrap_or_default() + &left.unwrap_or_default());
                bar.set_prefix(status.stage);
            }
            bar.finish_and_clear();
        });
        let _running = running;
        job(progress)
    })
}
