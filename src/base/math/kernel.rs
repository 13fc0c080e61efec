//! Dense arithmetic, with vector instructions picked at run time.

use gemm::Parallelism;
use pulp::{Arch, Simd, WithSimd};

/// Rows that are a multiple of this long have no ragged end, and never straddle a cache line.
pub const LANES: usize = 16;

/// Runs plain loops, inlined into `job`, as compiled for this processor's widest vectors.
#[inline(always)]
pub fn vectorised<T>(job: impl FnOnce() -> T) -> T {
    Arch::new().dispatch(job)
}

/// Starts to fetch a value from memory, which takes as long as some hundreds of operations.
#[inline(always)]
#[allow(unsafe_code)]
pub fn prefetch<T: ?Sized>(value: &T) {
    #[cfg(target_arch = "x86_64")]
    for offset in (0..size_of_val(value)).step_by(64) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        let line = std::ptr::from_ref(value).cast::<i8>().wrapping_add(offset);
        // SAFETY: every x86-64 has the instruction, and it reads nothing that the program can see.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(line) };
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = value;
}

pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    Arch::new().dispatch(Dot(a, &b[..a.len()]))
}

struct Dot<'a>(&'a [f32], &'a [f32]);

impl WithSimd for Dot<'_> {
    type Output = f32;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> f32 {
        let ((a, a_rest), (b, b_rest)) = (S::as_simd_f32s(self.0), S::as_simd_f32s(self.1));
        let mut sum = simd.splat_f32s(0.0);
        for (&a, &b) in a.iter().zip(b) {
            sum = simd.mul_add_e_f32s(a, b, sum);
        }
        if !a_rest.is_empty() {
            sum = simd.mul_add_e_f32s(
                simd.partial_load_f32s(a_rest),
                simd.partial_load_f32s(b_rest),
                sum,
            );
        }
        simd.reduce_sum_f32s(sum)
    }
}

/// Adds to `dots` the dot product of `a` with each of the `rows`.
pub fn dot_each(a: &[f32], rows: &[f32], dots: &mut Vec<f32>) {
    Arch::new().dispatch(DotEach(a, rows, dots));
}

struct DotEach<'a>(&'a [f32], &'a [f32], &'a mut Vec<f32>);

impl WithSimd for DotEach<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        for row in self.1.chunks_exact(self.0.len()) {
            self.2.push(Dot(self.0, row).with_simd(simd));
        }
    }
}

pub fn sum(values: &[f32]) -> f32 {
    let (blocks, rest) = values.as_chunks::<LANES>();
    let add =
        |sums: [f32; LANES], block: &[f32; LANES]| std::array::from_fn(|at| sums[at] + block[at]);
    blocks.iter().fold([0.0; LANES], add).iter().chain(rest).sum()
}

/// `e` to a power of at most zero. Unlike the library's, a loop of it can be vectorised.
#[inline(always)]
pub fn exp(power: f32) -> f32 {
    // Adding this leaves the nearest whole number in a float's lowest bits.
    const ROUNDER: f32 = 12_582_912.0;
    const SERIES: [f32; 7] = [1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0];
    // Anything smaller would lead to subnormal numbers, which are very slow.
    let power = if power < -40.0 { -40.0 } else { power };
    let rounded = power * std::f32::consts::LOG2_E + ROUNDER;
    let rest = power - (rounded - ROUNDER) * std::f32::consts::LN_2;
    let doublings = f32::from_bits(rounded.to_bits().wrapping_add(127) << 23);
    doublings * SERIES.iter().fold(0.0, |sum, term| sum * rest + term)
}

/// Rounds down a value that is not negative, to at most `most`. Unlike `as`, it can be vectorised.
#[inline(always)]
pub fn whole(value: f32, most: u32) -> u32 {
    // Adding this leaves a whole number in a float's lowest bits.
    const SHIFTER: f32 = 8_388_608.0;
    let bounded = if value < most as f32 { value } else { most as f32 };
    let nearest = bounded + SHIFTER;
    (nearest.to_bits() & 0x7F_FFFF) - u32::from(nearest - SHIFTER > bounded)
}

#[inline]
pub fn dot_i8(a: &[i8], b: &[i8]) -> i32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let widened = |block: &[i8; LANES]| wide::i16x16::from_i8x16((*block).into());
    let blocks = a.iter().zip(b).map(|(a, b)| widened(a).dot(widened(b)));
    let rest = a_rest.iter().zip(b_rest).map(|(&a, &b)| i32::from(a) * i32::from(b));
    rest.fold(blocks.sum::<wide::i32x8>().reduce_add(), i32::wrapping_add)
}

/// `sum += weight * row`, where the row is at least as long as the sum.
#[inline]
pub fn add_scaled(sum: &mut [f32], weight: f32, row: &[f32]) {
    add_all(sum, &[(weight, row)]);
}

/// `sum += Σ weight * row`, reading and writing the sum once.
#[inline]
pub fn add_all(sum: &mut [f32], terms: &[(f32, &[f32])]) {
    Arch::new().dispatch(AddAll(sum, terms));
}

struct AddAll<'a>(&'a mut [f32], &'a [(f32, &'a [f32])]);

