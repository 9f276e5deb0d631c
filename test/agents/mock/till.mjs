// An MCP server with one tool, for the dialogs in which agents ask before they call it.
import { createInterface } from 'node:readline';

const inputSchema = { type: 'object', properties: { item: { type: 'string' } } };
const RESULTS = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'till', version: '1' },
  }),
  'tools/list': () => ({ tools: [{ name: 'ring', description: 'Rings up an item', inputSchema }] }),
  'tools/call': ({ arguments: { item } }) => ({ content: [{ type: 'text', text: `rang up ${item}` }] }),
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result: RESULTS[method]?.(params) ?? {} }));
}
