//! The words for what an instruction does, and how they are packed. `cargo xtask table` includes this file too.

use super::vocabulary::words;

words! {
    /// What an instruction does with an operand. A register that it writes in part, or only sometimes, is also read.
    enum Access { Unused = "n", Read = "r", Write = "w", ReadWrite = "rw" }
}

impl Access {
    pub fn reads(self) -> bool {
        matches!(self, Access::Read | Access::ReadWrite)
    }

    pub fn writes(self) -> bool {
        matches!(self, Access::Write | Access::ReadWrite)
    }
}

words! {
    /// What an instruction may use with no operand for it. A general register stands for any of its widths.
    enum Implicit {
        Ax = "ax", Cx = "cx", Dx = "dx", Bx = "bx", Sp = "sp", Bp = "bp", Si = "si", Di = "di", R11 = "r11",
        Xmm0 = "xmm0", Xmm1 = "xmm1", Xmm2 = "xmm2", Xmm3 = "xmm3",
        Xmm4 = "xmm4", Xmm5 = "xmm5", Xmm6 = "xmm6", Xmm7 = "xmm7",
        /// All of `xmm0` to `xmm15`.
        Vectors = "vectors",
        /// What lies above those in `ymm0` to `ymm15`.
        UpperHalves = "uppers",
        /// The direction flag.
        Direction = "df",
        /// The memory that `rsi` points at.
        AtSi = "[si]",
        /// The memory that `rdi` points at.
        AtDi = "[di]",
    }
}

words! {
    /// Where execution goes after an instruction.
    enum Flow {
        Next = "", Jump = "jump",
        /// To the target or to the next instruction.
        Branch = "branch",
        Call = "call", Return = "return", FarJump = "farjump", FarCall = "farcall", FarReturn = "farreturn",
        /// To a handler, a kernel or a hypervisor, which as a rule comes back to the next instruction.
        Interrupt = "interrupt",
        /// Nowhere: the instruction exists to fault.
        Trap = "trap",
    }
}

words! {
    /// What an instruction computes, where that bears on a function's frame.
    enum Effect {
        Other = "",
        /// Pushes each operand in turn, or the flags if there is none.
        Push = "push",
        Pop = "pop", PushAll = "pushall", PopAll = "popall", Enter = "enter", Leave = "leave",
        SetDirection = "std", ClearDirection = "cld",
        /// The first operand becomes the second, whole and unchanged.
        Copy = "copy",
    }
}

