//! The file header: who wrote the capture, on what machine and API, with a thumbnail.

use alloc::{string::String, vec::Vec};
use core::fmt;

use super::{Cursor, Foreign};
use crate::{Api, Error, Finding, Problem, Result, Source, limits};

/// The first bytes of every capture.
pub const MAGIC: &[u8; 8] = b"RDOC\0\0\0\0";
const FIRST_VERSION: u32 = 0x100;
const VERSION_WITH_TIME_BASE: u32 = 0x102;
const NEWEST_VERSION: u32 = 0x102;
const THUMBNAIL_OFFSET: u64 = 40;
/// Machine, driver, the longest name and the time base.
const LONGEST_METADATA: usize = 8 + 4 + 1 + 255 + 16;

/// What precedes the sections.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Header {
    /// Of the container, not of the frame inside.
    pub version: u32,
    /// Where the sections begin.
    pub length: u64,
    /// RenderDoc's release and commit, such as `1.41 c9e72e`.
    pub writer: String,
    /// `None` if the capture was saved without one.
    pub thumbnail: Option<Thumbnail>,
    /// The system that made the capture.
    pub machine: Machine,
    /// The API.
    pub driver: Driver,
    /// The API, as the writer called it.
    pub driver_name: String,
    /// The clock of the chunks' times.
    pub time_base: TimeBase,
}

/// A picture of the finished frame, saved at capture time.
#[derive(Clone, Copy, Debug)]
pub struct Thumbnail {
    /// In pixels.
    pub width: u16,
    /// In pixels.
    pub height: u16,
    /// Where its image file begins in the capture.
    pub offset: u64,
    /// In bytes.
    pub length: u32,
}

impl Header {
    pub(super) fn read(source: &dyn Source, findings: &mut Vec<Finding>) -> Result<Self> {
        let start = source.read_up_to(0, Foreign::TELLTALE_BYTES)?;
        if start.is_empty() || !MAGIC.starts_with(&start[..start.len().min(MAGIC.len())]) {
            return Err(Foreign::identify(&start).into());
        }
        let cut = || Error::CutInHeader { size: source.size() };
        let (mut header, thumbnail) = Self::before_thumbnail(Cursor(&start)).ok_or_else(cut)?;
        if header.version < FIRST_VERSION {
            return Err(Foreign::OldFormat(header.version).into());
        }
        if header.version > NEWEST_VERSION {
            let (version, known) = (header.version.into(), NEWEST_VERSION.into());
            findings.push(Problem::NewerVersion { what: "container", version, known }.in_file(8));
        }
        if u64::from(thumbnail.length) > limits::THUMBNAIL_BYTES {
            return Err(Error::DamagedHeader("its thumbnail claims more than 10 MiB"));
        }
        header.thumbnail = Some(thumbnail).filter(|it| it.width != 0 && it.height != 0 && it.length != 0);

        let metadata_offset = THUMBNAIL_OFFSET + u64::from(thumbnail.length);
        let metadata = source.read_up_to(metadata_offset, LONGEST_METADATA)?;
        let mut cursor = Cursor(&metadata);
        header.after_thumbnail(&mut cursor).ok_or_else(cut)?;
        let parts_end = metadata_offset + (metadata.len() - cursor.0.len()) as u64;
        if !(parts_end..=source.size()).contains(&header.length) {
            findings.push(Problem::Invalid("the header's length disagrees with its parts").in_file(12));
            header.length = parts_end;
        }
        Ok(header)
    }

    fn before_thumbnail(mut cursor: Cursor) -> Option<(Self, Thumbnail)> {
        cursor.bytes(MAGIC.len())?;
        let header = Self {
            version: cursor.number(u32::from_le_bytes)?,
            length: cursor.number(u32::from_le_bytes)?.into(),
            writer: cursor.text(16)?,
            ..Self::default()
        };
        let (width, height) = (cursor.number(u16::from_le_bytes)?, cursor.number(u16::from_le_bytes)?);
        Some((
            header,
            Thumbnail { width, height, offset: THUMBNAIL_OFFSET, length: cursor.number(u32::from_le_bytes)? },
        ))
    }

