//! Links from a problem to where it can be seen. Back returns from each.

use rdc_protocol::problems::{self, Evidence, Link};

use crate::{
    panels::{history, shaders},
    prelude::*,
};

/// `eid` is the problem's event, or 0 if it has none.
pub fn link_to(session: Session, eid: Eid, Evidence { label, link: target }: &Evidence) -> View {
    let target = target.clone();
    link(printable(label), move || follow(session, eid, &target)).into()
}

fn follow(session: Session, eid: Eid, target: &Link) {
    let show = |panel, eid: Eid, prepare: &dyn Fn()| {
        session.go_to(panel, |place| {
            prepare();
            if eid != 0 {
                place.select(eid);
            }
        });
    };
    match *target {
        Link::Event { eid } | Link::Call { eid: Some(eid), .. } => show(Panel::Event, eid, &|| ()),
        Link::Call { chunk, .. } => session.select_chunk(chunk),
        Link::Panel { panel: problems::Panel::Mesh } => show(Panel::Mesh, eid, &|| ()),
        Link::Panel { panel: problems::Panel::Textures } => show(Panel::Textures, eid, &|| ()),
        Link::Resource { resource } => {
            let chosen = session.resource_in(Panel::Resources);
            show(Panel::Resources, eid, &|| chosen.set(Some(resource)));
        }
        Link::Shader { resource, stage, .. } => {
            show(Panel::Shaders, eid, &|| shaders::point_at(session, stage, Some(resource), ""));
        }
        Link::Constant { stage, ref name, .. } => {
            // The filter matches one name, and no path.
            let member = name.split(['[', '.']).next().unwrap_or_default();
            show(Panel::Shaders, eid, &|| shaders::point_at(session, stage, None, member));
        }
        Link::Pixel(spot) => history::open(session, spot),
        _ => show(Panel::State, eid, &|| ()),
    }
}
