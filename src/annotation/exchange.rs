//! The journals as files: sent to a colleague, merged from one, and searched for a tweet's history.

use std::collections::BTreeMap;
use std::io::{BufRead, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use foldhash::{HashMap, HashSet};
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

use super::event::{Event, EventId};
use super::journal::{self, Reader, Writer};
use super::{RECEIVED, folder_name, installation};
use crate::base::display::{counted, some_of};
use crate::base::lines;
use crate::corpus::TweetKey;

/// A bulk edit of the largest dataset is a shorter line.
const LONGEST_EVENT: u64 = 1 << 31;

/// A workspace's folder of journals.
pub struct Journals(pub PathBuf);

/// What a merge brought from one annotator.
#[derive(Debug, Serialize)]
pub struct Merged {
    pub annotator: String,
    pub new: usize,
    pub known: usize,
    /// The datasets that the events name.
    pub datasets: Vec<String>,
    /// The places of lines that were cut short or damaged, and so left out.
    pub damaged: Vec<String>,
}

impl Merged {
    pub fn summary(all: &[Self]) -> String {
        let each: Vec<String> = all
            .iter()
            .map(|one| format!("{} from {}", counted(one.new, "new edit"), one.annotator))
            .collect();
        let warnings: String =
            all.iter().filter_map(Self::warning).map(|one| format!(" {one}")).collect();
        format!("Merged {}.{warnings}", some_of(&each))
    }

    pub fn warning(&self) -> Option<String> {
        let (count, places) = (counted(self.damaged.len(), "damaged line"), some_of(&self.damaged));
        let advice = "unless a crash left it, ask for a fresh copy";
        (!self.damaged.is_empty()).then(|| format!("Left out {count} ({places}); {advice}."))
    }
}

/// Whether a file begins with an event.
pub fn is_journal(path: &Path) -> bool {
    let start = || {
        let mut start = Vec::new();
        lines::decoded(lines::open(path)?, None).take(400).read_to_end(&mut start)?;
        anyhow::Ok(String::from_utf8_lossy(&start).trim_start().to_owned())
    };
    let fields = ["{\"format\":", "\"annotator\":", "\"action\":"];
    path.is_file() && start().is_ok_and(|start| fields.iter().all(|field| start.contains(field)))
}

impl Journals {
    /// The name within the workspace, and the whole lines, of each journal.
    pub fn each(&self, mut visit: impl FnMut(&str, &mut dyn Read) -> Result<()>) -> Result<()> {
        journal::list(&self.0)?.iter().try_for_each(|(name, path)| {
            let reader = Reader::open(path)?;
            visit(&format!("journals/{name}.jsonl"), &mut reader.part(0..reader.length)?)
        })
    }

    fn read(
        &self,
        annotator: Option<&str>,
        needle: Option<&str>,
        mut visit: impl FnMut(Event) -> Result<()> + Send,
    ) -> Result<()> {
        let start = annotator.map(folder_name).unwrap_or_default();
        for (_, path) in journal::list(&self.0)?.iter().filter(|(name, _)| name.starts_with(&start))
        {
            let read = Reader::open(path)?.read(0, needle, &mut visit);
            read.with_context(|| path.display().to_string())?;
        }
        Ok(())
    }

    /// Writes one annotator's events, or everyone's, and says how many.
    pub fn export(&self, annotator: Option<&str>, output: &mut dyn Write) -> Result<usize> {
        let (mut known, mut lines) = (HashSet::default(), String::new());
        self.read(annotator, None, |event| {
            if known.insert(event.id) {
                lines += &event.to_line()?;
            }
            Ok(())
        })?;
        output.write_all(lines.as_bytes())?;
        Ok(known.len())
    }

    /// Adds the events that are new. If any file is bad, nothing changes.
    pub fn merge(&self, files: &[PathBuf]) -> Result<Vec<Merged>> {
        let mut known: HashMap<EventId, u64> = HashMap::default();
        self.read(None, None, |event| {
            known.insert(event.id, xxh3_64(event.to_line()?.as_bytes()));
            Ok(())
        })?;
        let mut arrivals: BTreeMap<String, (Merged, String)> = BTreeMap::new();
        for file in files {
            let (sender, damaged) = read_foreign(file, |event| {
                let (line, annotator) = (event.to_line()?, event.annotator.clone());
                let (merged, lines) = arrivals.entry(event.annotator).or_insert_with(|| {
                    (
                        Merged {
                            annotator,
                            new: 0,
                            known: 0,
                            datasets: Vec::new(),
                            damaged: Vec::new(),
                        },
                        String::new(),
                    )
                });
                if !event.dataset.is_empty() && !merged.datasets.contains(&event.dataset) {
                    merged.datasets.push(event.dataset);
                }
                let content = xxh3_64(line.as_bytes());
                if let Some(earlier) = known.insert(event.id, content) {
                    ensure!(
                        earlier == content,
                        "this event has been altered since it was first merged; ask for a fresh copy"
                    );
                    merged.known += 1;
                } else {
                    merged.new += 1;
                    *lines += &line;
                }
                Ok(())
            })?;
            arrivals.entry(sender).and_modify(|(merged, _)| merged.damaged.extend(damaged));
        }
        for (annotator, (_, lines)) in arrivals.iter().filter(|(_, (merged, _))| merged.new > 0) {
            let name = format!("{RECEIVED}-{}.jsonl", installation());
            let path = self.0.join(folder_name(annotator)).join(name);
            let written = Writer::lock(&path).and_then(|mut writer| writer.append(lines));
            written.with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(arrivals.into_values().map(|(merged, _)| merged).collect())
    }

    /// Every event about a tweet, cut down to its changes to that tweet. Each comes after those that
    /// it replaces, and otherwise as the clocks say.
    pub fn history(&self, tweet: TweetKey) -> Result<Vec<(Event, usize)>> {
        let (mut events, mut seen) = (Vec::new(), HashSet::default());
        self.read(None, Some(&tweet.to_string()), |event| {
            if seen.insert(event.id) {
                let (size, bare) =
                    (event.more.len() + 1, Event { more: Vec::new(), ..event.clone() });
                let own = event.changes().filter(|change| change.tweet == tweet).cloned();
                events.extend(own.map(|change| (Event { change, ..bare.clone() }, size)));
            }
            Ok(())
        })?;
        sort_causes_first(&mut events);
        Ok(events)
    }
}

pub(super) fn sort_causes_first(events: &mut [(Event, usize)]) {
    let mut places: HashMap<_, _> =
        events.iter().map(|(event, _)| (event.id, (event.time, 0_usize))).collect();
    // A chain that crosses journals takes several rounds to settle.
    for _ in 0..events.len() {
        let mut is_settled = true;
        for (event, _) in &*events {
            let before = event.change.replaces.iter().filter_map(|id| places.get(id));
            let after = before.map(|&(time, step)| (time, step + 1)).max();
            if let Some(after) = after.filter(|after| *after > places[&event.id]) {
                places.insert(event.id, after);
                is_settled = false;
            }
        }
        if is_settled {
            break;
        }
    }
    events.sort_by_key(|(event, _)| places[&event.id]);
}

/// A journal from elsewhere may have been through an editor or the post. Returns who made its last
/// event, and the places of its damaged lines.
fn read_foreign(
    path: &Path,
    mut visit: impl FnMut(Event) -> Result<()>,
) -> Result<(String, Vec<String>)> {
    let (mut input, mut line) = (lines::decoded(lines::open(path)?, None), Vec::new());
    let (mut sender, mut damaged) = (None, Vec::new());
    for number in 1.. {
        line.clear();
        if input.by_ref().take(LONGEST_EVENT).read_until(b'\n', &mut line)? == 0 {
            break;
        }
        let mut take_in = || {
            let Some(event) = Event::from_line(&line)? else {
                let start = line.trim_ascii();
                let is_torn =
                    start.starts_with(b"{\"format\"") || b"{\"format\"".starts_with(start);
                ensure!(is_torn, "this is not an annotation; `misread send` writes a journal");
                damaged.extend((!start.is_empty()).then(|| lines::place(path, number)));
                return Ok(());
            };
            sender = Some(event.annotator.clone());
            visit(event)
        };
        take_in().with_context(|| lines::place(path, number))?;
    }
    Ok((sender.with_context(|| format!("{} has no annotations in it", path.display()))?, damaged))
}
