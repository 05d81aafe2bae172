//! What stands beside the code: the outputs, warnings, call stack and variables.

use rdc_protocol::explain::{Output, Warning};
use rdc_views::debugger::{Variables, swatch};

use super::{inspector, position::Position, value};
use crate::{panels::resources::reached::Reached, prelude::*};

/// A stack is listed to this depth.
const DEEPEST: usize = 64;

pub fn view(position: Position, reached: Reached) -> View {
    let inspector = move || {
        let (entry, origins) = position.value.get().zip(position.origins.get_clone())?;
        Some(untrack(|| inspector::view(position, entry, &origins.roots)))
    };
    let at_step = move || {
        let step = position.step.get();
        untrack(|| at_step(position, step))
    };
    let details = (warnings(position), inspector, reached.view(*create_signal(position.eid)), at_step);
    let node = create_node_ref();
    create_effect(on(position.value, move || {
        node.try_get().inspect(|details| details.unchecked_ref::<web_sys::Element>().set_scroll_top(0));
    }));
    (el("outputs").children(outputs(position)), el("scroll details").r#ref(node).children(details)).into()
}

fn outputs(position: Position) -> View {
    let execution = position.execution();
    let trace = execution.trace();
    let row = |Output { name, value, entry }: &Output| -> View {
        let colour = swatch(name, value, position.is_fragment());
        let content = (txt("name", printable(name)), " ", value::rounded(value, colour));
        let parts: View = match *entry {
            Some(entry) => {
                let follow = link(content, move || position.choose_value(entry)).title("Where did this come from?");
                (follow.class("value"), value::line_number(position, execution.entry(entry).step)).into()
            }
            None => tags::span().class("value").children(content).into(),
        };
        el("entry").children(parts).into()
    };
    let rows: Vec<_> = trace.outputs.iter().map(row).collect();
    let remark = match (trace.is_discarded, rows.is_empty()) {
        (true, _) => Some(txt("warn", "The shader discards this fragment.")),
        (false, true) => Some(txt("muted", "None")),
        (false, false) => None,
    };
    section("Outputs", el("entries").attr("aria-label", "Outputs").children((remark.map(View::from), rows)))
}

fn warnings(position: Position) -> Option<View> {
    let row = |&Warning { ref text, step, .. }: &Warning| -> View {
        let follow = link(printable(text), move || position.go_to(step)).class("warning");
        el("entry").children((txt("warning-mark", "!"), follow, value::line_number(position, step))).into()
    };
    let rows: Vec<_> = position.execution().trace().warnings.iter().map(row).collect();
    (!rows.is_empty()).then(|| section("Warnings", el("entries").attr("aria-label", "Warnings").children(rows)))
}

fn at_step(position: Position, step: u32) -> View {
    let execution = position.execution();
    let Some(line) = execution.line_of(step) else { return View::new() };
    let turn = execution.turn(&execution.course(step), line);
    let of_line = turn.map(|turn| execution.values(line, turn.index)).unwrap_or_default();
    let frame = |step: u32| -> View {
        let follow = link(printable(execution.function_of(step).unwrap_or_default()), move || position.go_to(step));
        el("entry").children((follow.class("value"), value::line_number(position, step))).into()
    };
    let frames: Vec<_> = execution.stack(step).take(DEEPEST).map(frame).collect();
    let Variables { locals, inputs, constants } = execution.variables(step);
    (
        value::list(position, "This line", of_line),
        section("Call stack", el("entries").attr("aria-label", "Call stack").children(frames)),
        value::list(position, "Variables", locals),
        value::list(position, "Inputs", inputs),
        value::list(position, "Constants", constants),
    )
        .into()
}
