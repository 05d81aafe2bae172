//! D3D12's names for the model's terms. D3D11 numbers them alike.

use crate::{
    api::{d3d11::*, d3d12::*},
    state::model::*,
};

spellings! {
    CompareOp as D3D12_COMPARISON_FUNC {
        Never = D3D12_COMPARISON_FUNC_NEVER,
        Less = D3D12_COMPARISON_FUNC_LESS,
        Equal = D3D12_COMPARISON_FUNC_EQUAL,
        LessOrEqual = D3D12_COMPARISON_FUNC_LESS_EQUAL,
        Greater = D3D12_COMPARISON_FUNC_GREATER,
        NotEqual = D3D12_COMPARISON_FUNC_NOT_EQUAL,
        GreaterOrEqual = D3D12_COMPARISON_FUNC_GREATER_EQUAL,
        Always = D3D12_COMPARISON_FUNC_ALWAYS,
    }
    StencilOp as D3D12_STENCIL_OP {
        Keep = D3D12_STENCIL_OP_KEEP,
        Zero = D3D12_STENCIL_OP_ZERO,
        Replace = D3D12_STENCIL_OP_REPLACE,
        IncrementAndClamp = D3D12_STENCIL_OP_INCR_SAT,
        DecrementAndClamp = D3D12_STENCIL_OP_DECR_SAT,
        Invert = D3D12_STENCIL_OP_INVERT,
        IncrementAndWrap = D3D12_STENCIL_OP_INCR,
        DecrementAndWrap = D3D12_STENCIL_OP_DECR,
    }
    BlendFactor as D3D12_BLEND {
        Zero = D3D12_BLEND_ZERO,
        One = D3D12_BLEND_ONE,
        SourceColour = D3D12_BLEND_SRC_COLOR,
        OneMinusSourceColour = D3D12_BLEND_INV_SRC_COLOR,
        DestinationColour = D3D12_BLEND_DEST_COLOR,
        OneMinusDestinationColour = D3D12_BLEND_INV_DEST_COLOR,
        SourceAlpha = D3D12_BLEND_SRC_ALPHA,
        OneMinusSourceAlpha = D3D12_BLEND_INV_SRC_ALPHA,
        DestinationAlpha = D3D12_BLEND_DEST_ALPHA,
        OneMinusDestinationAlpha = D3D12_BLEND_INV_DEST_ALPHA,
        ConstantColour = D3D12_BLEND_BLEND_FACTOR,
        OneMinusConstantColour = D3D12_BLEND_INV_BLEND_FACTOR,
        ConstantAlpha = D3D12_BLEND_ALPHA_FACTOR,
        OneMinusConstantAlpha = D3D12_BLEND_INV_ALPHA_FACTOR,
        SourceAlphaSaturate = D3D12_BLEND_SRC_ALPHA_SAT,
        SecondColour = D3D12_BLEND_SRC1_COLOR,
        OneMinusSecondColour = D3D12_BLEND_INV_SRC1_COLOR,
        SecondAlpha = D3D12_BLEND_SRC1_ALPHA,
        OneMinusSecondAlpha = D3D12_BLEND_INV_SRC1_ALPHA,
    }
    BlendOp as D3D12_BLEND_OP {
        Add = D3D12_BLEND_OP_ADD,
        Subtract = D3D12_BLEND_OP_SUBTRACT,
        ReverseSubtract = D3D12_BLEND_OP_REV_SUBTRACT,
        Min = D3D12_BLEND_OP_MIN,
        Max = D3D12_BLEND_OP_MAX,
    }
    LogicOp as D3D12_LOGIC_OP {
        Clear = D3D12_LOGIC_OP_CLEAR,
        And = D3D12_LOGIC_OP_AND,
        AndReverse = D3D12_LOGIC_OP_AND_REVERSE,
        Copy = D3D12_LOGIC_OP_COPY,
        AndInverted = D3D12_LOGIC_OP_AND_INVERTED,
        NoOp = D3D12_LOGIC_OP_NOOP,
        Xor = D3D12_LOGIC_OP_XOR,
        Or = D3D12_LOGIC_OP_OR,
        Nor = D3D12_LOGIC_OP_NOR,
        Equivalent = D3D12_LOGIC_OP_EQUIV,
        Invert = D3D12_LOGIC_OP_INVERT,
        OrReverse = D3D12_LOGIC_OP_OR_REVERSE,
        CopyInverted = D3D12_LOGIC_OP_COPY_INVERTED,
        OrInverted = D3D12_LOGIC_OP_OR_INVERTED,
        Nand = D3D12_LOGIC_OP_NAND,
        Set = D3D12_LOGIC_OP_SET,
    }
    FillMode as D3D12_FILL_MODE {
        Fill = D3D12_FILL_MODE_SOLID,
        Lines = D3D12_FILL_MODE_WIREFRAME,
    }
    CullMode as D3D12_CULL_MODE {
        None = D3D12_CULL_MODE_NONE,
        Front = D3D12_CULL_MODE_FRONT,
        Back = D3D12_CULL_MODE_BACK,
    }
    Conservative as D3D12_CONSERVATIVE_RASTERIZATION_MODE {
        Off = D3D12_CONSERVATIVE_RASTERIZATION_MODE_OFF,
        Overestimate = D3D12_CONSERVATIVE_RASTERIZATION_MODE_ON,
    }
    LineMode as D3D12_LINE_RASTERIZATION_MODE {
        Bresenham = D3D12_LINE_RASTERIZATION_MODE_ALIASED,
        Smooth = D3D12_LINE_RASTERIZATION_MODE_ALPHA_ANTIALIASED,
        Wide = D3D12_LINE_RASTERIZATION_MODE_QUADRILATERAL_WIDE,
        Rectangular = D3D12_LINE_RASTERIZATION_MODE_QUADRILATERAL_NARROW,
    }
    AddressMode as D3D12_TEXTURE_ADDRESS_MODE {
        Repeat = D3D12_TEXTURE_ADDRESS_MODE_WRAP,
        MirroredRepeat = D3D12_TEXTURE_ADDRESS_MODE_MIRROR,
        ClampToEdge = D3D12_TEXTURE_ADDRESS_MODE_CLAMP,
        ClampToBorder = D3D12_TEXTURE_ADDRESS_MODE_BORDER,
        MirrorClampToEdge = D3D12_TEXTURE_ADDRESS_MODE_MIRROR_ONCE,
    }
}

