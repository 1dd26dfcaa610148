//! Reads the debug metadata that line tables need.

use super::metadata::{Field, Metadata, Node};
use crate::ir::debug::{self, File, Location, Scope, Subprogram, Unit};

impl<'a> Metadata<'a> {
    fn of_kind(&self, number: u32, kind: &str) -> Option<Node<'a>> {
        self.node(number).filter(|node| node.kind == kind.as_bytes())
    }
}

fn count(field: Field) -> u32 {
    field.int().and_then(|int| int.try_into().ok()).unwrap_or(0)
}

impl debug::Metadata for Metadata<'_> {
    fn location(&self, node: u32) -> Option<Location> {
        let (mut line, mut column, mut scope, mut inlined_at) = (0, 0, None, None);
        for (name, field) in self.of_kind(node, "DILocation")?.fields() {
            match name {
                b"line" => line = count(field),
                b"column" => column = count(field),
                b"scope" => scope = field.reference(),
                b"inlinedAt" => inlined_at = field.reference(),
                _ => {}
            }
        }
        Some(Location { line, column, scope: scope?, inlined_at })
    }

    fn scope(&self, node: u32) -> Option<Scope> {
        let node = self.node(node)?;
        let reference = |name| node.field(name)?.reference();
        let parent = match node.kind {
            b"DISubprogram" => None,
            b"DILexicalBlock" | b"DILexicalBlockFile" => Some(reference("scope")?),
            _ => return None,
        };
        Some(Scope { file: reference("file"), parent })
    }

    fn subprogram(&self, node: u32) -> Option<Subprogram<'_>> {
        let mut subprogram = Subprogram::default();
        for (name, field) in self.of_kind(node, "DISubprogram")?.fields() {
            match name {
                b"name" => subprogram.name = field.string()?,
                b"linkageName" => subprogram.linkage_name = field.string()?,
                b"file" => subprogram.file = field.reference(),
                b"line" => subprogram.line = count(field),
                b"scopeLine" => subprogram.scope_line = count(field),
                b"unit" => subprogram.unit = field.reference(),
                _ => {}
            }
        }
        Some(subprogram)
    }

    fn file(&self, node: u32) -> Option<File<'_>> {
        let node = self.of_kind(node, "DIFile")?;
        let text = |name| node.field(name).and_then(Field::string).unwrap_or_default();
        Some(File { name: text("filename"), directory: text("directory") })
    }

    fn unit(&self, node: u32) -> Option<Unit<'_>> {
        let mut unit = Unit::default();
        for field in self.of_kind(node, "DICompileUnit")?.fields() {
            match field {
                (b"language" | b"sourceLanguageName", Field::Word(language)) => unit.language = language,
                (b"file", file) => unit.file = file.reference(),
                (b"emissionKind", kind) => unit.is_emitted = !matches!(kind, Field::Word(b"NoDebug") | Field::Int(0)),
                _ => {}
            }
        }
        Some(unit)
    }
}
