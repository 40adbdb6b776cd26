//! Bevy shaders that [spvd](spvd_client) builds from HLSL, Rust or any other source, and reloads on each save.
//!
//! ```no_run
//! # use bevy_app::App;
//! # use bevy_asset::AssetPlugin as DefaultPlugins;
//! use bevy_spvd::SpvdPlugin;
//!
//! App::new().add_plugins((SpvdPlugin::new("spvd.toml", "shaders.pack"), DefaultPlugins::default())).run();
//! ```
//!
//! The module `post/blur.frag` is then the asset `spvd://post/blur.frag.spv`, wherever Bevy takes a shader's path.
#![warn(missing_docs)]

mod reload;
mod source;

use std::{io, path::PathBuf, sync::Arc};

use bevy_app::{App, First, Plugin};
use bevy_asset::{AssetApp, AssetServer, io::file::FileAssetReader};
use bevy_ecs::message::Message;
use reload::Reloader;
use source::Modules;
pub use spvd_client::{self as client, Config, Project, pack::Pack};

/// The name of the asset source.
pub const SOURCE: &str = "spvd";

/// Adds the asset source `spvd://`. As for any asset source, add it before `DefaultPlugins`.
#[derive(Debug)]
pub struct SpvdPlugin(Origin);

#[derive(Debug)]
enum Origin {
    Daemon(Box<Project>, Config),
    PackFile(PathBuf),
    Pack(Arc<Pack>),
}

/// One of the daemon's events, as for an overlay that shows errors. The plug-in logs them itself.
#[derive(Message, Clone, Debug)]
pub struct SpvdMessage(pub client::Event);

impl SpvdPlugin {
    /// Watches a manifest in a debug build, and reads its pack in a release build.
    ///
    /// Relative paths start where Bevy's `assets` folder lies.
    pub fn new(manifest: impl Into<PathBuf>, pack: impl Into<PathBuf>) -> Self {
        if cfg!(debug_assertions) {
            Self::watch(Project::manifest(FileAssetReader::get_base_path().join(manifest.into())))
        } else {
            Self::pack_file(pack)
        }
    }

    /// Has the user's daemon, which is started if need be, watch a project. Its target is `webgpu` unless the
    /// project's options name one.
    pub fn watch(project: Project) -> Self {
        Self::watch_with(project, Config::default())
    }

    /// As [`watch`](Self::watch), with the daemon that `config` names.
    pub fn watch_with(mut project: Project, config: Config) -> Self {
        project.options.target_env.get_or_insert_with(|| "webgpu".to_owned());
        Self(Origin::Daemon(Box::new(project), config))
    }

    /// Reads what `spvd build --target-env webgpu --pack FILE` wrote, with no daemon.
    pub fn pack_file(path: impl Into<PathBuf>) -> Self {
        Self(Origin::PackFile(FileAssetReader::get_base_path().join(path.into())))
    }

    /// Reads a pack that is open already, such as one from `include_bytes!`.
    pub fn pack(pack: Pack) -> Self {
        Self(Origin::Pack(Arc::new(pack)))
    }
}

impl Plugin for SpvdPlugin {
    fn build(&self, app: &mut App) {
        assert!(!app.world().contains_resource::<AssetServer>(), "add `SpvdPlugin` before `DefaultPlugins`");
        let modules = match &self.0 {
            Origin::Pack(pack) => Modules::Packed(pack.clone()),
            Origin::PackFile(path) => match Pack::open(path) {
                Ok(pack) => Modules::Packed(Arc::new(pack)),
                Err(error) => unavailable(format!("cannot open {}: {error}", path.display())),
            },
            Origin::Daemon(project, config) => match Reloader::new(project, config.clone()) {
                Ok(reloader) => {
                    let live = reloader.live.clone();
                    app.insert_resource(reloader).add_systems(First, reload::reload);
                    Modules::Live(live)
                }
                Err(error) => unavailable(format!("cannot watch the shaders: {error}")),
            },
        };
        app.add_message::<SpvdMessage>().register_asset_source(SOURCE, modules.into_source());
    }
}

fn unavailable(reason: String) -> Modules {
    Modules::Unavailable(Arc::new(io::Error::other(reason)))
}
