//! An xz file: one capture, or a tar archive.

use std::io::{self, Read};

use lzma_rust2::XzStream;
use rdc_core::container::{Foreign, MAGIC};

use super::{MOST_MEMORY_KIB, decoding::Decoding, meter::Meter, picker::Picker};
use crate::archive::{Error, Flaw, Member, TELLTALE_BYTES, tar};

pub fn walk(meter: &mut Meter, picker: &mut Picker) -> Result<(), Error> {
    let joins_streams = true;
    let mut decoder = Decoding::new(XzStream::new_mem_limit(joins_streams, MOST_MEMORY_KIB), meter.input_from(0));
    let mut start = Vec::new();
    let started = decoder.by_ref().take(TELLTALE_BYTES as u64).read_to_end(&mut start);
    let contents = &mut meter.measure(start.chain(decoder));

    if start.starts_with(MAGIC) {
        return picker.offer(Member { name: String::new(), size: 0 }, None, contents);
    }
    if !tar::is_tar(&start) {
        return Err(match started {
            Ok(_) => rdc_core::Error::from(Foreign::identify(&start)).into(),
            Err(error) => Error::Damaged(Error::recover(error)?.to_string()),
        });
    }

    let is_whole = tar::for_each_file(contents, &mut |file| picker.offer(file.member, None, file.contents))?;
    // The checksum comes last.
    match io::copy(contents, &mut io::sink()).err().map(Error::recover).transpose()? {
        Some(damage) if damage.kind() != io::ErrorKind::UnexpectedEof => {
            picker.add_flaw(Flaw::Damaged, Error::Damaged(damage.to_string()));
        }
        None if is_whole => {}
        _ => picker.add_flaw(Flaw::CutLater, tar::cut_before_capture()),
    }
    Ok(())
}
