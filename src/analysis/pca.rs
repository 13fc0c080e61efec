//! Lays vectors out on a plane, along their first two principal components.

use crate::base::math::kernel::{add_scaled, centre_rows, dot};

const ROUNDS: usize = 300;

/// Each vector's place, and the share of their variance that the plane keeps. The first vector lies
/// up and to the right, so that two maps of the same words face the same way.
pub fn project_by_pca(vectors: &[Vec<f32>]) -> (Vec<[f32; 2]>, f32) {
    let Some(width) = vectors.first().map(Vec::len) else { return (Vec::new(), 0.0) };
    let mut values = vectors.concat();
    centre_rows(&mut values, vectors.len());
    let total = dot(&values, &values).max(f32::MIN_POSITIVE);
    let [across, up] = [(); 2].map(|()| take_component(&mut values, width));
    let kept = (dot(&across, &across) + dot(&up, &up)) / total;
    (across.into_iter().zip(up).map(<[f32; 2]>::from).collect(), kept)
}

/// Finds the rows' main direction by power iteration, takes it out of them, and returns their places
/// along it.
fn take_component(rows: &mut [f32], width: usize) -> Vec<f32> {
    let mut direction: Vec<f32> = (1..=width).map(|at| (at as f32).sin()).collect();
    for _ in 0..ROUNDS {
        let mut next = vec![0.0; width];
        rows.chunks(width).for_each(|row| add_scaled(&mut next, dot(row, &direction), row));
        let length = dot(&next, &next).sqrt().max(f32::MIN_POSITIVE);
        direction = next.iter().map(|value| value / length).collect();
    }
    let sign = dot(&rows[..width], &direction).signum();
    let place = |row: &mut [f32]| {
        let along = dot(row, &direction);
        add_scaled(row, -along, &direction);
        along * sign
    };
    rows.chunks_mut(width).map(place).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tilted_rectangle_is_laid_flat_with_its_long_side_across() {
        let corner = |[long, short]: [f32; 2]| vec![0.6 * long + 5.0, 0.8 * long, short];
        let corners = [[3.0, 1.0], [3.0, -1.0], [-3.0, 1.0], [-3.0, -1.0]];
        let (places, kept) = project_by_pca(&corners.map(corner));
        let pairs = places.as_flattened().iter().zip(corners.as_flattened());
        assert!(
            pairs.into_iter().all(|(place, corner)| (place - corner).abs() < 1e-3),
            "{places:?}"
        );
        assert!((kept - 1.0).abs() < 1e-4);
        assert_eq!(project_by_pca(&[vec![1.0, 2.0]]).0, [[0.0; 2]]);
    }
}
