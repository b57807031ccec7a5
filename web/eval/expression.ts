// Reads arithmetic such as "n - k + 1". Its operators bind and round as Python's do.
import { DIGITS, SIZE_UNITS, parseQuantity } from "./quantities.js";

export type Lookup = (name: string) => number;
type Term = (lookup: Lookup) => number;
type Operator = (left: number, right: number) => number;

export interface Expression {
  text: string;
  names: Set<string>;
  /** Those that follow its numbers, as "k" does in "2k". */
  units: Set<string>;
  evaluate: Term;
}

/** It also bounds the depth of recursion. */
const LENGTH_MAX = 1000;
const TOKEN = new RegExp(
  String.raw`${DIGITS.source}(?: ?[A-Za-z]\w*)?|[A-Za-z]\w*|\*\*|//|<<|>>|\S`,
  "g",
);

/** From the loosest to the tightest. */
const LEVELS: Map<string, Operator>[] = [
  new Map<string, Operator>([
    ["<<", (a, b) => a * 2 ** b],
    [">>", (a, b) => Math.floor(a / 2 ** b)],
  ]),
  new Map<string, Operator>([
    ["+", (a, b) => a + b],
    ["-", (a, b) => a - b],
  ]),
  new Map<string, Operator>([
    ["*", (a, b) => a * b],
    ["/", (a, b) => a / b],
    ["//", (a, b) => Math.floor(a / b)],
    ["%", (a, b) => a - b * Math.floor(a / b)],
  ]),
];

const OF_ONE = ["abs", "ceil", "floor", "log2", "sqrt"] as const;
const FUNCTIONS = [...OF_ONE, "max", "min"] as const;

function finite(value: number): number {
  if (!Number.isFinite(value)) throw new Error("it divides by zero, overflows or has no value");
  return value;
}

const combine = (operate: Operator, left: Term, right: Term): Term => {
  return (lookup) => finite(operate(left(lookup), right(lookup)));
};

class Reader {
  readonly names = new Set<string>();
  readonly units = new Set<string>();
  readonly #tokens: string[];

  constructor(text: string) {
    this.#tokens = text.match(TOKEN) ?? [];
  }

  whole(): Term {
    const term = this.#level(0);
    if (this.#tokens[0] === "^") throw new Error("a power is written **, and not ^");
    if (this.#tokens.length > 0) this.#expected("an operator");
    return term;
  }

  #level(index: number): Term {
    const operators = LEVELS[index];
    if (!operators) return this.#signed();
    let term = this.#level(index + 1);
    for (let operate; (operate = operators.get(this.#tokens[0] ?? ""));) {
      this.#tokens.shift();
      term = combine(operate, term, this.#level(index + 1));
    }
    return term;
  }

  #signed(): Term {
    if (this.#take("+")) return this.#signed();
    if (this.#take("-")) {
      const operand = this.#signed();
      return (lookup) => 0 - operand(lookup);
    }
    const base = this.#atom();
    return this.#take("**") ? combine(Math.pow, base, this.#signed()) : base;
  }

  #atom(): Term {
    if (this.#take("(")) return this.#closed(this.#level(0));
    const token = this.#tokens[0] ?? "";
    if (!/^([A-Za-z]|\.?\d)/.test(token)) this.#expected("a number or a name");
    this.#tokens.shift();
    if (/^[.\d]/.test(token)) return this.#number(token);
    if (this.#take("(")) return this.#call(token);
    this.names.add(token);
    return (lookup) => lookup(token);
  }

  #number(token: string): Term {
    const value = parseQuantity(token, SIZE_UNITS);
    if (value === undefined) throw new Error(`${token} is no number; a product needs *`);
    const unit = /[A-Za-z]+$/.exec(token)?.[0];
    if (unit) this.units.add(unit);
    return () => finite(value);
  }

  #call(name: string): Term {
    const known = FUNCTIONS.find((each) => each === name);
    if (!known) throw new Error(`there is no function ${name}; there are ${FUNCTIONS.join(", ")}`);
    const takesSeveral = !OF_ONE.some((each) => each === name);
    const terms = [this.#level(0)];
    while (takesSeveral && this.#take(",")) terms.push(this.#level(0));
    const evaluateAll = (lookup: Lookup) => terms.map((term) => term(lookup)) as [number];
    return this.#closed((lookup) => finite(Math[known](...evaluateAll(lookup))));
  }

  #closed(term: Term): Term {
    return this.#take(")") ? term : this.#expected('")"');
  }

  #take(token: string): boolean {
    return this.#tokens[0] === token && this.#tokens.shift() !== undefined;
  }

  #expected(what: string): never {
    const [found] = this.#tokens;
    throw new Error(`it needs ${what} ${found ? `before "${found}"` : "at its end"}`);
  }
}

export function parseExpression(text: string): Expression {
  if (text.length > LENGTH_MAX) throw new Error(`it is longer than ${LENGTH_MAX} characters`);
  const reader = new Reader(text);
  return { text, names: reader.names, units: reader.units, evaluate: reader.whole() };
}
