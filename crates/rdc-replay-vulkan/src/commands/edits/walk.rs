//! Goes through the script once, and makes the [`Edits`] for a set of patches.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    rc::Rc,
};

use ash::vk::{self, PipelineBindPoint as Point};
use rdc_core::{ResourceId, frame::Eid};
use rdc_replay::{
    Result,
    edits::{Culprit, Overrides, Patch, Patches, Refusal},
    fault, require,
};

use super::{
    Edits, PipelineSwap, Run, Shared, bound::Bound, constants::ConstantEditor, overrides::Overrider,
    textures::TextureEditor,
};
use crate::{
    commands::{
        bindings::{Call, Points},
        pass_instance::OpenPass,
        passes::PassOp,
        script::{Op, Script},
    },
    driver::{CommandBuffer, formats},
    objects::{
        Objects,
        edited_shaders::{EditedShader, stage_of},
        mirrors::{self, Origin},
        pipelines::{Pipeline, Replacement, Settings, ShaderKey, VariantMaker},
    },
};

struct Walk<'a> {
    objects: &'a mut Objects,
    script: &'a Script,
    patches: &'a Patches,
    edits: Edits,
    variants: VariantMaker<'a>,
    textures: TextureEditor<'a>,
    origins: HashMap<vk::Buffer, Origin>,
    shader_objects: HashMap<ResourceId, vk::ShaderEXT>,
    /// The replaced shaders that nothing has bound so far.
    unbound: BTreeSet<ShaderKey>,
    bound: Bound,
    /// The open pass, after the step that began it.
    pass: Option<(usize, OpenPass)>,
}

impl Edits {
    pub fn new(
        objects: &mut Objects,
        script: &Script,
        shared: &mut Shared,
        patches: &Patches,
    ) -> Result<Self, Refusal> {
        if let Some(&eid) = patches.events.keys().find(|&&eid| !script.may_be_work(eid)) {
            return Err(Culprit::Event(eid).refusal(fault!(BadRequest, "event {eid} is neither a draw nor a dispatch")));
        }
        let mut replacements = BTreeMap::new();
        for (&(id, stage), code) in &patches.shaders {
            let shader =
                EditedShader::new(objects, stage, code).map_err(|it| Culprit::Shader(id, stage).refusal(it))?;
            replacements.insert((id, stage), Replacement { code: code.clone(), shader });
        }
        let reads_draw_index = replacements.values().any(|it| it.shader.reads_draw_index());
        let mut walk = Walk {
            edits: Self { reads_draw_index, ..Self::default() },
            variants: VariantMaker::new(&mut shared.variants, replacements),
            textures: TextureEditor::new(objects, patches, &mut shared.stand_ins)?,
            origins: mirrors::origins(objects),
            shader_objects: HashMap::new(),
            unbound: patches.shaders.keys().copied().collect(),
            bound: Bound::default(),
            pass: None,
            objects,
            script,
            patches,
        };
        (0..script.steps.len()).try_for_each(|step| walk.step(step))?;
        walk.finish()
    }
}

