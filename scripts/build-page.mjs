// Builds the web page that `serve` sends, into dist/page/.
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

await build({
  absWorkingDir: fileURLToPath(new URL('../src/ui/http/page', import.meta.url)),
  entryPoints: [
    'index.html',
    'icon.svg',
    'count.svg',
    { in: 'main.tsx', out: 'page' },
    { in: 'styles/page.css', out: 'page' },
  ],
  loader: { '.html': 'copy', '.svg': 'copy' },
  outdir: '../../../../dist/page',
  bundle: true,
  minify: true,
  target: ['chrome116', 'firefox124', 'safari17.4'],
  logLevel: 'warning',
});
