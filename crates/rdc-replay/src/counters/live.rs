//! Streams the GPU time of a frame that replays over and over.

use std::{mem::take, ops::ControlFlow, time::Duration};

use rdc_protocol::counters::Reply;
use web_time::Instant;

use super::Subject;
use crate::Result;

/// Frames can be far quicker than a message is worth.
const INTERVAL: Duration = Duration::from_millis(50);

pub fn run(frames: Option<u64>, subject: Subject, stream: &mut dyn FnMut(Reply)) -> Result<()> {
    let mut left = frames.unwrap_or(u64::MAX);
    if left == 0 {
        return Ok(());
    }
    let mut times = Vec::new();
    let mut sent = Instant::now();
    let outcome = subject.meter.run_live(&mut |seconds| {
        if left > 0 {
            left -= 1;
            times.push(seconds);
        }
        if sent.elapsed() >= INTERVAL {
            stream(Reply::FrameTimes(take(&mut times)));
            sent = Instant::now();
        }
        if left > 0 && !subject.journal.is_cancelled() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    stream(Reply::FrameTimes(times));
    outcome?;
    subject.journal.check_cancelled()
}
