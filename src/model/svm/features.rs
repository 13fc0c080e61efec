//! NRC-Canada's hand-crafted features, which Tang and others call STATE (their section 2.2).
//! Each remembers the units that it came from, so that attributions are exact.

use std::ops::Range;

use xxhash_rust::xxh3::xxh3_64_with_seed as hash;

use super::SvmSettings;
use super::lexicons::{Lexicons, LookedUp, SentimentLexicon};
use crate::text::{Doc, Feature, TokenKind, Unit};

/// Nearly every word is in a PMI lexicon, so plain counts would drown its scores.
const COUNT_SCALE: f32 = 0.25;

/// One reason for a feature to have a value.
pub struct Evidence {
    pub family: Family,
    pub key: u64,
    pub value: f32,
    pub units: Range<usize>,
    /// Whether the feature is merely present, however much evidence there is, or is a sum.
    is_presence: bool,
}

/// The seeds of the keys. Their order is part of the model format.
#[derive(Clone, Copy)]
pub enum Family {
    Named,
    Word,
    NegatedWord,
    Characters,
    Cluster,
    Lexicon,
}

impl Family {
    pub fn name(self) -> &'static str {
        match self {
            Self::Named => "marks",
            Self::Word | Self::NegatedWord => "word n-grams",
            Self::Characters => "letter n-grams",
            Self::Cluster => "word clusters",
            Self::Lexicon => "lexicons",
        }
    }
}

struct Gatherer<'a> {
    doc: &'a Doc<'a>,
    units: &'a [Unit<'a>],
    settings: &'a SvmSettings,
    /// For the first unit of each word, tag or face: that token in lower case.
    typed: Vec<Option<String>>,
    /// Whether each unit lies between a negation and the end of its clause.
    is_negated: Vec<bool>,
    evidence: Vec<Evidence>,
}

/// A tweet's evidence, in order of key. The values for one key add up to its feature's.
pub fn gather(
    doc: &Doc,
    units: &[Unit],
    (lexicons, looked_up): (&Lexicons, &mut LookedUp),
    settings: &SvmSettings,
) -> Vec<Evidence> {
    let mut gatherer = Gatherer::new(doc, units, settings);
    gatherer.count("bias", 1.0, 0..0);
    if settings.state_features {
        gatherer.word_ngrams();
        gatherer.character_ngrams();
        gatherer.marks();
        let values = gatherer.look_up(lexicons, looked_up);
        let (clusters, scores) = values.split_at(lexicons.clusters.len());
        gatherer.clusters(clusters);
        gatherer.lexicons(lexicons, scores);
    }
    let mut evidence = gatherer.evidence;
    evidence.sort_unstable_by_key(|evidence| evidence.key);
    for repeats in
        evidence.chunk_by_mut(|a, b| a.key == b.key).filter(|repeats| repeats[0].is_presence)
    {
        let count = repeats.len() as f32;
        repeats.iter_mut().for_each(|evidence| evidence.value /= count);
    }
    evidence
}

impl<'a> Gatherer<'a> {
    fn new(doc: &'a Doc, units: &'a [Unit], settings: &'a SvmSettings) -> Self {
        let typed = |at: usize| {
            let token = units[at].tokens.first();
            let is_first = at == 0 || units[at - 1].tokens.first() != token;
            match doc.tokens[token].kind {
                TokenKind::Link | TokenKind::Mention => None,
                _ if !is_first => None,
                // Lexicons list an emoji without its selector or skin tone.
                TokenKind::Emoji => doc.typed(token).chars().next().map(String::from),
                _ => Some(doc.typed(token).to_lowercase().replace('’', "'")),
            }
        };
        let mut is_open = false;
        let negated = |unit: &Unit| {
            is_open &= !unit.key.starts_with([',', '.', ':', ';', '!', '?']);
            let was_open = is_open;
            is_open |= unit.has(Feature::Negation);
            was_open
        };
        Self {
            typed: (0..units.len()).map(typed).collect(),
            is_negated: units.iter().map(negated).collect(),
            evidence: Vec::with_capacity(32 * units.len()),
            doc,
            units,
            settings,
        }
    }

    fn note(&mut self, family: Family, key: u64, value: f32, units: Range<usize>) {
        self.evidence.push(Evidence { family, key, value, units, is_presence: true });
    }

    fn add(&mut self, family: Family, key: u64, value: f32, units: Range<usize>) {
        self.evidence.push(Evidence { family, key, value, units, is_presence: false });
    }

    fn count(&mut self, name: &str, value: f32, units: Range<usize>) {
        self.add(Family::Named, hash(name.as_bytes(), Family::Named as u64), value, units);
    }

    fn word_ngrams(&mut self) {
        let word = |(unit, &is_negated): (&Unit, &bool)| {
            hash(
                unit.key.as_bytes(),
                if is_negated { Family::NegatedWord } else { Family::Word } as u64,
            )
        };
        let words: Vec<u64> = self.units.iter().zip(&self.is_negated).map(word).collect();
        for start in 0..words.len() {
            let mut key = 0;
            for (word, end) in
                words[start..].iter().take(self.settings.longest_word_ngram).zip(start + 1..)
            {
                key = hash(&word.to_le_bytes(), key);
                let value = if end == start + 1 { 1.0 } else { self.settings.scales.phrases };
                self.note(Family::Word, key, value, start..end);
            }
        }
    }

