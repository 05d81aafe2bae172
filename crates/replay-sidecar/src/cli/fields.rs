//! `rdscope fields`

use anyhow::Result;
use rdc_session::filter::{self, Description};

use super::{Outcome, output};

#[derive(clap::Args)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Outcome> {
    let cells = |Description { name, group, of, choices, meaning, .. }| {
        let meaning = if choices.is_empty() { meaning } else { format!("{meaning}: {}", choices.join(", ")) };
        vec![name, group, of, meaning]
    };
    if args.json {
        output::json_rows(filter::fields())?;
    } else {
        output::table(&["Field", "Group", "Type", "Meaning"], filter::fields().into_iter().map(cells))?;
    }
    Ok(Outcome::Clean)
}
