// For speed we look a model up once and do the sums ourselves. They must come out as the library's do.
import { calcPrice, findProvider } from '@pydantic/genai-prices';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { priceRequest } from '../../../src/storage/index/prices.ts';

const MODELS = ['anthropic', 'openai', 'google', 'deepseek', 'x-ai', 'moonshotai']
  .flatMap((providerId) => findProvider({ providerId }).models.map(({ id }) => id))
  .filter((id) => calcPrice({}, id));
const count = fc.oneof(fc.nat(2000), fc.nat(400_000), fc.constantFrom(0, 128_000, 200_000, 200_001, 272_000));

test('a request costs what genai-prices says', () => {
  const request = fc.record({
    model: fc.noBias(fc.constantFrom(...MODELS)),
    time: fc.noBias(fc.integer({ min: Date.UTC(2025, 0), max: Date.UTC(2027, 0) })),
    counts: fc.tuple(count, count, count, count, count),
  });
  const property = fc.property(request, ({ model, time, counts: [input, output, cacheRead, brief, hourly] }) => {
    const cacheWrite = brief + hourly;
    const usage = {
      input_tokens: input + cacheRead + cacheWrite,
      output_tokens: output,
      cache_read_tokens: cacheRead,
      cache_write_tokens: cacheWrite,
      cache_write_1h_tokens: hourly,
    };
    const { total_price } = calcPrice(usage, model, { timestamp: new Date(time) });
    expect(priceRequest(model, time, { input, output, cacheRead, cacheWrite }, hourly)).toBeCloseTo(total_price, 9);
  });
  fc.assert(property, { seed: 3, numRuns: 2000 });
});
