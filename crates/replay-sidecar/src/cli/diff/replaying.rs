//! The part of a comparison that replays both frames: their pictures and their counters.

use std::{fs, io::Write, path::Path, rc::Rc};

use anyhow::{Context, Result, anyhow, bail};
use futures_util::FutureExt;
use rdc_views::{
    diff::{Limit, Measure, Pictures, Steps},
    profile::software_caveat,
};

use super::{Args, Replayed};
use crate::cli::{
    counters,
    input::Input,
    output::{self, Bar},
    replayer::Replayer,
};

/// On a busy machine one process can stay slower than another for as long as it lives. So a limit on a counter that
/// varies must fail again in so many new pairs of processes.
const CONFIRMATIONS: u32 = 2;

impl Args {
    pub(super) fn start_replay(&self, inputs: &[Input; 2]) -> Result<[Replayer; 2]> {
        let start = |input: &Input| {
            let context = || {
                format!(
                    "{}: replay is needed for all but the limits on api_errors, api_warnings, left_out, {}",
                    input.file.display(),
                    Limit::TOTALS.join(", ")
                )
            };
            let started = Replayer::start(input, &self.options);
            if self.fail_on.is_empty() {
                started.with_context(|| input.file.display().to_string())
            } else {
                started.with_context(context)
            }
        };
        let mut first = start(&inputs[0])?;
        let offered = counters::list(&mut first)?;
        for key in self.fail_on.iter().filter_map(Limit::counter) {
            let totals = Limit::TOTALS.iter().copied().chain(Limit::problems()).collect::<Vec<_>>().join(", ");
            let Some(counter) = offered.iter().find(|counter| counter.key == key) else {
                bail!(
                    "--fail-on does not know {key}. It takes {totals}, pixels, or a key from `rdscope counters --list`"
                )
            };
            if let Some(reason) = &counter.unavailable {
                bail!("{key} is unavailable, so its limit cannot be checked: {reason}");
            }
        }
        Ok([first, start(&inputs[1])?])
    }

    /// One request runs at a time, so neither replay ever slows the other.
    pub(super) fn replay(&self, replayers: &mut [Replayer; 2], steps: &Steps) -> Result<Replayed> {
        let bar = share_bar(replayers, "Replaying");
        let mut ask = async |side: usize, command| replayers[side].get(command).map_err(|error| format!("{error:#}"));
        let pictures = finish(steps.replay_with_progress(&mut ask, &mut move |progress| bar.show(progress)))?;

        let bar = share_bar(replayers, "Measuring");
        let report = &mut |progress| bar.show(progress);
        let mut counters = match replayers.iter().find(|replayer| replayer.device.is_cpu()) {
            Some(on_cpu) => {
                let caveat = software_caveat(&on_cpu.device).unwrap_or_default();
                bar.above(|| output::tell(format_args!("note: {caveat}")));
                finish(steps.count(&self.fail_on, &mut measure(replayers), report))?
            }
            None => finish(steps.measure(&self.fail_on, self.repeats, &mut measure(replayers), report))?,
        };
        for _ in 0..CONFIRMATIONS {
            if !self.fail_on.iter().any(|limit| limit.needs_confirming(&counters)) {
                break;
            }
            replayers.iter_mut().for_each(Replayer::restart);
            finish(steps.confirm(&mut counters, &self.fail_on, self.repeats, &mut measure(replayers), report))?;
        }
        Ok(Replayed { device: replayers[0].device.clone(), pictures, counters })
    }
}

fn measure(replayers: &mut [Replayer; 2]) -> impl Measure {
    async |side: usize, settings| {
        counters::measure(&mut replayers[side], settings).map_err(|error| format!("{error:#}"))
    }
}

/// It goes away with the next one, or with the replayers.
fn share_bar(replayers: &mut [Replayer; 2], doing: &'static str) -> Rc<Bar> {
    let bar = Rc::new(Bar::new(doing));
    for replayer in replayers {
        replayer.job_bar = Some(bar.clone());
    }
    bar
}

pub fn finish<T>(work: impl Future<Output = Result<T, String>>) -> Result<T> {
    work.now_or_never().expect("asking blocks, so it never waits").map_err(|cause| anyhow!(cause))
}

pub fn save(pictures: &Pictures, folder: &Path, inputs: &[Input; 2]) -> Result<()> {
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    for (name, picture) in
        ["a.png", "b.png", "difference.png"].into_iter().zip(pictures.frames.iter().chain(&pictures.difference))
    {
        let path = folder.join(name);
        let input = inputs.iter().find(|input| same_file::is_same_file(&input.file, &path).unwrap_or(false));
        input.unwrap_or(&inputs[0]).create(&path)?.write_all(&picture.to_png()?)?;
    }
    Ok(())
}
