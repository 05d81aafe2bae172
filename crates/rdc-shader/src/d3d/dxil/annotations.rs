//! The members of constant and structured buffers: LLVM's types, with the names and layouts that annotate them.

use std::collections::HashMap;

use super::{
    entry::EntryPoint,
    resources::{Declaration, kind},
    scalar, widened,
};
use crate::{
    Matrix, Member, Numeric, Packing, Reflection, Resource, Scalar, Type,
    d3d::{
        bitcode::{self, Module, Node, TypeId, Types},
        registers::ROW_BYTES,
    },
    limits::{self, Budget},
};

/// The tags of a member's annotation.
mod tag {
    pub const MATRIX: u32 = 2;
    pub const OFFSET: u32 = 3;
    pub const NAME: u32 = 6;
    pub const COMPONENT_TYPE: u32 = 7;
}

/// The first member of the list that annotates structures, and not functions.
const STRUCTURES: u32 = 0;
const ROW_MAJOR: u32 = 1;
/// What the compiler puts before the names of types, in this order.
const PREFIXES: [&str; 4] = ["hostlayout.", "dx.alignment.legacy.", "struct.", "class."];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Layout {
    /// A constant buffer's: offsets are stated, and arrays and matrices are padded to whole rows.
    Rows,
    /// A structured buffer's: each number is aligned to its own size.
    Natural,
}

struct Reader<'a> {
    types: &'a Types,
    /// Each has the structure's size, and then the annotation of each member.
    structures: HashMap<TypeId, Node<'a>>,
    has_native_16_bits: bool,
    /// The members that may still be read.
    budget: Budget,
}

/// A type, and the size of its widest number.
struct Aligned {
    of: Type,
    alignment: u64,
}

pub fn describe(module: &Module, declared: &[Declaration], reflection: &mut Reflection) {
    let list = module.named("dx.typeAnnotations").find(|list| list.at(0).number() == STRUCTURES);
    let members: Vec<Node> = list.into_iter().flat_map(Node::members).skip(1).collect();
    let mut reader = Reader {
        types: &module.types,
        structures: members.as_chunks().0.iter().filter_map(|&[value, it]| Some((value.value()?.of, it))).collect(),
        has_native_16_bits: EntryPoint::of(module).is_some_and(|entry| entry.has_native_16_bits()),
        budget: Budget::new(limits::DECLARATIONS),
    };
    reflection.resources = declared.iter().map(|declaration| reader.resource(declaration)).collect();
    if reader.budget.is_spent() {
        reflection.note(limits::TOO_MANY_DECLARATIONS);
    }
}

impl Reader<'_> {
    fn resource(&mut self, declaration: &Declaration) -> Resource {
        let resource = declaration.resource();
        match self.contents(declaration, &resource.name) {
            Some(contents) => Resource { contents: Some(contents), packing: Packing::Explicit, ..resource },
            None => resource,
        }
    }

    fn contents(&mut self, declaration: &Declaration, name: &str) -> Option<Type> {
        let id = self.types.innermost(self.types.pointee(declaration.pointer?).ok()?);
        let annotation = *self.structures.get(&id)?;
        let members = match declaration.properties.kind {
            kind::CONSTANT_BUFFER | kind::TEXTURE_BUFFER => self.structure(id, Layout::Rows)?.of.members().to_vec(),
            kind::STRUCTURED_BUFFER => {
                // The buffer's own type is a structure that holds one element.
                let element = self.member(self.types.part(id, Some(0)).ok()?, annotation.at(1), Layout::Natural);
                let elements = Type::array(element.of, None, declaration.properties.bytes.into());
                vec![Member { name: name.into(), offset: 0, of: elements }]
            }
            _ => return None,
        };
        Some(Type::structure(name, members))
    }

    fn structure(&mut self, id: TypeId, layout: Layout) -> Option<Aligned> {
        let bitcode::Type::Struct { name, members: parts } = &self.types[id] else { return None };
        let annotations = self.structures.get(&id)?.members().skip(1);
        let mut members = Vec::new();
        let mut end = 0_u64;
        let mut widest = 1;
        for (&part, annotation) in parts.iter().zip(annotations) {
            if !self.budget.try_spend(1) {
                break;
            }
            let Aligned { of, alignment } = self.member(part, annotation, layout);
            let offset = match layout {
                Layout::Rows => annotation.tagged(tag::OFFSET).number().into(),
                Layout::Natural => padded(end, alignment),
            };
            end = offset.saturating_add(padded(of.size, alignment));
            widest = widest.max(alignment);
            members.push(Member { name: annotation.tagged(tag::NAME).name(), offset, of });
        }
        let name = name.as_deref().unwrap_or("struct");
        let name = PREFIXES.iter().fold(name, |name, prefix| name.strip_prefix(prefix).unwrap_or(name));
        Some(Aligned { of: Type::structure(name, members), alignment: widest })
    }

    fn member(&mut self, id: TypeId, annotation: Node, layout: Layout) -> Aligned {
        // A matrix is an array of vectors, or a structure that holds one.
        let is_matrix = annotation.tagged(tag::MATRIX).is_present();
        let is_vector = |id| matches!(self.types[id], bitcode::Type::Vector { .. });
        match self.types[id] {
            bitcode::Type::Array { element, length } if !(is_matrix && is_vector(element)) => {
                let Aligned { of, alignment } = self.member(element, annotation, layout);
                let stride = padded(of.size, if layout == Layout::Rows { ROW_BYTES.into() } else { alignment });
                return Aligned { of: Type::array(of, Some(length), stride), alignment };
            }
            bitcode::Type::Struct { .. } if !is_matrix => self.structure(id, layout),
            _ => self.numeric(id, annotation, layout),
        }
        .unwrap_or_else(|| Aligned { of: Type::opaque("object"), alignment: 1 })
    }

    fn numeric(&self, id: TypeId, annotation: Node, layout: Layout) -> Option<Aligned> {
        let stated = scalar(annotation.tagged(tag::COMPONENT_TYPE).number())?;
        let scalar = if self.has_native_16_bits { stated } else { widened(stated) };
        let matrix = annotation.tagged(tag::MATRIX);
        let numeric = match self.types[id] {
            _ if matrix.is_present() => matrix_of(scalar, matrix, layout)?,
            bitcode::Type::Vector { length: length @ 1..=4, .. } => Numeric::vector(scalar, length as u8),
            bitcode::Type::Vector { .. } => return None,
            _ => Numeric::vector(scalar, 1),
        };
        Some(Aligned { of: Type::numeric(&numeric.hlsl_name(), numeric), alignment: scalar.size().into() })
    }
}

fn matrix_of(scalar: Scalar, annotation: Node, layout: Layout) -> Option<Numeric> {
    let [rows @ 1..=4, columns @ 1..=4, orientation] = annotation.first().map(Node::number) else { return None };
    let is_row_major = orientation == ROW_MAJOR;
    let line = scalar.size() * if is_row_major { columns } else { rows };
    let stride = if layout == Layout::Rows { line.next_multiple_of(ROW_BYTES) } else { line };
    Some(Numeric { scalar, rows: rows as u8, columns: columns as u8, matrix: Some(Matrix { stride, is_row_major }) })
}

fn padded(bytes: u64, alignment: u64) -> u64 {
    bytes.checked_next_multiple_of(alignment).unwrap_or(u64::MAX)
}
