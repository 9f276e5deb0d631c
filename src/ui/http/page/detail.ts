// The page of one session.
import { asObject, asObjects, asText, type Fields } from '../../../kit/json.ts';
import { get, put } from './api.ts';
import { button, element, fill, notice, quiet } from './dom.ts';
import { badge, dateOf, type PageSession, pathOf, sessionOf } from './session.ts';
import { summaryOf } from './summary.ts';
import { TranscriptView } from './transcript.ts';

export class SessionDetail {
  private readonly heading = element('div', 'heading');
  private readonly state = element('p', 'state');
  private readonly trouble = element('div');
  private readonly summary = element('div', 'summary', quiet('Loading…'));
  readonly root = element('div', 'view', this.heading, this.state, this.trouble, this.summary);
  private readonly transcript: TranscriptView;
  private stamp = '';
  private isNaming = false;

  /** `onRenamed` refreshes the whole page, this view included. */
  constructor(
    private readonly selector: string,
    private readonly onRenamed: () => void,
  ) {
    this.transcript = new TranscriptView(selector);
  }

  /** The detail takes a pass over the whole conversation, so the row is asked first whether anything is new. */
  async refresh(): Promise<void> {
    try {
      const rows = await get('sessions', { selector: this.selector }).catch(() => null);
      const stamp = JSON.stringify(asObjects(rows?.body).map(sessionOf));
      if (rows && stamp === this.stamp) return;
      const { body, problems } = await get(pathOf(this.selector));
      await this.draw(asObject(body));
      fill(this.trouble, ...problems.map(notice));
      this.stamp = stamp;
    } catch (error) {
      this.stamp = '';
      fill(this.trouble, notice(error));
      fill(this.summary);
    }
  }

  private async draw(detail: Fields): Promise<void> {
    const session = sessionOf(detail);
    const { status, agent, lastUsed } = session;
    const waitingFor = asText(detail.waiting_for);
    if (!this.isNaming) this.drawHeading(session);
    fill(
      this.state,
      status && badge(status, waitingFor && `waiting for ${waitingFor}`),
      element('span', 'agent', agent),
      lastUsed !== undefined && element('span', '', dateOf(lastUsed)),
    );
    fill(this.summary, ...summaryOf(detail));
    if (detail.last_messages === null) return;
    await this.transcript.refresh();
    if (!this.root.contains(this.transcript.root)) this.root.append(this.transcript.root);
  }

  private drawHeading(session: PageSession): void {
    this.isNaming = false;
    fill(
      this.heading,
      element('h1', '', session.title),
      session.id && button('Rename', () => this.askForName(session)),
    );
  }

  private askForName(session: PageSession): void {
    const input = element('input');
    Object.assign(input, { value: session.title, ariaLabel: 'Name', placeholder: 'Empty gives its own title back' });
    const close = (): void => {
      this.drawHeading(session);
      this.heading.querySelector('button')?.focus();
      this.stamp = '';
    };
    const save = async (): Promise<void> => {
      await put(`${pathOf(this.selector)}/name`, { name: input.value });
      close();
      this.onRenamed();
    };
    const form = element('form', '', input, element('button', 'primary', 'Save'), button('Cancel', close));
    form.addEventListener('keydown', ({ key }) => key === 'Escape' && close());
    form.addEventListener('submit', (event) => {
      event.preventDefault();
      save().catch((error: unknown) => fill(this.trouble, notice(error)));
    });
    this.isNaming = true;
    fill(this.heading, form);
    input.focus();
    input.select();
  }
}
