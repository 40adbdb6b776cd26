//! Floats packed into words. The first lane takes the lowest bits. All of these work on the CPU too.

pub use crate::scalar::Float;
use crate::{
    glam::{IVec2, IVec4, UVec2, UVec4, Vec2, Vec4},
    operation::{IS_GPU, unary},
};

/// The smallest half above zero.
const LEAST_HALF: f32 = 1.0 / (1 << 24) as f32;

/// Two halves.
#[inline]
pub fn vec2_to_f16x2(vec: Vec2) -> u32 {
    if IS_GPU { unary(c"packhalf2x16", vec) } else { half_bits(vec.x) | half_bits(vec.y) << 16 }
}

/// From two halves.
#[inline]
pub fn f16x2_to_vec2(int: u32) -> Vec2 {
    if IS_GPU { unary(c"unpackhalf2x16", int) } else { Vec2::new(half_value(int & 0xFFFF), half_value(int >> 16)) }
}

/// A half, in the low 16 bits.
#[inline]
pub fn f32_to_f16(float: f32) -> u32 {
    vec2_to_f16x2(Vec2::new(float, 0.0))
}

/// From a half in the low 16 bits.
#[inline]
pub fn f16_to_f32(packed: u32) -> f32 {
    f16x2_to_vec2(packed).x
}

/// Rounds to the nearest, and ties to even.
fn half_bits(value: f32) -> u32 {
    let (sign, size) = (value.to_bits() >> 16 & 0x8000, value.abs());
    let bits = size.to_bits();
    sign | match size {
        ..0.000_061_035_156 => (size / LEAST_HALF).round_ties_even() as u32,
        ..65520.0 => ((bits + 0xFFF + (bits >> 13 & 1)) >> 13) - (112 << 10),
        _ if size.is_nan() => 0x7E00,
        _ => 0x7C00,
    }
}

fn half_value(bits: u32) -> f32 {
    let size = match bits & 0x7FFF {
        small @ ..0x400 => small as f32 * LEAST_HALF,
        normal @ ..0x7C00 => f32::from_bits((normal + (112 << 10)) << 13),
        special => f32::from_bits(0x7F80_0000 | special << 13),
    };
    if bits & 0x8000 == 0 { size } else { -size }
}

#[inline]
fn pack4(lanes: IVec4) -> u32 {
    let [x, y, z, w] = (lanes.as_uvec4() & 0xFF).to_array();
    x | y << 8 | z << 16 | w << 24
}

#[inline]
fn pack2(lanes: IVec2) -> u32 {
    lanes.x as u32 & 0xFFFF | (lanes.y as u32) << 16
}

/// Each byte at the top of a lane.
#[inline]
fn raise4(int: u32) -> UVec4 {
    UVec4::new(int << 24, int << 16, int << 8, int)
}

/// Four signed bytes, for -1 to 1.
#[inline]
pub fn vec4_to_u8x4_snorm(vec: Vec4) -> u32 {
    pack4((vec.clamp(Vec4::NEG_ONE, Vec4::ONE) * 127.0).round().as_ivec4())
}

/// Four bytes, for 0 to 1.
#[inline]
pub fn vec4_to_u8x4_unorm(vec: Vec4) -> u32 {
    pack4((vec.clamp(Vec4::ZERO, Vec4::ONE) * 255.0).round().as_ivec4())
}

/// Two signed 16-bit integers, for -1 to 1.
#[inline]
pub fn vec2_to_u16x2_snorm(vec: Vec2) -> u32 {
    pack2((vec.clamp(Vec2::NEG_ONE, Vec2::ONE) * 32767.0).round().as_ivec2())
}

/// Two 16-bit integers, for 0 to 1.
#[inline]
pub fn vec2_to_u16x2_unorm(vec: Vec2) -> u32 {
    pack2((vec.clamp(Vec2::ZERO, Vec2::ONE) * 65535.0).round().as_ivec2())
}

/// The reverse of [`vec4_to_u8x4_snorm`].
#[inline]
pub fn u8x4_to_vec4_snorm(int: u32) -> Vec4 {
    ((raise4(int).as_ivec4() >> 24u32).as_vec4() / 127.0).max(Vec4::NEG_ONE)
}

/// The reverse of [`vec4_to_u8x4_unorm`].
#[inline]
pub fn u8x4_to_vec4_unorm(int: u32) -> Vec4 {
    (raise4(int) >> 24u32).as_vec4() / 255.0
}

/// The reverse of [`vec2_to_u16x2_snorm`].
#[inline]
pub fn u16x2_to_vec2_snorm(int: u32) -> Vec2 {
    ((UVec2::new(int << 16, int).as_ivec2() >> 16u32).as_vec2() / 32767.0).max(Vec2::NEG_ONE)
}

/// The reverse of [`vec2_to_u16x2_unorm`].
#[inline]
pub fn u16x2_to_vec2_unorm(int: u32) -> Vec2 {
    UVec2::new(int & 0xFFFF, int >> 16).as_vec2() / 65535.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_half_survives_the_trip_through_a_float() {
        for bits in (0..=0xFFFF).filter(|bits| bits & 0x7FFF <= 0x7C00) {
            assert_eq!(f32_to_f16(f16_to_f32(bits)), bits);
        }
        assert_eq!(
            [1.0, 1.000_488_3, 1.001_464_8, 65519.0, 65520.0].map(f32_to_f16),
            [0x3C00, 0x3C00, 0x3C02, 0x7BFF, 0x7C00]
        );
    }

    #[test]
    fn normalised_lanes_are_packed_lowest_first() {
        assert_eq!(vec4_to_u8x4_snorm(Vec4::new(-2.0, 0.0, 0.5, 1.0)), 0x7F40_0081);
        assert_eq!(u8x4_to_vec4_snorm(0x7F00_8180), Vec4::new(-1.0, -1.0, 0.0, 1.0));
        assert_eq!(u16x2_to_vec2_unorm(vec2_to_u16x2_unorm(Vec2::Y)), Vec2::Y);
    }
}
