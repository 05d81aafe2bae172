//! The overlays that only need to know where a draw's primitives fall.

use rdc_core::state::{FillMode, FixedFunction, LineMode, Rectangle};
use rdc_pipeline::draw::inspect::{self, Covered, Focus};
use rdc_replay::{Result, fault};

use super::{Sheet, legends::AREA_STEPS};
use crate::explain::{
    Explainer,
    work::{Attached, Work},
};

/// The classes of the outline, and one that only serves to find them.
const SHADOW: u8 = 1;
const LINE: u8 = 2;
const COVERED: u8 = 3;

/// A draw into the image of a sheet.
pub struct Subject {
    pub work: Work,
    pub attached: Attached,
    pub focus: Focus,
}

impl Explainer<'_> {
    pub(super) fn subject(&mut self, sheet: &Sheet, work: Work) -> Result<Subject> {
        let attached = self.attached(&work)?;
        let elsewhere = || fault!(BadRequest, "event {} does not draw into this image", work.eid());
        let layer = attached.role_of(sheet.image).ok_or_else(elsewhere)?.layer;
        Ok(Subject { work, attached, focus: Focus { layer: Some(layer), ..Focus::default() } })
    }

    /// Gives each pixel that the draw covers, once `edit` has changed it, the greatest `class` of its primitives.
    fn cover(
        &mut self,
        sheet: &mut Sheet,
        edit: fn(&mut FixedFunction),
        class: impl Fn(Covered) -> u8,
    ) -> Result<Work> {
        let work = self.draw(sheet.eid)?;
        let Subject { work, attached, focus } = self.subject(sheet, work)?;
        let shown = sheet.image.sample.map_or(u32::MAX, |sample| 1_u32.checked_shl(sample).unwrap_or(0));
        sheet.note = self.watch_geometry(&work, edit, |draw, workers| {
            inspect::cover(draw, &attached.framebuffer, focus, workers, |covered| {
                if covered.samples & shown != 0 {
                    sheet.raise(covered.pixel, class(covered));
                }
            })
        })?;
        Ok(work)
    }

    /// The line runs just outside the draw, so that its own pixels show as they are. At the image's border it runs inside.
    pub(super) fn outline(&mut self, sheet: &mut Sheet) -> Result<()> {
        self.cover(sheet, |_| (), |_| COVERED)?;
        let width = sheet.width as usize;
        for _ in [LINE, SHADOW] {
            sheet.classes = spread(&sheet.classes, width);
        }
        let last_row = sheet.height as usize - 1;
        for (row, classes) in sheet.classes.chunks_mut(width).enumerate() {
            let border = if row == 0 || row == last_row { 1 } else { (width - 1).max(1) };
            classes.iter_mut().step_by(border).for_each(|class| *class = LINE.min(*class));
            classes.iter_mut().for_each(|class| *class = if *class == COVERED { 0 } else { *class });
        }
        Ok(())
    }

    pub(super) fn wireframe(&mut self, sheet: &mut Sheet) -> Result<()> {
        let as_lines = |fixed: &mut FixedFunction| {
            fixed.rasteriser.fill_mode.value = FillMode::Lines;
            fixed.rasteriser.line_mode.value = LineMode::Bresenham;
            fixed.rasteriser.line_width.value = 1.0;
            fixed.rasteriser.line_stipple.value = None;
            fixed.rasteriser.discard.value = false;
        };
        self.cover(sheet, as_lines, |_| 1).map(drop)
    }

    pub(super) fn culling(&mut self, sheet: &mut Sheet) -> Result<()> {
        self.cover(sheet, |fixed| fixed.rasteriser.culling.value = false, |_| 1)?;
        self.cover(sheet, |_| (), |_| 2).map(drop)
    }

    /// The smallest triangle at a pixel decides.
    pub(super) fn triangle_sizes(&mut self, sheet: &mut Sheet) -> Result<()> {
        self.cover(sheet, |_| (), |it| 1 + AREA_STEPS.partition_point(|&step| it.area < step) as u8).map(drop)
    }

    pub(super) fn viewport(&mut self, sheet: &mut Sheet) -> Result<()> {
        let unscissored =
            |fixed: &mut FixedFunction| fixed.viewports.iter_mut().for_each(|it| it.scissor_test.value = false);
        let work = self.cover(sheet, unscissored, |_| 1)?;
        let Some(viewport) = work.state.fixed_function.viewports.first() else { return Ok(()) };
        let area = viewport.area.value;
        let pixel = |edge: f32| (edge - 0.5).ceil() as i64;
        let rows = [area.y, area.y + area.height];
        let viewed = Bounds([
            pixel(area.x),
            pixel(rows[0].min(rows[1])),
            pixel(area.x + area.width),
            pixel(rows[0].max(rows[1])),
        ]);
        let scissor = viewport.scissor_test.value.then(|| Bounds::from(viewport.scissor.value));
        for (classes, y) in sheet.classes.chunks_mut(sheet.width as usize).zip(0..) {
            for (class, x) in classes.iter_mut().zip(0..) {
                // Where the two edges meet, the scissor's dashes leave the viewport's in sight.
                *class = match scissor {
                    Some(scissor) if scissor.has_on_edge(x, y) && (x + y) % 8 < 4 => 5,
                    _ if viewed.has_on_edge(x, y) => 4,
                    _ if !viewed.has(x, y) => 0,
                    Some(scissor) if !scissor.has(x, y) => 2 + *class,
                    _ => 1,
                };
            }
        }
        Ok(())
    }
}

/// Gives each pixel at least the class below that of its neighbours.
fn spread(classes: &[u8], width: usize) -> Vec<u8> {
    let mut spread = classes.to_vec();
    let raise = |to: &mut [u8], from: &[u8]| {
        to.iter_mut().zip(from).for_each(|(to, from)| *to = (*to).max(from.saturating_sub(1)))
    };
    raise(&mut spread[width..], classes);
    raise(&mut spread, &classes[width..]);
    for (to, from) in spread.chunks_mut(width).zip(classes.chunks(width)) {
        raise(&mut to[1..], from);
        raise(to, &from[1..]);
    }
    spread
}

/// The first column and row, and those past the last.
#[derive(Clone, Copy)]
struct Bounds([i64; 4]);

impl From<Rectangle> for Bounds {
    fn from(Rectangle { x, y, width, height }: Rectangle) -> Self {
        Self([x.into(), y.into(), i64::from(x) + i64::from(width), i64::from(y) + i64::from(height)])
    }
}

impl Bounds {
    const EDGE: i64 = 2;

    fn has(self, x: i64, y: i64) -> bool {
        let [left, top, right, bottom] = self.0;
        (left..right).contains(&x) && (top..bottom).contains(&y)
    }

    fn has_on_edge(self, x: i64, y: i64) -> bool {
        self.has(x, y) && !(self.has(x - Self::EDGE, y - Self::EDGE) && self.has(x + Self::EDGE, y + Self::EDGE))
    }
}
