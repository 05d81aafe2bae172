//! Reads a source once for each set of extensions that the driver may have had, and drops the readings that the
//! capture rules out.

use std::{
    borrow::Cow,
    collections::{BTreeMap, BTreeSet, VecDeque},
    iter,
};

use super::{
    Link,
    agreement::agree,
    extensions::{Assumption, Extensions},
    lexer,
    preprocessor::{self, Preprocessed},
    reflector::Reflector,
    statements::Statements,
};
use crate::{
    Kind, Reflection, Shape, Stage, ir,
    limits::{self, Budget},
};

struct Reading {
    reflection: Reflection,
    extensions: Extensions,
}

pub fn reflect(source: &str, stage: Option<Stage>, link: &Link) -> Reflection {
    let sources = iter::once(source).chain(link.same_stage.iter().map(String::as_str));
    let sources: Vec<_> = sources.map(lexer::join_continued_lines).collect();
    let Plausible { readings, is_exhaustive } = plausible(&sources, stage, link);
    conclude(readings, is_exhaustive)
}

/// What `compile` makes of the likeliest reading that it accepts. `sources` are those of one stage.
pub fn compile<T>(
    sources: &[Cow<str>],
    stage: Stage,
    link: &Link,
    compile: &dyn Fn(&[Preprocessed]) -> ir::Result<T>,
) -> ir::Result<T> {
    let mut extensions = Extensions::default();
    let first = preprocess_whole(sources, &mut extensions)?;
    if extensions.assumptions.is_empty() {
        return compile(&first);
    }
    // The first reading is nearly always right, and then the others need not be made.
    if !extensions.is_impossible
        && !may_lack_variables(sources, &first, stage, link)
        && let Ok(compiled) = compile(&first)
    {
        return Ok(compiled);
    }
    let mut first_error = None;
    for reading in plausible(sources, Some(stage), link).readings {
        let mut extensions = Extensions::assuming(reading.extensions.assumptions);
        match preprocess_whole(sources, &mut extensions).and_then(|read| compile(&read)) {
            Ok(compiled) => return Ok(compiled),
            Err(error) => first_error.get_or_insert(error),
        };
    }
    first_error.map_or_else(|| compile(&first), Err)
}

/// Fails if a part of the sources cannot be read.
pub fn preprocess_whole<'a>(sources: &'a [Cow<str>], extensions: &mut Extensions) -> ir::Result<Vec<Preprocessed<'a>>> {
    let mut budget = Budget::new(limits::TOKENS);
    let mut preprocess = |source: &'a Cow<str>| {
        let mut reflection = Reflection::default();
        let read = preprocessor::run(source, extensions, &mut reflection, &mut budget);
        if reflection.has_includes {
            return Err(ir::Error::Unsupported("#include".into()));
        }
        if budget.is_spent() {
            return Err(ir::Error::TooLarge { what: "tokens with its macros", limit: limits::TOKENS });
        }
        Ok(read)
    };
    sources.iter().map(&mut preprocess).collect()
}

/// Whether another reading could declare something that the driver found and that `read` lacks.
fn may_lack_variables(sources: &[Cow<str>], read: &[Preprocessed], stage: Stage, link: &Link) -> bool {
    let [own, linked @ ..] = read else { return false };
    let mut lengths = least_lengths(link);
    let is_left_out = |name: &&str| !own.tokens.iter().any(|token| token == name) && sources[0].contains(name);
    if lengths.keys().any(is_left_out) {
        return true;
    }
    lengths.retain(|_, least| *least > 1);
    if lengths.is_empty() {
        return false;
    }
    let reflection = Reflector::run(Statements::split(&own.tokens, linked), Some(stage), Reflection::default());
    let declared = declarations(&reflection);
    lengths.retain(|name, _| declared.contains_key(name));
    !declares_all(&reflection, &lengths)
}

struct Plausible {
    /// The likeliest is first.
    readings: Vec<Reading>,
    /// Whether every set of extensions was tried.
    is_exhaustive: bool,
}

/// The readings of the first of `sources` that the capture does not rule out. The others are linked with it.
fn plausible(sources: &[Cow<str>], stage: Option<Stage>, link: &Link) -> Plausible {
    let mut budget = Budget::new(limits::TOKENS);
    let mut readings = Vec::new();
    let mut pending = VecDeque::from([Vec::new()]);
    let mut is_exhaustive = true;
    while let Some(assumptions) = pending.pop_front() {
        let given = assumptions.len();
        let reading = read(sources, stage, Extensions::assuming(assumptions), &mut budget);
        let made = &reading.extensions.assumptions;
        let room = limits::READINGS.saturating_sub(readings.len() + pending.len() + 1);
        is_exhaustive &= made.len() - given <= room;
        pending.extend((given..made.len()).take(room).map(|last| with_last_reversed(&made[..=last])));
        readings.push(reading);
        if budget.is_spent() && !pending.is_empty() {
            is_exhaustive = false;
            pending.clear();
        }
    }
    keep_if_any(&mut readings, |reading| !reading.extensions.is_impossible);
    if readings.len() > 1 {
        let evidence = evidence(&readings, link);
        keep_if_any(&mut readings, |reading| declares_all(&reading.reflection, &evidence));
    }
    Plausible { readings, is_exhaustive }
}

