//! Bindings, layouts, counters and typed buffers, on each Vulkan version.

use spvd_queries::{Module, Options};
use spvd_tests::{
    compile, compile_with, tools,
    vulkan::{self, Resources},
};

use super::{CLANG_23, count, module, run, shader};

fn on_each_version(ir: &str) -> [Module; 4] {
    ["vulkan1.1", "vulkan1.2", "vulkan1.3", "vulkan1.4"].map(|env| {
        let mut options = Options::default();
        options.target_env = Some(env.parse().unwrap());
        compile_with(ir, options)
    })
}

fn bindings(module: &Module) -> Vec<(u32, u32, String)> {
    module.reflection().bindings.iter().map(|it| (it.set, it.binding, it.name.clone().unwrap_or_default())).collect()
}

const COUNTED: &str = r#"@a = private unnamed_addr constant [2 x i8] c"a\00"
@b = private unnamed_addr constant [2 x i8] c"b\00"
@unused = private unnamed_addr constant [7 x i8] c"unused\00"
define void @main() #0 {
  %b = call WORDS @implicit.words(i32 3, i32 0, i32 1, i32 0, ptr @b)
  %unused = call WORDS @implicit.words(i32 1, i32 0, i32 1, i32 0, ptr @unused)
  %idle = call COUNTER @llvm.spv.resource.counterhandlefromimplicitbinding.tspirv.buffer(WORDS %unused, i32 2, i32 0)
  %a = call WORDS @bind.words(i32 0, i32 2, i32 1, i32 0, ptr @a)
  %counter = call COUNTER @llvm.spv.resource.counterhandlefromimplicitbinding.tspirv.buffer(WORDS %b, i32 4, i32 0)
  %up = call i32 @llvm.spv.resource.updatecounter.tspirv.buffer(COUNTER %counter, i8 1)
  %down = call i32 @llvm.spv.resource.updatecounter.tspirv.buffer(COUNTER %counter, i8 -1)
  %again = call i32 @llvm.spv.resource.updatecounter.tspirv.buffer(COUNTER %counter, i8 -1)
  %a.length = call i32 @llvm.spv.resource.getdimensions.x.tspirv.buffer(WORDS %a)
  %b.length = call i32 @llvm.spv.resource.getdimensions.x.tspirv.buffer(WORDS %b)
  call void @put(i32 0, i32 %up)
  call void @put(i32 1, i32 %again)
  call void @put(i32 2, i32 %a.length)
  call void @put(i32 3, i32 %b.length)
  ret void
}
declare COUNTER @llvm.spv.resource.counterhandlefromimplicitbinding.tspirv.buffer(WORDS, i32, i32)
declare i32 @llvm.spv.resource.updatecounter.tspirv.buffer(COUNTER, i8)
declare i32 @llvm.spv.resource.getdimensions.x.tspirv.buffer(WORDS)"#;

