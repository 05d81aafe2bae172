//! Turns what the machine reports of an invocation into a [`Trace`].

use std::collections::BTreeMap;

use rdc_pipeline::machine::{Event, sites};
use rdc_protocol::explain::{EntryKind, File, Invocation, Listing, Step, Trace, WarningKind};
use rdc_shader::{
    Language, Scalar, SourceLine, Stage,
    ir::{Binary, Expression, Named, Shader, Statement, Value},
};

use super::{
    accesses::{Accesses, Surroundings},
    entries::{Entries, Word, is_part_of},
    members::{Part, numbers, parts_of},
    origins::{Origin, Origins, Place, used_values},
    outputs::Outputs,
    warnings::{Moment, Warnings, not_finite},
};
use crate::{limits, shaders::Traced};

pub struct Recorder<'a> {
    pub(super) traced: &'a Traced,
    pub(super) shader: &'a Shader,
    sites: Vec<&'a Statement>,
    /// By value: its latest bits.
    words: Vec<u32>,
    is_used: Vec<bool>,
    pub(super) origins: Origins<'a>,
    pub(super) entries: Entries,
    pub(super) warnings: Warnings<'a>,
    pub(super) accesses: Accesses,
    pub notes: Vec<String>,
    inputs: Vec<Part>,
    outputs: Outputs,
    steps: Vec<Step>,
    pub(super) moment: Moment,
    /// The index of each function that has been called.
    functions: BTreeMap<String, u32>,
    calls: Vec<u32>,
    /// The latest step is in no function.
    is_outside_calls: bool,
    statements: usize,
    is_cut: bool,
    is_discarded: bool,
}

impl<'a> Recorder<'a> {
    pub fn new(traced: &'a Traced, surroundings: Surroundings) -> Self {
        let shader = &traced.last.ir;
        let sites = sites(&shader.body);
        Self {
            traced,
            shader,
            is_used: used_values(shader, &sites, traced.listed.is_source),
            sites,
            words: shader.constants.iter().map(|bits| bits.unwrap_or(0)).collect(),
            origins: Origins::new(shader),
            entries: Entries::default(),
            warnings: Warnings::new(shader),
            accesses: Accesses::new(surroundings),
            notes: Vec::new(),
            inputs: parts_of(&shader.inputs),
            outputs: Outputs::new(&shader.outputs),
            steps: Vec::new(),
            moment: Moment::default(),
            functions: BTreeMap::new(),
            calls: Vec::new(),
            is_outside_calls: false,
            statements: 0,
            is_cut: false,
            is_discarded: false,
        }
    }

    pub fn has_begun(&self) -> bool {
        self.statements > 0
    }

    pub(super) fn word(&self, value: Value) -> u32 {
        self.words[value.0 as usize]
    }

    pub fn take(&mut self, event: Event) {
        match event {
            // It goes on only as a helper.
            _ if self.is_discarded => {}
            Event::Statement { site, results } => self.statement(site, results),
            _ if self.is_cut => {}
            Event::Line(line) => self.begin_step(line),
            Event::Call { function } => {
                let next = self.functions.len() as u32;
                self.calls.push(*self.functions.entry(function.into()).or_insert(next));
            }
            Event::Return => drop(self.calls.pop()),
            Event::OutOfRange { target, is_write } => self.accesses.miss = Some((target, is_write)),
            Event::Look(look) => self.accesses.look = Some(look.clone()),
            _ => {}
        }
    }

    fn begin_step(&mut self, SourceLine { file, line }: SourceLine) {
        let function = self.calls.last().copied().unwrap_or(0);
        let step = Step { file: file as u32, line, function, depth: self.calls.len().saturating_sub(1) as u32 };
        if self.steps.last() == Some(&step) && self.entries.is_step_empty() {
            return;
        }
        self.moment = Moment { step: self.steps.len() as u32, line: (step.file, line) };
        self.entries.begin_step(self.moment.step);
        self.origins.begin_step();
        self.steps.push(step);
        self.is_outside_calls = self.calls.is_empty();
        self.check_size();
    }

