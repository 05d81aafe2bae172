//! The counters of every source, and the passes that they need.

use std::{cell::OnceCell, rc::Rc};

use rdc_hardware::{Adapter, Api, Vendor};
use rdc_protocol::counters::Counter;
use rdc_replay::{
    CounterGroup, Fault, Result, Run,
    counters::{builtin::Builtin, sampled::Sampler},
    fault,
};

use super::{
    amd::Amd,
    builtin::{self, BuiltinMeter},
    intel::Intel,
    meter::{Meter, Source},
};
use crate::driver::Gl;

#[derive(Default)]
pub struct Counters {
    /// Listed on first use, since a driver can have many thousands.
    vendors: OnceCell<Vec<Box<dyn Source>>>,
    samplers: OnceCell<Vec<Rc<dyn Sampler>>>,
}

impl Counters {
    /// Adding a vendor's source takes a file, and an entry here.
    fn vendors(&self, gl: &Gl) -> &[Box<dyn Source>] {
        self.vendors.get_or_init(|| vec![Box::new(Intel::list(&gl.ext)), Box::new(Amd::list(&gl.ext, vendor_of(gl)))])
    }

    /// The context is current.
    pub fn samplers(&self, gl: &Gl) -> Vec<Rc<dyn Sampler>> {
        let open = || {
            let name = gl.device.name.clone();
            let vendor = vendor_of(gl);
            // SAFETY: none of them calls GL once it is open.
            unsafe { rdc_hardware::samplers(&Adapter { name, vendor, device_id: None, api: Api::Gl }) }
        };
        self.samplers.get_or_init(open).clone()
    }

    pub fn list(&self, gl: &Gl) -> Vec<Counter> {
        let mut counters = Vec::new();
        for counter in Builtin::all() {
            let reason = builtin::unavailable(gl, counter);
            counters.push(counter.describe(reason.map(String::from)));
        }
        counters.extend(self.vendors(gl).iter().flat_map(|source| source.counters()));
        counters
    }

    /// Each built-in counter is a query of its own kind, so they all fit in one pass.
    pub fn group(&self, gl: &Gl, keys: &[String]) -> Vec<CounterGroup> {
        let builtin: Vec<_> = keys.iter().filter(|key| Builtin::from_key(key).is_some()).cloned().collect();
        let mut passes = vec![builtin];
        passes.extend(self.vendors(gl).iter().flat_map(|source| source.passes(keys)));
        passes.into_iter().filter(|keys| !keys.is_empty()).map(|keys| CounterGroup { keys, passes: 1 }).collect()
    }

    pub(super) fn meter<'a>(&self, gl: &'a Gl, run: &Run) -> Result<Box<dyn Meter + 'a>> {
        let keys = &run.group.keys;
        let all_builtin: Option<Vec<_>> = keys.iter().map(|key| Builtin::from_key(key)).collect();
        if let Some(counters) = all_builtin {
            return Ok(Box::new(BuiltinMeter::new(gl, counters, run.epoch)));
        }
        let meter = self.vendors(gl).iter().find_map(|source| source.meter(&gl.ext, keys));
        meter.ok_or_else(|| fault!(BadRequest, "those counters cannot be measured in one pass"))
    }
}

fn vendor_of(gl: &Gl) -> Vendor {
    Vendor::named_in(&format!("{} {}", gl.device.name, gl.device.driver))
}

/// The list for a context that cannot be asked.
pub fn all_unavailable(reason: &Fault) -> Vec<Counter> {
    Builtin::all().map(|counter| counter.describe(Some(reason.to_string()))).collect()
}
