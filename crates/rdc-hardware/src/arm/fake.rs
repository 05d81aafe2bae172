//! A kbase driver with three cores, of which the second slot is empty, and two L2 slices.

use std::{ffi::c_void, io, slice};

use super::{
    gpu,
    kernel::{self, Node, Version, prfcnt, vinstr},
};

/// The kind of each slot of a sample.
const SLOTS: [usize; 8] = [0, 1, 2, 2, 3, 3, 3, 3];
const EMPTY_SLOT: usize = 5;
const VINSTR_SIZE: usize = SLOTS.len() * 256;
/// Longer than today's items, as a later driver's may be.
const ITEM_SIZE: usize = 56;
const FIRST_ITEM: usize = 128;
const FIRST_VALUES: usize = 1024;

#[derive(Clone, Default)]
pub struct Driver {
    pub id: u64,
    pub version_request: u32,
    pub version: Version,
    pub setup_error: Option<i32>,
    /// The flags of the second sample.
    pub second_flags: u32,
    /// It has memory for only four buffers.
    pub is_short_of_memory: bool,
    state: State,
}

#[derive(Clone, Default)]
struct State {
    is_greeted: bool,
    has_flags: bool,
    is_started: bool,
    /// By kind of block, a bit for each counter.
    enabled: [u64; 4],
    size: usize,
    mapped: Vec<u8>,
    taken: u64,
    returned: u64,
}

fn check(is_allowed: bool, error: i32) -> io::Result<()> {
    if is_allowed { Ok(()) } else { Err(io::Error::from_raw_os_error(error)) }
}

impl Driver {
    pub fn new(id: u64, version_request: u32, major: u16, minor: u16) -> Self {
        Self { id, version_request, version: Version { major, minor }, ..Self::default() }
    }

    fn properties(&self) -> Vec<u8> {
        let properties = [
            (gpu::L2_SLICES, 0, 2),
            (gpu::L2_FEATURES, 2, 0x0712_0206),
            (gpu::GPU_ID, 3, self.id),
            (gpu::CORE_GROUPS, 2, 1),
            (gpu::FIRST_CORE_MASK, 3, 0b1101),
        ];
        let encode = |(key, size, value): (u32, u32, u64)| {
            [&(key << 2 | size).to_le_bytes(), &value.to_le_bytes()[..1 << size]].concat()
        };
        properties.into_iter().flat_map(encode).collect()
    }

    fn write(&mut self, offset: usize, bytes: &[u8]) {
        self.state.mapped[offset..][..bytes.len()].copy_from_slice(bytes);
    }

    /// In each sample, an enabled counter counts its own index. The empty slot holds rubbish.
    fn count(&self, slot: usize, index: usize) -> u64 {
        if slot == EMPTY_SLOT { 999 } else { (self.state.enabled[SLOTS[slot]] >> index & 1) * index as u64 }
    }

    fn dump_buffer(&mut self) {
        let buffer = self.state.taken as usize * VINSTR_SIZE % self.state.size;
        for word in 0..SLOTS.len() * 64 {
            self.write(buffer + word * 4, &(self.count(word / 64, word % 64) as u32).to_ne_bytes());
        }
    }

    fn dump_items(&mut self) {
        use prfcnt::*;
        let flags = if self.state.taken == 1 { self.second_flags } else { 0 };
        self.write(FIRST_ITEM, &SAMPLE_ITEM.to_ne_bytes());
        self.write(FIRST_ITEM + SAMPLE_END, &kernel::now().to_ne_bytes());
        self.write(FIRST_ITEM + SAMPLE_FLAGS, &flags.to_ne_bytes());
        let enabled = self.state.enabled;
        let slots = (0..SLOTS.len()).filter(|&slot| slot != EMPTY_SLOT && enabled[SLOTS[slot]] != 0);
        for (number, slot) in slots.enumerate() {
            let (item, values) = (FIRST_ITEM + (number + 1) * ITEM_SIZE, FIRST_VALUES + number * 512);
            self.write(item, &BLOCK_ITEM.to_ne_bytes());
            self.write(item + BLOCK_KIND, &[SLOTS[slot] as u8]);
            self.write(item + BLOCK_VALUES, &(values as u32).to_ne_bytes());
            (0..64).for_each(|index| self.write(values + index * 8, &self.count(slot, index).to_ne_bytes()));
        }
    }

