//! The channels and the range that show what is in an image, judged from an even sample of its texels.

use rdc_core::format::{Channel, Numeric};

use super::{Display, Error, Surface, texels::Sampler};

/// The most texels that are looked at.
const SAMPLES: u64 = 1 << 18;
/// The largest half. An extreme of this size, such as `FLT_MAX`, marks what has not been drawn.
const HUGE: f64 = 65504.0;
/// An alpha, or a float colour, below this cannot be made out.
const FAINT: f64 = 0.05;
/// Coverage can hide the colour of one texel in this many, as at blended edges.
const STRAYS: usize = 1000;
/// Depths this far apart can be told apart from 0 to 1.
const CLEAR_SPREAD: f64 = 0.25;
/// A range that is held gives way once it is this many times wider than is needed.
const SLACK: f64 = 4.0;

/// What the values are, which decides how their range is found.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Quantity {
    /// From 0 to 1, and often crowded at one end.
    Depth,
    Integer,
    /// Any number, as HDR colour is.
    Float,
}

impl Surface<'_> {
    /// [`Display::first_channels`], with alpha unless that would hide the picture.
    ///
    /// In an image that `is_rendered`, alpha is more often data than coverage, and so must hide next to nothing.
    pub fn clearest_channels(&self, is_rendered: bool) -> Result<[bool; 4], Error> {
        let mut channels = Display::first_channels(self.format);
        let samplers = self.samplers()?;
        let (alpha, colours): (Vec<_>, Vec<_>) = samplers.iter().partition(|it| it.channel == Channel::Alpha);
        let Some(alpha) = alpha.first().filter(|_| channels[0] && !self.format.is_integer()) else {
            return Ok(channels);
        };
        let is_faint = |place| value(alpha, place) < FAINT;
        let vanishes = self.sample_places().all(is_faint);
        channels[3] = !vanishes && (!is_rendered || self.is_coverage(alpha, &colours));
        Ok(channels)
    }

    /// Whether the texels that are mostly transparent are premultiplied, or all of one colour, as cleared ones are.
    fn is_coverage(&self, alpha: &Sampler, colours: &[&Sampler]) -> bool {
        let is_straight = |&place: &[u32; 2]| colours.iter().any(|it| value(it, place) > value(alpha, place) + FAINT);
        let mut hidden = self.sample_places().filter(|&place| value(alpha, place) < 0.5).filter(is_straight);
        let Some(first) = hidden.next() else { return true };
        let others = hidden.filter(|&place| colours.iter().any(|it| value(it, place) != value(it, first)));
        others.count() <= self.sample_places().count() / STRAYS
    }

    /// The values that are black and white unless a range is given: 0 and 1, or 0 and 255 for integers.
    pub fn stored_range(&self, channels: [bool; 4]) -> Result<[f64; 2], Error> {
        let samplers = self.samplers()?;
        let is_integer = colour_sources(channels, &samplers).first().is_some_and(|source| self.is_integer(source));
        Ok([0.0, if is_integer { 255.0 } else { 1.0 }])
    }

    /// A range in which the values can be told apart, whatever the cleared texels, outliers, NaNs and infinities.
    ///
    /// `held` is the range of the picture before. It stays for as long as it serves, so that stepping does not flicker.
    pub fn clearest_range(&self, channels: [bool; 4], held: Option<[f64; 2]>) -> Result<[f64; 2], Error> {
        let stored = self.stored_range(channels)?;
        let samplers = self.samplers()?;
        let sources = colour_sources(channels, &samplers);
        let Some(&first) = sources.first().filter(|source| self.can_need_range(source, &samplers)) else {
            return Ok(stored);
        };
        let values = self.sample_places().flat_map(|[x, row]| sources.iter().filter_map(move |it| it.at(x, row)));
        let mut values: Vec<_> = values.map(|value| value.as_f64()).filter(|value| value.is_finite()).collect();
        let quantity = match first.channel {
            _ if self.is_integer(first) => Quantity::Integer,
            Channel::Depth => Quantity::Depth,
            _ if samplers.len() == 1 && values.iter().all(|value| (0.0..=1.0).contains(value)) => Quantity::Depth,
            _ => Quantity::Float,
        };
        quantity.drop_cleared(&mut values);
        let held = held.filter(|[black, white]| black < white);
        let Some(bulk) = quantity.bulk(&mut values) else { return Ok(held.unwrap_or(stored)) };
        let wanted = quantity.range(bulk);
        let serves = |&[black, white]: &[f64; 2]| {
            black <= bulk[0] && bulk[1] <= white && white - black <= SLACK * (wanted[1] - wanted[0])
        };
        Ok(held.filter(serves).unwrap_or(wanted))
    }

    /// Normalised colour never does. A lone wide channel can be depth, as D3D's typeless shadow maps are.
    fn can_need_range(&self, source: &Sampler, samplers: &[Sampler]) -> bool {
        let is_normalised = match self.format.numeric {
            Numeric::Unorm | Numeric::Srgb => true,
            Numeric::Typeless => source.bits() < 32,
            _ => false,
        };
        let can_be_depth = source.channel == Channel::Depth || (samplers.len() == 1 && source.bits() >= 16);
        !is_normalised || can_be_depth || self.is_integer(source)
    }

    /// Columns and stored rows. Each row starts at another column, so that a thin upright line is met.
    pub(super) fn sample_places(&self) -> impl Iterator<Item = [u32; 2]> + use<> {
        let (width, height) = (self.width, self.height);
        let stride = (u64::from(width) * u64::from(height)).div_ceil(SAMPLES).max(1) as u32;
        (0..height).flat_map(move |row| (row % stride..width).step_by(stride as usize).map(move |x| [x, row]))
    }
}

