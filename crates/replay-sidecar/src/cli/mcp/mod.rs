//! `rdscope mcp`
//!
//! ```text
//! agent <-> protocol -> Call -> desk -> tools -> Answer -> paging
//! ```
//!
//! The protocol shares a thread with the page's server. A session cannot leave its thread, so the desk has its own,
//! and takes one call at a time.

mod answer;
mod call;
mod desk;
mod frame;
mod mistake;
mod paging;
mod protocol;
mod tools;
mod writable;

use std::{path::PathBuf, sync::mpsc, thread};

use anyhow::{Context, Result};

use self::{desk::Desk, writable::Writable};
use super::{Outcome, input::Input, replayer::Options};
use crate::{opening, server};

/// As much as the subcommands have on the main thread.
const STACK_BYTES: usize = 8 << 20;

#[derive(clap::Args)]
pub struct Args {
    /// The capture that calls are about, until one names another
    file: Option<PathBuf>,
    /// Which capture to take from an archive of several: its number from 1, or its name
    #[arg(long, value_name = "NUMBER|NAME", requires = "file")]
    member: Option<String>,
    /// Let the agent save pictures and edits in this folder. It can be repeated. Without it, nothing is written
    #[arg(long, value_name = "DIR")]
    write: Vec<PathBuf>,
    /// The port on 127.0.0.1 of the page that the answers link to; 0 picks a free one
    #[arg(long, value_name = "N", default_value_t = 0)]
    port: u16,
    #[command(flatten)]
    options: Options,
}

pub fn run(args: Args, page: server::Page) -> Result<Outcome> {
    let writable = Writable::new(&args.write)?;
    if let Some(file) = &args.file {
        opening::glance(file).with_context(|| file.display().to_string())?;
    }
    let settings = server::Settings {
        page,
        port: Some(args.port),
        deadline: args.options.deadline.duration(),
        upload_limit: u64::from(server::DEFAULT_UPLOAD_MIB) << 20,
        shader_files: Vec::new(),
    };
    let first = args.file.map(|file| Input { file, member: args.member });
    let options = Options { falls_back: true, ..args.options };
    server::run(settings, async |doors| {
        let (calls, queue) = mpsc::channel();
        // It is never joined: replay processes end with this one, and a call under way has nobody to answer.
        let desk = move || Desk::new(first, options, writable, doors).answer_all(queue);
        thread::Builder::new().stack_size(STACK_BYTES).spawn(desk)?;
        protocol::serve(calls).await
    })?;
    Ok(Outcome::Clean)
}
