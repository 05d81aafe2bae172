//! Fixed-function state, and that of samplers, as named values in the API's own words. They derive from the model.

mod fixed;
mod sampling;
mod symbols;

use alloc::vec::Vec;
use core::fmt;

use super::Origin;
use crate::typed::{Computed, Operand};

macro_rules! settings {
    ($($group:ident { $($setting:ident $name:literal,)* })*) => {
        /// A piece of fixed-function state, under one name for all the APIs.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        #[non_exhaustive]
        pub enum Setting {
            $($(#[doc = $name] $setting,)*)*
        }

        impl Setting {
            /// As people write it.
            pub fn name(self) -> &'static str {
                match self {
                    $($(Self::$setting => $name,)*)*
                }
            }

            /// The part of the pipeline that it belongs to.
            pub fn group(self) -> Group {
                match self {
                    $($(Self::$setting => Group::$group,)*)*
                }
            }
        }
    };
}

/// Says what a setting's index counts. For groups that name nothing, it is 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Group {
    /// By viewport.
    Viewport,
    /// Culling, filling and depth bias.
    Rasteriser,
    /// Sample counts, masks and coverage.
    Multisampling,
    /// The depth test, its bounds, and whether stencil is tested.
    Depth,
    /// The front face is 0, and the back 1.
    StencilFace,
    /// What all colour targets share.
    Blending,
    /// By colour target.
    TargetBlending,
    /// What `glClear` writes.
    Clearing,
    /// Those of a [`Sampler`](super::Sampler).
    Sampler,
}

settings! {
    Viewport {
        Viewport "Viewport",
        DepthRange "Depth range",
        ScissorTest "Scissor test",
        Scissor "Scissor",
    }
    Rasteriser {
        Discard "Discard all",
        FillMode "Fill mode",
        Culling "Culling",
        CullMode "Cull mode",
        FrontFace "Front face",
        FrontIsCounterClockwise "Front is counter-clockwise",
        DepthClamp "Depth clamp",
        DepthClip "Depth clip",
        DepthBiasTest "Depth bias",
        DepthBias "Depth bias: constant, slope, clamp",
        ClipOrigin "Clip origin",
        ClipDepth "Clip depth",
        ProvokingVertex "Provoking vertex",
        Conservative "Conservative",
        LineWidth "Line width",
        PointSize "Point size",
        PatchSize "Patch size",
        PrimitiveRestart "Primitive restart",
    }
    Multisampling {
        Multisample "Multisample",
        Samples "Samples",
        SampleShading "Sample shading",
        SampleMask "Sample mask",
        AlphaToCoverage "Alpha to coverage",
        AlphaToOne "Alpha to one",
    }
    Depth {
        DepthTest "Depth test",
        DepthWrite "Depth write",
        DepthFunction "Depth function",
        DepthBoundsTest "Depth bounds test",
        DepthBounds "Depth bounds",
        StencilTest "Stencil test",
    }
    StencilFace {
        StencilFunction "Stencil function",
        StencilReference "Stencil reference",
        StencilReadMask "Stencil read mask",
        StencilWriteMask "Stencil write mask",
        StencilFail "Stencil fail",
        StencilDepthFail "Stencil depth fail",
        StencilPass "Stencil pass",
    }
    Blending {
        BlendConstant "Blend constant",
        LogicTest "Logic operations",
        LogicOperation "Logic operation",
        SrgbWrites "sRGB writes",
    }
    TargetBlending {
        Blend "Blend",
        SourceColour "Source colour",
        DestinationColour "Destination colour",
        ColourOperation "Colour operation",
        SourceAlpha "Source alpha",
        DestinationAlpha "Destination alpha",
        AlphaOperation "Alpha operation",
        WriteMask "Write mask",
        ColourWrite "Colour write",
    }
    Clearing {
        ClearColour "Clear colour",
        ClearDepth "Clear depth",
        ClearStencil "Clear stencil",
    }
    Sampler {
        Filter "Filter",
        MinFilter "Minification",
        MagFilter "Magnification",
        MipFilter "Mips",
        WrapU "U",
        WrapV "V",
        WrapW "W",
        Compare "Compare",
        CompareFunction "Compare function",
        Anisotropy "Anisotropy",
        MinLod "Least LOD",
        MaxLod "Greatest LOD",
        LodBias "LOD bias",
        Border "Border",
        Reduction "Reduction",
        Unnormalised "Unnormalised coordinates",
        Seamless "Seamless cube",
        SrgbDecode "sRGB decode",
    }
    // A group is named twice where that keeps the released settings' numbers.
    Rasteriser {
        InnerLevels "Inner tessellation levels",
        OuterLevels "Outer tessellation levels",
        DomainIsLowerLeft "Tessellation origin is lower left",
        Stream "Rasterised stream",
        ClipDistances "Clip distances",
        LineDepthBiasTest "Depth bias of lines",
        PointDepthBiasTest "Depth bias of points",
        ExtraOverestimation "Extra overestimation",
        LineMode "Line mode",
        LineStipple "Line stipple: factor, pattern",
        ShaderPointSize "Point size from the shader",
        PointFade "Point fade threshold",
        PointOriginIsUpperLeft "Point origin is upper left",
    }
    Viewport {
        DiscardRectangle "Discard rectangle",
        KeptRectangle "Kept rectangle",
    }
    Multisampling {
        MinSampleShading "Least sample shading",
        SampleMaskTest "Sample mask test",
        SampleCoverage "Sample coverage",
        InvertedCoverage "Sample coverage is inverted",
        SampleLocation "Sample location",
    }
    Blending {
        Dither "Dither",
        AlphaFunction "Alpha test",
        AlphaReference "Alpha reference",
    }
}