impl Walk<'_> {
    fn finish(self) -> Result<Edits, Refusal> {
        if let Some(&(id, stage)) = self.unbound.first() {
            return Err(Culprit::Shader(id, stage).refusal(fault!(BadRequest, "the frame never binds it")));
        }
        self.variants.compile(self.objects)?;
        let commands = CommandBuffer::begin(&self.objects.gpu)?;
        self.edits.blocks.record(&commands, None);
        commands.run()?;
        Ok(self.edits)
    }

    fn step(&mut self, step: usize) -> Result<(), Refusal> {
        self.objects.journal().progress(step as u64, self.script.steps.len() as u64);
        match &self.script.steps[step].op {
            Op::Boundary => self.bound = Bound::default(),
            Op::SetState(state) => self.bound.set_state(step, *state),
            Op::Bind(binding) => {
                let edited = match &binding.call {
                    Call::Pipeline(pipeline) => self.bind_pipeline(pipeline)?,
                    call @ Call::Shaders { .. } => self.bind_shaders(call.clone())?,
                    call => self.textures.edit(&mut self.edits.made, call)?,
                };
                self.bound.bind(edited.as_ref().unwrap_or(&binding.call));
                self.edits.bindings.extend(edited.map(|call| (step, call)));
            }
            Op::Pass(PassOp::Begin(pass)) => self.pass = Some((step, OpenPass::new(pass.clone()))),
            Op::Pass(PassOp::NextSubpass) => self.pass.iter_mut().for_each(|(_, open)| open.subpass += 1),
            Op::Pass(PassOp::End) => self.pass = None,
            Op::Draw(draw) => {
                if let Some(baked) = &draw.baked {
                    let edited = self.bind_pipeline(&baked.pipeline)?;
                    self.edits.bindings.extend(edited.map(|call| (step, call)));
                }
                self.work(step, Point::GRAPHICS)?;
            }
            Op::Dispatch(_) => self.work(step, Point::COMPUTE)?,
            _ => {}
        }
        Ok(())
    }

    fn bind_pipeline(&mut self, pipeline: &Rc<Pipeline>) -> Result<Option<Call>, Refusal> {
        let bound = self.bound.at(pipeline.bind_point());
        bound.pipeline = Some(pipeline.clone());
        bound.shaders = pipeline.shaders(self.objects);
        bound.shaders.iter().for_each(|key| _ = self.unbound.remove(key));
        let variant = self.variants.vary(self.objects, pipeline, Settings::default(), None)?;
        Ok((!Rc::ptr_eq(&variant, pipeline)).then_some(Call::Pipeline(variant)))
    }

    fn bind_shaders(&mut self, mut call: Call) -> Result<Option<Call>, Refusal> {
        let Call::Shaders { stages, shaders, ids, .. } = &mut call else { return Ok(None) };
        let mut is_edited = false;
        for (index, &flag) in stages.iter().enumerate() {
            let Some(stage) = stage_of(flag) else { continue };
            let id = ids.get(index).copied().unwrap_or_default();
            let bound =
                self.bound.at(if flag == vk::ShaderStageFlags::COMPUTE { Point::COMPUTE } else { Point::GRAPHICS });
            bound.pipeline = None;
            bound.shaders.retain(|&(_, other)| other != stage);
            bound.shaders.push((id, stage));

            let Some(Replacement { shader, .. }) = self.variants.replacements.get(&(id, stage)) else { continue };
            if self.unbound.remove(&(id, stage)) {
                let object =
                    shader.object_like(self.objects, id).map_err(|it| Culprit::Shader(id, stage).refusal(it))?;
                self.shader_objects.insert(id, *object.handle);
                self.edits.made.shaders.push(object);
            }
            shaders[index] = self.shader_objects[&id];
            is_edited = true;
        }
        Ok(is_edited.then_some(call))
    }

    /// Splits a step's draws into runs, if any of them has a patch.
    fn work(&mut self, step: usize, point: Point) -> Result<(), Refusal> {
        self.check_sets(step, point)?;
        let events = self.script.timeline.work_events(step);
        if self.patches.events.range(events.clone()).next().is_none() {
            return Ok(());
        }
        let patches: Vec<_> = events.map(|eid| (eid, self.patches.events.get(&eid))).collect();
        let mut runs: Vec<Run> = Vec::new();
        for alike in patches.chunk_by(|(_, patch), (_, next)| patch == next) {
            let (eid, patch) = alike[0];
            let first = runs.last().map_or(0, |run| run.draws.end);
            let mut run = Run::new(first..first + alike.len() as u32, patch.is_some_and(|patch| patch.is_skipped));
            if let Some(patch) = patch.filter(|patch| !patch.is_skipped) {
                self.edit_run(&mut run, step, point, eid, patch)?;
            }
            runs.push(run);
        }
        self.edits.work.insert(step, runs);
        Ok(())
    }

    /// A program need not bind a set that its own shaders leave unused.
    fn check_sets(&mut self, step: usize, point: Point) -> Result<(), Refusal> {
        let bound = self.bound.at(point);
        for (&(id, stage), it) in bound.shaders.iter().filter_map(|key| self.variants.replacements.get_key_value(key)) {
            if let Some(set) = it.shader.sets().find(|set| !bound.sets.contains_key(set)) {
                let eid = self.script.timeline.first_eid(step);
                let fault = fault!(Invalid, "it uses set {set}, which is not bound at event {eid}");
                return Err(Culprit::Shader(id, stage).refusal(fault));
            }
        }
        Ok(())
    }

    fn edit_run(&mut self, run: &mut Run, step: usize, point: Point, eid: Eid, patch: &Patch) -> Result<(), Refusal> {
        let culprit = Culprit::Event(eid);
        let refusal = |fault| culprit.refusal(fault);
        if patch.overrides != Overrides::default() {
            let settings = self.settings(&patch.overrides).map_err(refusal)?;
            if let Some(pipeline) = &self.bound.graphics.pipeline {
                let bound = self.variants.vary(self.objects, pipeline, Settings::default(), None)?;
                let variant = self.variants.vary(self.objects, pipeline, settings, Some(culprit))?;
                run.pipelines = (!Rc::ptr_eq(&variant, &bound)).then_some(PipelineSwap { variant, bound });
            }
            let mut overrider =
                Overrider { gpu: &self.objects.gpu, arena: &self.edits.made.arena, bound: &self.bound, run };
            overrider.add(settings).map_err(refusal)?;
        }
        let mut constants = ConstantEditor {
            made: &mut self.edits.made,
            blocks: &mut self.edits.blocks,
            origins: &self.origins,
            points: Points::only(point),
            copy_step: self.pass.as_ref().map_or(step, |&(begin, _)| begin),
            run,
        };
        constants.add(self.bound.at(point), &patch.constants).map_err(refusal)
    }

    /// Fails for overrides that the open subpass does not allow.
    fn settings(&self, overrides: &Overrides) -> Result<Settings> {
        let (_, open) = self.pass.as_ref().ok_or_else(|| fault!(BadRequest, "a dispatch has no such state"))?;
        let mut settings = Settings::new(overrides)?;
        if open.has_read_only_depth() {
            require!(settings.depth_write != Some(true), Unsupported, "its pass can only read its depth target");
            // A pipeline whose test is off can have its writes on.
            settings.depth_write = settings.depth_write.or(settings.depth_test.map(|_| false));
        }
        for target in open.current().targets.colour.iter().filter(|_| settings.blends == Some(true)) {
            let image = self.objects.image(target.resource)?;
            let features = formats::properties(&self.objects.gpu, image.info.format).optimal_tiling_features;
            let can_blend = features.contains(vk::FormatFeatureFlags::COLOR_ATTACHMENT_BLEND);
            require!(can_blend, Unsupported, "this device cannot blend into {}", image.format);
        }
        Ok(settings)
    }
}
