//! Floating point means what LLVM says, and fast code pays nothing for that.

use half::{bf16, f16};
use spvd_queries::Options;
use spvd_tests::{
    compile, compile_with, disassemble,
    opencl::{Argument, Program},
    vulkan::{self, Resources},
};

use crate::differential::oracle::Flavour;

const SHADER: &str = r#"target triple = "spirv-unknown-vulkan1.3-compute"
define void @main() "hlsl.numthreads"="8,1,1" "hlsl.shader"="compute" ATTRIBUTES {
  %id = call i32 @llvm.spv.thread.id(i32 0)
  %rows = call target("spirv.VulkanBuffer", [0 x [8 x i32]], 12, 1)
      @llvm.spv.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr null)
  %row = call ptr addrspace(11) @llvm.spv.resource.getpointer(
      target("spirv.VulkanBuffer", [0 x [8 x i32]], 12, 1) %rows, i32 %id)"#;

const KERNEL: &str = r#"target triple = "spirv64-unknown-unknown"
declare spir_func i64 @_Z13get_global_idj(i32)
define spir_kernel void @main(ptr addrspace(1) %rows) {
  %id = call spir_func i64 @_Z13get_global_idj(i32 0)
  %row = getelementptr [4 x i64], ptr addrspace(1) %rows, i64 %id"#;

/// Each invocation reads `%x`, `%y` and `%z` from its row, and writes `%r` over the first. `T` stands for `ty`.
fn program(flavour: Flavour, ty: &str, body: &str) -> String {
    let (start, pointer) =
        if flavour == Flavour::Shader { (SHADER, "ptr addrspace(11)") } else { (KERNEL, "ptr addrspace(1)") };
    let load = |(name, index)| {
        format!("%{name}.at = getelementptr i64, {pointer} %row, i32 {index}\n%{name} = load T, {pointer} %{name}.at\n")
    };
    let loads: String = ["x", "y", "z"].into_iter().zip(0..).map(load).collect();
    let body = format!("{loads}{body}\nstore T %r, {pointer} %row").replace('T', ty);
    format!("{start}\n{body}\nret void\n}}")
}

fn run(flavour: Flavour, ty: &str, body: &str, inputs: &[[u64; 3]]) -> Vec<u64> {
    let module = compile(&program(flavour, ty, body).replace("ATTRIBUTES", ""));
    let mut rows: Vec<[u64; 4]> = inputs.iter().map(|&[x, y, z]| [x, y, z, 0]).collect();
    rows.resize(inputs.len().next_multiple_of(8), [0; 4]);
    let count = rows.len();
    match flavour {
        Flavour::Shader => vulkan::dispatch(
            module.words(),
            "main",
            [count as u32 / 8, 1, 1],
            Resources::new().storage(0, 0, &mut rows),
        ),
        Flavour::Kernel => Program::new(module.words()).run("main", &[count], None, &mut [Argument::buffer(&mut rows)]),
    }
    rows.iter().take(inputs.len()).map(|row| row[0]).collect()
}

/// A float type, whose values a `f64` holds exactly.
struct Kind {
    name: &'static str,
    bits: u32,
    fraction_bits: u32,
    decode: fn(u64) -> f64,
}

const HALF: Kind =
    Kind { name: "half", bits: 16, fraction_bits: 10, decode: |bits| f16::from_bits(bits as u16).into() };
const BFLOAT: Kind =
    Kind { name: "bfloat", bits: 16, fraction_bits: 7, decode: |bits| bf16::from_bits(bits as u16).into() };
const FLOAT: Kind =
    Kind { name: "float", bits: 32, fraction_bits: 23, decode: |bits| f32::from_bits(bits as u32).into() };
const DOUBLE: Kind = Kind { name: "double", bits: 64, fraction_bits: 52, decode: f64::from_bits };

impl Kind {
    /// Numbers of every class, and random ones whose exponents are often close.
    fn inputs(&self) -> Vec<[u64; 3]> {
        let (sign, unit) = (1u64 << (self.bits - 1), 1u64 << self.fraction_bits);
        let (infinity, one) = (sign - unit, sign / 2 - unit);
        let edges =
            [0, 1, unit - 1, unit, one - unit, one, one + 1, one + unit + unit / 2, infinity - 1, infinity, sign - 1];
        let edges: Vec<u64> = edges.into_iter().flat_map(|edge| [edge, edge | sign]).collect();
        let mut rng = fastrand::Rng::with_seed(0);
        let mut number = || match rng.u32(..8) {
            0 => edges[rng.usize(..edges.len())],
            1 => rng.u64(..4 * unit),
            2 | 3 => rng.u64(..=sign - 1 + sign),
            _ => {
                ((one - 4 * unit + rng.u64(..8 * unit)) & (u64::MAX << rng.u32(..self.fraction_bits)))
                    | (rng.u64(..2) * sign)
            }
        };
        let pairs = edges.iter().flat_map(|&x| edges.iter().map(move |&y| [x, y]));
        let mut inputs: Vec<_> = pairs.map(|[x, y]| [x, y, number()]).collect();
        inputs.extend((0..20_000).map(|_| [number(), number(), number()]));
        inputs
    }

    fn least_normal(&self) -> f64 {
        (self.decode)(1 << self.fraction_bits)
    }

    fn round(&self, value: f64) -> f64 {
        if self.bits == 64 || !value.is_finite() {
            return value;
        }
        let power = f64::from_bits(value.to_bits() & f64::INFINITY.to_bits()).max(self.least_normal());
        let unit = power / f64::from(1 << self.fraction_bits);
        let rounded = (value / unit).round_ties_even() * unit;
        if rounded.abs() >= 4.0 / self.least_normal() { value * f64::INFINITY } else { rounded }
    }

    /// Rounds to odd in a `f64` first, which a second rounding does not spoil.
    fn multiply_add(&self, [x, y, z]: [f64; 3]) -> f64 {
        let (product, sum) = (x * y, x.mul_add(y, z));
        let part = sum - product;
        let error = (product - (sum - part)) + (z - part);
        match error {
            _ if self.bits == 64 || !sum.is_finite() || error == 0.0 || sum.to_bits() & 1 == 1 => sum,
            ..0.0 => sum.next_down(),
            _ => sum.next_up(),
        }
    }

    #[track_caller]
    fn assert_exact(&self, flavour: Flavour, body: &str, expected: impl Fn([f64; 3]) -> Option<f64>) {
        let inputs = self.inputs();
        for (input, found) in inputs.iter().zip(run(flavour, self.name, body, &inputs)) {
            let (input, found) = (input.map(self.decode), (self.decode)(found));
            let Some(expected) = expected(input).map(|exact| self.round(exact)) else { continue };
            let is_same = found.to_bits() == expected.to_bits() || found.is_nan() && expected.is_nan();
            assert!(is_same, "{flavour:?}, {}: `{body}` of {input:?} gave {found:e}, not {expected:e}", self.name);
        }
    }
}

#[test]
fn what_vulkan_only_approximates_is_exact_even_for_subnormals() {
    for kind in [HALF, BFLOAT, FLOAT, DOUBLE] {
        let check = |body, exact: fn([f64; 3]) -> f64| kind.assert_exact(Flavour::Shader, body, |it| Some(exact(it)));
        check("%r = fdiv T %x, %y", |[x, y, _]| x / y);
        check("%r = frem T %x, %y", |[x, y, _]| x % y);
        check("%r = call T @llvm.sqrt(T %x)", |[x, ..]| x.sqrt());
        check("%r = fneg T %x", |[x, ..]| -x);
        check("%r = call T @llvm.ldexp(T %x, i32 -13)", |[x, ..]| x / 8192.0);
        check("%r = call T @llvm.ldexp(T %x, i32 2147483647)", |[x, ..]| if x == 0.0 { x } else { x * f64::INFINITY });
    }
}

#[test]
fn fma_rounds_once() {
    let shaders = [HALF, BFLOAT, FLOAT, DOUBLE].map(|kind| (Flavour::Shader, kind));
    for (flavour, kind) in shaders.into_iter().chain([(Flavour::Kernel, BFLOAT)]) {
        kind.assert_exact(flavour, "%r = call T @llvm.fma(T %x, T %y, T %z)", |input| {
            // A product of zero or infinity is left to the device, which may flush a subnormal beside it.
            let may_flush = input.iter().any(|x| *x != 0.0 && x.abs() < kind.least_normal());
            (!may_flush || input[..2].iter().all(|x| *x != 0.0 && x.is_finite())).then(|| kind.multiply_add(input))
        });
    }
}

#[test]
fn a_kernels_remainder_is_exact() {
    for kind in [FLOAT, DOUBLE] {
        kind.assert_exact(Flavour::Kernel, "%r = frem T %x, %y", |[x, y, _]| Some(x % y));
    }
}

#[test]
fn a_double_is_rounded_to_a_half_once() {
    let body = "%h = fptrunc T %x to half\n%r = fpext half %h to T";
    DOUBLE.assert_exact(Flavour::Shader, body, |[x, ..]| (x.abs() >= HALF.least_normal()).then(|| HALF.round(x)));
}

#[test]
fn wide_numbers_are_rounded_to_bfloat_once() {
    // Each lies just above a tie, by less than a `float` can hold.
    let (integer, float) = ((1u64 << 40) + (1 << 32) + 1, 1.0 + 1.0 / 256.0 + 2f64.powi(-40));
    let cases = [
        ("uitofp i64 %x", integer, 0x5381),
        ("sitofp i64 %x", integer.wrapping_neg(), 0xd381),
        ("sitofp i64 %x", (integer - 1).wrapping_neg(), 0xd380),
        ("fptrunc double %d", float.to_bits(), 0x3f81),
        ("fptrunc double %d", 1e300f64.to_bits(), 0x7f80),
    ];
    for flavour in [Flavour::Kernel, Flavour::Shader] {
        for (conversion, input, expected) in cases {
            let body = format!(
                "%d = bitcast i64 %x to double\n%b = {conversion} to bfloat
                 %bits = bitcast bfloat %b to i16\n%r = zext i16 %bits to i64"
            );
            assert_eq!(run(flavour, "i64", &body, &[[input, 0, 0]]), [expected], "{conversion}");
        }
    }
}

#[test]
fn elementary_functions_take_every_argument() {
    type Function = fn(f64, f64) -> f64;
    let functions: [(&str, Function); 17] = [
        ("exp", |x, _| x.exp()),
        ("exp2", |x, _| x.exp2()),
        ("exp10", |x, _| 10f64.powf(x)),
        ("log", |x, _| x.ln()),
        ("log2", |x, _| x.log2()),
        ("log10", |x, _| x.log10()),
        ("sin", |x, _| x.sin()),
        ("cos", |x, _| x.cos()),
        ("tan", |x, _| x.tan()),
        ("asin", |x, _| x.asin()),
        ("acos", |x, _| x.acos()),
        ("atan", |x, _| x.atan()),
        ("sinh", |x, _| x.sinh()),
        ("cosh", |x, _| x.cosh()),
        ("tanh", |x, _| x.tanh()),
        ("pow", f64::powf),
        ("atan2", f64::atan2),
    ];
    let sizes =
        [0.0, 1e-20, 0.5, 1.0, 2.0, 3.0, 12.5, 89.0, 200.0, 16_777_215.0, 1e10, 1e25, 3e38, f32::INFINITY, f32::NAN];
    let values: Vec<u64> = sizes.into_iter().flat_map(|size| [size, -size]).map(|x| x.to_bits().into()).collect();
    let inputs: Vec<_> = values.iter().flat_map(|&x| values.iter().map(move |&y| [x, y, 0])).collect();
    for (name, function) in functions {
        let more = if matches!(name, "pow" | "atan2") { ", T %y" } else { "" };
        let results = run(Flavour::Shader, "float", &format!("%r = call T @llvm.{name}(T %x{more})"), &inputs);
        for (input, found) in inputs.iter().zip(results) {
            let ([x, y, _], found) = (input.map(FLOAT.decode), (FLOAT.decode)(found));
            let expected = FLOAT.round(function(x, y));
            let is_right = match expected.abs() {
                size if size.is_nan() => found.is_nan(),
                0.0 | f64::INFINITY => found.to_bits() == expected.to_bits(),
                size => (found - expected).abs() <= size * 1e-3 + FLOAT.least_normal(),
            };
            assert!(is_right, "{name}({x:e}, {y:e}) gave {found:e}, not {expected:e}");
        }
    }
}

#[test]
fn the_driver_may_not_rearrange_what_has_no_reassoc() {
    let float = |x: f32| u64::from(x.to_bits());
    for (body, x, expected) in [
        ("%s = fadd contract T %x, 8388608.0\n%r = fadd contract T %s, -8388608.0", 2.75, 3.0),
        ("%h = fptrunc T %x to half\n%r = fpext half %h to T", 1.0009, 1.000_976_6),
        ("%r = fadd T %x, 0.0", -0.0, 0.0),
        ("%p = fmul T %x, 0.0\n%n = fcmp uno T %p, %p\n%r = uitofp i1 %n to T", f32::INFINITY, 1.0),
        (
            "%i = bitcast T %x to i32\n%f = sitofp i32 %i to T\n%j = fptosi T %f to i32\n%r = bitcast i32 %j to T",
            1.000_001,
            1.0,
        ),
    ] {
        assert_eq!(run(Flavour::Shader, "float", body, &[[float(x), 0, 0]]), [float(expected)], "{body}");
    }
}

const ALL_KINDS: &str = "%q = fdiv FLAGS T %x, %y\n%m = frem FLAGS T %q, %z\n%i = fptosi T %m to i32\n%f = sitofp i32 %i to T
    %s = call T @llvm.sin(T %f)\n%p = call FLAGS T @llvm.pow(T %s, T %x)\n%r = call FLAGS T @llvm.fma(T %p, T %y, T %z)";

fn listing(flags: &str, attributes: &str, options: Options) -> String {
    let ir = program(Flavour::Shader, "float", &ALL_KINDS.replace("FLAGS", flags)).replace("ATTRIBUTES", attributes);
    disassemble(compile_with(&ir, options).words())
}

#[test]
fn fast_code_gains_no_instruction_and_no_requirement() {
    let mut fast_math = Options::default();
    fast_math.fast_math = true;
    let by_option = listing("", "", fast_math);
    assert_eq!(by_option.matches("OpCapability").count(), 1);
    assert_eq!(by_option.matches("OpExtInst ").count(), 3);
    assert!(!by_option.contains("NoContraction") && !by_option.contains("OpSelect"), "{by_option}");

    let by_clang = listing("reassoc nnan ninf nsz arcp afn", r#""no-signed-zeros-fp-math"="true""#, Options::default());
    assert_eq!(by_clang, by_option);
    assert_eq!(listing("nsz contract afn", r#""spvd.device-floats""#, Options::default()), by_option);
    let precise = listing("nsz afn", r#""spvd.device-floats""#, Options::default());
    assert_eq!(precise.lines().filter(|line| !line.ends_with("NoContraction")).count(), by_option.lines().count());
    assert_eq!(precise.matches("NoContraction").count(), 4);
}

#[test]
fn strict_floats_ask_for_the_controls_and_for_no_wider_integers() {
    let mut options = Options::default();
    options.target_env = Some("vulkan1.1".parse().unwrap());
    let listing = listing("", "", options);
    for expected in ["SPV_KHR_float_controls", "%main SignedZeroInfNanPreserve 32", "%main RoundingModeRTE 32"] {
        assert!(listing.contains(expected), "{expected}");
    }
    assert!(!listing.contains("Int64"));
}
