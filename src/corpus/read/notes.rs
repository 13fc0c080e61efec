//! What an import has to say of a file's rows.

use std::fmt;

use serde::Serialize;

use crate::base::display::{counted, grouped, some_of};
use crate::error::{Problem, Remedy, Wording};

/// One thing that is true of some rows of one file.
#[derive(Clone, Debug, Serialize)]
pub struct Note {
    pub file: String,
    pub reason: String,
    pub rows: usize,
    /// The first and the last of each run.
    pub lines: Vec<[usize; 2]>,
    #[serde(skip)]
    pub remedy: Option<Remedy>,
}

/// Everything that an import skipped or guessed.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Notes {
    pub skipped: Vec<Note>,
    /// On rows that were kept. One with no rows is on the whole file.
    #[serde(rename = "notes")]
    pub remarks: Vec<Note>,
    #[serde(skip)]
    pub file: String,
    /// A stream that is only predicted keeps none, so its memory stays level.
    #[serde(skip)]
    pub is_mute: bool,
}

fn add(notes: &mut Vec<Note>, file: &str, reason: &str, line: Option<usize>) {
    let place = notes
        .iter()
        .rposition(|note| note.reason == reason && note.file == file)
        .unwrap_or_else(|| {
            notes.push(Note {
                file: file.into(),
                reason: reason.into(),
                rows: 0,
                lines: Vec::new(),
                remedy: None,
            });
            notes.len() - 1
        });
    let (note, Some(line)) = (&mut notes[place], line) else { return };
    note.rows += 1;
    match note.lines.last_mut() {
        Some([_, last]) if line <= *last + 1 => *last = line,
        _ => note.lines.push([line, line]),
    }
}

impl Notes {
    pub fn skip(&mut self, line: usize, reason: &str) {
        if !self.is_mute {
            add(&mut self.skipped, &self.file, reason, Some(line));
        }
    }

    pub fn remark(&mut self, line: Option<usize>, reason: &str) {
        if !self.is_mute {
            add(&mut self.remarks, &self.file, reason, line);
        }
    }

    /// Notes a guess about the whole file, which the user can overrule.
    pub fn advise(&mut self, reason: &str, remedy: Remedy) {
        self.remark(None, reason);
        if let Some(note) = self.remarks.iter_mut().rfind(|note| note.reason == reason) {
            note.remedy = Some(remedy);
        }
    }

    /// Adds a front end's words for each remedy to its note.
    pub fn word_remedies(&mut self, advice: Wording) {
        for note in &mut self.remarks {
            let problem = Problem { cause: note.reason.clone(), remedy: note.remedy.take() };
            note.reason = problem.worded(advice);
        }
    }

    pub fn append(&mut self, other: Self) {
        self.skipped.extend(other.skipped);
        self.remarks.extend(other.remarks);
    }

    pub fn problems(&self, names_files: bool) -> Vec<Problem> {
        let all = self
            .skipped
            .iter()
            .map(|note| ("skipped ", note))
            .chain(self.remarks.iter().map(|note| ("", note)));
        let place = |note: &Note| {
            if names_files && !note.file.is_empty() {
                format!("in {}, ", note.file)
            } else {
                String::new()
            }
        };
        all.map(|(verb, note)| Problem {
            cause: format!("{}{verb}{note}", place(note)),
            remedy: note.remedy.clone(),
        })
        .collect()
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let run = |&[first, last]: &[usize; 2]| {
            if first == last {
                grouped(first)
            } else {
                format!("{}–{}", grouped(first), grouped(last))
            }
        };
        let lines = some_of(&self.lines.iter().map(run).collect::<Vec<_>>());
        match self.rows {
            0 => f.write_str(&self.reason),
            1 => write!(f, "1 row {} (line {lines})", self.reason),
            rows => write!(f, "{} {} (lines {lines})", counted(rows, "row"), self.reason),
        }
    }
}
