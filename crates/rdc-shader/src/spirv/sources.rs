//! The source that a compiler embedded in a module, by `OpSource` or by the debug instruction sets.

use std::collections::{BTreeMap, BTreeSet};

use ::spirv::{NonsemanticShaderDebuginfo100Op as DebugOp, Op};

use super::binary::{Id, Instruction, Instructions};
use crate::{SourceFile, SourceLine, limits, names};

pub fn sources(code: &[u8]) -> Vec<SourceFile> {
    let files = Collector::of(code).files.into_iter().take(limits::DECLARATIONS);
    files.map(|file| SourceFile::new(file.name, &file.text)).collect()
}

/// glslang records each in an `OpModuleProcessed`, or for SPIR-V 1.0, in a comment that it puts before the source.
pub fn defines(code: &[u8]) -> Vec<String> {
    let processes = Instructions::of(code).filter(|instruction| instruction.is(Op::ModuleProcessed));
    let mut steps: Vec<_> = processes.map(|it| String::from_utf8_lossy(it.string(0)).into_owned()).collect();
    if let Some(main) = sources(code).first() {
        steps.extend(main.text.lines().map_while(|line| line.strip_prefix("// OpModuleProcessed ")).map(String::from));
    }
    steps.iter().filter_map(|step| step.strip_prefix("define-macro ")).map(String::from).collect()
}

/// Finds the lines that a module names among its [`sources`].
pub struct SourceLines {
    /// Each file's place, by the IDs that lines name it with.
    places: BTreeMap<Id, usize>,
    /// By place: the line of the text at which each run of numbers starts.
    runs: Vec<BTreeMap<u32, u32>>,
    debug_sets: BTreeSet<Id>,
}

impl SourceLines {
    pub fn of(code: &[u8]) -> Self {
        let Collector { places, files, debug_sets, .. } = Collector::of(code);
        Self { places, runs: files.iter().map(File::runs).collect(), debug_sets }
    }

    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    /// Whether an imported set of instructions only describes the source.
    pub fn is_debug_set(&self, set: Id) -> bool {
        self.debug_sets.contains(&set)
    }

    /// `number` counts from 1. `None` for a file whose text the module lacks.
    pub fn find(&self, file: Id, number: u32) -> Option<SourceLine> {
        let file = *self.places.get(&file)?;
        let (first, start) = self.runs[file].range(..=number).next_back()?;
        Some(SourceLine { file, line: start.checked_add(number - first)? })
    }
}

/// A file's text stays as bytes until it is whole, as its pieces can split a character.
struct File {
    name: String,
    text: Vec<u8>,
}

impl File {
    /// Compilers put text of their own in a source, and `#line` directives after it.
    fn runs(&self) -> BTreeMap<u32, u32> {
        let text = String::from_utf8_lossy(&self.text);
        let run = |(next, line): (u32, &str)| {
            let rest = line.strip_prefix("#line ")?.trim();
            let (number, name) = rest.split_once(' ').unwrap_or((rest, ""));
            let is_own = !name.starts_with('"') || name.trim_matches('"') == self.name;
            Some((number.parse().ok().filter(|_| is_own)?, next))
        };
        let mut runs = BTreeMap::from([(1, 0)]);
        runs.extend((1..).zip(text.lines()).filter_map(run));
        runs
    }
}

#[derive(Default)]
struct Collector<'a> {
    strings: BTreeMap<Id, &'a [u8]>,
    /// The imports of `NonSemantic.Shader.DebugInfo.100` and `OpenCL.DebugInfo.100`, which number `DebugSource` alike.
    debug_sets: BTreeSet<Id>,
    files: Vec<File>,
    places: BTreeMap<Id, usize>,
}

impl<'a> Collector<'a> {
    fn of(code: &'a [u8]) -> Self {
        let mut collector = Self::default();
        for instruction in Instructions::of(code) {
            collector.read(instruction);
        }
        collector
    }

    fn read(&mut self, instruction: Instruction<'a>) {
        match instruction.op() {
            Some(Op::String) => {
                self.strings.insert(instruction.operand(0), instruction.string(1));
            }
            Some(Op::ExtInstImport) if names::from_bytes(instruction.string(1)).contains("DebugInfo.100") => {
                self.debug_sets.insert(instruction.operand(0));
            }
            Some(Op::Source) => {
                let [_language, _version, file_name] = instruction.operands();
                self.begin_file(file_name, instruction.string(3));
            }
            Some(Op::SourceContinued) => self.continue_file(instruction.string(0)),
            Some(Op::ExtInst) => self.read_extended(instruction),
            _ => {}
        }
    }

    fn read_extended(&mut self, instruction: Instruction) {
        let [_result_type, result, set, number, first, second] = instruction.operands();
        if !self.debug_sets.contains(&set) {
            return;
        }
        if number == DebugOp::DebugSource as u32 {
            let text = self.take_string(second);
            self.begin_file(first, text);
            if let Some(&place) = self.places.get(&first) {
                self.places.insert(result, place);
            }
        } else if number == DebugOp::DebugSourceContinued as u32 {
            let text = self.take_string(first);
            self.continue_file(text);
        }
    }

    /// A string serves as text only once, so that a module cannot repeat it without end.
    fn take_string(&mut self, id: Id) -> &'a [u8] {
        self.strings.remove(&id).unwrap_or_default()
    }

    fn begin_file(&mut self, name: Id, text: &[u8]) {
        if !text.is_empty() {
            self.places.insert(name, self.files.len());
            let name = self.strings.get(&name).copied().unwrap_or_default();
            self.files.push(File { name: names::from_bytes(name), text: text.to_vec() });
        }
    }

    fn continue_file(&mut self, text: &[u8]) {
        if let Some(file) = self.files.last_mut() {
            file.text.extend_from_slice(text);
        }
    }
}
