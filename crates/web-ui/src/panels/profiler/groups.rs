//! The frame's time by shader, texture and so on, beside the events of the chosen group.

use rdc_protocol::counters::{GPU_DURATION, Per};
use rdc_views::profile::{Cost, Costs, GroupBy};

use super::{
    Profiler,
    cells::{bar, name},
    measure,
};
use crate::{panels::problems, prelude::*};

pub const KINDS: [(GroupBy, &str); 6] = [
    (GroupBy::Shader, "Shaders"),
    (GroupBy::Pipeline, "Pipelines"),
    (GroupBy::Target, "Targets"),
    (GroupBy::Texture, "Textures"),
    (GroupBy::Barrier, "Barriers"),
    (GroupBy::Waste, "Waste"),
];

pub fn view(profiler: Profiler, by: GroupBy, filter: ReadSignal<String>) -> View {
    let session = profiler.session;
    let costs: ReadSignal<Option<Costs>> = create_memo(move || {
        let problems = if by == GroupBy::Waste { problems::found(session) } else { Rc::from([]) };
        profiler.read(|profile| Some(profile.costs(by, &problems)))
    });
    let listed: ReadSignal<Vec<Cost>> = create_memo(move || {
        let words = text::Words::of(&filter.get_clone());
        let all = costs.get_clone().map(|costs| costs.groups).unwrap_or_default();
        all.into_iter().filter(|cost| words.are_in(&[&cost.group.name])).collect()
    });
    let chosen = session.setting(&format!("profiler.group.{}", by.name()), 0_u32);
    let list = List::new(move || listed.with(Vec::len) as u32).on_pick(move |index, _| chosen.set(index));
    let current = create_selector(move || chosen.get().min((listed.with(Vec::len) as u32).saturating_sub(1)));
    create_effect(move || list.cursor.set(Some(current.get())));
    let events = create_selector(move || {
        let events = listed.with(|listed| Some(listed.get(current.get() as usize)?.group.events.clone()));
        profiler.read(|profile| Some(profile.costliest_first(&events?))).unwrap_or_default()
    });

    let columns = vec![
        Column::text("Name", "minmax(140px, 1fr)"),
        Column::number("Σ GPU time", "90px"),
        Column::number("Share", "100px"),
        Column::number("Events", "110px"),
    ];
    let cells = move |index: u32| {
        let cost = listed.with(|listed| listed.get(index as usize).cloned());
        cost.map(|cost| cells(session, &cost)).unwrap_or_default()
    };
    let method = move || {
        costs.with(|costs| match costs {
            Some(costs) if !costs.groups.is_empty() => costs.method.clone(),
            _ if by == GroupBy::Waste => "Problems has found no waste so far.".into(),
            _ => format!("The frame has no {}.", by.name()),
        })
    };
    let groups =
        (el("nothing muted").children(method), offer_calls(profiler, by), table(list, "Groups", columns, None, cells));
    (el("stack groups").children(groups), el("stack aside groups").children(members(profiler, events))).into()
}

/// Timing every call is slow, so it is left until it is wanted.
fn offer_calls(profiler: Profiler, by: GroupBy) -> View {
    let lacks_calls = move || {
        let is_lacking = profiler.read(|it| Some(it.range(Per::Call).is_empty() && !it.plan.device.is_cpu()));
        by.wants_calls() && is_lacking == Some(true)
    };
    let start = button("Time every call", move || {
        profiler.choices.has_calls.set(true);
        measure(profiler.session);
    });
    let parts = ("Barriers and uploads are no actions, so they have no times yet. ", start);
    el("nothing").bool_attr("hidden", move || !lacks_calls()).children(parts).into()
}

fn cells(session: Session, cost: &Cost) -> Vec<View> {
    let name = printable(&cost.group.name);
    let link = cost.group.id.map(|id| View::from((resource_link(session, id, "↗"), " ")));
    let share = cost.share.map(|share| bar(format!("{:.1}%", 100.0 * share), share, 1.0));
    vec![
        (link, txt("", name.clone()).title(name)).into(),
        cost.gpu_duration.map_or("–".into(), text::seconds).into(),
        share.into(),
        cost.count_events().into(),
    ]
}

fn members(profiler: Profiler, events: ReadSignal<Vec<Eid>>) -> View {
    let session = profiler.session;
    let at = move |index: u32| events.with(|events| events.get(index as usize).copied());
    let list = List::new(move || events.with(Vec::len) as u32).on_pick(move |index, is_click| {
        if let Some(eid) = at(index) {
            session.go_or_step(is_click, |place| place.select(eid));
        }
    });
    create_effect(move || {
        let eid = session.eid.get();
        list.cursor.set(events.with(|events| Some(events.iter().position(|&own| own == eid)? as u32)));
    });
    let cells = move |index| {
        let Some(eid) = at(index) else { return Vec::new() };
        let measured = profiler.read(|profile| {
            let row = profile.row_of_event(eid)?;
            let time = profile.get(row, GPU_DURATION).map_or("–".into(), |time| text::seconds(time.median));
            Some([name(profile, row), time.into()])
        });
        std::iter::once(txt("muted", eid.to_string()).into()).chain(measured.into_iter().flatten()).collect()
    };
    let columns = vec![
        Column::number("EID", "56px"),
        Column::text("Its events", "minmax(80px, 1fr)"),
        Column::number("GPU time", "76px"),
    ];
    table(list, "Events of the group", columns, None, cells).into()
}
