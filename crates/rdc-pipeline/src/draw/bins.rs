//! Sorts a chunk's shapes into bands of rows.

use std::ops::Range;

use super::shape::Region;

/// Few enough that a band's rows stay in cache and every thread has bands, and enough that few draws span many.
pub const BAND_ROWS: usize = 32;

/// Something to draw: a whole triangle of the chunk, or a shape that has been set up.
#[derive(Clone, Copy, Debug, Default)]
pub struct Entry(u32);

pub enum Drawn {
    Triangle(usize),
    Shape(usize),
}

impl Entry {
    #[inline(always)]
    pub fn new(drawn: Drawn) -> Self {
        match drawn {
            Drawn::Triangle(primitive) => Self((primitive as u32) << 1),
            Drawn::Shape(index) => Self((index as u32) << 1 | 1),
        }
    }

    #[inline(always)]
    pub fn drawn(self) -> Drawn {
        let index = (self.0 >> 1) as usize;
        if self.0 & 1 == 0 { Drawn::Triangle(index) } else { Drawn::Shape(index) }
    }
}

/// An entry, and the bands that it touches.
#[derive(Clone, Copy, Debug, Default)]
pub struct Placed {
    entry: Entry,
    first_band: u16,
    last_band: u16,
}

impl Placed {
    #[inline(always)]
    pub fn new(drawn: Drawn, region: Region) -> Self {
        let band = |row: i32| (row.cast_unsigned() / BAND_ROWS as u32) as u16;
        Self {
            entry: Entry::new(drawn),
            first_band: band(region.start[1]),
            last_band: band(region.end[1].wrapping_sub(1)),
        }
    }
}

#[derive(Default)]
pub struct Bins {
    pub bands: Range<usize>,
    /// For each of those bands, where its entries end.
    ends: Vec<usize>,
    entries: Vec<Entry>,
}

impl Bins {
    pub fn new(placed: &[Placed]) -> Self {
        let Some(first) = placed.iter().map(|placed| usize::from(placed.first_band)).min() else {
            return Self::default();
        };
        let last = placed.iter().map(|placed| usize::from(placed.last_band)).max().unwrap_or(first);
        let bins_of =
            |placed: &Placed| usize::from(placed.first_band) - first..usize::from(placed.last_band) - first + 1;

        // A counting sort. Each band's count becomes its start, and then its end as it is filled.
        let mut ends = vec![0; last - first + 1];
        placed.iter().flat_map(bins_of).for_each(|bin| ends[bin] += 1);
        let mut total = 0;
        for end in &mut ends {
            total += std::mem::replace(end, total);
        }
        let mut entries = vec![Entry::default(); total];
        for placed in placed {
            for bin in bins_of(placed) {
                entries[ends[bin]] = placed.entry;
                ends[bin] += 1;
            }
        }
        Self { bands: first..last + 1, ends, entries }
    }

    /// One that touches several bands comes once for each.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn count(&self) -> usize {
        self.entries.len()
    }

    /// In the order in which they are drawn.
    pub fn of_band(&self, band: usize) -> &[Entry] {
        if !self.bands.contains(&band) {
            return &[];
        }
        let bin = band - self.bands.start;
        let start = bin.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.entries[start..self.ends[bin]]
    }
}
