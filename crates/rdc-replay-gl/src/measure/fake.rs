//! What the fake drivers of the vendors' extensions share. Each keeps its state on the test's own thread.
//!
//! # Safety
//!
//! A fake function has the signature of the one that it is named for, and writes only where the extension lets it.

use std::{
    cell::{Cell, RefCell},
    ffi::{CStr, c_void},
    ptr,
};

use super::{
    meter::{Outcome, Source},
    samples::Samples,
};
use crate::driver::EntryPoints;

thread_local! {
    static ERROR: Cell<u32> = const { Cell::new(0) };
    static BROKEN_RULES: RefCell<Vec<&'static str>> = const { RefCell::new(Vec::new()) };
    /// The fake GPU's work so far. Every counter is a multiple of it.
    pub static WORK: Cell<u32> = const { Cell::new(0) };
}

/// For a failure that the driver is allowed.
pub fn fail(error: u32) {
    ERROR.set(error);
}

/// For a call that the specification forbids. A panic could not cross the C interface.
pub fn require(holds: bool, rule: &'static str) -> bool {
    if !holds {
        fail(glow::INVALID_OPERATION);
        BROKEN_RULES.with_borrow_mut(|broken| broken.push(rule));
    }
    holds
}

extern "system" fn get_error() -> u32 {
    ERROR.take()
}

pub fn load(extension: &str, functions: &[(&str, *const c_void)]) -> EntryPoints {
    let functions = [functions, &[("glGetError", get_error as _)]].concat();
    let has = |feature: &str| feature == "4.3" || feature == extension;
    let address_of = |wanted: &CStr| {
        let found = functions.iter().find(|(name, _)| name.as_bytes() == wanted.to_bytes());
        found.map_or(ptr::null(), |&(_, address)| address)
    };
    unsafe { EntryPoints::load(&has, &address_of) }
}

/// # Safety
/// `to` has `room` bytes.
pub unsafe fn write_text(text: &str, room: usize, to: *mut u8) {
    let mut bytes = text.as_bytes().to_vec();
    bytes.truncate(room - 1);
    bytes.push(0);
    unsafe { to.copy_from(bytes.as_ptr(), bytes.len()) };
}

pub fn keys(source: &str, names: &[&str]) -> Vec<String> {
    names.iter().map(|name| format!("{source}.{name}")).collect()
}

/// Runs every pass round spans that do `work`, and gives each key's values in the order of the spans.
pub fn measure(source: &dyn Source, driver: &EntryPoints, keys: &[String], work: &[u32]) -> Vec<Vec<Outcome<f64>>> {
    let mut values = vec![vec![Err("never measured"); work.len()]; keys.len()];
    for pass in source.passes(keys) {
        let mut samples = Samples::new(source.meter(driver, &pass).unwrap(), pass.len());
        for (span, amount) in work.iter().enumerate() {
            WORK.set(WORK.get() + 1000);
            samples.round(span, || WORK.set(WORK.get() + amount));
        }
        for reading in samples.finish(|| ()) {
            let key = keys.iter().position(|key| *key == pass[reading.key]).unwrap();
            values[key][reading.span] = reading.value.map(|value| value.as_f64());
        }
    }
    assert_eq!(BROKEN_RULES.take(), [""; 0]);
    values
}
