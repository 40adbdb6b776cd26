//! Buffer device addresses.

use spvd_queries::{Module, Options};
use spvd_tests::{
    compile, compile_with,
    vulkan::{self, Resources},
};

use super::{count, refusal, shader};

/// A shader whose `%base` is the address of a buffer, from its push constants.
fn with_base(globals: &str, body: &str) -> String {
    shader(&format!(
        "@push = external addrspace(13) global {{ ptr }}
         {globals}
         define void @main() #0 {{
         entry:
           %base = load ptr, ptr addrspace(13) @push
           {body}
           ret void
         }}"
    ))
}

/// Runs `groups` threads, and gives back the four words of binding 0.
fn run<T: bytemuck::Pod>(module: &Module, groups: u32, memory: &mut [T]) -> [u32; 4] {
    let mut io = [0; 4];
    vulkan::dispatch(module.words(), "main", [groups, 1, 1], Resources::new().storage(0, 0, &mut io).addressed(memory));
    io
}

#[test]
fn an_integer_becomes_a_pointer_on_every_version_of_vulkan() {
    let ir = shader(
        "@push = external addrspace(13) global { i64 }
         define void @main() #0 {
           %address = load i64, ptr addrspace(13) @push
           %base = inttoptr i64 %address to ptr addrspace(1)
           %id = call i32 @llvm.spv.thread.id.i32(i32 0)
           %end = getelementptr <2 x float>, ptr addrspace(1) %base, i32 2
           %back = sub i32 0, %id
           %at = getelementptr <2 x float>, ptr addrspace(1) %end, i32 %back
           %old = load <2 x float>, ptr addrspace(1) %at, align 4
           %new = fmul <2 x float> %old, <float 2.0, float -1.0>
           store <2 x float> %new, ptr addrspace(1) %at, align 4
           ret void
         }",
    );
    for (env, extensions) in [("vulkan1.1", 1), ("vulkan1.2", 0), ("vulkan1.3", 0)] {
        let mut options = Options::default();
        options.target_env = env.parse().ok();
        let (module, mut memory) = (compile_with(&ir, options), [1f32, 2.0, 3.0, 4.0, 5.0, 6.0]);
        run(&module, 2, &mut memory);
        assert_eq!(memory, [1.0, 2.0, 6.0, -4.0, 10.0, -6.0]);
        assert_eq!(count(&module, "SPV_KHR_physical_storage_buffer"), extensions);
        assert_eq!(count(&module, "Int8"), 0);
    }
}

#[test]
fn a_list_is_linked_and_walked_through_functions() {
    let functions = "%Node = type { ptr, i32 }
        define void @link(ptr %from, ptr %to) noinline {
          store ptr %to, ptr %from
          ret void
        }
        define i32 @digits(ptr %first) {
        entry:
          br label %test
        test:
          %node = phi ptr [ %first, %entry ], [ %next, %visit ]
          %sum = phi i32 [ 0, %entry ], [ %more, %visit ]
          %is_end = icmp eq ptr %node, null
          br i1 %is_end, label %done, label %visit
        visit:
          %whole = load %Node, ptr %node
          %next = extractvalue %Node %whole, 0
          %value = extractvalue %Node %whole, 1
          %shifted = mul i32 %sum, 10
          %more = add i32 %shifted, %value
          br label %test
        done:
          ret i32 %sum
        }";
    let body = "%second = getelementptr %Node, ptr %base, i64 1
        %third = getelementptr %Node, ptr %base, i64 2
        call void @link(ptr %base, ptr %third)
        call void @link(ptr %third, ptr %second)
        call void @link(ptr %second, ptr null)
        %id = call i32 @llvm.spv.thread.id.i32(i32 0)
        %first = getelementptr %Node, ptr %base, i32 %id
        %digits = call i32 @digits(ptr %first)
        call void @put(i32 %id, i32 %digits)
        %is_before = icmp ult ptr %second, %third
        %order = zext i1 %is_before to i32
        call void @put(i32 2, i32 %order)
        %from = ptrtoint ptr %base to i64
        %to = ptrtoint ptr %third to i64
        %distance = sub i64 %to, %from
        %bytes = trunc i64 %distance to i32
        call void @put(i32 3, i32 %bytes)";
    let mut nodes = [9u64, 1, 9, 2, 9, 3];
    // lavapipe crashes where all of a workgroup walks one list to null, with glslc's module too. So two threads differ.
    let module = compile(&with_base(functions, body).replace("1,1,1", "2,1,1"));
    assert_eq!(run(&module, 1, &mut nodes), [132, 2, 1, 32]);
    assert_eq!((nodes[0] - nodes[4], nodes[2]), (16, 0));
}

