//! An ELF object with a section and a symbol for each function, beside the editable model of the `object` crate.

use object::build::elf::Builder;
use object::write::{Object, Symbol, SymbolSection};
use object::{Architecture, BinaryFormat, Endianness, SectionKind, SymbolFlags, SymbolKind, SymbolScope};
use sniff_runtime::SniffBlock;

use crate::timing::{self, Contender};
use crate::{ENTRIES, Job};

mod generated {
    sniff_runtime::spec!("../formats/elf.sniff");
}

pub const JOB: Job = Job {
    name: "ELF",
    input,
    contenders: [
        Contender {
            name: "`object`",
            // Writing uses the model up.
            run: |input| {
                let (model, reading) = timing::timed(|| Builder::read(input).unwrap());
                let mut output = Vec::new();
                let ((), writing) = timing::timed(|| model.write(&mut output).unwrap());
                assert_eq!(output.len(), input.len());
                [Some(reading), Some(writing)]
            },
        },
        contender!("sniff", generated::Elf::from_bytes, generated::Elf::to_bytes),
        editor!(generated::Elf, |elf| match &mut elf.contents {
            generated::ElfContents::Elf64(contents) => contents.sections[5].data.as_mut().unwrap(),
            _ => unreachable!(),
        }),
    ],
};

fn input() -> Vec<u8> {
    let mut object = Object::new(BinaryFormat::Elf, Architecture::X86_64, Endianness::Little);
    for entry in 0..ENTRIES {
        let (name, code) = (crate::name(entry), crate::content(entry));
        let section = object.add_section(Vec::new(), format!(".text.{name}").into_bytes(), SectionKind::Text);
        let value = object.append_section_data(section, &code, 16);
        object.add_symbol(Symbol {
            name: name.into_bytes(),
            value,
            size: code.len() as u64,
            kind: SymbolKind::Text,
            scope: SymbolScope::Linkage,
            weak: false,
            section: SymbolSection::Section(section),
            flags: SymbolFlags::None,
        });
    }
    object.write().unwrap()
}
