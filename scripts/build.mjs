// Bundles the source into dist/. Unbundled, the same modules take four times as long to load.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const root = fileURLToPath(new URL('..', import.meta.url));
const { version } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));

function hashOfSource() {
  const hash = createHash('sha256');
  for (const folder of ['src', 'handlers']) {
    const names = readdirSync(join(root, folder), { recursive: true }).filter((name) => name.endsWith('.ts'));
    for (const name of names.sort()) hash.update(readFileSync(join(root, folder, name)));
  }
  return hash.digest('hex').slice(0, 16);
}

await build({
  absWorkingDir: root,
  entryPoints: { agentps: 'src/cli/main.ts', probe: 'src/system/probe-main.ts' },
  outdir: 'dist',
  outExtension: { '.js': '.cjs' },
  bundle: true,
  // CommonJS starts faster than a module, and turns each import() into a deferred require.
  format: 'cjs',
  supported: { 'dynamic-import': false },
  platform: 'node',
  target: 'node20',
  minifyWhitespace: true,
  minifySyntax: true,
  external: ['better-sqlite3'],
  alias: { 'string-width': './src/view/string-width.cjs' },
  define: {
    VERSION: JSON.stringify(version),
    BUILD_ID: JSON.stringify(hashOfSource()),
    'import.meta.url': 'bundleUrl',
  },
  banner: { js: "'use strict';const bundleUrl=require('node:url').pathToFileURL(__filename).href;" },
  logLevel: 'warning',
});
