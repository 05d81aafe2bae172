//! The size that a 7z file declares for its directory, read before anything is unpacked. `7zFormat.txt` has the layout.

use std::io::Read;

use super::meter::Meter;

/// Where the file's header says where its end header is, and how long.
const LOCATOR_OFFSET: u64 = 12;
/// The end header's offset counts from here.
const HEADER_BYTES: u64 = 32;
/// More than it takes to describe one stream with one coder.
const DESCRIPTION_BYTES: u64 = 128;

const END: u8 = 0x00;
const PACK_INFO: u8 = 0x06;
const UNPACK_INFO: u8 = 0x07;
const SIZE: u8 = 0x09;
const CRC: u8 = 0x0a;
const FOLDER: u8 = 0x0b;
const UNPACK_SIZE: u8 = 0x0c;
const ENCODED_HEADER: u8 = 0x17;
/// The high bits of a coder that has one input, one output and properties. The low bits are the length of its ID.
const SIMPLE_CODER: u8 = 0x20;

pub enum DirectorySize {
    /// The writer stopped before it came to the directory.
    Unwritten,
    /// It is packed by one coder, as is usual, and unpacks to this many bytes.
    Unpacked(u64),
    /// It is stored in another way, or cannot be read.
    Unknown,
}

pub fn read(meter: &Meter) -> DirectorySize {
    let mut locator = [[0; 8]; 2];
    if meter.input_from(LOCATOR_OFFSET).read_exact(locator.as_flattened_mut()).is_err() {
        return DirectorySize::Unknown;
    }
    let [offset, length] = locator.map(u64::from_le_bytes);
    if length == 0 {
        return DirectorySize::Unwritten;
    }
    let mut description = Vec::new();
    let end_header = meter.input_from(HEADER_BYTES.saturating_add(offset));
    match end_header.take(length.min(DESCRIPTION_BYTES)).read_to_end(&mut description) {
        Ok(_) => unpacked_size(Fields(&description)).map_or(DirectorySize::Unknown, DirectorySize::Unpacked),
        Err(_) => DirectorySize::Unknown,
    }
}

fn unpacked_size(mut fields: Fields) -> Option<u64> {
    fields.expect(&[ENCODED_HEADER, PACK_INFO])?;
    let _position = fields.number()?;
    // One stream.
    fields.expect(&[1, SIZE])?;
    let _packed_size = fields.number()?;
    if fields.expect(&[CRC, 1]).is_some() {
        fields.take(size_of::<u32>())?;
    }
    // One folder, which is described here and has one coder.
    fields.expect(&[END, UNPACK_INFO, FOLDER, 1, 0, 1])?;
    let coder = fields.byte().filter(|coder| coder & 0xf0 == SIMPLE_CODER)?;
    let _method = fields.take(usize::from(coder & 0x0f))?;
    let property_bytes = fields.number()?;
    fields.take(property_bytes.try_into().ok()?)?;
    fields.expect(&[UNPACK_SIZE])?;
    fields.number()
}

/// What is left of a header.
struct Fields<'a>(&'a [u8]);

impl<'a> Fields<'a> {
    fn expect(&mut self, bytes: &[u8]) -> Option<()> {
        self.0 = self.0.strip_prefix(bytes)?;
        Some(())
    }

    fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        self.0.split_off(..length)
    }

    fn byte(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }

    /// The first byte's leading ones count the low bytes that follow. Its other bits are the highest.
    fn number(&mut self) -> Option<u64> {
        let first = self.byte()?;
        let length = first.leading_ones();
        let high = u64::from(first) & (0x7f >> length);
        let low = self.take(length as usize)?;
        Some(low.iter().rfold(high, |number, &byte| number << 8 | u64::from(byte)))
    }
}
