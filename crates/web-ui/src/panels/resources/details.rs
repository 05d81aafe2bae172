//! One resource: what it is, what made it, and the events that use it.

use rdc_session::queries::{
    Named,
    resources::{Describe, Description, Held},
};

use super::uses;
use crate::{
    panels::{
        buffers,
        notes::{self, Topic},
    },
    prelude::*,
};

pub fn view(session: Session, id: ResourceId) -> View {
    let about = session.query(move || Describe { id }).view(move |description| about(session, &description));
    split("resource", Axis::Row, 0.42, el("scroll resource").children(about), uses::view(session, id))
}

fn about(session: Session, description: &Description) -> View {
    let Description { row, created_by, creation_arguments, parent, children, more_children, is_memory, holds, .. } =
        description;
    let linked = |Named { id, name }: &Named| resource_link(session, *id, name.clone());
    let size = |bytes| format!("{} ({} bytes)", text::bytes(bytes), text::count(bytes)).into();
    let creation = (chunk_link(session, row.chunk, created_by.clone()), txt("muted", format!(" {creation_arguments}")));
    let more = (*more_children > 0).then(|| View::from(txt("muted", format!("and {more_children} more"))));
    let children = (!children.is_empty())
        .then(|| el("children").children((children.iter().map(linked).collect::<Vec<_>>(), more)));
    let open = holds.map(|held| {
        let open = match held {
            Held::Texture(id) => link("Show in Textures", move || session.select_resource(id, Panel::Textures)),
            Held::Buffer(id) => link("Show in Buffers", move || buffers::show(session, id, "", 0)),
            Held::Shader(id) => link("Show in Shaders", move || session.select_resource(id, Panel::Shaders)),
        };
        open.class("open").into()
    });
    let known: [(_, Option<View>); 8] = [
        ("Kind", Some(format!("{}, ID {}", row.kind, row.id).into())),
        ("Format", row.format.clone().map(View::from)),
        ("Shape", row.shape.clone().map(View::from)),
        ("Size", row.bytes.map(size)),
        ("Part of", parent.as_ref().map(linked)),
        (if *is_memory { "Holds" } else { "Views" }, children.map(View::from)),
        ("Created by", Some(creation.into())),
        ("Contents", open),
    ];
    let id = row.id;
    let marks = notes::controls(session, move || Some(Topic::Resource(id)));
    section(
        (txt("name", printable(&row.name)), marks),
        facts(known.into_iter().filter_map(|(name, value)| Some((name, value?)))),
    )
}
