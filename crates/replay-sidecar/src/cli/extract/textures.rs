//! The files of a texture.

use anyhow::Result;
use rdc_core::contents::Texture;
use rdc_protocol::{Aspect, Subresource};
use rdc_session::queries::saving::{PlanTexture, TexturePlan};

use super::Extraction;
use crate::cli::saving::{Saved, TextureSaver};

impl Extraction<'_> {
    pub(super) fn texture(&mut self, texture: &Texture) -> Result<()> {
        let can_replay = self.replayer.is_some();
        // A GL window's depth and stencil go by its ID too, and only replay has them.
        let window_depth = texture.window_depth.filter(|_| can_replay).map(|_| Aspect::Depth);
        for aspect in [Aspect::Colour].into_iter().chain(window_depth) {
            let plan = self.session.ask(PlanTexture { id: texture.id, aspect, eid: self.eid, can_replay })?;
            for saved in self.files(&plan, aspect)? {
                self.record(texture.id, "texture", saved);
            }
        }
        Ok(())
    }

    fn files(&mut self, plan: &TexturePlan, aspect: Aspect) -> Result<Vec<Saved>> {
        if !plan.has_contents {
            return Ok(vec![Saved::not_held()]);
        }
        let flags = self.args.texture_flags;
        let replayer = self.replayer.as_deref_mut();
        let mut saver = TextureSaver { session: self.session, replayer, folder: self.folder, flags };
        let whole = &plan.whole;
        if let Some(container) = self.args.format.container() {
            let mut options = flags.options(container);
            options.keeps_bytes = !self.args.convert;
            return Ok(vec![saver.whole(plan, options)?]);
        }
        // Colour stands for a texture's first aspect, so only a second one is named.
        let has_both = whole.format.is_some_and(|format| format.has_depth() && format.has_stencil());
        let first =
            if whole.aspects == [Aspect::Stencil] && aspect == Aspect::Depth { Aspect::Stencil } else { aspect };
        if !self.args.all_images {
            let image = Subresource { resource: whole.texture.id, aspect: first, ..Subresource::default() };
            return Ok(vec![saver.png(plan, image)?]);
        }
        if let Err(error) = whole.check_size() {
            return Ok(vec![Saved::failed(error)]);
        }
        let aspects = [first].into_iter().chain(has_both.then_some(Aspect::Stencil));
        let images = aspects.flat_map(|aspect| whole.indices().map(move |index| whole.subresource(index, aspect)));
        images.map(|image| saver.png(plan, image)).collect()
    }
}
