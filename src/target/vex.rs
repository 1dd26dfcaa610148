//! The VEX form of each SSE instruction, and the wider forms of that.
//!
//! iced-x86 numbers the forms of one opcode side by side, in that order. The tests hold it to this.

use iced_x86::{Code, CpuidFeature, EncodingKind};

fn following(code: Code) -> impl Iterator<Item = Code> {
    (code as usize + 1..).map_while(|number| Code::try_from(number).ok())
}

/// For an instruction on XMM registers that has one. `movss` and `movsd` get the form that reads or writes memory.
pub fn form_of(code: Code) -> Option<Code> {
    use {Code::*, CpuidFeature::*};
    if code.encoding() != EncodingKind::Legacy
        || !matches!(code.cpuid_features(), [SSE | SSE2 | SSE3 | SSSE3 | SSE4_1 | SSE4_2 | AES | PCLMULQDQ | GFNI])
    {
        return None;
    }
    Some(match code {
        Movss_xmm_xmmm32 => VEX_Vmovss_xmm_m32,
        Movss_xmmm32_xmm => VEX_Vmovss_m32_xmm,
        Movsd_xmm_xmmm64 => VEX_Vmovsd_xmm_m64,
        Movsd_xmmm64_xmm => VEX_Vmovsd_m64_xmm,
        Movlps_xmm_m64 => VEX_Vmovlps_xmm_xmm_m64,
        Comisd_xmm_xmmm64 => VEX_Vcomisd_xmm_xmmm64,
        Pblendvb_xmm_xmmm128 => VEX_Vpblendvb_xmm_xmm_xmmm128_xmm,
        Blendvps_xmm_xmmm128 => VEX_Vblendvps_xmm_xmm_xmmm128_xmm,
        Blendvpd_xmm_xmmm128 => VEX_Vblendvpd_xmm_xmm_xmmm128_xmm,
        // A form for 64-bit mode may stand between.
        _ => following(code).take(2).find(|twin| twin.encoding() == EncodingKind::VEX)?,
    })
}

/// The form with vectors twice as wide, of a VEX or EVEX instruction that has one.
pub fn widened(code: Code) -> Code {
    use Code::*;
    let gives_word = matches!(code, VEX_Vpmovmskb_r32_xmm | VEX_Vmovmskps_r32_xmm | VEX_Vmovmskpd_r32_xmm);
    let wider = following(code).nth(gives_word.into());
    wider.filter(|wider| wider.mnemonic() == code.mnemonic()).expect("the instruction has a wider form")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_vex_form_has_the_name_of_its_instruction() {
        let is_on_xmm =
            |name: String| name.contains("_xmm") && !["r64", "rm64", "64_xmm_xmmm"].iter().any(|it| name.contains(it));
        let codes = Code::values().filter(|code| is_on_xmm(format!("{code:?}")));
        let pairs: Vec<_> = codes.filter_map(|code| Some((code, form_of(code)?))).collect();
        assert!(pairs.len() > 250);
        for (code, twin) in pairs {
            let [own, other] = [code, twin].map(|code| format!("{:?}", code.mnemonic()).to_lowercase());
            assert_eq!(format!("v{own}"), other, "{code:?}");
        }
    }
}
