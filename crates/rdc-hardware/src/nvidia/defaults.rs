//! The short default set. Its keys are the same on every chip, though the metrics behind them are not.

use rdc_protocol::bounds::Limit;
use rdc_replay::{Result, counters::sampled::Meaning};

use super::{
    SOURCE,
    chip::{Chip, Metric, OF_PEAK},
    passes::Config,
};

struct Wanted {
    key: &'static str,
    name: &'static str,
    about: &'static str,
    meaning: Meaning,
    /// The library's names, the best first, without the prefixes that it gives them in its triage sets.
    bases: &'static [&'static str],
    form: &'static str,
}

const fn throughput(key: &'static str, name: &'static str, limit: Limit, bases: &'static [&'static str]) -> Wanted {
    let about = "The unit's throughput, as a share of its peak";
    Wanted { key, name, about, meaning: Meaning::Throughput(limit), bases, form: OF_PEAK }
}

#[rustfmt::skip]
const WANTED: [Wanted; 17] = [
    Wanted {
        key: "gpu_busy", name: "GPU busy", meaning: Meaning::Busy,
        about: "The share of the time in which the graphics and compute engine has work",
        bases: &["gr__cycles_active"], form: OF_PEAK,
    },
    throughput("sm_throughput", "Shader cores", Limit::Arithmetic, &["sm__throughput", "sm__inst_executed_realtime"]),
    throughput("l1_throughput", "Texture units and L1", Limit::Textures, &["l1tex__throughput", "l1tex__t_sectors"]),
    throughput("l2_throughput", "L2 cache", Limit::Memory, &["lts__throughput", "lts__t_sectors"]),
    throughput("memory_throughput", "Memory", Limit::Memory, &["dramc__throughput", "dram__throughput"]),
    throughput("primitive_throughput", "Primitive distributor", Limit::Vertices, &["pda__throughput"]),
    throughput("vertex_fetch_throughput", "Vertex fetch", Limit::Vertices, &["vaf__throughput"]),
    throughput("geometry_throughput", "Primitive engines", Limit::Vertices, &["pes__throughput"]),
    throughput("raster_throughput", "Rasteriser", Limit::Fill, &["raster__throughput"]),
    throughput("depth_throughput", "Depth and stencil", Limit::Fill, &["zrop__throughput"]),
    throughput("colour_throughput", "Blending and colour writes", Limit::Blending, &["crop__throughput"]),
    Wanted {
        key: "occupancy", name: "Occupancy", meaning: Meaning::Level,
        about: "The warps in flight, as a share of those that the shader cores can hold",
        bases: &["tpc__warps_active_realtime", "sm__warps_active_realtime"], form: OF_PEAK,
    },
    Wanted {
        key: "l1_hit_rate", name: "L1 hit rate", meaning: Meaning::Level,
        about: "The sectors that the texture and L1 caches held, of those asked for",
        bases: &["l1tex__t_sector_hit_rate"], form: ".pct",
    },
    Wanted {
        key: "l2_hit_rate", name: "L2 hit rate", meaning: Meaning::Level,
        about: "The sectors that the L2 cache held, of those asked for",
        bases: &["lts__average_t_sector_hit_rate_realtime", "lts__t_sector_hit_rate"], form: ".pct",
    },
    Wanted {
        key: "bytes_read", name: "Bytes from memory", meaning: Meaning::Total,
        about: "Read from the GPU's own memory",
        bases: &["dram__bytes_read", "dram__bytes_op_read"], form: ".sum",
    },
    Wanted {
        key: "bytes_written", name: "Bytes to memory", meaning: Meaning::Total,
        about: "Written to the GPU's own memory, as the L2 cache gives lines up",
        bases: &["dram__bytes_write", "dram__bytes_op_write"], form: ".sum",
    },
    Wanted {
        key: "instructions", name: "Warp instructions", meaning: Meaning::Total,
        about: "Run by whole warps, in all shader cores",
        bases: &["sm__inst_executed_realtime", "sm__inst_executed"], form: ".sum",
    },
];

/// Those that the chip can sample.
pub fn choose(chip: &Chip) -> Result<Vec<Metric>> {
    WANTED.iter().filter_map(|wanted| wanted.best(chip).transpose()).collect()
}

impl Wanted {
    fn best(&self, chip: &Chip) -> Result<Option<Metric>> {
        for base in self.bases {
            let name_of = |metric: &Metric| {
                let (prefix, form) = metric.counter.name.split_once(base)?;
                (form.starts_with('.') && (prefix.is_empty() || prefix.ends_with('.')))
                    .then(|| format!("{prefix}{base}"))
            };
            let mut found: Vec<_> = chip.metrics.iter().filter_map(name_of).collect();
            // The metrics of a triage set are made to be sampled together.
            found.sort_by_key(|name| std::cmp::Reverse(name.rsplit('.').nth(1).map(String::from)));
            for name in found {
                let name = format!("{name}{}", self.form);
                let mut metric = chip.metric(&name, "", self.meaning)?;
                if Config::of(chip, &[&metric])?.is_some() {
                    metric.counter.description = format!("{} ({name})", self.about);
                    metric.counter.key = format!("{SOURCE}.{}", self.key);
                    metric.counter.name = self.name.into();
                    metric.counter.category = SOURCE.into();
                    return Ok(Some(metric));
                }
            }
        }
        Ok(None)
    }
}
