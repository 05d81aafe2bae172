//! Compiles pipelines on every core, libraries first.
//!
//! Soundness: while threads compile a recipe, [`Objects`] is borrowed, so nothing changes what it points to.

use std::{
    rc::Rc,
    sync::{
        atomic::{AtomicUsize, Ordering},
        mpsc,
    },
    thread,
};

use ash::{prelude::VkResult, vk};
use rdc_replay::{Result, fault};

use super::{DEEPEST, Pipeline, Recipe};
use crate::{driver::Owned, objects::store::Objects};

/// Shader compilers recurse deeply.
const COMPILER_STACK_BYTES: usize = 16 << 20;

pub struct Compilation<T> {
    /// The pipelines that the driver refused, each with the reason.
    pub failed: Vec<String>,
    /// What this thread made meanwhile.
    pub meanwhile: T,
}

/// Compiles every pipeline that has been asked for, while this thread runs `meanwhile`.
pub fn compile_all<T>(objects: &Objects, meanwhile: impl FnOnce() -> T) -> Result<Compilation<T>> {
    let mut compilation = compile_depth(objects, 0, meanwhile)?;
    for depth in 1..=DEEPEST {
        if !compilation.failed.is_empty() {
            break;
        }
        compilation.failed = compile_depth(objects, depth, || ())?.failed;
    }
    Ok(compilation)
}

struct Compiled {
    /// An index into the recipes.
    index: usize,
    outcome: VkResult<vk::Pipeline>,
}

fn compile_depth<T>(objects: &Objects, depth: usize, meanwhile: impl FnOnce() -> T) -> Result<Compilation<T>> {
    let pipelines: Vec<_> =
        objects.all::<Pipeline>().filter(|pipeline| pipeline.depth == depth && !pipeline.is_template).collect();
    compile(objects, &pipelines, meanwhile)
}

/// The libraries of `pipelines` have been compiled.
pub(super) fn compile<T>(
    objects: &Objects,
    pipelines: &[Rc<Pipeline>],
    meanwhile: impl FnOnce() -> T,
) -> Result<Compilation<T>> {
    let mut recipes = Vec::new();
    for pipeline in pipelines {
        pipeline.link_libraries();
        recipes.push(pipeline.recipe);
    }
    let device: &ash::Device = &objects.gpu;
    let next = AtomicUsize::new(0);
    let (sender, receiver) = mpsc::channel();
    let threads = thread::available_parallelism().map_or(1, usize::from).min(recipes.len());

    thread::scope(|scope| {
        for sender in vec![sender; threads] {
            let builder = thread::Builder::new().stack_size(COMPILER_STACK_BYTES);
            let started = builder.spawn_scoped(scope, || compile_in_turn(device, &recipes, &next, sender));
            started.map_err(|error| fault!(Driver, "no thread could be started to compile pipelines: {error}"))?;
        }
        let meanwhile = meanwhile();

        let mut failed = Vec::new();
        for (done, Compiled { index, outcome }) in (0..).zip(receiver) {
            objects.journal().progress(done, recipes.len() as u64);
            let pipeline = &pipelines[index];
            match unsafe { Owned::new(&objects.gpu, outcome) } {
                Ok(handle) => _ = pipeline.handle.set(handle),
                Err(fault) => failed.push(format!("pipeline {}, for which {fault}", pipeline.id)),
            }
        }
        Ok(Compilation { failed, meanwhile })
    })
}

/// Compiles the `next` recipe, until there are none left or nobody waits for them.
fn compile_in_turn(device: &ash::Device, recipes: &[Recipe], next: &AtomicUsize, sender: mpsc::Sender<Compiled>) {
    loop {
        let index = next.fetch_add(1, Ordering::Relaxed);
        let Some(recipe) = recipes.get(index) else { return };
        if sender.send(Compiled { index, outcome: recipe.compile(device) }).is_err() {
            return;
        }
    }
}
