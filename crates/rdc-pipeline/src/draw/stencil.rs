//! The stencil test.

use rdc_core::state::{StencilFace, StencilOp};
use wide::bytemuck::cast;

use super::{
    depth_stencil::{Comparison, Incoming, Passed},
    quad::{QuadMask, Texels},
    targets::{Rows, Target},
};

#[derive(Clone, Copy)]
pub struct StencilTest {
    front: Face,
    back: Face,
    pub width: usize,
}

#[derive(Clone, Copy)]
struct Face {
    comparison: Comparison,
    reference: u8,
    read_mask: u8,
    /// 0 if no operation changes anything.
    write_mask: u8,
    fail: StencilOp,
    depth_fail: StencilOp,
    pass: StencilOp,
}

impl StencilTest {
    pub fn new(front: &StencilFace, back: &StencilFace, target: &Target) -> Self {
        let is_read_only = target.attachment.is_read_only;
        Self { front: Face::new(front, is_read_only), back: Face::new(back, is_read_only), width: target.width }
    }

    pub fn writes(&self) -> bool {
        self.front.write_mask | self.back.write_mask != 0
    }

    /// Whether a sample that is rejected can change the stencil.
    pub fn counts_failures(&self) -> bool {
        let counts = |face: &Face| face.write_mask != 0 && [face.fail, face.depth_fail] != [StencilOp::Keep; 2];
        counts(&self.front) || counts(&self.back)
    }

    /// `passed` has the outcome of the other two tests.
    #[inline(always)]
    pub fn run(&self, rows: &mut Rows, is_front: bool, incoming: &Incoming, passed: Passed) -> Passed {
        let face = if is_front { &self.front } else { &self.back };
        let texels = Texels::<2>::new(incoming.first_pixel, self.width);
        let stored: [u8; 4] = cast(texels.load(rows));
        let references = incoming.references.unwrap_or([face.reference; 4]);
        let mut stencil = passed.bounds;
        if face.comparison != Comparison::ALWAYS {
            for pixel in 0..4 {
                let holds = face.comparison.holds(references[pixel] & face.read_mask, stored[pixel] & face.read_mask);
                stencil &= !(QuadMask::from(!holds) << pixel);
            }
        }

        let depth = passed.depth & stencil;
        if face.write_mask != 0 {
            let mut values = stored;
            face.apply(face.fail, passed.bounds & !stencil, references, &mut values);
            face.apply(face.depth_fail, stencil & !depth, references, &mut values);
            face.apply(face.pass, depth, references, &mut values);
            texels.store(cast(values), rows);
        }
        Passed { stencil, depth, ..passed }
    }
}

impl Face {
    fn new(face: &StencilFace, is_read_only: bool) -> Self {
        let [fail, depth_fail, pass] = [face.fail.value, face.depth_fail.value, face.pass.value];
        let writes = !is_read_only && [fail, depth_fail, pass] != [StencilOp::Keep; 3];
        Self {
            comparison: Comparison::new(face.function.value),
            reference: face.reference.value as u8,
            read_mask: face.read_mask.value as u8,
            write_mask: if writes { face.write_mask.value as u8 } else { 0 },
            fail,
            depth_fail,
            pass,
        }
    }

    #[inline(always)]
    fn apply(&self, operation: StencilOp, pixels: QuadMask, references: [u8; 4], values: &mut [u8; 4]) {
        if operation == StencilOp::Keep || pixels == 0 {
            return;
        }
        // Each bit of the mask moves to the bottom of its own byte.
        let written = ((pixels * 0x0020_4081) & 0x0101_0101) * u32::from(self.write_mask);
        let changed = u32::from_le_bytes(operate(operation, *values, references));
        *values = (changed & written | u32::from_le_bytes(*values) & !written).to_le_bytes();
    }
}

#[inline(always)]
fn operate(operation: StencilOp, stored: [u8; 4], references: [u8; 4]) -> [u8; 4] {
    match operation {
        StencilOp::Zero => [0; 4],
        StencilOp::Replace => references,
        StencilOp::IncrementAndClamp => stored.map(|value| value.saturating_add(1)),
        StencilOp::DecrementAndClamp => stored.map(|value| value.saturating_sub(1)),
        StencilOp::Invert => stored.map(|value| !value),
        StencilOp::IncrementAndWrap => stored.map(|value| value.wrapping_add(1)),
        StencilOp::DecrementAndWrap => stored.map(|value| value.wrapping_sub(1)),
        _ => stored,
    }
}
