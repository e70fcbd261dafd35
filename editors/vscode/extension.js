// Starts `fieldcraft lsp` for bot files. The colours and the indentation need no code: see package.json.

const path = require("node:path");
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @type {LanguageClient | undefined} */
let client;
/** The last restart. Each waits for the one before, so that two servers never run. */
let restarted = Promise.resolve();

/** @param {vscode.ExtensionContext} context */
function activate(context) {
  const output = vscode.window.createOutputChannel("Fieldcraft", { log: true });
  const restart = () => (restarted = restarted.then(stop).then(() => start(output)));
  context.subscriptions.push(
    output,
    vscode.commands.registerCommand("fieldcraft.restartServer", restart),
    vscode.workspace.onDidGrantWorkspaceTrust(restart),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("fieldcraft.server")) restart();
    }),
  );
  restart();
}

function deactivate() {
  return restarted.then(stop);
}

/** @param {vscode.LogOutputChannel} output */
async function start(output) {
  if (!vscode.workspace.isTrusted) return;
  const settings = vscode.workspace.getConfiguration("fieldcraft.server");
  const cwd = vscode.workspace.workspaceFolders?.[0].uri.fsPath;
  const program = settings.get("command", "fieldcraft");
  const command = cwd && path.basename(program) !== program ? path.resolve(cwd, program) : program;
  client = new LanguageClient(
    "fieldcraft",
    "Fieldcraft",
    { command, args: settings.get("arguments", ["lsp"]), options: { cwd } },
    {
      documentSelector: ["file", "untitled"].map((scheme) => ({ scheme, language: "fieldcraft" })),
      outputChannel: output,
    },
  );
  try {
    await client.start();
  } catch {
    const cure = "Install it with: pip install 'fieldcraft[lsp]', or set fieldcraft.server.command.";
    vscode.window.showErrorMessage(`${command} did not start: see Fieldcraft in the Output panel. ${cure}`);
  }
}

async function stop() {
  // A server that failed to start, or that hangs, must not keep the next from starting.
  await client?.dispose().catch(() => {});
  client = undefined;
}

module.exports = { activate, deactivate };
