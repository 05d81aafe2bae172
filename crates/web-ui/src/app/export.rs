//! The dialog that downloads the same exports as `rdscope export`.

use rdc_session::queries::export::{Caveats, Export};
use rdc_views::export::{Filter, Format};

use crate::{
    prelude::*,
    saving::{FileName, full_name},
    worker::{FileHandle, FileWriter, with_session},
};

/// Writes an export into a file of the browser's, because it can be too large for the module's memory.
#[derive(Serialize, Deserialize)]
pub struct ExportFile(Export);

#[derive(Clone, Serialize, Deserialize)]
pub struct Written {
    file: FileHandle,
    caveats: Caveats,
}

impl Job for ExportFile {
    const NAME: &str = "export_file";
    type Answer = Written;

    async fn run(self) -> Result<Written> {
        let mut file = FileWriter::default();
        let caveats = with_session(|session| match self.0.why_empty(session) {
            Some(reason) => Err(format!("nothing to export, as {reason}").into()),
            None => Ok(self.0.write(session, file.out())?),
        })?;
        Ok(Written { file: file.finish("export")?, caveats })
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
        let name = file_name(&filter);
        let report = move |at| progress.set(Some(at));
        let written = session.worker().run_with_progress(ExportFile(Export { format, filter }), report).await?;
        let extension = if format == Format::Xml { "xml" } else { "json" };
        download_blob(&full_name(session, name, extension), &written.file.0);
        Ok(written)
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
        (_, Some(Ok(written))) => verdict(&written),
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

fn verdict(Written { file, caveats }: &Written) -> View {
    if caveats.faulty_chunks > 0 {
        notice(format!("Chunks that did not decode whole, and carry their fault: {}", caveats.faulty_chunks))
    } else if let Some(eid) = caveats.provisional_after {
        notice(format!("IDs after event {eid} are provisional, so with replay this range may hold other calls."))
    } else {
        txt("muted", format!("Wrote {}", text::bytes(file.0.size() as u64))).into()
    }
}

fn filter(first: &str, last: &str, names: &str) -> Result<Filter> {
    let bound = |typed: &str| (!typed.trim().is_empty()).then(|| text::parse_eid(typed)).transpose();
    let events = match (bound(first)?, bound(last)?) {
        (None, None) => None,
        (Some(first), Some(last)) if first > last => return Err("the first event comes after the last".into()),
        (first, last) => Some(first.unwrap_or(1)..=last.unwrap_or(Eid::MAX)),
    };
    Ok(Filter { events, names: names.split([',', ' ']).filter(|name| !name.is_empty()).map(String::from).collect() })
}

/// `eid100-to250-draw`, after the capture's name.
fn file_name(Filter { events, names }: &Filter) -> FileName {
    let name = match events.clone().map(|events| events.into_inner()) {
        None => FileName::new(),
        Some((first, last)) if first == last => FileName::new().event(first),
        Some((first, Eid::MAX)) => FileName::new().event(first).part("on"),
        Some((first, last)) => FileName::new().event(first).part(&format!("to{last}")),
    };
    name.part(&names.join(" "))
}
