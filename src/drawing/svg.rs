//! SVG files, read as polylines or rendered to pixels.

use glam::Vec2;
use image::DynamicImage;
use resvg::tiny_skia::{PathSegment, Pixmap, Point, Transform};
use resvg::usvg::{self, Node, Paint, Tree};

use crate::base::text;
use crate::value::color::Srgb;

pub fn is_svg(bytes: &[u8]) -> bool {
    image::guess_format(bytes).is_err()
}

pub fn parse(bytes: &[u8]) -> Result<Tree, String> {
    let unknown =
        |cause: &dyn std::fmt::Display| format!("this is not a PNG, JPEG, BMP, WebP or SVG that can be read: {cause}");
    let text = text::decode(bytes.to_vec()).ok_or_else(|| unknown(&"it is none of them"))?;
    // Do not load linked files, because the cache key would not cover them.
    let mut resolvers = usvg::Resolvers::default();
    resolvers.image_href.resolve_string = Box::new(|_, _, _| None);
    Tree::from_str(text.trim_start(), &usvg::Options::default(), &resolvers).map_err(|error| unknown(&error))
}

pub fn size(tree: &Tree) -> Vec2 {
    Vec2::new(tree.size().width(), tree.size().height())
}

pub fn render(tree: &Tree, side: usize) -> Result<DynamicImage, String> {
    let scale = side as f32 / size(tree).max_element();
    let [width, height] = (size(tree) * scale).ceil().to_array().map(|side| (side as u32).max(1));
    let mut pixmap = Pixmap::new(width, height).ok_or("this SVG has no size")?;
    resvg::render(tree, Transform::from_scale(scale, scale), &mut pixmap.as_mut());
    let pixels = pixmap
        .pixels()
        .iter()
        .map(|pixel| pixel.demultiply())
        .flat_map(|pixel| [pixel.red(), pixel.green(), pixel.blue(), pixel.alpha()]);
    Ok(image::RgbaImage::from_raw(width, height, pixels.collect()).ok_or("this SVG has no size")?.into())
}

/// The colour and points of each path, with points as fractions of the file's width and height. White paths count as
/// paper, and are left out.
pub fn paths(tree: &Tree) -> Vec<(Srgb, Vec<Vec2>)> {
    let (mut open, mut found) = (vec![tree.root()], Vec::new());
    while let Some(group) = open.pop() {
        for node in group.children() {
            match node {
                Node::Group(inner) => open.push(inner),
                Node::Path(path) if path.is_visible() && !is_paper(path) => {
                    let (color, lines) = (color_of(path), lines(path).into_iter().filter(|line| line.len() > 1));
                    found.extend(lines.map(|line| (color, line.into_iter().map(|point| point / size(tree)).collect())));
                }
                _ => {}
            }
        }
    }
    found
}

fn color_of(path: &usvg::Path) -> Srgb {
    match path.stroke().map(usvg::Stroke::paint).or(path.fill().map(usvg::Fill::paint)) {
        Some(Paint::Color(color)) => [color.red, color.green, color.blue],
        _ => [0; 3],
    }
}

/// Whether a path is white.
pub fn is_paper(path: &usvg::Path) -> bool {
    color_of(path).iter().all(|channel| *channel >= 225)
}

/// The polylines of a path, in the units of its page.
pub fn lines(path: &usvg::Path) -> Vec<Vec<Vec2>> {
    let place = |mut point: Point| {
        path.abs_transform().map_point(&mut point);
        Vec2::new(point.x, point.y)
    };
    let mut lines: Vec<Vec<Vec2>> = Vec::new();
    for segment in path.data().segments() {
        if let PathSegment::MoveTo(start) = segment {
            lines.push(vec![place(start)]);
        }
        let Some(line) = lines.last_mut() else { continue };
        let controls = match segment {
            PathSegment::MoveTo(_) => continue,
            PathSegment::Close => vec![line[0]],
            PathSegment::LineTo(end) => vec![place(end)],
            PathSegment::QuadTo(control, end) => vec![place(control), place(end)],
            PathSegment::CubicTo(first, second, end) => vec![place(first), place(second), place(end)],
        };
        let start = line[line.len() - 1];
        let steps = if controls.len() == 1 { 1 } else { 16 };
        line.extend((1..steps).map(|step| {
            // De Casteljau's algorithm.
            let mut points = [start; 4];
            points[1..=controls.len()].copy_from_slice(&controls);
            for index in (1..=controls.len()).rev().flat_map(|count| 0..count) {
                points[index] = points[index].lerp(points[index + 1], step as f32 / steps as f32);
            }
            points[0]
        }));
        line.extend(controls.last());
    }
    lines
}
