//! The generic intrinsics that random programs do not reach. LLVM's `lli` says what each must compute.

use spvd_tests::{
    compile, disassemble,
    opencl::{self, Argument},
};

use crate::{
    differential::{
        oracle::{Batch, Flavour, Program, Row},
        rows,
    },
    values::{KERNEL, assert_refused, run_on},
};

/// Each body turns the `i64`s `%a`, `%b` and `%c` into `%r`.
fn assert_matches_llvm(flavours: &[Flavour], rows: &[Row], bodies: impl IntoIterator<Item = String>) {
    let program = |(index, body): (usize, String)| {
        // Tests run side by side, and a failure's input is saved under this name.
        let name = format!("{}.{index}", std::thread::current().name().unwrap().replace("::", "."));
        Program {
            ir: format!(
                "define internal i64 @{name}(i64 %a, i64 %b, i64 %c, ptr addrspace(BUFFER) %cell) {{\n{body}\nret i64 %r\n}}\n"
            ),
            name,
        }
    };
    assert_programs_match(flavours, rows, &bodies.into_iter().enumerate().map(program).collect::<Vec<_>>());
}

fn assert_programs_match(flavours: &[Flavour], rows: &[Row], programs: &[Program]) {
    let batch = Batch { programs, rows };
    let expected = batch.expected();
    let faults: Vec<String> = flavours.iter().flat_map(|&flavour| batch.faults(flavour, "-O0", &expected)).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

const BOTH: [Flavour; 2] = [Flavour::Kernel, Flavour::Shader];

/// Every pair of these numbers, as doubles in `%a` and `%b`, with a small integer in `%c`.
fn float_rows() -> Vec<Row> {
    let numbers = [0.0, -0.0, 1.0, -2.5, 0.5, 3.75, -1e10, 3e38, 255.5, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
    let pairs = numbers.iter().flat_map(|a| numbers.map(|b| (a.to_bits(), b.to_bits())));
    pairs.zip(0i64..).map(|((a, b), c)| [a, b, (c % 7 - 3) as u64]).collect()
}

/// For each float type `T`, a body in which `code` turns `%x` and `%y` into `%z`. All NaNs count as one.
fn on_floats(code: &str) -> [String; 3] {
    [("half", "fptrunc", "fpext"), ("float", "fptrunc", "fpext"), ("double", "bitcast", "bitcast")].map(
        |(ty, down, up)| {
            format!(
                "%da = bitcast i64 %a to double
            %db = bitcast i64 %b to double
            %x = {down} double %da to {ty}
            %y = {down} double %db to {ty}
            %n = trunc i64 %c to i32
            {}
            %dz = {up} {ty} %z to double
            %bits = bitcast double %dz to i64
            %nan = fcmp uno {ty} %z, 0.0
            %r = select i1 %nan, i64 -1, i64 %bits",
                code.replace('T', ty)
            )
        },
    )
}

#[test]
fn float_intrinsics_keep_their_special_cases() {
    let binary =
        ["minimum", "maximum", "minimumnum", "maximumnum"].map(|name| format!("%z = call T @llvm.{name}(T %x, T %y)"));
    let others = [
        "%m = call T @llvm.fabs(T %y)\n%s = call T @llvm.maxnum(T %m, T 1.0)\n%t = fneg T %s\n%z = call T @llvm.copysign(T %x, T %t)",
        "%p = call { T, T } @llvm.modf(T %x)\n%z = extractvalue { T, T } %p, 0",
        // Vulkan's `Trunc` need not keep the sign of a zero.
        "%p = call { T, T } @llvm.modf(T %x)\n%w = extractvalue { T, T } %p, 1\n%z = fadd T %w, 1.0",
        "%p = call { T, i32 } @llvm.frexp(T %x)\n%z = extractvalue { T, i32 } %p, 0",
        "%i = call i8 @llvm.fptosi.sat(T %x)\n%z = sitofp i8 %i to T",
        "%i = call i7 @llvm.fptoui.sat(T %x)\n%z = uitofp i7 %i to T",
        "%v = insertelement <2 x T> splat (T 1.0), T %x, i32 1\n%z = call T @llvm.vector.reduce.fadd(T %y, <2 x T> %v)",
        "%v = insertelement <5 x T> splat (T 1.0), T %x, i32 3\n%z = call T @llvm.vector.reduce.fminimum(<5 x T> %v)",
    ];
    let codes = binary.iter().map(String::as_str).chain(others);
    // `lli` has no `modf` on halves.
    let bodies = codes.flat_map(on_floats).filter(|body| !body.contains("modf(half"));
    assert_matches_llvm(&BOTH, &float_rows(), bodies);
}

#[test]
fn classes_and_exponents_are_read_from_the_bits() {
    let bodies = [("float", "trunc", "i32"), ("double", "bitcast", "i64")].into_iter().flat_map(|(ty, cut, int)| {
        let start = format!("%i = {cut} i64 %a to {int}\n%x = bitcast {int} %i to {ty}");
        let exponent = format!(
            "{start}\n%p = call {{ {ty}, i32 }} @llvm.frexp({ty} %x)\n%e = extractvalue {{ {ty}, i32 }} %p, 1
            %finite = call i1 @llvm.is.fpclass({ty} %x, i32 504)\n%w = sext i32 %e to i64\n%r = select i1 %finite, i64 %w, i64 0"
        );
        let masks = (0..10).map(|bit| 1 << bit).chain([3, 0x90, 0x264]);
        let class = move |mask| format!("{start}\n%is = call i1 @llvm.is.fpclass({ty} %x, i32 {mask})\n%r = zext i1 %is to i64");
        masks.map(class).chain([exponent])
    });
    let edges = |least_normal: u64, sign: u64| {
        let infinity = sign - least_normal;
        let magnitudes = [0, 1, least_normal - 1, least_normal, infinity - 1, infinity, infinity + 1, sign - 1];
        magnitudes.into_iter().flat_map(move |bits| [[bits, 0, 0], [bits | sign, 0, 0]])
    };
    assert_matches_llvm(&BOTH, &edges(1 << 23, 1 << 31).chain(edges(1 << 52, 1 << 63)).collect::<Vec<_>>(), bodies);
}

#[test]
fn powers_and_roundings_of_small_numbers_are_exact() {
    let codes = [
        "%z = call float @llvm.powi(float -2.0, i32 %n)",
        "%z = call float @llvm.powi(float %x, i32 3)",
        "%z = call float @llvm.powi(float %x, i32 0)",
        "%l = call i32 @llvm.lround(float %x)\n%k = add i32 %l, 99\n%z = sitofp i32 %k to float",
        "%l = call i64 @llvm.llrint(float %x)\n%k = add i64 %l, 99\n%z = sitofp i64 %k to float",
    ];
    let body = |code| {
        format!(
            "%top = ashr i64 %a, 59\n%n = trunc i64 %top to i32\n%f = sitofp i32 %n to float\n%x = fmul float %f, 0.5
            {code}\n%bits = bitcast float %z to i32\n%r = zext i32 %bits to i64"
        )
    };
    assert_matches_llvm(&BOTH, &rows(), codes.map(body));
}

#[test]
fn wide_integers_round_to_the_nearest_float() {
    // Each is a tie or one step beside it, with the deciding bit in the lowest limb.
    let body = |(ty, int, tie): (&str, &str, u32)| {
        format!(
            "%top = and i64 %a, 3\n%odd = or i64 %top, {}\n%wide = zext i64 %odd to i128\n%tie = shl i128 %wide, 70
            %step = srem i64 %b, 2\n%beside = sext i64 %step to i128\n%n = add i128 %tie, %beside
            %f = uitofp i128 %n to {ty}\n%bits = bitcast {ty} %f to {int}\n%w = zext {int} %bits to i65\n%r = trunc i65 %w to i64",
            1u64 << tie | 1
        )
    };
    assert_matches_llvm(&BOTH, &rows(), [("float", "i32", 24), ("double", "i64", 53)].map(body));
}

#[test]
fn halves_compute_what_64_bits_do() {
    let programs = ["add", "sub", "mul", "xor", "shl", "lshr", "ashr"].map(|op| {
        // Only a function that passes no `i64` is halved, and not one that shifts a product down.
        let right = if op.contains("sh") { "%amount" } else { "%y" };
        let other = if op == "mul" { "and i64 %z, -7" } else { "lshr i64 %z, 29" };
        let ir = format!(
            "define internal i64 @halves.{op}(i64 %a, i64 %b, i64 %c, ptr addrspace(BUFFER) %cell) {{
                %a32 = trunc i64 %a to i32
                %b32 = trunc i64 %b to i32
                %half = call i32 @halved.{op}(i32 %a32, i32 %b32)
                %r = zext i32 %half to i64
                ret i64 %r
            }}
            define internal i32 @halved.{op}(i32 %a, i32 %b) noinline {{
                %x = sext i32 %a to i64
                %low = zext i32 %b to i64
                %y = shl i64 %low, 7
                %amount = and i64 %low, 63
                %z = {op} i64 %x, {right}
                %other = {other}
                %less = icmp slt i64 %z, %y
                %below = icmp ule i64 %z, u0x123456789
                %either = xor i1 %less, %below
                %chosen = select i1 %either, i64 %other, i64 %z
                %r = trunc i64 %chosen to i32
                ret i32 %r
            }}\n"
        );
        Program { name: format!("halves.{op}"), ir }
    });
    assert_programs_match(&[Flavour::Shader], &rows(), &programs);
}