    fn check_size(&mut self) {
        let rows = self.steps.len() + self.entries.count() + self.accesses.texels;
        self.is_cut |= rows >= limits::TRACE_ROWS || self.statements >= limits::TRACE_STATEMENTS;
    }

    /// Once the trace is cut, only values and outputs are followed.
    fn statement(&mut self, site: u32, results: &[u32]) {
        self.statements += 1;
        self.check_size();
        match self.sites[site as usize] {
            Statement::Let { first, expression } => {
                self.words.iter_mut().skip(first.0 as usize).zip(results).for_each(|(word, &result)| *word = result);
                match *expression {
                    Expression::Output { slot, value, .. } => self.output(site, slot, value),
                    Expression::Discard => self.is_discarded = true,
                    _ if self.is_cut => {}
                    // D3D's compilers read whole rows, even where only a part is bound.
                    Expression::Load { .. } if !self.is_used[first.0 as usize] => self.accesses.miss = None,
                    _ => {
                        let origin = self.definition(site, expression, results);
                        (first.0..)
                            .zip(results)
                            .for_each(|(value, _)| self.origins.define(Value(value), origin.clone()));
                    }
                }
            }
            _ if self.is_cut => {}
            Statement::Name(named) => self.name(site, named),
            Statement::If { condition, .. } => self.warnings.check_written(self.origins.of(*condition), "a condition"),
            _ => {}
        }
    }

    /// Gives the origin of its results.
    fn definition(&mut self, site: u32, expression: &Expression, results: &[u32]) -> Origin {
        let step = self.moment.step;
        match *expression {
            Expression::Get(variable) => self.origins.read(Place::Variable(variable), step),
            Expression::ReadOutput { slot, .. } => self.origins.read(Place::Output(slot), step),
            Expression::Set(variable, value) => {
                self.origins.write(Place::Variable(variable), value);
                Origin::default()
            }
            Expression::Element { array, index } => {
                let is_missed = self.report_miss();
                let is_table = self.shader.arrays[array.0 as usize].constant.is_some();
                let held =
                    (!is_missed && !is_table).then(|| self.origins.read(Place::Element(array, self.word(index)), step));
                held.unwrap_or_default().with(self.origins.of(index))
            }
            Expression::SetElement { array, index, value } => {
                if !self.report_miss() {
                    self.origins.write(Place::Element(array, self.word(index)), value);
                }
                Origin::default()
            }
            Expression::Input { slot, .. } | Expression::Interpolate { slot, .. } => {
                let part = self.inputs[slot as usize].clone();
                let word = Word { kind: EntryKind::Input, part, bits: results[0], site: Some(site) };
                let from = self.operands(expression);
                Origin::entry(self.entries.add_word(word, &from))
            }
            Expression::Select { condition, then, otherwise } if matches!(self.word(condition), 0 | u32::MAX) => {
                let chosen = self.origins.of(if self.word(condition) == 0 { otherwise } else { then }).clone();
                // All that is known of a choice between constants is what made it.
                let condition = self.origins.of(condition);
                let unwritten = chosen.unwritten.or(condition.unwritten);
                Origin { unwritten, ..if chosen.entries.is_empty() { condition.clone() } else { chosen } }
            }
            Expression::Binary(operation @ (Binary::And | Binary::Or), left, right) => {
                let deciding = if operation == Binary::And { 0 } else { u32::MAX };
                let decides = |&it: &Value| self.word(it) == deciding && self.origins.of(it).unwritten.is_none();
                let both = self.origins.of_all([left, right]);
                Origin { unwritten: both.unwritten.filter(|_| ![left, right].iter().any(decides)), ..both }
            }
            _ => {
                let operands = self.operands(expression);
                let unwritten = operands.unwritten;
                self.access(site, expression, results, &operands)
                    .map_or(operands, |entry| Origin { unwritten, ..Origin::entry(entry) })
            }
        }
    }

