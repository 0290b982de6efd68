const UNITS: [Intl.RelativeTimeFormatUnit, number][] = [
  ["year", 31_536_000],
  ["month", 2_592_000],
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
];
const relative = new Intl.RelativeTimeFormat("en");
const short = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

export function ago(time: string): string {
  const seconds = (Date.parse(time) - Date.now()) / 1000;
  const unit = UNITS.find(([, size]) => Math.abs(seconds) >= size);
  return unit ? relative.format(Math.trunc(seconds / unit[1]), unit[0]) : "just now";
}

export const compact = (value: number) => short.format(value);
export const percent = (share: number) => `${Math.round(share * 100)}%`;
export const duration = (minutes: number) =>
  minutes < 90 ? `${Math.round(minutes)} min` : `${compact(minutes / 60)} h`;
export const count = (n: number, one: string, many = `${one}s`) => `${n.toLocaleString("en")} ${n === 1 ? one : many}`;

/** Formats an enum value: DEAD_END becomes "Dead end". */
export const words = (value: string) => value.charAt(0) + value.slice(1).toLowerCase().replaceAll("_", " ");

/** Splits comma-separated text into trimmed, non-empty items. */
export const listed = (text: string) => text.split(",").flatMap((part) => part.trim() || []);

/** Picks one of the six series colours, by index or by a hash of a name. */
export function series(of: string | number): string {
  const position = typeof of === "number" ? of : [...of].reduce((sum, letter) => sum + letter.charCodeAt(0), 0);
  return `var(--series-${position % 6})`;
}

/** The entries of a text that has one on each line. */
export const lines = (text: string) => text.split("\n").flatMap((line) => line.trim() || []);