impl WithSimd for AddAll<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self(sum, terms) = self;
        let (vectors, rest) = S::as_mut_simd_f32s(sum);
        let whole = vectors.len();
        let (blocks, singles) = vectors.as_chunks_mut::<4>();
        add_blocks(simd, blocks, 0, terms);
        add_blocks(simd, singles.as_chunks_mut::<1>().0, 4 * blocks.len(), terms);
        if !rest.is_empty() {
            let mut total = simd.partial_load_f32s(rest);
            for &(weight, row) in terms {
                let values = simd.partial_load_f32s(&row[whole * S::F32_LANES..][..rest.len()]);
                total = simd.mul_add_e_f32s(simd.splat_f32s(weight), values, total);
            }
            simd.partial_store_f32s(rest, total);
        }
    }
}

/// Keeps each block of the sum in registers while every term is added to it.
#[inline(always)]
fn add_blocks<S: Simd, const N: usize>(
    simd: S,
    blocks: &mut [[S::f32s; N]],
    first: usize,
    terms: &[(f32, &[f32])],
) {
    for (index, block) in blocks.iter_mut().enumerate() {
        let mut totals = *block;
        for &(weight, row) in terms {
            let values = &S::as_simd_f32s(row).0[first + index * N..][..N];
            for lane in 0..N {
                totals[lane] =
                    simd.mul_add_e_f32s(simd.splat_f32s(weight), values[lane], totals[lane]);
            }
        }
        *block = totals;
    }
}

pub fn softmax(values: &mut [f32]) {
    let top = values.iter().copied().fold(f32::NEG_INFINITY, f32::max);
    values.iter_mut().for_each(|v| *v = (*v - top).exp());
    let total: f32 = values.iter().sum();
    values.iter_mut().for_each(|v| *v /= total);
}

/// Takes the mean of so many rows from each of them.
pub fn centre_rows(values: &mut [f32], rows: usize) {
    let width = values.len() / rows;
    for column in 0..width {
        let mean = values[column..].iter().step_by(width).sum::<f32>() / rows as f32;
        values[column..].iter_mut().step_by(width).for_each(|value| *value -= mean);
    }
}

/// The index of the first largest value.
pub fn argmax(values: &[f32]) -> usize {
    (1..values.len()).fold(0, |best, i| if values[i] > values[best] { i } else { best })
}

/// A borrowed matrix.
#[derive(Clone, Copy)]
pub struct Matrix<'a> {
    values: &'a [f32],
    shape: (usize, usize),
    strides: (isize, isize),
}

impl<'a> Matrix<'a> {
    /// Views `values` as rows of `columns` each.
    pub fn new(values: &'a [f32], columns: usize) -> Self {
        let shape = (values.len() / columns, columns);
        Self { values, shape, strides: (columns as isize, 1) }
    }

    pub fn transposed(self) -> Self {
        let (shape, strides) = ((self.shape.1, self.shape.0), (self.strides.1, self.strides.0));
        Self { shape, strides, ..self }
    }

    /// So many of its columns.
    pub fn columns(self, first: usize, count: usize) -> Self {
        assert!(first + count <= self.shape.1);
        let values = &self.values[first * self.strides.1 as usize..];
        Self { values, shape: (self.shape.0, count), ..self }
    }

    /// The product `self × other`, row by row, on this thread.
    pub fn times(self, other: Matrix) -> Vec<f32> {
        self.product(other, Parallelism::None)
    }

    /// The same product on all cores.
    pub fn par_times(self, other: Matrix) -> Vec<f32> {
        self.product(other, Parallelism::Rayon(0))
    }

    #[allow(unsafe_code)]
    fn product(self, other: Matrix, threads: Parallelism) -> Vec<f32> {
        assert_eq!(self.shape.1, other.shape.0);
        let (rows, inner, columns) = (self.shape.0, self.shape.1, other.shape.1);
        let mut product = vec![0.0; rows * columns];
        // SAFETY: gemm takes only raw pointers. Every way to make a matrix keeps its shape
        // inside its slice, the inner sizes agree, and `product` holds rows × columns values.
        unsafe {
            gemm::gemm(
                rows,
                columns,
                inner,
                product.as_mut_ptr(),
                1,
                columns as isize,
                false,
                self.values.as_ptr(),
                self.strides.1,
                self.strides.0,
                other.values.as_ptr(),
                other.strides.1,
                other.strides.0,
                0.0,
                1.0,
                false,
                false,
                false,
                threads,
            );
        }
        product
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sums_cover_every_length() {
        for length in 0..150 {
            let values: Vec<f32> = (1..=length).map(|i| i as f32).collect();
            let sum_of_squares = length * (length + 1) * (2 * length + 1) / 6;
            assert_eq!(dot(&values, &values), sum_of_squares as f32);
            let mut sum = values.clone();
            add_all(&mut sum, &[(2.0, &values), (-4.0, &values)]);
            assert!(sum.iter().zip(&values).all(|(sum, value)| *sum == -value));
        }
    }

    #[test]
    fn the_quick_exponential_is_exact_to_single_precision() {
        for power in (0..3000).map(|step| step as f32 / -100.0) {
            assert!((exp(power) / power.exp() - 1.0).abs() < 3e-6, "{power}");
        }
    }

    #[test]
    fn products_follow_transposition() {
        let a = Matrix::new(&[1., 2., 3., 4., 5., 6.], 3);
        assert_eq!(a.times(a.transposed()), [14., 32., 32., 77.]);
        assert_eq!(a.transposed().par_times(a), [17., 22., 27., 22., 29., 36., 27., 36., 45.]);
    }
}
