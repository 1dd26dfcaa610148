//! What an ELF object tells the linker in sections of its own.

use crate::ir::{Module, Name};
use crate::object::contents::PRODUCER;
use crate::object::section::{Section, SectionFlags, SectionKind};
use crate::object::sink::Sink;

pub fn write<'a>(module: &Module, sink: &mut impl Sink<'a>) {
    let libraries = Section { kind: SectionKind::DependentLibraries, ..Section::strings(".deplibs") };
    strings(&libraries, &module.dependent_libraries, sink);
    let options = Section::new(".linker-options", SectionKind::LinkerOptions, SectionFlags::EXCLUDED);
    strings(&options, &module.linker_options, sink);

    let flags = &module.flags;
    let protections = u32::from(flags.cf_protection_branch) | u32::from(flags.cf_protection_return) << 1;
    if protections != 0 {
        const X86_FEATURES: u32 = 0xc000_0002;
        let header = [4, 12, object::elf::NT_GNU_PROPERTY_TYPE_0.0, u32::from_le_bytes(*b"GNU\0")];
        sink.enter(&Section::new(".note.gnu.property", SectionKind::Note, SectionFlags::LOADED), 4);
        sink.bytes(header.map(u32::to_le_bytes).as_flattened());
        sink.bytes([X86_FEATURES, 4, protections].map(u32::to_le_bytes).as_flattened());
    }

    sink.comment(PRODUCER);
    // Its flags say whether the stack must be executable, which it must for trampolines.
    let mut stack = Section::unloaded(".note.GNU-stack");
    stack.flags.set(SectionFlags::EXECUTABLE, module.by_name.contains_key(&b"llvm.init.trampoline"[..]));
    sink.enter(&stack, 1);
}

fn strings<'a>(section: &Section<'a>, strings: &[Name], sink: &mut impl Sink<'a>) {
    for string in strings {
        sink.enter(section, 1);
        sink.bytes(&[string, &b"\0"[..]].concat());
    }
}
