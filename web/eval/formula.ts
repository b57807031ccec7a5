// A number of a problem file that each case works out: an axis, a scalar's value, or its work.
import { messageOf } from "../client/error.js";
import { type Dtype, isReal } from "./elements.js";
import { Entry } from "./entry.js";
import { type Expression, parseExpression } from "./expression.js";
import { withoutGrouping } from "./quantities.js";

export class Formula {
  readonly #entry: Entry;
  readonly #expression: Expression | undefined;

  /** A string is an expression. Anything else stands for itself. Without a dtype it is a count. */
  constructor(entry: Entry, dtype: Dtype = "uint64") {
    this.#entry = entry;
    const { value } = entry;
    if (typeof value !== "string" || entry.asFlag() !== undefined) return;
    try {
      this.#expression = parseExpression(isReal(dtype) ? value : withoutGrouping(value));
    } catch (error) {
      entry.fail(`"${value.slice(0, 60)}": ${messageOf(error)}`);
    }
  }

  get exists(): boolean {
    return this.#entry.exists;
  }

  get names(): string[] {
    return [...(this.#expression?.names ?? [])];
  }

  /** Where k is a name, "2k" more likely lacks a * than means 2000. */
  checkUnits(names: ReadonlySet<string>): void {
    const unit = [...(this.#expression?.units ?? [])].find((each) => names.has(each));
    if (unit) this.#entry.fail(`${unit} is both a name and a unit; write "* ${unit}", or digits`);
  }

  /** An entry for the result, whose complaints name both the formula and the case. */
  in(wanted: Entry, lookUp: (name: string) => number): Entry {
    const expression = this.#expression;
    if (!expression) return this.#entry;
    const values = new Map(this.names.map((name) => [name, lookUp(name)]));
    const place = this.#entry.key.startsWith(wanted.key) ? "" : `, in ${wanted.key}`;
    const key = `${this.#entry.key} ("${expression.text.slice(0, 60)}")${place}`;
    try {
      return new Entry(
        expression.evaluate((name) => values.get(name)!),
        key,
      );
    } catch (error) {
      return new Entry(undefined, key).fail(messageOf(error));
    }
  }
}
