//! How a cold build grows when one thing is made ten times larger: `cargo bench -p spvd-tests --bench growth`.

use std::{fs, path::Path, process::ExitCode, time::Instant};

use spvd_tests::tools;

/// Ten times the input may take this many times the time or memory. Caches make even linear work a little worse.
const MAX_FACTOR: f64 = 15.0;

/// A name, the usual size, and the items and entry-point body for a size. `$` stands for the variables' address space,
/// and `ENTRY` and `STAGE` for what stands before and after an entry point's name.
type Workload = (&'static str, usize, fn(usize) -> (String, String));

const WORKLOADS: [Workload; 8] = [
    ("functions", 2000, functions),
    ("blocks in a function", 4000, blocks),
    ("nested loops", 100, nested_loops),
    ("globals", 5000, globals),
    ("constant array length", 6000, constant_array),
    ("members of a shared struct", 1000, wide_struct),
    ("entry points of one library", 1000, entry_points),
    ("long-lived locals", 1000, locals),
];

fn repeat(count: usize, piece: impl Fn(usize) -> String) -> String {
    (0..count).map(piece).collect()
}

fn functions(count: usize) -> (String, String) {
    let function = |n| {
        format!("define i32 @f{n}(i32 %x) noinline {{\n%y = mul i32 %x, {n}\n%z = xor i32 %y, %x\nret i32 %z\n}}\n")
    };
    (repeat(count, function), repeat(count, |n| format!("%v{} = call i32 @f{n}(i32 %v{n})\n", n + 1)))
}

fn blocks(count: usize) -> (String, String) {
    let diamond = |n| {
        format!(
            "br label %if{n}\nif{n}:\n%c{n} = icmp ult i32 %v{n}, {n}\nbr i1 %c{n}, label %then{n}, label %end{n}
            then{n}:\n%t{n} = mul i32 %v{n}, 3\nbr label %end{n}
            end{n}:\n%v{} = phi i32 [ %v{n}, %if{n} ], [ %t{n}, %then{n} ]\n",
            n + 1
        )
    };
    (String::new(), repeat(count, diamond))
}

fn nested_loops(depth: usize) -> (String, String) {
    let enter = |n| format!("br label %head{n}\nhead{n}:\nstore volatile i32 {n}, ptr addrspace($) @state\n");
    let leave = |step| {
        let n = depth - 1 - step;
        format!(
            "%v{} = load volatile i32, ptr addrspace($) @state\n%c{n} = icmp eq i32 %v{0}, 0
            br i1 %c{n}, label %head{n}, label %exit{n}\nexit{n}:\n",
            step + 1
        )
    };
    (String::new(), repeat(depth, enter) + &repeat(depth, leave))
}

fn globals(count: usize) -> (String, String) {
    let step = |n| format!("%g{n} = load i32, ptr addrspace($) @g{n}\n%v{} = add i32 %v{n}, %g{n}\n", n + 1);
    (repeat(count, |n| format!("@g{n} = internal addrspace($) global i32 {n}\n")), repeat(count, step))
}

fn constant_array(length: usize) -> (String, String) {
    let table = format!(
        "@table = internal addrspace($) constant [{length} x i32] [i32 0{}]\n",
        repeat(length - 1, |n| format!(", i32 {n}"))
    );
    (
        table,
        format!(
            "%p = getelementptr i32, ptr addrspace($) @table, i32 %v0\n%v{length} = load i32, ptr addrspace($) %p\n"
        ),
    )
}

fn wide_struct(count: usize) -> (String, String) {
    let function = |n| {
        format!(
            "define i32 @f{n}(i32 %x) noinline {{
            %p = getelementptr %Wide, ptr addrspace($) @wide, i32 0, i32 {n}
            store i32 %x, ptr addrspace($) %p\nret i32 %x\n}}\n"
        )
    };
    let members = repeat(count - 1, |n| [", float", ", i32"][n % 2].to_owned());
    let wide = format!("%Wide = type {{ i32{members} }}\n@wide = internal addrspace($) global %Wide zeroinitializer\n");
    (wide + &repeat(count, function), functions(count).1)
}

