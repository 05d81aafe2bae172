//! What a trace points out.

use rdc_pipeline::machine::Target;
use rdc_protocol::explain::{Entry, EntryKind, Number, Warning, WarningKind};
use rdc_shader::ir::Shader;

use super::{
    members::{is_array, label},
    origins::Origin,
};
use crate::limits;

pub struct Warnings<'a> {
    shader: &'a Shader,
    all: Vec<Warning>,
    /// The file and the line of each access that was out of range. A line has one warning, however often it runs.
    lines: Vec<(u32, u32)>,
    /// The variables that were read and never written.
    unwritten: Vec<&'a str>,
    is_cut: bool,
}

/// When something happened.
#[derive(Clone, Copy, Default)]
pub struct Moment {
    pub step: u32,
    /// The file, and the line in it.
    pub line: (u32, u32),
}

impl<'a> Warnings<'a> {
    pub fn new(shader: &'a Shader) -> Self {
        Self { shader, all: Vec::new(), lines: Vec::new(), unwritten: Vec::new(), is_cut: false }
    }

    /// `what` is the use that a value has come to.
    pub fn check_written(&mut self, origin: &Origin, what: &str) {
        let Some(unwritten) = origin.unwritten.filter(|_| !self.is_cut) else { return };
        let name = unwritten.place.name(self.shader);
        if !self.unwritten.contains(&name) {
            self.unwritten.push(name);
            let text = format!("{name} is read before anything has written it, and reaches {what}");
            self.add(WarningKind::NeverWritten, text, unwritten.step);
        }
    }

    pub fn missed(&mut self, target: Target, is_write: bool, moment: Moment) {
        let shader = self.shader;
        let label = |resource: u32, element| label(&shader.resources[resource as usize], element);
        self.out_of_range(moment, || {
            let what = match target {
                Target::Element { array, index } => {
                    let array = &shader.arrays[array.0 as usize];
                    let name = if array.name.is_empty() { "an array" } else { &array.name };
                    format!("word {} of {name}, which has {}", index.cast_signed(), array.words)
                }
                Target::Buffer { resource, element, offset } => {
                    format!("byte {offset} of {}, past what is bound", label(resource, element))
                }
                Target::Shared { offset } => {
                    format!("byte {offset} of shared memory, which has {}", shader.shared_bytes)
                }
                Target::Address(address) => format!("address {address:#x}, which is in no buffer"),
                Target::Texel { resource, element, coordinates, mip } => {
                    let [x, y, z] = coordinates.map(u32::cast_signed);
                    format!("texel {x},{y},{z} of mip {mip}, which {} lacks", label(resource, element))
                }
                _ => "something that is out of range".into(),
            };
            format!("it {} {what}", if is_write { "writes" } else { "reads" })
        });
    }

    /// A single descriptor is often left empty on purpose.
    pub fn empty_descriptor(&mut self, resource: u32, element: u32, moment: Moment) {
        let declared = &self.shader.resources[resource as usize];
        if is_array(declared) {
            self.out_of_range(moment, || match declared.count.filter(|&count| element >= count) {
                Some(count) => format!("it uses {}, and the array has {count} elements", label(declared, element)),
                None => format!("it uses {}, which holds nothing", label(declared, element)),
            });
        }
    }

    fn out_of_range(&mut self, Moment { step, line }: Moment, text: impl FnOnce() -> String) {
        if !self.is_cut && !self.lines.contains(&line) {
            self.lines.push(line);
            self.add(WarningKind::OutOfRange, text(), step);
        }
    }

    fn add(&mut self, kind: WarningKind, text: String, step: u32) {
        self.is_cut = self.all.len() >= limits::WARNINGS;
        if !self.is_cut {
            self.all.push(Warning { kind, text, step });
        }
    }

    /// Gives them in order, with the first NaN or infinity. A constant can be infinite on purpose, and does not count.
    pub fn finish(mut self, entries: &[Entry], notes: &mut Vec<String>) -> Vec<Warning> {
        notes.extend(self.is_cut.then(|| format!("only the first {} warnings are given", limits::WARNINGS)));
        let counted = entries.iter().filter(|entry| !matches!(entry.kind, EntryKind::Constant | EntryKind::Load));
        self.all.extend(counted.filter_map(|entry| not_finite(&entry.name, &entry.value, entry.step)).next());
        self.all.sort_by_key(|warning| warning.step);
        self.all
    }
}

pub fn not_finite(name: &str, value: &[Number], step: u32) -> Option<Warning> {
    let odd = value.iter().find(|number| !number.is_finite())?;
    let verb = if value.len() == 1 { "is" } else { "holds" };
    let text = format!("{name} {verb} {}", if odd.to_f64().is_nan() { "NaN" } else { "infinity" });
    Some(Warning { kind: WarningKind::NotFinite, text, step })
}
