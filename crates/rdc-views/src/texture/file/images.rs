//! Reads a texture's images one at a time, in the form that its file wants.

use std::io::{self, Write};

use rdc_core::{
    contents::ImageIndex,
    format::{Format, Numeric},
};
use rdc_protocol::Subresource;

use super::{Encoding, Options, Whole, dds, exr, ktx2, texels};
use crate::texture::{Container, Surface};

/// How a capture holds GL's depth of 24 or 32 bits. No container has it.
const DEPTH_32: Format = Format::plain("D32", Numeric::Unorm);
const DEPTH_24: Format = Format::plain("D24X8", Numeric::Unorm);

type Read<'a> = dyn FnMut(Subresource) -> io::Result<Option<Surface<'static>>> + 'a;

/// A texture's file, ready to be written. Images that the capture lacks are zeros.
pub struct Images<'a> {
    pub(super) whole: &'a Whole,
    pub encoding: Encoding,
    read: Box<Read<'a>>,
    /// Replay's first image, which told the format.
    first: Option<Surface<'static>>,
    missing: u64,
}

impl<'a> Images<'a> {
    /// `read` gives one of [`Whole::reads`], or `None` if the capture does not hold it.
    pub fn new(
        whole: &'a Whole,
        options: Options,
        mut read: impl FnMut(Subresource) -> io::Result<Option<Surface<'static>>> + 'a,
    ) -> io::Result<Self> {
        whole.check_size()?;
        let first = if whole.is_replayed { joined(whole, ImageIndex::default(), &mut read)? } else { None };
        let mut source = first.as_ref().map_or_else(|| whole.known_format(), |image| Ok(image.format))?;
        if source == DEPTH_32 && !options.keeps_bytes && has_24_bit_depth(whole, &mut read)? {
            source = DEPTH_24;
        }
        let encoding = Encoding::choose(whole, source, options)?;
        Ok(Self { whole, encoding, read: Box::new(read), first, missing: 0 })
    }

    /// Writes the file, and gives what the user should know of it.
    pub fn write(mut self, out: &mut dyn Write) -> io::Result<Vec<String>> {
        match self.encoding.container {
            Container::Dds => dds::write(&mut self, out)?,
            Container::Ktx2 => ktx2::write(&mut self, out)?,
            Container::Exr => exr::write(&mut self, out)?,
        }
        let mut notes = Vec::from_iter(self.encoding.note());
        if self.missing > 0 {
            let count = self.whole.image_count();
            notes.push(format!("the capture lacks {} of its {count} images, which are zeros", self.missing));
        }
        Ok(notes)
    }

    /// The bytes of one image of a mip in the file.
    pub(super) fn image_bytes(&self, mip: u32) -> u64 {
        let [width, height, _] = self.whole.texture.size(mip);
        self.encoding.format.image_bytes(width, height, 1).unwrap_or(u64::MAX)
    }

    /// An image as the file holds it.
    pub(super) fn get(&mut self, index: ImageIndex) -> io::Result<Surface<'static>> {
        let Encoding { source, format, converts, flips, .. } = self.encoding;
        let mut image = self.source_image(index)?;
        if source.is_compressed() && !format.is_compressed() {
            let bytes = image.decompressed().map_err(io::Error::other)?.bytes.into_owned();
            image.bytes = bytes.into();
        } else if converts {
            image = texels::converted(&[image], format)?;
        }
        image.format = format;
        if flips {
            texels::flip(&mut image);
        }
        Ok(image)
    }

    fn source_image(&mut self, index: ImageIndex) -> io::Result<Surface<'static>> {
        let format = self.encoding.source;
        let [width, height, _] = self.whole.texture.size(index.mip);
        let size = format.image_bytes(width, height, 1).and_then(|size| usize::try_from(size).ok());
        let size = size.ok_or_else(|| io::Error::other(format!("an image of {width} x {height} is too large")))?;
        let found = match self.first.take_if(|_| index == ImageIndex::default()) {
            Some(first) => Some(first),
            None => joined(self.whole, index, &mut self.read)?,
        };
        let Some(mut image) = found else {
            self.missing += 1;
            let is_bottom_up = self.whole.texture.is_bottom_up;
            return Ok(Surface { format, width, height, bytes: vec![0; size].into(), is_bottom_up });
        };
        if (image.format, format) == (DEPTH_32, DEPTH_24) {
            image = texels::converted(&[image], format)?;
        }
        if (image.format, image.width, image.height, image.bytes.len()) != (format, width, height, size) {
            let found = format!("{} x {} {}", image.width, image.height, image.format);
            return Err(io::Error::other(format!("mip {} is {found}, and not {width} x {height} {format}", index.mip)));
        }
        Ok(image)
    }
}

/// One image, with its depth and stencil together.
fn joined(whole: &Whole, index: ImageIndex, read: &mut Read) -> io::Result<Option<Surface<'static>>> {
    let parts = whole.aspects.iter().filter_map(|&aspect| read(whole.subresource(index, aspect)).transpose());
    let mut parts = parts.collect::<io::Result<Vec<_>>>()?;
    match &parts[..] {
        [depth, _stencil] => texels::converted(&parts, texels::with_stencil(depth.format)).map(Some),
        _ => Ok(parts.pop()),
    }
}

fn has_24_bit_depth(whole: &Whole, read: &mut Read) -> io::Result<bool> {
    for index in whole.indices() {
        if joined(whole, index, read)?.is_some_and(|image| !texels::has_24_bit_depth(&image.bytes)) {
            return Ok(false);
        }
    }
    Ok(true)
}
