//! Why a draw's primitives cover no sample.

use std::cmp::Reverse;

use rdc_core::{
    Api,
    state::{Area, ClipOrigin, CullMode, Rectangle, Viewport, Winding},
};
use rdc_pipeline::draw::tally::Dropped;
use rdc_protocol::explain::{FunnelStep, Loss, Number, Outlook};
use rdc_views::text::count;

use super::{
    step_of,
    verdict::{Blame, Case},
};

impl Case<'_> {
    pub fn of_geometry(&self) -> Loss {
        let mut dropped: Vec<_> = self.watched.tally.dropped().collect();
        let is_broken =
            |&(reason, _): &(Dropped, u64)| matches!(reason, Dropped::NonFinite | Dropped::ZeroW | Dropped::Collapsed);
        let are_all_broken = !dropped.is_empty() && dropped.iter().all(is_broken);
        if let Some(loss) = self.of_closed_state().filter(|_| !are_all_broken) {
            return loss;
        }
        let all = self.funnel.primitives;
        let rasterised = all.saturating_sub(dropped.iter().map(|&(_, count)| count).sum());
        let last_step = dropped.last().filter(|_| rasterised == 0);
        let step = last_step.map_or(FunnelStep::Fragments, |&(reason, _)| step_of(reason));
        match dropped.iter_mut().find(|(reason, _)| *reason == Dropped::BetweenSamples) {
            Some((_, count)) => *count += rasterised,
            None => dropped.extend((rasterised > 0).then_some((Dropped::BetweenSamples, rasterised))),
        }
        dropped.sort_by_key(|&(_, count)| Reverse(count));
        let mut reason = match dropped[..] {
            [(only, _)] if all == 1 => format!("Its one primitive is {}.", self.fate(only)),
            [(only, _)] => format!("All its {} primitives are {}.", count(all), self.fate(only)),
            _ => {
                let part = |&(reason, part): &(Dropped, u64)| format!("{} {}", count(part), self.fate(reason));
                format!(
                    "Its {} primitives are lost: {}.",
                    count(all),
                    dropped.iter().map(part).collect::<Vec<_>>().join("; ")
                )
            }
        };
        let is_placed_badly = dropped.iter().all(|it| step_of(it.0) == FunnelStep::Clipped || is_broken(it));
        if let Some(first) = self.watched.tally.first_dropped.filter(|_| is_placed_badly) {
            let [x, y, z, w] = first.position.map(Number::from);
            let primitive = first.origin.primitive;
            reason +=
                &format!(" Primitive {primitive} has a vertex at ({x:.4}, {y:.4}, {z:.4}, {w:.4}) in clip space.");
        }
        let blamed: Vec<_> = dropped.iter().flat_map(|&(reason, _)| self.blame(reason)).collect();
        // Interfaces are full of rectangles that have no size.
        let is_empty_rectangle = matches!(dropped[..], [(Dropped::Collapsed, ..=2)]);
        self.lose(
            step,
            if are_all_broken && !is_empty_rectangle { Outlook::Impossible } else { Outlook::Hidden },
            reason,
            &blamed,
        )
    }

    /// State that lets no primitive through, wherever it is.
    fn of_closed_state(&self) -> Option<Loss> {
        let fixed = &self.state.fixed_function;
        let closed =
            |step, reason: String, blamed: &[Blame]| Some(self.lose(step, Outlook::Impossible, reason, blamed));
        let Viewport { area, scissor, scissor_test, .. } = self.viewport();
        let Area { width, height, .. } = area.value;
        let (rasteriser, multisampling) = (&fixed.rasteriser, &fixed.multisampling);
        if !(width > 0.0 && height.abs() > 0.0) {
            let reason = match area.origin {
                Some(_) => format!("Its viewport is empty: {width} × {height}."),
                None => "No viewport is set.".into(),
            };
            return closed(FunnelStep::Missed, reason, &[("viewport set", area.origin)]);
        }
        if scissor_test.value && (scissor.value.width == 0 || scissor.value.height == 0) {
            let reason = match scissor.origin {
                Some(_) => format!("Its scissor is empty: {}.", rectangle(scissor.value)),
                None => "The scissor test is on, and no scissor is set.".into(),
            };
            return closed(FunnelStep::Missed, reason, &self.blame(Dropped::Scissored)[..2]);
        }
        if rasteriser.culling.value && rasteriser.cull_mode.value == CullMode::Both && self.funnel.culled > 0 {
            let reason = "Both front and back faces are culled.".into();
            return closed(FunnelStep::Culled, reason, &self.blame(Dropped::BackFacing));
        }
        let mask = multisampling.sample_mask;
        if multisampling.mask_test.value && mask.value == 0 {
            return closed(FunnelStep::Fragments, "Its sample mask is 0.".into(), &[("sample mask set", mask.origin)]);
        }
        None
    }

    fn viewport(&self) -> Viewport {
        self.state.fixed_function.viewports.first().copied().unwrap_or_default()
    }

    /// It follows "is" or "are".
    fn fate(&self, reason: Dropped) -> String {
        let rasteriser = &self.state.fixed_function.rasteriser;
        let Viewport { area, scissor, scissor_test, .. } = self.viewport();
        let starts_at_negative_y = (rasteriser.clip_origin.value == ClipOrigin::NegativeY) == (area.value.height > 0.0);
        let is_negative_y_up = starts_at_negative_y != (self.subject.capture.api() == Api::Gl);
        match reason {
            Dropped::NonFinite => "at a position that is NaN or infinite".into(),
            Dropped::ZeroW => "at a position whose w is 0".into(),
            Dropped::Behind => "behind the camera".into(),
            Dropped::Left => "off to the left".into(),
            Dropped::Right => "off to the right".into(),
            Dropped::NegativeY | Dropped::PositiveY => {
                if (reason == Dropped::NegativeY) == is_negative_y_up { "above the view" } else { "below the view" }
                    .into()
            }
            Dropped::Near => "outside the near plane".into(),
            Dropped::Far => "beyond the far plane".into(),
            Dropped::Distance => "outside a clip or cull distance".into(),
            Dropped::Outside => "outside the view".into(),
            Dropped::Collapsed => "shrunk to a point".into(),
            Dropped::ZeroArea => "without area on the screen".into(),
            Dropped::BackFacing | Dropped::FrontFacing => {
                let is_front = reason == Dropped::FrontFacing;
                let is_clockwise = (rasteriser.front_face.value == Winding::Clockwise) == is_front;
                let winding = if is_clockwise { "clockwise" } else { "counter-clockwise" };
                format!("culled as {}-facing ({winding})", if is_front { "front" } else { "back" })
            }
            Dropped::BetweenSamples => "too small to cover a sample that may be drawn".into(),
            Dropped::Scissored if scissor_test.value => format!("outside the scissor of {}", rectangle(scissor.value)),
            Dropped::Scissored => {
                let Area { x, y, width, height } = area.value;
                format!("outside the targets, in a viewport of {width} × {height} at {x}, {y}")
            }
        }
    }

    fn blame(&self, reason: Dropped) -> Vec<Blame<'static>> {
        let rasteriser = &self.state.fixed_function.rasteriser;
        let Viewport { area, scissor, scissor_test, .. } = self.viewport();
        match reason {
            Dropped::BackFacing | Dropped::FrontFacing => vec![
                ("cull mode set", rasteriser.cull_mode.origin),
                ("culling enabled", rasteriser.culling.origin),
                ("winding set", rasteriser.front_face.origin),
            ],
            Dropped::Scissored if scissor_test.value => vec![
                ("scissor set", scissor.origin),
                ("scissor test enabled", scissor_test.origin),
                ("viewport set", area.origin),
            ],
            Dropped::Scissored => vec![("viewport set", area.origin)],
            Dropped::Distance => vec![("clip distances enabled", rasteriser.clip_distances.origin)],
            _ => Vec::new(),
        }
    }
}

fn rectangle(Rectangle { x, y, width, height }: Rectangle) -> String {
    format!("{width} × {height} at {x}, {y}")
}
