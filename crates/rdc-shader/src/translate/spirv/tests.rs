//! What a translation keeps, and damage. The command line's tests hold its results against a driver.

use rdc_core::{
    Capture,
    api::vulkan::{Layout, VkCreateShaderModule},
};

use super::translate;
use crate::{
    Entry,
    ir::{Error, Shader, Statement},
    sources,
};

fn modules(scene: &str) -> Vec<Vec<u8>> {
    let capture = Capture::open(std::fs::read(format!("../../tests/fixtures/{scene}.rdc")).unwrap()).unwrap();
    let calls = capture.chunks_where(|id| Layout::of(id) == Some(Layout::VkCreateShaderModule));
    calls.map(|call| capture.bytes(call.read::<VkCreateShaderModule>().unwrap().create_info.p_code).unwrap()).collect()
}

fn translated(code: &[u8]) -> Result<Shader, Error> {
    translate(code, &Entry::default(), false)
}

#[test]
fn only_what_is_indexed_is_an_array_and_constants_are_tables() {
    let mut shaders = modules("vk-language").into_iter().map(|code| translated(&code).unwrap());
    let flow = shaders.find(|shader| shader.variables.iter().any(|name| name == "kept")).unwrap();
    let has_array = |name: &str| flow.arrays.iter().any(|array| array.name == name && array.constant.is_none());
    assert!(has_array("pairs") && has_array("sized") && !has_array("a") && !has_array("indexable"));
    let tables: Vec<_> = flow.arrays.iter().filter_map(|array| array.constant.as_deref()).collect();
    assert_eq!(tables, [[2, 3, 5, 7, 11, 13]]);
}

#[test]
fn a_store_is_named_after_the_line_that_makes_it() {
    let code = modules("vk-language").pop().unwrap();
    let shader = translated(&code).unwrap();
    let [Statement::Block { function: Some(function), body, .. }] = &shader.body[..] else { panic!("{shader:?}") };
    let store = body.iter().position(|it| matches!(it, Statement::Name(named) if named.name == "pixel")).unwrap();
    let Some(Statement::Line(line)) = body[..store].iter().rfind(|it| matches!(it, Statement::Line(_))) else {
        panic!("{body:?}")
    };
    let text = &sources(crate::Language::Spirv, &code)[line.file].text;
    assert_eq!(&**function, "main");
    assert_eq!(text.lines().nth(line.line as usize), Some("  ivec2 pixel = ivec2(gl_FragCoord.xy);"));
}

#[test]
fn damaged_modules_never_panic() {
    let mut state = 1_u64;
    let mut random = |below: usize| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as usize % below
    };
    let all = ["vk-language", "vk-sets", "vk-pointers", "vk-settings"].map(modules).concat();
    let mut outcomes = [0; 2];
    for code in all.iter().filter(|code| code.len() < 12_000) {
        for _ in 0..40 {
            let mut words = code.as_chunks::<4>().0.to_vec();
            for _ in 0..=random(3) {
                let place = random(words.len());
                let own = u32::from_le_bytes(words[place]);
                let other = u32::from_le_bytes(words[random(words.len())]);
                // The high half of an instruction's first word is its length, and most damage should get past that.
                let low = [other, own.wrapping_add(1), own.wrapping_sub(1), random(400) as u32, 0][random(5)];
                words[place] = (own & 0xffff_0000 | low & 0xffff).to_le_bytes();
            }
            outcomes[usize::from(translated(words.as_flattened()).is_ok())] += 1;
        }
    }
    assert!(outcomes.iter().all(|&count| count > 100), "{outcomes:?}");
}
