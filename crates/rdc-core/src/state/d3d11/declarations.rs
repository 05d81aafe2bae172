//! The samplers and unordered access views that a shader declares. A stage can reach those without their being bound to
//! it: a null sampler has default values, and the pixel shader's views are shared by every stage of a draw.

use core::cell::OnceCell;

use crate::{Blob, Capture, Finding, state::d3d::container};

/// In the high half of a program's first word.
const GEOMETRY_PROGRAM: u32 = 2;

const CUSTOM_DATA: u32 = 53;
const DCL_SAMPLER: u32 = 90;
const DCL_UAV_TYPED: u32 = 156;
const DCL_UAV_STRUCTURED: u32 = 158;

/// A shader's bytecode, which is read when a draw first needs it.
pub struct Code {
    container: Blob,
    chunk: u32,
    declarations: OnceCell<Result<Declarations, Finding>>,
}

/// The masks have a bit for each slot.
#[derive(Clone, Copy, Default)]
pub struct Declarations {
    pub samplers: u64,
    pub storage: u64,
    pub is_geometry_program: bool,
}

impl Code {
    pub fn new(container: Blob, chunk: u32) -> Self {
        Self { container, chunk, declarations: OnceCell::new() }
    }

    pub fn declarations(&self, capture: &Capture) -> Result<Declarations, Finding> {
        let read = || {
            let bytes = container::read(capture, self.container, self.chunk)?;
            let program = container::part(&bytes, b"SHEX").or_else(|| container::part(&bytes, b"SHDR"));
            Ok(program.map(Declarations::of).unwrap_or_default())
        };
        self.declarations.get_or_init(read).clone()
    }
}

impl Declarations {
    fn of(program: &[u8]) -> Self {
        let is_geometry_program =
            container::words(program, 0).is_some_and(|[version]| version >> 16 == GEOMETRY_PROGRAM);
        let mut found = Self { is_geometry_program, ..Self::default() };
        // Instructions follow the version and the length.
        let mut offset = 8;
        while let Some([token, operand, slot]) = container::words(program, offset) {
            let opcode = token & 0x7FF;
            let bit = 1_u64.checked_shl(slot).unwrap_or(0);
            match opcode {
                DCL_SAMPLER => found.samplers |= bit,
                DCL_UAV_TYPED..=DCL_UAV_STRUCTURED => found.storage |= bit,
                _ => {}
            }
            let length = if opcode == CUSTOM_DATA { operand } else { token >> 24 & 0x7F };
            offset += 4 * u64::from(length.max(1));
        }
        found
    }
}

/// The slots that have a bit in `mask`.
pub fn slots_in(mask: u64) -> impl Iterator<Item = u32> {
    (0..u64::BITS - mask.leading_zeros()).filter(move |slot| mask >> slot & 1 != 0)
}
