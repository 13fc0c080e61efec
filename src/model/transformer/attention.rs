//! Self-attention within each of a batch's sentences, which lie end to end with no padding.

use std::ops::Range;
use std::sync::Arc;

use candle_core::{D, Result, Tensor};
use rayon::prelude::*;

use super::operation::Operation;
use crate::base::math::kernel::{Matrix, dot, exp, sum, vectorised};

/// Each row of its input is a token's query, key and value.
#[derive(Clone)]
pub struct Attention {
    pub heads: usize,
    /// Each sentence's rows.
    pub sentences: Arc<[Range<usize>]>,
}

/// One head of one sentence.
struct Head<'a> {
    /// The queries, the keys and the values.
    inputs: [Matrix<'a>; 3],
    /// Its columns in each of them.
    columns: Range<usize>,
    scale: f32,
    length: usize,
    /// How much each token attends to each.
    shares: Vec<f32>,
}

impl Attention {
    /// Calls `fill` with each head of each sentence, and with the sentence's rows of the result.
    fn by_heads(
        &self,
        (rows, width): (&[f32], usize),
        result_width: usize,
        fill: impl Fn(&Head, &Range<usize>, &mut [f32]) + Sync,
    ) -> Vec<f32> {
        let mut result = vec![0.0; rows.len() / width * result_width];
        let mut rest = &mut result[..];
        let own = |sentence: &Range<usize>| rest.split_off_mut(..sentence.len() * result_width);
        let stretches: Vec<&mut [f32]> = self.sentences.iter().filter_map(own).collect();
        let size = width / 3 / self.heads;
        stretches.into_par_iter().zip(&self.sentences[..]).for_each(|(stretch, sentence)| {
            let tokens = Matrix::new(&rows[sentence.start * width..sentence.end * width], width);
            for start in (0..self.heads).map(|head| head * size) {
                let inputs = [0, 1, 2].map(|part| tokens.columns(part * width / 3 + start, size));
                let (scale, length) = ((size as f32).sqrt().recip(), sentence.len());
                let mut shares = inputs[0].times(inputs[1].transposed());
                softmax_rows(&mut shares, length, scale);
                let head = Head { inputs, columns: start..start + size, scale, length, shares };
                fill(&head, sentence, stretch);
            }
        });
        result
    }
}

fn softmax_rows(scores: &mut [f32], length: usize, scale: f32) {
    for row in scores.chunks_mut(length) {
        let top = row.iter().fold(f32::MIN, |top, &score| if score > top { score } else { top });
        row.iter_mut().for_each(|score| *score = (*score - top) * scale);
    }
    vectorised(
        #[inline(always)]
        || scores.iter_mut().for_each(|score| *score = exp(*score)),
    );
    for row in scores.chunks_mut(length) {
        let factor = sum(row).recip();
        row.iter_mut().for_each(|share| *share *= factor);
    }
}

impl Head<'_> {
    /// Writes a matrix of the head's size into its columns of `rows`, moved along by `offset`.
    fn place(&self, values: &[f32], rows: &mut [f32], offset: usize) {
        let (width, size) = (rows.len() / self.length, self.columns.len());
        for (row, values) in rows.chunks_mut(width).zip(values.chunks(size)) {
            row[offset..][self.columns.clone()].copy_from_slice(values);
        }
    }
}

impl Operation<1> for Attention {
    fn forward(&self, [rows]: [&[f32]; 1], width: usize) -> Vec<f32> {
        self.by_heads((rows, width), width / 3, |head, _, outputs| {
            head.place(&Matrix::new(&head.shares, head.length).times(head.inputs[2]), outputs, 0);
        })
    }

    fn backward(&self, [rows]: [&[f32]; 1], width: usize, gradient: &[f32]) -> [Vec<f32>; 1] {
        let part = width / 3;
        [self.by_heads((rows, width), width, |head, sentence, of_rows| {
            let Head { inputs: [queries, keys, values], ref shares, length, .. } = *head;
            let slopes = Matrix::new(&gradient[sentence.start * part..sentence.end * part], part)
                .columns(head.columns.start, head.columns.len());
            let mut of_scores = slopes.times(values.transposed());
            for (row, shares) in of_scores.chunks_mut(length).zip(shares.chunks(length)) {
                let mean = dot(row, shares);
                for (own, share) in row.iter_mut().zip(shares) {
                    *own = (*own - mean) * share * head.scale;
                }
            }
            let of_scores = Matrix::new(&of_scores, length);
            head.place(&of_scores.times(keys), of_rows, 0);
            head.place(&of_scores.transposed().times(queries), of_rows, part);
            head.place(&Matrix::new(shares, length).transposed().times(slopes), of_rows, 2 * part);
        })]
    }

    fn with_tensors(&self, [rows]: [&Tensor; 1]) -> Result<Tensor> {
        let (device, count) = (rows.device(), self.sentences.len());
        let longest = self.sentences.iter().map(Range::len).max().unwrap_or(1);
        let (mut padded, mut mask, mut real) = (Vec::new(), Vec::new(), Vec::new());
        for sentence in self.sentences.iter() {
            real.extend((padded.len() as u32..).take(sentence.len()));
            padded.extend(sentence.clone().cycle().take(longest).map(|row| row as u32));
            mask.extend((0..longest).map(|at| if at < sentence.len() { 0.0 } else { -1e30f32 }));
        }
        let size = rows.dim(1)? / 3 / self.heads;
        let parts = rows
            .index_select(&Tensor::new(padded, device)?, 0)?
            .reshape((count, longest, 3 * self.heads, size))?
            .transpose(1, 2)?;
        let part = |part: usize| parts.narrow(1, part * self.heads, self.heads)?.contiguous();
        let scores = (part(0)?.matmul(&part(1)?.t()?)? / (size as f64).sqrt())?
            .broadcast_add(&Tensor::from_vec(mask, (count, 1, 1, longest), device)?)?;
        let mixed = candle_nn::ops::softmax(&scores, D::Minus1)?.matmul(&part(2)?)?;
        let tokens = mixed.transpose(1, 2)?.reshape((count * longest, ()))?;
        tokens.index_select(&Tensor::new(real, device)?, 0)
    }
}
