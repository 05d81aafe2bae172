//! The program's barriers, on live images.

use std::rc::Rc;

use ash::vk;
use rdc_replay::Result;

use super::context::Context;
use crate::{
    driver::{CommandBuffer, Dependency},
    objects::{
        Image, if_present,
        transitions::{Layouts, Transitions},
    },
    plan::Barrier,
};

pub struct CheckedBarrier {
    dependency: Dependency,
    changes: Vec<LayoutChange>,
}

struct LayoutChange {
    image: Rc<Image>,
    range: vk::ImageSubresourceRange,
    layout: vk::ImageLayout,
}

impl CheckedBarrier {
    /// Gives `None` for a wait for events inside a pass, which becomes a barrier before that pass.
    pub fn new(context: &Context, barrier: &Barrier) -> Result<Option<Self>> {
        let mut checked = Self { dependency: barrier.dependency, changes: Vec::new() };
        match context.open_pass() {
            Some(open) if barrier.is_event_wait => {
                open.pass.waits.set(true);
                return Ok(None);
            }
            // No layout can change inside a pass.
            Some(_) => {}
            None => {
                for change in &barrier.layout_changes {
                    let Some(image) = if_present(context.objects.image(change.image))? else { continue };
                    let range = image.check_range(&change.range)?;
                    image.expect_layouts(range, Layouts::All(context.objects.gpu.layout(change.old)));
                    checked.changes.push(LayoutChange { image, range, layout: context.objects.gpu.layout(change.new) });
                }
            }
        }
        Ok(Some(checked))
    }

    pub fn record(&self, commands: &CommandBuffer) {
        let mut transitions = Transitions::default();
        for change in &self.changes {
            transitions.add(&change.image, change.range, Layouts::All(change.layout));
        }
        transitions.record(commands, self.dependency);
    }
}
