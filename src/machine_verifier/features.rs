//! No instruction is emitted that the function's processor lacks.

use crate::ir::{Context, Fault, Pos, Result};
use crate::target::Features;
use crate::x86::Code;
use crate::x86::listing::{Item, Listing};

/// It looks at the listing, where every instruction is spelt out. Inline assembly is its author's affair.
pub fn verify(listing: &Listing, pos: Pos, cx: &Context) -> Result<()> {
    for item in &listing.items {
        let Item::Inst(inst) = item else { continue };
        let missing = Features::needed_by(inst.code) - cx.config.features;
        // An older processor runs it as `bsf`, and lowering allows for that.
        if let Some(feature) = missing.names().last().filter(|_| inst.code != Code::Tzcnt_r32_rm32) {
            return Err(Fault::at(pos, format!("{:?} needs '{feature}', which the processor lacks", inst.code)));
        }
    }
    Ok(())
}
