// Connects VS Code to `x lsp`, which does all of the work.

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @type {LanguageClient | undefined} */
let client;
/** Restarts wait for each other, so that one server runs at a time. */
let latestRestart = Promise.resolve();

/** @param {vscode.ExtensionContext} context */
function activate(context) {
  context.subscriptions.push(
    vscode.commands.registerCommand("ludic.restart", restart),
    vscode.workspace.onDidGrantWorkspaceTrust(restart),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("ludic.path") && restart()),
  );
  return restart();
}

function deactivate() {
  return latestRestart.then(stop);
}

function restart() {
  latestRestart = latestRestart.then(stop).then(start, start);
  return latestRestart;
}

async function start() {
  if (!vscode.workspace.isTrusted) return;
  const command = vscode.workspace.getConfiguration("ludic").get("path", "x");
  const documentSelector = [{ scheme: "file", language: "ludic" }];
  client = new LanguageClient("ludic", "Ludic", { command, args: ["lsp"] }, { documentSelector });
  try {
    await client.start();
  } catch {
    vscode.window.showErrorMessage(`Cannot start "${command} lsp". Set "ludic.path" to the full path of x.`);
  }
}

async function stop() {
  const old = client;
  client = undefined;
  if (old?.isRunning()) await old.dispose();
}

module.exports = { activate, deactivate };
