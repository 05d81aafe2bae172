//! Archives that are decoded from their start: 7z, xz and tar.xz.
//!
//! An LZMA decoder's state includes its dictionary, which is too large to save along the way as inflate's is. So one pass
//! shows every file to a [`Picker`], which copies out the capture that is wanted.

mod cut_7z;
mod decoding;
mod directory_size;
mod meter;
mod picker;
mod seven_zip;
mod xz;

use std::{
    io::{self, Write},
    rc::Rc,
};

use rdc_core::{Source, limits};

use self::{
    meter::Meter,
    picker::{Picker, Wanted},
};
use super::{Error, Flaw, Member, Report};

const SEVEN_ZIP: &[u8] = b"7z\xbc\xaf\x27\x1c";
const XZ: &[u8] = b"\xfd7zXZ\0";
/// The dictionary, and a mebibyte for the decoder's tables.
const MOST_MEMORY_KIB: u32 = (limits::ARCHIVE_DICTIONARY_BYTES >> 10) as u32 + 1024;

/// Whether a file that begins like this is an archive for [`unpack`](super::unpack), and not for [`open`](super::open).
pub fn needs_unpacking(start: &[u8]) -> bool {
    start.starts_with(SEVEN_ZIP) || start.starts_with(XZ)
}

pub fn unpack(
    file: &Rc<dyn Source>,
    member: Option<u32>,
    out: &mut dyn Write,
    report: &mut Report,
) -> Result<Option<Flaw>, Error> {
    let mut picker = Picker::new(member.map_or(Wanted::Only, Wanted::Member), out);
    walk(file, &mut picker, report)?;
    picker.into_flaw()
}

pub fn members(file: &Rc<dyn Source>, report: &mut Report) -> Result<Vec<Member>, Error> {
    let mut nowhere = io::sink();
    let mut picker = Picker::new(Wanted::Listing, &mut nowhere);
    walk(file, &mut picker, report)?;
    picker.take_members()
}

fn walk(file: &Rc<dyn Source>, picker: &mut Picker, report: &mut Report) -> Result<(), Error> {
    let meter = &mut Meter::new(file, report);
    if file.read_up_to(0, XZ.len())? == XZ { xz::walk(meter, picker) } else { seven_zip::walk(meter, picker) }
}
