//! Which panels a finding shows. Those that are no longer on the page are made again, out of sight, from their settings.

use rdc_session::queries::share::Fingerprint;
use web_sys::Element;

use super::snapshot;
use crate::{app::panel_frame, panels::share::Layout, prelude::*};

const POLL_MS: i32 = 60;
/// Panels have settled once so many looks in a row find nothing new.
const QUIET_LOOKS: u32 = 3;
/// A panel that never settles, such as one that measures live, is taken as it is after so many looks.
const MOST_LOOKS: u32 = 200;

#[derive(Clone, Copy)]
pub struct Evidence {
    session: Session,
    /// The panels that are being made out of sight. It is `None` while no finding is being saved.
    staged: Signal<Option<Vec<Panel>>>,
}

pub struct Exhibit {
    pub panel: Panel,
    pub html: String,
    /// Some of it had not loaded yet.
    pub is_partial: bool,
}

/// Clears the stage, even if the saving is given up.
struct Gathering(Evidence);

impl Drop for Gathering {
    fn drop(&mut self) {
        let staged = self.0.staged;
        // A task can be dropped in the middle of an update.
        wasm_bindgen_futures::spawn_local(async move {
            if staged.is_alive() {
                staged.set(None);
            }
        });
    }
}

/// Where panels are made out of sight, at the size that they would have on the page.
pub fn stage(session: Session) -> View {
    let evidence = Evidence::of(session);
    View::from_dynamic(move || {
        let frame = |&panel| panel_frame(session, panel);
        let panels = match &evidence.staged.get_clone()?[..] {
            [] => return None,
            [first, second] => untrack(|| fixed_split("beside", Axis::Row, 0.5, frame(first), frame(second))),
            [only, ..] => frame(only),
        };
        let room = find(".workspace .panes")?;
        let size = format!("width: {}px; height: {}px", room.client_width(), room.client_height());
        Some(View::from(el("finding-stage").bool_attr("inert", true).css(move || size.clone()).children(panels)))
    })
}

impl Evidence {
    pub fn of(session: Session) -> Self {
        session.shared(|| Self { session, staged: create_signal(None) })
    }

    fn panels(self) -> Vec<Panel> {
        let place = Layout::of(self.session).get().at(self.session.place.get());
        let second = place.second_panel(self.session.replay.absence().is_none());
        [place.panel].into_iter().chain(second).collect()
    }

    /// `None` while another finding is being saved, as after a double click.
    pub async fn gather(self) -> Result<Option<Vec<Exhibit>>> {
        if self.staged.with_untracked(Option::is_some) {
            return Ok(None);
        }
        let _gathering = Gathering(self);
        let panels = untrack(|| self.panels());
        let is_on_page = untrack(|| panels.iter().all(|&panel| self.session.shows(panel)));
        self.staged.set(Some(if is_on_page { Vec::new() } else { panels.clone() }));
        let home = if is_on_page { ".workspace" } else { ".finding-stage" };
        let element = |panel: &Panel| find(&format!("{home} .panel.{}", panel.name()));
        let elements = || panels.iter().map(element).collect::<Option<Vec<_>>>();
        let elements = || elements().ok_or("the panels were left before the finding could be saved");
        self.settle(&elements()?).await?;
        let exhibit = |(&panel, element): (&Panel, Element)| {
            Ok(Exhibit { panel, html: snapshot::html(&element)?, is_partial: is_loading(&element) })
        };
        panels.iter().zip(elements()?).map(exhibit).collect::<Result<_>>().map(Some)
    }

    async fn settle(self, panels: &[Element]) -> Result<()> {
        let mut before = Vec::new();
        let mut quiet_looks = 0;
        for _ in 0..MOST_LOOKS {
            // The worker answers in order, so this waits for all that the panels have asked of it.
            self.session.worker().ask(Fingerprint).await?;
            sleep(POLL_MS).await;
            let now: Vec<_> = panels.iter().map(Element::inner_html).collect();
            quiet_looks = if now == before && !panels.iter().any(is_loading) { quiet_looks + 1 } else { 0 };
            if quiet_looks == QUIET_LOOKS {
                break;
            }
            before = now;
        }
        Ok(())
    }
}

fn find(selector: &str) -> Option<Element> {
    document().query_selector(selector).ok()?
}

fn is_loading(panel: &Element) -> bool {
    matches!(panel.query_selector("[aria-busy=true], .pending"), Ok(Some(_)))
}
