//! Checks of sizes and counts from the capture, which cannot overflow.

use rdc_replay::{Result, require};

/// Whether `count` things from `first` lie within `total`.
pub fn fits(first: impl Into<u64>, count: impl Into<u64>, total: impl Into<u64>) -> bool {
    first.into().checked_add(count.into()).is_some_and(|end| end <= total.into())
}

/// An optional array is empty, or has as many items as its count says.
pub fn check_optional_array(length: usize, count: u32) -> Result<()> {
    require!(length == 0 || length == count as usize, Invalid, "an array of {length} has a count of {count}");
    Ok(())
}
