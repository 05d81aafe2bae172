//! Vulkan's pNext chains.

use alloc::{boxed::Box, rc::Rc, vec::Vec};
use core::any::Any;

use crate::{Cause, Reader};

/// A chained structure's own members: what follows its `sType` and its chain.
pub(crate) trait Members: Any {
    fn members(reader: &mut Reader) -> Self;
}

pub(crate) type LinkReader = fn(&mut Reader) -> Box<dyn Any>;

pub(crate) fn link<T: Members>(reader: &mut Reader) -> Box<dyn Any> {
    reader.spend(size_of::<T>() as u64);
    Box::new(T::members(reader))
}

/// All the structures behind one, in order. Their own `next` is empty.
// Hundreds of structures hold a chain. As one shared pointer, it takes little code to clone or drop.
#[derive(Clone, Default)]
pub struct Chain(Option<Rc<[Link]>>);

struct Link {
    s_type: u32,
    structure: Box<dyn Any>,
}

impl Chain {
    /// The first structure of that type.
    pub fn find<T: Any>(&self) -> Option<&T> {
        self.links().iter().find_map(|link| link.structure.downcast_ref())
    }

    /// Each structure with its `sType`.
    pub fn iter(&self) -> impl Iterator<Item = (u32, &dyn Any)> {
        self.links().iter().map(|link| (link.s_type, &*link.structure))
    }

    fn links(&self) -> &[Link] {
        self.0.as_deref().unwrap_or_default()
    }

    /// On the wire, every type comes first, and then the members, from the last link back.
    pub(crate) fn read(reader: &mut Reader, link_reader: fn(u32) -> Option<LinkReader>) -> Self {
        let mut pending = Vec::new();
        loop {
            let _own_type = reader.u32();
            let Some(s_type) = reader.flag().then(|| reader.u32()) else { break };
            let Some(read) = link_reader(s_type) else {
                reader.fail(Cause::UnknownLink(s_type));
                break;
            };
            if !reader.flag() || !reader.descend() {
                break;
            }
            pending.push((s_type, read));
        }
        if pending.is_empty() {
            return Self(None);
        }

        let mut links = Vec::with_capacity(pending.len());
        for (s_type, read) in pending.into_iter().rev() {
            links.push(Link { s_type, structure: read(reader) });
            reader.ascend();
        }
        links.reverse();
        Self(Some(links.into()))
    }
}
