//! How the rows of a linear image lie in its memory.

use crate::api::vulkan::VkMemoryRequirements;

/// Captures do not record the row pitch. This is the tightest one that explains the size which the driver asked for.
pub fn guess_pitch(row_bytes: u64, rows: u64, needs: &VkMemoryRequirements) -> u64 {
    let aligned = (0..10).map(|bits| row_bytes.next_multiple_of(1 << bits));
    let fitting = aligned.filter(|pitch| pitch.saturating_mul(rows) <= needs.size);
    let explains_size = |pitch: &u64| (pitch * rows).saturating_add(needs.alignment) > needs.size;
    fitting.clone().find(explains_size).or(fitting.max()).unwrap_or(row_bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pitch_is_the_tightest_that_explains_the_size() {
        let pitch = |size, alignment| {
            let mut needs = VkMemoryRequirements::default();
            needs.size = size;
            needs.alignment = alignment;
            guess_pitch(400, 100, &needs)
        };
        assert_eq!([pitch(40_000, 64), pitch(51_200, 256), pitch(45_056, 4096)], [400, 512, 416]);
    }
}
