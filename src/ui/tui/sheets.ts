// The dialogs that fill the screen: help, a plan, a report, a long question and the choice of an agent.

import { memo } from '../../model/collections.ts';
import { abbreviateHome } from '../../model/paths.ts';
import type { Plan } from '../../model/plan.ts';
import { printable } from '../../model/text.ts';
import { nameOf } from '../../model/view.ts';
import { countTargets, planLines, refusalText } from '../../view/plans.ts';
import { wrap } from '../../view/width.ts';
import { askedLines } from './detail.ts';
import { type Binding, KEYS, keyNames } from './keys.ts';
import type { Dialog, ViewSettings, ViewState } from './state.ts';

/** Both are safe to print. */
export interface Sheet {
  title: string;
  lines: readonly string[];
}

const KEY_WIDTH = 12;

function helpLines({ theme: { paint } }: ViewSettings): string[] {
  const section = (title: string, belongs: (contexts: Binding['contexts']) => boolean): string[] => [
    '',
    paint.bold(title),
    ...KEYS.filter(({ help, contexts }) => help && belongs(contexts)).map(
      ({ keys, help }) => `  ${paint.cyan(keyNames(keys).join(' ').padEnd(KEY_WIDTH))}${help}`,
    ),
  ];
  return [
    ...section('In the table', (contexts) => contexts.includes('table') && !contexts.includes('viewer')),
    ...section('In a conversation', (contexts) => contexts.includes('viewer') && !contexts.includes('table')),
    ...section('In both', (contexts) => contexts.includes('viewer') && contexts.includes('table')),
  ].slice(1);
}

export function complaintsOf({ skipped, failed, problems }: Plan): string[] {
  return [
    ...problems.map(({ agent, message }) => (agent ? `${agent}: ${message}` : message)),
    ...skipped.map((refusal) => refusalText(refusal, 'skipped')),
    ...failed.map((refusal) => refusalText(refusal, 'failed')),
  ];
}

const sheetFor = memo((dialog: Dialog, width: number, settings: ViewSettings): Sheet | null => {
  const { theme, home } = settings;
  const complaints = (plan: Plan): string[] => complaintsOf(plan).flatMap((text) => wrap(printable(text), width));
  switch (dialog.kind) {
    case 'help':
      return { title: 'Keys', lines: helpLines(settings) };
    case 'report':
      return { title: printable(dialog.title), lines: ['', ...complaints(dialog.outcome)] };
    case 'plan': {
      const { action, plan } = dialog.proposal;
      const count = countTargets(plan.planned);
      return {
        title: action === 'stop' ? `Stop ${count}?` : `Move ${count} to the trash?`,
        lines: ['', ...planLines(plan.planned, home, { width, theme }), '', ...complaints(plan)],
      };
    }
    case 'question': {
      const [title = '', ...lines] = askedLines(dialog.row, width, settings);
      return { title, lines };
    }
    case 'choice':
      return {
        title: printable(
          'startIn' in dialog.use
            ? `Start which agent in ${abbreviateHome(dialog.use.startIn, home)}?`
            : `Hand ${dialog.use.handOff.map(nameOf).join(', ')} off to which agent?`,
        ),
        lines: dialog.agents.map(({ name }, at) =>
          at === dialog.at ? theme.paint.inverse(`> ${name} `) : `  ${name}`,
        ),
      };
    default:
      return null;
  }
});

export function sheetOf({ dialog, size, settings }: ViewState): Sheet | null {
  return dialog && sheetFor(dialog, size.columns, settings);
}
