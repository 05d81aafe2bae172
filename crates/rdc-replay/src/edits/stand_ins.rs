//! The images that are sampled in a texture's place.

use rdc_core::{
    contents::{Texture, TextureKind},
    format::Numeric,
};
use rdc_protocol::edits::Substitute;
use rdc_views::{edits::read_image, text::bytes};

use super::StandIn;
use crate::{Result, fault, require};

/// For the images of one list.
pub const MOST_BYTES_IN_ALL: usize = 512 << 20;
/// For the largest mip of one texture, with all its layers and slices.
const MOST_BYTES: u64 = 64 << 20;
const CHECKER_CELLS: u32 = 8;
const CHECKER: [Texel; 2] = [[224, 224, 224, 255], [64, 64, 64, 255]];
/// Through the rainbow from the largest mip: red, orange, yellow, green, cyan, blue, violet, and white for the rest.
const MIP_COLOURS: [Texel; 8] = [
    [255, 0, 0, 255],
    [255, 128, 0, 255],
    [255, 255, 0, 255],
    [0, 255, 0, 255],
    [0, 255, 255, 255],
    [0, 0, 255, 255],
    [128, 0, 255, 255],
    [255, 255, 255, 255],
];

type Texel = [u8; 4];

/// Its first row is the picture's top.
struct Level {
    size: [u32; 2],
    texels: Vec<Texel>,
}

pub fn make(texture: &Texture, with: &Substitute) -> Result<StandIn> {
    make_levels(texture, with).map_err(|fault| fault.about(format_args!("texture {}", texture.id))).map(|levels| {
        let [width, height] = levels[0].size;
        let numeric = texture.read_as.or(texture.format.map(|format| format.numeric));
        let mips = levels.iter().map(|level| level.stored(texture.is_bottom_up)).collect();
        StandIn { width, height, mips, is_srgb: numeric == Some(Numeric::Srgb) }
    })
}

fn make_levels(texture: &Texture, with: &Substitute) -> Result<Vec<Level>> {
    let format = texture.format.ok_or_else(|| fault!(Unsupported, "its format is not known"))?;
    let is_integer = format.is_integer() || matches!(texture.read_as, Some(Numeric::Uint | Numeric::Sint));
    require!(texture.samples == 1, Unsupported, "it is multisampled, so no image can stand in for it");
    require!(format.has_colour(), Unsupported, "it holds depth or stencil, so no colours can stand in for it");
    require!(!is_integer, Unsupported, "shaders read it as integers, so no colours can stand in for it");
    require!(texture.ycbcr.is_none(), Unsupported, "it holds video, which its samplers convert");

    let copies = u64::from(texture.layers) * u64::from(texture.depth);
    let fits =
        |&[width, height]: &[u32; 2]| (4 * copies).saturating_mul(u64::from(width) * u64::from(height)) <= MOST_BYTES;
    let too_large = || fault!(Unsupported, "with all its layers, its stand-in would take over {}", bytes(MOST_BYTES));
    let own_size = [texture.width, texture.height];
    let largest = match with {
        // A shader chooses a mip by the texture's size, so that is kept as far as it fits.
        Substitute::MipColours => {
            let colour = |mip: usize| MIP_COLOURS[mip.min(MIP_COLOURS.len() - 1)];
            let mips = mip_sizes(own_size).enumerate().filter(|(_, size)| fits(size));
            let levels: Vec<_> = mips.map(|(mip, size)| Level::new(size, |_, _| colour(mip))).collect();
            return if levels.is_empty() { Err(too_large()) } else { Ok(levels) };
        }
        Substitute::Checker => {
            let size = mip_sizes(own_size.map(|side| side.max(CHECKER_CELLS))).find(fits).ok_or_else(too_large)?;
            let cell = |position: u32, side: u32| u64::from(position) * u64::from(CHECKER_CELLS) / u64::from(side);
            Level::new(size, |x, y| CHECKER[((cell(x, size[0]) + cell(y, size[1])) % 2) as usize])
        }
        Substitute::Colour(colour) => Level::new([1, 1], |_, _| *colour),
        Substitute::File { name, bytes } => {
            let (size, texels) = read_image(bytes).map_err(|cause| fault!(Invalid, "{name:.80}: {cause}"))?;
            Level { size, texels }
        }
        _ => return Err(fault!(Unsupported, "this kind of stand-in is not known")),
    };
    let [width, height] = largest.size;
    require!(fits(&largest.size), Unsupported, "{}", too_large());
    let is_fit_for_kind = width == height || texture.kind != TextureKind::Cube;
    require!(is_fit_for_kind, Invalid, "a cube's faces are square, and the image is {width} × {height}");
    Ok(std::iter::successors(Some(largest), Level::next).collect())
}

/// Down to one texel.
fn mip_sizes(largest: [u32; 2]) -> impl Iterator<Item = [u32; 2]> {
    std::iter::successors(Some(largest), |&size| (size != [1, 1]).then(|| size.map(|side| (side / 2).max(1))))
}

impl Level {
    fn new(size: [u32; 2], texel_at: impl Fn(u32, u32) -> Texel) -> Self {
        let places = (0..size[1]).flat_map(|y| (0..size[0]).map(move |x| (x, y)));
        Self { size, texels: places.map(|(x, y)| texel_at(x, y)).collect() }
    }

    /// The next mip, by a box filter.
    fn next(&self) -> Option<Self> {
        let [width, height] = self.size;
        let at = |x: u32, y: u32| self.texels[(y.min(height - 1) * width + x.min(width - 1)) as usize];
        Some(Self::new(mip_sizes(self.size).nth(1)?, |x, y| {
            let four = [at(2 * x, 2 * y), at(2 * x + 1, 2 * y), at(2 * x, 2 * y + 1), at(2 * x + 1, 2 * y + 1)];
            [0, 1, 2, 3]
                .map(|channel| ((four.iter().map(|texel| u32::from(texel[channel])).sum::<u32>() + 2) / 4) as u8)
        }))
    }

    fn stored(&self, is_bottom_up: bool) -> Vec<u8> {
        let mut rows: Vec<_> = self.texels.chunks(self.size[0] as usize).map(<[Texel]>::as_flattened).collect();
        if is_bottom_up {
            rows.reverse();
        }
        rows.concat()
    }
}
