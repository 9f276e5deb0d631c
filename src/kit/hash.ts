import type { Hash } from 'node:crypto';

/** node:crypto takes a fifth of a `node -e 0` to load, and most commands hash nothing. */
export function newHash(algorithm = 'sha256'): Hash {
  const { createHash }: typeof import('node:crypto') = require('node:crypto');
  return createHash(algorithm);
}
