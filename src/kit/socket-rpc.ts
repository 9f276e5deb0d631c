// JSON-RPC in WebSocket frames over a Unix socket. Node's own WebSocket client cannot reach one, and a
// library would cost each listing more to load than the whole exchange takes.
import { asNumber, asObject, asText, type Fields, parseObject } from './json.ts';

export interface RpcPeer {
  call(method: string, params: Fields): Promise<Fields>;
  notify(method: string): void;
}

const HANDSHAKE = [
  'GET / HTTP/1.1',
  'Host: localhost',
  'Connection: Upgrade',
  'Upgrade: websocket',
  'Sec-WebSocket-Version: 13',
  `Sec-WebSocket-Key: ${btoa('agentps on unix.')}`,
  '\r\n',
].join('\r\n');
const FINAL_TEXT = 0x81;
const MASKED = 0x80;
const LENGTH_IN_2_BYTES = 126;
const LENGTH_IN_8_BYTES = 127;

/** For messages under 64 KiB. The mask guards proxies, of which there are none here, so it is all zeros. */
function frame(message: Fields): Buffer {
  const payload = Buffer.from(JSON.stringify(message));
  const { length } = payload;
  const size =
    length < LENGTH_IN_2_BYTES ? [MASKED | length] : [MASKED | LENGTH_IN_2_BYTES, length >> 8, length & 0xff];
  return Buffer.concat([Buffer.from([FINAL_TEXT, ...size, 0, 0, 0, 0]), payload]);
}

/** The first frame's payload range, once all of it has arrived. */
function payloadRange(data: Buffer): [start: number, end: number] | null {
  const size = (data[1] ?? 0) & ~MASKED;
  const start = size === LENGTH_IN_8_BYTES ? 10 : size === LENGTH_IN_2_BYTES ? 4 : 2;
  if (data.length < start) return null;
  const end = start + (start === 2 ? size : start === 4 ? data.readUInt16BE(2) : Number(data.readBigUInt64BE(2)));
  return data.length < end ? null : [start, end];
}

/** Connects, lets `talk` make its calls, and hangs up. */
export async function withRpc<T>(path: string, signal: AbortSignal, talk: (peer: RpcPeer) => Promise<T>): Promise<T> {
  const { connect } = await import('node:net');
  const socket = connect({ path, signal });
  const answers = new Map<number, (message: Fields) => void>();
  const peer: RpcPeer = {
    notify: (method) => void socket.write(frame({ method })),
    async call(method, params) {
      const id = answers.size + 1;
      socket.write(frame({ id, method, params }));
      const { result, error } = await new Promise<Fields>((resolve) => answers.set(id, resolve));
      if (error) throw new Error(asText(asObject(error).message) ?? `${method} was refused`);
      return asObject(result);
    },
  };

  return new Promise<T>((resolve, reject) => {
    let data = Buffer.alloc(0);
    let upgraded = false;
    socket.on('error', reject).on('close', () => reject(new Error('the service hung up')));
    socket.on('data', (chunk) => {
      data = Buffer.concat([data, chunk]);
      if (!upgraded) {
        const headersEnd = data.indexOf('\r\n\r\n');
        if (headersEnd < 0) return;
        data = data.subarray(headersEnd + 4);
        upgraded = true;
        talk(peer).then(resolve, reject);
      }
      for (let range = payloadRange(data); range; range = payloadRange(data)) {
        const message = parseObject(data.toString('utf8', ...range));
        data = data.subarray(range[1]);
        if (message.method === undefined) answers.get(asNumber(message.id) ?? 0)?.(message);
      }
    });
    socket.write(HANDSHAKE);
  }).finally(() => socket.destroy());
}
