// Draws what `tmux capture-pane -e -N` prints as an SVG picture.
import { eastAsianWidth } from 'get-east-asian-width';

const [CELL, LINE, MARGIN] = [8.4, 19, 14];
const SCHEMES = {
  dark: { paper: '#1c1f26', ink: '#d5d9e0', 31: '#f0717a', 32: '#8fcb7b', 34: '#6cb0f0', 36: '#5cc2cf' },
  light: { paper: '#ffffff', ink: '#24292f', 31: '#cd3131', 32: '#1a7f37', 34: '#0451a5', 36: '#0b7f96' },
};
const PLAIN = { bold: false, dim: false, inverse: false, colour: 'ink' };
const CODES = {
  0: PLAIN,
  1: { bold: true },
  2: { dim: true },
  7: { inverse: true },
  22: { bold: false, dim: false },
  27: { inverse: false },
  39: { colour: 'ink' },
};
// biome-ignore lint/suspicious/noControlCharactersInRegex: it reads a terminal's colours
const STYLE = /\x1b\[([\d;]*)m/;

const xOf = (column) => (MARGIN + column * CELL).toFixed(1);
const cellsOf = (text) => [...text].reduce((cells, char) => cells + eastAsianWidth(char.codePointAt(0)), 0);

function drawRun(text, column, y, { bold, dim, inverse, colour }, scheme) {
  const width = (cellsOf(text) * CELL).toFixed(1);
  const band = `<rect x="${xOf(column)}" y="${y}" width="${width}" height="${LINE}" fill="${scheme[colour]}" shape-rendering="crispEdges"/>`;
  const look = `fill="${scheme[inverse ? 'paper' : colour]}"${bold ? ' font-weight="bold"' : ''}${dim ? ' opacity=".6"' : ''}`;
  // Each word is placed by itself, so that the columns hold in whichever font the reader has.
  const words = Array.from(text.matchAll(/[!-~]+|\S/gu), ({ 0: word, index }) => {
    const escaped = word.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
    return `<tspan x="${xOf(column + cellsOf(text.slice(0, index)))}">${escaped}</tspan>`;
  });
  return (inverse ? band : '') + (words.length > 0 ? `<text y="${y + 14}" ${look}>${words.join('')}</text>` : '');
}

export function screenSvg(capture, columns, schemeName) {
  const scheme = SCHEMES[schemeName];
  const lines = capture.trimEnd().split('\n');
  let style = PLAIN;
  const drawn = lines.map((line, row) => {
    let column = 0;
    const runs = line.split(STYLE).map((part, at) => {
      if (at % 2 === 1) {
        for (const code of part.split(';'))
          style = { ...style, ...(code in scheme ? { colour: code } : CODES[Number(code)]) };
        return '';
      }
      column += cellsOf(part);
      return part && drawRun(part, column - cellsOf(part), MARGIN + row * LINE, style, scheme);
    });
    return runs.join('');
  });
  const size = `width="${Math.ceil(columns * CELL) + 2 * MARGIN}" height="${lines.length * LINE + 2 * MARGIN}"`;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="'DejaVu Sans Mono', Menlo, monospace" font-size="14">`,
    '<title>agentps top, over made-up sessions</title>',
    `<rect ${size} rx="8" fill="${scheme.paper}"/>`,
    ...drawn.filter(Boolean),
    '</svg>\n',
  ].join('\n');
}
