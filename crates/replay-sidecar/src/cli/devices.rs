//! `rdscope devices`

use anyhow::Result;
use rdc_protocol::Backend;
use rdc_views::text::printable;

use super::{
    Outcome, output,
    replayer::{self, Deadline},
};
use crate::tell;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    deadline: Deadline,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Outcome> {
    let (devices, problems) = replayer::devices(args.deadline)?;
    for problem in problems {
        tell(format_args!("note: {}", printable(&problem)));
    }
    if args.json {
        output::json(&devices)?;
    } else {
        let rows = devices.into_iter().map(|device| {
            let (backend, index) = match device.backend {
                _ if device.is_cpu() => ("Any", String::new()),
                Backend::Vulkan => ("Vulkan", device.index.to_string()),
                Backend::Gl => ("GL", device.index.to_string()),
            };
            let kind = if device.is_software { "software" } else { "GPU" };
            vec![backend.into(), index, device.name, kind.into(), device.api_version, device.driver]
        });
        output::table(&["Back end", ">Index", "Name", "Kind", "Version", "Driver"], rows)?;
    }
    Ok(Outcome::Clean)
}
