//! Writes LLVM 3.7's bitcode with no abbreviations, and puts it in a container.

const ABBREVIATION_BITS: u32 = 2;

#[derive(Default)]
pub struct Block {
    bits: Vec<bool>,
    records: u64,
}

pub fn text(text: &str) -> Vec<u64> {
    text.bytes().map(u64::from).collect()
}

impl Block {
    /// Gives how many records came before it.
    pub fn record(&mut self, code: u64, fields: &[u64]) -> u64 {
        self.unnumbered(code, fields);
        self.records += 1;
        self.records - 1
    }

    pub fn unnumbered(&mut self, code: u64, fields: &[u64]) {
        self.fixed(3, ABBREVIATION_BITS);
        [code, fields.len() as u64].iter().chain(fields).for_each(|&field| self.variable(field, 6));
    }

    pub fn nest(&mut self, id: u64, mut inner: Self) {
        inner.fixed(0, ABBREVIATION_BITS);
        inner.align();
        self.fixed(1, ABBREVIATION_BITS);
        self.variable(id, 8);
        self.variable(ABBREVIATION_BITS.into(), 4);
        self.align();
        self.fixed(inner.bits.len() as u64 / 32, 32);
        self.bits.extend(inner.bits);
    }

    /// A container whose one part is this module, as a compute shader of model 6.6.
    pub fn container(self) -> Vec<u8> {
        let mut file = Self::default();
        file.fixed(u32::from_le_bytes(*b"BC\xc0\xde").into(), 32);
        file.nest(8, self);
        let words = file.bits.chunks(32).map(|bits| bits.iter().rfold(0, |word, &bit| word << 1 | u32::from(bit)));
        let size = 4 * words.len() as u32;
        let [container, part, program] = [b"DXBC", b"ILDB", b"DXIL"].map(|name| u32::from_le_bytes(*name));
        let head =
            [container, 0, 0, 0, 0, 1, 0, 1, 36, part, 24 + size, 0x5_0066, 6 + size / 4, program, 0x106, 16, size];
        head.into_iter().chain(words).flat_map(u32::to_le_bytes).collect()
    }

    fn fixed(&mut self, field: u64, bits: u32) {
        self.bits.extend((0..bits).map(|bit| field >> bit & 1 == 1));
    }

    fn variable(&mut self, field: u64, bits: u32) {
        let rest = field >> (bits - 1);
        self.fixed(field, bits - 1);
        self.bits.push(rest != 0);
        if rest != 0 {
            self.variable(rest, bits);
        }
    }

    fn align(&mut self) {
        self.bits.resize(self.bits.len().next_multiple_of(32), false);
    }
}
