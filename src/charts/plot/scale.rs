//! An axis' range and ticks.

use super::Axis;

/// Larger magnitudes would overflow when differences are taken.
const LARGEST: f64 = 1e300;

pub(super) struct Scale {
    logarithmic: bool,
    /// The ends, as exponents on a log axis.
    low: f64,
    high: f64,
    pub ticks: Vec<Tick>,
}

pub(super) struct Tick {
    /// 0 at the low end, 1 at the high one.
    pub fraction: f64,
    /// Empty for a minor tick. A `^` starts an exponent.
    pub label: String,
}

impl Scale {
    /// `room` is about how many labels fit.
    pub fn new(axis: &Axis, values: impl Iterator<Item = f64>, room: f64) -> Self {
        let place = |value: f64| {
            if axis.logarithmic {
                value.log10()
            } else {
                value.clamp(-LARGEST, LARGEST)
            }
        };
        let ends = [axis.low, axis.high].map(|end| end.filter(|&end| axis.shows(end)).map(place));
        let shown = values.filter(|&value| axis.shows(value)).map(place);
        let (least, most) = shown.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), at| {
            (low.min(at), high.max(at))
        });
        let (least, most) = if least <= most {
            (least, most)
        } else {
            (0.0, 1.0)
        };
        let (mut low, mut high) = (ends[0].unwrap_or(least), ends[1].unwrap_or(most));
        if high - low <= 1e-9 * low.abs().max(high.abs()) {
            let middle = ends[0].or(ends[1]).unwrap_or(low);
            let half = if axis.logarithmic || middle == 0.0 {
                0.5
            } else {
                0.1 * middle.abs()
            };
            (low, high) = (
                middle - if ends[0].is_some() { 0.0 } else { half },
                middle + half,
            );
        }
        let margin = (0.04 * (high - low)).max(if axis.logarithmic {
            0.5 * (0.8 - (high - low))
        } else {
            0.0
        });
        let [low, high] = [
            low - if ends[0].is_some() { 0.0 } else { margin },
            high + if ends[1].is_some() { 0.0 } else { margin },
        ];
        let marks = if axis.logarithmic {
            log_ticks(low, high, room)
        } else {
            linear_ticks(low, high, room)
        };
        let ticks = marks.into_iter().map(|(at, label)| Tick {
            fraction: (at - low) / (high - low),
            label,
        });
        let ticks = ticks
            .filter(|tick| (-1e-9..=1.0 + 1e-9).contains(&tick.fraction))
            .collect();
        Self {
            logarithmic: axis.logarithmic,
            low,
            high,
            ticks,
        }
    }

    pub fn fraction(&self, value: f64) -> f64 {
        let place = if self.logarithmic {
            value.log10()
        } else {
            value.clamp(-LARGEST, LARGEST)
        };
        ((place - self.low) / (self.high - self.low)).clamp(-1e9, 1e9)
    }
}

/// The smallest of 1, 2 and 5 times a power of ten that is at least `least`.
fn round_step(least: f64) -> f64 {
    let power = 10.0_f64.powf(least.log10().floor());
    [1.0, 2.0, 5.0]
        .into_iter()
        .map(|digit| digit * power)
        .find(|&step| step >= least)
        .unwrap_or(10.0 * power)
}

fn linear_ticks(low: f64, high: f64, room: f64) -> Vec<(f64, String)> {
    let step = round_step((high - low) / room.max(2.0));
    let (largest, last_digit) = (low.abs().max(high.abs()), (step.log10() + 1e-9).floor());
    let label = |value: f64| -> String {
        let text = if value == 0.0 {
            "0".to_owned()
        } else if (1e-3..1e6).contains(&largest) {
            format!("{value:.*}", (-last_digit).max(0.0) as usize)
        } else {
            let digits = ((value.abs().log10() + 1e-9).floor() - last_digit).max(0.0) as usize;
            format!("{value:.digits$e}").replace('e', "×10^")
        };
        text.replace('-', "−")
    };
    ((low / step).floor() as i64..=(high / step).ceil() as i64)
        .map(|index| index as f64 * step)
        .map(|at| (at, label(at)))
        .collect()
}

fn log_ticks(low: f64, high: f64, room: f64) -> Vec<(f64, String)> {
    let span = high - low;
    let stride = if span <= room {
        1
    } else {
        round_step(span / room) as i32
    };
    let plain = span < 2.0 && low > -4.0 && high < 5.0;
    let mut ticks = Vec::new();
    for exponent in low.floor() as i32..=high.ceil() as i32 {
        for digit in 1..=if span <= 7.0 && stride == 1 { 9 } else { 1 } {
            let label = match digit {
                1 | 2 | 5 if plain => {
                    format!(
                        "{:.*}",
                        (-exponent).max(0) as usize,
                        f64::from(digit) * 10.0_f64.powi(exponent)
                    )
                }
                1 if exponent % stride == 0 => format!("10^{exponent}"),
                3 if span < 2.0 && !plain => format!("3×10^{exponent}"),
                _ => String::new(),
            };
            if !label.is_empty() || span <= 40.0 {
                ticks.push((
                    f64::from(exponent) + f64::from(digit).log10(),
                    label.replace('-', "−"),
                ));
            }
        }
    }
    ticks
}
