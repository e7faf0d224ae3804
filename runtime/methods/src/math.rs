//! Elementary functions that round as Go's do on x86-64, which the system's don't in the last digit.
//!
//! The approximations are the published ones that Go uses: fdlibm's logarithm, Shibata's exponential
//! and Cephes's trigonometry. The order of every operation is part of the result.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_PI, LOG2_E};

/// Highest power first.
fn polynomial(x: f64, coefficients: &[f64]) -> f64 {
    coefficients.iter().fold(0.0, |sum, coefficient| sum * x + coefficient)
}

/// Splits a finite number other than zero into a fraction, from 1/2 up to 1, and a power of two.
fn frexp(x: f64) -> (f64, i32) {
    const EXPONENT: u64 = 0x7ff << 52;
    let (normal, shift) = if x.is_subnormal() { (x * power_of_two(64), 64) } else { (x, 0) };
    let bits = normal.to_bits();
    (f64::from_bits(bits & !EXPONENT | 1022 << 52), ((bits & EXPONENT) >> 52) as i32 - 1022 - shift)
}

fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

/// `x` times a power of two, rounded once.
fn ldexp(x: f64, exponent: i32) -> f64 {
    if x == 0.0 || !x.is_finite() {
        return x;
    }
    let (fraction, own) = frexp(x);
    let exponent = (own + exponent).clamp(-1100, 1100);
    fraction * power_of_two(exponent / 2) * power_of_two(exponent - exponent / 2)
}

pub(crate) fn log(x: f64) -> f64 {
    const LN_2: [f64; 2] = [0.6931471803691238, 1.9082149292705877e-10];
    const ODD: [f64; 4] = [0.14798198605116586, 0.1818357216161805, 0.2857142874366239, 0.6666666666666735];
    const EVEN: [f64; 3] = [0.15313837699209373, 0.22222198432149784, 0.3999999999940942];
    if x <= 0.0 || !x.is_finite() {
        return x.ln();
    }
    let (f, k) = match frexp(x) {
        (fraction, exponent) if fraction < FRAC_1_SQRT_2 => (fraction * 2.0 - 1.0, f64::from(exponent - 1)),
        (fraction, exponent) => (fraction - 1.0, f64::from(exponent)),
    };
    let s = f / (2.0 + f);
    let square = s * s;
    let fourth = square * square;
    let series = square * polynomial(fourth, &ODD) + fourth * polynomial(fourth, &EVEN);
    let half_square = 0.5 * f * f;
    k * LN_2[0] - ((half_square - (s * (half_square + series) + k * LN_2[1])) - f)
}

/// For an argument whose result is in range: a Taylor series on a sixteenth of it, squared four times.
fn exp(x: f64) -> f64 {
    const LN_2: [f64; 2] = [0.693147180559663, 2.8235290563031577e-13];
    const FACTORIALS: [f64; 8] = [40320.0, 5040.0, 720.0, 120.0, 24.0, 6.0, 2.0, 1.0];
    let k = (x * LOG2_E).round_ties_even();
    let reduced = (-k).mul_add(LN_2[1], (-k).mul_add(LN_2[0], x)) / 16.0;
    let mut less_one =
        reduced * FACTORIALS.iter().fold(0.0, |sum: f64, factorial| sum.mul_add(reduced, 1.0 / factorial));
    for _ in 0..3 {
        less_one *= less_one + 2.0;
    }
    ldexp(less_one.mul_add(less_one + 2.0, 1.0), k as i32)
}

/// Repeated squaring for the whole part of the exponent, and `exp` of `log` for the rest.
pub(crate) fn pow(base: f64, exponent: f64) -> f64 {
    /// A power of two from which nothing comes back into range.
    const HOPELESS: i32 = 1 << 12;
    let (mut whole, mut fraction) = (exponent.abs().trunc(), exponent.abs().fract());
    let ordinary =
        base != 0.0 && base.is_finite() && whole < i64::MAX as f64 && (base > 0.0 || fraction == 0.0);
    if !ordinary {
        return base.powf(exponent);
    }
    if exponent.abs() == 0.5 {
        return if exponent > 0.0 { base.sqrt() } else { 1.0 / base.sqrt() };
    }
    if fraction > 0.5 {
        (whole, fraction) = (whole + 1.0, fraction - 1.0);
    }
    let (mut result, mut scale) = (if fraction == 0.0 { 1.0 } else { exp(fraction * log(base)) }, 0);
    let (mut square, mut square_scale) = frexp(base);
    let mut bits = whole as u64;
    while bits != 0 {
        if square_scale.abs() > HOPELESS {
            scale += square_scale;
            break;
        }
        if bits & 1 == 1 {
            result *= square;
            scale += square_scale;
        }
        let (next, carry) = frexp(square * square);
        (square, square_scale) = (next, 2 * square_scale + carry);
        bits >>= 1;
    }
    if exponent < 0.0 { ldexp(1.0 / result, -scale) } else { ldexp(result, scale) }
}

