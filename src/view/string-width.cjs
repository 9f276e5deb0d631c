// Stands in for the string-width package, which yargs and cli-table3 bring in three versions that take 56 ms to load.
const { stripVTControlCharacters } = require('node:util');
const { widthOf } = require('./width.ts');

module.exports = (text) => widthOf(text.includes('\x1b') ? stripVTControlCharacters(text) : text);
