//! Builds `data/lexicon.bin` from the files in an `nltk_data` folder.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use flate2::Compression;
use flate2::write::DeflateEncoder;
use foldhash::HashMap;

use super::stored::{FORMAT, SCORE_STEPS, SYNSETS_PER_BLOCK, Stored, StoredWordNet, StoredWords};
use super::wordnet::{PartOfSpeech, Synset};
use crate::base::io::storage;

/// The compiled lexicon. `counts` gives the frequency of common words in tweets.
pub fn compile(nltk_data: &Path, counts: &BTreeMap<String, u64>) -> Result<Vec<u8>> {
    let read = |file: &str| {
        Ok::<_, anyhow::Error>(String::from_utf8(storage::read(&nltk_data.join(file))?)?)
    };

    let mut synsets = Synsets::default();
    let mut exception_files = Vec::new();
    for part in PartOfSpeech::ALL {
        synsets.add_data_file(
            part,
            &read(&format!("corpora/wordnet/data.{}", part.abbreviation()))?,
        )?;
        exception_files
            .push((part, read(&format!("corpora/wordnet/{}.exc", part.abbreviation()))?));
    }
    synsets.link()?;
    synsets.add_scores(&read("corpora/sentiwordnet/SentiWordNet_3.0.0.txt")?)?;
    let (lemmas, senses) = synsets.index_senses(&read("corpora/wordnet/index.sense")?)?;
    let blocks =
        synsets.records.chunks(SYNSETS_PER_BLOCK).map(deflated).collect::<Result<Vec<_>>>()?;

    let mut irregular = Vec::new();
    for (part, file) in &exception_files {
        for (form, bases) in file.lines().filter_map(|line| line.split_once(' ')) {
            irregular.extend(bases.split_whitespace().map(|base| (form, *part, base)));
        }
    }
    irregular.sort_unstable();

    let scores = word_scores(
        &read("sentiment/vader_lexicon/vader_lexicon.txt")?,
        &read("corpora/opinion_lexicon/negative-words.txt")?,
        &read("corpora/opinion_lexicon/positive-words.txt")?,
    )?;
    FORMAT.encode(&Stored {
        wordnet: StoredWordNet {
            lemmas: &fst_bytes(&lemmas)?,
            senses: &senses,
            synsets: synsets.summaries.as_flattened(),
            blocks: blocks.iter().map(|block| serde_bytes::Bytes::new(block)).collect(),
            irregular,
        },
        words: StoredWords {
            counts: &fst_bytes(counts)?,
            scores: &fst_bytes(&scores)?,
            stop_words: read("corpora/stopwords/english")?.lines().collect(),
        },
    })
}

#[derive(Default)]
struct Synsets {
    records: Vec<Synset>,
    summaries: Vec<[u8; 4]>,
    by_offset: HashMap<(PartOfSpeech, String), usize>,
    /// A synset, and the letter and offset of one of its hypernyms.
    links: Vec<(usize, String, String)>,
}

impl Synsets {
    fn add_data_file(&mut self, part: PartOfSpeech, file: &str) -> Result<()> {
        // The licence at the top is indented.
        for line in file.lines().filter(|line| !line.starts_with(' ')) {
            let (fields, gloss) = line.split_once(" | ").context("a synset has no gloss")?;
            let fields: Vec<&str> = fields.split(' ').collect();
            let word_count = usize::from_str_radix(fields[3], 16)?;
            let without_marker =
                |word: &&str| word.split('(').next().unwrap_or(word).replace('_', " ");
            let (definition, examples) = gloss.split_at(gloss.find("; \"").unwrap_or(gloss.len()));
            self.by_offset.insert((part, fields[0].into()), self.records.len());
            for pointer in fields[5 + 2 * word_count..].chunks(4) {
                if let ["@" | "@i", offset, kind, _] = *pointer {
                    self.links.push((self.records.len(), kind.into(), offset.into()));
                }
            }
            self.summaries.push([0, fields[1].parse()?, 0, 0]);
            self.records.push(Synset {
                words: fields[4..].iter().step_by(2).take(word_count).map(without_marker).collect(),
                definition: definition.trim_end_matches([' ', ';']).into(),
                examples: examples.trim_matches([' ', ';']).into(),
                ..Synset::default()
            });
        }
        Ok(())
    }

