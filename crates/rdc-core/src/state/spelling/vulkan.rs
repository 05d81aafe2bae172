//! Vulkan's names for the model's terms.

use crate::{api::vulkan::*, state::model::*};

spellings! {
    CompareOp as VkCompareOp {
        Never = VK_COMPARE_OP_NEVER,
        Less = VK_COMPARE_OP_LESS,
        Equal = VK_COMPARE_OP_EQUAL,
        LessOrEqual = VK_COMPARE_OP_LESS_OR_EQUAL,
        Greater = VK_COMPARE_OP_GREATER,
        NotEqual = VK_COMPARE_OP_NOT_EQUAL,
        GreaterOrEqual = VK_COMPARE_OP_GREATER_OR_EQUAL,
        Always = VK_COMPARE_OP_ALWAYS,
    }
    StencilOp as VkStencilOp {
        Keep = VK_STENCIL_OP_KEEP,
        Zero = VK_STENCIL_OP_ZERO,
        Replace = VK_STENCIL_OP_REPLACE,
        IncrementAndClamp = VK_STENCIL_OP_INCREMENT_AND_CLAMP,
        DecrementAndClamp = VK_STENCIL_OP_DECREMENT_AND_CLAMP,
        Invert = VK_STENCIL_OP_INVERT,
        IncrementAndWrap = VK_STENCIL_OP_INCREMENT_AND_WRAP,
        DecrementAndWrap = VK_STENCIL_OP_DECREMENT_AND_WRAP,
    }
    BlendFactor as VkBlendFactor {
        Zero = VK_BLEND_FACTOR_ZERO,
        One = VK_BLEND_FACTOR_ONE,
        SourceColour = VK_BLEND_FACTOR_SRC_COLOR,
        OneMinusSourceColour = VK_BLEND_FACTOR_ONE_MINUS_SRC_COLOR,
        DestinationColour = VK_BLEND_FACTOR_DST_COLOR,
        OneMinusDestinationColour = VK_BLEND_FACTOR_ONE_MINUS_DST_COLOR,
        SourceAlpha = VK_BLEND_FACTOR_SRC_ALPHA,
        OneMinusSourceAlpha = VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
        DestinationAlpha = VK_BLEND_FACTOR_DST_ALPHA,
        OneMinusDestinationAlpha = VK_BLEND_FACTOR_ONE_MINUS_DST_ALPHA,
        ConstantColour = VK_BLEND_FACTOR_CONSTANT_COLOR,
        OneMinusConstantColour = VK_BLEND_FACTOR_ONE_MINUS_CONSTANT_COLOR,
        ConstantAlpha = VK_BLEND_FACTOR_CONSTANT_ALPHA,
        OneMinusConstantAlpha = VK_BLEND_FACTOR_ONE_MINUS_CONSTANT_ALPHA,
        SourceAlphaSaturate = VK_BLEND_FACTOR_SRC_ALPHA_SATURATE,
        SecondColour = VK_BLEND_FACTOR_SRC1_COLOR,
        OneMinusSecondColour = VK_BLEND_FACTOR_ONE_MINUS_SRC1_COLOR,
        SecondAlpha = VK_BLEND_FACTOR_SRC1_ALPHA,
        OneMinusSecondAlpha = VK_BLEND_FACTOR_ONE_MINUS_SRC1_ALPHA,
    }
    BlendOp as VkBlendOp {
        Add = VK_BLEND_OP_ADD,
        Subtract = VK_BLEND_OP_SUBTRACT,
        ReverseSubtract = VK_BLEND_OP_REVERSE_SUBTRACT,
        Min = VK_BLEND_OP_MIN,
        Max = VK_BLEND_OP_MAX,
        Multiply = VK_BLEND_OP_MULTIPLY_EXT,
        Screen = VK_BLEND_OP_SCREEN_EXT,
        Overlay = VK_BLEND_OP_OVERLAY_EXT,
        Darken = VK_BLEND_OP_DARKEN_EXT,
        Lighten = VK_BLEND_OP_LIGHTEN_EXT,
        ColourDodge = VK_BLEND_OP_COLORDODGE_EXT,
        ColourBurn = VK_BLEND_OP_COLORBURN_EXT,
        HardLight = VK_BLEND_OP_HARDLIGHT_EXT,
        SoftLight = VK_BLEND_OP_SOFTLIGHT_EXT,
        Difference = VK_BLEND_OP_DIFFERENCE_EXT,
        Exclusion = VK_BLEND_OP_EXCLUSION_EXT,
        Hue = VK_BLEND_OP_HSL_HUE_EXT,
        Saturation = VK_BLEND_OP_HSL_SATURATION_EXT,
        Colour = VK_BLEND_OP_HSL_COLOR_EXT,
        Luminosity = VK_BLEND_OP_HSL_LUMINOSITY_EXT,
    }
    LogicOp as VkLogicOp {
        Clear = VK_LOGIC_OP_CLEAR,
        And = VK_LOGIC_OP_AND,
        AndReverse = VK_LOGIC_OP_AND_REVERSE,
        Copy = VK_LOGIC_OP_COPY,
        AndInverted = VK_LOGIC_OP_AND_INVERTED,
        NoOp = VK_LOGIC_OP_NO_OP,
        Xor = VK_LOGIC_OP_XOR,
        Or = VK_LOGIC_OP_OR,
        Nor = VK_LOGIC_OP_NOR,
        Equivalent = VK_LOGIC_OP_EQUIVALENT,
        Invert = VK_LOGIC_OP_INVERT,
        OrReverse = VK_LOGIC_OP_OR_REVERSE,
        CopyInverted = VK_LOGIC_OP_COPY_INVERTED,
        OrInverted = VK_LOGIC_OP_OR_INVERTED,
        Nand = VK_LOGIC_OP_NAND,
        Set = VK_LOGIC_OP_SET,
    }
    FillMode as VkPolygonMode {
        Fill = VK_POLYGON_MODE_FILL,
        Lines = VK_POLYGON_MODE_LINE,
        Points = VK_POLYGON_MODE_POINT,
    }
    CullMode as VkCullModeFlags {
        None = VK_CULL_MODE_NONE,
        Front = VK_CULL_MODE_FRONT_BIT,
        Back = VK_CULL_MODE_BACK_BIT,
        Both = VK_CULL_MODE_FRONT_AND_BACK,
    }
    Winding as VkFrontFace {
        CounterClockwise = VK_FRONT_FACE_COUNTER_CLOCKWISE,
        Clockwise = VK_FRONT_FACE_CLOCKWISE,
    }
    ProvokingVertex as VkProvokingVertexModeEXT {
        First = VK_PROVOKING_VERTEX_MODE_FIRST_VERTEX_EXT,
        Last = VK_PROVOKING_VERTEX_MODE_LAST_VERTEX_EXT,
    }
    Conservative as VkConservativeRasterizationModeEXT {
        Off = VK_CONSERVATIVE_RASTERIZATION_MODE_DISABLED_EXT,
        Overestimate = VK_CONSERVATIVE_RASTERIZATION_MODE_OVERESTIMATE_EXT,
        Underestimate = VK_CONSERVATIVE_RASTERIZATION_MODE_UNDERESTIMATE_EXT,
    }
    LineMode as VkLineRasterizationMode {
        Default = VK_LINE_RASTERIZATION_MODE_DEFAULT,
        Rectangular = VK_LINE_RASTERIZATION_MODE_RECTANGULAR,
        Bresenham = VK_LINE_RASTERIZATION_MODE_BRESENHAM,
        Smooth = VK_LINE_RASTERIZATION_MODE_RECTANGULAR_SMOOTH,
    }
    Filter as VkFilter {
        Nearest = VK_FILTER_NEAREST,
        Linear = VK_FILTER_LINEAR,
        Cubic = VK_FILTER_CUBIC_EXT,
    }
    Reduction as VkSamplerReductionMode {
        Average = VK_SAMPLER_REDUCTION_MODE_WEIGHTED_AVERAGE,
        Min = VK_SAMPLER_REDUCTION_MODE_MIN,
        Max = VK_SAMPLER_REDUCTION_MODE_MAX,
    }
    AddressMode as VkSamplerAddressMode {
        Repeat = VK_SAMPLER_ADDRESS_MODE_REPEAT,
        MirroredRepeat = VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT,
        ClampToEdge = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
        ClampToBorder = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER,
        MirrorClampToEdge = VK_SAMPLER_ADDRESS_MODE_MIRROR_CLAMP_TO_EDGE,
    }
    Filter as VkSamplerMipmapMode {
        Nearest = VK_SAMPLER_MIPMAP_MODE_NEAREST,
        Linear = VK_SAMPLER_MIPMAP_MODE_LINEAR,
    }
}
