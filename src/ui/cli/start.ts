// The program that the launcher runs.
import './surroundings.ts';
import { main } from './main.ts';
import { hasUsedStreams } from './output.ts';

void main(process.argv.slice(2)).then((status) => {
  process.exitCode ||= status;
  // With nothing left to write or wait for, Node would only collect garbage before it ended.
  if (!hasUsedStreams() && process.getActiveResourcesInfo().length === 0) process.exit();
});
