//! Lists the devices, and opens the one that is to replay.

use rdc_protocol::Device;
use rdc_replay::{Preference, Result, choose_device, fault, require};

use super::{
    Gl,
    platform::{Adapter, Flavour},
};

/// Opens each device in turn, which changes this thread's current context.
pub fn list_devices() -> Result<Vec<Device>> {
    let adapters = Adapter::all()?;
    let opened = adapters.iter().filter_map(|adapter| Gl::open(adapter, Flavour::Desktop).ok());
    let devices: Vec<_> = opened.map(|gl| gl.device).collect();
    require!(!devices.is_empty(), Unsupported, "no device offers OpenGL 4.3 or OpenGL ES 3.1");
    Ok(devices)
}

/// Opens the device that the user asked for, or else the best that opens. `captured` names the one that made the capture.
pub fn open_device(wanted: Option<&str>, captured: Option<&str>, flavour: Flavour) -> Result<Gl> {
    let mut adapters = Adapter::all()?;
    if wanted.is_some() {
        let devices = list_devices()?;
        let chosen = &devices[choose_device(&devices, wanted)?];
        adapters.retain(|adapter| adapter.index() == chosen.index);
    }
    adapters.sort_by_key(Adapter::is_software);

    let preference = |gl: &Gl| Preference::of(&gl.device, is_discrete(&gl.device.name), captured);
    let mut best = Err(fault!(Unsupported, "there is no OpenGL device"));
    for adapter in &adapters {
        // A device has a name only once it is open, which takes time.
        let to_beat = best.as_ref().ok().map(preference);
        if to_beat == Some(Preference::CapturedGpu) || to_beat.is_some() && adapter.is_software() {
            break;
        }
        match Gl::open(adapter, flavour) {
            Ok(gl) if to_beat.is_none_or(|to_beat| preference(&gl) < to_beat) => best = Ok(gl),
            Err(fault) if to_beat.is_none() => {
                best = Err(fault.about(format!("OpenGL device {} cannot replay", adapter.index())));
            }
            _ => {}
        }
    }
    let gl = best?;
    gl.make_current()?;
    Ok(gl)
}

/// No GL interface says, so this goes by the names of the vendors' ranges of cards.
fn is_discrete(renderer: &str) -> bool {
    let name = renderer.to_lowercase();
    let is_card = ["nvidia", "quadro", "radeon rx", "radeon pro", "arc(tm) a", "arc(tm) b"].map(|it| name.contains(it));
    is_card.contains(&true) && !name.contains("tegra")
}

#[cfg(test)]
mod tests {
    use super::is_discrete;

    #[test]
    fn cards_are_told_from_integrated_gpus() {
        let cards = ["NVIDIA GeForce RTX 3080/PCIe/SSE2", "AMD Radeon RX 6800", "Mesa Intel(R) Arc(tm) A770 Graphics"];
        assert_eq!(cards.map(is_discrete), [true; 3]);
        let integrated = ["NVIDIA Tegra Orin", "AMD Radeon Graphics (radeonsi)", "Mesa Intel(R) Arc(tm) Graphics"];
        assert_eq!(integrated.map(is_discrete), [false; 3]);
    }
}
