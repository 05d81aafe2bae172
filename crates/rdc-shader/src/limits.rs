//! Every limit on what a shader may ask of us. `docs/shaders.md` and `docs/cpu.md` list them for users.

/// The size of a shader that is read.
pub const CODE_BYTES: u64 = 64 << 20;
/// The size of a shader that is disassembled or decompiled.
pub const DISASSEMBLY_BYTES: usize = 16 << 20;
/// The size of the text of one DXIL program.
pub const LISTING_BYTES: usize = 64 << 20;
/// The statements and variables that are looked at to decompile one D3D shader.
pub const DECOMPILING_STEPS: usize = 50_000_000;
/// The length of a name. Longer names are cut.
pub const NAME_BYTES: usize = 256;
/// The nesting of types, of macros and of brackets.
pub const DEPTH: usize = 64;
/// The nesting of a decompiled function's blocks.
pub const CONTROL_FLOW_DEPTH: usize = 128;
/// The members, resources and parameters that are read from one shader.
pub const DECLARATIONS: usize = 100_000;
/// The GLSL tokens that are read, or that macros give.
pub const TOKENS: usize = 4_000_000;
/// The times that a GLSL source is read, each for another set of extensions. None begins after [`TOKENS`] in all.
pub const READINGS: usize = 64;
/// The fields that can be selected from a GLSL constant.
pub const CONSTANT_FIELDS: usize = 256;
/// The dimensions of one GLSL array.
pub const DIMENSIONS: usize = 8;
/// The members whose locations are counted in one input or output.
pub const LOCATIONS: usize = 256;
/// The entry points that are listed of one module.
pub const ENTRY_POINTS: usize = 256;
/// The members that are looked at to name the registers of one DXBC program.
pub const NAMING_STEPS: usize = 100_000_000;
/// The records and ranges that are looked at to read a PDB's lines and variables.
pub const SYMBOL_STEPS: usize = 4_000_000;
/// The parts that are read from a DXBC container.
pub const PARTS: u32 = 64;
/// The fields that are read of one module of DXIL's bitcode. A record counts as eight more.
pub const BITCODE_FIELDS: usize = 32_000_000;

/// The statements and variables of a shader that is run, once its calls are inlined.
pub const STATEMENTS: usize = 2_000_000;
/// The nesting of its blocks and loops.
pub const NESTING: usize = 512;
/// The nesting of GLSL's expressions, statements and calls, all together.
pub const GLSL_NESTING: usize = 256;
/// The expressions and components that are worked out for one GLSL shader, once its calls are inlined.
pub const GLSL_STEPS: usize = 8_000_000;
/// The words in a GLSL shader's inputs, and in its outputs.
pub const GLSL_SLOTS: usize = 4096;
/// The words in one invocation's arrays.
pub const PRIVATE_WORDS: usize = 65_536;
/// The numbers in one of DXIL's constant tables.
pub const TABLE_NUMBERS: usize = 1 << 20;
/// The elements of one of its D3D signatures: four streams of 32 registers, with one in each component.
pub const SIGNATURE_ELEMENTS: usize = 512;
/// The instances of one phase of a DXBC hull shader: one for each word that a patch can have.
pub const PHASE_INSTANCES: usize = 128;
/// The instructions, operands and components that are read to translate SPIR-V, once its calls are inlined.
pub const SPIRV_STEPS: usize = 16_000_000;
/// The members and elements that a debugger names of one value.
pub const NAMED_PARTS: usize = 16;

/// The elements that are listed of one array.
pub const ELEMENTS: u64 = 1024;
/// The values that are listed of one block.
pub const CONSTANTS: usize = 32_768;
/// The bytes that are read for one block.
pub const BLOCK_BYTES: u64 = 1 << 20;
/// The blocks that are listed for one stage.
pub const BLOCKS: usize = 64;

pub(crate) const TOO_MANY_DECLARATIONS: &str =
    "The shader has more than 100,000 declarations, and the rest were left out.";
pub(crate) const TOO_MANY_TOKENS: &str =
    "The source has more than 4,000,000 tokens with its macros, and the rest was not read.";
pub(crate) const TOO_MANY_READINGS: &str =
    "The source tests for too many extensions to try them all, so on the capturing driver the layout may be another.";

/// An allowance of work. A small shader can describe a huge type, so its size alone bounds nothing.
pub(crate) struct Budget {
    left: usize,
}

impl Budget {
    pub fn new(allowance: usize) -> Self {
        Self { left: allowance }
    }

    pub fn left(&self) -> usize {
        self.left
    }

    pub fn is_spent(&self) -> bool {
        self.left == 0
    }

    /// Takes `cost` if that much is left, and says whether it did.
    pub fn try_spend(&mut self, cost: usize) -> bool {
        let is_affordable = cost <= self.left;
        if is_affordable {
            self.left -= cost;
        }
        is_affordable
    }

    /// Takes `cost`, or all that is left.
    pub fn spend(&mut self, cost: usize) {
        self.left = self.left.saturating_sub(cost);
    }
}
