//! Ordinary Rust. Each case is a function of one word, and a compute shader of its name that maps a buffer with it.

use core::{cell::Cell, cmp::Ordering, mem, num::Wrapping};

use spirv_std::{
    glam::{Mat3, Mat4, Quat, UVec3, Vec2, Vec3, Vec3A, Vec4},
    spirv,
};

pub type Case = (&'static str, fn(u32) -> u32);

macro_rules! cases {
    ($table:ident: $(fn $name:ident($x:ident) $body:block)*) => {
        $(pub mod $name {
            use super::*;

            pub fn on_one($x: u32) -> u32 $body

            #[spirv(compute(threads(8)))]
            pub fn main(#[spirv(global_invocation_id)] id: UVec3, #[spirv(storage_buffer, binding = 0)] words: &mut [u32]) {
                words[id.x as usize] = on_one(words[id.x as usize]);
            }
        })*

        pub const $table: &[Case] = &[$((concat!("language::", stringify!($name), "::main"), $name::on_one)),*];
    };
}

fn mix(hash: u32, word: u32) -> u32 {
    (hash ^ word).wrapping_mul(0x0100_0193).rotate_left(5)
}

fn digest(words: impl IntoIterator<Item = u32>) -> u32 {
    words.into_iter().fold(0x811C_9DC5, mix)
}

fn wide(value: u64) -> u32 {
    mix(value as u32, (value >> 32) as u32)
}

fn scatter<const N: usize>(seed: u32) -> [u32; N] {
    core::array::from_fn(|index| mix(seed, index as u32) % 1000)
}

fn vector(seed: u32) -> Vec3 {
    Vec3::from(scatter::<3>(seed).map(|word| word as f32 * 0.01 - 5.0))
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
enum Shape {
    Point,
    Circle(f32),
    Rectangle { width: u16, height: u8 },
    Far(u64),
}

#[inline(never)]
fn shape(seed: u32) -> Shape {
    match seed % 4 {
        0 => Shape::Point,
        1 => Shape::Circle((seed % 100) as f32),
        2 => Shape::Rectangle { width: seed as u16, height: (seed >> 8) as u8 },
        _ => Shape::Far(u64::from(seed) << 20),
    }
}

#[inline(never)]
fn area(shape: &Shape) -> u32 {
    match *shape {
        Shape::Point => 0,
        Shape::Circle(radius) => (3.0 * radius * radius) as u32,
        Shape::Rectangle { width, height } => u32::from(width) * u32::from(height),
        Shape::Far(distance) => wide(distance),
    }
}

trait Step {
    fn step(&mut self, value: u32) -> u32;

    fn twice(&mut self, value: u32) -> u32 {
        let once = self.step(value);
        self.step(once)
    }
}

struct Sum(u32);
struct Scale(u8, u16);
struct Nothing;
struct Both<'a>(&'a mut Sum, &'a dyn Fn(u32) -> u32);

impl Step for Sum {
    fn step(&mut self, value: u32) -> u32 {
        self.0 = self.0.wrapping_add(value);
        self.0
    }
}

impl Step for Scale {
    fn step(&mut self, value: u32) -> u32 {
        self.0 = self.0.wrapping_add(1);
        value.wrapping_mul(self.0.into()) ^ u32::from(self.1)
    }
}

impl Step for Nothing {
    fn step(&mut self, value: u32) -> u32 {
        value
    }
}

impl Step for Both<'_> {
    fn step(&mut self, value: u32) -> u32 {
        self.0.step(self.1(value))
    }
}

#[derive(Clone, Copy, Default)]
struct Body {
    position: Vec3,
    velocity: Vec3,
    is_resting: bool,
    bounces: u8,
}

impl Body {
    #[inline(never)]
    fn advance(&mut self, gravity: &Vec3) -> Option<f32> {
        self.velocity += *gravity;
        self.position += self.velocity;
        self.is_resting = self.position.y < 0.0;
        self.is_resting.then(|| {
            self.bounces += 1;
            mem::replace(&mut self.velocity.y, 2.0)
        })
    }
}

#[inline(never)]
fn larger<'a>(a: &'a mut u32, b: &'a mut u32) -> &'a mut u32 {
    if *a > *b { a } else { b }
}

#[inline(never)]
fn add_cells(a: &Cell<u32>, b: &Cell<u32>) {
    a.set(a.get().wrapping_add(1));
    b.set(b.get().wrapping_mul(a.get()));
}

#[inline(never)]
fn sum_of(values: &[u32]) -> u32 {
    values.iter().rev().skip(1).step_by(2).sum()
}

#[inline(never)]
fn halve(value: u32) -> Result<u32, (u8, bool)> {
    if value.is_multiple_of(2) { Ok(value / 2) } else { Err((value as u8, value > 500)) }
}

struct Guard<'a>(&'a Cell<u32>, u32);

impl Drop for Guard<'_> {
    fn drop(&mut self) {
        self.0.set(mix(self.0.get(), self.1));
    }
}

