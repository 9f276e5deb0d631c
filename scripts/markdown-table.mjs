/** The lines of a Markdown table, padded as the formatter would pad them. The first row is the heading. */
export function markdownTable([heading, ...body]) {
  const widths = heading.map((_, at) => Math.max(3, ...[heading, ...body].map((row) => row[at].length)));
  const rows = [heading, widths.map((width) => '-'.repeat(width)), ...body];
  return rows.map((row) => `| ${row.map((cell, at) => cell.padEnd(widths[at])).join(' | ')} |`);
}
