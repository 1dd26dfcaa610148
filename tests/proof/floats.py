"""Floats, in the solver's own theory of them. They are passed around as their bits.

An x87 float is held in the 128-bit format, which has the same exponents and which more solvers know. Its explicit
integer bit is taken to be the one that its exponent implies.
"""

from terms import BOOL, Term, as_bits, both, concat, const, extract, is_set, ite, make

# The bits of the exponent and of the significand, by their sum.
FORMATS = {32: "8 24", 64: "11 53", 79: "15 64", 128: "15 113"}
PADDING = 128 - 79


def _held(width: int) -> int:
    return 128 if width == 80 else width


def _to_float(width: int, *operands: Term, how: str = "to_fp") -> Term:
    return make(f"(_ {how} {FORMATS[width]}) RNE", -width, *operands)


def unpack(bits: Term) -> Term:
    if bits.op == "ite":
        return ite(bits.args[0], unpack(bits.args[1]), unpack(bits.args[2]))
    if bits.width == 80:
        bits = concat(extract(bits, 64, 16), extract(bits, 0, 63))
        was_packed = bits.op == "extract" and bits.low == PADDING and bits.args[0].op == "bits-of"
        bits = bits.args[0] if was_packed else concat(bits, const(0, PADDING))
    return bits.args[0] if bits.op == "bits-of" else make(f"(_ to_fp {FORMATS[bits.width]})", -bits.width, bits)


def pack(value: Term) -> Term:
    """A NaN may get the bits of any NaN."""
    bits = make("bits-of", -value.width, value)
    if bits.width != 128:
        return bits
    integer_bit = as_bits(is_set(extract(bits, 112, 15)), 1)
    return concat(extract(bits, 112, 16), concat(integer_bit, extract(bits, PADDING, 63)))


def test(op: str, *operands: Term) -> Term:
    return make(op, BOOL, *map(unpack, operands))


def apply(op: str, *operands: Term) -> Term:
    """For operations that need no rounding."""
    return pack(make(op, -_held(operands[0].width), *map(unpack, operands)))


def calculate(op: str, a: Term, b: Term) -> Term:
    if a.width != 80:
        return apply(f"{op} RNE", a, b)
    return pack(_to_float(128, make(f"{op} RNE", -79, *(_to_float(79, unpack(x)) for x in (a, b)))))


def convert(bits: Term, width: int) -> Term:
    return bits if bits.width == width else pack(_to_float(_held(width), unpack(bits)))


def from_integer(integer: Term, width: int, is_signed: bool) -> Term:
    if width == 80 and integer.width > 64 and integer.number is None:
        raise NotImplementedError("rounding an integer to x86_fp80")
    return pack(_to_float(_held(width), integer, how="to_fp" if is_signed else "to_fp_unsigned"))


def truncate(bits: Term, width: int, is_signed: bool) -> tuple[Term, Term]:
    """The integer part, and whether it fits."""
    whole = apply("fp.roundToIntegral RTZ", bits)
    power = from_integer(const(1 << (width - is_signed), width + 1), bits.width, False)
    least = apply("fp.neg", power) if is_signed else const(0, bits.width)
    fits = both(test("fp.leq", least, whole), test("fp.lt", whole, power))
    return make(f"(_ {'fp.to_sbv' if is_signed else 'fp.to_ubv'} {width}) RTZ", width, unpack(bits)), fits
