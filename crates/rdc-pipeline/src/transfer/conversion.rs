//! Changes the format of a row of texels.

use rdc_core::format::{Channel, Format, Numeric};

use crate::{
    LANES, Lanes, Mask, Result,
    texture::{Codec, Plane, depth_steps, round_to_steps},
};

/// A codec for rows of texels, a batch at a time.
pub struct RowCodec {
    pub codec: Codec,
    offsets: Lanes,
    /// Those of a depth plane, to which its floats are rounded.
    depth_steps: Option<f32>,
}

impl RowCodec {
    pub fn new(codec: Codec) -> Self {
        let offsets = Lanes::from_fn(|lane| lane as u32 * codec.format.block_bytes());
        Self { codec, offsets, depth_steps: None }
    }

    /// For a plane's stored bytes, as a format sees them.
    pub fn of_plane(plane: &Plane, view: Option<Format>) -> Result<Self> {
        let depth_steps = depth_steps(plane.format).filter(|_| plane.format.has_depth());
        Ok(Self { depth_steps, ..Self::new(Codec::new(plane.format_under(view)?)?) })
    }

    pub fn batch_bytes(&self) -> usize {
        LANES * self.codec.format.block_bytes() as usize
    }

    pub fn decode(&self, batch: &[u8], values: &mut [Lanes; 4]) {
        self.codec.decode(batch, &self.offsets, Mask::MAX, values);
    }

    pub fn encode(&self, values: &mut [Lanes; 4], batch: &mut [u8]) {
        if let Some(steps) = self.depth_steps {
            values[0] = Lanes::from_floats(|lane| round_to_steps(values[0].float(lane), steps));
        }
        self.codec.encode(values.each_ref(), 0xF, &self.offsets, Mask::MAX, batch);
    }
}

/// How a row gets from one format to another. sRGB is never decoded.
pub enum Conversion {
    Bits,
    Values(Box<[RowCodec; 2]>),
}

impl Conversion {
    /// From bytes in the format `packed` to a plane's. `view` is a format in which the plane's bits are also seen.
    pub fn to_plane(packed: Format, plane: &Plane, view: Option<Format>) -> Result<Self> {
        let own = plane.format;
        let plain =
            |format: Format| if format.is_srgb() { Format { numeric: Numeric::Unorm, ..format } } else { format };
        let is_untyped = [packed, own].iter().any(|format| format.numeric == Numeric::Typeless);
        let are_blocks = [packed, own].iter().all(|format| format.block_size() != [1, 1]);
        let has_same_bits = packed.block_bytes() == own.block_bytes()
            && (plain(packed) == plain(own) || view == Some(packed) || is_untyped || are_blocks);
        let codec = match (own.has_depth(), own.has_stencil()) {
            _ if packed == plane.stored_format() && own == packed => return Ok(Self::Bits),
            (true, _) => Codec::of_aspect(packed, Channel::Depth)?,
            (_, true) => Codec::of_aspect(packed, Channel::Stencil)?,
            _ if has_same_bits => return Ok(Self::Bits),
            _ => Codec::new(plain(packed))?,
        };
        Ok(Self::between(RowCodec::new(codec), RowCodec::of_plane(plane, Some(plain(own)))?))
    }

    pub fn between(from: RowCodec, to: RowCodec) -> Self {
        Self::Values(Box::new([from, to]))
    }

    pub fn reversed(mut self) -> Self {
        if let Self::Values(codecs) = &mut self {
            codecs.reverse();
        }
        self
    }

    /// The two rows have the same number of texels.
    pub fn convert(&self, row: &[u8], out: &mut [u8]) {
        let Self::Values(codecs) = self else { return out.copy_from_slice(row) };
        let [from, to] = &**codecs;
        let mut values = [Lanes::ZERO; 4];
        for (batch, out) in row.chunks(from.batch_bytes()).zip(out.chunks_mut(to.batch_bytes())) {
            from.decode(batch, &mut values);
            to.encode(&mut values, out);
        }
    }
}
