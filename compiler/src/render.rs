//! Draws a diagnostic beside the source that it is about.

use std::fmt::Display;

use ariadne::{Cache, Color, Config, IndexType, Label, Report, ReportKind, Source};
use ludic_syntax::{Diagnostic, FileId, Span};
use rustc_hash::FxHashMap;

use crate::Sources;

/// Lines longer than this are machine-made, and quoting them would bury the message.
const LONGEST_QUOTED_LINE: usize = 1000;

pub fn render(diagnostics: &[Diagnostic], sources: &Sources, color: bool) -> String {
    let mut cache = Lines { sources, split: FxHashMap::default() };
    diagnostics.iter().map(|diagnostic| render_one(diagnostic, &mut cache, color)).collect()
}

fn render_one(diagnostic: &Diagnostic, cache: &mut Lines, color: bool) -> String {
    let sources = cache.sources;
    let Some(main) = first_line(diagnostic.span, sources) else {
        let help = diagnostic.help.as_ref().map(|help| format!("  Help: {help}\n")).unwrap_or_default();
        return format!("Error: {}\n  at {}\n{help}", diagnostic.message, sources.locate(diagnostic.span));
    };
    let mut report = Report::build(ReportKind::Error, main.clone())
        .with_config(Config::new().with_color(color).with_index_type(IndexType::Byte))
        .with_message(&diagnostic.message);
    let related =
        diagnostic.related.iter().filter_map(|(span, label)| Some((first_line(*span, sources)?, label, Color::Blue)));
    let mut labels: Vec<_> = [(main, &diagnostic.label, Color::Red)].into_iter().chain(related).collect();
    // A label above the one before it would start a box of its own.
    labels.sort_by_key(|((file, range), ..)| (*file != diagnostic.span.file, *file, range.start));
    for (order, (place, label, color)) in (0..).zip(labels) {
        report.add_label(Label::new(place).with_message(label).with_color(color).with_order(order));
    }
    if let Some(help) = &diagnostic.help {
        report.set_help(help);
    }
    let mut bytes = Vec::new();
    report.finish().write(cache, &mut bytes).expect("writing to memory cannot fail");
    String::from_utf8_lossy(&bytes).lines().flat_map(|line| [line.trim_end(), "\n"]).collect()
}

/// The part of `span` on its first line, unless that line cannot be quoted.
fn first_line(span: Span, sources: &Sources) -> Option<(FileId, std::ops::Range<usize>)> {
    let text = &sources.file(span.file).text;
    let start = span.start as usize;
    let line_start = text[..start].rfind('\n').map_or(0, |newline| newline + 1);
    let line_end = text[start..].find(['\r', '\n']).map_or(text.len(), |length| start + length);
    let quotable = !text.is_empty() && line_end - line_start <= LONGEST_QUOTED_LINE;
    quotable.then(|| (span.file, start..line_end.min(span.end as usize)))
}

struct Lines<'s> {
    sources: &'s Sources,
    split: FxHashMap<FileId, Source<&'s str>>,
}

impl<'s> Cache<FileId> for Lines<'s> {
    type Storage = &'s str;

    fn fetch(&mut self, id: &FileId) -> Result<&Source<&'s str>, impl std::fmt::Debug> {
        let text = self.sources.file(*id).text.as_str();
        Ok::<_, ()>(&*self.split.entry(*id).or_insert_with(|| Source::from(text)))
    }

    fn display<'a>(&self, id: &'a FileId) -> Option<impl Display + 'a> {
        Some(self.sources.file(*id).name.clone())
    }
}
