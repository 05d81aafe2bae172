//! The part of a chart's time that is in sight.

use web_sys::KeyboardEvent;

use super::{Chart, NARROWEST_SECONDS};
use crate::prelude::*;

/// The time that is in sight, in seconds.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Span {
    pub start: f64,
    pub length: f64,
}

impl Chart {
    /// The zoom may be from a link or from other results, so it is kept within these.
    pub(super) fn window(self) -> Span {
        let all = self.length.get();
        let Some(zoomed) = self.zoomed.get() else { return Span { start: 0.0, length: all } };
        let length = zoomed.length.max(NARROWEST_SECONDS).min(all);
        Span { start: zoomed.start.min(all - length).max(0.0), length }
    }

    /// Pixels for each second.
    pub(super) fn scale(self) -> f64 {
        self.size.get().0.max(1.0) / self.window().length
    }

    pub(super) fn show(self, start: f64, length: f64) {
        let all = self.length.get();
        self.zoomed.set((length < all).then_some(Span { start: start.min(all - length).max(0.0), length }));
    }

    /// `pivot` and `by` are shares of the width.
    pub(super) fn zoom(self, factor: f64, pivot: f64) {
        let Span { start, length: before } = self.window();
        let after = (before * factor).max(NARROWEST_SECONDS);
        self.show(start + pivot * (before - after), after);
    }

    pub(super) fn pan(self, by: f64) {
        let Span { start, length } = self.window();
        self.show(start + by * length, length);
    }

    pub(super) fn key(self, event: &KeyboardEvent) {
        match event.key().as_str() {
            _ if event.ctrl_key() || event.meta_key() || event.alt_key() => return,
            "+" | "=" => self.zoom(0.5, 0.5),
            "-" => self.zoom(2.0, 0.5),
            "ArrowLeft" => self.pan(-0.2),
            "ArrowRight" => self.pan(0.2),
            "0" => self.zoomed.set(None),
            _ => return,
        }
        event.prevent_default();
    }

    /// Marks at round times. When zoomed, all but the first count from that one, which three figures could not tell apart.
    pub(super) fn ticks(self) -> Vec<View> {
        let Span { start, length } = self.window();
        let scale = self.scale();
        let decade = 10_f64.powf((90.0 / scale).log10().floor());
        let step =
            [1.0, 2.0, 5.0].into_iter().map(|n| n * decade).find(|step| step * scale >= 90.0).unwrap_or(10.0 * decade);
        let first = (start / step).ceil() * step;
        let tick = |offset: f64| {
            let label = if first == 0.0 || offset == 0.0 {
                text::seconds(first + offset)
            } else {
                format!("+{}", text::seconds(offset))
            };
            txt("tick", label).css(move || format!("left: {:.1}px", (first + offset - start) * scale)).into()
        };
        (0..).map(|n| f64::from(n) * step).take_while(|offset| first + offset < start + length).map(tick).collect()
    }
}