    unsafe fn set_up_prfcnt(&mut self, setup: &mut prfcnt::Setup) -> io::Result<()> {
        use prfcnt::*;
        let asked = unsafe { setup.asked };
        check(asked.size == 32 && asked.count >= 2, libc::EINVAL)?;
        let requests = unsafe { slice::from_raw_parts(asked.address as *const Request, asked.count as usize) };
        check(requests[0].kind == MODE_ITEM && requests[requests.len() - 1].kind == END_ITEM, libc::EINVAL)?;
        self.state.enabled = [0; 4];
        for request in requests.iter().filter(|request| request.kind == ENABLE_ITEM) {
            self.state.enabled[usize::from(request.block)] |= request.mask[0];
        }
        self.state.size = 8192;
        setup.given = Sizes { item: ITEM_SIZE as u32, mapping: 8192 };
        Ok(())
    }

    fn set_up_vinstr(&mut self, setup: &vinstr::Setup) -> io::Result<()> {
        check(setup.buffers.is_power_of_two() && setup.buffers <= 32, libc::EINVAL)?;
        check(!self.is_short_of_memory || setup.buffers <= 4, libc::ENOMEM)?;
        let widen = |mask: u32| (0..64).fold(0, |wide, index| wide | u64::from(mask >> (index / 4) & 1) << index);
        self.state.enabled = [setup.front_end, setup.tiler, setup.memory, setup.core].map(widen);
        self.state.size = VINSTR_SIZE * setup.buffers as usize;
        Ok(())
    }

    unsafe fn answer(&mut self, request: u32, argument: *mut c_void) -> io::Result<()> {
        let State { taken, returned, .. } = self.state;
        let is_recent = self.version.minor >= if self.version.major == 1 { 17 } else { 37 };
        unsafe {
            match request {
                vinstr::SET_UP | prfcnt::SET_UP if self.setup_error.is_some() => {
                    check(false, self.setup_error.unwrap())?;
                }
                vinstr::SET_UP if !is_recent => self.set_up_vinstr(&*argument.cast())?,
                prfcnt::SET_UP if is_recent => self.set_up_prfcnt(&mut *argument.cast())?,
                vinstr::BUFFER_SIZE => *argument.cast() = VINSTR_SIZE as u32,
                vinstr::CLEAR => {}
                prfcnt::COMMAND if *argument.cast::<u16>() == prfcnt::START => self.state.is_started = true,
                vinstr::DUMP | prfcnt::COMMAND => {
                    check(request == vinstr::DUMP || self.state.is_started, libc::EINVAL)?;
                    check(taken == returned, libc::EBUSY)?;
                    if request == vinstr::DUMP {
                        self.dump_buffer()
                    } else {
                        self.dump_items()
                    }
                    self.state.taken += 1;
                }
                vinstr::GET_BUFFER | prfcnt::GET_SAMPLE if taken == returned => check(false, libc::EPERM)?,
                vinstr::GET_BUFFER => {
                    let index = (returned as usize % (self.state.size / VINSTR_SIZE)) as u32;
                    *argument.cast() = vinstr::Buffer { timestamp: kernel::now(), event: 0, index };
                }
                prfcnt::GET_SAMPLE => {
                    *argument.cast() = prfcnt::Access { sequence: returned, offset: FIRST_ITEM as u64 }
                }
                vinstr::PUT_BUFFER | prfcnt::PUT_SAMPLE => self.state.returned += 1,
                _ => check(false, libc::ENOTTY)?,
            }
        }
        Ok(())
    }
}

impl Node for Driver {
    unsafe fn ioctl(&mut self, request: u32, argument: *mut c_void) -> io::Result<i32> {
        if request == self.version_request {
            self.state.is_greeted = true;
            unsafe { *argument.cast() = self.version };
            return Ok(0);
        }
        check(self.state.is_greeted, libc::EPERM)?;
        if request == kernel::SET_FLAGS {
            self.state.has_flags = true;
            return Ok(0);
        }
        check(self.state.has_flags, libc::EPERM)?;
        if request != kernel::GET_PROPERTIES {
            return unsafe { self.answer(request, argument) }.map(|()| 0);
        }
        let (asked, bytes) = (unsafe { &*argument.cast::<kernel::Properties>() }, self.properties());
        if asked.size != 0 {
            check(asked.size as usize >= bytes.len(), libc::EINVAL)?;
            unsafe { (asked.address as *mut u8).copy_from(bytes.as_ptr(), bytes.len()) };
        }
        Ok(bytes.len() as i32)
    }

    unsafe fn adopt(&mut self, _descriptor: i32) -> Box<dyn Node> {
        Box::new(self.clone())
    }

    fn map(&mut self, size: usize) -> io::Result<()> {
        check(size.next_multiple_of(4096) <= self.state.size, libc::EINVAL)?;
        self.state.mapped = vec![0; size];
        Ok(())
    }

    fn mapped(&self) -> &[u8] {
        &self.state.mapped
    }
}
