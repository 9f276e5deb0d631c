import { DEFAULT_PORT } from '../../http/port.ts';
import type { Definition } from './definition.ts';

export const SERVING_COMMANDS: readonly Definition[] = [
  {
    name: 'serve',
    describe: 'Serve a web page and an HTTP API, and print their link',
    options: {
      port: { value: 'N', describe: `Listen on this port, and not ${DEFAULT_PORT}. 0 picks a free one` },
      listen: { value: 'ADDRESS', describe: 'Listen on this address, and not 127.0.0.1. Nothing is encrypted' },
    },
    examples: [
      ['agentps serve', 'Print a link for the browser'],
      ['agentps serve --port 0 --json', 'For a script: any port, and the token as JSON'],
    ],
    load: () => import('../commands/serve.ts'),
  },
];
