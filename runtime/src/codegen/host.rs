//! Calls that go to the host: its `extern` functions, and the events that it listens to.

use cranelift_codegen::ir::Value;
use cranelift_codegen::ir::types::I64;
use ludic_compiler::Span;
use ludic_compiler::ir::{EventId, FunctionId};

use super::problems::Problem;
use super::translator::{Translator, Val, lanes, machine_type};
use crate::sim::{call_host, hand_over};

impl Translator<'_> {
    /// The whole of an `extern` function: the host's answer, or else its body.
    pub fn ask_host(&mut self, id: FunctionId, args: Vec<Val>) -> Val {
        let function = &self.ir[id];
        let (unanswered, end) =
            (self.label(), self.label_with(machine_type(&function.result), lanes(&function.result)));
        self.push_frame(id, function.span);
        let (number, words) = (self.int(I64, id.0 as i64), self.spill(&args));
        let answered = self.call_rust(call_host as *const (), &[number, words]);
        self.pass_on_failure(Problem::InCallee, function.span);
        self.frames.pop();
        self.jump_if(answered, false, unanswered);
        let word = self.load_word(words, 0);
        let answer = self.unpack(word, &function.result);
        self.jump(end, &answer);
        self.resume(unanswered);
        let result = self.inline(id, args, function.span, None);
        self.jump(end, &result);
        self.resume(end)
    }

    pub fn hand_over(&mut self, event: EventId, fields: &[Val], vetoed: &[Value], span: Span) {
        let words = [self.int(I64, event.0 as i64), self.spill(fields), self.pack(vetoed)];
        self.call_rust(hand_over as *const (), &words);
        self.pass_on_failure(Problem::InCallee, span);
    }
}
