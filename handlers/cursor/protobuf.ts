// Reads fields of a protobuf message without its schema, which Cursor does not publish.
const VARINT = 0;
const LENGTH_DELIMITED = 2;
const FIXED_SIZES: Readonly<Record<number, number>> = { 1: 8, 5: 4 };

/** The values of one length-delimited field of a protobuf message. */
export function fieldValues(data: Buffer, field: number): Buffer[] {
  return valuesOf(data, field).filter((value) => typeof value !== 'number');
}

export function fieldNumber(data: Buffer, field: number): number | undefined {
  return valuesOf(data, field).findLast((value) => typeof value === 'number');
}

/** Reads as far as the message makes sense. */
function valuesOf(data: Buffer, field: number): (Buffer | number)[] {
  const values: (Buffer | number)[] = [];
  let at = 0;
  const varint = (): number => {
    let value = 0;
    for (let scale = 1; at < data.length; scale *= 128) {
      const byte = data[at++] ?? 0;
      value += (byte & 0x7f) * scale;
      if (byte < 0x80) break;
    }
    return value;
  };
  while (at < data.length) {
    const tag = varint();
    const type = tag % 8;
    const number = type === VARINT || type === LENGTH_DELIMITED ? varint() : FIXED_SIZES[type];
    if (number === undefined) break;
    if (tag === field * 8 + VARINT) values.push(number);
    if (type === VARINT) continue;
    if (tag === field * 8 + LENGTH_DELIMITED) values.push(data.subarray(at, at + number));
    at += number;
  }
  return values;
}
