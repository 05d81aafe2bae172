//! Each address that the sidecar has given out: a token, and the file that its page opens.

use std::{
    path::PathBuf,
    sync::{Arc, Mutex},
};

use anyhow::Result;
use hyper::Request;

use super::{access, lock, served::ServedFile};

pub struct Door {
    token: String,
    pub served: Option<ServedFile>,
}

pub struct Doors {
    origin: String,
    all: Mutex<Vec<Arc<Door>>>,
}

impl Doors {
    pub(super) fn new(origin: String) -> Self {
        Self { origin, all: Mutex::default() }
    }

    /// The address of a page that opens `capture`. It works for as long as the sidecar runs.
    pub fn address_for(&self, capture: Option<PathBuf>) -> Result<String> {
        let mut all = lock(&self.all);
        let known = all.iter().find(|door| door.served.as_ref().map(ServedFile::path) == capture.as_deref()).cloned();
        let door = match known {
            Some(door) => door,
            None => {
                let door = Door { token: access::secret()?, served: capture.map(ServedFile::new).transpose()? };
                all.push_mut(Arc::new(door)).clone()
            }
        };
        Ok(format!("{}/#token={}", self.origin, door.token))
    }

    /// The one whose token the request has.
    pub(super) fn opened_by<B>(&self, request: &Request<B>) -> Option<Arc<Door>> {
        lock(&self.all).iter().find(|door| access::has_token(request, &door.token)).cloned()
    }
}
