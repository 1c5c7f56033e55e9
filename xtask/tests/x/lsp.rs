//! `x lsp`, over the real protocol. In a sample, `‸` marks the cursor.

use std::io::BufReader;
use std::process::{Child, ChildStdout, Stdio};

use lsp_server::{Message, Notification, Request};
use lsp_types::Url;
use serde_json::{Value, json};

use crate::support::{self, Sandbox};

struct Editor {
    sandbox: Sandbox,
    server: Child,
    output: BufReader<ChildStdout>,
    version: i32,
    /// The document and position of the last cursor.
    at: Value,
}

impl Editor {
    fn new(files: &[(&str, &str)]) -> Self {
        let sandbox = Sandbox::new(files);
        let mut command = support::command(&sandbox.path(""), &["lsp"]);
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(server.stdout.take().unwrap());
        let mut editor = Self { sandbox, server, output, version: 0, at: Value::Null };
        let folder = json!({ "uri": editor.uri(""), "name": "game" });
        editor.request("initialize", json!({ "capabilities": {}, "workspaceFolders": [folder] })).unwrap();
        editor.notify("initialized", json!({}));
        editor
    }

    fn with(text: &str) -> Self {
        let mut editor = Self::new(&[]);
        editor.open("game.ludic", text);
        editor
    }

    fn uri(&self, path: &str) -> Url {
        Url::from_file_path(self.sandbox.path(path)).unwrap()
    }

    fn open(&mut self, path: &str, text: &str) -> Vec<Value> {
        self.open_uri(&self.uri(path), text)
    }

