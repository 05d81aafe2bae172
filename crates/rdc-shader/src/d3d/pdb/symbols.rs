//! What a PDB says of each instruction: its line, the calls that it was inlined by, and the variables in its registers.
//!
//! Instructions go by their offsets in the program, in bytes.

use std::{
    collections::{BTreeMap, HashMap},
    ops::Range,
    rc::Rc,
};

use super::{
    Database,
    inlining::{self, Span},
    records::{Record, after_string, half, records, subsections},
    types::{Number, Types},
};
use crate::{
    SourceLine,
    d3d::{bytes::Bytes, numbering::Numbering, opcodes::File},
    limits::{self, Budget},
};

const TYPES_STREAM: u32 = 2;
const MODULES_STREAM: u32 = 3;
const IDS_STREAM: u32 = 4;
/// That of the stream of modules, and that of each module in it.
const HEADER_BYTES: u32 = 64;
const NAMES_HEADER_BYTES: u32 = 12;

/// CodeView's kinds of symbol, and of subsection.
mod kind {
    pub const FUNCTION: u32 = 0x1110;
    pub const LOCAL: u32 = 0x113e;
    pub const INLINED_CALL: u32 = 0x114d;
    pub const REGISTER_RANGE: u32 = 0x1150;
    pub const LINES: u32 = 0xf2;
    pub const FILES: u32 = 0xf4;
    pub const INLINED_FUNCTIONS: u32 = 0xf6;
}

#[derive(Default)]
pub struct Symbols {
    /// The name of the function that was compiled.
    pub entry_point: String,
    /// The entry point's frame is first.
    frames: BTreeMap<u32, Vec<Frame>>,
    tenants: HashMap<Component, Vec<Tenant>>,
    /// By file and line.
    texts: Vec<Vec<String>>,
}

#[derive(Clone)]
pub struct Frame {
    /// It tells one inlined call from another.
    pub call: usize,
    pub function: Rc<str>,
    pub line: Option<SourceLine>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Component {
    pub file: File,
    pub register: u32,
    pub component: u32,
}

/// A number of a variable, and the instructions for which a register holds it.
pub struct Tenant {
    pub number: Number,
    pub is_parameter: bool,
    /// The variable's place among them all, and the number's offset in it.
    pub order: (usize, u32),
    offsets: Range<u32>,
    gaps: Rc<[Range<u32>]>,
}

struct Reader<'a> {
    symbols: Symbols,
    types: Types<'a>,
    ids: Types<'a>,
    names: Bytes<'a>,
    numbering: Numbering,
    budget: Budget,
}

impl Symbols {
    /// What is damaged is left out.
    pub fn read(file: Bytes) -> Option<Self> {
        let sources = super::sources(file)?;
        let texts = sources.iter().map(|source| source.text.lines().map(Into::into).collect()).collect();
        let mut database = Database::open(file)?;
        let names = database.named("/names")?;
        let [types, modules, ids] =
            [TYPES_STREAM, MODULES_STREAM, IDS_STREAM].map(|it| database.stream(it).unwrap_or_default());
        let mut reader = Reader {
            symbols: Self { texts, ..Self::default() },
            types: Types::read(Bytes(&types)),
            ids: Types::read(Bytes(&ids)),
            names: Bytes(&names).skip(NAMES_HEADER_BYTES),
            numbering: Numbering::of(&sources),
            budget: Budget::new(limits::SYMBOL_STEPS),
        };
        let mut rest = Bytes(&modules).skip(HEADER_BYTES).take(Bytes(&modules).word(6));
        while !rest.is_empty() {
            let [symbol_bytes, old_line_bytes, line_bytes] = rest.skip(36).words();
            if let Some(stream) = database.stream(half(rest, 34)) {
                let tables = Bytes(&stream).skip(symbol_bytes).skip(old_line_bytes).take(line_bytes);
                reader.module(Bytes(&stream).take(symbol_bytes).skip_words(1), tables);
            }
            let length = rest.len() - after_string(after_string(rest.skip(HEADER_BYTES))).len();
            rest = rest.skip_words(length.div_ceil(4) as u32);
        }
        Some(reader.symbols)
    }

    pub fn frames(&self, offset: u32) -> &[Frame] {
        self.frames.get(&offset).map_or(&[], Vec::as_slice)
    }

    pub fn text(&self, line: SourceLine) -> &str {
        self.texts.get(line.file).and_then(|lines| lines.get(line.line as usize)).map_or("", String::as_str)
    }

    /// What a register holds as the instruction at `offset` begins.
    pub fn tenants(&self, component: Component, offset: u32, budget: &mut Budget) -> impl Iterator<Item = &Tenant> {
        let all = self.tenants.get(&component).into_iter().flatten();
        let affordable = all.take_while(|it| budget.try_spend(1 + it.gaps.len()));
        affordable.filter(move |it| it.offsets.contains(&offset) && !it.gaps.iter().any(|gap| gap.contains(&offset)))
    }
}