macro_rules! numbered_alike {
    ($($term:ident: $d3d11:ident = $d3d12:ident,)*) => {$(
        impl From<$d3d11> for $term {
            fn from(value: $d3d11) -> Self {
                $d3d12(value.0).into()
            }
        }

        impl super::Spelled<$d3d11> for $term {
            fn spelled(self) -> Option<$d3d11> {
                super::Spelled::<$d3d12>::spelled(self).map(|value| $d3d11(value.0))
            }
        }
    )*};
}

numbered_alike! {
    CompareOp: D3D11_COMPARISON_FUNC = D3D12_COMPARISON_FUNC,
    StencilOp: D3D11_STENCIL_OP = D3D12_STENCIL_OP,
    BlendFactor: D3D11_BLEND = D3D12_BLEND,
    BlendOp: D3D11_BLEND_OP = D3D12_BLEND_OP,
    LogicOp: D3D11_LOGIC_OP = D3D12_LOGIC_OP,
    FillMode: D3D11_FILL_MODE = D3D12_FILL_MODE,
    CullMode: D3D11_CULL_MODE = D3D12_CULL_MODE,
    Conservative: D3D11_CONSERVATIVE_RASTERIZATION_MODE = D3D12_CONSERVATIVE_RASTERIZATION_MODE,
    AddressMode: D3D11_TEXTURE_ADDRESS_MODE = D3D12_TEXTURE_ADDRESS_MODE,
}
