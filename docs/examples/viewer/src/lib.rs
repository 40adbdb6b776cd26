//! Draws one fragment shader with Vulkan 1.3, and swaps it whenever spvd rebuilds it.
//!
//! The hot reload is all in this file. The rest is the Vulkan that any renderer already has.
#![allow(unsafe_code, reason = "Vulkan is a C API")]

mod gpu;
mod offscreen;
mod renderer;
mod window;

use std::time::{Duration, Instant};

use anyhow::{Result, bail};
pub use offscreen::Offscreen;
use renderer::Renderer;
use spvd_client::{Client, Event, Options, Project};
pub use window::show;

/// One module of a watched project.
pub struct LiveShader {
    client: Client,
    module: String,
    reported: bool,
}

/// What a save came to.
pub enum Reload {
    /// The renderer now draws this generation, whose words were `received` from the daemon then.
    Swapped { generation: u64, received: Instant },
    /// The renderer keeps its last good pipeline, for this reason.
    Kept(String),
}

impl LiveShader {
    pub fn watch(client: Client, project: &Project, module: &str) -> Result<Self> {
        client.watch(project)?;
        Ok(Self { client, module: module.to_owned(), reported: false })
    }

    /// The viewer's own vertex shader, compiled from memory.
    fn vertex_shader(&self) -> Result<Vec<u32>> {
        Ok(self.client.compile("screen.ll", include_str!("screen.ll"), &Options::default())?.words)
    }

    /// Takes events until one is about the shader, and acts on it. A frame loop passes no time to wait.
    pub fn reload(&mut self, renderer: &mut Renderer, wait: Duration) -> Result<Option<Reload>> {
        while let Some(event) = self.client.wait(wait) {
            let received = Instant::now();
            let reload = match event {
                Event::Built(update) if update.module == self.module => match renderer.swap(&update) {
                    Ok(()) => Reload::Swapped { generation: update.generation, received },
                    Err(reason) => Reload::Kept(format!("error: cannot draw `{}`: {reason}", self.module)),
                },
                // A broken manifest fails with no output.
                Event::Failed(failure) if failure.module == self.module || failure.output.as_os_str().is_empty() => {
                    Reload::Kept(failure.to_string())
                }
                Event::Ready if !self.reported => bail!("the project has no module `{}`", self.module),
                _ => continue,
            };
            self.reported = true;
            return Ok(Some(reload));
        }
        Ok(None)
    }
}
