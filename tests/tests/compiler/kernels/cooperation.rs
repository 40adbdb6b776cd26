//! The builtins through which work-items and kernels work together.

use spvd_queries::{Compiler, Request};
use spvd_tests::{
    compile_with,
    opencl::{self, Argument},
};

use super::{assert_values, clang, programs};

/// Runs `body` on one work-group of eight, whose `id`s are 0 to 7, and compares each one's `result`.
#[track_caller]
fn assert_results(body: &str, expected: [i32; 8]) {
    let source = format!(
        "kernel void test(global int *out, local int *shared, int zero) {{
            int id = get_local_id(0), result; {body} out[id] = result;
        }}"
    );
    for program in programs(&source) {
        let mut found = [10, 20, 30, 40, 50, 60, 70, 80];
        let arguments = &mut [Argument::buffer(&mut found), Argument::Local(64), Argument::value(&0)];
        program.run("test", &[8], Some(&[8]), arguments);
        assert_eq!(found, expected);
    }
}

#[test]
fn the_atomics_of_opencl_1_give_the_old_value() {
    assert_values(
        "global uint *bits = (global uint *)cell; global long *wide = (global long *)(cell + 2);",
        &[
            ("atomic_add(cell, 5)", 0),
            ("atomic_sub(cell, 7)", 5),
            ("atomic_max(bits, 3u)", 0xFFFF_FFFE),
            ("atomic_max(cell, 3)", -2),
            ("atomic_cmpxchg(cell, 4, 9)", 3),
            ("atomic_cmpxchg(cell, 3, 9)", 3),
            ("atomic_inc(cell)", 9),
            ("atom_xor(cell, 3)", 10),
            ("atomic_xchg(cell, 0)", 9),
            ("(atomic_xchg((global float *)cell, 1.0f), *cell)", 0x3F80_0000),
            ("(atom_dec(wide), *wide)", -1),
        ],
    );
}

#[test]
fn the_atomics_of_opencl_2_take_orders_and_scopes_at_run_time() {
    assert_values(
        "global atomic_int *object = (global atomic_int *)cell; atomic_init(object, 4); int expected = 3;
         global atomic_float *real = (global atomic_float *)(cell + 1); float guess = 1.5f;
         global atomic_flag *flag = (global atomic_flag *)(cell + 2);
         memory_order order = memory_order_acq_rel + zero; memory_scope scope = memory_scope_device + zero;",
        &[
            ("atomic_load(object)", 4),
            ("atomic_compare_exchange_strong(object, &expected, 8)", 0),
            ("expected", 4),
            ("atomic_compare_exchange_strong_explicit(object, &expected, 8, order, memory_order_acquire, scope)", 1),
            ("atomic_fetch_min_explicit(object, -1, order)", 8),
            ("atomic_fetch_min((global atomic_uint *)object, 6)", 0xFFFF_FFFF),
            ("atomic_exchange_explicit(object, 1, order, scope)", 6),
            ("(atomic_store(real, 1.5f), atomic_compare_exchange_strong(real, &guess, 7.0f))", 1),
            ("atomic_load_explicit(real, memory_order_acquire)", 7),
            ("atomic_flag_test_and_set(flag)", 0),
            ("atomic_flag_test_and_set(flag)", 1),
            ("(atomic_flag_clear(flag), atomic_flag_test_and_set(flag))", 0),
            ("(atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE + zero, order, scope), mem_fence(3), *cell)", 1),
        ],
    );
}

#[test]
fn barriers_order_local_memory() {
    assert_results(
        "shared[id] = id; barrier(CLK_LOCAL_MEM_FENCE); result = shared[7 - id];
         work_group_barrier(CLK_LOCAL_MEM_FENCE + zero, memory_scope_work_group + zero); shared[id] = 0;",
        [7, 6, 5, 4, 3, 2, 1, 0],
    );
}

#[test]
fn work_groups_reduce_scan_and_broadcast() {
    assert_results("result = work_group_scan_exclusive_add(id);", [0, 0, 1, 3, 6, 10, 15, 21]);
    assert_results(
        "result = work_group_reduce_min(id - 3) + 10 * (int)work_group_reduce_min((uint)id - 3)
            + 100 * work_group_broadcast((float)id, 5, 0) + 1000 * work_group_any(id == 2) + work_group_all(id);",
        [1497; 8],
    );
}

#[test]
fn sub_groups_reduce_shuffle_and_vote() {
    assert_results(
        "int lane = get_sub_group_local_id(), size = get_sub_group_size();
         result = (sub_group_scan_inclusive_add(1) == lane + 1) + 2 * (sub_group_broadcast(lane, 0) == 0)
            + 4 * (sub_group_reduce_max(lane) == size - 1) + 8 * (sub_group_shuffle(lane, size - 1 - lane) == size - 1 - lane)
            + 16 * (sub_group_ballot_bit_count(sub_group_ballot(1)) == size) + 32 * (sub_group_elect() == !lane);",
        [63; 8],
    );
}

