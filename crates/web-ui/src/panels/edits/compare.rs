//! The edited picture and the original in one viewer: either alone, wiped, or as their difference.

use rdc_protocol::{Command, Reply, edits};
use rdc_views::diff::{Developed, TargetImage};

use crate::{panels::diff::value_line, prelude::*, sidecar::unexpected};

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Mode {
    Original,
    Edited,
    Wipe,
    Difference,
}

/// The original comes first in each pair.
struct Compared {
    images: [TargetImage; 2],
    pictures: [Rc<Picture>; 2],
    difference: Option<Rc<Picture>>,
}

const NAMES: [&str; 2] = ["Original", "Edited"];

pub fn view(session: Session) -> View {
    let mode = session.setting("edits.mode", Mode::Wipe);
    let is_at_event = session.setting("edits.at_event", false);
    let eid =
        create_selector(move || if is_at_event.get() { session.eid.get() } else { session.extent.get().last_eid });
    let compared = compare(session, eid);

    let first = move || {
        let compared = compared.get()?;
        let difference = compared.difference.as_ref().filter(|_| mode.get() == Mode::Difference);
        Some(difference.unwrap_or(&compared.pictures[usize::from(mode.get() == Mode::Edited)]).clone())
    };
    let second = move || Some(compared.get().filter(|_| mode.get() == Mode::Wipe)?.pictures[1].clone());
    let image = ImageView::new(session, "edits", first).with_wipe(second, session.setting("edits.wipe", 0.5));
    let image = image.view(move |pixel| compared.get().map(|compared| compared.values(pixel)).into(), ());

    let modes =
        [(Mode::Original, NAMES[0]), (Mode::Edited, NAMES[1]), (Mode::Wipe, "Wipe"), (Mode::Difference, "Difference")];
    let flip = move || mode.set(if mode.get() == Mode::Edited { Mode::Original } else { Mode::Edited });
    let toolbar = el("toolbar").children((
        tabs(modes.map(|(mode, name)| (mode, name.into())).into(), mode),
        button("Flip", flip).attr("data-key", "v").title("Show the other picture (v)"),
        choice("Picture", vec![(false, "The frame".into()), (true, "The selected event".into())], is_at_event),
    ));
    let legend =
        el("legend muted").children(move || compared.get().map(|it| it.legend(mode.get())).unwrap_or_default());
    let image = image.bool_attr("hidden", move || compared.get().is_none());
    (toolbar, compared.failure(), compared.marking((legend, image))).into()
}

fn compare(session: Session, eid: ReadSignal<Eid>) -> Loaded<Compared> {
    let replay = session.replay;
    // No edit changes the original, so it is read once for each event and replay.
    let original = create_signal(None::<TargetImage>);
    create_effect(on(replay.status, move || original.set(None)));
    load(move || {
        let eid = eid.get();
        let edited = replay.ask(Command::Texture { eid, of: None });
        async move {
            let edited = image(1, eid, edited.await?)?;
            let of = edited.texels.of;
            let before = match original.get_clone_untracked().filter(|it| it.eid == eid && it.texels.of == of) {
                Some(known) => known,
                None => {
                    let command = Command::Edits(edits::Command::Original { eid, of: Some(of) });
                    image(0, eid, untrack(|| replay.ask(command)).await?)?
                }
            };
            original.set(Some(before.clone()));
            let images = [before, edited];
            let Developed { pictures, difference, .. } = Developed::of(&images)?;
            let layer = |picture| Rc::new(Picture::from(picture));
            Ok(Compared { images, pictures: pictures.map(layer), difference: difference.map(layer) })
        }
    })
}

fn image(side: usize, eid: Eid, (reply, bytes): (Reply, Vec<u8>)) -> Result<TargetImage> {
    match reply {
        Reply::Texels(texels) => Ok(TargetImage::new(side, eid, texels, bytes)),
        other => Err(unexpected(&other)),
    }
}

impl Compared {
    fn legend(&self, mode: Mode) -> String {
        let [original, edited] = &self.images;
        let shown = match mode {
            _ if original.bytes == edited.bytes => "The edits change no pixel",
            Mode::Original => "The original",
            Mode::Edited => "The edited picture",
            Mode::Wipe => "The original to the left of the bar, and the edited picture to its right",
            Mode::Difference => "The edited picture in grey, and what differs in magenta",
        };
        format!("{shown}, after event {}", edited.eid)
    }

    /// A pixel's exact value in both pictures.
    fn values(&self, pixel: Pixel) -> View {
        let line = |side: usize| value_line(NAMES[side], &self.images, side, &self.pictures[side], pixel);
        (line(0), line(1)).into()
    }
}
