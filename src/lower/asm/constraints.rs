//! Reads the constraint string of inline assembly.

use super::banks::{Bank, BankRegister, BankSets};
use crate::x86::{Cc, PReg, RegSet};

/// Everything that one alternative of a constraint allows.
#[derive(Clone, Default)]
pub struct AsmConstraint {
    pub is_output: bool,
    pub is_early: bool,
    /// The argument points at the operand.
    pub is_indirect: bool,
    /// The output whose place this input shares.
    pub tied_to: Option<usize>,
    pub general: RegSet,
    pub xmm: RegSet,
    pub banks: BankSets,
    pub x87: Option<X87>,
    pub flag: Option<Cc>,
    pub memory: bool,
    /// The value is the address of that memory, and not its content.
    pub is_address: bool,
    /// The letters that stand for constants.
    pub immediates: Vec<u8>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum X87 {
    At(u8),
    Anywhere,
}

#[derive(Default)]
pub struct Constraints {
    /// The alternatives of each operand, of which there is at least one.
    pub operands: Vec<Vec<AsmConstraint>>,
    pub clobbers: RegSet,
    /// A bit for each entry of the x87 stack that is clobbered.
    pub x87_clobbers: u8,
    pub bank_clobbers: BankSets,
}

pub const GENERAL: RegSet = RegSet(0xff).without(PReg::ESP);

enum Named {
    Register(PReg),
    X87(u8),
    InBank(BankRegister),
}

/// A register, by the name of any of its parts.
fn named(name: &str) -> Option<Named> {
    const NAMES: [&str; 8] = ["ax", "cx", "dx", "bx", "sp", "bp", "si", "di"];
    let name = name.to_ascii_lowercase();
    let number = |digits: &str| digits.parse().ok().filter(|&number: &u8| number < 8);
    if let Some(rest) = name.strip_prefix("st") {
        return number(if rest.is_empty() { "0" } else { rest.trim_matches(['(', ')']) }).map(Named::X87);
    }
    if let Some(digits) = name.strip_prefix(['x', 'y', 'z']).and_then(|rest| rest.strip_prefix("mm")) {
        return number(digits).map(|number| Named::Register(PReg::xmm(number)));
    }
    for (prefix, bank) in [("mm", Bank::Mmx), ("k", Bank::Mask)] {
        if let Some(digits) = name.strip_prefix(prefix) {
            return number(digits).map(|number| Named::InBank(BankRegister(bank, number)));
        }
    }
    let word = match name.as_bytes() {
        [b'e' | b'r', _, _] => name[1..].to_owned(),
        [letter @ b'a'..=b'd', b'l'] => format!("{}x", char::from(*letter)),
        _ => name,
    };
    NAMES.iter().position(|&known| known == word).map(|number| Named::Register(PReg(number as u8)))
}

/// As in `@ccnz`.
fn condition(name: &str) -> Option<Cc> {
    use Cc::*;
    const NAMES: [(&str, Cc); 14] = [
        ("o", O),
        ("b", B),
        ("c", B),
        ("ae", Ae),
        ("e", E),
        ("z", E),
        ("be", Be),
        ("a", A),
        ("s", S),
        ("p", P),
        ("l", L),
        ("ge", Ge),
        ("le", Le),
        ("g", G),
    ];
    let positive = name.strip_prefix('n').unwrap_or(name);
    let condition = NAMES.iter().find(|known| known.0 == positive)?.1;
    Some(if positive == name { condition } else { condition.inverse() })
}

impl Constraints {
    /// The error is a complaint about the text.
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut this = Self::default();
        for item in text.split_terminator(',') {
            if let Some(clobber) = item.strip_prefix('~') {
                // Memory and the flags always count as clobbered, and we keep nothing in other registers.
                match named(&clobber.trim_matches(['{', '}']).replace('h', "l")) {
                    Some(Named::Register(register)) => this.clobbers = this.clobbers.with(register),
                    Some(Named::X87(depth)) => this.x87_clobbers |= 1 << depth,
                    Some(Named::InBank(BankRegister(bank, number))) => this.bank_clobbers[bank as usize] |= 1 << number,
                    None => {}
                }
            } else if !item.starts_with('!') {
                let alternatives = AsmConstraint::alternatives(item)
                    .filter(|alternatives| alternatives.iter().any(AsmConstraint::has_place))
                    .ok_or_else(|| format!("the constraint '{item}' is not supported"))?;
                let is_output = |index: usize| this.operands.get(index).is_some_and(|other| other[0].is_output);
                if alternatives.iter().any(|it| it.tied_to.is_some_and(|index| it.is_output || !is_output(index))) {
                    return Err(format!("the constraint '{item}' must be an input, and name an earlier output"));
                }
                this.operands.push(alternatives);
            }
        }
        Ok(this)
    }

    pub fn alternative_count(&self) -> usize {
        self.operands.iter().map(Vec::len).max().unwrap_or(1)
    }

    /// The same alternative of every operand. One that has fewer gives its first.
    pub fn alternative(&self, index: usize) -> impl Iterator<Item = &AsmConstraint> {
        self.operands.iter().map(move |alternatives| alternatives.get(index).unwrap_or(&alternatives[0]))
    }
}

