//! A chunk's bytes, header and all, with those of one field marked.

use std::ops::Range;

use rdc_session::queries::{
    call::{Bytes, Call, Excerpt},
    events::Subject,
};

use crate::prelude::*;

/// What a row takes beside its bytes, and for each byte, in pixels.
const MARGIN_WIDTH: f64 = 100.0;
const BYTE_WIDTH: f64 = 28.0;

pub(super) fn view(
    session: Session,
    subject: ReadSignal<Subject>,
    call: Loaded<Call>,
    marked: ReadSignal<Range<u64>>,
) -> View {
    let pane = create_node_ref();
    let size = watch_size(pane);
    let width = create_selector(move || if size.get().0 < MARGIN_WIDTH + 16.0 * BYTE_WIDTH { 8 } else { 16_u64 });
    let chunk = create_selector(move || call.get().map_or(0..0, |call| call.bytes.clone()));
    let list =
        List::new(move || chunk.with(|chunk| chunk.end.saturating_sub(chunk.start)).div_ceil(width.get()) as u32);
    let list = list.keep_place(session.setting("event.byte_row", 0));
    let wanted = list.wanted();
    let rows = Window(load(move || {
        let (rows, width) = (wanted.get_clone(), width.get());
        let range = u64::from(rows.start) * width..u64::from(rows.end) * width;
        let answer = session.ask(Bytes { subject: subject.get(), range });
        async move {
            let Excerpt { offset, bytes } = answer.await?;
            let lines = (offset..).step_by(width as usize).zip(bytes.chunks(width as usize).map(Vec::from));
            Ok((rows.start, lines.collect()))
        }
    }));
    create_effect(move || {
        let marked = marked.get_clone();
        if !marked.is_empty() {
            list.reveal((marked.start.saturating_sub(chunk.with(|chunk| chunk.start)) / width.get()) as u32);
        }
    });
    let row = move |index| {
        rows.get(index).map(|(offset, bytes)| line(offset, &bytes, width.get() as usize, marked.get_clone()))
    };
    let fault = move || rows.0.outcome.get_clone()?.err().map(|cause| failure(&cause));
    el("hex stack")
        .r#ref(pane)
        .children((el("title").children("Bytes"), rows.0.marking(list.view("Bytes", row)), fault))
        .into()
}

fn line(offset: u64, bytes: &[u8], width: usize, marked: Range<u64>) -> View {
    let [start, end] =
        [marked.start, marked.end].map(|edge| edge.saturating_sub(offset).min(bytes.len() as u64) as usize);
    let parts = |spell: fn(&u8) -> String| {
        let [before, within, after] =
            [0..start, start..end, end..bytes.len()].map(|part| bytes[part].iter().map(spell).collect::<String>());
        (before, (start < end).then(|| View::from(tags::mark().children(within))), after)
    };
    let digits = parts(|byte| format!("{byte:02x} "));
    let letters = parts(|&byte| if byte.is_ascii_graphic() { byte.into() } else { '·' }.to_string());
    let padding = "   ".repeat(width.saturating_sub(bytes.len())) + " ";
    (
        txt("muted", format!("{offset:08x}  ")),
        tags::span().children((digits, padding)),
        tags::span().class("muted").children(letters),
    )
        .into()
}
