//! The large blocks that were decoded last. One of 64 KiB has thousands of values, and most draws bind the same bytes.

use std::{cell::RefCell, collections::VecDeque, ptr};

use rdc_shader::{
    Type,
    values::{self, Constant},
};

/// A smaller block is decoded as quickly as it is copied.
const LEAST_BYTES: usize = 2048;
const KEPT: usize = 16;

#[derive(Default)]
pub(super) struct DecodedBlocks(RefCell<VecDeque<Decoded>>);

struct Decoded {
    /// The address of the block's type. Types share their parts, so comparing two can take for ever.
    layout: usize,
    bytes: Vec<u8>,
    constants: Vec<Constant>,
}

impl DecodedBlocks {
    /// `contents` must belong to a reflection that lives as long as this does, as a library's do.
    pub fn decode(&self, contents: &Type, bytes: &[u8]) -> Vec<Constant> {
        if bytes.len() < LEAST_BYTES {
            return values::decode_bytes(contents, bytes);
        }
        let layout = ptr::from_ref(contents).addr();
        let mut recent = self.0.borrow_mut();
        let place = recent.iter().position(|known| known.layout == layout && known.bytes == bytes);
        let decoded = place.and_then(|place| recent.remove(place)).unwrap_or_else(|| Decoded {
            layout,
            bytes: bytes.to_vec(),
            constants: values::decode_bytes(contents, bytes),
        });
        let constants = decoded.constants.clone();
        recent.push_front(decoded);
        recent.truncate(KEPT);
        constants
    }
}

#[cfg(test)]
mod tests {
    use rdc_shader::{Entry, Language, reflect};

    use super::*;

    #[test]
    fn other_bytes_and_another_layout_are_decoded_anew() {
        let source =
            "#version 330\nlayout(std140) uniform A { vec4 a[128]; };\nlayout(std140) uniform B { ivec4 b[128]; };";
        let reflection = reflect(Language::Glsl, source.as_bytes(), &Entry::default());
        let [floats, integers] = [0, 1].map(|index| reflection.resources[index].contents.as_ref().unwrap());
        let [ones, twos] = [1.0_f32, 2.0].map(|value| value.to_le_bytes().repeat(512));
        let blocks = DecodedBlocks::default();
        let first = |layout, bytes| blocks.decode(layout, bytes)[0].members[0].values[0];
        let found = [first(floats, &ones), first(floats, &twos), first(integers, &ones), first(floats, &ones)];
        assert_eq!(found, [1.0, 2.0, f64::from(0x3f80_0000), 1.0]);
    }
}
