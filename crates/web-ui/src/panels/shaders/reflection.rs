//! What a shader declares, and what is bound to each declaration.

use rdc_session::queries::shaders::{Bound, Declaration, Declared, Member, RecordLayout};
use rdc_views::shader::Parameter;

use super::super::buffers;
use crate::prelude::*;

/// Of a longer table, only so many rows are made.
const ROWS: usize = 2000;

pub fn view(session: Session, resource: ResourceId, declared: &Declared) -> View {
    let own = ("Shader".to_owned(), resource_link(session, resource, declared.name.clone()));
    let about = declared.facts.iter().map(|fact| (fact.title.clone(), fact.value.clone().into()));
    let resource = |it: &Declaration| {
        let bound: Vec<_> = it.bound.iter().map(|bound| tags::div().children(link_to(session, bound)).into()).collect();
        let name = (it.name.clone(), (!it.is_used).then(|| View::from(txt("badge", "unused"))));
        vec![name.into(), it.type_name.clone().into(), it.slot.clone().into(), bound.into()]
    };
    let members = |it: &Declaration| {
        let cells = |Member { name, type_name, place }: &Member| [name, type_name, place].map(|it| it.clone().into());
        let rows = it.members.iter().map(|member| cells(member).into());
        grid((txt("block-name", it.name.clone()), " members"), &["Name", "Type", "Place"], rows)
    };
    let parts = (
        declared.notes.iter().map(|note| notice(note.clone())).collect::<Vec<_>>(),
        section("About", facts([own].into_iter().chain(about))),
        grid("Resources", &["Name", "Type", "Slot", "Bound"], declared.resources.iter().map(resource)),
        parameters("Inputs", &declared.inputs),
        parameters("Outputs", &declared.outputs),
        declared.resources.iter().take(ROWS).map(members).collect::<Vec<_>>(),
    );
    el("scroll reflection").children(parts).into()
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

fn parameters(title: &'static str, parameters: &[Parameter]) -> View {
    let row = |it: &Parameter| {
        let location = it.location.map(|location| location.to_string());
        let location = location.unwrap_or_else(|| if it.is_built_in { "built in" } else { "" }.into());
        [it.name.clone(), it.type_name.clone(), location].map(View::from).into()
    };
    grid(title, &["Name", "Type", "Location"], parameters.iter().map(row))
}

/// Nothing, if there are no rows.
fn grid(title: impl Into<View>, columns: &[&'static str], rows: impl ExactSizeIterator<Item = Vec<View>>) -> View {
    let left_out = rows.len().saturating_sub(ROWS);
    let row = |cells: Vec<View>| {
        tags::tr()
            .children(cells.into_iter().map(|cell| tags::td().children(cell).into()).collect::<Vec<View>>())
            .into()
    };
    let rows: Vec<View> = rows.take(ROWS).map(row).collect();
    if rows.is_empty() {
        return View::new();
    }
    let head: Vec<View> = columns.iter().map(|&column| tags::th().children(column).into()).collect();
    let table =
        tags::table().children((tags::thead().children(tags::tr().children(head)), tags::tbody().children(rows)));
    section(title, (table, (left_out > 0).then(|| notice(format!("{left_out} more are not listed.")))))
}
