//! What the GPU's compiler made of the shader on show.

use rdc_protocol::{
    Command, Reply, counters,
    machine_code::{Executable, Listing, MachineCode, Statistic},
};
use rdc_views::shader::Stage;

use super::reflection::grid;
use crate::{prelude::*, sidecar::unexpected};

pub fn load_at(session: Session, eid: ReadSignal<Eid>) -> Loaded<MachineCode> {
    load(move || {
        let answer = session.replay.ask(Command::Counters(counters::Command::MachineCode { eid: eid.get() }));
        async move {
            match answer.await?.0 {
                Reply::Counters(counters::Reply::MachineCode(code)) => Ok(code),
                other => Err(unexpected(&other)),
            }
        }
    })
}

pub fn view(code: &MachineCode, stage: Option<Stage>, filter: &str) -> View {
    let words = text::Words::of(filter);
    let of_stage = code.executables.iter().filter(|it| stage.is_some_and(|stage| it.stages.contains(&stage)));
    let sections: Vec<_> = of_stage.flat_map(|executable| sections(executable, &words)).collect();
    match (sections.is_empty(), words.is_empty()) {
        (false, _) => sections.into(),
        (true, true) => empty("The driver describes no code for this stage."),
        (true, false) => empty(format!("Nothing matches “{}”.", filter.trim())),
    }
}

fn sections(executable: &Executable, words: &text::Words) -> Vec<View> {
    let row = |it: &Statistic| [it.name.clone(), it.value.to_string(), it.description.clone()].map(View::from).into();
    let statistics = executable.statistics.iter().filter(|it| words.are_in(&[&it.name, &it.description]));
    let table = grid(executable.name.clone(), &["Statistic", "Value", "Description"], statistics.collect(), row);
    let listing = |Listing { name, text, .. }: &Listing| {
        let code = text.clone().filter(|_| words.are_in(&[name]))?;
        Some(section(name.clone(), tags::pre().children(code)))
    };
    table.into_iter().chain(executable.listings.iter().filter_map(listing)).collect()
}
