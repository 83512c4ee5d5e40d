//! Draws a figure as SVG, small enough that its text still reads on a phone.

use filterlab_experiment::{Mean, Rate};
use filterlab_logs_bloom::Bloom;
use plotters::coord::ranged1d::{AsRangedCoord, ValueFormatter};
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::axis::Axis;
use super::ink::{Area, COLOURS, Ink, inks};
use crate::Error;

const WIDTH: u32 = 480;
const PLOT_HEIGHT: u32 = 320;
const LINE_HEIGHT: u32 = 20;
/// plotters divides a font size by 1.24 in SVG, which makes this 14.5 pixels.
const FONT: (&str, u32) = ("sans-serif", 18);
const CHARACTER_WIDTH: u32 = 8;
const INK: RGBColor = RGBColor(40, 40, 40);
const FAINT: RGBColor = RGBColor(228, 228, 228);

/// A picture that can be drawn as SVG.
pub enum Chart {
    Plot {
        x: Axis,
        y: Axis,
        series: Vec<Series>,
    },
    /// A logsBloom's 2,048 bits, as a grid.
    Bits(Box<Bloom>),
}

/// How a series is drawn.
#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Line,
    Dots,
    Both,
    /// Outlines, for the few that a reader is to find at once.
    Highlight,
}

/// The points that share one entry in a chart's legend.
pub struct Series {
    name: String,
    style: Style,
    marks: Vec<Mark>,
}

/// One point of a chart.
#[derive(Clone, Copy)]
pub struct Mark {
    pub x: f64,
    pub y: f64,
    /// The lower and upper end of its error bar.
    pub interval: Option<(f64, f64)>,
}

impl Mark {
    pub fn at(x: f64, y: f64) -> Self {
        Self { x, y, interval: None }
    }

    pub fn rate(x: f64, rate: Rate) -> Self {
        Self { x, y: rate.rate, interval: Some((rate.low, rate.high)) }
    }

    pub fn mean(x: f64, mean: Mean) -> Self {
        Self { x, y: mean.mean, interval: mean.low.zip(mean.high) }
    }
}

impl Series {
    /// Rows without a mark are left out.
    pub fn of<Row>(
        name: &str,
        style: Style,
        rows: impl IntoIterator<Item = Row>,
        mark: impl Fn(Row) -> Option<Mark>,
    ) -> Self {
        Self { name: name.into(), style, marks: rows.into_iter().filter_map(mark).collect() }
    }
}

impl Chart {
    /// The chart alone, for a page that has its words beside it.
    pub fn svg(&self) -> Result<String, Error> {
        self.captioned_svg("", "")
    }

    pub fn captioned_svg(&self, title: &str, note: &str) -> Result<String, Error> {
        let columns = (WIDTH / CHARACTER_WIDTH - 4) as usize;
        let [captions, notes] = [title, note]
            .map(|text| if text.is_empty() { Vec::new() } else { textwrap::wrap(text, columns) });
        let legend: Vec<_> = match self {
            Self::Plot { series, .. } => {
                series.iter().zip(inks()).filter(|(one, _)| !one.marks.is_empty()).collect()
            }
            Self::Bits(_) => Vec::new(),
        };
        let top = (captions.len() + legend.len()) as u32 * LINE_HEIGHT + 8;
        let (mut svg, height) =
            (String::new(), top + PLOT_HEIGHT + notes.len() as u32 * LINE_HEIGHT);
        let root = SVGBackend::with_string(&mut svg, (WIDTH, height)).into_drawing_area();
        root.fill(&WHITE)?;
        let (head, rest) = root.split_vertically(top);
        let (body, foot) = rest.split_vertically(PLOT_HEIGHT);
        let mut lines = (0..).map(|line| 16 + line * LINE_HEIGHT as i32);
        for (note, y) in notes.iter().zip(lines.clone()) {
            write(&foot, note, (10, y - 8), HPos::Left)?;
        }
        for (caption, y) in captions.iter().zip(&mut lines) {
            write(&head, caption, (10, y), HPos::Left)?;
        }
        for ((series, ink), y) in legend.iter().zip(&mut lines) {
            if matches!(series.style, Style::Line | Style::Both) {
                head.draw(&PathElement::new([(10, y), (34, y)], ink.colour.stroke_width(2)))?;
            }
            if series.style != Style::Line {
                ink.mark(&head, (22, y), 4)?;
            }
            write(&head, &series.name, (42, y), HPos::Left)?;
        }
        match self {
            Self::Plot { x, y, .. } => plot(&body, *x, *y, &legend)?,
            Self::Bits(bloom) => bits(&body, bloom)?,
        }
        root.present()?;
        drop((root, head, rest, body, foot));
        Ok(svg)
    }
}

fn write(area: &Area, text: &str, at: (i32, i32), align: HPos) -> Result<(), Error> {
    let style = TextStyle::from(FONT).color(&INK).pos(Pos::new(align, VPos::Center));
    Ok(area.draw_text(text, &style, at)?)
}

fn plot(area: &Area, x: Axis, y: Axis, series: &[(&Series, Ink)]) -> Result<(), Error> {
    let shown = |mark: &&Mark| x.can_show(mark.x) && y.can_show(mark.y);
    let marks = || series.iter().flat_map(|(series, _)| &series.marks).filter(shown);
    let (across, up) =
        (x.spanning(marks().map(|mark| mark.x)), y.spanning(marks().map(|mark| mark.y)));
    match (x.logarithmic, y.logarithmic) {
        (false, false) => draw(area, (x, across), (y, up), series),
        (true, false) => draw(area, (x, across.log_scale()), (y, up), series),
        (false, true) => draw(area, (x, across), (y, up.log_scale()), series),
        (true, true) => draw(area, (x, across.log_scale()), (y, up.log_scale()), series),
    }
}

