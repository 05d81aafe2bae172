//! Follows a pass over a solid archive: tells its progress, and ends it if it is cancelled or unpacks too much.

use std::{
    cell::Cell,
    io::{self, BufReader, Read, Seek, SeekFrom},
    rc::Rc,
};

use rdc_core::{Source, SourceError};

use crate::archive::{
    Error, Report, advance,
    part::{Part, Stream},
};

const INPUT_BYTES: usize = 64 << 10;

pub struct Meter<'a> {
    archive: Part,
    /// Where the last read of the archive ended.
    position: Rc<Cell<u64>>,
    decoded: u64,
    report: &'a mut Report<'a>,
}

impl<'a> Meter<'a> {
    pub fn new(file: &Rc<dyn Source>, report: &'a mut Report<'a>) -> Self {
        let position = Rc::new(Cell::new(0));
        let traced: Rc<dyn Source> = Rc::new(Traced { file: file.clone(), position: position.clone() });
        Self { archive: Part::whole(&traced), position, decoded: 0, report }
    }

    /// The archive's own bytes, for a decoder.
    pub fn input_from(&self, offset: u64) -> BufReader<Stream> {
        BufReader::with_capacity(INPUT_BYTES, self.archive.stream_from(offset))
    }

    /// Counts what is read from a decoder. [`Error::recover`] tells the meter's errors from the decoder's.
    pub fn measure<R: Read>(&mut self, decoder: R) -> Metered<'_, 'a, R> {
        Metered { meter: self, decoder, position: 0 }
    }

    fn add(&mut self, length: usize) -> Result<(), Error> {
        self.decoded += length as u64;
        if self.decoded > self.archive.most_unpacked() {
            return Err(Error::TooLarge(self.archive.most_unpacked()));
        }
        advance(self.report, self.position.get(), self.archive.size())
    }
}

pub struct Metered<'m, 'a, R> {
    meter: &'m mut Meter<'a>,
    decoder: R,
    position: u64,
}

impl<R: Read> Read for Metered<'_, '_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.decoder.read(buffer)?;
        self.position += length as u64;
        self.meter.add(length).map_err(io::Error::other)?;
        Ok(length)
    }
}

/// It goes only forwards, by decoding.
impl<R: Read> Seek for Metered<'_, '_, R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let SeekFrom::Current(distance @ 0..) = to else { return Err(io::ErrorKind::NotSeekable.into()) };
        io::copy(&mut self.take(distance.cast_unsigned()), &mut io::sink())?;
        Ok(self.position)
    }
}

struct Traced {
    file: Rc<dyn Source>,
    position: Rc<Cell<u64>>,
}

impl Source for Traced {
    fn size(&self) -> u64 {
        self.file.size()
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<(), SourceError> {
        self.position.set(offset + buffer.len() as u64);
        self.file.read_at(offset, buffer)
    }
}
