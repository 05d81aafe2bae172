//! Every limit on what a shader may ask of us. `docs/shaders.md` lists them for users.

pub const CODE_BYTES: u64 = 64 << 20;
/// Longer names are cut.
pub const NAME_BYTES: usize = 256;
/// Types within types, macros within macros, and brackets within brackets.
pub const DEPTH: usize = 64;
/// The members, resources and parameters that are read from one shader.
pub const DECLARATIONS: usize = 100_000;
/// The GLSL tokens that are read, or that macros give.
pub const TOKENS: usize = 4_000_000;

pub const TOO_MANY_DECLARATIONS: &str = "The shader has more than 100,000 declarations, and the rest were left out.";

/// The elements that are listed of one array, the values of one block, and the bytes that are read for it.
pub const ELEMENTS: u64 = 1024;
pub const CONSTANTS: usize = 32_768;
pub const BLOCK_BYTES: u64 = 1 << 20;
/// The blocks that are listed for one stage.
pub const BLOCKS: usize = 64;