    /// Finds a synset by its offset and its letter or sense-key digit.
    fn find(&self, kind: &str, offset: &str) -> Result<usize> {
        let part = match kind {
            "n" | "1" => PartOfSpeech::Noun,
            "v" | "2" => PartOfSpeech::Verb,
            "r" | "4" => PartOfSpeech::Adverb,
            _ => PartOfSpeech::Adjective,
        };
        let found = self.by_offset.get(&(part, offset.into())).copied();
        found.with_context(|| format!("no synset {kind} {offset}: is this WordNet 3.0?"))
    }

    fn link(&mut self) -> Result<()> {
        for (below, kind, offset) in std::mem::take(&mut self.links) {
            let above = self.find(&kind, &offset)?;
            self.records[below].hypernyms.push(above as u32);
            self.records[above].hyponyms.push(below as u32);
        }
        Ok(())
    }

    fn add_scores(&mut self, sentiwordnet: &str) -> Result<()> {
        for line in sentiwordnet.lines().filter(|line| line.starts_with(char::is_alphabetic)) {
            let fields: Vec<&str> = line.split('\t').collect();
            let synset = self.find(fields[0], fields[1])?;
            for side in [2, 3] {
                self.summaries[synset][side] =
                    (fields[side].parse::<f32>()? * SCORE_STEPS).round() as u8;
            }
        }
        Ok(())
    }

    fn index_senses(&mut self, index: &str) -> Result<(BTreeMap<String, u64>, Vec<u8>)> {
        let mut by_lemma: BTreeMap<&str, Vec<(u8, u32, u32)>> = BTreeMap::new();
        for line in index.lines() {
            let fields: Vec<&str> = line.split(' ').collect();
            let (lemma, key) = fields[0].split_once('%').context("a sense key has no %")?;
            let key: Vec<&str> = key.splitn(4, ':').collect();
            let synset = self.find(key[0], fields[1])?;
            let synset_type: u8 = key[0].parse()?;
            self.summaries[synset][0] = synset_type;
            self.records[synset].head = (key[3] != ":").then(|| key[3].into());
            let (lex_id, tag_count): (u32, u32) = (key[2].parse()?, fields[3].parse()?);
            ensure!(lex_id < 16, "the lex_id of {} does not fit", fields[0]);
            let packed = (synset as u32) << 15 | lex_id << 11 | tag_count.min(2047);
            let part = if synset_type == 5 { 3 } else { synset_type };
            by_lemma.entry(lemma).or_default().push((part, fields[2].parse()?, packed));
        }
        let (mut lemmas, mut senses) = (BTreeMap::new(), Vec::new());
        for (lemma, mut entries) in by_lemma {
            entries.sort_unstable();
            lemmas.insert(lemma.into(), ((senses.len() / 4) << 7 | entries.len()) as u64);
            senses.extend(entries.iter().flat_map(|entry| entry.2.to_le_bytes()));
        }
        Ok((lemmas, senses))
    }
}

fn word_scores(vader: &str, negative: &str, positive: &str) -> Result<BTreeMap<String, u64>> {
    let mut scores: BTreeMap<String, [i8; 2]> = BTreeMap::new();
    for line in vader.lines() {
        if let [word, score, ..] = line.split('\t').collect::<Vec<_>>()[..] {
            scores.entry(word.to_lowercase()).or_default()[0] =
                (score.parse::<f32>()? * 10.0).round() as i8;
        }
    }
    for (list, sign) in [(negative, -1), (positive, 1)] {
        for word in list.lines().filter(|line| !line.is_empty() && !line.starts_with(';')) {
            scores.entry(word.into()).or_default()[1] += sign;
        }
    }
    let packed = |score: [i8; 2]| u64::from(u16::from_le_bytes(score.map(|part| part as u8)));
    Ok(scores.into_iter().map(|(word, score)| (word, packed(score))).collect())
}

fn deflated(synsets: &[Synset]) -> Result<Vec<u8>> {
    let mut encoder = DeflateEncoder::new(Vec::new(), Compression::best());
    encoder.write_all(&postcard::to_stdvec(synsets)?)?;
    Ok(encoder.finish()?)
}

fn fst_bytes(entries: &BTreeMap<String, u64>) -> Result<Vec<u8>> {
    let map = fst::Map::from_iter(entries.iter().map(|(key, &value)| (key, value)))?;
    Ok(map.into_fst().into_inner())
}
