//! The compile errors that follow from effects: `@Parallel`, `Render` and `@ReadOnly`.

use ludic_syntax::{Diagnostic, Span};

use super::infer::each_expr;
use super::{Effect, Verdict, Whose};
use crate::ir::{ExprKind, FunctionId, Phase, Program, Role};
use crate::{Origin, Sources};

pub(crate) fn enforce(program: &Program, sources: &Sources, diagnostics: &mut Vec<Diagnostic>) {
    for query in program.loops.iter().filter(|query| query.must_be_parallel) {
        if let Verdict::Serial(reason, span) = &query.verdict {
            let message = format!("this loop cannot run in parallel: it {reason}");
            let error = Diagnostic::new(query.span, message, "marked `@Parallel`");
            let help = "let each entity write only its own fields, and do the rest in a second loop";
            diagnostics.push(error.related(*span, format!("it {reason} here")).help(help));
        }
    }
    for item in program.schedule.iter().filter(|item| item.phase == Phase::Render) {
        for (change, span) in changes(program, sources, item.function) {
            let message = format!("`Render` cannot change the world, but `{}` {change}", item.name);
            let help = "move this to `Update` or `LateUpdate`, so that headless and windowed runs agree";
            diagnostics.push(Diagnostic::new(span, message, format!("this {change}")).help(help));
        }
    }
    for (function, place, subject) in &program.read_only {
        if let Some((change, span)) = changes(program, sources, *function).next() {
            let message = format!("{subject} may only read, but this one {change}");
            let error = Diagnostic::new(*place, message, "this may only read");
            let builtin = sources.origin(span) == Origin::Prelude;
            diagnostics.push(if builtin { error } else { error.related(span, format!("this {change}")) });
        }
    }
}

fn changes(program: &Program, sources: &Sources, id: FunctionId) -> impl Iterator<Item = (String, Span)> {
    let changing = program[id].effects.iter().filter(|(effect, _)| effect.changes_world());
    changing.map(move |(effect, span)| (effect.describe(program), written_place(program, sources, id, effect, span)))
}

/// Looks through the compiler's own wrappers for the line that somebody wrote.
fn written_place(program: &Program, sources: &Sources, id: FunctionId, effect: Effect, span: Span) -> Span {
    let anyones = |effect: Effect| effect.map_whose(|_| Whose::Anyone);
    let mut place = span;
    if program[id].role == Role::Generated {
        each_expr(program, id, |kind| {
            let ExprKind::Call(callee, _) = *kind else { return };
            let same = program[callee].effects.iter().find(|(other, _)| anyones(*other) == anyones(effect));
            if let Some((_, inner)) = same.filter(|(_, inner)| sources.origin(*inner) != Origin::Prelude) {
                place = if program[callee].recursive {
                    inner
                } else {
                    written_place(program, sources, callee, effect, inner)
                };
            }
        });
    }
    place
}
