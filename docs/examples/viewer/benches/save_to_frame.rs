//! Times the way from saving an included header to the finished frame, and says where the time goes.
//!
//! This program plays three parts. It sets up a scratch project, runs itself there as the viewer, and is also the
//! front-end command, which runs Clang and notes how long that took. Its own start counts against spvd.

use std::{
    env, fs,
    process::{Command, ExitCode},
    time::Instant,
};

use anyhow::{Result, bail};
use spvd_client::{Client, Project};
use spvd_tests::example::{Example, PATIENCE};
use spvd_viewer::{LiveShader, Offscreen, Reload};

const SAVES: usize = 41;
const FRONT_END_TIME: &str = "front-end-seconds";

fn main() -> Result<ExitCode> {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let status = match &arguments[..] {
        [part, program, rest @ ..] if part == "front-end" => {
            let started = Instant::now();
            let status = Command::new(program).args(rest).status()?;
            fs::write(FRONT_END_TIME, started.elapsed().as_secs_f64().to_string())?;
            status
        }
        [part] if part == "viewer" => return measure().map(|()| ExitCode::SUCCESS),
        _ => {
            let (example, program) = (Example::copy(), env::current_exe()?);
            example.edit("spvd.toml", "command = [", &format!("command = [{program:?}, \"front-end\","));
            // A driver's cache on disk would hide its compile time from the second run on.
            example.command(program).arg("viewer").env("MESA_SHADER_CACHE_DISABLE", "true").status()?
        }
    };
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
        let front_end: f64 = fs::read_to_string(FRONT_END_TIME)?.parse()?;
        samples.push([front_end, built - front_end, driver, total, next_frame]);
    }

    let parts = ["front end (Clang)", "spvd", "driver (pipeline and first frame)", "save to frame", "any later frame"];
    println!("{:<36}{:>8}{:>8}{:>8}  milliseconds over {SAVES} saves", "", "median", "least", "most");
    for (column, part) in parts.into_iter().enumerate() {
        let mut times: Vec<_> = samples.iter().map(|sample| sample[column] * 1e3).collect();
        times.sort_by(f64::total_cmp);
        println!("{part:<36}{:>8.1}{:>8.1}{:>8.1}", times[SAVES / 2], times[0], times[SAVES - 1]);
    }
    Ok(())
}