/// What a [`Setting`] is set to.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// On or off.
    Flag(bool),
    /// A count or a reference value.
    Integer(i64),
    /// Bits, such as a stencil mask.
    Mask(u32),
    /// Red is bit 0, and alpha bit 3.
    Channels(u8),
    /// The first so many count. A viewport or scissor is x, y, width and height, as the API has them.
    Numbers([f32; 4], u8),
    /// A value of an enum.
    Symbol(Symbol),
    /// A value that the API has no one name for.
    Name(&'static str),
}

/// A value of one of the API's enums. It prints as the API spells it.
#[derive(Clone, Copy, Debug)]
pub struct Symbol {
    /// As the API numbers it.
    pub number: u32,
    spell: fn(u32, &mut fmt::Formatter) -> fmt::Result,
}

impl PartialEq for Symbol {
    fn eq(&self, other: &Self) -> bool {
        self.number == other.number
    }
}

impl Value {
    fn symbol<T: Operand + Computed + fmt::Display>(value: T) -> Self {
        let spell = |number: u32, out: &mut fmt::Formatter| T::computed(number.into()).fmt(out);
        Self::Symbol(Symbol { number: value.operand() as u32, spell })
    }

    fn numbers(given: &[f32]) -> Self {
        let mut numbers = [0.0; 4];
        numbers.iter_mut().zip(given).for_each(|(number, value)| *number = *value);
        Self::Numbers(numbers, given.len().min(4) as u8)
    }
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Flag(is_on) => out.write_str(if is_on { "on" } else { "off" }),
            Self::Integer(number) => write!(out, "{number}"),
            Self::Mask(bits) => write!(out, "{bits:#X}"),
            Self::Channels(bits) => (0..)
                .zip("RGBA".chars())
                .try_for_each(|(bit, name)| write!(out, "{}", if bits & 1 << bit == 0 { '_' } else { name })),
            Self::Numbers(numbers, count) => {
                numbers.iter().take(count.into()).enumerate().try_for_each(|(at, number)| {
                    let comma = if at == 0 { "" } else { ", " };
                    if number.abs() < 1e10 { write!(out, "{comma}{number}") } else { write!(out, "{comma}{number:e}") }
                })
            }
            Self::Symbol(symbol) => (symbol.spell)(symbol.number, out),
            Self::Name(name) => out.write_str(name),
        }
    }
}

/// A setting, its value, and the call that set it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Entry {
    /// Which one.
    pub setting: Setting,
    /// See [`Group`].
    pub index: u8,
    /// What it is set to.
    pub value: Value,
    /// The call that set it.
    pub origin: Origin,
}

/// Only those that the API has, and that have been set.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings(Vec<Entry>);

impl Settings {
    /// In the order of [`Setting`], then by index.
    pub fn entries(&self) -> &[Entry] {
        &self.0
    }

    /// `index` numbers the viewport or target, and is 0 for a setting that has only one value.
    pub fn get(&self, setting: Setting, index: u8) -> Option<Value> {
        self.find(setting, index).ok().map(|at| self.0[at].value)
    }

    /// False for a flag that was never set, too.
    pub fn is_on(&self, setting: Setting, index: u8) -> bool {
        self.get(setting, index) == Some(Value::Flag(true))
    }

    fn find(&self, setting: Setting, index: u8) -> Result<usize, usize> {
        self.0.binary_search_by_key(&(setting, index), |entry| (entry.setting, entry.index))
    }
}
