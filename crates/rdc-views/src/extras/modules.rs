//! Where the program's modules were loaded, which turns a callstack's addresses into module and offset.

use std::ops::Range;

use rdc_core::{Container, container::SectionKind};

use super::{Error, contents};

#[derive(Clone, Debug, Default)]
pub struct Modules(Vec<Module>);

#[derive(Clone, Debug)]
struct Module {
    addresses: Range<u64>,
    /// Where in the module its first address lies.
    offset: u64,
    path: String,
}

impl Modules {
    pub fn read(container: &Container) -> Result<Self, Error> {
        let section = contents(container, SectionKind::MODULES, "loaded modules")?.unwrap_or_default();
        let mut modules: Vec<_> = match section.split_first_chunk() {
            Some((b"LNUXCALL" | b"BSD_CALL", maps)) => {
                String::from_utf8_lossy(maps).lines().filter_map(mapping).collect()
            }
            Some((b"WN32CALL", mut records)) => {
                let pointer_size = container.header.machine.pointer_size().into();
                std::iter::from_fn(|| windows_module(&mut records, pointer_size)).collect()
            }
            // On other systems RenderDoc writes only the tag.
            _ => Vec::new(),
        };
        modules.sort_by_key(|module| module.addresses.start);
        Ok(Self(modules))
    }

    /// `libEGL.so.1+0x1a2b`, which `addr2line` or a debugger can resolve, or the bare address outside any module.
    pub fn locate(&self, address: u64) -> String {
        let before = &self.0[..self.0.partition_point(|module| module.addresses.start <= address)];
        match before.last().filter(|module| module.addresses.contains(&address)) {
            Some(Module { addresses, offset, path }) => {
                let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
                format!("{name}+{:#x}", (address - addresses.start).wrapping_add(*offset))
            }
            None => format!("{address:#x}"),
        }
    }
}

/// A line as in `/proc/self/maps`: range, permissions, offset, device, inode, path.
fn mapping(mut line: &str) -> Option<Module> {
    let mut word = || {
        let word;
        (word, line) = line.trim_start().split_once(' ')?;
        Some(word)
    };
    let ((start, end), _, offset, _, _) = (word()?.split_once('-')?, word()?, word()?, word()?, word()?);
    let hex = |text| u64::from_str_radix(text, 16).ok();
    Some(Module { addresses: hex(start)?..hex(end)?, offset: hex(offset)?, path: line.trim().into() })
}

/// A base, a size, the PDB's age and GUID, and then its path in UTF-16, with a pointer-sized length in an 8-byte slot.
fn windows_module(records: &mut &[u8], pointer_size: usize) -> Option<Module> {
    let header = records.split_off(..40)?;
    let number = |bytes: &[u8]| bytes.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte));
    let (base, size, length) = (number(&header[..8]), number(&header[8..12]), number(&header[32..32 + pointer_size]));
    let path = records.split_off(..usize::try_from(length).ok()?.checked_mul(2)?)?;
    let units: Vec<_> =
        path.as_chunks().0.iter().map(|&unit| u16::from_le_bytes(unit)).take_while(|&unit| unit != 0).collect();
    Some(Module { addresses: base..base.saturating_add(size), offset: 0, path: String::from_utf16_lossy(&units) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_windows_record_names_its_addresses() {
        let mut record = [0x7ff6_0000_0000_u64, 0x2000, 0, 0, 13].map(u64::to_le_bytes).concat();
        record.extend("C:\\a\\app.pdb\0".encode_utf16().flat_map(u16::to_le_bytes));
        let modules = Modules(vec![windows_module(&mut &record[..], 8).unwrap()]);
        assert_eq!(modules.locate(0x7ff6_0000_1234), "app.pdb+0x1234");
        assert_eq!(modules.locate(0x7ff6_0000_2000), "0x7ff600002000");
    }
}
