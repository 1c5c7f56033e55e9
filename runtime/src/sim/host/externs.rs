//! The `extern` functions that a host supplies.

use std::panic::{AssertUnwindSafe, catch_unwind};

use indexmap::IndexMap;
use ludic_compiler::ir::{self, FunctionId, Role};

use super::super::{Context, HostAction, Value};
use crate::builtins::offer;
use crate::fault::{Fault, Outcome, fail};

type Function = Box<dyn FnMut(&[Value]) -> Result<Value, String> + Send>;

/// The host's functions, by the names that the game declares them with.
#[derive(Default)]
pub struct Externs {
    functions: IndexMap<String, Function, rustc_hash::FxBuildHasher>,
    recorded: bool,
}

impl Externs {
    /// Adds a function. An `Err`, or a panic, is a runtime error in the game.
    ///
    /// Replays keep what it returns. Under rollback it is called again, so it must then give the same on every peer.
    #[must_use]
    pub fn with(
        mut self,
        name: &str,
        function: impl FnMut(&[Value]) -> Result<Value, String> + Send + 'static,
    ) -> Self {
        self.functions.insert(name.into(), Box::new(function));
        self
    }

    /// For a `Sim` that only plays recorded steps, which hold the answers.
    pub fn recorded() -> Self {
        Self { recorded: true, ..Self::default() }
    }

    pub(crate) fn check(&self, program: &ir::Program) -> Outcome {
        let declared = || {
            (0..).map(FunctionId).zip(&program.functions).filter(|(_, known)| matches!(known.role, Role::Extern { .. }))
        };
        let names = || declared().map(|(_, function)| function.name.as_str());
        if let Some(name) = self.functions.keys().find(|&name| !names().any(|known| known == name)) {
            fail!("the game declares no `extern function {name}`; {}", offer(name, names()));
        }
        let missing = |function: &ir::Function| {
            function.role == Role::Extern { has_body: false } && !self.functions.contains_key(&function.name)
        };
        let Some((id, function)) = declared().find(|(_, function)| !self.recorded && missing(function)) else {
            return Ok(());
        };
        let mut fault = unsupplied(function);
        fault.0.stack.push((id, function.span));
        Err(fault)
    }
}

/// Gives 1, with the result in the first word, when the host answered, and 0 when the function's body must stand in.
///
/// # Safety
/// `words` must point to a word for each parameter, and to at least one.
pub unsafe extern "C" fn call_host(context: &mut Context, function: usize, words: *mut u64) -> u64 {
    let program = context.machine().program.clone();
    let (ir, function) = (program.ir(), &program.ir().functions[function]);
    // SAFETY: the caller's promise.
    let words = unsafe { std::slice::from_raw_parts_mut(words, function.params.max(1)) };
    let answered = ask(context, function, words).and_then(|answer| {
        let Some(value) = answer else { return Ok(0) };
        let fitted = value.fit(ir, &function.result, || format!("the result of `{}`", function.name))?;
        words[0] = fitted.into_word(context.world())?;
        Ok(1)
    });
    context.report(answered)
}

fn ask(context: &mut Context, function: &ir::Function, words: &[u64]) -> Outcome<Option<Value>> {
    context.charge(200)?;
    let (machine, name) = (context.machine_mut(), &function.name);
    let answer = if machine.journal.answers.is_some() {
        match machine.journal.answer(|action| matches!(action, HostAction::Extern { name: asked, .. } if asked == name))
        {
            Some(HostAction::Extern { result, .. }) => Some(result),
            _ => None,
        }
    } else {
        machine.externs.functions.get_mut(name).map(|host| {
            let params = function.locals[..function.params].iter().zip(words);
            let args: Vec<_> = params.map(|(param, &word)| Value::from_word(&machine.world, &param.ty, word)).collect();
            catch_unwind(AssertUnwindSafe(|| host(&args))).unwrap_or_else(|_| Err("it panicked".into()))
        })
    };
    let Some(result) = answer else {
        return if function.role == (Role::Extern { has_body: true }) { Ok(None) } else { Err(unsupplied(function)) };
    };
    machine.journal.note(|| HostAction::Extern { name: name.clone(), result: result.clone() });
    result.map(Some).map_err(|cause| format!("the host's `{name}` failed: {cause}").into())
}

fn unsupplied(function: &ir::Function) -> Fault {
    format!("the host supplies no `{}`, and it has no body to stand in", function.name).into()
}
