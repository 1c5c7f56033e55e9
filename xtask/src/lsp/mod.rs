//! `x lsp`: the language server. It answers one message at a time, from the compiler's own index.

mod completion;
mod diagnostics;
mod lines;
mod navigation;
mod rename;
mod workspace;

use std::process::ExitCode;

use anyhow::Result;
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use lsp_types::notification::{self as told, Notification as _};
use lsp_types::request::{self as asked, Request as _};
use lsp_types::{
    CompletionOptions, InitializeParams, OneOf, RenameOptions, ServerCapabilities, SignatureHelpOptions,
    TextDocumentSyncKind, TextDocumentSyncOptions,
};
use serde_json::json;

use crate::terminal;
use workspace::Workspace;

#[derive(clap::Args)]
pub struct Args {
    /// Speak on stdin and stdout, as it always does; some editors pass this
    #[arg(long)]
    stdio: bool,
}

pub fn run(_: &Args) -> Result<ExitCode> {
    let (connection, threads) = Connection::stdio();
    let (id, params) = connection.initialize_start()?;
    let params: InitializeParams = serde_json::from_value(params)?;
    let about = json!({ "name": "ludic", "version": env!("CARGO_PKG_VERSION") });
    connection.initialize_finish(id, json!({ "capabilities": capabilities(), "serverInfo": about }))?;
    let folders = params.workspace_folders.into_iter().flatten().filter_map(|folder| folder.uri.to_file_path().ok());
    let was_shut_down = serve(connection, Workspace::new(folders)?)?;
    threads.join()?;
    Ok(terminal::exit_code(was_shut_down))
}

fn capabilities() -> ServerCapabilities {
    let characters = |text: &str| Some(text.chars().map(String::from).collect());
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::FULL),
        save: Some(true.into()),
        ..Default::default()
    };
    ServerCapabilities {
        text_document_sync: Some(sync.into()),
        hover_provider: Some(true.into()),
        completion_provider: Some(CompletionOptions { trigger_characters: characters(".@"), ..Default::default() }),
        signature_help_provider: Some(SignatureHelpOptions {
            trigger_characters: characters("(,"),
            ..Default::default()
        }),
        definition_provider: Some(OneOf::Left(true)),
        references_provider: Some(OneOf::Left(true)),
        rename_provider: Some(OneOf::Right(RenameOptions {
            prepare_provider: Some(true),
            work_done_progress_options: Default::default(),
        })),
        document_formatting_provider: Some(OneOf::Left(true)),
        ..Default::default()
    }
}

/// Gives whether the editor shut the server down before it left.
fn serve(connection: Connection, mut workspace: Workspace) -> Result<bool> {
    let (mut publisher, mut changed) = (diagnostics::Publisher::default(), false);
    for message in &connection.receiver {
        match message {
            Message::Request(request) if connection.handle_shutdown(&request)? => return Ok(true),
            Message::Request(request) => connection.sender.send(answer(&mut workspace, request).into())?,
            Message::Notification(notification) if notification.method == told::Exit::METHOD => break,
            Message::Notification(notification) => match hear(&mut workspace, notification) {
                Ok(matters) => changed |= matters,
                Err(error) => terminal::note(format_args!("a notification was malformed: {error}")),
            },
            Message::Response(_) => {}
        }
        // A burst of keystrokes is checked once.
        if changed && connection.receiver.is_empty() {
            changed = false;
            for params in publisher.refresh(&mut workspace) {
                connection.sender.send(Notification::new(told::PublishDiagnostics::METHOD.into(), params).into())?;
            }
        }
    }
    Ok(false)
}

/// Gives whether the diagnostics may have changed.
fn hear(workspace: &mut Workspace, Notification { method, params }: Notification) -> serde_json::Result<bool> {
    match method.as_str() {
        told::DidOpenTextDocument::METHOD => {
            let document = serde_json::from_value::<lsp_types::DidOpenTextDocumentParams>(params)?.text_document;
            workspace.edit(document.uri, document.text, document.version);
            workspace.reread();
        }
        told::DidChangeTextDocument::METHOD => {
            let mut params = serde_json::from_value::<lsp_types::DidChangeTextDocumentParams>(params)?;
            let Some(change) = params.content_changes.pop() else { return Ok(false) };
            workspace.edit(params.text_document.uri, change.text, params.text_document.version);
        }
        told::DidCloseTextDocument::METHOD => {
            workspace
                .close(&serde_json::from_value::<lsp_types::DidCloseTextDocumentParams>(params)?.text_document.uri);
        }
        told::DidSaveTextDocument::METHOD | told::DidChangeWatchedFiles::METHOD => workspace.reread(),
        _ => return Ok(false),
    }
    Ok(true)
}

fn answer(workspace: &mut Workspace, request: Request) -> Response {
    match request.method.as_str() {
        asked::HoverRequest::METHOD => reply::<asked::HoverRequest>(request, |it| {
            Ok(navigation::hover(workspace, &it.text_document_position_params))
        }),
        asked::GotoDefinition::METHOD => reply::<asked::GotoDefinition>(request, |it| {
            Ok(navigation::definition(workspace, &it.text_document_position_params))
        }),
        asked::References::METHOD => {
            reply::<asked::References>(request, |it| Ok(navigation::references(workspace, &it)))
        }
        asked::Completion::METHOD => {
            reply::<asked::Completion>(request, |it| Ok(completion::complete(workspace, &it.text_document_position)))
        }
        asked::SignatureHelpRequest::METHOD => reply::<asked::SignatureHelpRequest>(request, |it| {
            Ok(completion::signature(workspace, &it.text_document_position_params))
        }),
        asked::PrepareRenameRequest::METHOD => {
            reply::<asked::PrepareRenameRequest>(request, |it| rename::prepare(workspace, &it).map(Some))
        }
        asked::Rename::METHOD => reply::<asked::Rename>(request, |it| rename::rename(workspace, &it).map(Some)),
        asked::Formatting::METHOD => {
            reply::<asked::Formatting>(request, |it| Ok(format(workspace, &it.text_document.uri)))
        }
        other => Response::new_err(
            request.id.clone(),
            ErrorCode::MethodNotFound as i32,
            format!("`{other}` is not supported"),
        ),
    }
}

fn reply<R: asked::Request>(request: Request, work: impl FnOnce(R::Params) -> Result<R::Result>) -> Response {
    match serde_json::from_value(request.params).map(work) {
        Ok(Ok(result)) => Response::new_ok(request.id, result),
        Ok(Err(refusal)) => Response::new_err(request.id, ErrorCode::RequestFailed as i32, refusal.to_string()),
        Err(malformed) => Response::new_err(request.id, ErrorCode::InvalidParams as i32, malformed.to_string()),
    }
}

/// A file that does not parse is left alone.
fn format(workspace: &Workspace, uri: &lsp_types::Url) -> Option<Vec<lsp_types::TextEdit>> {
    let text = &workspace.document(uri)?.text;
    let formatted = ludic_compiler::syntax::format(text).ok()?;
    let whole = lines::Lines::new(text).range(0, text.len() as u32);
    Some((formatted != *text).then(|| lsp_types::TextEdit::new(whole, formatted)).into_iter().collect())
}
