//! Trains the sense tagger from SemCor. Each sense's vector starts from the words of its gloss and
//! of its relatives', which is all that most senses ever have.

use foldhash::HashMap;
use fst::Streamer;
use rayon::prelude::*;

use super::adagrad::{AdaGrad, neg_gradients, shuffled_epochs};
use super::usage::to_unit_length;
use crate::base::math::kernel::{add_scaled, dot};
use crate::lexicon::{Lexicon, PartOfSpeech, Sense};
use crate::text::corrections::Overrides;
use crate::text::dictionaries::Dictionaries;
use crate::text::doc::{DIMENSIONS, SenseCandidate};
use crate::text::eval::GoldText;
use crate::text::taggers::usage::Usage;
use crate::text::taggers::wsd::{
    CONTEXT_STEPS, DocContext, SenseModel, TargetContext, VECTOR_STEP,
};
use crate::text::taggers::{Depth, Taggers};

const MAX_ROWS: usize = 130_000;
/// The length of a sense's vector before it learns, and how fast it then does.
const GLOSS_WEIGHT: f32 = 4.0;
const VECTOR_RATE: f32 = 0.06;

struct Example {
    context: TargetContext,
    choices: Vec<SenseCandidate>,
    right: usize,
}

/// `taggers` must have all but its senses.
pub fn learn(
    documents: &[Vec<GoldText>],
    taggers: &Taggers,
    dictionaries: &Dictionaries,
) -> SenseModel {
    let lexicon = taggers.lexicon;
    let count = lexicon.wordnet.synset_count();
    let mut names = vec![0u8; count.div_ceil(8)];
    for synset in 0..count {
        let is_name =
            lexicon.wordnet.synset(synset as u32).words[0].starts_with(char::is_uppercase);
        names[synset / 8] |= u8::from(is_name) << (synset % 8);
    }
    let model = SenseModel { names: names.into(), ..SenseModel::default() };
    let ask = |document: &Vec<GoldText>| examples(document, taggers, dictionaries, &model);
    let examples: Vec<Example> = documents.par_iter().flat_map_iter(ask).collect();
    let mut vectors = gloss_vectors(lexicon, &taggers.usage);
    let mut optimiser = AdaGrad::new(0.08, 1.0);
    for Example { context, choices, right } in
        shuffled_epochs(examples.len(), 2).map(|at| &examples[at])
    {
        let around = context.vector.map(|steps| f32::from(steps) / CONTEXT_STEPS);
        let features = |choice: &SenseCandidate| {
            let mut keys = context.class_features(choice.sense.class()).into();
            context.sense_features(choice, model.is_name(choice.sense.synset), &mut keys);
            keys
        };
        let score = |choice: &SenseCandidate| {
            let similarity = dot(&vectors[choice.sense.synset as usize], &around);
            TargetContext::prior(choice) + similarity + optimiser.sum(&features(choice))[0]
        };
        let mut scores: Vec<f32> = choices.iter().map(score).collect();
        neg_gradients(&mut scores, *right);
        for (choice, neg_gradient) in choices.iter().zip(scores) {
            optimiser.step(features(choice), [neg_gradient]);
            add_scaled(
                &mut vectors[choice.sense.synset as usize],
                VECTOR_RATE * neg_gradient,
                &around,
            );
        }
    }
    let (mut rows, mut kept) = (Vec::new(), vec![0; DIMENSIONS]);
    for (vector, is_needed) in vectors.iter().zip(ambiguous_synsets(lexicon, &taggers.usage)) {
        rows.extend(
            u16::try_from(kept.len() / DIMENSIONS)
                .ok()
                .filter(|_| is_needed)
                .unwrap_or(0)
                .to_le_bytes(),
        );
        if is_needed {
            kept.extend(vector.map(|value| (value / VECTOR_STEP).round() as i8 as u8));
        }
    }
    SenseModel {
        weights: optimiser.finish(MAX_ROWS),
        rows: rows.into(),
        vectors: kept.into(),
        ..model
    }
}

