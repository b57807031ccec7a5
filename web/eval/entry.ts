// A value in a JSON file, which knows its own key and so can say what is wrong where.
import { messageOf } from "../client/error.js";
import { NO_UNITS, SIZE_UNITS, parseQuantity, withoutGrouping } from "./quantities.js";
import { UsageError } from "./verdicts.js";

const FLAGS = new Map<unknown, boolean>([
  ["true", true],
  ["false", false],
]);

export class Entry {
  readonly value: unknown;
  /** Such as "arguments[1].dtype". */
  readonly key: string;

  constructor(value: unknown, key = "") {
    this.value = value;
    this.key = key;
  }

  get exists(): boolean {
    return this.value !== undefined;
  }

  fail(cause: string): never {
    throw new UsageError(this.key ? `${this.key}: ${cause}` : cause);
  }

  /** Turns the error of `body` into one about this entry, whose value is a file's name. */
  aboutFile<T>(body: (name: string) => T): T {
    const name = this.text();
    try {
      return body(name);
    } catch (error) {
      this.fail(`${name}: ${messageOf(error)}`);
    }
  }

  member(name: string): Entry {
    const members = (this.value ?? {}) as Record<string, unknown>;
    const value = Object.hasOwn(members, name) ? members[name] : undefined;
    return new Entry(value, this.key ? `${this.key}.${name}` : name);
  }

  /** Checks for an object with no other keys than these, and gives those that it has. */
  keys(known: readonly string[]): string[] {
    const { value } = this;
    if (typeof value !== "object" || !value || Array.isArray(value)) this.#expect("an object");
    const unknown = Object.keys(value).find((name) => !known.includes(name));
    if (unknown !== undefined)
      this.member(unknown).fail(`there is no such key; there are ${known.join(", ") || "none"}`);
    return Object.keys(value);
  }

  /** The same for one that may be left out. */
  optionalKeys(known: readonly string[]): string[] {
    return this.exists ? this.keys(known) : [];
  }

  items(): Entry[] {
    if (!Array.isArray(this.value)) this.#expect("a list");
    return this.value.map((item, index) => new Entry(item, `${this.key}[${index}]`));
  }

  text(): string {
    return typeof this.value === "string" ? this.value : this.#expect("a string");
  }

  choice<T extends string>(choices: readonly T[]): T {
    const chosen = choices.find((choice) => choice === this.#word);
    return chosen ?? this.#expect(`one of ${choices.join(", ")}`);
  }

  /** It may be between quotes. */
  asFlag(): boolean | undefined {
    return typeof this.value === "boolean" ? this.value : FLAGS.get(this.#word);
  }

  flag(usual?: boolean): boolean {
    return (this.exists ? this.asFlag() : usual) ?? this.#expect("true or false");
  }

  /** It may be between quotes, and then have a unit. */
  asNumber(units = NO_UNITS): number | undefined {
    const { value } = this;
    if (typeof value === "string") return parseQuantity(value, units);
    return typeof value === "number" ? value : undefined;
  }

  number(least = -Infinity, most = Infinity, usual?: number, units = NO_UNITS): number {
    const value = this.exists ? this.asNumber(units) : usual;
    if (Number.isFinite(value) && Number(value) >= least && Number(value) <= most)
      return Number(value);
    const upper = most < Infinity ? `to ${most}` : "up";
    this.#expect(least > -Infinity ? `a number from ${least} ${upper}` : "a number");
  }

  integer(least: number, most: number, usual?: number): number {
    const plain = typeof this.value === "string" ? new Entry(withoutGrouping(this.value)) : this;
    const value = this.exists ? plain.asNumber(SIZE_UNITS) : usual;
    if (Number.isInteger(value) && Number(value) >= least && Number(value) <= most)
      return Number(value);
    this.#expect(`a whole number from ${least} to ${most}`);
  }

  get #word(): string | undefined {
    return typeof this.value === "string" ? this.value.trim().toLowerCase() : undefined;
  }

  #expect(what: string): never {
    if (!this.exists) this.fail(`it is missing, and must be ${what}`);
    this.fail(`it must be ${what}, not ${JSON.stringify(this.value).slice(0, 60)}`);
  }
}
