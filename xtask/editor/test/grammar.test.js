// Runs the grammar through the tokenizer that VS Code uses.

const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const oniguruma = require("vscode-oniguruma");
const textmate = require("vscode-textmate");

const EVERY_KEYWORD = `program Game {
import "ludic.npcai"
const N = 1
enum Mood { Calm }
export property P { internal x: int }
model M { P }
prefab Q: M { }
event cancellable E { }
namespace Ai { extern function f(g: fn(int)) }
disable system esys_bt
handler H phase Update {
  for (p) in query [P] where true and not false or none == null { continue }
  while a { break }
  if emit E() { return } else { cancel }
  let e = spawn M; var n = new P
  attach P on e; detach P on e; enable H; despawn e
  match -n { }
  machine n { state A { become B } }
}
entry { }
test "t" { }
}`;

/** @param {string} relative */
function read(relative) {
  return fs.readFileSync(path.resolve(__dirname, relative), "utf8");
}

const registry = new textmate.Registry({
  onigLib: oniguruma
    .loadWASM(fs.readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")))
    .then(() => oniguruma),
  loadGrammar: async () => textmate.parseRawGrammar(read("../ludic.tmLanguage.json"), "ludic.json"),
});

/**
 * The pieces of `source`, each with its innermost scope.
 * @param {string} source
 */
async function highlight(source) {
  const grammar = await registry.loadGrammar("source.ludic");
  assert.ok(grammar);
  let stack = textmate.INITIAL;
  return source.split("\n").flatMap((line) => {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, stack);
    stack = ruleStack;
    return tokens.map((token) => ({
      text: line.slice(token.startIndex, token.endIndex),
      scope: token.scopes.at(-1) ?? "",
    }));
  });
}

/**
 * The pieces of `source` whose scope starts like `scope`.
 * @param {string} source
 * @param {RegExp} scope
 */
async function scoped(source, scope) {
  return (await highlight(source)).filter((piece) => piece.scope.search(scope) === 0).map((piece) => piece.text);
}

const KEYWORD = /keyword.control|keyword.operator.word|storage|constant.language/;

test("every keyword of the lexer is highlighted", async () => {
  const lexer = read("../../../compiler/syntax/src/token.rs");
  const keywords = [...lexer.matchAll(/#\[token\("([a-z]+)"\)\]/g)].map((found) => found[1]);
  const highlighted = (await scoped(EVERY_KEYWORD, KEYWORD)).flatMap((text) => text.split(" "));
  assert.deepEqual([...new Set(highlighted)].sort(), keywords.sort());
});

test("contextual keywords used as names are left plain", async () => {
  const source = "state = model + phase - test\nf(on: event, match: entry, in: query[0])\nCrowd.new(a.if, cancel)";
  assert.deepEqual(await scoped(source, KEYWORD), []);
  assert.deepEqual(await scoped("if state and on or model { }", KEYWORD), ["if", "and", "or"]);
  assert.deepEqual(await scoped("function f(entity: entity) -> []int", /support.type/), ["entity", "int"]);
});

test("holes in a template are code, and the rest is text", async () => {
  const source = "`if {{ # {(new P { x: 1 }).x}\n2 \\u{e9}` 3";
  assert.deepEqual(await scoped(source, /keyword|comment|constant.numeric/), ["new", "1", "3"]);
  assert.deepEqual(await scoped(source, /constant.character/), ["{{", "\\u{e9}"]);
});

test("a comment starts only outside quotes, and an unclosed quote ends with its line", async () => {
  assert.deepEqual(await scoped(`f("\\"#", '#') # one\n"open\n# two`, /comment/), ["# one", "# two"]);
});

test("numbers end before a range", async () => {
  assert.deepEqual(await scoped("0..1_000 1.5 0xff88 a2", /constant.numeric/), ["0", "1_000", "1.5", "0xff88"]);
});