fn counted() -> String {
    module(CLANG_23, &[("counter", r#"target("spirv.VulkanBuffer", i32, 12, 1)"#)], COUNTED)
}

#[test]
fn implicit_bindings_take_the_lowest_free_numbers_in_order() {
    for module in on_each_version(&counted()) {
        let expected = [(0, "io"), (2, "a"), (3, "b"), (4, "b.counter")];
        assert_eq!(bindings(&module), expected.map(|(binding, name)| (0, binding, name.to_owned())));
        let (mut io, mut a, mut b, mut counter) = ([0u32; 4], [0u32; 5], [0u32; 6], [10u32]);
        let resources = Resources::new().storage(0, 0, &mut io).storage(0, 2, &mut a).storage(0, 3, &mut b);
        vulkan::dispatch(module.words(), "main", [1; 3], resources.storage(0, 4, &mut counter));
        assert_eq!((io, counter), ([10, 9, 5, 6], [9]));
    }
}

#[test]
fn preserving_bindings_keeps_unused_resources_and_moves_no_other() {
    let mut options = Options::default();
    options.preserve_bindings = true;
    let mut expected = bindings(&compile(&counted()));
    expected.insert(1, (0, 1, "unused".to_owned()));
    let module = compile_with(&(counted() + "@push = external addrspace(13) global { i32, float }"), options);
    assert_eq!(bindings(&module), expected);
    assert_eq!(module.reflection().push_constants[0].size, 8);
}

#[test]
fn arrays_of_resources_ask_only_for_the_indexing_that_they_use() {
    let cases: [(&str, &str, &[&str]); 4] = [
        ("4", "2", &[]),
        ("4", "%i", &["StorageBufferArrayDynamicIndexing"]),
        ("4", "%sum", &["ShaderNonUniform", "StorageBufferArrayNonUniformIndexing"]),
        ("-1", "2", &["RuntimeDescriptorArray"]),
    ];
    for (length, index, expected) in cases {
        let ir = shader(&format!(
            "define void @main() #0 {{
  %i = call i32 @get(i32 0)
  %marked = call i32 @llvm.spv.resource.nonuniformindex(i32 %i)
  %sum = add i32 %marked, 1
  %h = call WORDS @bind.words(i32 1, i32 0, i32 {length}, i32 {index}, ptr null)
  %at = call REF @at.words(WORDS %h, i32 0)
  store i32 1, REF %at
  ret void
}}"
        ));
        let modules = on_each_version(&ir);
        let mut capabilities = modules[3].reflection().capabilities.clone();
        capabilities.retain(|capability| capability != "Shader");
        assert_eq!(capabilities, expected);
        assert!(modules[1].reflection().extensions.is_empty());
        assert_eq!(count(&modules[3], " NonUniform"), usize::from(index == "%sum"));
    }
}

/// A shader that copies element 0 of a buffer of `element` to element 1, through a local variable.
fn copier(element: &str) -> String {
    let handle = format!(r#"target("spirv.VulkanBuffer", [0 x {element}], 12, 1)"#);
    let text = format!(
        "define void @main() #0 {{
  %local = alloca [2 x {element}]
  %i = call i32 @llvm.spv.thread.id.i32(i32 0)
  %slot = getelementptr [2 x {element}], ptr %local, i32 0, i32 %i
  %h = call ITEMS @bind.items(i32 0, i32 0, i32 1, i32 0, ptr null)
  %from = call REF @at.items(ITEMS %h, i32 0)
  %to = call REF @at.items(ITEMS %h, i32 1)
  %value = load {element}, REF %from
  store {element} %value, ptr %slot
  %copy = load {element}, ptr %local
  store {element} %copy, REF %to
  ret void
}}"
    );
    module(CLANG_23, &[("items", &handle)], &text)
}

#[test]
fn packed_vectors_need_no_scalar_block_layout() {
    for element in ["<3 x float>", "{ i32, <2 x i32> }", "<{ i32, double }>"] {
        for module in on_each_version(&copier(element)) {
            let mut validator = tools::command("spirv-val");
            tools::pipe(validator.args(["--target-env", &module.target_env().to_string(), "-"]), module.bytes());
            assert_eq!(run(&module, [1, 2, 3, 0, 0, 0, 9]), [1, 2, 3, 1, 2, 3, 9]);
        }
    }
}

#[test]
fn narrow_members_ask_for_their_storage_capabilities() {
    let [oldest, .., newest] = on_each_version(&copier("{ i8, i8, half }"));
    assert_eq!(oldest.reflection().extensions, ["SPV_KHR_8bit_storage"]);
    assert!(newest.reflection().extensions.is_empty());
    assert_eq!(["StorageBuffer8BitAccess", "StorageBuffer16BitAccess"].map(|name| count(&newest, name)), [1, 1]);
    assert_eq!(run(&newest, [0x3c00_0201, 0]), [0x3c00_0201; 2]);
}

#[test]
fn a_byte_address_buffer_takes_atomic_operations_of_both_widths() {
    let module = compile(&shader(
        "define void @main() #0 {
  %h = call BYTES @bind.bytes(i32 0, i32 0, i32 1, i32 0, ptr null)
  %first = call REF @at.bytes(BYTES %h, i32 4)
  %offset = atomicrmw xchg REF %first, i32 1 monotonic
  %second = call REF @at.bytes(BYTES %h, i32 %offset)
  %old = atomicrmw add REF %second, i64 1 monotonic
  ret void
}",
    ));
    assert_eq!(run(&module, [0, 8, u32::MAX, 5]), [0, 1, 0, 6]);
    assert_eq!(count(&module, "Aliased"), 2);
    assert_eq!(module.reflection().bindings.len(), 1);
}

#[test]
fn a_float_in_a_buffer_takes_an_integer_exchange() {
    let handle = r#"target("spirv.VulkanBuffer", [0 x { i32, float }], 12, 1)"#;
    let text = "define void @main() #0 {
  %h = call ITEMS @bind.items(i32 0, i32 0, i32 1, i32 0, ptr null)
  %item = call REF @at.items(ITEMS %h, i32 1)
  %at = getelementptr i8, REF %item, i32 4
  %old = cmpxchg REF %at, i32 4, i32 9 monotonic monotonic
  ret void
}";
    assert_eq!(run(&compile(&module(CLANG_23, &[("items", handle)], text)), [1, 2, 3, 4]), [1, 2, 3, 9]);
}

