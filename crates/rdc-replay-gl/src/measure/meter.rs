//! What every source of counters provides.

use rdc_protocol::counters::{Counter, Value};

use crate::driver::EntryPoints;

/// A counter's value, or the reason that it is missing.
pub type Outcome<T = Value> = Result<T, &'static str>;

/// A vendor's hardware counters.
pub trait Source {
    /// Its counters. If it has none, one unavailable counter gives the reason.
    fn counters(&self) -> Vec<Counter>;

    /// Splits those of `keys` that are its own into few passes.
    fn passes(&self, keys: &[String]) -> Vec<Vec<String>>;

    /// `None` unless `keys` are one of its passes.
    fn meter<'a>(&self, driver: &'a EntryPoints, keys: &[String]) -> Option<Box<dyn Meter + 'a>>;
}

/// Takes samples of one pass's counters, one at a time. Dropping it frees all that it holds.
pub trait Meter {
    /// Starts a sample, and gives its handle.
    fn begin(&mut self) -> Outcome<u32>;

    fn end(&mut self, sample: u32);

    /// Waits for the oldest sample, and gives a value for each key.
    fn take(&mut self, sample: u32) -> Vec<Outcome>;

    /// The reason, if any, that the samples since the last call cannot be trusted.
    fn spoiled(&mut self) -> Option<&'static str> {
        None
    }
}

/// The text that a driver has written into a buffer.
pub fn text(bytes: &[u8]) -> String {
    let before_nul = bytes.split(|&byte| byte == 0).next().unwrap_or_default();
    String::from_utf8_lossy(before_nul).trim().into()
}