    fn character_ngrams(&mut self) {
        let [shortest, longest] = self.settings.character_ngrams;
        for at in 0..self.units.len() {
            let Some(padded) = self.typed[at].as_ref().map(|typed| format!(" {typed} ")) else {
                continue;
            };
            for ngram in (shortest..=longest).flat_map(|length| padded.as_bytes().windows(length)) {
                self.note(
                    Family::Characters,
                    hash(ngram, Family::Characters as u64),
                    self.settings.scales.characters,
                    at..at + 1,
                );
            }
        }
    }

    /// All-caps, hashtags, elongation, negation, emoticons and runs of punctuation.
    fn marks(&mut self) {
        for (at, unit) in self.units.iter().enumerate() {
            let typed = self.doc.typed(unit.tokens.first());
            let (is_token, is_mark) = (self.typed[at].is_some(), unit.has(Feature::Punctuation));
            let is_run = is_mark && typed.len() > 1;
            let marks = [
                ("all-caps", is_token && unit.has(Feature::AllCaps)),
                ("hashtag", is_token && unit.has(Feature::Hashtag)),
                ("elongated", is_token && unit.has(Feature::Stretched)),
                ("negation", unit.has(Feature::Negation)),
                ("positive emoticon", unit.has(Feature::PositiveEmoticon)),
                ("negative emoticon", unit.has(Feature::NegativeEmoticon)),
                ("dots", is_run && typed.starts_with('.')),
                ("run with !", is_run && typed.contains('!')),
                ("run with ?", is_run && typed.contains('?')),
                ("! or ?", is_mark && typed.contains(['!', '?'])),
            ];
            for (name, _) in marks.into_iter().filter(|(_, is_met)| *is_met) {
                self.count(name, 1.0, at..at + 1);
                if at + 1 == self.units.len() {
                    self.count(&format!("last: {name}"), 1.0, at..at + 1);
                }
            }
        }
    }

    /// Each list's value for each unit: as it was typed, or else in its standard spelling.
    fn look_up(&self, lexicons: &Lexicons, looked_up: &mut LookedUp) -> Vec<Vec<Option<f32>>> {
        let mut lists =
            vec![vec![None; self.units.len()]; lexicons.clusters.len() + lexicons.sentiment.len()];
        for (at, unit) in self.units.iter().enumerate() {
            let typed = self.typed[at].as_deref().filter(|&typed| typed != unit.key);
            for word in typed.into_iter().chain([unit.key]) {
                for (list, value) in lists.iter_mut().zip(lexicons.values(word, looked_up)) {
                    list[at] = list[at].or(*value);
                }
            }
        }
        lists
    }

    fn clusters(&mut self, lists: &[Vec<Option<f32>>]) {
        for (list, number) in lists.iter().zip(0u32..) {
            for (at, cluster) in list.iter().enumerate() {
                if let Some(cluster) = cluster {
                    let name = [number.to_le_bytes(), cluster.to_le_bytes()];
                    self.note(
                        Family::Cluster,
                        hash(name.as_flattened(), Family::Cluster as u64),
                        self.settings.scales.clusters,
                        at..at + 1,
                    );
                }
            }
        }
    }

    fn lexicons(&mut self, lexicons: &Lexicons, of_units: &[Vec<Option<f32>>]) {
        let sign = |unit: &Unit| {
            f32::from(unit.has(Feature::HuLiuPositive))
                - f32::from(unit.has(Feature::HuLiuNegative))
        };
        let hu_liu = self.units.iter().enumerate().map(|(at, unit)| (sign(unit), at..at + 1));
        self.summarise(0, &hu_liu.filter(|(score, _)| *score != 0.0).collect::<Vec<_>>());
        let pairs: Vec<String> =
            self.units.windows(2).map(|pair| [pair[0].key, pair[1].key].join(" ")).collect();
        for ((SentimentLexicon { list, scale, has_pairs }, of_units), number) in
            lexicons.sentiment.iter().zip(of_units).zip(1..)
        {
            let mut scores = Vec::new();
            for (at, score) in of_units.iter().enumerate() {
                let word = score.map(|score| (score, at..at + 1));
                let pair = pairs
                    .get(at)
                    .filter(|_| *has_pairs)
                    .and_then(|pair| Some((list.get(pair)?, at..at + 2)));
                scores.extend(
                    word.into_iter().chain(pair).map(|(score, units)| (score * scale, units)),
                );
            }
            self.summarise(number, &scores);
        }
    }

    /// For each polarity, plain and negated: the count, the total, the greatest and the last score.
    fn summarise(&mut self, lexicon: u32, scores: &[(f32, Range<usize>)]) {
        let scale = self.settings.scales.lexicons;
        for group in (0..4).filter(|_| !scores.is_empty()) {
            let key = |statistic: u32| {
                hash(
                    [lexicon, group, statistic].map(u32::to_le_bytes).as_flattened(),
                    Family::Lexicon as u64,
                )
            };
            let group_of = |(score, units): &(f32, Range<usize>)| {
                2 * u32::from(*score > 0.0) + u32::from(self.is_negated[units.start])
            };
            let members: Vec<&(f32, Range<usize>)> =
                scores.iter().filter(|score| group_of(score) == group).collect();
            for (score, units) in &members {
                self.add(Family::Lexicon, key(0), scale * COUNT_SCALE, units.clone());
                self.add(Family::Lexicon, key(1), scale * score.abs(), units.clone());
            }
            let greatest = members.iter().max_by(|a, b| a.0.abs().total_cmp(&b.0.abs()));
            let last = members.last().filter(|&&last| scores.last() == Some(last));
            for (statistic, member) in [(2, greatest), (3, last)] {
                if let Some((score, units)) = member {
                    self.add(Family::Lexicon, key(statistic), scale * score.abs(), units.clone());
                }
            }
        }
    }
}
