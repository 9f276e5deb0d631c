// Makes the folder for the scratch homes of one run of the unit tests, and removes it afterwards.
import { existsSync, mkdtempSync, rmSync, statfsSync } from 'node:fs';
import { tmpdir } from 'node:os';

const MEMORY = '/dev/shm';
const ROOM_NEEDED = 256 * 2 ** 20;

/** The tests mostly make and remove small files, which is far quicker in memory. A container may have little there. */
function hasRoomInMemory() {
  if (!existsSync(MEMORY)) return false;
  const { bavail, bsize } = statfsSync(MEMORY);
  return bavail * bsize > ROOM_NEEDED;
}

export default function setup(project) {
  const scratch = mkdtempSync(`${hasRoomInMemory() ? MEMORY : tmpdir()}/agentps-unit-`);
  project.provide('scratch', scratch);
  return () => rmSync(scratch, { recursive: true, force: true });
}