/// A shader that runs `body` with `%at` pointing to a texel of a typed buffer.
fn texel_shader(image: &str, body: &str) -> Module {
    let text = format!(
        "define void @main() #0 {{
  %h = call TEXELS @bind.texels(i32 0, i32 0, i32 1, i32 0, ptr null)
  %at = call REF @at.texels(TEXELS %h, i32 3)
  {body}
  ret void
}}"
    );
    let [.., newest] = on_each_version(&module(CLANG_23, &[("texels", image)], &text));
    newest
}

#[test]
fn a_texel_is_read_only_when_a_store_leaves_some_channels() {
    let (one, four) =
        (r#"target("spirv.Image", float, 5, 2, 0, 0, 2, 3)"#, r#"target("spirv.Image", float, 5, 2, 0, 0, 2, 1)"#);
    for (image, reads) in [(one, 0), (four, 1)] {
        let module = texel_shader(image, "store float 1.0, REF %at");
        assert_eq!(["OpImageRead", "OpImageWrite"].map(|op| count(&module, op)), [reads, 1]);
    }
}

#[test]
fn signed_and_narrow_texels_are_converted() {
    let signed = r#"target("spirv.SignedImage", i32, 5, 2, 0, 0, 2, 24)"#;
    let module = texel_shader(signed, "%old = atomicrmw max REF %at, i32 -5 monotonic\nstore i32 %old, REF %at");
    assert_eq!(["OpImageTexelPointer", "OpAtomicSMax %int"].map(|op| count(&module, op)), [1, 1]);
    let narrow = r#"target("spirv.Image", half, 5, 2, 0, 0, 2, 7)"#;
    let module = texel_shader(narrow, "%old = load <2 x half>, REF %at\nstore <2 x half> %old, REF %at");
    assert_eq!(["OpTypeImage %float", "OpFConvert"].map(|op| count(&module, op)), [1, 2]);
}

#[test]
fn an_ordering_makes_writable_resources_coherent() {
    let handles = [
        ("texels", r#"target("spirv.Image", float, 5, 2, 0, 0, 2, 3)"#),
        ("fixed", r#"target("spirv.VulkanBuffer", [0 x float], 12, 0)"#),
    ];
    let cases = [
        ("store atomic i32 1, REF %flag release, align 4", 2),
        ("%seen = load atomic i32, REF %flag acquire, align 4", 2),
        ("fence syncscope(\"workgroup\") acq_rel", 2),
        ("call void @llvm.spv.device.memory.barrier()", 2),
        ("call void @llvm.spv.all.memory.barrier.with.group.sync()", 2),
        ("call void @llvm.spv.group.memory.barrier.with.group.sync()", 0),
        ("%old = atomicrmw add REF %flag, i32 1 monotonic", 0),
    ];
    for (ordering, coherent) in cases {
        let text = format!(
            "define void @order() {{
  %io = call WORDS @bind.words(i32 0, i32 0, i32 1, i32 0, ptr @io.name)
  %flag = call REF @at.words(WORDS %io, i32 1)
  {ordering}
  ret void
}}
define void @main() #0 {{
  %in = call FIXED @bind.fixed(i32 0, i32 1, i32 1, i32 0, ptr null)
  %out = call TEXELS @bind.texels(i32 0, i32 2, i32 1, i32 0, ptr null)
  %from = call REF @at.fixed(FIXED %in, i32 0)
  %to = call REF @at.texels(TEXELS %out, i32 0)
  %value = load float, REF %from
  store float %value, REF %to
  call void @put(i32 0, i32 1)
  call void @order()
  ret void
}}"
        );
        assert_eq!(count(&compile(&module(CLANG_23, &handles, &text)), " Coherent"), coherent, "{ordering}");
    }
}

#[test]
fn implicit_bindings_that_share_only_their_turn_are_no_aliases() {
    let module = compile(&shader(
        r#"@a = private unnamed_addr constant [2 x i8] c"a\00"
define void @main() #0 {
  %a = call WORDS @implicit.words(i32 0, i32 0, i32 1, i32 0, ptr @a)
  %b = call WORDS @implicit.words(i32 0, i32 0, i32 1, i32 0, ptr @io.name)
  %first = call REF @at.words(WORDS %a, i32 0)
  %second = call REF @at.words(WORDS %b, i32 0)
  store i32 1, REF %first
  store i32 2, REF %second
  ret void
}"#,
    ));
    assert_eq!(bindings(&module), [(0, 0, "a".to_owned()), (0, 1, "io".to_owned())]);
    assert_eq!(count(&module, "Aliased"), 0);
}
