//! Real programs, cut short or mutated as half-typed code is.

use fastrand::Rng;

use crate::{formatted, parse, repository};

#[rustfmt::skip]
const SCRAPS: &[&str] = &[
    "{", "}", "(", ")", "[", "]", "`", "\"", "'", "\\", "{{", "\n", "\r\n", "\r", "\n\n\n", "\t", " ", ";", ",", ".",
    "..", ":", "=", "=>", "->", "-", "--", "+", "!", "&&", "@", "#", " # note\n", "\n# note\n", "//", "/*", "0", "1.5",
    "0x", "é", "😀", "\u{feff}", "\u{a0}", "\0", " not ", " else ", " if ", " for ", " in ", " on ", " where ",
    " query ", " match ", " spawn ", " new ", " fn ", " emit ", " state ", " function ", " program ", " internal ",
];

#[test]
fn a_truncated_file_gives_a_tree_and_usable_errors() {
    let mut rng = Rng::with_seed(1);
    for (_, text) in repository() {
        for _ in 0..8 {
            check(&text[..place(&mut rng, &text)]);
            check(&text[place(&mut rng, &text)..]);
        }
    }
}

#[test]
fn a_mutated_file_gives_usable_errors_or_is_formatted_faithfully() {
    let (mut rng, mut files) = (Rng::with_seed(2), repository());
    files.retain(|(_, text)| text.len() < 4000);
    let mut accepted = 0;
    for _ in 0..6000 {
        let mut text = files[rng.usize(..files.len())].1.clone();
        for _ in 0..rng.usize(1..4) {
            let start = place(&mut rng, &text);
            let end = text.ceil_char_boundary(start + rng.usize(..2) * rng.usize(..12));
            text.replace_range(start..end, if rng.u8(..4) == 0 { "" } else { SCRAPS[rng.usize(..SCRAPS.len())] });
        }
        accepted += usize::from(check(&text));
    }
    assert!((300..5700).contains(&accepted), "{accepted} mutants parsed, so one side went untested");
}

#[test]
fn a_soup_of_tokens_gives_usable_errors() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..10_000 {
        let soup: String = (0..rng.usize(..24)).map(|_| SCRAPS[rng.usize(..SCRAPS.len())]).collect();
        check(&soup);
        check(&format!("entry {{\n  x{soup}\n}}"));
    }
}

fn place(rng: &mut Rng, text: &str) -> usize {
    text.floor_char_boundary(rng.usize(..=text.len()))
}

/// Returns whether `text` parses.
fn check(text: &str) -> bool {
    let (tree, errors) = parse(text);
    let related = errors.iter().flat_map(|error| &error.related).map(|(span, _)| *span);
    for span in errors.iter().map(|error| error.span).chain(related).chain(tree.items.iter().map(|item| item.span)) {
        assert!(text.get(span.range()).is_some(), "{span:?} is not a piece of {text:?}");
    }
    assert!(errors.is_sorted_by_key(|error| error.span.start));
    if errors.is_empty() {
        let dump = format!("{tree:?}");
        assert!(!dump.contains("kind: Error"), "a part of {text:?} was dropped in silence");
        formatted(text);
    }
    errors.is_empty()
}
