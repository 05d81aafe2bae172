//! The parts that panels are made of. `www/css/widgets.css` styles them.

mod controls;
mod dialog;
mod dom;
mod download;
mod image;
mod links;
mod list;
mod loaded;
mod menu;
mod number_box;
mod scroller;
mod split;
mod table;
mod tree;

pub use controls::{
    button, checkbox, choice, choice_of, dismiss_button, empty, facts, failure, notice, progress_bar, search_box,
    section, tabs, tabs_of,
};
pub use dialog::dialog;
pub use dom::{
    Styled, browser_storage, el, is_chord, listen, listen_first, printable, recall, remember, remembered, sleep,
    storage_refusal, txt, watch_size,
};
pub use download::{copy_text, download, download_blob};
pub use image::{ImageView, Picture, Pixel, colour_swatch, paint, picture_canvas, pixel_swatch};
pub use links::{chunk_link, event_link, link, previous_write, resource_link};
pub use list::{List, Window};
pub use loaded::{Loaded, load};
pub use menu::{MenuItem, menu, menu_if};
pub use number_box::number_box;
pub use scroller::scroller;
pub use split::{Axis, fixed_split, split};
pub use table::{Column, Sort, changing_table, table};
pub use tree::twisty;