#[test]
fn lanes_go_where_llvm_puts_them() {
    // Each turns the `<8 x i8>`s `%x` and `%y`, the mask `%m` and the memory `%p`, which holds `%y`, into `%z`.
    let codes = [
        "%s = call <2 x i8> @llvm.vector.extract(<8 x i8> %y, i64 2)
        %z = call <8 x i8> @llvm.vector.insert(<8 x i8> %x, <2 x i8> %s, i64 4)",
        "%s = call { <4 x i8>, <4 x i8> } @llvm.vector.deinterleave2(<8 x i8> %x)
        %even = extractvalue { <4 x i8>, <4 x i8> } %s, 0\n%odd = extractvalue { <4 x i8>, <4 x i8> } %s, 1
        %z = call <8 x i8> @llvm.vector.interleave2(<4 x i8> %odd, <4 x i8> %even)",
        "%z = call <8 x i8> @llvm.masked.load(ptr %p, <8 x i1> %m, <8 x i8> %x)",
        "%z = call <8 x i8> @llvm.masked.expandload(ptr %p, <8 x i1> %m, <8 x i8> %x)",
        "call void @llvm.masked.store(<8 x i8> %x, ptr %p, <8 x i1> %m)\n%z = load <8 x i8>, ptr %p",
        "call void @llvm.masked.compressstore(<8 x i8> %x, ptr %p, <8 x i1> %m)\n%z = load <8 x i8>, ptr %p",
        "%z = call <8 x i8> @llvm.matrix.transpose(<8 x i8> %x, i32 2, i32 4)",
        "%s = call <4 x i8> @llvm.matrix.column.major.load(ptr %p, i64 5, i1 false, i32 2, i32 2)
        %z = call <8 x i8> @llvm.matrix.multiply(<8 x i8> %x, <4 x i8> %s, i32 4, i32 2, i32 2)",
        "%s = call <4 x i8> @llvm.matrix.multiply(<8 x i8> %x, <8 x i8> %y, i32 2, i32 4, i32 2)
        call void @llvm.matrix.column.major.store(<4 x i8> %s, ptr %p, i64 3, i1 false, i32 2, i32 2)
        %z = load <8 x i8>, ptr %p",
    ];
    let body = |code| {
        format!(
            "%p = alloca [8 x i8], align 8\nstore i64 %b, ptr %p\n%x = bitcast i64 %a to <8 x i8>\n%y = bitcast i64 %b to <8 x i8>
            %byte = trunc i64 %c to i8\n%m = bitcast i8 %byte to <8 x i1>\n{code}\n%r = bitcast <8 x i8> %z to i64"
        )
    };
    assert_matches_llvm(&BOTH, &rows(), codes.map(body));
}

