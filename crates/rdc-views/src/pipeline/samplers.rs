//! A sampler's values on one line.

use rdc_core::state::{AddressMode, Reduction, Sampler, Sampling, Setting, Value};

/// Leaves out what has no effect.
pub fn describe(sampler: &Sampler) -> String {
    let sampling = &sampler.sampling;
    let shown = sampler.settings.entries().iter().filter(|entry| matters(sampling, entry.setting));
    let parts = shown.map(|entry| {
        let is_every_axis = entry.setting == Setting::WrapU && wraps_alike(sampling);
        let name = if is_every_axis { "UVW" } else { entry.setting.name() };
        match entry.value {
            Value::Numbers(_, 2..) => format!("{name} ({})", entry.value),
            value => format!("{name} {}", without_prefix(&value.to_string())),
        }
    });
    parts.collect::<Vec<_>>().join(", ")
}

fn wraps_alike(sampling: &Sampling) -> bool {
    sampling.address.iter().all(|&mode| mode == sampling.address[0])
}

fn matters(sampling: &Sampling, setting: Setting) -> bool {
    /// No texture has so many mips.
    const UNREACHED_LOD: f32 = 32.0;
    match setting {
        Setting::Compare => false,
        Setting::WrapV | Setting::WrapW => !wraps_alike(sampling),
        Setting::Anisotropy => sampling.max_anisotropy.is_some_and(|most| most > 1.0),
        Setting::MinLod => sampling.min_lod > 0.0,
        Setting::MaxLod => sampling.max_lod < UNREACHED_LOD,
        Setting::LodBias => sampling.lod_bias != 0.0,
        Setting::Reduction => sampling.reduction != Reduction::Average,
        Setting::Unnormalised => sampling.is_unnormalised,
        // It applies to cubes alone, so it is shown with the texture.
        Setting::Seamless => false,
        Setting::SrgbDecode => !sampling.decodes_srgb,
        _ => affects_sampling(sampling, setting),
    }
}

/// False where another of the sampler's values turns it off.
pub(crate) fn affects_sampling(sampling: &Sampling, setting: Setting) -> bool {
    let reads_border = |mode: &AddressMode| matches!(mode, AddressMode::ClampToBorder | AddressMode::Clamp);
    match setting {
        Setting::CompareFunction => sampling.compares,
        Setting::Border => sampling.address.iter().any(reads_border),
        _ => true,
    }
}

/// The row already says what kind of value a symbol is.
fn without_prefix(symbol: &str) -> &str {
    const PREFIXES: [&str; 9] = [
        "_ADDRESS_MODE_",
        "_ADDRESS_",
        "_MIPMAP_MODE_",
        "_REDUCTION_MODE_",
        "_FILTER_",
        "_COMPARE_OP_",
        "_FUNC_",
        "_COMPARISON_",
        "GL_",
    ];
    PREFIXES.into_iter().find_map(|prefix| symbol.split_once(prefix)).map_or(symbol, |(_, rest)| rest)
}
