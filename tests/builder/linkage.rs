//! A linkage leaves nothing behind when another takes its place.

use icefold::{Global, ModuleBuilder, Property};

type Setting = fn(&mut ModuleBuilder, Global);

const LINKAGES: [Setting; 3] =
    [ModuleBuilder::make_internal, |m, it| m.set(it, Property::Weak), |m, it| m.set(it, Property::LinkOnce)];

fn printed(settings: &[Setting]) -> String {
    let mut builder = ModuleBuilder::new();
    let data = builder.data("a", &[1], 4, 4);
    settings.iter().for_each(|setting| setting(&mut builder, data));
    builder.finish().unwrap().to_string()
}

pub fn the_last_linkage_holds() {
    let hide: Setting = |m, it| m.set(it, Property::Hidden);
    for first in LINKAGES {
        for last in LINKAGES {
            assert_eq!(printed(&[first, last]), printed(&[last]));
            assert_eq!(printed(&[hide, first, last]), printed(&[last, hide]));
        }
    }
    assert!(printed(&[LINKAGES[1]]).contains("@a = weak global"));
}
