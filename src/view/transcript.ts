// Shows the steps of a conversation: as Markdown, on a terminal, or as JSON.
import strftime from 'strftime';
import { cleanStep, type Step, subjectOf } from '../model/steps.ts';
import { abridge, oneLine, plural } from '../model/text.ts';
import { epochSeconds } from '../model/time.ts';
import type { JsonObject } from '../model/view.ts';
import type { Theme } from './theme.ts';

export const SPEAKERS = { prompt: 'User', reply: 'Assistant' };
/** On a terminal, a tool's output would drown the conversation. Markdown has all of it. */
const OUTPUT_LINES = 6;
const OUTPUT_LINE_LENGTH = 400;

export function noticeOf(step: Step & { type: 'compaction' | 'rewind' }): string {
  return step.type === 'compaction'
    ? 'The conversation was compacted here.'
    : `Rewound: the last ${plural(step.prompts, 'turn')} no longer count.`;
}

const timeOf = ({ time }: Step, dateFormat: string): string => (time ? strftime(dateFormat, new Date(time)) : '');

/** A fence that is longer than any in the text, so that the text cannot end it. */
export function fenced(text: string): string[] {
  const longest = (text.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length), 2);
  const fence = '`'.repeat(longest + 1);
  return [fence, text.trimEnd(), fence, ''];
}

export function markdownLines(raw: Step, dateFormat: string): string[] {
  const step = cleanStep(raw);
  switch (step.type) {
    case 'prompt':
    case 'reply':
      return [
        `## ${SPEAKERS[step.type]}${step.time ? ` (${timeOf(step, dateFormat)})` : ''}`,
        '',
        step.text.trimEnd(),
        '',
      ];
    case 'tool': {
      const subject = subjectOf(step);
      return [`Tool: ${step.name.replace(/[^\w.:-]/g, ' ')}`, '', ...(subject ? fenced(subject) : [])];
    }
    case 'result':
      return step.text.trim() ? [step.failed ? 'Failed:' : 'Output:', '', ...fenced(step.text)] : [];
    default:
      return [`*${noticeOf(step)}*`, ''];
  }
}

/** A line for a terminal, and how to paint it once it has been wrapped or cut. */
export interface StyledLine {
  text: string;
  style: 'prompt' | 'reply' | 'plain' | 'tool' | 'output' | 'failure';
}

export function styledLines(raw: Step, dateFormat: string): StyledLine[] {
  const step = cleanStep(raw);
  const lines = (text: string, style: StyledLine['style']): StyledLine[] =>
    text.split('\n').map((line) => ({ text: line.replaceAll('\t', '    '), style }));
  switch (step.type) {
    case 'prompt':
    case 'reply':
      return [
        ...lines(`\n${SPEAKERS[step.type]}  ${timeOf(step, dateFormat)}`, step.type),
        ...lines(step.text.trimEnd(), 'plain'),
      ];
    case 'tool':
      return lines(`  ${oneLine(step.name)}  ${abridge(oneLine(subjectOf(step) ?? ''), OUTPUT_LINE_LENGTH)}`, 'tool');
    case 'result': {
      const all = step.text.trim() ? step.text.trimEnd().split('\n') : [];
      const shown = all.slice(0, OUTPUT_LINES).map((line) => abridge(line, OUTPUT_LINE_LENGTH));
      if (all.length > shown.length) shown.push(`(${plural(all.length - shown.length, 'more line')})`);
      return shown.flatMap((line) => lines(`    ${line}`, step.failed ? 'failure' : 'output'));
    }
    default:
      return lines(`\n${noticeOf(step)}`, 'output');
  }
}

export function paintLine({ text, style }: StyledLine, { paint }: Theme): string {
  const styles = {
    prompt: paint.bold.green,
    reply: paint.bold.blue,
    plain: paint,
    tool: paint.cyan,
    output: paint.dim,
    failure: paint.red,
  };
  return styles[style](text);
}

export function stepJson(raw: Step): JsonObject {
  const step = cleanStep(raw);
  const tool = step.type === 'tool' ? step : null;
  return {
    type: step.type,
    time: step.time ? epochSeconds(step.time) : null,
    text: 'text' in step ? step.text : tool ? (subjectOf(tool) ?? null) : null,
    tool: tool?.name ?? null,
    activity: tool?.activity ?? null,
    failed: step.type === 'result' ? step.failed : null,
  };
}
