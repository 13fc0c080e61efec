//! The journals as files: sent to a colleague, merged from one, and searched for a tweet's history.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufRead, Read, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use foldhash::{HashMap, HashSet};
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

use super::aliases::Aliases;
use super::annotator::Annotator;
use super::event::{Event, EventId};
use super::journal::{self, Reader, Writer};
use super::{RECEIVED, folder_name, installation};
use crate::base::display::{counted, some_of};
use crate::base::io::{lines, storage};
use crate::corpus::TweetKey;
use crate::error::{Problem, Remedy};

/// A bulk edit of the largest dataset is a shorter line.
const MAX_EVENT_LENGTH: u64 = 1 << 31;

type Visit<'v> = &'v mut (dyn FnMut(Event) -> Result<()> + Send);

/// A workspace's folder of journals.
pub struct Journals(pub PathBuf);

/// What a merge brought from one annotator.
#[derive(Debug, Default, Serialize)]
pub struct Merged {
    pub annotator: String,
    pub new: usize,
    pub known: usize,
    /// The datasets that the events name.
    pub datasets: Vec<String>,
    /// The places of lines that were cut short or damaged, and so left out.
    pub damaged: Vec<String>,
    #[serde(skip)]
    pub sender: Annotator,
}

impl Merged {
    pub fn summary(all: &[Self]) -> String {
        let each: Vec<String> = all
            .iter()
            .map(|one| format!("{} from {}", counted(one.new, "new edit"), one.annotator))
            .collect();
        format!("Merged {}.", some_of(&each))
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
            visit(&format!("journals/{name}.jsonl"), &mut reader.part(0..reader.stamp.length)?)
        })
    }

    fn read(
        &self,
        annotator: Option<&Annotator>,
        needle: Option<&str>,
        mut visit: impl FnMut(Event) -> Result<()> + Send,
    ) -> Result<()> {
        let start = annotator.map(|own| folder_name(&own.name)).unwrap_or_default();
        let mut visit = |event: Event| match annotator.is_none_or(|own| *own == event.annotator) {
            true => visit(event),
            false => Ok(()),
        };
        for (_, path) in journal::list(&self.0)?.iter().filter(|(name, _)| name.starts_with(&start))
        {
            let read = Reader::open(path)?.read(0, needle, &mut visit);
            read.with_context(|| path.display().to_string())?;
        }
        Ok(())
    }

    /// The names that have made edits under this login on this computer, the most recent first.
    pub fn local_names(&self, limit: usize) -> Result<Vec<String>> {
        let own = format!("{}.jsonl", installation());
        let mut journals = Vec::new();
        for (_, folder) in storage::list(&self.0, "")? {
            if let Ok(modified) = folder.join(&own).metadata().and_then(|file| file.modified()) {
                journals.push((Reverse(modified), folder.join(&own)));
            }
        }
        journals.sort();
        let name = |(_, path): &(_, PathBuf)| {
            let last = Reader::open(path).ok()?.read_back(ControlFlow::Break).ok()??;
            Some(last.annotator.name)
        };
        Ok(journals.iter().filter_map(name).take(limit).collect())
    }

    /// Writes one annotator's events, or everyone's, and says how many.
    pub fn export(&self, annotator: Option<&Annotator>, output: &mut dyn Write) -> Result<usize> {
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
        self.merge_with(files, read_foreign)
    }

    /// Adds the new events of another workspace's journals, however damaged, and says how many.
    pub fn merge_journals(&self, files: &[PathBuf]) -> Result<usize> {
        let read = |path: &Path, visit: Visit| {
            Reader::open(path)?.read(0, None, visit).map(|_| Default::default())
        };
        Ok(self.merge_with(files, read)?.iter().map(|merged| merged.new).sum())
    }

    /// `read` visits a file's events, and returns its sender and the places of its damaged lines.
    fn merge_with(
        &self,
        files: &[PathBuf],
        read: impl Fn(&Path, Visit) -> Result<(Annotator, Vec<String>)>,
    ) -> Result<Vec<Merged>> {
        let mut known: HashMap<EventId, u64> = HashMap::default();
        self.read(None, None, |event| {
            known.insert(event.id, xxh3_64(event.to_line()?.as_bytes()));
            Ok(())
        })?;
        let mut arrivals: BTreeMap<Annotator, (Merged, String)> = BTreeMap::new();
        for file in files {
            let (sender, damaged) = read(file, &mut |event| {
                let line = event.to_line()?;
                let (merged, lines) = arrivals.entry(event.annotator).or_default();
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
            let path = self.0.join(folder_name(&annotator.name)).join(name);
            let written = Writer::lock(&path).and_then(|mut writer| writer.append(lines));
            written.with_context(|| format!("cannot write {}", path.display()))?;
        }
        let named = |(sender, (merged, _)): (Annotator, (Merged, String))| Merged {
            annotator: sender.name.clone(),
            sender,
            ..merged
        };
        Ok(arrivals.into_iter().map(named).collect())
    }

    /// Every event about a tweet and one question, cut down to its changes to that tweet, and with the
    /// number of all its changes. Each comes after those that it replaces, and otherwise by the clocks.
    pub fn history(
        &self,
        tweet: TweetKey,
        question: &str,
        aliases: &Aliases,
    ) -> Result<Vec<(Event, usize)>> {
        let others = aliases.tweets.iter().filter(|(_, own)| *own == tweet).map(|(key, _)| *key);
        let mut events = Vec::new();
        for key in others.chain([tweet]) {
            let mut seen = HashSet::default();
            self.read(None, Some(&key.to_string()), |mut event| {
                if !seen.insert(event.id) {
                    return Ok(());
                }
                let more = std::mem::take(&mut event.more);
                for change in [&event.change].into_iter().chain(&more) {
                    let is_ours = !change.kind.is_answer()
                        || aliases.question_of(&event, change, tweet) == question;
                    if change.tweet == key && is_ours {
                        let size = if change.recovers.is_some() { 1 } else { more.len() + 1 };
                        events.push((Event { change: change.clone(), ..event.clone() }, size));
                    }
                }
                Ok(())
            })?;
        }
        let ids: BTreeSet<EventId> = events.iter().map(|(event, _)| event.id).collect();
        events.retain(|(event, _)| event.change.recovers.is_none_or(|lost| !ids.contains(&lost)));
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
fn read_foreign(path: &Path, visit: Visit) -> Result<(Annotator, Vec<String>)> {
    let (mut input, mut line) = (lines::decoded(lines::open(path)?, None), Vec::new());
    let (mut sender, mut damaged) = (None, Vec::new());
    for number in 1.. {
        line.clear();
        if input.by_ref().take(MAX_EVENT_LENGTH).read_until(b'\n', &mut line)? == 0 {
            break;
        }
        let mut take_in = || {
            let Some(event) = Event::from_line(&line)? else {
                let start = line.trim_ascii();
                let is_damaged = start.starts_with(b"{\"format\"")
                    || b"{\"format\"".starts_with(start)
                    || start.contains(&0)
                    || start.ends_with(b"}") && !start.starts_with(b"{");
                ensure!(is_damaged, Problem::new("this is not an annotation", Remedy::SendJournal));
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
