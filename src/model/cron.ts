/** The lowest and highest minute, hour, day, month and weekday. */
const BOUNDS = [
  { lowest: 0, highest: 59 },
  { lowest: 0, highest: 23 },
  { lowest: 1, highest: 31 },
  { lowest: 1, highest: 12 },
  { lowest: 0, highest: 6 },
];

const RANGE = /^(?:[*?]|(\d+|[a-z]{3})(?:-(\d+|[a-z]{3}))?)(?:\/0*[1-9]\d*)?$/i;

/** Whether this can be the schedule of a sync window. */
export function isCron(schedule: string): boolean {
  const withoutZone = schedule.replace(/^(CRON_)?TZ=\S+ /, '');
  const fields = withoutZone.trim().split(/\s+/);
  if (fields.length !== BOUNDS.length) return false;
  return fields.every((field, index) => field.split(',').every((range) => isRange(range, BOUNDS[index])));
}

function isRange(range: string, { lowest, highest }: (typeof BOUNDS)[number]): boolean {
  const ends = RANGE.exec(range)?.slice(1).map(Number);
  return ends !== undefined && !ends.some((end) => end < lowest || end > highest);
}
