//! What a module has besides its kernels' own code: constructors, aliases, weak symbols, vtables and traps.

use spvd_queries::{Compiler, Options, Request};
use spvd_tests::{
    compile_with,
    opencl::{Argument, Program},
    validate,
};

use super::{assert_refused, assert_shows, run_ir};

const CONSTRUCTED: &str = "@digits = internal addrspace(1) global i32 0
@ring = internal addrspace(2) constant { i32, ptr addrspace(2) } { i32 4, ptr addrspace(2) @other }
@other = internal addrspace(2) constant { i32, ptr addrspace(2) } { i32 9, ptr addrspace(2) @ring }
@llvm.global_ctors = appending global [2 x { i32, ptr, ptr }]
    [{ i32, ptr, ptr } { i32 65535, ptr @last, ptr null }, { i32, ptr, ptr } { i32 101, ptr @first, ptr null }]
@llvm.global_dtors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @last, ptr null }]
define internal void @append(i32 %digit) {
  %old = load i32, ptr addrspace(1) @digits
  %shifted = mul i32 %old, 10
  %new = add i32 %shifted, %digit
  store i32 %new, ptr addrspace(1) @digits
  ret void
}
define internal void @first() {
  %next = load ptr addrspace(2), ptr addrspace(2) getelementptr (i8, ptr addrspace(2) @ring, i32 8)
  %next.at = getelementptr i8, ptr addrspace(2) %next, i32 8
  %back = load ptr addrspace(2), ptr addrspace(2) %next.at
  %digit = load i32, ptr addrspace(2) %back
  call void @append(i32 %digit)
  ret void
}
define spir_kernel void @last() {
  call void @append(i32 2)
  ret void
}
define spir_kernel void @test(ptr addrspace(1) %out) {
  %digits = load i32, ptr addrspace(1) @digits
  store i32 %digits, ptr addrspace(1) %out
  ret void
}";

#[test]
fn constructors_run_by_priority_once_the_rings_of_variables_are_closed() {
    assert_shows(CONSTRUCTED, &[" Initializer", " Finalizer"]);
    assert_eq!(run_ir(CONSTRUCTED), [42]);
    let mut options = Options::default();
    (options.debug_lines, options.debug_info) = (true, true);
    compile_with(CONSTRUCTED, options);
}

