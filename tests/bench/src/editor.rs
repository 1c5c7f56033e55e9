//! An editor's wait for diagnostics, from a real `x lsp`.

use crate::timing::{Samples, timed};
use crate::tools::Desk;
use anyhow::{Context, Result, ensure};
use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};
use std::io::BufReader;
use std::process::Stdio;

/// The milliseconds after opening a game of 5,000 lines that imports the standard packages, and after a keystroke.
pub fn waits(desk: &Desk, keystrokes: u32) -> Result<[f64; 2]> {
    let mut server = desk.command("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let mut input = server.stdin.take().context("no pipe")?;
    let mut output = BufReader::new(server.stdout.take().context("no pipe")?);
    let tell = |method: &str, params: Value| Message::from(Notification::new(method.into(), params));
    Message::from(Request::new(1.into(), "initialize".into(), json!({ "capabilities": {} }))).write(&mut input)?;
    Message::read(&mut output)?;
    tell("initialized", json!({})).write(&mut input)?;

    let mut diagnose = |edit: Message| {
        let (answer, time) = timed(|| Ok(edit.write(&mut input).and_then(|()| Message::read(&mut output))?))?;
        let is_clean = matches!(&answer, Some(Message::Notification(told)) if told.params["diagnostics"] == json!([]));
        ensure!(is_clean, "`x lsp` answered {answer:?}");
        Ok(time)
    };
    let uri = "untitled:game.ludic";
    let source = format!("import \"ludic.npcai\"\nimport \"ludic.shooter\"\n{}", crate::growth::source_of(5_000));
    let document = json!({ "uri": uri, "languageId": "ludic", "version": 0, "text": source });
    let opening = diagnose(tell("textDocument/didOpen", json!({ "textDocument": document })))?;
    let keystroke = |version: u32| {
        let (document, text) = (json!({ "uri": uri, "version": version }), format!("{source}var typed = {version}\n"));
        diagnose(tell(
            "textDocument/didChange",
            json!({ "textDocument": document, "contentChanges": [{ "text": text }] }),
        ))
    };
    let typing = (1..=keystrokes).map(keystroke).collect::<Result<Samples>>()?.median();
    drop(input);
    server.wait()?;
    Ok([opening, typing])
}
