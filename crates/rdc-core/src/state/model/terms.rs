//! The enums that the APIs share, each under one name. `spelling` ties them to each API's own.

#![allow(missing_docs, reason = "the variants have the APIs' own names")]

use serde::Serialize;

macro_rules! terms {
    ($($(#[$doc:meta])* $term:ident { $($variant:ident,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        #[serde(rename_all = "snake_case")]
        #[non_exhaustive]
        pub enum $term {
            $($variant,)*
            /// A value with no meaning here, as the API numbers it.
            Unknown(u32),
        }

        impl $term {
            /// The variant's own name, for an API that has none.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => stringify!($variant),)*
                    Self::Unknown(_) => "Unknown",
                }
            }
        }
    )*};
}

terms! {
    /// How a test compares.
    CompareOp {
        Never, Less, Equal, LessOrEqual, Greater, NotEqual, GreaterOrEqual, Always,
    }
    /// What becomes of a stencil value.
    StencilOp {
        Keep, Zero, Replace, IncrementAndClamp, DecrementAndClamp, Invert, IncrementAndWrap, DecrementAndWrap,
    }
    /// The weight of a colour in blending.
    BlendFactor {
        Zero, One, SourceColour, OneMinusSourceColour, DestinationColour, OneMinusDestinationColour, SourceAlpha,
        OneMinusSourceAlpha, DestinationAlpha, OneMinusDestinationAlpha, ConstantColour, OneMinusConstantColour,
        ConstantAlpha, OneMinusConstantAlpha, SourceAlphaSaturate, SecondColour, OneMinusSecondColour, SecondAlpha,
        OneMinusSecondAlpha,
    }
    /// How two colours are combined. Those from `Multiply` on are the advanced equations, which take no factors.
    BlendOp {
        Add, Subtract, ReverseSubtract, Min, Max, Multiply, Screen, Overlay, Darken, Lighten, ColourDodge,
        ColourBurn, HardLight, SoftLight, Difference, Exclusion, Hue, Saturation, Colour, Luminosity,
    }
    /// How the bits of a fragment and of its target are combined.
    LogicOp {
        Clear, And, AndReverse, Copy, AndInverted, NoOp, Xor, Or, Nor, Equivalent, Invert, OrReverse, CopyInverted,
        OrInverted, Nand, Set,
    }
    /// How triangles are drawn.
    FillMode {
        Fill, Lines, Points,
    }
    /// The faces that are dropped.
    CullMode {
        None, Front, Back, Both,
    }
    /// The order of a triangle's vertices.
    Winding {
        CounterClockwise, Clockwise,
    }
    /// The edge of clip space that is the viewport's first row: negative Y on GL and Vulkan, positive on D3D.
    ClipOrigin {
        NegativeY, PositiveY,
    }
    /// The depths that clip space spans.
    ClipDepth {
        ZeroToOne, NegativeOneToOne,
    }
    /// The vertex of a primitive that flat outputs come from.
    ProvokingVertex {
        First, Last,
    }
    /// Which pixels count as covered: by their samples, any that are touched, or only those wholly inside.
    Conservative {
        Off, Overestimate, Underestimate,
    }
    /// The rule for the pixels of a line. `Default` is the API's own, and `Wide` is D3D's rectangle of 1.4 pixels.
    LineMode {
        Default, Rectangular, Bresenham, Smooth, Wide,
    }
    /// How texels are weighted.
    Filter {
        Nearest, Linear, Cubic,
    }
    /// How the texels under a filter are combined.
    Reduction {
        Average, Min, Max,
    }
    /// What lies outside a texture. `Clamp` is old GL's, which blends the edge with the border.
    AddressMode {
        Repeat, MirroredRepeat, ClampToEdge, ClampToBorder, MirrorClampToEdge, Clamp,
    }
}

/// Four numbers of the type that their call gave them: a border colour, or a constant vertex attribute.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Components {
    Float([f32; 4]),
    Int([i32; 4]),
    Uint([u32; 4]),
    Double([f64; 4]),
}

impl Components {
    /// Integers past 2²⁴, and doubles, are rounded.
    pub fn to_f32(self) -> [f32; 4] {
        match self {
            Self::Float(numbers) => numbers,
            Self::Int(numbers) => numbers.map(|number| number as f32),
            Self::Uint(numbers) => numbers.map(|number| number as f32),
            Self::Double(numbers) => numbers.map(|number| number as f32),
        }
    }
}
