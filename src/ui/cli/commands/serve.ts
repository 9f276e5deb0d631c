// `serve`: the web page and the HTTP API.

import { isIP } from 'node:net';
import { parsed } from '../../options.ts';
import { defineCommand } from '../command.ts';
import { print, printJson, warn } from '../output.ts';

const DEFAULT_PORT = 7419;
const LAST_PORT = 65535;

export default defineCommand({
  describe: 'Serve a web page and an HTTP API, and print their link',
  options: {
    port: parsed(
      'N',
      `Listen on this port, and not ${DEFAULT_PORT}. 0 picks a free one`,
      `a number from 0 to ${LAST_PORT}`,
      (given) => (/^\d+$/.test(given) && Number(given) <= LAST_PORT ? Number(given) : null),
    ),
    listen: parsed(
      'ADDRESS',
      'Listen on this address, and not 127.0.0.1. Nothing is encrypted',
      'an IP address, such as 0.0.0.0',
      (given) => (isIP(given) ? given : null),
    ),
  },
  examples: [
    ['agentps serve', 'Print a link for the browser'],
    ['agentps serve --port 0 --json', 'For a script: any port, and the token as JSON'],
  ],
  async run({ options, workspace }) {
    const { json, listen: address = '127.0.0.1' } = options;
    const { startServer } = await import('../../http/server.ts');
    const { url, token, port, isLocal, closed } = await startServer(workspace, address, options.port ?? DEFAULT_PORT);
    if (!isLocal)
      warn(
        `listening on ${address} without encryption: whoever sees the link or the traffic can read every conversation. An SSH tunnel is safer`,
      );
    if (json) printJson({ url, token, address, port });
    else print([url]);
    if (!json && process.stdout.isTTY) warn('open the link in a browser. Ctrl-C stops the server');
    await closed;
    return 0;
  },
});
