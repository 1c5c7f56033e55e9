//! What a file offers to `x test`, read from its syntax alone.

use std::ops::Range;

use ludic_compiler::FileId;
use ludic_compiler::syntax::{self, ast::ItemKind};

use super::expectations::Expectations;

#[derive(Default)]
pub struct Outline {
    pub blocks: Vec<Block>,
    /// The comments outside any `test` block, which are about the program as a whole.
    pub program: Expectations,
    /// Whether it imports anything but standard packages.
    pub imports_files: bool,
    /// Whether it could be read and parsed. If not, it may hold tests that cannot be seen.
    pub sound: bool,
}

/// A `test` block.
pub struct Block {
    pub name: String,
    /// In bytes, to the end of its last line.
    pub range: Range<usize>,
    pub expectations: Expectations,
}

impl Outline {
    pub fn of(text: &str) -> Self {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let (tree, errors) = syntax::parse(FileId(0), text);
        let mut outline = Self { sound: errors.is_empty(), ..Self::default() };
        let line_ends: Vec<_> = text.match_indices('\n').map(|(at, _)| at).chain([text.len()]).collect();
        let line_of = |at: u32| line_ends.partition_point(|&end| end < at as usize);
        for item in tree.items {
            match item.kind {
                ItemKind::Import(path) => outline.imports_files |= !path.text.starts_with("ludic."),
                ItemKind::Test { name, .. } => {
                    let range = item.span.start as usize..line_ends[line_of(item.span.end)];
                    outline.blocks.push(Block { name: name.text, range, expectations: Expectations::default() });
                }
                _ => {}
            }
        }
        for comment in tree.comments {
            let expectations = match outline.block_at(comment.start) {
                Some(block) => &mut outline.blocks[block].expectations,
                None => &mut outline.program,
            };
            expectations.read(line_of(comment.start) + 1, &text[comment.range()]);
        }
        outline
    }

    /// The index of the block that holds this byte.
    pub fn block_at(&self, at: u32) -> Option<usize> {
        let index = self.blocks.partition_point(|block| block.range.start <= at as usize).checked_sub(1)?;
        self.blocks[index].range.contains(&(at as usize)).then_some(index)
    }

    /// Every `# expect-error:` in the file.
    pub fn expected_errors(&self) -> Expectations {
        let all = self.blocks.iter().map(|block| &block.expectations).chain([&self.program]);
        Expectations { errors: all.flat_map(|found| found.errors.clone()).collect(), output: Vec::new() }
    }
}
