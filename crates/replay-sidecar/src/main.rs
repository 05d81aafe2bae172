//! `rdscope`: the sidecar, joined to the page that `build.rs` chose.

use replay_sidecar::Page;

#[cfg(embeds_page)]
const PAGE: Page = Page::Embedded(&include_dir::include_dir!("$RDSCOPE_PAGE_FOLDER"));
#[cfg(not(embeds_page))]
const PAGE: Page = Page::Folder(env!("RDSCOPE_PAGE_FOLDER"));

fn main() -> std::process::ExitCode {
    replay_sidecar::run(PAGE)
}
