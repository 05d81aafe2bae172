//! From a click on the frame's last picture to its history, its trail and the debugger, with no sidecar.

use anyhow::Result;
use rdc_views::text::seconds;

use crate::{
    cpu::draw,
    page::{number, spread},
    report,
};

pub fn in_page(capture: &str) -> Result<()> {
    let (page, _) = draw(capture);
    page.settle();
    let times = page.eval("bench.explain()");
    for step in ["history", "trail", "history of the draw", "debugger"] {
        let Some((first, later)) = times[step].as_array().and_then(|times| times.split_first()) else { continue };
        let later = if later.is_empty() { String::new() } else { format!("; then {}", spread(&later.into())) };
        report(step, format_args!("first {}{later}", seconds(number(first))));
    }
    Ok(())
}
