//! Takes one sample at a time. The driver's own timer is not used: its ring holds few samples, and some drivers lose the
//! last.

use std::{io, ptr};

use rdc_replay::{Fault, Result, fault};

use super::{
    gpu::Gpu,
    kernel::{Node, call, prfcnt, vinstr},
    table::{Block, Place},
};

const BLOCKS: [Block; 4] = [Block::FrontEnd, Block::Tiler, Block::Memory, Block::Core];
/// A power of two, and enough to make whole pages. A driver that is short of memory gets asked for fewer.
const VINSTR_BUFFERS: u32 = 32;
const VINSTR_BLOCK_SIZE: usize = 64 * size_of::<u32>();

/// Closing its file ends the counting.
pub struct Reader {
    node: Box<dyn Node>,
    places: Vec<Place>,
    layout: Layout,
}

enum Layout {
    /// Each block is listed with its offset in a buffer.
    Vinstr {
        buffer_size: usize,
        blocks: Vec<(Block, usize)>,
    },
    Prfcnt {
        item_size: usize,
    },
}

pub struct Reading {
    /// On the clock of [`now`](super::kernel::now).
    pub end: u64,
    /// For each place, since the last reading. `None` if the hardware failed meanwhile.
    pub counts: Option<Vec<u64>>,
}

impl Reader {
    /// It counts from now on.
    pub fn open(device: &mut dyn Node, gpu: &Gpu, places: Vec<Place>) -> Result<Self> {
        let opened = if gpu.has_prfcnt { open_prfcnt(device, &places) } else { open_vinstr(device, gpu, &places) };
        let (node, layout) = opened.map_err(refusal)?;
        Ok(Self { node, places, layout })
    }

    pub fn read(&mut self) -> io::Result<Reading> {
        let Self { node, places, layout } = self;
        let reading = match layout {
            Layout::Vinstr { buffer_size, blocks } => {
                let mut buffer = vinstr::Buffer::default();
                unsafe { node.ioctl(vinstr::DUMP, ptr::null_mut()) }?;
                unsafe { call(&mut **node, vinstr::GET_BUFFER, &mut buffer) }?;
                let bytes = node.mapped().get(buffer.index as usize * *buffer_size..);
                let counts = bytes.and_then(|bytes| sum(bytes, blocks, places, |word| u32::from_ne_bytes(word).into()));
                unsafe { call(&mut **node, vinstr::PUT_BUFFER, &mut buffer) }?;
                counts.map(|counts| Reading { end: buffer.timestamp, counts: Some(counts) })
            }
            Layout::Prfcnt { item_size } => {
                let mut access = prfcnt::Access::default();
                command(&mut **node, prfcnt::SAMPLE_NOW)?;
                unsafe { call(&mut **node, prfcnt::GET_SAMPLE, &mut access) }?;
                let reading = read_items(node.mapped(), access.offset as usize, *item_size, places);
                unsafe { call(&mut **node, prfcnt::PUT_SAMPLE, &mut access) }?;
                reading
            }
        };
        reading.ok_or_else(|| io::Error::other("its sample is malformed"))
    }
}

fn refusal(error: io::Error) -> Fault {
    match error.raw_os_error() {
        Some(libc::EPERM | libc::EACCES) => fault!(Unsupported, "the Mali driver keeps its counters from this user"),
        Some(libc::EBUSY) => fault!(Unsupported, "another profiler holds the GPU's counters"),
        _ => fault!(Unsupported, "the Mali driver refuses to count: {error}"),
    }
}

/// A bit for each run of so many counters that holds one of the places.
fn mask(places: &[Place], block: Block, counters_per_bit: usize) -> u64 {
    let own = places.iter().filter(|(kind, _)| *kind == block);
    own.fold(0, |mask, (_, index)| mask | 1 << (index / counters_per_bit))
}