#[test]
fn a_public_alias_is_exported() {
    let ir = "@twice = alias i32 (i32), ptr @double
    @inner = internal alias i32 (i32), ptr @double
    @data = internal addrspace(1) global i32 1
    @named = alias i32, ptr addrspace(1) @data
    define i32 @double(i32 %x) { %r = add i32 %x, %x\nret i32 %r }";
    let listing =
        assert_shows(ir, &[r#""twice" Export"#, r#""double" Export"#, r#"%data LinkageAttributes "named" Export"#]);
    assert!(!listing.contains("inner"));
}

const WEAK: &str = "@setting = extern_weak addrspace(1) global i32
@table = internal addrspace(1) constant ptr addrspace(1) @setting
@hooks = internal addrspace(1) constant ptr @hook
declare extern_weak i32 @hook()
define spir_kernel void @test(ptr addrspace(1) %out) {
entry:
  %setting = load ptr addrspace(1), ptr addrspace(1) @table
  %has_setting = icmp ne ptr addrspace(1) %setting, null
  %default = select i1 %has_setting, i32 2, i32 1
  %has_hook = icmp ne ptr @hook, null
  br i1 %has_hook, label %call, label %done
call:
  %hooked = call i32 @hook()
  %sum = add i32 %hooked, %default
  br label %done
done:
  %result = phi i32 [ %default, %entry ], [ %sum, %call ]
  store i32 %result, ptr addrspace(1) %out
  %listed = load ptr, ptr addrspace(1) @hooks
  %is_listed = icmp ne ptr %listed, null
  %next = getelementptr i32, ptr addrspace(1) %out, i32 1
  store i1 %is_listed, ptr addrspace(1) %next
  ret void
}";

fn run_linked(compiler: &mut Compiler, files: &[&str]) -> [u32; 2] {
    let (module, mut found) = (compiler.build(&Request::new(files.iter().copied())).result.unwrap(), [0; 2]);
    validate(module.words(), &module.target_env().to_string());
    Program::new(module.words()).run("test", &[1], None, &mut [Argument::buffer(&mut found)]);
    found
}

#[test]
fn a_weak_symbol_is_null_unless_a_linked_file_defines_it() {
    let mut compiler = Compiler::new();
    compiler.set_source("user.ll", WEAK);
    compiler.set_source("owner.ll", "@setting = addrspace(1) global i32 0\ndefine i32 @hook() { ret i32 40 }");
    assert_eq!(run_linked(&mut compiler, &["user.ll"]), [1, 0]);
    assert_eq!(run_linked(&mut compiler, &["user.ll", "owner.ll"]), [42, 1]);
}

#[test]
fn functions_have_addresses_while_nothing_can_call_through_them() {
    let ir = "@vtable = internal addrspace(1) constant [3 x ptr addrspace(4)] [ptr addrspace(4) addrspacecast (ptr @a to ptr addrspace(4)),
        ptr addrspace(4) addrspacecast (ptr @b to ptr addrspace(4)), ptr addrspace(4) addrspacecast (ptr @a to ptr addrspace(4))]
    define internal void @a() { ret void }
    declare void @b()
    define spir_kernel void @test(ptr addrspace(1) %out) {
      call void @llvm.memcpy(ptr addrspace(1) %out, ptr addrspace(1) @vtable, i64 24, i1 false)
      ret void
    }";
    let [a, _, b, _, again, _] = run_ir(ir);
    assert!(a != 0 && b != 0 && a != b && a == again);
    assert_refused(
        &ir.replace("      ret void\n    }", "call void @b()\nret void }"),
        "the imported `@b` might call it",
    );
}

const CALLER: &str = "declare i32 @checked(i32)
define internal i32 @between(i32 %x) noinline {
  %r = call i32 @checked(i32 %x)
  ret i32 %r
}
define spir_kernel void @test(ptr addrspace(1) %out) {
  %a = call i32 @between(i32 1)
  store i32 %a, ptr addrspace(1) %out
  %b = call i32 @between(i32 0)
  %next = getelementptr i32, ptr addrspace(1) %out, i32 1
  store i32 7, ptr addrspace(1) %next
  ret void
}";

const CHECKED: &str = "define i32 @checked(i32 %x) noinline {
  %fails = icmp eq i32 %x, 0
  br i1 %fails, label %fail, label %pass
fail:
  call void @llvm.trap()
  unreachable
pass:
  ret i32 %x
}";

#[test]
fn a_trap_ends_the_work_item_as_long_as_it_is_there() {
    let mut compiler = Compiler::new();
    compiler.set_source("caller.ll", CALLER);
    for (checked, expected) in
        [(CHECKED, [1, 0]), ("define i32 @checked(i32 %x) { ret i32 %x }", [1, 7]), (CHECKED, [1, 0])]
    {
        compiler.set_source("checked.ll", checked);
        assert_eq!(run_linked(&mut compiler, &["caller.ll", "checked.ll"]), expected);
    }
    let recursive = CHECKED.replace("ret i32 %x", "%r = call i32 @checked(i32 0)\nret i32 %r");
    assert_refused(&recursive, "it cannot be recursive");
}

#[test]
fn a_table_of_distances_from_itself_leads_to_its_targets() {
    let ir = "@answer = internal addrspace(1) constant i32 42
    @table = internal addrspace(1) constant [1 x i32] [i32 trunc (i64 sub (i64 ptrtoint (ptr addrspace(1) @answer to i64),
        i64 ptrtoint (ptr addrspace(1) @table to i64)) to i32)]
    define spir_kernel void @test(ptr addrspace(1) %out) {
      %at = call ptr addrspace(1) @llvm.load.relative.i32(ptr addrspace(1) @table, i32 0)
      %value = load i32, ptr addrspace(1) %at
      store i32 %value, ptr addrspace(1) %out
      ret void
    }";
    assert_eq!(run_ir(ir), [42]);
}
