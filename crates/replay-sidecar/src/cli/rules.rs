//! `rdscope rules`

use anyhow::Result;
use rdc_protocol::problems::{Phase, Rule};

use super::{Outcome, output};

#[derive(clap::Args)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Outcome> {
    let rules = rdc_check::describe_rules();
    if args.json {
        output::json_rows(rules)?;
    } else {
        let row = |Rule { name, group, phase, summary }| {
            vec![name, group, if phase == Phase::Running { "yes" } else { "" }.into(), summary]
        };
        output::table(&["Rule", "Group", "Runs shaders", "Finds"], rules.into_iter().map(row))?;
    }
    Ok(Outcome::Clean)
}
