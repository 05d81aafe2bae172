//! Sorts the pixels of a target into a few classes, each with its colour and its meaning.

mod cost;
mod coverage;
mod legends;
mod shading;
mod values;

use rdc_core::frame::Eid;
use rdc_protocol::{
    Subresource,
    explain::{Class, Overlay, OverlayKind},
};
use rdc_replay::{FaultKind, Result, require};

use super::Explainer;

/// A byte for each pixel of an image, in rows as they are stored.
struct Sheet {
    eid: Eid,
    image: Subresource,
    width: u32,
    height: u32,
    classes: Vec<u8>,
    /// The label and the colour of each class, from 1.
    legend: Vec<(String, [u8; 4])>,
    note: Option<String>,
}

impl Sheet {
    /// The pixel is one of a draw, which reaches no further than its smallest target.
    fn place(&self, [x, y]: [u32; 2]) -> usize {
        y as usize * self.width as usize + x as usize
    }

    /// A pixel keeps the greatest class that it is given.
    fn raise(&mut self, pixel: [u32; 2], class: u8) {
        let place = self.place(pixel);
        self.classes[place] = self.classes[place].max(class);
    }
}

impl Explainer<'_> {
    /// An event that an overlay says nothing of gives an empty one, with the reason as its note. Only the heat map reads `times`.
    pub fn overlay(
        &mut self,
        eid: Eid,
        image: Subresource,
        kind: OverlayKind,
        times: &[(Eid, f64)],
    ) -> Result<(Overlay, Vec<u8>)> {
        let shape = self.blank(image.resource, eid)?.shape;
        require!(image.mip < shape.mips, BadRequest, "texture {} has no mip {}", image.resource, image.mip);
        let [width, height, _] = shape.extent(image.mip);
        let classes = vec![0; width as usize * height as usize];
        let (entries, mut veil) = legends::of(kind);
        let legend = entries.into_iter().map(|(label, colour)| (label.into(), colour)).collect();
        let mut sheet = Sheet { eid, image, width, height, classes, legend, note: None };
        match self.fill(kind, &mut sheet, times) {
            Err(fault) if matches!(fault.kind(), FaultKind::Cancelled | FaultKind::Driver) => return Err(fault),
            Err(fault) => {
                sheet.classes.fill(0);
                sheet.note = Some(fault.to_string());
                veil = [0; 4];
            }
            Ok(()) => {}
        }

        let mut counts = [0; 256];
        sheet.classes.iter().filter(|&&class| class != 0).for_each(|&class| counts[usize::from(class)] += 1);
        let class = |((label, colour), &pixels)| Class { label, colour, pixels };
        let legend = sheet.legend.into_iter().zip(&counts[1..]).map(class).collect();
        if self.is_bottom_up() {
            sheet.classes = sheet.classes.rchunks(width as usize).collect::<Vec<_>>().concat();
        }
        Ok((Overlay { kind, image, width, height, legend, veil, note: sheet.note }, sheet.classes))
    }

    fn fill(&mut self, kind: OverlayKind, sheet: &mut Sheet, times: &[(Eid, f64)]) -> Result<()> {
        use OverlayKind::*;
        match kind {
            Wireframe => self.wireframe(sheet),
            Culling => self.culling(sheet),
            Viewport => self.viewport(sheet),
            TriangleSize => self.triangle_sizes(sheet),
            Depth | Stencil => self.test_results(sheet, kind == Stencil),
            Overdraw | PassOverdraw | QuadOverdraw | PassQuadOverdraw => {
                let is_of_pass = matches!(kind, PassOverdraw | PassQuadOverdraw);
                self.overdraw(sheet, is_of_pass, matches!(kind, QuadOverdraw | PassQuadOverdraw))
            }
            Cost => self.cost(sheet, times),
            Changed => self.changes(sheet),
            Nan => self.classify_values(sheet, values::not_finite),
            Range => self.classify_values(sheet, values::out_of_range),
            _ => self.outline(sheet),
        }
    }
}
