// `serve`: the web page and the HTTP API.

import { isIP } from 'node:net';
import { openWorkspace } from '../../../config/workspace.ts';
import { UsageError } from '../../../model/errors.ts';
import { themeFor } from '../../../view/theme.ts';
import { flag, parsed, text } from '../../options.ts';
import { absolutePath } from '../../selection.ts';
import { defineCommand } from '../command.ts';
import { print, printJson, warn } from '../output.ts';

const DEFAULT_PORT = 7419;
const LAST_PORT = 65535;

/** The page names its files and routes relative to itself, so its path must end in a slash. */
function parsePublicUrl(given: string): URL | null {
  const url = /^https?:\/\/[^?#@]+$/i.test(given) && URL.canParse(given) ? new URL(given) : null;
  return url && new URL(url.href.replace(/\/?$/, '/'));
}

/** Light on dark, whatever the terminal's own colours are, since the blocks are the code's light parts. */
async function qrLines(url: string): Promise<string[]> {
  const { renderUnicodeCompact } = await import('uqr');
  const { paint } = themeFor(process.stdout.isTTY);
  return renderUnicodeCompact(url, { border: 2 })
    .split('\n')
    .map((line) => paint.whiteBright.bgBlack(line));
}

export default defineCommand({
  describe: 'Serve a web page and an HTTP API, and print their link',
  options: {
    control: flag('Let the page answer questions and send prompts'),
    port: parsed(
      'N',
      `Listen on this port. The default is ${DEFAULT_PORT}, and 0 picks a free one`,
      `a number from 0 to ${LAST_PORT}`,
      (given) => (/^\d+$/.test(given) && Number(given) <= LAST_PORT ? Number(given) : null),
    ),
    listen: parsed(
      'ADDRESS',
      'Listen on this address. The default is 127.0.0.1',
      'an IP address, such as 0.0.0.0',
      (given) => (isIP(given) ? given : null),
    ),
    'public-url': parsed(
      'URL',
      "A proxy's address for the page. The link is then also a QR code",
      'an address such as https://devbox.example',
      parsePublicUrl,
    ),
    cert: text('FILE', 'Serve HTTPS with this certificate'),
    key: text('FILE', "The certificate's private key"),
    'token-file': text('FILE', 'Keep the token here, so that the link outlasts a restart'),
  },
  examples: [
    ['agentps serve', 'Print a link for the browser'],
    ['agentps serve --control --public-url https://devbox.example', 'Answer from a phone, through a proxy'],
    ['agentps serve --port 0 --json', 'For a script: any port, and the token as JSON'],
  ],
  async run({ options, workspace }) {
    const { json, control, listen: address = '127.0.0.1', 'public-url': publicUrl } = options;
    const [cert, key, tokenFile] = [options.cert, options.key, options['token-file']].map(
      (path) => path && absolutePath(path, workspace),
    );
    if (!cert !== !key) throw new UsageError('--cert and --key go together: give both');
    const [{ startServer }, { SharedReader }] = await Promise.all([
      import('../../http/server.ts'),
      import('../../../queries/shared-reader.ts'),
    ]);
    const reader = new SharedReader(workspace, () => openWorkspace(options.config));
    const { url, token, port, exposedAt, closed } = await startServer(reader, {
      address,
      port: options.port ?? DEFAULT_PORT,
      control,
      tls: cert && key ? { cert, key } : undefined,
      publicUrl,
      tokenFile,
      log: warn,
    });
    if (exposedAt)
      warn(
        `listening on ${exposedAt} without encryption: whoever sees the link or the traffic can read every conversation. An SSH tunnel is safer`,
      );
    if (json) printJson({ url, token, address, port });
    else print([url, ...(publicUrl ? await qrLines(url) : [])]);
    if (!json && process.stdout.isTTY) {
      if (control) warn('whoever has the link can run commands here, through your agents');
      warn('open the link in a browser. Ctrl-C stops the server');
    }
    await closed;
    return 0;
  },
});
