//! The network's gradients, its two kinds of arithmetic and its attributions, held to each other.

use std::sync::Arc;

use candle_core::{Device, Tensor, Var};
use candle_nn::Optimizer;
use rand::{RngExt, SeedableRng};

use super::batch::{Batch, input_tensor};
use super::network::Network;
use super::trainer::{EncodedExample, Trainer};
use super::weights::Weights;
use super::{Cnn, Geometry, SecondLayer};
use crate::base::Random;
use crate::base::progress::Progress;
use crate::model::input::token_input::TokenInput;
use crate::model::train::optimiser::{Arithmetic, Optimiser, cross_entropy};
use crate::model::{Classifier, Encoder, Explainer, Model, Package, Parts, Preset};
use crate::text::FEATURE_COUNT;

const INPUTS: usize = 7;
const EMBEDDED: usize = 5;
const WIDTH: usize = EMBEDDED + FEATURE_COUNT;

fn geometries() -> [Geometry; 4] {
    let second = SecondLayer { pool_size: 3, pool_step: 2, width: 2, filters: 5 };
    [(true, false), (false, false), (true, true), (false, true)].map(|(wide, is_deep)| Geometry {
        widths: vec![2, 3],
        filters: 4,
        wide,
        second: is_deep.then(|| second.clone()),
    })
}

/// A network and a batch with an empty sentence, short ones, unknown words and second inputs.
struct Bench {
    network: Network,
    batch: Arc<Batch>,
    inputs: Var,
}

impl Bench {
    fn new(geometry: &Geometry, arithmetic: Arithmetic) -> Self {
        let mut random = Random::seed_from_u64(3);
        let mut weights = Weights::random(geometry, WIDTH, 3, &mut random);
        // A bias of zero would put an empty sentence exactly on ReLU's corner.
        for layer in [&mut weights.first].into_iter().chain(weights.deep.iter_mut().flatten()) {
            layer.biases.iter_mut().for_each(|bias| *bias = random.random_range(0.05..0.3));
            layer.weights.iter_mut().for_each(|weight| *weight *= 3.0);
        }
        let mut column = |_| {
            let inputs = [0.8, 0.3].map(|prob| {
                random.random_bool(prob).then(|| random.random_range(0..INPUTS as u32))
            });
            TokenInput::new(
                inputs,
                std::array::from_fn(
                    |at| if at % 5 == 0 { random.random_range(-30..30) } else { 0 },
                ),
            )
        };
        let sentences = [0, 1, 2, 5, 9].map(|length| (0..length).map(&mut column).collect()).into();
        let value =
            |at: usize| if at % WIDTH < EMBEDDED { random.random_range(-1.0..1.0) } else { 0.0 };
        let inputs =
            input_tensor((0..INPUTS * WIDTH).map(value).collect(), WIDTH, &Device::Cpu).unwrap();
        let mut network = Network::new(&weights, &Device::Cpu).unwrap();
        network.arithmetic = arithmetic;
        let batch = Arc::new(Batch { sentences, inputs: (0..INPUTS as u32).collect() });
        Self { network, batch, inputs: Var::from_tensor(&inputs).unwrap() }
    }

    fn loss(&self) -> Tensor {
        let targets =
            Tensor::from_iter((0..15).map(|at| f32::from(at % 4 == 0)), &Device::Cpu).unwrap();
        let logits = self.network.logits(&self.batch, &self.inputs, EMBEDDED, None).unwrap();
        cross_entropy(&logits, &targets.reshape((5, 3)).unwrap()).unwrap()
    }

    /// Every variable, with the places in it that are learned.
    fn learned(&self) -> Vec<(Var, Vec<usize>)> {
        let whole = |variable: Var| (variable.clone(), (0..variable.elem_count()).collect());
        let embedded = (0..INPUTS * WIDTH).filter(|at| at % WIDTH < EMBEDDED).collect();
        self.network
            .variables()
            .into_iter()
            .map(whole)
            .chain([(self.inputs.clone(), embedded)])
            .collect()
    }

    fn gradient(&self) -> Vec<f32> {
        let gradients = self.loss().backward().unwrap();
        let of = |(variable, places): (Var, Vec<usize>)| {
            let gradient = values(gradients.get(&variable).unwrap());
            places.into_iter().map(move |at| gradient[at])
        };
        self.learned().into_iter().flat_map(of).collect()
    }
}

