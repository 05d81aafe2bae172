//! The chosen value in full: its numbers, its texels if it is a sample, and where it came from.

use rdc_protocol::explain::{EntryKind, Lookup, Spot, Texel};
use rdc_session::queries::resources::Names;
use rdc_views::debugger::swatch;

use super::{painting, position::Position, value};
use crate::{
    panels::{history, shaders, textures},
    prelude::*,
};

pub fn view(position: Position, index: u32, roots: &[u32]) -> View {
    let execution = position.execution();
    let entry = execution.entry(index);
    let paint = entry.site.filter(|_| position.is_fragment()).map(|site| {
        let paint = button("Paint", move || painting::show(position, site)).attr("data-key", "p");
        View::from(paint.title("Show its value in every fragment of the draw (p)"))
    });
    let heading = el("heading").children((
        txt("name mono", printable(&entry.name)),
        txt("badge", value::kind_name(entry.kind)),
        el("grow"),
        paint,
        dismiss_button(move || position.forget_value()),
    ));
    let numbers =
        el("exact mono").children((shaders::swatch(value::colour_of(position, entry)), value::exact(&entry.value)));
    let lookup = entry.lookup.as_deref().map(|it| lookup(position.session, it));

    let of_kind = |title, kind| {
        value::list(position, title, roots.iter().copied().filter(|&root| execution.entry(root).kind == kind).collect())
    };
    let is_literal = entry.from.is_empty() && matches!(entry.kind, EntryKind::Variable | EntryKind::Output);
    let origins = (
        is_literal.then(|| View::from(el("hint muted").children("No other value went into it."))),
        value::list(position, "Computed from", entry.from.clone()),
        of_kind("Samples behind it", EntryKind::Texture),
        of_kind("Loads behind it", EntryKind::Load),
        of_kind("Inputs behind it", EntryKind::Input),
        of_kind("Constants behind it", EntryKind::Constant),
    );
    el("inspector").children((el("section").children((heading, numbers, lookup)), origins)).into()
}

fn lookup(session: Session, lookup: &Lookup) -> View {
    let texture = match lookup.texture {
        Some(id) => session.query(move || Names { ids: vec![id] }).view(move |names| {
            link(names.concat(), move || session.select_resource(id, Panel::Textures)).title("Show in Textures")
        }),
        None => txt("warn", "Nothing is bound").into(),
    };
    let numbers = |numbers: &[_]| View::from(txt("mono", value::exact(numbers)));
    let known =
        [("Texture", texture), ("Coordinates", numbers(&lookup.coordinates)), ("Mip", numbers(&[lookup.level]))];
    let compared = lookup.reference.map(|reference| ("Compared with", numbers(&[reference])));
    let titles = ["Texel", "Weight", "Value", ""].map(|title| View::from(tags::th().children(title)));
    let rows: Vec<_> = lookup.texels.iter().map(|it| texel(session, it)).collect();
    let texels = (!rows.is_empty()).then(|| {
        let parts = (tags::thead().children(tags::tr().children(Vec::from(titles))), tags::tbody().children(rows));
        View::from(tags::table().class("texels").attr("aria-label", "Texels").children(parts))
    });
    (facts(known.into_iter().chain(compared)), texels).into()
}

fn texel(session: Session, &Texel { spot, weight, ref value }: &Texel) -> View {
    let Spot { image, pixel: [x, y], .. } = spot;
    let parts =
        [("mip", Some(image.mip)), ("layer", Some(image.layer))].map(|(name, at)| (name, at.filter(|&at| at > 0)));
    let parts = parts.into_iter().chain([("sample", image.sample)]);
    let part: String = parts.filter_map(|(name, at)| Some(format!(" {name} {}", at?))).collect();
    let cells: [View; 4] = [
        (link(format!("{x}, {y}"), move || show_texel(session, spot)).title("Show in Textures"), txt("muted", part))
            .into(),
        txt("mono", format!("{weight:.3}")).into(),
        tags::span().class("mono").children(value::rounded(value, swatch("", value, true))).into(),
        link("History", move || history::open(session, spot)).title("What wrote this texel").into(),
    ];
    tags::tr().children(Vec::from(cells.map(|cell| View::from(tags::td().children(cell))))).into()
}

/// There is one pin, so the fragment gives it up until Back.
fn show_texel(session: Session, Spot { image, pixel: [x, y], .. }: Spot) {
    session.go(|place| {
        textures::hold_image(session, image);
        ImageView::pin_of(session).set(Some(Pixel { x, y }));
        place.panel = Panel::Textures;
    });
}
