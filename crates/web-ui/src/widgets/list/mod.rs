//! A list of any length, of which only the rows in sight exist.

mod keys;
mod window;

use std::{
    ops::Range,
    sync::atomic::{AtomicU32, Ordering},
};

use sycamore::web::tags::HtmlDiv;
use web_sys::{Element, WheelEvent};

pub use self::window::Window;
use super::dom::report_size;
use crate::prelude::*;

/// `--row` in the style sheet.
const ROW: f64 = 20.0;
/// Firefox ignores heights over 17.8 million pixels, so a longer list scrolls more than a pixel for each pixel.
const TALLEST: f64 = 8e6;
const SPARE_ROWS: u32 = 8;
/// Rows are fetched in multiples of this, so that most scrolling asks for nothing.
const PAGE: u32 = 64;

type Picked = Rc<dyn Fn(u32, bool)>;
type Moved = Rc<dyn Fn(i32)>;
type Scrolled = Rc<dyn Fn()>;

#[derive(Clone, Copy)]
pub struct List {
    pub count: ReadSignal<u32>,
    /// The highlighted row. Setting it does not scroll: see [`reveal`](Self::reveal).
    pub cursor: Signal<Option<u32>>,
    /// The rows that exist.
    pub visible: ReadSignal<Range<u32>>,
    /// How far down the list is, as if it were not scaled. The scroll bar follows this.
    top: Signal<f64>,
    /// Where the scroll bar was last seen or put.
    bar: Signal<f64>,
    /// Of the area that shows rows.
    pub height: ReadSignal<f64>,
    size: Signal<(f64, f64)>,
    has_header: Signal<bool>,
    on_pick: Signal<Option<Picked>>,
    on_move: Signal<Option<Moved>>,
    on_scroll: Signal<Option<Scrolled>>,
    scroller: NodeRef,
    id: u32,
}

impl List {
    pub fn new(count: impl Fn() -> u32 + 'static) -> Self {
        static LISTS: AtomicU32 = AtomicU32::new(0);
        let (count, scroller, top) = (create_selector(count), create_node_ref(), create_signal(0.0));
        let (size, has_header) = (create_signal((0.0, 0.0)), create_signal(false));
        let height = create_selector(move || (size.get().1 - if has_header.get() { ROW } else { 0.0 }).max(0.0));
        let visible = create_selector(move || {
            let top = f64::min(top.get(), (f64::from(count.get()) * ROW - height.get()).max(0.0));
            let end = ((top + height.get()) / ROW) as u32;
            ((top / ROW) as u32).saturating_sub(SPARE_ROWS)..end.saturating_add(SPARE_ROWS).min(count.get())
        });
        let (cursor, bar) = (create_signal(None), create_signal(0.0));
        let (on_pick, on_move, on_scroll) = (create_signal(None), create_signal(None), create_signal(None));
        let id = LISTS.fetch_add(1, Ordering::Relaxed);
        Self { count, cursor, visible, top, bar, height, size, has_header, on_pick, on_move, on_scroll, scroller, id }
    }

    /// `picked` is told each row that the user moves to, and whether that was by a click.
    pub fn on_pick(self, picked: impl Fn(u32, bool) + 'static) -> Self {
        self.on_pick.set(Some(Rc::new(picked)));
        self
    }

    /// `scrolled` is told when the user has scrolled, and not when the list has by itself.
    pub fn on_scroll(self, scrolled: impl Fn() + 'static) -> Self {
        self.on_scroll.set(Some(Rc::new(scrolled)));
        self
    }

    /// Keeps the list at the row where the user left it. `first_row` is usually a [setting](Session::setting).
    pub fn keep_place(self, first_row: Signal<u32>) -> Self {
        let row_at_top = move || (self.top.get_untracked() / ROW).round() as u32;
        create_effect(on((first_row, self.count, self.height), move || {
            // The list has its new length only once this change has been shown.
            on_mount(move || {
                if row_at_top() != first_row.get_untracked() {
                    self.scroll_to(f64::from(first_row.get_untracked()) * ROW);
                }
            });
        }));
        create_effect(on(self.top, move || {
            // A shorter list pulls the bar up, which is no choice of the user's.
            let most = untrack(|| self.length() - self.height.get());
            let wanted = first_row.get_untracked();
            let is_pulled_up = self.top.get_untracked() + 1.0 >= most && f64::from(wanted) * ROW > most;
            if self.height.get_untracked() > 0.0 && !is_pulled_up && wanted != row_at_top() {
                first_row.set(row_at_top());
            }
        }));
        self
    }

    /// The rows in sight and some around them. It can run past the end, so rows can be asked for before they are counted.
    pub fn wanted(self) -> ReadSignal<Range<u32>> {
        create_selector(move || {
            let Range { start, end } = self.visible.get_clone();
            (start.saturating_sub(PAGE / 2) / PAGE * PAGE)
                ..(end.max(PAGE / 2).saturating_add(PAGE * 3 / 2) / PAGE * PAGE)
        })
    }

    /// The [`wanted`](Self::wanted) rows that exist, from `fetch`, which follows signals as under [`load`].
    pub fn window<T: 'static, F: Future<Output = Result<Vec<T>>> + 'static>(
        self,
        mut fetch: impl FnMut(Range<u32>) -> F + 'static,
    ) -> Window<T> {
        let wanted = self.wanted();
        let wanted = create_selector(move || wanted.with(|wanted| wanted.start..wanted.end.min(self.count.get())));
        Window(load(move || {
            let range = wanted.get_clone();
            let (start, rows) = (range.start, fetch(range));
            async move { Ok((start, rows.await?)) }
        }))
    }

