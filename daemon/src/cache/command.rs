//! `spvd cache`.

use std::io::{self, Write};

use spvd_client::Error;

use super::Cache;
use crate::{diagnostic, once, plan};

#[derive(clap::Args)]
pub struct CacheArguments {
    #[arg(value_enum, default_value_t)]
    action: Action,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
enum Action {
    /// Say where the cache is and how full
    #[default]
    Show,
    /// Remove every entry
    Clear,
}

pub fn run(CacheArguments { action, json }: CacheArguments) -> Result<(), Error> {
    let caller = once::caller()?;
    let limit = Cache::limit(&caller).map_err(Error::Usage)?;
    let cache = Cache::of(&caller);
    if let (Some(cache), Action::Clear) = (&cache, action) {
        let fault = |error| diagnostic::about(&cache.directory, format_args!("cannot clear the cache: {error}"));
        cache.clear().map_err(|error| plan::refused(fault(error)))?;
    }
    let (entries, size) = cache.as_ref().map(Cache::usage).unwrap_or_default();
    let text = match cache.as_ref().map(|cache| cache.directory.to_string_lossy()) {
        directory if json => {
            serde_json::json!({ "directory": directory, "entries": entries, "bytes": size.0, "limit": limit.0 })
                .to_string()
        }
        Some(directory) => format!("directory  {directory}\nentries    {entries}\nsize       {size} of {limit}"),
        None => "the cache is off".to_owned(),
    };
    let _ = writeln!(io::stdout(), "{text}");
    Ok(())
}
