//! Kernels keep to OpenCL's environment, and poison stays within a `freeze`.

use spvd_queries::{Compiler, Options, Request};
use spvd_reflection::Type;
use spvd_tests::{
    compile, compile_with, disassemble,
    opencl::{Argument, Program},
    tools,
};

use super::{assert_refused, assert_shows, assert_values, run_ir};

fn options(env: &str) -> Options {
    let mut options = Options::default();
    options.target_env = Some(env.parse().unwrap());
    options
}

#[test]
fn the_host_passes_the_same_bytes_for_a_parameter_that_opencl_lacks() {
    let bytes: [u8; 16] = std::array::from_fn(|index| 0x81 + 2 * index as u8);
    for (param, size, read, expected) in [
        ("i1 zeroext %x", 1, "zext i1 %x to i32", 1),
        ("i24 %x", 4, "zext i24 %x to i32", 0x85_8381),
        ("i128 %x", 16, "lshr i128 %x, 96\n%s = trunc i128 %r to i32", 0x9f9d_9b99),
        ("[3 x i32] %x", 12, "extractvalue [3 x i32] %x, 2", 0x9795_9391),
        ("<8 x i1> %x", 1, "bitcast <8 x i1> %x to i8\n%s = zext i8 %r to i32", 0x81),
        ("<5 x i8> %x", 8, "extractelement <5 x i8> %x, i32 4\n%s = zext i8 %r to i32", 0x89),
        ("{ i1, i24 } %x", 8, "extractvalue { i1, i24 } %x, 1\n%s = zext i24 %r to i32", 0x8d_8b89),
        ("ptr byval([2 x i32]) %x", 8, "load i32, ptr %x", 0x8785_8381),
        ("ptr addrspace(4) byval(i32) %x", 4, "load i32, ptr addrspace(4) %x", 0x8785_8381u32),
    ] {
        let result = if read.contains("%s") { "%s" } else { "%r" };
        let module = compile(&format!(
            "define spir_kernel void @test(ptr addrspace(4) %out, {param}) {{
               %r = {read}\nstore i32 {result}, ptr addrspace(4) %out\nret void }}"
        ));
        let arguments = &module.reflection().entry_points[0].arguments;
        assert_eq!(arguments[1].size, size as u64, "{param}");
        assert!(matches!(arguments[0].ty, Type::Pointer { .. }));
        let mut found = [0u32];
        Program::new(module.words()).run(
            "test",
            &[1],
            None,
            &mut [Argument::buffer(&mut found), Argument::bytes(&bytes[..size])],
        );
        assert_eq!(found, [expected], "{param}");
    }
}

fn atomics(scope: &str, order: &str) -> String {
    format!(
        r#"@local = internal addrspace(3) global i32 undef
        declare spir_func i32 @_Z10atomic_addPU3AS3Vii(ptr addrspace(3), i32)
        declare spir_func void @_Z9mem_fencej(i32)
        define spir_kernel void @test(ptr addrspace(1) %p, i32 %flags) {{
          %a = atomicrmw add ptr addrspace(1) %p, i32 1 syncscope("{scope}") {order}
          %b = cmpxchg ptr addrspace(1) %p, i32 1, i32 2 syncscope("{scope}") {order} monotonic
          %c = call spir_func i32 @_Z10atomic_addPU3AS3Vii(ptr addrspace(3) @local, i32 1)
          call spir_func void @_Z9mem_fencej(i32 %flags)
          fence syncscope("singlethread") acquire
          ret void
        }}"#
    )
}

#[test]
fn scopes_and_orders_are_those_that_the_version_allows() {
    // Validating checks them.
    let fences = |scope, order, env| {
        disassemble(compile_with(&atomics(scope, order), options(env)).words()).matches("OpMemoryBarrier").count()
    };
    assert_eq!(fences("", "monotonic", "opencl1.2"), 2);
    assert_eq!(fences("singlethread", "monotonic", "opencl1.2"), 2);
    assert_eq!(fences("workgroup", "seq_cst", "opencl1.2"), 6);
    assert_eq!(fences("singlethread", "seq_cst", "opencl2.0"), 2);

    let (mut compiler, mut request) = (Compiler::new(), Request::new(["test.ll"]));
    compiler.set_source("test.ll", atomics("", "seq_cst"));
    request.options = options("opencl1.2");
    let refusal = &compiler.build(&request).result.unwrap_err()[0];
    assert!(refusal.message.contains("only within a work-group") && refusal.line == 5, "{refusal:?}");
}