    /// Whether all of a row can be seen. A row past the end stands for the last.
    pub fn is_in_sight(self, index: u32) -> bool {
        let y = f64::from(index.min(self.count.get().saturating_sub(1))) * ROW;
        let top = self.top.get().min(self.most_top());
        y >= top && y + ROW <= top + self.height.get()
    }

    /// Scrolls to a row that is out of sight: to the edge if it is near, else to the middle.
    pub fn reveal(self, index: u32) {
        on_mount(move || {
            let (y, top, height) = (f64::from(index) * ROW, self.top.get(), self.height.get());
            let nearest = top.max(y + ROW - height).min(y);
            if nearest != top {
                self.scroll_to(if (nearest - top).abs() > height { y - height / 2.0 } else { nearest });
            }
        });
    }

    /// Moves the cursor as the user would.
    pub fn pick(self, index: u32, is_click: bool) {
        self.cursor.set(Some(index));
        if !is_click {
            self.reveal(index);
        }
        self.on_pick.get_clone_untracked().inspect(|picked| picked(index, is_click));
    }

    /// `row` gives a row's content, and is called again when a signal that it reads changes.
    pub fn view<V: Into<View> + 'static>(self, label: &'static str, row: impl Fn(u32) -> V + 'static) -> HtmlDiv {
        let row = Rc::new(row);
        self.frame("listbox", label, None, move |index, element| {
            let row = row.clone();
            element.attr("role", "option").children(move || row(index))
        })
    }

    /// The general form of [`view`](Self::view): `fill` finishes each row's element, once.
    pub fn frame(
        self,
        role: &'static str,
        label: &'static str,
        header: Option<View>,
        fill: impl Fn(u32, HtmlDiv) -> HtmlDiv + 'static,
    ) -> HtmlDiv {
        self.has_header.set(header.is_some());
        // A list can be given one element after another, as when its columns change.
        report_size(self.scroller, self.size);
        on_mount(move || self.follow_bar());
        let row_id = move |index| format!("row-{}-{index}", self.id);
        let row = move |index: u32| -> View {
            let element = el("row").id(row_id(index)).on(on::click, move |_| self.pick(index, true));
            fill(index, element.flag("aria-selected", move || self.cursor.get() == Some(index))).into()
        };
        let indices = create_memo(move || self.visible.get_clone().collect::<Vec<_>>());
        let rows = el("rows")
            .css(move || {
                let first = f64::from(self.visible.with(|visible| visible.start)) * ROW;
                format!("top: {}px", first + if self.scale() > 1.0 { self.bar.get() - self.top.get() } else { 0.0 })
            })
            .children(view! { Keyed(list = indices, view = row, key = |index| *index) });
        let extent = el("extent").css(move || format!("height: {}px", self.length().min(TALLEST))).children(rows);
        el("list")
            .r#ref(self.scroller)
            .attr("role", role)
            .attr("aria-label", label)
            .attr("aria-activedescendant", move || self.cursor.get().map(|index| std::borrow::Cow::from(row_id(index))))
            .attr("tabindex", "0")
            .on(on::scroll, move |_| self.follow_bar())
            .on(on::wheel, move |event| self.wheel(&event))
            .on(on::keydown, move |event| self.key(&event))
            .children((header, extent))
    }

    fn length(self) -> f64 {
        f64::from(self.count.get()) * ROW
    }

    /// How far down the list can be.
    fn most_top(self) -> f64 {
        (self.length() - self.height.get()).max(0.0)
    }

    fn scale(self) -> f64 {
        ((self.length() - self.height.get()) / (TALLEST - self.height.get())).max(1.0)
    }

    fn element(self) -> Option<Element> {
        self.scroller.try_get().map(JsCast::unchecked_into)
    }

    fn follow_bar(self) {
        let bar = self.element().map_or(0.0, |scroller| scroller.scroll_top().into());
        if bar == self.bar.get() {
            return;
        }
        let is_pulled_up = self.top.get() > self.most_top() + 1.0;
        batch(|| {
            self.bar.set(bar);
            self.top.set(bar * self.scale());
        });
        if !is_pulled_up {
            self.tell_of_scroll();
        }
    }

    fn tell_of_scroll(self) {
        self.on_scroll.get_clone_untracked().inspect(|scrolled| scrolled());
    }

    fn scroll_to(self, top: f64) {
        let Some(scroller) = self.element() else { return };
        let top = top.clamp(0.0, self.most_top());
        scroller.set_scroll_top((top / self.scale()) as i32);
        batch(|| {
            self.bar.set(scroller.scroll_top().into());
            self.top.set(top);
        });
    }

    /// Keeps the wheel's usual speed in a scaled list.
    fn wheel(self, event: &WheelEvent) {
        if self.scale() > 1.0 && !event.ctrl_key() && event.delta_y().abs() > event.delta_x().abs() {
            event.prevent_default();
            let unit = if event.delta_mode() == WheelEvent::DOM_DELTA_PIXEL { 1.0 } else { ROW };
            self.scroll_to(self.top.get() + event.delta_y() * unit);
            self.tell_of_scroll();
        }
    }
}
