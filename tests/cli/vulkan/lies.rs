//! Captures that break Vulkan's rules, or need what replay lacks.

use crate::{edited::Edited, replaying::*, support::run};

#[test]
fn a_lie_about_a_size_costs_only_its_own_calls_and_is_named() {
    const HUGE: u64 = u64::MAX - 3;
    for (scene, last, chunk, field, value, words) in [
        ("vk-steps", 68, "vkCmdCopyBuffer", "size", 8, "8 bytes at 4 do not fit in the 8 of buffer"),
        ("vk-steps", 68, "vkCmdCopyBuffer", "srcOffset", HUGE, "do not fit"),
        ("vk-steps", 68, "vkCmdUpdateBuffer", "destOffset", 8, "4 bytes at 8 do not fit"),
        ("vk-steps", 68, "vkCmdBeginRenderPass", "width", 65, "does not fit in its 64 x 64 attachments"),
        ("vk-steps", 68, "vkCreateFramebuffer", "layers", 2, "fewer than 2 layers"),
        ("vk-steps", 68, "vkCmdPushConstants", "start", 1 << 20, "do not fit in the push constants"),
        ("vk-steps", 68, "vkCmdBindDescriptorSets", "firstSet", 9, "sets that its layout lacks"),
        ("vk-steps", 68, "vkCmdBindVertexBuffers", "firstBinding", 1 << 30, "too many buffers"),
        ("vk-steps", 68, "vkCreateImage", "width", 16_384, "does not fit in its memory"),
        ("vk-steps", 68, "vkCreateImage", "mipLevels", 40, "an impossible size"),
        ("vk-steps", 68, "vkCreateImageView", "baseMipLevel", 9, "no such mips or layers"),
        ("vk-steps", 68, "vkCreateBuffer", "size", 1 << 40, "does not fit in its memory"),
        ("vk-steps", 68, "vkBindBufferMemory", "memoryOffset", HUGE, "does not fit in its memory"),
        ("vk-steps", 68, "vkCreateDescriptorSetLayout", "descriptorCount", 1 << 31, "impossible bindings"),
        ("vk-steps", 68, "vkCreateRenderPass", "attachment", 7, "attachments or subpasses that it lacks"),
        ("vk-steps", 68, "vkCreateGraphicsPipelines", "subpass", 1, "a subpass that its pass lacks"),
        ("vk-quads", 41, "vkCmdBindIndexBuffer", "offset", 4096, "do not fit"),
        ("vk-passes", 60, "vkCreateImageView", "layerCount", 3, "no such mips or layers"),
        ("vk-queries", 54, "vkCmdBeginQuery", "query", 2, "has only 2 queries"),
        ("vk-queries", 54, "vkCmdCopyQueryPoolResults", "destStride", HUGE, "do not fit"),
        ("vk-compute", 32, "vkCmdDispatchIndirect", "offset", 1 << 20, "do not fit"),
        ("vk-queues", 37, "Internal::Coherent Mapped Memory Write", "offset", HUGE, "do not fit"),
    ] {
        let (notes, picture) = Edited::new(scene).set(chunk, 0, field, value).replay(last);
        assert!(notes.contains(words) && notes.contains("suspect"), "{chunk}.{field}: {notes}");
        assert_eq!(picture.width, 64);
    }
}

#[test]
fn a_descriptor_for_an_object_that_was_never_created_reads_zeros() {
    let (_, picture) = Edited::new("vk-quads").set("vkCreateImageView", 0, "image", 9999).replay(41);
    assert_eq!([picture.rgb(32, 8), picture.rgb(0, 0)], [[0; 3], BACKGROUND]);
}

#[test]
fn submissions_to_two_queues_run_as_one_with_a_note() {
    let (notes, picture) = Edited::new("vk-queues").set("vkQueueSubmit", 1, "queue", 9999).replay(37);
    assert!(notes.contains("the frame's queues run as one") && notes.contains("timing"), "{notes}");
    assert_eq!([GREEN, BLUE].map(|colour| area(&picture, colour)), [1024, 256]);
}

#[test]
fn a_call_that_is_not_known_is_named() {
    let (notes, _) = Edited::new("vk-queues").renumber("vkWaitSemaphores", 1999).replay(37);
    assert!(notes.contains("Chunk 1999 is left out"), "{notes}");
}

#[test]
fn a_frame_that_binds_sparse_memory_is_refused_and_still_opens() {
    let path = Edited::new("vk-queues").renumber("vkWaitSemaphores", 1044).save();
    let path = path.to_str().unwrap();
    assert!(
        run(&["counters", path]).expect(2).stderr.contains("It needs: sparse resources, which rdscope does not replay")
    );
    assert!(run(&["events", path]).expect(0).stdout.contains("vkCmdDraw"));
}
