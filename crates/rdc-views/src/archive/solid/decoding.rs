//! A reader over one of `lzma-rust2`'s push decoders. Unlike the crate's own readers, it gives all that precedes a cut.

use std::io::{self, BufRead, Read};

use lzma_rust2::{Action, Lzma2Stream, Status, StreamResult, XzStream};

use crate::archive::Error;

pub trait Decoder {
    fn process(&mut self, input: &[u8], out: &mut [u8], action: Action) -> io::Result<StreamResult>;
    /// This includes what a failed call wrote.
    fn total_out(&self) -> u64;
}

impl Decoder for XzStream {
    fn process(&mut self, input: &[u8], out: &mut [u8], action: Action) -> io::Result<StreamResult> {
        self.process(input, out, action)
    }

    fn total_out(&self) -> u64 {
        self.total_out()
    }
}

impl Decoder for Lzma2Stream {
    fn process(&mut self, input: &[u8], out: &mut [u8], action: Action) -> io::Result<StreamResult> {
        self.process(input, out, action)
    }

    fn total_out(&self) -> u64 {
        self.total_out()
    }
}

pub struct Decoding<D, R> {
    decoder: D,
    input: R,
    /// How the stream ended, which every later read repeats.
    end: Option<io::Result<()>>,
}

impl<D: Decoder, R: BufRead> Decoding<D, R> {
    pub fn new(decoder: D, input: R) -> Self {
        Self { decoder, input, end: None }
    }

    fn step(&mut self, out: &mut [u8]) -> io::Result<()> {
        let input = self.input.fill_buf()?;
        let action = if input.is_empty() { Action::Finish } else { Action::Run };
        let step = self.decoder.process(input, out, action)?;
        self.input.consume(step.bytes_consumed);
        match step.status {
            Status::StreamEnd => self.end = Some(Ok(())),
            Status::Ok if step.bytes_consumed + step.bytes_produced == 0 => Err(io::ErrorKind::UnexpectedEof)?,
            Status::Ok => {}
        }
        Ok(())
    }
}

impl<D: Decoder, R: BufRead> Read for Decoding<D, R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let before = self.decoder.total_out();
        while self.end.is_none() && !out.is_empty() && self.decoder.total_out() == before {
            if let Err(error) = self.step(out) {
                self.end = Some(Err(error));
            }
        }
        match (self.decoder.total_out() - before, &self.end) {
            (0, Some(Err(error))) if error.kind() == io::ErrorKind::OutOfMemory => {
                Err(io::Error::other(Error::Dictionary))
            }
            (0, Some(Err(error))) => Err(io::Error::new(error.kind(), error.to_string())),
            (length, _) => Ok(length as usize),
        }
    }
}
