const BYTE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB"];
const FLOAT_DIGITS_MAX = 9;

const rounded = (value: number, digits: number) => String(Number(value.toPrecision(digits)));

export const formatCount = (count: number): string => count.toLocaleString("en");

/** With the fewest digits that tell it from every other double. */
export function formatNumber(value: number): string {
  return Object.is(value, -0) ? "-0" : String(value);
}

/** Drops the digits that a float gains when it is read as a double. */
export function shortenFloat(value: number): number {
  if (Number.isSafeInteger(value)) return value;
  for (let digits = 1; digits <= FLOAT_DIGITS_MAX; digits++) {
    const shorter = Number(value.toPrecision(digits));
    if (Math.fround(shorter) === value) return shorter;
  }
  return value;
}

export function formatTime(milliseconds: number): string {
  if (milliseconds >= 1000) return `${rounded(milliseconds / 1000, 3)} s`;
  if (milliseconds >= 1) return `${rounded(milliseconds, 3)} ms`;
  return `${rounded(milliseconds * 1000, 3)} µs`;
}

/** As "42 s", "3 min" or "2 h 5 min". */
export function formatAge(seconds: number): string {
  const minutes = Math.floor(seconds / 60);
  if (minutes === 0) return `${Math.floor(seconds)} s`;
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export const formatMoment = (moment: Date): string =>
  moment.toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

export function formatBytes(bytes: number): string {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), BYTE_UNITS.length - 1);
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${BYTE_UNITS[power]}`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
