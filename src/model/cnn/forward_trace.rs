//! Every number on a sentence's way through a network of one layer, and what each filter looks for.

use std::ops::Range;

use super::Cnn;
use super::convolution::Pooled;
use super::weights::Weights;
use crate::base::math::kernel::{Matrix, add_scaled, argmax, dot, softmax};
use crate::corpus::Label;
use crate::text::{Overrides, Span, Unit};

/// Every intermediate value of the CNN on one tweet, for the Lab to show.
pub struct ForwardTrace {
    /// What the network read: each word or expression, and its tokens.
    pub units: Vec<(String, Span)>,
    /// A row for each unit.
    pub matrix: Vec<Vec<f32>>,
    pub filters: Vec<Filter>,
    pub biases: Vec<f32>,
    pub logits: Vec<f32>,
    pub probabilities: Vec<f32>,
}

/// What one convolution filter made of a tweet.
pub struct Filter {
    /// From 1.
    pub number: usize,
    pub width: usize,
    /// The units under each window, and the filter's response there, with its bias.
    pub windows: Vec<(Range<usize>, f32)>,
    /// The window with the largest response.
    pub winner: usize,
    /// What each logit gains for each 1 of pooled response.
    pub votes: Vec<f32>,
}

/// The n-grams that excite a filter most, strongest first.
pub struct FilterProfile {
    pub number: usize,
    pub width: usize,
    pub votes: Vec<f32>,
    /// The covariance of what it adds to the class that it favours with that class's logit.
    pub influence: f32,
    pub top_activations: Vec<TopActivation>,
}

/// A window of words that a filter responds to strongly.
pub struct TopActivation {
    pub words: String,
    pub response: f32,
    /// The place of the text that has it.
    pub text: usize,
}

impl Filter {
    /// After max-pooling and ReLU.
    pub fn pooled(&self) -> f32 {
        self.windows[self.winner].1.max(0.0)
    }

    pub fn favoured(&self) -> Label {
        argmax(&self.votes) as Label
    }
}

impl ForwardTrace {
    /// The words under one of a filter's windows, with `_` for each place beyond the sentence.
    pub fn window(&self, filter: &Filter, place: usize) -> String {
        let units = filter.windows[place].0.clone();
        let (blanks, words) = (filter.width - units.len(), self.words(units.clone()));
        let before = if units.start == 0 {
            blanks.min(
                filter.windows.iter().take_while(|window| window.0.start == 0).count() - 1 - place,
            )
        } else {
            0
        };
        format!("{}{words}{}", "_ ".repeat(before), " _".repeat(blanks - before))
    }

    pub fn words(&self, units: Range<usize>) -> String {
        self.units[units].iter().map(|unit| unit.0.as_str()).collect::<Vec<_>>().join(" ")
    }
}

/// A window is named by its last place, and may hang over either end of the sentence.
fn under(window: usize, width: usize, length: usize) -> Range<usize> {
    (window + 1).saturating_sub(width).min(length)..length.min(window + 1)
}

fn name(unit: &Unit) -> String {
    if unit.is_mwe { unit.key.replace('_', " ") } else { unit.key.into() }
}

impl Cnn {
    fn votes(&self, output: usize) -> Vec<f32> {
        let Weights { geometry, softmax, .. } = &self.weights;
        softmax.weights[output..].iter().step_by(geometry.outputs()).copied().collect()
    }

    /// The network as if these stretches of every column were zero.
    pub fn without(&self, stretches: &[Range<usize>]) -> Self {
        let mut weights = self.weights.clone();
        for row in weights.first.weights.chunks_mut(self.encoder.width()) {
            stretches.iter().for_each(|stretch| row[stretch.clone()].fill(0.0));
        }
        Self::new(self.encoder.clone(), weights)
    }

