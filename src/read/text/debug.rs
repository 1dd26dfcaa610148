//! Reads the debug metadata that line tables need.

use super::lexer::Lexer;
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

/// A location as LLVM nearly always prints it. There is one for almost every instruction.
#[inline]
fn printed_location(mut text: Lexer) -> Option<Location> {
    #[inline]
    fn after<const N: usize>(text: &mut Lexer, printed: &[u8; N]) -> Option<u32> {
        let (number, end) = text.window().filter(|&found| found == printed).and_then(|_| text.digits_at(N))?;
        text.step(end);
        number.try_into().ok()
    }
    text.eat_printed(b"distinct ");
    let line = after(&mut text, b"!DILocation(line: ")?;
    let column = after(&mut text, b", column: ").unwrap_or(0);
    let scope = after(&mut text, b", scope: !")?;
    let inlined_at = after(&mut text, b", inlinedAt: !");
    (text.peek() == b')').then_some(Location { line, column, scope, inlined_at })
}

impl debug::Metadata for Metadata<'_> {
    fn location(&self, node: u32) -> Option<Location> {
        if let Some(location) = self.text_of(node).and_then(printed_location) {
            return Some(location);
        }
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
        let is_block = matches!(node.kind, b"DILexicalBlock" | b"DILexicalBlockFile");
        let mut scope = Scope { file: None, parent: None };
        for (name, field) in node.fields() {
            match name {
                b"scope" if is_block => scope.parent = field.reference(),
                b"file" => scope.file = field.reference(),
                _ => {}
            }
            if scope.file.is_some() && scope.parent.is_some() == is_block {
                break;
            }
        }
        (scope.parent.is_some() || node.kind == b"DISubprogram").then_some(scope)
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