#[test]
fn atomic_operations_on_private_memory_are_plain() {
    let ir = "define spir_kernel void @test(ptr addrspace(1) %out) {
      %own = alloca i32
      store atomic i32 5, ptr %own seq_cst, align 4
      %generic = addrspacecast ptr %own to ptr addrspace(4)
      %old = atomicrmw nand ptr addrspace(4) %generic, i32 6 seq_cst
      %pair = cmpxchg ptr %own, i32 -5, i32 %old seq_cst seq_cst
      %last = load atomic i32, ptr %own seq_cst, align 4
      store i32 %last, ptr addrspace(1) %out
      ret void
    }";
    assert!(!assert_shows(ir, &[]).contains("Atomic"));
    assert_eq!(run_ir(ir), [5]);
}

#[test]
fn a_driver_without_options_finds_its_atomics_for_generic_pointers() {
    let ir = "define spir_kernel void @test(ptr addrspace(4) %p) { atomicrmw add ptr addrspace(4) %p, i32 3 monotonic\nret void }";
    assert_eq!(run_ir(ir), [3]);
}

#[test]
fn calls_of_the_atomic_library_become_instructions() {
    let ir = "declare i16 @__atomic_sub_fetch_2(ptr addrspace(1), i16, i32)
    declare i32 @__sync_val_compare_and_swap_4(ptr addrspace(1), i32, i32)
    declare zeroext i1 @__atomic_compare_exchange_4(ptr addrspace(1), ptr addrspace(1), i32, i32, i32)
    declare void @__atomic_load(i64, ptr addrspace(1), ptr addrspace(1), i32)
    define spir_kernel void @test(ptr addrspace(1) %out) {
      %second = getelementptr i32, ptr addrspace(1) %out, i32 1
      %third = getelementptr i32, ptr addrspace(1) %out, i32 2
      %new = call i16 @__atomic_sub_fetch_2(ptr addrspace(1) %out, i16 2, i32 0)
      %wide = zext i16 %new to i32
      %done = call i1 @__atomic_compare_exchange_4(ptr addrspace(1) %out, ptr addrspace(1) %second, i32 9, i32 5, i32 2)
      %old = call i32 @__sync_val_compare_and_swap_4(ptr addrspace(1) %out, i32 %wide, i32 7)
      call void @__atomic_load(i64 4, ptr addrspace(1) %out, ptr addrspace(1) %third, i32 2)
      ret void
    }";
    assert_eq!(run_ir(ir), [7, 0xfffe, 7]);
    assert_refused(&ir.replace("load(i64 4", "load(i64 16"), "1, 2, 4 or 8 bytes");
}

#[test]
fn local_memory_of_no_length_is_refused() {
    for variable in ["external addrspace(3) global [0 x i32]", "internal addrspace(3) global [0 x i32] undef"] {
        let ir =
            format!("@l = {variable}\ndefine spir_kernel void @k() {{ store i32 1, ptr addrspace(3) @l\nret void }}");
        assert_refused(&ir, "local memory of no length");
    }
}

#[test]
fn a_vector_compute_function_stays_one() {
    let ir = r#"define spir_kernel void @k() "VCFunction" "VCSLMSize"="64" { ret void }"#;
    assert_shows(
        ir,
        &["%k VectorComputeFunctionINTEL", "%k SharedLocalMemorySizeINTEL 64", "SPV_INTEL_vector_compute"],
    );
}

#[test]
fn constant_memory_is_reached_through_a_generic_pointer() {
    let ir = r#"@table = internal addrspace(2) constant [2 x i32] [i32 3, i32 5]
    @held = internal addrspace(1) constant ptr addrspace(4) addrspacecast (ptr addrspace(2) @table to ptr addrspace(4))
    @format = internal addrspace(2) constant [1 x i8] zeroinitializer
    declare i32 @printf(ptr addrspace(2), ...)
    define internal i32 @second(ptr addrspace(4) %p) noinline {
      %at = getelementptr i32, ptr addrspace(4) %p, i32 1
      %value = load i32, ptr addrspace(4) %at
      ret i32 %value
    }
    define spir_kernel void @test(ptr addrspace(1) %out) {
      %p = load ptr addrspace(4), ptr addrspace(1) @held
      %a = call i32 @second(ptr addrspace(4) %p)
      %b = call i32 @second(ptr addrspace(4) addrspacecast (ptr addrspace(2) @table to ptr addrspace(4)))
      call i32 (ptr addrspace(2), ...) @printf(ptr addrspace(2) @format)
      %product = mul i32 %a, %b
      store i32 %product, ptr addrspace(1) %out
      ret void
    }"#;
    assert_eq!(run_ir(ir), [25]);
}