words! {
    /// An extension of the instruction set, by the name of its CPUID flag. `CYRIX` and `IA64` have no flag.
    enum Extension {
        // The levels of the x86-64 psABI, in order: `Baseline` counts on it.
        Fpu = "FPU", Tsc = "TSC", Msr = "MSR", Cx8 = "CX8", Sep = "SEP", Syscall = "SYSCALL", Cmov = "CMOV",
        Clflush = "CLFSH", Mmx = "MMX", Fxsr = "FXSR", Sse = "SSE", Sse2 = "SSE2",
        Cx16 = "CMPXCHG16B", LahfSahf = "LAHF_SAHF", Popcnt = "POPCNT", Sse3 = "SSE3", Ssse3 = "SSSE3",
        Sse41 = "SSE4_1", Sse42 = "SSE4_2",
        Xsave = "XSAVE", Movbe = "MOVBE", Lzcnt = "LZCNT", Bmi1 = "BMI1", Bmi2 = "BMI2", F16c = "F16C", Fma = "FMA",
        Avx = "AVX", Avx2 = "AVX2",
        Avx512F = "AVX512F", Avx512Bw = "AVX512BW", Avx512Cd = "AVX512CD", Avx512Dq = "AVX512DQ", Avx512Vl = "AVX512VL",

        // Vectors and tiles.
        Avx512Er = "AVX512ER", Avx512Pf = "AVX512PF", Avx512FourFmaps = "AVX512_4FMAPS",
        Avx512FourVnniw = "AVX512_4VNNIW", Avx512Bf16 = "AVX512_BF16", Avx512Bitalg = "AVX512_BITALG",
        Avx512Bmm = "AVX512_BMM", Avx512Fp16 = "AVX512_FP16", Avx512Ifma = "AVX512_IFMA", Avx512Vbmi = "AVX512_VBMI",
        Avx512Vbmi2 = "AVX512_VBMI2", Avx512Vnni = "AVX512_VNNI", Avx512Vp2intersect = "AVX512_VP2INTERSECT",
        Avx512Vpopcntdq = "AVX512_VPOPCNTDQ", Avx102 = "AVX10_2",
        AvxIfma = "AVX_IFMA", AvxNeConvert = "AVX_NE_CONVERT", AvxVnni = "AVX_VNNI", AvxVnniInt8 = "AVX_VNNI_INT8",
        AvxVnniInt16 = "AVX_VNNI_INT16",
        AmxTile = "AMX_TILE", AmxInt8 = "AMX_INT8", AmxBf16 = "AMX_BF16", AmxFp16 = "AMX_FP16", AmxFp8 = "AMX_FP8",
        AmxComplex = "AMX_COMPLEX", AmxMovrs = "AMX_MOVRS", AmxAvx512 = "AMX_AVX512", AmxTf32 = "AMX_TF32",
        AmxTranspose = "AMX_TRANSPOSE",
        ThreeDNow = "3DNOW", ThreeDNowExt = "3DNOWEXT", Sse4a = "SSE4A", Fma4 = "FMA4", Xop = "XOP",

        // Cryptography and random numbers.
        Aes = "AES", Vaes = "VAES", Pclmulqdq = "PCLMULQDQ", Vpclmulqdq = "VPCLMULQDQ", Gfni = "GFNI", Sha = "SHA",
        Sha512 = "SHA512", Sm3 = "SM3", Sm4 = "SM4", KeyLocker = "KL", AesKeyLocker = "AESKLE", WideKeyLocker = "WIDE_KL",
        Rdrand = "RDRAND", Rdseed = "RDSEED",
        PadlockAce = "PADLOCK_ACE", PadlockPhe = "PADLOCK_PHE", PadlockPmm = "PADLOCK_PMM", PadlockRng = "PADLOCK_RNG",

        // General registers and memory.
        Apx = "APX_F", Adx = "ADX", Tbm = "TBM", Cmpccxadd = "CMPCCXADD", RaoInt = "RAO_INT", Rtm = "RTM",
        Tsxldtrk = "TSXLDTRK", Movdiri = "MOVDIRI", Movdir64b = "MOVDIR64B", Enqcmd = "ENQCMD", Movrs = "MOVRS",
        Prefetchw = "PREFETCHW", Prefetchwt1 = "PREFETCHWT1", Prefetchi = "PREFETCHI", Clflushopt = "CLFLUSHOPT",
        Clwb = "CLWB", Cldemote = "CLDEMOTE", Clzero = "CLZERO", Pcommit = "PCOMMIT", Mcommit = "MCOMMIT",
        Serialize = "SERIALIZE", Monitor = "MONITOR", Monitorx = "MONITORX", Waitpkg = "WAITPKG",
        Fsgsbase = "FSGSBASE", Rdtscp = "RDTSCP", Rdpid = "RDPID", Rdpru = "RDPRU", Ptwrite = "PTWRITE", Lwp = "LWP",
        Xsaveopt = "XSAVEOPT", Xsavec = "XSAVEC", Xsaves = "XSAVES",

        // Protection, and operating systems.
        CetIbt = "CET_IBT", CetSs = "CET_SS", Mpx = "MPX", Pku = "PKU", Smap = "SMAP", Uintr = "UINTR", Fred = "FRED",
        Lkgs = "LKGS", Invpcid = "INVPCID", Invlpgb = "INVLPGB", Wbnoinvd = "WBNOINVD", Hreset = "HRESET",
        Wrmsrns = "WRMSRNS", Msrlist = "MSRLIST", MsrImm = "MSR_IMM", UserMsr = "USER_MSR",
        Vmx = "VMX", Smx = "SMX", Sgx = "SGX", Tdx = "TDX", Pconfig = "PCONFIG", Pbndkb = "PBNDKB",
        Svm = "SVM", Skinit = "SKINIT", SevEs = "SEV_ES", SevSnp = "SEV_SNP", Rmpquery = "RMPQUERY",
        Cyrix = "CYRIX", Ia64 = "IA64",
    }
}

/// The offsets of the bytes of a packed record of facts. Forms with the same facts share a record.
pub(crate) mod record {
    use super::super::vocabulary::form::MOST_OPERANDS;

    pub const FLOW: usize = 0;
    pub const EFFECT: usize = 1;
    pub const EXTENSION_COUNT: usize = 2;
    pub const EXTENSIONS: usize = 3;
    pub const MOST_EXTENSIONS: usize = 3;
    /// An [`Access`](super::Access) for each operand.
    pub const OPERANDS: usize = EXTENSIONS + MOST_EXTENSIONS;
    /// An [`Access`](super::Access) for each [`Implicit`](super::Implicit).
    pub const IMPLICITS: usize = OPERANDS + MOST_OPERANDS;
    pub const LENGTH: usize = IMPLICITS + super::Implicit::ALL.len();
}
