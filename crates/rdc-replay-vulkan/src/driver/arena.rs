//! Storage for the arrays, strings and chains that Vulkan's structures point to, and the ways to read them back.

use std::{
    ffi::{c_char, c_void},
    ptr, slice,
};

use ash::vk;
use bumpalo::Bump;

/// What it keeps never moves, and stays until the arena is dropped.
#[derive(Default)]
pub struct Arena(Bump);

impl Arena {
    /// Gives null if there are no items.
    pub fn keep<T: Copy>(&self, items: &[T]) -> *mut T {
        if items.is_empty() { ptr::null_mut() } else { self.0.alloc_slice_copy(items).as_mut_ptr() }
    }

    pub fn keep_text(&self, text: &str) -> *const c_char {
        let terminated = [text.as_bytes(), &[0]].concat();
        self.keep(&terminated).cast()
    }

    /// The copy is aligned for any use.
    pub fn keep_bytes(&self, bytes: &[u8]) -> *const c_void {
        let words = self.0.alloc_slice_fill_copy(bytes.len().div_ceil(8), 0_u64);
        let start = words.as_mut_ptr().cast::<u8>();
        // SAFETY: the words are new, and have room for all the bytes.
        unsafe { start.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
        start.cast()
    }
}

/// A copy of the first structure of type `T` in a `pNext` chain.
///
/// # Safety
/// `next` is null, or begins a valid chain.
pub unsafe fn find_in_chain<T: vk::TaggedStructure + Copy>(next: *const c_void) -> Option<T> {
    unsafe { address_in_chain::<T>(next).as_ref() }.copied()
}

/// The structure itself, to be changed.
///
/// # Safety
/// As for [`find_in_chain`], and the chain lies in an arena, where nothing else refers to it for `'a`.
pub unsafe fn find_in_chain_mut<'a, T: vk::TaggedStructure>(next: *const c_void) -> Option<&'a mut T> {
    unsafe { address_in_chain::<T>(next).cast_mut().as_mut() }
}

/// Gives null if the chain has no `T`.
unsafe fn address_in_chain<T: vk::TaggedStructure>(next: *const c_void) -> *const T {
    let mut next = next.cast::<vk::BaseInStructure>();
    while let Some(link) = unsafe { next.as_ref() }
        && link.s_type != T::STRUCTURE_TYPE
    {
        next = link.p_next;
    }
    next.cast()
}

/// An array member of a structure. A null one is empty.
///
/// # Safety
/// `start` is null, or points to `count` items that live for `'a`.
pub unsafe fn array_at<'a, T>(start: *const T, count: u32) -> &'a [T] {
    if start.is_null() { &[] } else { unsafe { slice::from_raw_parts(start, count as usize) } }
}