#[test]
fn asynchronous_copies_count_in_their_own_elements() {
    assert_results(
        "event_t events[2] = { async_work_group_copy((local int2 *)shared, (global int2 *)out + 2, 2, 0),
            async_work_group_strided_copy(shared + 4, out, 4, 2, 0) };
         wait_group_events(2, events); result = shared[id]; barrier(CLK_GLOBAL_MEM_FENCE);",
        [50, 60, 70, 80, 10, 30, 50, 70],
    );
}

#[test]
fn events_can_be_selected() {
    assert_results(
        "event_t low = async_work_group_copy(shared, out + 4, 4, 0), high = async_work_group_copy(shared + 4, out, 4, 0);
         event_t first = zero ? low : high, second = zero ? high : low;
         wait_group_events(1, &first); wait_group_events(1, &second);
         result = shared[id]; barrier(CLK_GLOBAL_MEM_FENCE);",
        [50, 60, 70, 80, 10, 20, 30, 40],
    );
}

#[test]
fn opencl_1_gets_copies_but_no_group_functions() {
    let mut request = Request::new(["test.ll"]);
    request.options.target_env = "opencl1.2".parse().ok();
    let copy = "kernel void test(global int *out, local int *shared) {
        event_t event = async_work_group_copy(shared, out, 1, 0); wait_group_events(1, &event); out[1] = *shared;
    }";
    let module = compile_with(&clang(&["-S", "-emit-llvm", "-cl-std=CL1.2"], copy), request.options.clone());
    let mut found = [7, 0];
    opencl::run(module.words(), "test", 1, &mut [Argument::buffer(&mut found), Argument::Local(4)]);
    assert_eq!(found, [7, 7]);

    let mut compiler = Compiler::new();
    compiler.set_source("test.ll", clang(&["-S", "-emit-llvm"], "int f(int x) { return work_group_all(x); }"));
    assert!(compiler.build(&request).result.unwrap_err()[0].message.contains("`opencl2.0` allows it"));
}

#[test]
fn pipes_take_packets() {
    let source = "kernel void test(global int *out, write_only pipe int packets) {
        int value = 5;
        out[0] = write_pipe(packets, &value);
        reserve_id_t id = reserve_write_pipe(packets, 1);
        out[1] = is_valid_reserve_id(id);
        out[2] = write_pipe(packets, id, 0, &value);
        commit_write_pipe(packets, id);
        out[3] = get_pipe_num_packets(packets);
        out[4] = get_pipe_max_packets(packets);
    }
    kernel void drain(global int *out, read_only pipe int packets) {
        reserve_id_t id = work_group_reserve_read_pipe(packets, 1);
        read_pipe(packets, id, 0, out);
        work_group_commit_read_pipe(packets, id);
        out[1] = read_pipe(packets, out) < 0;
    }";
    for program in programs(source) {
        let mut found = [9; 5];
        program.run("test", &[1], None, &mut [Argument::buffer(&mut found), Argument::Pipe(8)]);
        assert_eq!(found, [0, 1, 0, 2, 8]);
    }
}

#[test]
fn kernels_enqueue_blocks() {
    let source = "kernel void test(global int *out, int factor) {
        queue_t queue = get_default_queue();
        clk_event_t done;
        void (^fill)(void) = ^{ out[get_global_id(0)] = factor * get_global_id(0); };
        out[4] = enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(4), 0, NULL, &done, fill);
        size_t sizes[2] = { 1, 1 };
        enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_2D(sizes), 1, &done, NULL,
            ^(local void *scratch) { *(local int *)scratch = out[3]; out[5] = *(local int *)scratch + 1; }, 4u);
        release_event(done);
        out[6] = get_kernel_work_group_size(fill) > 0;
        int (^triple)(int) = ^(int x) { return 3 * x; };
        out[7] = triple(factor);
    }";
    opencl::create_device_queue();
    for program in programs(source) {
        let mut found = [-1; 8];
        program.run("test", &[1], None, &mut [Argument::buffer(&mut found), Argument::value(&5)]);
        assert_eq!(found, [0, 5, 10, 15, 0, 16, 1, 15]);
    }
}

#[test]
fn a_compare_exchange_writes_what_it_expected_only_if_it_fails() {
    // The object is its own expected value, so a write on success would undo the exchange.
    assert_values(
        "global atomic_int *object = (global atomic_int *)cell; cell[0] = 3; cell[1] = 4;",
        &[
            ("atomic_compare_exchange_strong(object, cell, 9)", 1),
            ("cell[0]", 9),
            ("atomic_compare_exchange_strong(object, cell + 1, 5)", 0),
            ("cell[1]", 9),
        ],
    );
}