    fn operands(&self, expression: &Expression) -> Origin {
        let mut all = Origin::default();
        expression.clone().visit_operands(&mut |operand| all = all.clone().with(self.origins.of(*operand)));
        all
    }

    fn name(&mut self, site: u32, named: &'a Named) {
        let words: Vec<_> = named.words.iter().map(|&word| self.word(word)).collect();
        let entry = self.entries.same_output(&named.name, &words).unwrap_or_else(|| {
            // DXBC moves integers as floats.
            let is_typeless = self.traced.language == Language::Dxbc && named.scalar == Scalar::Float(4);
            let value = numbers((!is_typeless).then_some(named.scalar), &words);
            let from = self.origins.of_all(named.words.iter().copied());
            self.entries.add(EntryKind::Variable, named.name.clone(), value, &from, Some(site))
        });
        self.origins.name(&named.words, entry);
    }

    fn output(&mut self, site: u32, slot: u32, value: Value) {
        let bits = self.word(value);
        let entry = (!self.is_cut).then(|| {
            let part = self.outputs.part(slot).clone();
            let from = self.origins.of_written(value);
            self.origins.write(Place::Output(slot), value);
            match self.origins.entry_naming(value) {
                Some(named) if is_part_of(&self.entries.get(named).name, &part.member.name) => {
                    self.entries.get(named).kind = EntryKind::Output;
                    named
                }
                _ => self.entries.add_word(Word { kind: EntryKind::Output, part, bits, site: Some(site) }, &from),
            }
        });
        self.outputs.write(slot, bits, entry);
    }

    pub fn finish(mut self, invocation: Invocation) -> Trace {
        // The entry point returns to its own first line.
        if self.is_outside_calls && self.entries.is_step_empty() {
            self.steps.pop();
        }
        // Only an output's last value counts.
        for slot in (0..self.shader.outputs.len() as u32).filter(|_| !self.is_cut && !self.is_discarded) {
            let origin = self.origins.read(Place::Output(slot), self.moment.step);
            self.warnings.check_written(&origin, &self.outputs.part(slot).member.name);
        }
        let mut outputs = self.outputs.finish();
        let entries = self.entries.finish();
        if self.shader.stage == Stage::Compute {
            outputs = self.accesses.outputs(&entries);
        }
        if self.steps.is_empty() {
            self.steps.push(Step { file: 0, line: 1, function: 0, depth: 0 });
        }
        let mut notes = self.notes;
        notes.extend(self.accesses.caveat());
        let mut warnings = self.warnings.finish(&entries, &mut notes);
        if self.is_cut {
            let stores = if self.shader.stage == Stage::Compute { ", and the stores in them," } else { "" };
            notes.push(format!("only its first {} steps{stores} are listed", self.steps.len()));
            if warnings.iter().all(|warning| warning.kind != WarningKind::NotFinite) {
                warnings.extend(outputs.iter().find_map(|it| not_finite(&it.name, &it.value, self.moment.step)));
            }
        }
        warnings.iter_mut().for_each(|warning| warning.step = warning.step.min(self.steps.len() as u32 - 1));
        let mut functions = vec![String::new(); self.functions.len().max(1)];
        self.functions.into_iter().for_each(|(name, index)| functions[index as usize] = name);
        let listed = &self.traced.listed;
        let files = listed.files.iter().map(|file| File { name: file.name.clone(), text: file.text.clone() });
        Trace {
            invocation,
            shader: self.traced.id,
            outputs,
            is_discarded: self.is_discarded,
            warnings,
            notes,
            listing: Listing { is_source: listed.is_source, files: files.collect() },
            functions,
            steps: self.steps,
            entries,
        }
    }
}
