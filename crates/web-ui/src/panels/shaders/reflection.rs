//! What a shader declares, and what is bound to each declaration.

use rdc_session::queries::shaders::{Bound, Declaration, Declared, Member, RecordLayout};
use rdc_views::shader::Parameter;

use crate::{panels::buffers, prelude::*};

/// Of a longer table, only so many rows are made.
const ROWS: usize = 2000;

pub fn view(session: Session, resource: ResourceId, declared: &Declared, filter: &str) -> View {
    let words = text::Words::of(filter);
    let mut sections = Vec::from_iter(about(session, resource, declared, &words));
    sections.extend(resources(session, &declared.resources, &words));
    sections.extend(parameters("Inputs", &declared.inputs, &words));
    sections.extend(parameters("Outputs", &declared.outputs, &words));
    sections.extend(declared.resources.iter().take(ROWS).filter_map(|it| members(it, &words)));
    if sections.is_empty() {
        return empty(format!("Nothing that the shader declares matches “{}”.", filter.trim()));
    }
    (declared.notes.iter().map(|note| notice(note.clone())).collect::<Vec<_>>(), sections).into()
}

fn about(session: Session, resource: ResourceId, declared: &Declared, words: &text::Words) -> Option<View> {
    const TITLE: &str = "About";
    let own = || ("Shader".to_owned(), resource_link(session, resource, declared.name.clone()));
    let mut shown = Vec::from_iter(words.are_in(&[TITLE, "Shader", &declared.name]).then(own));
    let matching = declared.facts.iter().filter(|fact| words.are_in(&[TITLE, &fact.title, &fact.value]));
    shown.extend(matching.map(|fact| (fact.title.clone(), fact.value.clone().into())));
    (!shown.is_empty()).then(|| section(TITLE, facts(shown)))
}

fn resources(session: Session, resources: &[Declaration], words: &text::Words) -> Option<View> {
    const TITLE: &str = "Resources";
    let matches = |it: &&Declaration| {
        let mut texts = vec![TITLE, &it.name, &it.type_name, &it.slot, if it.is_used { "" } else { "unused" }];
        texts.extend(it.bound.iter().map(|bound| &*bound.resource.name));
        words.are_in(&texts)
    };
    let row = |it: &Declaration| {
        let bound: Vec<_> = it.bound.iter().map(|bound| tags::div().children(link_to(session, bound)).into()).collect();
        let name = (it.name.clone(), (!it.is_used).then(|| View::from(txt("badge", "unused"))));
        vec![name.into(), it.type_name.clone().into(), it.slot.clone().into(), bound.into()]
    };
    grid(TITLE, &["Name", "Type", "Slot", "Bound"], resources.iter().filter(matches).collect(), row)
}

fn members(block: &Declaration, words: &text::Words) -> Option<View> {
    let matches = |it: &&Member| words.are_in(&[&block.name, "members", &it.name, &it.type_name, &it.place]);
    let row = |Member { name, type_name, place }: &Member| [name, type_name, place].map(|it| it.clone().into()).into();
    let title = (txt("block-name", block.name.clone()), " members");
    grid(title, &["Name", "Type", "Place"], block.members.iter().filter(matches).collect(), row)
}

fn link_to(session: Session, bound: &Bound) -> View {
    let resource = bound.resource.id;
    let records = bound.records.clone();
    let follow = move || match &records {
        Some(RecordLayout { layout, offset }) => buffers::show(session, resource, layout, *offset),
        None => session.select_resource(resource, Panel::Textures),
    };
    link(bound.resource.name.clone(), follow).into()
}

fn parameters(title: &'static str, parameters: &[Parameter], words: &text::Words) -> Option<View> {
    let row = |it: &Parameter| {
        let location = it.location.map(|location| location.to_string());
        let location = location.unwrap_or_else(|| if it.is_built_in { "built in" } else { "" }.into());
        [it.name.clone(), it.type_name.clone(), location].map(View::from).into()
    };
    let matching = parameters.iter().filter(|it| words.are_in(&[title, &it.name, &it.type_name]));
    grid(title, &["Name", "Type", "Location"], matching.collect(), row)
}

/// `None` if there are no rows.
pub(super) fn grid<T>(
    title: impl Into<View>,
    columns: &[&'static str],
    items: Vec<T>,
    cells: impl Fn(T) -> Vec<View>,
) -> Option<View> {
    if items.is_empty() {
        return None;
    }
    let left_out = items.len().saturating_sub(ROWS);
    let row = |item| {
        let cells: Vec<View> = cells(item).into_iter().map(|cell| tags::td().children(cell).into()).collect();
        tags::tr().children(cells).into()
    };
    let rows: Vec<View> = items.into_iter().take(ROWS).map(row).collect();
    let head: Vec<View> = columns.iter().map(|&column| tags::th().children(column).into()).collect();
    let table =
        tags::table().children((tags::thead().children(tags::tr().children(head)), tags::tbody().children(rows)));
    Some(section(title, (table, (left_out > 0).then(|| notice(format!("{left_out} more are not listed."))))))
}
