//! What tells one series from another: a colour and, as colour is not enough, a shape.

use plotters::coord::Shift;
use plotters::prelude::*;

use crate::Error;

/// From Okabe and Ito's palette, which colour-blind readers can tell apart.
pub const COLOURS: [RGBColor; 6] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
];

/// Corners in quarters of the radius. The shape without any is a circle.
const SHAPES: [&[(i32, i32)]; 6] = [
    &[],
    &[(0, -6), (6, 0), (0, 6), (-6, 0)],
    &[(0, -6), (6, 4), (-6, 4)],
    &[(-4, -4), (4, -4), (4, 4), (-4, 4)],
    &[(0, 6), (6, -4), (-6, -4)],
    &[(0, -7), (2, -2), (7, 0), (2, 2), (0, 7), (-2, 2), (-7, 0), (-2, -2)],
];

/// The part of an SVG that is being drawn on.
pub type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

/// The colour and the shape of one series' marks.
#[derive(Clone, Copy)]
pub struct Ink {
    pub colour: RGBColor,
    corners: &'static [(i32, i32)],
}

/// As many as there are series.
pub fn inks() -> impl Iterator<Item = Ink> {
    let more = (0..).map(|at| Palette99::pick(at).rgb()).map(|(r, g, b)| RGBColor(r, g, b));
    let colours = COLOURS.into_iter().chain(more);
    colours.zip(SHAPES.into_iter().cycle()).map(|(colour, corners)| Ink { colour, corners })
}

impl Ink {
    /// A larger mark, through which the others show.
    pub fn outline(self, area: &Area, at: (i32, i32)) -> Result<(), Error> {
        let (style, mut corners) = (self.colour.stroke_width(2), self.corners(at, 9));
        corners.extend(corners.clone().iter().take(2));
        Ok(match corners[..] {
            [] => area.draw(&Circle::new(at, 9, style)),
            _ => area.draw(&PathElement::new(corners, style)),
        }?)
    }

    pub fn mark(self, area: &Area, at: (i32, i32), radius: i32) -> Result<(), Error> {
        let style = self.colour.mix(0.85).filled();
        Ok(match self.corners {
            [] => area.draw(&Circle::new(at, radius, style)),
            _ => area.draw(&Polygon::new(self.corners(at, radius), style)),
        }?)
    }

    fn corners(self, (x, y): (i32, i32), radius: i32) -> Vec<(i32, i32)> {
        self.corners
            .iter()
            .map(|(across, down)| (x + across * radius / 4, y + down * radius / 4))
            .collect()
    }
}