    fn after_thumbnail(&mut self, cursor: &mut Cursor) -> Option<()> {
        self.machine = Machine(cursor.number(u64::from_le_bytes)?);
        self.driver = Driver(cursor.number(u32::from_le_bytes)?);
        let name_length = cursor.number(u8::from_le_bytes)?;
        self.driver_name = cursor.text(name_length.into())?;
        if self.version >= VERSION_WITH_TIME_BASE {
            self.time_base.origin = cursor.number(u64::from_le_bytes)?;
            self.time_base.ticks_per_microsecond = cursor.number(f64::from_le_bytes)?;
        }
        Some(())
    }

    /// 41 for RenderDoc v1.41.
    pub fn release(&self) -> Option<u32> {
        let minor = self.writer.trim_start_matches('v').strip_prefix("1.")?;
        minor.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
    }

    /// The API's name: ours where we know the driver, otherwise the file's own.
    pub fn api_name(&self) -> &str {
        self.driver.name().unwrap_or(&self.driver_name)
    }
}

/// The part of RenderDoc that made the capture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Driver(pub u32);

impl Driver {
    /// Direct3D 11.
    pub const D3D11: Self = Self(1);
    /// Desktop GL.
    pub const OPENGL: Self = Self(2);
    /// Direct3D 12.
    pub const D3D12: Self = Self(4);
    /// Vulkan.
    pub const VULKAN: Self = Self(8);
    /// OpenGL ES, whose chunks are GL's.
    pub const OPENGL_ES: Self = Self(9);
    /// Metal.
    pub const METAL: Self = Self(11);

    /// `None` for an ID that is not known.
    pub fn name(self) -> Option<&'static str> {
        const NAMES: [&str; 11] =
            ["D3D11", "OpenGL", "Mantle", "D3D12", "D3D10", "D3D9", "Image", "Vulkan", "OpenGL ES", "D3D8", "Metal"];
        NAMES.get((self.0 as usize).checked_sub(1)?).copied()
    }

    /// The API whose layouts its chunks have.
    pub fn api(self) -> Api {
        match self {
            Self::VULKAN => Api::Vulkan,
            Self::OPENGL | Self::OPENGL_ES => Api::Gl,
            Self::D3D11 => Api::D3d11,
            Self::D3D12 => Api::D3d12,
            Self::METAL => Api::Metal,
            _ => Api::Other,
        }
    }
}

/// The capturing machine, as bits. It displays as `Linux x86 64-bit`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Machine(pub u64);

impl Machine {
    const IS_32_BIT: u64 = 0x1000;

    /// Of the captured program, in bytes.
    pub fn pointer_size(self) -> u8 {
        if self.0 & Self::IS_32_BIT == 0 { 8 } else { 4 }
    }
}

impl fmt::Display for Machine {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        const BITS: [(u64, &str); 9] = [
            (0x1, "Windows"),
            (0x2, "Linux"),
            (0x4, "macOS"),
            (0x8, "Android"),
            (0x10, "iOS"),
            (0x100, "x86"),
            (0x200, "ARM"),
            (Machine::IS_32_BIT, "32-bit"),
            (0x2000, "64-bit"),
        ];
        let names: Vec<_> = BITS.iter().filter(|(bit, _)| self.0 & bit != 0).map(|(_, name)| *name).collect();
        if names.is_empty() { out.write_str("unknown") } else { out.write_str(&names.join(" ")) }
    }
}

/// The clock of the times in chunk headers.
#[derive(Clone, Copy, Debug)]
pub struct TimeBase {
    /// The tick from which timestamps count.
    pub origin: u64,
    /// Its rate.
    pub ticks_per_microsecond: f64,
}

impl Default for TimeBase {
    fn default() -> Self {
        Self { origin: 0, ticks_per_microsecond: 1.0 }
    }
}

impl TimeBase {
    /// The length of `ticks`, in seconds.
    pub fn duration(self, ticks: i64) -> f64 {
        ticks as f64 / self.ticks_per_microsecond / 1e6
    }

    /// Seconds since RenderDoc was loaded into the program.
    pub fn time(self, timestamp: u64) -> f64 {
        self.duration(timestamp.wrapping_sub(self.origin).cast_signed())
    }
}
