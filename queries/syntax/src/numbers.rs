//! Integer and float literals, in every spelling that LLVM has used.

use spvd_ir::{FloatKind, Pool, Value};

/// A decimal, `u0x` or `s0x` literal. As in LLVM, one that is too wide wraps.
pub(crate) fn integer(pool: &Pool, text: &str, bits: u16) -> Option<Value> {
    if let Ok(small) = text.parse::<i64>()
        && (bits <= 64 || small >= 0)
    {
        return Some(Value::int(bits, small as u64));
    }
    let (digits, radix, negative) = match text.as_bytes() {
        [b'u' | b's', b'0', b'x', ..] => (&text[3..], 16, false),
        [b'-', ..] => (&text[1..], 10, true),
        _ => (text, 10, false),
    };
    let mut limbs = vec![0u64; bits.div_ceil(64).into()];
    // A signed hexadecimal literal has its highest set bit as its sign.
    let signed = text.starts_with('s');
    for digit in digits.chars() {
        multiply_add(&mut limbs, radix.into(), digit.to_digit(radix)?.into());
    }
    if let Some(top) = limbs.iter().rposition(|&limb| limb != 0).filter(|_| signed) {
        limbs[top] |= u64::MAX << limbs[top].ilog2();
        limbs[top + 1..].fill(u64::MAX);
    }
    if negative {
        limbs.iter_mut().for_each(|limb| *limb = !*limb);
        multiply_add(&mut limbs, 1, 1);
    }
    (!digits.is_empty()).then(|| pool.wide_int(bits, limbs))
}

fn multiply_add(limbs: &mut [u64], factor: u128, mut carry: u128) {
    for limb in limbs {
        carry += u128::from(*limb) * factor;
        *limb = carry as u64;
        carry >>= 64;
    }
}

/// A float literal. `payload` is the number in `nan(0x123)`.
pub(crate) fn float(text: &str, kind: FloatKind, payload: Option<u64>) -> Option<Value> {
    if let Some(bits) = double_pattern(text.as_bytes()) {
        return Some(from_double(kind, bits));
    }
    let negative = text.starts_with('-');
    let unsigned = text.trim_start_matches(['-', '+']);
    let is_hex = |digits: &str| !digits.is_empty() && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
    let pattern = |digits: &str| match kind.bits() {
        // No SPIR-V type is wider than 64 bits, so lowering refuses these before their value matters.
        65.. => is_hex(digits).then_some(Value::Float(kind, 0)),
        width => u64::from_str_radix(digits, 16)
            .ok()
            .filter(|bits| bits >> (width - 1) <= 1)
            .map(|bits| Value::Float(kind, bits)),
    };
    match unsigned.as_bytes() {
        [b'f', b'0', b'x', ..] => pattern(&unsigned[3..]),
        [b'0', b'x', b'H', ..] => pattern(&unsigned[3..]).filter(|_| kind == FloatKind::Half),
        [b'0', b'x', b'R', ..] => pattern(&unsigned[3..]).filter(|_| kind == FloatKind::BFloat),
        [b'0', b'x', b'K' | b'L' | b'M', ..] => pattern(&unsigned[3..]).filter(|_| kind.bits() > 64),
        [b'0', b'x', ..] => Some(Value::float(kind, hexadecimal(&unsigned[2..])? * if negative { -1.0 } else { 1.0 })),
        b"inf" => Some(not_finite(kind, negative, 0)),
        b"qnan" | b"nan" => Some(not_finite(kind, negative, 1 << (fraction_bits(kind) - 1) | payload.unwrap_or(0))),
        b"snan" => Some(not_finite(kind, negative, payload.filter(|&payload| payload != 0)?)),
        // Rounding to a double first could round twice.
        [b'0'..=b'9', ..] if kind == FloatKind::Float => {
            Some(Value::Float(kind, text.parse::<f32>().ok()?.to_bits().into()))
        }
        [b'0'..=b'9', ..] => Some(Value::float(kind, text.parse().ok()?)),
        _ => None,
    }
}

