//! Times the way from saving an included header to the finished frame, and says where the time goes.
//!
//! This program sets up a scratch project, and runs itself there as the viewer.

use std::{env, fs, process::ExitCode, time::Instant};

use anyhow::{Result, bail};
use spvd_client::{Client, Project};
use spvd_tests::example::{Example, PATIENCE};
use spvd_viewer::{LiveShader, Offscreen, Reload};

const SAVES: usize = 41;
const VIEWER: &str = "viewer";

fn main() -> Result<ExitCode> {
    if env::args().nth(1).as_deref() == Some(VIEWER) {
        return measure().map(|()| ExitCode::SUCCESS);
    }
    let example = Example::copy();
    // A driver's cache on disk would hide its compile time from the second run on.
    let status = example.command(env::current_exe()?).arg(VIEWER).env("MESA_SHADER_CACHE_DISABLE", "true").status()?;
    Ok(if status.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn measure() -> Result<()> {
    let mut shader = LiveShader::watch(Client::connect()?, &Project::default(), "dusk")?;
    let mut screen = Offscreen::new(&shader, [960, 540])?;
    shader.reload(&mut screen.renderer, PATIENCE)?;
    let palette = fs::read_to_string("shaders/palette.hlsli")?;

    let mut samples = Vec::new();
    for save in 0..SAVES {
        fs::write("draft", palette.replace("0.52", &format!("0.6{save:02}")))?;
        let saved = Instant::now();
        fs::rename("draft", "shaders/palette.hlsli")?;
        let Some(Reload::Swapped { received, .. }) = shader.reload(&mut screen.renderer, PATIENCE)? else {
            bail!("the edited shader was not rebuilt");
        };
        screen.draw()?;
        let drawn = Instant::now();
        screen.draw()?;
        let [next_frame, built, driver, total] =
            [drawn.elapsed(), received - saved, drawn - received, drawn - saved].map(|time| time.as_secs_f64());
        samples.push([built, driver, total, next_frame]);
    }

    let parts = ["save to module, with Clang", "driver (pipeline and first frame)", "save to frame", "any later frame"];
    println!("{:<36}{:>8}{:>8}{:>8}  milliseconds over {SAVES} saves", "", "median", "least", "most");
    for (column, part) in parts.into_iter().enumerate() {
        let mut times: Vec<_> = samples.iter().map(|sample| sample[column] * 1e3).collect();
        times.sort_by(f64::total_cmp);
        println!("{part:<36}{:>8.1}{:>8.1}{:>8.1}", times[SAVES / 2], times[0], times[SAVES - 1]);
    }
    Ok(())
}
