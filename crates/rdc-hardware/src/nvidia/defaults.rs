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
    meaning: Meaning,
    /// The library's names, the best first, without the prefixes that it gives them in its triage sets.
    bases: &'static [&'static str],
    form: &'static str,
}

const fn throughput(key: &'static str, name: &'static str, limit: Limit, bases: &'static [&'static str]) -> Wanted {
    Wanted { key, name, meaning: Meaning::Throughput(limit), bases, form: OF_PEAK }
}

const fn other(
    key: &'static str,
    name: &'static str,
    meaning: Meaning,
    bases: &'static [&'static str],
    form: &'static str,
) -> Wanted {
    Wanted { key, name, meaning, bases, form }
}

#[rustfmt::skip]
const WANTED: [Wanted; 17] = [
    other("gpu_busy", "GPU busy", Meaning::Busy, &["gr__cycles_active"], OF_PEAK),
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
    other("occupancy", "Occupancy", Meaning::Level, &["tpc__warps_active_realtime", "sm__warps_active_realtime"], OF_PEAK),
    other("l1_hit_rate", "L1 hit rate", Meaning::Level, &["l1tex__t_sector_hit_rate"], ".pct"),
    other("l2_hit_rate", "L2 hit rate", Meaning::Level, &["lts__average_t_sector_hit_rate_realtime", "lts__t_sector_hit_rate"], ".pct"),
    other("bytes_read", "Bytes from memory", Meaning::Total, &["dram__bytes_read", "dram__bytes_op_read"], ".sum"),
    other("bytes_written", "Bytes to memory", Meaning::Total, &["dram__bytes_write", "dram__bytes_op_write"], ".sum"),
    other("instructions", "Warp instructions", Meaning::Total, &["sm__inst_executed_realtime", "sm__inst_executed"], ".sum"),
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
            let mut found: Vec<_> = chip.metrics.iter().filter_map(|metric| Some((name_of(metric)?, metric))).collect();
            // The metrics of a triage set are made to be sampled together.
            found.sort_by_key(|(name, _)| std::cmp::Reverse(name.rsplit('.').nth(1).map(String::from)));
            for (name, listed) in found {
                let name = format!("{name}{}", self.form);
                let mut metric = chip.metric(&name, "", self.meaning)?;
                if Config::of(chip, &[&metric])?.is_some() {
                    let share = if self.form == OF_PEAK { ", as a share of its peak" } else { "" };
                    metric.counter.description = format!("{}{share} ({name})", listed.counter.description);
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