/// `0x` and the bits of a double, which is how LLVM before 23 writes most floats.
fn double_pattern(text: &[u8]) -> Option<u64> {
    /// Random digits defeat the branch predictor, so they are looked up. What is no digit is 16.
    static DIGITS: [u8; 256] = {
        let mut table = [16; 256];
        let mut digit = 0;
        while digit < 16 {
            let upper = b"0123456789ABCDEF"[digit];
            (table[upper as usize], table[upper.to_ascii_lowercase() as usize]) = (digit as u8, digit as u8);
            digit += 1;
        }
        table
    };
    let digits = text.strip_prefix(b"0x").filter(|digits| (1..=16).contains(&digits.len()))?;
    let digits = digits.iter().map(|&digit| u64::from(DIGITS[usize::from(digit)]));
    let (bits, seen) = digits.fold((0, 0), |(bits, seen), digit| (bits << 4 | digit, seen | digit));
    (seen < 16).then_some(bits)
}

fn fraction_bits(kind: FloatKind) -> u16 {
    match kind {
        FloatKind::Half => 10,
        FloatKind::BFloat => 7,
        FloatKind::Float => 23,
        _ => 52,
    }
}

fn not_finite(kind: FloatKind, negative: bool, fraction: u64) -> Value {
    let sign = 1 << (kind.bits().min(64) - 1);
    let fraction_mask = (1 << fraction_bits(kind)) - 1;
    Value::Float(kind, (u64::from(negative) * sign) | ((sign - 1) & !fraction_mask) | (fraction & fraction_mask))
}

/// Narrows a double's bit pattern. A NaN keeps its payload, which a conversion might not.
fn from_double(kind: FloatKind, bits: u64) -> Value {
    match f64::from_bits(bits) {
        value if value.is_nan() => {
            let fraction = (bits & ((1 << 52) - 1)) >> (52 - fraction_bits(kind));
            not_finite(kind, value.is_sign_negative(), fraction.max(1))
        }
        value => Value::float(kind, value),
    }
}

/// C's `1.8p-3`, after the `0x`.
fn hexadecimal(text: &str) -> Option<f64> {
    let (mantissa, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let mantissa = u128::from_str_radix(&format!("{whole}{fraction}"), 16).ok()?;
    let exponent = i32::from(exponent.parse::<i16>().ok()?) - 4 * i32::try_from(fraction.len()).ok()?;
    // In two steps, since a subnormal's power of two is out of range by itself.
    Some(mantissa as f64 * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_float_spelling_gives_its_bits() {
        use FloatKind::*;
        let cases = [
            ("1.500000e+00", Float, None, 0x3FC0_0000),
            ("0.1", Float, None, 0x3DCC_CCCD),
            ("0.1", Half, None, 0x2E66),
            ("0x400921FB60000000", Float, None, 0x4049_0FDB),
            ("0x7FF0000020000000", Float, None, 0x7F80_0001),
            ("f0x40490FDB", Float, None, 0x4049_0FDB),
            ("0xH3C00", Half, None, 0x3C00),
            ("-0x1.8p+1", Double, None, 0xC008_0000_0000_0000),
            ("-inf", Half, None, 0xFC00),
            ("+qnan", Float, None, 0x7FC0_0000),
            ("-nan", Float, Some(0x123), 0xFFC0_0123),
            ("+snan", Double, Some(1), 0x7FF0_0000_0000_0001),
        ];
        for (text, kind, payload, bits) in cases {
            assert_eq!(float(text, kind, payload), Some(Value::Float(kind, bits)), "{text}");
        }
    }

    #[test]
    fn wide_integers_keep_every_bit() {
        let pool = Pool::default();
        assert_eq!(integer(&pool, "-1", 24), Some(Value::Int(24, 0xFF_FFFF)));
        assert_eq!(integer(&pool, "18446744073709551615", 64), Some(Value::Int(64, u64::MAX)));
        assert_eq!(integer(&pool, "-2", 128), Some(pool.wide_int(128, [u64::MAX - 1, u64::MAX])));
        assert_eq!(integer(&pool, "u0x10000000000000002", 128), Some(pool.wide_int(128, [2, 1])));
        assert_eq!(integer(&pool, "1.5", 32), None);
    }
}
