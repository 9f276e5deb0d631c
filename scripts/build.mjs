// Bundles the source into dist/. Unbundled, the same modules take four times as long to load.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { build } from 'esbuild';
import { writeManPage } from './man.mjs';

const root = fileURLToPath(new URL('..', import.meta.url));
const { version } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));

function hashOfSource() {
  const hash = createHash('sha256').update(readFileSync(join(root, 'package.json')));
  for (const folder of ['src', 'handlers']) {
    const names = readdirSync(join(root, folder), { recursive: true }).filter((name) => name.endsWith('.ts'));
    for (const name of names.sort()) hash.update(readFileSync(join(root, folder, name)));
  }
  return hash.digest('hex').slice(0, 16);
}

const shared = {
  absWorkingDir: root,
  outdir: 'dist',
  bundle: true,
  // CommonJS starts faster than a module, and turns each import() into a deferred require.
  format: 'cjs',
  supported: { 'dynamic-import': false },
  platform: 'node',
  target: 'node20',
  minifyWhitespace: true,
  minifySyntax: true,
  legalComments: 'external',
  external: [
    'better-sqlite3',
    'terminal-kit',
    '@pydantic/genai-prices',
    'hono',
    '@hono/node-server',
    '@modelcontextprotocol/server',
    'zod',
    '@bokuweb/zstd-wasm',
  ],
  alias: { 'string-width': './src/view/string-width.cjs' },
  define: {
    VERSION: JSON.stringify(version),
    BUILD_ID: JSON.stringify(hashOfSource()),
    // yargs asks where it is, to look for translations that we do not use.
    'import.meta.url': '"file:///nonexistent/agentps/dist/agentps.js"',
  },
  logLevel: 'warning',
};

rmSync(join(root, 'dist'), { recursive: true, force: true });
await build({
  ...shared,
  entryPoints: { probe: 'src/system/probe-main.ts', 'index-worker': 'src/history/index/worker-main.ts' },
  outExtension: { '.js': '.cjs' },
});
await build({
  ...shared,
  entryPoints: { 'top-job': 'src/tui/job-main.ts' },
  outExtension: { '.js': '.cjs' },
  banner: { js: "'use strict';const importModule = (url) => import(url);" },
});
// bin/agentps.cjs calls this function.
await build({
  ...shared,
  entryPoints: { agentps: 'src/cli/main.ts' },
  banner: { js: "(function (require, __dirname, importModule) {'use strict';" },
  footer: { js: '})' },
});
await import('./build-page.mjs');

const source = readFileSync(join(root, 'dist/agentps.js'), 'utf8');
// V8 otherwise compiles a function only when it is first called. It accepts a copy only under the flags it was made with.
setFlagsFromString('--no-lazy');
const script = new Script(source);
setFlagsFromString('--lazy');
writeFileSync(join(root, 'dist/agentps.v8'), script.createCachedData());

await writeManPage(root, version);
