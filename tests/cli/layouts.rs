//! The layouts of GLSL's blocks, held against the answers that llvmpipe gave in `gl-layouts`.

use rdc_core::frame::Kind;
use rdc_views::shader::{Shape, Type};

use crate::programs::Work;

fn draw(region: &str) -> Work {
    Work::of("gl-layouts", region)
}

/// What `glGetProgramResourceiv` says of the member at `path`, such as `o[1].f[0]`: its offset, its array and matrix
/// strides, and whether it is row-major.
fn describe(block: &Type, path: &str) -> String {
    let mut of = block;
    let mut offset = 0;
    let mut array_stride = 0;
    for step in path.split(['.', '[', ']']).filter(|step| !step.is_empty()) {
        if let Shape::Array { element, stride, .. } = &of.shape {
            offset += stride * step.parse::<u64>().unwrap();
            array_stride = *stride;
            of = element;
        } else {
            let member = of.members().iter().find(|member| member.name == step).unwrap();
            offset += member.offset;
            array_stride = 0;
            of = &member.of;
        }
    }
    let Shape::Numeric(numeric) = of.shape else { panic!("{path} is {of:?}") };
    let matrix = numeric.matrix.unwrap_or_default();
    format!("{offset} {array_stride} {} {}", matrix.stride, u8::from(matrix.is_row_major))
}

#[test]
fn every_member_is_where_the_driver_put_it() {
    let regions = "functions floats aggregates rows aligned nested doubles std430 instances required described";
    for region in regions.split(' ') {
        let draw = draw(region);
        let reflection = draw.reflection();
        let block = reflection.resources.iter().find(|resource| resource.name == "B").unwrap();
        assert_eq!(block.caveats, [""; 0], "{region}");
        let markers = draw.frame.actions().iter().filter(|action| action.kind == Kind::Marker);
        let answers: Vec<_> = markers.filter(|marker| draw.frame.markers(marker.eid) == [region]).collect();
        assert!(answers.len() >= 2, "{region}");
        for answer in answers {
            let (name, expected) = answer.label.as_deref().unwrap().split_once(' ').unwrap();
            let found = describe(block.contents.as_ref().unwrap(), name.trim_start_matches("B."));
            assert_eq!(found, expected, "{name} in {region}");
        }
    }
}

#[test]
fn each_instance_of_a_block_reads_its_own_binding() {
    let draw = draw("instances");
    let names: Vec<_> = draw.blocks().iter().map(|block| block["name"].clone()).collect();
    assert_eq!(names, ["B[0][0]", "B[1][0]", "B[2][0]"]);
    let constants = draw.constants();
    assert_eq!([&constants[1], &constants[3], &constants[5]], ["z = 3", "z = 67", "z = 131"]);
}

#[test]
fn a_value_that_depends_on_an_extension_is_not_guessed() {
    let draw = draw("extension");
    assert_eq!(draw.constants(), ["before = 0", "a[0] = 4, 5, 6, 7", "z = depends on an extension"]);
    let block = &draw.blocks()[0];
    assert!(block["caveats"].to_string().contains("GL_NV_gpu_shader5"));
    assert_eq!(block["constants"][1]["type_name"], "vec4[1 or more]");
    assert_eq!(block["constants"][2]["content"], "unsettled");
}

#[test]
fn a_length_that_is_the_drivers_is_not_guessed() {
    let draw = draw("limit");
    let constants = draw.constants();
    assert_eq!(constants[..2], ["w[0] = 0", "w[1] = 5"]);
    assert!(
        constants
            .ends_with(&["before = 0", "a = its length is not known", "z = its offset is not known"].map(String::from))
    );
    assert!(draw.blocks()[1]["caveats"].to_string().contains("does not settle"));
}

/// llvmpipe chose std430's offsets, and so put `z` at word 12.
#[test]
fn a_value_in_a_shared_layout_is_given_both_ways_where_they_differ() {
    let draw = draw("shared");
    assert!(draw.frame.actions().iter().any(|action| action.label.as_deref() == Some("z 48 0 0 0")));
    let constants = draw.constants();
    assert_eq!([&constants[0], &constants[4]], ["a[0] = 0", "z = 20 if std140, or 12 if std430"]);
    assert!(draw.blocks()[0]["caveats"].to_string().contains("assumed"));
}
