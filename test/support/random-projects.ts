/** Seeded parts of projects, of which about half are valid. */
import { Random } from './random';

const CRON_WORDS = [
  ['0', '30', '59'],
  ['0', '6', '22'],
  ['1', '15', '31'],
  ['1', 'jan', 'Dec'],
  ['0', 'mon', 'SAT'],
];
const ODD_CRON_WORDS = ['7', '13', '24', '32', '60', '00', '+1', '-1', '', 'xyz', 'mon', 'jan', '*', '?', 'L', '1#2'];
const ODD_PREFIXES = ['@daily ', '0 ', ' ', 'TZ=UTC ', 'CRON_TZ=Europe/Paris ', 'tz=UTC '];

function cronItem(random: Random, words: string[]) {
  const word = () => random.pick(random.below(8) ? words : ODD_CRON_WORDS);
  const range = random.pick([() => '*', () => '*', () => '?', word, word, () => `${word()}-${word()}`])();
  const step = random.below(4) ? '' : `/${random.pick(['1', '2', '5', '15', '99', '2', '0', '', '2/3'])}`;
  return range + step;
}

export function randomSchedule(random: Random) {
  const fields = CRON_WORDS.map((words) => random.times(random.pick([1, 1, 1, 2]), () => cronItem(random, words)));
  const kept = random.below(20) ? fields : fields.slice(1);
  const prefix = random.below(8) ? '' : random.pick(ODD_PREFIXES);
  return prefix + kept.map((items) => items.join(',')).join(random.pick([' ', ' ', '  ', '\t']));
}

export function randomRole(random: Random, project: string) {
  const mostly = (usual: string[], odd: string[]) => random.pick(random.below(7) ? usual : odd);
  const name = mostly(['ci', 'Read_only', 'a-1'], ['-ci', 'c i', 'ci_', 'c.i', 'C']);
  const objects = ['/*', '/web', '/web-*', '/team-a/*'].map((object) => project + object);
  const oddObjects = ['/', '/a/b/c', '/a b', '/a?', 'x/*', '', '/*/*', '/a.b_c'].map((object) => project + object);
  const parts = [
    mostly(['p'], ['g', 'P', ' p']),
    mostly([`proj:${project}:${name}`], [`proj:other:${name}`, `proj:${project}:other`, `role:${name}`]),
    mostly(['applications', 'logs', 'exec', 'repositories', 'clusters'], ['applicationsets', 'projects', '*', 'Logs']),
    mostly(['get', 'sync', '*', 'action/*', 'delete/*/Pod/*'], ['list', 'action', 'update/*', 'override', 'invoke']),
    mostly(objects, ['*', '*/*', ...oddObjects]),
    mostly(['allow', 'deny'], ['Allow', '', 'allow, now', 'deny ']),
  ];
  const group = mostly(['team', 'org:team', 'a b'], ['a,b', '"a,b"', 'a"b', ' a', '""', 'a\tb', '"a"']);
  return { name, policies: [parts.join(random.pick([', ', ',', ' , ']))], groups: [group] };
}