impl Reader<'_> {
    fn module(&mut self, symbols: Bytes, tables: Bytes) {
        let of_kind = |kind| subsections(tables).filter(move |it| it.kind == kind).map(|it| it.data);
        let files = of_kind(kind::FILES).next().unwrap_or_default();
        of_kind(kind::LINES).for_each(|table| self.lines(table, files));
        let heads = of_kind(kind::INLINED_FUNCTIONS).flat_map(|table| table.skip_words(1).records(u32::MAX, 12));
        let heads: HashMap<u32, [u32; 2]> = heads.map(|head| (head.word(0), head.skip_words(1).words())).collect();

        let mut function_offset = 0;
        let mut local = (0, Bytes::default());
        for (place, Record { kind, data }) in records(symbols).enumerate() {
            match kind {
                kind::FUNCTION => {
                    function_offset = data.word(7);
                    if self.symbols.entry_point.is_empty() {
                        self.symbols.entry_point = data.name_at(35);
                    }
                }
                kind::INLINED_CALL => {
                    let Some(&[file, first_line]) = heads.get(&data.word(2)) else { continue };
                    let frame =
                        Frame { call: place + 1, function: self.ids.function_name(data.word(2)).into(), line: None };
                    let spans = inlining::spans(data.skip_words(3), function_offset);
                    self.call(&frame, spans, &self.file_name(files, file), first_line);
                }
                kind::LOCAL => local = (place, data),
                kind::REGISTER_RANGE => self.tenancy(local.0, local.1, data),
                _ => {}
            }
        }
    }

    fn file_name(&self, files: Bytes, offset: u32) -> String {
        self.names.name_at(files.skip(offset).word(0))
    }

    /// An instruction has the line of its statement, and that of its expression. The former makes for calmer steps.
    fn lines(&mut self, table: Bytes, files: Bytes) {
        let mut rest = table.skip_words(3);
        while !rest.is_empty() {
            let [file, count, bytes] = rest.words();
            let name = self.file_name(files, file);
            for entry in rest.take(bytes).skip_words(3).0.chunks_exact(8).take(count as usize) {
                let [offset, packed] = Bytes(entry).words();
                let frames = self.symbols.frames.entry(offset).or_default();
                if frames.is_empty() || packed >> 31 == 1 {
                    let line = self.numbering.find(&name, packed & 0xff_ffff);
                    *frames = vec![Frame { call: 0, function: Rc::default(), line }];
                }
            }
            rest = rest.skip(bytes.max(12));
        }
    }

    fn call(&mut self, frame: &Frame, mut spans: Vec<Span>, file: &str, first_line: u32) {
        spans.sort_by_key(|span| !span.is_statement);
        for span in spans.into_iter().filter(|span| !span.offsets.is_empty()) {
            let line = self.numbering.find(file, first_line.wrapping_add(span.line));
            for (_, frames) in self.symbols.frames.range_mut(span.offsets).take_while(|_| self.budget.try_spend(1)) {
                if frames.len() < limits::DEPTH && frames.last().is_some_and(|last| last.call != frame.call) {
                    frames.push(Frame { line, ..frame.clone() });
                }
            }
        }
    }

    /// `range` says that a part of the variable `local` is in one register for a while. Gaps follow, and then indices.
    fn tenancy(&mut self, place: usize, local: Bytes, range: Bytes) {
        let [file, flags, first_byte, bytes] = [0, 2, 4, 6].map(|offset| half(range, offset));
        let Some(file @ (File::Temp | File::Output)) = File::from_number(file).filter(|_| flags & 3 == 1) else {
            return;
        };
        let start = range.word(2);
        let span = |from: u32, length| start.saturating_add(from)..start.saturating_add(from + length);
        let gap_count = (range.len() as u32 / 4).saturating_sub(5);
        let gaps: Rc<[_]> =
            range.skip_words(4).records(gap_count, 4).map(|gap| span(half(gap, 0), half(gap, 2))).collect();
        let first_word = range.word(4 + gap_count) / 4;
        // The compiler calls a result `<name return value>`.
        let variable = Some(local.name_at(6)).filter(|name| !name.starts_with('<')).unwrap_or_else(|| "return".into());
        for word in 0..(bytes / 4).min(4) {
            let offset = first_byte + 4 * word;
            let Some(number) = self.types.number(&variable, local.word(0), offset, &mut self.budget) else { continue };
            let component = Component { file, register: (first_word + word) / 4, component: (first_word + word) % 4 };
            let tenant = Tenant {
                number,
                is_parameter: half(local, 4) & 1 == 1,
                order: (place, offset),
                offsets: span(0, half(range, 14)),
                gaps: gaps.clone(),
            };
            self.symbols.tenants.entry(component).or_default().push(tenant);
        }
    }
}
