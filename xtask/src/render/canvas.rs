//! Pixels, and the few shapes and fonts that everything is drawn with.

use std::convert::Infallible;

use embedded_graphics::mono_font::{MonoFont, MonoTextStyle, iso_8859_1};
use embedded_graphics::pixelcolor::BinaryColor;
use embedded_graphics::prelude::*;
use embedded_graphics::text::{Baseline, Text};
use tiny_skia::{FillRule, Paint, Path, Pixmap, PremultipliedColorU8, Stroke, Transform};

/// Always opaque. Colours are `0xRRGGBB`.
pub struct Canvas(pub Pixmap);

/// What `Screen.draw_text` writes in: 6 pixels by 10 for each character.
pub const SMALL: &MonoFont = &iso_8859_1::FONT_6X10;

impl Canvas {
    pub fn new([width, height]: [u32; 2], color: i32) -> Self {
        let mut canvas = Self(Pixmap::new(width.max(1), height.max(1)).expect("screens are small enough"));
        canvas.clear(color);
        canvas
    }

    pub fn size(&self) -> [u32; 2] {
        [self.0.width(), self.0.height()]
    }

    pub fn clear(&mut self, color: i32) {
        self.0.pixels_mut().fill(pixel(color));
    }

    /// Takes `x`, `y`, width and height.
    pub fn fill_rectangle(&mut self, [x, y, width, height]: [i64; 4], color: i32) {
        let [columns, rows] = self.size().map(i64::from);
        let span =
            |from: i64, length: i64, most| from.clamp(0, most) as usize..(from + length.max(0)).clamp(0, most) as usize;
        let (across, pixels) = (span(x, width, columns), self.0.pixels_mut());
        span(y, height, rows).for_each(|row| pixels[row * columns as usize..][across.clone()].fill(pixel(color)));
    }

    pub fn outline_rectangle(&mut self, [x, y, width, height]: [i64; 4], color: i32) {
        if width > 0 && height > 0 {
            let sides =
                [[x, y, width, 1], [x, y + height - 1, width, 1], [x, y, 1, height], [x + width - 1, y, 1, height]];
            sides.into_iter().for_each(|side| self.fill_rectangle(side, color));
        }
    }

    pub fn fill(&mut self, path: Option<&Path>, paint: &Paint) {
        if let Some(path) = path {
            self.0.fill_path(path, paint, FillRule::Winding, Transform::identity(), None);
        }
    }

    pub fn stroke(&mut self, path: Option<&Path>, paint: &Paint, width: f32) {
        if let Some(path) = path {
            self.0.stroke_path(path, paint, &Stroke { width, ..Stroke::default() }, Transform::identity(), None);
        }
    }

    /// From its top-left corner. A character that the font lacks shows as `?`.
    pub fn text(&mut self, corner: [i64; 2], text: &str, font: &MonoFont, color: i32, scale: i64) {
        let text = Text::with_baseline(text, Point::zero(), MonoTextStyle::new(font, BinaryColor::On), Baseline::Top);
        let Ok(_) = text.draw(&mut Pen { canvas: self, corner, color, scale });
    }

    /// Copies all of `other`, stretched to `size` without smoothing.
    pub fn paste(&mut self, other: &Self, [x, y]: [u32; 2], size: [u32; 2]) {
        let ([width, height], [from_width, from_height]) = (self.size(), other.size());
        let columns: Vec<_> =
            (0..size[0].min(width.saturating_sub(x))).map(|at| (at * from_width / size[0]) as usize).collect();
        for row in (0..size[1].min(height.saturating_sub(y))).filter(|_| !columns.is_empty()) {
            let from = &other.0.pixels()[(row * from_height / size[1] * from_width) as usize..];
            let to = &mut self.0.pixels_mut()[((y + row) * width + x) as usize..];
            to.iter_mut().zip(&columns).for_each(|(to, &column)| *to = from[column]);
        }
    }
}

/// A smooth paint. `opacity` is from 0 to 1.
pub fn paint(color: i32, opacity: f32) -> Paint<'static> {
    let ([_, red, green, blue], mut paint) = (color.to_be_bytes(), Paint::default());
    paint.set_color_rgba8(red, green, blue, (opacity * 255.0) as u8);
    paint
}

fn pixel(color: i32) -> PremultipliedColorU8 {
    let [_, red, green, blue] = color.to_be_bytes();
    PremultipliedColorU8::from_rgba(red, green, blue, u8::MAX).expect("it is opaque")
}

/// Draws each dot of a font as a square.
struct Pen<'c> {
    canvas: &'c mut Canvas,
    corner: [i64; 2],
    color: i32,
    scale: i64,
}

impl OriginDimensions for Pen<'_> {
    fn size(&self) -> Size {
        self.canvas.size().into()
    }
}

impl DrawTarget for Pen<'_> {
    type Color = BinaryColor;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<BinaryColor>>>(&mut self, dots: I) -> Result<(), Infallible> {
        let Self { corner: [x, y], scale, color, .. } = *self;
        for Pixel(dot, _) in dots {
            self.canvas
                .fill_rectangle([x + i64::from(dot.x) * scale, y + i64::from(dot.y) * scale, scale, scale], color);
        }
        Ok(())
    }
}
