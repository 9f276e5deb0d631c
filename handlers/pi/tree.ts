// A pi transcript is a tree. /tree goes on from any entry, and the branch that it leaves stays in the file.
import { asText, type Fields, withLines } from '../../src/kit/index.ts';
import { messageOf, typedPrompt } from './records.ts';

interface Entry {
  parent?: Entry;
  offset: number;
  isPrompt: boolean;
}

export interface Jump {
  /** How many prompts are left behind. */
  withdrawn: number;
  /** The records of an earlier branch that are taken up again, in order. */
  regained: Fields[];
}

/** Reads the file only once there is a jump in it, which most have not. */
export class Tree {
  private readonly entries = new Map<unknown, Entry>();
  private readTo = 0;

  constructor(private readonly path: string) {}

  /** What changes when the entry at `offset` follows `to` and not `from`. */
  jump(from: unknown, to: unknown, offset: number): Jump {
    this.readUpTo(offset);
    // A parent that was lost with a damaged line is no sign of a jump.
    if (to !== null && !this.entries.has(to)) return { withdrawn: 0, regained: [] };
    const [left, joined] = [this.chainOf(from), this.chainOf(to)];
    const regained = [...joined].filter((entry) => !left.has(entry)).reverse();
    return {
      withdrawn: [...left].filter((entry) => entry.isPrompt && !joined.has(entry)).length,
      regained: withLines(this.path, (file) =>
        regained.flatMap(({ offset }) => Array.from(file.head(offset + 1, offset), (line) => line.record() ?? {})),
      ),
    };
  }

  private chainOf(id: unknown): Set<Entry> {
    const chain = new Set<Entry>();
    for (let entry = this.entries.get(id); entry; entry = entry.parent) chain.add(entry);
    return chain;
  }

  private readUpTo(offset: number): void {
    withLines(this.path, (file) => {
      for (const line of file.head(offset, this.readTo)) {
        const record = line.record();
        if (!asText(record?.id)) continue;
        const isPrompt = typedPrompt(messageOf(record)) !== undefined;
        this.entries.set(record?.id, { parent: this.entries.get(record?.parentId), offset: line.offset, isPrompt });
      }
    });
    this.readTo = offset;
  }
}
