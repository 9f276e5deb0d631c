import { describe, expect } from 'vitest';
import { useDesk } from './support/desk.ts';
import { KILO } from './support/kilo.ts';
import { KIMI } from './support/kimi.ts';
import { OPENCODE } from './support/opencode.ts';
import { startsAndRevives } from './support/starting.ts';

describe('opencode 1', () => startsAndRevives(useDesk({ ...OPENCODE, packages: ['opencode-ai@1.19.5'] })));
describe('opencode 2', () => startsAndRevives(useDesk({ ...OPENCODE, packages: ['@opencode/cli@2.2.5'] })));
describe('kimi', () => startsAndRevives(useDesk({ ...KIMI, takesPrompt: false })));

describe('kilo', () => {
  const desk = useDesk(KILO);
  // Kilo takes some twenty seconds of a processor to start.
  desk.eventually = (observe) => expect.poll(observe, { interval: 1000, timeout: 150_000 });
  startsAndRevives(desk);
});
