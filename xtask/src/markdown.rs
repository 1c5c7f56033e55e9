//! Puts source text and doc comments into Markdown, where they must stay text.

/// A code span.
pub fn code(text: &str) -> String {
    let (fence, pad) = (fence(text, 1), if text.contains('`') { " " } else { "" });
    format!("{fence}{pad}{text}{pad}{fence}")
}

/// A block of Ludic. `language` is what follows the opening fence.
pub fn block(language: &str, text: &str) -> String {
    let fence = fence(text, 3);
    format!("{fence}{language}\n{text}\n{fence}")
}

/// A doc comment. Its code spans stay, its indented lines become a block, and nothing in it becomes a link or HTML.
pub fn prose(doc: &str) -> String {
    let lines: Vec<_> = doc.lines().collect();
    let runs =
        lines.chunk_by(|a, b| a.starts_with("  ") == b.starts_with("  ")).map(|run| match run[0].starts_with("  ") {
            true => block("ludic,ignore", &run.iter().map(|line| &line[2..]).collect::<Vec<_>>().join("\n")),
            false => run.iter().map(|line| escaped(line)).collect::<Vec<_>>().join("\n"),
        });
    runs.collect::<Vec<_>>().join("\n")
}

fn escaped(line: &str) -> String {
    let pieces: Vec<_> = line.split('`').collect();
    let is_span = |index: usize| index % 2 == 1 && index + 1 < pieces.len();
    let piece = |(index, piece): (usize, &&str)| match is_span(index) && !piece.is_empty() {
        true => format!("`{piece}`"),
        false => {
            let tick = if is_span(index) { "\\`\\`" } else { ["", "\\`"][index % 2] };
            let escape = |c: char| if "\\<[*#~".contains(c) { format!("\\{c}") } else { c.into() };
            tick.to_owned() + &piece.chars().map(escape).collect::<String>()
        }
    };
    pieces.iter().enumerate().map(piece).collect()
}

/// More backticks than any run in `text`.
fn fence(text: &str, least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}
