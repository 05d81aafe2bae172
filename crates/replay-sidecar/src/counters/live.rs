//! Streams the GPU time of a frame that replays over and over.

use std::{
    mem::take,
    ops::ControlFlow,
    time::{Duration, Instant},
};

use anyhow::Result;
use rdc_protocol::counters::Reply;

use super::Subject;

/// Frames can be far quicker than a message is worth.
const INTERVAL: Duration = Duration::from_millis(50);

pub fn run(frames: Option<u64>, subject: Subject, stream: &mut dyn FnMut(Reply)) -> Result<()> {
    let (mut left, mut times, mut sent) = (frames.unwrap_or(u64::MAX), Vec::new(), Instant::now());
    if left == 0 {
        return Ok(());
    }
    let outcome = subject.replay.run_live(&mut |seconds| {
        if left > 0 {
            left -= 1;
            times.push(seconds);
        }
        if sent.elapsed() >= INTERVAL {
            stream(Reply::FrameTimes(take(&mut times)));
            sent = Instant::now();
        }
        if left > 0 && subject.journal.go_on().is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    stream(Reply::FrameTimes(times));
    outcome?;
    Ok(subject.journal.go_on()?)
}
