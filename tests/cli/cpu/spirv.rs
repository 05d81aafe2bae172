//! What SPIR-V shaders and Vulkan's transfers work out, word by word.

use super::glsl::assert_results_are_mesas;

/// The rows of four words that the random expressions fill.
const RANDOM_ROWS: usize = 1024;

#[test]
fn shaders_and_transfers_have_mesas_results() {
    assert_results_are_mesas("vk-language", |row| row < RANDOM_ROWS && row % 2 == 1);
}
