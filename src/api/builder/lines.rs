//! Source lines, for debuggers and profilers.

use rustc_hash::FxHashMap;

use super::FunctionBuilder;
use crate::ir::Fault;
use crate::ir::metadata::{BuiltMetadata, MdKey, MdKind, MdNode, MdValue, NodeId};

/// `emissionKind: FullDebug`
const FULL_DEBUG: i128 = 1;

/// A module's debug information, which is one compile unit.
#[derive(Default, Debug)]
pub(super) struct DebugInfo {
    pub metadata: BuiltMetadata,
    unit: Option<NodeId>,
    files: FxHashMap<String, NodeId>,
}

impl DebugInfo {
    pub fn add(&mut self, kind: MdKind, fields: impl IntoIterator<Item = (MdKey, MdValue<'static>)>) -> NodeId {
        let id = self.metadata.nodes.len() as NodeId;
        self.metadata.nodes.push(MdNode { id, kind, fields: fields.into_iter().collect() });
        id
    }

    pub fn file(&mut self, path: &str) -> NodeId {
        self.files.get(path).copied().unwrap_or_else(|| {
            let file = self.add(MdKind::File, [(MdKey::Filename, MdValue::String(path.as_bytes().to_vec().into()))]);
            *self.files.entry(path.to_owned()).or_insert(file)
        })
    }

    /// It is named after the first file.
    pub fn unit(&mut self, file: NodeId) -> NodeId {
        self.unit.unwrap_or_else(|| {
            let language = MdValue::Int(gimli::DW_LANG_C99.0.into());
            let fields = [
                (MdKey::Language, language),
                (MdKey::File, MdValue::Node(file)),
                (MdKey::EmissionKind, MdValue::Int(FULL_DEBUG)),
            ];
            let unit = self.add(MdKind::CompileUnit, fields);
            self.metadata.named.push(("llvm.dbg.cu", unit));
            *self.unit.insert(unit)
        })
    }
}

impl FunctionBuilder<'_> {
    /// Says where in the source the instructions that follow come from. The first place that is given is
    /// also that of the function itself. Lines and columns count from 1, and 0 is for an unknown one.
    pub fn source_position(&mut self, path: &str, line: u32, column: u32) {
        let draft = &mut self.body.draft;
        self.builder.attempt(Some(self.function), |builder| {
            if path.is_empty() || path.contains('\0') {
                return Err(Fault::unlocated("the path of a source file cannot be empty or hold a zero byte"));
            }
            let debug = &mut builder.module.debug;
            let (file, line) = (debug.file(path), MdValue::Int(line.into()));
            let mut scope = *draft.f.subprogram.get_or_insert_with(|| {
                let (name, unit) = (builder.module.ir[draft.f.id].name.clone(), debug.unit(file));
                let place =
                    [(MdKey::File, MdValue::Node(file)), (MdKey::Line, line.clone()), (MdKey::ScopeLine, line.clone())];
                debug.add(
                    MdKind::Subprogram,
                    [(MdKey::Name, MdValue::String(name)), (MdKey::Unit, MdValue::Node(unit))].into_iter().chain(place),
                )
            });
            if debug.metadata.nodes[scope as usize].reference(MdKey::File) != Some(file) {
                let fields = [(MdKey::Scope, MdValue::Node(scope)), (MdKey::File, MdValue::Node(file))];
                scope = debug.add(MdKind::LexicalBlockFile, fields);
            }
            let fields = [
                (MdKey::Line, line),
                (MdKey::Column, MdValue::Int(column.into())),
                (MdKey::Scope, MdValue::Node(scope)),
            ];
            draft.locate(debug.add(MdKind::Location, fields));
            Ok(())
        });
    }
}
