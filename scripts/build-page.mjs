// Builds the web page that `serve` sends, into dist/page/.
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

await build({
  absWorkingDir: fileURLToPath(new URL('../src/ui/http/page', import.meta.url)),
  entryPoints: [
    'index.html',
    'icon.svg',
    'count.svg',
    { in: 'main.ts', out: 'page' },
    { in: 'styles/page.css', out: 'page' },
  ],
  loader: { '.html': 'copy', '.svg': 'copy' },
  outdir: '../../../../dist/page',
  bundle: true,
  minify: true,
  target: ['chrome111', 'firefox115', 'safari16.4'],
  logLevel: 'warning',
});