/// WordNet's counts come from these very texts, so each document's own uses are taken out of them.
fn examples(
    document: &[GoldText],
    taggers: &Taggers,
    dictionaries: &Dictionaries,
    model: &SenseModel,
) -> Vec<Example> {
    let (mut examples, mut uses) = (Vec::new(), HashMap::<u64, u32>::default());
    for text in document {
        let doc = taggers.read(&text.text, dictionaries, Depth::Expressions, &Overrides::default());
        let doc_context = DocContext::new(&doc);
        examples.extend(text.words.iter().filter_map(|word| {
            let (_, sense) = doc.lexicon.wordnet.by_key(word.senses.first()?)?;
            let target = model.target(&doc, word.tokens(&doc.tokens).next()?)?;
            let is_rival =
                |choice: &&SenseCandidate| choice.sense.part_of_speech == sense.part_of_speech;
            let choices: Vec<SenseCandidate> =
                target.all.iter().filter(is_rival).copied().collect();
            let right = choices.iter().position(|choice| choice.sense.synset == sense.synset)?;
            *uses.entry(choices[right].key).or_default() += 1;
            (choices.len() > 1).then(|| Example {
                context: doc_context.context(target.tokens),
                choices,
                right,
            })
        }));
    }
    for choice in examples.iter_mut().flat_map(|example| &mut example.choices) {
        choice.count =
            choice.sense.tag_count.saturating_sub(uses.get(&choice.key).copied().unwrap_or(0));
    }
    examples
}

/// For each synset, whether it is one of several senses of a lemma that is in use.
fn ambiguous_synsets(lexicon: &Lexicon, usage: &Usage) -> Vec<bool> {
    let (wordnet, mut lemmas) = (&lexicon.wordnet, lexicon.wordnet.lemmas().stream());
    let mut is_rival = vec![false; wordnet.synset_count()];
    while let Some((lemma, _)) = lemmas.next() {
        let lemma = String::from_utf8_lossy(lemma);
        for part in PartOfSpeech::ALL {
            let senses: Vec<Sense> = wordnet.senses_as(&lemma, part).collect();
            let is_used =
                senses.iter().any(|sense| sense.tag_count > 0) || usage.row(&lemma).is_some();
            if senses.len() > 1 && is_used {
                senses.iter().for_each(|sense| is_rival[sense.synset as usize] = true);
            }
        }
    }
    is_rival
}

fn gloss_vectors(lexicon: &Lexicon, usage: &Usage) -> Vec<[f32; DIMENSIONS]> {
    let synsets = || {
        (0..lexicon.wordnet.synset_count() as u32)
            .into_par_iter()
            .map(|at| lexicon.wordnet.synset(at))
    };
    let mut own: Vec<[f32; DIMENSIONS]> = Vec::new();
    own.par_extend(synsets().map(|synset| {
        let text = [synset.words.join(" "), synset.definition.clone(), synset.examples.clone()];
        let mut sum = [0.0; DIMENSIONS];
        for row in text
            .join(" ")
            .to_lowercase()
            .split(|c: char| !c.is_alphabetic())
            .filter_map(|word| usage.row(word))
        {
            add_scaled(&mut sum, row.weight.into(), &row.vector.map(f32::from));
        }
        to_unit_length(&mut sum);
        sum
    }));
    let widened = synsets().zip(&own).map(|(synset, &(mut sum))| {
        for (relatives, weight) in [(&synset.hypernyms, 0.4), (&synset.hyponyms, 0.6)] {
            for &relative in relatives {
                add_scaled(&mut sum, weight / relatives.len() as f32, &own[relative as usize]);
            }
        }
        to_unit_length(&mut sum);
        sum.map(|value| value * GLOSS_WEIGHT)
    });
    widened.collect()
}
