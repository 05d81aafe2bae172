//! `rdscope` with no subcommand

use std::{io::Write, path::PathBuf};

use anyhow::{Context, Result};
use rdc_views::share;

use super::{Outcome, input::Input, replayer::Deadline};
use crate::{server, tell};

#[derive(clap::Args)]
pub struct Args {
    /// A capture to open in the page, or a share link
    #[arg(value_name = "FILE|LINK")]
    subject: Option<PathBuf>,
    /// The port on 127.0.0.1; 0 picks a free one [default: 7467 if it is free]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Only print the page's address
    #[arg(long)]
    no_open: bool,
    /// The most that captures sent by pages may take on disk, together
    #[arg(long, value_name = "MIB", default_value_t = 64 << 10)]
    upload_limit: u32,
    #[command(flatten)]
    deadline: Deadline,
}

pub fn run(args: Args, page: server::Page) -> Result<Outcome> {
    let link = args.subject.as_ref().filter(|subject| !subject.exists()).and_then(|subject| subject.to_str());
    // Mail programs wrap long links.
    let fragment =
        link.and_then(share::fragment_of).map(|it| format!("&{}", it.split_whitespace().collect::<String>()));
    let (capture, fragment) = (args.subject.filter(|_| fragment.is_none()), fragment.unwrap_or_default());
    if let Some(file) = capture.clone() {
        Input { file: file.clone(), member: None }.members().with_context(|| file.display().to_string())?;
    }

    let upload_limit = u64::from(args.upload_limit) << 20;
    let settings =
        server::Settings { page, port: args.port, capture, deadline: args.deadline.duration(), upload_limit };
    server::run(settings, |address| {
        let address = format!("{address}{fragment}");
        writeln!(std::io::stdout(), "{address}")?;
        if !args.no_open && open::that_detached(&address).is_err() {
            tell("No browser could be started. Open that address in one.");
        }
        tell("rdscope is running. Press Ctrl+C to stop it.");
        Ok(())
    })?;
    Ok(Outcome::Clean)
}
