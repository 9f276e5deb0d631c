// Writes a session as Markdown, or as one page that loads nothing. In both, the conversation's text stays text.

import markdownIt from 'markdown-it';
import strftime from 'strftime';
import type { Message } from '../model/event.ts';
import { abbreviateHome } from '../model/paths.ts';
import { isMessage, type Step, subjectOf } from '../model/steps.ts';
import { abridge, cleanText, oneLine, plural } from '../model/text.ts';
import type { Export } from '../queries/export.ts';
import { costText } from './format.ts';
import { fenced, noticeOf, SPEAKERS } from './transcript.ts';

export interface ExportOptions {
  home: string;
  dateFormat: string;
}

/** An image would be loaded from elsewhere, and a link would hide where it leads. */
const renderer = markdownIt({ html: false }).disable(['image', 'link', 'autolink', 'reference']);
const parser = markdownIt({ html: true });
const { escapeHtml } = renderer.utils;

const LONGEST_OUTPUT = 20_000;

type ToolStep = Step & { type: 'tool' | 'result' };

/** How one kind of document writes each part. */
interface Form {
  opening(title: string, facts: [name: string, value: string][]): string[];
  message(heading: string, message: Message): string[];
  block(label: string, text: string): string[];
  notice(text: string): string[];
  closing: string[];
}

/** Punctuation that would begin markup is escaped. */
const asMarkdownText = (text: string): string =>
  text.replace(/[\\`*[\]<>&]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu, '\\$&');

/** Whether Markdown stays within itself: it has no HTML or image, and leaves no code block open. */
function isHarmless(text: string): boolean {
  const tokens = parser.parse(`${text}\n\n***`, {});
  const parts = tokens.flatMap((token) => [token, ...(token.children ?? [])]);
  return tokens.at(-1)?.type === 'hr' && !parts.some(({ type }) => type.startsWith('html') || type === 'image');
}

const MARKDOWN: Form = {
  opening: (title, facts) => [
    `# ${asMarkdownText(title)}`,
    '',
    ...facts.map(([name, value]) => `- ${name}: ${asMarkdownText(value)}`),
    '',
  ],
  message: (heading, { text }) => [`## ${heading}`, '', ...(isHarmless(text) ? [text.trimEnd(), ''] : fenced(text))],
  block: (label, text) => [asMarkdownText(label), '', ...(text ? fenced(text) : [])],
  notice: (text) => [`*${text}*`, ''],
  closing: [],
};

const STYLE = `:root{color-scheme:light dark}body{font:16px/1.5 system-ui,sans-serif;max-width:50rem;margin:2rem auto;padding:0 1rem;overflow-wrap:anywhere}
dl{display:grid;grid-template-columns:max-content 1fr;gap:0 1rem}dd{margin:0}dt,summary,.speaker,.notice{opacity:.7}.speaker{font-size:.9rem;margin:1.5rem 0 .25rem}
pre,.prompt{white-space:pre-wrap;background:#8882;padding:.6rem .8rem;border-radius:6px}pre{font-size:.85rem}summary{cursor:pointer}details{margin:.5rem 0}
table{border-collapse:collapse}td,th{border:1px solid #8886;padding:.2rem .5rem}`;

const HTML: Form = {
  opening: (title, facts) => [
    '<!doctype html>',
    '<meta charset="utf-8">',
    `<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">`,
    '<meta name="viewport" content="width=device-width, initial-scale=1">',
    `<title>${escapeHtml(title)}</title>`,
    `<style>${STYLE}</style>`,
    `<main><h1>${escapeHtml(title)}</h1>`,
    `<dl>${facts.map(([name, value]) => `<dt>${name}</dt><dd>${escapeHtml(value)}</dd>`).join('')}</dl>`,
  ],
  message: (heading, { type, text }) => [
    `<h2 class="speaker">${escapeHtml(heading)}</h2>`,
    type === 'prompt' ? `<div class="prompt">${escapeHtml(text.trim())}</div>` : renderer.render(text),
  ],
  block: (label, text) => [
    `<p>${escapeHtml(label)}</p>`,
    ...(text ? [`<pre>${escapeHtml(text.trimEnd())}</pre>`] : []),
  ],
  notice: (text) => [`<p class="notice">${text}</p>`],
  closing: ['</main>'],
};

function factsOf({ session, usage }: Export, { home, dateFormat }: ExportOptions): [string, string][] {
  const { agent, id, repo, cwd, branch, model, lastUsed } = session;
  const cost = usage && costText(usage);
  const facts = {
    Agent: agent,
    Session: id,
    Repository: repo && abbreviateHome(repo, home),
    Directory: cwd !== repo && cwd && abbreviateHome(cwd, home),
    Branch: branch,
    Model: model,
    'Last used': lastUsed !== null && strftime(dateFormat, new Date(lastUsed)),
    Cost: cost && `${cost} (estimate)`,
  };
  return Object.entries(facts).flatMap(([name, value]): [string, string][] =>
    value ? [[name, oneLine(cleanText(value))]] : [],
  );
}

/** Markdown has no fold of its own, so both kinds use HTML's. */
function folded(steps: readonly ToolStep[], form: Form): string[] {
  if (steps.length === 0) return [];
  const names = steps.flatMap((step) => (step.type === 'tool' ? oneLine(step.name) : []));
  const blocks = steps.flatMap((step) => {
    if (step.type === 'tool') return form.block(oneLine(step.name), subjectOf(step) ?? '');
    return step.text.trim() ? form.block(step.failed ? 'Failed:' : 'Output:', step.text) : [];
  });
  const summary = `${plural(names.length, 'tool call')}: ${[...new Set(names)].join(', ')}`;
  return [`<details><summary>${escapeHtml(summary)}</summary>`, '', ...blocks, '</details>', ''];
}

export function* exportLines(whole: Export, kind: 'markdown' | 'html', options: ExportOptions): Generator<string> {
  const form = kind === 'html' ? HTML : MARKDOWN;
  yield* form.opening(whole.session.title ?? 'Untitled session', factsOf(whole, options));
  const tools: ToolStep[] = [];
  for (const step of whole.steps) {
    if (step.type === 'tool') tools.push(step);
    else if (step.type === 'result') tools.push({ ...step, text: abridge(step.text, LONGEST_OUTPUT) });
    else {
      yield* folded(tools.splice(0), form);
      const time = step.time ? ` (${strftime(options.dateFormat, new Date(step.time))})` : '';
      if (isMessage(step)) yield* form.message(SPEAKERS[step.type] + time, step);
      else
        yield* form.notice(
          step.type === 'rewind'
            ? `Left out: ${plural(step.prompts, 'turn')} that the user took back.`
            : noticeOf(step),
        );
    }
  }
  yield* folded(tools, form);
  yield* form.closing;
}
