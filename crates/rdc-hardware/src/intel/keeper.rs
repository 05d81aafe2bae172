//! Keeps the clocks stable from a process that does nothing else, so that they are restored however the others end.
//!
//! The replay process can be killed at any time, and its parent can crash, so neither may own the change. The keeper
//! restores the limits when its input closes, which the kernel sees to when the parent ends. It tells the parent the limits
//! before it changes them, so the parent restores them if the keeper dies. Only the death of both leaves them changed.

use std::{
    io::{self, BufRead, BufReader, Write},
    process::{Child, Command, Stdio},
};

use rdc_replay::{Result, fault, require};

use super::clocks::{Clocks, FrequencyLimit, restore};
use crate::Vendor;

/// The parent's side. Dropping it restores the clocks.
pub struct StableClocks {
    pub megahertz: u32,
    pub(super) keeper: Child,
    saved: Vec<FrequencyLimit>,
}

impl StableClocks {
    /// `gpu` and `driver` are the names of what replays. `keeper` starts a process that calls [`keep_clocks`].
    pub fn hold(gpu: &str, driver: &str, keeper: &mut Command) -> Result<Self> {
        let is_intel = Vendor::named_in(&format!("{gpu} {driver}")) == Vendor::Intel;
        require!(is_intel, Unsupported, "only an Intel GPU's clocks can be held, and {gpu} is none");
        // What is sent to the parent's whole group then passes it by.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(keeper, 0);
        let keeper = keeper.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut keeper = keeper.map_err(|error| fault!(Driver, "the keeper of the clocks cannot start: {error}"))?;
        let output = keeper.stdout.take().map(BufReader::new);
        let mut clocks = Self { megahertz: 0, keeper, saved: Vec::new() };
        for line in output.into_iter().flat_map(BufRead::lines).map_while(io::Result::ok) {
            match line.split_once(' ') {
                Some(("saved", limit)) => clocks.saved.extend(parse_limit(limit)),
                Some(("refused", reason)) => return Err(fault!(Unsupported, "{reason}")),
                Some(("held", megahertz)) if let Ok(megahertz) = megahertz.parse() => {
                    clocks.megahertz = megahertz;
                    return Ok(clocks);
                }
                // Intel's library can print too.
                _ => {}
            }
        }
        Err(fault!(Driver, "the keeper of the clocks ended before it held them"))
    }

    /// As dropping it does, but it gives the error.
    pub fn release(mut self) -> Result<()> {
        self.end()
    }

    fn end(&mut self) -> Result<()> {
        let saved = std::mem::take(&mut self.saved);
        // Waiting closes its input.
        if self.keeper.wait().is_ok_and(|status| status.success()) { Ok(()) } else { restore(&saved) }
    }
}

impl Drop for StableClocks {
    fn drop(&mut self) {
        if let Err(fault) = self.end() {
            _ = writeln!(io::stderr(), "warning: {fault}");
        }
    }
}

fn parse_limit(text: &str) -> Option<FrequencyLimit> {
    let (megahertz, path) = text.split_once(' ')?;
    Some((path.into(), megahertz.parse().ok()?))
}

/// The keeper's side. It fails only if it cannot restore the clocks.
pub fn keep_clocks() -> Result<()> {
    keep(Clocks::save)
}

pub(super) fn keep(save: impl FnOnce() -> Result<Clocks>) -> Result<()> {
    #[cfg(target_os = "linux")]
    for signal in [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT, libc::SIGTERM] {
        // SAFETY: it installs no handler.
        unsafe { libc::signal(signal, libc::SIG_IGN) };
    }
    let clocks = match save() {
        Ok(clocks) => clocks,
        Err(fault) => {
            // A write fails only with the parent gone.
            _ = writeln!(io::stdout(), "refused {fault}");
            return Ok(());
        }
    };
    _ = hold_until_parent_ends(&clocks);
    restore(&clocks.saved)
}

fn hold_until_parent_ends(clocks: &Clocks) -> io::Result<()> {
    let mut parent = io::stdout();
    for (path, megahertz) in &clocks.saved {
        writeln!(parent, "saved {megahertz} {}", path.display())?;
    }
    match clocks.hold() {
        Ok(megahertz) => writeln!(parent, "held {megahertz}")?,
        Err(fault) => return writeln!(parent, "refused {fault}"),
    }
    io::copy(&mut io::stdin(), &mut io::sink()).map(drop)
}
