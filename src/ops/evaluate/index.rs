//! Runs the taggers over a whole dataset, and keeps what they find.

use std::ops::Range;

use anyhow::Result;
use rayon::prelude::*;

use crate::analysis::{Facet, Index, IndexBuilder, Term, TextAttribute, attributes};
use crate::base::io::storage::Format;
use crate::base::progress::Progress;
use crate::model::{Encoder, Explanation, Method, Package};
use crate::text::{Doc, Overrides, PIPELINE_VERSION, TokenKind};
use crate::workspace::{NamedModel, OpenDataset, Workspace};

const FORMAT: Format = Format { kind: "index", version: 2 };
/// Few enough that a key's own work never waits long for a core.
const TWEETS_PER_PASS: usize = 256;

/// Models that read alike, such as one and those continued from it, share an index.
pub fn index(
    workspace: &Workspace,
    model: &NamedModel,
    dataset: &OpenDataset,
    progress: &Progress,
) -> Result<Index> {
    let knows_all = model.model.spec().has_open_vocabulary;
    let borrows = model.model.classifier().encoder().is_none();
    let manifest = if borrows { &Package::starter()?.manifest } else { &model.model.manifest };
    let parts = ["pipeline", "manner", "vocabulary", "senses", "fixes"]
        .map(|part| manifest.parts.get(part));
    let pack = model.model.classifier().pack().hash();
    let key = format!("{parts:?} {knows_all} {PIPELINE_VERSION} {pack} {}", dataset.info.content);
    workspace.kept(&FORMAT, &key, || {
        let (data, encoder) = (&dataset.data, model.model.language());
        progress.begin("Indexing", data.rows().len());
        let mut builder = IndexBuilder::default();
        let mut found = Vec::new();
        for start in data.rows().step_by(TWEETS_PER_PASS) {
            let rows = start..data.rows().end.min(start + TWEETS_PER_PASS);
            progress.advance(rows.len())?;
            let (added, next) = rayon::join(
                || found.drain(..).try_for_each(|terms| builder.add_row(terms)),
                || {
                    let texts: Vec<&str> = rows.map(|row| data.text(row)).collect();
                    let tasks = texts.par_chunks(TWEETS_PER_PASS / 4);
                    let analyses = tasks.flat_map_iter(|texts| encoder.pipeline.analyse_all(texts));
                    analyses.map(|analysis| terms(&analysis, encoder, knows_all)).collect()
                },
            );
            found = added.map(|()| next)?;
        }
        found.into_iter().try_for_each(|terms| builder.add_row(terms))?;
        Ok(builder.finish())
    })
}

/// The causes that are detected in a tweet.
pub fn causes_of(
    text: &str,
    overrides: &Overrides,
    explanation: &Explanation,
    encoder: &Encoder,
) -> Vec<TextAttribute> {
    let analysis = encoder.pipeline.analyse(text, overrides);
    let is_unseen = |token: usize| match explanation.method {
        Method::None => encoder.lacks(&analysis, token),
        _ => explanation.tokens[token].is_unknown,
    };
    let found = attributes::find(&analysis, is_unseen);
    TextAttribute::causes().filter(|cause| found.iter().any(|(other, _)| other == cause)).collect()
}

/// Each term of a tweet, with its bytes.
fn terms(analysis: &Doc, encoder: &Encoder, knows_all: bool) -> Vec<(Term, Range<usize>)> {
    let mut terms = Vec::with_capacity(3 * analysis.tokens.len());
    let mut add = |facet: Facet, name: String, tokens: Range<usize>| {
        terms.push((Term(facet, name), analysis.bytes(tokens)));
    };
    for (at, token) in analysis.tokens.iter().enumerate() {
        if token.kind == TokenKind::Link {
            continue;
        }
        let lemma = if token.kind == TokenKind::Hashtag {
            analysis.normalized(at)
        } else {
            analysis.lemma(at)
        };
        let (lemma, typed) = (lemma.to_lowercase(), analysis.typed(at).to_lowercase());
        let mut forms: Vec<&str> = vec![&typed];
        if matches!(token.kind, TokenKind::Word | TokenKind::Hashtag) {
            forms.extend(analysis.forms(at).chain([analysis.normalized(at)]));
        }
        forms.sort_unstable();
        forms.dedup();
        for form in forms.into_iter().filter(|form| *form != lemma) {
            add(Facet::Form, form.into(), at..at + 1);
        }
        add(Facet::Word, lemma, at..at + 1);
    }
    for mwe in analysis.mwes.iter().filter(|mwe| mwe.tokens.count() > 1) {
        add(Facet::Mwe, mwe.lemma.replace('_', " "), mwe.tokens.extent());
    }
    for chosen in &analysis.senses {
        let lemma = analysis.lemma_of(chosen.tokens.first(), chosen.sense);
        let key = analysis.lexicon.wordnet.key(lemma, chosen.sense);
        add(Facet::Sense, key, chosen.tokens.extent());
    }
    let units = encoder.units(analysis);
    for (unit, column) in
        units.iter().zip(encoder.columns(analysis, &units)).filter(|(unit, _)| unit.is_content)
    {
        if let Some(number) = encoder.induced_number(&column) {
            add(Facet::Sense, format!("{}#{number}", unit.key), unit.tokens.extent());
        }
    }
    for (found, tokens) in
        attributes::find(analysis, |token| !knows_all && encoder.lacks(analysis, token))
    {
        add(Facet::TextAttribute, found.name().into(), tokens);
    }
    terms
}
