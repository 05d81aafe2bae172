//! The checks that numbers from a capture pass before the driver sees them.

use std::fmt::Display;

use super::prelude::*;

/// The most that one buffer, or one level of a texture, may take.
pub const OBJECT_BYTES: u64 = rdc_core::limits::BLOB_BYTES;
/// More mips than a side of 2³¹ has.
pub const LEVELS: u32 = 32;

/// A count, size or offset as the type that it is needed in.
pub fn fit<T: TryFrom<N>, N: Copy + Display>(number: N) -> Result<T> {
    T::try_from(number).map_err(|_| anyhow!("the count, size or offset {number} is out of range"))
}

pub fn fit_all(numbers: [i32; 3]) -> Result<[u32; 3]> {
    Ok([fit(numbers[0])?, fit(numbers[1])?, fit(numbers[2])?])
}

/// Checks that `size` bytes at `offset` lie inside the `room` bytes of `what`.
pub fn inside(offset: u64, size: u64, room: u64, what: impl Display) -> Result<()> {
    let fits = offset.checked_add(size).is_some_and(|end| end <= room);
    ensure!(fits, "{size} bytes at offset {offset} do not fit in {what}, which has {room}");
    Ok(())
}

/// The first `count` of the values that a call stores.
pub fn first<T>(values: &[T], count: u64) -> Result<&[T]> {
    let found = usize::try_from(count).ok().and_then(|count| values.get(..count));
    found.with_context(|| format!("it needs {count} values, and the capture holds {}", values.len()))
}

/// A call that unbinds a range stores no arrays, so what is not there is null.
pub fn at<T: Copy + Default>(values: &[T], index: usize) -> T {
    values.get(index).copied().unwrap_or_default()
}

/// Up to four values, padded so that the driver can read four whatever the call means.
pub fn four<T: Copy + Default>(values: &[T]) -> [T; 4] {
    std::array::from_fn(|index| at(values, index))
}

/// The numbers of the `count` binding points from `first`, each with its place in a call's arrays.
pub fn binding_points(first: u32, count: i32) -> Result<impl Iterator<Item = (usize, u32)>> {
    const MOST: u32 = 1024;
    let end = first.saturating_add(fit(count)?);
    ensure!(end <= MOST, "it binds up to point {end}, and no driver has more than {MOST}");
    Ok((first..end).enumerate())
}

/// The text that a C program would see.
pub fn up_to_nul(text: &str) -> &str {
    text.split('\0').next().unwrap_or_default()
}
