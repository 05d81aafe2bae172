//! D3D12's descriptors, and the heaps that hold them.

use std::fs;

use rdc_core::{
    Capture,
    container::Driver,
    contents::{Aspect, Dimension, Swizzle, SwizzleSource},
    state::*,
};
use serde_json::{Value, json};
use tempfile::NamedTempFile;

use super::{Writer, binding, bound, container, d3d12::SIGNATURE, states};
use crate::support;

const HEAP: u64 = 20;
/// Three mips of twelve layers.
const TEXTURE: u64 = 21;
const BUFFER: u64 = 22;
const COUNTER: u64 = 23;
const SLOTS: u32 = 1_000_000;

/// A frame whose one table has unbounded ranges from `t0` and `u0`, and whose shaders can index the heap too.
fn scene(saved: Value) -> Writer {
    let mut it = Writer::new(Driver::D3D12);
    let header = [2, 1, 24, 0, 0, 0x400];
    let table = [0, 0, 36, 2, 44];
    let ranges = [0, u32::MAX, 0, 0, 0, 0, 1, u32::MAX, 0, 0, 0, 0];
    let signature = container(b"RTS0", &[&header[..], &table, &ranges].concat());
    it.call("CreateRootSignature", json!({"pBlobWithRootSignature": signature, "pRootSignature": SIGNATURE}));
    let shape = json!({"Dimension": "TEXTURE2D", "Width": 8, "Height": 8, "DepthOrArraySize": 12, "MipLevels": 3});
    it.call("CreateCommittedResource", json!({"pDesc": shape, "pResource": TEXTURE}));
    it.buffer(BUFFER, 0).buffer(COUNTER, 0);
    it.call("CreateDescriptorHeap", json!({"pDescriptorHeapDesc": {"NumDescriptors": SLOTS}, "pHeap": HEAP}));
    it.call("Initial Contents", json!({"id": HEAP, "type": "Descriptor Heap", "Descriptors": saved}));
    it.call("Beginning of Capture", json!({}));
    it
}

impl Writer {
    fn draw_with_table_at(&mut self, index: u32) -> &mut Self {
        self.begin_list().command("SetDescriptorHeaps", json!({"ppDescriptorHeaps": [HEAP]}));
        self.command("SetGraphicsRootDescriptorTable", json!({"BaseDescriptor": place(index)}));
        self.draw_instanced().submit()
    }
}

fn place(index: u32) -> Value {
    json!({"heap": HEAP, "index": index})
}

fn default_view(resource: u64) -> Value {
    json!({"type": "SRV", "Resource": resource})
}

fn empty(count: u32) -> Value {
    json!({"repeat": count, "item": {"type": "Undefined"}})
}

fn slots(array: &DescriptorArray, capture: &Capture) -> Vec<u32> {
    array.read(capture, 0..u32::MAX).map(|binding| binding.unwrap().slot).collect()
}

#[test]
fn a_descriptor_gives_its_ranges_swizzle_and_counter() {
    let view = |description: Value| json!({"type": "SRV", "Resource": TEXTURE, "Descriptor": description});
    let cubes = json!({
        "MostDetailedMip": 1, "MipLevels": -1, "First2DArrayFace": 6, "NumCubes": 1, "ResourceMinLODClamp": 1.5,
    });
    let elements = json!({"FirstElement": 2, "NumElements": 3, "StructureByteStride": 20, "CounterOffsetInBytes": 64});
    let structured = json!({"ViewDimension": "BUFFER", "Buffer": elements});
    let mut it = scene(json!([
        view(json!({"ViewDimension": "TEXTURECUBEARRAY", "Shader4ComponentMapping": "BGR1", "TextureCubeArray": cubes})),
        view(json!({"Format": "X24_TYPELESS_G8_UINT", "ViewDimension": "TEXTURE2D", "Texture2D": {"PlaneSlice": 1}})),
        default_view(TEXTURE),
        {"type": "UAV", "Resource": BUFFER, "CounterResource": COUNTER, "Descriptor": structured},
        {"type": "UAV", "Resource": TEXTURE},
    ]));
    it.draw_with_table_at(0);
    let ([state], _) = states(it);
    assert_eq!(bound(&state, Class::Resource), [(0, TEXTURE), (1, TEXTURE), (2, TEXTURE)]);
    let [cubes, stencil, whole] = [0, 1, 2].map(|slot| binding(&state, Class::Resource, slot).view);
    let [structured, first_mip] = [3, 4].map(|slot| binding(&state, Class::Storage, slot).view);
    let range = |it: View| (it.dimension.unwrap(), it.mip, it.mips.unwrap(), it.layer, it.layers.unwrap());

    assert_eq!((range(cubes), cubes.min_lod), ((Dimension::CubeArray, 1, 2, 6, 6), 1.5));
    assert_eq!(cubes.swizzle.0, [SwizzleSource::Blue, SwizzleSource::Green, SwizzleSource::Red, SwizzleSource::One]);
    assert_eq!(stencil.aspect, Aspect::Stencil);
    assert_eq!((range(whole), whole.swizzle), ((Dimension::D2Array, 0, 3, 0, 12), Swizzle::default()));
    assert_eq!(range(first_mip), (Dimension::D2Array, 0, 1, 0, 12));
    assert_eq!((structured.offset, structured.size, structured.stride), (40, Some(60), Some(20)));
    assert!(matches!(structured.counter, Some(Counter::InBuffer { buffer, offset: 64 }) if buffer.0 == COUNTER));
}

