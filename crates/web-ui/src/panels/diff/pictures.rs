//! The two pictures in one viewer: either alone, wiped, or as their difference.

use rdc_protocol::explain::Spot;
use rdc_views::diff::TargetImage;

use super::{
    choices::{Choices, Mode, Subject},
    crossing::{LETTERS, badge},
    layers::Shown,
    pair::Findings,
    replays::Replays,
};
use crate::{
    jobs::{self, textures::EncodePng},
    panels::history,
    prelude::*,
    saving::{self, FileName},
};

pub fn view(session: Session, replays: Replays, findings: &Findings) -> View {
    let (choices, sides) = (Choices::of(session), findings.basis.sides);
    View::from_dynamic(move || {
        let Some(replayed) = replays.replayed.get_clone() else { return empty("Pictures come from replay.") };
        let subjects = vec![(Subject::Frame, "Frame".into()), (Subject::Divergence, "First divergence".into())];
        let subjects =
            replayed.pictures.diverged.is_some().then(|| untrack(|| choice("Target", subjects, choices.subject)));
        let shown = Shown::of(replayed, choices.subject.get());
        untrack(|| match shown {
            Ok(shown) => viewer(session, sides, shown, subjects.into()),
            Err(cause) => (el("toolbar").children(subjects), failure(&cause)).into(),
        })
    })
}

fn viewer(session: Session, sides: [Session; 2], shown: Shown, subjects: View) -> View {
    let choices = Choices::of(session);
    let shown = *create_signal(shown);
    let mode = create_selector(move || shown.get_clone().mode(choices.mode.get()));
    let first = move || Some(shown.get_clone().picture(mode.get()));
    let second = move || (mode.get() == Mode::Wipe).then(|| shown.get_clone().picture(Mode::B));
    // A history is of the capture that is on show.
    let inspector = move || {
        let shown = shown.get_clone();
        let own = shown.images().iter().rfind(|image| sides[image.side] == session)?;
        let (eid, image) = (own.eid, own.texels.of);
        Some(move |Pixel { x, y }| history::open_beside(session, Spot { eid, image, pixel: [x, y] }, Panel::Diff))
    };
    let image = ImageView::new(session, "diff", first).with_wipe(second, choices.wipe).with_history(inspector);

    let flip = button("Flip", move || choices.mode.set(if mode.get() == Mode::B { Mode::A } else { Mode::B }));
    let flip = flip.attr("data-key", "v").title("Show the other picture (v)");
    let save = menu("Save", move || save_items(sides, &shown.get_clone()));
    let toolbar = el("toolbar").children((modes(&shown.get_clone(), mode, choices), flip, subjects, el("grow"), save));
    let legend = el("legend").children(move || legend(&shown.get_clone(), mode.get()));
    (toolbar, legend, image.view(move |pixel| values(&shown.get_clone(), pixel), ())).into()
}

fn modes(shown: &Shown, mode: ReadSignal<Mode>, choices: Choices) -> View {
    let [first, second] = shown.names();
    let all = [(Mode::A, first), (Mode::B, second), (Mode::Wipe, "Wipe"), (Mode::Difference, "Difference")];
    let tab = |(own, name): (Mode, &'static str)| -> View {
        let tab = button(name, move || choices.mode.set(own)).attr("role", "tab").disabled(shown.mode(own) != own);
        tab.flag("aria-selected", move || mode.get() == own).into()
    };
    el("segments modes").attr("role", "tablist").children(Vec::from(all.map(tab))).into()
}

/// Says what is on show, on the side of the view where it is.
fn legend(shown: &Shown, mode: Mode) -> View {
    let [first, second] = [0, 1].map(|index| {
        let image = &shown.images()[index];
        let title = description(image, shown.layers.range);
        let label = (badge(image.side), txt("muted", format!("after event {}, {title}", image.eid)));
        View::from(el("of-side").title(title).children(label))
    });
    match mode {
        Mode::A => first,
        Mode::B => second,
        Mode::Wipe => (first, second).into(),
        Mode::Difference => txt("muted", format!("{} in grey, and what differs in magenta", shown.names()[1])).into(),
    }
}

fn description(image: &TargetImage, range: Option<[f64; 2]>) -> String {
    let format = image.surface().map(|surface| surface.format.to_string()).unwrap_or_default();
    let range = range.map(|[black, white]| format!(", from {} to {}", black as f32, white as f32));
    format!("{} × {} {format}{}", image.texels.width, image.texels.height, range.unwrap_or_default())
}

/// A pixel's exact value in both pictures.
fn values(shown: &Shown, pixel: Pixel) -> View {
    let line = |side: usize| value_line(shown.names()[side], shown.images(), side, &shown.layers.pictures[side], pixel);
    (line(0), line(1)).into()
}

/// A pixel's exact value in one of two images, marked if the other's differs. `picture` shows that image.
pub fn value_line(name: &'static str, images: &[TargetImage; 2], side: usize, picture: &Picture, pixel: Pixel) -> View {
    let texels = images.each_ref().map(|image| {
        let texel = image.surface()?.texel(pixel.x, pixel.y)?;
        Result::Ok(texel)
    });
    let text = match &texels[side] {
        Ok(texel) if texel.is_empty() => "outside the picture".into(),
        Ok(texel) => texel.iter().map(|(_, value)| value.to_string()).collect::<Vec<_>>().join(", "),
        Err(Failure(cause)) => cause.clone(),
    };
    let class = if texels[0] == texels[1] { "mono" } else { "mono changed" };
    el("value").children((txt("muted", name), " ", pixel_swatch(picture, pixel), txt(class, text))).into()
}

fn save_items(sides: [Session; 2], shown: &Shown) -> Vec<MenuItem> {
    let item = |label: &str, image: &TargetImage, name: FileName, picture: &Rc<Picture>| {
        // A and B can have one name.
        let name = name.part(LETTERS[image.side]).event(image.eid).aspect(image.texels.of.aspect);
        let (session, picture) = (sides[image.side], picture.clone());
        MenuItem::new(format!("{label}, as PNG"), move || session.attempt(save(session, name.clone(), picture.clone())))
    };
    let one = |index: usize| {
        item(shown.names()[index], &shown.images()[index], FileName::new(), &shown.layers.pictures[index])
    };
    let difference = shown.layers.difference.as_ref().map(|picture| {
        let [first, second] = shown.images();
        let other = sides[first.side].name.get_clone_untracked();
        item("Difference", second, FileName::new().in_capture(&other).part("difference"), picture)
    });
    [one(0), one(1)].into_iter().chain(difference).collect()
}

async fn save(session: Session, name: FileName, picture: Rc<Picture>) -> Result<()> {
    let png = jobs::run(EncodePng(Picture::clone(&picture))).await?;
    saving::save(session, name, "png", &png);
    Ok(())
}
