//! Takes a run of draws through the stages, in rounds.

use std::sync::{
    Mutex, OnceLock, PoisonError,
    atomic::{AtomicUsize, Ordering},
};

use super::{
    Draw, Framebuffer, Statistics,
    binned::Binned,
    chunk::Chunk,
    fragment_shader::Shading,
    plan::Plan,
    queue::Queue,
    rasteriser::Scanner,
    tally::Tally,
    targets::{Band, Needs, Targets},
    workers::{Worker, Workers},
};
use crate::{Error, Result, Storage, Tick};

/// The draws that are planned at once.
const GROUP: usize = 256;
/// The weight of the chunks in a round, which bounds the memory for their vertices.
const ROUND: u32 = 1 << 16;

// Less work than this is done sooner than another thread wakes.
const MANY_DRAWS: usize = 32;
const MANY_PRIMITIVES: u32 = 1024;
const MANY_PIXELS: u64 = 1 << 13;

/// Runs draws in order, and gives the outcome of each. One that fails costs only itself.
///
/// A draw that needs `storage` comes alone. One whose fragment shader fails leaves its pixels unspecified.
pub fn run(
    draws: &[Draw],
    framebuffer: &mut Framebuffer,
    storage: &mut Storage,
    tick: Tick,
) -> Vec<Result<Statistics>> {
    let outcomes = run_tallied(draws, framebuffer, &mut Workers { storage, tick }, false);
    outcomes.into_iter().map(|outcome| Ok(outcome?.0)).collect()
}

/// As [`run`]. If the draws `are_tallied`, it also says what became of their primitives and samples.
pub fn run_tallied(
    draws: &[Draw],
    framebuffer: &mut Framebuffer,
    workers: &mut Workers,
    are_tallied: bool,
) -> Vec<Result<Outcome>> {
    let targets = match Targets::new(framebuffer) {
        Ok(targets) => targets,
        Err(error) => return vec![Err(error); draws.len()],
    };
    draws.chunks(GROUP).flat_map(|group| run_group(group, &targets, framebuffer, workers, are_tallied)).collect()
}

type Outcome = (Statistics, Option<Box<Tally>>);

/// A draw under way.
struct Progress<'a> {
    plan: Plan<'a>,
    statistics: Mutex<Statistics>,
    tally: Option<Mutex<Box<Tally>>>,
    failure: OnceLock<Error>,
    /// The first of its chunks whose vertex stages failed. Later ones are dropped, even if they ran.
    failed_chunk: AtomicUsize,
}

/// A chunk of one of those draws.
struct Task<'a> {
    draw: &'a Progress<'a>,
    /// Its place in the draw.
    number: usize,
    chunk: Chunk<'a>,
}

/// A chunk that has something to draw.
struct Ready<'a> {
    draw: &'a Progress<'a>,
    binned: Binned,
}

impl Progress<'_> {
    fn count(&self, statistics: Statistics) {
        *self.statistics.lock().unwrap_or_else(PoisonError::into_inner) += statistics;
    }

    /// An empty tally for some of its work, if it keeps one.
    fn start_tally(&self) -> Option<Tally> {
        self.tally.is_some().then(Tally::default)
    }

    fn add_tally(&self, part: Option<&Tally>) {
        if let Some((whole, part)) = self.tally.as_ref().zip(part) {
            whole.lock().unwrap_or_else(PoisonError::into_inner).merge(part);
        }
    }

    fn fail(&self, error: Error) {
        self.failure.get_or_init(|| error);
    }

    fn outcome(self) -> Result<Outcome> {
        let statistics = self.statistics.into_inner().unwrap_or_else(PoisonError::into_inner);
        let tally = self.tally.map(|tally| tally.into_inner().unwrap_or_else(PoisonError::into_inner));
        self.failure.into_inner().map_or(Ok((statistics, tally)), Err)
    }
}

fn run_group(
    draws: &[Draw],
    targets: &Targets,
    framebuffer: &mut Framebuffer,
    workers: &mut Workers,
    are_tallied: bool,
) -> Vec<Result<Outcome>> {
    let planned = workers.map(draws, draws.len() >= MANY_DRAWS, |draw, worker| {
        let plan = Plan::new(draw, targets, worker.storage, None)?;
        let statistics = Mutex::new(plan.vertex.input_statistics());
        let tally = are_tallied.then(|| Mutex::new(Box::new(Tally::of(&plan))));
        Ok(Progress { plan, statistics, tally, failure: OnceLock::new(), failed_chunk: AtomicUsize::new(usize::MAX) })
    });
    let needs = planned.iter().flatten().fold(Needs::default(), |needs, draw| needs.with(draw.plan.needs()));
    let bands: Vec<_> = targets.open(framebuffer, needs).into_iter().map(Mutex::new).collect();

    let mut round = Vec::new();
    let mut weight = 0;
    for draw in planned.iter().flatten() {
        for (number, chunk) in draw.plan.vertex.chunks().enumerate().take_while(|_| draw.failure.get().is_none()) {
            weight += chunk.weight;
            round.push(Task { draw, number, chunk });
            if weight >= ROUND {
                run_round(&std::mem::take(&mut round), &bands, workers);
                weight = 0;
            }
        }
    }
    run_round(&round, &bands, workers);
    planned.into_iter().map(|draw| draw?.outcome()).collect()
}

