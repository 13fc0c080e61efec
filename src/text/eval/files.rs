//! Reads DiMSUM's columns, W-NUT's JSON, Raganato and others' XML, and SemCor.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use foldhash::HashMap;
use serde::Deserialize;

use super::{GoldText, GoldWord, Spacing};
use crate::base::io::lines::{self, Lines};
use crate::corpus::extension;
use crate::text::doc::Tag;

fn read_lines(path: &Path) -> Result<Vec<String>> {
    let mut lines = Lines::new(lines::open(path)?, None);
    let all: Result<Vec<String>> = std::iter::from_fn(|| lines.read().transpose()).collect();
    all.with_context(|| lines::place(path, lines.number))
}

/// Reads a file in the format that its extension implies.
pub fn read(path: &Path, spacing: Spacing) -> Result<Vec<GoldText>> {
    let texts = match extension(path).as_str() {
        "json" => normalisations(path),
        "xml" => senses(path, spacing),
        _ => expressions(path, spacing),
    }?;
    ensure!(!texts.is_empty(), "{} has no annotated text in it", path.display());
    Ok(texts)
}

fn normalisations(path: &Path) -> Result<Vec<GoldText>> {
    #[derive(Deserialize)]
    struct Tweet {
        input: Vec<String>,
        output: Vec<String>,
    }
    let tweets: Vec<Tweet> = serde_json::from_reader(lines::decoded(lines::open(path)?, None))
        .with_context(|| format!("{} is not in W-NUT 2015's format", path.display()))?;
    let text = |(tweet, number): (Tweet, usize)| {
        ensure!(
            tweet.input.len() == tweet.output.len(),
            "{}: tweet {number} must have an output for each input",
            path.display()
        );
        let mut text = GoldText { is_tweet: true, ..GoldText::default() };
        for (typed, standard) in tweet.input.iter().zip(tweet.output) {
            let standard = Some(standard.to_lowercase());
            text.push(typed, GoldWord { standard, ..GoldWord::default() }, Spacing::Apart);
        }
        Ok(text)
    };
    tweets.into_iter().zip(1..).map(text).collect()
}

fn expressions(path: &Path, spacing: Spacing) -> Result<Vec<GoldText>> {
    let mut texts: Vec<GoldText> = Vec::new();
    for (line, number) in
        read_lines(path)?.iter().zip(1..).filter(|(line, _)| !line.trim().is_empty())
    {
        let cells: Vec<&str> = line.split('\t').map(str::trim).collect();
        let place = |cell: usize| cells.get(cell).and_then(|cell| cell.parse::<usize>().ok());
        if place(0) == Some(1) {
            let is_tweet = !cells.get(8).is_some_and(|id| {
                id.starts_with("ewtb") || id.starts_with("trustpilot") || id.starts_with("ted")
            });
            texts.push(GoldText { mwes: Some(Vec::new()), is_tweet, ..GoldText::default() });
        }
        let next = texts.last_mut().filter(|text| place(0) == Some(text.words.len() + 1));
        let Some((text, parent)) =
            next.zip(place(5)).filter(|(text, parent)| *parent <= text.words.len())
        else {
            bail!(
                "{}: expected DiMSUM's columns, with tabs between them: the word's number, the word, \
                 its lemma, its part of speech, its MWE tag and the number of the word that it follows",
                lines::place(path, number)
            );
        };
        let (own, mwes) = (text.words.len(), text.mwes.get_or_insert_default());
        if let Some(parent) = parent.checked_sub(1) {
            match mwes.iter_mut().find(|mwe| mwe.contains(&parent)) {
                Some(mwe) => mwe.push(own),
                None => mwes.push(vec![parent, own]),
            }
        }
        text.push(
            cells[1],
            GoldWord { tag: universal_tag(cells[3]), ..GoldWord::default() },
            spacing,
        );
    }
    Ok(texts)
}

