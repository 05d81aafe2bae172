//! Draws that wait to run together, so that threads meet once for many of them.

use std::{collections::BTreeMap, rc::Rc, sync::Arc, time::Duration};

use rdc_core::{
    Api, ResourceId,
    frame::Eid,
    state::{Counted, Place, State, TexelBox},
};
use rdc_pipeline::{
    Storage,
    draw::{self, Draw, Statistics, Workers},
};
use rdc_replay::{Result, require};
use web_time::Instant;

use super::{Counts, Runner, Targets, Turn, bindings::Written, depth};
use crate::{memory::Key, pipeline_fault};

/// A pass should take about so long: nothing can be cancelled, shown or saved while it runs.
const PASS_TIME: Duration = Duration::from_millis(50);
const MOST_DRAWS: usize = 512;

/// How many draws the next pass may have. It changes only when results come, never what they are.
pub struct PassLength(usize);

impl Default for PassLength {
    fn default() -> Self {
        Self(16)
    }
}

impl PassLength {
    fn learn(&mut self, draws: usize, took: Duration) {
        let fitting = draws as f64 * PASS_TIME.as_secs_f64() / took.as_secs_f64().max(1e-6);
        self.0 = (fitting as usize).clamp(2, MOST_DRAWS).min(4 * self.0);
    }
}

pub struct WaitingPass {
    targets: Targets,
    /// Those of each of its steps.
    outputs: Rc<[Key]>,
    queries: Rc<BTreeMap<Place, Counted>>,
    first_target: Option<TexelBox>,
    draws: Vec<Draw>,
    events: Vec<Eid>,
}

impl WaitingPass {
    pub fn writes(&self, key: Key) -> bool {
        match key {
            Key::Texture(id) => self.targets.textures.contains(&id),
            Key::Hidden(place) => self.queries.contains_key(&place),
            Key::Store(_) => false,
        }
    }
}

impl Runner {
    /// Adds a draw to the waiting pass. One that writes buffers or images runs at once, and alone.
    pub(super) fn submit(&mut self, turn: &mut Turn, state: &State, draw: Draw, written: &Written) -> Result<()> {
        let targets = self.targets(state)?;
        if draw.api == Api::Gl {
            let samples = targets.textures.iter().filter_map(|&id| Some(self.memory.contents.texture(id)?.samples));
            require!(
                samples.clone().min() == samples.max(),
                Invalid,
                "its targets differ in their samples, so GL refuses it"
            );
        }
        let step = turn.step;
        let can_join = |pass: &WaitingPass| {
            pass.targets == targets && pass.outputs == step.outputs && pass.queries == step.queries
        };
        if !written.is_empty() || !self.pass.as_ref().is_some_and(can_join) {
            self.flush();
        }
        let tests = &state.fixed_function.depth_stencil;
        let tested = [
            (&targets.depth, tests.depth_test.value || tests.bounds_test.value),
            (&targets.stencil, tests.stencil_test.value),
        ];
        for attachment in
            tested.into_iter().filter_map(|(attachment, is_tested)| attachment.as_ref().filter(|_| is_tested))
        {
            turn.gaps.extend(self.memory.gaps(Key::Texture(targets.textures[attachment.texture])));
        }
        let pass = self.pass.get_or_insert_with(|| WaitingPass {
            targets,
            outputs: step.outputs.clone(),
            queries: step.queries.clone(),
            first_target: state.targets.first().map(|target| TexelBox::of(&target.view)),
            draws: Vec::new(),
            events: Vec::new(),
        });
        pass.draws.push(draw);
        pass.events.push(step.eid);
        if !written.is_empty() {
            return self.with_storage(written, Self::run_pass);
        }
        if pass.draws.len() >= self.pass_length.0 {
            self.flush();
        }
        Ok(())
    }

    fn targets(&mut self, state: &State) -> Result<Targets> {
        Targets::of(state, |id, as_depth| {
            self.store_as(id, as_depth)?;
            self.memory.texture(id).map(|texture| [texture.depth.is_some(), texture.stencil.is_some()])
        })
    }

    fn store_as(&mut self, id: ResourceId, as_depth: bool) -> Result<()> {
        if depth::other_format(self.memory.texture(id)?.shape, as_depth).is_some() {
            self.flush();
            depth::store_as(Arc::make_mut(self.memory.texture(id)?), as_depth)?;
        }
        Ok(())
    }

    /// Runs the draws that wait.
    pub fn flush(&mut self) {
        self.run_pass(&mut Storage::default());
    }

    fn run_pass(&mut self, storage: &mut Storage) {
        let Some(pass) = self.pass.take() else { return };
        let start = Instant::now();
        let outcomes = match self.take_textures(&pass.targets.textures) {
            Ok(textures) => {
                let mut framebuffer = pass.targets.framebuffer(textures);
                let mut workers = Workers { storage, tick: &mut || self.tick() };
                let outcomes = draw::run_tallied(&pass.draws, &mut framebuffer, &mut workers, self.watch.is_some());
                self.put_textures(&pass.targets.textures, framebuffer.textures);
                outcomes.into_iter().map(|outcome| outcome.map_err(pipeline_fault)).collect()
            }
            Err(fault) => vec![Err(fault); pass.draws.len()],
        };
        self.pass_length.learn(pass.draws.len(), start.elapsed());
        self.last_drawn = pass.events.last().copied().zip(pass.first_target);
        for (&eid, outcome) in pass.events.iter().zip(outcomes) {
            if let Some((watched, (statistics, tally))) = self.watched(eid).zip(outcome.as_ref().ok()) {
                watched.add(*statistics, tally.as_deref());
            }
            match outcome.and_then(|(statistics, _)| self.count(&pass.queries, statistics)) {
                Ok(draw) => self.add_counts(eid, Counts { draw, ..Counts::default() }),
                Err(fault) => self.fail(eid, &pass.outputs, fault),
            }
        }
    }

    fn count(&mut self, queries: &BTreeMap<Place, Counted>, statistics: Statistics) -> Result<Statistics> {
        for (&query, counts) in queries {
            let bytes = self.memory.bytes(Key::Hidden(query))?;
            let so_far = bytes.first_chunk().copied().map_or(0, u64::from_le_bytes);
            let total = match counts {
                Counted::AnySamples => so_far | u64::from(statistics.samples_passed > 0),
                Counted::PrimitivesGenerated => so_far.wrapping_add(statistics.generated_primitives),
                Counted::PrimitivesWritten => so_far.wrapping_add(statistics.recorded_primitives),
                _ => so_far.wrapping_add(statistics.samples_passed),
            };
            *bytes = Arc::new(total.to_le_bytes().to_vec());
        }
        Ok(statistics)
    }
}
