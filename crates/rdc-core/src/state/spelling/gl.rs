//! GL's names for the model's terms.

use crate::{
    api::gl::{GLblendfactor, GLenum, GLstencilop},
    state::model::*,
};

spellings! {
    CompareOp as GLenum {
        Never = GL_NEVER,
        Less = GL_LESS,
        Equal = GL_EQUAL,
        LessOrEqual = GL_LEQUAL,
        Greater = GL_GREATER,
        NotEqual = GL_NOTEQUAL,
        GreaterOrEqual = GL_GEQUAL,
        Always = GL_ALWAYS,
    }
    StencilOp as GLstencilop {
        Keep = GL_KEEP,
        Zero = GL_ZERO,
        Replace = GL_REPLACE,
        IncrementAndClamp = GL_INCR,
        DecrementAndClamp = GL_DECR,
        Invert = GL_INVERT,
        IncrementAndWrap = GL_INCR_WRAP,
        DecrementAndWrap = GL_DECR_WRAP,
    }
    BlendFactor as GLblendfactor {
        Zero = GL_ZERO,
        One = GL_ONE,
        SourceColour = GL_SRC_COLOR,
        OneMinusSourceColour = GL_ONE_MINUS_SRC_COLOR,
        DestinationColour = GL_DST_COLOR,
        OneMinusDestinationColour = GL_ONE_MINUS_DST_COLOR,
        SourceAlpha = GL_SRC_ALPHA,
        OneMinusSourceAlpha = GL_ONE_MINUS_SRC_ALPHA,
        DestinationAlpha = GL_DST_ALPHA,
        OneMinusDestinationAlpha = GL_ONE_MINUS_DST_ALPHA,
        ConstantColour = GL_CONSTANT_COLOR,
        OneMinusConstantColour = GL_ONE_MINUS_CONSTANT_COLOR,
        ConstantAlpha = GL_CONSTANT_ALPHA,
        OneMinusConstantAlpha = GL_ONE_MINUS_CONSTANT_ALPHA,
        SourceAlphaSaturate = GL_SRC_ALPHA_SATURATE,
        SecondColour = GL_SRC1_COLOR,
        OneMinusSecondColour = GL_ONE_MINUS_SRC1_COLOR,
        SecondAlpha = GL_SRC1_ALPHA,
        OneMinusSecondAlpha = GL_ONE_MINUS_SRC1_ALPHA,
    }
    BlendOp as GLenum {
        Add = GL_FUNC_ADD,
        Subtract = GL_FUNC_SUBTRACT,
        ReverseSubtract = GL_FUNC_REVERSE_SUBTRACT,
        Min = GL_MIN,
        Max = GL_MAX,
        Multiply = GL_MULTIPLY,
        Screen = GL_SCREEN,
        Overlay = GL_OVERLAY,
        Darken = GL_DARKEN,
        Lighten = GL_LIGHTEN,
        ColourDodge = GL_COLORDODGE,
        ColourBurn = GL_COLORBURN,
        HardLight = GL_HARDLIGHT,
        SoftLight = GL_SOFTLIGHT,
        Difference = GL_DIFFERENCE,
        Exclusion = GL_EXCLUSION,
        Hue = GL_HSL_HUE,
        Saturation = GL_HSL_SATURATION,
        Colour = GL_HSL_COLOR,
        Luminosity = GL_HSL_LUMINOSITY,
    }
    LogicOp as GLenum {
        Clear = GL_CLEAR,
        And = GL_AND,
        AndReverse = GL_AND_REVERSE,
        Copy = GL_COPY,
        AndInverted = GL_AND_INVERTED,
        NoOp = GL_NOOP,
        Xor = GL_XOR,
        Or = GL_OR,
        Nor = GL_NOR,
        Equivalent = GL_EQUIV,
        Invert = GL_INVERT,
        OrReverse = GL_OR_REVERSE,
        CopyInverted = GL_COPY_INVERTED,
        OrInverted = GL_OR_INVERTED,
        Nand = GL_NAND,
        Set = GL_SET,
    }
    FillMode as GLenum {
        Fill = GL_FILL,
        Lines = GL_LINE,
        Points = GL_POINT,
    }
    CullMode as GLenum {
        Front = GL_FRONT,
        Back = GL_BACK,
        Both = GL_FRONT_AND_BACK,
    }
    Winding as GLenum {
        CounterClockwise = GL_CCW,
        Clockwise = GL_CW,
    }
    ClipOrigin as GLenum {
        NegativeY = GL_LOWER_LEFT,
        PositiveY = GL_UPPER_LEFT,
    }
    ClipDepth as GLenum {
        ZeroToOne = GL_ZERO_TO_ONE,
        NegativeOneToOne = GL_NEGATIVE_ONE_TO_ONE,
    }
    ProvokingVertex as GLenum {
        First = GL_FIRST_VERTEX_CONVENTION,
        Last = GL_LAST_VERTEX_CONVENTION,
    }
    Filter as GLenum {
        Nearest = GL_NEAREST,
        Linear = GL_LINEAR,
    }
    Reduction as GLenum {
        Average = GL_WEIGHTED_AVERAGE_EXT,
        Min = GL_MIN,
        Max = GL_MAX,
    }
    AddressMode as GLenum {
        Repeat = GL_REPEAT,
        MirroredRepeat = GL_MIRRORED_REPEAT,
        ClampToEdge = GL_CLAMP_TO_EDGE,
        ClampToBorder = GL_CLAMP_TO_BORDER,
        MirrorClampToEdge = GL_MIRROR_CLAMP_TO_EDGE,
        Clamp = GL_CLAMP,
    }
}
