//! The checks that numbers and text from a capture pass before the driver sees them.

use std::{ffi::CString, fmt::Display};

use rdc_replay::{Result, fault, require};

/// The most that one buffer, or one mip of a texture, may take.
pub const MOST_OBJECT_BYTES: u64 = rdc_core::limits::BLOB_BYTES;
/// More mips than a side of 2³¹ has.
pub const MOST_LEVELS: u32 = 32;
/// More binding points of one kind than any driver has.
const MOST_BINDING_POINTS: u32 = 1024;

/// Converts a count, size or offset to the type that it is needed in.
pub fn fit<T: TryFrom<N>, N: Copy + Display>(number: N) -> Result<T> {
    T::try_from(number).map_err(|_| fault!(Invalid, "the count, size or offset {number} is out of range"))
}

pub fn fit_all([x, y, z]: [i32; 3]) -> Result<[u32; 3]> {
    Ok([fit(x)?, fit(y)?, fit(z)?])
}

/// Checks that `size` bytes at `offset` lie inside the `capacity` bytes of `what`.
pub fn check_range(offset: u64, size: u64, capacity: u64, what: impl Display) -> Result<()> {
    let fits = offset.checked_add(size).is_some_and(|end| end <= capacity);
    require!(fits, Invalid, "{size} bytes at offset {offset} do not fit in {what}, which has {capacity}");
    Ok(())
}

/// Checks that a call's payload is long enough.
pub fn check_payload(held: u64, needed: u64) -> Result<()> {
    require!(held >= needed, Invalid, "it needs {needed} bytes, and the capture holds {held}");
    Ok(())
}

/// The first `count` of the values that a call stores.
pub fn first_values<T>(values: &[T], count: u64) -> Result<&[T]> {
    let found = usize::try_from(count).ok().and_then(|count| values.get(..count));
    found.ok_or_else(|| fault!(Invalid, "it needs {count} values, and the capture holds {}", values.len()))
}

/// The first `N` values, padded with zeros so that the driver can read them all whatever the call means.
pub fn padded<T: Copy + Default, const N: usize>(values: &[T]) -> [T; N] {
    std::array::from_fn(|index| values.get(index).copied().unwrap_or_default())
}

/// One of the binding points that a call such as `glBindBuffersBase` sets together.
#[derive(Clone, Copy)]
pub struct BindingPoint {
    pub index: u32,
    place_in_call: usize,
}

impl BindingPoint {
    /// This point's element of one of the call's arrays. A call that unbinds stores none, which reads as null.
    pub fn of<T: Copy + Default>(self, values: &[T]) -> T {
        values.get(self.place_in_call).copied().unwrap_or_default()
    }
}

pub fn binding_points(first: u32, count: i32) -> Result<impl Iterator<Item = BindingPoint>> {
    let end = first.saturating_add(fit(count)?);
    require!(
        end <= MOST_BINDING_POINTS,
        Invalid,
        "it binds up to point {end}, and no driver has more than {MOST_BINDING_POINTS}"
    );
    Ok((first..end).enumerate().map(|(place_in_call, index)| BindingPoint { index, place_in_call }))
}

/// The text that a C program would see.
pub fn up_to_nul(text: &str) -> &str {
    text.split('\0').next().unwrap_or_default()
}

pub fn c_string(text: &str) -> CString {
    CString::new(up_to_nul(text)).unwrap_or_default()
}
