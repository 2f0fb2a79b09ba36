// Colours one line of code. It only splits the text, so nothing is lost.

import { h } from "./dom.js";

const NUMBER = String.raw`(?<number>\b\d[\w.]*)`;

const GRAMMARS = {
  source: [
    String.raw`(?<comment>//.*|/\*.*?\*/)`,
    String.raw`(?<string>"(?:[^"\\]|\\.)*")`,
    String.raw`(?<keyword>#\w+|\b(?:__\w+__|for|while|do|if|else|switch|case|return|break|continue|template|struct|const|constexpr|static|extern)\b)`,
    NUMBER,
  ],
  ir: [
    String.raw`(?<comment>;.*|, ![a-z].*)`,
    String.raw`(?<keyword>(?<=^ *|= )[a-z]\w*(?= |$))`,
    String.raw`(?<register>%[\w.]+)`,
    String.raw`(?<string>@[\w.$]+)`,
    NUMBER,
  ],
  ptx: [
    String.raw`(?<comment>//.*)`,
    String.raw`(?<keyword>(?<=^ *(?:@!?%\w+ +)?)[a-z][\w.:]*)`,
    String.raw`(?<register>%[\w.]+)`,
    NUMBER,
  ],
  sass: [
    String.raw`(?<keyword>(?<=^(?:@!?\w+ +)?)[A-Z][\w.]*)`,
    String.raw`(?<register>\bU?[RP](?:\d+|Z|T)\b)`,
    NUMBER,
  ],
};

const PATTERNS = Object.fromEntries(
  Object.entries(GRAMMARS).map(([language, rules]) => [
    language,
    new RegExp(rules.join("|"), "g"),
  ]),
);

/** A generated line can be megabytes long; the rest of it stays plain. */
const MOST_COLOURED = 400;

export function colour(language, text) {
  const parts = [];
  let end = 0;
  for (const match of text.slice(0, MOST_COLOURED).matchAll(PATTERNS[language])) {
    const [style] = Object.entries(match.groups).find(([, found]) => found);
    parts.push(text.slice(end, match.index), h(`span.${style}`, {}, match[0]));
    end = match.index + match[0].length;
  }
  return [...parts, text.slice(end)];
}
