// Bundles the source into dist/. Unbundled, the same modules take four times as long to load.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { writeManPage } from './man.mjs';

const root = fileURLToPath(new URL('..', import.meta.url));
const { version, dependencies } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));

function hashOfSource() {
  const hash = createHash('sha256').update(readFileSync(join(root, 'package.json')));
  for (const folder of ['src', 'handlers']) {
    const names = readdirSync(join(root, folder), { recursive: true }).filter((name) => name.endsWith('.ts'));
    for (const name of names.sort()) hash.update(readFileSync(join(root, folder, name)));
  }
  return hash.digest('hex').slice(0, 16);
}

const lightYargs = {
  name: 'light-yargs',
  setup({ onResolve }) {
    const path = join(root, 'src/ui/cli/yargs-modules.cjs');
    onResolve({ filter: /^(assert|node:module)$/ }, ({ importer }) => (importer.includes('/yargs') ? { path } : null));
  },
};

const shared = {
  absWorkingDir: root,
  outdir: 'dist',
  bundle: true,
  // CommonJS starts faster than a module, and turns each import() into a deferred require.
  format: 'cjs',
  supported: { 'dynamic-import': false },
  platform: 'node',
  target: 'node20',
  minify: true,
  legalComments: 'external',
  external: [
    'better-sqlite3',
    'terminal-kit',
    '@pydantic/genai-prices',
    'markdown-it',
    'hono',
    '@hono/node-server',
    '@modelcontextprotocol/server',
    'zod',
    '@bokuweb/zstd-wasm',
  ],
  alias: {
    'string-width': './src/view/string-width.cjs',
    // By its path it is bundled, while the whole of zod, which only MCP needs, stays outside.
    'zod/mini': fileURLToPath(import.meta.resolve('zod/mini')),
  },
  define: {
    VERSION: JSON.stringify(version),
    PRICES_VERSION: JSON.stringify(dependencies['@pydantic/genai-prices']),
    BUILD_ID: JSON.stringify(hashOfSource()),
    // yargs asks where it is, to look for translations that we do not use.
    'import.meta.url': '"file:///nonexistent/agentps/dist/agentps.js"',
    // It also asks for the width as it loads, which would set up the stream. We tell it the width when it is needed.
    'process.stdout.columns': 'undefined',
  },
  plugins: [lightYargs],
  logLevel: 'warning',
};

rmSync(join(root, 'dist'), { recursive: true, force: true });
await build({
  ...shared,
  entryPoints: { 'index-worker': 'src/storage/index/worker-main.ts' },
  outExtension: { '.js': '.cjs' },
});
await build({
  ...shared,
  entryPoints: { 'top-job': 'src/ui/tui/job-main.ts' },
  outExtension: { '.js': '.cjs' },
  banner: { js: "'use strict';const importModule = (url) => import(url);" },
});
// bin/agentps.cjs calls this function.
await build({
  ...shared,
  entryPoints: { agentps: 'src/ui/cli/start.ts' },
  banner: { js: "(function (require, __dirname, importModule) {'use strict';" },
  footer: { js: '})' },
  // For AGENTPS_DEBUG. Short lines keep the escapes below from shifting the columns.
  sourcemap: 'external',
  sourcesContent: false,
  lineLimit: 200,
});
await import('./build-page.mjs');

// Text that is all ASCII needs no decoding, and takes half the memory.
const bundle = join(root, 'dist/agentps.js');
const escaped = (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;
// The launcher names its compiled copies after this.
const lastLine = `//${createHash('sha256').update(readFileSync(bundle)).digest('hex').slice(0, 16)}\n`;
writeFileSync(bundle, readFileSync(bundle, 'utf8').replace(/[\u0080-\uffff]/g, escaped) + lastLine);
execFileSync(process.execPath, [join(root, 'scripts/code-cache.cjs'), join(root, 'dist')]);

await writeManPage(root, version);
