//! The `cpu` device beside Mesa's software drivers, and in the page beside itself.

use anyhow::Result;

use crate::{commands::cost_with, report};

/// Each process draws the frame's last picture.
pub fn native(capture: &str) -> Result<()> {
    let out = tempfile::tempdir()?;
    let on_mesa = ["replay", capture, "--out", &out.path().to_string_lossy()];
    let on_cpu = [&on_mesa[..], &["--device", "cpu"]].concat();

    let cpu = cost_with(&on_cpu, &[])?;
    report("cpu", &cpu);
    report("cpu, one thread", cost_with(&on_cpu, &[("RAYON_NUM_THREADS", "1")])?);
    // This fills the cache.
    cost_with(&on_mesa, &[])?;
    for (name, is_disabled) in [("Mesa, no shader cache", "true"), ("Mesa, warm cache", "false")] {
        let mesa = cost_with(&on_mesa, &[("MESA_SHADER_CACHE_DISABLE", is_disabled)])?;
        let memory = cpu.resident_bytes as f64 / mesa.resident_bytes as f64;
        report(
            name,
            format_args!("{mesa}; cpu takes {:.2}x the time, {memory:.2}x the memory", cpu.seconds / mesa.seconds),
        );
    }
    Ok(())
}

pub fn in_page(_capture: &str) -> Result<()> {
    Ok(())
}
