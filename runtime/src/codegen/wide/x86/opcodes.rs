//! The instruction for each operation, in AVX2 and in AVX-512.

use iced_x86::Code::{self, *};

use super::super::tape::Alu;

/// For 8 lanes and for 16.
pub type Codes = [Code; 2];

pub const LOAD: Codes = [VEX_Vmovdqu_ymm_ymmm256, EVEX_Vmovdqu32_zmm_k1z_zmmm512];
pub const STORE: Codes = [VEX_Vmovdqu_ymmm256_ymm, EVEX_Vmovdqu32_zmmm512_k1z_zmm];
pub const SPLAT: Codes = [VEX_Vpbroadcastd_ymm_xmmm32, EVEX_Vpbroadcastd_zmm_k1z_xmmm32];
pub const LOAD_BYTES: Codes = [VEX_Vpmovzxbd_ymm_xmmm64, EVEX_Vpmovzxbd_zmm_k1z_xmmm128];
pub const FIRST_LANE: Codes = [VEX_Vmovd_rm32_xmm, EVEX_Vmovd_rm32_xmm];
pub const STORE_BITS: Codes = [Mov_rm8_r8, Mov_rm16_r16];

pub struct Form {
    pub codes: Codes,
    pub shape: Shape,
    pub immediate: Option<u8>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Unary,
    Ordered,
    /// Its operands can change places.
    Symmetric,
    /// AVX-512 answers in a mask register, and this instruction makes a vector of that.
    Test(Code),
}

