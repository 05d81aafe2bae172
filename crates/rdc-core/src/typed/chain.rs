//! Vulkan's pNext chains.

use alloc::{rc::Rc, vec::Vec};
use core::any::Any;

use crate::{Problem, reader::Reader};

/// A chained structure's own members: what follows its `sType` and its chain.
pub trait Members: Any {
    fn members(reader: &mut Reader) -> Self;
}

pub type LinkReader = fn(&mut Reader) -> Rc<dyn Any>;

pub fn link<T: Members>(reader: &mut Reader) -> Rc<dyn Any> {
    reader.spend(size_of::<T>() as u64);
    Rc::new(T::members(reader))
}

/// All the structures behind one, in order. Their own `next` is empty.
#[derive(Clone, Default)]
pub struct Chain(Vec<(u32, Rc<dyn Any>)>);

impl Chain {
    /// The first structure of that type.
    pub fn find<T: Any>(&self) -> Option<&T> {
        self.0.iter().find_map(|(_, link)| link.downcast_ref())
    }

    /// Each structure with its `sType`.
    pub fn iter(&self) -> impl Iterator<Item = (u32, &dyn Any)> {
        self.0.iter().map(|(s_type, link)| (*s_type, &**link))
    }

    /// On the wire, every type comes first, and then the members, from the last link back.
    pub(crate) fn read(reader: &mut Reader, link_reader: fn(u32) -> Option<LinkReader>) -> Self {
        let mut pending = Vec::new();
        loop {
            let _own_type = reader.u32();
            let Some(s_type) = reader.flag().then(|| reader.u32()) else { break };
            let Some(read) = link_reader(s_type) else {
                reader.fail(Problem::UnknownLink(s_type));
                break;
            };
            if !reader.flag() || !reader.descend() {
                break;
            }
            pending.push((s_type, read));
        }
        let mut links = Vec::with_capacity(pending.len());
        for (s_type, read) in pending.into_iter().rev() {
            links.push((s_type, read(reader)));
            reader.ascend();
        }
        links.reverse();
        Self(links)
    }
}