    /// Gives the document's errors.
    fn open_uri(&mut self, uri: &Url, text: &str) -> Vec<Value> {
        let text = self.place_cursor(uri, text);
        let document = json!({ "uri": uri, "languageId": "ludic", "version": self.version, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
        self.errors(uri)
    }

    fn change(&mut self, path: &str, text: &str) -> Vec<Value> {
        let uri = self.uri(path);
        let text = self.place_cursor(&uri, text);
        let document = json!({ "uri": uri, "version": self.version });
        self.notify(
            "textDocument/didChange",
            json!({ "textDocument": document, "contentChanges": [{ "text": text }] }),
        );
        self.errors(&uri)
    }

    fn place_cursor(&mut self, uri: &Url, text: &str) -> String {
        let before = text.split('‸').next().unwrap();
        let character = before.rsplit('\n').next().unwrap().encode_utf16().count();
        let position = json!({ "line": before.matches('\n').count(), "character": character });
        self.at = json!({ "textDocument": { "uri": uri }, "position": position });
        self.version += 1;
        text.replace('‸', "")
    }

    fn errors(&mut self, uri: &Url) -> Vec<Value> {
        loop {
            if let Message::Notification(Notification { params, .. }) = self.read()
                && params["uri"] == json!(uri)
                && params["version"] == self.version
            {
                return params["diagnostics"].as_array().unwrap().clone();
            }
        }
    }

    /// Asks about the cursor.
    fn ask(&mut self, method: &str, more: Value) -> Result<Value, String> {
        let mut params = self.at.clone();
        params.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        self.request(&format!("textDocument/{method}"), params)
    }

    fn request(&mut self, method: &str, params: Value) -> Result<Value, String> {
        self.send(Request::new(1.into(), method.into(), params).into());
        loop {
            if let Message::Response(response) = self.read() {
                let response = json!(response);
                return response["error"]["message"]
                    .as_str()
                    .map_or(Ok(response["result"].clone()), |it| Err(it.into()));
            }
        }
    }

    fn notify(&mut self, method: &str, params: Value) {
        self.send(Notification::new(method.into(), params).into());
    }

    fn send(&mut self, message: Message) {
        message.write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    fn read(&mut self) -> Message {
        Message::read(&mut self.output).unwrap().expect("the server has ended")
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        self.server.stdin = None;
        self.server.wait().unwrap();
    }
}

fn range(line: u32, from: u32, to: u32) -> Value {
    json!({ "start": { "line": line, "character": from }, "end": { "line": line, "character": to } })
}

fn each(list: &Value, key: &str) -> Vec<Value> {
    list.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}

#[test]
fn errors_follow_the_typing_and_count_utf16_columns() {
    let mut editor = Editor::new(&[]);
    let errors = editor.open("spiel ü.ludic", "entry {\r\n  let health = \"🐉é\"; print(helth)\r\n}");
    assert_eq!(each(&json!(errors), "range"), [range(1, 28, 33)]);
    assert!(errors[0]["message"].as_str().unwrap().contains("did you mean `health`?"));
    assert!(editor.change("spiel ü.ludic", "entry { print(1) }").is_empty());
}

#[test]
fn a_fragment_is_checked_as_part_of_its_importer() {
    let mut editor = Editor::new(&[("game.ludic", "import \"ai/boss.ludic\"\nconst RAGE = 3"), ("ai/boss.ludic", "")]);
    assert!(editor.open("ai/boss.ludic", "function rage() -> int { return RAGE }").is_empty());
    assert_eq!(editor.change("ai/boss.ludic", "test \"its tests are checked too\" { expect(RAGE == \"3\") }").len(), 1);
}

#[test]
fn a_buffer_that_was_never_saved_is_checked() {
    let errors = Editor::new(&[]).open_uri(&Url::parse("untitled:Untitled-1").unwrap(), "entry { prnt(1) }");
    assert_eq!(each(&json!(errors), "range"), [range(0, 8, 12)]);
}

#[test]
fn hover_shows_the_declaration_and_its_comment() {
    let mut editor = Editor::with("# Heals <b> by `n`.\nfunction heal(n = 2) { }\nentry { print(\"🐉\"); he‸al() }");
    let hover = editor.ask("hover", json!({})).unwrap();
    assert_eq!(hover["contents"]["value"], "```ludic\nfunction heal(n: int = 2)\n```\n\nHeals \\<b> by `n`.");
    assert_eq!(hover["range"], range(2, 21, 25));
    editor.change("game.ludic", "entry { let speed = 1.5; print(spe‸ed) }");
    assert_eq!(editor.ask("hover", json!({})).unwrap()["contents"]["value"], "```ludic\nspeed: fixed\n```");
}

#[test]
fn completion_offers_what_fits_in_half_typed_code() {
    let declarations = "import \"ludic.core\"\nenum Mood { Calm }\nevent Hit { damage: int }\nhandler Think { }\n";
    let mut editor = Editor::with("");
    for (typed, offered, withheld) in [
        ("entry { print(\"🐉\"); Math.‸ }", "sqrt", "print"),
        ("entry { let e = 0\n  Position.of(e).‸\n}", "x", "of"),
        ("entry { Position.‸ }", "has", "x"),
        ("entry { if Mood.‸", "Calm", "Mood"),
        ("entry { let nerve = 1; print(ne‸", "nerve", "Core"),
        ("entry { let mood: Mood = ‸ }", "Mood.Calm", "Hit"),
        ("entry { spawn { Pos‸ } }", "Position", "print"),
        ("entry { spawn { Position { x: 1, ‸ } } }", "y", "print"),
        ("entry { emit Hit(‸) }", "damage: ", "Hit"),
        ("entry { for (p) in query [‸] { } }", "Position", "Mood"),
        ("entry { print(`at {Vector.zero().‸}`) }", "x", "zero"),
        ("entry { var at = 0; machine at { state Idle { become ‸ } } }", "Idle", "at"),
        ("@Queries(these: [Position]) handler Move { Position.‸ }", "x", "Position"),
        ("@On(‸) handler Hurt { }", "Hit", "Mood"),
        ("@On(‸", "Hit", "Mood"),
        ("@On(Hit) handler Hurt { dam‸ }", "damage", "property"),
        ("@After(‸) handler Act { }", "Think", "Mood"),
        ("@‸", "Every", "Native"),
        ("handler Act phase ‸", "Render", "Mood"),
        ("function f(mood: ‸) { }", "Mood", "print"),
        ("import \"ludic.‸", "ludic.npcai", "ludic.prelude"),
        ("prop‸", "property", "while"),
    ] {
        editor.change("game.ludic", &format!("{declarations}{typed}"));
        let labels = each(&editor.ask("completion", json!({})).unwrap(), "label");
        assert!(labels.contains(&json!(offered)) && !labels.contains(&json!(withheld)), "{typed}: {labels:?}");
    }
    for typed in ["# see Math.‸", "entry { print(\"Math.‸\") }"] {
        editor.change("game.ludic", typed);
        assert_eq!(editor.ask("completion", json!({})).unwrap(), json!([]), "{typed}");
    }
}

#[test]
fn signature_help_follows_the_argument() {
    let mut editor = Editor::with("");
    for (typed, active) in
        [("greet(‸)", 0), ("greet(\"é, (\", ‸", 1), ("greet(loud: ‸)", 2), ("greet(\"a\", max(1, 2)‸)", 1)]
    {
        let declaration = "function greet(word = \"🐉\", times = 1, loud = false) { }";
        editor.change("game.ludic", &format!("{declaration}\nentry {{\n  {typed}\n}}"));
        let help = editor.ask("signatureHelp", json!({})).unwrap();
        assert_eq!(help["activeParameter"], active, "{typed}");
        assert_eq!(help["signatures"][0]["parameters"][1]["label"], json!([27, 41]), "{typed}");
    }
}

#[test]
fn definition_leads_into_a_standard_package_and_on_from_there() {
    let mut editor = Editor::with("import \"ludic.core\"\nentry { Position.cen‸ter(0) }");
    let place = editor.ask("definition", json!({})).unwrap();
    let uri: Url = serde_json::from_value(place["uri"].clone()).unwrap();
    let text = std::fs::read_to_string(uri.to_file_path().unwrap()).unwrap();
    let line = text.lines().nth(place["range"]["start"]["line"].as_u64().unwrap() as usize).unwrap();
    assert!(line.contains("function center("), "{line}");
    assert!(editor.open_uri(&uri, &text.replacen("IVec2.make", "IVec2.ma‸ke", 1)).is_empty());
    assert!(editor.ask("definition", json!({})).unwrap()["uri"].as_str().unwrap().ends_with("vectors.ludic"));
}

#[test]
fn references_and_rename_reach_every_importer() {
    let game = "import \"belly.ludic\"\nentry { print(\"🐉\"); spawn { Belly { hunger: 1 } } }";
    let tests = "import \"belly.ludic\"\ntest \"t\" { let hunger = Belly.of(0).hunger }";
    let mut editor = Editor::new(&[
        ("game.ludic", game),
        ("tests/t.ludic", &tests.replace("belly", "../belly")),
        ("belly.ludic", ""),
    ]);
    editor.open("belly.ludic", "property Belly { hun‸ger: int }");
    let found = editor.ask("references", json!({ "context": { "includeDeclaration": false } })).unwrap();
    assert_eq!(each(&found, "range"), [range(1, 37, 43), range(1, 36, 42)]);
    assert_eq!(editor.ask("prepareRename", json!({})).unwrap(), range(0, 17, 23));
    let changes = &editor.ask("rename", json!({ "newName": "appetite" })).unwrap()["changes"];
    assert_eq!(changes.as_object().unwrap().len(), 3);
    assert_eq!(
        changes[editor.uri("game.ludic").as_str()],
        json!([{ "range": range(1, 37, 43), "newText": "appetite" }])
    );
}

#[test]
fn a_rename_that_would_change_the_meaning_is_refused() {
    let mut editor = Editor::with("var score = 0\nentry { let bon‸us = 1; print(score + bonus) }");
    for (name, reason) in [("score", "is taken"), ("two words", "not a name"), ("spawn", "cannot be used")] {
        let refusal = editor.ask("rename", json!({ "newName": name })).unwrap_err();
        assert!(refusal.contains(reason), "{refusal}");
    }
    editor.change("game.ludic", "entry { pri‸nt(1) }");
    assert!(editor.ask("rename", json!({ "newName": "say" })).unwrap_err().contains("belongs to a package"));
}

#[test]
fn formatting_replaces_the_text_unless_it_does_not_parse() {
    let options = json!({ "options": { "tabSize": 8, "insertSpaces": false } });
    let mut editor = Editor::with("entry{print(\"🐉\")}");
    let edit = json!([{ "range": range(0, 0, 18), "newText": "entry { print(\"🐉\") }\n" }]);
    assert_eq!(editor.ask("formatting", options.clone()).unwrap(), edit);
    editor.change("game.ludic", "entry{print(");
    assert_eq!(editor.ask("formatting", options).unwrap(), Value::Null);
}

#[test]
fn every_prefix_of_a_program_gets_an_answer() {
    let program = std::fs::read_to_string(support::repository().join("tests/acceptance/language.ludic")).unwrap();
    let mut editor = Editor::with("");
    for (end, _) in program.char_indices().step_by(37) {
        editor.change("game.ludic", &format!("{}‸", &program[..end]));
        for method in ["hover", "completion", "signatureHelp", "definition"] {
            editor.ask(method, json!({})).unwrap();
        }
    }
}

#[test]
fn bad_requests_are_refused_and_a_shutdown_is_clean() {
    let mut editor = Editor::with("entry { }");
    assert!(editor.request("textDocument/colorize", json!({})).unwrap_err().contains("not supported"));
    assert!(editor.request("textDocument/hover", json!({})).unwrap_err().contains("missing field"));
    assert_eq!(editor.ask("hover", json!({ "position": { "line": 99, "character": 99 } })).unwrap(), Value::Null);
    editor.request("shutdown", Value::Null).unwrap();
    editor.notify("exit", Value::Null);
    assert!(editor.server.wait().unwrap().success());
}
