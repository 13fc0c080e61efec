//! A network's parameters at rest.

use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::geometry::Geometry;
use crate::base::Random;
use crate::base::math::kernel::centre_rows;
use crate::corpus::LabelSet;
use crate::text::FEATURE_COUNT;

/// The weights and biases of one layer.
#[derive(Clone, Serialize, Deserialize)]
pub struct Layer {
    /// A row for each output, or for each tap of each filter.
    pub weights: Vec<f32>,
    pub biases: Vec<f32>,
}

/// All of a CNN's weights but its word vectors.
#[derive(Clone, Serialize, Deserialize)]
pub struct Weights {
    pub geometry: Geometry,
    pub first: Layer,
    /// The second convolution and the hidden layer, where the geometry has them.
    pub deep: Option<[Layer; 2]>,
    pub softmax: Layer,
}

/// For each group of a layer's outputs, how many there are and how many values each reads.
type Shape = Vec<(usize, usize)>;

fn convolution_shape(geometry: &Geometry, input_width: usize) -> Shape {
    geometry.widths.iter().map(|width| (geometry.filters, width * input_width)).collect()
}

impl Layer {
    fn random(shape: Shape, random: &mut Random) -> Self {
        let mut layer = Self { weights: Vec::new(), biases: Vec::new() };
        for (outputs, fan_in) in shape {
            let bound = (fan_in as f32).powf(-0.5);
            layer.weights.extend((0..outputs * fan_in).map(|_| random.random_range(-bound..bound)));
            layer.biases.extend(vec![0.0; outputs]);
        }
        layer
    }

    fn has_shape(&self, shape: Shape) -> bool {
        self.weights.len() == shape.iter().map(|(outputs, fan_in)| outputs * fan_in).sum::<usize>()
            && self.biases.len() == shape.iter().map(|(outputs, _)| outputs).sum::<usize>()
    }
}

/// The second layer reads the first through the same operation, with room for features left empty.
fn deep_shapes(geometry: &Geometry) -> Option<[Shape; 2]> {
    let second = geometry.second.as_ref()?;
    let convolution = convolution_shape(&second.geometry(), geometry.outputs() + FEATURE_COUNT);
    Some([convolution, vec![(second.filters, second.filters)]])
}

impl Weights {
    pub fn random(
        geometry: &Geometry,
        input_width: usize,
        classes: usize,
        random: &mut Random,
    ) -> Self {
        Self {
            first: Layer::random(convolution_shape(geometry, input_width), random),
            deep: deep_shapes(geometry)
                .map(|shapes| shapes.map(|shape| Layer::random(shape, random))),
            softmax: Layer::random(vec![(classes, geometry.top())], random),
            geometry: geometry.clone(),
        }
    }

    pub fn classes(&self) -> usize {
        self.softmax.biases.len()
    }

    /// Whether the parts agree, as they may not in a file from elsewhere.
    pub fn fits(&self, input_width: usize, classes: usize) -> bool {
        let deep_fits = match (&self.deep, deep_shapes(&self.geometry)) {
            (Some(layers), Some(shapes)) => {
                layers.iter().zip(shapes).all(|(layer, shape)| layer.has_shape(shape))
            }
            (layers, shapes) => layers.is_none() && shapes.is_none(),
        };
        deep_fits
            && self.first.has_shape(convolution_shape(&self.geometry, input_width))
            && self.softmax.has_shape(vec![(classes, self.geometry.top())])
    }

    /// Moves to another label set. Labels that both sets have keep their weights.
    pub fn relabel(&mut self, old: &LabelSet, new: &LabelSet) {
        for values in [&mut self.softmax.weights, &mut self.softmax.biases] {
            let width = values.len() / old.count();
            let row = |name: &String| match old.find(name) {
                Some(label) => values[usize::from(label) * width..][..width].to_vec(),
                None => vec![0.0; width],
            };
            *values = new.names().iter().flat_map(row).collect();
        }
    }

    /// Makes the logits sum to zero, which changes no probability. A word that lifts every class
    /// alike then has no attribution.
    pub fn centre(&mut self) {
        let classes = self.classes();
        centre_rows(&mut self.softmax.weights, classes);
        centre_rows(&mut self.softmax.biases, classes);
    }
}
