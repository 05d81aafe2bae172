//! A deflate stream that can be read at any offset. One pass finds its true size and saves the decoder along the way.

use std::{cell::RefCell, collections::VecDeque, ops::ControlFlow};

use miniz_oxide::{
    DataFormat, MZFlush, MZStatus,
    inflate::stream::{InflateState, inflate},
};
use rdc_core::{Progress, Source, SourceError, limits};

use super::{Error, Part};

const PAGE_BYTES: usize = 1 << 20;
const CACHED_PAGES: usize = 4;
const INPUT_BYTES: usize = 256 << 10;
/// Each takes about 43 KiB. When there are more, every other one goes.
const MOST_CHECKPOINTS: usize = 512;

pub struct Inflated {
    input: Part,
    size: u64,
    checksum: Option<u32>,
    checkpoints: Vec<Decoder>,
    /// The latest pages, each with the decoder that stands just after it.
    recent: RefCell<VecDeque<(Vec<u8>, Decoder)>>,
}

#[derive(Clone)]
struct Decoder {
    state: Box<InflateState>,
    consumed: u64,
    next_page: u64,
    is_finished: bool,
}

impl Decoder {
    /// The last page is short, whether the stream ends or breaks there.
    fn page(&mut self, input: &Part) -> Result<Vec<u8>, SourceError> {
        let (mut page, mut filled) = (vec![0; PAGE_BYTES], 0);
        while filled < PAGE_BYTES && !self.is_finished {
            let input = input.read_up_to(self.consumed, INPUT_BYTES)?;
            let step = inflate(&mut self.state, &input, &mut page[filled..], MZFlush::None);
            self.consumed += step.bytes_consumed as u64;
            filled += step.bytes_written;
            self.is_finished = step.status == Ok(MZStatus::StreamEnd);
            if step.bytes_consumed + step.bytes_written == 0 {
                break;
            }
        }
        page.truncate(filled);
        self.next_page += 1;
        Ok(page)
    }
}

impl Inflated {
    pub fn new(input: Part, report: &mut dyn FnMut(Progress) -> ControlFlow<()>) -> Result<Self, Error> {
        let most = limits::ARCHIVE_ALLOWANCE_BYTES + limits::ARCHIVE_EXPANSION * input.size;
        let state = InflateState::new_boxed(DataFormat::Raw);
        let mut decoder = Decoder { state, consumed: 0, next_page: 0, is_finished: false };
        let (mut checkpoints, mut spacing, mut size, mut crc) = (Vec::new(), 1, 0, crc32fast::Hasher::new());
        while size == decoder.next_page * PAGE_BYTES as u64 {
            if decoder.next_page.is_multiple_of(spacing) {
                checkpoints.push(decoder.clone());
            }
            if checkpoints.len() > MOST_CHECKPOINTS {
                spacing *= 2;
                checkpoints.retain(|saved| saved.next_page.is_multiple_of(spacing));
            }
            let page = decoder.page(&input)?;
            crc.update(&page);
            size += page.len() as u64;
            if size > most {
                return Err(Error::TooLarge(most));
            }
            if report(Progress { done: decoder.consumed, total: input.size }).is_break() {
                return Err(rdc_core::Error::Cancelled.into());
            }
        }
        let checksum = decoder.is_finished.then(|| crc.finalize());
        Ok(Self { input, size, checksum, checkpoints, recent: RefCell::default() })
    }

    /// The CRC-32 of the contents, or `None` if the stream breaks off.
    pub fn checksum(&self) -> Option<u32> {
        self.checksum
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
