//! Where an axis' ticks stand, and how they are labelled.

use std::ops::Range;

use super::text::{EXPONENT_END, EXPONENT_START};

/// A linear axis whose largest magnitude is in this range is labelled without exponents.
const PLAIN_MAGNITUDES: Range<f64> = 1e-3..1e6;
/// Added to a logarithm before it is rounded down, so that a power of ten keeps its exponent.
const LOGARITHM_SLACK: f64 = 1e-9;

/// In decades. A shorter log axis may hold only one power of ten, so other ticks get labels too.
const SHORT_SPAN: f64 = 2.0;
/// A short log axis strictly between these exponents is labelled without exponents.
const PLAIN_EXPONENTS: Range<f64> = -4.0..5.0;
/// In decades. On a longer axis the ticks at 2 to 9 times a power would run together.
const LONGEST_SPAN_WITH_DIGITS: f64 = 7.0;
/// In decades. On a longer axis so would the powers that have no label.
const LONGEST_SPAN_WITH_ALL_POWERS: f64 = 40.0;

#[derive(Clone, Debug)]
pub(super) struct Tick {
    /// The value, or on a log axis its exponent.
    pub position: f64,
    /// `None` for a minor tick.
    pub label: Option<String>,
}

/// The smallest of 1, 2 and 5 times a power of ten that is at least `least`.
fn round_step(least: f64) -> f64 {
    let power = 10.0_f64.powf(least.log10().floor());
    for digit in [1.0, 2.0, 5.0] {
        if digit * power >= least {
            return digit * power;
        }
    }
    10.0 * power
}

/// The exponent of a number's leading digit.
fn leading_exponent(value: f64) -> f64 {
    (value.abs().log10() + LOGARITHM_SLACK).floor()
}

fn power_of_ten(exponent: impl std::fmt::Display) -> String {
    format!("10{EXPONENT_START}{exponent}{EXPONENT_END}")
}

fn with_minus_signs(label: String) -> String {
    label.replace('-', "−")
}

/// Round values that cover `low..high`, about `most_labels` at most.
pub(super) fn linear_ticks(low: f64, high: f64, most_labels: f64) -> Vec<Tick> {
    let step = round_step((high - low) / most_labels);
    let largest = low.abs().max(high.abs());
    let first = (low / step).floor() as i64;
    let last = (high / step).ceil() as i64;
    let mut ticks = Vec::new();
    for multiple in first..=last {
        let position = multiple as f64 * step;
        let label = with_minus_signs(linear_label(position, step, largest));
        ticks.push(Tick {
            position,
            label: Some(label),
        });
    }
    ticks
}

/// The value down to the digit of `step`, on an axis whose magnitudes reach `largest`.
fn linear_label(value: f64, step: f64, largest: f64) -> String {
    if value == 0.0 {
        return "0".to_owned();
    }
    if PLAIN_MAGNITUDES.contains(&largest) {
        let decimals = (-leading_exponent(step)).max(0.0) as usize;
        return format!("{value:.decimals$}");
    }
    let decimals = (leading_exponent(value) - leading_exponent(step)).max(0.0) as usize;
    let scientific = format!("{value:.decimals$e}");
    match scientific.split_once('e') {
        Some((mantissa, exponent)) => format!("{mantissa}×{}", power_of_ten(exponent)),
        None => scientific,
    }
}

/// Which ticks of a log axis get labels.
#[derive(Clone, Copy)]
enum LogLabels {
    /// 1, 2 and 5 times each power, as decimals.
    Decimals,
    /// 1 and 3 times each power.
    HalfDecades,
    /// The powers whose exponent is a multiple of this.
    Powers { stride: i32 },
}

impl LogLabels {
    /// The label of `digit` times ten to the `exponent`.
    fn label(self, digit: i32, exponent: i32) -> Option<String> {
        match (self, digit) {
            (Self::Decimals, 1 | 2 | 5) => {
                let value = f64::from(digit) * 10.0_f64.powi(exponent);
                let decimals = (-exponent).max(0) as usize;
                Some(format!("{value:.decimals$}"))
            }
            (Self::HalfDecades, 1) => Some(power_of_ten(exponent)),
            (Self::HalfDecades, 3) => Some(format!("3×{}", power_of_ten(exponent))),
            (Self::Powers { stride }, 1) if exponent % stride == 0 => Some(power_of_ten(exponent)),
            _ => None,
        }
    }
}

/// Ticks that cover the exponents `low..high`, with labels on about `most_labels` powers at most.
pub(super) fn log_ticks(low: f64, high: f64, most_labels: f64) -> Vec<Tick> {
    let span = high - low;
    let stride = round_step((span / most_labels).max(1.0)) as i32;
    let half_decades_fit = 2.0 * span <= most_labels;
    let labels = if span >= SHORT_SPAN || !half_decades_fit {
        LogLabels::Powers { stride }
    } else if low > PLAIN_EXPONENTS.start && high < PLAIN_EXPONENTS.end {
        LogLabels::Decimals
    } else {
        LogLabels::HalfDecades
    };
    let has_digits = span <= LONGEST_SPAN_WITH_DIGITS && stride == 1;
    let last_digit = if has_digits { 9 } else { 1 };

    let mut ticks = Vec::new();
    for exponent in low.floor() as i32..=high.ceil() as i32 {
        for digit in 1..=last_digit {
            let label = labels.label(digit, exponent).map(with_minus_signs);
            if label.is_some() || span <= LONGEST_SPAN_WITH_ALL_POWERS {
                let position = f64::from(exponent) + f64::from(digit).log10();
                ticks.push(Tick { position, label });
            }
        }
    }
    ticks
}
