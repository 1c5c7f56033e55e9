//! All output: results on stdout, diagnostics and progress on stderr, and colour only where a person is looking.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::process::{self, ExitCode};
use std::sync::LazyLock;
use std::time::Duration;

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

/// The exit code for bad usage or a file that cannot be read or written.
pub const UNUSABLE: u8 = 2;

pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const HEADING: Style = Style::new().bold();

/// Like `println!`, but the process ends quietly once nobody is reading.
macro_rules! say {
    ($($format:tt)*) => { $crate::terminal::say(format_args!($($format)*)) };
}

#[derive(Clone, Copy)]
pub enum Stream {
    Out,
    Err,
}

/// A bar on stderr that appears once the work has gone on for a while, and goes when it is dropped.
pub struct Progress(());

impl Stream {
    pub fn has_color(self) -> bool {
        let choice = match self {
            Self::Out => AutoStream::choice(&io::stdout()),
            Self::Err => AutoStream::choice(&io::stderr()),
        };
        choice != ColorChoice::Never
    }

    pub fn paint(self, style: Style, text: impl Display) -> String {
        if self.has_color() { format!("{style}{text}{style:#}") } else { text.to_string() }
    }
}

pub fn say(line: impl Display) {
    if !try_say(line) {
        process::exit(0);
    }
}

/// Writes a line of results, and tells whether anybody is still reading.
pub fn try_say(line: impl Display) -> bool {
    match BAR.suspend(|| writeln!(io::stdout(), "{line}")) {
        Ok(()) => true,
        Err(cause) if cause.kind() == ErrorKind::BrokenPipe => false,
        Err(cause) => {
            error(format_args!("cannot write the output: {cause}"));
            process::exit(UNUSABLE.into());
        }
    }
}

/// Writes finished text, such as rendered diagnostics, to stderr.
pub fn report(text: &str) {
    // There is nowhere left to complain about a broken stderr.
    let _ = BAR.suspend(|| writeln!(io::stderr(), "{}", text.trim_end()));
}

pub fn error(message: impl Display) {
    report(&format!("{}: {message}", Stream::Err.paint(BAD, "error")));
}

pub fn note(message: impl Display) {
    report(&format!("{}: {message}", Stream::Err.paint(HEADING, "note")));
}

pub fn exit_code(success: bool) -> ExitCode {
    if success { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// `1 file`, `2 files`
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

impl Progress {
    pub fn new(total: usize, unit: &'static str) -> Self {
        BAR.reset();
        BAR.set_length(total as u64);
        BAR.set_message(unit);
        Self(())
    }

    pub fn advance(&self) {
        BAR.inc(1);
        self.show_if_slow();
    }

    /// For work that may go back over its steps.
    pub fn go_to(&self, position: usize) {
        BAR.set_position(position as u64);
        self.show_if_slow();
    }

    fn show_if_slow(&self) {
        if BAR.is_hidden() && *STDERR_IS_TERMINAL && BAR.elapsed() > PATIENCE {
            BAR.set_draw_target(ProgressDrawTarget::stderr());
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        BAR.finish_and_clear();
        BAR.set_draw_target(ProgressDrawTarget::hidden());
    }
}

const PATIENCE: Duration = Duration::from_millis(500);

static STDERR_IS_TERMINAL: LazyLock<bool> = LazyLock::new(|| !ProgressDrawTarget::stderr().is_hidden());

static BAR: LazyLock<ProgressBar> = LazyLock::new(|| {
    let style = ProgressStyle::with_template("[{bar:30}] {human_pos}/{human_len} {msg}, {eta} left");
    ProgressBar::hidden().with_style(style.expect("the template is valid").progress_chars("=> "))
});
