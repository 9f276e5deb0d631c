// Replaces secrets in text with a mark. It goes by patterns, so it can miss some.

const MARK = '[redacted]';

interface SecretKind {
  /** A literal that every match contains, as a pattern. Text without any hint is not searched further. */
  hint: string;
  pattern: RegExp;
  /** What stays of the match, such as the name of the setting. */
  keep?: string;
}

const PRIVATE_KEY: SecretKind = {
  hint: 'PRIVATE KEY',
  pattern: /-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----[\s\S]*?(?:-----END [A-Z ]{0,50}-----|$)/g,
};

// No pattern has a repeat that can be entered twice from one position, so time stays linear. None is written
// x{16,} either, which in V8 takes stack for each character that it matches.
const SECRETS: readonly SecretKind[] = [
  PRIVATE_KEY,
  { hint: 'eyJ', pattern: /(?<![\w-])eyJ[\w-]{6}[\w-]*\.[\w-]{6}[\w-]*\.[\w-]*/g },
  { hint: 'sk-|xai-', pattern: /(?<![\w-])(?:sk|xai)-[\w-]{16}[\w-]*/g },
  { hint: 'k_live_|k_test_', pattern: /\b[sr]k_(?:live|test)_\w{12}\w*/g },
  { hint: 'gh[pousr]_|github_pat_', pattern: /\b(?:gh[pousr]_|github_pat_)\w{20}\w*/g },
  { hint: 'glpat-|xox[abeprs]-', pattern: /(?<![\w-])(?:glpat-|xox[abeprs]-)[\w-]{10}[\w-]*/g },
  { hint: 'npm_|hf_|gsk_', pattern: /\b(?:npm|hf|gsk)_[A-Za-z0-9]{30}[A-Za-z0-9]*/g },
  { hint: 'AKIA|ASIA', pattern: /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/g },
  { hint: 'AIza|ya29\\.', pattern: /(?<![\w-])(?:AIza|ya29\.)[\w-]{30}[\w-]*/g },
  {
    hint: 'bearer',
    pattern: /\b(bearer[ \t]{1,4})(?=[a-z]{0,19}[\d._~+/=-]|[a-z]{20})[\w.~+/=-]{8}[\w.~+/=-]*/gi,
    keep: '$1',
  },
  {
    hint: 'authorization',
    pattern: /\b(authorization["']?:[ "']{0,3}(?:basic|token) )[\w+/=-]{8}[\w+/=-]*/gi,
    keep: '$1',
  },
  { hint: '://', pattern: /(:\/\/[^\s:/@]{0,100}:)[^\s/@]{1,200}(?=@)/g, keep: '$1' },
];

const SECRET_NAME =
  /password|passwd|passphrase|secret|(?:api|access|secret|private)[_-]?key|(?:[_-]|access|auth|refresh)token|db_pass/;
/** A setting's name with its sign, and then its value. A bare "token:" is mostly a parser's complaint. */
const SETTING = new RegExp(
  `((?:(?:${SECRET_NAME.source})\\\\?["']?|token\\\\?["'])[ \\t]{0,4}(?::=|=>|[:=])[ \\t]{0,4}|\\btoken=|--(?:password|token|api-key) )` +
    `(\\\\?"[^"\\n]{4,200}"|'[^'\\n]{4,200}'|[^\\s"',;&]{6}[^\\s"',;&]*)`,
  'gi',
);

/** Values that only say what kind of thing the secret is, or where it comes from. */
const CODE = [
  /^(?:string|number|boolean|undefined|unknown|required|optional|SecretStr)(?:\[\])?[^\w]{0,3}$/i,
  // A call, an index or a generic type.
  /^[a-z_][\w.]*[(<[](?:[a-z_.$]*(?:[()<>[\]][a-z_.()<>[\]?!:]*)?)$/i,
  /^(?:process|import|os|env|self|this|config|settings|options|args|req|request|var)\.[a-z_][\w.]*\W{0,3}$/i,
  /^[a-z_]+(?:\.\w*(?:password|secret|token|key)|\[[\d:]+\])\)?$/i,
  // A variable of a shell or a template, or a gap for the reader to fill.
  /^["']?(?:\$[A-Z_][A-Z_\d]*|\$\{[\w.]+\}|\$\(.*|\$?\{\{.*|<[\w -]+>)["'`)}]?$/,
];
/** A word that ends a statement, or a name of several words that ends an argument or a field. */
const NAME_IN_CODE = /^(?:[A-Za-z_.]+;(?:\n|$)|[A-Za-z][a-z]*[A-Z_.][A-Za-z_.]*(?:[);]|,\n| \}))/;

const LONGEST_CODE = 1000;

/** A plain word may be a password, unless it is punctuated as code. `Password=word;` is a connection string. */
function isCode(name: string, value: string, after: string): boolean {
  if (value.length > LONGEST_CODE) return false;
  return CODE.some((pattern) => pattern.test(value)) || (!/\w=$/.test(name) && NAME_IN_CODE.test(value + after));
}

function redactSettings(text: string): string {
  return text.replace(SETTING, (setting, name: string, value: string, at: number) => {
    const end = at + setting.length;
    return isCode(name, value, text.slice(end, end + 2)) ? setting : name + MARK;
  });
}

const ANY_HINT = new RegExp([...SECRETS.map(({ hint }) => hint), SECRET_NAME.source, 'token'].join('|'), 'i');

const redactByShape = (text: string): string =>
  SECRETS.reduce((result, { pattern, keep = '' }) => result.replace(pattern, keep + MARK), text);

/** Replaces keys, bearer tokens, JWTs, passwords and private keys with a mark. */
export function redact(text: string): string {
  return ANY_HINT.test(text) ? redactSettings(redactByShape(text)) : text;
}

/** For a name that the user chose. A plain word after "password:" is taken to be a word there. */
export function redactName(text: string): string {
  return ANY_HINT.test(text) ? redactLiterals(redactByShape(text)) : text;
}

/** A value of these characters is one word to a shell, and no path or option. */
const LITERAL = /^(?![/.~-])[\w+/=.~@%:,!^#-]+$/;
/** A word that stands by itself may be a path or a command, unless it is this unlike one. */
const RANDOM_WORD = /^(?=\D*\d)(?:[^/.]{8}[^/.]*|[^/]{20}[^/]*)$/;

const canHide = (before: string, value: string): boolean =>
  LITERAL.test(value) && (!/\s$/.test(before) || RANDOM_WORD.test(value));

/** Where a shell takes the next word for a command. */
const BEFORE_COMMAND = /(?:^|[\n;&|(`]|\.\/|\b(?:eval|exec|sudo|env|then|do|else)\s|-c\s)[\s"']*$/;
const KEY_LINE = /^(?:[A-Za-z0-9+=]{16,76}|[A-Za-z0-9+/=]{64}|[A-Za-z0-9+/=]{70})$/gm;
const LOOK_BACK = 40;

/**
 * For a command that the user is about to approve. It replaces only values that are plain words, so that nothing
 * that a shell would run can hide behind the mark.
 */
export function redactLiterals(text: string): string {
  if (!ANY_HINT.test(text)) return text;
  const isCommandAt = (whole: string, at: number): boolean =>
    BEFORE_COMMAND.test((at > LOOK_BACK ? '.' : '') + whole.slice(Math.max(0, at - LOOK_BACK), at));
  const withoutKeys = text.replace(PRIVATE_KEY.pattern, (block) => block.replace(KEY_LINE, MARK));
  const withoutTokens = SECRETS.reduce(
    (result, { pattern, keep }) =>
      result.replace(pattern, (secret: string, first: string | number) => {
        const kept = keep ? String(first) : '';
        const isHidden = canHide(kept, secret.slice(kept.length)) && (keep || !isCommandAt(result, Number(first)));
        return isHidden ? kept + MARK : secret;
      }),
    withoutKeys,
  );
  // Where a variable is run, the value of any setting may be what runs.
  const variables = Array.from(withoutTokens.matchAll(/\$\{?\w/g));
  if (variables.some(({ index }) => isCommandAt(withoutTokens, index))) return withoutTokens;
  return withoutTokens.replace(SETTING, (setting, name: string, value: string) => {
    const [, open = '', word = '', close = ''] = /^(\\?["']?)(.*?)(\\?["']?)$/s.exec(value) ?? [];
    return canHide(name, word) ? name + open + MARK + close : setting;
  });
}
