//! What the game hands to its host: prints, events, requests and drawing.

use std::ffi::c_char;

use ludic::{Draw, Output};

use crate::arguments::place;
use crate::error::LudicError;
use crate::sim::{LudicSim, with};
use crate::value::{LudicNamed, Texts};

#[repr(C)]
pub enum LudicOutputKind {
    /// There is nothing more.
    None,
    Print,
    Event,
    /// The game called `save(slot)`.
    Save,
    /// The game called `load(slot)`.
    Load,
}

#[repr(C)]
pub struct LudicOutput {
    pub kind: LudicOutputKind,
    pub frame: i32,
    /// What was printed, or the name of the event or slot.
    pub text: *const c_char,
    pub fields: *const LudicNamed,
    pub field_count: usize,
    pub vetoed: bool,
}

#[repr(C)]
pub enum LudicDrawKind {
    Clear,
    /// `x` and `y` are the world position of the screen's top-left corner, for the commands that follow.
    Camera,
    /// `a` and `b` are the width and height.
    Rectangle,
    /// `a` and `b` are the other end.
    Line,
    /// `a` is the radius.
    Circle,
    /// `a` is the scale.
    Text,
    Sprite,
}

/// One drawing command, in pixels.
#[repr(C)]
pub struct LudicDraw {
    pub kind: LudicDrawKind,
    pub x: i32,
    pub y: i32,
    pub a: i32,
    pub b: i32,
    /// 0xRRGGBB
    pub color: i32,
    pub filled: bool,
    /// The text, or the sprite's name.
    pub text: *const c_char,
}

/// Takes the oldest output. A restore drops those of later frames.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ludic_sim_next_output(
    sim: Option<&mut LudicSim>,
    output: *mut LudicOutput,
) -> Option<Box<LudicError>> {
    with(sim, |LudicSim { sim, outputs, lent, .. }| {
        let out = place(output, "output")?;
        outputs.extend(sim.take_output());
        let next = outputs.pop_front();
        let (kind, text) = match &next {
            None => (LudicOutputKind::None, ""),
            Some(Output::Print { text, .. }) => (LudicOutputKind::Print, text.as_str()),
            Some(Output::Event(event)) => (LudicOutputKind::Event, event.name.as_str()),
            Some(Output::Save { slot, .. }) => (LudicOutputKind::Save, slot.as_str()),
            Some(Output::Load { slot, .. }) => (LudicOutputKind::Load, slot.as_str()),
        };
        let event = if let Some(Output::Event(event)) = &next { Some(event) } else { None };
        for (name, value) in event.iter().flat_map(|event| &event.fields) {
            lent.fields.push(LudicNamed { name: lent.texts.keep(name), value: lent.texts.lend(value) });
        }
        out.write(LudicOutput {
            kind,
            frame: next.as_ref().map_or(sim.frame(), Output::frame),
            text: lent.texts.keep(text),
            fields: lent.fields.as_ptr(),
            field_count: lent.fields.len(),
            vetoed: event.is_some_and(|event| event.vetoed),
        });
        Ok(())
    })
}

/// What the last frame drew.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ludic_sim_draw_list(
    sim: Option<&mut LudicSim>,
    draws: *mut *const LudicDraw,
    count: *mut usize,
) -> Option<Box<LudicError>> {
    with(sim, |LudicSim { sim, lent, .. }| {
        lent.draws = sim.draw_list().iter().map(|draw| flatten(draw, &mut lent.texts)).collect();
        place(draws, "draws")?.write(lent.draws.as_ptr());
        place(count, "count")?.write(lent.draws.len());
        Ok(())
    })
}

fn flatten(draw: &Draw, texts: &mut Texts) -> LudicDraw {
    let plain =
        |kind, [x, y, a, b]: [i32; 4], color, filled| LudicDraw { kind, x, y, a, b, color, filled, text: c"".as_ptr() };
    match *draw {
        Draw::Clear { color } => plain(LudicDrawKind::Clear, [0; 4], color, true),
        Draw::Camera { x, y } => plain(LudicDrawKind::Camera, [x, y, 0, 0], 0, false),
        Draw::Rectangle { x, y, width, height, color, filled } => {
            plain(LudicDrawKind::Rectangle, [x, y, width, height], color, filled)
        }
        Draw::Line { x0, y0, x1, y1, color } => plain(LudicDrawKind::Line, [x0, y0, x1, y1], color, false),
        Draw::Circle { x, y, radius, color, filled } => plain(LudicDrawKind::Circle, [x, y, radius, 0], color, filled),
        Draw::Text { x, y, ref text, color, scale } => {
            LudicDraw { text: texts.keep(text), ..plain(LudicDrawKind::Text, [x, y, scale, 0], color, true) }
        }
        Draw::Sprite { ref name, x, y } => {
            LudicDraw { text: texts.keep(name), ..plain(LudicDrawKind::Sprite, [x, y, 0, 0], 0, true) }
        }
    }
}