pub fn form(alu: Alu) -> Form {
    use Shape::*;
    let (words, reals) = (Test(EVEX_Vpmovm2d_zmm_kr), Test(EVEX_Vpmovm2q_zmm_kr));
    let (shape, avx2, avx512) = match alu {
        Alu::Add => (Symmetric, VEX_Vpaddd_ymm_ymm_ymmm256, EVEX_Vpaddd_zmm_k1z_zmm_zmmm512b32),
        Alu::Sub => (Ordered, VEX_Vpsubd_ymm_ymm_ymmm256, EVEX_Vpsubd_zmm_k1z_zmm_zmmm512b32),
        Alu::Mul => (Symmetric, VEX_Vpmulld_ymm_ymm_ymmm256, EVEX_Vpmulld_zmm_k1z_zmm_zmmm512b32),
        Alu::And => (Symmetric, VEX_Vpand_ymm_ymm_ymmm256, EVEX_Vpandd_zmm_k1z_zmm_zmmm512b32),
        Alu::AndNot => (Ordered, VEX_Vpandn_ymm_ymm_ymmm256, EVEX_Vpandnd_zmm_k1z_zmm_zmmm512b32),
        Alu::Or => (Symmetric, VEX_Vpor_ymm_ymm_ymmm256, EVEX_Vpord_zmm_k1z_zmm_zmmm512b32),
        Alu::Xor => (Symmetric, VEX_Vpxor_ymm_ymm_ymmm256, EVEX_Vpxord_zmm_k1z_zmm_zmmm512b32),
        Alu::Min => (Symmetric, VEX_Vpminsd_ymm_ymm_ymmm256, EVEX_Vpminsd_zmm_k1z_zmm_zmmm512b32),
        Alu::Max => (Symmetric, VEX_Vpmaxsd_ymm_ymm_ymmm256, EVEX_Vpmaxsd_zmm_k1z_zmm_zmmm512b32),
        Alu::UnsignedMax => (Symmetric, VEX_Vpmaxud_ymm_ymm_ymmm256, EVEX_Vpmaxud_zmm_k1z_zmm_zmmm512b32),
        Alu::ShiftLeft => (Ordered, VEX_Vpsllvd_ymm_ymm_ymmm256, EVEX_Vpsllvd_zmm_k1z_zmm_zmmm512b32),
        Alu::ShiftRight => (Ordered, VEX_Vpsrlvd_ymm_ymm_ymmm256, EVEX_Vpsrlvd_zmm_k1z_zmm_zmmm512b32),
        Alu::SignedShiftRight => (Ordered, VEX_Vpsravd_ymm_ymm_ymmm256, EVEX_Vpsravd_zmm_k1z_zmm_zmmm512b32),
        Alu::Equal => (words, VEX_Vpcmpeqd_ymm_ymm_ymmm256, EVEX_Vpcmpeqd_kr_k1_zmm_zmmm512b32),
        Alu::Greater => (words, VEX_Vpcmpgtd_ymm_ymm_ymmm256, EVEX_Vpcmpgtd_kr_k1_zmm_zmmm512b32),
        Alu::EvenProducts => (Symmetric, VEX_Vpmuldq_ymm_ymm_ymmm256, EVEX_Vpmuldq_zmm_k1z_zmm_zmmm512b64),
        Alu::LongSub => (Ordered, VEX_Vpsubq_ymm_ymm_ymmm256, EVEX_Vpsubq_zmm_k1z_zmm_zmmm512b64),
        Alu::ZipLow => (Ordered, VEX_Vpunpckldq_ymm_ymm_ymmm256, EVEX_Vpunpckldq_zmm_k1z_zmm_zmmm512b32),
        Alu::ZipHigh => (Ordered, VEX_Vpunpckhdq_ymm_ymm_ymmm256, EVEX_Vpunpckhdq_zmm_k1z_zmm_zmmm512b32),
        Alu::Pick(_) => (Ordered, VEX_Vshufps_ymm_ymm_ymmm256_imm8, EVEX_Vshufps_zmm_k1z_zmm_zmmm512b32_imm8),
        Alu::Permute => (Ordered, VEX_Vpermd_ymm_ymm_ymmm256, EVEX_Vpermd_zmm_k1z_zmm_zmmm512b32),
        Alu::ToSingle => (Unary, VEX_Vcvtdq2ps_ymm_ymmm256, EVEX_Vcvtdq2ps_zmm_k1z_zmmm512b32_er),
        Alu::FromSingle => (Unary, VEX_Vcvttps2dq_ymm_ymmm256, EVEX_Vcvttps2dq_zmm_k1z_zmmm512b32_sae),
        Alu::SingleMul => (Symmetric, VEX_Vmulps_ymm_ymm_ymmm256, EVEX_Vmulps_zmm_k1z_zmm_zmmm512b32_er),
        Alu::SingleDiv => (Ordered, VEX_Vdivps_ymm_ymm_ymmm256, EVEX_Vdivps_zmm_k1z_zmm_zmmm512b32_er),
        Alu::RealAdd => (Symmetric, VEX_Vaddpd_ymm_ymm_ymmm256, EVEX_Vaddpd_zmm_k1z_zmm_zmmm512b64_er),
        Alu::RealSub => (Ordered, VEX_Vsubpd_ymm_ymm_ymmm256, EVEX_Vsubpd_zmm_k1z_zmm_zmmm512b64_er),
        Alu::RealMul => (Symmetric, VEX_Vmulpd_ymm_ymm_ymmm256, EVEX_Vmulpd_zmm_k1z_zmm_zmmm512b64_er),
        Alu::RealDiv => (Ordered, VEX_Vdivpd_ymm_ymm_ymmm256, EVEX_Vdivpd_zmm_k1z_zmm_zmmm512b64_er),
        Alu::RealRoot => (Unary, VEX_Vsqrtpd_ymm_ymmm256, EVEX_Vsqrtpd_zmm_k1z_zmmm512b64_er),
        Alu::RealWhole => (Unary, VEX_Vroundpd_ymm_ymmm256_imm8, EVEX_Vrndscalepd_zmm_k1z_zmmm512b64_imm8_sae),
        Alu::RealEqual | Alu::RealLess => {
            (reals, VEX_Vcmppd_ymm_ymm_ymmm256_imm8, EVEX_Vcmppd_kr_k1_zmm_zmmm512b64_imm8_sae)
        }
    };
    let immediate = match alu {
        Alu::Pick([a, b, c, d]) => Some(a | b << 2 | c << 4 | d << 6),
        // Toward zero, and quietly.
        Alu::RealWhole => Some(0b1011),
        Alu::RealEqual => Some(0),
        Alu::RealLess => Some(0x11),
        _ => None,
    };
    Form { codes: [avx2, avx512], shape, immediate }
}