#[test]
fn atomic_loops_lose_no_update() {
    let operations = [
        ("uinc_wrap", "i32 99", 0, 1000 % 100),
        ("udec_wrap", "i32 6", 0, 7 - 1000 % 7),
        ("usub_cond", "i32 7", 5000, 5000 % 7),
        ("usub_sat", "i32 7", 5000, 0),
        ("nand", "i32 -1", 5, 5),
        ("fadd", "float 0.5", 0, 500f32.to_bits()),
        ("fsub", "float 2.0", 0, (-2000f32).to_bits()),
        ("fmax", "float 3.0", 0, 3f32.to_bits()),
        ("fminimum", "float -0.0", 0, (-0f32).to_bits()),
    ];
    let update = |(index, (op, operand, ..)): (usize, &(&str, &str, u32, u32))| {
        format!(
            "%p{index} = getelementptr i32, ptr addrspace(1) %p, i32 {index}\natomicrmw {op} ptr addrspace(1) %p{index}, {operand} monotonic\n"
        )
    };
    let body: String = operations.iter().enumerate().map(update).collect();
    let module = compile(&format!("{KERNEL}define spir_kernel void @k(ptr addrspace(1) %p) {{\n{body}ret void\n}}"));
    let mut cells = operations.map(|row| row.2);
    opencl::run(module.words(), "k", 1000, &mut [Argument::buffer(&mut cells)]);
    assert_eq!(cells, operations.map(|row| row.3));
}

