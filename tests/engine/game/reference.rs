//! What the GPU should compute, worked out on the CPU.

use std::array::from_fn;

use spvd_tests::vulkan::Image;

pub type Vector = [f32; 4];
/// By columns, as a cbuffer holds it.
pub type Matrix = [Vector; 4];

pub const IDENTITY: Matrix = [[1., 0., 0., 0.], [0., 1., 0., 0.], [0., 0., 1., 0.], [0., 0., 0., 1.]];
/// Looks along z from three units away.
pub const CAMERA: Matrix = [[1.7, 0., 0., 0.], [0., 1.9, 0., 0.], [0., 0., 1., 1.], [0.1, -0.2, 2.9, 3.]];

pub fn weighted_sum<const N: usize>(terms: impl IntoIterator<Item = ([f32; N], f32)>) -> [f32; N] {
    terms.into_iter().fold([0.; N], |sum, (term, weight)| from_fn(|i| sum[i] + term[i] * weight))
}

pub fn transform(matrix: Matrix, vector: Vector) -> Vector {
    weighted_sum(matrix.into_iter().zip(vector))
}

pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Turns axis `from` towards axis `to`, then moves.
pub fn pose(from: usize, to: usize, radians: f32, [x, y, z]: [f32; 3]) -> Matrix {
    let (sin, cos) = radians.sin_cos();
    let mut matrix = IDENTITY;
    (matrix[from][from], matrix[from][to], matrix[to][from], matrix[to][to]) = (cos, sin, -sin, cos);
    matrix[3] = [x, y, z, 1.];
    matrix
}

/// Shades triangles that do not overlap, from each vertex's clip position and the values to interpolate.
/// A pixel on an edge is `None`: who gets it is the driver's business.
pub fn rasterize<const N: usize>(
    size: [u32; 2],
    vertices: &[(Vector, [f32; N])],
    shade: impl Fn([f32; N]) -> Vector,
) -> Image<Option<Vector>> {
    Image::from_fn(size, |x, y| {
        let centre = [(x, size[0]), (y, size[1])].map(|(at, extent)| (at as f32 + 0.5) / extent as f32 * 2. - 1.);
        let mut colour = Some([0.; 4]);
        for triangle in vertices.chunks(3) {
            let corners: [[f32; 2]; 3] = from_fn(|v| from_fn(|i| triangle[v].0[i] / triangle[v].0[3] - centre[i]));
            let cross = |a: [f32; 2], b: [f32; 2]| a[0] * b[1] - a[1] * b[0];
            let areas: [f32; 3] = from_fn(|v| cross(corners[(v + 1) % 3], corners[(v + 2) % 3]));
            let shares = areas.map(|area| area / areas.iter().sum::<f32>());
            let inside = shares.into_iter().fold(1., f32::min);
            if inside > 0.002 {
                let weights: [f32; 3] = from_fn(|v| shares[v] / triangle[v].0[3]);
                let total: f32 = weights.iter().sum();
                return Some(shade(weighted_sum((0..3).map(|v| (triangle[v].1, weights[v] / total)))));
            } else if inside > -0.002 {
                colour = None;
            }
        }
        colour
    })
}

#[track_caller]
pub fn assert_close(actual: &[f32], expected: &[f32], what: impl std::fmt::Display) {
    let close = actual.len() == expected.len() && actual.iter().zip(expected).all(|(a, e)| (a - e).abs() < 0.003);
    assert!(close, "{what} is {actual:?}, not {expected:?}");
}

/// Compares every pixel that has an expectation. Enough of them must be drawn for that to mean something.
#[track_caller]
pub fn assert_picture(actual: &Image, expected: &Image<Option<Vector>>, build: impl std::fmt::Debug) {
    let drawn = expected.texels.iter().flatten().filter(|colour| **colour != [0.; 4]).count();
    assert!(drawn * 8 > expected.texels.len(), "only {drawn} pixels are drawn");
    for (index, (actual, wanted)) in (0..).zip(actual.texels.iter().zip(&expected.texels)) {
        let (x, y) = (index % expected.size[0], index / expected.size[0]);
        wanted.inspect(|wanted| assert_close(actual, wanted, format_args!("{build:?}: pixel ({x}, {y})")));
    }
}
