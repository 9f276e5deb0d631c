// Preloaded into a program, this writes its peak memory and the bytes that it read to descriptor 3 as it exits.
const { readFileSync, writeSync } = require('node:fs');

if (require('node:worker_threads').isMainThread) {
  process.on('exit', () => {
    const peakMb = Number(/^VmHWM:\s+(\d+)/m.exec(readFileSync('/proc/self/status', 'utf8'))[1]) / 1024;
    const readMb = Number(/^rchar: (\d+)/m.exec(readFileSync('/proc/self/io', 'utf8'))[1]) / 2 ** 20;
    writeSync(3, JSON.stringify({ peakMb, readMb }));
  });
}