    /// Works as the textbook does, with none of the kernels' short cuts. The stretches of each
    /// column that are `off` are made zero.
    pub fn inspect(&self, text: &str, off: &[Range<usize>]) -> ForwardTrace {
        let (Weights { geometry, first, softmax: top, .. }, width) =
            (&self.weights, self.encoder.width());
        let (units, mut matrix) =
            self.encoder.with_inputs(text, &Overrides::default(), |_, units, sentence| {
                let named: Vec<_> = units.iter().map(|unit| (name(unit), unit.tokens)).collect();
                (named, self.encoder.matrix(sentence))
            });
        for row in matrix.chunks_mut(width) {
            off.iter().for_each(|stretch| row[stretch.clone()].fill(0.0));
        }
        let taps =
            Matrix::new(&matrix, width).times(Matrix::new(&first.weights, width).transposed());
        let mut filters = Vec::new();
        for bank in geometry.banks() {
            for own in 0..geometry.filters {
                let output = bank.first_output + own;
                let respond = |window: usize| {
                    let places = under(window, bank.width, units.len());
                    let tap = |at: usize| {
                        taps[at * geometry.rows()
                            + bank.first_row
                            + (window - at) * geometry.filters
                            + own]
                    };
                    (places.clone(), places.map(tap).sum::<f32>() + first.biases[output])
                };
                let windows: Vec<_> =
                    geometry.pools(bank.width, units.len()).flatten().map(respond).collect();
                let winner = argmax(&windows.iter().map(|window| window.1).collect::<Vec<_>>());
                filters.push(Filter {
                    number: output + 1,
                    width: bank.width,
                    windows,
                    winner,
                    votes: self.votes(output),
                });
            }
        }
        let pooled: Vec<f32> = filters.iter().map(Filter::pooled).collect();
        let classes = top.weights.chunks(pooled.len()).zip(&top.biases);
        let logits: Vec<f32> = classes.map(|(row, bias)| dot(row, &pooled) + bias).collect();
        let mut probabilities = logits.clone();
        softmax(&mut probabilities);
        let matrix = matrix.chunks(width).map(<[f32]>::to_vec).collect();
        ForwardTrace { units, matrix, filters, biases: top.biases.clone(), logits, probabilities }
    }

    /// For each filter, the `most` different n-grams of some texts that excite it most.
    pub fn profiles(&self, texts: &[&str], most: usize) -> Vec<FilterProfile> {
        let geometry = &self.weights.geometry;
        let widths =
            geometry.widths.iter().flat_map(|&width| std::iter::repeat_n(width, geometry.filters));
        let profile = |(output, width): (usize, usize)| FilterProfile {
            number: output + 1,
            width,
            votes: self.votes(output),
            influence: 0.0,
            top_activations: Vec::new(),
        };
        let mut profiles: Vec<FilterProfile> = widths.enumerate().map(profile).collect();
        let sentences = self.encoder.encode(texts);
        self.projections.prepare(sentences.iter().flatten(), &self.encoder, &self.weights);
        let (mut pooled, mut logits) = (Pooled::default(), vec![0.0; self.weights.classes()]);
        let mut means = logits.clone();
        for sentence in &sentences {
            self.logits(sentence, &mut pooled, &mut logits);
            add_scaled(&mut means, (sentences.len() as f32).recip(), &logits);
        }
        for (text, sentence) in sentences.iter().enumerate().filter(|(_, own)| !own.is_empty()) {
            self.logits(sentence, &mut pooled, &mut logits);
            let reading = self.encoder.pipeline.read(texts[text]);
            let units = self.encoder.units(&reading);
            for ((profile, &response), &window) in
                profiles.iter_mut().zip(&pooled.maxima).zip(&pooled.winners)
            {
                let (class, top_activations) =
                    (argmax(&profile.votes), &mut profile.top_activations);
                profile.influence +=
                    response * profile.votes[class] * (logits[class] - means[class])
                        / texts.len() as f32;
                if response > top_activations.get(most - 1).map_or(0.0, |least| least.response) {
                    let words: Vec<String> = units
                        [under(window as usize, profile.width, units.len())]
                    .iter()
                    .map(name)
                    .collect();
                    let words = words.join(" ");
                    top_activations
                        .retain(|other| other.words != words || other.response >= response);
                    if top_activations.iter().all(|other| other.words != words) {
                        let place =
                            top_activations.partition_point(|other| other.response >= response);
                        top_activations.insert(place, TopActivation { words, response, text });
                        top_activations.truncate(most);
                    }
                }
            }
        }
        profiles
    }
}
