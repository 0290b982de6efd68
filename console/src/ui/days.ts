/** The start of a local day, `later` days after the given one. Null if that is not a date. */
export function midnight(day: string | null, later = 0) {
  const time = new Date(`${day}T00:00`);
  time.setDate(time.getDate() + later);
  return Number.isNaN(time.getTime()) ? null : time.toISOString();
}
