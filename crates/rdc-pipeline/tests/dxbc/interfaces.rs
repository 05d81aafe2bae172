//! Signatures, system values and the phases of a hull shader.

use std::collections::BTreeMap;

use rdc_pipeline::{
    Lanes, Mask, Resources, Storage,
    machine::{Active, Batch, Host, Program},
};
use rdc_shader::{
    Language,
    ir::{BuiltIn, Interpolation, SampledAt, Shader, Slot},
};

use crate::{
    assembler::{Element, HS_5_0, PS_5_0, VS_5_0, assemble},
    translate,
};

fn element(semantic: &'static str, index: u32, register: u32, mask: u32) -> Element {
    Element { semantic, index, register, mask }
}

pub fn programs() -> [Vec<u8>; 3] {
    [vertex_shader(), pixel_shader(), hull_shader()]
}

fn vertex_shader() -> Vec<u8> {
    let inputs = [element("SV_VertexID", 0, 0, 1), element("SV_Position", 0, 1, 1), element("UV", 3, 2, 1)];
    let outputs = [element("UV", 0, 0, 1), element("SV_ClipDistance", 1, 1, 4), element("SV_ClipDistance", 0, 2, 3)];
    assemble(VS_5_0, &[(b"ISGN", &inputs), (b"OSGN", &outputs)], "mov r0.x = v0.x; mov o[r0.x+-2].x = v[r0.x+0].x; ret")
}

fn pixel_shader() -> Vec<u8> {
    let inputs = [element("SV_Position", 0, 0, 8), element("UV", 0, 1, 4), element("SV_SampleIndex", 0, 2, 1)];
    let text = "dcl_input_ps:4 v0.w =; dcl_input_ps:5 v1.z =; dcl_output oDepth =; dcl_resource:3 t0 = 0x5555
        dcl_sampler s0 =; sample r0.x = v1.zzzz, t0.xyzw, s0; resinfo r0.y = l(0), t0.xyzw; mov o0.x = r0.x
        mov oDepth = v0.w; ret";
    assemble(PS_5_0, &[(b"ISGN", &inputs), (b"OSGN", &[element("SV_Target", 2, 0, 1)])], text)
}

fn hull_shader() -> Vec<u8> {
    let points = [element("P", 0, 0, 1)];
    let patch = [element("SV_TessFactor", 0, 0, 1), element("SV_TessFactor", 1, 1, 1), element("SUM", 0, 2, 2)];
    let text = "hs_decls; dcl_output_control_points:2
        hs_fork_phase; dcl_fork_instances 2; mov r0.x = vForkInstanceID.x; iadd o[r0.x+0].x = vocp[r0.x+0][0].x, l(1); ret
        hs_join_phase; imad o2.y = vpc0.x, vpc1.x, vicp[1][0].x; ret";
    assemble(HS_5_0, &[(b"ISGN", &points), (b"OSGN", &points), (b"PCSG", &patch)], text)
}

fn describe(slots: &[Slot]) -> Vec<String> {
    let place = |slot: &Slot| slot.built_in.map_or_else(|| slot.location.unwrap().to_string(), |it| format!("{it:?}"));
    slots.iter().map(|slot| format!("{} {}.{}", slot.name, place(slot), slot.component)).collect()
}

/// Runs two lanes, and gives each output of the first.
fn outputs(shader: &Shader, input: impl Fn(&Slot) -> [u32; 2], host: &mut dyn Host) -> Vec<u32> {
    let program = Program::compile(shader, &|_| true).unwrap();
    let resources = Resources { tables: vec![Default::default(); shader.resources.len()], ..Resources::default() };
    let bound = program.bind(&resources);
    let mut batch = Batch::default();
    batch.load(&bound);
    for (index, slot) in shader.inputs.iter().enumerate() {
        if let Some(lanes) = batch.input(&bound, index) {
            lanes.0[..2].copy_from_slice(&input(slot));
        }
    }
    batch.run(&bound, Active { live: 3, helpers: 0 }, &mut Storage::default(), host).unwrap();
    (0..shader.outputs.len()).map(|slot| batch.output(&bound, slot).0[0]).collect()
}

#[test]
fn a_vertex_id_leaves_out_the_base_and_can_choose_registers() {
    let shader = translate(Language::Dxbc, vertex_shader()).unwrap();
    assert_eq!(describe(&shader.inputs[..3]), ["SV_VertexID0 VertexIndex.0", "SV_Position0 1.0", "UV3 2.0"]);
    let distances =
        ["SV_ClipDistance0 ClipDistance.0", "SV_ClipDistance0 ClipDistance.1", "SV_ClipDistance1 ClipDistance.2"];
    assert_eq!(describe(&shader.outputs[1..]), distances);
    let input = |slot: &Slot| match slot.built_in {
        Some(BuiltIn::VertexIndex) => [102, 101],
        Some(_) => [100; 2],
        None => [70 + slot.location.unwrap(); 2],
    };
    assert_eq!(outputs(&shader, input, &mut ()), [72, 0, 0, 0]);
}

#[test]
fn a_pixel_has_w_itself_and_its_declared_interpolation() {
    let shader = translate(Language::Dxbc, pixel_shader()).unwrap();
    assert_eq!(describe(&shader.inputs), ["SV_Position0 FragmentCoordinate.3", "UV0 1.2"]);
    assert_eq!(describe(&shader.outputs), ["SV_Target2 2.0", "SV_Depth0 Depth.0"]);
    assert_eq!(
        (shader.inputs[1].interpolation, shader.inputs[1].sampled_at),
        (Interpolation::Linear, SampledAt::Centroid)
    );
    assert_eq!(outputs(&shader, |_| [0.25_f32.to_bits(); 2], &mut ())[1], 4_f32.to_bits());
}

/// Its input control points are 10 and 20. Outputs are by slot and vertex.
#[derive(Default)]
struct Patch(BTreeMap<(usize, u32), u32>);

impl Host for Patch {
    fn vertex_input(&mut self, _: usize, vertex: &Lanes) -> Lanes {
        Lanes(vertex.0.map(|vertex| 10 + 10 * (vertex & 1)))
    }

    fn write_patch(&mut self, slot: usize, vertex: Option<&Lanes>, value: &Lanes, mask: Mask) {
        for lane in (0..2).filter(|lane| mask >> lane & 1 != 0) {
            self.0.insert((slot, vertex.map_or(0, |vertex| vertex.0[lane])), value.0[lane]);
        }
    }

    fn read_patch(&mut self, slot: usize, vertex: Option<&Lanes>) -> Lanes {
        Lanes(vertex.unwrap_or(&Lanes::ZERO).0.map(|vertex| self.0.get(&(slot, vertex)).copied().unwrap_or(0)))
    }
}

#[test]
fn a_hull_shader_passes_points_on_then_forks_then_joins() {
    let shader = translate(Language::Dxbc, hull_shader()).unwrap();
    let slots = ["P0 0.0", "SV_TessFactor0 OuterLevels.0", "SUM0 2.1", "SV_TessFactor1 OuterLevels.1"];
    assert_eq!(describe(&shader.outputs), slots);
    let mut patch = Patch::default();
    outputs(&shader, |_| [0, 1], &mut patch);
    assert_eq!(patch.0.into_values().collect::<Vec<_>>(), [10, 20, 11, 11 * 21 + 20, 21]);
}
