//! One variable's values over a whole draw, as a picture.

use rdc_protocol::explain::Painted;

use super::Damaged;
use crate::texture::Picture;

const PIXEL_BYTES: usize = 16;
const NOT_FINITE: [u8; 4] = [255, 0, 255, 255];

pub struct Painting {
    pub name: String,
    /// Why it may be wrong.
    pub note: Option<String>,
    /// From 1 to 4.
    pub components: usize,
    width: u32,
    height: u32,
    data: Vec<u8>,
}

impl Painting {
    pub fn new(Painted { name, components, width, height, note }: Painted, data: Vec<u8>) -> Result<Self, Damaged> {
        let size = (u64::from(width) * u64::from(height)).checked_mul(PIXEL_BYTES as u64 + 1);
        if size != Some(data.len() as u64) || !(1..=4).contains(&components) {
            return Err(Damaged("a painted variable has the wrong size"));
        }
        Ok(Self { name, note, components: components as usize, width, height, data })
    }

    /// `None` where no fragment reached the variable.
    pub fn at(&self, x: u32, y: u32) -> Option<Vec<f32>> {
        let index = (x < self.width && y < self.height).then(|| y as usize * self.width as usize + x as usize)?;
        Some(self.pixel(index)?[..self.components].to_vec())
    }

    /// The least and the greatest finite value of one component, or else of those that are shown together.
    pub fn range(&self, component: Option<usize>) -> Option<[f32; 2]> {
        let channels = self.channels(component);
        let values = self.pixels().flatten().flat_map(|pixel| channels.into_iter().flatten().map(move |at| pixel[at]));
        let ranges = values.filter(|value| value.is_finite()).map(|value| [value; 2]);
        ranges.reduce(|[least, most], [value, _]| [least.min(value), most.max(value)])
    }

    /// One component is grey, and several are red, green and blue. `black` and `white` are the values that show as
    /// those. NaN and infinity are magenta, and a pixel with no value is clear.
    pub fn picture(&self, component: Option<usize>, [black, white]: [f32; 2]) -> Picture {
        let channels = self.channels(component);
        let (black, span) = (f64::from(black), f64::from(white) - f64::from(black));
        let level = |value: f32| if span > 0.0 { ((f64::from(value) - black) / span * 255.0 + 0.5) as u8 } else { 128 };
        let colour = |pixel: [f32; 4]| {
            if channels.iter().flatten().any(|&at| !pixel[at].is_finite()) {
                return NOT_FINITE;
            }
            let [red, green, blue] = channels.map(|at| at.map_or(0, |at| level(pixel[at])));
            [red, green, blue, 255]
        };
        let rgba = self.pixels().flat_map(|pixel| pixel.map_or([0; 4], colour)).collect();
        Picture { width: self.width, height: self.height, rgba }
    }

    /// The components that show as red, green and blue.
    fn channels(&self, component: Option<usize>) -> [Option<usize>; 3] {
        match component.filter(|&component| component < self.components) {
            Some(component) => [Some(component); 3],
            None if self.components == 1 => [Some(0); 3],
            None => [0, 1, 2].map(|at| (at < self.components).then_some(at)),
        }
    }

    fn area(&self) -> usize {
        self.data.len() / (PIXEL_BYTES + 1)
    }

    fn pixels(&self) -> impl Iterator<Item = Option<[f32; 4]>> {
        (0..self.area()).map(|index| self.pixel(index))
    }

    fn pixel(&self, index: usize) -> Option<[f32; 4]> {
        let (values, has_value) = self.data.split_at(self.area() * PIXEL_BYTES);
        let (floats, _) = values[index * PIXEL_BYTES..].as_chunks();
        (has_value[index] != 0).then(|| std::array::from_fn(|at| f32::from_le_bytes(floats[at])))
    }
}
