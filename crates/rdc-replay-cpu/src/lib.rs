//! The `cpu` device.

use rdc_replay::{Replay, Result, Setup, fault};

pub fn open(_setup: Setup) -> Result<Box<dyn Replay>> {
    Err(fault!(Unsupported, "the cpu device cannot run a frame"))
}
