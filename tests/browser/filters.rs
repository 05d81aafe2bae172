//! Filters in the event tree's search.

use crate::harness::Page;

const SEARCH: &str = ".navigator [aria-label=Search]";
const DRAWS: &str = ".navigator .rows [data-kind=draw]";

/// The IDs are those that begin the rows.
fn wait_for_draws(page: &Page, eids: &str) {
    let listed = format!("[...document.querySelectorAll({DRAWS:?})].map(row => parseInt(row.innerText)).join()");
    page.wait_until(&format!("{listed} == {eids:?}"));
}

#[test]
fn a_mistake_is_marked_and_mended_and_a_field_is_added_from_the_list() {
    let page = Page::with_capture("vk-quads");
    page.fill(SEARCH, "kind == draw and vertics == 6");
    page.wait_for_text(".mistake mark", "vertics");
    page.click_text(".mistake button", "vertices");
    wait_for_draws(&page, "18,26");
    page.wait_until("!document.querySelector('.mistake')");

    page.click("[aria-label='Filter by fields']");
    page.fill("[aria-label='Find a field']", "index buffer");
    page.click_text(".filter-fields .all .mono", "indexed");
    wait_for_draws(&page, "26");
    page.wait_until("document.activeElement.value == 'kind == draw and vertices == 6 and indexed == true'");

    // Unlike words, a filter that finds a region does not find what is in it.
    page.fill(SEARCH, "name == Quads");
    page.wait_for_text(".navigator .tally", "1 event found");
}

#[test]
fn a_counter_comes_from_the_measurement_that_the_search_offers() {
    let page = Page::with_replay("vk-quads");
    page.fill(SEARCH, "samples_passed in 1..300");
    page.wait_for_text(".mistake", "samples_passed has not been measured");
    page.click_text(".mistake button", "Measure");
    wait_for_draws(&page, "18,33");
    page.fill(SEARCH, "kind == draw and nvidia.sm__cycles > 0");
    page.wait_for_text(".mistake", "Choose it under Counters");
}
