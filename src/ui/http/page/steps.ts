// How a conversation's steps are drawn.
import { asText, type Fields } from '../../../kit/json.ts';
import { unique } from '../../../model/collections.ts';
import { abridge, plural } from '../../../model/text.ts';
import { button, type Child, element } from './dom.ts';
import { dateOf, timeOf } from './session.ts';

/** A message or a notice, or a run of tool calls and their results. */
export type Block = [Fields, ...Fields[]];

/** A browser takes seconds to lay out megabytes. */
const LONGEST = { message: 20_000, output: 2000 };
const SPEAKERS = new Map([
  ['prompt', 'You'],
  ['reply', 'Agent'],
]);

const isWork = ({ type }: Fields): boolean => type === 'tool' || type === 'result';

export function blocksOf(steps: readonly Fields[]): Block[] {
  const blocks: Block[] = [];
  for (const step of steps) {
    const last = blocks.at(-1);
    if (last && isWork(last[0]) && isWork(step)) last.push(step);
    else blocks.push([step]);
  }
  return blocks;
}

/** Code is set apart. All other markup, links too, stays as it was typed. */
function prose(text: string): Child[] {
  return text.split(/^```[^`\n]*$/m).map((part, at) => {
    const trimmed = part.replace(/^\n+/, '').trimEnd();
    if (at % 2 === 1) return element('pre', '', trimmed);
    const pieces = trimmed.split(/`([^`\n]+)`/).map((piece, n) => (n % 2 === 1 ? element('code', '', piece) : piece));
    return trimmed && element('p', '', ...pieces);
  });
}

function shortened(text: string, longest: number, draw: (text: string) => HTMLElement): HTMLElement {
  if (text.length <= longest) return draw(text);
  const short: HTMLElement = element(
    'div',
    '',
    draw(abridge(text, longest)),
    button('Show all', () => short.replaceWith(draw(text))),
  );
  return short;
}

function workStep({ type, tool, text, failed }: Fields): Child {
  const content = asText(text)?.trimEnd() ?? '';
  if (type === 'tool')
    return shortened(content, LONGEST.output, (shown) =>
      element('p', 'call', element('b', '', asText(tool)), ' ', shown),
    );
  return content && shortened(content, LONGEST.output, (shown) => element('pre', failed ? 'failed' : '', shown));
}

function work(steps: Block): HTMLElement {
  const tools = steps.flatMap(({ tool }) => asText(tool) ?? []);
  const failures = steps.filter(({ failed }) => failed).length;
  const summary = element(
    'summary',
    '',
    tools.length > 0 ? `${plural(tools.length, 'tool call')}: ${unique(tools).join(', ')}` : 'Tool output',
    failures > 0 && element('span', 'failed', ` (${failures} failed)`),
  );
  return element('details', 'work', summary, ...steps.map(workStep));
}

export function drawBlock(block: Block): HTMLElement {
  const [step] = block;
  if (isWork(step)) return work(block);
  const [type, time] = [asText(step.type) ?? '', timeOf(step.time)];
  const speaker = SPEAKERS.get(type);
  if (!speaker) return element('p', 'break', type === 'rewind' ? 'Rewound here' : 'Compacted here');
  return element(
    'article',
    `message ${type}`,
    element('header', '', element('b', '', speaker), time !== undefined && element('time', '', dateOf(time))),
    shortened(asText(step.text) ?? '', LONGEST.message, (shown) => element('div', '', ...prose(shown))),
  );
}
