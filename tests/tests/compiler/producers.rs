//! One program, as each Clang writes it with and without optimisation and debug information, computes the same.

use spvd_queries::Options;
use spvd_tests::{
    compile_with, disassemble,
    opencl::{self, Argument},
    tools,
    vulkan::{self, Resources},
};

/// Both OpenCL C and HLSL: a heap sort, and then a stack machine that runs the sorted numbers as its code.
const PROGRAM: &str = "
struct Heap { uint count; uint items[8]; float scale; };
struct Machine { uint stack[4]; uint depth; uint2 tally; };

struct Heap sift(struct Heap heap, uint at) {
  for (uint child = 2 * at + 1; child < heap.count; at = child, child = 2 * at + 1) {
    if (child + 1 < heap.count && heap.items[child + 1] > heap.items[child]) child++;
    if (heap.items[at] >= heap.items[child]) break;
    uint larger = heap.items[child];
    heap.items[child] = heap.items[at];
    heap.items[at] = larger;
  }
  return heap;
}

struct Machine execute(struct Machine machine, uint code) {
  switch (code % 4) {
    case 0: machine.tally.x += code;
    case 1: machine.stack[machine.depth++ % 4] ^= code; break;
    case 2: if (machine.depth == 0) return machine; machine.tally.y += machine.stack[--machine.depth % 4]; break;
    default: machine.tally = machine.tally.yx * 3;
  }
  return machine;
}

uint digest(uint seed) {
  struct Heap heap = { 8, { 0, 0, 0, 0, 0, 0, 0, 0 }, 0.5f };
  for (uint i = 0; i < 8; i++) heap.items[i] = (seed = seed * 1664525 + 1013904223) >> 20;
  for (uint start = 4; start-- > 0;) heap = sift(heap, start);
  struct Machine machine = { { 1, 2, 3, 4 }, 0, { 5, 6 } };
  while (heap.count > 0) {
    machine = execute(machine, heap.items[0]);
    heap.items[0] = heap.items[--heap.count];
    heap = sift(heap, 0);
  }
  return machine.tally.x + 7 * machine.tally.y + (uint)(heap.scale * machine.stack[machine.depth % 4]);
}
";

const KERNEL: &str =
    "kernel void run(global uint *cells) { size_t i = get_global_id(0); cells[i] = digest(cells[i]); }";
const SHADER: &str = "[[vk::binding(0)]] RWStructuredBuffer<uint> cells;
[numthreads(1, 1, 1)] void main(uint3 id : SV_DispatchThreadID) { cells[id.x] = digest(cells[id.x]); }";

fn digest(mut seed: u32) -> u32 {
    let mut codes = [(); 8].map(|()| {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        seed >> 20
    });
    codes.sort();
    let (mut stack, mut depth, mut x, mut y) = ([1, 2, 3, 4], 0, 5, 6);
    for code in codes.into_iter().rev() {
        match code % 4 {
            0 | 1 => {
                x += if code % 4 == 0 { code } else { 0 };
                stack[depth % 4] ^= code;
                depth += 1;
            }
            2 if depth == 0 => {}
            2 => {
                depth -= 1;
                y += stack[depth % 4];
            }
            _ => (x, y) = (3 * y, 3 * x),
        }
    }
    x + 7 * y + stack[depth % 4] / 2
}

/// Compiles `entry` with each set of flags, and has `run` put the digest of each cell in its place.
fn check(clang: &str, language: &[&str], entry: &str, run: impl Fn(&[u32], &mut [u32])) {
    for flags in [&["-O0"][..], &["-O2"], &["-O0", "-g"], &["-O2", "-g"]] {
        let mut command = tools::command(clang);
        command.args(language).args(flags).args(["-w", "-S", "-emit-llvm", "-o", "-", "-"]);
        let ir = String::from_utf8(tools::pipe(&mut command, format!("{PROGRAM}{entry}").as_bytes())).unwrap();
        let mut options = Options::default();
        options.debug_lines = true;
        let (module, mut cells) = (compile_with(&ir, options), Vec::from_iter(0..32));
        assert_eq!(disassemble(module.words()).contains("OpLine"), flags.contains(&"-g"), "{clang} {flags:?}");
        run(module.words(), &mut cells);
        assert_eq!(cells, Vec::from_iter((0..32).map(digest)), "{clang} {flags:?}");
    }
}

#[test]
fn kernels_from_every_clang_compute_the_same() {
    for clang in ["clang-15", "clang-19", "clang-22", "clang-23"] {
        check(clang, &["-x", "cl", "--target=spir64"], KERNEL, |words, cells| {
            opencl::run(words, "run", cells.len(), &mut [Argument::buffer(cells)]);
        });
    }
}

#[test]
fn shaders_from_every_clang_that_has_them_compute_the_same() {
    let prelude = format!("-I{}", tools::workspace().join("docs/examples/shaders/prelude").display());
    let language = ["-x", "hlsl", "--target=spirv-unknown-vulkan1.3-compute", &prelude];
    for clang in ["clang-22", "clang-23"] {
        check(clang, &language, SHADER, |words, cells| {
            vulkan::dispatch(words, "main", [cells.len() as u32, 1, 1], Resources::new().storage(0, 0, cells));
        });
    }
}
