use rdc_core::{
    Problem,
    about::About,
    api::{gl, vulkan},
    fields::{Content, Shape, Value},
    resources::Resources,
};

use crate::support::*;

#[test]
fn typed_readers_give_the_scenes_values() {
    let parts = Parts::of("gl-quads");
    let draw: gl::GlDrawArrays = parts.find("glDrawArrays").read().unwrap();
    assert_eq!((draw.mode.to_string(), draw.first, draw.count), ("GL_TRIANGLES".into(), 0, 6));

    let parts = Parts::of("vk-quads");
    let Ok(vulkan::Call::VkCreateSwapchainKHR(swapchain)) = vulkan::Call::read(&parts.find("vkCreateSwapchainKHR"))
    else {
        panic!("the chunk has another layout");
    };
    assert_eq!((swapchain.create_info.image_extent.width, swapchain.create_info.image_extent.height), (64, 64));
    assert_eq!(About::of(&parts.original).back_buffer, Some([64, 64]));
}

#[test]
fn each_field_has_its_own_bytes() {
    let parts = Parts::of("gl-quads");
    let chunk = parts.find("glDrawArrays");
    let (children, fault) = chunk.children(&[], 0..u64::MAX);
    let start = chunk.header.payload.start;
    let found: Vec<_> =
        children.iter().map(|it| (it.field.name, it.bytes.start - start..it.bytes.end - start)).collect();
    assert_eq!(found, [("mode", 0..4), ("first", 4..8), ("count", 8..12), ("DebugMessages", 12..20)]);
    assert_eq!(fault, None);
}

#[test]
fn a_path_leads_to_a_window_of_children() {
    let parts = Parts::of("vk-quads");
    let chunk = parts.find("vkCreateInstance");
    let extensions = chunk.read::<vulkan::DriverInit>().unwrap().init_params.extensions;
    let (members, _) = chunk.children(&[0], 0..u64::MAX);
    let array = members.iter().find(|member| member.field.name == "Extensions").unwrap();
    assert!(
        matches!(array.content, Content::Compound(Shape::Array { length, .. }) if length == extensions.len() as u64)
    );

    let (window, _) = chunk.children(&[0, array.position], 1..2);
    assert!(
        matches!(&window[..], [only] if matches!(&only.content, Content::Value(Value::String(Some(name))) if *name == extensions[1]))
    );
}

#[test]
fn resources_have_their_kinds_and_the_programs_names() {
    for (name, kind) in [("gl-quads", "Texture"), ("vk-quads", "Image")] {
        let resources = Resources::scan(&open(fixture(name)));
        let checker = resources.iter().find(|resource| resources.name(resource.id) == "Checker").unwrap();
        assert_eq!(checker.kind, kind);
        let unnamed = resources.iter().find(|resource| resources.label(resource.id).is_none()).unwrap();
        assert_eq!(resources.name(unnamed.id), format!("{} {}", unnamed.kind, unnamed.id));
    }
}

#[test]
fn an_unknown_chunk_costs_only_itself() {
    let mut parts = Parts::of("vk-quads");
    let (index, offset) = (parts.find("vkCmdDraw").index as usize, parts.find("vkCmdDraw").header.offset as usize);
    parts.stream[offset..offset + 2].copy_from_slice(&5000_u16.to_le_bytes());
    let (capture, mut expected) = (open(parts.file(Packing::Raw)), dump(&parts.original));
    expected[index] = vec!["Chunk 5000".into()];
    assert_eq!((problems(&capture), dump(&capture)), (vec![Problem::UnknownChunk(5000)], expected));
}

#[test]
fn an_unknown_link_hides_only_the_rest_of_its_chunk() {
    let mut parts = Parts::of("vk-quads");
    let chunk = parts.find("vkCreateDevice");
    let (index, info) = (chunk.index, chunk.children(&[], 1..2).0[0].bytes.start as usize);
    parts.stream[info + 4] = 1;
    parts.put(info + 5, 1_999_999_000);
    let capture = open(parts.file(Packing::Raw));
    assert_eq!(problems(&capture), [Problem::UnknownLink(1_999_999_000)]);
    assert_eq!(
        capture.chunk(index).read::<vulkan::VkCreateDevice>().err().unwrap().problem,
        Problem::UnknownLink(1_999_999_000)
    );
    assert_eq!(dump(&capture)[index as usize][1], dump(&parts.original)[index as usize][1]);
    assert_eq!(dump(&capture)[index as usize + 1..], dump(&parts.original)[index as usize + 1..]);
}

#[test]
fn a_field_that_a_newer_release_appends_is_listed_and_passed_over() {
    let mut parts = Parts::of("gl-quads");
    let (index, payload) = (parts.find("glDrawArrays").index, parts.find("glDrawArrays").header.payload);
    parts.put(parts.length_of(index), (payload.end - payload.start) as u32 + 4);
    parts.put(payload.end as usize, 7);
    let capture = open(parts.file(Packing::Raw));
    assert_eq!(problems(&capture), [Problem::TrailingBytes(4)]);
    assert_eq!(capture.chunk(index).read::<gl::GlDrawArrays>().unwrap().count, 6);

    parts.put(payload.end as usize, 0xBBBB_BBBB);
    assert_eq!(problems(&open(parts.file(Packing::Raw))), []);
}

#[test]
fn a_newer_version_is_read_as_the_newest() {
    let mut parts = Parts::of("gl-quads");
    parts.version = 0x24;
    let newest = dump(&open(parts.file(Packing::Raw)));
    parts.version = 0x30;
    let capture = open(parts.file(Packing::Raw));
    assert_eq!(problems(&capture)[0], Problem::NewerVersion { what: "frame", version: 0x30, known: 0x24 });
    assert_eq!(dump(&capture), newest);
}