#[test]
fn addresses_are_kept_in_local_arrays_buffers_and_their_own_address_space() {
    let globals = "@kept = internal addrspace(10) global ptr addrspace(5349) null
        define void @write() noinline {
          %at = load ptr addrspace(5349), ptr addrspace(10) @kept
          store i32 3, ptr addrspace(5349) %at
          ret void
        }";
    let body = "%stack = alloca [4 x ptr]
        %zero = call i32 @get(i32 3)
        %top = getelementptr [4 x ptr], ptr %stack, i32 0, i32 %zero
        store ptr %base, ptr %top
        %popped = load ptr, ptr %stack
        store i32 1, ptr %popped

        %io = call WORDS @bind.words(i32 0, i32 0, i32 1, i32 0, ptr @io.name)
        %slot = call REF @at.words(WORDS %io, i32 0)
        %second = getelementptr i32, ptr %base, i32 1
        store volatile ptr %second, REF %slot
        %loaded = load volatile ptr, REF %slot
        store i32 2, ptr %loaded

        %third = getelementptr i32, ptr %base, i32 2
        %cast = addrspacecast ptr %third to ptr addrspace(5349)
        store ptr addrspace(5349) %cast, ptr addrspace(10) @kept
        call void @write()";
    let mut memory = [0u32; 3];
    run(&compile(&with_base(globals, body)), 1, &mut memory);
    assert_eq!(memory, [1, 2, 3]);
}

#[test]
fn atomics_count_and_push_onto_a_list() {
    // A counter and the head of a list, and then a node for each thread.
    let body = "%turn = atomicrmw add ptr %base, i32 1 monotonic
        %head = getelementptr ptr, ptr %base, i32 1
        %index = add i32 %turn, 2
        %node = getelementptr ptr, ptr %base, i32 %index
        br label %push
      push:
        %expected = phi ptr [ null, %entry ], [ %found, %push ]
        store ptr %expected, ptr %node
        %outcome = cmpxchg ptr %head, ptr %expected, ptr %node release monotonic
        %found = extractvalue { ptr, i1 } %outcome, 0
        %is_in = extractvalue { ptr, i1 } %outcome, 1
        br i1 %is_in, label %done, label %push
      done:";
    let (module, mut memory) = (compile(&with_base("", body)), [0u64; 18]);
    run(&module, 16, &mut memory);
    let mut links = memory[1..].to_vec();
    links.sort_unstable();
    assert_eq!((memory[0], links[0]), (16, 0));
    assert!(links[1..].array_windows().all(|[low, high]| high - low == 8), "each node is linked once: {links:?}");
    assert_eq!(count(&module, "0 Coherent"), 2, "the release must cover the plain store");
}

#[test]
fn any_type_moves_at_any_alignment() {
    let types =
        [("i8", 1), ("i24", 3), ("half", 2), ("double", 8), ("i128", 16), ("<3 x float>", 12), ("<5 x i16>", 10)];
    for (ty, size) in types.into_iter().chain([("<16 x i1>", 2), ("<{ i8, i32, [2 x i16] }>", 9)]) {
        for align in [1, 2, 4] {
            let body = format!(
                "%from = getelementptr i8, ptr %base, i32 {align}
                 %to = getelementptr i8, ptr %from, i32 32
                 %value = load {ty}, ptr %from, align {align}
                 store {ty} %value, ptr %to, align {align}"
            );
            let mut memory: [u8; 64] = std::array::from_fn(|at| at as u8);
            let mut expected = memory;
            expected.copy_within(align..align + size, align + 32);
            run(&compile(&with_base("", &body)), 1, &mut memory);
            assert_eq!(memory, expected, "{ty}, align {align}");
        }
    }
}

#[test]
fn bytes_are_copied_moved_and_set() {
    let body = "%zero = call i32 @get(i32 3)
        %five = add i32 %zero, 5
        %local = alloca [40 x i32]
        call void @llvm.memcpy.p0.p0.i32(ptr align 4 %local, ptr align 4 %base, i32 160, i1 false)
        %one = getelementptr i8, ptr %base, i32 1
        call void @llvm.memmove.p0.p0.i32(ptr %one, ptr %base, i32 %five, i1 false)
        %eight = getelementptr i8, ptr %base, i32 8
        call void @llvm.memset.p0.i32(ptr align 4 %eight, i8 -1, i32 %five, i1 false)
        %far = getelementptr i8, ptr %base, i32 160
        call void @llvm.memcpy.p0.p0.i32(ptr align 4 %far, ptr align 4 %local, i32 12, i1 false)";
    let mut memory: [u8; 176] = std::array::from_fn(|at| at as u8);
    let mut expected = memory;
    expected.copy_within(0..12, 160);
    expected.copy_within(0..5, 1);
    expected[8..13].fill(255);
    run(&compile(&with_base("", body)), 1, &mut memory);
    assert_eq!(memory, expected);
}

#[test]
fn an_address_that_is_only_passed_on_needs_no_device_feature() {
    let module = compile(&with_base("", "%low = ptrtoint ptr %base to i32\n call void @put(i32 0, i32 %low)"));
    assert_eq!(count(&module, "PhysicalStorageBuffer"), 0);
}

#[test]
fn a_variable_has_no_device_address() {
    let globals = "@private = internal global ptr null
        @placed = internal addrspace(5349) global i32 0";
    for (body, message) in [
        ("%local = alloca i32\n store ptr %local, ptr %base", "has no device address"),
        (
            "%p = addrspacecast ptr @private to ptr addrspace(5349)\n store i32 1, ptr addrspace(5349) %p",
            "has no device",
        ),
        ("store i32 1, ptr addrspace(5349) @placed", "no variable can lie"),
        ("store ptr %base, ptr @private", "the bytes of a pointer"),
    ] {
        let diagnostic = refusal(&with_base(globals, body));
        assert!(diagnostic.message.contains(message), "{diagnostic}");
    }
}