#[test]
fn a_variadic_function_with_a_body_gets_its_arguments() {
    let source = "static long take(__builtin_va_list *list) { return __builtin_va_arg(*list, long); }
    __attribute__((noinline)) static long sum(int count, ...) {
      __builtin_va_list list, again;
      __builtin_va_start(list, count);
      __builtin_va_copy(again, list);
      long total = count ? __builtin_va_arg(list, int) + 10 * __builtin_va_arg(again, int) : 0;
      while (count-- > 1) total += take(&list) * (long)__builtin_va_arg(list, double);
      __builtin_va_end(list);
      return total;
    }
    long both(void) { return sum(0) + sum(3, 2, 5000000000L, 2.0, 7L, 3.0); }";
    let kernel = "define spir_kernel void @test(ptr addrspace(1) %out) {
      %sum = call spir_func i64 @both()
      store i64 %sum, ptr addrspace(1) %out
      ret void
    }";
    for (name, target) in [("clang-19", "--target=spir64"), ("clang-23", "--target=spirv64")] {
        for level in ["-O0", "-O2"] {
            let mut clang = tools::command(name);
            let ir = tools::pipe(
                clang.args(["-x", "c", target, level, "-S", "-emit-llvm", "-o", "-", "-"]),
                source.as_bytes(),
            );
            let words: [u32; 2] = run_ir(&(String::from_utf8(ir).unwrap() + kernel));
            assert_eq!(bytemuck::cast::<_, u64>(words), 10_000_000_043, "{name} {level}");
        }
    }
}

#[test]
fn intrinsics_with_a_default_answer_give_it() {
    assert_values("", &[("__builtin_readcyclecounter()", 0), ("__builtin_readsteadycounter()", 0)]);
    assert_refused("define void @f() { call void @llvm.set.rounding(i32 0)\nret void }", "always rounds to nearest");
}

#[test]
fn no_promise_leads_to_a_freeze() {
    let listing = |body: &str| {
        let ir = format!(
            "define spir_kernel void @k(ptr addrspace(1) %p, i32 %i, float %x) {{ {body}\nret void }}
             define internal i32 @next(i32 %i) {{ %n = add nsw i32 %i, 1\nret i32 %n }}"
        );
        disassemble(compile_with(&ir, options("spv1.4")).words())
    };
    let sum = "%s = fadd nnan float %x, 1.0\n%n = add nsw i32 %i, 1\n";
    assert!(["NotNaN", "NoSignedWrap"].iter().all(|promise| listing(sum).contains(promise)));
    for frozen in [
        "%c = fptrunc float %s to half\n%f = freeze half %c\n%m = mul i32 %n, 3\n%g = freeze i32 %m",
        "store float %s, ptr addrspace(1) %p\nstore i32 %n, ptr addrspace(1) %p\n%l = load i32, ptr addrspace(1) %p\n%f = freeze i32 %l",
    ] {
        let listing = listing(&format!("{sum}{frozen}"));
        assert!(["NotNaN", "NoSignedWrap", "Volatile"].iter().all(|word| !listing.contains(word)), "{listing}");
    }
    assert!(listing("%n = call i32 @next(i32 %i)\n%f = freeze i32 %n").contains("Volatile"));
}

#[test]
fn an_index_keeps_nsw_where_the_target_can_say_it() {
    let ir = "define spir_kernel void @test(ptr addrspace(1) %p) {
      %i = load i32, ptr addrspace(1) %p
      %j = add nsw i32 %i, 1
      %v = mul nsw i32 %j, 7
      %wide = sext i32 %j to i64
      %at = getelementptr i32, ptr addrspace(1) %p, i64 %wide
      store i32 %v, ptr addrspace(1) %at
      ret void
    }";
    assert_eq!(run_ir(ir), [0, 7]);
    assert_eq!(assert_shows(ir, &["SPV_KHR_no_integer_wrap_decoration"]).matches("NoSignedWrap").count(), 1);
    let count = |env| disassemble(compile_with(ir, options(env)).words()).matches("NoSignedWrap").count();
    assert_eq!([count("opencl2.1"), count("spv1.4")], [0, 2]);
}
