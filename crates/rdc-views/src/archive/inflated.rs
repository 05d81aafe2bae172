//! A deflate stream that can be read at any offset. One pass finds its true size and saves the decoder along the way.

use std::{
    cell::RefCell,
    collections::VecDeque,
    io::{self, BufRead, BufReader, Seek},
    mem,
};

use miniz_oxide::{
    DataFormat, MZFlush, MZStatus,
    inflate::stream::{InflateState, MinReset, inflate},
};
use rdc_core::{Source, SourceError};

use super::{
    Error, Flaw, Report, advance, gzip,
    part::{Part, Stream},
};

const PAGE_BYTES: usize = 1 << 20;
const CACHED_PAGES: usize = 4;
const INPUT_BYTES: usize = 256 << 10;
/// Each takes about 43 KiB. When there are more, every other one goes.
const MOST_CHECKPOINTS: usize = 512;

/// What follows the deflate stream.
#[derive(Clone, Copy)]
pub enum Framing {
    /// Nothing. The archive may give the contents' CRC-32 elsewhere.
    Raw { crc: Option<u32> },
    /// A gzip trailer, and then any number of whole members, whose contents are joined.
    Gzip,
}

pub struct Inflated {
    input: Part,
    size: u64,
    flaw: Option<Flaw>,
    checkpoints: Vec<Decoder>,
    /// The latest pages, each with the decoder that stands just after it.
    recent: RefCell<VecDeque<(Vec<u8>, Decoder)>>,
}

#[derive(Clone)]
struct Decoder {
    state: Box<InflateState>,
    framing: Framing,
    /// Of the current stream's contents so far.
    crc: crc32fast::Hasher,
    consumed: u64,
    next_page: u64,
    is_finished: bool,
    flaw: Option<Flaw>,
}

impl Decoder {
    fn new(framing: Framing) -> Self {
        let state = InflateState::new_boxed(DataFormat::Raw);
        Self {
            state,
            framing,
            crc: crc32fast::Hasher::new(),
            consumed: 0,
            next_page: 0,
            is_finished: false,
            flaw: None,
        }
    }

    /// The last page is short, whether the stream ends or breaks there.
    fn page(&mut self, input: &Part) -> Result<Vec<u8>, SourceError> {
        let mut input = BufReader::with_capacity(INPUT_BYTES, input.stream_from(self.consumed));
        let mut page = vec![0; PAGE_BYTES];
        let mut filled = 0;
        while filled < PAGE_BYTES && !self.is_finished {
            match self.step(&mut input, &mut page, &mut filled) {
                Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
                    self.flaw = Some(Flaw::Cut);
                    self.is_finished = true;
                }
                stepped => stepped.map_err(Stream::cause)?,
            }
        }
        page.truncate(filled);
        self.consumed = input.stream_position().map_err(Stream::cause)?;
        self.next_page += 1;
        Ok(page)
    }

    /// Adds to the `filled` bytes of `page`. A stream that is damaged ends as one that is cut does.
    fn step(&mut self, input: &mut impl BufRead, page: &mut [u8], filled: &mut usize) -> io::Result<()> {
        let room = &mut page[*filled..];
        let step = inflate(&mut self.state, input.fill_buf()?, room, MZFlush::None);
        input.consume(step.bytes_consumed);
        self.crc.update(&room[..step.bytes_written]);
        *filled += step.bytes_written;
        match step.status {
            Ok(MZStatus::StreamEnd) => self.end_stream(input),
            _ if step.bytes_consumed + step.bytes_written == 0 => Err(io::ErrorKind::UnexpectedEof.into()),
            _ => Ok(()),
        }
    }

    /// Checks the stream that has just ended, and begins the next if there is one.
    fn end_stream(&mut self, input: &mut impl BufRead) -> io::Result<()> {
        let found = mem::take(&mut self.crc).finalize();
        let (expected, has_next) = match self.framing {
            Framing::Raw { crc } => (crc, false),
            Framing::Gzip => (Some(gzip::read_trailer(input)?), gzip::read_header(input)?.is_some()),
        };
        if expected.is_some_and(|expected| expected != found) {
            self.flaw = Some(Flaw::Checksum);
        }
        self.is_finished = !has_next;
        self.state.reset_as(MinReset);
        Ok(())
    }
}

impl Inflated {
    pub fn new(input: Part, framing: Framing, report: &mut Report) -> Result<Self, Error> {
        let most = input.most_unpacked();
        let mut decoder = Decoder::new(framing);
        let mut checkpoints = Vec::new();
        let mut spacing = 1;
        let mut size = 0;
        while !decoder.is_finished {
            if decoder.next_page.is_multiple_of(spacing) {
                checkpoints.push(decoder.clone());
            }
            if checkpoints.len() > MOST_CHECKPOINTS {
                spacing *= 2;
                checkpoints.retain(|saved| saved.next_page.is_multiple_of(spacing));
            }
            size += decoder.page(&input)?.len() as u64;
            if size > most {
                return Err(Error::TooLarge(most));
            }
            advance(report, decoder.consumed, input.size())?;
        }
        Ok(Self { input, size, flaw: decoder.flaw, checkpoints, recent: RefCell::default() })
    }

    pub fn flaw(&self) -> Option<Flaw> {
        self.flaw
    }
}

impl Source for Inflated {
    fn size(&self) -> u64 {
        self.size
    }

    fn read_at(&self, mut offset: u64, mut buffer: &mut [u8]) -> Result<(), SourceError> {
        let mut recent = self.recent.borrow_mut();
        while !buffer.is_empty() {
            let (number, skip) = (offset / PAGE_BYTES as u64, (offset % PAGE_BYTES as u64) as usize);
            let Some((page, _)) = recent.iter().find(|(_, after)| after.next_page == number + 1) else {
                let starts = recent.iter().map(|(_, after)| after).chain(&self.checkpoints);
                let nearest = starts.filter(|start| start.next_page <= number).max_by_key(|start| start.next_page);
                let mut decoder = nearest.unwrap_or(&self.checkpoints[0]).clone();
                recent.truncate(CACHED_PAGES - 1);
                recent.push_front((decoder.page(&self.input)?, decoder));
                continue;
            };
            let piece = page.get(skip..).filter(|piece| !piece.is_empty());
            let piece = piece.ok_or_else(|| SourceError("the archive changed while it was open".into()))?;
            let (now, later) = buffer.split_at_mut(piece.len().min(buffer.len()));
            now.copy_from_slice(&piece[..now.len()]);
            (offset, buffer) = (offset + now.len() as u64, later);
        }
        Ok(())
    }
}