fn values(tensor: &Tensor) -> Vec<f32> {
    tensor.flatten_all().unwrap().to_vec1().unwrap()
}

#[track_caller]
fn assert_close(a: &[f32], b: &[f32], tolerance: f32) {
    assert_eq!(a.len(), b.len());
    for (at, (a, b)) in a.iter().zip(b).enumerate() {
        assert!((a - b).abs() <= tolerance, "at {at}: {a} against {b}");
    }
}

#[test]
fn gradients_match_finite_differences() {
    for geometry in geometries() {
        let bench = Bench::new(&geometry, Arithmetic::Kernels);
        let mut analytic = bench.gradient().into_iter();
        assert!(analytic.clone().filter(|slope| slope.abs() > 0.01).count() > 50);
        for (variable, places) in bench.learned() {
            let before = values(&variable);
            let loss_with = |at: usize, by: f32| {
                let mut nudged = before.clone();
                nudged[at] += by;
                variable
                    .set(&Tensor::from_vec(nudged, variable.shape(), &Device::Cpu).unwrap())
                    .unwrap();
                bench.loss().to_scalar::<f32>().unwrap()
            };
            for at in places {
                let [above, below, level] = [1e-3, -1e-3, 0.0].map(|by| loss_with(at, by));
                // A nudge may cross a corner of ReLU or of a maximum, but only on one side.
                let (slopes, slope) = (
                    [above - level, level - below].map(|rise| rise / 1e-3),
                    analytic.next().unwrap(),
                );
                assert!(
                    slopes.iter().any(|numeric| (numeric - slope).abs() < 2e-3),
                    "{geometry:?}, {at}: {slope} against {slopes:?}"
                );
            }
        }
    }
}

#[test]
fn the_gpus_tensor_arithmetic_agrees_with_the_kernels() {
    for geometry in geometries() {
        let [kernels, tensors] =
            [Arithmetic::Kernels, Arithmetic::Tensors].map(|way| Bench::new(&geometry, way));
        assert_close(&values(&kernels.loss()), &values(&tensors.loss()), 1e-5);
        assert_close(&kernels.gradient(), &tensors.gradient(), 1e-5);
    }
}

#[test]
fn adam_agrees_with_candles_on_either_device() {
    let bench = Bench::new(&geometries()[0], Arithmetic::Kernels);
    let settings = candle_nn::ParamsAdamW { lr: 0.01, weight_decay: 0.0, ..Default::default() };
    let mut candles = candle_nn::AdamW::new(bench.network.variables(), settings).unwrap();
    (0..5).for_each(|_| candles.backward_step(&bench.loss()).unwrap());
    let [fused, plain] = [Arithmetic::Kernels, Arithmetic::Tensors].map(|arithmetic| {
        let bench = Bench::new(&geometries()[0], Arithmetic::Kernels);
        let mut optimiser = Optimiser::new(bench.network.variables(), arithmetic).unwrap();
        for _ in 0..5 {
            optimiser.step(&bench.loss().backward().unwrap(), 0.01).unwrap();
        }
        bench.network.weights().unwrap().first.weights
    });
    assert_close(&fused, &plain, 1e-3);
    assert_close(&fused, &bench.network.weights().unwrap().first.weights, 1e-3);
}

fn starter() -> Cnn {
    Cnn::load(&Package::starter().unwrap().parts, "", 3).unwrap()
}

#[test]
fn training_with_the_gpus_resident_tables_agrees_with_the_kernels() {
    let bytes = std::fs::read("tests/fixtures/v3/cnn.model").unwrap();
    let cnn = Cnn::load(&Package::unbundle(&bytes).unwrap().parts, "", 3).unwrap();
    let texts: Vec<&str> =
        include_str!("../../../data/demo/demo-train.tsv").lines().take(200).collect();
    let sentences = cnn.encoder.encode(&texts);
    let example = |(sentence, at): (&Vec<TokenInput>, usize)| EncodedExample {
        sentence: sentence.clone(),
        target: (0..3).map(|class| f32::from(class == at % 3)).collect(),
    };
    let examples: Vec<EncodedExample> = sentences.iter().zip(0..).map(example).collect();
    let (preset, progress) = (Preset::load("default", &[]).unwrap(), Progress::default());
    let [kernels, tensors] = [Arithmetic::Kernels, Arithmetic::Tensors].map(|arithmetic| {
        let mut network = Network::new(&cnn.weights, &Device::Cpu).unwrap();
        network.arithmetic = arithmetic;
        let mut trainer = Trainer::new(
            &cnn.encoder,
            network,
            &preset.network,
            &preset.supervised,
            200,
            &progress,
        )
        .unwrap();
        trainer.epoch(examples.iter().collect(), &mut Random::seed_from_u64(1)).unwrap();
        (trainer.probabilities(&sentences).unwrap(), trainer.snapshot().unwrap().1.values())
    });
    assert_close(&kernels.0, &tensors.0, 1e-3);
    let distance =
        |other: &[f32]| -> f32 { kernels.1.iter().zip(other).map(|(a, b)| (a - b).abs()).sum() };
    assert!(distance(&tensors.1) * 50.0 < distance(&cnn.encoder.words.values()));
}

