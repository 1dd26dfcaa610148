//! Reads the template of inline assembly, and fills in what is known before registers are chosen.

use super::banks::BankRegister;
use crate::ir::{GlobalId, TemplatePiece};

const INDIRECT: &[u8] = b"dword ptr ";

/// What a number in the template stands for.
#[derive(Clone, Copy)]
pub enum TemplateOperand {
    /// An index into the plan's operands, and the modifier that suits its type.
    Operand(usize, u8),
    Named(BankRegister),
    Number(i64),
    Symbol(GlobalId, i32),
    /// A function that Microsoft's syntax branches to.
    Callee(GlobalId),
    /// The index of an edge of the `callbr`.
    Edge(usize),
}

pub enum Token<'a> {
    Text(&'a [u8]),
    Unique,
    /// A number, and a modifier letter or zero.
    Reference(usize, u8),
}

/// Drops the choices that are meant for the other dialect. The error is a complaint about the text.
pub fn tokens(mut rest: &[u8], intel: bool) -> Result<Vec<Token<'_>>, String> {
    let mut tokens = Vec::new();
    let mut choice = None;
    while !rest.is_empty() {
        let is_kept = choice.is_none_or(|choice| choice == usize::from(intel));
        let (token, length) = match rest {
            [b'$', b'(' | b'|' | b')', ..] => {
                let literal: &[u8] = match (rest[1], &mut choice) {
                    (b'|', None) => b"|",
                    (b')', None) => b"}",
                    _ => b"",
                };
                choice = if rest[1] == b'(' { Some(0) } else { choice.filter(|_| rest[1] == b'|').map(|it| it + 1) };
                (Token::Text(literal), 2)
            }
            // Intel syntax has no sign for an immediate.
            [b'$', b'$', ..] => (Token::Text(if intel { b"" } else { b"$" }), 2),
            [b'$', b'{', inside @ ..] => {
                let end = memchr::memchr(b'}', inside).ok_or("this template has a '${' with no '}'")?;
                (braced(&inside[..end])?, end + 3)
            }
            [b'$', after @ ..] => {
                let digits = after.iter().take_while(|byte| byte.is_ascii_digit()).count();
                (braced(&after[..digits])?, 1 + digits)
            }
            _ => {
                let length = memchr::memchr(b'$', rest).unwrap_or(rest.len());
                (Token::Text(&rest[..length]), length)
            }
        };
        tokens.extend(is_kept.then_some(token));
        rest = &rest[length..];
    }
    Ok(tokens)
}

/// For each operand, whether it appears only with the modifier `P`, which clang gives the target of a branch.
pub fn branch_operands(tokens: &[Token], count: usize) -> Vec<bool> {
    let mut is_target = vec![true; count];
    for token in tokens {
        if let Token::Reference(number, modifier) = *token
            && number < count
        {
            is_target[number] &= modifier == b'P';
        }
    }
    is_target
}

fn braced(inside: &[u8]) -> Result<Token<'static>, String> {
    let (digits, modifier) = match inside {
        b":uid" => return Ok(Token::Unique),
        b":comment" => return Ok(Token::Text(b"#")),
        b":private" => return Ok(Token::Text(b".L")),
        [digits @ .., b':', modifier] => (digits, *modifier),
        digits => (digits, 0),
    };
    let digits = String::from_utf8_lossy(digits);
    let number = digits.parse().map_err(|_| format!("'${digits}' in this template names no operand"))?;
    Ok(Token::Reference(number, modifier))
}

pub struct AsmTemplate {
    pub pieces: Vec<TemplatePiece>,
    pub intel: bool,
}

impl AsmTemplate {
    pub fn text(&mut self, text: impl AsRef<[u8]>) {
        match self.pieces.last_mut() {
            Some(TemplatePiece::Text(last)) => last.extend(text.as_ref()),
            _ => self.pieces.push(TemplatePiece::Text(text.as_ref().to_vec())),
        }
    }

    /// Whether the last line so far is a comment from its start.
    pub fn is_in_comment(&self) -> bool {
        let text = match &self.pieces[..] {
            [TemplatePiece::Text(text)] => text,
            [.., TemplatePiece::Text(text)] if text.contains(&b'\n') => text,
            _ => return false,
        };
        text.rsplit(|&byte| byte == b'\n').next().is_some_and(|line| line.trim_ascii_start().starts_with(b"#"))
    }

    /// The label that a jump to an edge goes to.
    fn edge_label(&mut self, edge: usize) {
        self.text(".LEdge");
        self.pieces.push(TemplatePiece::Unique);
        self.text(format!("_{edge}"));
    }

    /// `call dword ptr f` is how an imported function is called. Its library has a stub for the direct call.
    fn callee(&mut self, function: GlobalId) {
        if let Some(TemplatePiece::Text(text)) = self.pieces.last_mut()
            && let Some(start) = text.len().checked_sub(INDIRECT.len())
            && text[start..].eq_ignore_ascii_case(INDIRECT)
        {
            text.truncate(start);
        }
        self.pieces.push(TemplatePiece::Symbol(function, 0));
    }

    /// Appends a number, a symbol or a label.
    pub fn constant(&mut self, meaning: TemplateOperand, modifier: u8) {
        let is_bare = b"acnlpP".contains(&modifier);
        self.text(match meaning {
            _ if is_bare => "",
            _ if !self.intel => "$",
            TemplateOperand::Number(_) => "",
            _ => "offset ",
        });
        match meaning {
            TemplateOperand::Number(number) if modifier == b'n' => self.text(number.wrapping_neg().to_string()),
            TemplateOperand::Number(number) => self.text(number.to_string()),
            TemplateOperand::Symbol(global, offset) => self.pieces.push(TemplatePiece::Symbol(global, offset)),
            TemplateOperand::Callee(function) => self.callee(function),
            TemplateOperand::Edge(edge) => self.edge_label(edge),
            TemplateOperand::Operand(..) | TemplateOperand::Named(_) => unreachable!("an operand is no constant"),
        }
    }

    /// Makes each label of a `callbr` note its edge in the memory operand `taken`, and go on after the
    /// statement. To all later stages it is then straight-line code, which a switch follows.
    /// ```text
    ///         jmp .LEdge_0
    /// .LEdge_1: movl $1, taken
    ///         jmp .LEdge_0
    /// .LEdge_2: movl $2, taken
    /// .LEdge_0:
    /// ```
    pub fn catch_jumps(&mut self, edges: &[usize], taken: usize) {
        for &edge in edges {
            self.text("\n\tjmp ");
            self.edge_label(0);
            self.text("\n");
            self.edge_label(edge);
            self.text(if self.intel { ":\tmov dword ptr ".into() } else { format!(":\tmovl ${edge}, ") });
            self.pieces.push(TemplatePiece::Operand(taken, 0));
            self.text(if self.intel { format!(", {edge}") } else { String::new() });
        }
        self.text("\n");
        self.edge_label(0);
        self.text(":");
    }
}
