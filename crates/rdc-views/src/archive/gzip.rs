//! RFC 1952. The crates for it only stream, and a capture is read out of order.

use std::{
    io::{self, BufRead, BufReader, Read, Seek},
    rc::Rc,
};

use rdc_core::Source;

use super::{
    Error, Flaw, Member, Report, TELLTALE_BYTES,
    entry::{Entry, Listing, Method},
    part::Part,
    tar,
};

const MAGIC: [u8; 2] = [0x1f, 0x8b];
const HAS_HEADER_CRC: u8 = 2;
const HAS_EXTRA: u8 = 4;
const HAS_NAME: u8 = 8;
const HAS_COMMENT: u8 = 16;
const LONGEST_NAME: u64 = 4096;

/// The one file that it holds, or the captures in that if it is a tar archive.
pub fn list(file: &Rc<dyn Source>, report: &mut Report) -> Result<Listing, Error> {
    let mut input = BufReader::new(Part::whole(file).stream_from(0));
    let header = read_header(&mut input).and_then(|header| Ok((header, input.stream_position()?)));
    let Ok((Some(Header { name }), start)) = header else {
        return Err(Error::Damaged("it ends inside its header".into()));
    };
    let stored = Part::new(file, start, u64::MAX);
    let entry = Entry { member: Member { name, size: 0 }, method: Method::Gzip, stored, is_cut: false, crc: None };
    // Where the first member is too short to tell, all are inflated.
    if entry.start()?.is_some_and(|start| start.len() == TELLTALE_BYTES && !tar::is_tar(&start)) {
        return Ok(Listing { entries: vec![entry], ..Listing::default() });
    }

    let contents = entry.open(report)?;
    if !tar::is_tar(&contents.source.read_up_to(0, TELLTALE_BYTES)?) {
        return Ok(Listing { entries: vec![entry], ..Listing::default() });
    }
    let listing = tar::list(&contents.source, report)?;
    // An entry knows whether the cut is inside it.
    let flaw = contents.flaw.map(|flaw| if flaw == Flaw::Cut { Flaw::CutLater } else { flaw });
    Ok(Listing { flaw: flaw.or(listing.flaw), ..listing })
}

pub struct Header {
    name: String,
}

/// `None` if no member begins here. As for `gzip` itself, whatever follows the last one is padding.
pub fn read_header(input: &mut impl BufRead) -> io::Result<Option<Header>> {
    let mut magic = Vec::new();
    input.by_ref().take(2).read_to_end(&mut magic)?;
    if magic != MAGIC {
        return Ok(None);
    }
    let [_method, flags, ..] = read_array::<8>(input)?;
    if flags & HAS_EXTRA != 0 {
        let length = u16::from_le_bytes(read_array(input)?);
        input.read_exact(&mut vec![0; length.into()])?;
    }
    let mut name = Vec::new();
    if flags & HAS_NAME != 0 {
        input.by_ref().take(LONGEST_NAME).read_until(0, &mut name)?;
        if name.pop() != Some(0) {
            input.skip_until(0)?;
        }
    }
    if flags & HAS_COMMENT != 0 {
        input.skip_until(0)?;
    }
    if flags & HAS_HEADER_CRC != 0 {
        read_array::<2>(input)?;
    }
    Ok(Some(Header { name: String::from_utf8_lossy(&name).into_owned() }))
}

/// Gives the CRC-32 of the member that it ends.
pub fn read_trailer(input: &mut impl BufRead) -> io::Result<u32> {
    let crc = u32::from_le_bytes(read_array(input)?);
    let _size = read_array::<4>(input)?;
    Ok(crc)
}

fn read_array<const N: usize>(input: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    input.read_exact(&mut bytes).map(|()| bytes)
}