fn open_vinstr(device: &mut dyn Node, gpu: &Gpu, places: &[Place]) -> io::Result<(Box<dyn Node>, Layout)> {
    let [front_end, tiler, memory, core] = BLOCKS.map(|block| mask(places, block, 4) as u32);
    let mut setup = vinstr::Setup { buffers: VINSTR_BUFFERS, front_end, core, tiler, memory };
    let descriptor = loop {
        match unsafe { call(device, vinstr::SET_UP, &mut setup) } {
            Err(error) if error.kind() == io::ErrorKind::OutOfMemory && setup.buffers > 2 => setup.buffers /= 2,
            outcome => break outcome?,
        }
    };
    let mut node = unsafe { device.adopt(descriptor) };
    let mut buffer_size = 0u32;
    unsafe { call(&mut *node, vinstr::BUFFER_SIZE, &mut buffer_size) }?;
    node.map(buffer_size as usize * setup.buffers as usize)?;
    unsafe { node.ioctl(vinstr::CLEAR, ptr::null_mut()) }?;

    let slices = (0..gpu.l2_slices).map(|slice| (Block::Memory, 2 + slice));
    // A core that is absent still has its slot.
    let cores =
        (0..64).filter(|core| gpu.core_mask >> core & 1 == 1).map(|core| (Block::Core, 2 + gpu.l2_slices + core));
    let slots = [(Block::FrontEnd, 0), (Block::Tiler, 1)].into_iter().chain(slices).chain(cores);
    let blocks = slots.map(|(block, slot)| (block, slot * VINSTR_BLOCK_SIZE)).collect();
    Ok((node, Layout::Vinstr { buffer_size: buffer_size as usize, blocks }))
}

fn open_prfcnt(device: &mut dyn Node, places: &[Place]) -> io::Result<(Box<dyn Node>, Layout)> {
    use prfcnt::*;
    let item = |kind| Request { kind, ..Default::default() };
    let enable = |block| Request { block: block as u8, mask: [mask(places, block, 1), 0], ..item(ENABLE_ITEM) };
    let enables = BLOCKS.map(enable).into_iter().filter(|request| request.mask[0] != 0);
    let requests: Vec<_> = [item(MODE_ITEM)].into_iter().chain(enables).chain([item(END_ITEM)]).collect();
    let (count, size) = (requests.len() as u32, size_of::<Request>() as u32);
    let mut setup = Setup { asked: Requests { count, size, address: requests.as_ptr() as u64 } };
    let descriptor = unsafe { call(device, SET_UP, &mut setup) }?;
    let (mut node, sizes) = unsafe { (device.adopt(descriptor), setup.given) };
    node.map(sizes.mapping as usize)?;
    command(&mut *node, START)?;
    Ok((node, Layout::Prfcnt { item_size: sizes.item as usize }))
}

fn command(node: &mut dyn Node, code: u16) -> io::Result<i32> {
    unsafe { call(node, prfcnt::COMMAND, &mut prfcnt::Command { code, ..Default::default() }) }
}

fn read_items(mapped: &[u8], offset: usize, item_size: usize, places: &[Place]) -> Option<Reading> {
    use prfcnt::*;
    let (mut end, mut has_failed, mut blocks) = (None, false, Vec::new());
    for item in mapped.get(offset..)?.chunks(item_size.max(1)) {
        match u16::from_ne_bytes(bytes_at(item, 0)?) {
            END_ITEM => break,
            SAMPLE_ITEM => {
                end = Some(u64::from_ne_bytes(bytes_at(item, SAMPLE_END)?));
                has_failed =
                    u32::from_ne_bytes(bytes_at(item, SAMPLE_FLAGS)?) & (SAMPLE_FAILED | SAMPLE_OVERFLOWED) != 0;
            }
            BLOCK_ITEM => {
                let values = u32::from_ne_bytes(bytes_at(item, BLOCK_VALUES)?) as usize;
                blocks.extend(BLOCKS.get(usize::from(*item.get(BLOCK_KIND)?)).map(|&block| (block, values)));
            }
            _ => {}
        }
    }
    let is_whole = places.iter().all(|(wanted, _)| blocks.iter().any(|(block, _)| block == wanted));
    let counts = sum(mapped, &blocks, places, u64::from_ne_bytes)?;
    Some(Reading { end: end?, counts: (is_whole && !has_failed).then_some(counts) })
}

/// Each place's count, over all blocks of its kind.
fn sum<const SIZE: usize>(
    bytes: &[u8],
    blocks: &[(Block, usize)],
    places: &[Place],
    decode: impl Fn([u8; SIZE]) -> u64,
) -> Option<Vec<u64>> {
    let sum = |&(wanted, index): &Place| {
        let mut own = blocks.iter().filter(|(block, _)| *block == wanted);
        own.try_fold(0u64, |sum, (_, offset)| sum.checked_add(decode(bytes_at(bytes, offset + index * SIZE)?)))
    };
    places.iter().map(sum).collect()
}

fn bytes_at<const SIZE: usize>(bytes: &[u8], offset: usize) -> Option<[u8; SIZE]> {
    bytes.get(offset..)?.first_chunk().copied()
}
