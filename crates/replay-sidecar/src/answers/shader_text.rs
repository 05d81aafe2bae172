//! One text of one shader: a source file, its pseudocode or its disassembly.

use std::ops::RangeInclusive;

use anyhow::{Context, Result, bail, ensure};
use rdc_core::{ResourceId, frame::Eid};
use rdc_disassembly::{Listing, Notation};
use rdc_session::{
    Session,
    queries::shaders::{Code, Key, List, ListBound, ReadCode, RunningEntry},
};
use rdc_views::{
    shader::{Entry, EntryPoint, Language, Stage},
    text::printable,
};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum View {
    /// GLSL, or a source file that a binary holds
    Source,
    /// SPIR-V, DXBC and DXIL as pseudocode
    Decompiled,
    /// Of SPIR-V, DXBC and DXIL
    Disassembly,
    /// DXBC's disassembly, with the names of variables in place of registers
    Named,
}

/// It needs a shader or an event. What else is left open is chosen as the page chooses it.
#[derive(Clone, Default)]
pub struct Choice {
    pub shader: Option<ResourceId>,
    /// The shader is one of those that are bound here.
    pub eid: Option<Eid>,
    pub stage: Option<Stage>,
    pub view: Option<View>,
    /// A place in [`ShaderText::files`].
    pub file: Option<usize>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ShaderText {
    pub shader: ResourceId,
    pub name: String,
    /// Null for a module that can hold several stages.
    pub stage: Option<Stage>,
    pub language: Language,
    pub view: View,
    /// All that the shader has.
    pub views: Vec<View>,
    /// The paths of its source files, as the compiler recorded them.
    pub files: Vec<String>,
    /// The place of this text in `files`, if it is source.
    pub file: Option<usize>,
    /// The other shaders that GL has linked into the same stage at the event.
    pub linked: Vec<ResourceId>,
    /// Lines count from 1.
    pub entry_line: Option<u32>,
    /// The line that `text` begins with.
    pub first_line: u32,
    /// Of the whole text.
    pub line_count: u32,
    pub text: String,
}

pub fn read(session: &Session, choice: &Choice) -> Result<ShaderText> {
    let (key, linked) = match (choice.eid, choice.shader) {
        (Some(eid), _) => find_bound(session, eid, choice)?,
        (None, Some(shader)) => (find_listed(session, shader, choice.stage)?, Vec::new()),
        (None, None) => bail!("name a shader, or an event that runs one"),
    };
    let code = session.ask(ReadCode { key })?;
    let running = choice.eid.map(|eid| session.ask(RunningEntry { key, eid })).transpose()?.flatten();
    let entry = code.entry_points.iter().min_by_key(|it| (it.stage != key.stage, Some(&it.name) != running.as_ref()));

    let views = views(&code);
    let view = choice.view.or(choice.file.map(|_| View::Source)).or(views.first().copied()).unwrap_or(View::Source);
    let names = views.iter().map(|view| view.name());
    ensure!(views.contains(&view), "shader {} has no {} view, only: {}", key.resource, view.name(), list(names));
    ensure!(view == View::Source || choice.file.is_none(), "only the source view has files");
    let of_entry = entry.and_then(|entry| entry.source).map_or(0, |source| source.file);
    let file = choice.file.unwrap_or(of_entry);
    let Listing { text, entry_line } = match view {
        View::Source => source(&code, file, entry)?,
        View::Decompiled => binary(&code, Notation::Pseudocode, entry)?,
        View::Disassembly => binary(&code, Notation::Registers, entry)?,
        View::Named => binary(&code, Notation::Named, entry)?,
    };
    Ok(ShaderText {
        shader: key.resource,
        name: code.name,
        stage: key.stage,
        language: code.language,
        view,
        views,
        files: code.sources.into_iter().map(|file| file.name).collect(),
        file: (view == View::Source).then_some(file),
        linked,
        entry_line: entry_line.map(|line| line + 1),
        first_line: 1,
        line_count: text.lines().count() as u32,
        text,
    })
}

/// The chosen one of an event's shaders, and the others of its stage.
fn find_bound(session: &Session, eid: Eid, choice: &Choice) -> Result<(Key, Vec<ResourceId>)> {
    session.require_event(eid)?;
    let bound = session.ask(ListBound { eid })?;
    ensure!(!bound.is_empty(), "no shader is bound at event {eid}");
    let fits = |key: &&Key| {
        choice.shader.is_none_or(|shader| key.resource == shader)
            && choice.stage.is_none_or(|stage| key.stage == Some(stage))
    };
    let Some(&key) = bound.iter().filter(fits).min_by_key(|key| key.stage != Some(Stage::Fragment)) else {
        bail!("event {eid} has no such shader, only: {}", list(bound.iter().map(describe)));
    };
    let others = bound.iter().filter(|other| other.stage == key.stage && other.resource != key.resource);
    Ok((key, others.map(|other| other.resource).collect()))
}

/// Of a GL shader's versions, the last.
fn find_listed(session: &Session, shader: ResourceId, stage: Option<Stage>) -> Result<Key> {
    let all = session.ask(List)?;
    let own: Vec<_> = all.iter().map(|listed| listed.key).filter(|key| key.resource == shader).collect();
    ensure!(!own.is_empty(), "resource {shader} holds no shader's code");
    let fitting = own.iter().rev().filter(|key| stage.is_none() || key.stage.is_none() || key.stage == stage);
    let key = fitting.min_by_key(|key| key.stage != Some(Stage::Fragment)).with_context(|| {
        format!("resource {shader} has no shader of that stage, only: {}", list(own.iter().map(describe)))
    })?;
    Ok(Key { stage: key.stage.or(stage), ..*key })
}

fn views(code: &Code) -> Vec<View> {
    let is_binary = matches!(code.language, Language::Spirv | Language::Dxbc | Language::Dxil);
    let offers = [
        (View::Source, !code.sources.is_empty()),
        (View::Decompiled, is_binary),
        (View::Disassembly, code.language != Language::Glsl),
        (View::Named, code.language == Language::Dxbc),
    ];
    offers.into_iter().filter_map(|(view, is_offered)| is_offered.then_some(view)).collect()
}

fn source(code: &Code, file: usize, entry: Option<&EntryPoint>) -> Result<Listing> {
    let last = code.sources.len().saturating_sub(1);
    let source = code.sources.get(file).with_context(|| format!("the shader has the source files 0 to {last}"))?;
    let entry = entry.and_then(|entry| entry.source).filter(|place| place.file == file);
    Ok(Listing { text: source.text.clone(), entry_line: entry.map(|place| place.line) })
}

fn binary(code: &Code, notation: Notation, entry: Option<&EntryPoint>) -> Result<Listing> {
    let entry = entry.map(|it| Entry { stage: it.stage, name: Some(it.name.clone()), ..Entry::default() });
    Ok(rdc_disassembly::list(&code.bytes, notation, &entry.unwrap_or_default())?)
}

fn describe(key: &Key) -> String {
    format!("{} ({})", key.resource, key.stage.map_or("any stage", Stage::name).to_lowercase())
}

fn list(items: impl Iterator<Item = impl ToString>) -> String {
    items.map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

impl View {
    pub fn name(self) -> &'static str {
        match self {
            Self::Source => "source",
            Self::Decompiled => "decompiled",
            Self::Disassembly => "disassembly",
            Self::Named => "named",
        }
    }
}

impl ShaderText {
    /// Cuts the whole text down to some lines. The range may end after the last.
    pub fn keep_lines(&mut self, lines: RangeInclusive<u32>) -> Result<()> {
        let (first, last, count) = (*lines.start(), *lines.end(), self.line_count);
        ensure!((1..=count.max(1)).contains(&first), "there is no line {first}: the text has lines 1 to {count}");
        ensure!(first <= last, "the range of lines runs backwards");
        self.text = self.text.split_inclusive('\n').take(last as usize).skip(first as usize - 1).collect();
        self.first_line = first;
        Ok(())
    }

    /// Each line after its number, with nothing that a terminal would obey.
    pub fn numbered(&self) -> impl Iterator<Item = String> {
        let width = self.line_count.to_string().len();
        (self.first_line..).zip(self.text.lines()).map(move |(number, line)| {
            format!("{number:>width$}  {}", printable(&line.replace('\t', "    "))).trim_end().to_owned()
        })
    }
}
