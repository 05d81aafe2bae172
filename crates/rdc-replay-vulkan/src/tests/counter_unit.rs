//! Hardware counters as `VK_KHR_performance_query` describes them. Each counts draws, times a weight of its own.

use std::{collections::HashMap, ffi::CStr};

use ash::vk::{self, Handle, PerformanceCounterScopeKHR as Scope, PerformanceCounterStorageKHR as Storage};

pub struct Counter {
    pub name: &'static CStr,
    pub unit: vk::PerformanceCounterUnitKHR,
    pub scope: Scope,
    pub storage: Storage,
    pub weight: f64,
    /// Counters of different banks take different passes.
    pub bank: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Command {
    Reset { first: u32, count: u32 },
    Begin(u32),
    End(u32),
    BeginPass,
    NextSubpass,
    EndPass,
    Draw,
}

#[derive(Default)]
struct Recording {
    pool: vk::CommandPool,
    began_locked: bool,
    commands: Vec<Command>,
}

impl Recording {
    fn has_queries(&self) -> bool {
        self.commands.iter().any(|command| matches!(command, Command::Begin(_)))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Query {
    NeverReset,
    Reset,
    Draws(u32),
}

#[derive(PartialEq)]
struct ActiveQuery {
    query: u32,
    /// The subpass that it began in.
    subpass: Option<usize>,
}

#[derive(Default)]
pub struct CounterUnit {
    pub is_offered: bool,
    pub is_enabled: bool,
    /// The driver loses this query's results.
    pub lost_query: Option<u32>,
    counters: Vec<Counter>,
    is_locked: bool,
    /// The counters of the one pool, and the state of its queries in each pass.
    chosen: Vec<u32>,
    queries: Vec<Vec<Query>>,
    recordings: HashMap<vk::CommandBuffer, Recording>,
    broken_rules: Vec<&'static str>,
}

impl CounterUnit {
    pub fn new(counters: Vec<Counter>) -> Self {
        Self { is_offered: true, counters, ..Self::default() }
    }

    pub fn pool() -> vk::QueryPool {
        vk::QueryPool::from_raw(1)
    }

    fn require(&mut self, holds: bool, rule: &'static str) {
        self.broken_rules.extend((!holds).then_some(rule));
    }

    pub fn finish(mut self) -> Vec<&'static str> {
        self.require(!self.is_locked, "the profiling lock is never released");
        self.require(self.chosen.is_empty(), "the pool is never destroyed");
        self.broken_rules
    }

    pub fn list(
        &self,
    ) -> (Vec<vk::PerformanceCounterKHR<'static>>, Vec<vk::PerformanceCounterDescriptionKHR<'static>>) {
        let describe = |one: &Counter| {
            let counter = vk::PerformanceCounterKHR::default().unit(one.unit).scope(one.scope).storage(one.storage);
            (counter, vk::PerformanceCounterDescriptionKHR::default().name(one.name).unwrap())
        };
        self.counters.iter().map(describe).unzip()
    }

    /// The bank of each pass.
    pub fn passes(&self, chosen: &[u32]) -> Vec<u32> {
        let mut banks: Vec<_> = chosen.iter().map(|&index| self.counters[index as usize].bank).collect();
        banks.sort();
        banks.dedup();
        banks
    }

    pub fn set_lock(&mut self, is_locked: bool) {
        self.require(self.is_locked != is_locked, "the profiling lock is taken twice, or released and not held");
        let is_needed = self.recordings.values().any(Recording::has_queries);
        self.require(!is_needed, "the profiling lock must be held while commands with queries exist");
        self.is_locked = is_locked;
    }

    pub fn create_pool(&mut self, chosen: &[u32], count: u32) -> vk::QueryPool {
        self.require(self.is_enabled, "03237: the feature is not enabled");
        self.require(count > 0 && !chosen.is_empty() && self.chosen.is_empty(), "the pool is empty, or a second one");
        self.queries = vec![vec![Query::NeverReset; self.passes(chosen).len()]; count as usize];
        self.chosen = chosen.to_vec();
        Self::pool()
    }

    pub fn destroy_pool(&mut self) {
        self.chosen.clear();
    }

    pub fn allocate(&mut self, commands: vk::CommandBuffer, pool: vk::CommandPool) {
        self.recordings.insert(commands, Recording { pool, ..Recording::default() });
    }

    pub fn free(&mut self, pool: vk::CommandPool) {
        self.recordings.retain(|_, recording| recording.pool != pool);
    }

    pub fn begin(&mut self, commands: vk::CommandBuffer) {
        self.recordings.entry(commands).or_default().began_locked = self.is_locked;
    }

    pub fn record(&mut self, commands: vk::CommandBuffer, command: Command) {
        self.recordings.entry(commands).or_default().commands.push(command);
    }

    fn has_scope(&self, scope: Scope) -> bool {
        self.chosen.iter().any(|&index| self.counters[index as usize].scope == scope)
    }

    pub fn submit(&mut self, commands: vk::CommandBuffer, pass: u32) {
        let recording = &self.recordings[&commands];
        let all = recording.commands.clone();
        let has_queries = recording.has_queries();
        self.require(
            !has_queries || (recording.began_locked && self.is_locked),
            "03223: the profiling lock is not held",
        );
        // The subpass that is open, as the command that began it.
        let mut subpass = None;
        let mut active = None;
        let mut draws = 0;
        for (at, &command) in all.iter().enumerate() {
            match command {
                Command::Reset { first, count } => {
                    self.require(!has_queries, "02863: a command buffer both resets and begins queries");
                    self.queries[first as usize..][..count as usize]
                        .iter_mut()
                        .for_each(|passes| passes.fill(Query::Reset));
                }
                Command::Begin(query) => {
                    self.require(
                        active.replace(ActiveQuery { query, subpass }).is_none(),
                        "01922: two queries are active",
                    );
                    self.require(
                        at == 0 || !self.has_scope(Scope::COMMAND_BUFFER),
                        "03224: the query does not come first",
                    );
                    self.require(
                        subpass.is_none() || !self.has_scope(Scope::RENDER_PASS),
                        "03225: the query is inside a pass",
                    );
                    draws = 0;
                }
                Command::End(query) => {
                    self.require(
                        active.take() == Some(ActiveQuery { query, subpass }),
                        "07007: the query did not begin in this subpass",
                    );
                    self.require(
                        at + 1 == all.len() || !self.has_scope(Scope::COMMAND_BUFFER),
                        "03227: the query does not end last",
                    );
                    let state = self.queries[query as usize].get_mut(pass as usize);
                    let was = state.map(|state| std::mem::replace(state, Query::Draws(draws)));
                    self.require(
                        was == Some(Query::Reset),
                        "00807, 03221: the query is not reset, or has no such pass",
                    );
                }
                Command::BeginPass | Command::NextSubpass => subpass = Some(at),
                Command::EndPass => subpass = None,
                Command::Draw => draws += 1,
            }
        }
        self.require(active.is_none(), "00061: a query is never ended");
    }

    /// Results are always late: only a call that waits gets them.
    pub fn results(&mut self, query: u32, flags: vk::QueryResultFlags, out: &mut [u64]) -> vk::Result {
        self.require(vk::QueryResultFlags::WAIT.contains(flags), "03230: those flags are not for performance queries");
        self.require(out.len() >= self.chosen.len(), "04519: there is no room for every counter");
        let passes = self.queries[query as usize].clone();
        self.require(passes.iter().all(|pass| matches!(pass, Query::Draws(_))), "03231: the query missed a pass");
        if flags.is_empty() {
            return vk::Result::NOT_READY;
        }
        if self.lost_query == Some(query) {
            return vk::Result::ERROR_UNKNOWN;
        }
        let banks = self.passes(&self.chosen);
        for (out, &index) in out.iter_mut().zip(&self.chosen) {
            let counter = &self.counters[index as usize];
            let Query::Draws(draws) = passes[banks.binary_search(&counter.bank).unwrap()] else { continue };
            let value = counter.weight * f64::from(draws);
            // The rest of the union is whatever was there.
            let mut result = vk::PerformanceCounterResultKHR { uint64: u64::MAX / 3 };
            match counter.storage {
                Storage::INT32 => result.int32 = value as i32,
                Storage::INT64 => result.int64 = value as i64,
                Storage::UINT32 => result.uint32 = value as u32,
                Storage::UINT64 => result.uint64 = value as u64,
                Storage::FLOAT32 => result.float32 = value as f32,
                _ => result.float64 = value,
            }
            *out = unsafe { result.uint64 };
        }
        vk::Result::SUCCESS
    }
}