#[test]
fn narrow_atomics_leave_their_neighbours_alone() {
    let at = |index| format!("%p{index} = getelementptr i8, ptr addrspace(1) %p, i32 {index}\n");
    let ir = format!(
        "{KERNEL}define spir_kernel void @k(ptr addrspace(1) %p) {{
        {}
        atomicrmw add ptr addrspace(1) %p0, i8 1 monotonic
        atomicrmw min ptr addrspace(1) %p1, i8 -3 seq_cst
        atomicrmw fadd ptr addrspace(1) %p2, half 1.0 monotonic
        %outcome = cmpxchg ptr addrspace(1) %p5, i8 5, i8 50 release acquire
        %won = extractvalue {{ i8, i1 }} %outcome, 1
        %count = zext i1 %won to i8
        atomicrmw add ptr addrspace(1) %p4, i8 %count monotonic
        %seen = load atomic i8, ptr addrspace(1) %p5 acquire, align 1
        store atomic i8 %seen, ptr addrspace(1) %p7 release, align 1
        ret void
        }}",
        (0..8).map(at).collect::<String>()
    );
    let mut bytes = [0u8, 1, 0, 0, 4, 5, 6, 7];
    opencl::run(compile(&ir).words(), "k", 1000, &mut [Argument::buffer(&mut bytes)]);
    // The half 1000 is 0x63d0.
    assert_eq!(bytes, [(1000 % 256) as u8, -3i8 as u8, 0xd0, 0x63, 5, 50, 6, 50]);
}

#[test]
fn ldexp_takes_an_exponent_of_any_width() {
    let body = "%x = call <2 x float> @llvm.ldexp(<2 x float> splat (float 3.0), <2 x i64> <i64 4294967297, i64 -2>)
        store <2 x float> %x, ptr addrspace(1) %p
        %y = call float @llvm.ldexp(float 3.0, i8 -1)
        %third = getelementptr float, ptr addrspace(1) %p, i32 2
        store float %y, ptr addrspace(1) %third";
    let mut results = [0f32; 3];
    run_on("", body, bytemuck::cast_slice_mut(&mut results));
    assert_eq!(results, [f32::INFINITY, 0.75, 1.5]);
}

#[test]
fn a_trap_keeps_what_it_guards_from_running() {
    let panic = "define internal void @panic() noreturn {\ncall void @llvm.trap()\nunreachable\n}";
    for failure in ["call void @llvm.trap()", "call void @panic()", "call void @panic()\nbr label %end\nend:"] {
        let body = format!(
            "%byte = load i8, ptr addrspace(1) %p
            %bad = icmp eq i8 %byte, 1
            br i1 %bad, label %fail, label %go
            fail:
            {failure}
            unreachable
            go:
            store i8 9, ptr addrspace(1) %p"
        );
        for (before, after) in [(0, 9), (1, 1)] {
            let mut bytes = [before];
            run_on(panic, &body, &mut bytes);
            assert_eq!(bytes, [after], "{failure}");
        }
    }
}

#[test]
fn a_rounding_mode_is_kept_or_refused() {
    let ir = format!(
        r#"{KERNEL}define <5 x float> @f(<5 x double> %x) {{
        %y = call <5 x float> @llvm.experimental.constrained.fptrunc(<5 x double> %x, metadata !"round.upward", metadata !"fpexcept.strict")
        ret <5 x float> %y
        }}"#
    );
    assert_eq!(disassemble(compile(&ir).words()).matches("FPRoundingMode RTP").count(), 5);
    let sum = r#"%y = call float @llvm.experimental.constrained.fadd(float %x, float %x, metadata !"round.upward", metadata !"fpexcept.strict")"#;
    assert_refused("float %x", sum, "rounding mode `round.upward`");
}

