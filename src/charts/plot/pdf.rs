//! A plot as PDF. Letters become outlines, so the file needs no font.

use pdf_writer::{Content, Finish, Pdf, Rect, Ref};
use resvg::tiny_skia::{PathSegment, Point};
use resvg::usvg::{Group, Node, Paint, Path};

use crate::common::Result;

const POINTS_PER_PIXEL: f32 = 72.0 / 96.0;

pub(crate) fn pdf(svg: &str) -> Result<Vec<u8>> {
    let tree = super::raster::parse(svg)?;
    let [width, height] =
        [tree.size().width(), tree.size().height()].map(|pixels| pixels * POINTS_PER_PIXEL);
    let mut content = Content::new();
    content.transform([POINTS_PER_PIXEL, 0.0, 0.0, -POINTS_PER_PIXEL, 0.0, height]);
    content.set_line_join(pdf_writer::types::LineJoinStyle::RoundJoin);
    group(tree.root(), &mut content);
    let ([catalog, pages, page, stream], mut file) = ([1, 2, 3, 4].map(Ref::new), Pdf::new());
    file.catalog(catalog).pages(pages);
    file.pages(pages).kids([page]).count(1);
    let mut only = file.page(page);
    only.parent(pages)
        .media_box(Rect::new(0.0, 0.0, width, height))
        .contents(stream)
        .resources();
    only.finish();
    file.stream(stream, &content.finish());
    Ok(file.finish())
}

fn group(parent: &Group, content: &mut Content) {
    let turn = parent.transform();
    content
        .save_state()
        .transform([turn.sx, turn.ky, turn.kx, turn.sy, turn.tx, turn.ty]);
    for node in parent.children() {
        match node {
            Node::Group(inner) => group(inner, content),
            Node::Text(text) => group(text.flattened(), content),
            Node::Path(shape) => path(shape, content),
            Node::Image(_) => {}
        }
    }
    content.restore_state();
}

fn path(shape: &Path, content: &mut Content) {
    let rgb = |paint: &Paint| {
        if let Paint::Color(color) = paint {
            [color.red, color.green, color.blue].map(|part| f32::from(part) / 255.0)
        } else {
            [0.0; 3]
        }
    };
    if let Some([red, green, blue]) = shape.fill().map(|fill| rgb(fill.paint())) {
        content.set_fill_rgb(red, green, blue);
    }
    if let Some(stroke) = shape.stroke() {
        let [red, green, blue] = rgb(stroke.paint());
        content
            .set_stroke_rgb(red, green, blue)
            .set_line_width(stroke.width().get());
        content.set_dash_pattern(stroke.dasharray().unwrap_or_default().iter().copied(), 0.0);
    }
    let mut at = Point::zero();
    for segment in shape.data().segments() {
        match segment {
            PathSegment::MoveTo(to) => (_, at) = (content.move_to(to.x, to.y), to),
            PathSegment::LineTo(to) => (_, at) = (content.line_to(to.x, to.y), to),
            PathSegment::CubicTo(first, second, to) => {
                (_, at) = (
                    content.cubic_to(first.x, first.y, second.x, second.y, to.x, to.y),
                    to,
                )
            }
            PathSegment::QuadTo(control, to) => {
                let [first, second] = [at, to].map(|end| {
                    Point::from_xy(
                        (end.x + 2.0 * control.x) / 3.0,
                        (end.y + 2.0 * control.y) / 3.0,
                    )
                });
                (_, at) = (
                    content.cubic_to(first.x, first.y, second.x, second.y, to.x, to.y),
                    to,
                );
            }
            PathSegment::Close => _ = content.close_path(),
        }
    }
    match (shape.fill(), shape.stroke()) {
        (Some(_), Some(_)) => content.fill_nonzero_and_stroke(),
        (Some(_), None) => content.fill_nonzero(),
        (None, Some(_)) => content.stroke(),
        (None, None) => content.end_path(),
    };
}
