//! What is drawn around the game: the side panel, the status line and errors.

use embedded_graphics::mono_font::{MonoFont, iso_8859_1};
use ludic::trace::{Note, Tone};
use ludic::{Entity, Sim};

use crate::render::canvas::Canvas;
use crate::story::{self, Chapter};

/// One line of the panel.
#[derive(Clone, Default)]
pub struct Row {
    text: String,
    color: i32,
    is_heading: bool,
    /// Right-aligned.
    value: String,
    /// How much of a bar is filled.
    share: Option<f32>,
    /// What a click on it puts in the edit line.
    pub edit: Option<String>,
}

pub const WIDTH: u32 = 400;
pub const LINE: u32 = 15;
pub const STATUS_HEIGHT: u32 = 23;
/// The height of the panel's tabs.
pub const TOP: u32 = 30;

pub const BACK: i32 = 0x0e1017;
pub const TEXT: i32 = 0xe4e6ef;
pub const FAINT: i32 = 0x8d94ad;
pub const ACTIVE: i32 = 0x56b4e9;
pub const BAD: i32 = 0xf08a4b;
pub const MARK: i32 = 0xf0e442;
const GOOD: i32 = 0x3cc79c;
const PANEL: i32 = 0x181b26;
const RAISED: i32 = 0x2a3045;

const FONT: &MonoFont = &iso_8859_1::FONT_7X13;
const BOLD: &MonoFont = &iso_8859_1::FONT_7X13_BOLD;
const LETTER: i64 = FONT.character_size.width as i64;
const MARGIN: i64 = 10;
const COLUMNS: usize = ((WIDTH as i64 - 2 * MARGIN) / LETTER) as usize;
const BAR: i64 = 60;

impl Row {
    pub fn new(text: impl Into<String>, color: i32) -> Self {
        Self { text: text.into(), color, ..Self::default() }
    }

    pub fn heading(text: &str, aside: String) -> [Self; 2] {
        [Self::default(), Self { is_heading: true, value: aside, ..Self::new(text, TEXT) }]
    }

    /// `name` is what the edit line calls it.
    fn editable(label: &str, name: &str, value: String) -> Self {
        let edit = Some(format!("{name} = {value}"));
        let value = value.chars().take(COLUMNS.saturating_sub(label.chars().count() + 4)).collect();
        Self { value, edit, ..Self::new(format!("  {label}"), FAINT) }
    }

    /// As many rows as its text needs.
    pub fn wrapped(self) -> Vec<Self> {
        let width = if self.share.is_some() { COLUMNS - 15 } else { COLUMNS };
        let indent = " ".repeat((self.text.chars().skip(1).take_while(|&it| it == ' ').count() + 3).min(width / 2));
        let (mut rest, mut rows) = (self.text.clone(), Vec::new());
        while let Some((limit, _)) = rest.char_indices().nth(width) {
            let end = rest[..limit].rfind(' ').filter(|&space| space > indent.len()).unwrap_or(limit);
            rows.push(Self::new(&rest[..end], self.color));
            rest = format!("{indent}{}", rest[end..].trim_start());
        }
        rows.push(Self { text: rest, ..self });
        rows
    }
}

/// The explanation in a chapter, with its frame if that is not `now`.
pub fn note_rows(chapter: &Chapter, now: i32) -> Vec<Row> {
    let mut rows = Vec::new();
    for (topic, notes) in chapter.explanations() {
        rows.extend(Row::heading(
            topic,
            if chapter.frame == now { String::new() } else { format!("frame {}", chapter.frame) },
        ));
        for note in notes {
            let color = match note.tone {
                Tone::Plain => TEXT,
                Tone::Active => ACTIVE,
                Tone::Good => GOOD,
                Tone::Bad => BAD,
                Tone::Faint => FAINT,
            };
            let text = format!(
                "{} {}{}",
                story::tone_sign(note.tone),
                "  ".repeat(note.depth.min(12) as usize),
                story::note_text(note)
            );
            let value = note.value.map_or_else(String::new, |value| format!("{:.2}", value.to_num::<f64>()));
            rows.extend(
                Row { value, share: note.value.map(|it| story::bar_share(notes, it)), ..Row::new(text, color) }
                    .wrapped(),
            );
        }
    }
    rows
}

