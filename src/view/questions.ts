// Shows a question whole: its text, then its options.

import type { Answered } from '../actions/answer.ts';
import { abbreviateHome } from '../model/paths.ts';
import { type Option, optionText, type Question } from '../model/question.ts';
import { printable, printableLines } from '../model/text.ts';
import { nameOf, type SessionView } from '../model/view.ts';
import type { TableOptions } from './table.ts';
import { cut, wrap } from './width.ts';

const INDENT = '  ';

/** Why a question has no options. Completes "The session …". */
export const whyUnanswerable = ({ live }: SessionView): string =>
  `${live?.pane ? 'shows no dialog that can be answered from here' : 'runs outside tmux'}: answer in its terminal`;

/** `claude 3f9c1a2b asks to use Bash in ~/src/shop (Fix the cart)` */
export function askerLine(
  session: SessionView,
  { kind, tool }: Question,
  home: string,
  { width, theme }: TableOptions,
): string {
  const { agent, cwd, title, remote } = session;
  const asks = kind !== 'permission' ? 'asks' : tool ? `asks to use ${tool}` : 'asks for permission';
  const place = cwd && ` in ${remote ? `${remote.host}:${cwd}` : abbreviateHome(cwd, home)}`;
  const line = printable(`${agent} ${nameOf(session)} ${asks}${place ?? ''}${title ? ` (${title})` : ''}`);
  return theme.paint.bold(cut(line, width, 'start', theme.ellipsis));
}

export function answerText({ session, question, option }: Answered, isDryRun: boolean): string[] {
  const deed = isDryRun ? 'Dry run: it would answer' : 'Answered';
  return [
    printable(`${deed} ${session.agent} ${nameOf(session)}: ${optionText(option)}`),
    ...question.text.split('\n').map((line) => INDENT + printableLines(line)),
  ];
}

/** Nothing is cut. A line that had to be wrapped goes on further in, so that it cannot pass for a new command. */
export function questionLines({ text, options }: Question, { width, theme }: TableOptions): string[] {
  const { paint } = theme;
  const fitted = (line: string, first: string, later: string): string[] =>
    (Number.isFinite(width) ? wrap(line, Math.max(1, width - later.length)) : [line]).map(
      (part, at) => (at === 0 ? first : later) + part,
    );
  const goesOn = `${INDENT}${theme.unicode ? '↳' : '>'} `;
  const optionLines = ({ key, label, means }: Option): string[] =>
    fitted(printable(label), `${INDENT}${paint.bold(printable(key))} `, ' '.repeat(INDENT.length + key.length + 1)).map(
      (line) => (means === 'always' ? paint.dim(line) : line),
    );
  return [
    ...text
      .split('\n')
      .flatMap((line) => fitted(printable(line.replaceAll('\t', '    ')), INDENT, goesOn))
      .map((line) => paint.yellow(line)),
    ...options.flatMap(optionLines),
  ];
}