static PRIMES: [u16; 7] = [2, 3, 5, 7, 11, 13, 17];
static WORDS: [&str; 4] = ["vertex", "fragment", "größe", ""];
static STEPS: [fn(u32) -> u32; 3] = [u32::reverse_bits, u32::count_ones, |x| x / 7];

cases! { EXACT:
    fn iterators(x) {
        let values = scatter::<12>(x);
        let evens = values.iter().filter(|value| *value % 2 == 0).map(|value| value * 3).take(4);
        let pairs = values.iter().zip(values.iter().rev()).enumerate().map(|(at, (a, b))| at as u32 * a.abs_diff(*b));
        let peak = values.windows(3).map(|run| run.iter().sum::<u32>()).max().unwrap_or(0);
        let rows = values.chunks(5).flat_map(|row| row.iter().copied().skip_while(|value| *value < 300));
        let first = values.iter().position(|&value| value > 800).map_or(99, |at| at as u32);
        digest(evens.chain(pairs).chain(rows).chain([peak, first]).chain((0..=x % 5).rev()))
    }

    fn enums(x) {
        let shapes = [shape(x), shape(x / 4), shape(x / 16)];
        let order = shapes[0].partial_cmp(&shapes[1]).map_or(7, |order| (order as i8 + 1) as u32);
        digest(shapes.iter().map(area).chain([order, u32::from(shapes[x as usize % 3] == shapes[2])]))
    }

    fn options(x) {
        let quarter = |value| halve(halve(value)?);
        let values = scatter::<5>(x);
        let found: Option<&u32> = values.get(x as usize % 8).filter(|value| **value > 200).or(values.last());
        let checked = x.checked_mul(70_000).and_then(|it| it.checked_sub(9)).unwrap_or(1);
        digest([quarter(x % 1000).unwrap_or_else(|(low, is_large)| u32::from(low) + u32::from(is_large)), found.copied().unwrap_or(0), checked])
    }

    fn trait_objects(x) {
        let (mut sum, mut other, mut scale) = (Sum(x), Sum(5), Scale(x as u8, 9));
        let shift = |value: u32| value >> (x % 5);
        let mut both = Both(&mut other, &shift);
        let steps: [&mut dyn Step; 4] = [&mut sum, &mut scale, &mut Nothing, &mut both];
        let value = (0..6).fold(x, |value, turn| steps[(x as usize / 3 + turn * 3) % 4].twice(value));
        digest([value, sum.0, other.0, scale.0.into()])
    }

    fn closures(x) {
        #[inline(never)]
        fn repeat(count: u32, action: &mut impl FnMut(u32)) {
            (0..count).for_each(action);
        }
        let (mut total, weights) = (0u32, scatter::<4>(x));
        repeat(x % 9, &mut |turn| total += weights[turn as usize % 4]);
        let chosen: fn(u32) -> u32 = if x.is_multiple_of(3) { u32::swap_bytes } else { u32::leading_zeros };
        digest([total, chosen(x), STEPS[x as usize % 3](x)])
    }

    fn slices(x) {
        let mut values = scatter::<16>(x);
        let (left, right) = values.split_at_mut(1 + x as usize % 14);
        left.reverse();
        right.rotate_left(x as usize % right.len());
        mem::swap(&mut left[0], &mut right[0]);
        values.copy_within(2..6, x as usize % 9);
        values[x as usize % 7..9].fill(3);
        let ends = if let [first, .., last] = &values[x as usize % 16..] { first + last } else { 1 };
        digest(values.into_iter().chain([ends, sum_of(&values[3..]), u32::from(values[..4] == values[4..8])]))
    }

    fn sorting(x) {
        let (mut few, mut many) = (scatter::<9>(x), scatter::<40>(x));
        few[..3 + x as usize % 7].sort_unstable();
        many.sort_unstable_by(|a, b| b.cmp(a));
        let mut pairs = scatter::<6>(x).map(|word| (word as f32 - 500.0, word as u8));
        pairs.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let (Ok(at) | Err(at)) = many.binary_search_by(|probe| 500.cmp(probe).then(Ordering::Less));
        digest(few.into_iter().chain(many).chain(pairs.map(|pair| pair.1.into())).chain([at as u32]))
    }

    fn references(x) {
        let [mut a, mut b, mut c] = scatter::<3>(x);
        *larger(&mut a, &mut b) += 1000;
        let all = [&mut a, &mut b, &mut c];
        *all[x as usize % 3] *= 2;
        let cells = [Cell::new(x), Cell::new(3)];
        add_cells(&cells[0], &cells[x as usize % 2]);
        let guards = (Guard(&cells[1], a), (x.is_multiple_of(3)).then(|| Guard(&cells[0], b)));
        drop(guards);
        digest([a, b, c, cells[0].get(), cells[1].get()])
    }

    fn methods(x) {
        let mut bodies = [Body { position: vector(x), ..Body::default() }, Body { velocity: vector(!x), ..Body::default() }];
        let impacts: f32 = (0..x as usize % 12).filter_map(|turn| bodies[turn % 2].advance(&Vec3::NEG_Y)).sum();
        digest(bodies.iter().flat_map(|it| [it.position.y.to_bits(), it.bounces.into(), it.is_resting.into()]).chain([(impacts + 1.0).to_bits()]))
    }

    fn statics(x) {
        let word = WORDS[x as usize % 4];
        let name = match x % 7 {
            0 => "zero",
            1 => "one",
            2 => "two",
            3 => "three",
            _ => "many",
        };
        let prime = PRIMES.iter().find(|&&prime| x.is_multiple_of(prime.into())).map_or(0, |&prime| prime.into());
        digest(word.chars().map(u32::from).chain(name.bytes().map(u32::from)).chain([prime, u32::from(word < name)]))
    }

    fn narrow_integers(x) {
        let (byte, half) = (x as i8, (x >> 3) as i16);
        let bytes = [byte.wrapping_mul(7) >> 2, byte.saturating_sub(100), byte.wrapping_abs(), byte.max(-3) % 5, byte.rotate_left(3)];
        let halves = [half.wrapping_div(i16::from(byte) | 1), half.leading_zeros() as i16, half.swap_bytes(), (x as f32 * 0.3) as i16];
        let sum = (Wrapping(x as u8) * Wrapping(201) + Wrapping(77)).0;
        digest(bytes.map(|it| it as u32).into_iter().chain(halves.map(|it| it as u32)).chain([sum.into(), (f32::from(byte) * 2.0) as i32 as u32]))
    }

    fn wide_integers(x) {
        let a = u64::from(x).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let b = (a >> (x % 64)) | 1;
        let (signed, divisor) = (a as i64, (b as i64).wrapping_mul(if x.is_multiple_of(2) { -1 } else { 1 }));
        let arithmetic = [a / b, a % b, a.wrapping_sub(b), a << (x % 64), a.rotate_right(x), a.min(b), a.saturating_add(b), a.saturating_mul(x.into())];
        let with_signs = [signed.wrapping_div(divisor), signed.wrapping_rem(divisor), signed >> (x % 64), signed.wrapping_abs(), (divisor as f32 * 0.7) as i64];
        let counts = [a.count_ones(), b.leading_zeros(), a.trailing_zeros(), (b as f32).to_bits(), (divisor as f32).to_bits(), (x as f32 * 1e3) as usize as u32];
        digest(arithmetic.map(wide).into_iter().chain(with_signs.map(|it| wide(it as u64))).chain(counts))
    }

    fn widest_integers(x) {
        let product = u128::from(u64::from(x) << 29 | 5) * 0xFFFF_FFFF_0000_0001;
        wide((product >> 64) as u64 ^ product as u64)
    }

    fn vectors(x) {
        let (a, b) = (vector(x), vector(x ^ 77));
        let matrix = Mat4::from_cols(a.extend(0.0), b.extend(1.0), Vec4::Z, a.cross(b).extend(2.0));
        let moved = matrix.transpose() * matrix * Vec4::new(1.0, 2.0, 3.0, 4.0);
        let rounded = (moved.floor() + moved.abs().min(Vec4::splat(9.0)) + Vec4::select(moved.cmpgt(Vec4::ZERO), moved, Vec4::ONE)).to_array();
        let others = [Vec3A::from(a).dot(b.into()), a.normalize().x, Mat3::from_mat4(matrix).determinant(), Vec2::new(a.x, b.y).perp().length()];
        digest(rounded.into_iter().chain(others).map(|it| (it + 0.5).to_bits()))
    }

    fn registry(x) {
        let mut stack = heapless::Vec::<u16, 8>::new();
        let mut queue = heapless::Deque::<u32, 4>::new();
        for value in scatter::<12>(x) {
            if value % 3 == 0 || stack.push(value as u16).is_err() {
                _ = queue.push_back(stack.pop().map_or(7, u32::from)).is_err().then(|| queue.pop_front());
            }
        }
        stack.retain(|value| value % 5 != 0);
        digest(stack.iter().map(|&value| value.into()).chain(queue.iter().copied()))
    }
}

fn fraction(x: u32) -> f32 {
    (x % 1000) as f32 / 1000.0 - 0.4
}

cases! { APPROXIMATE:
    fn trigonometry(x) {
        let t = fraction(x);
        let turned = Quat::from_rotation_y(t).slerp(Quat::from_rotation_x(1.0), 0.3) * Vec3::ONE;
        (t.tan() + t.asin() + t.atan2(0.3) + t.tanh() + turned.element_sum() + 9.0).to_bits()
    }

    fn roots_and_logarithms(x) {
        let t = fraction(x);
        (t.cbrt() + t.hypot(2.0) + t.exp_m1() + t.ln_1p() + t.asinh() + t.atanh() + (t + 2.0).acosh() + (t + 1.0).powf(2.5) + t.powi(3) + 9.0).to_bits()
    }

    fn libm_crate(x) {
        let (t, (sine, cosine)) = (fraction(x), libm::sincosf(fraction(x)));
        (sine - cosine + libm::sqrtf(t + 1.0) + libm::powf(2.0, t) + libm::floorf(t * 9.0) + libm::fmodf(t, 0.25) + libm::erff(t) + 19.0).to_bits()
    }
}
