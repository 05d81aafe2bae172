//! Every limit on what a capture may ask of us. `docs/formats.md` lists them for users.

const KIB: u64 = 1 << 10;
const MIB: u64 = 1 << 20;
const GIB: u64 = 1 << 30;

/// RenderDoc refuses a larger one too.
pub const THUMBNAIL_BYTES: u64 = 10 * MIB;
/// In one file.
pub const SECTIONS: usize = 4096;
/// Of one section's name.
pub const SECTION_NAME_BYTES: u64 = 2 * KIB;
/// For a section other than the frame, which is read whole.
pub const SECTION_BYTES: u64 = 256 * MIB;

/// LZ4 cannot expand further than this. zstd can, so a stream gets [`STREAM_ALLOWANCE_BYTES`] on top.
pub const EXPANSION: u64 = 256;
/// What any frame may decompress to, whatever its stored size.
pub const STREAM_ALLOWANCE_BYTES: u64 = 4 * GIB;
/// After this many compressed blocks that do not decode, the stream is given up.
pub const DAMAGED_BLOCKS: usize = 64;

/// In one capture.
pub const CHUNKS: usize = 16_000_000;
/// Addresses in one call's stack.
pub const CALLSTACK_DEPTH: u32 = 4096;
/// After this many searches for the next chunk, the stream is given up.
pub const REPAIRS: usize = 1000;
/// Further findings are only counted.
pub const FINDINGS: usize = 10_000;

/// Structures within structures, pNext chains included.
pub const FIELD_DEPTH: usize = 256;
/// What the strings and arrays of one chunk may take in memory. Byte buffers are ranges, and do not count.
pub const CHUNK_MEMORY_BYTES: u64 = 512 * MIB;
/// A byte buffer that is read in one piece.
pub const BLOB_BYTES: u64 = 4 * GIB;

/// In one frame.
pub const EVENTS: usize = 16_000_000;
/// Beyond one for each chunk. Counts in a tiny file could otherwise make events that take gigabytes.
pub const EXTRA_EVENTS: usize = 4_000_000;
/// A longer marker is cut, because listings repeat it for every event under it. Its call has the whole text.
pub const LABEL_BYTES: usize = 4096;
/// Regions nested deeper are kept, as children of the deepest.
pub const MARKER_DEPTH: usize = 256;
/// The commands of D3D12 bundles that are followed, counted at each execution.
pub const BUNDLED_COMMANDS: usize = 4_000_000;
/// The queries that one D3D12 call resolves. Replay leaves out a call with more.
pub const RESOLVED_QUERIES: u32 = 65_536;
/// The ranges in one table of a root signature, or its static samplers. One with more is taken to be damaged.
pub const ROOT_SIGNATURE_ITEMS: u32 = 4096;

/// In an archive, or in a capture's own section of files.
pub const ARCHIVE_ENTRIES: usize = 65_536;
/// A capture is compressed already, so an archive shrinks it far less than this.
pub const ARCHIVE_EXPANSION: u64 = 64;
/// What any archive may unpack to, whatever its size.
pub const ARCHIVE_ALLOWANCE_BYTES: u64 = 256 * MIB;
/// What the decoder of a 7z or xz archive may hold. The strongest presets of 7-Zip and xz need no more.
pub const ARCHIVE_DICTIONARY_BYTES: u64 = 256 * MIB;
/// The unpacked directory of a 7z archive: room for some 15,000 files. Each byte can claim a file, which takes a
/// hundred in memory.
pub const ARCHIVE_DIRECTORY_BYTES: u64 = 2 * MIB;
/// What the decoder of that directory may hold. Some writers ask for this much, however short the directory is.
pub const ARCHIVE_DIRECTORY_DICTIONARY_BYTES: u64 = 16 * MIB;

/// Resources can share bytes or lack them, so their files can outgrow the decompressed frame. This is how far.
pub const EXTRACT_EXPANSION: u64 = 16;
/// What any capture's resources may take as files.
pub const EXTRACT_ALLOWANCE_BYTES: u64 = 4 * GIB;
