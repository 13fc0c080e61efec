//! word2vec's text and binary files, and GloVe's. They are streamed, whatever their size.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use foldhash::HashMap;

use super::vectors::{Vectors, WordVectors};
use crate::base::io::lines;
use crate::base::progress::Progress;

const WIDEST: usize = 4096;

/// Without a header, a narrower row is more likely a lexicon's.
const NARROWEST_GLOVE: usize = 8;
const MAX_ROW_LENGTH: u64 = 1 << 18;

/// Vectors are written in one of these file formats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum VectorFormat {
    Text,
    Binary,
}

/// This is a file of vectors, opened at its first row.
pub struct VectorFile {
    path: PathBuf,
    input: BufReader<Box<dyn Read + Send>>,
    format: VectorFormat,
    pub width: usize,
    /// As its header says. GloVe's files have none.
    pub rows: Option<usize>,
}

fn floats(text: &[u8]) -> Option<Vec<f32>> {
    str::from_utf8(text).ok()?.split_ascii_whitespace().map(|value| value.parse().ok()).collect()
}

/// A text row's word and the rest. GloVe has words made of white space that is not ASCII.
fn split_row(row: &[u8]) -> (&[u8], &[u8]) {
    row.split_at(row.iter().position(|byte| matches!(byte, b' ' | b'\t')).unwrap_or(row.len()))
}

impl VectorFile {
    /// `None` if the file does not start as a file of vectors does.
    pub fn open(path: &Path) -> Result<Option<Self>> {
        let (mut start, mut rest) = (Vec::new(), lines::open(path)?);
        let read = rest.by_ref().take(MAX_ROW_LENGTH).read_to_end(&mut start);
        read.with_context(|| format!("cannot read {}", path.display()))?;
        let start = start.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&start).trim_ascii_start();
        let mut rows = start.split_inclusive(|&byte| byte == b'\n');
        let (first, second) = (rows.next().unwrap_or_default(), rows.next().unwrap_or_default());
        let width_of = |row: &[u8]| floats(split_row(row).1).map_or(0, |values| values.len());
        let counts = str::from_utf8(first).ok().and_then(|header| {
            let (rows, width) = header.trim().split_once(' ')?;
            rows.parse::<usize>().ok().zip(width.trim().parse::<usize>().ok())
        });
        let (format, rows, width, header) = match counts {
            Some((rows, width)) => {
                let is_text = str::from_utf8(second).is_ok_and(|row| !row.contains('\0'))
                    && width_of(second) > 0;
                let format = if is_text { VectorFormat::Text } else { VectorFormat::Binary };
                (format, Some(rows), width, first.len())
            }
            None if width_of(first) >= NARROWEST_GLOVE => {
                (VectorFormat::Text, None, width_of(first), 0)
            }
            None => return Ok(None),
        };
        ensure!(
            (1..=WIDEST).contains(&width),
            "{}: vectors must be 1 to {WIDEST} long",
            path.display()
        );
        let input: Box<dyn Read + Send> =
            Box::new(std::io::Cursor::new(start[header..].to_vec()).chain(rest));
        let input = BufReader::with_capacity(1 << 20, input);
        Ok(Some(Self { path: path.into(), input, format, width, rows }))
    }

    /// The vectors of the words that are `wanted`, by their lower-case spelling and their row's
    /// number. A word that the file has only in other cases takes the first of those.
    pub fn read(
        mut self,
        wanted: impl Fn(&str, usize) -> bool,
        progress: &Progress,
    ) -> Result<WordVectors> {
        let mut found: HashMap<String, (usize, bool)> = HashMap::default();
        let (mut keys, mut values) = (Vec::new(), Vec::<f32>::new());
        let (mut word, mut rest, mut row) = (Vec::new(), Vec::new(), 0);
        let first_line = 1 + usize::from(self.rows.is_some());
        while self.next_row(&mut word, &mut rest).with_context(|| self.place(row + first_line))? {
            let typed = String::from_utf8_lossy(&word);
            let key = if typed == "<url>" { "<link>".into() } else { typed.to_lowercase() };
            let is_exact = key == typed;
            let is_better = || found.get(&key).is_none_or(|&(_, was_exact)| is_exact && !was_exact);
            if wanted(&key, row) && is_better() {
                let vector = self.parse(&rest).with_context(|| self.place(row + first_line))?;
                if let Some(vector) = vector {
                    let place = found.get(&key).map_or(keys.len(), |&(place, _)| place);
                    if place == keys.len() {
                        keys.push(key.clone());
                        values.extend(vector);
                    } else {
                        values[place * self.width..][..self.width].copy_from_slice(&vector);
                    }
                    found.insert(key, (place, is_exact));
                }
            }
            row += 1;
            if row % 1024 == 0 {
                progress.advance(1024)?;
            }
        }
        let promised = self.rows.unwrap_or(row);
        ensure!(
            row >= promised,
            "{} is cut short: it has {row} of its {promised} vectors; get a fresh copy",
            self.path.display()
        );
        Ok(WordVectors::new(keys, Vectors::quantise_to_unit_scale(values, self.width)))
    }

    fn place(&self, line: usize) -> String {
        lines::place(&self.path, line)
    }

    fn next_row(&mut self, word: &mut Vec<u8>, rest: &mut Vec<u8>) -> Result<bool> {
        let end = if self.format == VectorFormat::Text { b'\n' } else { b' ' };
        word.clear();
        while word.trim_ascii().is_empty() {
            word.clear();
            if self.input.by_ref().take(MAX_ROW_LENGTH).read_until(end, word)? == 0 {
                return Ok(false);
            }
        }
        rest.clear();
        if self.format == VectorFormat::Text {
            rest.extend(word.drain(split_row(word).0.len()..));
        } else {
            *word = word.trim_ascii().to_vec();
            rest.resize(4 * self.width, 0);
            self.input.read_exact(rest).context("the file is cut short; get a fresh copy")?;
        }
        Ok(true)
    }

    /// `None` for a row whose word has spaces in it, as a few of GloVe's do.
    fn parse(&self, row: &[u8]) -> Result<Option<Vec<f32>>> {
        let values = match self.format {
            VectorFormat::Binary => {
                Some(row.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect())
            }
            VectorFormat::Text
                if row.trim_ascii().split(|&byte| byte == b' ').count() > self.width
                    && floats(row).is_none_or(|values| values.len() > self.width) =>
            {
                return Ok(None);
            }
            VectorFormat::Text => floats(row),
        };
        let is_whole = |values: &Vec<f32>| {
            values.len() == self.width && values.iter().all(|value| value.abs() < 1e9)
        };
        let values = values.filter(is_whole);
        values.with_context(|| format!("expected a word and {} numbers", self.width)).map(Some)
    }
}

