//! The one hash of all that is shown or compared. It is XXH64, and the same on every platform.

use std::hash::Hasher;

use rdc_core::{Blob, Capture};
use serde::Serialize;
use twox_hash::XxHash64;

/// Of a value in postcard's encoding. [`std::hash::Hash`] would depend on the width of `usize` and on byte order.
pub fn digest(value: impl Serialize) -> u64 {
    digest_of_bytes(&postcard::to_allocvec(&value).expect("facts are plain data"))
}

pub fn digest_of_bytes(bytes: &[u8]) -> u64 {
    XxHash64::oneshot(0, bytes)
}

pub fn digest_of_blobs(capture: &Capture, blobs: impl IntoIterator<Item = Blob>) -> u64 {
    let mut hasher = XxHash64::with_seed(0);
    for blob in blobs {
        // The report lists damage among its problems. What is left of the bytes still counts.
        _ = capture.pieces(blob, &mut |bytes| hasher.write(bytes));
    }
    hasher.finish()
}

/// `hash 51d8e999`: the last eight digits.
pub fn hash_text(digest: u64) -> String {
    format!("hash {:08x}", digest as u32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bytes_have_the_reference_hash_and_lengths_have_no_width() {
        assert_eq!(digest_of_bytes(b""), 0xef46_db37_51d8_e999);
        assert_eq!(digest((1_usize, "ab", &[7_u8][..])), digest_of_bytes(b"\x01\x02ab\x01\x07"));
    }
}
