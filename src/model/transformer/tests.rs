//! The network's gradients, and its two kinds of arithmetic held to each other.

use std::collections::BTreeMap;

use candle_core::{Device, Tensor, Var};
use rand::{RngExt, SeedableRng};

use super::network::{Design, Dropout, Head, Network};
use crate::base::Random;
use crate::model::train::optimiser::{Arithmetic, cross_entropy};

const HEADS: [Head; 3] = [Head::Tanh, Head::Relu, Head::Mean];
const SENTENCES: [&[u32]; 3] = [&[1, 5, 3, 3, 2], &[1, 2], &[1, 7, 6, 2]];

fn tiny(head: Head, arithmetic: Arithmetic) -> Network {
    let mut random = Random::seed_from_u64(1);
    let mut draw = |shape: &[usize]| {
        let values: Vec<f32> =
            (0..shape.iter().product()).map(|_| random.random_range(-0.7..0.7)).collect();
        Var::from_vec(values, shape, &Device::Cpu).unwrap().into_inner()
    };
    let mut layers = vec![("norm".to_owned(), vec![6]), ("classes".into(), vec![3, 6])];
    layers.extend((head != Head::Mean).then(|| ("pool".into(), vec![6, 6])));
    for layer in 0..2 {
        let parts: [(&str, &[usize]); 6] = [
            ("attend", &[18, 6]),
            ("merge", &[6, 6]),
            ("merged", &[6]),
            ("expand", &[10, 6]),
            ("shrink", &[6, 10]),
            ("shrunk", &[6]),
        ];
        layers.extend(parts.map(|(name, shape)| (format!("{layer}.{name}"), shape.to_vec())));
    }
    let mut weights = BTreeMap::from([("positions".to_owned(), draw(&[5, 6]))]);
    for (name, shape) in layers {
        weights.insert(format!("{name}.weight"), draw(&shape));
        weights.insert(format!("{name}.bias"), draw(&shape[..1]));
    }
    let design = Design { layers: 2, heads: 2, epsilon: 1e-5, head };
    let network = Network { design, pieces: draw(&[8, 6]).detach(), weights, arithmetic };
    network.check(3).unwrap();
    network
}

fn loss(network: &Network) -> Tensor {
    let dropout = Dropout { share: 0.1, random: Random::seed_from_u64(2) };
    let targets =
        Tensor::new(&[[1f32, 0., 0.], [0., 0.3, 0.7], [0., 0., 2.]], &Device::Cpu).unwrap();
    cross_entropy(&network.logits(&SENTENCES, Some(dropout)).unwrap(), &targets).unwrap()
}

fn values(tensor: &Tensor) -> Vec<f32> {
    tensor.flatten_all().unwrap().to_vec1().unwrap()
}

fn gradients(network: &Network) -> BTreeMap<String, Vec<f32>> {
    let all = loss(network).backward().unwrap();
    let own =
        |(name, weights): (&String, &Tensor)| (name.clone(), values(all.get(weights).expect(name)));
    network.weights.iter().map(own).collect()
}

#[test]
fn every_weight_gets_the_gradient_that_finite_differences_give() {
    for head in [Head::Tanh, Head::Mean] {
        let network = tiny(head, Arithmetic::Kernels);
        for (name, gradient) in gradients(&network) {
            assert!(gradient.iter().any(|slope| slope.abs() > 1e-5), "{name} has no gradient");
            for (at, slope) in gradient.iter().enumerate() {
                let [above, below] = [0.004, -0.004].map(|step| {
                    let (mut nudged, weights) = (network.clone(), &network.weights[&name]);
                    let mut all = values(weights);
                    all[at] += step;
                    let weights = Tensor::from_vec(all, weights.shape(), &Device::Cpu).unwrap();
                    nudged.weights.insert(name.clone(), weights);
                    values(&loss(&nudged))[0]
                });
                let measured = (above - below) / 0.008;
                assert!(
                    (measured - slope).abs() < 2e-4 + 0.01 * slope.abs(),
                    "{name}[{at}]: {slope}, not {measured}"
                );
            }
        }
    }
}

#[test]
fn the_gpus_tensor_arithmetic_agrees_with_the_kernels() {
    for head in HEADS {
        let [kernels, tensors] =
            [Arithmetic::Kernels, Arithmetic::Tensors].map(|way| tiny(head, way));
        assert!((values(&loss(&kernels))[0] - values(&loss(&tensors))[0]).abs() < 1e-5);
        for ((name, ours), theirs) in
            gradients(&kernels).into_iter().zip(gradients(&tensors).into_values())
        {
            assert!(ours.iter().zip(theirs).all(|(a, b)| (a - b).abs() < 2e-5), "{name}");
        }
    }
}

#[test]
fn a_sentence_is_read_alike_in_any_company() {
    for head in HEADS {
        let network = tiny(head, Arithmetic::Kernels);
        let many: Vec<Vec<u32>> =
            SENTENCES.iter().cycle().take(900).map(|one| one.to_vec()).collect();
        let (together, alone) =
            (network.probabilities(&many).unwrap(), network.probabilities(&many[2..3]).unwrap());
        assert!(together[3 * 899..].iter().zip(alone).all(|(a, b)| (a - b).abs() < 1e-6));
    }
}
