//! Asks the driver which Mali it drives, and how that is built.

use std::collections::HashMap;

use rdc_replay::{Result, fault, require};

use super::kernel::{self, Node, Properties, Version, call};

pub const L2_SLICES: u32 = 15;
pub const L2_FEATURES: u32 = 29;
pub const GPU_ID: u32 = 55;
pub const CORE_GROUPS: u32 = 62;
pub const FIRST_CORE_MASK: u32 = 64;

/// For each request that gives a version, the first version whose newer interface is sound.
const PRFCNT_SINCE: [(u32, Version); 2] = [
    (kernel::JOB_MANAGER_VERSION, Version { major: 11, minor: 37 }),
    (kernel::COMMAND_STREAM_VERSION, Version { major: 1, minor: 17 }),
];
/// From this architecture on, the older interface does not work.
const FIRST_WITHOUT_VINSTR: u64 = 11;

pub struct Gpu {
    /// 6 and 7 are Bifrost, 9 to 11 Valhall, and 12 on the fifth generation.
    pub architecture: u64,
    pub has_prfcnt: bool,
    /// It can have holes.
    pub core_mask: u64,
    pub l2_slices: usize,
    /// What one beat of the external bus carries.
    pub bus_bytes: f64,
}

impl Gpu {
    pub fn identify(node: &mut dyn Node) -> Result<Self> {
        let has_prfcnt = shake_hands(node)?;
        let properties = properties(node)?;
        let property = |key: u32| {
            properties
                .get(&key)
                .copied()
                .ok_or_else(|| fault!(Driver, "the Mali driver lacks the GPU's property {key}"))
        };
        let architecture = known_architecture(property(GPU_ID)?)?;
        let is_readable = has_prfcnt || architecture < FIRST_WITHOUT_VINSTR;
        require!(is_readable, Unsupported, "the Mali driver is too old to read this GPU's counters");
        let mut core_mask = 0;
        for group in 0..property(CORE_GROUPS)? as u32 {
            core_mask |= property(FIRST_CORE_MASK + group)?;
        }
        let log2_bus_bits = (property(L2_FEATURES)? >> 24) as u8;
        let bus_bytes = 2f64.powi(log2_bus_bits.into()) / 8.0;
        Ok(Self { architecture, has_prfcnt, core_mask, l2_slices: property(L2_SLICES)? as usize, bus_bytes })
    }
}

/// The driver answers nothing until it has been asked its version and given flags. Tells whether it has `prfcnt`.
fn shake_hands(node: &mut dyn Node) -> Result<bool> {
    let has_prfcnt = PRFCNT_SINCE.into_iter().find_map(|(request, since)| {
        let mut version = Version::default();
        unsafe { call(node, request, &mut version) }.ok()?;
        (version != Version::default()).then_some(version >= since)
    });
    let has_prfcnt = has_prfcnt
        .ok_or_else(|| fault!(Unsupported, "the Mali driver does not tell its version, so it is older than r21"))?;
    match unsafe { call(node, kernel::SET_FLAGS, &mut { kernel::MONITOR }) } {
        // Some drivers refuse the flag, and still give counters.
        Err(error) if !matches!(error.raw_os_error(), Some(libc::EPERM | libc::EINVAL)) => {
            Err(fault!(Driver, "the Mali driver refuses a client that watches: {error}"))
        }
        _ => Ok(has_prfcnt),
    }
}

fn properties(node: &mut dyn Node) -> Result<HashMap<u32, u64>> {
    let mut ask = |bytes: &mut [u8]| {
        let address = if bytes.is_empty() { 0 } else { bytes.as_mut_ptr() as u64 };
        let mut asked = Properties { address, size: bytes.len() as u32, flags: 0 };
        unsafe { call(node, kernel::GET_PROPERTIES, &mut asked) }
            .map_err(|error| fault!(Driver, "the Mali driver does not describe its GPU: {error}"))
    };
    let mut bytes = vec![0; ask(&mut [])? as usize];
    ask(&mut bytes)?;
    decode(&bytes).ok_or_else(|| fault!(Driver, "the Mali driver's description of its GPU is cut short"))
}

/// Each value follows a word that has its key, and in the lowest two bits the logarithm of its size.
fn decode(mut bytes: &[u8]) -> Option<HashMap<u32, u64>> {
    let mut properties = HashMap::new();
    while !bytes.is_empty() {
        let header = u32::from_le_bytes(bytes.split_off(..4)?.try_into().ok()?);
        let value = bytes.split_off(..1 << (header & 3))?;
        properties.insert(header >> 2, value.iter().rfold(0, |high, &byte| high << 8 | u64::from(byte)));
    }
    Some(properties)
}

/// Counters move from one product to the next, so an unknown one is refused.
fn known_architecture(id: u64) -> Result<u64> {
    /// In the place of a short ID's architecture, it marks a long ID.
    const LONG: u64 = 0xf;
    let (architecture, product) = match id >> 28 & 0xf {
        LONG => (id >> 56, id >> 32 & 0xff),
        architecture => (architecture, id >> 16 & 0xf),
    };
    match (architecture, product) {
        (6 | 12 | 13, 0 | 1) | (7, 0..=3) | (9, 0..=5) | (10, 2..=4 | 7) | (11, 2 | 3) | (14, 0 | 1 | 3) => {
            Ok(architecture)
        }
        _ => Err(fault!(
            Unsupported,
            "the counters of the Mali with ID {id:#x} are unknown. Those from the G71 to the G1 are known"
        )),
    }
}