fn universal_tag(tag: &str) -> Option<Tag> {
    Some(match tag {
        "NOUN" => Tag::Noun,
        "PROPN" => Tag::Name,
        "VERB" => Tag::Verb,
        "AUX" => Tag::Auxiliary,
        "ADJ" => Tag::Adjective,
        "ADV" => Tag::Adverb,
        "PRON" => Tag::Pronoun,
        "DET" => Tag::Determiner,
        "ADP" | "SCONJ" => Tag::Preposition,
        "PART" => Tag::Particle,
        "CONJ" => Tag::Conjunction,
        "NUM" => Tag::Number,
        "INTJ" | "X" => Tag::Interjection,
        _ => return None,
    })
}

/// Each sentence of an XML file, with its words as `annotate` reads their elements.
fn sentences(
    path: &Path,
    spacing: Spacing,
    annotate: impl Fn(roxmltree::Node) -> GoldWord,
) -> Result<Vec<GoldText>> {
    let xml = read_lines(path)?.join("\n");
    let document = roxmltree::Document::parse(xml.trim_start())
        .with_context(|| format!("{} is not well-formed XML", path.display()))?;
    let sentence = |sentence: roxmltree::Node| {
        let mut text = GoldText::default();
        for word in sentence.children().filter(roxmltree::Node::is_element) {
            let typed = word.text().unwrap_or_default().replace('_', " ");
            text.push(
                if typed == "``" || typed == "''" { "\"" } else { &typed },
                annotate(word),
                spacing,
            );
        }
        text
    };
    let is_sentence = |node: &roxmltree::Node| matches!(node.tag_name().name(), "s" | "sentence");
    Ok(document.descendants().filter(is_sentence).map(sentence).collect())
}

/// `NAME.data.xml` has its answers in `NAME.gold.key.txt`.
fn senses(path: &Path, spacing: Spacing) -> Result<Vec<GoldText>> {
    let answers = read_lines(&path.with_extension("").with_extension("gold.key.txt"))?;
    let answers: HashMap<&str, &str> =
        answers.iter().filter_map(|line| line.split_once(' ')).collect();
    sentences(path, spacing, |word| {
        let keys = word.attribute("id").and_then(|id| answers.get(id)).unwrap_or(&"");
        GoldWord {
            senses: keys.split_whitespace().map(String::from).collect(),
            ..GoldWord::default()
        }
    })
}

/// One of SemCor's documents.
pub fn read_semcor(path: &Path, spacing: Spacing) -> Result<Vec<GoldText>> {
    sentences(path, spacing, |word| {
        let attribute = |name: &str| word.attribute(name).unwrap_or_default();
        let typed = word.text().unwrap_or_default().to_lowercase();
        let is_auxiliary = attribute("ot") == "notag"
            && "be is are was were been being am has have had having do does did 's 've 'd 'm 're"
                .split(' ')
                .any(|auxiliary| auxiliary == typed);
        let tag = match attribute("pos") {
            "NNP" | "NNPS" => Some(Tag::Name),
            "NN" if word.text().is_some_and(|typed| typed.starts_with(char::is_uppercase)) => None,
            "NN" | "NNS" => Some(Tag::Noun),
            "MD" => Some(Tag::Auxiliary),
            verb if verb.starts_with("VB") => {
                Some(if is_auxiliary { Tag::Auxiliary } else { Tag::Verb })
            }
            "JJ" | "JJR" => Some(Tag::Adjective),
            "RB" | "WRB" => Some(Tag::Adverb),
            "PRP" | "PRP$" | "WP" | "EX" => Some(Tag::Pronoun),
            "DT" | "WDT" | "PDT" => Some(Tag::Determiner),
            "IN" => Some(Tag::Preposition),
            "POS" => Some(Tag::Particle),
            "CC" => Some(Tag::Conjunction),
            "CD" => Some(Tag::Number),
            "UH" => Some(Tag::Interjection),
            // SemCor's "to" is one tag, whether it marks a verb or a noun.
            _ => None,
        };
        // A name is tagged as a mere person, place or group.
        let keys = attribute("lexsn").split_terminator(';').filter(|_| attribute("pn").is_empty());
        let senses = keys.map(|key| format!("{}%{key}", attribute("lemma"))).collect();
        GoldWord { tag, senses, ..GoldWord::default() }
    })
}
