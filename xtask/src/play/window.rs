//! The window itself: pixels out, and keys and the mouse in.

use std::path::Path;
use std::sync::mpsc::{Receiver, Sender, channel};

use anyhow::{Context, Result};
use minifb::{InputCallback, Key, MouseButton, MouseMode, UseGPU, WindowOptions};

use crate::render::canvas::Canvas;

pub struct Window {
    window: minifb::Window,
    keyboard: Receiver<Input>,
    buttons: [bool; 3],
    is_active: bool,
    pixels: Vec<u32>,
}

#[derive(Clone, Copy)]
pub enum Input {
    /// A held key repeats.
    Key(Key, bool),
    Typed(char),
    /// In the window's pixels.
    Pointer([f32; 2]),
    /// Left, right or middle, from 0.
    Button(usize, bool),
    /// Upward is positive.
    Wheel(f32),
    /// Keys that come up while another window has the keyboard are never heard of.
    Unfocused,
}

const NO_DISPLAY: &str = "there is no display to open a window on; `x run` plays a game without one, \
                          and `x run --png OUT` draws its last frame";

/// Refuses before the game has run or a recording has replaced a file.
pub fn check_display() -> Result<()> {
    let is_x11 = cfg!(all(unix, not(target_os = "macos")));
    anyhow::ensure!(!is_x11 || std::env::var_os("DISPLAY").is_some_and(|name| !name.is_empty()), NO_DISPLAY);
    Ok(())
}

impl Window {
    pub fn open(game: &Path, [width, height]: [u32; 2]) -> Result<Self> {
        let title = format!("{} - x play", game.file_name().unwrap_or_default().display());
        let options = WindowOptions { resize: true, use_gpu: UseGPU::Disabled, ..WindowOptions::default() };
        let mut window = minifb::Window::new(&title, width as usize, height as usize, options).context(NO_DISPLAY)?;
        let (sender, keyboard) = channel();
        window.set_input_callback(Box::new(Keyboard(sender)));
        window.set_target_fps(0);
        Ok(Self { window, keyboard, buttons: [false; 3], is_active: false, pixels: Vec::new() })
    }

    pub fn is_open(&self) -> bool {
        self.window.is_open()
    }

    pub fn size(&self) -> [u32; 2] {
        <[usize; 2]>::from(self.window.get_size()).map(|side| side as u32)
    }

    pub fn show(&mut self, canvas: &Canvas) -> Result<()> {
        self.pixels.clear();
        self.pixels.extend(canvas.0.pixels().iter().map(|it| u32::from_be_bytes([0, it.red(), it.green(), it.blue()])));
        let [width, height] = canvas.size().map(|side| side as usize);
        self.window.update_with_buffer(&self.pixels, width, height).context("cannot draw in the window")
    }

    /// What has happened since the last call. Showing a picture also looks for input, so this looks twice.
    pub fn inputs(&mut self) -> Vec<Input> {
        let mut inputs = Vec::new();
        self.gather(&mut inputs);
        self.window.update();
        self.gather(&mut inputs);
        let was_active = std::mem::replace(&mut self.is_active, self.window.is_active());
        inputs.extend((was_active && !self.is_active).then_some(Input::Unfocused));
        inputs
    }

    fn gather(&mut self, inputs: &mut Vec<Input>) {
        inputs.extend(self.window.get_mouse_pos(MouseMode::Discard).map(|place| Input::Pointer(place.into())));
        inputs.extend(self.keyboard.try_iter());
        for (index, button) in [MouseButton::Left, MouseButton::Right, MouseButton::Middle].into_iter().enumerate() {
            let down = self.window.get_mouse_down(button);
            inputs.extend(
                (down != std::mem::replace(&mut self.buttons[index], down)).then_some(Input::Button(index, down)),
            );
        }
        inputs.extend(self.window.get_scroll_wheel().map(|(_, up)| Input::Wheel(up)));
    }
}

/// The prelude's code for a mouse button.
pub fn button_code(button: usize) -> i32 {
    272 + button as i32
}

/// The prelude's code for a key, if a game can have it.
pub fn key_code(key: Key) -> Option<i32> {
    let digits = [Key::Key0, Key::NumPad0]
        .into_iter()
        .find_map(|zero| (key as u8).checked_sub(zero as u8).filter(|&it| it < 10));
    let letter = (key as u8).checked_sub(Key::A as u8).filter(|&it| it < 26);
    let character = match key {
        _ if let Some(digit) = digits => b'0' + digit,
        _ if let Some(letter) = letter => b'a' + letter,
        Key::Left => return Some(256),
        Key::Right => return Some(257),
        Key::Up => return Some(258),
        Key::Down => return Some(259),
        Key::LeftShift | Key::RightShift => return Some(260),
        Key::LeftCtrl | Key::RightCtrl => return Some(261),
        Key::LeftAlt | Key::RightAlt => return Some(262),
        Key::Backspace => 8,
        Key::Tab => b'\t',
        Key::Enter | Key::NumPadEnter => b'\r',
        Key::Escape => 27,
        Key::Space => b' ',
        Key::Apostrophe => b'\'',
        Key::Backquote => b'`',
        Key::Backslash => b'\\',
        Key::Comma => b',',
        Key::Equal => b'=',
        Key::LeftBracket => b'[',
        Key::RightBracket => b']',
        Key::Minus => b'-',
        Key::Period => b'.',
        Key::Semicolon => b';',
        Key::Slash => b'/',
        _ => return None,
    };
    Some(character.into())
}

struct Keyboard(Sender<Input>);

impl InputCallback for Keyboard {
    fn add_char(&mut self, code: u32) {
        char::from_u32(code).into_iter().filter(|it| !it.is_control()).for_each(|it| self.send(Input::Typed(it)));
    }

    fn set_key_state(&mut self, key: Key, down: bool) {
        self.send(Input::Key(key, down));
    }
}

impl Keyboard {
    fn send(&self, input: Input) {
        // The receiver goes only with the window.
        let _ = self.0.send(input);
    }
}
