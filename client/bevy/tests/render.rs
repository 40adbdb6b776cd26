//! A real Bevy app with no window, whose pixels follow what is saved. `tests/bevy` at the checkout's root runs this.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
    sync::{Arc, Mutex},
    thread,
    time::{Duration, Instant},
};

use bevy_app::{App, PluginsState, TaskPoolPlugin};
use bevy_asset::{AssetPlugin, AssetServer, Assets, Handle, LoadState};
use bevy_camera::{Camera3d, CameraPlugin, RenderTarget};
use bevy_core_pipeline::{
    CorePipelinePlugin,
    fullscreen_material::{FullscreenMaterial, FullscreenMaterialPlugin},
    tonemapping::{DebandDither, Tonemapping},
};
use bevy_ecs::prelude::*;
use bevy_image::{Image, ImagePlugin};
use bevy_render::{
    RenderPlugin,
    extract_component::ExtractComponent,
    gpu_readback::{Readback, ReadbackComplete},
    render_resource::{ShaderType, TextureFormat, TextureUsages},
    view::Msaa,
};
use bevy_shader::{Shader, ShaderRef};
use bevy_spvd::{Config, Project, SpvdMessage, SpvdPlugin, client::Event};
use bevy_window::{ExitCondition, WindowPlugin};
use tempfile::TempDir;

const PATIENCE: Duration = Duration::from_secs(240);
const ASSET: &str = "spvd://paint.spv";
const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];

/// Bevy binds it after a texture and a sampler.
#[derive(Component, ExtractComponent, ShaderType, Clone, Copy, Default)]
struct Paint {
    brightness: f32,
}

impl FullscreenMaterial for Paint {
    fn fragment_shader() -> ShaderRef {
        ASSET.into()
    }
}

/// A project whose shader paints the colour that one small file gives.
struct Shaders {
    folder: TempDir,
    colour_file: &'static str,
    colour_text: fn(&str) -> String,
}

impl Shaders {
    fn hlsl() -> Self {
        let shader = "#include \"colour.hlsli\"\ncbuffer Paint : register(b2) { float brightness; };\n\
                      float4 main(float2 uv : TEXCOORD0) : SV_Target { return float4(COLOUR * brightness, 1); }\n";
        let text = |colour: &str| format!("#define COLOUR float3({colour})\n");
        Self::new("paint.frag.hlsl", "colour.hlsli", text, &[("paint.frag.hlsl", shader)])
    }

    fn rust() -> Self {
        let library = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("std");
        let manifest = format!(
            "[package]\nname = \"paint\"\nedition = \"2024\"\n[workspace]\n\
             [dependencies]\nspirv-std = {{ package = \"spvd-std\", path = {library:?} }}\n"
        );
        let shader = "#![no_std]\nmod colour;\nuse spirv_std::{glam::{Vec3, Vec4}, spirv};\n\
            #[repr(C)] pub struct Paint { brightness: f32 }\n\
            #[spirv(fragment)]\n\
            pub fn paint(#[spirv(uniform, descriptor_set = 0, binding = 2)] paint: &Paint, out: &mut Vec4) {\n\
                *out = (Vec3::from(colour::COLOUR) * paint.brightness).extend(1.0);\n}\n";
        let text = |colour: &str| format!("pub const COLOUR: [f32; 3] = [{colour}];\n");
        let files = [("paint/Cargo.toml", &*manifest), ("paint/src/lib.rs", shader)];
        Self::new("paint/Cargo.toml", "paint/src/colour.rs", text, &files)
    }

    fn new(source: &str, colour_file: &'static str, colour_text: fn(&str) -> String, files: &[(&str, &str)]) -> Self {
        let shaders = Self { folder: tempfile::tempdir().unwrap(), colour_file, colour_text };
        let manifest = format!("out-dir = \"out\"\n[[module]]\nsources = [\"{source}\"]\nname = \"paint\"\n");
        for (name, text) in files.iter().chain([&("spvd.toml", &*manifest)]) {
            fs::create_dir_all(shaders.path(name).parent().unwrap()).unwrap();
            fs::write(shaders.path(name), text).unwrap();
        }
        shaders
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn save(&self, colour: &str) {
        fs::write(self.path(self.colour_file), (self.colour_text)(colour)).unwrap();
    }

    fn config(&self) -> Config {
        let mut config = Config::default();
        (config.socket, config.daemon) = (Some(self.path("run/socket")), Some(program("spvd")));
        config
    }
}

impl Drop for Shaders {
    fn drop(&mut self) {
        let _ = Command::new(program("spvctl")).arg("stop").env("SPVD_SOCKET", self.path("run/socket")).status();
    }
}

fn program(name: &str) -> PathBuf {
    Path::new(&env::var_os("SPVD_BIN").expect("run `tests/bevy`, which sets SPVD_BIN")).join(name)
}

struct Game {
    app: App,
    pixel: Arc<Mutex<[u8; 4]>>,
    errors: Vec<String>,
}

impl Game {
    fn new(plugin: SpvdPlugin) -> Self {
        let _ = tracing_subscriber::fmt().with_test_writer().try_init();
        let mut app = App::new();
        app.add_plugins((
            plugin,
            TaskPoolPlugin::default(),
            bevy_diagnostic::FrameCountPlugin,
            bevy_time::TimePlugin,
            bevy_transform::TransformPlugin,
            WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..Default::default() },
            AssetPlugin::default(),
            RenderPlugin { synchronous_pipeline_compilation: true, ..Default::default() },
            ImagePlugin::default(),
            bevy_mesh::MeshPlugin,
            CameraPlugin,
            CorePipelinePlugin,
            FullscreenMaterialPlugin::<Paint>::default(),
        ));
        while app.plugins_state() == PluginsState::Adding {
            thread::sleep(Duration::from_millis(10));
        }
        app.finish();
        app.cleanup();