fn run_round(tasks: &[Task], bands: &[Mutex<Band>], workers: &mut Workers) {
    let weight: u32 = tasks.iter().map(|task| task.chunk.weight).sum();
    let outcomes = workers.map(tasks, weight >= MANY_PRIMITIVES, bin);

    let mut ready = Vec::new();
    let mut failures = Vec::new();
    for (&Task { draw, number, .. }, outcome) in tasks.iter().zip(outcomes) {
        match outcome {
            _ if number > draw.failed_chunk.load(Ordering::Relaxed) => {}
            Ok(binned) => ready.extend(binned.map(|binned| Ready { draw, binned })),
            Err(error) => failures.push((draw, error)),
        }
    }

    let first = ready.iter().map(|ready| ready.binned.bins.bands.start).min().unwrap_or(0);
    let end = ready.iter().map(|ready| ready.binned.bins.bands.end).max().unwrap_or(0);
    let pixels: u64 = ready.iter().map(|ready| ready.binned.pixels + 4 * ready.binned.bins.count() as u64).sum();
    workers.for_each(end - first, pixels >= MANY_PIXELS, &|index, worker| {
        let mut band = bands[first + index].lock().unwrap_or_else(PoisonError::into_inner);
        let mut queue = Queue::default();
        for chunks in ready.chunk_by(|one, other| std::ptr::eq(one.draw, other.draw)) {
            if let Err(error) = draw_band(chunks, &mut band, &mut queue, worker) {
                chunks[0].draw.fail(error);
                queue = Queue::default();
            }
        }
    });
    failures.into_iter().for_each(|(draw, error)| draw.fail(error));
}

/// Takes a chunk as far as its bins. `None` if they would be empty.
fn bin(task: &Task, worker: &mut Worker) -> Result<Option<Binned>> {
    let Task { draw, number, chunk } = task;
    if *number > draw.failed_chunk.load(Ordering::Relaxed) {
        return Ok(None);
    }
    let mut statistics = Statistics::default();
    let shaded = draw.plan.vertex.run(chunk, worker, &mut statistics);
    let primitives = shaded.inspect_err(|_| _ = draw.failed_chunk.fetch_min(*number, Ordering::Relaxed))?;
    let stages = draw.plan.fragment.as_ref();
    let binned = primitives.zip(stages).map(|(primitives, stages)| Binned::new(&stages.rules, primitives, chunk.view));
    if let Some(binned) = &binned {
        statistics.clipper_inputs += binned.primitives.count() as u64;
        statistics.clipper_outputs += binned.unclipped;
    }
    if let Some(((mut tally, stages), binned)) = draw.start_tally().zip(stages).zip(binned.as_ref()) {
        tally.count_primitives(&stages.rules, binned);
        draw.add_tally(Some(&tally));
    }
    draw.count(statistics);
    Ok(binned.filter(|binned| binned.bins.count() > 0))
}

/// Draws the chunks of one draw in a band. It leaves `queue` empty unless it fails.
fn draw_band<'a>(chunks: &'a [Ready], band: &mut Band, queue: &mut Queue<'a>, worker: &mut Worker) -> Result<()> {
    let draw = chunks[0].draw;
    let touches_band = chunks.iter().any(|chunk| chunk.binned.bins.bands.contains(&band.index));
    let Some(stage) = draw.plan.fragment.as_ref().filter(|_| touches_band) else { return Ok(()) };
    let mut scanner = Scanner::new(stage);
    let mut shading = Shading::new(stage, &draw.failure);
    scanner.tally = draw.start_tally();
    shading.tally = draw.start_tally();
    for Ready { binned, .. } in chunks {
        let mut entries = binned.bins.of_band(band.index);
        while !entries.is_empty() {
            entries = scanner.scan(binned, entries, band, queue);
            if queue.is_full() {
                shading.shade_whole_batches(queue, band, worker)?;
            }
        }
    }
    shading.shade_all(queue, band, worker)?;
    draw.count(scanner.statistics);
    draw.count(shading.statistics);
    draw.add_tally(scanner.tally.as_ref());
    draw.add_tally(shading.tally.as_ref());
    Ok(())
}