fn value(sampler: &Sampler, [x, row]: [u32; 2]) -> f64 {
    sampler.at(x, row).map_or(0.0, |value| value.as_f64())
}

fn colour_sources<'a>(channels: [bool; 4], samplers: &'a [Sampler<'a>]) -> Vec<&'a Sampler<'a>> {
    Display { channels, ..Display::default() }.colour_sources(samplers)
}

impl Quantity {
    fn drop_cleared(self, values: &mut Vec<f64>) {
        let largest = values.iter().fold(0.0, |largest: f64, value| largest.max(value.abs()));
        values.retain(|value| {
            let is_far = (self == Self::Depth && *value == 1.0) || (largest >= HUGE && value.abs() == largest);
            *value != 0.0 && !is_far
        });
    }

    /// The lowest and highest value without the outliers, or `None` if there are no values.
    fn bulk(self, values: &mut [f64]) -> Option<[f64; 2]> {
        let last = values.len().checked_sub(1)?;
        let mut ends = |outliers: usize| {
            [outliers, last - outliers].map(|rank| *values.select_nth_unstable_by(rank, f64::total_cmp).1)
        };
        let [low, high] = ends(last / if self == Self::Depth { 20 } else { 50 });
        // Where nearly all depths are one, the few others are the picture.
        Some(if self == Self::Depth && low == high { ends(0) } else { [low, high] })
    }

    fn range(self, [low, high]: [f64; 2]) -> [f64; 2] {
        match self {
            Self::Depth => depth_range(low, high),
            Self::Integer => {
                let all_ones = |value: f64| (value + 1.0).log2().ceil().exp2() - 1.0;
                [if low < 0.0 { -all_ones(-low) } else { 0.0 }, all_ones(high.max(1.0))]
            }
            Self::Float => {
                let reach = high.max(-low);
                let end = |value: f64| if (FAINT..=1.0).contains(&reach) { 1.0 } else { round_up(value) };
                let is_signed = -low > FAINT * reach;
                [if is_signed { -end(-low) } else { 0.0 }, if high > 0.0 { end(high) } else { 0.0 }]
            }
        }
    }
}

/// With a margin, so that what was drawn differs from what was cleared.
fn depth_range(low: f64, high: f64) -> [f64; 2] {
    let margin = if low == high { low.min(1.0 - low).abs() } else { (high - low) / 4.0 };
    if high - low >= CLEAR_SPREAD || margin >= CLEAR_SPREAD / 2.0 {
        // Vulkan can store depths outside 0 to 1.
        return [low.min(0.0).floor(), high.max(1.0).ceil()];
    }
    let steps = 10_f64.powf(-margin.log10().floor());
    let black = ((low - margin) * steps).floor() / steps;
    let white = ((high + margin) * steps).ceil() / steps;
    [black.max(low.min(0.0)), white.min(high.max(1.0))]
}

/// To 1, 1.5, 2 and so on, times a power of ten.
fn round_up(value: f64) -> f64 {
    let unit = 10_f64.powf(value.log10().floor());
    (2.0 * value / unit).ceil() * unit / 2.0
}
