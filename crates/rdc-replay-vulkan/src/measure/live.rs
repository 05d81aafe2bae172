//! Replays the frame over and over, and times each run without letting the GPU go idle.

use std::ops::ControlFlow;

use rdc_replay::{Edge, Result, Span, counters::builtin::Builtin, fault};

use super::{builtin::unavailable, clock::seconds_between, overheads, queries::Queries};
use crate::{
    commands::{Cycle, Place, Player, Probe},
    driver::{CommandBuffer, Recorded},
};

const FRAMES_IN_FLIGHT: usize = 3;

pub fn run(player: &mut Player, each_frame: &mut dyn FnMut(f64) -> ControlFlow<()>) -> Result<()> {
    if let Some(reason) = unavailable(player.gpu(), Builtin::Duration) {
        return Err(fault!(Unsupported, "the frame cannot be timed: {reason}"));
    }
    let whole =
        player.script.submitted().ok_or_else(|| fault!(BadRequest, "the frame has no command buffers to time"))?;
    overheads::note(player);
    player.rewind()?;
    let mut ring = Vec::new();
    for _ in 0..FRAMES_IN_FLIGHT {
        ring.push(TimedFrame::record(player, whole)?);
    }
    for (turn, frame) in ring.iter().cycle().enumerate() {
        // The other frames of the ring keep the GPU busy meanwhile.
        frame.cycle.frame.commands.wait()?;
        let has_run = turn >= FRAMES_IN_FLIGHT;
        if has_run && each_frame(frame.seconds(player)?).is_break() {
            break;
        }
        frame.submit()?;
    }
    Ok(())
}

struct TimedFrame {
    reset: Recorded,
    cycle: Cycle,
    timer: Timer,
}

impl TimedFrame {
    fn record(player: &Player, whole: Span) -> Result<Self> {
        let mut timer = Timer(Queries::timestamps(player.gpu()));
        let cycle = player.record_cycle(&mut timer, &[whole])?;
        let reset = CommandBuffer::begin(player.gpu())?;
        timer.0.record_reset(&reset);
        Ok(Self { reset: reset.finish()?, cycle, timer })
    }

    fn submit(&self) -> Result<()> {
        self.reset.submit(None)?;
        self.cycle.frame.commands.submit(None)?;
        self.cycle.restore.submit(None)
    }

    fn seconds(&self, player: &Player) -> Result<f64> {
        match self.timer.0.results()?[..] {
            [Some(start), Some(end)] => Ok(seconds_between(player.gpu(), start, end)),
            _ => Err(fault!(Driver, "the driver gave no time for a frame")),
        }
    }
}

/// Times its spans, and nothing else.
struct Timer(Queries);

impl Probe for Timer {
    fn edge(&mut self, place: Place, _span: usize, edge: Edge) -> Result<()> {
        self.0.write_timestamp(place, edge)?;
        Ok(())
    }
}
