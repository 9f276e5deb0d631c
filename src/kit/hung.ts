// A store or a project can be anywhere, and one call stuck on a dead mount would keep agentps from ever exiting.
import { SECOND } from '../model/time.ts';

const PATIENCE = 1.5 * SECOND;

/**
 * Opens all the files at once, and prints the number of each that has answered, whether it is there or not.
 * When its input ends, the shell ends itself and any that are stuck: it has a process group of its own.
 */
const PROBE = `n=0
for file do { true <"$file"; echo $n; } & n=$((n + 1)); done
echo started; read -r line; kill -KILL 0`;

/** The files among these that would hang whoever opened them. */
export async function findHung(files: readonly string[]): Promise<Set<string>> {
  if (files.length === 0) return new Set();
  const { spawn } = await import('node:child_process');
  const probe = spawn('/bin/sh', ['-c', PROBE, 'sh', ...files], { detached: true, stdio: ['pipe', 'pipe', 'ignore'] });
  let output = '';
  let deadline: NodeJS.Timeout | undefined;
  const unanswered = (): string[] => {
    const answered = new Set(output.split('\n').slice(0, -1));
    return files.filter((_, at) => !answered.has(`${at}`));
  };

  try {
    await new Promise<void>((resolve, reject) => {
      probe.on('error', reject).on('close', () => resolve());
      probe.stdout.on('data', (chunk) => {
        output += chunk;
        if (unanswered().length === 0) resolve();
        // After a busy spell, answers that came in time may still be waiting to be read.
        else if (output.includes('started')) deadline ??= setTimeout(() => setImmediate(resolve), PATIENCE);
      });
    });
    return new Set(unanswered());
  } finally {
    clearTimeout(deadline);
    probe.stdin.destroy();
    probe.stdout.destroy();
    probe.unref();
  }
}
