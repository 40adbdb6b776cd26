//! Other compilers in a project: `produces = "spirv"`.

use serde_json::json;

use crate::support::{Outcome, Sandbox, message};

const VERTEX: &str = "#version 460\n#include \"scale.glsl\"\nlayout(location = 1) in vec4 p;\n\
                      void main() { gl_Position = p * SCALE; }\n";
const STAGES: [(&str, &str, &str); 12] = [
    ("geom", "geometry", "layout(points) in; layout(points, max_vertices = 1) out;"),
    ("tesc", "tessellation_control", "layout(vertices = 3) out;"),
    ("tese", "tessellation_evaluation", "layout(triangles) in;"),
    ("task", "task", "#extension GL_EXT_mesh_shader : require"),
    (
        "mesh",
        "mesh",
        "#extension GL_EXT_mesh_shader : require\nlayout(points, max_vertices = 1, max_primitives = 1) out;",
    ),
    ("rgen", "ray_generation", RAYS),
    ("rint", "intersection", RAYS),
    ("rahit", "any_hit", RAYS),
    ("rchit", "closest_hit", RAYS),
    ("rmiss", "miss", RAYS),
    ("rcall", "callable", RAYS),
    ("frag", "fragment", ""),
];
const RAYS: &str =
    "#extension GL_EXT_ray_tracing : require\nlayout(binding = 2) uniform accelerationStructureEXT scene;";

fn project() -> Sandbox {
    let here = Sandbox::with(&[("src/a.vert", VERTEX), ("headers/scale.glsl", "#define SCALE 2.0\n")]);
    here.run("spvd init").succeeds();
    here
}

#[test]
fn every_stage_is_built_reflected_and_named_apart() {
    let here = project();
    here.remove("spvd.toml");
    for (extension, _, declarations) in STAGES {
        here.write(&format!("src/a.{extension}"), format!("#version 460\n{declarations}\nvoid main() {{}}\n"));
    }
    here.run("spvd init").succeeds();
    let all = here.run("spvd build --validate --reflect -").succeeds().json();
    for (extension, stage, _) in STAGES {
        assert_eq!(all[format!("a.{extension}")]["entry_points"][0]["stage"], stage);
    }
    let vertex = &all["a.vert"]["entry_points"][0];
    assert!(
        vertex["builtins"].as_array().unwrap().contains(&json!("Position")) && vertex["inputs"][0]["location"] == 1
    );
    assert_eq!(all["a.rgen"]["bindings"][0]["kind"], "acceleration_structure");
    let direct = here.run("glslc --target-env=vulkan1.3 -Iheaders src/a.vert -o -").stdout;
    assert!(here.read("build/shaders/a.vert.spv") == direct);
}

#[test]
fn its_headers_are_watched_and_its_errors_located() {
    let here = project();
    let watch = here.start("spvd watch --json").once_ready();
    here.save("headers/scale.glsl", "#define SCALE 3.0\n");
    let event = watch.expect("built", "a.vert");
    assert!(event["changed"] == true && event["interface_changed"] == false, "{event}");
    here.save("headers/scale.glsl", "\nfloat broken = nothing;\n");
    let found = &watch.expect("failed", "a.vert")["diagnostics"][0];
    assert!(found["file"] == "headers/scale.glsl" && found["line"] == 2, "{found}");
    here.save("headers/scale.glsl", "#include \"absent.glsl\"\n");
    assert!(message(&watch.expect("failed", "a.vert")).contains("absent.glsl"));
    here.write("headers/absent.glsl", "#extension GL_NO_such : warn\n#define SCALE 2.0\n");
    assert_eq!(watch.expect("built", "a.vert")["warnings"][0]["file"], "headers/absent.glsl");
}

#[test]
fn every_form_and_strip_apply_to_it() {
    let here = project();
    let assembly =
        |more| here.run(&format!("spvd build src/a.vert -Iheaders -o - --emit asm --validate {more}")).succeeds();
    assert!(assembly("").text().contains("OpName") && !assembly("--strip").text().contains("OpName"));
}

#[test]
fn a_malformed_module_is_a_located_failure() {
    let source = project();
    let module = source.run("spvd build src/a.vert -Iheaders -o -").succeeds().stdout;
    let rule = "[frontend.raw]\ncommand = [\"cat\", \"{input}\"]\nproduces = \"spirv\"\n";
    let here = Sandbox::with(&[("spvd.toml", rule), ("lib.ll", "")]);
    let mut broken: Vec<Vec<u8>> = (0..module.len()).step_by(6).map(|length| module[..length].to_vec()).collect();
    broken.extend([b"not SPIR-V at all, but text".to_vec(), [&module[..], &[0; 4]].concat()]);
    broken.iter().enumerate().for_each(|(at, bytes)| here.write(&format!("src/{at}.raw"), bytes));
    let built =
        Outcome::of(&mut here.command("spvd build src -o out --manifest spvd.toml"), "").exits(1, " src/0.raw:1:1");
    assert_eq!(built.stderr.matches("is not a SPIR-V module").count(), broken.len());
    here.write("good.raw", module);
    here.run("spvd build good.raw").succeeds();
    here.run("spvd build good.raw lib.ll").exits(1, "cannot be linked");
}
