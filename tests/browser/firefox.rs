//! The main paths again, in Firefox. `RDSCOPE_BROWSER=firefox` runs every test there.

use crate::harness::in_firefox;

#[test]
fn a_capture_is_replayed_and_measured() {
    in_firefox(crate::replay::a_dropped_gl_capture_is_replayed_and_measured);
}

#[test]
fn every_panel_fits_a_narrow_window() {
    in_firefox(crate::workspace::any_two_panels_stand_side_by_side_in_a_narrow_window_and_are_remembered);
}

#[test]
fn back_and_forward_return() {
    in_firefox(crate::workspace::back_and_forward_return_to_views_and_to_other_captures);
}

#[test]
fn a_pin_outlives_a_reload() {
    in_firefox(crate::viewer::a_pin_stays_through_steps_panels_and_a_reload);
}

#[test]
fn a_link_restores_the_view_and_its_note() {
    in_firefox(crate::share::a_link_restores_the_view_and_keeps_its_note_and_measurements_at_hand);
}

#[test]
fn notes_are_kept() {
    in_firefox(crate::notes::notes_are_kept_by_the_captures_fingerprint_and_deleting_can_be_undone);
}

#[test]
fn a_texture_is_saved() {
    in_firefox(crate::saving::a_texture_is_saved_with_every_mip_and_face);
}

#[test]
fn a_diff_outlives_the_sidecar() {
    in_firefox(crate::diff::a_diff_outlives_the_sidecar_and_gains_pictures_when_that_returns);
}

#[test]
fn a_static_host_draws() {
    in_firefox(crate::cpu::a_static_host_draws_each_step_and_counts_its_work);
}

#[test]
fn a_right_click_gives_a_history() {
    in_firefox(crate::history::a_right_click_lists_every_fate_beside_the_picture);
}

#[test]
fn a_shader_is_edited() {
    in_firefox(crate::edits::a_shader_is_edited_with_errors_on_their_lines_and_the_last_good_frame_kept);
}
