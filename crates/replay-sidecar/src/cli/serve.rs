//! `rdscope` with no subcommand

use std::{io::Write, path::PathBuf};

use anyhow::{Context, Result, ensure};
use rdc_core::frame::Eid;
use rdc_views::{share, text, viewpoint::Viewpoint};

use super::{Outcome, received, replayer::Deadline, share::PANELS};
use crate::{
    edit_files::{self, ShaderFile},
    opening, server, tell,
};

#[derive(clap::Args)]
pub struct Args {
    /// A capture to open in the page, or a share link or report
    #[arg(value_name = "FILE|LINK")]
    subject: Option<PathBuf>,
    /// The event at which the page opens the capture
    #[arg(long, value_name = "EID", requires = "subject", value_parser = text::parse_eid)]
    event: Option<Eid>,
    /// The panel to show there
    #[arg(long, value_name = "PANEL", requires = "subject", ignore_case = true, value_parser = PANELS)]
    view: Option<String>,
    /// The port on 127.0.0.1; 0 picks a free one [default: 7467 if it is free]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Only print the page's address
    #[arg(long)]
    no_open: bool,
    /// The most that captures sent by pages may take on disk, together
    #[arg(long, value_name = "MIB", default_value_t = server::DEFAULT_UPLOAD_MIB)]
    upload_limit: u32,
    /// When the page hands this shader to your editor, follow this file of yours, and not a copy
    #[arg(long, value_name = "ID=FILE")]
    watch_shader: Vec<ShaderFile>,
    #[command(flatten)]
    deadline: Deadline,
}

impl Args {
    /// `None` if no view was asked for.
    fn viewpoint(&self) -> Option<Viewpoint> {
        let mut viewpoint = Viewpoint::default();
        viewpoint.eid = self.event;
        viewpoint.settings.extend(self.view.as_ref().map(|view| ("panel".into(), view.to_lowercase().into())));
        Some(viewpoint).filter(|viewpoint| *viewpoint != Viewpoint::default())
    }
}

pub fn run(args: Args, page: server::Page) -> Result<Outcome> {
    for ShaderFile { path, .. } in &args.watch_shader {
        edit_files::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    }
    let viewpoint = args.viewpoint();
    let typed = args.subject.as_ref().filter(|subject| !subject.exists());
    let link = typed.and_then(|typed| share::find_fragment(&typed.to_string_lossy()));
    let capture = args.subject.filter(|_| link.is_none());
    match &capture {
        Some(file) if received::summary(file)?.is_none() => {
            opening::glance(file).with_context(|| file.display().to_string())?;
        }
        // A file with a report or a link is served as a capture is, and the page tells them apart.
        _ => ensure!(viewpoint.is_none(), "--event and --view need a capture: a link or a report has its own view"),
    }
    let fragment = link.or(viewpoint.map(|viewpoint| viewpoint.to_string()));
    let fragment = fragment.map(|fragment| format!("&{fragment}")).unwrap_or_default();

    let upload_limit = u64::from(args.upload_limit) << 20;
    let settings = server::Settings {
        page,
        port: args.port,
        deadline: args.deadline.duration(),
        upload_limit,
        shader_files: args.watch_shader,
    };
    server::run(settings, async |doors| {
        let address = doors.address_for(capture)? + &fragment;
        writeln!(std::io::stdout(), "{address}")?;
        if !args.no_open && open::that_detached(&address).is_err() {
            tell("No browser could be started. Open that address in one.");
        }
        tell("rdscope is running. Press Ctrl+C to stop it.");
        std::future::pending().await
    })?;
    Ok(Outcome::Clean)
}
