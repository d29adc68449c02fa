//! The two 8-bit telephone encodings of ITU-T G.711. A code is a sign, a 3-bit exponent and a 4-bit mantissa.

pub fn mu_law(code: u8) -> i16 {
    const BIAS: i16 = 132;
    let (sign, exponent, mantissa) = fields(!code);
    let magnitude = ((mantissa * 8 + BIAS) << exponent) - BIAS;
    if sign { -magnitude } else { magnitude }
}

pub fn a_law(code: u8) -> i16 {
    let (sign, exponent, mantissa) = fields(code ^ 0x55);
    let step = mantissa * 16 + 8;
    let magnitude = if exponent == 0 { step } else { (step + 256) << (exponent - 1) };
    if sign { magnitude } else { -magnitude }
}

fn fields(code: u8) -> (bool, u8, i16) {
    (code >= 0x80, (code >> 4) & 7, i16::from(code & 0xF))
}