pub fn field_rows(sim: &Sim, entity: Entity, knobs: &[&Note]) -> Vec<Row> {
    let (ir, mut rows) = (sim.program().ir(), Vec::new());
    for topic in knobs.chunk_by(|a, b| a.topic == b.topic) {
        rows.extend(Row::heading(&topic[0].topic, String::new()));
        rows.extend(
            topic.iter().map(|knob| Row::editable(&knob.text, &knob.text, knob.value.unwrap_or_default().to_string())),
        );
    }
    for (property, fields) in sim.show_fields(entity) {
        rows.extend(Row::heading(&ir[property].name, String::new()));
        rows.extend(fields.into_iter().map(|it| Row::editable(&ir[it.field].name, &ir.field_name(it.field), it.text)));
    }
    rows
}

/// Along the right edge. `tabs` are a title and whether it is open; `pointed` is an index into `rows`.
pub fn draw_panel(canvas: &mut Canvas, tabs: [(&str, bool); 2], rows: &[Row], pointed: Option<usize>) {
    let ([right, height], width, line) = (canvas.size().map(i64::from), i64::from(WIDTH), i64::from(LINE));
    let left = right - width;
    canvas.fill_rectangle([left, 0, width, height], PANEL);
    for (x, (title, is_open)) in [left, left + width / 2].into_iter().zip(tabs) {
        canvas.fill_rectangle([x, 0, width / 2, 23], if is_open { ACTIVE } else { RAISED });
        canvas.text([x + (width / 2 - length(title)) / 2, 5], title, BOLD, if is_open { BACK } else { FAINT }, 1);
    }
    for (index, (y, row)) in (i64::from(TOP)..height).step_by(LINE as usize).zip(rows).enumerate() {
        if pointed == Some(index) && row.edit.is_some() {
            canvas.fill_rectangle([left, y - 1, width, line], RAISED);
        }
        canvas.text([left + MARGIN, y], &row.text, if row.is_heading { BOLD } else { FONT }, row.color, 1);
        let value_left = right - MARGIN - length(&row.value);
        canvas.text([value_left, y], &row.value, FONT, if row.edit.is_some() { TEXT } else { FAINT }, 1);
        if let Some(share) = row.share {
            canvas.fill_rectangle([value_left - BAR - 6, y + 4, BAR, 6], RAISED);
            canvas.fill_rectangle([value_left - BAR - 6, y + 4, (share * BAR as f32).round() as i64, 6], row.color);
        }
    }
}

/// Along the bottom: each piece of text in its colour.
pub fn draw_status(canvas: &mut Canvas, pieces: &[(String, i32)]) {
    let [width, height] = canvas.size().map(i64::from);
    let (mut x, top) = (MARGIN, height - i64::from(STATUS_HEIGHT));
    canvas.fill_rectangle([0, top, width, STATUS_HEIGHT.into()], RAISED);
    for (text, color) in pieces.iter().filter(|piece| !piece.0.is_empty()) {
        canvas.text([x, top + 5], text, FONT, *color, 1);
        x += length(text) + 3 * LETTER;
    }
}

/// Across the top, over at most half of the game.
pub fn draw_error(canvas: &mut Canvas, width: u32, title: &str, rendered: &str) {
    let most = (canvas.size()[1] / 2 / LINE) as usize;
    let lines: Vec<String> =
        rendered.lines().take(most).map(|line| line.chars().map(without_box_art).collect()).collect();
    let (line, columns) = (i64::from(LINE), ((i64::from(width) - 2 * MARGIN) / LETTER).max(0) as usize);
    canvas.fill_rectangle([0, 0, width.into(), (lines.len() as i64 + 1) * line + 2 * MARGIN + 4], 0x2b1810);
    canvas.text([MARGIN, MARGIN], title, BOLD, BAD, 1);
    for (y, text) in (MARGIN + line + 4..).step_by(LINE as usize).zip(lines) {
        canvas.text([MARGIN, y], &text.chars().take(columns).collect::<String>(), FONT, TEXT, 1);
    }
}

fn length(text: &str) -> i64 {
    text.chars().count() as i64 * LETTER
}

/// The font has no lines to draw boxes with.
fn without_box_art(char: char) -> char {
    match char {
        '─' => '-',
        '…' => '.',
        '│' | '┆' => '|',
        '\u{2500}'..='\u{25ff}' => '+',
        _ => char,
    }
}