impl AsmConstraint {
    /// The signs in front, such as `=&`, hold for all alternatives.
    fn alternatives(text: &str) -> Option<Vec<Self>> {
        const MOST: usize = 32;
        let (signs, rest) = text.split_at(text.find(|it| !"=&*%".contains(it)).unwrap_or(text.len()));
        let common = Self::default().with_codes(signs)?;
        let parse = |codes| {
            let own = common.clone().with_codes(codes)?;
            Some(Self { is_output: common.is_output, is_indirect: common.is_indirect, ..own })
        };
        rest.split('|').map(parse).collect::<Option<Vec<_>>>().filter(|all| all.len() <= MOST)
    }

    fn with_codes(mut self, mut text: &str) -> Option<Self> {
        while let Some(letter) = text.chars().next() {
            let length = match letter {
                '{' => text.find('}')? + 1,
                '^' => 3,
                '0'..='9' => text.find(|it: char| !it.is_ascii_digit()).unwrap_or(text.len()),
                _ => letter.len_utf8(),
            };
            let (code, rest) = text.split_at_checked(length)?;
            self.add(code)?;
            text = rest;
        }
        Some(self)
    }

    fn has_place(&self) -> bool {
        let has_register =
            self.general != RegSet(0) || self.xmm != RegSet(0) || self.x87.is_some() || self.banks != [0; 3];
        has_register || self.flag.is_some() || self.memory || self.tied_to.is_some() || !self.immediates.is_empty()
    }

    fn add(&mut self, code: &str) -> Option<()> {
        let one = |register| RegSet::of(&[register]);
        let registers = match code {
            "r" | "R" | "l" => GENERAL,
            "q" | "Q" => RegSet::BYTES,
            "a" | "A" => one(PReg::EAX),
            "b" => one(PReg::EBX),
            "c" => one(PReg::ECX),
            "d" => one(PReg::EDX),
            "S" => one(PReg::ESI),
            "D" => one(PReg::EDI),
            "x" | "v" | "^Yi" | "^Yt" | "^Y2" => RegSet::XMM,
            "^Yz" | "^Y0" => one(PReg::xmm(0)),
            "g" | "X" => {
                self.memory = true;
                self.immediates.push(b'i');
                GENERAL
            }
            _ => return self.add_other(code),
        };
        self.add_registers(registers);
        Some(())
    }

    fn add_registers(&mut self, registers: RegSet) {
        self.general = self.general.union(registers.minus(RegSet::XMM));
        self.xmm = self.xmm.union(registers.intersection(RegSet::XMM));
    }

    fn add_other(&mut self, code: &str) -> Option<()> {
        match code.as_bytes() {
            b"=" => self.is_output = true,
            b"&" => self.is_early = true,
            b"*" => self.is_indirect = true,
            b"m" | b"o" | b"V" => self.memory = true,
            b"p" => (self.memory, self.is_address) = (true, true),
            b"t" => self.x87 = Some(X87::At(0)),
            b"u" => self.x87 = Some(X87::At(1)),
            b"f" => self.x87 = self.x87.or(Some(X87::Anywhere)),
            b"y" | b"^Ym" => self.banks[Bank::Mmx as usize] = 0xff,
            // k0 cannot mask an instruction.
            b"k" | b"^Yk" => self.banks[Bank::Mask as usize] = 0xfe,
            b"^Ws" => self.immediates.push(b's'),
            &[letter @ (b'i' | b'n' | b's' | b'e' | b'Z' | b'I'..=b'O')] => self.immediates.push(letter),
            [b'0'..=b'9', ..] => self.tied_to = Some(code.parse().ok()?),
            [b'{', b'@', b'c', b'c', .., b'}'] => self.flag = Some(condition(&code[4..code.len() - 1])?),
            [b'{', .., b'}'] => match named(&code[1..code.len() - 1])? {
                Named::Register(register) => self.add_registers(RegSet::of(&[register])),
                Named::X87(depth) => self.x87 = Some(X87::At(depth)),
                Named::InBank(BankRegister(bank, number)) => self.banks[bank as usize] |= 1 << number,
            },
            // Hints, and places that we never choose.
            _ => {}
        }
        Some(())
    }

    /// The number to print for a constant, read both ways, if it is in the range of some letter.
    pub fn accepts(&self, signed: i64, unsigned: u64) -> Option<i64> {
        self.immediates.iter().find_map(|letter| {
            let up_to = |limit| (unsigned <= limit).then_some(unsigned as i64);
            match letter {
                b'I' => up_to(31),
                b'J' => up_to(63),
                b'K' => i8::try_from(signed).ok().map(i64::from),
                b'L' => matches!(unsigned, 0xff | 0xffff).then_some(unsigned as i64),
                b'M' => up_to(3),
                b'N' => up_to(255),
                b'O' => up_to(127),
                b'Z' => up_to(u32::MAX.into()),
                b'e' => i32::try_from(signed).ok().map(i64::from),
                b's' => None,
                _ => Some(signed),
            }
        })
    }

    pub fn accepts_symbols(&self) -> bool {
        self.immediates.iter().any(|letter| matches!(letter, b'i' | b's'))
    }
}
