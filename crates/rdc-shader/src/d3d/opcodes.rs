//! The opcodes and register files of DXBC.

/// An enumeration whose variants are numbered in order, from 0.
macro_rules! numbered {
    ($(#[$documentation:meta])* $name:ident: $($variant:ident)*) => {
        $(#[$documentation])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $name { $($variant),* }

        impl $name {
            pub fn from_number(number: u32) -> Option<Self> {
                [$(Self::$variant),*].get(number as usize).copied()
            }
        }
    };
}

numbered! {
    /// A `D3D10_SB_OPCODE_TYPE`. Each row that is not indented begins at a multiple of ten.
    Opcode:
    Add And Break BreakC Call CallC Case Continue ContinueC Cut
    Default DerivRtx DerivRty Discard Div Dp2 Dp3 Dp4 Else Emit
    EmitThenCut EndIf EndLoop EndSwitch Eq Exp Frc FToI FToU Ge
    IAdd If IEq IGe ILt IMad IMax IMin IMul INe
    INeg IShl IShr IToF Label Ld LdMs Log Loop Lt
    Mad Min Max CustomData Mov MovC Mul Ne Nop Not
    Or ResInfo Ret RetC RoundNe RoundNi RoundPi RoundZ Rsq Sample
    SampleC SampleCLz SampleL SampleD SampleB Sqrt Switch SinCos UDiv ULt
    UGe UMul UMad UMax UMin UShr UToF Xor DclResource DclConstantBuffer
    DclSampler DclIndexRange DclOutputTopology DclInputPrimitive DclMaxOutputVertices
        DclInput DclInputSgv DclInputSiv DclInputPs DclInputPsSgv
    DclInputPsSiv DclOutput DclOutputSgv DclOutputSiv DclTemps DclIndexableTemp DclGlobalFlags Reserved0 Lod Gather4
    SamplePos SampleInfo Reserved1 HsDecls HsControlPointPhase HsForkPhase HsJoinPhase
        EmitStream CutStream EmitThenCutStream
    InterfaceCall BufInfo DerivRtxCoarse DerivRtxFine DerivRtyCoarse DerivRtyFine Gather4C Gather4Po Gather4PoC Rcp
    F32ToF16 F16ToF32 UAddC USubB CountBits FirstBitHi FirstBitLo FirstBitShi UBfe IBfe
    Bfi BfRev SwapC DclStream DclFunctionBody DclFunctionTable DclInterface
        DclInputControlPoints DclOutputControlPoints DclTessDomain
    DclTessPartitioning DclTessOutputPrimitive DclMaxTessFactor DclForkInstances DclJoinInstances
        DclThreadGroup DclUavTyped DclUavRaw DclUavStructured DclSharedRaw
    DclSharedStructured DclResourceRaw DclResourceStructured LdUavTyped StoreUavTyped
        LdRaw StoreRaw LdStructured StoreStructured AtomicAnd
    AtomicOr AtomicXor AtomicCmpStore AtomicIAdd AtomicIMax AtomicIMin AtomicUMax AtomicUMin
        ImmAtomicAlloc ImmAtomicConsume
    ImmAtomicIAdd ImmAtomicAnd ImmAtomicOr ImmAtomicXor ImmAtomicExch
        ImmAtomicCmpExch ImmAtomicIMax ImmAtomicIMin ImmAtomicUMax ImmAtomicUMin
    Sync DAdd DMax DMin DMul DEq DGe DLt DNe DMov
    DMovC DToF FToD EvalSnapped EvalSampleIndex EvalCentroid DclGsInstances Abort DebugBreak Reserved2
    DDiv DFma DRcp Msad DToI DToU IToD UToD Reserved3 Gather4Feedback
    Gather4CFeedback Gather4PoFeedback Gather4PoCFeedback LdFeedback LdMsFeedback
        LdUavTypedFeedback LdRawFeedback LdStructuredFeedback SampleLFeedback SampleCLzFeedback
    SampleClampFeedback SampleBClampFeedback SampleDClampFeedback SampleCClampFeedback CheckAccessFullyMapped
}

numbered! {
    /// A `D3D10_SB_OPERAND_TYPE`, in rows of five.
    File:
    Temp Input Output IndexableTemp Immediate32
    Immediate64 Sampler Resource ConstantBuffer ImmediateConstantBuffer
    Label PrimitiveId Depth Null Rasteriser
    OutputCoverage Stream FunctionBody FunctionTable Interface
    FunctionInput FunctionOutput OutputControlPointId ForkInstanceId JoinInstanceId
    InputControlPoint OutputControlPoint PatchConstant DomainPoint This
    Uav Shared ThreadId GroupId ThreadIdInGroup
    InputCoverage FlattenedThreadIdInGroup GsInstanceId DepthGreaterEqual DepthLessEqual
    CycleCounter StencilReference InnerCoverage
}

impl Opcode {
    /// Whether it says something of the program or of a phase, and is not run.
    pub fn is_declaration(self) -> bool {
        (Self::DclResource..=Self::DclGlobalFlags).contains(&self)
            || (Self::DclStream..=Self::DclResourceStructured).contains(&self)
            || matches!(self, Self::CustomData | Self::HsDecls | Self::DclGsInstances)
    }

    /// The plain form of a read that also tells whether its tiles are mapped.
    pub fn without_feedback(self) -> Option<Self> {
        Some(match self {
            Self::Gather4Feedback => Self::Gather4,
            Self::Gather4CFeedback => Self::Gather4C,
            Self::Gather4PoFeedback => Self::Gather4Po,
            Self::Gather4PoCFeedback => Self::Gather4PoC,
            Self::LdFeedback => Self::Ld,
            Self::LdMsFeedback => Self::LdMs,
            Self::LdUavTypedFeedback => Self::LdUavTyped,
            Self::LdRawFeedback => Self::LdRaw,
            Self::LdStructuredFeedback => Self::LdStructured,
            Self::SampleLFeedback => Self::SampleL,
            Self::SampleCLzFeedback => Self::SampleCLz,
            Self::SampleClampFeedback => Self::Sample,
            Self::SampleBClampFeedback => Self::SampleB,
            Self::SampleDClampFeedback => Self::SampleD,
            Self::SampleCClampFeedback => Self::SampleC,
            _ => return None,
        })
    }
}
