// The text of a running session's pane.
import { labelOf, type Row } from '../inventory/row.ts';
import { sightOf } from '../inventory/screen/sight.ts';
import { Failure } from '../model/errors.ts';
import { textOf } from '../model/screen.ts';
import { cleanText } from '../model/text.ts';
import { platform } from '../platform/index.ts';

/** Redacted, and without the blank lines at its end. With `aboveInput`, it ends before the agent's input box. */
export async function screenOf(row: Row, { aboveInput = false } = {}): Promise<string[]> {
  const { live } = row;
  if (!live) throw new Failure(`${labelOf(row)} is not running: "agentps show --transcript" has its conversation`);
  if (!live.pane) throw new Failure(`${labelOf(row)} has no tmux pane of its own, and so no screen to read`);
  if (!live.isShown) throw new Failure(`${labelOf(row)} is not the session that its pane shows`);
  const view = (await platform.viewPanes([live.pane])).get(live.pane);
  if (!view) throw new Failure(`tmux no longer shows the pane of ${labelOf(row)}`);
  const { terminal } = row.instance.handler;
  const end = aboveInput && terminal ? sightOf(view.screen, terminal).input?.top : undefined;
  return cleanText(textOf(view.screen).slice(0, end).join('\n')).split('\n');
}
