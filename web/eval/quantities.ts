// Numbers as people type them between quotes, such as "1e-4", "1,000,000", "64Ki" or "500ms".

/** The factor of each unit, by its name in lower case. */
export type Units = ReadonlyMap<string, number>;

export const NO_UNITS: Units = new Map();

export const SIZE_UNITS: Units = new Map([
  ["b", 1],
  ...["k", "m", "g", "t"].flatMap((prefix, i): [string, number][] => [
    [prefix, 1000 ** (i + 1)],
    [`${prefix}b`, 1000 ** (i + 1)],
    [`${prefix}i`, 1024 ** (i + 1)],
    [`${prefix}ib`, 1024 ** (i + 1)],
  ]),
]);

export const TIME_UNITS: Units = new Map([
  ["ms", 0.001],
  ["s", 1],
  ["sec", 1],
  ["m", 60],
  ["min", 60],
  ["h", 3600],
  ["d", 86_400],
]);

/** A number without a sign. Underscores may part its digits. */
export const DIGITS = /(?:\d[\d_]*(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?/;

const QUANTITY = new RegExp(`^([-+]?${DIGITS.source}) ?([A-Za-z]*)$`);

export function parseQuantity(text: string, units: Units): number | undefined {
  const [, digits, unit] = QUANTITY.exec(text.trim()) ?? [];
  const factor = unit ? units.get(unit.toLowerCase()) : 1;
  if (digits === undefined || factor === undefined) return undefined;
  const value = Number(digits.replaceAll("_", ""));
  // Else "1.001k" would be just short of 1001.
  return unit ? Number((value * factor).toPrecision(15)) : value;
}

/** For whole numbers only, since elsewhere "1,500" may mean one and a half. */
export const withoutGrouping = (text: string) =>
  /^-?[1-9]\d{0,2}(,\d{3})+$/.test(text.trim()) ? text.replaceAll(",", "") : text;
