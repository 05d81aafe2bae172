//! The buttons that step, with their keys.

use rdc_views::debugger::{Direction, Stride};

use super::position::Position;
use crate::prelude::*;

struct Control {
    stride: Stride,
    name: &'static str,
    label: &'static str,
    /// With Shift it goes backwards.
    key: &'static str,
}

const CONTROLS: [Control; 4] = [
    Control { stride: Stride::Over, name: "Step over", label: "Over", key: "s" },
    Control { stride: Stride::Into, name: "Step into", label: "Into", key: "i" },
    Control { stride: Stride::Out, name: "Step out", label: "Out", key: "u" },
    Control { stride: Stride::Continue, name: "Continue", label: "Continue", key: "c" },
];

pub fn view(position: Position) -> View {
    let count = position.execution().trace().steps.len() as u32;
    let pair = |Control { stride, name, label, key }: Control| -> View {
        let back = button("‹", move || position.advance(stride, Direction::Backwards))
            .attr("data-key", key.to_uppercase())
            .attr("aria-label", format!("{name} backwards"))
            .title(format!("{name} backwards (Shift+{key})"))
            .disabled(move || position.step.get() == 0);
        let on = button(label, move || position.advance(stride, Direction::Forwards))
            .attr("data-key", key)
            .attr("aria-label", name)
            .title(format!("{name} ({key})"))
            .disabled(move || position.step.get() + 1 >= count);
        el("segments stride").children((back, on)).into()
    };
    let place =
        move || format!("Step {} of {}", text::count((position.step.get() + 1).into()), text::count(count.into()));
    (Vec::from(CONTROLS.map(pair)), tags::span().class("step-count muted").children(place)).into()
}
