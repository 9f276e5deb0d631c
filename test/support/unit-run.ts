// Makes the folder for the scratch homes of one run of the unit tests, and removes it afterwards.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';

export default function setup(project) {
  const scratch = mkdtempSync(`${tmpdir()}/agentps-unit-`);
  project.provide('scratch', scratch);
  return () => rmSync(scratch, { recursive: true, force: true });
}
