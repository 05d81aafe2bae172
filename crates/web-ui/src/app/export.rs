//! The dialog that downloads the same exports as `rdscope export`.

use std::io::{self, Write};

use js_sys::{Array, Uint8Array};
use rdc_views::export::{self, Filter, Format};
use web_sys::{Blob, File};

use crate::{
    prelude::*,
    worker::{FileHandle, report},
};

pub fn register(registry: &mut Registry) {
    registry.query::<Export>();
}

#[derive(Serialize, Deserialize)]
struct Export {
    format: Format,
    filter: Filter,
}

impl Query for Export {
    /// With the number of chunks that did not decode whole.
    type Answer = (FileHandle, u32);

    fn answer(self, open: &Open) -> Result<Self::Answer> {
        let mut out = io::BufWriter::with_capacity(8 << 20, Blobs(Array::new()));
        let faults = export::write(open.capture, &open.readbacks, self.format, &self.filter, &mut out, &mut report)?;
        let file = File::new_with_blob_sequence(&out.into_inner()?.0, "export").map_err(Failure::thrown)?;
        Ok((FileHandle(file), faults))
    }
}

/// Bytes handed to the browser, which can keep them on disk.
struct Blobs(Array);

impl Write for Blobs {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let blob = Blob::new_with_u8_array_sequence(&Array::of1(&Uint8Array::from(bytes)));
        self.0.push(&blob.map_err(|error| io::Error::other(Failure::thrown(error).0))?.into());
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn view(session: Session) -> View {
    let is_open = create_signal(false);
    (button("Export…", move || is_open.set(true)), dialog("Export the chunks", is_open, move || form(session))).into()
}

fn form(session: Session) -> View {
    let (format, [first, last, names]) = (create_signal(Format::Xml), [(); 3].map(|()| create_signal(String::new())));
    let (progress, is_running, outcome) = (create_signal(None), create_signal(false), create_signal(None));
    on_cleanup(move || {
        if is_running.get_untracked() && session.place.is_alive() {
            session.worker().interrupt();
        }
    });
    let export = move || async move {
        let (format, filter) = (format.get(), filter(&first.get_clone(), &last.get_clone(), &names.get_clone())?);
        let report = move |at| progress.set(Some(at));
        let (FileHandle(file), faults) = session.worker().ask_with_progress(Export { format, filter }, report).await?;
        let name = session.file.with(File::name);
        let extension = if format == Format::Xml { "xml" } else { "json" };
        download_blob(&format!("{}.{extension}", name.strip_suffix(".rdc").unwrap_or(&name)), &file);
        Ok((file.size() as u64, faults))
    };
    let start = move || {
        is_running.set(true);
        spawn_local_scoped(async move {
            outcome.set(Some(export().await));
            is_running.set(false);
        });
    };
    let status = move || match (is_running.get(), outcome.get_clone()) {
        (true, _) => progress_bar(*progress),
        (_, Some(Err(cause))) => failure(&cause),
        (_, Some(Ok((size, 0)))) => txt("muted", format!("Wrote {}", text::bytes(size))).into(),
        (_, Some(Ok((_, faults)))) => {
            notice(format!("Chunks that did not decode whole, and carry their fault: {faults}"))
        }
        (_, None) => View::new(),
    };
    let formats = vec![(Format::Xml, "XML, as RenderDoc's".into()), (Format::Json, "JSON".into())];
    let fields = facts([
        ("Format", tabs(formats, format)),
        ("Events", (search_box("First", first), " to ", search_box("Last", last)).into()),
        ("Calls", search_box("Parts of names, such as Draw, Dispatch", names).class("wide").into()),
    ]);
    let go = button("Download", start).class("primary").disabled(move || is_running.get());
    (fields, tags::footer().children((el("grow").children(status), go))).into()
}

fn filter(first: &str, last: &str, names: &str) -> Result<Filter> {
    let bound = |text: &str| {
        let text = Some(text.trim()).filter(|text| !text.is_empty());
        text.map(|text| text.parse::<Eid>().map_err(|_| format!("\"{text}\" is not an event ID"))).transpose()
    };
    let events = match (bound(first)?, bound(last)?) {
        (None, None) => None,
        (Some(first), Some(last)) if first > last => return Err("the first event comes after the last".into()),
        (first, last) => Some(first.unwrap_or(1)..=last.unwrap_or(Eid::MAX)),
    };
    Ok(Filter { events, names: names.split([',', ' ']).filter(|name| !name.is_empty()).map(String::from).collect() })
}
