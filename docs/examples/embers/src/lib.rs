//! Embers that drift up the screen.

#![no_std]

use spirv_std::{
    glam::{Vec2, Vec3, Vec4, Vec4Swizzles, vec2, vec3},
    spirv,
};

const NIGHT: Vec3 = vec3(0.02, 0.01, 0.06);
const FIRE: Vec3 = vec3(1.0, 0.42, 0.1);

/// What the viewer pushes.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Frame {
    pub size: Vec2,
    pub seconds: f32,
}

struct Ember {
    position: Vec2,
    heat: f32,
}

impl Ember {
    fn new(number: u32, seconds: f32) -> Self {
        let random = |salt: u32| ((number + 1).wrapping_pow(3).wrapping_mul(salt) >> 8) as f32 / (1 << 24) as f32;
        let age = (random(0x9E37_79B9) + seconds * (0.05 + 0.1 * random(0x85EB_CA6B))).fract();
        let sway = 0.05 * (9.0 * age + number as f32).sin();
        Self { position: vec2(1.8 * random(0xC2B2_AE35) - 0.9 + sway, 0.6 - 1.2 * age), heat: 1.0 - age }
    }

    fn glow_at(&self, point: Vec2) -> f32 {
        self.heat * 0.0002 / (point.distance_squared(self.position) + 0.0001)
    }
}

#[spirv(fragment)]
pub fn main_fs(#[spirv(frag_coord)] pixel: Vec4, #[spirv(push_constant)] frame: &Frame, colour: &mut Vec4) {
    let point = (pixel.xy() - frame.size / 2.0) / frame.size.y;
    let glow: f32 = (0..40).map(|number| Ember::new(number, frame.seconds).glow_at(point)).sum();
    *colour = (NIGHT + FIRE * glow).extend(1.0);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_ember_is_brightest_at_its_centre() {
        let ember = Ember::new(3, 1.0);
        assert!(ember.glow_at(ember.position) > 50.0 * ember.glow_at(ember.position + 0.1));
    }
}