#[test]
fn every_descriptor_of_a_million_slots_is_reachable_as_it_was_at_its_draw() {
    let last = SLOTS - 1;
    let run = json!({"repeat": 300, "item": default_view(TEXTURE)});
    let mut it = scene(json!([empty(10), run, empty(SLOTS - 311), default_view(BUFFER)]));
    it.draw_with_table_at(10).draw_with_table_at(10);
    it.call("CopyDescriptors", json!({"DescriptorCopies": [{"dst": place(500_000), "src": place(last)}]}));
    it.call("CreateShaderResourceView", json!({"desc": default_view(0), "dst": place(last)}));
    it.call("CreateUnorderedAccessView", json!({"desc": {"type": "UAV", "Resource": BUFFER}, "dst": place(11)}));
    it.draw_with_table_at(10).draw_with_table_at(400_000);
    let ([saved, again, written, far], capture) = states(it);

    assert!(saved.faults.is_empty());
    assert_eq!(bound(&saved, Class::Resource), Vec::from_iter((0..256).map(|slot| (slot, TEXTURE))));
    let [rest, heap] = &saved.arrays[..] else { panic!("{:?}", saved.arrays) };
    assert_eq!(rest.elements, 256..SLOTS - 10);
    assert_eq!(slots(rest, &capture), Vec::from_iter((256..300).chain([last - 10])));
    assert_eq!((heap.space, &heap.elements), (DescriptorArray::HEAP, &(0..SLOTS)));
    assert_eq!(slots(heap, &capture), Vec::from_iter((10..310).chain([last])));
    assert_eq!(again.arrays[0].version, rest.version);

    assert_eq!(bound(&written, Class::Storage), [(1, BUFFER)]);
    assert_eq!(bound(&written, Class::Resource)[..2], [(0, TEXTURE), (2, TEXTURE)]);
    assert_eq!(slots(&written.arrays[1], &capture), Vec::from_iter((10..310).chain([500_000])));
    assert_ne!(written.arrays[1].version, heap.version);
    assert_eq!(bound(&far, Class::Resource), [(100_000, BUFFER)]);
}

#[test]
fn a_damaged_heap_keeps_the_descriptors_before_the_fault_and_says_so() {
    let mut it = scene(json!([default_view(TEXTURE), {"type": 99}, default_view(TEXTURE)]));
    it.draw_with_table_at(0);
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, it.finish()).unwrap();
    let report = &support::json(&["state", file.path().to_str().unwrap(), "--all"])[0];
    assert!(report["notes"][0].as_str().unwrap().contains("this kind of descriptor is unknown"), "{report}");
    let sections = report["sections"].as_array().unwrap();
    let rows = sections.iter().find(|it| it["title"] == "Resources").unwrap()["rows"].as_array().unwrap();
    assert_eq!(Vec::from_iter(rows.iter().map(|row| &row["name"])), ["t0"]);
}