        let world = app.world_mut();
        let mut image = Image::new_target_texture(64, 64, TextureFormat::Rgba8UnormSrgb, None);
        image.texture_descriptor.usage |= TextureUsages::COPY_SRC;
        let image = world.resource_mut::<Assets<Image>>().add(image);
        let plain = (Msaa::Off, Tonemapping::None, DebandDither::Disabled);
        world.spawn((Camera3d::default(), RenderTarget::from(image.clone()), plain, Paint { brightness: 1.0 }));
        let pixel = Arc::new(Mutex::new([0; 4]));
        let seen = pixel.clone();
        let note = move |frame: On<ReadbackComplete>| seen.lock().unwrap().copy_from_slice(&frame.data[..4]);
        world.spawn(Readback::texture(image)).observe(note);
        Self { app, pixel, errors: Vec::new() }
    }

    fn pixel(&self) -> [u8; 4] {
        *self.pixel.lock().unwrap()
    }

    fn frame(&mut self) {
        self.app.update();
        assert_eq!(self.app.should_exit(), None);
        for SpvdMessage(event) in self.app.world_mut().resource_mut::<Messages<SpvdMessage>>().drain() {
            if let Event::Failed(failure) = event {
                self.errors.push(failure.to_string());
            }
        }
        thread::sleep(Duration::from_millis(20));
    }

    #[track_caller]
    fn run_until(&mut self, is_so: impl Fn(&Self) -> bool) {
        let deadline = Instant::now() + PATIENCE;
        while !is_so(self) {
            assert!(Instant::now() < deadline, "the pixel is {:?}, after the errors {:#?}", self.pixel(), self.errors);
            self.frame();
        }
    }
}

fn pixels_follow_saves(shaders: Shaders) {
    shaders.save("broken_at_first");
    let mut game = Game::new(SpvdPlugin::watch_with(Project::manifest(shaders.path("spvd.toml")), shaders.config()));
    game.run_until(|game| game.errors.iter().any(|error| error.contains("broken_at_first")));
    for (colour, pixel) in [("1.0, 0.0, 0.0", RED), ("0.0, 1.0, 0.0", GREEN)] {
        shaders.save(colour);
        game.run_until(|game| game.pixel() == pixel);
    }

    shaders.save("broken_later");
    game.run_until(|game| game.errors.iter().any(|error| error.contains("broken_later")));
    for _ in 0..10 {
        game.frame();
        assert_eq!(game.pixel(), GREEN);
    }
    shaders.save("0.0, 0.0, 1.0");
    game.run_until(|game| game.pixel() == BLUE);
}

#[test]
fn pixels_follow_saves_of_hlsl() {
    pixels_follow_saves(Shaders::hlsl());
}

#[test]
fn pixels_follow_saves_of_rust() {
    pixels_follow_saves(Shaders::rust());
}

#[test]
fn a_pack_needs_no_daemon_and_no_sources() {
    let (shaders, shipped) = (Shaders::hlsl(), tempfile::NamedTempFile::new().unwrap().into_temp_path());
    shaders.save("0.0, 1.0, 0.0");
    let mut build = Command::new(program("spvd"));
    build.args(["build", "--target-env", "webgpu", "--pack"]).arg(&shipped).current_dir(shaders.path(""));
    assert!(build.status().unwrap().success());
    drop(shaders);
    Game::new(SpvdPlugin::pack_file(&shipped)).run_until(|game| game.pixel() == GREEN);
}

#[test]
fn a_missing_pack_is_the_error_of_each_load() {
    let mut game = Game::new(SpvdPlugin::pack_file("nowhere.pack"));
    let server = game.app.world().resource::<AssetServer>().clone();
    let shader: Handle<Shader> = server.load(ASSET);
    game.run_until(|_| server.load_state(&shader).is_failed());
    let LoadState::Failed(error) = server.load_state(&shader) else { unreachable!() };
    assert!(error.to_string().contains("nowhere.pack"), "{error}");
}
