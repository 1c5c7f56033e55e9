//! The shapes that errors and places take under `--json`.

use ludic::{CompileError, RuntimeError};
use ludic_compiler::{Diagnostic, Location, Sources};
use serde_json::{Value, json};

pub fn compile_errors(error: &CompileError) -> Vec<Value> {
    error.diagnostics.iter().map(|found| diagnostic(found, &error.sources)).collect()
}

pub fn diagnostic(diagnostic: &Diagnostic, sources: &Sources) -> Value {
    let Diagnostic { message, span, label, related, help } = diagnostic;
    let related: Vec<_> =
        related.iter().map(|(span, label)| at(&sources.locate(*span), json!({ "label": label }))).collect();
    at(&sources.locate(*span), json!({ "message": message, "label": label, "help": help, "related": related }))
}

pub fn runtime_error(error: &RuntimeError) -> Value {
    let RuntimeError { message, frame, system, entity, stack, .. } = error;
    let stack: Vec<_> = stack.iter().map(|call| at(&call.location, json!({ "function": call.function }))).collect();
    let object = json!({ "message": message, "frame": frame, "system": system, "entity": entity, "stack": stack });
    error.place().into_iter().fold(object, |object, call| at(&call.location, object))
}

/// `object` with a file, line and column.
pub fn at(location: &Location, mut object: Value) -> Value {
    object["file"] = json!(location.file);
    object["line"] = json!(location.line);
    object["column"] = json!(location.column);
    object
}
