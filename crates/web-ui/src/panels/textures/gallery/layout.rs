//! Where each card of a gallery lies: in lines, with the outputs apart from the inputs.

use std::ops::Range;

/// A grid's cards are at least this wide, and this high, in CSS pixels.
const CARD_WIDTH: f64 = 104.0;
const CARD_HEIGHT: f64 = 138.0;
/// The width of a card in a strip.
const STRIP_CARD: f64 = 56.0;
/// The room of a group's title, along the way that the gallery scrolls.
const TITLE: f64 = 20.0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// It scrolls down.
    Grid,
    /// One row, which scrolls across.
    Strip,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Layout {
    pub shape: Shape,
    /// The cards in a line, which is a row of a grid.
    pub across: usize,
    pub count: usize,
    /// How many of the first cards are outputs. `None` if the cards are not an event's.
    pub outputs: Option<usize>,
}

impl Layout {
    pub fn new(shape: Shape, width: f64, count: usize, outputs: Option<usize>) -> Self {
        let across = if shape == Shape::Grid { ((width / CARD_WIDTH) as usize).max(1) } else { 1 };
        Self { shape, across, count, outputs }
    }

    /// The room of a line, along the way that the gallery scrolls.
    pub fn pitch(self) -> f64 {
        if self.shape == Shape::Grid { CARD_HEIGHT } else { STRIP_CARD }
    }

    /// Where the inputs' title begins.
    pub fn end_of_outputs(self) -> f64 {
        match self.outputs {
            None | Some(0) => 0.0,
            Some(outputs) => TITLE + outputs.div_ceil(self.across) as f64 * self.pitch(),
        }
    }

    /// Where a card's line begins.
    pub fn start(self, index: usize) -> f64 {
        let title = match self.outputs {
            None => 0.0,
            Some(outputs) if index < outputs => TITLE,
            Some(_) => self.end_of_outputs() + TITLE,
        };
        title + (self.place_in_group(index) / self.across) as f64 * self.pitch()
    }

    pub fn column(self, index: usize) -> usize {
        self.place_in_group(index) % self.across
    }

    pub fn length(self) -> f64 {
        self.count.checked_sub(1).map_or(0.0, |last| self.start(last) + self.pitch())
    }

    /// The cards that can lie between two offsets. Titles and a part line push a card on by less than two lines.
    pub fn between(self, from: f64, to: f64) -> Range<usize> {
        let first_line = ((from / self.pitch()) as usize).saturating_sub(if self.outputs.is_some() { 2 } else { 0 });
        let end_line = (to / self.pitch()) as usize + 1;
        (first_line * self.across).min(self.count)..(end_line * self.across).min(self.count)
    }

    /// The card that is nearest to this one in the next line, or in the line before.
    pub fn neighbour(self, index: usize, is_next: bool) -> Option<usize> {
        let reach = 2 * self.across;
        let near = index.saturating_sub(reach)..(index + reach).min(self.count);
        let gap = |other| (self.start(other) - self.start(index)) * if is_next { 1.0 } else { -1.0 };
        let distance = |&other: &usize| (gap(other) as u32, self.column(other).abs_diff(self.column(index)));
        near.filter(|&other| gap(other) > 0.0).min_by_key(distance)
    }

    fn place_in_group(self, index: usize) -> usize {
        self.outputs.and_then(|outputs| index.checked_sub(outputs)).unwrap_or(index)
    }
}