fn read(sources: &[Cow<str>], stage: Option<Stage>, mut extensions: Extensions, budget: &mut Budget) -> Reading {
    let mut reflection = Reflection::default();
    let own = preprocessor::run(&sources[0], &mut extensions, &mut reflection, budget);
    let mut linked = Vec::new();
    for source in &sources[1..] {
        linked.push(preprocessor::run(source, &mut extensions, &mut Reflection::default(), budget));
    }
    Reading { reflection: Reflector::run(Statements::split(&own.tokens, &linked), stage, reflection), extensions }
}

fn with_last_reversed(assumptions: &[Assumption]) -> Vec<Assumption> {
    let mut assumptions = assumptions.to_vec();
    if let Some(last) = assumptions.last_mut() {
        last.is_defined = !last.is_defined;
    }
    assumptions
}

/// A test that every reading fails settles nothing.
fn keep_if_any(readings: &mut Vec<Reading>, passes: impl Fn(&Reading) -> bool) {
    if readings.iter().any(&passes) {
        readings.retain(passes);
    }
}

/// Each variable that the driver found and that only this source can have declared, with the elements that it has at
/// the least.
fn evidence<'a>(readings: &[Reading], link: &'a Link) -> BTreeMap<&'a str, u32> {
    let others = link.same_stage.iter().chain(&link.other_stages);
    let words = others.flat_map(|source| source.split(|it: char| !it.is_ascii_alphanumeric() && it != '_'));
    let named_elsewhere: BTreeSet<_> = words.collect();
    let declared: BTreeSet<_> =
        readings.iter().flat_map(|reading| declarations(&reading.reflection).into_keys()).collect();
    let mut evidence = least_lengths(link);
    evidence.retain(|variable, _| declared.contains(variable) && !named_elsewhere.contains(variable));
    evidence
}

/// Each variable that the driver found, with the elements that it has at the least.
fn least_lengths(link: &Link) -> BTreeMap<&str, u32> {
    let mut lengths = BTreeMap::new();
    for name in &link.active_names {
        let variable = variable_of(name);
        let index = name[variable.len()..].strip_prefix('[').and_then(|rest| rest.split(']').next()?.parse().ok());
        let least = lengths.entry(variable).or_insert(0);
        *least = index.map_or(0, |index: u32| index.saturating_add(1)).max(*least);
    }
    lengths
}

fn declares_all(reflection: &Reflection, evidence: &BTreeMap<&str, u32>) -> bool {
    let declared = declarations(reflection);
    evidence.iter().all(|(name, &least)| declared.get(name).is_some_and(|length| length.is_none_or(|it| it >= least)))
}

/// Each variable and block, with its length if it is an array of a known one.
fn declarations(reflection: &Reflection) -> BTreeMap<&str, Option<u32>> {
    let parameters = reflection.inputs.iter().chain(&reflection.outputs);
    let mut declared: BTreeMap<_, _> = parameters.map(|parameter| (variable_of(&parameter.name), None)).collect();
    for resource in &reflection.resources {
        let Some(uniforms) = resource.contents.as_ref().filter(|_| resource.kind == Kind::Uniforms) else {
            // A sampler in a structure is declared with the structure, which the default block has listed.
            declared.entry(variable_of(&resource.name)).or_insert(resource.count);
            continue;
        };
        for uniform in uniforms.members() {
            let length = if let Shape::Array { length, .. } = uniform.of.shape { length } else { None };
            declared.insert(&uniform.name, length);
        }
    }
    declared
}

/// The `lights` of `lights[2].colour`.
fn variable_of(name: &str) -> &str {
    name.split(['[', '.']).next().unwrap_or(name)
}

/// What every reading agrees on, with a caveat on each block that they lay out differently.
fn conclude(readings: Vec<Reading>, is_exhaustive: bool) -> Reflection {
    let undecided = undecided(&readings);
    let mut reflections = readings.into_iter().map(|reading| reading.reflection);
    let mut agreed = reflections.next().unwrap_or_default();
    let caveat =
        format!("The layout depends on whether the driver defines {undecided}, which the capture does not say.");
    for other in reflections {
        if other != agreed {
            agreed.depends_on_extensions |= agree(&mut agreed, other, &caveat);
        }
    }
    if agreed.depends_on_extensions {
        agreed.note(&format!("What it declares depends on whether the driver defines {undecided}."));
    }
    if !is_exhaustive {
        agreed.note(limits::TOO_MANY_READINGS);
        agreed.resources.iter_mut().for_each(|resource| resource.add_caveat(limits::TOO_MANY_READINGS));
    }
    agreed
}

/// The macros that some readings take to be defined and others do not, as a list in prose.
fn undecided(readings: &[Reading]) -> String {
    let names_where = |is_defined: bool| -> BTreeSet<_> {
        let assumptions = readings.iter().flat_map(|reading| &reading.extensions.assumptions);
        assumptions.filter(|it| it.is_defined == is_defined).map(|it| crate::names::truncated(&it.name)).collect()
    };
    let undecided: Vec<_> = names_where(true).intersection(&names_where(false)).copied().collect();
    undecided.join(" or ")
}
