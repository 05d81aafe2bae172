//! What D3D's calls read and write, and the values that its clears give buffers.

use rdc_core::{Capture, ResourceId, container::Driver};
use rdc_session::Session;
use rdc_views::inventory;
use serde_json::{Value, json};

use super::{Writer, container, d3d12::SIGNATURE};

/// Two mips of three layers.
const DEPTH: u64 = 10;
const COLOUR: u64 = 11;
const BUFFER: u64 = 12;
const OTHER_BUFFER: u64 = 13;
const HEAP: u64 = 14;
const VIEW: u64 = 20;
const OTHER_VIEW: u64 = 21;

fn open(writer: Writer) -> Session {
    Session::new(Capture::open(writer.finish()).unwrap())
}

/// Each use as `ROLE, PART`.
fn uses(session: &Session, id: u64) -> Vec<String> {
    let contents = session.contents();
    let uses = inventory::part_uses(ResourceId(id), &session.usage(), &contents);
    let words =
        |it: &inventory::PartUse| format!("{}, {}", it.role.name(), it.describe(contents.texture(ResourceId(id))));
    uses.iter().map(|it| words(it).trim_end_matches(", ").to_owned()).collect()
}

/// The first words of a buffer at the frame's end, which must be certain.
fn words(session: &Session, id: u64, count: u64) -> Vec<u32> {
    let last = session.frame().last_eid();
    let held = session.contents().buffer_bytes(session.capture(), ResourceId(id), 0, 4 * count, last).unwrap();
    assert_eq!(held.stale_since, None);
    held.bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

fn buffer_view(format: &str, first: u32, count: u32) -> Value {
    json!({"Format": format, "ViewDimension": "BUFFER", "Buffer": {"FirstElement": first, "NumElements": count}})
}

fn d3d12_textures() -> Writer {
    let mut it = Writer::new(Driver::D3D12);
    for (id, format) in [(DEPTH, "D24_UNORM_S8_UINT"), (COLOUR, "R8G8B8A8_UNORM")] {
        let shape = json!({"Dimension": "TEXTURE2D", "Width": 8, "Height": 8, "DepthOrArraySize": 3, "MipLevels": 2, "Format": format});
        it.call("CreateCommittedResource", json!({"pDesc": shape, "pResource": id}));
    }
    it
}

#[test]
fn d3d11_clears_discards_and_copies_name_their_subresources() {
    let mut it = Writer::new(Driver::D3D11);
    let shape = json!({"Width": 8, "Height": 8, "MipLevels": 2, "ArraySize": 3, "Format": "R24G8_TYPELESS"});
    it.call("CreateTexture2D", json!({"Descriptor": shape, "pTexture": DEPTH}));
    let range = json!({"MipSlice": 1, "FirstArraySlice": 2, "ArraySize": 1});
    let description =
        json!({"Format": "D24_UNORM_S8_UINT", "ViewDimension": "TEXTURE2DARRAY", "Texture2DArray": range});
    it.call("CreateDepthStencilView", json!({"pView": VIEW, "pResource": DEPTH, "pDesc": description}));
    it.call("Beginning of Capture", json!({}));
    it.call("ClearDepthStencilView", json!({"pDepthStencilView": VIEW, "ClearFlags": "STENCIL"}));
    it.call("DiscardView", json!({"pResourceView": VIEW}));
    let copy = json!({"pDstResource": DEPTH, "DstSubresource": 2, "pSrcResource": DEPTH, "SrcSubresource": 4});
    it.call("CopySubresourceRegion", copy).call("DiscardResource", json!({"pResource": DEPTH}));
    let expected = [
        "clear, mip 1, layer 2, stencil",
        "discard, mip 1, layer 2",
        "copy source, mip 0, layer 2",
        "copy destination, mip 0, layer 1",
        "discard",
    ];
    assert_eq!(uses(&open(it), DEPTH), expected);
}

#[test]
fn a_clear_of_a_view_gives_its_buffer_the_value() {
    let mut it = Writer::new(Driver::D3D11);
    it.call("CreateBuffer", json!({"pDesc": {"ByteWidth": 20}, "InitialData": [9, 9, 9, 9, 9], "pBuffer": BUFFER}));
    for (id, view) in [(VIEW, buffer_view("R16G16_UINT", 1, 2)), (OTHER_VIEW, buffer_view("R32_FLOAT", 3, 1))] {
        it.call("CreateUnorderedAccessView", json!({"pView": id, "pResource": BUFFER, "pDesc": view}));
    }
    it.call("Beginning of Capture", json!({}));
    it.call("ClearUnorderedAccessViewUint", json!({"pUnorderedAccessView": VIEW, "Values": [0x1_0002, 3, 0, 0]}));
    it.call("ClearUnorderedAccessViewFloat", json!({"pUnorderedAccessView": OTHER_VIEW, "Values": [8, 0, 0, 0]}));
    assert_eq!(words(&open(it), BUFFER, 5), [9, 0x3_0002, 0x3_0002, 8_f32.to_bits(), 9]);

    let mut it = Writer::new(Driver::D3D12);
    it.buffer(BUFFER, 0).call("Beginning of Capture", json!({})).begin_list();
    let raw = json!({"type": "UAV", "Resource": BUFFER, "Descriptor": buffer_view("R32_TYPELESS", 1, 4)});
    let areas = json!([{"left": 1, "right": 3, "bottom": 1}]);
    let clear = json!({"ViewCPUHandle": raw, "pResource": BUFFER, "Values": [7, 1, 2, 3], "pRects": areas});
    it.command("ClearUnorderedAccessViewUint", clear).submit();
    assert_eq!(words(&open(it), BUFFER, 5), [0, 0, 7, 7, 0]);
}

#[test]
fn d3d12_passes_and_barriers_keep_planes_apart() {
    let mut it = d3d12_textures();
    it.call("Beginning of Capture", json!({})).begin_list();
    let transition = json!({"Type": "TRANSITION", "Transition": {"pResource": DEPTH, "Subresource": 9}});
    it.command("ResourceBarrier", json!({"pBarriers": [transition]}));
    let range = json!({"IndexOrFirstMipLevel": 1, "NumMipLevels": 1, "NumArraySlices": 3, "NumPlanes": 1});
    let enhanced = json!({"pResource": COLOUR, "Subresources": range, "Flags": "DISCARD"});
    it.command("Barrier", json!({"pBarrierGroups": [{"Type": "TEXTURE", "pTextureBarriers": [enhanced]}]}));
    let accesses = json!({
        "DepthBeginningAccess": {"Type": "CLEAR"},
        "StencilBeginningAccess": {"Type": "DISCARD"},
        "DepthEndingAccess": {"Type": "DISCARD"},
        "StencilEndingAccess": {"Type": "PRESERVE"},
    });
    let target = json!({"type": "DSV", "Resource": DEPTH});
    it.command("BeginRenderPass", json!({"pDepthStencil": accesses, "DepthStencilDescriptor": target}));
    it.command("EndRenderPass", json!({})).submit();
    let session = open(it);
    let depth =
        ["barrier, mip 1, layer 1, stencil", "clear, mip 0, depth", "discard, mip 0, stencil", "discard, mip 0, depth"];
    assert_eq!(uses(&session, DEPTH), depth);
    assert_eq!(uses(&session, COLOUR), ["barrier, mip 1", "discard, mip 1"]);
}

#[test]
fn a_mapped_write_reaches_each_buffer_that_is_placed_there() {
    let mut it = Writer::new(Driver::D3D12);
    it.call("CreateHeap", json!({"pDesc": {"SizeInBytes": 512}, "pHeap": HEAP}));
    for (id, offset) in [(BUFFER, 0), (OTHER_BUFFER, 128)] {
        let shape = json!({"Dimension": "BUFFER", "Width": 256});
        it.call("CreatePlacedResource", json!({"pHeap": HEAP, "HeapOffset": offset, "pDesc": shape, "pResource": id}));
    }
    it.call("Beginning of Capture", json!({}));
    for begin in [0, 124] {
        it.call("Unmap", json!({"Resource": BUFFER, "MappedData": [1, 2], "range": {"Begin": begin}}));
    }
    let session = open(it);
    assert_eq!(uses(&session, BUFFER), ["upload, 8 bytes at 0", "upload, 8 bytes at 124"]);
    assert_eq!(uses(&session, OTHER_BUFFER), ["upload, 4 bytes at 0"]);
}

/// Listing every element for every draw would be 50 million uses, and pass the limit.
#[test]
fn many_draws_reach_a_large_table_until_an_element_is_replaced() {
    const DRAWS: usize = 500;
    let mut it = d3d12_textures();
    // One table, with an unbounded range from `t0`.
    let signature = container(b"RTS0", &[2, 1, 24, 0, 0, 0, 0, 0, 36, 1, 44, 0, u32::MAX, 0, 0, 0, 0]);
    it.call("CreateRootSignature", json!({"pBlobWithRootSignature": signature, "pRootSignature": SIGNATURE}));
    let view = |id: u64| json!({"type": "SRV", "Resource": id});
    let saved = json!([{"repeat": 99_999, "item": view(COLOUR)}, view(DEPTH)]);
    it.call("CreatePipelineState", json!({"pDesc": {"PS": {"pShaderBytecode": [0]}}, "pPipelineState": 4}));
    it.call("Initial Contents", json!({"id": HEAP, "type": "Descriptor Heap", "Descriptors": saved}));
    it.call("Beginning of Capture", json!({}));
    for draws in [DRAWS, 1] {
        it.begin_list().command("SetGraphicsRootDescriptorTable", json!({"BaseDescriptor": {"heap": HEAP}}));
        (0..draws).for_each(|_| _ = it.draw_instanced());
        it.submit();
        it.call("CreateShaderResourceView", json!({"desc": view(COLOUR), "dst": {"heap": HEAP, "index": 99_999}}));
    }
    let session = open(it);
    assert_eq!(uses(&session, DEPTH), ["shader read, can reach it at index 99999"; DRAWS]);
    assert_eq!(uses(&session, COLOUR).len(), DRAWS + 1);
    assert_eq!(session.usage().cut_after(), None);
}
