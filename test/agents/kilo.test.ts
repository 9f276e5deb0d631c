import { expect } from 'vitest';
import { useDesk } from './support/desk.ts';
import { essentials } from './support/essentials.ts';
import { KILO } from './support/kilo.ts';

const desk = useDesk(KILO);

// Kilo takes some twenty seconds of a processor to start.
desk.eventually = (observe) => expect.poll(observe, { interval: 1000, timeout: 150_000 });

essentials(desk);