fn entry_points(count: usize) -> (String, String) {
    let pair = |n| {
        format!(
            "define internal i32 @f{n}(i32 %x) noinline {{\n%y = call i32 @f{}(i32 %x)\nret i32 %y\n}}
            define ENTRY void @entry{n}() STAGE {{
            %y = call i32 @f{n}(i32 {n})\nstore i32 %y, ptr addrspace($) @state\nret void\n}}\n",
            n + 1
        )
    };
    let last = format!(
        "define internal i32 @f{count}(i32 %x) noinline {{\n%y = load i32, ptr addrspace($) @state\nret i32 %y\n}}\n"
    );
    (repeat(count, pair) + &last, format!("%v{count} = call i32 @f0(i32 %v0)\n"))
}

/// As an unoptimised front end leaves them.
fn locals(count: usize) -> (String, String) {
    let declare = |n| format!("%l{n} = alloca i32\nstore i32 %v0, ptr %l{n}\n");
    let branch = |n| {
        format!(
            "%c{n} = icmp ult i32 %v0, {n}\nbr i1 %c{n}, label %then{n}, label %end{n}
            then{n}:\nstore i32 1, ptr %l{n}\nbr label %end{n}\nend{n}:\n"
        )
    };
    let add = |n| format!("%w{n} = load i32, ptr %l{n}\n%v{} = add i32 %v{n}, %w{n}\n", n + 1);
    (String::new(), repeat(count, declare) + &repeat(count, branch) + &repeat(count, add))
}

fn module(shader: bool, size: usize, (items, body): (String, String)) -> String {
    let (convention, stage, space) = if shader {
        ("", r#""hlsl.shader"="compute" "hlsl.numthreads"="1,1,1""#, "10")
    } else {
        ("spir_kernel", "", "1")
    };
    let text = format!(
        "@state = internal addrspace($) global i32 1\n{items}define ENTRY void @main() STAGE {{
        %v0 = load i32, ptr addrspace($) @state\n{body}store i32 %v{size}, ptr addrspace($) @state\nret void\n}}\n"
    );
    text.replace('$', space).replace("ENTRY", convention).replace("STAGE", stage)
}

/// The least milliseconds of five builds, and the peak megabytes.
fn measure(input: &Path, output: &Path) -> [f64; 2] {
    let spvd = tools::programs().join("spvd");
    let arguments = ["build".as_ref(), input, "-o".as_ref(), output];
    let time = |_| {
        let start = Instant::now();
        tools::run(std::process::Command::new(&spvd).args(arguments));
        start.elapsed().as_secs_f64() * 1e3
    };
    let timed = tools::output(tools::command("time").args(["-f", "%M"]).arg(&spvd).args(arguments), b"");
    let kilobytes: f64 = String::from_utf8_lossy(&timed.stderr).trim().parse().expect("the build succeeds");
    [(0..5).map(time).fold(f64::INFINITY, f64::min), kilobytes / 1024.0]
}

/// Prints a row, and returns whether it is about linear.
fn report(name: &str, size: usize, [[time, memory], [more_time, more_memory]]: [[f64; 2]; 2]) -> bool {
    let (slower, larger) = (more_time / time, more_memory / memory);
    println!(
        "{name:36} {size:6} {time:8.1} {more_time:8.1} {slower:5.1}x {memory:7.1} {more_memory:7.1} {larger:5.1}x"
    );
    slower.max(larger) <= MAX_FACTOR
}

fn main() -> ExitCode {
    let folder = tempfile::tempdir().unwrap();
    let (input, output) = (folder.path().join("in.ll"), folder.path().join("out.spv"));
    println!("{:36} {:>6} {:>8} {:>8} {:>6} {:>7} {:>7}", "", "size", "ms", "ms 10x", "", "MB", "MB 10x");
    let mut holds = true;
    for (name, size, shape) in WORKLOADS {
        for (flavour, shader) in [("kernel", false), ("shader", true)] {
            let figures = [size, size * 10].map(|size| {
                fs::write(&input, module(shader, size, shape(size))).unwrap();
                measure(&input, &output)
            });
            holds &= report(&format!("{name}, {flavour}"), size, figures);
        }
    }
    let figures = [200, 2000].map(|modules| {
        let sources = folder.path().join(format!("project{modules}"));
        fs::create_dir(&sources).unwrap();
        (0..modules).for_each(|n| fs::write(sources.join(format!("{n}.ll")), module(true, 20, functions(20))).unwrap());
        measure(&sources, &folder.path().join("outputs"))
    });
    holds &= report("modules in a project", 200, figures);
    if holds { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
