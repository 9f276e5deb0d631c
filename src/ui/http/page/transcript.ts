// A session's conversation, read from its end backwards.
import { asObjects } from '../../../kit/json.ts';
import { get } from './api.ts';
import { button, element, fill, notice } from './dom.ts';
import { pathOf } from './session.ts';
import { type Block, blocksOf, drawBlock } from './steps.ts';

const LAST_MESSAGES = 30;
const EARLIER_STEPS = 200;

/** The end of a conversation, which grows at the top when asked and at the bottom as the session goes on. */
export class TranscriptView {
  private readonly blocks = element('div', 'blocks');
  private readonly trouble = element('div');
  private readonly earlier = Object.assign(
    button('Show earlier', () => void this.loadEarlier(), 'more'),
    { hidden: true },
  );
  readonly root = element(
    'section',
    'transcript',
    element(
      'div',
      'heading',
      element('h2', '', 'Conversation'),
      button('Go to the end', () => this.root.scrollIntoView(false)),
    ),
    this.earlier,
    this.blocks,
    this.trouble,
  );
  /** The number of the first step shown. */
  private first = 0;
  /** The last block may still grow, so it is read again with whatever follows it. */
  private last: { offset: number; drawn: HTMLElement } | null = null;

  constructor(private readonly selector: string) {}

  async refresh(): Promise<void> {
    const page = await this.read(this.last ? { offset: this.last.offset } : { tail: LAST_MESSAGES });
    if (!page) return;
    const drawn = page.blocks.map(drawBlock);
    const [before, again, end] = [this.last?.drawn, drawn[0], drawn.at(-1)];
    if (before instanceof HTMLDetailsElement && again instanceof HTMLDetailsElement) again.open = before.open;
    if (before) before.replaceWith(...drawn);
    else {
      this.blocks.replaceChildren(...drawn);
      this.beginAt(page.offset);
    }
    this.last = end ? { offset: page.offset + page.blocks.slice(0, -1).flat().length, drawn: end } : null;
  }

  private async loadEarlier(): Promise<void> {
    const offset = Math.max(0, this.first - EARLIER_STEPS);
    this.earlier.disabled = true;
    const page = await this.read({ offset, limit: this.first - offset });
    this.earlier.disabled = false;
    if (!page) return;
    this.blocks.prepend(...page.blocks.map(drawBlock));
    this.beginAt(offset);
  }

  private beginAt(offset: number): void {
    this.first = offset;
    this.earlier.hidden = offset === 0;
  }

  private async read(query: Record<string, number>): Promise<{ offset: number; blocks: Block[] } | null> {
    try {
      const { body, headers } = await get(`${pathOf(this.selector)}/transcript`, query);
      fill(this.trouble);
      return { offset: Number(headers.get('Agentps-Offset')), blocks: blocksOf(asObjects(body)) };
    } catch (error) {
      fill(this.trouble, notice(error));
      return null;
    }
  }
}
