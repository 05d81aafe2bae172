//! The menu that saves the draw on show.

use rdc_session::{At, queries::mesh::Save};
use rdc_views::mesh::FileFormat;

use super::{Remarks, Shown};
use crate::{prelude::*, saving};

pub fn button(shown: Shown, remarks: Remarks) -> View {
    let item = move |label: String, format, instance| {
        MenuItem::new(label, move || {
            let attributes = shown.draw.get_clone().map(|draw| draw.attributes).unwrap_or_default();
            let position = shown.chosen_position.get_clone().filter(|name| attributes.contains(name));
            let query = Save { at: At::event(shown.eid.get()), format, position, instance };
            shown.session.attempt(save(shown.session, remarks, query));
        })
    };
    let items = move || {
        let formats = [
            (FileFormat::Glb, "glTF", "One .glb, with every attribute"),
            (FileFormat::Obj, "OBJ", "Positions, normals, texture coordinates and colours"),
            (FileFormat::Csv, "CSV", "The table, with exact values"),
        ];
        let one = formats.map(|(format, name, hint)| item(name.into(), format, Some(shown.instance())).hint(hint));
        let all = formats.map(|(format, name, _)| item(format!("{name}, all instances"), format, None));
        one.into_iter().chain(all.into_iter().filter(|_| shown.instances() > 1)).collect()
    };
    menu_if("Save", move || shown.draw.with(Option::is_some), items)
}

async fn save(session: Session, remarks: Remarks, query: Save) -> Result<()> {
    let name = saving::full_name(session, query.file_name(), query.format.extension());
    let saved = session.ask_current(query).await?;
    let notes = saved.notes();
    let bytes = saved.file.map_err(|cause| format!("the mesh was not saved. {}", text::printable(&cause)))?;
    download(&name, &bytes);
    remarks.set(&name, &notes);
    Ok(())
}
