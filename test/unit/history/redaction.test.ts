import { expect, test } from 'vitest';
import { redact } from '../../../src/model/redact.ts';

const TAIL = 'Zq7'.repeat(12);

test.for([
  ['password: swordfish', 'password: [redacted]'],
  ['password = swordfish\nuser = me', 'password = [redacted]\nuser = me'],
  ['password: swordfish, user: me', 'password: [redacted], user: me'],
  ['as admin (password: swordfish)', 'as admin (password: [redacted]'],
  ['password: swordfish; user: me', 'password: [redacted]; user: me'],
  ['Server=db;Password=swordfish;', 'Server=db;Password=[redacted];'],
  ['DB_PASSWORD=correct.horse.battery', 'DB_PASSWORD=[redacted]'],
  ['password=xK(9#pq2', 'password=[redacted]'],
  ['password=$ecr3t!x', 'password=[redacted]'],
  ['const secret = "open sesame";', 'const secret = [redacted];'],
  ['apiKey := "open sesame"', 'apiKey := [redacted]'],
  ['{"token": "sesame", "accessToken": "sesame"}', '{"token": [redacted], "accessToken": [redacted]}'],
  ['-d "{\\"password\\": \\"sesame\\"}"', '-d "{\\"password\\": [redacted]}"'],
  ['mysql --password sesame1 shop', 'mysql --password [redacted] shop'],
  ['postgres://me:sesame@db/shop', 'postgres://me:[redacted]@db/shop'],
  [`Authorization: Bearer ${TAIL}`, 'Authorization: Bearer [redacted]'],
  [`sk-${TAIL} ghp_${TAIL} eyJ${TAIL}.${TAIL}.${TAIL}`, '[redacted] [redacted] [redacted]'],
  [`-----BEGIN ${'PRIVATE'} KEY-----\n${TAIL}\n-----END PRIVATE KEY----- is it`, '[redacted] is it'],
])('%j is a secret', ([text, redacted]) => expect(redact(text)).toBe(redacted));

test.for([
  'password: string',
  'function logIn(password: string): void',
  'secret = getSecret()',
  'secret = load_secret(name)',
  'password: Optional[str] = None',
  'api_key = os.environ["API_KEY"]',
  'apiKey: process.env.API_KEY,',
  'self.password = self.hashed',
  'password = parsed.password',
  'secret = pair[:32]',
  'const secret = loaded;',
  '{ password: newPassword }',
  'password: userInput,\n',
  'export API_KEY=$OTHER_KEY',
  'DB_PASSWORD="$(cat file)"',
  'password: <your-password>',
  'if (password === expected)',
  'Unexpected token: identifier',
  'max_tokens = 100000',
  'the bearer of bad news',
])('%j is none', (text) => expect(redact(text)).toBe(text));
