//! The bytes that calls upload, which the capture holds as blobs.

use std::{collections::HashMap, rc::Rc};

use rdc_core::Blob;
use rdc_replay::Result;

use crate::objects::Env;

/// The frame's uploads stay in memory between runs, up to this much. The rest are read from the file each time.
const MOST_KEPT_BYTES: u64 = 1 << 30;

#[derive(Default)]
pub struct Payloads {
    /// By the blob's offset.
    kept: HashMap<u64, Rc<Vec<u8>>>,
    kept_bytes: u64,
}

impl Payloads {
    pub fn get(&mut self, env: &Env, blob: Blob) -> Result<Rc<Vec<u8>>> {
        if let Some(bytes) = self.kept.get(&blob.offset).filter(|bytes| bytes.len() as u64 == blob.size) {
            return Ok(bytes.clone());
        }
        let bytes = Rc::new(env.capture.bytes(blob)?);
        if env.is_in_frame() && self.kept_bytes + blob.size <= MOST_KEPT_BYTES {
            self.kept_bytes += blob.size;
            self.kept.insert(blob.offset, bytes.clone());
        }
        Ok(bytes)
    }
}