/// Writes word2vec's format, which gensim reads.
pub fn write_vectors(
    output: &mut dyn Write,
    names: &[String],
    vectors: &Vectors,
    format: VectorFormat,
) -> Result<()> {
    writeln!(output, "{} {}", names.len(), vectors.width())?;
    for (row, name) in names.iter().enumerate() {
        // A space would end the name, and a terminal would obey a control character.
        let escaped = |c: char| match c.is_whitespace() || c.is_control() {
            true => c.escape_unicode().to_string(),
            false => c.into(),
        };
        let mut line = name.chars().map(escaped).collect::<String>().into_bytes();
        if format == VectorFormat::Binary {
            line.push(b' ');
            line.extend(vectors.row(row).flat_map(f32::to_le_bytes));
        } else {
            vectors.row(row).try_for_each(|value| write!(line, " {value:.5}"))?;
        }
        line.push(b'\n');
        output.write_all(&line)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn read(bytes: &[u8], wanted: impl Fn(&str, usize) -> bool) -> Result<WordVectors> {
        let file = tempfile::NamedTempFile::new()?;
        std::fs::write(&file, bytes)?;
        VectorFile::open(file.path())?.context("not vectors")?.read(wanted, &Progress::default())
    }

    #[test]
    fn glove_is_read_by_lower_case_word_and_only_where_wanted() {
        let row = |word: &str, first: i32| format!("{word} {first} 1 0 0 0 0 0 0\r\n");
        let rows =
            [("Apple", 1), ("apple", -1), ("Paris", 1), ("<url>", 1), ("at a", 1), ("no", 1)];
        let text = rows.map(|(word, first)| row(word, first)).concat();
        let vectors = read(text.as_bytes(), |word, _| word != "no").unwrap();
        let sign = |word: &str| Some(vectors.get(word)?.next()?.signum());
        assert_eq!(
            ["apple", "paris", "<link>", "at", "no"].map(sign),
            [Some(-1.0), Some(1.0), Some(1.0), None, None]
        );
    }

    #[test]
    fn names_that_are_control_characters_stay_distinct() {
        let (names, mut bytes) = (["\u{80}", "\u{81}", "_"].map(String::from), Vec::new());
        write_vectors(&mut bytes, &names, &Vectors::quantise(&[1.0; 3], 1), VectorFormat::Text)
            .unwrap();
        assert_eq!(read(&bytes, |_, _| true).unwrap().keys(), [r"\u{80}", r"\u{81}", "_"]);
    }

    #[test]
    fn a_short_row_is_named() {
        let error = read(b"2 2\na 1 2\nb 1\n", |_, _| true).err().unwrap();
        assert!(format!("{error:#}").ends_with("line 3: expected a word and 2 numbers"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn what_is_written_is_read_back_and_refused_when_cut(
            names in prop::collection::btree_set("[a-cé#_0-9]{1,4}", 2..6),
            values in prop::collection::vec(-1.0f32..1.0, 18),
            is_binary in any::<bool>(),
        ) {
            let names = Vec::from_iter(names);
            let vectors = Vectors::quantise_to_unit_scale(values[..3 * names.len()].to_vec(), 3);
            let mut bytes = Vec::new();
            let format = if is_binary { VectorFormat::Binary } else { VectorFormat::Text };
            write_vectors(&mut bytes, &names, &vectors, format).unwrap();
            let again = read(&bytes, |_, _| true).unwrap();
            for (row, name) in names.iter().enumerate() {
                prop_assert!(vectors.row(row).zip(again.get(name).unwrap()).all(|(a, b)| (a - b).abs() < 0.01));
            }
            prop_assert!(read(&bytes[..bytes.len() - 10], |_, _| true).is_err());
        }
    }
}