/// The size of an angle as whole quarter turns and a rest of at most an eighth, unless it is too
/// large for that to be accurate.
fn reduce(angle: f64) -> Option<(u64, f64)> {
    const EIGHTH_TURN: [f64; 3] = [0.7853981256484985, 3.774894707930798e-8, 2.6951514290790595e-15];
    let size = Some(angle.abs()).filter(|&size| size < power_of_two(29))?;
    let eighths = ((size * (2.0 * FRAC_2_PI)) as u64).next_multiple_of(2);
    Some((eighths / 2, EIGHTH_TURN.iter().fold(size, |rest, part| rest - eighths as f64 * part)))
}

fn sine(quarters: u64, rest: f64) -> f64 {
    const SINE: [f64; 6] = [
        1.5896230157654656e-10,
        -2.5050747762857807e-8,
        2.7557313621385722e-6,
        -0.0001984126982958954,
        0.008333333333322118,
        -0.1666666666666663,
    ];
    const COSINE: [f64; 6] = [
        -1.1358536521387682e-11,
        2.087570084197473e-9,
        -2.755731417929674e-7,
        2.4801587288851704e-5,
        -0.0013888888888873056,
        0.041666666666666595,
    ];
    let square = rest * rest;
    let value = match quarters % 2 {
        0 => rest + rest * square * polynomial(square, &SINE),
        _ => 1.0 - 0.5 * square + square * square * polynomial(square, &COSINE),
    };
    if quarters % 4 < 2 { value } else { -value }
}

pub(crate) fn sin(angle: f64) -> f64 {
    reduce(angle).map_or_else(|| angle.sin(), |(quarters, rest)| sine(quarters, rest) * angle.signum())
}

pub(crate) fn cos(angle: f64) -> f64 {
    reduce(angle).map_or_else(|| angle.cos(), |(quarters, rest)| sine(quarters + 1, rest))
}

pub(crate) fn tan(angle: f64) -> f64 {
    const ABOVE: [f64; 3] = [-13093.693918138379, 1153516.6483858742, -17956525.197648488];
    const BELOW: [f64; 5] =
        [1.0, 13681.296347069296, -1320892.3444021097, 25008380.18233579, -53869575.592945464];
    let Some((quarters, rest)) = reduce(angle) else { return angle.tan() };
    let square = rest * rest;
    let correction =
        if square > 1e-14 { square * polynomial(square, &ABOVE) / polynomial(square, &BELOW) } else { 0.0 };
    let value = rest + rest * correction;
    angle.signum() * if quarters % 2 == 1 { -1.0 / value } else { value }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_are_close_to_the_systems() {
        let close = |ours: f64, theirs: f64| (ours - theirs).abs() <= 1e-12 * theirs.abs().max(1.0);
        for x in (1..2000).map(|step| f64::from(step) * 0.037) {
            assert!(close(sin(-x), (-x).sin()) && close(cos(x), x.cos()) && close(tan(x), x.tan()), "{x}");
            assert!(
                close(log(x), x.ln()) && close(pow(x, 3.7), x.powf(3.7)) && close(pow(-x, -3.0), -x.powi(-3)),
                "{x}"
            );
        }
    }

    #[test]
    fn powers_round_as_in_go_and_reach_both_ends_of_the_range() {
        assert_eq!(pow(1.1, 10.0), 2.593742460100002);
        assert_eq!(pow(2.0, -1074.0), f64::from_bits(1));
        assert_eq!(pow(10.0, 1e9), f64::INFINITY);
        assert_eq!(pow(10.0, -1e9), 0.0);
        assert!(pow(-8.0, 0.3).is_nan());
    }
}
