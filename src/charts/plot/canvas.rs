//! The SVG elements that plots are made of. Coordinates are CSS pixels, with y downwards.

use std::sync::LazyLock;

use maud::{Markup, PreEscaped, html};

use super::style::{EndMarker, Style};

const FONT_FAMILY: &str = "DejaVu Sans";
const INK: &str = "#111111";

/// The width of a text in the plots' font.
pub(super) fn text_width(text: &str, size: f64) -> f64 {
    static FACE: LazyLock<Option<ttf_parser::Face<'static>>> =
        LazyLock::new(|| ttf_parser::Face::parse(dejavu::sans::regular(), 0).ok());
    let advance = |letter: char| -> Option<f64> {
        let face = FACE.as_ref()?;
        Some(
            f64::from(face.glyph_hor_advance(face.glyph_index(letter)?)?)
                / f64::from(face.units_per_em()),
        )
    };
    size * text
        .chars()
        .map(|letter| advance(letter).unwrap_or(1.0))
        .sum::<f64>()
}

/// The text, cut in its middle if it is wider than `room`. Control characters, which XML forbids, go.
pub(super) fn fitted(text: &str, size: f64, room: f64) -> String {
    let letters: Vec<char> = text.chars().filter(|letter| !letter.is_control()).collect();
    let cut = |kept: usize| -> String {
        letters[..kept / 2]
            .iter()
            .chain(&['…'])
            .chain(&letters[letters.len() - kept.div_ceil(2)..])
            .collect()
    };
    let shorter = (0..letters.len().min(400)).rev().map(cut);
    std::iter::once(letters.iter().collect())
        .chain(shorter)
        .find(|text: &String| text_width(text, size) <= room)
        .unwrap_or_default()
}

fn number(value: f64) -> String {
    format!("{}", (value * 100.0).round() / 100.0)
}

#[derive(Default)]
pub(super) struct Canvas(String);

impl Canvas {
    fn add(&mut self, element: Markup) {
        self.0.push_str(&element.into_string());
        self.0.push('\n');
    }

    /// `anchor` is start, middle or end; `y` is the baseline.
    pub fn text(&mut self, [x, y]: [f64; 2], size: f64, anchor: &str, text: &str) {
        self.add(html! { text x=(number(x)) y=(number(y)) font-size=(size) text-anchor=(anchor) { (text) } });
    }

    /// As [`Self::text`], with what follows a `^` raised.
    pub fn tick_label(&mut self, [x, y]: [f64; 2], size: f64, anchor: &str, text: &str) {
        let (base, exponent) = text.split_once('^').unwrap_or((text, ""));
        self.add(html! {
            text x=(number(x)) y=(number(y)) font-size=(size) text-anchor=(anchor) {
                (base) @if !exponent.is_empty() { tspan dy=(number(-0.42 * size)) font-size=(number(0.75 * size)) { (exponent) } }
            }
        });
    }

    /// A centred text on a white ground, for a label that stands among lines.
    pub fn boxed_text(&mut self, [x, y]: [f64; 2], size: f64, text: &str) {
        let width = text_width(text, size) + 2.0;
        self.add(html! { rect x=(number(x - 0.5 * width)) y=(number(y - 0.9 * size)) width=(number(width)) height=(number(1.1 * size)) fill="#ffffff" {} });
        self.text([x, y], size, "middle", text);
    }

    /// A centred text that reads upwards.
    pub fn upright_text(&mut self, [x, y]: [f64; 2], size: f64, text: &str) {
        let transform = format!("translate({} {}) rotate(-90)", number(x), number(y));
        self.add(
            html! { text transform=(transform) font-size=(size) text-anchor="middle" { (text) } },
        );
    }

    /// Unconnected polylines in one style.
    pub fn lines(&mut self, pieces: &[Vec<[f64; 2]>], color: &str, width: f64, dashes: &str) {
        let mut path = String::new();
        for (index, &[x, y]) in pieces.iter().flat_map(|piece| piece.iter().enumerate()) {
            path.push_str(&format!(
                "{}{} {}",
                if index == 0 { 'M' } else { 'L' },
                number(x),
                number(y)
            ));
        }
        if !path.is_empty() {
            self.add(html! {
                path d=(path) fill="none" stroke=(color) stroke-width=(width) stroke-dasharray=(dashes) stroke-linejoin="round" {}
            });
        }
    }

    pub fn dot(&mut self, [x, y]: [f64; 2], radius: f64, fill: &str, stroke: &str) {
        self.add(
            html! { circle cx=(number(x)) cy=(number(y)) r=(radius) fill=(fill) stroke=(stroke) stroke-width="1.3" {} },
        );
    }

    pub fn ending(&mut self, [x, y]: [f64; 2], style: &Style) {
        match style.ending {
            EndMarker::None => {}
            EndMarker::Dot => self.dot([x, y], 3.0, style.color, style.color),
            EndMarker::Ring => self.dot([x, y], 3.0, "#ffffff", style.color),
            EndMarker::Cross => {
                let strokes =
                    [4.5, -4.5].map(|rise| vec![[x - 4.5, y - rise], [x + 4.5, y + rise]]);
                self.lines(&strokes, style.color, 2.2, "none");
            }
        }
    }

    pub fn into_svg(
        self,
        [width, height]: [f64; 2],
        millimetres_per_pixel: Option<f64>,
        title: &str,
    ) -> String {
        let shown = [width, height].map(|length| {
            millimetres_per_pixel.map_or(number(length), |factor| number(length * factor) + "mm")
        });
        let [width, height] = [width, height].map(number);
        let document = html! {
            svg xmlns="http://www.w3.org/2000/svg" width=(shown[0]) height=(shown[1]) viewBox={ "0 0 " (width) " " (height) }
                font-family={ (FONT_FAMILY) ", Verdana, sans-serif" } fill=(INK) role="img" {
                title { (fitted(title, 1.0, f64::INFINITY)) }
                rect width=(width) height=(height) fill="#ffffff" {}
                (PreEscaped(self.0))
            }
        };
        document.into_string() + "\n"
    }
}
