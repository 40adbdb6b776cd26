//! Every overload that Clang's `opencl-c.h` declares gives a valid module that imports nothing.

use super::{clang, compile_c};

const FLAGS: [&str; 6] = ["-cl-std=CL3.0", "-cl-no-stdinc", "-Xclang", "-cl-ext=+all", "-include", "opencl-c.h"];
const QUALIFIERS: [&str; 6] = ["const", "volatile", "unsigned", "read_only", "write_only", "read_write"];

/// A parameter's type, without its name if it has one.
fn parameter_type(parameter: &str) -> String {
    let is_qualifier = |word: &&str| word.starts_with("__") || QUALIFIERS.contains(word);
    let mut words: Vec<&str> = parameter.split([' ', '*', '[']).filter(|word| !word.is_empty()).collect();
    words.truncate(words.iter().take_while(|word| is_qualifier(word)).count() + 1);
    let pointer = if parameter.contains('[') { " private *" } else { &"*"[..parameter.contains('*').into()] };
    words.join(" ") + pointer
}

/// A function that passes its parameters to the builtin, unless that is a vendor's.
fn caller(index: usize, declaration: &str) -> Option<String> {
    let mut parts = declaration.split("__attribute__((");
    let first = parts.next().into_iter();
    let plain: String = first.chain(parts.filter_map(|part| Some(part.split_once("))")?.1))).collect();
    let (head, parameters) = plain.trim().strip_suffix(')')?.split_once('(')?;
    let (result, name) = head.trim().rsplit_once([' ', '\n'])?;
    let parameters = parameters.split(',').map(str::trim).filter(|parameter| !matches!(*parameter, "" | "void"));
    let (declared, mut args): (Vec<_>, Vec<_>) =
        parameters.enumerate().map(|(n, text)| (format!("{} a{n}", parameter_type(text)), format!("a{n}"))).unzip();
    // A cluster's size must be constant, and so must the mipmap level of a write.
    if name.contains("clustered") {
        args[1 + usize::from(name.ends_with("rotate"))] = "4u".into();
    }
    if name.starts_with("write_image") && args.len() == 4 {
        args[2] = "0".into();
    }
    let is_vendors = ["intel_", "amd_", "arm_"].iter().any(|prefix| name.starts_with(prefix));
    (!is_vendors)
        .then(|| format!("{result} f{index}({}) {{ return {name}({}); }}\n", declared.join(","), args.join(",")))
}

#[test]
fn every_overload_of_opencl_c_compiles() {
    let header = clang(&[&FLAGS[..], &["-E", "-P"]].concat(), "");
    let header: String = header.lines().filter(|line| !line.starts_with('#')).flat_map(|line| [line, " "]).collect();
    let declarations = header.split(';').filter(|declaration| declaration.contains("overloadable"));
    let callers: Vec<String> = declarations.enumerate().filter_map(|(index, text)| caller(index, text)).collect();
    assert!(callers.len() > 12_000, "only {} overloads were found", callers.len());
    for batch in callers.chunks(2000) {
        compile_c(
            &[&FLAGS[..], &["-O0"]].concat(),
            &format!("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n{}", batch.concat()),
        );
    }
}
