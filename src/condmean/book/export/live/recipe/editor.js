// The code editor: CodeMirror, which make.js bundles.
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import * as language from "@codemirror/language";
import { Decoration, EditorView, keymap } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { parser } from "@lezer/python";

// A new line keeps the indentation of the last, and gains a level after a colon or an open bracket.
const indentation = language.indentService.of((context, position) => {
  const { text } = context.lineAt(position, -1);
  return text.search(/\S|$/) + (/[:([{]\s*$/.test(text) ? context.unit : 0);
});

// The markup by which live.css indents the wrapped part of a line. page.py writes the same.
const indentationMark = Decoration.mark({ class: "cm-indentation" });
const hangingIndents = EditorView.decorations.compute(["doc"], ({ doc }) => {
  const decorations = [];
  for (let number = 1; number <= doc.lines; number += 1) {
    const { from, text } = doc.line(number);
    const width = text.search(/[^ ]/);
    if (width <= 0) continue;
    const attributes = { style: `--indentation:${width}ch` };
    decorations.push(Decoration.line({ attributes }).range(from));
    decorations.push(indentationMark.range(from, from + width));
  }
  return Decoration.set(decorations, true);
});

// Pygments' class names, so that the theme colours the editor as it does any other code.
const highlightStyle = language.HighlightStyle.define([
  { tag: tags.keyword, class: "k" },
  { tag: [tags.bool, tags.null], class: "kc" },
  { tag: tags.operator, class: "o" },
  { tag: tags.number, class: "mi" },
  { tag: tags.string, class: "s2" },
  { tag: tags.comment, class: "c1" },
  { tag: tags.function(tags.definition(tags.variableName)), class: "nf" },
]);

/** @type {import("../static/app/page/editor.js").EditorFactory} */
export function createEditor(parent, code, label, onChange) {
  const view = new EditorView({
    parent,
    doc: code,
    extensions: [
      language.LRLanguage.define({ parser }),
      language.syntaxHighlighting(highlightStyle),
      language.bracketMatching(),
      language.indentUnit.of("    "),
      indentation,
      history(),
      // Tab is left to the browser, so that it always moves the focus.
      keymap.of([...defaultKeymap, ...historyKeymap]),
      EditorView.lineWrapping,
      hangingIndents,
      EditorView.contentAttributes.of({ tabindex: "0", "aria-label": label }),
      EditorView.updateListener.of((update) => {
        if (update.docChanged) onChange(update.state.doc.toString());
      }),
    ],
  });
  return {
    setCode: (insert) => view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert } }),
    focus(selection) {
      view.dispatch({ selection });
      view.focus();
    },
  };
}
