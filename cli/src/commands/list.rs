use std::process::ExitCode;

use anyhow::{Result, bail};
use pipesmith_codegen::diagnostic::quoted_list;
use pipesmith_codegen::reference::{self, Listing};

use crate::report;

#[derive(clap::Args)]
pub struct Args {
    /// Such as `inputs`, `processors` or `bloblang-methods` [default: all]
    kinds: Vec<String>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut listings = reference::listings();
    if let Some(unknown) =
        args.kinds.iter().find(|kind| listings.iter().all(|listing| listing.title != **kind))
    {
        let known = quoted_list(listings.iter().map(|listing| &listing.title));
        bail!("there is no list of `{unknown}`; choose from {known}");
    }
    listings.retain(|listing| args.kinds.is_empty() || args.kinds.contains(&listing.title));
    report::print(listings.iter().map(section).collect::<Vec<_>>().join("\n"))
}

fn section(listing: &Listing) -> String {
    let width = listing.entries.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
    let rows = listing.entries.iter().map(|(name, summary)| format!("  {name:width$}  {summary}\n"));
    format!("{}:\n{}", listing.title, rows.collect::<String>())
}
