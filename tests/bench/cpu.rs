//! The `cpu` device beside Mesa's software drivers, and in the page beside itself.

use anyhow::Result;
use rdc_views::text::seconds;

use crate::{
    commands::cost_with,
    harness::Page,
    median,
    page::{number, spread, watched},
    report,
};

const ONE_THREAD: &[(&str, &str)] = &[("RAYON_NUM_THREADS", "1")];

/// Each process draws the frame's last picture.
pub fn native(capture: &str) -> Result<()> {
    let out = tempfile::tempdir()?;
    let on_mesa = ["replay", capture, "--out", &out.path().to_string_lossy()];
    let on_cpu = [&on_mesa[..], &["--device", "cpu"]].concat();

    let cpu = cost_with(&on_cpu, &[])?;
    report("cpu", &cpu);
    report("cpu, one thread", cost_with(&on_cpu, ONE_THREAD)?);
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

pub fn in_page(capture: &str) -> Result<()> {
    let out = tempfile::tempdir()?;
    let native =
        cost_with(&["replay", capture, "--device", "cpu", "--out", &out.path().to_string_lossy()], ONE_THREAD)?;
    let drawn = median((0..3).map(|_| draw(capture).1));
    let ratio = drawn / native.seconds;
    report(
        "the last picture",
        format_args!("{}; {ratio:.2}x the {} of one thread", seconds(drawn), seconds(native.seconds)),
    );

    let (page, _) = draw(capture);
    page.settle();
    page.show_panel("Event");
    report("the next action's picture", spread(&page.eval("bench.step('j')")));
    report("the action before", spread(&page.eval("bench.step('k')")));
    Ok(())
}

/// The seconds from the drop on a static host to the picture.
pub fn draw(capture: &str) -> (Page, f64) {
    let page = watched(Page::drawing());
    page.eval("void (bench.drawn = bench.draw())");
    page.drop_file(capture, ".app");
    let took = number(&page.eval("bench.drawn"));
    (page, took)
}
