//! The rules, each with its switch.

use rdc_protocol::problems::Rule;
use wasm_bindgen::JsValue;

use super::Checking;
use crate::prelude::*;

pub fn view(checking: Checking) -> View {
    let switch = move |Rule { name, summary, .. }: &Rule| -> View {
        let own = name.clone();
        let is_on = create_selector(move || !checking.off.with(|off| off.contains(&own)));
        let own = name.clone();
        let input =
            tags::input().r#type("checkbox").name(name.clone()).prop("checked", move || JsValue::from(is_on.get()));
        let input = input.on(on::change, move |_| checking.set_rule(&own, !is_on.get()));
        tags::label().children((input, txt("mono", name.clone()), txt("muted", summary.clone()))).into()
    };
    let groups = move || {
        let rules = checking.rules.get_clone();
        let group = |alike: &[Rule]| section(alike[0].group.clone(), alike.iter().map(switch).collect::<Vec<_>>());
        untrack(|| rules.chunk_by(|one, other| one.group == other.group).map(group).collect::<Vec<_>>())
    };
    el("scroll rules").children(groups).into()
}
