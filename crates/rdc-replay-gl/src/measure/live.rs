//! Replays the frame over and over, and times each one without waiting for the GPU.
//!
//! # Safety
//!
//! A fence is a pointer of the driver's. [`Fence`] owns one, and uses it only until it deletes it.

use std::{collections::VecDeque, ops::ControlFlow, time::Instant};

use glow::{self as gl, HasContext};
use rdc_replay::{Result, counters::builtin::Builtin, fault};

use super::{
    builtin::{self, BuiltinMeter},
    meter::Meter,
};
use crate::{
    commands::{Player, RunMode},
    driver::{Gl, refused},
};

/// How far the CPU may run ahead of the GPU.
const FRAMES_IN_FLIGHT: usize = 4;
const FENCE_WAIT_NANOSECONDS: i32 = 50_000_000;

struct FrameInFlight<'a> {
    sample: u32,
    fence: Fence<'a>,
}

/// `each_frame` is given each frame's GPU time in seconds.
pub fn frames(player: &mut Player, each_frame: &mut dyn FnMut(f64) -> ControlFlow<()>) -> Result<()> {
    let gl = player.env().gl.clone();
    if let Some(reason) = builtin::unavailable(&gl, Builtin::Duration) {
        return Err(fault!(Unsupported, "{reason}"));
    }
    player.warm_up()?;
    let mut meter = BuiltinMeter::new(&gl, vec![Builtin::Duration], Instant::now());
    let mut in_flight = VecDeque::new();
    loop {
        player.env().journal.check_cancelled()?;
        if in_flight.len() < FRAMES_IN_FLIGHT {
            let sample = meter.begin().map_err(|reason| fault!(Driver, "{reason}"))?;
            let outcome = player.advance(player.last_eid(), RunMode::Measured);
            meter.end(sample);
            outcome?;
            in_flight.push_back(FrameInFlight { sample, fence: Fence::new(&gl)? });
            player.rewind()?;
        }

        // With the ring full the CPU can wait, as the GPU has other frames to go on with.
        let timeout = if in_flight.len() == FRAMES_IN_FLIGHT { FENCE_WAIT_NANOSECONDS } else { 0 };
        let Some(done) = in_flight.pop_front_if(|frame| frame.fence.wait(timeout)) else { continue };
        let [Ok(seconds)] = meter.take(done.sample)[..] else { continue };
        if meter.spoiled().is_none() && each_frame(seconds.as_f64()).is_break() {
            return Ok(());
        }
    }
}

struct Fence<'a> {
    gl: &'a Gl,
    sync: gl::Fence,
}

impl<'a> Fence<'a> {
    fn new(gl: &'a Gl) -> Result<Self> {
        let sync = unsafe { gl.fence_sync(gl::SYNC_GPU_COMMANDS_COMPLETE, 0) }.map_err(refused)?;
        unsafe { gl.flush() };
        Ok(Self { gl, sync })
    }

    /// Gives whether it has signalled.
    fn wait(&self, nanoseconds: i32) -> bool {
        let status = unsafe { self.gl.client_wait_sync(self.sync, 0, nanoseconds) };
        status != gl::TIMEOUT_EXPIRED
    }
}

impl Drop for Fence<'_> {
    fn drop(&mut self) {
        unsafe { self.gl.delete_sync(self.sync) };
    }
}
