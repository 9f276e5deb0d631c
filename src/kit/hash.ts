// Makes a hash, and loads node:crypto only then: that takes a fifth of Node's own start, and most commands hash nothing.
import type { Hash } from 'node:crypto';

export function newHash(algorithm = 'sha256'): Hash {
  const { createHash }: typeof import('node:crypto') = require('node:crypto');
  return createHash(algorithm);
}
