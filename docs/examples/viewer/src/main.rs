//! The viewer's command line.

use std::{fs, io::BufWriter, path::PathBuf, time::Duration};

use anyhow::Result;
use clap::Parser;
use spvd_client::{Client, Project};
use spvd_viewer::{LiveShader, Offscreen, Reload};

/// Draws a fragment shader, and reloads it on every save.
#[derive(Parser)]
struct Arguments {
    /// The module to draw, such as `dusk` for dusk.hlsl
    module: String,
    /// Use this manifest, not the nearest spvd.toml
    #[arg(long, value_name = "FILE")]
    manifest: Option<PathBuf>,
    /// In pixels
    #[arg(long, num_args = 2, value_names = ["WIDTH", "HEIGHT"], default_values_t = [960, 540],
          value_parser = clap::value_parser!(u32).range(1..=4096))]
    size: Vec<u32>,
    /// Open no window: after each build, good or bad, write a PNG in this directory and print its path
    #[arg(long, value_name = "DIR")]
    headless: Option<PathBuf>,
    /// Exit after this many PNGs
    #[arg(long, value_name = "N", requires = "headless")]
    frames: Option<usize>,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let project = arguments.manifest.map(Project::manifest).unwrap_or_default();
    let mut shader = LiveShader::watch(Client::connect()?, &project, &arguments.module)?;
    let size = [arguments.size[0], arguments.size[1]];
    let Some(directory) = arguments.headless else { return spvd_viewer::show(shader, size) };

    fs::create_dir_all(&directory)?;
    let mut screen = Offscreen::new(&shader, size)?;
    for number in 0..arguments.frames.unwrap_or(usize::MAX) {
        if let Some(Reload::Kept(reason)) = shader.reload(&mut screen.renderer, Duration::MAX)? {
            eprintln!("{reason}");
        }
        let path = directory.join(format!("{number:04}.png"));
        let mut png = png::Encoder::new(BufWriter::new(fs::File::create(&path)?), size[0], size[1]);
        png.set_color(png::ColorType::Rgba);
        let mut png = png.write_header()?;
        png.write_image_data(screen.draw()?)?;
        png.finish()?;
        println!("{}", path.display());
    }
    Ok(())
}
