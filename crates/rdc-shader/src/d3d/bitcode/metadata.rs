//! Metadata: the trees that describe a shader, and its debug information.

use super::{
    Module, Scope, Value, ValueId, index,
    stream::{Record, Stream},
};
use crate::{ir::Result, names};

pub mod code {
    pub const STRING: u64 = 1;
    pub const VALUE: u64 = 2;
    pub const NAME: u64 = 4;
    pub const KIND: u64 = 6;
    pub const NAMED_LIST: u64 = 10;
    pub const BASIC_TYPE: u64 = 15;
    pub const DERIVED_TYPE: u64 = 17;
    pub const COMPOSITE_TYPE: u64 = 18;
    pub const SUBPROGRAM: u64 = 21;
}

pub enum Metadata {
    String(Vec<u8>),
    Value(ValueId),
    /// A tuple, or a record of debug information. A field that names metadata has its ID plus 1, or 0 for none.
    Record {
        code: u64,
        fields: Vec<u64>,
    },
}

/// Gives what a block adds to the numbered metadata. Its names go into the module.
pub fn read(stream: &mut Stream, module: &mut Module) -> Result<Vec<Metadata>> {
    let mut metadata = Vec::new();
    let mut name = String::new();
    while let Some(record) = stream.record()? {
        let [first, second] = record.first();
        match record.code {
            code::STRING => metadata.push(Metadata::String(record.bytes(0))),
            code::VALUE => metadata.push(Metadata::Value(index(second))),
            code::NAME => name = names::from_bytes(&record.bytes(0)),
            code::NAMED_LIST => {
                let list = record.fields.into_iter().map(index).collect();
                module.named_metadata.push((std::mem::take(&mut name), list));
            }
            code::KIND => {
                module.attachment_kinds.insert(first, names::from_bytes(&record.bytes(1)));
            }
            _ => {
                let Record { code, fields } = record;
                metadata.push(Metadata::Record { code, fields });
            }
        }
    }
    Ok(metadata)
}

/// A view of metadata that never fails: what is missing, or of another kind, reads as 0 or as empty.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    scope: Scope<'a>,
    pub metadata: Option<&'a Metadata>,
}

impl<'a> Scope<'a> {
    pub fn node(self, id: Option<usize>) -> Node<'a> {
        let globals = &self.module.globals.metadata;
        let metadata = id.and_then(|id| globals.get(id).or_else(|| self.locals?.metadata.get(id - globals.len())));
        Node { scope: self, metadata }
    }
}

impl Module {
    /// The members of a named list, such as `dx.entryPoints`.
    pub fn named(&self, name: &str) -> impl Iterator<Item = Node<'_>> + use<'_> {
        let list = self.named_metadata.iter().find(|(own, _)| own == name);
        list.into_iter().flat_map(|(_, ids)| ids).map(|&id| self.scope().node(Some(id)))
    }
}

impl<'a> Node<'a> {
    pub fn is_present(self) -> bool {
        self.metadata.is_some()
    }

    pub fn code(self) -> u64 {
        if let Some(&Metadata::Record { code, .. }) = self.metadata { code } else { 0 }
    }

    pub fn fields(self) -> &'a [u64] {
        if let Some(Metadata::Record { fields, .. }) = self.metadata { fields } else { &[] }
    }

    /// A field of debug information that is a plain number.
    pub fn field(self, place: usize) -> u64 {
        self.fields().get(place).copied().unwrap_or(0)
    }

    /// The metadata that a field names.
    pub fn at(self, place: usize) -> Self {
        self.scope.node(index(self.field(place)).checked_sub(1))
    }

    /// The first `N` members of a tuple, to be named by a pattern.
    pub fn first<const N: usize>(self) -> [Self; N] {
        std::array::from_fn(|place| self.at(place))
    }

    pub fn members(self) -> impl Iterator<Item = Self> {
        (0..self.fields().len()).map(move |place| self.at(place))
    }

    /// The member that follows `tag`, in a short tuple of tags and members in turn.
    pub fn tagged(self, tag: u32) -> Self {
        const MOST_TAGS: usize = 32;
        let mut places = (0..self.fields().len()).step_by(2).take(MOST_TAGS);
        places.find(|&place| self.at(place).number() == tag).map_or(self.scope.node(None), |place| self.at(place + 1))
    }

    pub fn bytes(self) -> &'a [u8] {
        if let Some(Metadata::String(bytes)) = self.metadata { bytes } else { &[] }
    }

    pub fn name(self) -> String {
        names::from_bytes(self.bytes())
    }

    pub fn value_id(self) -> Option<ValueId> {
        if let Some(&Metadata::Value(id)) = self.metadata { Some(id) } else { None }
    }

    pub fn value(self) -> Option<&'a Value> {
        self.scope.value(self.value_id()?).ok()
    }

    /// The low word of a constant.
    pub fn number(self) -> u32 {
        self.value_id().and_then(|id| self.scope.constant(id)).unwrap_or(0) as u32
    }
}
