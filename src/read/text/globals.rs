//! Function headers, variables, aliases and ifuncs.

use super::Parser;
use super::attributes::{Attributes, placed_alignment};
use super::constant::starts_constant;
use super::instruction::is_opcode;
use super::lexer::{Lexer, shown, unsupported};
use super::outline::{OutlineItem, expect_item_end, starts_item};
use crate::attributes::FUNCTION_KEYWORDS;
use crate::construct::{self, Globals, Parameter, Prototype, UNSIZED};
use crate::ir::{CallFlags, Fault, Global, GlobalId, GlobalKind, Pool, Result, Span, TlsModel, Type};
use crate::verify;

impl<'a> Parser<'a, '_> {
    /// Adds the next global. A faulty one is added too, as a definition, lest its users be blamed.
    pub(super) fn global(&mut self, item: OutlineItem<'a>, out: &mut Globals<'a>) -> Result<()> {
        self.b.origin = item.text.start;
        self.text.seek(self.b.origin);
        let stand_in = GlobalKind::Function { attrs: Default::default(), body: Some(item.text) };
        let mut global = Global::new(item.name, self.b.origin, stand_in);
        let result = match self.text.peek() {
            b'@' => self.data_symbol(&mut global, out).map(|()| None),
            _ => self.function_header(&mut global, out).map(Some),
        };
        out.add(global, result.clone().unwrap_or(None));
        result.map(drop)
    }

    /// Reads linkage and the like, and says whether they make a variable a declaration.
    fn symbol_properties(&mut self, global: &mut Global) -> Result<bool> {
        let mut external = false;
        loop {
            let before = self.text;
            match self.text.word() {
                b"thread_local" => global.tls = Some(self.tls_model()?),
                word if construct::symbol_property(global, word, before.pos())? => {
                    external |= matches!(word, b"external" | b"extern_weak");
                }
                word => {
                    self.text = before;
                    if word != b"addrspace" {
                        return Ok(external);
                    }
                    self.address_space()?;
                }
            }
        }
    }

    fn tls_model(&mut self) -> Result<TlsModel> {
        if !self.text.eat(b'(') {
            return Ok(TlsModel::GeneralDynamic);
        }
        let model = self.text.choose(&TlsModel::NAMES).ok_or_else(|| self.text.expected("a TLS model"))?;
        self.text.expect(b')')?;
        Ok(model)
    }

    /// Reads a section, comdat or alignment, if one stands next.
    fn placement(&mut self, global: &mut Global<'a>) -> Result<bool> {
        let pos = self.text.pos();
        if self.text.eat_word("align") {
            global.align = placed_alignment(&mut self.text)?;
        } else if self.text.eat_word("section") {
            construct::set_section(global, self.text.string()?, pos)?;
        } else if self.text.eat_word("comdat") {
            let mut name = global.name.clone();
            if self.text.eat(b'(') {
                name = self.text.expect_name(b'$', "the name of a comdat")?;
                self.text.expect(b')')?;
            }
            let undefined = || Fault::at(pos, format!("use of undefined comdat '${}'", shown(&name)));
            global.comdat = Some(*self.index.comdats.get(&*name).ok_or_else(undefined)?);
        } else if self.text.eat_word("partition") || self.text.eat_word("code_model") {
            self.text.raw_string()?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn function_header(&mut self, global: &mut Global<'a>, out: &mut Globals<'a>) -> Result<Prototype> {
        let defined = self.text.word() == b"define";
        while self.text.peek() == b'!' {
            self.attachment()?;
        }
        self.symbol_properties(global)?;
        construct::check_function_linkage(global, defined)?;
        let (conv, result_flags) = self.result_attributes()?;
        let (result_pos, result) = (self.text.pos(), self.ty()?);
        if defined && result != Type::VOID {
            verify::value_type(self.types, result, result_pos)?;
        }
        let name_pos = self.text.pos();
        self.text.expect_name(b'@', "the name of the function")?;
        let (parameters, flags) = self.parameter_list(defined, &mut out.prototypes.parameters)?;
        let types = out.prototypes.parameters[parameters].iter().map(|parameter| parameter.ty);
        let builtin = self.b.declared_builtin(&global.name, defined, result, types, name_pos)?;
        let mut prototype = Prototype { result_flags, conv, flags, builtin, ..Prototype::new(result, parameters) };
        let mut attributes = self.header_tail(defined, global, &mut prototype)?;
        prototype.flags |= attributes.of_call();
        (prototype.profiled, prototype.body) = (attributes.profiled, self.text.pos());
        if defined {
            self.text.expect(b'{')?;
        } else {
            expect_item_end(self.text)?;
        }
        attributes.describe(global, self.b.module);
        if let GlobalKind::Function { body, .. } = &mut global.kind {
            body.take_if(|_| !defined);
        }
        match attributes.refusal {
            Some(refusal) if defined && global.is_defined() => Err(refusal),
            _ => Ok(prototype),
        }
    }

    fn parameter_list(&mut self, defined: bool, pool: &mut Pool<Parameter>) -> Result<(Span<Parameter>, CallFlags)> {
        self.text.expect(b'(')?;
        let mark = pool.mark();
        while self.text.next_item(pool.mark() == mark, b')')? {
            if self.text.eat_word("...") {
                self.text.expect(b')')?;
                return Ok((pool.since(mark), CallFlags::VARIADIC));
            }
            let pos = self.text.pos();
            let ty = if defined { self.value_type()? } else { self.ty()? };
            if ty == Type::VOID {
                return Err(Fault::at(pos, "a parameter cannot be void; a function with none has '()'"));
            }
            let attrs = self.parameter_attributes()?;
            verify::parameter(ty, attrs, pos)?;
            pool.push(Parameter { ty, attrs, name: self.text.pos() });
            if self.text.peek() == b'%' {
                self.text.name()?;
            }
        }
        Ok((pool.since(mark), CallFlags::empty()))
    }

    /// Reads everything between the parameters and the body.
    fn header_tail(&mut self, defined: bool, global: &mut Global<'a>, out: &mut Prototype) -> Result<Attributes> {
        let mut attributes = Attributes::default();
        loop {
            let before = self.text;
            match self.text.peek() {
                b'#' if let Some(number) = self.text.numbered(b'#') => {
                    self.index.groups.get(&number).inspect(|group| attributes.merge(group));
                }
                b'!' if defined => match self.attachment()? {
                    (b"dbg", node) => out.subprogram = Some(node),
                    (kind, node) => global.attach(kind, node),
                },
                b'"' => attributes.read_one(&mut self.text)?,
                b'a'..=b'z' if !starts_item(self.text) && (defined || continues_declaration(self.text)) => {
                    match self.text.peek_word() {
                        b"unnamed_addr" | b"local_unnamed_addr" | b"addrspace" => _ = self.symbol_properties(global)?,
                        b"gc" => {
                            self.text.word();
                            construct::set_collector(out, &self.text.string()?, before.pos())?;
                        }
                        b"prefix" | b"prologue" => {
                            return Err(unsupported(before.pos(), format!("'{}' on a function", before.token())));
                        }
                        b"personality" => {
                            self.text.word();
                            out.personality = self.symbol_operand()?;
                        }
                        _ if self.placement(global)? => {}
                        word if is_opcode(word) || before.ahead(word.len()) == b':' => break,
                        _ => attributes.read_one(&mut self.text)?,
                    }
                }
                _ => break,
            }
        }
        Ok(attributes)
    }

    /// Reads a typed constant that is a symbol or null.
    pub(super) fn symbol_operand(&mut self) -> Result<Option<GlobalId>> {
        let (pos, ty) = (self.text.pos(), self.value_type()?);
        let value = self.constant(ty)?;
        self.b.symbol_or_null(value, pos)
    }

    fn data_symbol(&mut self, global: &mut Global<'a>, out: &mut Globals<'a>) -> Result<()> {
        self.text.name()?;
        self.text.expect(b'=')?;
        let external = self.symbol_properties(global)?;
        let before = self.text;
        let (kind, ty) = match self.text.word() {
            word @ (b"global" | b"constant") => self.variable(word == b"constant", external)?,
            word @ (b"alias" | b"ifunc") => (self.alias(word == b"ifunc")?, UNSIZED),
            _ => return Err(before.expected("'global', 'constant', 'alias' or 'ifunc'")),
        };
        let mut states_align = false;
        while self.text.eat(b',') {
            states_align |= self.text.is_word("align");
            if self.text.peek() == b'!' {
                match self.attachment()? {
                    (b"dbg", node) => out.attach_debug_variable(node),
                    (kind, node) => global.attach(kind, node),
                }
            } else if self.text.peek_word().windows(8).any(|part| part == b"sanitize") {
                self.text.word();
            } else if !self.placement(global)? {
                return Err(self.text.expected("'align', 'section', 'comdat' or metadata"));
            }
        }
        if matches!(self.text.peek(), b'#' | b'"') {
            self.variable_attributes()?.describe(global, self.b.module);
        }
        expect_item_end(self.text)?;
        global.kind = kind;
        if ty != UNSIZED {
            global.align = self.b.variable_align(global, ty, states_align.then_some(global.align));
        }
        self.b.finish_variable(global, ty, out)
    }

    fn variable_attributes(&mut self) -> Result<Attributes> {
        let mut attributes = Attributes::default();
        while let Some(number) = self.text.numbered(b'#') {
            self.index.groups.get(&number).inspect(|group| attributes.merge(group));
        }
        while self.text.peek() == b'"' {
            attributes.read_one(&mut self.text)?;
        }
        Ok(attributes)
    }

    fn variable(&mut self, constant: bool, external: bool) -> Result<(GlobalKind, Type)> {
        let pos = self.text.pos();
        let ty = if external { self.ty()? } else { self.sized_type()? };
        let size = self.b.object_size(ty, pos)?;
        if !external && (self.text.at_end() || starts_item(self.text)) {
            return Err(Fault::at(self.b.origin, "this global needs an initialiser, or else 'external' linkage"));
        }
        let init = if external { None } else { Some(Box::new(self.initializer(ty)?)) };
        Ok((GlobalKind::Variable { constant, size, init }, ty))
    }

    fn alias(&mut self, is_ifunc: bool) -> Result<GlobalKind> {
        let pos = self.text.pos();
        let (ty, function) = self.type_or_function()?;
        self.text.expect(b',')?;
        let target_pos = self.text.pos();
        // An expression comes with no type before it.
        let target_type = if starts_constant(self.text.peek_word()) { Type::PTR } else { self.ty()? };
        let target = self.constant(target_type)?;
        if is_ifunc {
            return self.b.ifunc(target, target_pos);
        }
        self.b.alias(target, self.b.object_size(ty, pos)?, function.is_some(), target_pos)
    }
}

/// An unknown word that starts a line is more likely a misspelt `define` than an attribute.
fn continues_declaration(text: Lexer) -> bool {
    const OTHERS: [&str; 7] =
        ["unnamed_addr", "local_unnamed_addr", "addrspace", "section", "partition", "align", "gc"];
    !text.starts_line()
        || FUNCTION_KEYWORDS.named(text.peek_word()).is_some()
        || OTHERS.iter().any(|it| text.is_word(it))
}
