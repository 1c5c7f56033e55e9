//! Drawing. Nothing is drawn here: each call joins a list that the host consumes.

use serde::{Deserialize, Serialize};

use super::word::Text;
use crate::fault::{Outcome, fail};
use crate::sim::Context;

/// One drawing command. Places are in pixels, relative to the last camera; colours are `0xRRGGBB`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Draw {
    Clear {
        color: i32,
    },
    /// The world position of the screen's top-left corner, for the commands that follow.
    Camera {
        x: i32,
        y: i32,
    },
    Rectangle {
        x: i32,
        y: i32,
        width: i32,
        height: i32,
        color: i32,
        filled: bool,
    },
    Line {
        x0: i32,
        y0: i32,
        x1: i32,
        y1: i32,
        color: i32,
    },
    Circle {
        x: i32,
        y: i32,
        radius: i32,
        color: i32,
        filled: bool,
    },
    Text {
        x: i32,
        y: i32,
        text: String,
        color: i32,
        scale: i32,
    },
    Sprite {
        name: String,
        x: i32,
        y: i32,
    },
}

const LARGEST_SIDE: i32 = 8192;

super::natives! {
    /// Sets the screen's size in pixels.
    [Draws] fn size in Screen(context, width: i32, height: i32) {
        if ![width, height].iter().all(|side| (1..=LARGEST_SIDE).contains(side)) {
            fail!("the screen's sides are from 1 to 8,192 pixels, not {width} by {height}");
        }
        context.machine_mut().screen_size = Some([width, height]);
        Ok(())
    }

    /// Fills the whole screen with a colour, written `0xRRGGBB`.
    [Draws] fn clear in Screen(context, color: i32 = "0") {
        draw(context, Draw::Clear { color })
    }

    /// Puts this world position at the screen's top-left corner, for what is drawn next in this frame.
    [Draws] fn camera in Screen(context, x: i32, y: i32) {
        draw(context, Draw::Camera { x, y })
    }

    /// Fills a rectangle from its top-left corner.
    [Draws] fn fill_rectangle in Screen(context, x: i32, y: i32, width: i32, height: i32, color: i32) {
        draw(context, Draw::Rectangle { x, y, width, height, color, filled: true })
    }

    /// Outlines a rectangle from its top-left corner.
    [Draws] fn draw_rectangle in Screen(context, x: i32, y: i32, width: i32, height: i32, color: i32) {
        draw(context, Draw::Rectangle { x, y, width, height, color, filled: false })
    }

    /// Draws a line one pixel wide.
    [Draws] fn line in Screen(context, x0: i32, y0: i32, x1: i32, y1: i32, color: i32) {
        draw(context, Draw::Line { x0, y0, x1, y1, color })
    }

    /// Outlines a circle around its centre.
    [Draws] fn circle in Screen(context, x: i32, y: i32, radius: i32, color: i32) {
        draw(context, Draw::Circle { x, y, radius, color, filled: false })
    }

    /// Fills a circle around its centre.
    [Draws] fn fill_circle in Screen(context, x: i32, y: i32, radius: i32, color: i32) {
        draw(context, Draw::Circle { x, y, radius, color, filled: true })
    }

    /// Writes text from its top-left corner.
    [Draws] fn draw_text in Screen(context, x: i32, y: i32, text: Text, color: i32 = "0xffffff", scale: i32 = "1") {
        let text = copy(context, text)?;
        draw(context, Draw::Text { x, y, text, color, scale })
    }

    /// Draws the host's picture of this name from its top-left corner.
    [Draws] fn sprite in Screen(context, name: Text, x: i32, y: i32) {
        let name = copy(context, name)?;
        draw(context, Draw::Sprite { name, x, y })
    }
}

/// The charge also bounds the list's memory.
fn draw(context: &mut Context, draw: Draw) -> Outcome {
    context.machine_mut().draws.push(draw);
    context.charge(1000)
}

fn copy(context: &mut Context, text: Text) -> Outcome<String> {
    context.charge(64 * context.world().heap.len(text.0))?;
    Ok(context.world().heap.text(text.0).into_owned())
}