const TWEET: &str = "Not the BEST day, my flight got called off again :( #blessed xqzzy";

#[test]
fn attributions_are_gradient_times_input_and_leave_only_the_biases() {
    let mut cnn = starter();
    let sentence = &cnn.encoder.encode(&[TWEET])[0];
    let (direct, by_gradient) =
        (cnn.verdict(sentence).unwrap(), cnn.verdict_by_gradient(sentence).unwrap());
    assert_close(&direct.logits, &by_gradient.logits, 1e-4);
    assert_close(&direct.attributions.concat(), &by_gradient.attributions.concat(), 1e-4);

    cnn.weights.first.biases.fill(0.0);
    cnn.weights.softmax.biases.fill(0.0);
    let explanation = cnn.explain(TWEET, &Default::default(), &cnn.encoder().pipeline).unwrap();
    let sums = [0, 1, 2].map(|class| explanation.attribution(0..explanation.tokens.len(), class));
    assert_close(&sums, &explanation.logits, 1e-4);
}

#[test]
fn the_labs_textbook_arithmetic_agrees_with_the_kernels() {
    let (cnn, senses) = (starter(), 144..244);
    let whole = cnn.inspect(TWEET, &[]);
    assert_close(&whole.probabilities, &cnn.predict(&[TWEET], &Device::Cpu).unwrap(), 1e-5);
    let off = std::slice::from_ref(&senses);
    let lessened = cnn.inspect(TWEET, off).probabilities;
    assert_close(&lessened, &cnn.without(off).predict(&[TWEET], &Device::Cpu).unwrap(), 1e-5);
    assert!((lessened[0] - whole.probabilities[0]).abs() > 1e-3);
    for (profile, filter) in cnn.profiles(&[TWEET, TWEET], 3).iter().zip(&whole.filters) {
        assert_eq!(profile.top_activations.len(), usize::from(filter.pooled() > 0.0));
        for activation in &profile.top_activations {
            assert_eq!(activation.words, whole.words(filter.windows[filter.winner].0.clone()));
            assert_close(&[activation.response], &[filter.pooled()], 1e-4);
        }
    }
    assert_close(
        &cnn.inspect("", &[]).probabilities,
        &cnn.predict(&[""], &Device::Cpu).unwrap(),
        1e-5,
    );
}

#[test]
fn a_tweets_probabilities_do_not_depend_on_its_company() {
    let alone = starter().predict(&[TWEET], &Device::Cpu).unwrap();
    let demo = include_str!("../../../data/demo/demo-test.tsv");
    let among: Vec<&str> = [TWEET].into_iter().chain(demo.lines()).collect();
    assert_eq!(starter().predict(&among, &Device::Cpu).unwrap()[..3], alone);
    assert_eq!(
        starter()
            .explain(TWEET, &Default::default(), &Encoder::built_in().pipeline)
            .unwrap()
            .probabilities,
        alone
    );
}

#[test]
fn parts_from_different_models_are_refused() {
    let bytes = std::fs::read("tests/fixtures/v3/cnn.model").unwrap();
    let small = Package::unbundle(&bytes).unwrap();
    for part in ["vocabulary", "words", "senses", "network"] {
        let mut parts = Parts(small.parts.0.clone());
        parts.0.insert(part.into(), Package::starter().unwrap().parts.0[part].clone());
        assert!(
            Model::unpack(&Package::new(small.manifest.card.clone(), parts)).is_err(),
            "{part}"
        );
    }
}
