//! The menu that saves a buffer's bytes or its table.

use js_sys::{Array, Uint8Array};
use rdc_session::queries::buffers::{Buffer, FileFormat, Records, Save};
use web_sys::Blob;

use super::provenance::Remarks;
use crate::{prelude::*, saving::full_name};

pub fn button(
    session: Session,
    remarks: Remarks,
    buffer: ReadSignal<Buffer>,
    records: impl Fn() -> Records + Copy + 'static,
) -> View {
    let item = move |label, format| {
        MenuItem::new(label, move || {
            let query = Save { records: records(), format, piece: 0 };
            session.attempt(save(session, remarks, query, buffer.get_clone().name));
        })
    };
    menu("Save", move || {
        vec![
            item("Bytes", FileFormat::Bytes).hint("The whole buffer"),
            item("CSV", FileFormat::Csv).hint("The table, with a column for each number"),
        ]
    })
}

/// The browser holds the pieces, because a buffer can be too large for the module's memory.
async fn save(session: Session, remarks: Remarks, mut query: Save, buffer_name: String) -> Result<()> {
    let pieces = Array::new();
    let mut caveats = Vec::new();
    let mut count = 1;
    while query.piece < count {
        let piece = session.ask_current(query.clone()).await?;
        let bytes = Array::of1(&Uint8Array::from(&piece.bytes[..]));
        pieces.push(&Blob::new_with_u8_array_sequence(&bytes).map_err(Failure::thrown)?.into());
        caveats.extend(piece.provenance.caveat().filter(|caveat| !caveats.contains(caveat)));
        count = piece.count;
        query.piece += 1;
    }
    let name = full_name(session, query.file_name(&buffer_name), query.format.extension());
    download_blob(&name, &Blob::new_with_blob_sequence(&pieces).map_err(Failure::thrown)?);
    remarks.set(&name, &caveats);
    Ok(())
}
