use std::process::ExitCode;

use anyhow::Result;

use crate::build::Cache;
use crate::report;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Remove everything in it; the next build compiles the runtime again
    Clear,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let cache = Cache::lock()?;
    if let Some(Action::Clear) = args.action {
        cache.clear()?;
    }
    report::print(format_args!("{}\t{} MB\n", cache.root().display(), cache.size() / 1_000_000))
}
