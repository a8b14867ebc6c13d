// The data that model.rs writes into the page.

/** A number to sort by, unless there is none, and its text. */
type Figure = [number | null, string];

/** Nanoseconds, and their text. */
type Time = [number, string];

interface Measure {
  evaluations: Figure;
  time: Figure;
  share: Figure;
  solver: Figure;
  breakEven: Figure;
  /** The evaluations in each of the check's bins. */
  counts: number[];
  percentiles: string | null;
}

interface Finding {
  verdict: string;
  outcome: string;
  grounds: string;
}

interface Place {
  file: string;
  line: number;
}

interface Site extends Place {
  measure: Measure;
  finding: Finding;
}

interface Fact extends Partial<Place> {
  text: string;
}

interface Check extends Site {
  id: string;
  package: string;
  function: string;
  kind: string;
  condition: string;
  /** In the hardened build. */
  mode: string | null;
  /** Heights on the axis that all checks share. */
  spread: number[];
  /** The upper edges of its own bins. */
  bins: Time[];
  /** Percentiles by name, in nanoseconds. */
  landmarks: [string, number][];
  samples: string;
  overhead: string;
  payoff: string;
  explanations: { text: string; invariants: string[]; facts: Fact[] }[];
  advice: string | null;
  warnings: string[];
  sites: Site[];
  unplaced: Measure | null;
}

interface SourceFile {
  path: string;
  lines: string[];
  /** The lines that the pruned build changes, by number. */
  rewritten: [number, string][];
}

/** A number of debug checks in each mode of the hardened build. */
interface Tally {
  name: string;
  modes: Partial<Record<string, number>>;
}

interface Page {
  command: string;
  build: string;
  headline: string;
  details: string[];
  notes: string[];
  split: { key: string; name: string; ns: number; time: string; share: string }[];
  costliestLeft: string | null;
  horizon: number;
  horizonText: string;
  resolution: Time;
  /** The names of 1 ns, 10 ns, 100 ns and so on. */
  decades: string[];
  extent: string;
  diffKey: string;
  hardened: { packages: Tally[]; limits: Tally[] } | null;
  verdicts: { name: string; count: string }[];
  /** Costliest first. */
  packages: { name: string; summary: string }[];
  checks: Check[];
  files: SourceFile[];
}
