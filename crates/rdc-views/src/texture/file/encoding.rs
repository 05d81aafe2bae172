//! The format in which a container holds a texture without loss.

use std::io;

use rdc_core::format::{Channel, Codec, Field, Format, Layout, Numeric};
use serde::{Deserialize, Serialize};

use super::{Whole, exr, ktx2};
use crate::texture::Container;

/// 24-bit depth with stencil. DDS has the depth in the low bits, and KTX2 and GL have it in the high ones.
pub(super) const DEPTH_LOW: Format = Format::plain("D24S8", Numeric::Unorm);
pub(super) const DEPTH_HIGH: Format = Format::plain("S8D24", Numeric::Unorm);

/// What a format can be widened to, smallest first.
const WIDER_COLOUR: [&str; 14] = [
    "R8",
    "R8G8",
    "R16",
    "B5G6R5",
    "B5G5R5A1",
    "B4G4R4A4",
    "R8G8B8A8",
    "R10G10B10A2",
    "R16G16",
    "R32",
    "R16G16B16A16",
    "R32G32",
    "R32G32B32",
    "R32G32B32A32",
];
const WIDER_DEPTH: [&str; 6] = ["D16", "D24X8", "D24S8", "S8D24", "D32", "D32S8X24"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Options {
    pub container: Container,
    /// Turns GL's images over in DDS and KTX2, so that the top row comes first. EXR is always upright.
    pub is_upright: bool,
    /// A format that DDS or KTX2 lacks is not widened. It goes in the other one, or else is labelled as integers.
    pub keeps_bytes: bool,
}

impl Options {
    pub fn new(container: Container) -> Self {
        Self { container, is_upright: false, keeps_bytes: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Encoding {
    pub container: Container,
    /// That of the texture's images.
    pub source: Format,
    /// What the file says.
    pub format: Format,
    /// Each texel is written anew. Otherwise the bytes are the texture's.
    pub converts: bool,
    /// The rows are reversed.
    pub flips: bool,
}

impl Encoding {
    /// Fails, with the format's name, if the container cannot hold it without loss.
    pub(super) fn choose(whole: &Whole, source: Format, options: Options) -> io::Result<Self> {
        let preferred = options.container;
        let unchanged = Self { container: preferred, source, format: source, converts: false, flips: false };
        let found = match preferred {
            Container::Exr => unchanged.decoded(),
            _ if options.keeps_bytes => {
                let choices = [preferred, Container::Dds, Container::Ktx2];
                let choices = choices.map(|container| Self { container, ..unchanged });
                choices.into_iter().find_map(Self::named).or_else(|| unchanged.as_integers())
            }
            _ => {
                let exact = unchanged.named().or_else(|| unchanged.retyped()).or_else(|| unchanged.widened());
                exact.or_else(|| unchanged.as_integers().filter(|_| !source.has_colour()))
            }
        };
        let found = found.ok_or_else(|| refusal(source, preferred))?;
        let flips = match found.container {
            Container::Exr => whole.texture.is_bottom_up,
            _ => options.is_upright && whole.is_bottom_up(),
        };
        if flips && found.format.is_compressed() {
            return Err(io::Error::other(format!("the blocks of {source} cannot be turned upright without loss")));
        }
        Ok(Self { flips, ..found })
    }

    /// What the user should know, unless the file has the texture's own format.
    pub fn note(&self) -> Option<String> {
        let Self { container, source, format, converts, .. } = *self;
        match container {
            Container::Exr if source.is_srgb() => Some("sRGB is decoded to linear light".into()),
            Container::Exr if format.has_depth() && format.numeric == Numeric::Unorm && is_32_bit(format) => {
                Some("32-bit depth is held as integers".into())
            }
            Container::Exr => None,
            _ if format == source || [source, format].iter().all(|it| [DEPTH_LOW, DEPTH_HIGH].contains(it)) => None,
            _ if converts => Some(format!("{container} lacks {source}, so its values are held as {format}")),
            _ => Some(format!("{container} lacks {source}, so its bytes are labelled {format}")),
        }
    }

    /// As the container's own form of the format.
    fn named(self) -> Option<Self> {
        let format = match (self.source, self.container) {
            (DEPTH_LOW, Container::Ktx2) => DEPTH_HIGH,
            (DEPTH_HIGH, Container::Dds) => DEPTH_LOW,
            (source, _) => source,
        };
        // KTX2 wants zeros in the unused bits beside depth, where a GPU leaves anything.
        let converts = format != self.source || self.container == Container::Ktx2 && format.has_depth();
        Self { format, converts, ..self }.if_named()
    }

    /// The same bytes, as the type that they are read with.
    fn retyped(self) -> Option<Self> {
        let mut format = concrete(self.source);
        // DDS says in its alpha mode that BC1 is opaque.
        if format.codec() == Some(Codec::Bc1Rgb) {
            format.layout = Layout::Compressed(Codec::Bc1);
        }
        Self { format, ..self }.if_named()
    }

    fn widened(self) -> Option<Self> {
        let source = concrete(self.source);
        let layouts = if source.has_depth() { &WIDER_DEPTH[..] } else { &WIDER_COLOUR[..] };
        let of_type = |numeric| layouts.iter().map(move |fields| Format::plain(fields, numeric));
        let wider = of_type(source.numeric).chain(of_type(Numeric::Float));
        let mut exact = wider.filter(|&format| holds_values(format, source));
        exact.find_map(|format| Self { format, converts: true, ..self }.if_named())
    }

    fn as_integers(self) -> Option<Self> {
        let fields = match self.source.block_bytes() {
            _ if !matches!(self.source.layout, Layout::Plain(_)) => return None,
            1 => "R8",
            2 => "R16",
            4 => "R32",
            8 => "R32G32",
            16 => "R32G32B32A32",
            _ => return None,
        };
        Some(Self { format: Format::plain(fields, Numeric::Uint), ..self })
    }

    /// EXR has channels and no formats.
    fn decoded(self) -> Option<Self> {
        Self { format: concrete(self.source).decompressed(), ..self }.if_named()
    }

    fn if_named(self) -> Option<Self> {
        names(self.container, self.format).then_some(self)
    }
}

fn names(container: Container, format: Format) -> bool {
    match container {
        Container::Dds => format.to_dxgi().is_some(),
        Container::Ktx2 => ktx2::Descriptor::of(format).is_some(),
        Container::Exr => exr::channels(format).is_some(),
    }
}

fn refusal(format: Format, container: Container) -> io::Error {
    let other = [Container::Ktx2, Container::Dds].into_iter().find(|&other| names(other, concrete(format)));
    let advice = other.map(|other| format!(". {other} can")).unwrap_or_default();
    io::Error::other(format!("{container} cannot hold {format} without loss{advice}"))
}

/// A typeless format as it is read on its own, and a scaled one as the integers that it stores.
pub(super) fn concrete(format: Format) -> Format {
    let numeric = match format.numeric {
        Numeric::Typeless if format.codec() == Some(Codec::Bc6h) => Numeric::Ufloat,
        Numeric::Typeless if is_32_bit(format) => Numeric::Float,
        Numeric::Typeless => Numeric::Unorm,
        Numeric::Uscaled => Numeric::Uint,
        Numeric::Sscaled => Numeric::Sint,
        numeric => numeric,
    };
    Format { numeric, ..format }
}

fn is_32_bit(format: Format) -> bool {
    matches!(format.layout, Layout::Plain(fields) if fields.iter().any(|field| field.bits == 32))
}

/// Whether a shader reads from `wide` just what it reads from `narrow`, and no two values become one.
fn holds_values(wide: Format, narrow: Format) -> bool {
    use Channel::{Alpha, Blue, Green, Red};
    let (Layout::Plain(wide_fields), Layout::Plain(narrow_fields)) = (wide.layout, narrow.layout) else { return false };
    let fits = |from: Field, to: Field| match (narrow.numeric, wide.numeric) {
        _ if from.channel == Channel::Stencil => to.bits >= from.bits,
        (own, other) if own == other && from.bits == to.bits => true,
        (Numeric::Uint, Numeric::Uint) | (Numeric::Sint, Numeric::Sint) => to.bits > from.bits,
        (Numeric::Unorm, Numeric::Unorm) => to.bits.is_multiple_of(from.bits),
        (Numeric::Unorm | Numeric::Snorm | Numeric::Ufloat | Numeric::Float, Numeric::Float) => {
            to.bits == 32 && from.bits <= 24
        }
        _ => false,
    };
    narrow_fields.iter().all(|field| {
        let channels = match field.channel {
            Channel::Exponent => &[][..],
            Channel::Luminance => &[Red, Green, Blue],
            Channel::Intensity => &[Red, Green, Blue, Alpha],
            _ => std::slice::from_ref(&field.channel),
        };
        channels.iter().all(|&channel| wide_fields.find(channel).is_some_and(|to| fits(field, to)))
    })
}
