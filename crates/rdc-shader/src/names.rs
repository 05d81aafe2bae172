//! The names of variables and types, kept within the limit on their length.

use crate::limits;

/// `name`, cut to the limit.
pub fn truncated(name: &str) -> &str {
    &name[..name.floor_char_boundary(limits::NAME_BYTES)]
}

/// The name at the start of `bytes`, up to a NUL or the limit.
pub fn from_bytes(bytes: &[u8]) -> String {
    let bytes = &bytes[..bytes.len().min(limits::NAME_BYTES)];
    let name = bytes.split(|&byte| byte == 0).next().unwrap_or_default();
    String::from_utf8_lossy(name).into_owned()
}

/// The name of an array type. The outermost length is written first: two of `int[3]` are `int[2][3]`.
pub fn array(element: &str, length: &str) -> String {
    let base_length = element.find('[').unwrap_or(element.len());
    let (base, inner_lengths) = element.split_at(base_length);
    format!("{base}[{length}]{inner_lengths}")
}
