//! The command line. Each subcommand is one file, with its own `Args` and `run`, and prints what it asks of an
//! [`rdc_session::Session`].

mod buffer;
mod check;
mod client;
#[cfg(windows)]
mod console;
mod counters;
mod debug;
mod destination;
mod devices;
mod diff;
mod edits;
mod events;
mod export;
mod extract;
mod fields;
pub(crate) mod filter;
mod funnel;
mod gates;
mod history;
mod image_choice;
mod info;
mod input;
mod layouts;
mod mcp;
mod mesh;
mod notes;
mod opened;
mod output;
mod pixels;
mod provisional;
mod query;
mod received;
mod replay;
mod replayer;
mod resources;
mod rules;
mod saving;
#[cfg(feature = "schema")]
pub mod schemas;
mod selection;
mod serve;
mod shader;
mod share;
mod state;
mod statistics;
mod verify;

use std::{
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
};

use anyhow::Result;
use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};
use rdc_views::text::printable;

use crate::{server::Page, worker};

/// Inspect, replay and profile RenderDoc captures.
///
/// With no subcommand, rdscope serves its page on this machine and opens it in the browser.
#[derive(Parser)]
#[command(name = "rdscope", version, args_conflicts_with_subcommands = true)]
#[command(
    after_help = "Exit status: 0 for success, 1 for a finding (damage, an error, a difference), 2 if the job could not be done."
)]
struct Cli {
    #[command(subcommand)]
    job: Option<Job>,
    #[command(flatten)]
    serve: serve::Args,
}

#[derive(Subcommand)]
enum Job {
    /// Show what made the capture, and what is in it
    Info(info::Args),
    /// Decode every field, and list what is damaged or not understood
    Verify(verify::Args),
    /// Say what is wrong with the frame and what it wastes, and hold it to a budget or a picture
    Check(check::Args),
    /// List the rules of `check`
    Rules(rules::Args),
    /// List the frame's actions under their markers, with RenderDoc's event IDs
    Events(events::Args),
    /// List the fields that a filter can name, for --where and the page's search
    Fields(fields::Args),
    /// Show the pipeline's state and constants at an event
    State(state::Args),
    /// Show a shader's source, pseudocode or disassembly
    Shader(shader::Args),
    /// Count the frame's work, geometry, state changes and memory, in all or by marker
    #[command(alias = "stats")]
    Statistics(statistics::Args),
    /// List the resources, with their formats and sizes
    Resources(resources::Args),
    /// Save textures, shaders, buffers and the thumbnail as files
    Extract(extract::Args),
    /// Save a draw's input vertices as glTF, OBJ or CSV, or list them after any stage
    Mesh(mesh::Args),
    /// Print a buffer as it is at an event, or save its bytes, or its table as CSV
    Buffer(buffer::Args),
    /// Replay the frame and measure it
    Counters(counters::Args),
    /// Print a link that carries the capture's summary
    Share(share::Args),
    /// List the bookmarks, notes and names that the page exported, with their event IDs
    Notes(notes::Args),
    /// Show what changed between two captures, or since a saved report
    Diff(diff::Args),
    /// Write every chunk and field as XML or JSON
    Export(export::Args),
    /// Replay the frame, and save a target, texture or buffer as it is at any event
    Replay(replay::Args),
    /// Show a pixel's exact value, or the range, mean, NaNs and infinities of a region
    #[command(alias = "pixel")]
    Pixels(pixels::Args),
    /// List all that touched a pixel, or follow it back to the geometry that made it
    History(history::Args),
    /// Count what each stage lets through of a draw, and say why it draws nothing
    Funnel(funnel::Args),
    /// Run the shader of a fragment, a vertex or a thread, and show its outputs, its faults and each value
    Debug(debug::Args),
    /// Answer an agent's questions about captures, as an MCP server on standard input and output
    Mcp(mcp::Args),
    /// Ask any of the page's questions by its name, or many from standard input, in JSON
    Query(query::Args),
    /// List the devices that can replay
    Devices(devices::Args),
    /// Count the chunk layouts that rdscope knows
    Layouts(layouts::Args),
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
    #[command(name = worker::SUBCOMMAND, hide = true)]
    Worker { capture: Option<PathBuf> },
    #[command(name = counters::KEEPER, hide = true)]
    ClockKeeper,
}

/// How a job that could be done turned out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Clean,
    /// Damage, or a difference.
    Finding,
}

impl Job {
    fn run(self, page: Page) -> Result<Outcome> {
        match self {
            Self::Verify(args) => verify::run(args),
            Self::Check(args) => check::run(args),
            Self::Rules(args) => rules::run(args),
            Self::Events(args) => events::run(args),
            Self::Fields(args) => fields::run(args),
            Self::State(args) => state::run(args),
            Self::Shader(args) => shader::run(args),
            Self::Statistics(args) => statistics::run(args),
            Self::Pixels(args) => pixels::run(args),
            Self::Query(args) => query::run(args),
            Self::Resources(args) => resources::run(args),
            Self::Extract(args) => extract::run(args),
            Self::Mesh(args) => mesh::run(args),
            Self::Buffer(args) => buffer::run(args),
            Self::Counters(args) => counters::run(args),
            Self::Share(args) => share::run(args),
            Self::Notes(args) => notes::run(args),
            Self::Diff(args) => diff::run(args),
            Self::Info(args) => info::run(args),
            Self::Replay(args) => replay::run(args),
            Self::History(args) => history::run(args),
            Self::Funnel(args) => funnel::run(args),
            Self::Debug(args) => debug::run(args),
            Self::Mcp(args) => mcp::run(args, page),
            Self::Devices(args) => devices::run(args),
            Self::Layouts(args) => layouts::run(args),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut command(), "rdscope", &mut script);
                Ok(io::stdout().write_all(&script).map(|()| Outcome::Clean)?)
            }
            Self::Worker { capture } => worker::serve(capture.as_deref()).map(|()| Outcome::Clean),
            Self::ClockKeeper => Ok(rdc_hardware::keep_clocks().map(|()| Outcome::Clean)?),
            Self::Export(args) => export::run(args),
        }
    }
}

fn command() -> clap::Command {
    Cli::command().mut_subcommands(selection::offer)
}

/// Does what the process's arguments ask.
pub fn run(page: Page) -> ExitCode {
    rdc_shader::containment::silence();
    let status = match command().try_get_matches() {
        Ok(matches) => run_job(&matches, page),
        Err(error) => {
            _ = error.print();
            if error.use_stderr() { ExitCode::from(2) } else { ExitCode::SUCCESS }
        }
    };
    #[cfg(windows)]
    if status != ExitCode::SUCCESS {
        console::keep_open(&command());
    }
    status
}

fn run_job(matches: &ArgMatches, page: Page) -> ExitCode {
    selection::adopt(matches);
    let cli = Cli::from_arg_matches(matches).unwrap_or_else(|error| error.exit());
    let outcome = cli.job.map_or_else(|| serve::run(cli.serve, page), |job| job.run(page));
    // A failed read is the cause of whatever else the job met.
    match opened::check().map_err(anyhow::Error::from).and(outcome) {
        Ok(Outcome::Clean) => ExitCode::SUCCESS,
        Ok(Outcome::Finding) => ExitCode::from(1),
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            for (number, line) in format!("{error:#}").lines().enumerate() {
                output::tell(format_args!("{} {}", if number == 0 { "rdscope:" } else { " " }, printable(line)));
            }
            ExitCode::from(2)
        }
    }
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.chain().filter_map(|cause| cause.downcast_ref()).any(output::has_no_reader)
}
