//! Has shaders sample something else in a texture's place.

use rdc_protocol::edits::{Change, Substitute};
use rdc_views::edits::MOST_BYTES;
use web_sys::{File, HtmlElement};

use crate::{app::file_button, panels::edits::Edits, prelude::*, worker::read_file};

/// A file of edits holds it in base64.
const MOST_FILE_BYTES: u64 = MOST_BYTES / 4 * 3;

/// `texture` is tracked.
pub fn replace_button(session: Session, texture: impl Fn() -> Option<ResourceId> + 'static) -> View {
    let (edits, texture) = (Edits::of(session), create_selector(texture));
    let chooser = create_node_ref();
    let chosen =
        move |file: File| texture.get().into_iter().for_each(|it| session.attempt(use_file(edits, it, file.clone())));
    let items = move || {
        let Some(texture) = texture.get() else { return Vec::new() };
        let item = |label, with: Substitute| MenuItem::new(label, move || replace(edits, texture, with.clone()));
        let restore = entry_of(edits, texture).map(|id| MenuItem::new("Stop replacing it", move || edits.remove(id)));
        let items = [
            item("With a checker", Substitute::Checker).hint("Shows how it is mapped"),
            item("With a colour for each mip", Substitute::MipColours).hint("Shows which mips are sampled"),
            item("With white", Substitute::Colour([255; 4])),
            item("With black", Substitute::Colour([0, 0, 0, 255])),
            MenuItem::new("With a file…", move || chooser.get().unchecked_into::<HtmlElement>().click())
                .hint("A PNG or a JPEG"),
        ];
        items.into_iter().chain(restore).collect()
    };
    let badge = move || {
        let id = entry_of(edits, texture.get()?)?;
        edits.applier.effect(id)?;
        let title = "Shaders sample something else in its place. The texture itself stays as it is";
        Some(View::from(txt("badge edit-mark", "replaced").title(title)))
    };
    let chooser = file_button("", chosen).r#ref(chooser).class("substitute").bool_attr("hidden", true);
    (badge, menu_if("Replace", move || texture.get().is_some(), move || untrack(items)), chooser).into()
}

fn entry_of(edits: Edits, id: ResourceId) -> Option<u32> {
    edits.find(|change| matches!(change, Change::Texture { texture, .. } if *texture == id)).map(|entry| entry.id)
}

fn replace(edits: Edits, texture: ResourceId, with: Substitute) {
    edits.put(entry_of(edits, texture), Change::Texture { texture, with });
}

async fn use_file(edits: Edits, texture: ResourceId, file: File) -> Result<()> {
    let (name, size) = (file.name(), file.size() as u64);
    if size > MOST_FILE_BYTES {
        return Err(format!("{name} is larger than the {} that an edit can hold", text::bytes(MOST_FILE_BYTES)).into());
    }
    replace(edits, texture, Substitute::File { name, bytes: read_file(&file, 0, size).await? });
    Ok(())
}
