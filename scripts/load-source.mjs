import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

/** Imports a TypeScript module of this project, which Node 20 cannot do by itself. */
export async function loadSource(path, external = []) {
  const { outputFiles } = await build({
    absWorkingDir: fileURLToPath(new URL('..', import.meta.url)),
    entryPoints: [path],
    bundle: true,
    format: 'esm',
    platform: 'node',
    external,
    write: false,
  });
  return import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
}