#[test]
fn a_call_of_the_wrong_shape_is_refused() {
    assert_refused("i32 %x", "%y = call i32 @llvm.fshl(i32 %x, i32 %x)", "types that `llvm.fshl` takes");
    assert_refused("i32 %x", "%y = call i32 @llvm.uadd.with.overflow(i32 %x, i32 %x)", "types that");
    assert_refused("<4 x i8> %x", "%y = call <4 x i8> @llvm.matrix.transpose(<4 x i8> %x, i32 3, i32 2)", "no matrix");
    let nested = format!("%y = call float @llvm.{}sin(float %x)", "experimental.constrained.".repeat(2));
    assert_refused("float %x", &nested, "not supported");
    assert_refused("ptr %p", "call void @llvm.memset(ptr %p)", "types that `llvm.memset` takes");
}

#[test]
fn newer_intrinsics_give_the_values_of_the_language_reference() {
    const MASK: &str = "<4 x i1> <i1 false, i1 true, i1 true, i1 false>";
    const BYTES: &str = "<4 x i8> <i8 1, i8 2, i8 3, i8 4>";
    let cases = [
        ("i32 @llvm.clmul(i32 7, i32 5)", 27),
        ("i32 @llvm.pext(i32 43981, i32 61680)", 0xac),
        ("i32 @llvm.pdep(i32 172, i32 61680)", 0xa0c0),
        ("i32 @llvm.smul.fix(i32 -3, i32 2, i32 1)", -3),
        ("i32 @llvm.smul.fix.sat(i32 -2000000000, i32 8, i32 2)", i32::MIN),
        ("i32 @llvm.umul.fix.sat(i32 -1, i32 3, i32 1)", -1),
        ("i32 @llvm.sdiv.fix(i32 -3, i32 4, i32 1)", -2),
        ("i32 @llvm.udiv.fix.sat(i32 6, i32 2, i32 1)", 6),
        ("i32 @llvm.get.rounding()", 1),
        ("i32 @llvm.experimental.cttz.elts(MASK, i1 false)", 1),
        ("i32 @llvm.experimental.vector.extract.last.active(<4 x i32> <i32 5, i32 6, i32 7, i32 8>, MASK, i32 0)", 7),
        ("<4 x i8> @llvm.experimental.vector.compress(BYTES, MASK, <4 x i8> splat (i8 9))", 0x0909_0302),
        ("<32 x i1> @llvm.get.active.lane.mask(i32 -4, i32 -1)", 7),
        (
            "<2 x i16> @llvm.vector.partial.reduce.add(<2 x i16> <i16 1, i16 0>, <4 x i16> <i16 1, i16 2, i16 3, i16 4>)",
            0x0006_0005,
        ),
        (
            "<4 x i8> @llvm.vector.interleave4(<1 x i8> <i8 1>, <1 x i8> <i8 2>, <1 x i8> <i8 3>, <1 x i8> <i8 4>)",
            0x0403_0201,
        ),
        (
            "<2 x i16> @llvm.masked.udiv(<2 x i16> <i16 0, i16 9>, <2 x i16> <i16 0, i16 2>, <2 x i1> <i1 false, i1 true>)",
            0x0004_0000,
        ),
    ];
    let mut body = "%own = call elementtype({ i32, [2 x i32] }) ptr @llvm.structured.alloca()
        %member = call ptr (ptr, ...) @llvm.structured.gep(ptr elementtype({ i32, [2 x i32] }) %own, i32 1, i32 1)
        call void @llvm.experimental.memset.pattern(ptr %own, i32 11, i64 3, i1 false)
        %filled = load i32, ptr %member
        store i32 %filled, ptr addrspace(1) %out
        %pair = call { float, float } @llvm.sincospi(float -1001.5)
        %sine = extractvalue { float, float } %pair, 0
        %second = getelementptr i32, ptr addrspace(1) %out, i32 1
        store float %sine, ptr addrspace(1) %second\n"
        .to_owned();
    for (index, (call, _)) in (2..).zip(cases) {
        let (ty, call) = (call.split_once(" @").unwrap().0, call.replace("MASK", MASK).replace("BYTES", BYTES));
        body += &format!(
            "%r{index} = call {call}\n%p{index} = getelementptr i32, ptr addrspace(1) %out, i32 {index}
             store {ty} %r{index}, ptr addrspace(1) %p{index}, align 4\n"
        );
    }
    let module =
        spvd_tests::compile(&format!("define spir_kernel void @k(ptr addrspace(1) %out) {{ {body} ret void }}"));
    let mut found = vec![0; 2 + cases.len()];
    spvd_tests::opencl::run(module.words(), "k", 1, &mut [spvd_tests::opencl::Argument::buffer(&mut found)]);
    assert_eq!(found[..2], [11, 1f32.to_bits() as i32]);
    assert_eq!(found[2..], cases.map(|case| case.1));
}
