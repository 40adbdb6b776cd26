//! From the daemon's events to Bevy's shaders.

use std::{collections::HashSet, error::Error, path::PathBuf, task::Waker};

use bevy_asset::{AssetPath, AssetServer, Assets};
use bevy_ecs::prelude::{MessageWriter, Res, ResMut, Resource};
use bevy_shader::Shader;
use naga::{
    front::spv,
    valid::{Capabilities, ValidationFlags, Validator},
};
use spvd_client::{Client, Config, Event, Project, Update};

use crate::{
    SOURCE, SpvdMessage,
    source::{self, EXTENSION, Live, State},
};

#[derive(Resource)]
pub struct Reloader {
    client: Client,
    pub live: Live,
    /// The modules whose assets may be older than their last good builds.
    outdated: HashSet<String>,
}

impl Reloader {
    pub fn new(project: &Project, config: Config) -> Result<Self, spvd_client::Error> {
        let client = Client::connect_with(config)?;
        client.watch(project)?;
        Ok(Self { client, live: Live::default(), outdated: HashSet::new() })
    }
}

pub fn reload(
    mut reloader: ResMut<Reloader>,
    server: Res<AssetServer>,
    shaders: Option<ResMut<Assets<Shader>>>,
    mut messages: MessageWriter<SpvdMessage>,
) {
    let Reloader { client, live, outdated } = &mut *reloader;
    let mut state = live.lock();
    let mut waiting = Vec::new();
    while let Some(event) = client.poll() {
        match &event {
            Event::Built(update) => outdated.extend(accept(update, &mut state).then(|| update.module.clone())),
            Event::Failed(failure) => {
                tracing::error!("{failure}");
                state.failed.insert(failure.module.clone());
            }
            Event::Ready => state.is_ready = true,
            _ => {}
        }
        waiting.append(&mut state.waiting);
        messages.write(SpvdMessage(event));
    }
    // An app with no renderer has no shaders.
    if let Some(mut shaders) = shaders {
        outdated.retain(|name| {
            let file = format!("{name}{EXTENSION}");
            let path = AssetPath::from_path_buf(PathBuf::from(&file)).with_source(SOURCE);
            let Some(handle) = server.get_handle::<Shader>(path) else { return false };
            // A load that is under way may yet bring older words, so it is let finish.
            let is_loading = server.load_state(&handle).is_loading();
            if !is_loading {
                let _ = shaders.insert(&handle, Shader::from_spirv(state.good[name].clone(), file));
            }
            is_loading
        });
    }
    drop(state);
    waiting.into_iter().for_each(Waker::wake);
}

/// Keeps a build as its module's last good one. Returns whether it replaces another.
fn accept(update: &Update, state: &mut State) -> bool {
    update.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
    let (name, bytes) = (&update.module, source::bytes(&update.words));
    if state.good.get(name) == Some(&bytes) {
        return false;
    }
    if let Err(error) = check(&bytes) {
        let causes = std::iter::successors(Some(&*error), |error| (*error).source()).map(ToString::to_string);
        tracing::error!("Bevy cannot load the shader `{name}`: {}", causes.collect::<Vec<_>>().join(": "));
        state.failed.insert(name.clone());
        return false;
    }
    let is_reload = state.good.insert(name.clone(), bytes).is_some();
    match (is_reload, update.interface_changed) {
        (true, true) => tracing::warn!("reloaded `{name}` with a new interface, which its pipelines must still fit"),
        (true, false) => tracing::info!("reloaded `{name}`"),
        (false, _) => {}
    }
    is_reload
}

/// Bevy quits if wgpu refuses a shader, and its naga can be older than the one that spvd asked.
fn check(bytes: &[u8]) -> Result<(), Box<dyn Error>> {
    let options = spv::Options { adjust_coordinate_space: false, ..spv::Options::default() };
    let module = spv::parse_u8_slice(bytes, &options)?;
    Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module).map_err(|it| it.into_inner())?;
    Ok(())
}