fn draw<X, Y>(
    area: &Area,
    (x, across): (Axis, X),
    (y, up): (Axis, Y),
    series: &[(&Series, Ink)],
) -> Result<(), Error>
where
    X: AsRangedCoord<Value = f64, CoordDescType: ValueFormatter<f64>>,
    Y: AsRangedCoord<Value = f64, CoordDescType: ValueFormatter<f64>>,
{
    let mut chart = ChartBuilder::on(area)
        .margin(10)
        .margin_right(44)
        .x_label_area_size(46)
        .y_label_area_size(100)
        .build_cartesian_2d(across, up)?;
    chart
        .configure_mesh()
        .max_light_lines(0)
        .light_line_style(TRANSPARENT)
        .bold_line_style(FAINT)
        .axis_style(INK)
        .label_style(FONT.into_font().color(&INK))
        .x_labels(if x.logarithmic { 5 } else { 4 })
        .y_labels(7)
        .x_label_formatter(&|&value| x.tick(value))
        .y_label_formatter(&|&value| y.tick(value))
        .x_desc(x.label)
        .y_desc(y.label)
        .draw()?;
    let heights = chart.y_range();
    let (left, top) = area.get_base_pixel();
    for &(series, ink @ Ink { colour, .. }) in series {
        let marks = || series.marks.iter().filter(|mark| x.can_show(mark.x) && y.can_show(mark.y));
        if matches!(series.style, Style::Line | Style::Both) {
            chart.draw_series(LineSeries::new(
                marks().map(|mark| (mark.x, mark.y)),
                colour.stroke_width(2),
            ))?;
        }
        if series.style != Style::Line {
            let bar = |mark: &Mark| {
                mark.interval.map(|(low, high)| {
                    [low.max(heights.start), high.min(heights.end)].map(|end| (mark.x, end))
                })
            };
            chart.draw_series(
                marks().filter_map(bar).map(|ends| PathElement::new(ends, colour.mix(0.6))),
            )?;
            let radius = if series.marks.len() > 60 { 2 } else { 4 };
            for mark in marks() {
                let (x, y) = chart.backend_coord(&(mark.x, mark.y));
                match series.style {
                    Style::Highlight => ink.outline(area, (x - left, y - top))?,
                    _ => ink.mark(area, (x - left, y - top), radius)?,
                }
            }
        }
    }
    Ok(())
}

fn bits(area: &Area, bloom: &Bloom) -> Result<(), Error> {
    const COLUMNS: i32 = 64;
    const CELL: (i32, i32) = (6, 8);
    const CORNER: (i32, i32) = (80, 8);
    let corner = |column: i32, row: i32| (CORNER.0 + column * CELL.0, CORNER.1 + row * CELL.1);
    let rows = Bloom::BITS as i32 / COLUMNS;
    area.draw(&Rectangle::new([CORNER, corner(COLUMNS, rows)], FAINT.filled()))?;
    for bit in bloom.positions().map(i32::from) {
        let (x, y) = corner(bit % COLUMNS, bit / COLUMNS);
        area.draw(&Rectangle::new(
            [(x, y), (x + CELL.0 - 1, y + CELL.1 - 1)],
            COLOURS[0].filled(),
        ))?;
    }
    let (left, bottom) = corner(0, rows);
    for row in (0..rows).step_by(8) {
        write(
            area,
            &(row * COLUMNS).to_string(),
            (left - 6, corner(0, row).1 + CELL.1 / 2),
            HPos::Right,
        )?;
    }
    for column in (0..COLUMNS).step_by(16) {
        write(area, &format!("+{column}"), (corner(column, 0).0, bottom + 14), HPos::Left)?;
    }
    write(
        area,
        "Offset in the row (bits); dark bits are set",
        (corner(COLUMNS / 2, 0).0, bottom + 40),
        HPos::Center,
    )?;
    let upright = TextStyle::from(FONT).color(&INK).transform(FontTransform::Rotate270);
    let middle = (18, corner(0, rows / 2).1);
    Ok(area.draw_text(
        "First bit of the row",
        &upright.pos(Pos::new(HPos::Center, VPos::Center)),
        middle,
    )?)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::words::number;

    #[test]
    fn every_series_is_drawn_in_a_colour_and_shape_of_its_own() {
        let series = |at| {
            Series::of(&format!("series {at}"), Style::Dots, [at], |at| {
                Some(Mark::at(f64::from(at), 1.0))
            })
        };
        let axis = Axis::linear("", number);
        let svg =
            Chart::Plot { x: axis, y: axis, series: (0..12).map(series).collect() }.svg().unwrap();
        assert!((0..12).all(|at| svg.contains(&format!("series {at}\n"))));
        let marks =
            svg.lines().filter(|line| line.starts_with("<circle") || line.starts_with("<polygon"));
        let fills: Vec<_> =
            marks.clone().filter_map(|line| line.split("fill=").nth(1)?.get(..9)).collect();
        assert_eq!((fills.len(), BTreeSet::from_iter(&fills).len()), (24, 12));
        assert_eq!(marks.filter(|line| line.starts_with("<circle")).count(), 4);
    }
}
